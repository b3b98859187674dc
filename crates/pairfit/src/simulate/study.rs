//! Simulation studies: bias, coverage and power over a grid of parameters.

use std::collections::BTreeMap;

use pairfit_contests::wording::{count, thousands};
use pairfit_contests::{Error, ErrorKind, Note, Result};
use pairfit_model::replicates::{Random, Replicates, random};
use pairfit_numeric::vector::mean_and_variance;
use serde::{Deserialize, Serialize};

use super::records::refit;
use super::schedule::Scheduler;
use super::truth::Truth;
use super::{Inputs, Setup, options};
use crate::data::Quiet;
use crate::spec::check_level;
use crate::{Spec, Units};

/// How much a study does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct StudyOptions {
    /// The tournaments at each point of the grid.
    pub replicates: usize,
    /// The coverages of the intervals that are checked.
    pub level: Vec<f64>,
    /// Whether the fits leave out the random effects that the tournaments are drawn with.
    pub omit_effects: bool,
}

impl Default for StudyOptions {
    fn default() -> Self {
        Self { replicates: 1000, level: vec![Spec::default().level], omit_effects: false }
    }
}

/// How well one quantity was estimated at one point of the grid. Each `_error` is a Monte Carlo standard error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyRow {
    /// The value on each of the study's axes.
    pub point: Vec<f64>,
    /// For the dependence model, `independence` or `dependence`.
    pub fit: Option<String>,
    /// A coefficient or parameter; or, for all players together, `abilities`, `ranks` or `joint ranks`.
    pub term: String,
    /// Its true value.
    pub truth: Option<f64>,
    /// The mean of the estimate less the truth.
    pub bias: Option<f64>,
    /// Its error.
    pub bias_error: Option<f64>,
    /// The root of the mean squared error.
    pub rmse: Option<f64>,
    /// The mean standard error.
    pub se: Option<f64>,
    /// Its error.
    pub se_error: Option<f64>,
    /// The intervals' nominal coverage.
    pub level: f64,
    /// The share of them that held the truth.
    pub coverage: Option<f64>,
    /// Its error.
    pub coverage_error: Option<f64>,
    /// The share of them that left out zero.
    pub power: Option<f64>,
    /// Its error.
    pub power_error: Option<f64>,
    /// The tournaments that gave an estimate.
    pub replicates: usize,
}

/// The results of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The names of what varies over the grid.
    pub axes: Vec<String>,
    /// The rows, by quantity, fit, point and level.
    pub rows: Vec<StudyRow>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// Draws and fits many tournaments at each point of a grid. Random effects are drawn afresh for each, and so are
