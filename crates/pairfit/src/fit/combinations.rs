//! Any linear combinations of a fit's parameters, such as abilities in another parameterisation.

use foldhash::HashMap;
use pairfit_contests::{Error, Result};
use pairfit_data::clean;
use pairfit_model::design::Role;
use pairfit_model::inference::Rows;
use pairfit_report::{Digits, Table};
use serde::{Deserialize, Serialize};

use super::Fit;
use super::covariance::{check_order, no_errors};
use super::estimates::ratio;
use super::intervals::interval;
use crate::spec::check_level;

/// Sums of an offset and of weighted parameters, on the scale of the link.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Combinations {
    /// Parameters: a coefficient's name, `player[NAME]` for an ability of a player's own, or `effect[NAME]` for a
    /// player's random effect. One that was dropped as aliased is 0.
    pub names: Vec<String>,
    /// The offset of each combination.
    pub offsets: Vec<f64>,
    /// A matrix with a row for each combination, column after column, of indices into `names`.
    pub places: Vec<usize>,
    /// The weight of each of those.
    pub weights: Vec<f64>,
}

/// A parameter's name, with any player's name in it as the reader leaves it.
fn as_read(name: &str) -> String {
    match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some((kind @ ("player" | "effect"), player)) => format!("{kind}[{}]", clean(player)),
        _ => clean(name).into_owned(),
    }
}

impl Fit {
    /// The combinations as rows over θ, and whether the fit determines each.
    fn rows(&self, wanted: &Combinations) -> Result<(Rows, Vec<bool>)> {
        let (model, Combinations { names, offsets, places, weights }) = (&self.memory.model, wanted);
        if places.len() != weights.len() || places.iter().any(|&place| place >= names.len()) {
            return Err(Error::usage("each weight of a combination needs the place of one name"));
        }
        let mut known = HashMap::default();
        for part in &model.parts {
            known.extend(model.labels(part).filter_map(|(j, label)| match part.role {
                Role::Abilities | Role::OwnEffects => Some((format!("player[{label}]"), j)),
                Role::PlayerEffects => Some((format!("effect[{label}]"), j)),
                role => role.is_coefficient().then(|| (label.to_owned(), j)),
            }));
        }
        let parameters: Vec<Option<usize>> =
            names.iter().map(|name| known.get(&as_read(name)).copied()).collect();
        let abilities = model.part(Role::Abilities).map_or(0..0, |part| part.parameters.clone());
        let (mut rows, mut determined) = (Rows::default(), Vec::new());
        for r in 0..offsets.len() {
            let entries = (r..places.len()).step_by(offsets.len()).filter(|&e| weights[e] != 0.0);
            let entries = entries.map(|e| parameters[places[e]].map(|j| (j, weights[e])));
            let row: Option<Vec<(usize, f64)>> = entries.collect();
            // Abilities have no origin, so their weights must cancel within each group.
            let players = row.iter().flatten().filter(|(j, _)| abilities.contains(j));
            let players = players.map(|&(j, x)| (j - abilities.start, x));
            let cancels = |(i, x): (usize, f64)| {
                let group = players.clone().filter(|&(other, _)| model.links(i, other));
                group.map(|(_, x)| x).sum::<f64>().abs() <= 1e-9 * x.abs()
            };
            determined.push(row.is_some() && players.clone().all(cancels));
            let free = row.iter().flatten().filter(|&&(j, _)| !model.is_pinned(j));
            rows.push(free.map(|&(j, x)| (j, x / model.scale[j])));
        }
        Ok((rows, determined))
    }

    /// Each combination's `estimate` and the `chance` that the link makes of it. With a coverage, also `se`, `z`,
    /// `p`, `lower`, `upper` and `chance_se`. They are missing for a combination that names an unknown parameter, or
    /// compares groups that never met.
    ///
    /// ```
    /// use pairfit::report::Values;
    /// use pairfit::{Combinations, Data, Spec};
    ///
    /// let fit = pairfit::fit(&Data::file("../../data/citations.csv"), &Spec::default())?;
    /// let names = vec!["player[JASA]".into(), "player[Biometrika]".into()];
    /// let lead = Combinations { names, offsets: vec![0.0], places: vec![0, 1], weights: vec![1.0, -1.0] };
    /// let Values::Numbers(estimate, _) = &fit.combine(&lead, None)?.columns[0].values else { panic!() };
    /// assert!((estimate[0].unwrap() + 0.4796).abs() < 1e-4);
    /// # Ok::<(), pairfit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the combinations are malformed, or a coverage is given and the fit has no standard errors.
    pub fn combine(&self, wanted: &Combinations, level: Option<f64>) -> Result<Table> {
        let (model, (rows, determined)) = (&self.memory.model, self.rows(wanted)?);
        let value =
            |r: usize| if determined[r] { wanted.offsets[r] + rows.dot(r, &model.theta) } else { f64::NAN };
        let values: Vec<f64> = (0..determined.len()).map(value).collect();
        let chances = model.link.distribution(&values);
        let add = |table: Table, name: &str, of: &dyn Fn(usize) -> Option<f64>| {
            table.numbers(
                name,
                Digits::Plain,
                (0..values.len()).map(|r| of(r).filter(|_| !values[r].is_nan())),
            )
        };
        let table = add(Table::default(), "estimate", &|r| Some(values[r]));
        let table = add(table, "chance", &|r| Some(chances[r].0));
        let Some(level) = level else { return Ok(table) };
        check_level(level)?;
        let variances = model.covariance()?.ok_or_else(no_errors)?.within(&rows, 1, model.theta.len());
        let (reference, se) = (model.references.players, |r: usize| Some(variances[r].max(0.0).sqrt()));
        let multiplier = reference.multiplier(level);
        let columns = [
            ("se", &se as &dyn Fn(usize) -> Option<f64>),
            ("z", &|r| ratio(values[r], se(r))),
            ("p", &|r| ratio(values[r], se(r)).filter(|z| z.is_finite()).map(|z| reference.p_value(z))),
            ("lower", &|r| interval(values[r], se(r), multiplier).0),
            ("upper", &|r| interval(values[r], se(r), multiplier).1),
            ("chance_se", &|r| Some(chances[r].1 * se(r)?)),
        ];
        Ok(columns.into_iter().fold(table, |table, (name, of)| add(table, name, of)))
    }

    /// The covariance matrix of some combinations, row after row. It is NaN where [`Fit::combine`] has no estimate.
    ///
    /// # Errors
    /// As for [`Fit::covariance`].
    pub fn combined_covariance(&self, wanted: &Combinations) -> Result<Vec<f64>> {
        check_order(wanted.offsets.len())?;
        let (model, (rows, determined)) = (&self.memory.model, self.rows(wanted)?);
        let values = model.covariance()?.ok_or_else(no_errors)?.matrix(&rows, model.theta.len());
        let both = determined.iter().flat_map(|a| determined.iter().map(move |b| a & b));
        Ok(values.into_iter().zip(both).map(|(value, known)| if known { value } else { f64::NAN }).collect())
    }
}
