//! Approximations about the joint mode of the fixed parameters and the effects: Laplace's, and penalised
//! quasi-likelihood.

use std::sync::OnceLock;

use pairfit_contests::{Error, Result};
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::add_scaled;

use super::{Approximation, Component, Point};
use crate::Model;
use crate::design::{Design, Role};
use crate::estimator::{Estimate, Fitter};
use crate::lanes::PerCell;
use crate::likelihood::Curvature;
use crate::solve::{Information, Optimum, Penalty, direct_layout, layout_within, no_convergence};

/// The most effects for which the quasi-likelihood's standard error of s, which needs a whole inverse, is given.
const MOST_FOR_ERRORS: usize = 5000;

/// The costliest factorisation that is repeated for Laplace's determinant. Beyond it an approximation serves.
const DETERMINANT_COST: f64 = 2e10;
const MANY_OTHERS: usize = 200;
/// With more cells, each step of the search is costly, and the last few would move nothing that is shown.
const MANY_CELLS: usize = 1_000_000;

pub(super) struct Modal<'f, 'a> {
    fitter: &'f mut Fitter<'a>,
    /// For quasi-likelihood, the layout in which to invert the information.
    quasi: Option<&'a Layout>,
    last: Option<Optimum>,
    /// The design of the additive effects alone, if many other parameters would burden their determinant.
    effects: OnceLock<Option<Design>>,
    /// For some components, the last variance and how the mode moved with its logarithm, which gives the next start.
    paths: Vec<(usize, f64, Vec<f64>)>,
}

fn additive(components: &[Component]) -> impl Iterator<Item = usize> {
    components.iter().filter(|c| !c.multiplies()).flat_map(|c| c.parameters.iter().copied())
}

impl<'f, 'a> Modal<'f, 'a> {
    pub fn laplace(fitter: &'f mut Fitter<'a>) -> Self {
        Self { fitter, quasi: None, last: None, effects: OnceLock::new(), paths: Vec::new() }
    }

    pub fn quasi_likelihood(fitter: &'f mut Fitter<'a>) -> Result<Self> {
        let layout = direct_layout(&fitter.model.coding.design).ok_or_else(|| {
            Error::model("penalised quasi-likelihood needs an inverse that is out of reach for so many well-mixed players")
                .help("leave out --method")
        })?;
        Ok(Self { quasi: Some(layout), ..Self::laplace(fitter) })
    }

    /// The joint mode, unless judges' discriminations multiply additive effects. There the mode bends the effects to fit
    /// one judge perfectly, so the judges are measured once against the effects that they give when they count alike.
    fn mode(&mut self, penalty: &Penalty, components: &[Component]) -> Result<Optimum> {
        let multipliers = components.iter().filter(|component| component.multiplies());
        let judges: Vec<usize> = multipliers.flat_map(|component| component.parameters.clone()).collect();
        if judges.is_empty() || components.iter().all(Component::multiplies) {
            return self.fitter.mode(penalty);
        }
        let mut held = penalty.clone();
        held.pin(judges.iter().copied());
        judges.iter().for_each(|&j| self.fitter.theta[j] = 0.0);
        self.fitter.mode(&held)?;
        let theta = self.fitter.mode(&penalty.only(judges.iter().copied()))?.theta;
        let mean = judges.iter().map(|&j| theta[j]).sum::<f64>() / judges.len() as f64;
        judges.iter().for_each(|&j| self.fitter.theta[j] -= mean);
        self.fitter.mode(&held)
    }

    /// A design and a penalty in which only the additive effects are free.
    fn inner(&self, penalty: &Penalty, components: &[Component]) -> (&Design, Penalty) {
        let (whole, effects) = (&self.fitter.model.coding.design, Vec::from_iter(additive(components)));
        let is_burdened = !effects.is_empty() && whole.parameters > effects.len() + MANY_OTHERS;
        match self.effects.get_or_init(|| is_burdened.then(|| whole.only(&effects))) {
            Some(own) => {
                let precision = effects.iter().map(|&j| penalty.precision[j]).collect();
                (own, Penalty { precision, ..Penalty::none(0) })
            }
            None => (whole, penalty.only(effects)),
        }
    }

    /// What Laplace's method adds to the penalised log-likelihood, to integrate the additive components out.
    fn ln_volume(&self, penalty: &Penalty, components: &[Component], weights: &PerCell) -> Result<f64> {
        let (design, inner) = self.inner(penalty, components);
        let information = Information::new(design, weights, &inner);
        let ln_determinant = match layout_within(design, DETERMINANT_COST) {
            Some(layout) => {
                information.factorise(layout).ok_or_else(|| no_convergence("the fit"))?.ln_determinant()
            }
            None => information.approximate_ln_determinant(),
        };
        Ok(0.5 * (additive(components).map(|j| penalty.precision[j].ln()).sum::<f64>() - ln_determinant))
    }

    /// How the mode moves with the logarithm of a component's variance.
    fn path(
        &mut self,
        penalty: &Penalty,
        component: &Component,
        optimum: &Optimum,
        accuracy: f64,
    ) -> Result<Vec<f64>> {
        let model = self.fitter.model;
        let mut pull = vec![0.0; optimum.theta.len()];
        component.parameters.iter().for_each(|&j| pull[j] = optimum.theta[j] * penalty.precision[j]);
        let mut held = penalty.clone();
        held.pin(model.coding.parameters(|role| role == Role::JudgeDiscrimination));
        let information =
            Information::new(&model.coding.design, &optimum.at.weights, &held).watched_by(model.monitor);
        let path = self.fitter.solver.solve(&information, &pull, (10.0 * accuracy).max(1e-5));
        model.monitor.check()?;
        path.ok_or_else(|| no_convergence("the fit"))
    }
}

