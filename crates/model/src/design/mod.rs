//! The design as an operator: from parameters θ to each cell's predictors, and back.
//!
//! A cell has K linear predictors. The first is η, the difference in ability; the others belong to the family,
//! such as ln ν. Each is a sum over a few *slots*, and a slot gives every cell one parameter and one multiplier.
//! A factor of any size takes two slots, one for each side, so no cells-by-parameters matrix is ever formed.

pub(crate) mod aliasing;
mod chunk;
mod coding;
mod extensions;
mod roles;
mod terms;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::passes;
use rayon::prelude::*;

pub(crate) use chunk::{Chunk, Link};
pub use coding::Coding;
pub use roles::{Block, Role};

use crate::lanes::{LANES, Lane, PerCell, ZERO, triangle};
use crate::solve::Coarse;

/// Which parameter a slot uses.
#[derive(Clone, Debug)]
pub(crate) enum Index {
    Fixed(u32),
    ByCell(Arc<[u32]>),
}

/// What a slot multiplies its parameter by.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Constant(f64),
    ByCell(Arc<[f64]>),
    /// A value for each player: player 1's less player 2's.
    PlayerDifference(Arc<[f64]>),
}

/// One addend of one predictor.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub predictor: usize,
    pub index: Index,
    pub value: Value,
}

/// A linear map X from parameters to the predictors of every cell, and an offset on η.
#[derive(Debug)]
pub struct Design {
    pub(crate) cells: usize,
    pub(crate) parameters: usize,
    pub(crate) predictors: usize,
    pub(crate) players: [Arc<[u32]>; 2],
    pub(crate) slots: Vec<Slot>,
    pub(crate) offset: Option<Vec<f64>>,
    /// The cheapest way to factorise XᵀWX, once it has been looked for; `None` if there is no affordable one.
    pub(crate) layout: OnceLock<Option<Layout>>,
    /// If that is sparse: each cell's place in it, for each two slots whose parameters both vary, in packed order.
    places: OnceLock<Vec<Vec<u32>>>,
    /// A coarse copy, once iterative solves have been seen to need one.
    pub(crate) coarse: OnceLock<Option<Box<Coarse>>>,
}

impl Index {
    #[inline]
    pub fn at(&self, cell: usize) -> usize {
        match self {
            Self::Fixed(j) => *j as usize,
            Self::ByCell(indices) => indices[cell] as usize,
        }
    }
}

impl Design {
    /// A design with one predictor and no slots yet.
    pub(crate) fn empty(cells: usize, players: [Arc<[u32]>; 2]) -> Self {
        Self {
            cells,
            parameters: 0,
            predictors: 1,
            players,
            slots: Vec::new(),
            offset: None,
            layout: OnceLock::new(),
            places: OnceLock::new(),
            coarse: OnceLock::new(),
        }
    }

    /// The length of θ.
    pub fn parameters(&self) -> usize {
        self.parameters
    }

    /// Rules out any factor of the information, as a great size does. The approximations that then stand in can be
    /// measured against exact values.
    pub fn forgo_factor(&mut self) {
        self.layout = OnceLock::from(None);
    }

    /// The design of some parameters alone, numbered in the order given, without the offset.
    pub(crate) fn only(&self, parameters: &[usize]) -> Self {
        let mut renumbered = vec![None; self.parameters];
        parameters.iter().zip(0..).for_each(|(&j, k)| renumbered[j] = Some(k));
        let mut design = Self::empty(self.cells, self.players.clone());
        for slot in &self.slots {
            let (index, value) = match &slot.index {
                Index::Fixed(j) => match renumbered[*j as usize] {
                    Some(k) => (Index::Fixed(k), slot.value.clone()),
                    None => continue,
                },
                Index::ByCell(indices) => {
                    let kept = |cell: usize| renumbered[indices[cell] as usize];
                    let Some(any) = (0..self.cells).find_map(kept) else { continue };
                    let value = if (0..self.cells).all(|cell| kept(cell).is_some()) {
                        slot.value.clone()
                    } else {
                        Value::ByCell(
                            (0..self.cells)
                                .map(|cell| kept(cell).map_or(0.0, |_| self.value(slot, cell)))
                                .collect(),
                        )
                    };
                    (Index::ByCell((0..self.cells).map(|cell| kept(cell).unwrap_or(any)).collect()), value)
                }
            };
            design.slots.push(Slot { predictor: slot.predictor, index, value });
        }
        (design.parameters, design.predictors) = (parameters.len(), self.predictors);
        design
    }

    #[inline]
    fn value(&self, slot: &Slot, cell: usize) -> f64 {
        match &slot.value {
            Value::Constant(value) => *value,
            Value::ByCell(values) => values[cell],
            Value::PlayerDifference(x) => {
                x[self.players[0][cell] as usize] - x[self.players[1][cell] as usize]
            }
        }
    }

    /// The parameters and multipliers that make one predictor of one cell.
    pub(crate) fn row(&self, cell: usize, predictor: usize) -> impl Iterator<Item = (usize, f64)> {
        let slots = self.slots.iter().filter(move |slot| slot.predictor == predictor);
        slots.map(move |slot| (slot.index.at(cell), self.value(slot, cell)))
    }

