//! Effects with a normal distribution: shrunk abilities and random effects, which differ only in that the former's
//! standard deviation is always penalised.
//!
//! An [`Approximation`] fits everything else at given standard deviations, and `search` finds those.

mod ep;
mod modal;
mod probe;
mod reach;
mod search;
mod tilted;

use pairfit_contests::{Note, Result};

use super::{Choices, Estimate, Fitter, Method, Spread};
use crate::Model;
use crate::design::Role;
use crate::inference::Drift;
use crate::solve::{Optimum, Penalty, is_no_convergence};
use ep::Ep;
use modal::Modal;
use search::Search;

/// Parameters that share one normal distribution.
#[derive(Clone, Debug)]
pub(super) struct Component {
    name: String,
    roles: Vec<Role>,
    pub parameters: Vec<usize>,
    /// The standard deviation, if it is not to be estimated.
    given: Option<f64>,
    /// Whether its likelihood has ln s - s/2 added, which keeps s from 0 and from infinity.
    penalised: bool,
}

/// What an approximation says at some standard deviations.
struct Point {
    theta: Vec<f64>,
    /// The logarithm of the marginal likelihood, if the method has one.
    ln_likelihood: Option<f64>,
    /// Its derivative in the logarithm of each standard deviation.
    slopes: Vec<f64>,
}

/// A way to integrate the effects out.
trait Approximation {
    /// Fits the other parameters under a penalty, to about the given accuracy. A slope is needed only for the
    /// components in `wanted`.
    fn at(
        &mut self,
        penalty: &Penalty,
        components: &[Component],
        wanted: &[usize],
        accuracy: f64,
    ) -> Result<Point>;

    /// The finest accuracy that is worth asking for, given the method's own error.
    fn finest(&self) -> f64 {
        0.0
    }

    /// What the slope of component `k` at the last fit lacks, beyond `known`, because its variances are approximate.
    fn missed(&self, penalty: &Penalty, components: &[Component], k: usize, known: f64) -> Result<f64>;

    /// The last fit.
    fn optimum(&self) -> Optimum;
}

impl Component {
    /// The components of a model.
    pub fn all(
        model: &Model<'_>,
        pins: &Penalty,
        choices: &Choices,
        shrinking: bool,
        shrinks_judges: bool,
    ) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for block in &model.coding.blocks {
            let shrunk = (shrinking && block.role.is_in_player())
                || (shrinks_judges && block.role == Role::JudgeDiscrimination);
            if !shrunk && !block.role.is_random() {
                continue;
            }
            let name = block.role.spread_name(&block.name);
            if all.iter().all(|component| component.name != name) {
                let given = choices.prior_sd.filter(|_| name == "player");
                let penalised = shrunk || (choices.method == Some(Method::Shrunk) && name == "player");
                all.push(Self {
                    name: name.to_owned(),
                    roles: Vec::new(),
                    parameters: Vec::new(),
                    given,
                    penalised,
                });
            }
            for component in all.iter_mut().filter(|component| component.name == name) {
                component.roles.push(block.role);
                component.parameters.extend(block.parameters.clone().filter(|&j| !pins.is_pinned(j)));
            }
        }
        all
    }

    /// The standard deviation to start from.
    pub fn start(&self, model: &Model<'_>) -> f64 {
        self.given.unwrap_or(if self.multiplies() { 0.5 } else { 1.0 / self.unit(model) })
    }

    /// Whether the effects multiply η, so that expectation propagation cannot integrate them.
    fn multiplies(&self) -> bool {
        self.roles.contains(&Role::JudgeDiscrimination)
    }

    /// The log-odds in one unit of the effects.
    fn unit(&self, model: &Model<'_>) -> f64 {
        if self.multiplies() { 1.0 } else { model.structure.link.log_odds() }
    }

    /// Σ u²/s².
    fn spread(&self, penalty: &Penalty, theta: &[f64]) -> f64 {
        self.parameters.iter().map(|&j| theta[j] * theta[j] * penalty.precision[j]).sum()
    }

    /// Σ (u² + var u)/s² - n: the slope in ln s, when the effects have these means and variances.
    fn slope(&self, penalty: &Penalty, theta: &[f64], variance: impl Fn(usize) -> f64) -> f64 {
        self.parameters
            .iter()
            .map(|&j| (theta[j] * theta[j] + variance(j)) * penalty.precision[j] - 1.0)
            .sum()
    }
}

/// Integrates by expectation propagation where that is affordable and settles, and else by Laplace's method.
fn integrate(fitter: &mut Fitter<'_>, search: &mut Search<'_>) -> Result<Estimate> {
    let (model, plan) = (fitter.model, fitter.plan);
    let wanted =
        plan.components.iter().any(|component| !component.multiplies()) && plan.method != Method::Laplace;
    let mut reason = "This fit is too large for expectation propagation";
    if let Some(posterior) = wanted.then(|| reach::inverter(model, &plan.components)).flatten() {
        let untried = search.clone();
        let start = if plan.components.iter().any(Component::multiplies) {
            search.run(&mut Modal::laplace(fitter), plan.method)?.optimum
        } else {
            fitter.mode(search.penalty())?
        };
        let mut ep = Ep::new(model, posterior, start.theta);
        let fitted = search.run(&mut ep, plan.method);
        let reached = ep.optimum().theta;
        // A modifier that ran away needs a prior, not another approximation.
        if !fitted.as_ref().is_err_and(is_no_convergence)
            || !search.penalty().beyond(Penalty::RUNAWAY / 2.0, &reached).is_empty()
        {
            fitter.theta = reached;
            return fitted;
        }
        (*search, reason) = (untried, "Expectation propagation does not settle on these data");
    }
    let method = if model.has(Role::is_random) { Method::Laplace } else { plan.method };
    let mut estimate = search.run(&mut Modal::laplace(fitter), method)?;
    let message = format!(
        "{reason}, so Laplace's approximation is used. That understates the spread of abilities, and their errors, when \
         players have few contests each."
    );
    estimate.notes.extend(wanted.then(|| Note::new("laplace", message)));
    Ok(estimate)
}

/// Fits a model that has components.
pub(super) fn fit(fitter: &mut Fitter<'_>, penalty: Penalty) -> Result<Estimate> {
    let (model, plan) = (fitter.model, fitter.plan);
    let mut search = Search::new(model, plan.components.clone(), fitter.sds.clone(), penalty);
    let random = model.has(Role::is_random);
    let mut estimate = if !random && plan.components.iter().all(|component| component.given.is_some()) {
        Estimate::new(plan.method, fitter.mode(search.penalty())?, search.penalty().clone())
    } else if plan.method == Method::Pql {
        let mut estimate = search.run(&mut Modal::quasi_likelihood(fitter)?, plan.method)?;
        modal::set_quasi_errors(model, &search.components, &mut estimate);
        estimate
    } else {
        integrate(fitter, &mut search)?
    };
    if estimate.spreads.is_empty() {
        let given = |(component, &sd): (&Component, &f64)| Spread {
            name: component.name.clone(),
            sd,
            se: None,
            estimated: false,
        };
        estimate.spreads = plan.components.iter().zip(&fitter.sds).map(given).collect();
    }
    estimate.integrated = plan.components.iter().flat_map(|component| component.roles.clone()).collect();
    if estimate.marginal.is_some() {
        Drift::allow_for_skew(model, &mut estimate);
    }
    fitter.sds = search.sds;
    Ok(estimate)
}
