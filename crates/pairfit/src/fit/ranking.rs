//! The ranking: abilities with their names, intervals and ranks.

use pairfit_contests::wording::{count, list};
use pairfit_contests::{Note, Result};
use pairfit_model::design::Role;
use pairfit_model::fitted::Fitted;
use pairfit_model::inference::{Abilities, Covariance, Loadings, QuasiError, Ranks};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::intervals::{holding, interval};
use crate::Spec;

/// One player's ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ability {
    /// The player.
    pub player: String,
    /// The ability, about the group's mean or against the reference player.
    pub ability: f64,
    /// The standard error of that contrast.
    pub se: Option<f64>,
    /// The lower end of its interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// The quasi-standard error: any difference has about the root of the sum of two players' squares.
    pub quasi_se: Option<f64>,
    /// The place in the group, from 1; equal abilities share one.
    pub rank: usize,
    /// The best rank in the player's confidence set.
    pub rank_lower: Option<usize>,
    /// The worst.
    pub rank_upper: Option<usize>,
    /// The best rank in the sets that hold for all players at once.
    pub joint_rank_lower: Option<usize>,
    /// The worst.
    pub joint_rank_upper: Option<usize>,
    /// The group of players linked by contests; group 1 is the largest.
    pub group: usize,
    /// The parts of the ability, if it has both.
    #[serde(flatten)]
    pub parts: Option<Parts>,
}

/// An ability as the sum of what the covariates predict and the player's own effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// What the covariates predict.
    pub explained: f64,
    /// Its standard error.
    pub explained_se: Option<f64>,
    /// The rest.
    pub individual: f64,
    /// Its standard error.
    pub individual_se: Option<f64>,
}

/// The players in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    /// The abilities, best first in each group.
    pub abilities: Vec<Ability>,
    /// The player whose ability is the origin, if the mean is not.
    pub reference: Option<String>,
    /// The coverage of the intervals and rank sets.
    pub level: f64,
    /// How far standard errors from the quasi-standard errors can be wrong.
    pub quasi_error: Option<QuasiError>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Ranking {
    /// Ranks some players, whose abilities are the given functions of a model's parameters. Also returns their
    /// abilities about the mean, on the scale of the link.
    pub(crate) fn new(
        model: &Fitted,
        (names, loadings): (&[String], &Loadings),
        covariance: Option<&Covariance>,
        reference: Option<usize>,
        spec: &Spec,
    ) -> Result<(Self, Abilities)> {
        let order = model.theta.len();
        let refer = |loadings: &Loadings, mut abilities: Abilities| {
            reference.iter().try_for_each(|&i| loadings.refer(&mut abilities, i, covariance, order))?;
            Ok(abilities)
        };
        let centred = loadings.centred(&model.theta, covariance)?;
        let abilities = refer(loadings, centred.clone())?;
        let effects = model.part(Role::PlayerEffects);
        let wants_quasi = effects.or(model.part(Role::Abilities)).is_some();
        let sets = |centred: &Abilities, covariance: &Covariance| {
            Ranks::new(
                loadings,
                centred,
                (covariance, order),
                (model.references.players, spec.level),
                wants_quasi,
            )
        };
        let mut ranks = covariance.map(|covariance| sets(&centred, covariance)).transpose()?;
        let (ranked, mut steadier) = (ranked(&loadings.groups, &abilities.values), None);
        if let (Some(other), Some(ranks)) = (&model.steadier, &mut ranks)
            && let Some(covariance) = other.covariance()?
        {
            let own = steadier.insert(loadings.centred(&other.theta, Some(covariance))?);
            ranks.borrow_sets(sets(own, covariance)?, ranked.iter().copied());
            reference.iter().try_for_each(|&i| loadings.refer(own, i, Some(covariance), order))?;
        }

        let is_own = |j: usize| {
            effects.into_iter().chain(model.part(Role::OwnEffects)).any(|part| part.parameters.contains(&j))
        };
        let explained = || (0..names.len()).flat_map(|i| loadings.rows.row(i)).any(|(j, _)| !is_own(j));
        let part = |own: bool| {
            let part = loadings.part(|j| is_own(j) == own, !own);
            refer(&part, part.centred(&model.theta, covariance)?)
        };
        let parts =
            (effects.is_some() && explained()).then(|| Ok([part(false)?, part(true)?])).transpose()?;

        let ((slope, origin), multiplier) = (spec.scale(), model.references.players.multiplier(spec.level));
        let measure = |of: &Abilities, i: usize| {
            (slope * of.values[i], of.variances.as_ref().map(|v| slope * v[i].sqrt()))
        };
        let row = |(i, rank): (usize, usize)| {
            let (ability, se) = measure(&abilities, i);
            let (centre, spread) = measure(steadier.as_ref().unwrap_or(&abilities), i);
            let (lower, upper) = holding(origin + ability, interval(origin + centre, spread, multiplier));
            let end = |kind: usize, end: usize| ranks.as_ref().map(|ranks| ranks.sets[i][kind][end]);
            let parts = parts.as_ref().map(|[explained, own]| (measure(explained, i), measure(own, i)));
            Ability {
                player: names[i].clone(),
                ability: origin + ability,
                se,
                lower,
                upper,
                quasi_se: ranks
                    .as_ref()
                    .map(|ranks| slope * ranks.quasi_variances[i].sqrt())
                    .filter(|se| se.is_finite()),
                rank,
                rank_lower: end(0, 0),
                rank_upper: end(0, 1),
                joint_rank_lower: end(1, 0),
                joint_rank_upper: end(1, 1),
                group: loadings.groups[i] as usize + 1,
                parts: parts.map(|((explained, explained_se), (individual, individual_se))| Parts {
                    explained: origin + explained,
                    explained_se,
                    individual,
                    individual_se,
                }),
            }
        };
        let rows: Vec<Ability> = ranked.into_iter().map(row).collect();
        let ranking = Self {
            notes: groups_note(&rows).into_iter().collect(),
            abilities: rows,
            reference: reference.map(|i| names[i].clone()),
            level: spec.level,
            quasi_error: ranks.and_then(|ranks| ranks.quasi_error),
        };
        Ok((ranking, centred))
    }
}

/// The players in order of group and ability, with their ranks. Abilities that agree to the accuracy of the fit
/// share a rank, and go in order of name.
pub(crate) fn ranked(groups: &[u32], values: &[f64]) -> Vec<(usize, usize)> {
    let group = |i: usize| groups[i];
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.par_sort_by(|&a, &b| group(a).cmp(&group(b)).then(values[b].total_cmp(&values[a])));
    let mut ranked = Vec::with_capacity(order.len());
    for members in order.chunk_by_mut(|&a, &b| group(a) == group(b)) {
        let first = ranked.len();
        for equals in members.chunk_by_mut(|&a, &b| values[a] - values[b] < 1e-9) {
            equals.sort_unstable();
            let rank = ranked.len() - first + 1;
            ranked.extend(equals.iter().map(|&i| (i, rank)));
        }
    }
    ranked
}

fn groups_note(rows: &[Ability]) -> Option<Note> {
    let groups: Vec<&[Ability]> = rows.chunk_by(|a, b| a.group == b.group).collect();
    let describe = |members: &&[Ability]| {
        format!("group {} ({})", members[0].group, list(members.iter().map(|row| &row.player)))
    };
    (groups.len() > 1).then(|| {
        let message = format!(
            "The players fall into {} that never meet: {}. Abilities and ranks count within a group and cannot be compared \
             across groups.",
            count(groups.len(), "group"),
            list(groups.iter().map(describe))
        );
        Note::new("groups", message)
    })
}
