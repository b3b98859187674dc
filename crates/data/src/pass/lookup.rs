//! The players and judges tables, joined by their ids.

use pairfit_contests::wording::{list, nearest};
use pairfit_contests::{Error, Monitor, Result};

use super::scan::{Scan, Slot};
use crate::layout::ids::id_column;
use crate::table::memory::{Column, Table};
use crate::table::sheet::{Sheet, quoted};
use crate::table::{Input, Opening, Source};
use crate::text::words::{Value, Words};

/// The ids of a table, and the columns that the formulas use.
pub(crate) struct Lookup {
    pub sheet: Sheet,
    /// Each column with its values, the ids first.
    columns: Vec<(usize, Vec<Value>)>,
    pub lines: Vec<u64>,
    /// The row of each word that is an id.
    rows: Vec<Option<u32>>,
}

impl Lookup {
    /// Opens a table, if there is one, and finds its ids, which these columns of the `contests` refer to.
    pub fn open(
        source: Option<&Source>,
        contests: &Input,
        columns: &[usize],
        monitor: &dyn Monitor,
    ) -> Result<Option<Input>> {
        let Some(source) = source else { return Ok(None) };
        let mut input = Input::open(source, Opening::plain(monitor))?;
        // A saved model's table has its ids first, whatever they are called.
        if !matches!(source, Source::Table(_)) {
            input.sheet.id = id_column(&input, contests, columns)?;
        }
        let Sheet { id, headers, format, .. } = &mut input.sheet;
        format.extend((*id > 0).then(|| format!("ids in {}", headers[*id])));
        Ok(Some(input))
    }

    /// Reads these columns, if there are any.
    pub fn load(
        input: Option<Input>,
        mut columns: Vec<usize>,
        dates: bool,
        words: &mut Words,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>> {
        let Some(mut input) = input.filter(|_| !columns.is_empty()) else { return Ok(None) };
        if dates {
            input.learn_day_order(&columns);
        }
        let Input { sheet, blocks } = input;
        columns.push(sheet.id);
        columns.sort_unstable_by_key(|&column| (column != sheet.id, column));
        columns.dedup();
        let slots: Vec<Slot> =
            columns.iter().map(|&column| Slot::variable(&sheet, column, &[sheet.id])).collect();
        let mut columns: Vec<_> = columns.into_iter().map(|column| (column, Vec::new())).collect();
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        Scan { sheet: &sheet, slots: &slots, filter: None, monitor }.run(blocks, words, |batch, words| {
            rows.resize(words.len(), None);
            for (row, &id) in batch.columns[0].iter().enumerate().filter(|(_, id)| **id != Value::MISSING) {
                let line = batch.lines[row];
                if let Some(earlier) = rows[id.word()].replace(lines.len() as u32) {
                    let (id, unit, earlier) = (quoted(words.text(id)), sheet.unit, lines[earlier as usize]);
                    let message =
                        format!("{}: {id} is already listed on {unit} {earlier}", sheet.cell(line, sheet.id));
                    return Err(Error::data(message).help("the table must list each id once"));
                }
                lines.push(line);
                columns.iter_mut().zip(batch.row(row)).for_each(|((_, column), value)| column.push(value));
            }
            Ok(())
        })?;
        Ok(Some(Self { sheet, columns, lines, rows }))
    }

    /// An id's row.
    #[inline]
    pub fn find(&self, id: Value) -> Option<usize> {
        self.rows.get(id.word()).copied().flatten().map(|row| row as usize)
    }

    /// The values of a column that was read.
    pub fn values(&self, column: usize) -> &[Value] {
        self.columns.iter().find(|read| read.0 == column).map_or(&[], |read| &read.1)
    }

    /// The columns in which a row has no value.
    pub fn gaps(&self, row: usize) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(move |(_, values)| values[row] == Value::MISSING).map(|read| read.0)
    }

    /// What was read, for a saved model to keep.
    pub fn table(&self, words: &Words) -> Table {
        let Sheet { name, headers, levels, .. } = &self.sheet;
        let column = |(column, values): &(usize, Vec<Value>)| {
            (headers[*column].clone(), Column::of(values, words, levels.get(column)))
        };
        Table { name: name.clone(), columns: self.columns.iter().map(column).collect() }
    }

    /// The error for some ids, at least one, that the table lacks.
    pub fn absent(&self, noun: &str, ids: &[Value], words: &Words) -> Error {
        let Sheet { name, headers, id, .. } = &self.sheet;
        let near = nearest(words.text(ids[0]), self.values(*id).iter().map(|&id| words.text(id)));
        let near = near.map_or(String::new(), |near| format!(" (the nearest there is {})", quoted(near)));
        let column = if *id == 0 { "first column" } else { "column of ids" };
        let plural = if ids.len() > 1 { "s" } else { "" };
        let ids = list(ids.iter().map(|&id| quoted(words.text(id))));
        Error::data(format!("{name} has no row for {noun}{plural} {ids}"))
            .help(format!("list every {noun} in its {column}, `{}`{near}", headers[*id]))
    }
}
