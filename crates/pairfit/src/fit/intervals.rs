//! Intervals, and the corrections that they need when contests are few.

use pairfit_contests::wording::list;
use pairfit_contests::{Note, Result};
use pairfit_model::Model;
use pairfit_model::estimator::{Estimate, Method, steadier};
use pairfit_model::inference::{Covariance, Pivot, crowding, pivots};

use super::analysis::Analysis;
use crate::{Se, Spec};

/// Bias-reduced intervals are narrowed once that makes them this much shorter.
const NOTICEABLE_CROWDING: f64 = 1.04;

/// The lower and the upper end, if there is a standard error.
pub(crate) type Interval = (Option<f64>, Option<f64>);

pub(crate) fn interval(estimate: f64, se: Option<f64>, multiplier: f64) -> Interval {
    se.map(|se| (estimate - multiplier * se, estimate + multiplier * se)).unzip()
}

/// An interval, stretched if need be to hold an estimate that it was not built on.
pub(crate) fn holding(estimate: f64, (lower, upper): Interval) -> Interval {
    (lower.map(|end| end.min(estimate)), upper.map(|end| end.max(estimate)))
}

fn find(pivots: &[Pivot], j: usize) -> Option<&Pivot> {
    pivots.binary_search_by_key(&j, |pivot| pivot.parameter).ok().map(|k| &pivots[k])
}

/// The statistic by which the test of parameter `j` against 0 agrees with its intervals, given its value in θ and its z.
pub(super) fn tested(pivots: &[Pivot], (j, value): (usize, f64), z: f64) -> f64 {
    find(pivots, j).filter(|_| value != 0.0).map_or(z, |pivot| z * pivot.reach(-value) / value.abs())
}

/// The interval of parameter `j`, whose estimate and standard error are `unit` times those in θ.
pub(super) fn of_parameter(
    pivots: &[Pivot],
    (j, unit): (usize, f64),
    (estimate, se): (f64, Option<f64>),
    multiplier: f64,
) -> Interval {
    match find(pivots, j).zip(se) {
        Some((pivot, se)) => pivot.ends(multiplier * se / unit).map(|end| Some(estimate + unit * end)).into(),
        None => interval(estimate, se, multiplier),
    }
}

fn borrowed(model: &Model<'_>, fits: [(&Estimate, &Covariance); 2]) -> Vec<Pivot> {
    let scale = model.coding.tie_scale();
    let pivot = |j: usize| {
        let [own, other] = fits.map(|(fit, covariance)| (fit.optimum.theta[j], covariance.error(j)));
        let borrow = if Some(j) == scale { Pivot::borrowed_scale } else { Pivot::borrowed };
        (own.1 > 0.0 && other.1 > 0.0).then(|| borrow(j, own, other))
    };
    model.coding.parameters(|role| !role.is_per_player()).filter_map(pivot).collect()
}

impl Analysis<'_> {
    /// Corrects the intervals. Tests and scores need none of this.
    pub fn with_intervals(mut self, spec: &Spec, reference: Option<u32>) -> Result<Self> {
        let (model, fit, errors) = (self.model, &self.estimate, &mut self.uncertainty);
        let Some(own) = errors.model.clone().filter(|_| self.dependent.is_none()) else { return Ok(self) };
        let other = (errors.se == Se::Model).then(|| steadier(model, &spec.choices(reference), fit));
        let other = other.transpose()?.flatten();
        self.steadier = other.and_then(|other| Some((Covariance::model(model, &other).ok()?, other)));
        let message = if let Some((covariance, other)) = &self.steadier {
            errors.pivots = borrowed(model, [(fit, &own), (other, covariance)]);
            "There are too few contests to estimate the shape of the tie curve freely, so the standard errors are too \
             small. Intervals, rank sets and p-values come instead from a fit with a weak prior on that shape and any abilities shrunk."
                .to_owned()
        } else if fit.method == Method::BiasReduced && errors.se == Se::Model {
            let narrowing = Some(crowding(model, fit)).filter(|&ratio| ratio > NOTICEABLE_CROWDING);
            let Some(ratio) = narrowing else { return Ok(self) };
            (errors.references.players.narrowing, errors.references.others.narrowing) =
                (narrowing, narrowing);
            format!(
                "With so few contests for each parameter, bias-reduced estimates vary less than their standard errors \
                 say, so the intervals are {:.0}% shorter than those imply.",
                100.0 * (1.0 - ratio.recip())
            )
        } else {
            errors.pivots =
                pivots(model, fit, &own, errors.covariance.as_deref().filter(|_| errors.se != Se::Model));
            model.monitor.check()?;
            if errors.pivots.is_empty() {
                return Ok(self);
            }
            let name =
                |pivot: &Pivot| model.coding.block_of(pivot.parameter).label(model.frame, pivot.parameter);
            format!(
                "The contests are few for the parameters, so the intervals and any p-values of {} allow for the \
                 bias and skew of maximum likelihood.",
                list(errors.pivots.iter().map(name))
            )
        };
        self.notes.push(Note::new("intervals-corrected", message));
        Ok(self)
    }
}
