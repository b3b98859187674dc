//! Firth's (1993) bias reduction, for any family.
//!
//! The score is adjusted as if each cell had ½ n p tr{M (g gᵀ + h)} more contests at each outcome. There n is the
//! cell's size, p the outcome's probability, g and h the derivatives of ln p in the predictors, and M the
//! covariance of the fitted predictors. For binary outcomes this comes to ½ leverage · f′/f.

use pairfit_contests::Result;
use pairfit_numeric::Anderson;
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::{add_scaled, dot};

use crate::design::Design;
use crate::lanes::{LANES, PerCell, ZERO, add_product, packed};
use crate::likelihood::{Curvature, Evaluation, Likelihood};
use crate::solve::{
    Information, Optimum, Penalty, Solver, layout_within, maximise, no_convergence, relative_size,
    step_excess,
};

const MOST_ITERATIONS: usize = 1000;
const TOLERANCE: f64 = 1e-9;
/// The costliest factor that leverages are taken from: that of about 3,900 players who all could have met.
const EXACT_COST: f64 = 2e10;

/// A step towards the root of the adjusted score.
struct Step {
    theta: Vec<f64>,
    at: Evaluation,
    step: Vec<f64>,
    /// The adjusted score's squared length in the metric of the information.
    distance: f64,
}

/// The layout in which leverages are found, unless they are out of reach.
pub(super) fn layout(design: &Design) -> Option<&Layout> {
    layout_within(design, EXACT_COST)
}

/// Solves the adjusted score equations. Parameters with a prior are not adjusted.
pub(super) fn solve(likelihood: &Likelihood<'_>, penalty: &Penalty, start: Vec<f64>) -> Result<Optimum> {
    let Some(layout) = layout(likelihood.design) else { return by_schedule(likelihood, penalty, start) };
    let start = padded_fit(likelihood, penalty, start, layout)?;
    let mut current =
        step_from(likelihood, penalty, layout, start).ok_or_else(|| no_convergence("bias reduction"))?;
    let (mut anderson, mut damping, mut accelerated) = (Anderson::new(8), 1f64, false);
    for iteration in 1..=MOST_ITERATIONS {
        likelihood.monitor.check()?;
        likelihood.monitor.step();
        // With huge counts rounding keeps the step above the tolerance, though far below a standard error.
        let size = relative_size(&current.step, &current.theta);
        if size <= TOLERANCE || (current.distance < 1e-14 && size < 1e-5 && iteration > 30) {
            return Ok(Optimum { theta: current.theta, at: current.at, iterations: iteration });
        }
        let length = damping / step_excess(&current.step, &current.theta);
        let mut next = current.theta.clone();
        add_scaled(&mut next, length, &current.step);
        // Extrapolation helps only near the root; far from it, it can wander to where the score merely flattens.
        let extrapolated = anderson.next(&current.theta, &current.step);
        let near = extrapolated.iter().zip(&next).all(|(a, b)| (a - b).abs() < 0.5f64.max(0.05 * b.abs()));
        match step_from(likelihood, penalty, layout, if accelerated && near { extrapolated } else { next }) {
            Some(tried) if accelerated && near && tried.distance > 2.0 * current.distance => {
                anderson.restart();
                accelerated = false;
            }
            Some(tried) => {
                let overshot =
                    dot(&tried.step, &current.step) < 0.0 && tried.distance > 0.8 * current.distance;
                damping = if overshot { damping / 2.0 } else { (1.2 * damping).min(1.0) };
                accelerated = tried.distance < current.distance;
                current = tried;
            }
            None => (damping, accelerated) = (damping / 2.0, false),
        }
    }
    Err(no_convergence("bias reduction"))
}

/// The fit with each cell's leverage taken as its share of both players' contests, and half of that added to its best
/// and its worst outcome.
fn by_schedule(likelihood: &Likelihood<'_>, penalty: &Penalty, mut theta: Vec<f64>) -> Result<Optimum> {
    let ([first, second], mut counts) = (&likelihood.design.players, likelihood.counts.to_vec());
    let size = |cell: usize| likelihood.counts.iter().map(|level| level[cell]).sum::<f64>();
    let cells = || first.iter().zip(&second[..]).map(|(&i, &j)| [i as usize, j as usize]).enumerate();
    let mut totals = vec![1e-300; cells().flat_map(|(_, players)| players).max().map_or(0, |last| last + 1)];
    cells().for_each(|(cell, players)| players.into_iter().for_each(|i| totals[i] += size(cell)));
    for (cell, [i, j]) in cells() {
        let leverage = (size(cell) / totals[i] + size(cell) / totals[j]).min(1.0);
        [0, counts.len() - 1].into_iter().for_each(|q| counts[q][cell] += leverage / 2.0);
    }
    let padded = Likelihood { counts: &counts, ..*likelihood };
    let optimum = maximise(&padded, penalty, &mut theta, &mut Solver::new(likelihood.design))?;
    Ok(Optimum { at: likelihood.evaluate(&theta, Curvature::Expected), ..optimum })
}

