//! The penalised information XᵀWX + P: assembled and factorised, or known only by its products.

use std::sync::OnceLock;

use multiversion::multiversion;
use pairfit_contests::Monitor;
use pairfit_numeric::LinearOperator;
use pairfit_numeric::cholesky::{Cholesky, Layout};

use super::Penalty;
use crate::design::{Design, Index, Slot};
use crate::lanes::{Lane, PerCell, ZERO, add_product, packed};

/// XᵀWX + P, with the rows and columns of pinned parameters replaced by those of the identity.
#[derive(Debug)]
pub struct Information<'a> {
    pub(crate) design: &'a Design,
    pub(crate) weights: &'a PerCell,
    pub(crate) penalty: &'a Penalty,
    monitor: &'a dyn Monitor,
    diagonal: OnceLock<Vec<f64>>,
    coarse_factor: OnceLock<Option<(Cholesky, Penalty)>>,
}

impl<'a> Information<'a> {
    /// The information with the given weights.
    pub fn new(design: &'a Design, weights: &'a PerCell, penalty: &'a Penalty) -> Self {
        Self {
            design,
            weights,
            penalty,
            monitor: &(),
            diagonal: OnceLock::new(),
            coarse_factor: OnceLock::new(),
        }
    }

    /// The same, with iterative solves that give up when the user asks to stop.
    pub(crate) fn watched_by(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// The same, for iterative solves alone, with the diagonal of a similar information as its preconditioner.
    pub(super) fn preconditioned_by(self, diagonal: OnceLock<Vec<f64>>) -> Self {
        Self { diagonal, ..self }
    }

    /// That diagonal, if it was needed.
    pub(super) fn into_diagonal(self) -> OnceLock<Vec<f64>> {
        self.diagonal
    }

    /// The factor, unless the information is not positive definite.
    pub fn factorise(&self, layout: &Layout) -> Option<Cholesky> {
        let mut matrix = self.design.cross_product(self.weights, layout);
        self.penalty
            .precision
            .iter()
            .enumerate()
            .for_each(|(j, precision)| matrix[layout.place(j, j)] += precision);
        layout.isolate(&mut matrix, |j| self.penalty.is_pinned(j), 1.0);
        layout.factorise(matrix)
    }

    /// The entries of the inverse that have a place in the layout; zero for pinned parameters.
    pub(crate) fn invert(&self, factor: &Cholesky) -> Vec<f64> {
        let mut inverse = factor.inverse();
        factor.layout().isolate(&mut inverse, |j| self.penalty.is_pinned(j), 0.0);
        inverse
    }

    pub(crate) fn diagonal(&self) -> &[f64] {
        self.diagonal.get_or_init(|| {
            let diagonal = self.design.cross_diagonal(self.weights).into_iter().zip(&self.penalty.precision);
            diagonal
                .map(|(entry, precision)| if precision.is_infinite() { 1.0 } else { entry + precision })
                .collect()
        })
    }
}

#[multiversion(targets = "simd")]
fn weigh(weights: &[Lane], v: &[Lane], out: &mut [Lane]) {
    for (a, out) in out.iter_mut().enumerate() {
        *out = ZERO;
        for (b, v) in v.iter().enumerate() {
            if let Some(weight) = weights.get(packed(a, b)) {
                add_product(out, weight, v);
            }
        }
    }
}

/// For vectors that are zero at the pinned parameters.
impl LinearOperator for Information<'_> {
    fn size(&self) -> usize {
        self.design.parameters
    }

    fn apply(&self, x: &[f64], out: &mut [f64]) {
        let is_held =
            |slot: &&Slot| matches!(slot.index, Index::Fixed(j) if self.penalty.is_pinned(j as usize));
        let moving = self.design.slots.iter().filter(|slot| !is_held(slot));
        let bare = self.design.sides().filter(|_| moving.map(|slot| slot.predictor).eq([0, 0]));
        for (x, out) in x.chunks(self.size()).zip(out.chunks_mut(self.size())) {
            let scratch = || (self.design.lanes(), self.design.lanes());
            let product =
                self.design.pass(self.size(), None, scratch, |(predictors, weighted), chunk, _, sum| {
                    // The largest fits have abilities alone, and one loop overlaps all their cache misses.
                    if let Some([first, second]) = bare {
                        let players = first[chunk.cells.clone()].iter().zip(&second[chunk.cells.clone()]);
                        for ((&i, &j), weight) in players.zip(&self.weights.chunk(chunk.number())[0]) {
                            let flow = weight * (x[i as usize] - x[j as usize]);
                            sum[i as usize] += flow;
                            sum[j as usize] -= flow;
                        }
                        return;
                    }
                    chunk.apply(x, predictors);
                    weigh(self.weights.chunk(chunk.number()), predictors, weighted);
                    chunk.add_transpose(weighted, sum);
                });
            for (j, out) in out.iter_mut().enumerate() {
                *out = if self.penalty.is_pinned(j) {
                    0.0
                } else {
                    product[j] + self.penalty.precision[j] * x[j]
                };
            }
        }
    }

    fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }

    fn precondition(&self, x: &[f64], out: &mut [f64]) {
        for ((out, x), diagonal) in out.iter_mut().zip(x).zip(self.diagonal().iter().cycle()) {
            *out = x / diagonal;
        }
        let Some(Some(coarse)) = self.design.coarse.get() else { return };
        if let Some(factor) = self.coarse_factor.get_or_init(|| coarse.factorise(self.weights, self.penalty))
        {
            x.chunks(self.size())
                .zip(out.chunks_mut(self.size()))
                .for_each(|(x, out)| coarse.add_solution(factor, x, out));
        }
    }
}
