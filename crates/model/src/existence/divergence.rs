//! The search for a direction in which the likelihood never falls, by Newton's method under the logit link.
//!
//! If there is none, the steps soon vanish. Otherwise they settle on one: each moves the outcomes that it makes
//! certain by a log-odds or more, for ever less gain.

use pairfit_contests::Result;
use pairfit_numeric::vector::{dot, largest};

use crate::Ties;
use crate::family::Link;
use crate::lanes::{PerCell, packed};
use crate::likelihood::{Curvature, Likelihood};
use crate::model::family;
use crate::solve::{Information, Penalty, Solver, climb};

const MOST_ITERATIONS: usize = 100;
/// A step that moves no predictor further than this shows that the maximum is finite.
const SETTLED: f64 = 1e-2;
/// A step with less gain than this ends the search.
const NO_GAIN: f64 = 1e-10;

/// Such a direction among the parameters that are not pinned, or zero if there is none.
pub(super) fn divergence(likelihood: &Likelihood<'_>, penalty: &Penalty) -> Result<Vec<f64>> {
    let (design, levels) = (likelihood.design, likelihood.counts.len());
    let family = family(Link::Logit, (levels > 2).then_some(Ties::Threshold), levels);
    let likelihood = Likelihood { family: &*family, ..*likelihood };
    let mut theta = vec![0.0; design.parameters];
    for (k, start) in family.start(&likelihood.totals()).into_iter().enumerate() {
        design.row(0, k + 1).take(1).for_each(|(j, _)| theta[j] = start);
    }
    let (mut at, mut solver) = (likelihood.evaluate(&theta, Curvature::Observed), Solver::new(design));
    let mut direction = vec![0.0; theta.len()];
    for _ in 0..MOST_ITERATIONS {
        let gradient = penalty.gradient(&theta, &at.score);
        let information = Information::new(design, &at.weights, penalty).watched_by(likelihood.monitor);
        let step = solver.solve(&information, &gradient, 1e-4);
        likelihood.monitor.check()?;
        // The information has vanished along the last step.
        let Some(step) = step else { break };
        let (moves, gain) = (design.apply(&step), dot(&step, &gradient));
        let reach = largest(moves.lanes.as_flattened());
        // An extreme covariate can move an outcome that is already certain, while the gain comes from the others.
        if reach < SETTLED || (gain <= NO_GAIN && typical_move(&moves, &at.weights) < SETTLED) {
            return Ok(vec![0.0; theta.len()]);
        }
        direction = step.iter().map(|step| step / reach).collect();
        if gain <= NO_GAIN
            || climb(&likelihood, penalty, Curvature::Observed, &step, &mut theta, &mut at).is_none()
        {
            break;
        }
    }
    Ok(direction)
}

/// The mean move of a predictor, weighted by its part in the step's gain.
fn typical_move(moves: &PerCell, weights: &PerCell) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (k, moves) in moves.columns().into_iter().enumerate() {
        for (x, weight) in moves.into_iter().zip(weights.column(packed(k, k))) {
            (sum, total) = (sum + weight * x.abs().powi(3), total + weight * x * x);
        }
    }
    sum / total
}
