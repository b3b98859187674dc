//! Residuals and leverage for each cell, and their summaries for a player or a judge.
//!
//! A result is worth y, from 0 for player 1's worst to 1 for the best, with mean μ and variance V. For binary
//! outcomes the residuals are those of R's `glm`.

use pairfit_contests::Result;

use super::{moments, worth};
use crate::Model;
use crate::estimator::Estimate;
use crate::inference::Covariance;
use crate::lanes::packed;
use crate::likelihood::Curvature;

/// How one cell's results differ from the fit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Residual {
    /// The contests.
    pub size: f64,
    /// The mean of y.
    pub observed: f64,
    /// μ.
    pub fitted: f64,
    /// V.
    pub variance: f64,
    /// Σ (y - μ)² over the contests.
    pub squares: f64,
    /// The signed root of the cell's deviance.
    pub deviance: f64,
    /// The score in η.
    pub score: f64,
    /// The information about η.
    pub weight: f64,
}

impl Residual {
    /// The observed less the fitted value.
    pub fn response(&self) -> f64 {
        self.observed - self.fitted
    }

    /// The same, over its standard deviation.
    pub fn pearson(&self) -> f64 {
        self.response() * (self.size / self.variance).sqrt()
    }

    /// The same, on the scale of η.
    pub fn working(&self) -> f64 {
        self.score / self.weight
    }
}

/// Sums over the cells of one player or judge.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// The contests.
    pub size: f64,
    /// The information about η.
    pub weight: f64,
    score: f64,
    squares: f64,
    variance: f64,
    standardised: f64,
}

impl Summary {
    /// The summaries of `count` players or judges. Each list gives every cell's member, and the sign of its side.
    pub fn of(residuals: &[Residual], count: usize, members: &[(&[u32], f64)]) -> Vec<Self> {
        let mut sums = vec![Self::default(); count];
        for (cell, member, sign) in
            members.iter().flat_map(|&(of, sign)| residuals.iter().zip(of).map(move |(r, &i)| (r, i, sign)))
        {
            let sum = &mut sums[member as usize];
            sum.size += cell.size;
            sum.weight += cell.weight;
            sum.score += sign * cell.score;
            sum.squares += cell.squares;
            sum.variance += cell.size * cell.variance;
            sum.standardised += cell.squares / cell.variance;
        }
        sums
    }

    /// The weighted mean of the working residuals: how far the results alone would move a player's ability.
    pub fn residual(&self) -> f64 {
        self.score / self.weight
    }

    /// Σ (y - μ)²/Σ V, which is about 1 where the model holds.
    pub fn infit(&self) -> f64 {
        self.squares / self.variance
    }

    /// The mean of (y - μ)²/V, which single upsets move more.
    pub fn outfit(&self) -> f64 {
        self.standardised / self.size
    }
}

/// Every cell's residuals at θ.
pub fn residuals(model: &Model<'_>, theta: &[f64]) -> Vec<Residual> {
    let (likelihood, worth) = (model.likelihood(), worth(&model.response));
    let (chances, scores) = (likelihood.probabilities(theta), likelihood.scores(theta));
    let weights = likelihood.evaluate(theta, Curvature::Expected).weights;
    let (counts, levels) = (likelihood.counts, likelihood.counts.len());
    let residual = |r: usize| {
        let size: f64 = counts.iter().map(|level| level[r]).sum();
        let (fitted, variance) = moments(levels, |q| chances.at(r, q));
        let observed = moments(levels, |q| counts[q][r] / size).0;
        let terms = (0..levels).filter(|&q| counts[q][r] > 0.0);
        let deviance: f64 =
            terms.map(|q| 2.0 * counts[q][r] * (counts[q][r] / (size * chances.at(r, q))).ln()).sum();
        let results = model.frame.contests.counts.iter().zip(&worth);
        let squares: f64 = results.map(|(level, y)| level[r] * (y - fitted).powi(2)).sum();
        Residual {
            size,
            observed,
            fitted,
            variance,
            squares: squares * size / model.frame.contests.size(r),
            deviance: deviance.max(0.0).sqrt().copysign(observed - fitted),
            score: scores.at(r, 0),
            weight: weights.at(r, 0),
        }
    };
    (0..likelihood.design.cells).map(residual).collect()
}

/// Each cell's share of the parameters: tr(W XΣXᵀ), with the `model` covariance Σ.
pub fn leverages(model: &Model<'_>, fit: &Estimate) -> Result<Vec<f64>> {
    let (design, weights) = (&model.coding.design, &fit.optimum.at.weights);
    let (covariance, k) = (Covariance::model(model, fit)?.without_drift(), design.predictors);
    let m = design.propagate(|i, j| covariance.entry(i, j));
    let pairs = || (0..k).flat_map(|a| (0..k).map(move |b| packed(a, b)));
    Ok((0..design.cells).map(|r| pairs().map(|ab| m.at(r, ab) * weights.at(r, ab)).sum()).collect())
}
