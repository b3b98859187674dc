//! A fitted model that stands without its data: what is saved, and what predictions and comparisons work from.
//!
//! Its parameters are known by their term and label, so they can be matched to the design of any other contests.

mod chances;
mod forecast;
mod matched;
mod nested;

use std::ops::Range;
use std::sync::OnceLock;

use pairfit_contests::{Frame, Result, Values};
use pairfit_numeric::passes;
use serde::{Deserialize, Serialize};

pub use chances::{Chance, Forecast, events};
pub use forecast::{Forecasts, Obstacle};
pub use matched::{Matched, Origin};
pub use nested::{Test, TestKind};

use crate::design::{Block, Role};
use crate::estimator::{Estimate, Spread};
use crate::family::Link;
use crate::inference::{Covariance, Deviance, Loadings, Pivot, References, Stored};
use crate::{Model, Ties};

/// The parameters of one term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// What they are for.
    pub role: Role,
    /// The term's name.
    pub name: String,
    /// Its variables' names, sorted, so that `a:b` is known to be `b:a`.
    pub variables: Vec<String>,
    /// Their places in θ.
    pub parameters: Range<usize>,
    /// What tells them apart; empty if there is one for each player.
    pub labels: Vec<String>,
    /// Whether the term describes players rather than occasions.
    pub describes_players: bool,
}

/// What tests between models need to know.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// A weighted sum of the results, with a weight for each pair of names, that other contests will not share.
    pub checksum: f64,
    /// The same, of the offsets.
    pub offsets: f64,
    /// The degrees of freedom of the rows.
    pub df_rows: u64,
    /// The log-likelihood and its number of parameters, if the method has a likelihood.
    pub likelihood: Option<(f64, u64)>,
    /// Whether the standard errors take that likelihood to be right.
    pub trusted: bool,
}

/// A fitted model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fitted {
    /// The link.
    pub link: Link,
    /// The treatment of ties.
    pub ties: Option<Ties>,
    /// How the data's levels count at the family's: see [`crate::Response`].
    pub credit: Vec<Vec<f64>>,
    /// The players' names.
    pub players: Vec<String>,
    /// The terms.
    pub parts: Vec<Part>,
    /// The parameters.
    pub theta: Vec<f64>,
    /// A coefficient is θ over this.
    pub scale: Vec<f64>,
    /// The parameters that are held at zero, in order.
    pub pinned: Vec<usize>,
    /// The roles whose parameters are draws from a normal distribution.
    pub integrated: Vec<Role>,
    /// Their standard deviations.
    pub spreads: Vec<Spread>,
    /// The dependence model's σ².
    pub sigma2: Option<f64>,
    /// The abilities, if any term depends on the player alone.
    pub abilities: Option<Loadings>,
    /// The distributions that intervals come from.
    pub references: References,
    /// The parameters whose intervals are not symmetric about their estimates, in order.
    #[serde(default)]
    pub pivots: Vec<Pivot>,
    /// A [steadier](crate::estimator::steadier) fit, if the intervals of abilities and chances come from one.
    pub steadier: Option<Box<Fitted>>,
    /// What tests need.
    pub evidence: Evidence,
    covariance: Option<Stored>,
    #[serde(skip)]
    restored: OnceLock<Result<Option<Covariance>>>,
}

/// The standard errors in force.
#[derive(Clone, Copy, Debug)]
pub struct Errors<'a> {
    /// The covariance of θ.
    pub covariance: Option<&'a Covariance>,
    /// The distributions that intervals come from.
    pub references: References,
    /// Whether they are the likelihood's own.
    pub trusted: bool,
}

impl Part {
    fn new(block: &Block, frame: &Frame) -> Self {
        let variables = block.term.iter().flat_map(|term| &term.variables).map(|&v| &frame.variables[v]);
        let name = |variable: &pairfit_contests::Variable| match variable.values {
            Values::Player => "player".to_owned(),
            _ => variable.name.clone(),
        };
        let mut variables: Vec<String> = variables.map(name).collect();
        variables.sort_unstable();
        let labelled = !matches!(block.role, Role::Abilities | Role::PlayerEffects);
        let labels = block.parameters.clone().filter(|_| labelled).map(|j| block.label(frame, j).to_owned());
        Self {
            role: block.role,
            name: block.name.clone(),
            variables,
            parameters: block.parameters.clone(),
            labels: labels.collect(),
            describes_players: block.describes_players(frame),
        }
    }
}

/// Σ count · u(player 1) v(player 2) w(cell, level), where u and v are arbitrary numbers that the names fix.
fn checksum(frame: &Frame, weight: impl Fn(usize, usize) -> f64 + Sync) -> f64 {
    let contests = &frame.contests;
    let hashes: Vec<u32> = contests.players.iter().map(|name| crc32fast::hash(name.as_bytes())).collect();
    let number =
        |player: u32, turn: u32| 1.0 + f64::from(hashes[player as usize].rotate_left(turn)) / 2f64.powi(32);
    let cell = |r: usize| {
        let total: f64 = contests.counts.iter().enumerate().map(|(q, level)| level[r] * weight(r, q)).sum();
        total * number(contests.player1[r], 0) * number(contests.player2[r], 16)
    };
    passes::fold(contests.cells(), 1, |cells, sum| sum[0] += cells.map(cell).sum::<f64>())[0]
}

