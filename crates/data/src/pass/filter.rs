//! `--where`: the rows to use.

use pairfit_contests::Result;
use pairfit_formula::Condition;

use crate::frame::evaluate::{Scalar, clean_texts, number};
use crate::pass::scan::Slot;
use crate::table::field::Field;
use crate::table::group::Row;
use crate::table::sheet::Sheet;
use crate::text::intern::Interner;
use crate::text::notation::is_missing;

/// A condition, with the column of each of its names.
pub(crate) struct Filter {
    pub condition: Condition,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Keep,
    Exclude,
    /// The answer depends on this column, which is empty.
    Missing(usize),
}

/// The verdicts of one block by the fields that led to them, since dates and categories repeat.
#[derive(Default)]
pub(crate) struct Verdicts {
    key: Vec<u8>,
    keys: Interner<u8>,
    known: Vec<Verdict>,
}

impl Filter {
    /// `ids` are the columns that name players and judges.
    pub fn new(mut condition: Condition, sheet: &Sheet, ids: &[usize]) -> Result<Self> {
        clean_texts(&mut condition.expr);
        let script = &condition.script;
        let slots = script.names.iter().map(|name| {
            let column = sheet.column(&name.text, "--where").map_err(|mut error| {
                error.help = error.help.map(|help| format!("{help} (text goes in quotes)"));
                error.at(&script.text, name.span.clone())
            })?;
            Ok(Slot::variable(sheet, column, ids))
        });
        Ok(Self { slots: slots.collect::<Result<_>>()?, condition })
    }

    /// The verdict on a row, which is worked out only if its fields are new.
    pub fn recall(&self, sheet: &Sheet, row: Row, verdicts: &mut Verdicts) -> Result<Verdict> {
        let Verdicts { key, keys, known } = verdicts;
        key.clear();
        for field in self.slots.iter().map(|slot| row.field(slot.column)) {
            match field {
                Field::Number(number) => key.extend(number.to_bits().to_le_bytes()),
                _ => key.extend_from_slice(&field.bytes(&mut itoa::Buffer::new())),
            }
            // Text never holds this byte.
            key.push(0xff);
        }
        let code = keys.intern(key);
        if code == known.len() {
            known.push(self.judge(sheet, row)?);
        }
        Ok(known[code])
    }

    fn judge(&self, sheet: &Sheet, row: Row) -> Result<Verdict> {
        let texts = self.slots.iter().map(|slot| row.text(sheet, slot.column)).collect::<Result<Vec<_>>>()?;
        let value = |name: usize| match (&*texts[name], self.slots[name]) {
            ("", _) => Scalar::Missing,
            (text, Slot { is_id: true, .. }) => Scalar::Text(text),
            (text, _) if is_missing(text) => Scalar::Missing,
            (text, slot) => row
                .field(slot.column)
                .number()
                .map_or(Scalar::Field(text, sheet.notation(slot.column)), Scalar::Number),
        };
        let describe =
            |name: usize| (sheet.cell(row.line(), self.slots[name].column), texts[name].to_string());
        let Condition { script, expr } = &self.condition;
        Ok(match number(expr, &value).map_err(|fault| fault.explain(script, describe))? {
            Some(0.0) => Verdict::Exclude,
            Some(_) => Verdict::Keep,
            None => (0..texts.len())
                .find(|&name| matches!(value(name), Scalar::Missing))
                .map_or(Verdict::Exclude, |name| Verdict::Missing(self.slots[name].column)),
        })
    }
}
