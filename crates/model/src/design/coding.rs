//! From a model frame to a design, with a name and a role for every parameter.

use std::sync::Arc;

use pairfit_contests::wording::thousands;
use pairfit_contests::{Contests, Error, Frame, Result, Scoped, Term, Values, memory};
use pairfit_numeric::vector::{add_scaled, largest};

use super::terms::{BASELINE, expand};
use super::{Block, Design, Index, Role, Slot, Value};

/// A design, and what its parameters mean.
#[derive(Debug)]
pub struct Coding {
    /// From θ to the cells' predictors.
    pub design: Design,
    /// From θ to the players' abilities, through the terms that depend on the player alone.
    pub abilities: Design,
    /// The parameters, term by term.
    pub blocks: Vec<Block>,
    /// Each column is divided by its size, so that one tolerance suits them all. A coefficient is θ over this.
    pub scale: Vec<f64>,
    /// The predictor that holds the logarithm of the discrimination. Any judge effects are in the next.
    pub(crate) discrimination: Option<usize>,
    /// The multiplying terms whose zero, where the other estimates are reported, is far outside the data.
    pub(crate) far_from_zero: Vec<String>,
}

/// a - b, or zero where they differ only by rounding.
fn difference(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 4.0 * f64::EPSILON * a.abs() { 0.0 } else { a - b }
}

/// The root mean square, without overflow; 1 for a column of zeros.
fn size(values: &[f64]) -> f64 {
    let unit = largest(values);
    let mean_square = values.iter().map(|x| (x / unit).powi(2)).sum::<f64>() / values.len() as f64;
    if unit > 0.0 { unit * mean_square.sqrt() } else { 1.0 }
}

fn differences(contests: &Contests, x: &Scoped<f64>) -> Vec<f64> {
    match x {
        Scoped::Side([first, second]) => first.iter().zip(second).map(|(&a, &b)| difference(a, b)).collect(),
        _ => (0..contests.cells()).map(|r| difference(x.at(contests, r, 0), x.at(contests, r, 1))).collect(),
    }
}

fn divided(values: &[f64], scale: f64) -> Arc<[f64]> {
    values.iter().map(|x| x / scale).collect()
}

fn is_player(frame: &Frame, term: &Term) -> bool {
    matches!(term.variables[..], [v] if frame.variables[v].values == Values::Player)
}

/// Refuses a formula whose columns would not fit in memory.
fn check_memory(frame: &Frame) -> Result<()> {
    let (cells, players) = (frame.contests.cells() as f64, frame.contests.players.len() as f64);
    let bytes = |term: &Term| {
        let (mut columns, mut by_cell, mut by_level) = (1.0, false, false);
        for &v in &term.variables {
            match &frame.variables[v].values {
                Values::Numeric(values) => {
                    columns *= values.len() as f64;
                    by_cell |= !matches!(values[0], Scoped::Player(_));
                }
                _ => by_level = true,
            }
        }
        // A factor takes an index and a value for each side, and a number its two sides and their difference.
        columns * if by_level || by_cell { 24.0 * cells } else { 16.0 * players }
    };
    let total: f64 = frame
        .terms
        .iter()
        .filter(|term| !is_player(frame, term))
        .chain(&frame.discrimination)
        .chain(&frame.tie_terms)
        .map(bytes)
        .sum();
    let what = || format!("the formula's columns for {} distinct contests", thousands(cells as u64));
    memory::check(
        total as u64,
        what,
        "drop interactions or lower the degrees of poly(), or use fewer rows with --where",
    )
}

