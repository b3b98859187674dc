//! Whether maximum likelihood estimates exist, decided from the data before any fit.
//!
//! They are infinite exactly when θ can move for ever in some direction without making any observed outcome less
//! likely. In such a direction every observed outcome keeps η between its two cut points; Davidson's model has
//! the same directions as the threshold model, with 2 ln ν for τ.

mod bounds;
mod cycles;
mod divergence;
mod separation;

use pairfit_contests::Contests;

pub(crate) use separation::Separation;

use crate::graph::{Adjacency, Forest, strong_components};
use crate::likelihood::Likelihood;
use bounds::Bounds;

/// Players whose abilities are infinite, by the reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InfinitePlayers {
    /// They won every contest.
    pub unbeaten: Vec<usize>,
    /// They lost every contest.
    pub winless: Vec<usize>,
    /// The rest.
    pub others: Vec<usize>,
}

impl InfinitePlayers {
    /// The players whom the graph of wins and ties leaves unbounded.
    pub fn find(model: &crate::Model<'_>) -> Self {
        let likelihood = model.likelihood();
        Self::new(&model.frame.contests, likelihood.counts, outside_core(&likelihood, &model.forest))
    }

    /// Sorts some players by their records, each kind in order of name.
    pub(crate) fn new(contests: &Contests, counts: &[Vec<f64>], mut players: Vec<usize>) -> Self {
        let mut records = vec![(true, true); contests.players.len()];
        let bounds = Bounds::new(counts);
        for bound in bounds.all() {
            let (ahead, behind) = bound.players([&contests.player1, &contests.player2]);
            (records[ahead].1, records[behind].0) = (false, false);
        }
        players.sort_unstable_by_key(|&i| &contests.players[i]);
        players.dedup();
        let mut sorted = Self::default();
        for i in players {
            match records[i] {
                (true, _) => sorted.unbeaten.push(i),
                (_, true) => sorted.winless.push(i),
                _ => sorted.others.push(i),
            }
        }
        sorted
    }
}

/// The players outside the core of their group: the largest set in which wins and ties lead from each player to
/// every other. Nothing bounds their distance from it.
pub(crate) fn outside_core(likelihood: &Likelihood<'_>, forest: &Forest) -> Vec<usize> {
    let all = Bounds::new(likelihood.counts);
    match all.sample(forest.group.len()).map(|sample| outside_core_of(likelihood, forest, sample)) {
        Some(players) if players.is_empty() => players,
        _ => outside_core_of(likelihood, forest, all),
    }
}

fn outside_core_of(likelihood: &Likelihood<'_>, forest: &Forest, bounds: Bounds<'_>) -> Vec<usize> {
    let n = forest.group.len();
    let players = likelihood.design.players.each_ref().map(|players| &players[..]);
    let beat = Adjacency::new(n, |add| {
        bounds.all().map(|bound| bound.players(players)).for_each(|(i, j)| add(i as u32, j as u32));
    });
    let component = strong_components(&beat);
    let mut sizes = vec![0; n];
    component.iter().for_each(|&c| sizes[c as usize] += 1);
    // A group has no core when two components share the greatest size.
    let mut cores: Vec<(usize, Option<u32>)> = vec![(0, None); forest.sizes.len()];
    for (c, &size) in sizes.iter().enumerate() {
        let core = &mut cores[forest.group[c] as usize];
        if size >= core.0 && size > 0 {
            *core = (size, (size > core.0).then_some(c as u32));
        }
    }
    (0..n).filter(|&i| cores[forest.group[i] as usize].1 != Some(component[i])).collect()
}

/// The parameters that are infinite on their own: raising or lowering one never goes against an outcome.
pub(crate) fn one_sided(likelihood: &Likelihood<'_>, candidates: &[usize]) -> Vec<usize> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut signs = vec![(false, false); likelihood.design.parameters];
    for bound in Bounds::new(likelihood.counts).all() {
        for (j, x) in likelihood.design.row(bound.cell(), 0) {
            signs[j] = (signs[j].0 || bound.sign() * x > 0.0, signs[j].1 || bound.sign() * x < 0.0);
        }
    }
    candidates.iter().copied().filter(|&j| signs[j].0 != signs[j].1).collect()
}
