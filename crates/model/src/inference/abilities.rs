//! The players' abilities as contrasts: about their group's mean, or against a reference player.

use pairfit_contests::Result;
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::{dot, mean_and_variance};
use serde::{Deserialize, Serialize};

use super::covariance::singular;
use super::{Covariance, Rows};
use crate::Model;
use crate::graph::group_means;

/// Each player's ability as a linear function of θ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loadings {
    /// A row for each player.
    pub rows: Rows,
    /// What offsets add to each player; empty if nothing.
    pub offsets: Vec<f64>,
    /// The group of each player, from 0, largest first.
    pub groups: Vec<u32>,
    /// The parameters that belong to no one player, through which alone groups are linked.
    pub shared: Vec<usize>,
}

/// Abilities, one for each player.
#[derive(Clone, Debug)]
pub struct Abilities {
    /// The contrasts.
    pub values: Vec<f64>,
    /// Their variances, if a covariance was given.
    pub variances: Option<Vec<f64>>,
}

impl Abilities {
    /// The share of the spread in centred abilities that is not error. Shrinkage has already taken the error out
    /// of the spread.
    pub fn reliability(&self, shrunk: bool) -> Option<f64> {
        let (error, spread) =
            (mean_and_variance(self.variances.as_ref()?).0, mean_and_variance(&self.values).1);
        Some(if shrunk { spread / (spread + error) } else { 1.0 - error / spread })
            .filter(|_| shrunk || spread > 1e-16)
    }
}

impl Loadings {
    /// A model's abilities, unless no term depends on the player alone.
    pub fn new(model: &Model<'_>) -> Option<Self> {
        let design = &model.coding.abilities;
        (!design.slots.is_empty() || design.offset.is_some()).then(|| Self {
            rows: (0..design.cells).map(|i| design.row(i, 0)).collect(),
            offsets: design.offset.clone().unwrap_or_default(),
            groups: model.forest.group.clone(),
            shared: model.coding.parameters(|role| !role.is_per_player()).collect(),
        })
    }

    /// The part of each ability that is due to some of the parameters, with or without the offsets.
    pub fn part(&self, wanted: impl Fn(usize) -> bool, offsets: bool) -> Self {
        let rows = (0..self.rows.count()).map(|i| self.rows.row(i).filter(|&(j, _)| wanted(j))).collect();
        Self { rows, offsets: if offsets { self.offsets.clone() } else { Vec::new() }, ..self.clone() }
    }

    /// The abilities, from an arbitrary origin in each group.
    pub fn values(&self, theta: &[f64]) -> Vec<f64> {
        let mut values = self.rows.apply(theta);
        values.iter_mut().zip(&self.offsets).for_each(|(value, offset)| *value += offset);
        values
    }

    fn group(&self, i: usize) -> usize {
        self.groups[i] as usize
    }

