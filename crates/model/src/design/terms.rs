//! One term of a formula, expanded into columns by R's rules.

use foldhash::HashMap;
use pairfit_contests::{Contests, Frame, Scoped, Term, Values};
use pairfit_numeric::passes;

/// Marks a side that is at a baseline level, and so in none of the term's columns.
pub(super) const BASELINE: u32 = u32::MAX;

/// A term's columns: each combination of its factors' levels that occurs, times each product of its numbers.
pub(super) struct Expansion {
    /// The combination that each side has; `None` if the term has no factor.
    pub combinations: Option<Scoped<u32>>,
    /// How many combinations there are: 1 with no factor.
    pub width: usize,
    /// The products, of which only `poly()` gives several; `None` if the term has no number.
    pub products: Vec<Option<Scoped<f64>>>,
    /// The columns' names, combinations varying fastest.
    pub names: Vec<String>,
    /// The player in each combination, if the term involves `player`.
    pub players: Vec<u32>,
}

/// Combines two variables at the coarsest scope that can hold the result.
fn combine<A: Copy, B: Copy, T>(
    contests: &Contests,
    a: &Scoped<A>,
    b: &Scoped<B>,
    mut f: impl FnMut(A, B) -> T,
) -> Scoped<T> {
    match (a, b) {
        (Scoped::Player(a), Scoped::Player(b)) => {
            Scoped::Player(a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect())
        }
        (Scoped::Contest(a), Scoped::Contest(b)) => {
            Scoped::Contest(a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect())
        }
        _ => Scoped::Side([0, 1].map(|side| {
            (0..contests.cells())
                .map(|cell| f(a.at(contests, cell, side), b.at(contests, cell, side)))
                .collect()
        })),
    }
}

/// Crosses the combinations so far with one more factor, leaving out its first `skipped` levels. Returns the new
/// combinations, and the old combination and the level that each stands for.
fn cross(
    contests: &Contests,
    old: Option<&Scoped<u32>>,
    codes: &Scoped<u32>,
    skipped: u32,
) -> (Scoped<u32>, Vec<(u32, u32)>) {
    let mut seen: HashMap<(u32, u32), u32> = HashMap::default();
    let mut crossed = combine(contests, old.unwrap_or(codes), codes, |combination, level| {
        let (combination, next) = (if old.is_some() { combination } else { 0 }, seen.len() as u32);
        if combination == BASELINE || level == BASELINE || level < skipped {
            BASELINE
        } else {
            *seen.entry((combination, level)).or_insert(next)
        }
    });
    // As in R, the earlier factor varies fastest.
    let mut pairs: Vec<(u32, u32)> = seen.keys().copied().collect();
    pairs.sort_unstable_by_key(|&(combination, level)| (level, combination));
    let mut rank = vec![0; pairs.len()];
    pairs.iter().zip(0..).for_each(|(pair, k)| rank[seen[pair] as usize] = k);
    let parts = match &mut crossed {
        Scoped::Player(codes) | Scoped::Contest(codes) => std::slice::from_mut(codes),
        Scoped::Side(sides) => sides,
    };
    parts
        .iter_mut()
        .flatten()
        .filter(|code| **code != BASELINE)
        .for_each(|code| *code = rank[*code as usize]);
    (crossed, pairs)
}

/// The players as a factor, in order of name.
fn player_factor(contests: &Contests) -> (Vec<u32>, Scoped<u32>) {
    let mut sorted: Vec<u32> = (0..contests.players.len() as u32).collect();
    sorted.sort_unstable_by_key(|&i| &contests.players[i as usize]);
    let mut codes = vec![0; sorted.len()];
    sorted.iter().zip(0..).for_each(|(&i, code)| codes[i as usize] = code);
    (sorted, Scoped::Player(codes))
}

