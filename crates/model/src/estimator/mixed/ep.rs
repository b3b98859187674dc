//! Expectation propagation (Minka, 2001).
//!
//! Each cell's likelihood is stood in for by a Gaussian *site* in η, exp(ν η - T η²/2). The sites and the prior make
//! a normal posterior for the effects. Each site is then refitted so that this posterior has the mean and variance
//! of η that it would have with the cell's true likelihood in the site's place. All sites move together, and the
//! fixed parameters take a Newton step at the same time.

use pairfit_contests::Result;
use pairfit_numeric::Anderson;
use pairfit_numeric::vector::{add_scaled, dot, largest};

use super::tilted::{Sites, Tilted};
use super::{Approximation, Component, Point};
use crate::Model;
use crate::design::Role;
use crate::lanes::PerCell;
use crate::likelihood::{Curvature, Evaluation, Likelihood};
use crate::solve::{Information, Inverter, Optimum, Penalty, no_convergence, relative_size, step_excess};

const MOST_SWEEPS: usize = 200;

pub(super) struct Ep<'a> {
    model: &'a Model<'a>,
    posterior: Inverter<'a>,
    /// The counts, with those of interchangeable cells gathered in one, so that the layout of the file has no say.
    counts: Vec<Vec<f64>>,
    /// The effects' posterior means, and the fixed parameters.
    theta: Vec<f64>,
    /// Every cell's ν, and then every cell's T.
    sites: Vec<f64>,
    weights: Option<PerCell>,
    sweeps: usize,
    /// The last few fixed points.
    history: Vec<Settled>,
}

struct Settled {
    /// The logarithm of each component's precision.
    place: Vec<f64>,
    /// θ, and then the sites.
    state: Vec<f64>,
}

impl<'a> Ep<'a> {
    /// Starts from the quadratic approximation to each cell's likelihood at `theta`.
    pub fn new(model: &'a Model<'a>, posterior: Inverter<'a>, theta: Vec<f64>) -> Self {
        let mut counts = model.likelihood().counts.to_vec();
        model.frame.pool(&mut counts);
        let mut ep = Self {
            model,
            posterior,
            counts,
            theta,
            sites: Vec::new(),
            weights: None,
            sweeps: 0,
            history: Vec::new(),
        };
        let zeros = vec![0.0; 2 * model.coding.design.cells];
        ep.sites = ep.view(&zeros).refit(&ep.theta, None).sites;
        ep
    }

    fn view<'s>(&'s self, sites: &'s [f64]) -> Sites<'s> {
        let likelihood = Likelihood { counts: &self.counts, ..self.model.likelihood() };
        Sites::new(likelihood, self.model.coding.discrimination, self.model.structure.link, sites)
    }

    /// How many earlier states are kept to extrapolate from. Those of a fit without a factor are large.
    fn memory(&self) -> usize {
        if self.posterior.is_exact() { 4 } else { 2 }
    }

    /// The parameters that are integrated out.
    fn effects(&self, penalty: &Penalty, components: &[Component]) -> Vec<usize> {
        let has_prior = |j: &usize| !penalty.is_free(*j) && !penalty.is_pinned(*j);
        let is_effect = |role: Role| {
            role.is_per_player()
                && (role != Role::PlayerInteraction || components.iter().any(|c| c.roles.contains(&role)))
        };
        self.model.coding.parameters(is_effect).filter(has_prior).collect()
    }

    /// Moves to the best guess at the fixed point for some precisions: the nearest that is known, carried along the line
    /// through one more.
    fn predict(&mut self, place: &[f64]) {
        let between = |from: &[f64], to: &[f64]| -> Vec<f64> {
            to.iter().zip(from).map(|(to, from)| to - from).collect()
        };
        let distance = |known: &Settled| largest(&between(&known.place, place));
        self.history.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        self.history.drain(..self.history.len().saturating_sub(self.memory()));
        let Some((nearest, others)) = self.history.split_last() else { return };
        let (wanted, mut state) = (between(&nearest.place, place), nearest.state.clone());
        let reaches = |line: &Vec<f64>| largest(line) > 0.5 * largest(&wanted);
        let mut lines = others.iter().rev().map(|other| (between(&nearest.place, &other.place), other));
        if let Some((line, other)) = lines.find(|(line, _)| reaches(line) && largest(&wanted) < 0.5) {
            add_scaled(
                &mut state,
                dot(&wanted, &line) / dot(&line, &line),
                &between(&nearest.state, &other.state),
            );
        }
        self.sites = state.split_off(self.theta.len());
        self.sites[self.model.coding.design.cells..]
            .iter_mut()
            .for_each(|precision| *precision = precision.max(0.0));
        self.theta = state;
    }

