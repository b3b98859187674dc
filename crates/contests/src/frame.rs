//! The model frame: a formula's terms, with their variables evaluated on the contests.

use crate::Contests;

/// Everything that a model needs from the data. No value in it is missing or infinite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Players and results.
    pub contests: Contests,
    /// The variables of all the formulas, transformed, in order of first appearance.
    pub variables: Vec<Variable>,
    /// The formula's terms, by degree and then as written.
    pub terms: Vec<Term>,
    /// The values of each `offset()`.
    pub offsets: Vec<Scoped<f64>>,
    /// Players who lack a covariate that the formula uses. The missing values are filled with the other
    /// players' mean, or with the baseline level.
    pub incomplete_players: Vec<u32>,
    /// The formula's random effects, each once.
    pub random_effects: Vec<RandomEffect>,
    /// The terms of the discrimination formula. Their variables are the same for both sides.
    pub discrimination: Vec<Term>,
    /// The terms of the tie parameter's formula. Their variables are the same for both sides.
    pub tie_terms: Vec<Term>,
    /// The judges, where they are known.
    pub judges: Option<Grouping>,
    /// The clusters that the user named.
    pub clusters: Option<Grouping>,
}

/// A column that sorts the cells into groups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grouping {
    /// The column's name.
    pub name: String,
    /// The groups' ids, in sorted order. Each has at least one cell.
    pub labels: Vec<String>,
    /// The group of each cell, as an index into `labels`.
    pub of_cell: Vec<u32>,
}

/// A normal effect for each player, or for each player within each group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RandomEffect {
    /// `player`, or the grouping as written and then `:player`.
    pub name: String,
    /// The groups, such as judges; `None` for `(1 | player)`.
    pub within: Option<Grouping>,
}

/// A main effect or an interaction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Indices into [`Frame::variables`], increasing.
    pub variables: Vec<usize>,
}

/// One variable of the formula, such as `player`, `first`, `SVL` or `poly(flav, 2)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The name that terms show: without backticks or table indexes.
    pub name: String,
    /// Its values.
    pub values: Values,
}

/// The values of a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// The identity of the player: `player`.
    Player,
    /// Numbers: one column, or one for each degree of `poly()`.
    Numeric(Vec<Scoped<f64>>),
    /// Categories.
    Factor {
        /// The levels, baseline first.
        levels: Vec<String>,
        /// Indices into `levels`.
        codes: Scoped<u32>,
    },
}

/// Values, stored once for each thing that they describe.
#[derive(Clone, Debug, PartialEq)]
pub enum Scoped<T> {
    /// One for each player.
    Player(Vec<T>),
    /// One for each cell, the same for both sides: a contest or judge variable.
    Contest(Vec<T>),
    /// One for each side of each cell.
    Side([Vec<T>; 2]),
}

impl<T: Copy> Scoped<T> {
    /// The value for one side (0 or 1) of a cell.
    #[inline]
    pub fn at(&self, contests: &Contests, cell: usize, side: usize) -> T {
        match self {
            Self::Player(values) => values[[&contests.player1, &contests.player2][side][cell] as usize],
            Self::Contest(values) => values[cell],
            Self::Side(values) => values[side][cell],
        }
    }
}

impl Frame {
    /// A term's name, such as `flav:gel`.
    pub fn term_name(&self, term: &Term) -> String {
        let names: Vec<&str> = term.variables.iter().map(|&v| self.variables[v].name.as_str()).collect();
        names.join(":")
    }

    /// Whether a term is `player` or an interaction with it.
    pub fn involves_player(&self, term: &Term) -> bool {
        term.variables.iter().any(|&v| matches!(self.variables[v].values, Values::Player))
    }
}
