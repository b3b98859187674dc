//! From the predictors and their covariance to the chance of each outcome, with its error and interval.

use std::ops::Range;

use pairfit_numeric::vector::add_scaled;
use serde::{Deserialize, Serialize};

use crate::family::{Family, Outcome};
use crate::lanes::{LANES, Lane, ZERO, add_product, packed};

/// The probability of an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    /// Its estimate.
    pub probability: f64,
    /// Its standard error.
    pub se: Option<f64>,
    /// The lower end of its interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
}

/// What is expected of one contest.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// Player 1's lead, on the scale of the link.
    pub eta: f64,
    /// Its standard error.
    pub eta_se: Option<f64>,
    /// What tests of no lead refer to: the one over the other, unless intervals come from another fit.
    pub z: Option<f64>,
    /// The chance of each of the [`events`].
    pub chances: Vec<Chance>,
}

impl Forecast {
    /// Takes the test and the intervals of another forecast, stretched if need be to hold this one's chances.
    pub(super) fn borrow_intervals(&mut self, other: &Self) {
        self.z = other.z;
        for (own, other) in self.chances.iter_mut().zip(&other.chances) {
            own.lower = other.lower.map(|end| end.min(own.probability));
            own.upper = other.upper.map(|end| end.max(own.probability));
        }
    }
}

/// The sets of levels that are forecast: each level in turn and, if those are grades, any loss and any win.
pub fn events(levels: usize) -> Vec<Range<usize>> {
    let sides = [0..levels / 2, levels.div_ceil(2)..levels].into_iter().filter(|_| levels > 3);
    (0..levels).map(|q| q..q + 1).chain(sides).collect()
}

/// How chances are worked out.
pub(super) struct Forecaster<'a> {
    pub family: &'a dyn Family,
    /// The predictor that holds the logarithm of the discrimination.
    pub discrimination: Option<usize>,
    /// Whether chances are averaged over the uncertainty in η.
    pub averaged: bool,
    /// The standard errors on each side of an interval; `None` if the fit has none.
    pub multiplier: Option<f64>,
}

/// A chunk of cells, whose η can be moved.
struct Cells<'a> {
    family: &'a dyn Family,
    centre: &'a [Lane],
    /// The derivative of η in each predictor.
    direction: Vec<Lane>,
    outcomes: Vec<Outcome>,
}

impl Cells<'_> {
    /// The chance of each event, with each cell's η moved.
    fn at(&mut self, shift: impl Fn(usize) -> f64) -> Vec<Lane> {
        let mut moved = self.centre.to_vec();
        (0..LANES).for_each(|r| moved[0][r] += shift(r) / self.direction[0][r]);
        self.family.evaluate(&moved, &mut self.outcomes);
        let total = |event: Range<usize>| {
            let mut total = ZERO;
            self.outcomes[event].iter().for_each(|outcome| add_scaled(&mut total, 1.0, &outcome.p));
            total
        };
        events(self.family.levels()).into_iter().map(total).collect()
    }

    /// The derivatives of an event's chance in the predictors, where the cells last were.
    fn gradient(&self, event: Range<usize>) -> Vec<Lane> {
        let mut sums = vec![ZERO; self.centre.len()];
        for outcome in &self.outcomes[event] {
            sums.iter_mut()
                .zip(&outcome.gradient)
                .for_each(|(sum, gradient)| add_product(sum, &outcome.p, gradient));
        }
        sums
    }

    /// The mean of each event's chance and of its square when η is normal, by the trapezoidal rule.
    fn moments(&mut self, sd: &Lane) -> Vec<[Lane; 2]> {
        let step = (0.4 / sd.iter().copied().fold(0.0, f64::max)).clamp(0.01, 0.75);
        let (last, mut total) = ((6.0 / step).ceil() as i32, 0.0);
        let mut sums = vec![[ZERO; 2]; events(self.family.levels()).len()];
        for z in (-last..=last).map(|node| f64::from(node) * step) {
            let weight = (-0.5 * z * z).exp();
            total += weight;
            for ([mean, square], p) in sums.iter_mut().zip(self.at(|r| z * sd[r])) {
                add_scaled(mean, weight, &p);
                add_scaled(square, weight, &p.map(|p| p * p));
            }
        }
        sums.into_iter().map(|sums| sums.map(|sum| sum.map(|x| x / total))).collect()
    }
}

/// aᵀCb for each cell.
fn covariance_of(a: &[Lane], b: &[Lane], covariance: &[Lane]) -> Lane {
    let mut out = ZERO;
    for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
        (0..LANES).for_each(|r| out[r] += a[i][r] * covariance[packed(i, j)][r] * b[j][r]);
    }
    out
}

