//! What the differences between players say: confidence sets for ranks, and quasi-variances.
//!
//! A player's rank is at least one more than the number of players who are surely better, and at most the number
//! who are not surely worse (Mogstad and others, 2024). "Surely" holds for all of one player's differences at once
//! in the marginal set, and for all differences at once in the simultaneous set, by Šidák's inequality.

use pairfit_contests::Result;

use super::quasi::{self, QuasiError};
use super::{Abilities, Covariance, Loadings, Reference};

/// Every difference's variance is worked out for up to this many players.
const MOST_EXACT: usize = 1000;
/// Each of them takes a solve, so their number times that of the parameters is bounded too.
const MOST_SOLVED: usize = 50_000_000;
/// Beyond that, quasi-variances are checked against the differences from this many players.
const ANCHORS: usize = 8;
/// And they are rounded up to one of this many values, so that counting takes linear time.
const BINS: usize = 48;

/// The best and the worst rank that a player may have.
pub type RankSet = [usize; 2];

/// One entry for each player.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// The marginal and the simultaneous set.
    pub sets: Vec<[RankSet; 2]>,
    /// The quasi-variances; NaN where there is none.
    pub quasi_variances: Vec<f64>,
    /// Their error, unless the covariance is itself approximate.
    pub quasi_error: Option<QuasiError>,
}

/// The standard errors that a difference must exceed in each kind of set, among `n` players.
fn multipliers(reference: Reference, level: f64, n: usize) -> [f64; 2] {
    let others = n.max(2) as f64 - 1.0;
    [others, others * (others + 1.0) / 2.0].map(|tests| reference.beyond(-(level.ln() / tests).exp_m1()))
}

impl Ranks {
    /// Takes the sets of another fit, stretched to hold each player's rank in this one.
    pub fn borrow_sets(&mut self, other: Self, ranks: impl IntoIterator<Item = (usize, usize)>) {
        self.sets = other.sets;
        for (i, rank) in ranks {
            self.sets[i] = self.sets[i].map(|[best, worst]| [best.min(rank), worst.max(rank)]);
        }
    }

    /// The sets at a given coverage, from centred abilities and the covariance of `order` parameters.
    pub fn new(
        loadings: &Loadings,
        centred: &Abilities,
        (covariance, order): (&Covariance, usize),
        (reference, level): (Reference, f64),
        wants_quasi: bool,
    ) -> Result<Self> {
        let (values, players) = (&centred.values, loadings.groups.len());
        let mut out = Self {
            sets: vec![[[1; 2]; 2]; players],
            quasi_variances: vec![f64::NAN; players],
            quasi_error: None,
        };
        let mut sorted: Vec<usize> = (0..players).collect();
        sorted.sort_unstable_by(|&a, &b| {
            loadings.groups[a].cmp(&loadings.groups[b]).then(values[b].total_cmp(&values[a])).then(a.cmp(&b))
        });
        // Small groups are exact for as long as the work stays within that of one large one.
        let (mut budget, mut errors) = (MOST_EXACT.min(MOST_SOLVED / order.max(1)), Vec::new());
        for members in sorted.chunk_by(|&a, &b| loadings.groups[a] == loadings.groups[b]) {
            let (n, multipliers) = (members.len(), multipliers(reference, level, members.len()));
            let abilities: Vec<f64> = members.iter().map(|&i| values[i]).collect();
            let (sets, quasi) = if n <= budget {
                budget -= n;
                let v = differences(loadings, members, covariance, order)?;
                let quasi =
                    wants_quasi.then(|| quasi::fit(&v, n)).flatten().map(|(q, error)| (q, Some(error)));
                (exact_sets(&abilities, &v, multipliers), quasi)
            } else {
                let variances: Vec<f64> =
                    members.iter().map(|&i| centred.variances.as_ref().map_or(0.0, |all| all[i])).collect();
                let mean = variances.iter().sum::<f64>() / n as f64;
                let q: Vec<f64> =
                    variances.iter().map(|&v| quasi::least_squares(v, mean, n as f64)).collect();
                let error = (n > ANCHORS && members[0] == sorted[0])
                    .then(|| anchored_error(loadings, members, &q, covariance, order))
                    .transpose()?;
                // A difference's variance is never more than twice the sum of the two centred ones.
                let bounds: Vec<f64> = match error.filter(|error| error.pairs[0] > -0.25) {
                    Some(error) => q.iter().map(|q| q / (1.0 + error.pairs[0]).powi(2)).collect(),
                    None => variances.iter().map(|v| 2.0 * v).collect(),
                };
                let quasi =
                    (wants_quasi && n > 2).then(|| (q, error.filter(|_| !covariance.is_approximate())));
                (binned_sets(&abilities, &bounds, multipliers), quasi)
            };
            members.iter().zip(sets).for_each(|(&i, sets)| out.sets[i] = sets);
            if let Some((q, error)) = quasi {
                members.iter().zip(q).for_each(|(&i, q)| out.quasi_variances[i] = q);
                errors.extend(error);
            }
        }
        out.quasi_error = errors.into_iter().reduce(QuasiError::join);
        Ok(out)
    }
}

