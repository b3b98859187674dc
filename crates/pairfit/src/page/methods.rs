//! A methods paragraph with its references, for the user to adapt.

use pairfit_contests::wording::count;
use pairfit_figures::Block;
use pairfit_report::plain;

use crate::present::percent;
use crate::{Fit, Link, Method, Se, Ties};

/// Each work as the paragraph cites it, and in full.
const WORKS: [(&str, &str); 14] = [
    (
        "Bradley and Terry, 1952",
        "Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The method of paired comparisons. Biometrika, 39, 324–345.",
    ),
    (
        "Breslow and Clayton, 1993",
        "Breslow, N. E. and Clayton, D. G. (1993). Approximate inference in generalized linear mixed models. Journal of the American Statistical Association, 88, 9–25.",
    ),
    (
        "Cattelan and Varin, 2013",
        "Cattelan, M. and Varin, C. (2013). Hybrid pairwise likelihood analysis of animal behavior experiments. Biometrics.",
    ),
    (
        "Davidson, 1970",
        "Davidson, R. R. (1970). On extending the Bradley-Terry model to accommodate ties in paired comparison experiments. Journal of the American Statistical Association, 65, 317–328.",
    ),
    (
        "Firth, 1993",
        "Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika, 80, 27–38.",
    ),
    (
        "Firth and de Menezes, 2004",
        "Firth, D. and de Menezes, R. X. (2004). Quasi-variances. Biometrika, 91, 65–80.",
    ),
    (
        "Firth and Turner, 2010",
        "Firth, D. and Turner, H. (2010). ‘Extended’ Bradley-Terry models. Talk, Munich, 25 February 2010.",
    ),
    (
        "Liang and Zeger, 1986",
        "Liang, K.-Y. and Zeger, S. L. (1986). Longitudinal data analysis using generalized linear models. Biometrika, 73, 13–22.",
    ),
    (
        "Minka, 2001",
        "Minka, T. P. (2001). Expectation propagation for approximate Bayesian inference. Proceedings of the 17th Conference on Uncertainty in Artificial Intelligence, 362–369.",
    ),
    (
        "Mogstad and others, 2024",
        "Mogstad, M., Romano, J. P., Shaikh, A. M. and Wilhelm, D. (2024). Inference for ranks with applications to mobility across neighbourhoods and academic achievement across countries. Review of Economic Studies, 91, 476–518.",
    ),
    (
        "Rao and Kupper, 1967",
        "Rao, P. V. and Kupper, L. L. (1967). Ties in paired-comparison experiments: a generalization of the Bradley-Terry model. Journal of the American Statistical Association, 62, 194–204.",
    ),
    (
        "Thurstone, 1927",
        "Thurstone, L. L. (1927). A law of comparative judgment. Psychological Review, 34, 273–286.",
    ),
    (
        "Turner and Firth, 2012",
        "Turner, H. and Firth, D. (2012). Bradley-Terry models in R: the BradleyTerry2 package. Journal of Statistical Software, 48(9), 1–21.",
    ),
    (
        "White, 1982",
        "White, H. (1982). Maximum likelihood estimation of misspecified models. Econometrica, 50, 1–25.",
    ),
];

fn model(fit: &Fit) -> String {
    let name = match (fit.method, fit.link) {
        (Method::Hybrid, _) => {
            "the marginal dependence Thurstone model (Thurstone, 1927; Cattelan and Varin, 2013), in which contests \
             that share a player are correlated"
        }
        (_, Link::Logit) => "the Bradley-Terry model (Bradley and Terry, 1952)",
        (_, Link::Probit) => "the Thurstone model (Thurstone, 1927)",
        (_, Link::Cauchit) => "a paired comparison model with the cauchit link",
    };
    let abilities = match fit.formula.trim_start_matches(['~', ' ']) {
        "player" => "Each player had an ability of its own.".to_owned(),
        formula => {
            format!("Ability followed the formula {formula} (for such models, see Turner and Firth, 2012).")
        }
    };
    format!(
        "We analysed {} contests among {} with {name}. {abilities}",
        plain(fit.contests),
        count(fit.players, "player")
    )
}

fn ties(fit: &Fit) -> Option<String> {
    let spec = fit.spec();
    Some(match fit.ties? {
        Ties::Davidson => "Ties followed Davidson’s model (Davidson, 1970).".to_owned(),
        Ties::Threshold if fit.reading.level_names.len() > 3 => "The grades were separated by symmetric thresholds.".to_owned(),
        Ties::Threshold if fit.link == Link::Logit => "A contest was tied when the latent difference fell within a threshold (Rao and Kupper, 1967).".to_owned(),
        Ties::Threshold => "A contest was tied when the latent difference fell within a threshold.".to_owned(),
        Ties::TwoParameter => "Ties followed a model with one parameter for their greatest chance and one for how fast it falls as abilities part (Davidson, 1970; Firth and Turner, 2010).".to_owned(),
        Ties::Generalized => "Ties followed a generalisation of Davidson’s model in which their greatest chance, its position and its rate of fall are estimated, as in the BradleyTerry2 package (Davidson, 1970; Turner and Firth, 2012).".to_owned(),
        Ties::Half => "A tie counted as half a win for each side.".to_owned(),
        Ties::Fraction => format!("A tie counted as {} of a win for each side.", plain(spec.tie_credit?)),
        Ties::Drop => "Ties were left out.".to_owned(),
    })
}

