//! Damped Newton iteration on a penalised log-likelihood.

use std::sync::OnceLock;

use pairfit_contests::{Error, Result};
use pairfit_numeric::cholesky::Cholesky;
use pairfit_numeric::vector::{add_scaled, dot, largest};

use super::{Information, Penalty, Solver};
use crate::lanes::{LANES, PerCell, packed};
use crate::likelihood::{Curvature, Evaluation, Likelihood};

const NO_CONVERGENCE: &str = "did not converge, so there is no result";
const MOST_ITERATIONS: usize = 300;
/// Huge counts and a discrimination make a narrow, curved ridge. A small fit may follow it for this many cells in all.
const MOST_CELLS: usize = 500_000;
/// With a variance above this in some direction, the likelihood is too flat for its maximum to mean anything.
const FLAT: f64 = 1e9;
/// The largest last step of any parameter. Convergence is quadratic, so the error after it is far smaller.
const TOLERANCE: f64 = 1e-6;
/// With this many cells and a concave likelihood, a step of this size leaves an error of about 10⁻⁷.
const MANY_CELLS: usize = 1_000_000;
const LARGE_TOLERANCE: f64 = 1e-4;

/// A maximum of the penalised log-likelihood.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The parameters.
    pub theta: Vec<f64>,
    /// The likelihood there, with the expected information.
    pub at: Evaluation,
    /// The steps that it took.
    pub iterations: usize,
}

/// The error for a fit that did not settle.
pub(crate) fn no_convergence(what: &str) -> Error {
    Error::model(format!("{what} {NO_CONVERGENCE}")).help(
        "look for terms that nearly duplicate each other and for extreme values of a covariate or an offset; \
         a simpler formula or the logit link may fit",
    )
}

/// Whether an error came from [`no_convergence`], so that another way of fitting may succeed.
pub(crate) fn is_no_convergence(error: &Error) -> bool {
    error.message.ends_with(NO_CONVERGENCE)
}

/// Maximises from `theta`, which is left at the last point reached. The maximum must exist: see [`crate::existence`].
pub fn maximise(
    likelihood: &Likelihood<'_>,
    penalty: &Penalty,
    theta: &mut Vec<f64>,
    solver: &mut Solver,
) -> Result<Optimum> {
    // Where the likelihood is not concave, scoring leads the way and Newton's method finishes.
    let mut curvature =
        if likelihood.family.is_concave() { Curvature::Observed } else { Curvature::Expected };
    let mut at = likelihood.evaluate(theta, curvature);
    let (mut last_move, mut blend, mut stalls, mut factor) = (1f64, 1.0, 0, None::<Cholesky>);
    let is_large = likelihood.design.cells > MANY_CELLS && likelihood.family.is_concave();
    let mut diagonal = OnceLock::new();
    let patience = if penalty.beyond(0.0, theta).is_empty() {
        MOST_CELLS / likelihood.design.cells.max(LANES)
    } else {
        0
    };
    for iteration in 1..=MOST_ITERATIONS.max(patience) {
        likelihood.monitor.check()?;
        likelihood.monitor.step();
        let gradient = penalty.gradient(theta, &at.score);
        let accuracy = (0.1 * last_move).clamp(1e-3, 0.05);
        // After a short step the last factor is as good as new, and usually only confirms that the fit has settled.
        let recent = factor
            .take()
            .filter(|_| last_move * largest(theta).max(1.0) < 1e-3 && likelihood.family.is_concave());
        let mut solve = |weights: &PerCell, penalty: &Penalty, factor: &mut Option<Cholesky>| {
            let information =
                Information::new(likelihood.design, weights, penalty).watched_by(likelihood.monitor);
            // Once the steps are short, the last diagonal serves.
            let earlier = Some(std::mem::take(&mut diagonal)).filter(|_| is_large && last_move < 0.5);
            let information = information.preconditioned_by(earlier.unwrap_or_default());
            let step = solver.solve_keeping(&information, &gradient, accuracy, factor);
            diagonal = information.into_diagonal();
            step.filter(|step| largest(step) < 1e15)
        };
        let newton = match recent {
            Some(factor) => {
                let mut step = gradient.clone();
                factor.solve(&mut step);
                Some(step)
            }
            None => solve(&at.weights, penalty, &mut factor),
        };
        factor = factor.filter(|_| newton.is_some());
        let solve = |weights: &PerCell, penalty: &Penalty| solve(weights, penalty, &mut None);
        let at_peak = newton.is_some() && curvature == Curvature::Observed;
        let Some(step) = newton.or_else(|| cautious_step(likelihood, penalty, theta, &at, &mut blend, solve))
        else {
            likelihood.monitor.check()?;
            break;
        };
        let (size, gain) = (relative_size(&step, theta), dot(&step, &gradient));
        // Rounding can keep the steps from shrinking. They are then negligible beside the standard errors.
        stalls += usize::from(gain < 1e-15 * (1.0 + at.log_likelihood.abs()) && size > 0.5 * last_move);
        let still = size <= if is_large { LARGE_TOLERANCE } else { TOLERANCE } && gain < 1e-3;
        if at_peak && (still || (stalls > 2 && size * size < FLAT * gain.min(1e-10))) {
            add_scaled(theta, 1.0, &step);
            likelihood.evaluate_into(theta, Curvature::Expected, &mut at);
            return Ok(Optimum { theta: theta.clone(), at, iterations: iteration });
        }
        if still && curvature == Curvature::Observed {
            // A saddle, such as symmetric data can put the start on. Any nudge leads off it.
            (0..theta.len())
                .filter(|&j| !penalty.is_pinned(j))
                .for_each(|j| theta[j] *= 1.0 + 0.01 * (j as f64).sin());
            penalty.watched.iter().filter(|&&j| !penalty.is_pinned(j)).for_each(|&j| theta[j] += 0.01);
            likelihood.evaluate_into(theta, curvature, &mut at);
            stalls += 3;
        } else {
            if gain < 0.1 || iteration > 15 {
                curvature = Curvature::Observed;
            }
            let Some(length) = climb(likelihood, penalty, curvature, &step, theta, &mut at) else { break };
            last_move = length * size;
        }
        if stalls > 15 || !penalty.beyond(Penalty::RUNAWAY, theta).is_empty() {
            break;
        }
    }
    Err(no_convergence("the fit"))
}

