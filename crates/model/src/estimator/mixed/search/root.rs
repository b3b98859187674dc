//! Where the slopes in the standard deviations vanish.
//!
//! The slope of ln L in ln s is Σu²/s² less the effects' degrees of freedom. The ratio of the two, less 1, is
//! exactly linear in s² for balanced normal data and nearly so here. Broyden's method finds its root in a few steps,
//! and a root below zero shows that the estimate is 0.

use pairfit_contests::Result;
use pairfit_numeric::solve_square;
use pairfit_numeric::vector::{add_scaled, dot, largest};

use super::{ACCURACY, HUGE_SD, LEAST_SD, Search};
use crate::estimator::mixed::{Approximation, Component, Point};
use crate::solve::no_convergence;

impl Search<'_> {
    /// Moves the free standard deviations to where their slopes vanish, or to a bound. Those without a penalty stop
    /// at the huge value if `capped`.
    pub(super) fn root(
        &mut self,
        approximation: &mut dyn Approximation,
        free: &[usize],
        capped: bool,
    ) -> Result<Point> {
        let count = free.len();
        let ceiling = |component: &Component| {
            if capped && !component.penalised { HUGE_SD / component.unit(self.model) } else { 1e4 }
        };
        let ceilings: Vec<f64> = free.iter().map(|&k| ceiling(&self.components[k])).collect();
        let (mut jacobian, mut accuracy) = (vec![0.0; count * count], 1e-3);
        let mut last: Option<(Vec<f64>, Vec<f64>)> = None;
        // Each variance moves by at most this factor, which shrinks when it goes back and forth.
        let mut reach = vec![4f64; count];
        for _ in 0..25 {
            let point = self.at(approximation, free, accuracy)?;
            let variances: Vec<f64> = free.iter().map(|&k| self.sds[k].powi(2)).collect();
            let excess = |(&k, slope): (&usize, &f64)| {
                let component = &self.components[k];
                -slope
                    / (component.spread(&self.penalty, &point.theta) + f64::from(component.penalised))
                        .max(1e-6 * slope.abs())
                        .max(1e-300)
            };
            let mut excesses: Vec<f64> = free.iter().zip(&point.slopes).map(excess).collect();
            let mut moved = vec![0.0; count];
            if let Some((old_variances, old_excesses)) = last.replace((variances.clone(), excesses.clone())) {
                moved = variances.iter().zip(old_variances).map(|(new, old)| new - old).collect();
                let direction: Vec<f64> = moved
                    .iter()
                    .zip(&variances)
                    .map(|(moved, variance)| moved / (variance + 0.1).powi(2))
                    .collect();
                for (a, row) in
                    jacobian.chunks_mut(count.max(1)).enumerate().filter(|_| dot(&direction, &moved) > 1e-24)
                {
                    add_scaled(
                        row,
                        (excesses[a] - old_excesses[a] - dot(row, &moved)) / dot(&direction, &moved),
                        &direction,
                    );
                }
            }
            let mut system = jacobian.clone();
            for a in 0..count {
                let sd = self.sds[free[a]];
                let at_bound =
                    (sd <= LEAST_SD && excesses[a] > 0.0) || (sd >= ceilings[a] && excesses[a] < 0.0);
                if at_bound || jacobian[a * count + a] <= 0.0 {
                    // With no secant to go by, the step divides the variance by the ratio (MacKay's update).
                    let cautious = if moved[a] == 0.0 {
                        (excesses[a] + 1.0).max(0.05)
                    } else {
                        excesses[a].abs().max(1e-12) / reach[a]
                    };
                    system[a * count..][..count].fill(0.0);
                    system[a * count + a] = cautious / variances[a];
                    jacobian[a * count..][..count].copy_from_slice(&system[a * count..][..count]);
                }
                excesses[a] = if at_bound { 0.0 } else { excesses[a] };
            }
            let steps = solve_square(&system, &excesses);
            let mut change = 0f64;
            for a in 0..count {
                let step =
                    if steps[a].is_finite() { -steps[a] } else { -excesses[a].signum() * variances[a] };
                reach[a] = if step * moved[a] < 0.0 && step.abs() > 0.7 * moved[a].abs() {
                    reach[a].sqrt()
                } else {
                    (reach[a] * reach[a]).min(4.0)
                };
                let least =
                    variances[a] / if step < -variances[a] { reach[a].powi(4) } else { reach[a].powi(2) };
                let sd = (variances[a] + step)
                    .clamp(least, variances[a] * reach[a])
                    .sqrt()
                    .clamp(LEAST_SD, ceilings[a]);
                change = change.max(if sd == self.sds[free[a]] { 0.0 } else { (step / variances[a]).abs() });
                self.set(free[a], sd);
            }
            let enough = approximation.finest().max(1e-5);
            if (change < enough || largest(&excesses) < 1e-8) && accuracy <= enough {
                return Ok(point);
            }
            accuracy = (0.003 * largest(&excesses).min(change)).clamp(ACCURACY, accuracy);
        }
        self.bisect(approximation, free, &ceilings)
    }

    /// The same by bisection, for one standard deviation after another. It is slow, and needs no smoothness.
    fn bisect(
        &mut self,
        approximation: &mut dyn Approximation,
        free: &[usize],
        ceilings: &[f64],
    ) -> Result<Point> {
        for round in 1..=20 {
            let mut settled = true;
            for (&k, &ceiling) in free.iter().zip(ceilings) {
                // The stride in ln s doubles until the slope turns, and halves from then on.
                let (start, mut stride, mut turned) = (self.sds[k], 0.0f64, false);
                while !turned || stride.abs() > 1e-4 {
                    let uphill = self.at(approximation, &[k], 1e-5)?.slopes[0].signum();
                    turned |= uphill * stride < 0.0;
                    stride = uphill
                        * if turned { stride.abs() / 2.0 } else { (2.0 * stride.abs()).clamp(0.02, 1.0) };
                    let sd = (self.sds[k] * stride.exp()).clamp(LEAST_SD, ceiling);
                    if sd == self.sds[k] {
                        break;
                    }
                    self.set(k, sd);
                }
                // The tolerance widens, since noise in a slope can keep a poorly determined s wandering.
                settled &= free.len() == 1
                    || (self.sds[k] - start).abs() < 0.005 * f64::from(round) * start.max(0.1);
            }
            if settled {
                return self.at(approximation, free, 1e-5);
            }
        }
        Err(no_convergence("the estimate of the effects' standard deviation"))
    }
}
