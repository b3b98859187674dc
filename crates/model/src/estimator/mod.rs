//! Estimators, and the choice among them.
//!
//! [`Plan`] decides what to do. Fixed parameters are then found by `fitter`; effects with a normal distribution,
//! whether shrunk abilities or random effects, by `mixed`.

mod assortative;
mod bias_reduced;
mod causes;
mod fitter;
mod hybrid;
mod identify;
mod mixed;
mod own_effects;
mod plan;
mod second_look;

use pairfit_contests::{Error, Note, Result};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub(crate) use bias_reduced::adjustment;
pub use hybrid::{Dependent, SIGMA2_MAX, check_dependence, dependent};
pub use plan::Plan;
pub use second_look::steadier;

use crate::Model;
use crate::design::Role;
use crate::inference::Drift;
use crate::likelihood::Likelihood;
use crate::solve::{Optimum, Penalty, Solver, maximise, no_convergence};
use fitter::Fitter;

/// A method of estimation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// Maximum likelihood.
    Ml,
    /// Firth's adjusted score, which keeps every estimate finite.
    BiasReduced,
    /// A normal prior on the abilities.
    Shrunk,
    /// Random effects, by expectation propagation.
    Ep,
    /// Random effects, by Laplace's approximation, which stands in for expectation propagation in large fits.
    Laplace,
    /// Random effects, by penalised quasi-likelihood.
    Pql,
    /// Optimal estimating equations and pairwise likelihood in turn, for the dependence model.
    Hybrid,
}

/// What the user asked of the estimator.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choices {
    /// The method; `None` picks one from what the data allow.
    pub method: Option<Method>,
    /// A fixed standard deviation for the players' shrunk abilities or random effects.
    pub prior_sd: Option<f64>,
    /// The player that interactions with `player` are measured from.
    pub reference: Option<u32>,
}

/// The standard deviation of a normal distribution of effects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// What varies: `player`, `judge:player` or `discrimination:judge`.
    pub name: String,
    /// Its standard deviation.
    pub sd: f64,
    /// The standard error of that, if it has one.
    pub se: Option<f64>,
    /// Whether it was estimated rather than given.
    pub estimated: bool,
}

/// A fitted θ, and what inference needs from the fit.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The method used.
    pub method: Method,
    /// The parameters and the likelihood there, with the weights whose information is the precision of θ.
    pub optimum: Optimum,
    /// The pins and priors in force.
    pub penalty: Penalty,
    /// The roles whose parameters are draws from a normal distribution.
    pub integrated: Vec<Role>,
    /// The log-likelihood with those integrated out, if the method gives it.
    pub marginal: Option<f64>,
    /// Their standard deviations.
    pub spreads: Vec<Spread>,
    /// What the uncertainty in those adds to the covariance of θ.
    pub drift: Drift,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Choices {
    /// Refuses what has no meaning, whatever the data.
    pub fn check(&self) -> Result<()> {
        match (self.prior_sd, self.method) {
            (Some(sd), _) if !(1e-6..=1e6).contains(&sd) => {
                Err(Error::usage(format!("--prior-sd is {sd}, but must be between 0.000001 and 1000000"))
                    .help("give the standard deviation of the abilities; 1 is a common choice"))
            }
            (Some(_), Some(method @ (Method::Ml | Method::BiasReduced))) => {
                Err(Error::usage(format!("--prior-sd fixes the shrinkage, and --method {method} has none"))
                    .help("leave out one of them"))
            }
            _ => Ok(()),
        }
    }
}

impl Estimate {
    /// The parameters that are held at zero, in order.
    pub fn pinned(&self) -> Vec<usize> {
        (0..self.optimum.theta.len()).filter(|&j| self.penalty.is_pinned(j)).collect()
    }

    /// The number of the others.
    pub(crate) fn unpinned(&self) -> usize {
        (0..self.optimum.theta.len()).filter(|&j| !self.penalty.is_pinned(j)).count()
    }

    fn new(method: Method, optimum: Optimum, penalty: Penalty) -> Self {
        Self {
            method,
            optimum,
            penalty,
            integrated: Vec::new(),
            marginal: None,
            spreads: Vec::new(),
            drift: Drift::default(),
            notes: Vec::new(),
        }
    }
}

/// θ for reweighted data, by the mode or the adjusted score as in an earlier fit, which it starts from.
pub(crate) fn refit(likelihood: &Likelihood<'_>, penalty: &Penalty, fit: &Estimate) -> Result<Vec<f64>> {
    let mut start = fit.optimum.theta.clone();
    let optimum = match fit.method {
        Method::BiasReduced => bias_reduced::solve(likelihood, penalty, start),
        _ => maximise(likelihood, penalty, &mut start, &mut Solver::new(likelihood.design)),
    };
    Ok(optimum?.theta)
}

/// Fits a model by the method that suits it, or by the one asked for.
pub fn estimate(model: &Model<'_>, choices: &Choices) -> Result<Estimate> {
    let fit = follow(model, choices, Plan::new(model, choices)?)?;
    let mut fit = second_look::at_schedule(model, choices, second_look::at_tie_shape(model, choices, fit)?)?;
    if fit.method == Method::BiasReduced && bias_reduced::layout(&model.coding.design).is_none() {
        let message = "With so many parameters, the leverages that bias reduction needs are approximated from the schedule.";
        fit.notes.push(Note::new("leverages-approximated", message));
    }
    Ok(fit)
}

/// Fits by a plan, which grows more cautious each time that the fit does not settle.
fn follow(model: &Model<'_>, choices: &Choices, mut plan: Plan) -> Result<Estimate> {
    loop {
        let mut fitter = Fitter::new(model, &plan);
        let fitted = own_effects::with_priors(&mut fitter, |fitter, penalty| {
            if fitter.plan.components.is_empty() {
                Ok(Estimate::new(fitter.plan.method, fitter.mode(&penalty)?, penalty))
            } else {
                mixed::fit(fitter, penalty)
            }
        });
        let (error, suspects) = match fitted {
            Ok(mut estimate) => match fitter.undetermined(&estimate) {
                Some(flat) if flat.is_empty() => {
                    estimate.notes.splice(..0, plan.notes);
                    return Ok(estimate);
                }
                flat => (no_convergence("the fit"), flat.unwrap_or_default()),
            },
            Err(error) => (error, plan.penalty.beyond(Penalty::RUNAWAY / 2.0, &fitter.theta)),
        };
        model.monitor.check()?;
        plan.restrain(model, choices, suspects, error)?;
    }
}
