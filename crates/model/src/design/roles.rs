//! What each parameter is for.

use std::ops::Range;

use pairfit_contests::{Frame, Term};
use serde::{Deserialize, Serialize};

use super::terms::describes_players;

/// What a block of parameters is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// `player`: parameter i is the ability of player i.
    Abilities,
    /// An interaction with `player`.
    PlayerInteraction,
    /// The effects of players who lack a covariate.
    OwnEffects,
    /// Any other fixed term of the formula.
    Covariate,
    /// `(1 | player)`: one for each player, in order.
    PlayerEffects,
    /// `(1 | judge:player)`.
    JudgeEffects,
    /// The parameters that say how common ties are: ν, the thresholds or the greatest tie probability.
    Ties,
    /// The parameters that say how ties depend on ability.
    TieShape,
    /// A term of the tie parameter's formula.
    TieTerm,
    /// A term of the discrimination formula.
    Discrimination,
    /// A discrimination for every judge, or for every level of a large factor.
    JudgeDiscrimination,
}

impl Role {
    /// Whether each parameter belongs to one player.
    pub fn is_per_player(self) -> bool {
        self.is_in_player() || self.is_random() || self == Self::OwnEffects
    }

    /// Whether the term is `player` or an interaction with it.
    pub fn is_in_player(self) -> bool {
        matches!(self, Self::Abilities | Self::PlayerInteraction)
    }

    /// Whether the term is a random effect.
    pub fn is_random(self) -> bool {
        matches!(self, Self::PlayerEffects | Self::JudgeEffects)
    }

    /// The name of the spread that a term's parameters have when they share a normal distribution.
    pub fn spread_name(self, term: &str) -> &str {
        if self.is_in_player() { "player" } else { term }
    }

    /// Whether the term is a fixed part of ability, other than `player`.
    pub fn is_fixed_term(self) -> bool {
        matches!(self, Self::PlayerInteraction | Self::OwnEffects | Self::Covariate)
    }

    /// Whether the parameters belong to the tie model, and are reported on their natural scale.
    pub fn is_tie_parameter(self) -> bool {
        matches!(self, Self::Ties | Self::TieShape)
    }

    /// Whether the parameters modify a model that is complete with them at zero. No check of the data alone shows
    /// that they are finite.
    pub fn is_modifier(self) -> bool {
        matches!(self, Self::TieShape | Self::TieTerm | Self::Discrimination | Self::JudgeDiscrimination)
    }

    /// Whether the parameters are reported as coefficients.
    pub fn is_coefficient(self) -> bool {
        matches!(self, Self::PlayerInteraction | Self::Covariate)
            || (self.is_modifier() && self != Self::TieShape)
    }
}

/// The parameters of one term.
#[derive(Clone, Debug)]
pub struct Block {
    /// What they are for.
    pub role: Role,
    /// The term's name.
    pub name: String,
    /// Their places in θ.
    pub parameters: Range<usize>,
    /// Their names; none where the player's name is enough.
    pub names: Vec<String>,
    /// The player that each belongs to; none if there is one for every player, or if they belong to none.
    pub players: Vec<u32>,
    /// The formula's term, if it is one.
    pub term: Option<Term>,
}

impl Block {
    /// A block with no parameters yet.
    pub(super) fn new(role: Role, name: &str) -> Self {
        Self {
            role,
            name: name.to_owned(),
            parameters: 0..0,
            names: Vec::new(),
            players: Vec::new(),
            term: None,
        }
    }

    /// The player that parameter `j` of θ belongs to, in a per-player block.
    pub fn player(&self, j: usize) -> usize {
        let k = j - self.parameters.start;
        self.players.get(k).map_or(k, |&i| i as usize)
    }

    /// What tells parameter `j` from the others in its block: its name, or else its player's.
    pub fn label<'a>(&'a self, frame: &'a Frame, j: usize) -> &'a str {
        self.names.get(j - self.parameters.start).unwrap_or_else(|| &frame.contests.players[self.player(j)])
    }

    /// Whether the term says something about players rather than about occasions.
    pub fn describes_players(&self, frame: &Frame) -> bool {
        self.term.as_ref().map_or(self.role.is_per_player(), |term| describes_players(frame, term))
    }
}
