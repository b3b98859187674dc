//! What the user is told about rows that were left out, and about doubtful names.

use std::collections::BTreeMap;

use pairfit_contests::Note;
use pairfit_contests::wording::{count, list};
use unicode_normalization::UnicodeNormalization;

use crate::table::sheet::{Sheet, quoted};
use crate::text::notation::is_invisible;
use crate::text::words::{Value, Words};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// This column of the contests table is empty.
    Missing(usize),
    /// This column of the judges table is empty.
    JudgeLacks(usize),
    /// This word is both players.
    AgainstItself(usize),
}

/// The rows that were read, and those of them that were not used.
#[derive(Default)]
pub(crate) struct Omissions {
    pub rows: u64,
    pub filtered: u64,
    /// The lines on which a quoted field starts that may hold whole rows.
    pub swallowing: Vec<u64>,
    /// For each reason, the number of rows and the first few lines.
    reasons: BTreeMap<Reason, (usize, Vec<u64>)>,
}

/// `1 row was`, `2 rows were`.
pub(crate) fn rows_were(rows: usize) -> String {
    format!("{} {}", count(rows, "row"), if rows == 1 { "was" } else { "were" })
}

impl Omissions {
    pub fn add(&mut self, reason: Reason, line: u64) {
        let (rows, lines) = self.reasons.entry(reason).or_default();
        *rows += 1;
        if lines.len() < 6 {
            lines.push(line);
        }
    }

    pub fn dropped(&self) -> u64 {
        self.reasons.values().map(|(rows, _)| *rows as u64).sum()
    }

    pub fn notes(&self, sheet: &Sheet, judges: Option<&Sheet>, words: &Words) -> Vec<Note> {
        let mut notes: BTreeMap<(&str, &str), (usize, Vec<String>)> = BTreeMap::new();
        for (&reason, (rows, lines)) in &self.reasons {
            let missing = ("rows-missing", "a value is missing");
            let (note, subject) = match reason {
                Reason::Missing(column) => (missing, sheet.headers[column].clone()),
                Reason::JudgeLacks(column) => {
                    (missing, format!("the judge's {}", judges.map_or("", |judges| &judges.headers[column])))
                }
                Reason::AgainstItself(word) => (
                    ("self-contests", "both players are the same"),
                    quoted(words.text(Value::from_word(word))),
                ),
            };
            let lines = list(lines.iter().chain(std::iter::repeat_n(&0, rows - lines.len())));
            let (total, places) = notes.entry(note).or_default();
            *total += rows;
            places.push(format!("{subject} ({}{} {lines})", sheet.unit, if *rows == 1 { "" } else { "s" }));
        }
        let note = |((code, cause), (rows, places)): ((&str, &str), (usize, Vec<String>))| {
            Note::new(
                code,
                format!("{} left out of {} because {cause}: {}.", rows_were(rows), sheet.name, list(places)),
            )
        };
        let swallowed = (!self.swallowing.is_empty()).then(|| {
            let message = format!(
                "In {}, quotes that open on line {} hold what look like further rows, which were read as one field. If \
                 they are rows, remove the stray quotes.",
                sheet.name,
                list(&self.swallowing)
            );
            Note::new("rows-in-quotes", message)
        });
        notes.into_iter().map(note).chain(swallowed).collect()
    }
}

/// A note on the `names`, of the kind described, that differ only in case, spacing, width, the shape of quotes and dashes, or a final stop.
pub(crate) fn differing_in_case(kind: &str, names: &[String]) -> Option<Note> {
    let fold = |name: &str| {
        let mut folded = if name.is_ascii() {
            name.to_lowercase()
        } else {
            let text = name.nfkc().collect::<String>().to_lowercase();
            text.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace(['‐', '–', '—'], "-")
        };
        folded.retain(|c| !c.is_whitespace() && !is_invisible(c));
        folded.truncate(folded.trim_end_matches('.').len());
        folded
    };
    let mut seen = foldhash::HashMap::with_capacity_and_hasher(names.len(), Default::default());
    let pairs: Vec<String> = names
        .iter()
        .filter_map(|name| Some(format!("{} from {}", quoted(name), quoted(seen.insert(fold(name), name)?))))
        .collect();
    let message = || {
        let pairs = list(&pairs);
        format!(
            "Some {kind} differ only in case or typing, and were kept apart: {pairs}. \
             If they are the same, spell them alike."
        )
    };
    (!pairs.is_empty()).then(|| Note::new("names-differ-in-case", message()))
}
