//! A check on approximate variances, which miss whatever a league or another tight group is uncertain of together.
//!
//! The slope in a standard deviation needs only their sum. For random signs z, that is the mean of zᵀΣz (Hutchinson,
//! 1989), which takes one iterative solve.

use pairfit_numeric::vector::{dot, mean_and_variance};
use rand::RngExt;

use super::Component;
use crate::replicates::random;
use crate::solve::{Information, Solver};

const PROBES: u64 = 8;
/// An error in the slope is left alone if it moves the estimate by less than this many standard errors.
const NEGLIGIBLE: f64 = 0.2;

impl Component {
    /// What Σ var(u)/s² exceeds `believed` by, or 0 if that is negligible or might be chance.
    pub(super) fn missed(&self, information: &Information<'_>, theta: &[f64], believed: f64) -> f64 {
        let penalty = information.penalty;
        // At its root, the slope's standard error is at least this.
        let error = self.spread(penalty, theta) * (2.0 / self.parameters.len() as f64).sqrt();
        let mut excesses = Vec::new();
        for probe in 0..PROBES {
            let (mut rng, mut signs) = (random(3, probe, 0), vec![0.0; theta.len()]);
            for &j in &self.parameters {
                signs[j] = penalty.precision[j].sqrt() * if rng.random() { 1.0 } else { -1.0 };
            }
            let Some(solution) = Solver::Iterative.solve(information, &signs, 3e-3) else { return 0.0 };
            excesses.push(dot(&signs, &solution) - believed);
            if excesses.iter().sum::<f64>().abs() < NEGLIGIBLE * error * excesses.len() as f64 {
                return 0.0;
            }
        }
        let (mean, variance) = mean_and_variance(&excesses);
        if mean * mean > 9.0 * variance / PROBES as f64 { mean } else { 0.0 }
    }
}
