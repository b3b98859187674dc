//! The covariance of θ, in whichever form its size allows.

use std::sync::Arc;

use faer::{Accum, Mat, MatRef, Par};
use pairfit_contests::{Error, Result};
use pairfit_numeric::cholesky::{Cholesky, Layout};
use pairfit_numeric::vector::{add_scaled, dot};
use rayon::prelude::*;

use super::sampled::{MOST_COVARIATES, Sampled};
use super::{Drift, Rows};
use crate::Model;
use crate::estimator::Estimate;
use crate::lanes::triangle;
use crate::solve::{Information, Penalty, direct_layout};

/// The costliest inverse that is taken where sampling can stand in: that of about 6,000 players who all could have met.
const INVERSE_COST: f64 = 7.6e10;
/// A large fit's inverse may cost this much for each cell, as sampling does.
const SAMPLING_COST: f64 = 1e5;
/// Right-hand sides that are solved for at once.
const BATCH: usize = 32;

/// The covariance of θ. Pinned parameters have none.
#[derive(Clone, Debug)]
pub struct Covariance {
    pub(super) form: Arc<Form>,
    /// What is added to the form.
    pub(super) drift: Drift,
    /// Whether this is something other than the inverse of the information, so that groups may be correlated.
    pub(super) adjusted: bool,
    /// A covariance below whose variances none is reported.
    pub(super) floor: Option<Box<Covariance>>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// Every entry, in the dense layout of this order.
    Full(usize, Vec<f64>),
    /// The information's sparse factor, and the entries of the inverse that are in its pattern.
    Factored {
        factor: Cholesky,
        entries: Vec<f64>,
        pinned: Vec<usize>,
    },
    Sampled(Sampled),
}

pub(super) fn singular() -> Error {
    Error::model("the information matrix is singular, so there are no standard errors")
        .help("drop a term that nearly duplicates another, or pass --se none")
}

pub(super) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    let threads = if a.nrows() > 300 { Par::rayon(0) } else { Par::Seq };
    faer::linalg::matmul::matmul(&mut out, Accum::Replace, a, b, 1.0, threads);
    out
}

impl Form {
    /// The inverse of a factorised precision, whose pinned rows are those of the identity.
    pub fn inverse(factor: Cholesky, pinned: Vec<usize>) -> Self {
        let mut entries = factor.inverse();
        pinned.iter().for_each(|&j| entries[factor.layout().place(j, j)] = 0.0);
        match factor.layout() {
            Layout::Dense(order) => Self::Full(*order, entries),
            Layout::Sparse(_) => Self::Factored { factor, entries, pinned },
        }
    }

    fn entry(&self, i: usize, j: usize) -> Option<f64> {
        match self {
            Self::Full(order, entries) => Some(entries[Layout::Dense(*order).place(i, j)]),
            Self::Factored { factor, entries, .. } => Some(entries[factor.layout().find(i, j)?]),
            Self::Sampled(sampled) => Some(sampled.entry(i, j)),
        }
    }
}

impl Covariance {
    /// The inverse of the expected information, with any prior's precision added.
    pub fn model(model: &Model<'_>, estimate: &Estimate) -> Result<Self> {
        let design = &model.coding.design;
        let information = Information::new(design, &estimate.optimum.at.weights, &estimate.penalty);
        let covariates = model.coding.parameters(|role| !role.is_per_player()).count();
        let is_worth = |layout: &&Layout| {
            layout.cost() <= INVERSE_COST.max(SAMPLING_COST * design.cells as f64)
                || covariates > MOST_COVARIATES
        };
        let form = match direct_layout(design).filter(is_worth) {
            None => Form::Sampled(Sampled::new(model, &information)?),
            Some(layout) => {
                Form::inverse(information.factorise(layout).ok_or_else(singular)?, estimate.pinned())
            }
        };
        let mut drift = estimate.drift.clone();
        drift.paths.iter_mut().for_each(|drift| estimate.penalty.clear_pinned(drift));
        Ok(Self { form: Arc::new(form), drift, adjusted: false, floor: None })
    }

    /// A covariance with the given entries.
    pub fn from_fn(order: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut entries = vec![0.0; order * order];
        (0..order).for_each(|j| (j..order).for_each(|i| entries[i + j * order] = entry(i, j)));
        Self {
            form: Arc::new(Form::Full(order, entries)),
            drift: Drift::default(),
            adjusted: true,
            floor: None,
        }
    }

    /// The covariance at fixed standard deviations of the effects.
    pub(crate) fn without_drift(&self) -> Self {
        Self { drift: Drift::default(), ..self.clone() }
    }

    /// Every entry of that, as a square.
    pub(super) fn whole(&self, order: usize) -> Vec<f64> {
        self.without_drift().matrix(&(0..order).map(|j| [(j, 1.0)]).collect(), order)
    }

    /// Σ (J + P) Σ, where this is Σ, J is the covariance of the score and P is the precision of any prior.
    pub(crate) fn sandwich(&self, penalty: &Penalty, score: impl Fn(usize, usize) -> f64) -> Self {
        let order = penalty.precision.len();
        let prior =
            |i: usize, j: usize| if i != j || penalty.is_pinned(j) { 0.0 } else { penalty.precision[j] };
        let bread = self.whole(order);
        let bread = MatRef::from_column_major_slice(&bread, order, order);
        let half = product(bread, Mat::from_fn(order, order, |i, j| score(i, j) + prior(i, j)).as_ref());
        let whole = product(half.as_ref(), bread);
        Self { drift: self.drift.clone(), ..Self::from_fn(order, |i, j| whole[(i, j)]) }
    }