/// random pairings and covariates.
///
/// ```
/// use pairfit::{Inputs, Setup, Spec, StudyOptions};
///
/// let spec = Spec { formula: "player + first".into(), ..Spec::default() };
/// let set = vec!["sd[player]=0.5".into(), "first=0,1".into()];
/// let setup = Setup { spec, set, round_robin: vec![10], rounds: vec![4], ..Setup::default() };
/// let study = pairfit::study(&Inputs::default(), &setup, &StudyOptions { replicates: 20, ..Default::default() })?;
/// assert!(study.rows[0].power < study.rows[1].power);
/// # Ok::<(), pairfit::Error>(())
/// ```
///
/// # Errors
/// As for [`simulate()`](crate::simulate()), and if no tournament at some point can be fitted.
pub fn study(inputs: &Inputs, setup: &Setup, wanted: &StudyOptions) -> Result<Study> {
    let inputs = &inputs.rereadable()?;
    let (spec, grid) = (Spec { units: Units::Link, anchor: None, ..options(inputs, setup)? }, setup.grid()?);
    wanted.level.iter().try_for_each(|&level| check_level(level))?;
    if wanted.replicates < 2
        || wanted.replicates.saturating_mul(grid.len()) > 10_000_000
        || wanted.level.is_empty()
    {
        return Err(Error::usage(
            "a study needs a --level, at least 2 --replicates, and at most 10,000,000 in all",
        ));
    }
    let axes: Vec<usize> =
        (0..grid[0].len()).filter(|&k| grid.iter().any(|point| point[k] != grid[0][k])).collect();
    let (mut order, mut rows, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let (mut separated, mut failed, mut methods) = (0, 0, BTreeMap::new());
    inputs.monitor.stage("Simulating", Some((wanted.replicates * grid.len()) as u64));
    for point in &grid {
        let truth =
            Truth::new(inputs.model.as_ref().map(|fit| &fit.memory.model), setup, &spec, point, true)?;
        let (scheduler, rng) = (Scheduler::new(inputs, setup, &spec, point)?, &mut random(spec.seed, 7, 0));
        // One draw first, so that a wrong call is an error and not a thousand failures.
        let first = scheduler.draw(&spec.data, rng)?;
        truth.draw(&first.frame, true, rng)?;
        notes.extend(first.notes.iter().filter(|note| !notes.contains(*note)).cloned().collect::<Vec<_>>());
        // Unless told otherwise, the fits have the tie model that the outcomes are drawn from.
        let modelled = truth.ties.filter(|ties| ties.is_modelled() && spec.tie_credit.is_none());
        let fitted = Spec { ties: spec.ties.or(modelled), ..spec.clone() };
        let replicate = |rng: &mut Random| {
            let own = (!scheduler.is_fixed()).then(|| scheduler.draw(&spec.data, rng)).transpose()?;
            let frame = &own.as_ref().unwrap_or(&first).frame;
            refit(frame, truth.draw(frame, false, rng)?, &fitted, wanted, &Quiet(&*inputs.monitor))
        };
        // Every point has the same random numbers, which makes differences between points more exact.
        let run = Replicates::run(wanted.replicates, (spec.seed, 8), &*inputs.monitor, replicate)?;
        if let Some(error) =
            run.first_error.filter(|error| run.values.is_empty() || error.kind == ErrorKind::Usage)
        {
            return Err(error);
        }
        (separated, failed) = (separated + run.separated, failed + run.failed);
        let mut records: BTreeMap<_, Vec<[f64; 6]>> = BTreeMap::new();
        for (method, own) in run.values {
            *methods.entry(method.to_string()).or_insert(0) += 1;
            for (key, numbers) in own {
                order.extend((!order.contains(&(key.0.clone(), key.1))).then(|| (key.0.clone(), key.1)));
                records.entry(key).or_default().push(numbers);
            }
        }
        let point: Vec<f64> = axes.iter().map(|&k| point[k].1).collect();
        rows.extend(
            records
                .into_iter()
                .map(|((term, fit, k), records)| row(point.clone(), term, fit, wanted.level[k], &records)),
        );
    }
    rows.sort_by_key(|row| {
        order.iter().position(|(term, fit)| (term, *fit) == (&row.term, row.fit.as_deref()))
    });
    if separated + failed > 0 {
        let message = format!(
            "Of {}, {} had infinite estimates and {} could not be fitted; they were left out.",
            count(wanted.replicates * grid.len(), "tournament"),
            thousands(separated as u64),
            thousands(failed as u64)
        );
        notes.push(Note::new("replicates-lost", message));
    }
    if methods.len() > 1 {
        let uses = methods.iter().map(|(method, &times)| format!("{method} for {}", thousands(times)));
        notes.push(Note::new(
            "methods",
            format!("The method followed the data: {}.", pairfit_contests::wording::list(uses)),
        ));
    }
    Ok(Study { axes: axes.iter().map(|&k| grid[0][k].0.clone()).collect(), rows, notes })
}

fn row(point: Vec<f64>, term: String, fit: Option<&str>, level: f64, records: &[[f64; 6]]) -> StudyRow {
    let [truth, bias, squares, se, coverage, power] = std::array::from_fn(|k| {
        let values: Vec<f64> =
            records.iter().map(|record| record[k]).filter(|value| value.is_finite()).collect();
        let (mean, variance) = mean_and_variance(&values);
        (!values.is_empty()).then(|| (mean, (variance / values.len() as f64).sqrt())).unzip()
    });
    StudyRow {
        point,
        fit: fit.map(str::to_owned),
        term,
        truth: truth.0.map(|_| records[0][0]),
        bias: bias.0,
        bias_error: bias.1,
        rmse: squares.0.map(f64::sqrt),
        se: se.0,
        se_error: se.1,
        level,
        coverage: coverage.0,
        coverage_error: coverage.1,
        power: power.0,
        power_error: power.1,
        replicates: records.len(),
    }
}
