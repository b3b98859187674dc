//! Products with the design, on one chunk of cells.

use std::ops::Range;

use multiversion::multiversion;
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::{add_scaled, dot};

use super::{Design, Index, Value};
use crate::lanes::{LANES, Lane, ZERO, packed};

/// The design's slots, for a run of at most [`LANES`] cells.
pub(crate) struct Chunk<'a> {
    design: &'a Design,
    pub cells: Range<usize>,
    /// The multipliers of those slots that do not store one for each cell.
    computed: Vec<Lane>,
}

/// Two parameters that meet in a cell.
pub(crate) struct Link {
    /// The cell's place in the chunk.
    pub cell: usize,
    pub parameters: [usize; 2],
    /// The packed place of their predictors.
    pub predictors: usize,
    /// The product of their multipliers.
    pub product: f64,
    /// What the cell adds to their entry of XᵀWX.
    pub entry: f64,
}

#[derive(Clone, Copy)]
enum Indices<'a> {
    Fixed(usize),
    ByCell(&'a [u32]),
}

#[derive(Clone, Copy)]
struct SlotView<'a> {
    predictor: usize,
    indices: Indices<'a>,
    values: &'a [f64],
}

impl<'a> Chunk<'a> {
    pub fn new(design: &'a Design) -> Self {
        let fill = |value: &Value| if let Value::Constant(value) = value { [*value; LANES] } else { ZERO };
        Self { design, cells: 0..0, computed: design.slots.iter().map(|slot| fill(&slot.value)).collect() }
    }

    pub fn move_to(&mut self, cells: Range<usize>) {
        for (slot, lane) in self.design.slots.iter().zip(&mut self.computed) {
            if let Value::PlayerDifference(x) = &slot.value {
                let [first, second] = self.design.players.each_ref().map(|players| &players[cells.clone()]);
                for ((value, &i), &j) in lane.iter_mut().zip(first).zip(second) {
                    *value = x[i as usize] - x[j as usize];
                }
            }
        }
        self.cells = cells;
    }

    /// The chunk's place among all chunks.
    pub fn number(&self) -> usize {
        self.cells.start / LANES
    }

    #[inline(always)]
    fn slot(&self, s: usize) -> SlotView<'_> {
        let slot = &self.design.slots[s];
        let indices = match &slot.index {
            Index::Fixed(j) => Indices::Fixed(*j as usize),
            Index::ByCell(indices) => Indices::ByCell(&indices[self.cells.clone()]),
        };
        let values = match &slot.value {
            Value::ByCell(values) => &values[self.cells.clone()],
            _ => &self.computed[s][..self.cells.len()],
        };
        SlotView { predictor: slot.predictor, indices, values }
    }

    /// out = Xθ.
    pub fn apply(&self, theta: &[f64], out: &mut [Lane]) {
        apply(self, theta, out);
    }

    /// out = Xθ + offset.
    pub fn predict(&self, theta: &[f64], out: &mut [Lane]) {
        apply(self, theta, out);
        if let Some(offset) = &self.design.offset {
            add_scaled(&mut out[0], 1.0, &offset[self.cells.clone()]);
        }
    }

    /// sum += Xᵀv.
    pub fn add_transpose(&self, v: &[Lane], sum: &mut [f64]) {
        add_transpose(self, v, sum);
    }

    /// sum += XᵀWX, or only its diagonal when there is no layout.
    pub fn add_cross_product(&self, weights: &[Lane], layout: Option<&Layout>, sum: &mut [f64]) {
        add_cross_product(self, weights, layout, sum);
    }

    /// out += XΣXᵀ, cell by cell.
    pub fn propagate(&self, covariance: &impl Fn(usize, usize) -> f64, out: &mut [Lane]) {
        propagate(self, covariance, out);
    }

    /// Calls `visit` for each two slots that can both hold a parameter with a variance, once for each cell.
    #[inline(always)]
    pub fn for_each_link(&self, weights: &[Lane], variances: &[f64], mut visit: impl FnMut(Link)) {
        let varies = |slot: &SlotView<'_>| !matches!(slot.indices, Indices::Fixed(j) if variances[j] == 0.0);
        for s in 0..self.design.slots.len() {
            for t in 0..s {
                let (a, b) = (self.slot(s), self.slot(t));
                let predictors = packed(a.predictor, b.predictor);
                let Some(weight) = weights.get(predictors).filter(|_| varies(&a) && varies(&b)) else {
                    continue;
                };
                for_each_pair(
                    a.indices,
                    b.indices,
                    self.cells.len(),
                    #[inline(always)]
                    |cell, i, j| {
                        let product = if i == j { 0.0 } else { a.values[cell] * b.values[cell] };
                        visit(Link {
                            cell,
                            parameters: [i, j],
                            predictors,
                            product,
                            entry: weight[cell] * product,
                        });
                    },
                );
            }
        }
    }
}

#[multiversion(targets = "simd")]
fn apply(chunk: &Chunk<'_>, theta: &[f64], out: &mut [Lane]) {
    out.fill(ZERO);
    for s in 0..chunk.design.slots.len() {
        let SlotView { predictor, indices, values } = chunk.slot(s);
        match indices {
            Indices::Fixed(j) => add_scaled(&mut out[predictor], theta[j], values),
            Indices::ByCell(indices) => {
                for ((out, &j), value) in out[predictor].iter_mut().zip(indices).zip(values) {
                    *out += theta[j as usize] * value;
                }
            }
        }
    }
}

