//! The distributions that intervals and p-values come from.

use pairfit_numeric::normal;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, StudentsT};

/// The distribution of (estimate - truth)/se: Student's t, or the normal, times a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The degrees of freedom; `None` for the normal.
    pub df: Option<f64>,
    /// The factor, for a standard error that is known to be too small.
    pub widening: f64,
    /// The most that the true standard error can be, as a multiple of the estimate, if it is bounded.
    pub ceiling: Option<f64>,
    /// What intervals alone are divided by, for a standard error that is known to be too large.
    pub narrowing: Option<f64>,
}

impl Reference {
    /// The standard normal.
    pub const NORMAL: Self = Self { df: None, widening: 1.0, ceiling: None, narrowing: None };

    fn t(self) -> Option<StudentsT> {
        self.df.filter(|&df| df < 1e5).and_then(|df| StudentsT::new(0.0, 1.0, df).ok())
    }

    /// The standard errors on each side of an estimate in an interval of the given coverage.
    pub fn multiplier(self, level: f64) -> f64 {
        self.beyond(1.0 - level) / self.narrowing.unwrap_or(1.0)
    }

    /// The standard errors by which an estimate is wrong, either way, with the given chance.
    pub fn beyond(self, chance: f64) -> f64 {
        let z = -normal::quantile(chance / 2.0);
        let own = self.widening * self.t().map_or(z, |t| -t.inverse_cdf(chance / 2.0));
        self.ceiling.map_or(own, |ceiling| own.min(ceiling * z))
    }

    /// The distribution that makes both of two corrections.
    pub fn and(self, other: Self) -> Self {
        let df = [self.df, other.df].into_iter().flatten().reduce(f64::min);
        if other == Self::NORMAL {
            self
        } else {
            Self { df, widening: self.widening.max(other.widening), ..Self::NORMAL }
        }
    }

    /// The two-sided p-value of z = estimate/se.
    pub fn p_value(self, z: f64) -> f64 {
        if z.is_nan() {
            return z;
        }
        let x = -z.abs() / self.widening;
        let own = 2.0 * self.t().map_or_else(|| normal::cdf(x), |t| t.cdf(x));
        self.ceiling.map_or(own, |ceiling| own.min(2.0 * normal::cdf(-z.abs() / ceiling)))
    }

    /// The p-value of a Wald statistic on several parameters.
    fn joint_p_value(self, statistic: f64, parameters: usize) -> f64 {
        let (widened, k) = (statistic / self.widening.powi(2), parameters as f64);
        let own = match self.df.filter(|&df| df < 1e5).and_then(|df| FisherSnedecor::new(k, df).ok()) {
            Some(f) if widened.is_finite() => f.sf(widened / k),
            _ => chi_squared_tail(widened, k),
        };
        self.ceiling.map_or(own, |ceiling| own.min(chi_squared_tail(statistic / ceiling.powi(2), k)))
    }
}

/// The distributions for a fit's coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct References {
    /// For abilities, and terms that describe players.
    pub players: Reference,
    /// For the rest.
    pub others: Reference,
    /// The number of clusters, if the covariance is estimated from them.
    pub clusters: Option<f64>,
}

impl References {
    /// The normal throughout.
    pub const NORMAL: Self = Self { players: Reference::NORMAL, others: Reference::NORMAL, clusters: None };

    /// Whether what was read from a file can be computed with.
    pub(crate) fn is_sound(self) -> bool {
        [self.players, self.others]
            .iter()
            .flat_map(|reference| reference.df)
            .chain(self.clusters)
            .all(|df| df >= 0.5)
    }

    /// The one for a term.
    pub fn of(self, describes_players: bool) -> Reference {
        if describes_players { self.players } else { self.others }
    }

    /// The p-value of a Wald statistic on several parameters. A covariance from G clusters makes it Hotelling's T²,
    /// which matters long before G is small for one parameter.
    pub(crate) fn joint_p_value(self, reference: Reference, statistic: f64, parameters: usize) -> f64 {
        let own = reference.joint_p_value(statistic, parameters);
        let Some(clusters) = self.clusters.filter(|_| parameters > 1) else { return own };
        let df = self.others.df.unwrap_or(clusters - 1.0);
        let left = (df + 1.0 - parameters as f64).max(1.0);
        own.max(Reference { df: Some(left), ..self.others }.joint_p_value(statistic * left / df, parameters))
    }
}

/// P(χ² ≥ x). With no degrees of freedom, χ² is 0.
pub fn chi_squared_tail(x: f64, df: f64) -> f64 {
    match ChiSquared::new(df) {
        Ok(distribution) if x > 0.0 => distribution.sf(x),
        _ => f64::from(x <= 0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_quantiles_of_t_are_those_of_r() {
        for (df, chance, expected) in [
            (4.0, 0.05, 2.77644511),
            (30.0, 2e-9, 8.4458628),
            (9e4, 0.05, 1.95999034),
            (9e4, 2e-12, 7.03547041),
        ] {
            let t = Reference { df: Some(df), ..Reference::NORMAL };
            assert!((t.beyond(chance) - expected).abs() < 1e-5, "{df} {chance}: {}", t.beyond(chance));
            assert!((t.p_value(expected) / chance - 1.0).abs() < 1e-4);
        }
    }
}
