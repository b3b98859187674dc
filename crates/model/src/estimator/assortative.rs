//! Whether players were matched by ability, as on a ladder.
//!
//! Shrinkage takes each ability to be unrelated to the opponents'. If instead opponents are near each other, it sees
//! only small differences, and flattens the whole ranking. The results then pull steadily against the fit along the
//! smoothest directions of the schedule, which is what is tested.

use pairfit_numeric::vector::dot;

use super::Estimate;
use crate::Model;
use crate::design::Role;
use crate::graph::group_means;
use crate::inference::noise;
use crate::solve::{Information, Solver};

/// Fewer players than this cannot be far apart in the schedule.
const FEWEST_PLAYERS: usize = 30;
const PROBES: u64 = 8;
/// A score is smoothed by inverse iteration, and tested after each step but the first.
const SMOOTHINGS: usize = 4;
const TOLERANCE: f64 = 0.01;
/// The standard deviations by which the pull must exceed that of noise.
const EVIDENT: f64 = 6.0;

/// Whether the results evidently call for more spread along the schedule than the fit allows the players in all.
pub(super) fn is_assortative(model: &Model<'_>, fit: &Estimate) -> Option<bool> {
    let (coding, forest, theta) = (&model.coding, &model.forest, &fit.optimum.theta);
    let players = coding.block(Role::Abilities).or(coding.block(Role::PlayerEffects))?.parameters.clone();
    let spread =
        fit.spreads.iter().find(|spread| spread.name == "player" && spread.estimated && spread.sd > 0.0)?;
    (players.len() >= FEWEST_PLAYERS).then_some(())?;

    // The information of the results alone, with the least ridge that makes it invertible.
    let (weights, mut ridge) = (&fit.optimum.at.weights, fit.penalty.only(players.clone()));
    let own = coding.design.cross_diagonal(weights)[players.clone()].to_vec();
    let (total, of_groups) = (own.iter().sum::<f64>(), group_means(&forest.group, &forest.sizes, &own));
    players.clone().zip(&own).for_each(|(j, own)| ridge.precision[j] = own / total + 1e-9);
    let information = Information::new(&coding.design, weights, &ridge).watched_by(model.monitor);
    let mut solve = Solver::repeatedly(&information, TOLERANCE);
    // For each direction that a score smooths to: the square of its z there, and the variance that it would add.
    let mut pull = |mut score: Vec<f64>| {
        let means = group_means(&forest.group, &forest.sizes, &score[players.clone()]);
        for ((score, own), &g) in score[players.clone()].iter_mut().zip(&own).zip(&forest.group) {
            *score -= own * means[g as usize] / of_groups[g as usize].max(1e-300);
        }
        let weighted = |x: &[f64]| -> Vec<f64> {
            let mut out = x.to_vec();
            out[players.clone()].iter_mut().zip(&own).for_each(|(x, own)| *x *= own);
            out
        };
        let (mut side, mut pulls) = (weighted(&solve(&score)?), [(0.0, 0.0); SMOOTHINGS]);
        for pull in &mut pulls {
            let direction = solve(&side)?;
            let (slope, curvature) = (dot(&direction, &score), dot(&direction, &side));
            side = weighted(&direction);
            *pull = (slope * slope / curvature, (slope / curvature).powi(2) * dot(&direction, &side) / total);
        }
        Some(pulls)
    };

    // At the fit, the score of the results balances that of the prior.
    let mut score = vec![0.0; theta.len()];
    players.clone().for_each(|j| score[j] = theta[j] / spread.sd.powi(2));
    let pulls = pull(score)?;
    let is_evident = |chances: [f64; SMOOTHINGS]| {
        pulls.iter().zip(chances.map(|chance| chance.max(1.0))).any(|(&(square, variance), chance)| {
            square > chance + EVIDENT * (2.0 * chance).sqrt()
                && variance * (1.0 - chance / square) > spread.sd.powi(2)
        })
    };
    let mut chances = [0f64; SMOOTHINGS];
    for probe in 0..PROBES {
        is_evident(chances.map(|chance| chance - 3.0 * (2.0 * chance).sqrt())).then_some(())?;
        for (chance, (square, _)) in chances.iter_mut().zip(pull(noise(model, &information, probe))?) {
            *chance += (square - *chance) / (probe + 1) as f64;
        }
    }
    Some(is_evident(chances))
}