/// The largest step of any parameter, as a share of the parameter where that is above 1.
pub(crate) fn relative_size(step: &[f64], theta: &[f64]) -> f64 {
    step.iter().zip(theta).map(|(step, theta)| step.abs() / theta.abs().max(1.0)).fold(0.0, f64::max)
}

/// What to divide a step by, where no objective can check it, so that no parameter moves by more than 1 or a quarter
/// of itself.
pub(crate) fn step_excess(step: &[f64], theta: &[f64]) -> f64 {
    step.iter().zip(theta).map(|(step, theta)| step.abs() / (0.25 * theta.abs()).max(1.0)).fold(1.0, f64::max)
}

/// A step from where the information is not positive definite. It adds the least multiple of the expected information
/// that will do, starting below the last such `blend`. Upsets can make the observed information dwarf that, so a
/// large blend also strengthens the diagonal. The last resort is a ridge.
fn cautious_step(
    likelihood: &Likelihood<'_>,
    penalty: &Penalty,
    theta: &[f64],
    at: &Evaluation,
    blend: &mut f64,
    mut solve: impl FnMut(&PerCell, &Penalty) -> Option<Vec<f64>>,
) -> Option<Vec<f64>> {
    let expected = likelihood.evaluate(theta, Curvature::Expected).weights;
    *blend = (*blend / 9.0).max(1e-6);
    let (predictors, width) = (likelihood.design.predictors, at.weights.width());
    while *blend < 10.0 && !likelihood.family.is_concave() {
        let mut weights = at.weights.clone();
        add_scaled(weights.lanes.as_flattened_mut(), *blend, expected.lanes.as_flattened());
        for (weights, observed) in weights.lanes.chunks_mut(width).zip(at.weights.lanes.chunks(width)) {
            for (a, b) in (0..predictors).flat_map(|a| (0..predictors).map(move |b| (a, b))) {
                add_scaled(
                    &mut weights[packed(a, a)],
                    0.1 * blend.powi(2),
                    &observed[packed(a, b)].map(f64::abs),
                );
            }
        }
        if let Some(step) = solve(&weights, penalty) {
            return Some(step);
        }
        *blend *= 3.0;
    }
    [0.0, 1e-9, 1e-6, 1e-3, 1.0, 1e3, 1e6]
        .into_iter()
        .find_map(|ridge| solve(&expected, &penalty.ridged(ridge)))
}

/// Moves along `step`, halving it until the objective does not fall, and returns the share taken.
pub(crate) fn climb(
    likelihood: &Likelihood<'_>,
    penalty: &Penalty,
    curvature: Curvature,
    step: &[f64],
    theta: &mut Vec<f64>,
    at: &mut Evaluation,
) -> Option<f64> {
    let before = at.log_likelihood - penalty.value(theta);
    let rounding = 1e-12 * (1.0 + before.abs());
    // A step from where the information has all but vanished can be absurdly long.
    let mut length = (20.0 * largest(theta).max(1.0) / largest(step)).min(1.0);
    for _ in 0..60 {
        let mut trial = theta.clone();
        add_scaled(&mut trial, length, step);
        likelihood.evaluate_into(&trial, curvature, at);
        if at.log_likelihood - penalty.value(&trial) >= before - rounding && largest(&at.score).is_finite() {
            *theta = trial;
            return Some(length);
        }
        length /= 2.0;
    }
    None
}
