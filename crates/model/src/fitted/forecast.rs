//! Forecasts of contests: those of a frame, or those between chosen players.

use std::ops::Range;

use foldhash::HashMap;
use pairfit_contests::{Frame, Result};
use pairfit_numeric::vector::largest;
use rayon::prelude::*;

use super::chances::{Forecast, Forecaster};
use super::{Fitted, Origin};
use crate::design::Role;
use crate::inference::{Covariance, Loadings, Rows};
use crate::lanes::{LANES, Lane, ZERO, packed, triangle};

/// Why a contest has no forecast.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The fit never saw this player of the frame, and has no distribution to draw from.
    Player(usize),
    /// This player lacks a covariate, and has no ability of its own in the fit.
    Incomplete(usize),
    /// The fit has no coefficient of this name.
    Coefficient(String),
    /// No chain of contests joins the two players.
    Apart,
}

/// The forecasts for a frame.
#[derive(Clone, Debug)]
pub struct Forecasts {
    /// One for each cell.
    pub cells: Vec<std::result::Result<Forecast, Obstacle>>,
    /// The frame's players whom the fit never saw.
    pub newcomers: Vec<usize>,
    /// The cells between groups that never met, which only the shared prior compares.
    pub across_groups: Vec<usize>,
    /// The coefficients that the fit dropped, and that would have had a part in some cell.
    pub dropped: Vec<String>,
}

impl Fitted {
    /// The covariance of the `k` predictors of each cell of a chunk, from the layer that gives η the most.
    fn covariances(&self, covariance: Option<&Covariance>, rows: &Rows, k: usize) -> Vec<Lane> {
        let mut out = vec![ZERO; triangle(k)];
        for layer in covariance.iter().flat_map(|covariance| covariance.layers()) {
            for (r, entries) in layer.within(rows, k, self.theta.len()).chunks(triangle(k)).enumerate() {
                if entries[0] >= out[0][r] {
                    out.iter_mut().zip(entries).for_each(|(lane, entry)| lane[r] = *entry);
                }
            }
        }
        out
    }