    /// The players in each group.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.groups.iter().max().map_or(0, |&last| last as usize + 1)];
        self.groups.iter().for_each(|&g| sizes[g as usize] += 1);
        sizes
    }

    /// The mean of one number for each player, group by group.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        group_means(&self.groups, &self.sizes(), values)
    }

    /// Abilities that sum to zero in each group.
    pub fn centred(&self, theta: &[f64], covariance: Option<&Covariance>) -> Result<Abilities> {
        let mut values = self.values(theta);
        let means = self.means(&values);
        values.iter_mut().enumerate().for_each(|(i, value)| *value -= means[self.group(i)]);
        let variances = |covariance: &Covariance| -> Result<Vec<f64>> {
            let with_mean = self.with_group_mean(covariance, theta.len())?;
            let (own, of_mean) = (covariance.within(&self.rows, 1, theta.len()), self.means(&with_mean));
            Ok((0..own.len())
                .map(|i| (own[i] - 2.0 * with_mean[i] + of_mean[self.group(i)]).max(0.0))
                .collect())
        };
        Ok(Abilities {
            values,
            variances: covariance.map(|covariance| covariance.at_least(variances)).transpose()?,
        })
    }

    /// Measures one player's group from that player.
    pub fn refer(
        &self,
        abilities: &mut Abilities,
        reference: usize,
        covariance: Option<&Covariance>,
        order: usize,
    ) -> Result<()> {
        let members = || (0..self.groups.len()).filter(|&i| self.groups[i] == self.groups[reference]);
        let origin = abilities.values[reference];
        members().for_each(|i| abilities.values[i] -= origin);
        if let (Some(variances), Some(covariance)) = (&mut abilities.variances, covariance) {
            let against = self.against(&[reference], covariance, order)?;
            members().for_each(|i| variances[i] = against[i]);
        }
        Ok(())
    }

    /// The variance of every ability's difference from each of a few players' in turn.
    pub(super) fn against(
        &self,
        players: &[usize],
        covariance: &Covariance,
        order: usize,
    ) -> Result<Vec<f64>> {
        covariance.at_least(|covariance| {
            let (own, mut out) = (covariance.within(&self.rows, 1, order), Vec::new());
            for &j in players {
                let shared = self.with_sum(covariance, order, |i| f64::from(i == j));
                let variance =
                    |i: usize| if i == j { 0.0 } else { (own[i] - 2.0 * shared[i] + own[j]).max(0.0) };
                out.extend((0..own.len()).map(variance));
            }
            Ok(out)
        })
    }

    /// The covariance of every ability with a weighted sum of them.
    fn with_sum(&self, covariance: &Covariance, order: usize, weights: impl Fn(usize) -> f64) -> Vec<f64> {
        self.rows.apply(&covariance.times(&self.rows.sum(weights, order)))
    }

    /// The covariance of each ability with the mean of its group.
    fn with_group_mean(&self, covariance: &Covariance, order: usize) -> Result<Vec<f64>> {
        let (sizes, players) = (self.sizes(), self.groups.len());
        let share = |i: usize| 1.0 / sizes[self.group(i)] as f64;
        let shared: Vec<usize> =
            self.shared.iter().copied().filter(|&j| covariance.entry(j, j) > 0.0).collect();
        if sizes.len() <= shared.len() + 1 || covariance.adjusted {
            let mut out = vec![0.0; players];
            for g in 0..sizes.len() {
                let with_mean =
                    self.with_sum(covariance, order, |i| f64::from(self.group(i) == g) * share(i));
                (0..players).filter(|&i| self.group(i) == g).for_each(|i| out[i] = with_mean[i]);
            }
            return Ok(out);
        }
        // But for the drift, groups are linked only through the shared parameters. So one product serves them all,
        // less what each ability has in common with the other groups' means through those.
        let mut covariance = covariance.clone();
        let (drift, covariance) = (std::mem::take(&mut covariance.drift.paths), &covariance);
        let mut out = self.with_sum(covariance, order, share);
        for path in drift.iter().map(|drift| self.rows.apply(drift)) {
            let means = self.means(&path);
            (0..players).for_each(|i| out[i] += path[i] * means[self.group(i)]);
        }
        let unit = |j: usize| -> Vec<f64> { (0..order).map(|k| f64::from(k == j)).collect() };
        let columns: Vec<Vec<f64>> = shared.iter().map(|&j| covariance.times(&unit(j))).collect();
        let block = columns.iter().flat_map(|column| shared.iter().map(|&j| column[j])).collect();
        let factor = Layout::Dense(shared.len()).factorise(block).ok_or_else(singular)?;
        let with_shared: Vec<Vec<f64>> = columns.iter().map(|column| self.rows.apply(column)).collect();
        let means: Vec<Vec<f64>> = with_shared.iter().map(|values| self.means(values)).collect();
        let totals: Vec<f64> = means.iter().map(|means| means.iter().sum()).collect();
        let mut others: Vec<f64> = (0..sizes.len())
            .flat_map(|g| means.iter().zip(&totals).map(move |(means, total)| total - means[g]))
            .collect();
        factor.solve(&mut others);
        for (i, out) in out.iter_mut().enumerate() {
            let own: Vec<f64> = with_shared.iter().map(|values| values[i]).collect();
            *out -= dot(&own, &others[self.group(i) * shared.len()..]);
        }
        Ok(out)
    }

    /// Whether what was read from a file can describe these numbers of players and parameters.
    pub(crate) fn is_sound(&self, players: usize, order: usize) -> bool {
        [self.rows.count(), self.groups.len()] == [players; 2]
            && self.rows.is_sound(order)
            && [0, players].contains(&self.offsets.len())
            && self.groups.iter().all(|&g| (g as usize) < players)
            && self.shared.iter().all(|&j| j < order)
    }
}