/// The variance of the difference between each two members, as a square.
fn differences(
    loadings: &Loadings,
    members: &[usize],
    covariance: &Covariance,
    order: usize,
) -> Result<Vec<f64>> {
    let (n, rows) = (members.len(), members.iter().map(|&i| loadings.rows.row(i)).collect());
    covariance.at_least(|covariance| {
        let c = &covariance.matrix(&rows, order);
        let variance = |i: usize, j: usize| (c[i + i * n] + c[j + j * n] - 2.0 * c[i + j * n]).max(0.0);
        Ok((0..n).flat_map(|j| (0..n).map(move |i| variance(i, j))).collect())
    })
}

fn anchored_error(
    loadings: &Loadings,
    members: &[usize],
    q: &[f64],
    covariance: &Covariance,
    order: usize,
) -> Result<QuasiError> {
    let places: Vec<usize> = (0..ANCHORS).map(|k| k * (members.len() - 1) / (ANCHORS - 1)).collect();
    let v = loadings.against(&places.iter().map(|&a| members[a]).collect::<Vec<_>>(), covariance, order)?;
    let pairs = places.iter().zip(v.chunks(loadings.groups.len())).flat_map(|(&a, v)| {
        (0..members.len()).filter(move |&b| b != a).map(move |b| (q[a] + q[b], v[members[b]]))
    });
    Ok(QuasiError::of_pairs(pairs))
}

fn exact_sets(abilities: &[f64], v: &[f64], multipliers: [f64; 2]) -> Vec<[RankSet; 2]> {
    let n = abilities.len();
    let set = |i: usize, multiplier: f64| {
        let (mut better, mut worse) = (0, 0);
        for (other, v) in abilities.iter().zip(&v[i * n..]) {
            let gap = other - abilities[i];
            let sure = gap * gap > multiplier * multiplier * v + 1e-18;
            (better, worse) =
                (better + usize::from(sure && gap > 0.0), worse + usize::from(sure && gap < 0.0));
        }
        [1 + better, n - worse]
    };
    (0..n).map(|i| multipliers.map(|multiplier| set(i, multiplier))).collect()
}

/// The sets when each difference has a variance of at most qᵢ + qⱼ. The abilities decrease.
fn binned_sets(abilities: &[f64], q: &[f64], multipliers: [f64; 2]) -> Vec<[RankSet; 2]> {
    let (n, most) = (q.len(), q.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    let least = q.iter().copied().fold(most, f64::min).max(1e-6 * most);
    let width = ((most / least).ln() / BINS as f64).max(0.02);
    let mut bins: Vec<(Vec<usize>, Vec<f64>)> = vec![Default::default(); BINS];
    for (i, q) in q.iter().enumerate() {
        let (members, values) = &mut bins[(((most / q.max(least)).ln() / width) as usize).min(BINS - 1)];
        members.push(i);
        values.push(abilities[i]);
    }
    let ceiling = |bin: usize| most * (-(bin as f64) * width).exp();
    let mut sets = vec![[[1, n]; 2]; n];
    for (a, (members, own)) in bins.iter().enumerate().filter(|(_, bin)| !bin.0.is_empty()) {
        let mut found = vec![[[1, n]; 2]; own.len()];
        for (b, (_, others)) in bins.iter().enumerate().filter(|(_, bin)| !bin.0.is_empty()) {
            for (kind, multiplier) in multipliers.iter().enumerate() {
                let (reach, mut better, mut not_worse) =
                    (multiplier * (ceiling(a) + ceiling(b)).sqrt() + 1e-9, 0, 0);
                for (found, ability) in found.iter_mut().zip(own) {
                    better += others[better..].iter().take_while(|&&other| other > ability + reach).count();
                    not_worse +=
                        others[not_worse..].iter().take_while(|&&other| other >= ability - reach).count();
                    found[kind] = [found[kind][0] + better, found[kind][1] - (others.len() - not_worse)];
                }
            }
        }
        members.iter().zip(found).for_each(|(&i, found)| sets[i] = found);
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binned_sets_hold_the_exact_ones_and_little_more() {
        let n = 400;
        let abilities: Vec<f64> = (0..n).map(|i| -0.02 * i as f64).collect();
        let q: Vec<f64> = (0..n).map(|i| 0.002 * 1.3f64.powi((i * 7 % 13) as i32)).collect();
        let v: Vec<f64> = (0..n * n).map(|k| q[k / n] + q[k % n]).collect();
        let (exact, binned) =
            (exact_sets(&abilities, &v, [3.0, 4.0]), binned_sets(&abilities, &q, [3.0, 4.0]));
        for (exact, binned) in exact.iter().flatten().zip(binned.iter().flatten()) {
            assert!(binned[0] <= exact[0] && exact[1] <= binned[1], "{exact:?} {binned:?}");
            assert!((binned[1] - binned[0]) as f64 <= 1.1 * (exact[1] - exact[0]) as f64 + 2.0);
        }
    }
}