fn estimation(fit: &Fit) -> String {
    let how = match (fit.method, fit.spec().prior_sd) {
        (Method::Ml, _) => "maximum likelihood",
        (Method::BiasReduced, _) => "bias-reduced maximum likelihood (Firth, 1993)",
        (Method::Shrunk, Some(sd)) => return format!("Estimates are the posterior mode under a normal prior for the abilities with standard deviation {}.", plain(sd)),
        (Method::Shrunk, None) => return "Abilities were shrunk by a normal prior, whose standard deviation was estimated by penalised marginal likelihood.".to_owned(),
        (Method::Ep, _) => "marginal likelihood, approximated by expectation propagation (Minka, 2001)",
        (Method::Laplace, _) => "marginal likelihood, with Laplace’s approximation",
        (Method::Pql, _) => "penalised quasi-likelihood (Breslow and Clayton, 1993)",
        (Method::Hybrid, _) => "hybrid pairwise likelihood",
    };
    let fixed = fit
        .spec()
        .prior_sd
        .map(|sd| format!(", with the players’ standard deviation fixed at {}", plain(sd)));
    format!("The model was fitted by {how}{}.", fixed.unwrap_or_default())
}

fn errors(fit: &Fit) -> Option<String> {
    let kind = match fit.se {
        Se::None => return None,
        Se::Model => "model-based".to_owned(),
        Se::SharedPlayer => {
            "from a sandwich estimator in which contests that share a player are correlated, as they are in the \
             marginal dependence model (Cattelan and Varin, 2013)"
                .to_owned()
        }
        Se::Robust if fit.clusters.is_some() => {
            "from the sandwich estimator (Liang and Zeger, 1986)".to_owned()
        }
        Se::Robust => "from the sandwich estimator (White, 1982)".to_owned(),
        Se::Bootstrap => format!("from {}", count(fit.spec().replicates(), "bootstrap replicate")),
    };
    let clusters = fit
        .clusters
        .as_ref()
        .map(|clusters| format!(", clustered by {} ({})", clusters.column, count(clusters.count, "cluster")));
    let kind = kind + &clusters.unwrap_or_default();
    Some(format!("Standard errors are {kind}, and intervals are at the {} level.", percent(fit.level)))
}

fn corrections(fit: &Fit) -> Option<&'static str> {
    let model = &fit.memory.model;
    if model.steadier.is_some() {
        Some(
            "Intervals and p-values come from a second fit, with any abilities shrunk and a weak normal prior on the shape of the tie curve.",
        )
    } else if model.references.players.narrowing.is_some() {
        Some("Intervals were shortened by the factor √(1 + p/N), for p parameters and N contests.")
    } else {
        (!model.pivots.is_empty()).then_some("Where it made a difference, the intervals and p-values of coefficients and tie parameters were corrected for the skew of the profile likelihood and for first-order bias.")
    }
}

pub(super) fn blocks(fit: &Fit) -> Vec<Block> {
    let spec = fit.spec();
    let sentences = [
        Some(model(fit)),
        spec.discrimination.as_ref().map(|formula| format!("Abilities were scaled by a log-linear function of {formula} (Firth and Turner, 2010).")),
        ties(fit),
        spec.tie_formula.as_ref().map(|formula| format!("The chance of a tie also depended on {formula}.")),
        Some(estimation(fit)),
        fit.notes.iter().any(|note| note.code == "weak-prior").then(|| "Parameters that the data did not bound had weak normal priors.".to_owned()),
        errors(fit),
        corrections(fit).map(str::to_owned),
        (fit.memory.model.steadier.is_none() && fit.abilities.iter().any(|row| row.quasi_se.is_some())).then(|| "Comparison intervals use quasi-standard errors (Firth and de Menezes, 2004).".to_owned()),
        fit.abilities.iter().any(|row| row.rank_lower.is_some()).then(|| "Rank ranges are confidence sets from each player’s differences from all others (Mogstad and others, 2024).".to_owned()),
        fit.dependence_test.as_ref().map(|test| format!("Independence was tested by a parametric bootstrap with {}.", count(test.replicates, "replicate"))),
        Some(format!("We used pairfit {}.", env!("CARGO_PKG_VERSION"))),
    ];
    let paragraph = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let cited = WORKS
        .iter()
        .filter(|(citation, _)| paragraph.contains(citation))
        .map(|work| work.1.to_owned())
        .collect();
    vec![Block::Text(paragraph), Block::References(cited)]
}
