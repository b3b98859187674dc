//! Where a table really starts: below its titles.

use super::candidates::Headers;
use super::guess::MAX_COLUMNS;
use super::spec::DataSpec;
use crate::text::notation::{looks_numeric, same_but_for_case};

/// Whether the first of these rows is evidently the header: it has the players' columns that the options name,
/// or else a pair of the usual ones.
pub(crate) fn is_header(spec: &DataSpec, rows: &[Vec<String>]) -> bool {
    let (row, below) = (&rows[0], &rows[1..]);
    if spec.players() != [None; 2] {
        return spec
            .players()
            .iter()
            .flatten()
            .all(|name| row.iter().any(|text| same_but_for_case(text, name)));
    }
    if spec.matrix || row.len() > MAX_COLUMNS || row.iter().any(|text| looks_numeric(text)) {
        return false;
    }
    let is_header_again = |other: &&Vec<String>| {
        other.iter().all(|text| row.iter().any(|own| same_but_for_case(own, text.trim_matches('"'))))
    };
    let are_rare = 2 * below.iter().filter(is_header_again).count() < below.len();
    // `Team A` and `Team B` could be players, but would then be met again.
    let recurs = |pair: &[usize; 2]| {
        let rows = below.iter().filter(|other| *other != row && !(are_rare && is_header_again(other)));
        let names = rows.flat_map(|other| pair.map(|side| other.get(side)));
        names.flatten().any(|name| pair.iter().any(|&side| row[side] == *name))
    };
    let headers = Headers::new(row);
    !below.is_empty()
        && [true, false].into_iter().flat_map(|decided| headers.players(decided)).any(|pair| !recurs(&pair))
}
