//! A model's estimates and their uncertainty, before they are given names.

use pairfit_contests::{Note, Result};
use pairfit_model::Model;
use pairfit_model::estimator::{Dependent, Estimate, SIGMA2_MAX, check_dependence, dependent, estimate};
use pairfit_model::fitted::{Errors, Fitted};
use pairfit_model::inference::{Covariance, Deviance, shared_player};

use super::estimates::{self, Coefficient, Parameter};
use super::uncertainty::Uncertainty;
use crate::{Se, Spec};

/// What fitting, studies and model selection all start from.
pub(crate) struct Analysis<'a> {
    pub model: &'a Model<'a>,
    /// The fit that takes contests as independent.
    pub estimate: Estimate,
    pub dependent: Option<Dependent>,
    pub uncertainty: Uncertainty,
    /// The fit that intervals come from, if not this one.
    pub steadier: Option<(Covariance, Estimate)>,
    pub notes: Vec<Note>,
}

impl<'a> Analysis<'a> {
    pub fn new(model: &'a Model<'a>, spec: &Spec, reference: Option<u32>) -> Result<Self> {
        if spec.dependence {
            check_dependence(model)?;
        }
        let estimate = estimate(model, &spec.choices(reference))?;
        let mut notes = [&model.response.notes[..], &estimate.notes].concat();
        let mut fitted = None;
        if spec.dependence {
            let schedule = shared_player::schedule(model);
            let fit = dependent(model, &estimate, &schedule)?;
            notes.extend(bound_note(fit.sigma2, schedule.has_shared_players(model.likelihood().counts)));
            fitted = Some(fit);
        }
        let uncertainty = Uncertainty::new(model, &estimate, fitted.as_ref(), spec, &mut notes)?;
        Ok(Self { model, estimate, dependent: fitted, uncertainty, steadier: None, notes })
    }

    pub fn theta(&self) -> &[f64] {
        self.dependent.as_ref().map_or(&self.estimate.optimum.theta, |fit| &fit.theta)
    }

    /// The fit as it stands without its data, and its measures of fit.
    pub fn fitted(&self) -> Result<(Fitted, Deviance)> {
        let measures = &Deviance::new(self.model, &self.estimate)?;
        let Uncertainty { se, covariance, references, pivots, .. } = &self.uncertainty;
        let trusted = matches!(se, Se::Model | Se::None);
        let errors = Errors { covariance: covariance.as_deref(), references: *references, trusted };
        let dependent = self.dependent.as_ref().map(|fit| (&fit.theta[..], fit.sigma2));
        let mut fitted = Fitted::new(self.model, &self.estimate, dependent, errors, measures);
        fitted.pivots.clone_from(pivots);
        fitted.steadier = self.steadier.as_ref().map(|(covariance, other)| {
            let errors = Errors { covariance: Some(covariance), ..errors };
            Box::new(Fitted::new(self.model, other, None, errors, measures))
        });
        Ok((fitted, *measures))
    }

    pub fn coefficients(&self, spec: &Spec) -> Vec<Coefficient> {
        estimates::coefficients(self, self.theta(), &self.uncertainty, spec)
    }

    pub fn parameters(&self, level: f64) -> Vec<Parameter> {
        estimates::parameters(self, self.theta(), &self.uncertainty, level)
    }

    /// The independence fit's coefficients and parameters, if the dependence model was fitted too.
    pub fn independence(&self, spec: &Spec) -> Option<(Vec<Coefficient>, Vec<Parameter>)> {
        let (theta, sigma2) = (&self.estimate.optimum.theta, Some(self.dependent.as_ref()?.first_sigma2));
        let uncertainty = Uncertainty { sigma2, ..Uncertainty::of_model(self.uncertainty.model.clone()) };
        Some((
            estimates::coefficients(self, theta, &uncertainty, spec),
            estimates::parameters(self, theta, &uncertainty, spec.level),
        ))
    }
}

fn bound_note(sigma2: f64, identified: bool) -> Option<Note> {
    let message = if !identified {
        "No player is in two contests, so there is no dependence to estimate and sigma2 is taken as 0."
    } else if sigma2 == 0.0 {
        "sigma2 is at its lower bound, 0: contests that share a player agree no more than the formula predicts, \
         and the two fits coincide."
    } else if sigma2 == SIGMA2_MAX {
        "sigma2 is at its upper bound, 0.499: a strict pecking order explains the results about as well as \
         anything can. The estimates and their standard errors remain valid."
    } else {
        return None;
    };
    Some(Note::new("sigma2-at-bound", message))
}