impl Approximation for Modal<'_, '_> {
    fn at(
        &mut self,
        penalty: &Penalty,
        components: &[Component],
        wanted: &[usize],
        accuracy: f64,
    ) -> Result<Point> {
        if let Some(layout) = self.quasi {
            // The restricted likelihood equation of the working linear model, whose variances allow for the coefficients.
            let optimum = self.mode(penalty, components)?;
            let optimum = self.last.insert(optimum);
            let information =
                Information::new(&self.fitter.model.coding.design, &optimum.at.weights, penalty);
            let inverse = information.factorise(layout).ok_or_else(|| no_convergence("the fit"))?.inverse();
            let slopes = wanted
                .iter()
                .map(|&k| components[k].slope(penalty, &optimum.theta, |j| inverse[layout.place(j, j)]));
            return Ok(Point { slopes: slopes.collect(), theta: optimum.theta.clone(), ln_likelihood: None });
        }
        let variance =
            |k: usize| components[k].parameters.first().map_or(1.0, |&j| penalty.precision[j].recip());
        for (k, old, path) in std::mem::take(&mut self.paths) {
            add_scaled(&mut self.fitter.theta, (variance(k) / old).ln().clamp(-0.5, 0.5), &path);
        }
        self.last = None;
        let optimum = self.mode(penalty, components)?;
        let (here, mut slopes) = (self.ln_volume(penalty, components, &optimum.at.weights)?, Vec::new());
        for &k in wanted {
            // Near s = 0, ln L is linear in s², so a wider step loses nothing and rises above rounding.
            let share = 1e-5 * (1.0 + 1e-3 / variance(k));
            let path = self.path(penalty, &components[k], &optimum, accuracy)?;
            let (mut moved, mut theta) = (penalty.clone(), optimum.theta.clone());
            moved.shrink(components[k].parameters.iter().copied(), (variance(k) * (1.0 + share)).sqrt());
            add_scaled(&mut theta, share, &path);
            let weights = self.fitter.model.likelihood().evaluate(&theta, Curvature::Expected).weights;
            let rise = self.ln_volume(&moved, components, &weights)? - here;
            slopes.push(components[k].spread(penalty, &optimum.theta) + 2.0 * rise / share);
            self.paths.push((k, variance(k), path));
        }
        let ln_likelihood = Some(optimum.at.log_likelihood - penalty.value(&optimum.theta) + here);
        Ok(Point { theta: self.last.insert(optimum).theta.clone(), ln_likelihood, slopes })
    }

    fn finest(&self) -> f64 {
        if self.quasi.is_none() && self.fitter.model.coding.design.cells > MANY_CELLS { 1e-3 } else { 0.0 }
    }

    fn missed(&self, penalty: &Penalty, components: &[Component], k: usize, known: f64) -> Result<f64> {
        const STEP: f64 = 1e-4;
        let (model, component) = (self.fitter.model, &components[k]);
        let approximate = self.quasi.is_none()
            && layout_within(self.inner(penalty, components).0, DETERMINANT_COST).is_none();
        let Some(Optimum { theta, at, .. }) = self.last.as_ref().filter(|_| approximate) else {
            return Ok(0.0);
        };
        // The variances that the determinant implies are its derivatives in the precisions.
        let mut moved = penalty.clone();
        component.parameters.iter().for_each(|&j| moved.precision[j] /= 1.0 + STEP);
        let rise = self.ln_volume(&moved, components, &at.weights)?
            - self.ln_volume(penalty, components, &at.weights)?;
        let believed = component.parameters.len() as f64 + 2.0 * rise / STEP.ln_1p();
        let inner = penalty.only(additive(components));
        let information =
            Information::new(&model.coding.design, &at.weights, &inner).watched_by(model.monitor);
        Ok(component.missed(&information, theta, believed + known))
    }

    fn optimum(&self) -> Optimum {
        self.last.clone().expect("a search evaluates before it asks for the result")
    }
}

/// Gives each estimated s the standard error s/√(2 tr G²), where G = I - Σ/s² and Σ is its effects' covariance.
pub(super) fn set_quasi_errors(model: &Model<'_>, components: &[Component], estimate: &mut Estimate) {
    let design = &model.coding.design;
    let information = Information::new(design, &estimate.optimum.at.weights, &estimate.penalty);
    let Some(factor) = direct_layout(design).and_then(|layout| information.factorise(layout)) else { return };
    for (component, spread) in components.iter().zip(&mut estimate.spreads) {
        if spread.estimated && spread.sd > 0.0 && component.parameters.len() <= MOST_FOR_ERRORS {
            let mut trace = 0.0;
            for batch in component.parameters.chunks(128) {
                let mut columns: Vec<f64> = batch.iter().flat_map(|&j| design.unit(j)).collect();
                factor.solve(&mut columns);
                for (column, &j) in columns.chunks(design.parameters).zip(batch) {
                    trace += component
                        .parameters
                        .iter()
                        .map(|&i| (f64::from(i == j) - column[i] / spread.sd.powi(2)).powi(2))
                        .sum::<f64>();
                }
            }
            spread.se = Some(spread.sd / (2.0 * trace).sqrt());
        }
    }
}
