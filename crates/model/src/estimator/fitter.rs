//! The maximum for one penalty after another, each search starting where the last ended.

use pairfit_contests::Result;

use super::{Estimate, Plan, bias_reduced};
use crate::Model;
use crate::design::Role;
use crate::solve::{Information, Optimum, Penalty, Solver, layout_within, maximise};

/// Other starts are tried for up to this many cells. More data leave little room for a second maximum.
const FEW_CELLS: usize = 100_000;
const MOST_OTHER_STARTS: usize = 4;
/// The costliest inverse that is taken only to check a fit.
const CHECK_COST: f64 = 1e9;

pub(super) struct Fitter<'a> {
    pub model: &'a Model<'a>,
    pub plan: &'a Plan,
    pub solver: Solver,
    /// The last point reached.
    pub theta: Vec<f64>,
    /// The last standard deviation of each of the plan's components.
    pub sds: Vec<f64>,
    started: bool,
}

impl<'a> Fitter<'a> {
    pub fn new(model: &'a Model<'a>, plan: &'a Plan) -> Self {
        let mut theta = model.start();
        plan.penalty.clear_pinned(&mut theta);
        let sds = plan.components.iter().map(|component| component.start(model)).collect();
        Self { model, plan, solver: Solver::new(&model.coding.design), theta, sds, started: false }
    }

    /// The penalised maximum, or the root of the adjusted score if the plan says so.
    pub fn mode(&mut self, penalty: &Penalty) -> Result<Optimum> {
        let modifiers: Vec<usize> = self.model.coding.parameters(Role::is_modifier).collect();
        if std::mem::replace(&mut self.started, true) || modifiers.is_empty() {
            return self.climb(penalty);
        }
        // The likelihood is not concave in the modifiers, so they are freed only once the rest has been fitted.
        let start = self.theta.clone();
        let from = |fitter: &mut Self, moved: Option<(usize, f64)>| -> Result<(f64, Optimum)> {
            let mut held = penalty.clone();
            held.pin(modifiers.iter().copied());
            fitter.theta.clone_from(&start);
            moved.into_iter().for_each(|(j, value)| fitter.theta[j] = value);
            fitter.climb(&held)?;
            let optimum = fitter.climb(penalty)?;
            Ok((optimum.at.log_likelihood - penalty.value(&optimum.theta), optimum))
        };
        let mut best = from(self, None)?;
        // Judges who disagree give a maximum for each camp: try the fits that favour one or another.
        let camps = self
            .model
            .coding
            .parameters(|role| role == Role::Discrimination)
            .filter(|&j| !penalty.is_pinned(j));
        let worth_it = self.model.coding.design.cells <= FEW_CELLS && !self.plan.adjusted;
        for j in camps.take(if worth_it { MOST_OTHER_STARTS } else { 0 }) {
            for value in [-2.0, 2.0] {
                match from(self, Some((j, value))) {
                    Ok(other) if other.0 > best.0 + 1e-6 => best = other,
                    Err(error) if self.height(penalty) > best.0 + 1e-6 => return Err(error),
                    _ => {}
                }
            }
        }
        self.theta.clone_from(&best.1.theta);
        Ok(best.1)
    }

    /// The modifiers without a prior that a fit leaves all but undetermined, or nothing if its information is singular.
    /// No check of the data alone finds these.
    pub fn undetermined(&self, estimate: &Estimate) -> Option<Vec<usize>> {
        let (design, penalty) = (&self.model.coding.design, &estimate.penalty);
        // Newton's last step has already factorised the information of a plain, concave fit.
        let doubtful = !self.model.family.is_concave()
            || (!estimate.integrated.is_empty() && self.model.has(Role::is_fixed_term));
        let layout = doubtful.then(|| layout_within(design, CHECK_COST)).flatten();
        let Some(layout) = layout else { return Some(Vec::new()) };
        let inverse =
            Information::new(design, &estimate.optimum.at.weights, penalty).factorise(layout)?.inverse();
        let mut free = penalty.beyond(0.0, &estimate.optimum.theta);
        free.retain(|&j| inverse[layout.place(j, j)] > 1e4);
        Some(free)
    }

    fn height(&self, penalty: &Penalty) -> f64 {
        let at = self.model.likelihood().evaluate(&self.theta, crate::likelihood::Curvature::Expected);
        at.log_likelihood - penalty.value(&self.theta)
    }

    fn climb(&mut self, penalty: &Penalty) -> Result<Optimum> {
        let likelihood = self.model.likelihood();
        if self.plan.adjusted {
            let optimum = bias_reduced::solve(&likelihood, penalty, self.theta.clone())?;
            self.theta.clone_from(&optimum.theta);
            return Ok(optimum);
        }
        maximise(&likelihood, penalty, &mut self.theta, &mut self.solver)
    }
}
