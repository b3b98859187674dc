//! What a factor of the information would give, approximated as if the links between parameters formed no cycle.
//!
//! That is Bethe's approximation. It is close on the well-mixed schedules whose factor is costly.

use multiversion::multiversion;
use pairfit_numeric::Anderson;
use pairfit_numeric::elementary::ln;
use pairfit_numeric::vector::{dot, largest};

use super::Information;
use crate::design::{Chunk, Link};
use crate::lanes::{LANES, Lane, PerCell, triangle};

const MOST_PASSES: usize = 50;

/// The parts of an inverse that the cells need.
pub(crate) struct Marginals {
    /// Each parameter's variance.
    pub variances: Vec<f64>,
    /// The covariance of each cell's predictors.
    pub of_cells: PerCell,
    /// ln det of the information.
    pub ln_determinant: f64,
}

impl Link {
    /// The covariance c of the two parameters, for which their 2 by 2 covariance has `entry` in its inverse.
    #[inline(always)]
    fn covariance(&self, variances: &[f64]) -> f64 {
        let both = variances[self.parameters[0]] * variances[self.parameters[1]];
        -2.0 * self.entry * both / (1.0 + (1.0 + 4.0 * self.entry * self.entry * both).sqrt())
    }
}

impl Information<'_> {
    /// Each parameter's variance, given all the others.
    fn conditional_variances(&self) -> Vec<f64> {
        let variance =
            |(j, entry): (usize, &f64)| if self.penalty.is_pinned(j) { 0.0 } else { entry.recip() };
        self.diagonal().iter().enumerate().map(variance).collect()
    }

    /// ln det, with each link counted as if it were the only one. It takes one pass.
    pub(crate) fn approximate_ln_determinant(&self) -> f64 {
        let variances = self.conditional_variances();
        let add = |(): &mut (), chunk: &Chunk<'_>, _: &mut [Lane], sum: &mut [f64]| {
            sum[0] += ln_links(chunk, self.weights.chunk(chunk.number()), &variances);
        };
        self.design.pass(1, None, || (), add)[0] + self.diagonal().iter().map(|entry| entry.ln()).sum::<f64>()
    }

    /// The marginals by Gaussian belief propagation, from any earlier variances. No cell may hold more than two
    /// parameters that are not pinned.
    ///
    /// The diagonal of (information · covariance) is 1, which gives each variance from the covariances of its links.
    pub(crate) fn beliefs(&self, earlier: &[f64], accuracy: f64) -> Marginals {
        let (design, least) = (self.design, self.conditional_variances());
        let mut variances = least.clone();
        variances
            .iter_mut()
            .zip(earlier)
            .filter(|(own, _)| **own > 0.0)
            .for_each(|(own, old)| *own = old.max(*own));
        let mut anderson = Anderson::new(3);
        for _ in 0..MOST_PASSES {
            let add = |(): &mut (), chunk: &Chunk<'_>, _: &mut [Lane], sum: &mut [f64]| {
                add_links(chunk, self.weights.chunk(chunk.number()), &variances, sum);
            };
            let links = design.pass(least.len(), None, || (), add);
            // The logarithm of each variance over its least.
            let excess = |(v, least): (&f64, &f64)| if *least > 0.0 { (v / least).ln() } else { 0.0 };
            let excess: Vec<f64> = variances.iter().zip(&least).map(excess).collect();
            let step: Vec<f64> = links.iter().zip(&excess).map(|(sum, old)| (-sum).ln_1p() - old).collect();
            let next = anderson.next(&excess, &step);
            variances =
                least.iter().zip(next).map(|(least, next)| least * next.clamp(0.0, 40.0).exp()).collect();
            if largest(&step) < accuracy {
                break;
            }
        }
        let mut of_cells = PerCell::zeros(design.cells, triangle(design.predictors));
        let add = |(): &mut (), chunk: &Chunk<'_>, out: &mut [Lane], sum: &mut [f64]| {
            chunk.propagate(&|i, j| if i == j { variances[i] } else { 0.0 }, out);
            sum[0] += add_covariances(chunk, self.weights.chunk(chunk.number()), &variances, out);
        };
        let links = design.pass(1, Some(&mut of_cells), || (), add)[0];
        // In this form the determinant is stationary in the variances, so their error hardly shows.
        let own = variances.iter().zip(&least).filter(|(_, least)| **least > 0.0);
        let ln_determinant = links + own.map(|(v, least)| v / least - 1.0 - v.ln()).sum::<f64>();
        Marginals { variances, of_cells, ln_determinant }
    }
}

#[inline(always)]
fn sum_of_logarithms(mut lane: Lane) -> f64 {
    for x in &mut lane {
        *x = ln(*x);
    }
    dot(&lane, &[1.0; LANES])
}

/// Σ ln(1 - ρ²), where ρ is a link's entry once the information is scaled to a unit diagonal.
#[multiversion(targets = "simd")]
fn ln_links(chunk: &Chunk<'_>, weights: &[Lane], variances: &[f64]) -> f64 {
    let mut product = [1.0; LANES];
    chunk.for_each_link(weights, variances, |Link { cell, parameters: [i, j], entry, .. }| {
        product[cell] *= 1.0 - entry * entry * variances[i] * variances[j];
    });
    sum_of_logarithms(product)
}

/// Adds each link's entry times its covariance to both its parameters.
#[multiversion(targets = "simd")]
fn add_links(chunk: &Chunk<'_>, weights: &[Lane], variances: &[f64], sum: &mut [f64]) {
    chunk.for_each_link(weights, variances, |link| {
        let share = link.entry * link.covariance(variances);
        link.parameters.into_iter().for_each(|j| sum[j] += share);
    });
}

/// Adds the links' covariances to their cells', and returns their part of the log-determinant.
#[multiversion(targets = "simd")]
fn add_covariances(chunk: &Chunk<'_>, weights: &[Lane], variances: &[f64], out: &mut [Lane]) -> f64 {
    let (mut trace, mut product) = (0.0, [1.0; LANES]);
    chunk.for_each_link(weights, variances, |link| {
        let (c, [i, j]) = (link.covariance(variances), link.parameters);
        out[link.predictors][link.cell] += 2.0 * link.product * c;
        trace += 2.0 * link.entry * c;
        product[link.cell] *= 1.0 - c * c / (variances[i] * variances[j]).max(1e-300);
    });
    trace - sum_of_logarithms(product)
}
