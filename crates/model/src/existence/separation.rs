//! The search for a direction in which the likelihood never falls, by linear programming.
//!
//! The programme has a variable only for the covariates and tie parameters, and starts with no demands. Each
//! answer is checked against the data, which adds demands that it breaks, until the answer is zero or breaks none.
//! Abilities never enter it: a cycle of players adds up to a demand that is free of them.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use pairfit_contests::Result;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::bounds::{Bound, Bounds};
use super::cycles::Cycles;
use super::divergence::divergence;
use crate::likelihood::Likelihood;
use crate::solve::Penalty;

/// Beyond this many variables, Newton's method is quicker. With abilities, each round finds only a cycle or two.
const MOST_VARIABLES: usize = 100;
const MOST_WITH_CYCLES: usize = 30;
/// A demand is met if it fails by less than this share of the size of its terms.
const TOLERANCE: f64 = 1e-9;
/// How many bounds to look through for broken ones before making do with those found.
const BATCH: u32 = 2048;

/// Σ x θ ≥ 0, in (parameter, x) pairs.
type Demand = Vec<(usize, f64)>;

/// The search, which remembers the demands that it has found.
pub(crate) struct Separation<'a> {
    likelihood: Likelihood<'a>,
    pins: Penalty,
    bounds: Bounds<'a>,
    /// The players, whose abilities are the first parameters and may move too; 0 if they may not.
    players: usize,
    /// The search for cycles among a sample of the bounds, and among them all.
    cycles: [Option<Cycles<'a>>; 2],
    demands: Vec<Demand>,
    next_bound: u32,
}

impl<'a> Separation<'a> {
    /// With `players` above 0, wins and ties must lead from each player to every other in its group.
    pub fn new(likelihood: Likelihood<'a>, pins: Penalty, players: usize) -> Self {
        let design = likelihood.design;
        // Cut points stay in order.
        let size =
            |k: usize, sign: f64| design.row(0, k).filter(move |_| k > 0).map(move |(j, x)| (j, sign * x));
        let demands = (1..=(likelihood.counts.len() - 1) / 2)
            .map(|k| size(k, 1.0).chain(size(k - 1, -1.0)).collect())
            .collect();
        Self {
            likelihood,
            pins,
            bounds: Bounds::new(likelihood.counts),
            players,
            cycles: [None, None],
            demands,
            next_bound: 0,
        }
    }

    /// The parameters that move in some such direction, if `free` allows one. Their columns must be independent.
    pub fn moving(&mut self, free: &[usize]) -> Result<Option<Vec<usize>>> {
        if free.is_empty() {
            return Ok(None);
        }
        let few = free.len() <= if self.players > 0 { MOST_WITH_CYCLES } else { MOST_VARIABLES };
        let (direction, least) = match few.then(|| self.programme(free)).flatten() {
            Some(direction) => (direction, 1e-7),
            None => {
                let penalty = self.pins.only((0..self.players).chain(free.iter().copied()));
                (divergence(&self.likelihood, &penalty)?, 1e-4)
            }
        };
        let moving: Vec<usize> = free.iter().copied().filter(|&j| direction[j].abs() > least).collect();
        Ok(Some(moving).filter(|moving| !moving.is_empty()))
    }

    /// Such a direction, or zero if there is none. Gives nothing if the programme cannot tell.
    fn programme(&mut self, free: &[usize]) -> Option<Vec<f64>> {
        let zero = vec![0.0; self.likelihood.design.parameters];
        // Any direction has a positive product with an arbitrary vector, or with its negative.
        for sign in [1.0, -1.0] {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
            let mut problem = Problem::new(OptimizationDirection::Maximize);
            let variables: BTreeMap<usize, Variable> = free
                .iter()
                .map(|&j| (j, problem.add_var(sign * rng.random_range(1.0..2.0), (-1.0, 1.0))))
                .collect();
            let mut stated = 0;
            loop {
                for demand in &self.demands[stated..] {
                    state(&mut problem, &variables, demand);
                }
                stated = self.demands.len();
                let (solution, mut direction) = (problem.solve().ok()?.into_solution().ok()?, zero.clone());
                variables.iter().for_each(|(&j, &variable)| direction[j] = solution.var_value(variable));
                if free.iter().all(|&j| direction[j].abs() < 0.5) {
                    break;
                }
                let broken = self.broken(&direction, free.len());
                if broken.is_empty() {
                    return Some(direction);
                }
                // Demands that are met only to the programme's own tolerance can hide others.
                self.add(broken).then_some(())?;
            }
        }
        Some(zero)
    }