    /// Moves the effects to their posterior means and refits every site. Also returns the posterior's variances and
    /// the log-determinant of its precision.
    fn sweep(&mut self, inner: &Penalty, accuracy: f64) -> Option<(Tilted, Vec<f64>, f64)> {
        let design = &self.model.coding.design;
        let (score, weights) = self.view(&self.sites).gaussian(&self.theta);
        let information = Information::new(design, &weights, inner).watched_by(self.model.monitor);
        let gradient = inner.gradient(&self.theta, &score);
        let (step, marginals) = self.posterior.solve_with_marginals(&information, gradient, accuracy)?;
        add_scaled(&mut self.theta, 1.0, &step);
        let tilted = self.view(&self.sites).refit(&self.theta, Some(&marginals.of_cells));
        self.sweeps += 1;
        let finite = (tilted.ln_scale + largest(&tilted.sites)).is_finite();
        finite.then_some((tilted, marginals.variances, marginals.ln_determinant))
    }

    /// Newton's step for the fixed parameters, allowing for how the effects will follow them.
    fn fixed_step(&mut self, penalty: &Penalty, tilted: &Tilted, fixed: &[usize]) -> Option<Vec<f64>> {
        if fixed.is_empty() {
            return Some(Vec::new());
        }
        let gradient = penalty.gradient(&self.theta, &tilted.score);
        let step = [0.0].into_iter().chain((-3..12).map(|k| 4f64.powi(k))).find_map(|ridge| {
            let ridged = penalty.ridged(ridge);
            let information = Information::new(&self.model.coding.design, &tilted.weights, &ridged);
            self.posterior.solve(&information.watched_by(self.model.monitor), &gradient)
        })?;
        Some(fixed.iter().map(|&j| step[j]).collect())
    }
}

