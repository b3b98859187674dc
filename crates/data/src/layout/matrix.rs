//! A square table of wins, turned into one row for each pair that met.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use pairfit_contests::wording::{list, nearest};
use pairfit_contests::{Error, Monitor, Result};

use crate::pass::origin::Origin;
use crate::pass::scan::{Scan, Slot};
use crate::table::memory::{Column, Table};
use crate::table::sheet::quoted;
use crate::table::{Input, Opening, Source};
use crate::text::notation::{is_any_of, looks_numeric};
use crate::text::words::{Value, Words};

const PLAYERS: [&str; 2] = ["player1", "player2"];
pub(crate) const WINS: [&str; 2] = ["wins1", "wins2"];
const SQUARE: &str = "a matrix has the same names down one column and along its header; remove any totals, ranks or other numbers";

/// The column whose values are the other columns' headers: the first if it is so, or else the only one.
pub(super) fn name_column(input: &Input) -> Option<usize> {
    let headers = Vec::from_iter(input.sheet.headers.iter().map(|header| header.to_lowercase()));
    let known = HashSet::from_iter(headers.iter().filter(|header| !header.is_empty()));
    let naming = |columns: Vec<usize>| {
        let (mut named, mut rows) = (vec![HashSet::default(); columns.len()], 0);
        input.sample(&columns, 1, |row| {
            for (named, &column) in named.iter_mut().zip(&columns) {
                let name = row.field(column).text().unwrap_or_default().to_lowercase();
                named.extend(known.get(&name).filter(|_| name != headers[column]));
            }
            rows += 1;
            rows <= headers.len()
        });
        // Most is enough: reading it as a matrix then says which name is wrong.
        let names = |(named, _): &(&HashSet<&String>, usize)| named.len() > 1 && 2 * named.len() > rows;
        match Vec::from_iter(named.iter().zip(columns).filter(names))[..] {
            [(_, only)] => Some(only),
            _ => None,
        }
    };
    (headers.len() > 2).then(|| naming(vec![0]).or_else(|| naming((1..headers.len()).collect())))?
}

/// What a column of a matrix has been seen to hold.
#[derive(Clone, Default)]
struct Seen {
    /// The row of the same name.
    row: Option<usize>,
    has_numbers: bool,
    /// The error for its first word, should it turn out to be a player's.
    word: Option<Error>,
}

/// The player whose row and column are the sums of those of three or more others.
fn margin(pairs: &BTreeMap<[usize; 2], [f64; 2]>, players: usize) -> Option<usize> {
    let mut records = vec![[0.0; 2]; players];
    for (&[i, j], &[wins, losses]) in pairs {
        (records[i], records[j]) =
            ([records[i][0] + wins, records[i][1] + losses], [records[j][0] + losses, records[j][1] + wins]);
    }
    let last = (0..players).max_by(|&a, &b| records[a][0].total_cmp(&records[b][0]))?;
    let is_half = |i: usize| {
        let against = pairs.get(&[i.min(last), i.max(last)]).copied().unwrap_or_default();
        (0..2)
            .all(|k| (2.0 * against[k ^ usize::from(i > last)] - records[i][k]).abs() <= 1e-9 * records[i][k])
    };
    let others = || (0..players).filter(|&i| i != last && records[i] != [0.0; 2]);
    (others().count() > 2 && others().all(is_half)).then_some(last)
}

