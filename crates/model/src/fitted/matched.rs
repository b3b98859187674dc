//! A fitted model's parameters, laid on the design of other contests.

use foldhash::HashMap;
use pairfit_contests::{Frame, Result};

use super::{Fitted, Part};
use crate::design::{Coding, Role};
use crate::family::Family;
use crate::inference::Rows;
use crate::specify;

/// Where a parameter of the new design gets its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// From this parameter of the fit, times this factor.
    Fitted(usize, f64),
    /// The fit never saw it, but it is normal about zero with this standard deviation.
    Unseen(f64),
    /// The fit says nothing about it.
    Unknown,
}

/// The design of some contests, with a fit's parameters.
#[derive(Debug)]
pub struct Matched {
    /// The design.
    pub coding: Coding,
    /// Its family.
    pub family: Box<dyn Family>,
    /// The origin of each of its parameters.
    pub origins: Vec<Origin>,
    /// Their values; zero for those that the fit never saw.
    pub theta: Vec<f64>,
}

impl Fitted {
    /// The standard deviation of a term's parameters as coefficients, if they share a normal distribution.
    fn spread_of(&self, part: &Part) -> Option<f64> {
        let name = part.role.spread_name(&part.name);
        let spread =
            self.spreads.iter().find(|spread| spread.name == name && self.integrated.contains(&part.role))?;
        Some(spread.sd / self.scale[part.parameters.clone()].first().unwrap_or(&1.0))
    }

    /// Matches the parameters of a frame's design by term and label.
    pub fn matched(&self, frame: &Frame) -> Result<Matched> {
        let (coding, family) = specify(frame, self.link, self.ties, self.credit.len())?;
        let mut origins = Vec::with_capacity(coding.scale.len());
        for block in &coding.blocks {
            let parts = || self.parts.iter().filter(|part| part.name == block.name);
            let known: HashMap<&str, usize> =
                parts().flat_map(|part| self.labels(part)).map(|(j, label)| (label, j)).collect();
            let spread = parts().find_map(|part| self.spread_of(part));
            origins.extend(block.parameters.clone().map(|j| {
                match (known.get(block.label(frame, j)), spread) {
                    (Some(&k), _) => Origin::Fitted(k, coding.scale[j] / self.scale[k]),
                    // Discrimination multiplies, so a judge who is new is taken as average, without error.
                    _ if block.role == Role::JudgeDiscrimination => Origin::Unseen(0.0),
                    (None, Some(sd)) => Origin::Unseen(sd * coding.scale[j]),
                    (None, None) => Origin::Unknown,
                }
            }));
        }
        let value = |origin: &Origin| {
            if let Origin::Fitted(k, factor) = *origin { self.theta[k] * factor } else { 0.0 }
        };
        Ok(Matched { theta: origins.iter().map(value).collect(), coding, family, origins })
    }
}

impl Matched {
    /// One predictor of one cell, in the fit's parameters.
    pub fn row(&self, cell: usize, predictor: usize) -> impl Iterator<Item = (usize, f64)> {
        self.coding.design.row(cell, predictor).filter_map(|(j, x)| match self.origins[j] {
            Origin::Fitted(k, factor) => Some((k, x * factor)),
            _ => None,
        })
    }

    /// Every predictor of each of some cells, in the fit's parameters.
    pub(super) fn rows(&self, cells: std::ops::Range<usize>) -> Rows {
        cells.flat_map(|cell| (0..self.coding.design.predictors).map(move |a| self.row(cell, a))).collect()
    }

    /// The parameters of a cell that the fit never saw, with their predictors and multipliers.
    pub fn strangers(&self, cell: usize) -> impl Iterator<Item = (usize, usize, f64)> {
        let design = &self.coding.design;
        let entries =
            (0..design.predictors).flat_map(move |a| design.row(cell, a).map(move |(j, x)| (j, a, x)));
        entries.filter(|&(j, _, x)| x != 0.0 && !matches!(self.origins[j], Origin::Fitted(..)))
    }

    /// The offset of a cell's η.
    pub fn offset(&self, cell: usize) -> f64 {
        self.coding.design.offset.as_ref().map_or(0.0, |offset| offset[cell])
    }
}