impl Coding {
    /// Codes a frame's formula. `player` comes first wherever it was written, so that it is never the term that
    /// is dropped as aliased.
    pub(crate) fn new(frame: &Frame) -> Result<Self> {
        check_memory(frame)?;
        let contests = &frame.contests;
        let n = contests.players.len();
        let players = [&contests.player1, &contests.player2].map(|players| Arc::from(&players[..]));
        let mut coding = Self {
            design: Design::empty(contests.cells(), players),
            abilities: Design::empty(n, Default::default()),
            blocks: Vec::new(),
            scale: Vec::new(),
            discrimination: None,
            far_from_zero: Vec::new(),
        };

        if frame.terms.iter().any(|term| is_player(frame, term)) {
            coding.add_players(Role::Abilities, frame);
        } else if !frame.incomplete_players.is_empty() {
            let (mut codes, players) = (vec![BASELINE; n], frame.incomplete_players.clone());
            players.iter().zip(0..).for_each(|(&i, code)| codes[i as usize] = code);
            coding.add_factor(contests, &Scoped::Player(codes), players.len(), None);
            coding.close(Block { players, ..Block::new(Role::OwnEffects, "own abilities") });
        }
        for term in frame.terms.iter().filter(|term| !is_player(frame, term)) {
            coding.add_term(frame, term)?;
        }
        for offset in &frame.offsets {
            let total = coding.design.offset.get_or_insert_with(|| vec![0.0; contests.cells()]);
            add_scaled(total, 1.0, &differences(contests, offset));
            if let Scoped::Player(offset) = offset {
                add_scaled(coding.abilities.offset.get_or_insert_with(|| vec![0.0; n]), 1.0, offset);
            }
        }
        Ok(coding)
    }

    /// The first block with the given role.
    pub fn block(&self, role: Role) -> Option<&Block> {
        self.blocks.iter().find(|block| block.role == role)
    }

    /// The block that gives each player one parameter: abilities, or else random effects.
    pub(crate) fn players(&self) -> Option<&Block> {
        self.block(Role::Abilities).or(self.block(Role::PlayerEffects))
    }

    /// The place in θ of the logarithm of `tie_scale`.
    pub fn tie_scale(&self) -> Option<usize> {
        self.parameters(|role| role == Role::TieShape).next()
    }

    /// The parameters whose role passes a test.
    pub fn parameters(&self, test: impl Fn(Role) -> bool) -> impl Iterator<Item = usize> {
        self.blocks.iter().filter(move |block| test(block.role)).flat_map(|block| block.parameters.clone())
    }

    /// The block that holds parameter `j`.
    pub fn block_of(&self, j: usize) -> &Block {
        &self.blocks[self.blocks.partition_point(|block| block.parameters.end <= j)]
    }

    /// Gives a block the parameters added since the last.
    pub(super) fn close(&mut self, block: Block) {
        self.blocks.push(Block { parameters: self.design.parameters..self.scale.len(), ..block });
        (self.design.parameters, self.abilities.parameters) = (self.scale.len(), self.scale.len());
    }

    /// Refuses a last block whose values overflowed.
    pub(super) fn check_sizes(&self) -> Result<()> {
        match self
            .blocks
            .last()
            .filter(|block| !self.scale[block.parameters.clone()].iter().all(|x| x.is_finite()))
        {
            Some(block) => {
                Err(Error::model(format!("the values of {} are too large to compute with", block.name))
                    .help("rescale its variables, for example with scale()"))
            }
            None => Ok(()),
        }
    }

    /// Adds a parameter for each player.
    pub(super) fn add_players(&mut self, role: Role, frame: &Frame) {
        let (first, n) = (self.scale.len() as u32, frame.contests.players.len());
        for (players, sign) in self.design.players.iter().zip([1.0, -1.0]) {
            let indices =
                if first == 0 { players.clone() } else { players.iter().map(|i| first + i).collect() };
            self.design.slots.push(Slot {
                predictor: 0,
                index: Index::ByCell(indices),
                value: Value::Constant(sign),
            });
        }
        self.add_ability(Index::ByCell((first..first + n as u32).collect()), Value::Constant(1.0));
        self.scale.extend(std::iter::repeat_n(1.0, n));
        self.close(Block::new(role, "player"));
    }

    fn add_ability(&mut self, index: Index, value: Value) {
        self.abilities.slots.push(Slot { predictor: 0, index, value });
    }