#[multiversion(targets = "simd")]
fn add_transpose(chunk: &Chunk<'_>, v: &[Lane], sum: &mut [f64]) {
    for s in 0..chunk.design.slots.len() {
        let SlotView { predictor, indices, values } = chunk.slot(s);
        let Some(v) = v.get(predictor) else { continue };
        match indices {
            Indices::Fixed(j) => sum[j] += dot(values, v),
            Indices::ByCell(indices) => {
                for ((v, &j), value) in v.iter().zip(indices).zip(values) {
                    sum[j as usize] += v * value;
                }
            }
        }
    }
}

/// Calls `visit` with each cell's place in the chunk and the parameters that two slots give it.
#[inline(always)]
fn for_each_pair(a: Indices<'_>, b: Indices<'_>, len: usize, mut visit: impl FnMut(usize, usize, usize)) {
    match (a, b) {
        (Indices::Fixed(i), Indices::Fixed(j)) => (0..len).for_each(|r| visit(r, i, j)),
        (Indices::Fixed(i), Indices::ByCell(js)) | (Indices::ByCell(js), Indices::Fixed(i)) => {
            for (r, &j) in js.iter().enumerate() {
                visit(r, i, j as usize);
            }
        }
        (Indices::ByCell(is), Indices::ByCell(js)) => {
            for (r, (&i, &j)) in is.iter().zip(js).enumerate() {
                visit(r, i as usize, j as usize);
            }
        }
    }
}

#[multiversion(targets = "simd")]
fn add_cross_product(chunk: &Chunk<'_>, weights: &[Lane], layout: Option<&Layout>, sum: &mut [f64]) {
    let len = chunk.cells.len();
    for s in 0..chunk.design.slots.len() {
        let a = chunk.slot(s);
        for t in 0..=s {
            let b = chunk.slot(t);
            let Some(weight) = weights.get(packed(a.predictor, b.predictor)) else { continue };
            let mut products = ZERO;
            for (((product, weight), a), b) in products.iter_mut().zip(weight).zip(a.values).zip(b.values) {
                *product = weight * a * b;
            }
            // Two slots that meet on one parameter contribute to its diagonal in both orders.
            let orders = |i: usize, j: usize| if i == j && s != t { 2.0 } else { 1.0 };
            match (a.indices, b.indices, layout) {
                (Indices::Fixed(i), Indices::Fixed(j), _) if layout.is_some() || i == j => {
                    sum[layout.map_or(i, |layout| layout.place(i, j))] +=
                        orders(i, j) * dot(&products, &[1.0; LANES]);
                }
                (Indices::ByCell(indices), _, Some(&Layout::Dense(n))) if s == t => {
                    scatter(indices, &products, n + 1, sum)
                }
                (Indices::ByCell(indices), _, None) if s == t => scatter(indices, &products, 1, sum),

                (Indices::Fixed(i), Indices::ByCell(indices), Some(&Layout::Dense(n)))
                    if (indices.iter().fold(0, |most, &j| j.max(most)) as usize) < i =>
                {
                    scatter(indices, &products, n, &mut sum[i..]);
                }
                (_, _, Some(&Layout::Dense(n))) => for_each_pair(a.indices, b.indices, len, |r, i, j| {
                    sum[i.max(j) + n * i.min(j)] += products[r] * orders(i, j);
                }),
                (Indices::ByCell(_), Indices::ByCell(_), Some(_))
                    if let Some(places) = chunk.design.places.get().filter(|_| s != t) =>
                {
                    let places = &places[packed(s, t)][chunk.cells.clone()];
                    for_each_pair(a.indices, b.indices, len, |r, i, j| {
                        sum[places[r] as usize] += products[r] * orders(i, j)
                    });
                }
                (_, _, Some(layout)) => for_each_pair(a.indices, b.indices, len, |r, i, j| {
                    sum[layout.place(i, j)] += products[r] * orders(i, j);
                }),
                (_, _, None) => for_each_pair(a.indices, b.indices, len, |r, i, j| {
                    if i == j {
                        sum[i] += products[r] * orders(i, j);
                    }
                }),
            }
        }
    }
}

/// Adds each value to `sum` at its index times `stride`.
#[inline(always)]
fn scatter(indices: &[u32], values: &Lane, stride: usize, sum: &mut [f64]) {
    for (&j, value) in indices.iter().zip(values) {
        sum[j as usize * stride] += value;
    }
}

#[multiversion(targets = "simd")]
fn propagate<F: Fn(usize, usize) -> f64>(chunk: &Chunk<'_>, covariance: &F, out: &mut [Lane]) {
    for s in 0..chunk.design.slots.len() {
        for t in 0..=s {
            let (a, b) = (chunk.slot(s), chunk.slot(t));
            let orders = if s != t && a.predictor == b.predictor { 2.0 } else { 1.0 };
            let out = &mut out[packed(a.predictor, b.predictor)];
            for_each_pair(a.indices, b.indices, chunk.cells.len(), |r, i, j| {
                out[r] += orders * a.values[r] * b.values[r] * covariance(i, j);
            });
        }
    }
}
