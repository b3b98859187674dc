//! Estimates with their names, standard errors and intervals.

use pairfit_model::inference::Reference;
use serde::{Deserialize, Serialize};

use super::analysis::Analysis;
use super::intervals::{Interval, interval, of_parameter, tested};
use super::uncertainty::Uncertainty;
use crate::Spec;

/// With a larger standard error in its logarithm, a standard deviation is all but 0 and the error is rounding.
const FLAT: f64 = 50.0;

/// The coefficient of one column of a term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    /// Its name, such as `first` or `WOR[yes]:LAT`.
    pub term: String,
    /// Its estimate.
    pub estimate: f64,
    /// Its standard error.
    pub se: Option<f64>,
    /// The estimate over its standard error.
    pub z: Option<f64>,
    /// The two-sided p-value against 0.
    pub p: Option<f64>,
    /// The lower end of its interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// The degrees of freedom, where the interval and p-value come from t.
    pub df: Option<f64>,
}

/// A parameter of the tie model, or a variance, on its natural scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name, such as `nu`, `threshold[1]` or `sigma2`.
    pub name: String,
    /// Its estimate.
    pub estimate: f64,
    /// Its standard error.
    pub se: Option<f64>,
    /// The lower end of its interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
}

pub(super) fn ratio(estimate: f64, se: Option<f64>) -> Option<f64> {
    se.filter(|&se| se > 0.0).map(|se| estimate / se)
}

pub(super) fn coefficients(
    analysis: &Analysis<'_>,
    theta: &[f64],
    uncertainty: &Uncertainty,
    spec: &Spec,
) -> Vec<Coefficient> {
    let (coding, mut rows) = (&analysis.model.coding, Vec::new());
    for block in coding.blocks.iter().filter(|block| block.role.is_coefficient()) {
        let references = uncertainty.references;
        let reference = references
            .of(references.players != references.others && block.describes_players(analysis.model.frame));
        let multiplier = reference.multiplier(spec.level);
        let slope = if block.role.is_modifier() { 1.0 } else { spec.scale().0 };
        for (j, name) in block
            .parameters
            .clone()
            .zip(&block.names)
            .filter(|(j, _)| !analysis.estimate.penalty.is_pinned(*j))
        {
            let unit = slope / coding.scale[j];
            let (estimate, se) = (unit * theta[j], uncertainty.error(j).map(|se| unit * se));
            let z = ratio(estimate, se);
            let (lower, upper) = of_parameter(&uncertainty.pivots, (j, unit), (estimate, se), multiplier);
            let p = z.map(|z| reference.p_value(tested(&uncertainty.pivots, (j, theta[j]), z)));
            rows.push(Coefficient { term: name.clone(), estimate, se, z, p, lower, upper, df: reference.df });
        }
    }
    rows
}

pub(super) fn parameters(
    analysis: &Analysis<'_>,
    theta: &[f64],
    uncertainty: &Uncertainty,
    level: f64,
) -> Vec<Parameter> {
    // Intervals are taken on the scale of the fit, so they respect the parameter's range.
    let row = |name: String,
               (value, se): (f64, Option<f64>),
               ends: Interval,
               natural: &dyn Fn(f64) -> (f64, f64)| {
        let (estimate, slope) = natural(value);
        let end = |end: Option<f64>| end.map(|end| natural(end).0.max(0.0)).filter(|end| end.is_finite());
        Parameter { name, estimate, se: se.map(|se| se * slope), lower: end(ends.0), upper: end(ends.1) }
    };
    let (model, mut rows) = (analysis.model, Vec::new());
    for block in model.coding.blocks.iter().filter(|block| block.role.is_tie_parameter()) {
        let multiplier = uncertainty.references.others.multiplier(level);
        for (j, name) in block.parameters.clone().zip(&block.names) {
            let (k, value) = (rows.len(), (theta[j], uncertainty.error(j)));
            let ends = of_parameter(&uncertainty.pivots, (j, 1.0), value, multiplier);
            rows.push(row(name.clone(), value, ends, &|value| model.family.natural(k, value)));
        }
    }
    for spread in &analysis.estimate.spreads {
        let se =
            spread.se.map(|se| se / spread.sd).filter(|&se| uncertainty.covariance.is_some() && se < FLAT);
        let natural = |ln_ratio: f64| (spread.sd * ln_ratio.exp(), spread.sd);
        let z = Reference::NORMAL.multiplier(level);
        // Near 0 the likelihood is quadratic in the variance, not in its logarithm.
        let ends = match se {
            Some(se) if se > 1.0 => (Some(f64::NEG_INFINITY), Some(z + 0.5 * se.ln())),
            _ => interval(0.0, se, z),
        };
        rows.push(row(format!("sd[{}]", spread.name), (0.0, se), ends, &natural));
    }
    rows.extend(uncertainty.sigma2.map(|estimate| Parameter {
        name: "sigma2".to_owned(),
        estimate,
        se: None,
        lower: None,
        upper: None,
    }));
    rows
}