    /// The `wanted` parameters that move in any such direction, found until the rest allow none that moves one.
    pub fn all_moving(&mut self, free: &[usize], wanted: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        let (mut free, mut all) = (free.to_vec(), Vec::new());
        while let Some(mut moving) = self.moving(&free)? {
            moving.retain(|&j| wanted(j));
            if moving.is_empty() {
                break;
            }
            free.retain(|j| !moving.contains(j));
            all.extend(moving);
        }
        Ok(all)
    }

    /// Some sets of bounds whose sum the direction breaks.
    fn broken(&mut self, direction: &[f64], wanted: usize) -> Vec<Vec<Bound>> {
        let (design, bounds) = (self.likelihood.design, self.bounds);
        let terms = |bound: Bound| {
            bounds.row(design, bound).fold((0.0, 0.0), |(sum, size), (j, x)| {
                (sum + x * direction[j], size + if direction[j] == 0.0 { 0.0 } else { x.abs() })
            })
        };
        if self.players > 0 {
            let slack = |bound| terms(bound).0 + TOLERANCE * terms(bound).1.max(1e-3);
            let mut found = Vec::new();
            for (cycles, bounds) in self.cycles.iter_mut().zip([bounds.sample(self.players), Some(bounds)]) {
                if let Some(bounds) = bounds.filter(|_| found.is_empty()) {
                    found = cycles
                        .get_or_insert_with(|| Cycles::new(design, bounds, self.players))
                        .negative(slack);
                }
            }
            found.truncate(2 * wanted + 2);
            return found;
        }
        let mut found = Vec::new();
        for looked in 1..=bounds.end() {
            self.next_bound = (self.next_bound + 1) % bounds.end();
            if let Some(bound) = bounds.get(self.next_bound) {
                let (sum, size) = terms(bound);
                if sum < -TOLERANCE * size {
                    found.push((sum / size, bound));
                }
            }
            if looked >= BATCH && !found.is_empty() {
                break;
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().take(2 * wanted + 2).map(|(_, bound)| vec![bound]).collect()
    }

    /// Adds the sum of each set of bounds as a demand, and says whether any was new.
    fn add(&mut self, sets: Vec<Vec<Bound>>) -> bool {
        let before = self.demands.len();
        for mut set in sets {
            set.sort_unstable_by_key(|bound| bound.0);
            let mut sums: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
            for (j, x) in set.iter().flat_map(|&bound| self.bounds.row(self.likelihood.design, bound)) {
                let (sum, size) = sums.entry(j).or_default();
                (*sum, *size) = (*sum + x, *size + x.abs());
            }
            let demand: Demand = (sums.range(self.players..))
                .filter(|(_, (sum, size))| sum.abs() > 1e-12 * size)
                .map(|(&j, &(sum, _))| (j, sum))
                .collect();
            if !self.demands.contains(&demand) {
                self.demands.push(demand);
            }
        }
        self.demands.len() > before
    }
}

/// Puts a demand to the programme, scaled so that its tolerances suit.
fn state(problem: &mut Problem, variables: &BTreeMap<usize, Variable>, demand: &Demand) {
    let terms: Vec<(Variable, f64)> =
        demand.iter().filter_map(|(j, x)| Some((*variables.get(j)?, *x))).collect();
    let size = terms.iter().fold(0.0, |size, (_, x)| x.abs().max(size));
    if size > 0.0 {
        problem.add_constraint(
            terms.into_iter().map(|(variable, x)| (variable, x / size)),
            ComparisonOp::Ge,
            0.0,
        );
    }
}