fn results_checksum(frame: &Frame) -> f64 {
    checksum(frame, |_, level| (level as f64 + 2.0).sqrt())
}

impl Fitted {
    /// Keeps a fit, with the dependence model's θ and σ² if that was fitted too.
    pub fn new(
        model: &Model<'_>,
        estimate: &Estimate,
        dependent: Option<(&[f64], f64)>,
        errors: Errors<'_>,
        measures: &Deviance,
    ) -> Self {
        let (frame, coding) = (model.frame, &model.coding);
        let parameters = measures.parameters.filter(|_| dependent.is_none());
        let evidence = Evidence {
            checksum: results_checksum(frame),
            offsets: coding.design.offset.as_ref().map_or(0.0, |offset| checksum(frame, |r, _| offset[r])),
            df_rows: measures.df_rows,
            likelihood: parameters.map(|parameters| (measures.log_likelihood, parameters)),
            trusted: errors.trusted,
        };
        Self {
            link: model.structure.link,
            ties: model.response.ties,
            credit: model.response.credit.clone(),
            players: frame.contests.players.clone(),
            parts: coding.blocks.iter().map(|block| Part::new(block, frame)).collect(),
            theta: dependent.map_or(&estimate.optimum.theta[..], |(theta, _)| theta).to_vec(),
            scale: coding.scale.clone(),
            pinned: estimate.pinned(),
            integrated: estimate.integrated.clone(),
            spreads: estimate.spreads.clone(),
            sigma2: dependent.map(|(_, sigma2)| sigma2),
            abilities: Loadings::new(model),
            references: errors.references,
            pivots: Vec::new(),
            steadier: None,
            evidence,
            covariance: errors.covariance.map(|covariance| Stored::new(covariance, model, estimate)),
            restored: OnceLock::new(),
        }
    }

    /// The covariance of θ, unless the fit has no standard errors.
    pub fn covariance(&self) -> Result<Option<&Covariance>> {
        let restore = |stored: &Stored| stored.restore(self.theta.len(), &self.pinned);
        let restored = self.restored.get_or_init(|| self.covariance.as_ref().map(restore).transpose());
        restored.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// Whether a frame holds the contests that were fitted.
    pub fn is_of(&self, frame: &Frame) -> bool {
        let (own, other) = (self.evidence.checksum, results_checksum(frame));
        self.players == frame.contests.players
            && self.credit[0].len() == frame.contests.levels()
            && (own - other).abs() <= 1e-11 * own.abs()
    }

    /// The first term with the given role.
    pub fn part(&self, role: Role) -> Option<&Part> {
        self.parts.iter().find(|part| part.role == role)
    }

    /// The label of each of a term's parameters.
    pub fn labels<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = (usize, &'a str)> {
        let labels = if part.labels.is_empty() { &self.players } else { &part.labels };
        part.parameters.clone().zip(labels.iter().map(String::as_str))
    }

    /// Whether a parameter is held at zero.
    pub fn is_pinned(&self, j: usize) -> bool {
        self.pinned.binary_search(&j).is_ok()
    }

    /// Whether the abilities of two players, by their places, can be compared. Shrinkage gives all groups one origin.
    pub fn links(&self, i: usize, j: usize) -> bool {
        let fixed = self.part(Role::Abilities).is_some() && !self.integrated.contains(&Role::Abilities);
        !fixed || self.have_met(i, j)
    }

    /// Whether a chain of contests joins two players.
    pub fn have_met(&self, i: usize, j: usize) -> bool {
        self.abilities.as_ref().is_none_or(|abilities| abilities.groups[i] == abilities.groups[j])
    }

    /// Whether a model that was read from a file can be computed with.
    pub fn is_sound(&self) -> bool {
        let (order, players, levels) = (self.theta.len(), self.players.len(), self.credit.len());
        let labelled = |part: &Part| {
            let per_player = matches!(part.role, Role::Abilities | Role::PlayerEffects);
            part.parameters.start <= part.parameters.end
                && part.parameters.end <= order
                && part.parameters.len() == if per_player { players } else { part.labels.len() }
        };
        let fits_family = match self.ties {
            Some(Ties::Threshold) => (3..=25).contains(&levels),
            ties => levels == if ties.is_some_and(Ties::is_modelled) { 3 } else { 2 },
        };
        let ties = || self.parts.iter().filter(|part| part.role.is_tie_parameter());
        fits_family
            && self.references.is_sound()
            && self.credit.iter().all(|row| row.len() == self.credit[0].len() && row.len() >= levels)
            && self.parts.iter().all(labelled)
            && ties().map(|part| part.parameters.len()).sum::<usize>() + 1 == self.family().predictors()
            && self.scale.len() == order
            && self.pivots.iter().all(Pivot::is_sound)
            && self.steadier.iter().all(|other| {
                other.is_sound()
                    && (other.ties, &other.credit, &other.parts) == (self.ties, &self.credit, &self.parts)
                    && other.theta.len() == order
            })
            && self.pinned.is_sorted()
            && self.pinned.iter().all(|&j| j < order)
            && self.abilities.iter().all(|abilities| abilities.is_sound(players, order))
            && self.covariance.iter().all(|stored| stored.is_sound(order))
    }

    /// The family without discrimination or a tie formula.
    fn family(&self) -> Box<dyn crate::family::Family> {
        crate::model::family(self.link, self.ties, self.credit.len())
    }
}
