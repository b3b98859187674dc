//! Standard errors that allow for contests that share a player.
//!
//! The estimates stay those of the independence fit. Their covariance is the sandwich I⁻¹ J I⁻¹, where J is the
//! covariance of the score when outcomes are linked as in the dependence model, on the normal scale.

use multiversion::multiversion;
use pairfit_contests::{Contests, Error, Result};
use pairfit_dependence::{Schedule, pairwise_sigma2, score_covariance};
use pairfit_numeric::normal;
use pairfit_numeric::vector::{add_scaled, mean_and_variance};

use super::{Covariance, Reference};
use crate::design::Role;
use crate::estimator::{Choices, Estimate, estimate};
use crate::lanes::{LANES, Lane, PerCell, ZERO, add_product};
use crate::likelihood::Likelihood;
use crate::{Model, Structure, Ties};

/// The corrected covariance.
#[derive(Clone, Debug)]
pub struct SharedPlayer {
    /// The covariance of θ.
    pub covariance: Covariance,
    /// The pairwise likelihood estimate of σ².
    pub sigma2: f64,
}

/// Refuses a model whose contests cannot be linked through their players in this way.
pub fn check(model: &Model<'_>, option: &str) -> Result<()> {
    if model.has(Role::is_in_player) {
        return Err(Error::model(format!(
            "{option} treats each player's own ability as hidden, so the formula cannot also have a player term"
        ))
        .help("give a --formula of covariates; a formula with player already allows for shared players"));
    }
    if model.has(|role| role == Role::PlayerEffects) {
        return Err(Error::model(format!(
            "{option} and (1 | player) allow for the same thing: contests that share a player"
        ))
        .help("leave out one of them"));
    }
    if model.has(Role::is_random) {
        return Err(Error::model(format!(
            "{option} starts from a fit of fixed effects, and the formula has random effects"
        ))
        .help("add (1 | player) to the formula instead"));
    }
    if !model.frame.contests.are_whole() {
        return Err(Error::model(format!(
            "{option} links whole contests, but some counts, weights or shares are fractions"
        ))
        .help("give whole numbers of wins, ties and losses"));
    }
    Ok(())
}

/// The players' contests, arranged for the dependence model.
pub fn schedule(model: &Model<'_>) -> Schedule {
    let contests = &model.frame.contests;
    Schedule::new(contests.players.len(), &contests.player1, &contests.player2)
}

/// Φ⁻¹ of each cell's fitted P(Y ≤ q).
pub(crate) fn normal_cuts(likelihood: &Likelihood<'_>, theta: &[f64]) -> Vec<Vec<f64>> {
    let mut cuts = PerCell::zeros(likelihood.design.cells, likelihood.family.levels() - 1);
    likelihood.pass(theta, 0, Some(&mut cuts), |fitted, _, cuts, _| {
        for (q, cut) in cuts.iter_mut().enumerate() {
            let (lower, upper) = fitted.outcomes.split_at(q + 1);
            let [below, above] = [lower, upper].map(|outcomes| {
                let mut total = ZERO;
                outcomes.iter().for_each(|outcome| add_scaled(&mut total, 1.0, &outcome.p));
                total
            });
            quantiles(&below, &above, cut);
        }
    });
    cuts.columns()
}

/// Φ⁻¹(below), from whichever tail is the smaller.
#[multiversion(targets = "simd")]
fn quantiles(below: &Lane, above: &Lane, out: &mut Lane) {
    for r in 0..LANES {
        out[r] = normal::quantile(below[r].min(above[r])).max(-8.0).copysign(below[r] - above[r]);
    }
}

/// σ² by pairwise likelihood, at an independence fit.
pub fn sigma2(model: &Model<'_>, theta: &[f64], schedule: &Schedule) -> Result<f64> {
    let likelihood = model.likelihood();
    pairwise_sigma2(schedule, likelihood.counts, &normal_cuts(&likelihood, theta))
}