/// The pairs, in the order of the matrix's rows, and how many rows it has.
pub(crate) fn unfold(input: Input, monitor: &dyn Monitor) -> Result<(Input, u64)> {
    let (ids, Input { mut sheet, blocks }) = (name_column(&input).unwrap_or(0), input);
    let others =
        || (0..sheet.headers.len()).filter(|&column| column != ids && !sheet.headers[column].is_empty());
    let slots = Vec::from_iter([Slot::id(ids)].into_iter().chain(others().map(Slot::value)));
    let mut seen = vec![Seen::default(); sheet.headers.len()];
    let (mut names, mut wins) = (Vec::new(), Vec::new());
    Scan { sheet: &sheet, slots: &slots, filter: None, monitor }.run(
        blocks,
        &mut Words::new(),
        |batch, words| {
            for (row, (&line, &id)) in batch.lines.iter().zip(&batch.columns[0]).enumerate() {
                let name = words.text(id);
                let refuse =
                    |problem: &str| Error::data(format!("{}: {} {problem}", sheet.row(line), quoted(name)));
                let exact = others().find(|&column| sheet.headers[column] == name);
                let own = exact.map_or_else(|| sheet.find(name), |column| Ok(Some(column)))?;
                let Some(own) = own.filter(|&column| column != ids && id != Value::MISSING) else {
                    let near = nearest(name, others().map(|column| sheet.headers[column].as_str()));
                    let help =
                        near.map_or(SQUARE.to_owned(), |near| format!("is it the column {}?", quoted(near)));
                    return Err(refuse("has a row but no column").help(help));
                };
                if is_any_of(name, &["total", "totals", "sum"]) {
                    return Err(refuse("is a margin, not a player").help(SQUARE));
                }
                if seen[own].row.replace(names.len()).is_some() {
                    return Err(refuse("has a second row").help(SQUARE));
                }
                for (&Slot { column, .. }, value) in slots.iter().zip(batch.row(row)).skip(1) {
                    let seen = &mut seen[column];
                    match (Origin { sheet: &sheet, line, column }).count(value, words) {
                        _ if column == own => {}
                        Ok(None) => {}
                        Ok(Some(count)) => {
                            seen.has_numbers |= value.number().is_some();
                            wins.extend((count > 0.0).then_some((names.len(), column, count)));
                        }
                        Err(error) if value.number().is_some() || looks_numeric(words.text(value)) => {
                            return Err(error);
                        }
                        Err(error) => _ = seen.word.get_or_insert(error),
                    }
                }
                names.push(name.to_owned());
            }
            Ok(())
        },
    )?;
    // A column of words, such as remarks, is no player's.
    let mut ignored = Vec::new();
    for column in others() {
        match std::mem::take(&mut seen[column].word) {
            Some(error) if seen[column].row.is_some() => return Err(error),
            Some(_) if !seen[column].has_numbers => ignored.push(&sheet.headers[column]),
            _ if seen[column].row.is_some() => {}
            _ => {
                let (file, name) = (&sheet.name, quoted(&sheet.headers[column]));
                let twice =
                    others().any(|other| other != column && sheet.headers[other] == sheet.headers[column]);
                let problem = if twice { "has two columns" } else { "has a column but no row of its own" };
                return Err(Error::data(format!("{file}: {name} {problem}")).help(SQUARE));
            }
        }
    }
    sheet.format.extend((ids > 0).then(|| format!("names in column {}", ids + 1)));
    sheet.format.extend((!ignored.is_empty()).then(|| format!("the text in {} ignored", list(ignored))));

    let mut pairs: BTreeMap<[usize; 2], [f64; 2]> = BTreeMap::new();
    for (winner, column, count) in wins {
        let Some(loser) = seen[column].row else { continue };
        pairs.entry([winner.min(loser), winner.max(loser)]).or_default()[usize::from(winner > loser)] = count;
    }
    if let Some(margin) = margin(&pairs, names.len()) {
        let (file, name) = (&sheet.name, quoted(&names[margin]));
        return Err(Error::data(format!(
            "{file}: {name} is a margin, not a player: it holds the sums of the others"
        ))
        .help(SQUARE));
    }
    let players =
        [0, 1].map(|side| Column::Text(pairs.keys().map(|pair| names[pair[side]].clone()).collect()));
    let counts = [0, 1].map(|side| Column::Number(pairs.values().map(|counts| counts[side]).collect()));
    let headers = PLAYERS.into_iter().chain(WINS).map(String::from);
    let table = Table { name: sheet.name, columns: headers.zip(players.into_iter().chain(counts)).collect() };
    let mut input = Input::open(&Source::Table(Arc::new(table)), Opening::plain(monitor))?;
    input.sheet.format = sheet.format;
    Ok((input, names.len() as u64))
}
