//! The directions in which many players' abilities are uncertain together, found by Lanczos's method from products
//! with their precision S.

use pairfit_contests::Result;
use pairfit_numeric::LinearOperator;
use pairfit_numeric::vector::{add_scaled, dot};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::covariance::singular;
use crate::Model;
use crate::design::Role;
use crate::replicates::random;
use crate::solve::{Information, Solver};

/// The cells that the solves of each stage may visit between them, for each of their iterations.
pub(super) const WORK: usize = 1_000_000_000;
/// There may always be this many modes.
pub(super) const FEW: usize = 24;
/// The most numbers that more of them may hold.
const MODE_SPACE: usize = 50_000_000;

/// The columns of L, with LᵀSL = I. Groups that never meet are independent, so one vector holds a mode of each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Modes {
    /// The group of each parameter.
    group: Vec<u32>,
    groups: usize,
    pub vectors: Vec<Vec<f64>>,
}

pub(super) fn solve(
    model: &Model<'_>,
    information: &Information<'_>,
    side: &[f64],
    tolerance: f64,
) -> Result<Vec<f64>> {
    let x = Solver::Iterative.solve(information, side, tolerance);
    model.monitor.step();
    model.monitor.check()?;
    x.ok_or_else(singular)
}

pub(super) fn product(information: &Information<'_>, x: &[f64]) -> Vec<f64> {
    let mut out = vec![0.0; x.len()];
    information.apply(x, &mut out);
    out
}

impl Modes {
    /// The most modes that are worth their time and memory.
    pub fn most(information: &Information<'_>) -> usize {
        (WORK / information.design.cells).min(MODE_SPACE / information.size()).clamp(FEW, 200)
    }

    /// Finds modes until several in a row add little to any variance. Also returns the diagonal of LLᵀS.
    pub fn find(model: &Model<'_>, information: &Information<'_>, most: usize) -> Result<(Self, Vec<f64>)> {
        let (p, diagonal, mut rng) = (information.size(), information.diagonal(), random(0, 0, 0));
        let mut group = vec![0; p];
        for j in model.coding.parameters(Role::is_per_player) {
            group[j] = model.forest.group[model.coding.block_of(j).player(j)];
        }
        let mut modes = Self { group, groups: model.forest.sizes.len(), vectors: Vec::new() };
        let (mut overlap, mut explained, mut idle) = (vec![0.0; p], vec![1.0; p], 0);
        // The first mode is each group's mean, which contrasts leave out.
        let mut side = vec![1.0; p];
        while idle < 4 && modes.vectors.len() < most {
            information.penalty.clear_pinned(&mut side);
            let known = modes.dots(&side, &modes.times(&side));
            let mut mode = modes.solve_rest(model, information, &side, 1e-6)?;
            let repeated = modes.times(&product(information, &mode));
            add_scaled(&mut mode, -1.0, &repeated);
            let image = product(information, &mode);
            let (squares, mut gain) = (modes.dots(&mode, &image), 0f64);
            for (j, &g) in modes.group.iter().enumerate() {
                // A small group runs out of modes, and then has only rounding left.
                let square = squares[g as usize];
                let scale = if square > 1e-12 * known[g as usize] { square.sqrt().recip() } else { 0.0 };
                mode[j] *= scale;
                overlap[j] += mode[j] * image[j] * scale;
                let share = mode[j] * mode[j] * diagonal[j];
                explained[j] += share;
                gain = gain.max(share / explained[j]);
                // Noise lets in modes that the last one has nothing of.
                let noise = (diagonal[j] / model.forest.sizes[g as usize] as f64).sqrt();
                side[j] = diagonal[j] * mode[j] + noise * rng.random_range(-0.3..0.3);
            }
            idle = if gain < 0.01 { idle + 1 } else { 0 };
            modes.vectors.push(mode);
        }
        Ok((modes, overlap))
    }

    /// Whether what was read from a file suits `order` parameters.
    pub fn is_sound(&self, order: usize) -> bool {
        self.vectors.iter().all(|vector| vector.len() == order)
            && (self.group.len() == order && self.groups <= order)
            && self.group.iter().all(|&g| (g as usize) < self.groups)
    }

    /// aᵀb within each group.
    fn dots(&self, a: &[f64], b: &[f64]) -> Vec<f64> {
        if self.groups == 1 {
            return vec![dot(a, b)];
        }
        let mut sums = vec![0.0; self.groups];
        self.group.iter().zip(a).zip(b).for_each(|((&g, a), b)| sums[g as usize] += a * b);
        sums
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        if self.group[i] == self.group[j] {
            self.vectors.iter().map(|mode| mode[i] * mode[j]).sum()
        } else {
            0.0
        }
    }

    /// LLᵀv.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; v.len()];
        for mode in &self.vectors {
            let sums = self.dots(mode, v);
            out.iter_mut().zip(mode).zip(&self.group).for_each(|((out, x), &g)| *out += x * sums[g as usize]);
        }
        out
    }

    /// (S⁻¹ - LLᵀ) side. Without the modes the solve is quicker.
    pub fn solve_rest(
        &self,
        model: &Model<'_>,
        information: &Information<'_>,
        side: &[f64],
        tolerance: f64,
    ) -> Result<Vec<f64>> {
        let mut rest = side.to_vec();
        add_scaled(&mut rest, -1.0, &product(information, &self.times(side)));
        solve(model, information, &rest, tolerance)
    }
}
