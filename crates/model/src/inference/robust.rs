//! Covariances that take the spread of the score from the data: the sandwich, and the bootstrap.
//!
//! The bootstrap gives each unit an exponential weight (Rubin, 1981) instead of a whole number. No result ever
//! drops out of a resample, so its estimates are finite whenever those of the data are.

use faer::Mat;
use pairfit_contests::wording::thousands;
use pairfit_contests::{Contests, Error, Grouping, Result};
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::add_scaled;
use rand::RngExt;
use rand_distr::{Exp1, Gamma, StandardNormal};

use super::covariance::product;
use super::{Covariance, Reference};
use crate::Model;
use crate::estimator::{Estimate, refit};
use crate::graph::Adjacency;
use crate::lanes::{LANES, PerCell, ZERO, add_product, load, packed, triangle};
use crate::likelihood::Likelihood;
use crate::replicates::{Random, Replicates};

/// These covariances are dense, which limits the parameters.
pub const MOST_PARAMETERS: usize = 6000;
/// With fewer clusters than this, intervals and tests are corrected.
pub const FEW_CLUSTERS: f64 = 30.0;

/// What is taken to be independent.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    /// Each contest.
    Contests,
    /// Each cell, which is one row that holds shares of a contest.
    Cells,
    /// Each cluster.
    Clusters(&'a Grouping),
}

impl Units<'_> {
    /// The number of units, and the unit of each cell; nothing if cells hold several.
    fn of_cells(self, cells: usize) -> Option<(usize, Vec<u32>)> {
        match self {
            Self::Contests => None,
            Self::Cells => Some((cells, (0..cells as u32).collect())),
            Self::Clusters(groups) => Some((groups.labels.len(), groups.of_cell.clone())),
        }
    }

    /// G/(G - 1) for clusters.
    fn factor(self) -> f64 {
        let Self::Clusters(groups) = self else { return 1.0 };
        groups.labels.len() as f64 / (groups.labels.len() as f64 - 1.0)
    }

    /// Refuses what cannot give a covariance.
    pub fn check(self, model: &Model<'_>) -> Result<()> {
        let parameters = model.coding.design.parameters;
        match self {
            Self::Clusters(groups) if groups.labels.len() < 2 => {
                Err(Error::model(format!("every contest has the same {}, so there is only one cluster", groups.name))
                    .help("cluster by a column with many values, or leave out --cluster"))
            }
            _ if parameters > MOST_PARAMETERS => Err(Error::model(format!(
                "robust, clustered and bootstrap standard errors are in reach for at most {} parameters, and the \
                 model has {}",
                thousands(MOST_PARAMETERS as u64),
                thousands(parameters as u64)
            ))
            .help("pass --se model, and leave out --cluster")),
            _ => Ok(()),
        }
    }
}

/// The distribution for intervals under clustering, if the clusters are few. Clusters of unequal size count as
/// G* = (Σn)²/Σn² equal ones: t has G* - 1 degrees of freedom, and G*/(G* - 1) takes the place of G/(G - 1).
pub fn few_clusters(contests: &Contests, groups: &Grouping) -> Option<Reference> {
    let mut sizes = vec![0.0; groups.labels.len()];
    groups.of_cell.iter().enumerate().for_each(|(cell, &g)| sizes[g as usize] += contests.size(cell));
    let effective = (contests.total().powi(2) / sizes.iter().map(|n| n * n).sum::<f64>()).max(2.0);
    let widening = (effective / (effective - 1.0) / Units::Clusters(groups).factor()).max(1.0).sqrt();
    (effective < FEW_CLUSTERS - 1e-9).then_some(Reference {
        df: Some(effective - 1.0),
        widening,
        ..Reference::NORMAL
    })
}

/// The number of clusters in which the median player appears.
pub fn clusters_per_player(contests: &Contests, groups: &Grouping) -> usize {
    let seen = Adjacency::new(contests.players.len(), |add| {
        for players in [&contests.player1, &contests.player2] {
            players.iter().zip(&groups.of_cell).for_each(|(&i, &g)| add(i, g));
        }
    });
    let mut last = vec![usize::MAX; groups.labels.len()];
    let distinct =
        |i: usize| seen.of(i).iter().filter(|&&g| std::mem::replace(&mut last[g as usize], i) != i).count();
    let mut counts: Vec<usize> = (0..seen.players()).map(distinct).collect();
    *counts.select_nth_unstable(seen.players() / 2).1
}

