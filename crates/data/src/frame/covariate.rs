//! The raw values behind one name of a formula, and whether they are numbers or categories.

use std::borrow::Cow;

use crate::frame::evaluate::Scalar;
use crate::frame::variables::Scope;
use crate::table::sheet::Sheet;
use crate::text::notation::{Notation, is_any_of, logical, looks_numeric};
use crate::text::words::{Value, Words};

/// Where a covariate was read: its table, its column for each side, and a line for each player or cell.
pub(crate) struct Provenance<'a> {
    pub sheet: &'a Sheet,
    pub columns: [usize; 2],
    pub lines: Cow<'a, [u64]>,
}

/// The values for each player or cell; for a side variable, one part for each side.
pub(super) type Parts<'a> = (Scope, Vec<Cow<'a, [Value]>>);

pub(crate) struct Covariate<'a> {
    pub(super) values: Parts<'a>,
    /// Whether the name, as a term, is a factor.
    pub categorical: bool,
    /// Whether these are judges' ids, of which there may be very many.
    pub judges: bool,
    /// Whether every value is a number.
    pub only_numbers: bool,
    /// Absent for `player` and `first`.
    provenance: Option<Provenance<'a>>,
    /// Absent for ids.
    notation: Option<Notation>,
}

impl<'a> Covariate<'a> {
    pub(super) fn ids(values: Parts<'a>, provenance: Option<Provenance<'a>>) -> Self {
        Self { values, categorical: true, judges: false, only_numbers: false, provenance, notation: None }
    }

    pub fn of_judges(self) -> Self {
        Self { judges: true, ..self }
    }

    /// The order that the source gives the categories.
    pub fn declared_levels(&self) -> &[String] {
        let declared = self.provenance.as_ref().and_then(|from| from.sheet.levels.get(&from.columns[0]));
        declared.map_or(&[], Vec::as_slice)
    }

    pub fn first(cells: usize) -> Self {
        let values = (Scope::Side, [1.0, 0.0].map(|x| vec![Value::from_number(x); cells].into()).into());
        Self {
            values,
            categorical: false,
            judges: false,
            only_numbers: true,
            provenance: None,
            notation: None,
        }
    }

    /// A column is numeric if at least half of it looks so. A stray word is then an error where it is used.
    pub(super) fn new(values: Parts<'a>, provenance: Provenance<'a>, words: &Words) -> Self {
        let (mut numeric, mut letters, mut other, mut binary) = (0, 0, 0, true);
        // Most columns hold only numbers, which one quick sweep shows.
        let only_numbers = values.1.iter().all(|part| part.iter().all(|value| value.number().is_some()));
        let mixed = values.1.iter().filter(|_| !only_numbers).flat_map(|part| part.iter());
        for &value in mixed.filter(|&&value| value != Value::MISSING) {
            match value.number().ok_or_else(|| words.text(value)) {
                Ok(number) => (numeric, binary) = (numeric + 1, binary && (number == 0.0 || number == 1.0)),
                Err(text) if looks_numeric(text) || logical(text).is_some() => numeric += 1,
                Err(text) if is_any_of(text, &["t", "f"]) => letters += 1,
                Err(_) => other += 1_usize,
            }
        }
        let categorical = other > 0 && numeric < other + letters;
        let notation = Some(Notation { truths: binary, ..provenance.sheet.notation(provenance.columns[0]) });
        Self { values, categorical, judges: false, only_numbers, provenance: Some(provenance), notation }
    }

    #[inline]
    pub fn scalar<'w>(&self, value: Value, words: &'w Words) -> Scalar<'w> {
        match (value.number(), self.notation) {
            (Some(number), _) => Scalar::Number(number),
            _ if value == Value::MISSING => Scalar::Missing,
            (_, Some(notation)) => Scalar::Field(words.text(value), notation),
            (_, None) => Scalar::Text(words.text(value)),
        }
    }

    /// The cell that holds the value for a player, or for one side of a contest.
    pub fn locate(&self, index: usize, side: usize) -> String {
        match &self.provenance {
            Some(Provenance { sheet, columns, lines }) => sheet.cell(lines[index], columns[side]),
            None => "in the formula".to_owned(),
        }
    }
}
