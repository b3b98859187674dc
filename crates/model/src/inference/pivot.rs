//! Intervals for coefficients and tie parameters where estimate ± z·se would be wrong.
//!
//! With few contests the likelihood is skewed. With few for each free ability, maximum likelihood also overstates the
//! other parameters, by a share that more players do not lessen although the standard errors shrink. So intervals come
//! from r, the signed root of the profile likelihood ratio, less the mean that the other parameters give it and over
//! its standard deviation, which for p parameters and N contests is taken as √(1 + p/N). A precise parameter is only
//! moved by its bias at the estimate, which leaves it less variable by the same factor.

use std::cell::LazyCell;

use pairfit_numeric::vector::{add_scaled, dot};
use serde::{Deserialize, Serialize};

use super::Covariance;
use crate::Model;
use crate::estimator::{Estimate, Method, adjustment};
use crate::lanes::{LANES, PerCell, packed};
use crate::solve::{Solver, maximise};

/// Beyond this many contests, the likelihood of a few parameters is all but normal.
const MANY_CONTESTS: f64 = 300.0;
/// So is that of a parameter with a smaller standard error than this, for a typical value of its column.
const PRECISE: f64 = 0.1;
/// The most cells, over all parameters, for which profiles are traced.
const MOST_CELLS: usize = 50_000;
/// A profile is traced in steps of about this much in r, as far as `REACH`.
const STRIDE: f64 = 0.8;
const REACH: f64 = 3.0;
const MOST_STEPS: usize = 24;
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

    /// The same for the logarithm of a scale whose likelihood levels off towards 0. The lower end is found on a power of
    /// the scale, which was chosen by simulation.
    pub fn borrowed_scale(parameter: usize, own: (f64, f64), other: (f64, f64)) -> Self {
        const POWER: f64 = 0.25;
        let below =
            |z: f64| [-z * own.1, other.0 - own.0 + (1.0 - POWER * z * other.1).max(0.1 / z).ln() / POWER];
        let mut pivot = Self::borrowed(parameter, own, other);
        pivot.knots.splice(..0, [3.0, 2.0, 1.0].map(below));
        pivot
    }

    /// The line through the knots, at a value of their coordinate `from`.
    fn at(&self, from: usize, x: f64) -> f64 {
        let k = self.knots.partition_point(|knot| knot[from] < x).clamp(1, self.knots.len() - 1);
        let (a, b, to) = (self.knots[k - 1], self.knots[k], 1 - from);
        a[to] + (x - a[from]) * (b[to] - a[to]) / (b[from] - a[from])
    }

    /// The ends, from the estimate, in place of ± `reach`. They always hold the estimate.
    pub fn ends(&self, reach: f64) -> [f64; 2] {
        [self.at(0, -reach).min(0.0), self.at(0, reach).max(0.0)]
    }

    /// The least `reach` at which those hold a value that is this far from the estimate.
    pub fn reach(&self, offset: f64) -> f64 {
        (self.at(1, offset) * offset.signum()).max(0.0)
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

/// The pivots that make a difference to a fit by maximum likelihood, given its `model` covariance and any other that
/// is in force.
pub fn pivots(
    model: &Model<'_>,
    fit: &Estimate,
    covariance: &Covariance,
    sandwich: Option<&Covariance>,
) -> Vec<Pivot> {
    let (design, theta, contests) = (&model.coding.design, &fit.optimum.theta, model.frame.contests.total());
    let shared: Vec<usize> =
        model.coding.parameters(|role| !role.is_per_player()).filter(|&j| fit.penalty.is_free(j)).collect();
    // The bias is about θ p/N, and the standard error about 2/√N.
    let size = shared.iter().fold(1.0, |size, &j| theta[j].abs().max(size));
    let negligible = contests > MANY_CONTESTS && size * fit.unpinned() as f64 / contests.sqrt() < 0.3;
    if fit.method != Method::Ml || shared.is_empty() || negligible {
        return Vec::new();
    }
    let (leverages, crowding) = (|| design.propagate(|i, j| covariance.entry(i, j)), crowding(model, fit));
    let biases = LazyCell::new(|| covariance.times(&bias_score(model, fit, &leverages())));
    let affordable = shared.len() * (design.cells + theta.len().pow(2) / 10) <= MOST_CELLS;

    let pivot = |&j: &usize| {
        let se = covariance.error(j);
        let knots = if se > PRECISE {
            let roots = affordable.then(|| profile(model, fit, j))??;
            // A sandwich's error is itself uncertain, and the whole skew would then cover too little.
            let share = if sandwich.is_some() { 0.5 } else { 1.0 };
            let knot = |[r, offset]: [f64; 2]| {
                [r * se / crowding, share * offset + (1.0 - share) * r * se / crowding]
            };
            roots.into_iter().map(knot).collect()
        } else {
            [0.0, se].map(|offset| [(offset + biases[j]) * crowding, offset]).into()
        };
        let (pivot, se) = (
            Some(Pivot { parameter: j, knots }).filter(Pivot::is_sound)?,
            sandwich.unwrap_or(covariance).error(j),
        );
        let moved = pivot.ends(1.96 * se).map(|end| (end.abs() / se - 1.96).abs());
        (moved[0].max(moved[1]) > NOTICEABLE).then_some(pivot)
    };
    shared.iter().filter_map(pivot).collect()
}

/// The information times the first-order bias, when each cell's predictors have the given covariance.
fn bias_score(model: &Model<'_>, fit: &Estimate, leverages: &PerCell) -> Vec<f64> {
    let mut score = adjustment(&model.likelihood(), &fit.optimum.theta, &fit.optimum.at.weights, leverages).0;
    (0..score.len()).for_each(|j| score[j] = if fit.penalty.is_free(j) { -score[j] } else { 0.0 });
    score
}

/// The cells' covariances, less the share of a parameter that moves their predictors so far in a standard error.
fn without(covariances: &PerCell, moves: &PerCell) -> PerCell {
    let mut rest = covariances.clone();
    for (rest, moves) in rest.lanes.chunks_mut(covariances.width()).zip(moves.lanes.chunks(moves.width())) {
        for (a, b) in (0..moves.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            (0..LANES).for_each(|r| rest[packed(a, b)][r] -= moves[a][r] * moves[b][r]);
        }
    }
    rest
}

/// The mean of r for parameter `j` if a fit were the truth, and how θ moves in one standard error of that parameter.
fn mean_root(model: &Model<'_>, fit: &Estimate, j: usize) -> Option<(f64, Vec<f64>)> {
    let (design, covariance) = (&model.coding.design, Covariance::model(model, fit).ok()?);
    let se = covariance.error(j);
    let path: Vec<f64> = covariance.times(&design.unit(j)).iter().map(|x| x / se).collect();
    let others = without(&design.propagate(|a, b| covariance.entry(a, b)), &design.apply(&path));
    Some((dot(&path, &bias_score(model, fit, &others)), path))
}

/// Increasing pairs of the centred r and parameter `j`'s distance from its estimate.
fn profile(model: &Model<'_>, fit: &Estimate, j: usize) -> Option<Vec<[f64; 2]>> {
    let (likelihood, mut held, mut there) = (model.likelihood(), fit.penalty.clone(), fit.clone());
    let height = |fit: &Estimate| fit.optimum.at.log_likelihood - fit.penalty.value(&fit.optimum.theta);
    let (mut solver, (mean, path)) = (Solver::new(likelihood.design), mean_root(model, fit, j)?);
    let mut roots = vec![[mean, 0.0]];
    held.pin([j]);
    for sign in [-1.0, 1.0] {
        let (mut theta, mut path, mut last, mut step) =
            (fit.optimum.theta.clone(), path.clone(), sign * mean, STRIDE);
        for _ in 0..MOST_STEPS {
            let mut moved = theta.clone();
            add_scaled(&mut moved, sign * step, &path);
            let found = maximise(&likelihood, &held, &mut moved, &mut solver).ok().and_then(|optimum| {
                there.optimum = optimum;
                let (mean, path) = mean_root(model, &there, j)?;
                Some(((2.0 * (height(fit) - height(&there))).sqrt() + sign * mean, path))
            });
            // Far below the reach, a long step loses nothing.
            match found.filter(|(r, _)| *r > last + 0.01 && *r < last.max(-REACH) + 1.6 * STRIDE) {
                Some((r, onwards)) => {
                    roots.push([sign * r, moved[j] - fit.optimum.theta[j]]);
                    step = (step * STRIDE / (r - last)).min(2.0 * STRIDE);
                    (theta, path, last) = (moved, onwards, r);
                }
                None => step /= 2.0,
            }
            if last > REACH {
                break;
            }
        }
    }
    roots.sort_by(|a, b| a[1].total_cmp(&b[1]));
    Some(roots)
}