/// The sandwich covariance, given the `model` one.
pub fn sandwich(model: &Model<'_>, fit: &Estimate, bread: &Covariance, units: Units<'_>) -> Covariance {
    let (design, theta) = (&model.coding.design, &fit.optimum.theta);
    let layout = Layout::Dense(design.parameters);
    let meat = match units.of_cells(design.cells) {
        None => design.cross_product(&squared_scores(model, theta), &layout),
        Some((count, of_cell)) => {
            let members =
                Adjacency::new(count, |add| of_cell.iter().zip(0..).for_each(|(&g, cell)| add(g, cell)));
            let scores = model.likelihood().scores(theta);
            let mut meat = vec![0.0; layout.places()];
            let (mut score, mut used) = (vec![None; design.parameters], Vec::new());
            for g in 0..count {
                for (cell, a) in
                    members.of(g).iter().flat_map(|&r| (0..design.predictors).map(move |a| (r as usize, a)))
                {
                    for (j, x) in design.row(cell, a) {
                        used.extend(score[j].is_none().then_some(j));
                        *score[j].get_or_insert(0.0) += x * scores.at(cell, a);
                    }
                }
                used.sort_unstable();
                let entries: Vec<(usize, f64)> =
                    used.drain(..).map(|j| (j, score[j].take().unwrap_or(0.0))).collect();
                for (k, &(j, y)) in entries.iter().enumerate() {
                    entries[k..].iter().for_each(|&(i, x)| meat[layout.place(i, j)] += x * y);
                }
            }
            meat
        }
    };
    bread.sandwich(&fit.penalty, |i, j| units.factor() * meat[layout.place(i, j)])
}

/// The sum over each cell's contests of the outer product of the score in the predictors.
fn squared_scores(model: &Model<'_>, theta: &[f64]) -> PerCell {
    let design = &model.coding.design;
    let mut out = PerCell::zeros(design.cells, triangle(design.predictors));
    model.likelihood().pass(theta, 0, Some(&mut out), |fitted, chunk, out, _| {
        for (level, counts) in model.frame.contests.counts.iter().enumerate() {
            fitted.work.fill(ZERO);
            for (outcome, credit) in fitted.outcomes.iter().zip(&model.response.credit) {
                let scores = fitted.work.iter_mut().zip(&outcome.gradient);
                scores.for_each(|(score, gradient)| add_scaled(score, credit[level], gradient));
            }
            for (a, score) in fitted.work.iter().enumerate() {
                let mut weighted = ZERO;
                load(&mut weighted, &counts[chunk.cells.clone()]);
                (0..LANES).for_each(|r| weighted[r] *= score[r]);
                (0..=a).for_each(|b| add_product(&mut out[packed(a, b)], &weighted, &fitted.work[b]));
            }
        }
    });
    out
}

/// The covariance of refits to reweighted data, and how many of them failed. Each starts from the estimates.
pub fn bootstrap(
    model: &Model<'_>,
    fit: &Estimate,
    units: Units<'_>,
    replicates: usize,
    seed: u64,
) -> Result<(Covariance, usize)> {
    let (contests, order) = (&model.frame.contests, model.coding.design.parameters);
    if replicates * order > 200_000_000 {
        return Err(Error::model(
            "so many bootstrap replicates of so many parameters would not fit in memory",
        )
        .help("pass a smaller --bootstrap, or --se robust"));
    }
    let of_cells = units.of_cells(contests.cells());
    let resample = |rng: &mut Random| -> Vec<Vec<f64>> {
        let weights: Vec<f64> =
            (0..of_cells.as_ref().map_or(0, |units| units.0)).map(|_| rng.sample(Exp1)).collect();
        let mut counts = vec![vec![0.0; contests.cells()]; model.response.credit.len()];
        for (level, old) in contests.counts.iter().enumerate() {
            // The exponential weights of n contests add up to a gamma variable.
            let draw = |(cell, &n): (usize, &f64)| match &of_cells {
                Some((_, of_cell)) => n * weights[of_cell[cell] as usize],
                None => Gamma::new(n, 1.0).map_or(0.0, |gamma| rng.sample(gamma)),
            };
            let new: Vec<f64> = old.iter().enumerate().map(draw).collect();
            counts
                .iter_mut()
                .zip(&model.response.credit)
                .for_each(|(out, credit)| add_scaled(out, credit[level], &new));
        }
        counts
    };
    model.monitor.stage("Resampling", Some(replicates as u64));
    let run = Replicates::run(replicates, (seed, 2), model.monitor, |rng| {
        let (counts, mut penalty) = (resample(rng), fit.penalty.clone());
        // A prior counts as data too, so it is resampled with the rest.
        for (mean, precision) in penalty.mean.iter_mut().zip(&penalty.precision).filter(|(_, p)| **p > 0.0) {
            *mean += rng.sample::<f64, _>(StandardNormal) / precision.sqrt();
        }
        refit(&Likelihood { counts: &counts, monitor: &(), ..model.likelihood() }, &penalty, fit)
    })?;
    let kept = run.values.len();
    if 2 * kept <= replicates {
        return Err(
            Error::model("most bootstrap replicates could not be fitted").help("pass --se robust instead")
        );
    }
    let mut mean = vec![0.0; order];
    run.values.iter().for_each(|theta| add_scaled(&mut mean, 1.0 / kept as f64, theta));
    let deviation =
        |j: usize, k: usize| if fit.penalty.is_pinned(j) { 0.0 } else { run.values[k][j] - mean[j] };
    let deviations = Mat::from_fn(order, kept, deviation);
    let squares = product(deviations.as_ref(), deviations.transpose());
    let covariance = Covariance::from_fn(order, |i, j| units.factor() * squares[(i, j)] / (kept - 1) as f64);
    Ok((Covariance { drift: fit.drift.clone(), ..covariance }, replicates - kept))
}