/// Expands one of `terms`. A factor loses its baseline level when an earlier term holds all its partners. `player`
/// always keeps every level, so that a prior treats all players alike; the check for aliasing does the rest.
pub(super) fn expand(frame: &Frame, terms: &[Term], term: &Term, all_levels: bool) -> Expansion {
    let contests = &frame.contests;
    let (mut combinations, mut products) = (None, vec![None]);
    // The level of each variable, or the degree of each polynomial, in every combination and every product.
    let (mut levels, mut degrees): (Vec<Vec<u32>>, Vec<Vec<usize>>) = (vec![vec![]], vec![vec![]]);
    let mut sorted_players = Vec::new();
    for &v in &term.variables {
        let (crossed, pairs) = match &frame.variables[v].values {
            Values::Numeric(columns) => {
                let multiply = |product: &Option<Scoped<f64>>, column: &Scoped<f64>| match product {
                    Some(product) => Some(combine(contests, product, column, |a, b| a * b)),
                    None => Some(column.clone()),
                };
                products = columns
                    .iter()
                    .flat_map(|column| products.iter().map(move |p| multiply(p, column)))
                    .collect();
                degrees = (0..columns.len())
                    .flat_map(|k| degrees.iter().map(move |d| [&d[..], &[k]].concat()))
                    .collect();
                continue;
            }
            Values::Player => {
                let codes;
                (sorted_players, codes) = player_factor(contests);
                cross(contests, combinations.as_ref(), &codes, 0)
            }
            Values::Factor { codes, .. } => {
                let margin =
                    Term { variables: term.variables.iter().copied().filter(|&other| other != v).collect() };
                let holds_margin =
                    |other: &Term| margin.variables.iter().all(|v| other.variables.contains(v));
                let contrasts = margin.variables.is_empty()
                    || terms.iter().take_while(|other| *other != term).any(holds_margin);
                cross(contests, combinations.as_ref(), codes, u32::from(contrasts && !all_levels))
            }
        };
        levels = pairs.iter().map(|&(old, level)| [&levels[old as usize][..], &[level]].concat()).collect();
        combinations = Some(crossed);
    }

    let (mut names, mut players) = (Vec::new(), Vec::new());
    for (levels, degrees) in
        degrees.iter().flat_map(|degrees| levels.iter().map(move |levels| (levels, degrees)))
    {
        let (mut next_level, mut next_degree) = (0, 0);
        let take = |next: &mut usize| std::mem::replace(next, *next + 1);
        let parts: Vec<String> = (term.variables.iter().map(|&v| &frame.variables[v]))
            .map(|variable| match &variable.values {
                Values::Numeric(columns) => match (degrees[take(&mut next_degree)], columns.len()) {
                    (_, 1) => variable.name.clone(),
                    (degree, _) => format!("{}[{}]", variable.name, degree + 1),
                },
                Values::Player => {
                    let player = sorted_players[levels[take(&mut next_level)] as usize];
                    players.push(player);
                    [&variable.name, "[", &contests.players[player as usize], "]"].concat()
                }
                Values::Factor { levels: labels, .. } => {
                    format!("{}[{}]", variable.name, labels[levels[take(&mut next_level)] as usize])
                }
            })
            .collect();
        names.push(parts.join(":"));
    }
    Expansion { combinations, width: levels.len(), products, names, players }
}

/// Whether a term describes players rather than occasions: each of its variables is all but constant for a
/// player, as a height is when it is typed beside every match.
pub(super) fn describes_players(frame: &Frame, term: &Term) -> bool {
    fn steady<T: Copy + Into<f64> + Sync>(contests: &Contests, values: &Scoped<T>) -> bool {
        let Scoped::Side(sides) = values else { return matches!(values, Scoped::Player(_)) };
        let origin = sides[0].first().map_or(0.0, |&x| x.into());
        let n = contests.players.len();
        // Each player's count and sum, and then the sum of all squares.
        let sums = passes::fold(contests.cells(), 2 * n + 1, |cells, sums| {
            for (values, players) in sides.iter().zip([&contests.player1, &contests.player2]) {
                let mut squares = 0.0;
                for (&x, &i) in values[cells.clone()].iter().zip(&players[cells.clone()]) {
                    let (x, own) = (x.into() - origin, &mut sums[2 * i as usize..][..2]);
                    (own[0], own[1], squares) = (own[0] + 1.0, own[1] + x, squares + x * x);
                }
                sums[2 * n] += squares;
            }
        });
        let (players, squares) = (sums.chunks_exact(2), sums[2 * n]);
        let within = squares - players.clone().map(|own| own[1] * own[1] / own[0]).sum::<f64>();
        let total = squares - players.map(|own| own[1]).sum::<f64>().powi(2) / (2 * contests.cells()) as f64;
        within <= 0.1 * total
    }
    term.variables.iter().all(|&v| match &frame.variables[v].values {
        Values::Player => true,
        Values::Numeric(columns) => steady(&frame.contests, &columns[0]),
        Values::Factor { codes, .. } => steady(&frame.contests, codes),
    })
}