    /// This covariance, with the variances of another wherever those are larger.
    pub fn not_below(self, floor: &Self) -> Self {
        Self { floor: Some(Box::new(floor.clone())), ..self }
    }

    /// This covariance and its floor.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.floor.as_deref())
    }

    /// Some variances, each raised to its value under the floor.
    pub(crate) fn at_least(&self, variances: impl Fn(&Self) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
        let own = variances(self)?;
        let Some(floor) = &self.floor else { return Ok(own) };
        Ok(own.into_iter().zip(variances(floor)?).map(|(own, floor)| own.max(floor)).collect())
    }

    /// Whether the players' variances are Monte Carlo estimates.
    pub fn is_approximate(&self) -> bool {
        matches!(*self.form, Form::Sampled(_))
    }

    fn find(&self, i: usize, j: usize) -> Option<f64> {
        Some(self.form.entry(i, j)? + self.drift.entry(i, j))
    }

    /// The covariance of two parameters that occur in one cell, or of a parameter with itself.
    pub fn entry(&self, i: usize, j: usize) -> f64 {
        self.find(i, j).unwrap_or(f64::NAN)
    }

    /// The standard error of one parameter.
    pub fn error(&self, j: usize) -> f64 {
        self.layers().map(|layer| layer.entry(j, j)).fold(0.0, f64::max).sqrt()
    }

    /// Σv.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        self.times_each(v, v.len())
    }

    /// Σv for vectors of the given length, one after another.
    fn times_each(&self, vectors: &[f64], order: usize) -> Vec<f64> {
        let each = || vectors.chunks(order.max(1));
        let mut products: Vec<f64> = match &*self.form {
            Form::Full(_, entries) => each().flat_map(|v| symmetric_product(entries, v)).collect(),
            Form::Factored { factor, pinned, .. } => {
                let mut out = vectors.to_vec();
                out.chunks_mut(order).for_each(|v| pinned.iter().for_each(|&j| v[j] = 0.0));
                factor.solve(&mut out);
                out
            }
            Form::Sampled(sampled) => each().flat_map(|v| sampled.times(v)).collect(),
        };
        for (product, v) in products.chunks_mut(order.max(1)).zip(each()) {
            self.drift.add_product(v, product);
        }
        products
    }

    /// Calls `visit` with each of some rows and Σ times that row.
    fn solved<T: Send>(
        &self,
        rows: &Rows,
        wanted: &[usize],
        order: usize,
        visit: impl Fn(usize, &[f64]) -> T + Sync,
    ) -> Vec<T> {
        let batch = |batch: &[usize]| -> Vec<T> {
            let mut sides = vec![0.0; batch.len() * order];
            (batch.iter().enumerate())
                .for_each(|(k, &i)| rows.row(i).for_each(|(j, x)| sides[k * order + j] += x));
            let products = self.times_each(&sides, order);
            batch.iter().enumerate().map(|(k, &i)| visit(i, &products[k * order..][..order])).collect()
        };
        wanted.par_chunks(BATCH).flat_map_iter(batch).collect()
    }

    /// The covariance matrix of some linear functions of θ, which has `order` parameters.
    pub fn matrix(&self, rows: &Rows, order: usize) -> Vec<f64> {
        let all: Vec<usize> = (0..rows.count()).collect();
        if let Form::Factored { .. } = *self.form {
            return self.solved(rows, &all, order, |_, product| rows.apply(product)).concat();
        }
        let mut used: Vec<usize> = all.iter().flat_map(|&i| rows.row(i)).map(|(j, _)| j).collect();
        used.sort_unstable();
        used.dedup();
        let (mut product, mut out) = (vec![0.0; order], Vec::with_capacity(all.len().pow(2)));
        for &i in &all {
            used.iter().for_each(|&k| product[k] = rows.row(i).map(|(j, x)| x * self.entry(k, j)).sum());
            out.extend(all.iter().map(|&k| rows.dot(k, &product)));
        }
        out
    }

    /// The covariances within each run of `k` rows, as packed triangles. With `k` = 1 these are the variances.
    pub fn within(&self, rows: &Rows, k: usize, order: usize) -> Vec<f64> {
        let known = |a: usize, b: usize| -> Option<f64> {
            let pairs = rows.row(a).flat_map(|a| rows.row(b).map(move |b| (a, b)));
            pairs.map(|((i, x), (j, y))| Some(x * y * self.find(i, j)?)).sum()
        };
        let line = |a: usize| a - a % k..=a;
        let lines = (0..rows.count()).into_par_iter().with_min_len(4096);
        let mut out: Vec<f64> =
            lines.flat_map_iter(|a| line(a).map(move |b| known(a, b).unwrap_or(f64::NAN))).collect();
        // A sparse factor's inverse is at hand only for parameters that have met; the others take a solve.
        let place = |a: usize| a / k * triangle(k) + triangle(a % k);
        let unknown: Vec<usize> =
            (0..rows.count()).filter(|&a| out[place(a)..][..=a % k].iter().any(|x| x.is_nan())).collect();
        let solved = self.solved(rows, &unknown, order, |a, product| -> Vec<f64> {
            line(a).map(|b| rows.dot(b, product)).collect()
        });
        unknown
            .iter()
            .zip(solved)
            .for_each(|(&a, line)| out[place(a)..][..line.len()].copy_from_slice(&line));
        out
    }
}

fn symmetric_product(lower: &[f64], v: &[f64]) -> Vec<f64> {
    let mut out = vec![0.0; v.len()];
    for (j, column) in lower.chunks(v.len()).enumerate() {
        out[j] += dot(&column[j..], &v[j..]);
        add_scaled(&mut out[j + 1..], v[j], &column[j + 1..]);
    }
    out
}