    /// Visits every chunk, on threads, and returns the sum of the `width` numbers that `visit` adds to its last
    /// argument. `visit` also gets scratch space, and its chunk's lanes of `out`.
    pub(crate) fn pass<S>(
        &self,
        width: usize,
        out: Option<&mut PerCell>,
        scratch: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Chunk<'_>, &mut [Lane], &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let (stride, mut rest) = out.map_or((0, &mut [][..]), |out| (out.width(), &mut out.lanes[..]));
        let jobs: Vec<(Range<usize>, &mut [Lane])> = passes::parts(self.cells, width)
            .into_iter()
            .map(|cells| {
                let (own, others) =
                    std::mem::take(&mut rest).split_at_mut(cells.len().div_ceil(LANES) * stride);
                rest = others;
                (cells, own)
            })
            .collect();
        passes::fold_jobs(jobs, width, |(cells, out), sum| {
            let (mut scratch, mut chunk) = (scratch(), Chunk::new(self));
            for (k, start) in cells.clone().step_by(LANES).enumerate() {
                chunk.move_to(start..cells.end.min(start + LANES));
                visit(&mut scratch, &chunk, &mut out[k * stride..][..stride], sum);
            }
        })
    }

    /// The parameter of each side in each cell, for the first term that gives every player one.
    pub(crate) fn sides(&self) -> Option<[&[u32]; 2]> {
        self.slots.windows(2).find_map(|pair| match pair {
            [
                Slot { index: Index::ByCell(first), value: Value::Constant(1.0), .. },
                Slot { index: Index::ByCell(second), value: Value::Constant(-1.0), .. },
            ] => Some([&first[..], second]),
            _ => None,
        })
    }

    /// The design in which parameter j has become `merged[j]`, without the offset.
    pub(crate) fn merged(&self, merged: &[u32]) -> Self {
        let merge = |slot: &Slot| {
            let index = match &slot.index {
                Index::Fixed(j) => Index::Fixed(merged[*j as usize]),
                Index::ByCell(indices) => {
                    Index::ByCell(indices.iter().map(|&j| merged[j as usize]).collect())
                }
            };
            Slot { index, ..slot.clone() }
        };
        Self {
            parameters: merged.iter().max().map_or(0, |&last| last as usize + 1),
            predictors: self.predictors,
            slots: self.slots.iter().map(merge).collect(),
            ..Self::empty(self.cells, self.players.clone())
        }
    }

    /// Lanes for the predictors of one chunk.
    pub(crate) fn lanes(&self) -> Vec<Lane> {
        vec![ZERO; self.predictors]
    }

    /// Xθ, without the offset.
    pub fn apply(&self, theta: &[f64]) -> PerCell {
        let mut out = PerCell::zeros(self.cells, self.predictors);
        self.pass(0, Some(&mut out), || (), |(), chunk, out, _| chunk.apply(theta, out));
        out
    }

    /// Every cell's predictors: Xθ and the offset.
    pub fn predict(&self, theta: &[f64]) -> PerCell {
        let mut out = PerCell::zeros(self.cells, self.predictors);
        self.pass(0, Some(&mut out), || (), |(), chunk, out, _| chunk.predict(theta, out));
        out
    }

    /// Xᵀv, where v has a number for each of the first few predictors.
    pub fn transpose(&self, v: &PerCell) -> Vec<f64> {
        self.pass(
            self.parameters,
            None,
            || (),
            |(), chunk, _, sum| chunk.add_transpose(v.chunk(chunk.number()), sum),
        )
    }

    /// XᵀWX in a dense layout or the design's own, where W has a symmetric matrix for each cell, over its first few predictors.
    pub(crate) fn cross_product(&self, weights: &PerCell, layout: &Layout) -> Vec<f64> {
        if matches!(layout, Layout::Sparse(_)) && self.places.get().is_none() {
            // Threads that wait on a lock could be given work that needs it.
            let _ = self.places.set(self.places_in(layout));
        }
        let add = |(): &mut (), chunk: &Chunk<'_>, _: &mut [Lane], sum: &mut [f64]| {
            chunk.add_cross_product(weights.chunk(chunk.number()), Some(layout), sum);
        };
        self.pass(layout.places(), None, || (), add)
    }

    fn places_in(&self, layout: &Layout) -> Vec<Vec<u32>> {
        let places = |(s, t): (usize, usize)| match (&self.slots[s].index, &self.slots[t].index) {
            (Index::ByCell(is), Index::ByCell(js)) if s != t => is
                .par_iter()
                .zip(&js[..])
                .map(|(&i, &j)| layout.place(i as usize, j as usize) as u32)
                .collect(),
            _ => Vec::new(),
        };
        (0..self.slots.len()).flat_map(|s| (0..=s).map(move |t| (s, t))).map(places).collect()
    }

    /// The diagonal of XᵀWX.
    pub(crate) fn cross_diagonal(&self, weights: &PerCell) -> Vec<f64> {
        let add = |(): &mut (), chunk: &Chunk<'_>, _: &mut [Lane], sum: &mut [f64]| {
            chunk.add_cross_product(weights.chunk(chunk.number()), None, sum);
        };
        self.pass(self.parameters, None, || (), add)
    }

    /// XΣXᵀ for each cell: the covariance of its predictors, when Σ is that of θ.
    pub(crate) fn propagate(&self, covariance: impl Fn(usize, usize) -> f64 + Sync) -> PerCell {
        let mut out = PerCell::zeros(self.cells, triangle(self.predictors));
        self.pass(0, Some(&mut out), || (), |(), chunk, out, _| chunk.propagate(&covariance, out));
        out
    }

    /// The vector that picks out parameter `j`.
    pub(crate) fn unit(&self, j: usize) -> Vec<f64> {
        let mut unit = vec![0.0; self.parameters];
        unit[j] = 1.0;
        unit
    }
}