    fn forecaster<'a>(&self, family: &'a dyn crate::family::Family, level: Option<f64>) -> Forecaster<'a> {
        Forecaster {
            family,
            discrimination: None,
            averaged: self.integrated.iter().any(|role| role.is_per_player()),
            multiplier: level
                .filter(|_| self.covariance.is_some())
                .map(|level| self.references.players.multiplier(level)),
        }
    }

    /// The chances in each cell of a frame, with intervals if a coverage is given.
    pub fn forecast(&self, frame: &Frame, level: Option<f64>) -> Result<Forecasts> {
        let (matched, contests) = (self.matched(frame)?, &frame.contests);
        let (coding, k) = (&matched.coding, matched.coding.design.predictors);
        let forecaster =
            Forecaster { discrimination: coding.discrimination, ..self.forecaster(&*matched.family, level) };
        let covariance = if forecaster.averaged || level.is_some() { self.covariance()? } else { None };
        let known: HashMap<&str, usize> = self.players.iter().map(String::as_str).zip(0..).collect();
        let places: Vec<Option<usize>> =
            contests.players.iter().map(|name| known.get(&**name).copied()).collect();
        let pair = |r: usize| places[contests.player1[r] as usize].zip(places[contests.player2[r] as usize]);
        let obstacle = |cell: usize| {
            let unknown = matched.strangers(cell).find(|&(j, ..)| matched.origins[j] == Origin::Unknown);
            let unknown = unknown.map(|(j, ..)| (coding.block_of(j), j)).map(|(block, j)| match block.role {
                Role::OwnEffects => Obstacle::Incomplete(block.player(j)),
                role if role.is_per_player() && places[block.player(j)].is_none() => {
                    Obstacle::Player(block.player(j))
                }
                _ => Obstacle::Coefficient(block.label(frame, j).to_owned()),
            });
            unknown.or(pair(cell).filter(|&(i, j)| !self.links(i, j)).map(|_| Obstacle::Apart))
        };
        let predictors = coding.design.predict(&matched.theta);
        let chunk = |cells: Range<usize>| {
            let mut covariances = self.covariances(covariance, &matched.rows(cells.clone()), k);
            for (r, cell) in cells.clone().enumerate() {
                for (j, a, x) in matched.strangers(cell) {
                    if let Origin::Unseen(sd) = matched.origins[j] {
                        covariances[packed(a, a)][r] += (x * sd).powi(2);
                    }
                }
            }
            let forecasts =
                forecaster.chunk(predictors.chunk(cells.start / LANES), &covariances, cells.len());
            cells.zip(forecasts).map(|(cell, forecast)| obstacle(cell).map_or(Ok(forecast), Err))
        };
        let starts = (0..contests.cells()).into_par_iter().step_by(LANES);
        let is_dropped = |&j: &usize| matches!(matched.origins[j], Origin::Fitted(k, _) if self.is_pinned(k));
        let acts = |&j: &usize| largest(&coding.design.apply(&coding.design.unit(j)).column(0)) > 0.0;
        let dropped = coding.parameters(|role| role == Role::Covariate).filter(is_dropped).filter(acts);
        let mut cells: Vec<_> =
            starts.flat_map_iter(|start| chunk(start..contests.cells().min(start + LANES))).collect();
        if let Some(steadier) = self.steadier.as_ref().filter(|_| level.is_some()) {
            for pair in cells.iter_mut().zip(steadier.forecast(frame, level)?.cells) {
                if let (Ok(own), Ok(other)) = pair {
                    own.borrow_intervals(&other);
                }
            }
        }
        Ok(Forecasts {
            dropped: dropped.map(|j| coding.block_of(j).label(frame, j).to_owned()).collect(),
            cells,
            newcomers: (0..places.len()).filter(|&i| places[i].is_none()).collect(),
            across_groups: (0..contests.cells())
                .filter(|&r| pair(r).is_some_and(|(i, j)| !self.have_met(i, j)))
                .collect(),
        })
    }

    /// The chances when pairs of players meet with these abilities and nothing else counts: on neutral ground, with
    /// discrimination 1, and at the baseline of any tie formula.
    pub fn meetings(
        &self,
        abilities: &Loadings,
        pairs: &[(usize, usize)],
        level: f64,
    ) -> Result<Vec<Forecast>> {
        let (family, covariance, values) = (self.family(), self.covariance()?, abilities.values(&self.theta));
        let ties =
            self.parts.iter().filter(|part| part.role.is_tie_parameter()).flat_map(|part| self.labels(part));
        let ties: Vec<(usize, f64)> = ties.map(|(j, name)| (j, f64::from(name != "tie_mode"))).collect();
        let chunk = |pairs: &[(usize, usize)]| {
            let (mut rows, mut centre) = (Rows::default(), vec![ZERO]);
            centre.extend(ties.iter().map(|&(j, x)| [x * self.theta[j]; LANES]));
            for (r, &(i, j)) in pairs.iter().enumerate() {
                centre[0][r] = values[i] - values[j];
                rows.push(abilities.rows.difference(i, j));
                ties.iter().for_each(|&tie| rows.push([tie]));
            }
            let covariances = self.covariances(covariance, &rows, centre.len());
            self.forecaster(&*family, Some(level)).chunk(&centre, &covariances, pairs.len())
        };
        let mut forecasts: Vec<Forecast> = pairs.par_chunks(LANES).flat_map_iter(chunk).collect();
        if let Some(steadier) = &self.steadier {
            let others = steadier.meetings(abilities, pairs, level)?;
            forecasts.iter_mut().zip(&others).for_each(|(own, other)| own.borrow_intervals(other));
        }
        Ok(forecasts)
    }
}