    fn add_term(&mut self, frame: &Frame, term: &Term) -> Result<()> {
        let (expansion, name) = (expand(frame, &frame.terms, term, false), frame.term_name(term));
        for product in &expansion.products {
            match (&expansion.combinations, product) {
                (Some(codes), _) => {
                    self.add_factor(&frame.contests, codes, expansion.width, product.as_ref())
                }
                (None, Some(x)) => self.add_number(&frame.contests, x),
                (None, None) => {}
            }
        }
        let role = if frame.involves_player(term) { Role::PlayerInteraction } else { Role::Covariate };
        let (names, players) = (expansion.names, expansion.players);
        self.close(Block { names, players, term: Some(term.clone()), ..Block::new(role, &name) });
        self.check_sizes()
    }

    fn add_number(&mut self, contests: &Contests, x: &Scoped<f64>) {
        let (index, differences) = (Index::Fixed(self.scale.len() as u32), differences(contests, x));
        let scale = size(&differences);
        let value = match x {
            Scoped::Player(x) if differences.iter().any(|&d| d != 0.0) => {
                // Only differences matter, and centring keeps them exact when the values are large and close.
                let centred: Arc<[f64]> = x.iter().map(|value| (value - x[0]) / scale).collect();
                self.add_ability(index.clone(), Value::ByCell(centred.clone()));
                Value::PlayerDifference(centred)
            }
            _ => Value::ByCell(divided(&differences, scale)),
        };
        self.design.slots.push(Slot { predictor: 0, index, value });
        self.scale.push(scale);
    }

    /// Adds `width` columns, of which each side is in at most one, with the value `x` or else 1.
    fn add_factor(
        &mut self,
        contests: &Contests,
        codes: &Scoped<u32>,
        width: usize,
        x: Option<&Scoped<f64>>,
    ) {
        let first = self.scale.len() as u32;
        let indices = |codes: &mut dyn Iterator<Item = u32>| match width {
            1 => Index::Fixed(first),
            _ => {
                Index::ByCell(codes.map(|code| if code == BASELINE { first } else { first + code }).collect())
            }
        };
        let cells = 0..contests.cells();
        let code = |r: usize, side: usize| codes.at(contests, r, side);
        let value = |r, side| {
            if code(r, side) == BASELINE { 0.0 } else { x.map_or(1.0, |x| x.at(contests, r, side)) }
        };
        // Where both sides are in the same column, one slot holds the difference.
        let together = |r: usize| width == 1 || code(r, 0) == code(r, 1);
        let mut sides: Vec<Vec<f64>> = vec![
            cells
                .clone()
                .map(|r| if together(r) { difference(value(r, 0), value(r, 1)) } else { value(r, 0) })
                .collect(),
            cells.clone().map(|r| if together(r) { 0.0 } else { -value(r, 1) }).collect(),
        ];
        let used: Vec<f64> = sides.iter().flatten().copied().filter(|&value| value != 0.0).collect();
        let scale = size(&used);
        sides.truncate(if width == 0 { 0 } else { 2 - usize::from(cells.clone().all(together)) });
        for (side, values) in sides.iter().enumerate() {
            let index = indices(&mut cells.clone().map(|r| code(r, side)));
            self.design.slots.push(Slot {
                predictor: 0,
                index,
                value: Value::ByCell(divided(values, scale)),
            });
        }
        let by_player = match x {
            None => Some(vec![1.0; contests.players.len()]),
            Some(Scoped::Player(x)) => Some(x.clone()),
            Some(_) => None,
        };
        if let (Scoped::Player(codes), Some(x), 1..) = (codes, by_player, width) {
            let values = codes
                .iter()
                .zip(x)
                .map(|(&code, x)| if code == BASELINE { 0.0 } else { x / scale })
                .collect();
            self.add_ability(indices(&mut codes.iter().copied()), Value::ByCell(values));
        }
        self.scale.extend(std::iter::repeat_n(scale, width));
    }
}
