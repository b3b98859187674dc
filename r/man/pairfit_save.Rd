\name{pairfit_save}
\alias{pairfit_save}
\alias{pairfit_load}
\alias{pairfit_report}
\title{Model Files and Reports}
\description{
\code{pairfit_save} and \code{pairfit_load} write and read the model files that Python and the command line share. They
hold no contests; \code{saveRDS} keeps those too. \code{pairfit_report} writes a self-contained HTML page.
}
\usage{
pairfit_save(fit, file)
pairfit_load(file)
pairfit_report(fit, file, contests = NULL)
}
\arguments{
\item{fit}{A fit from \code{\link{pairfit}}.}
\item{file}{A path, which is not that of the fit's data. A report's ends in \file{.html}.}
\item{contests}{The contests of a loaded fit, for the figures that check it.}
}
\value{The fit; for \code{pairfit_report}, the path.}
\examples{
league <- pairfit_simulate(
  round_robin = 8, rounds = 6, formula = ~ player + first,
  set = c("sd[player]" = 0.8, first = 0.4, nu = 0.5), seed = 1
)
fit <- pairfit(league, ~ player + first)
file <- tempfile(fileext = ".json")
pairfit_save(fit, file)
coef(pairfit_load(file))
pairfit_report(fit, tempfile(fileext = ".html"))
}
