//! The covariance of what a fit reports, as a matrix.

use pairfit_contests::{Error, Result};
use pairfit_model::design::Role;
use pairfit_model::inference::Rows;
use pairfit_report::{Table, table};
use serde::Serialize;

use super::estimates::ratio;
use super::intervals::of_parameter;
use super::{Coefficient, Fit, Ranking};
use crate::Spec;
use crate::spec::check_level;

/// A covariance matrix, with the names of its rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CovarianceMatrix {
    /// The names.
    pub names: Vec<String>,
    /// The entries, row after row.
    pub values: Vec<f64>,
}

/// Refuses a covariance matrix that is too large to be of use.
pub(super) fn check_order(rows: usize) -> Result<()> {
    if rows <= 10_000 {
        return Ok(());
    }
    Err(Error::model("the covariance matrix would have more than 10,000 rows")
        .help("use the standard errors, or the differences between chosen players"))
}

pub(super) fn no_errors() -> Error {
    Error::model("the fit has no standard errors").help("fit again without --se none")
}

impl Fit {
    /// Whether the formula has the term `player`, so that the abilities are parameters like the coefficients.
    pub fn has_player_term(&self) -> bool {
        self.memory.model.part(Role::Abilities).is_some()
    }

    /// The rows of [`Fit::covariance`] as a table, with intervals of any coverage.
    ///
    /// # Errors
    /// If the coverage is not between 0 and 1.
    pub fn estimates(&self, abilities: bool, level: f64) -> Result<Table> {
        check_level(level)?;
        let (model, mut rows) = (&self.memory.model, self.coefficients.clone());
        let parts = model.parts.iter().filter(|part| part.role.is_coefficient());
        let (slope, origin) = self.spec().scale();
        let estimated = parts.flat_map(|part| part.parameters.clone().map(move |j| (part, j)));
        for (row, (part, j)) in rows.iter_mut().zip(estimated.filter(|&(_, j)| !model.is_pinned(j))) {
            let unit = if part.role.is_modifier() { 1.0 } else { slope } / model.scale[j];
            let multiplier = model.references.of(part.describes_players).multiplier(level);
            (row.lower, row.upper) =
                of_parameter(&model.pivots, (j, unit), (row.estimate, row.se), multiplier);
        }
        let mut ranking = Ranking::default();
        let loadings = model.abilities.as_ref().filter(|_| abilities);
        if let Some(loadings) = loadings.filter(|_| level != self.level) {
            let reference = model.players.iter().position(|name| Some(name) == self.reference.as_ref());
            let spec = Spec { level, ..self.spec().clone() };
            ranking =
                Ranking::new(model, (&model.players, loadings), model.covariance()?, reference, &spec)?.0;
        }
        let (reference, ranked) = (
            model.references.players,
            if level == self.level { &self.abilities } else { &ranking.abilities },
        );
        rows.extend(ranked.iter().filter(|_| abilities).map(|row| {
            let (term, z) = (format!("player[{}]", row.player), ratio(row.ability - origin, row.se));
            let (p, lower, upper) = (z.map(|z| reference.p_value(z)), row.lower, row.upper);
            Coefficient { term, estimate: row.ability, se: row.se, z, p, lower, upper, df: reference.df }
        }));
        Ok(table!(rows; term, estimate, se, z, p, lower, upper))
    }

    /// The covariance of the coefficients and then, if asked for, of the abilities, in the order and the units in
    /// which they are listed. The abilities are named `player[NAME]`.
    ///
    /// # Errors
    /// If the fit has no standard errors, or the matrix would have more than 10,000 rows.
    pub fn covariance(&self, abilities: bool) -> Result<CovarianceMatrix> {
        let model = &self.memory.model;
        let ranked = if abilities { &self.abilities[..] } else { &[] };
        let (slope, k) = (self.spec().scale().0, self.coefficients.len());
        check_order(k + ranked.len())?;
        let (mut rows, mut names) = (Rows::default(), Vec::new());
        for part in model.parts.iter().filter(|part| part.role.is_coefficient()) {
            for (j, label) in model.labels(part).filter(|&(j, _)| !model.is_pinned(j)) {
                rows.push([(j, if part.role.is_modifier() { 1.0 } else { slope } / model.scale[j])]);
                names.push(label.to_owned());
            }
        }
        let places: foldhash::HashMap<&str, usize> =
            model.players.iter().map(String::as_str).zip(0..).collect();
        for (row, loadings) in ranked.iter().zip(model.abilities.iter().cycle()) {
            rows.push(
                places
                    .get(&*row.player)
                    .into_iter()
                    .flat_map(|&i| loadings.rows.row(i))
                    .map(|(j, x)| (j, slope * x)),
            );
            names.push(format!("player[{}]", row.player));
        }
        let (n, covariance) = (names.len(), model.covariance()?.ok_or_else(no_errors)?);
        let mut values = covariance.matrix(&rows, model.theta.len());
        // Each ability is measured from its group's origin: first along the rows, and then down the columns.
        for _ in 0..2 {
            for line in values.chunks_mut(n.max(1)) {
                let mut rest = &mut line[n - ranked.len()..];
                for members in ranked.chunk_by(|a, b| a.group == b.group) {
                    let own;
                    (own, rest) = rest.split_at_mut(members.len());
                    let reference =
                        members.iter().position(|row| Some(&row.player) == self.reference.as_ref());
                    let origin = reference.map_or(own.iter().sum::<f64>() / own.len() as f64, |i| own[i]);
                    own.iter_mut().for_each(|value| *value -= origin);
                }
            }
            (0..n).for_each(|i| (0..i).for_each(|j| values.swap(i * n + j, j * n + i)));
        }
        // A floor on the standard errors shows as more variance on the diagonal.
        let errors = self.coefficients.iter().map(|row| row.se).chain(ranked.iter().map(|row| row.se));
        values
            .iter_mut()
            .step_by(n + 1)
            .zip(errors)
            .for_each(|(value, se)| *value = se.map_or(*value, |se| se * se));
        Ok(CovarianceMatrix { names, values })
    }
}
