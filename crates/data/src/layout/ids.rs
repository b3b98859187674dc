//! Which column of a players or judges table holds its ids.

use foldhash::HashSet;
use pairfit_contests::{Error, Result};

use super::candidates::Headers;
use crate::table::{HEAD, Input};
use crate::text::notation::{is_any_of, looks_numeric};

/// How many of the contests' ids are sought in the table.
const SOUGHT: usize = 200;
/// How pandas and R head their row numbers, when they save them and when they have read them back.
const ROW_NUMBERS: [&str; 6] = ["", "Unnamed: 0", "X", "...1", "V1", "index"];

/// What the start of a column holds.
#[derive(Clone, Default)]
struct Survey {
    /// The sought ids, in lower case.
    found: HashSet<String>,
    values: HashSet<String>,
    repeats: bool,
    /// Whether some value is not a whole number, and whether some value is a number.
    not_whole: bool,
    numeric: bool,
}

fn survey(table: &Input, ids: &HashSet<String>, columns: &[usize]) -> Vec<Survey> {
    let mut surveys = vec![Survey::default(); columns.len()];
    table.sample(columns, HEAD, |row| {
        for (survey, &column) in surveys.iter_mut().zip(columns) {
            let text = row.field(column).text().unwrap_or_default();
            survey.found.extend(ids.get(&text.to_lowercase()).cloned());
            survey.not_whole |= text.parse::<u64>().is_err();
            survey.numeric |= looks_numeric(&text);
            survey.repeats = survey.repeats || !survey.values.insert(text.into_owned());
        }
        // A first column that evidently holds the ids needs no more proof.
        columns.len() > 1 || 2 * surveys[0].found.len() < ids.len()
    });
    surveys
}

/// The first column, unless the ids in these `columns` of the `contests` are evidently in one other.
pub(crate) fn id_column(table: &Input, contests: &Input, columns: &[usize]) -> Result<usize> {
    let (headers, mut ids, mut rows) = (&table.sheet.headers, HashSet::default(), 0);
    contests.sample(columns, 1, |row| {
        ids.extend(columns.iter().filter_map(|&column| Some(row.field(column).text()?.to_lowercase())));
        rows += 1;
        rows < SOUGHT
    });
    ids.remove("");
    let has_most = |survey: &Survey| 2 * survey.found.len() >= ids.len();
    let may_number_rows = |column: usize| is_any_of(&headers[column], &ROW_NUMBERS);
    if headers.len() < 2 || (!may_number_rows(0) && has_most(&survey(table, &ids, &[0])[0])) {
        return Ok(0);
    }
    let (all, words) = (survey(table, &ids, &Vec::from_iter(0..headers.len())), Headers::new(headers));
    let is_used = |&column: &usize| {
        !headers[column].is_empty() || all[column].values.iter().any(|text| !text.is_empty())
    };
    let first = (0..headers.len() - 1).find(is_used).unwrap_or(0);
    let (numeric, others) = (ids.iter().all(|id| looks_numeric(id)), first + 1..headers.len());
    let most = others.clone().map(|column| all[column].found.len()).max().unwrap_or(0);
    let holders = others.filter(|&column| 2 * all[column].found.len() > most.max(all[first].found.len()));
    // Any column of small numbers may hold numeric ids by chance.
    let (evident, possible): (Vec<_>, Vec<_>) = holders.partition(|&column| !numeric || words.is_id(column));

    let counts_rows = may_number_rows(first) && !all[first].not_whole;
    let (own, next) = (&all[first], &all[first + 1]);
    if !counts_rows {
        return Ok(match evident[..] {
            [only] if !has_most(own) && all[only].found.len() >= 2 * own.found.len() => only,
            _ => first,
        });
    }
    // Joining on row numbers would be joining by position.
    let in_turn = (1..own.values.len()).all(|row| own.values.contains(&row.to_string()));
    match (&evident[..], possible.into_iter().find(|&column| !all[column].repeats && has_most(&all[column])))
    {
        (&[only], _) => Ok(only),
        (_, Some(other)) if has_most(own) || in_turn => Err(Error::data(format!(
            "{}: the first column looks like row numbers, so the ids may be there or in `{}`",
            table.sheet.name, headers[other]
        ))
        .help("head the column that holds the ids `id`")),
        _ if has_most(own) && !(in_turn && is_any_of(&headers[first], &ROW_NUMBERS[..2])) => Ok(first),
        _ => Ok(first + usize::from(words.is_id(first + 1) || !(next.numeric || next.repeats))),
    }
}
