//! The components' standard deviations: their estimates, their uncertainty, and whether the data bound them.

mod root;

use pairfit_contests::{Note, Result};
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::add_scaled;

use super::{Approximation, Component, Point};
use crate::Model;
use crate::estimator::{Estimate, Method, Spread};
use crate::likelihood::Curvature;
use crate::solve::Penalty;

/// A standard deviation this small is zero.
const LEAST_SD: f64 = 1e-5;
/// In log-odds, a standard deviation that data seldom tell from infinity.
const HUGE_SD: f64 = 8.0;
const ACCURACY: f64 = 1e-7;

#[derive(Clone)]
pub(super) struct Search<'a> {
    model: &'a Model<'a>,
    pub components: Vec<Component>,
    pub sds: Vec<f64>,
    /// What each slope is known to lack.
    missed: Vec<f64>,
    penalty: Penalty,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model<'a>, components: Vec<Component>, sds: Vec<f64>, penalty: Penalty) -> Self {
        let mut search = Self { model, missed: vec![0.0; sds.len()], components, sds, penalty };
        (0..search.sds.len()).for_each(|k| search.set(k, search.sds[k]));
        search
    }

    /// The penalty at the current standard deviations.
    pub fn penalty(&self) -> &Penalty {
        &self.penalty
    }

    fn set(&mut self, k: usize, sd: f64) {
        self.sds[k] = sd;
        self.penalty.shrink(self.components[k].parameters.iter().copied(), sd);
    }

    /// The fit at the current standard deviations, with the slopes of any penalties on them added.
    fn at(&self, approximation: &mut dyn Approximation, wanted: &[usize], accuracy: f64) -> Result<Point> {
        let additive: Vec<usize> =
            wanted.iter().copied().filter(|&k| !self.components[k].multiplies()).collect();
        let accuracy = accuracy.max(approximation.finest());
        let mut point = approximation.at(&self.penalty, &self.components, &additive, accuracy)?;
        self.integrate_multipliers(wanted, &mut point);
        point.slopes.iter_mut().zip(wanted).for_each(|(slope, &k)| *slope += self.missed[k]);
        for (slope, &k) in point.slopes.iter_mut().zip(wanted).filter(|(_, k)| self.components[**k].penalised)
        {
            *slope += 1.0 - self.components[k].unit(self.model) * self.sds[k] / 2.0;
        }
        Ok(point)
    }

    /// Integrates the judges' discriminations out by Laplace's method, each alone, and fills in their slopes.
    fn integrate_multipliers(&self, wanted: &[usize], point: &mut Point) {
        let (precision, likelihood) = (&self.penalty.precision, self.model.likelihood());
        for (k, component) in
            self.components.iter().enumerate().filter(|(_, component)| component.multiplies())
        {
            let weights = likelihood.evaluate(&point.theta, Curvature::Expected).weights;
            let information = likelihood.design.cross_diagonal(&weights);
            let variance = |j: usize| (information[j] + precision[j]).recip();
            let volume: f64 =
                component.parameters.iter().map(|&j| 0.5 * (precision[j] * variance(j)).ln()).sum();
            point.ln_likelihood = point.ln_likelihood.map(|value| value + volume);
            if let Ok(place) = wanted.binary_search(&k) {
                point.slopes.insert(place, component.slope(&self.penalty, &point.theta, variance));
            }
        }
    }

    /// The root of the slopes, once they lack nothing that matters.
    fn checked_root(
        &mut self,
        approximation: &mut dyn Approximation,
        free: &[usize],
        capped: bool,
    ) -> Result<Point> {
        for _ in 0..3 {
            let (point, before) = (self.root(approximation, free, capped)?, self.missed.clone());
            for &k in free.iter().filter(|&&k| !self.components[k].multiplies() && self.sds[k] > LEAST_SD) {
                self.missed[k] += approximation.missed(&self.penalty, &self.components, k, before[k])?;
            }
            if self.missed == before {
                return Ok(point);
            }
        }
        self.root(approximation, free, capped)
    }

    /// Estimates the standard deviations, penalising any that the data do not bound.
    pub fn run(&mut self, approximation: &mut dyn Approximation, method: Method) -> Result<Estimate> {
        let free: Vec<usize> = (0..self.sds.len()).filter(|&k| self.components[k].given.is_none()).collect();
        let mut notes = Vec::new();
        let (inner, errors, drift) = loop {
            let point = self.checked_root(approximation, &free, method != Method::Pql)?;
            let inner: Vec<usize> = free.iter().copied().filter(|&k| self.sds[k] > LEAST_SD).collect();
            let Some(best) = point.ln_likelihood else { break (inner, Vec::new(), Vec::new()) };
            let (errors, drift) = self.uncertainty(approximation, &inner)?;
            let Some(k) = self.unbounded(approximation, &free, best, |k| {
                inner.binary_search(&k).ok().and_then(|k| errors.get(k)).copied()
            })?
            else {
                break (inner, errors, drift);
            };
            self.components[k].penalised = true;
            self.set(k, self.sds[k].clamp(0.5, 3.0));
            let message = format!(
                "The data set no upper bound on sd[{}], so it was estimated with a penalty that keeps it finite.",
                self.components[k].name
            );
            notes.push(Note::new("sd-unbounded", message));
        };
        let marginal = self.at(approximation, &[], ACCURACY)?.ln_likelihood;
        let mut estimate = Estimate {
            marginal,
            notes,
            ..Estimate::new(method, approximation.optimum(), self.penalty.clone())
        };
        estimate.drift.paths = drift;
        for (k, component) in self.components.iter().enumerate() {
            let se = inner
                .binary_search(&k)
                .ok()
                .and_then(|place| errors.get(place))
                .map(|error| error * self.sds[k]);
            let mut spread = Spread {
                name: component.name.clone(),
                sd: self.sds[k],
                se,
                estimated: component.given.is_none(),
            };
            if spread.estimated && !inner.contains(&k) {
                spread.sd = 0.0;
                estimate.penalty.pin(component.parameters.iter().copied());
                let message = format!(
                    "sd[{}] is estimated as 0: the data show no variation beyond the other terms.",
                    spread.name
                );
                estimate.notes.push(Note::new("sd-zero", message));
            }
            estimate.spreads.push(spread);
        }
        estimate.penalty.clear_pinned(&mut estimate.optimum.theta);
        Ok(estimate)
    }

    /// The standard error of the logarithm of each inner standard deviation, from the curvature of the profile, and
    /// how θ moves with them. Both are empty if the profile is flat.
    fn uncertainty(
        &mut self,
        approximation: &mut dyn Approximation,
        inner: &[usize],
    ) -> Result<(Vec<f64>, Vec<Vec<f64>>)> {
        const STEP: f64 = 0.02;
        let (mut information, mut paths) = (Vec::new(), Vec::new());
        for &k in inner {
            let sd = self.sds[k];
            let mut beside = |sign: f64| {
                self.set(k, sd * (sign * STEP).exp());
                self.at(approximation, inner, 1e-5)
            };
            let (below, above) = (beside(-1.0)?, beside(1.0)?);
            self.set(k, sd);
            let rate = |from: &[f64], to: &[f64]| -> Vec<f64> {
                to.iter().zip(from).map(|(to, from)| (to - from) / (2.0 * STEP)).collect()
            };
            information.extend(rate(&above.slopes, &below.slopes));
            paths.push(rate(&below.theta, &above.theta));
        }
        let layout = Layout::Dense(inner.len());
        let Some(factor) = layout.factorise(information) else { return Ok(Default::default()) };
        let mut covariance = factor.inverse();
        let errors = (0..inner.len()).map(|a| covariance[layout.place(a, a)].sqrt()).collect();
        // Each drift is a column of the paths times a triangular root of the covariance.
        let mut drift = Vec::new();
        for a in 0..inner.len() {
            let root: Vec<f64> = (0..inner.len())
                .map(|b| covariance[layout.place(a, b)] / covariance[layout.place(a, a)].sqrt())
                .collect();
            let mut column = vec![0.0; self.penalty.precision.len()];
            for b in a..inner.len() {
                add_scaled(&mut column, root[b], &paths[b]);
                (b..inner.len()).for_each(|c| covariance[layout.place(b, c)] -= root[b] * root[c]);
            }
            drift.push(column);
        }
        Ok((errors, drift))
    }

    /// A component whose likelihood at the huge standard deviation is within 1.92 of the best.
    fn unbounded(
        &mut self,
        approximation: &mut dyn Approximation,
        free: &[usize],
        best: f64,
        error: impl Fn(usize) -> Option<f64>,
    ) -> Result<Option<usize>> {
        for &k in free {
            let (sd, huge) = (self.sds[k], HUGE_SD / self.components[k].unit(self.model));
            // The upper tail of the profile is close to quadratic in 1/s, which rules most cases out for nothing.
            let plenty = sd <= LEAST_SD && self.model.frame.contests.total() > 2000.0;
            if self.components[k].penalised
                || plenty
                || error(k).is_some_and(|error| (1.0 - sd / huge) / error > 5.0)
            {
                continue;
            }
            if sd >= huge {
                return Ok(Some(k));
            }
            let mut there = Ok(None);
            for step in [(sd.max(0.5) * huge).sqrt(), huge] {
                self.set(k, step);
                there = self.at(approximation, &[], 1e-3).map(|point| point.ln_likelihood);
                if !matches!(there, Ok(Some(value)) if value > best - 1.92) {
                    break;
                }
            }
            self.set(k, sd);
            if there?.is_some_and(|value| value > best - 1.92) {
                return Ok(Some(k));
            }
        }
        Ok(None)
    }
}