impl Forecaster<'_> {
    /// The forecasts for the first `len` cells of a chunk.
    pub fn chunk(&self, centre: &[Lane], covariance: &[Lane], len: usize) -> Vec<Forecast> {
        let (levels, mut eta, mut direction) = (self.family.levels(), centre[0], vec![ZERO; centre.len()]);
        direction[0] = [1.0; LANES];
        if let Some(g) = self.discrimination {
            direction[0] = centre[g].map(f64::exp);
            (0..LANES).for_each(|r| eta[r] *= direction[0][r]);
            direction[g] = eta;
            if let Some(judges) = centre.get(g + 1) {
                direction[g + 1] = [1.0; LANES];
                add_scaled(&mut eta, 1.0, judges);
            }
        }
        let sd = covariance_of(&direction, &direction, covariance).map(|variance| variance.max(0.0).sqrt());
        let mut cells = Cells { family: self.family, centre, direction, outcomes: Outcome::all(self.family) };
        let plain = cells.at(|_| 0.0);
        let gradients: Vec<Vec<Lane>> =
            events(levels).into_iter().map(|event| cells.gradient(event)).collect();
        let moments = self.averaged.then(|| cells.moments(&sd));

        let forecast = |r: usize| {
            let eta_se = self.multiplier.map(|_| sd[r]);
            let z = eta_se.map(|se| eta[r] / se).filter(|z| z.is_finite());
            Forecast { eta: eta[r], eta_se, z, chances: Vec::with_capacity(gradients.len()) }
        };
        let mut forecasts: Vec<Forecast> = (0..len).map(forecast).collect();
        for (e, (event, gradient)) in events(levels).into_iter().zip(&gradients).enumerate() {
            let delta = covariance_of(gradient, gradient, covariance).map(|variance| variance.max(0.0));
            let (mut mean, mut variance) = (plain[e], delta);
            if let Some([first, second]) = moments.as_ref().map(|moments| &moments[e]) {
                // The delta method keeps only the part of the variance that is not due to η.
                let shared = covariance_of(gradient, &cells.direction, covariance);
                for r in (0..len).filter(|&r| sd[r] > 0.0) {
                    let rest = (delta[r] - (shared[r] / sd[r]).powi(2)).max(0.0);
                    (mean[r], variance[r]) = (first[r], (second[r] - first[r] * first[r]).max(0.0) + rest);
                }
            }
            let ends = self.multiplier.map(|multiplier| {
                let reach = delta.map(|variance| multiplier * variance.sqrt());
                if event.start == 0 || event.end == levels {
                    monotone_interval(&mut cells, e, &gradient[0], &reach)
                } else {
                    peaked_interval(&mut cells, e, &plain[e], &sd.map(|sd| multiplier * sd), &reach)
                }
            });
            for (r, forecast) in forecasts.iter_mut().enumerate() {
                forecast.chances.push(Chance {
                    probability: mean[r],
                    se: self.multiplier.map(|_| variance[r].sqrt()),
                    lower: ends.as_ref().map(|[a, b]| a[r].min(b[r]).min(mean[r])),
                    upper: ends.as_ref().map(|[a, b]| a[r].max(b[r]).max(mean[r])),
                });
            }
        }
        forecasts
    }
}

/// For a chance that moves one way with η, the interval on the scale of η, which keeps it between 0 and 1.
fn monotone_interval(cells: &mut Cells<'_>, event: usize, slope: &Lane, reach: &Lane) -> [Lane; 2] {
    let scale = cells.direction[0];
    let shift =
        |r: usize| if slope[r] == 0.0 { 0.0 } else { (reach[r] * scale[r] / slope[r]).clamp(-1e3, 1e3) };
    [-1.0, 1.0].map(|sign| cells.at(|r| sign * shift(r))[event])
}

/// For a chance that peaks, such as a tie's, the slope in η can vanish. So the interval on the logit scale is
/// stretched over the chance's range within the interval of η.
fn peaked_interval(
    cells: &mut Cells<'_>,
    event: usize,
    p: &Lane,
    eta_reach: &Lane,
    reach: &Lane,
) -> [Lane; 2] {
    let end =
        |r: usize, sign: f64| p[r] / (p[r] + (1.0 - p[r]) * (-sign * reach[r] / (p[r] * (1.0 - p[r]))).exp());
    let [mut lower, mut upper]: [Lane; 2] = [-1.0, 1.0].map(|sign| std::array::from_fn(|r| end(r, sign)));
    for node in -4..=4 {
        let there = cells.at(|r| f64::from(node) / 4.0 * eta_reach[r])[event];
        (0..LANES).for_each(|r| (lower[r], upper[r]) = (lower[r].min(there[r]), upper[r].max(there[r])));
    }
    [lower, upper]
}
