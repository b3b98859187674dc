//! A covariance as a saved model keeps it: its entries if they are few, and else the means to get them.

use std::sync::Arc;

use pairfit_contests::Result;
use pairfit_numeric::cholesky::{Layout, Pattern};
use serde::{Deserialize, Serialize};

use super::covariance::{Form, singular};
use super::sampled::Sampled;
use super::{Covariance, Drift, Rows};
use crate::Model;
use crate::estimator::Estimate;
use crate::lanes::{packed, triangle};
use crate::solve::direct_layout;

/// Up to this order the entries are kept, which spares a factorisation.
const FEW: usize = 200;
/// No dense factor is affordable beyond this order.
const MOST_DENSE: usize = 20_000;

/// A [`Covariance`] that can be written to a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    form: StoredForm,
    drift: Drift,
    adjusted: bool,
    floor: Option<Box<Stored>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredForm {
    /// The lower triangle, row by row.
    Entries(Vec<f64>),
    /// One triangle of the inverse, and whether it is to be factorised as a dense matrix.
    Precision {
        triangle: Rows,
        dense: bool,
    },
    Sampled(Sampled),
}

impl Stored {
    /// Keeps a covariance of the given fit.
    pub fn new(covariance: &Covariance, model: &Model<'_>, estimate: &Estimate) -> Self {
        let (design, penalty) = (&model.coding.design, &estimate.penalty);
        let form = match (&*covariance.form, direct_layout(design)) {
            (Form::Sampled(sampled), _) => StoredForm::Sampled(sampled.clone()),
            (_, Some(layout)) if !covariance.adjusted && design.parameters > FEW => {
                let matrix = design.cross_product(&estimate.optimum.at.weights, layout);
                let entry = |i: usize, j: usize| match (i == j, penalty.is_pinned(i) || penalty.is_pinned(j))
                {
                    (diagonal, true) => f64::from(diagonal),
                    (diagonal, _) => {
                        matrix[layout.place(i, j)] + if diagonal { penalty.precision[j] } else { 0.0 }
                    }
                };
                let column = |j: usize| layout.column(j).map(move |i| (i, entry(i, j)));
                let dense = matches!(layout, Layout::Dense(_));
                StoredForm::Precision { triangle: (0..design.parameters).map(column).collect(), dense }
            }
            _ => {
                let (order, matrix) = (design.parameters, covariance.whole(design.parameters));
                StoredForm::Entries((0..order).flat_map(|i| matrix[i * order..][..=i].to_vec()).collect())
            }
        };
        let floor = covariance.floor.as_ref().map(|floor| Box::new(Self::new(floor, model, estimate)));
        Self { form, drift: covariance.drift.clone(), adjusted: covariance.adjusted, floor }
    }

    /// The covariance of `order` parameters, of which some are pinned.
    pub fn restore(&self, order: usize, pinned: &[usize]) -> Result<Covariance> {
        let form = match &self.form {
            StoredForm::Entries(lower) => Covariance::from_fn(order, |i, j| lower[packed(i, j)]).form,
            StoredForm::Sampled(sampled) => Arc::new(Form::Sampled(sampled.clone())),
            StoredForm::Precision { triangle, dense } => {
                let entries = || (0..order).flat_map(|j| triangle.row(j).map(move |(i, x)| (i, j, x)));
                let layout = if *dense {
                    Layout::Dense(order)
                } else {
                    let links = entries().map(|(i, j, _)| (i as u32, j as u32)).collect();
                    Layout::Sparse(Pattern::analyse(order, links).ok_or_else(singular)?.into())
                };
                let mut matrix = vec![0.0; layout.places()];
                entries().for_each(|(i, j, x)| matrix[layout.place(i, j)] = x);
                Arc::new(Form::inverse(layout.factorise(matrix).ok_or_else(singular)?, pinned.to_vec()))
            }
        };
        let floor =
            self.floor.as_ref().map(|floor| floor.restore(order, pinned).map(Box::new)).transpose()?;
        Ok(Covariance { form, drift: self.drift.clone(), adjusted: self.adjusted, floor })
    }

    /// Whether what was read from a file can be the covariance of `order` parameters.
    pub(crate) fn is_sound(&self, order: usize) -> bool {
        let form = match &self.form {
            StoredForm::Entries(lower) => lower.len() == triangle(order),
            StoredForm::Precision { triangle, dense } => {
                triangle.count() == order && triangle.is_sound(order) && !(*dense && order > MOST_DENSE)
            }
            StoredForm::Sampled(sampled) => sampled.is_sound(order),
        };
        form && self.drift.is_sound(order) && self.floor.iter().all(|floor| floor.is_sound(order))
    }
}
