//! Frames made from a frame: with other results, fewer terms or fewer contests.

use crate::{Contests, Frame, Grouping, RandomEffect, Scoped, Term, Values, Variable};

/// The codes that occur, in order, and all the codes renumbered to match.
fn compact(codes: &mut [&mut Vec<u32>], count: usize) -> Vec<usize> {
    let mut renumbered = vec![u32::MAX; count];
    codes.iter().flat_map(|codes| codes.iter()).for_each(|&code| renumbered[code as usize] = 0);
    let kept: Vec<usize> = (0..count).filter(|&code| renumbered[code] == 0).collect();
    kept.iter().zip(0..).for_each(|(&old, new)| renumbered[old] = new);
    codes.iter_mut().flat_map(|codes| codes.iter_mut()).for_each(|code| *code = renumbered[*code as usize]);
    kept
}

fn pick<T: Clone>(values: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&k| values[k].clone()).collect()
}

impl<T: Clone> Scoped<T> {
    fn subset(&self, players: &[usize], cells: &[usize]) -> Self {
        match self {
            Self::Player(values) => Self::Player(pick(values, players)),
            Self::Contest(values) => Self::Contest(pick(values, cells)),
            Self::Side(sides) => Self::Side(sides.each_ref().map(|values| pick(values, cells))),
        }
    }
}

impl Grouping {
    fn subset(&self, cells: &[usize]) -> Self {
        let mut of_cell = pick(&self.of_cell, cells);
        let labels = pick(&self.labels, &compact(&mut [&mut of_cell], self.labels.len()));
        Self { name: self.name.clone(), labels, of_cell }
    }
}

impl Frame {
    /// The same frame with other results, and no record of rows.
    pub fn with_counts(&self, counts: Vec<Vec<f64>>) -> Self {
        let mut frame = self.clone();
        (frame.contests.counts, frame.contests.rows) = (counts, Vec::new());
        frame
    }

    /// The frame with other results, less the cells that have none and the players who are then in no cell. It
    /// has no record of rows.
    pub fn subset(&self, counts: &[Vec<f64>]) -> Self {
        let old = &self.contests;
        let cells: Vec<usize> =
            (0..old.cells()).filter(|&r| counts.iter().any(|level| level[r] > 0.0)).collect();
        let (mut player1, mut player2) = (pick(&old.player1, &cells), pick(&old.player2, &cells));
        let players = compact(&mut [&mut player1, &mut player2], old.players.len());
        let numbers = |columns: &[Scoped<f64>]| columns.iter().map(|x| x.subset(&players, &cells)).collect();
        let variable = |variable: &Variable| Variable {
            name: variable.name.clone(),
            values: match &variable.values {
                Values::Player => Values::Player,
                Values::Numeric(columns) => Values::Numeric(numbers(columns)),
                Values::Factor { levels, codes } => {
                    Values::Factor { levels: levels.clone(), codes: codes.subset(&players, &cells) }
                }
            },
        };
        let groups = |groups: &Option<Grouping>| groups.as_ref().map(|groups| groups.subset(&cells));
        let effect =
            |old: &RandomEffect| RandomEffect { name: old.name.clone(), within: groups(&old.within) };
        let place = |&i: &u32| Some(players.binary_search(&(i as usize)).ok()? as u32);
        Self {
            variables: self.variables.iter().map(variable).collect(),
            terms: self.terms.clone(),
            offsets: numbers(&self.offsets),
            incomplete_players: self.incomplete_players.iter().filter_map(place).collect(),
            random_effects: self.random_effects.iter().map(effect).collect(),
            discrimination: self.discrimination.clone(),
            tie_terms: self.tie_terms.clone(),
            judges: groups(&self.judges),
            clusters: groups(&self.clusters),
            contests: Contests {
                players: pick(&old.players, &players),
                player1,
                player2,
                counts: counts.iter().map(|level| pick(level, &cells)).collect(),
                level_names: old.level_names.clone(),
                rows: Vec::new(),
            },
        }
    }

    /// The same contests under other terms of ability, discrimination and ties, and other random effects.
    pub fn with_terms(&self, terms: [Vec<Term>; 3], random_effects: Vec<RandomEffect>) -> Self {
        let used = |v: usize| terms.iter().flatten().any(|term| term.variables.contains(&v));
        let variable = |(v, variable): (usize, &Variable)| Variable {
            name: variable.name.clone(),
            values: if used(v) { variable.values.clone() } else { Values::Numeric(Vec::new()) },
        };
        let variables = self.variables.iter().enumerate().map(variable).collect();
        let [terms, discrimination, tie_terms] = terms;
        Self {
            contests: self.contests.clone(),
            variables,
            terms,
            offsets: self.offsets.clone(),
            incomplete_players: self.incomplete_players.clone(),
            random_effects,
            discrimination,
            tie_terms,
            judges: self.judges.clone(),
            clusters: self.clusters.clone(),
        }
    }
}
