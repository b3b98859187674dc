//! Drawing outcomes from a model.

use pairfit_contests::Contests;
use pairfit_numeric::normal;
use pairfit_numeric::vector::add_scaled;
use rand::RngExt;
use rand_distr::{Binomial, StandardNormal};

use crate::inference::shared_player::normal_cuts;
use crate::likelihood::Likelihood;
use crate::replicates::Random;

/// The distribution of every cell's outcomes.
///
/// Each contest has a standard normal error, u₁ - u₂ plus noise, which is cut into outcomes with the family's
/// probabilities. The u are the players' hidden effects, of variance σ². Under the probit link this is the
/// dependence model, and with σ² = 0 the contests are independent.
#[derive(Debug)]
pub struct Outcomes<'a> {
    contests: &'a Contests,
    /// For each level but the last: its upper cut point or, for independent contests, the chance of a better one.
    cuts: Vec<Vec<f64>>,
    sigma2: f64,
}

impl<'a> Outcomes<'a> {
    /// The distribution at θ, for as many contests in each cell as `contests` has, to the nearest whole number.
    pub fn new(likelihood: &Likelihood<'_>, theta: &[f64], contests: &'a Contests, sigma2: f64) -> Self {
        if sigma2 > 0.0 {
            return Self { contests, cuts: normal_cuts(likelihood, theta), sigma2 };
        }
        let mut cuts = likelihood.probabilities(theta).columns().split_off(1);
        for q in (1..cuts.len()).rev() {
            let (lower, upper) = cuts.split_at_mut(q);
            add_scaled(&mut lower[q - 1], 1.0, &upper[0]);
        }
        Self { contests, cuts, sigma2 }
    }

    /// One tournament's `counts[q][cell]`.
    pub fn draw(&self, rng: &mut Random) -> Vec<Vec<f64>> {
        let contests = self.contests;
        let hidden: Vec<f64> = contests
            .players
            .iter()
            .map(|_| self.sigma2.sqrt() * rng.sample::<f64, _>(StandardNormal))
            .collect();
        let noise = (1.0 - 2.0 * self.sigma2).sqrt();
        let mut counts = vec![vec![0.0; contests.cells()]; self.cuts.len() + 1];
        for cell in 0..contests.cells() {
            let shift = hidden[contests.player1[cell] as usize] - hidden[contests.player2[cell] as usize];
            let (mut left, mut beyond) = (contests.size(cell).round() as u64, 1.0);
            for (q, cuts) in self.cuts.iter().enumerate() {
                let above =
                    if self.sigma2 > 0.0 { normal::cdf((shift - cuts[cell]) / noise) } else { cuts[cell] };
                let better = binomial(left, above / beyond, rng);
                (counts[q][cell], left, beyond) = ((left - better) as f64, better, above);
            }
            counts[self.cuts.len()][cell] = left as f64;
        }
        counts
    }
}

/// Deals contests out to folds at random. Fractions of a contest stay together, in the fold `whole`.
pub fn deal(count: f64, folds: usize, whole: usize, rng: &mut Random) -> Vec<f64> {
    if count.fract() != 0.0 {
        return (0..folds).map(|fold| if fold == whole { count } else { 0.0 }).collect();
    }
    let mut left = count as u64;
    let share = |remaining: usize| {
        let dealt = binomial(left, 1.0 / remaining as f64, rng);
        left -= dealt;
        dealt as f64
    };
    (1..=folds).rev().map(share).collect()
}

/// The successes in `n` trials with chance `p`.
fn binomial(n: u64, p: f64, rng: &mut Random) -> u64 {
    match n {
        0 => 0,
        1 => u64::from(rng.random::<f64>() < p),
        _ => Binomial::new(n, p.clamp(0.0, 1.0)).map_or(0, |distribution| rng.sample(distribution)),
    }
}
