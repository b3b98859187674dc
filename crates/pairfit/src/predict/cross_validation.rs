//! Choosing among models by how well each predicts contests that it has not seen.

use std::collections::BTreeMap;

use pairfit_contests::{Error, Note, Result};
use pairfit_data::Dataset;
use pairfit_model::Model;
use pairfit_model::replicates::random;
use pairfit_model::simulate::deal;
use pairfit_report::plain;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::scores::{shares, totals};
use crate::fit::analysis::Analysis;
use crate::{Data, Se, Spec};

/// How the contests are held out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Folds {
    /// The number of parts, each of which is predicted from the rest.
    pub folds: usize,
    /// Other formulas to try on the same parts.
    pub against: Vec<String>,
}

impl Default for Folds {
    fn default() -> Self {
        Self { folds: 10, against: Vec::new() }
    }
}

/// One formula's mean scores on held-out contests.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeldOut {
    /// The formula.
    pub formula: String,
    /// The log loss.
    pub log_loss: f64,
    /// Its excess over the best formula's.
    pub excess: f64,
    /// The standard error of that excess, from the folds.
    pub se: Option<f64>,
    /// The Brier score.
    pub brier: f64,
    /// The share of results that were the likeliest outcome.
    pub accuracy: f64,
}

/// The result of cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CrossValidation {
    /// The formulas, best first.
    pub models: Vec<HeldOut>,
    /// The number of folds.
    pub folds: usize,
    /// The contests that every formula could predict.
    pub contests: f64,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// Scores some formulas on contests that are held out in turn. The folds depend on the seed and the rows alone, so