/// A finite start near the answer: the fit with half a contest for each parameter and outcome shared over the cells.
fn padded_fit(
    likelihood: &Likelihood<'_>,
    penalty: &Penalty,
    mut start: Vec<f64>,
    layout: &Layout,
) -> Result<Vec<f64>> {
    let free = (0..start.len()).filter(|&j| penalty.is_free(j)).count();
    let padding = 0.5 * (free as f64 / likelihood.design.cells as f64).min(1.0);
    let counts: Vec<Vec<f64>> =
        likelihood.counts.iter().map(|level| level.iter().map(|count| count + padding).collect()).collect();
    let padded = Likelihood { counts: &counts, ..*likelihood };
    Ok(maximise(&padded, penalty, &mut start, &mut Solver::Direct(layout.clone()))?.theta)
}

fn step_from(
    likelihood: &Likelihood<'_>,
    penalty: &Penalty,
    layout: &Layout,
    theta: Vec<f64>,
) -> Option<Step> {
    let design = likelihood.design;
    let at = likelihood.evaluate(&theta, Curvature::Expected);
    let information = Information::new(design, &at.weights, penalty);
    let inverse = information.invert(&information.factorise(layout)?);
    let covariances = design.propagate(|i, j| inverse[layout.place(i, j)]);

    let (adjustment, weights) = adjustment(likelihood, &theta, &at.weights, &covariances);
    let mut gradient = penalty.gradient(&theta, &at.score);
    (0..theta.len()).filter(|&j| penalty.is_free(j)).for_each(|j| gradient[j] += adjustment[j]);
    let mut step = gradient.clone();
    Information::new(design, &weights, penalty).factorise(layout)?.solve(&mut step);
    let distance = dot(&step, &gradient);
    distance.is_finite().then_some(Step { theta, at, step, distance })
}

/// What is added to the score at θ, given each cell's information and the covariance of its predictors. Also returns
/// the information with the added contests; a step that ignored them would overshoot where leverage is high.
pub(crate) fn adjustment(
    likelihood: &Likelihood<'_>,
    theta: &[f64],
    information: &PerCell,
    covariances: &PerCell,
) -> (Vec<f64>, PerCell) {
    let design = likelihood.design;
    let mut weights = PerCell::zeros(design.cells, information.width());
    let adjustment =
        likelihood.pass(theta, theta.len(), Some(&mut weights), |fitted, chunk, weights, sum| {
            let (m, w) = (covariances.chunk(chunk.number()), information.chunk(chunk.number()));
            let pairs = || {
                (0..design.predictors).flat_map(|a| (0..design.predictors).map(move |b| (a, b, packed(a, b))))
            };
            fitted.work.fill(ZERO);
            for outcome in &fitted.outcomes {
                let mut added = ZERO;
                for (a, b, ab) in pairs() {
                    let (g, h) = (&outcome.gradient, &outcome.hessian[ab]);
                    (0..LANES).for_each(|r| added[r] += m[ab][r] * (g[a][r] * g[b][r] + h[r]));
                }
                (0..LANES).for_each(|r| added[r] *= 0.5 * fitted.sizes[r] * outcome.p[r]);
                fitted
                    .work
                    .iter_mut()
                    .zip(&outcome.gradient)
                    .for_each(|(score, gradient)| add_product(score, &added, gradient));
            }
            chunk.add_transpose(&fitted.work, sum);
            let mut leverage = ZERO;
            pairs().for_each(|(_, _, ab)| add_product(&mut leverage, &m[ab], &w[ab]));
            for (out, w) in weights.iter_mut().zip(w) {
                (0..LANES).for_each(|r| out[r] = w[r] * (1.0 + leverage[r] / fitted.sizes[r].max(1e-300)));
            }
        });
    (adjustment, weights)
}
