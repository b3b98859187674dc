//! Whether players were matched by ability, as on a ladder.
//!
//! Shrinkage takes each ability to be unrelated to the opponents'. If instead opponents are near each other, it sees
//! only small differences, and flattens the whole ranking. The results then pull steadily against the fit along the
//! smoothest directions of the schedule, which is what is measured. Pairing by earlier results, as in a Swiss
//! tournament, does shrinkage no harm. It gives a pull too, but in a rough direction.

use pairfit_numeric::vector::dot;
use rand::RngExt;

use super::Estimate;
use crate::Model;
use crate::graph::group_means;
use crate::replicates::random;
use crate::solve::{Information, Solver};

/// Fewer players than this cannot be far apart in the schedule.
const FEWEST_PLAYERS: usize = 30;
/// A score is smoothed by this many steps of inverse iteration, and measured after each.
const SMOOTHINGS: usize = 4;
const TOLERANCE: f64 = 0.01;
const PROBES: u64 = 8;
/// The standard deviations by which the pull must exceed that of noise.
const EVIDENT: f64 = 4.0;
/// A direction is smooth if the results say at most this share of what they would if opponents were unrelated in it.
const SMOOTH: f64 = 0.12;

/// The variance that the results evidently call for along the schedule, over that which the fit allows the players in
/// all. Gives nothing if that is below 1.
pub(super) fn missed_variance(model: &Model<'_>, fit: &Estimate) -> Option<f64> {
    let (coding, forest, theta) = (&model.coding, &model.forest, &fit.optimum.theta);
    let players = coding.players()?.parameters.clone();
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
    let mut solve = |side: &[f64]| {
        let mut whole = vec![0.0; theta.len()];
        whole[players.clone()].copy_from_slice(side);
        Some(solve(&whole)?[players.clone()].to_vec())
    };
    let centred = |score: Vec<f64>| -> Vec<f64> {
        let means = group_means(&forest.group, &forest.sizes, &score);
        let share = |i: usize| {
            own[i] * means[forest.group[i] as usize] / of_groups[forest.group[i] as usize].max(1e-300)
        };
        (0..score.len()).map(|i| score[i] - share(i)).collect()
    };
    let weighted = |x: &[f64]| -> Vec<f64> { x.iter().zip(&own).map(|(x, own)| x * own).collect() };

    // At the fit, the score of the results balances that of the prior. For each direction that it smooths to: the square
    // of its z there, and the variance that it would add.
    let score = centred(theta[players.clone()].iter().map(|u| u / spread.sd.powi(2)).collect());
    let (mut side, mut pulls) = (weighted(&solve(&score)?), [(0.0, 0.0); SMOOTHINGS]);
    for pull in &mut pulls {
        let direction = solve(&side)?;
        let (slope, curvature) = (dot(&direction, &score), dot(&direction, &side));
        side = weighted(&direction);
        *pull = (slope * slope / curvature, (slope / curvature).powi(2) * dot(&direction, &side) / total);
    }
    let missed = |chances: [f64; SMOOTHINGS]| {
        let pulls = pulls.iter().zip(chances.map(|chance| chance.max(1.0)));
        let pulls = pulls.filter(|((square, variance), _)| *square < SMOOTH * variance * total);
        let evident =
            pulls.filter(|((square, _), chance)| *square > chance + EVIDENT * (2.0 * chance).sqrt());
        let ratios = evident
            .map(|((square, variance), chance)| variance * (1.0 - chance / square) / spread.sd.powi(2));
        ratios.reduce(f64::max).filter(|&ratio| ratio > 1.0)
    };
    // The squares that noise would give, from random signs in the players' own units.
    let mut chances = [0f64; SMOOTHINGS];
    for probe in 0..PROBES {
        missed(chances.map(|chance| chance - 3.0 * (2.0 * chance).sqrt()))?;
        let mut rng = random(4, probe, 0);
        let noise =
            centred(own.iter().map(|own| if rng.random() { own.sqrt() } else { -own.sqrt() }).collect());
        let mut side = noise.clone();
        for chance in &mut chances {
            let direction = solve(&side)?;
            side = weighted(&direction);
            *chance +=
                (dot(&direction, &noise).powi(2) / dot(&direction, &side) - *chance) / (probe + 1) as f64;
        }
    }
    missed(chances)
}