/// runs with other links, methods or tie models can be compared too. With clusters, whole clusters are held out.
///
/// ```
/// use pairfit::{Data, Folds, Spec};
///
/// let folds = Folds { against: vec!["1".into()], ..Folds::default() };
/// let result = pairfit::cross_validate(&Data::file("../../data/citations.csv"), &Spec::default(), &folds)?;
/// assert_eq!(result.models[0].formula, "player");
/// # Ok::<(), pairfit::Error>(())
/// ```
///
/// # Errors
/// As for [`fit()`](crate::fit()), and if no held-out contest can be predicted.
pub fn cross_validate(data: &Data, spec: &Spec, options: &Folds) -> Result<CrossValidation> {
    let folds = options.folds;
    if !(2..=100).contains(&folds) {
        return Err(Error::usage("--folds must be between 2 and 100").help("10 suits most purposes"));
    }
    let data = &data.rereadable()?;
    let (mut runs, mut notes, mut all) = (Vec::new(), Vec::new(), 0f64);
    for formula in [&spec.formula].into_iter().chain(&options.against) {
        let spec = Spec { formula: formula.clone(), ..spec.clone() };
        let dataset = data.read(&spec, true)?;
        all = all.max(dataset.frame.contests.total());
        runs.push((formula, held_out(data, &dataset, &spec, folds)?));
        notes.extend(dataset.notes.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    }
    // Each formula's sums in each fold, over the rows that all could predict.
    let common = |key: &(usize, u64)| runs.iter().all(|(_, run)| run.contains_key(key));
    let by_fold = |run: &Run| {
        let mut sums = vec![[0.0; 4]; folds];
        for (&(fold, _), own) in run.iter().filter(|(key, _)| common(key)) {
            sums[fold].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
        sums
    };
    let total = |sums: &[[f64; 4]], k: usize| sums.iter().map(|sums| sums[k]).sum::<f64>();
    let mut sums: Vec<_> = runs.iter().map(|(formula, run)| (*formula, by_fold(run))).collect();
    sums.sort_by(|a, b| total(&a.1, 1).total_cmp(&total(&b.1, 1)));
    let (best, contests) = (&sums[0].1, total(&sums[0].1, 0));
    if contests == 0.0 {
        return Err(Error::model("no held-out contest could be predicted from the others")
            .help("use more --folds, or a formula with fewer parameters"));
    }
    if contests < all * (1.0 - 1e-9) {
        let message = format!(
            "The scores leave out {} contests that some formula could not predict, for a missing value, or a player or \
             level that only the held-out fold had.",
            plain(all - contests)
        );
        notes.push(Note::new("results-unscored", message));
    }
    let model = |(formula, own): &(&String, Vec<[f64; 4]>)| {
        let excess = (total(own, 1) - total(best, 1)) / contests;
        let squares: f64 =
            own.iter().zip(best).map(|(own, best)| (own[1] - best[1] - excess * own[0]).powi(2)).sum();
        let se = (squares > 0.0).then(|| (squares * folds as f64 / (folds - 1) as f64).sqrt() / contests);
        let [log_loss, brier, accuracy] = [1, 2, 3].map(|k| total(own, k) / contests);
        HeldOut { formula: formula.trim().to_owned(), log_loss, excess, se, brier, accuracy }
    };
    Ok(CrossValidation { models: sums.iter().map(model).collect(), folds, contests, notes })
}

/// The sums of the scores for each fold and row.
type Run = BTreeMap<(usize, u64), [f64; 4]>;

fn held_out(data: &Data, dataset: &Dataset, spec: &Spec, folds: usize) -> Result<Run> {
    let (frame, contests) = (&dataset.frame, &dataset.frame.contests);
    // A line of a matrix holds several cells.
    let key = |r: usize| if dataset.spec.matrix { r as u64 } else { dataset.lines[r] };
    let mut of_cluster: Vec<usize> =
        (0..frame.clusters.as_ref().map_or(0, |groups| groups.labels.len())).collect();
    of_cluster.shuffle(&mut random(spec.seed, 5, 0));
    // The contests of each fold, as (level, cell, count).
    let mut dealt = vec![Vec::new(); folds];
    for r in 0..contests.cells() {
        let rng = &mut random(spec.seed, 6, key(r));
        let whole = frame
            .clusters
            .as_ref()
            .map_or(rng.random_range(0..folds), |groups| of_cluster[groups.of_cell[r] as usize] % folds);
        for (q, count) in
            contests.counts.iter().map(|level| level[r]).enumerate().filter(|&(_, count)| count > 0.0)
        {
            if frame.clusters.is_some() || contests.size(r) <= 1.0 {
                dealt[whole].push((q, r, count));
            } else {
                deal(count, folds, whole, rng)
                    .into_iter()
                    .zip(&mut dealt)
                    .for_each(|(count, fold)| fold.push((q, r, count)));
            }
        }
    }
    let spec = Spec {
        se: spec.se.filter(|&se| se == Se::None).or(Some(Se::Model)),
        bootstrap: None,
        ..spec.clone()
    };
    let mut run = Run::new();
    data.monitor.stage("Cross-validating", Some(folds as u64));
    for (fold, dealt) in dealt.iter().enumerate() {
        let (mut train, mut test) =
            (contests.counts.clone(), vec![vec![0.0; contests.cells()]; contests.levels()]);
        dealt.iter().for_each(|&(q, r, count)| (train[q][r], test[q][r]) = (train[q][r] - count, count));
        let (train, cells) = (
            frame.subset(&train).pooled(),
            (0..contests.cells()).filter(|&r| test.iter().any(|level| level[r] > 0.0)),
        );
        if train.contests.cells() == 0 || cells.clone().next().is_none() {
            continue;
        }
        let quiet = crate::data::Quiet(&*data.monitor);
        let model = Model::new(&train, spec.structure(), &quiet)?;
        let fitted = Analysis::new(&model, &spec, None)?.fitted()?.0;
        let shares = shares(&fitted, contests.levels());
        for (r, forecast) in cells.zip(fitted.forecast(&frame.subset(&test), None)?.cells) {
            let sums =
                forecast.map(|forecast| totals(&forecast, &shares, |q| test[q][r])).unwrap_or_default();
            run.extend((sums[0] > 0.0).then_some(((fold, key(r)), sums)));
        }
        data.monitor.step();
    }
    Ok(run)
}
