//! Leagues: sets of players who meet each other far more than anyone else, and so are uncertain together.
//!
//! Thousands of them are too many modes for Lanczos's method. But given everyone else, a league's level has the
//! variance 1/(1ᵀS1), where 1 marks its players, and that is most of what they share.

use pairfit_numeric::LinearOperator;
use pairfit_numeric::vector::dot;
use serde::{Deserialize, Serialize};

use super::modes::{Modes, product};
use crate::design::Chunk;
use crate::graph::Sets;
use crate::lanes::Lane;
use crate::solve::Information;

/// The draws by which leagues are recognised.
pub(super) const DRAWS: usize = 16;
/// Two opponents are in one league if their draws are correlated by more than this.
const TOGETHER: f32 = 0.75;
/// Chance leaves some out, so each then joins the league of most of its opponents, this many times over.
const VOTES: usize = 3;

/// A covariance that is constant within each league, and 0 between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leagues {
    of_parameter: Vec<u32>,
    shared: Vec<f64>,
}

/// Gives each player any label that most of its opponents have, by Boyer and Moore's vote.
fn follow_opponents(labels: &mut [u32], [first, second]: [&[u32]; 2]) {
    let mut votes: Vec<(u32, u32)> = labels.iter().map(|&label| (label, 1)).collect();
    for (i, j) in first.iter().zip(second).flat_map(|(&i, &j)| [(i, j), (j, i)]) {
        let ((leader, lead), label) = (&mut votes[i as usize], labels[j as usize]);
        *leader = if *lead == 0 { label } else { *leader };
        *lead = if *leader == label { *lead + 1 } else { *lead - 1 };
    }
    labels
        .iter_mut()
        .zip(votes)
        .filter(|(_, (_, lead))| *lead > 1)
        .for_each(|(label, (leader, _))| *label = leader);
}

impl Leagues {
    /// Finds leagues from draws of what each parameter has in common with its opponents. Also returns what
    /// they add to the part of each variance that needs no sampling, beside the diagonal `lean`.
    pub fn find(
        information: &Information<'_>,
        modes: &Modes,
        lean: &[f64],
        draws: &[[f32; DRAWS]],
    ) -> Option<(Self, Vec<f64>)> {
        let (design, diagonal, p) = (information.design, information.diagonal(), information.size());
        let ([first, second], mut sets) = (design.sides()?, Sets::new(p));
        let inner = |i: u32, j: u32| -> f32 {
            draws[i as usize].iter().zip(&draws[j as usize]).map(|(a, b)| a * b).sum()
        };
        for (&i, &j) in first.iter().zip(second) {
            if inner(i, j) > TOGETHER * (inner(i, i) * inner(j, j)).sqrt() {
                sets.join(i, j);
            }
        }
        let (mut of_parameter, count) = sets.numbered();
        (0..VOTES).for_each(|_| follow_opponents(&mut of_parameter, [first, second]));
        let mut leagues = Self { of_parameter, shared: vec![0.0; count] };

        let (of, all) = (&leagues.of_parameter, vec![1.0; p]);
        let mut rows = design.pass(
            p,
            None,
            || (),
            |(), chunk: &Chunk<'_>, _: &mut [Lane], sum: &mut [f64]| {
                chunk.for_each_link(information.weights.chunk(chunk.number()), &all, |link| {
                    let [i, j] = link.parameters;
                    if of[i] == of[j] {
                        (sum[i], sum[j]) = (sum[i] + link.entry, sum[j] + link.entry);
                    }
                });
            },
        );
        rows.iter_mut().zip(diagonal).for_each(|(row, own)| *row += own);
        let (together, apart) = (leagues.sums(&rows), leagues.sums(diagonal));
        // What the modes hold of each league's level, and of its covariance with each player.
        let (mut held, mut overlap) = (vec![0.0; count], vec![0.0; p]);
        for mode in &modes.vectors {
            let sums = leagues.sums(&product(information, mode));
            held.iter_mut().zip(&sums).for_each(|(held, sum)| *held += sum * sum);
            (0..p).for_each(|j| overlap[j] += mode[j] * sums[of[j] as usize]);
        }
        let share = |b: usize| match together[b] > 0.0 {
            true => ((1.0 - held[b] / together[b]) / together[b] - apart[b].recip()).max(0.0),
            false => 0.0,
        };
        leagues.shared = (0..count).map(share).collect();
        let known = |j: usize| {
            let (share, together) = (leagues.shared[of[j] as usize], together[of[j] as usize]);
            share * (2.0 * (1.0 - overlap[j] - lean[j] * rows[j]) - share * together)
        };
        let known = (0..p).map(known).collect();
        (dot(&leagues.shared, &leagues.shared) > 0.0).then_some((leagues, known))
    }

    /// Whether what was read from a file suits `order` parameters.
    pub fn is_sound(&self, order: usize) -> bool {
        self.of_parameter.len() == order
            && self.of_parameter.iter().all(|&b| (b as usize) < self.shared.len())
    }

    fn sums(&self, v: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.shared.len()];
        self.of_parameter.iter().zip(v).for_each(|(&b, v)| sums[b as usize] += v);
        sums
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        let league = self.of_parameter[i];
        if league == self.of_parameter[j] { self.shared[league as usize] } else { 0.0 }
    }

    /// out += this covariance times v.
    pub fn add_product(&self, v: &[f64], out: &mut [f64]) {
        let sums = self.sums(v);
        for (out, &b) in out.iter_mut().zip(&self.of_parameter) {
            *out += self.shared[b as usize] * sums[b as usize];
        }
    }
}