impl Approximation for Ep<'_> {
    fn at(
        &mut self,
        penalty: &Penalty,
        components: &[Component],
        wanted: &[usize],
        accuracy: f64,
    ) -> Result<Point> {
        let (effects, cells) = (self.effects(penalty, components), self.model.coding.design.cells);
        let inner = penalty.only(effects.iter().copied());
        let fixed: Vec<usize> =
            (0..self.theta.len()).filter(|&j| inner.is_pinned(j) && !penalty.is_pinned(j)).collect();

        let place: Vec<f64> = components
            .iter()
            .flat_map(|c| c.parameters.first())
            .map(|&j| penalty.precision[j].ln())
            .collect();
        self.predict(&place);

        let (mut anderson, mut damping) = (Anderson::new(self.memory()), 1f64);
        // The last state that was an improvement, the plain step from it, and the size of that step.
        let mut good: Option<(Vec<f64>, Vec<f64>, f64)> = None;
        let (mut extrapolated, mut stride, mut onwards) = (false, 1f64, true);
        // Each site's numbers are measured against its precision, so that large cells do not drown the rest.
        let units: Vec<f64> = self.sites[cells..].iter().map(|precision| precision + 0.1).collect();
        let units: Vec<f64> = [&units[..], &units, &vec![1.0; fixed.len()]].concat();
        for _ in 0..MOST_SWEEPS {
            self.model.monitor.check()?;
            self.model.monitor.step();
            let state: Vec<f64> = self
                .sites
                .iter()
                .chain(fixed.iter().map(|&j| &self.theta[j]))
                .zip(&units)
                .map(|(x, unit)| x / unit)
                .collect();
            let swept = self
                .sweep(&inner, good.as_ref().map_or(1e-2, |good| (0.03 * good.2).min(1e-2)).max(accuracy))
                .and_then(|swept| Some((self.fixed_step(penalty, &swept.0, &fixed)?, swept)));
            let mut accepted = false;
            if let Some((fixed_step, (tilted, variances, ln_determinant))) = swept {
                let changes =
                    tilted.sites.iter().zip(&self.sites).map(|(new, old)| new - old).chain(fixed_step);
                let step: Vec<f64> = changes.zip(&units).map(|(change, unit)| change / unit).collect();
                let size = relative_size(&step, &state);
                if size < accuracy {
                    self.history.push(Settled { place, state: [&self.theta[..], &tilted.sites].concat() });
                    self.weights = Some(tilted.weights);
                    let ln_precision: f64 = effects.iter().map(|&j| penalty.precision[j].ln()).sum();
                    let spread: f64 = components
                        .iter()
                        .filter(|c| c.multiplies())
                        .map(|c| c.spread(penalty, &self.theta))
                        .sum();
                    let ln_likelihood = tilted.ln_scale - inner.value(&self.theta)
                        + 0.5 * (ln_precision - ln_determinant - spread);
                    let slope = |&k: &usize| components[k].slope(penalty, &self.theta, |j| variances[j]);
                    return Ok(Point {
                        theta: self.theta.clone(),
                        ln_likelihood: Some(ln_likelihood),
                        slopes: wanted.iter().map(slope).collect(),
                    });
                }
                let before = good.as_ref().map_or(f64::INFINITY, |good| good.2);
                onwards = good.as_ref().is_none_or(|good| dot(&good.1, &step) >= 0.0);
                if !extrapolated && size > 100.0 * before.max(1.0) && damping > 0.05 {
                    damping /= 2.0;
                } else if !extrapolated || size < 1.5 * before {
                    damping = if size > 0.9 * before && !onwards && !extrapolated {
                        (0.7 * damping).max(0.1)
                    } else {
                        (1.1 * damping).min(1.0)
                    };
                    (good, accepted) = (Some((state, step, size)), true);
                }
            } else {
                damping /= 2.0;
            }
            let Some((state, step, size)) = good.as_ref().filter(|_| damping > 1e-3) else { break };
            if !accepted || *size > 0.5 {
                anderson.restart();
            }
            extrapolated = anderson.has_history();
            let mut step = step.clone();
            step.iter_mut().for_each(|step| *step *= damping);
            let mut next = anderson.next(state, &step);
            // Extrapolation is as ready to find a minimum in the fixed parameters as a maximum. Where it turns back,
            // or leaps, they go the way of their step, further each time.
            let (from, uphill) = (&state[2 * cells..], &step[2 * cells..]);
            let moved: Vec<f64> = next[2 * cells..].iter().zip(from).map(|(to, from)| to - from).collect();
            let turns_back = dot(&moved, uphill) < 0.0 && largest(&moved) > damping * size;
            stride = if turns_back {
                2.0 * stride
            } else if accepted && onwards {
                stride
            } else {
                1.0
            };
            if turns_back || step_excess(&moved, from) > 1.0 {
                let mut longer: Vec<f64> = uphill
                    .iter()
                    .map(|step| if turns_back { stride.max(4.0) * step } else { *step })
                    .collect();
                let excess = step_excess(&longer, from);
                longer.iter_mut().for_each(|step| *step /= excess);
                step.splice(2 * cells.., longer);
                anderson.restart();
                (next, extrapolated) = (state.iter().zip(&step).map(|(x, step)| x + step).collect(), false);
            }
            self.sites.iter_mut().zip(&next).zip(&units).for_each(|((site, next), unit)| *site = next * unit);
            self.sites[cells..].iter_mut().for_each(|precision| *precision = precision.max(0.0));
            fixed.iter().zip(&next[2 * cells..]).for_each(|(&j, &value)| self.theta[j] = value);
            if !penalty.beyond(Penalty::RUNAWAY, &self.theta).is_empty() {
                break;
            }
        }
        Err(no_convergence("expectation propagation"))
    }

    fn finest(&self) -> f64 {
        if self.posterior.is_exact() { 0.0 } else { 3e-4 }
    }

    fn missed(&self, penalty: &Penalty, components: &[Component], k: usize, known: f64) -> Result<f64> {
        let Inverter::Believed(_, variances) = &self.posterior else { return Ok(0.0) };
        let (inner, component) = (penalty.only(self.effects(penalty, components)), &components[k]);
        let weights = self.view(&self.sites).gaussian(&self.theta).1;
        let information = Information::new(&self.model.coding.design, &weights, &inner);
        let believed: f64 = component.parameters.iter().map(|&j| variances[j] * penalty.precision[j]).sum();
        Ok(component.missed(&information.watched_by(self.model.monitor), &self.theta, believed + known))
    }

    fn optimum(&self) -> Optimum {
        let at = self.model.likelihood().evaluate(&self.theta, Curvature::Expected);
        let at = Evaluation { weights: self.weights.clone().unwrap_or(at.weights), ..at };
        Optimum { theta: self.theta.clone(), at, iterations: self.sweeps }
    }
}
