//! Intervals for coefficients and tie parameters where estimate ± z·se would be wrong.
//!
//! With few contests the likelihood is skewed. With few for each free ability, maximum likelihood also overstates the
//! other parameters, by a share that more players do not lessen although the standard errors shrink. So intervals come
//! from r, the signed root of the likelihood ratio, less its mean (the bias over the standard error) and over its
//! standard deviation, which for p parameters and N contests is taken as 1/√(1 + p/N).

use pairfit_numeric::vector::add_scaled;
use serde::{Deserialize, Serialize};

use super::Covariance;
use crate::Model;
use crate::estimator::{Estimate, Method, adjustment};
use crate::likelihood::Curvature;

/// The distances from the estimate, in standard errors, at which r is found.
const KNOTS: [f64; 5] = [1.0, 2.0, 3.0, 5.0, 9.0];
/// Beyond this many contests, the likelihood of a few parameters is all but normal.
const MANY_CONTESTS: f64 = 300.0;
/// The most cells, over all parameters, at which the skew is measured.
const MOST_CELLS: usize = 200_000;
/// A 95% interval stays as it is unless an end would move by this many standard errors.
const NOTICEABLE: f64 = 0.2;

/// How the ends of one parameter's intervals lie about its estimate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pivot {
    /// The parameter's place in θ.
    pub parameter: usize,
    /// Increasing pairs: where an end of the plain interval would be, and where it is, both from the estimate.
    knots: Vec<[f64; 2]>,
}

impl Pivot {
    /// The pivot that gives a parameter the interval of another estimate, with its standard error.
    pub fn borrowed(parameter: usize, (estimate, se): (f64, f64), (other, other_se): (f64, f64)) -> Self {
        Self { parameter, knots: vec![[0.0, other - estimate], [se, other - estimate + other_se]] }
    }

    /// The ends, from the estimate, in place of ± `reach`. They always hold the estimate.
    pub fn ends(&self, reach: f64) -> [f64; 2] {
        let at = |plain: f64| {
            let k = self.knots.partition_point(|knot| knot[0] < plain).clamp(1, self.knots.len() - 1);
            let ([x0, y0], [x1, y1]) = (self.knots[k - 1], self.knots[k]);
            y0 + (plain - x0) * (y1 - y0) / (x1 - x0)
        };
        [at(-reach).min(0.0), at(reach).max(0.0)]
    }

    /// Whether what was read from a file can be computed with.
    pub(crate) fn is_sound(&self) -> bool {
        self.knots.len() > 1
    }
}

/// The ratio by which a fit's free parameters make its information understate what is known: √(1 + p/N).
pub fn crowding(model: &Model<'_>, fit: &Estimate) -> f64 {
    (1.0 + fit.unpinned() as f64 / model.frame.contests.total()).sqrt()
}

/// The pivots that make a difference to a fit by maximum likelihood, given its `model` covariance.
pub fn pivots(model: &Model<'_>, fit: &Estimate, covariance: &Covariance) -> Vec<Pivot> {
    let (likelihood, theta, at) = (model.likelihood(), &fit.optimum.theta, &fit.optimum.at);
    let (design, contests) = (likelihood.design, model.frame.contests.total());
    let shared: Vec<usize> =
        model.coding.parameters(|role| !role.is_per_player()).filter(|&j| fit.penalty.is_free(j)).collect();
    // The bias is about θ p/N, and the standard error about 2/√N.
    let size = shared.iter().fold(1.0, |size, &j| theta[j].abs().max(size));
    let negligible = contests > MANY_CONTESTS && size * fit.unpinned() as f64 / contests.sqrt() < 0.3;
    if fit.method != Method::Ml || shared.is_empty() || negligible {
        return Vec::new();
    }
    let leverages = design.propagate(|i, j| covariance.entry(i, j));
    let mut side = adjustment(&likelihood, theta, &at.weights, &leverages).0;
    (0..side.len()).for_each(|j| side[j] = if fit.penalty.is_free(j) { -side[j] } else { 0.0 });
    let (bias, crowding) = (covariance.times(&side), crowding(model, fit));
    let height = |theta: &[f64]| {
        likelihood.evaluate(theta, Curvature::Expected).log_likelihood - fit.penalty.value(theta)
    };
    let best = at.log_likelihood - fit.penalty.value(theta);
    let affordable = shared.len() * (design.cells + theta.len().pow(2) / 100) <= MOST_CELLS;

    let pivot = |&j: &usize| {
        let se = covariance.error(j);
        // The other parameters follow this one along their regression on it.
        let path = (affordable && se > 0.1).then(|| covariance.times(&design.unit(j)));
        let root = |t: f64| {
            let Some(path) = &path else { return t };
            let mut moved = theta.clone();
            add_scaled(&mut moved, t / se, path);
            (2.0 * (best - height(&moved))).sqrt().copysign(t)
        };
        let mut roots = vec![(0.0, 0.0)];
        for sign in [-1.0, 1.0] {
            let (mut last, further) = (0.0, KNOTS.iter().map(|t| (root(sign * t), sign * t)));
            roots.extend(further.take_while(|(r, _)| {
                let before = std::mem::replace(&mut last, r.abs());
                before < 4.0 && r.is_finite() && r.abs() > before + 0.05
            }));
        }
        roots.sort_by(|a, b| a.1.total_cmp(&b.1));
        let knots = roots.into_iter().map(|(r, t)| [(r * se + bias[j]) * crowding, t * se]).collect();
        let pivot = Some(Pivot { parameter: j, knots }).filter(Pivot::is_sound)?;
        let moved = pivot.ends(1.96 * se).map(|end| (end.abs() / se - 1.96).abs());
        (moved[0].max(moved[1]) > NOTICEABLE).then_some(pivot)
    };
    shared.iter().filter_map(pivot).collect()
}
