\name{pairfit_simulate}
\alias{pairfit_simulate}
\alias{pairfit_study}
\title{Simulate Tournaments}
\description{
\code{pairfit_simulate} draws one tournament. \code{pairfit_study} draws and fits many, to measure bias, coverage and
power.
}
\usage{
pairfit_simulate(model = NULL, ..., schedule = NULL, players = NULL,
  judges = NULL, seed = NULL)
pairfit_study(model = NULL, ..., schedule = NULL, players = NULL,
  judges = NULL, seed = NULL)
}
\arguments{
\item{model}{A fit, which gives the formula and any parameters that are not set.}
\item{\dots}{The options of \code{\link{pairfit}}, and these. In a study, several values make an axis of a grid.
  \describe{
  \item{\code{set}}{The parameters, named as a fit reports them.}
  \item{\code{round_robin}, \code{rounds}}{The number of players, and how often each pair meets.}
  \item{\code{random_pairs}, \code{contests}}{The number of players, and of random pairings.}
  \item{\code{covariate}, \code{contest_covariate}}{Covariates to draw, such as \code{c(size = "normal(0,1)")}.}
  \item{\code{grades}}{An even number of outcome levels, for thresholds with a cut at zero.}
  \item{\code{fresh_effects}}{Whether a model's random effects are drawn afresh, as they always are in a study.}
  \item{\code{replicates}, \code{level}}{In a study, the tournaments at each point and the coverages to check.}
  \item{\code{omit_effects}}{In a study, whether the fits leave out the random effects.}
  }}
\item{schedule}{Who meets whom, laid out like contests.}
\item{players, judges}{Tables of covariates.}
\item{seed}{The seed. Without it, \code{set.seed} governs the draws.}
}
\value{A data frame that \code{pairfit} can read; or a study, whose data frame is \code{rows}.}
\examples{
pairfit_simulate(round_robin = 4, set = c("sd[player]" = 1))
pairfit_study(
  random_pairs = 20, contests = c(50, 200), covariate = c(size = "normal(0,1)"),
  formula = ~size, set = c(size = 0.5), replicates = 50
)
}
