//! A few rows of fields, which stay in the cache while each column is read in a loop of its own.

use std::borrow::Cow;
use std::ops::Range;

use pairfit_contests::Result;

use super::field::{Field, Span};
use super::sheet::Sheet;

/// The most rows in a group.
pub(crate) const GROUP: usize = 256;

/// Each row has an entry for each header: in `spans` if it is delimited text, and otherwise in `fields`.
pub(crate) struct Group<'a> {
    /// The line or row number of each.
    pub lines: Vec<u64>,
    pub fields: Vec<Field<'a>>,
    pub text: &'a [u8],
    pub spans: Vec<Span>,
    pub width: usize,
    /// The lines of rows with a quoted field that may hold further rows.
    pub swallowing: Vec<u64>,
}

/// One row of a group.
#[derive(Clone, Copy)]
pub(crate) struct Row<'g, 'a> {
    group: &'g Group<'a>,
    index: usize,
}

impl<'a> Row<'_, 'a> {
    pub fn line(self) -> u64 {
        self.group.lines[self.index]
    }

    #[inline]
    pub fn field(self, column: usize) -> Field<'a> {
        let (Group { fields, text, spans, .. }, at) = (self.group, self.index * self.group.width + column);
        spans.get(at).map_or_else(|| fields[at], |span| span.field(text))
    }

    #[inline]
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        (0..self.group.width).map(move |column| self.field(column))
    }

    /// The cleaned text of a field.
    pub fn text(self, sheet: &Sheet, column: usize) -> Result<Cow<'a, str>> {
        self.field(column).text().ok_or_else(|| sheet.undecodable(self.line(), column))
    }
}

impl<'a> Group<'a> {
    pub fn new(sheet: &Sheet) -> Self {
        let width = sheet.headers.len().max(1);
        Self {
            lines: Vec::new(),
            fields: Vec::new(),
            text: b"",
            spans: Vec::new(),
            width,
            swallowing: Vec::new(),
        }
    }

    /// How many rows it should take.
    pub fn capacity(&self) -> usize {
        (16 * GROUP / self.width).clamp(1, GROUP)
    }

    /// Some rows, a group's worth at a time.
    pub fn divide(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let size = self.capacity();
        rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
    }

    /// Makes it these rows of a block that has `before` rows before it. Their fields are yet to be set.
    pub fn reset(&mut self, rows: &Range<usize>, before: u64) {
        self.lines.clear();
        self.lines.extend(rows.clone().map(|row| before + row as u64 + 1));
        self.fields.resize(rows.len() * self.width, Field::BLANK);
    }

    /// Removes the rows that are not `wanted`.
    #[inline]
    pub fn retain(&mut self, mut wanted: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let (width, mut kept) = (self.width, 0);
        for index in 0..self.lines.len() {
            if wanted(self.row(index))? {
                if kept < index {
                    self.lines[kept] = self.lines[index];
                    let from = index * width..(index + 1) * width;
                    match self.spans.is_empty() {
                        true => self.fields.copy_within(from, kept * width),
                        false => self.spans.copy_within(from, kept * width),
                    }
                }
                kept += 1;
            }
        }
        self.lines.truncate(kept);
        self.fields.truncate(kept * width);
        self.spans.truncate(kept * width);
        Ok(())
    }

    /// One column of `fields`.
    pub fn column(&self, column: usize) -> impl Iterator<Item = Field<'a>> + Clone {
        self.fields.chunks_exact(self.width).map(move |row| row[column])
    }

    pub fn column_mut(&mut self, column: usize) -> impl Iterator<Item = &mut Field<'a>> {
        self.fields.chunks_exact_mut(self.width).map(move |row| &mut row[column])
    }

    /// One column of `spans`.
    pub fn spans(&self, column: usize) -> impl Iterator<Item = Span> + Clone {
        self.spans.chunks_exact(self.width).map(move |row| row[column])
    }

    pub fn row(&self, index: usize) -> Row<'_, 'a> {
        Row { group: self, index }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_, 'a>> {
        (0..self.lines.len()).map(|index| self.row(index))
    }
}