/// The corrected covariance of a fit whose `model` covariance is `bread`.
pub fn correct(model: &Model<'_>, fit: &Estimate, bread: &Covariance) -> Result<SharedPlayer> {
    let (likelihood, theta, design) = (model.likelihood(), &fit.optimum.theta, &model.coding.design);
    model
        .check_linking_memory("shared-player standard errors", "pass --se model, or use a smaller formula")?;
    // Shares of a win are not outcomes, so the links between contests come from a three-way fit.
    let shared_ties = model.response.shares_ties();
    let three_way = Structure { ties: Some(Ties::Threshold), tie_credit: None, ..model.structure };
    let three_way = shared_ties.then(|| Model::new(model.frame, three_way, model.monitor)).transpose()?;
    let (counts, cuts) = match &three_way {
        Some(other) => (
            other.likelihood().counts,
            normal_cuts(&other.likelihood(), &estimate(other, &Choices::default())?.optimum.theta),
        ),
        None => (likelihood.counts, normal_cuts(&likelihood, theta)),
    };
    let schedule = schedule(model);
    let sigma2 = pairwise_sigma2(&schedule, counts, &cuts)?;

    // A contest's score is a constant plus Σ_q 1{Y ≤ q} times its fall from level q to the next.
    let k = design.predictors;
    let credit = |f: usize, level: usize| {
        if shared_ties { model.response.credit[f][level] } else { f64::from(f == level) }
    };
    let mut falls = PerCell::zeros(design.cells, cuts.len() * k);
    likelihood.pass(theta, 0, Some(&mut falls), |fitted, _, falls, _| {
        for (place, fall) in falls.iter_mut().enumerate() {
            for (f, outcome) in fitted.outcomes.iter().enumerate() {
                add_product(
                    fall,
                    &[credit(f, place / k) - credit(f, place / k + 1); LANES],
                    &outcome.gradient[place % k],
                );
            }
        }
    });
    let meat = score_covariance(&schedule, counts, &cuts, sigma2, theta.len(), &|j, weights| {
        let column = design.apply(&design.unit(j));
        for (q, weights) in weights.iter_mut().enumerate() {
            weights.fill(0.0);
            for (chunk, weights) in weights.chunks_mut(LANES).enumerate() {
                (0..k).for_each(|a| {
                    add_product(weights, &column.chunk(chunk)[a], &falls.chunk(chunk)[q * k + a])
                });
            }
        }
    });
    Ok(SharedPlayer { covariance: bread.sandwich(&fit.penalty, |i, j| meat[(i, j)]), sigma2 })
}

/// The distribution for coefficients that describe players, given their `model` and their corrected covariance.
/// `None` if the coefficients leave no contrast between players.
///
/// With n players and p such coefficients, σ² rests on n - 1 - p contrasts, and is too small by the share that the
/// fit used up. That calls for t, widened, but only as far as the standard errors are due to σ²: with w the share of
/// their square that is, the degrees of freedom are divided by √w and the widening is scaled by it. Nor need an
/// interval be wider than the normal one at σ² = ½, the most that it can be.
pub fn few_players(
    model: &Model<'_>,
    fit: &Estimate,
    [bread, corrected]: [&Covariance; 2],
    sigma2: f64,
) -> Option<Reference> {
    let blocks = model.coding.blocks.iter().filter(|block| block.describes_players(model.frame));
    let used = blocks.flat_map(|block| block.parameters.clone()).filter(|&j| !fit.penalty.is_pinned(j));
    let shares: Vec<f64> = used.map(|j| (1.0 - bread.entry(j, j) / corrected.entry(j, j)).max(0.0)).collect();
    let (contrasts, w) = (model.forest.group.len() as f64 - 1.0, mean_and_variance(&shares).0);
    let left = Some(contrasts - shares.len() as f64).filter(|&left| left > 0.0)?;
    let few = Reference {
        df: Some(left.min(3.0 * effective_players(&model.frame.contests)) / w.sqrt()),
        widening: 1.0 + ((contrasts / left).sqrt() - 1.0) * w.sqrt(),
        ceiling: Some((1.0 - w + w * 0.5 / sigma2).sqrt()),
        narrowing: None,
    };
    Some(if sigma2 > 0.0 && w > 1e-9 { few } else { Reference::NORMAL })
}

/// The number of equally busy players who would say as much about σ². Each counts by its couples of contests, so one
/// player in half of all contests counts for nearly everything.
fn effective_players(contests: &Contests) -> f64 {
    let mut sizes = vec![0.0; contests.players.len()];
    for players in [&contests.player1, &contests.player2] {
        players.iter().enumerate().for_each(|(cell, &i)| sizes[i as usize] += contests.size(cell));
    }
    let moment = |k: i32| sizes.iter().map(|size| size.powi(k)).sum::<f64>();
    moment(2).powi(2) / moment(4)
}
