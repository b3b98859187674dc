//! What is known of a table before its rows are read: finding its columns, and naming places in it.

use std::collections::BTreeMap;

use pairfit_contests::wording::{nearest, thousands};
use pairfit_contests::{Error, Result};

use crate::text::date::DayOrder;
use crate::text::notation::{Notation, clean, same_but_for_case};

/// A table's name, headers and conventions.
pub(crate) struct Sheet {
    pub name: String,
    pub headers: Vec<String>,
    /// What its rows are counted in: `line` or `row`.
    pub unit: &'static str,
    /// For each column of text, the decimal mark and that of thousands, where they are known.
    pub marks: Vec<[Option<u8>; 2]>,
    pub day_order: Option<DayOrder>,
    /// How it differs from plain CSV, in words.
    pub format: Vec<String>,
    /// The levels, in order, of the columns that the source itself says are categories.
    pub levels: BTreeMap<usize, Vec<String>>,
    /// For a players or judges table, the column of ids.
    pub id: usize,
    /// The other sheets of its workbook.
    pub tabs: Vec<String>,
}

impl Sheet {
    pub fn new(name: &str, headers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            name: name.to_owned(),
            headers: headers.into_iter().map(|header| clean(header.as_ref()).into_owned()).collect(),
            unit: "row",
            marks: Vec::new(),
            day_order: None,
            format: Vec::new(),
            levels: BTreeMap::new(),
            id: 0,
            tabs: Vec::new(),
        }
    }

    /// The conventions of a column.
    #[inline]
    pub fn notation(&self, column: usize) -> Notation {
        let [decimal, thousands] = self.marks.get(column).copied().unwrap_or([Some(b'.'), None]);
        Notation { decimal, thousands, day_order: self.day_order, truths: true }
    }

    pub fn declare_levels(&mut self, column: usize, levels: impl IntoIterator<Item = impl AsRef<str>>) {
        self.levels
            .insert(column, levels.into_iter().map(|level| clean(level.as_ref()).into_owned()).collect());
    }

    /// The column with this header, or failing that with this header in another case.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let name = clean(name);
        let exact = self.headers.iter().any(|header| *header == name);
        let matches =
            |header: &String| if exact { *header == name } else { same_but_for_case(header, &name) };
        let mut found = (0..self.headers.len()).filter(|&column| matches(&self.headers[column]));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let (file, first, second) = (&self.name, first + 1, second + 1);
                Err(Error::data(format!("{file}: columns {first} and {second} are both named `{name}`"))
                    .help("rename one of them"))
            }
            (first, _) => Ok(first),
        }
    }

    /// The column that an option names.
    pub fn column(&self, name: &str, option: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            let read_as = self.read_as();
            let columns = suggest(name, self.headers.iter().map(String::as_str), "its columns are");
            Error::data(format!("{}{read_as} has no column `{name}`, which {option} names", self.name))
                .help(self.other_tabs().unwrap_or_default() + &columns)
        })
    }

    /// The start of the help for a workbook whose table may be on another sheet.
    pub fn other_tabs(&self) -> Option<String> {
        let tabs = enumerate(self.tabs.iter().map(String::as_str));
        (!tabs.is_empty()).then(|| format!("--sheet chooses another sheet ({tabs}); "))
    }

    /// What to put after the name, if the table is not plain CSV.
    pub fn read_as(&self) -> String {
        if self.format.is_empty() { String::new() } else { format!(" ({})", self.format.join(", ")) }
    }

    /// `results.csv, line 12`.
    pub fn row(&self, line: u64) -> String {
        format!("{}, {} {line}", self.name, self.unit)
    }

    /// ``results.csv, line 12, column `score` ``.
    pub fn cell(&self, line: u64, column: usize) -> String {
        format!("{}, column `{}`", self.row(line), self.headers[column])
    }

    pub fn undecodable(&self, line: u64, column: usize) -> Error {
        let (problem, help) = if self.unit == "record" {
            (
                "the value is a list or an object",
                "give each contest an object of plain values, as pandas does with orient=\"records\"",
            )
        } else {
            ("the text is not UTF-8, though other text in the file is", "save the file as UTF-8")
        };
        Error::data(format!("{}: {problem}", self.cell(line, column))).help(help)
    }
}

/// A value from the data, in quotes and cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// The nearest of the known names, or else a list of them after `lead`.
pub(crate) fn suggest<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone, lead: &str) -> String {
    match nearest(name, known.clone().filter(|known| !known.is_empty())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("{lead} {}", enumerate(known)),
    }
}

/// Names to choose from: more of them than a note would list.
pub(crate) fn enumerate<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = names.filter(|name| !name.is_empty());
    let shown: Vec<String> = names.by_ref().take(60).map(|name| name.chars().take(80).collect()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), thousands(more as u64)),
    }
}
