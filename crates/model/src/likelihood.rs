//! The log-likelihood of all the contests, with its score and information, in one pass.

use multiversion::multiversion;
use pairfit_contests::Monitor;
use pairfit_numeric::vector::dot;

use crate::design::{Chunk, Design};
use crate::family::{Family, Outcome};
use crate::lanes::{LANES, Lane, PerCell, ZERO, add_product, load, packed, triangle};

/// A family and a design, with outcomes.
#[derive(Clone, Copy, Debug)]
pub struct Likelihood<'a> {
    /// From θ to the predictors.
    pub design: &'a Design,
    /// From the predictors to probabilities.
    pub family: &'a dyn Family,
    /// `counts[q][cell]`, for the family's levels.
    pub counts: &'a [Vec<f64>],
    /// Asked between iterations whether to stop.
    pub monitor: &'a dyn Monitor,
}

/// Which information matrix to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curvature {
    /// Minus the Hessian of the log-likelihood.
    Observed,
    /// Its expectation.
    Expected,
}

/// The log-likelihood at one θ.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// Σ count · ln p, without combinatorial constants.
    pub log_likelihood: f64,
    /// Its gradient.
    pub score: Vec<f64>,
    /// Each cell's information about its predictors: the W of XᵀWX.
    pub weights: PerCell,
}

/// A chunk of cells with the family evaluated on it.
pub(crate) struct Evaluated {
    pub outcomes: Vec<Outcome>,
    pub counts: Vec<Lane>,
    /// The contests in each cell.
    pub sizes: Lane,
    /// A lane for each predictor, free for the visitor to use.
    pub work: Vec<Lane>,
}

impl Likelihood<'_> {
    /// [`Design::pass`], with the family evaluated at θ on each chunk.
    pub(crate) fn pass(
        &self,
        theta: &[f64],
        width: usize,
        out: Option<&mut PerCell>,
        visit: impl Fn(&mut Evaluated, &Chunk<'_>, &mut [Lane], &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let scratch = || Evaluated {
            outcomes: Outcome::all(self.family),
            counts: vec![ZERO; self.counts.len()],
            sizes: ZERO,
            work: self.design.lanes(),
        };
        self.design.pass(width, out, scratch, |fitted, chunk, out, sum| {
            chunk.predict(theta, &mut fitted.work);
            self.family.evaluate(&fitted.work, &mut fitted.outcomes);
            fitted.sizes = ZERO;
            for (lane, counts) in fitted.counts.iter_mut().zip(self.counts) {
                load(lane, &counts[chunk.cells.clone()]);
                fitted.sizes.iter_mut().zip(lane).for_each(|(size, count)| *size += *count);
            }
            visit(fitted, chunk, out, sum);
        })
    }

    /// The log-likelihood, score and information at θ.
    pub fn evaluate(&self, theta: &[f64], curvature: Curvature) -> Evaluation {
        let weights = PerCell::zeros(self.design.cells, triangle(self.design.predictors));
        let mut evaluation = Evaluation { log_likelihood: 0.0, score: Vec::new(), weights };
        self.evaluate_into(theta, curvature, &mut evaluation);
        evaluation
    }

    /// The same, in the memory of an earlier evaluation.
    pub(crate) fn evaluate_into(&self, theta: &[f64], curvature: Curvature, out: &mut Evaluation) {
        let p = theta.len();
        out.score = self.pass(theta, p + 1, Some(&mut out.weights), |fitted, chunk, weights, sum| {
            sum[p] += summarise(fitted, chunk.cells.len(), curvature, weights);
            chunk.add_transpose(&fitted.work, sum);
        });
        out.log_likelihood = out.score.pop().unwrap_or_default();
    }

    /// The probability of each level in every cell.
    pub fn probabilities(&self, theta: &[f64]) -> PerCell {
        let mut out = PerCell::zeros(self.design.cells, self.family.levels());
        self.pass(theta, 0, Some(&mut out), |fitted, _, out, _| {
            out.iter_mut().zip(&fitted.outcomes).for_each(|(out, outcome)| *out = outcome.p);
        });
        out
    }

    /// Every cell's score in its predictors.
    pub(crate) fn scores(&self, theta: &[f64]) -> PerCell {
        let mut out = PerCell::zeros(self.design.cells, self.design.predictors);
        self.pass(theta, 0, Some(&mut out), |fitted, _, out, _| {
            for (outcome, counts) in fitted.outcomes.iter().zip(&fitted.counts) {
                out.iter_mut()
                    .zip(&outcome.gradient)
                    .for_each(|(out, slope)| add_product(out, counts, slope));
            }
        });
        out
    }

    /// The contests at each level.
    pub fn totals(&self) -> Vec<f64> {
        self.counts.iter().map(|level| level.iter().sum()).collect()
    }
}

/// Sums over outcomes: leaves each cell's score in `work` and its information in `weights`, and returns the
/// chunk's log-likelihood.
#[multiversion(targets = "simd")]
fn summarise(fitted: &mut Evaluated, len: usize, curvature: Curvature, weights: &mut [Lane]) -> f64 {
    let mut log_likelihood = 0.0;
    fitted.work.fill(ZERO);
    weights.fill(ZERO);
    for (outcome, counts) in fitted.outcomes.iter().zip(&fitted.counts) {
        log_likelihood += dot(&counts[..len], &outcome.ln_p);
        for (a, gradient) in outcome.gradient.iter().enumerate() {
            add_product(&mut fitted.work[a], counts, gradient);
            for (b, other) in outcome.gradient[..=a].iter().enumerate() {
                let (weight, hessian) = (&mut weights[packed(a, b)], &outcome.hessian[packed(a, b)]);
                match curvature {
                    Curvature::Observed => (0..LANES).for_each(|r| weight[r] -= counts[r] * hessian[r]),
                    Curvature::Expected => {
                        (0..LANES).for_each(|r| {
                            weight[r] += fitted.sizes[r] * outcome.p[r] * gradient[r] * other[r]
                        });
                    }
                }
            }
        }
    }
    log_likelihood
}
