//! Whole rows of delimited text: the header among the first, and the rows of data.

use foldhash::HashSet;
use pairfit_contests::wording::count;
use pairfit_contests::{Error, Result};

use super::split::{Dialect, Splitter, Unclosed};
use crate::table::Opening;
use crate::table::field::{Field, Span};
use crate::table::group::{Group, Row};
use crate::table::sheet::Sheet;

const MAX_TITLE_ROWS: usize = 50;
const MAX_COLUMNS: usize = 100_000;

/// Whole rows of a file.
pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    pub line: u64,
    pub lines: usize,
    pub dialect: Dialect,
}

fn unclosed(sheet: &Sheet, line: u64, before: usize) -> Error {
    Error::data(format!(
        "{}: field {} opens with a quote that does not close it",
        sheet.row(line),
        before + 1
    ))
    .help("put quotes around the whole field, and double any quote inside it")
}

/// Whether a row is empty, or is the header over again, as joining files leaves it.
fn is_idle(row: Row, headers: &[String]) -> bool {
    let heads = |(field, header): (Field, &String)| {
        field.plain().is_some_and(|bytes| {
            // After a byte-order mark, quotes are part of the field.
            let bytes = match bytes.strip_prefix("\u{feff}".as_bytes()) {
                Some([b'"', inside @ .., b'"'] | inside) => inside,
                None => bytes,
            };
            bytes.trim_ascii() == header.as_bytes()
                || (header.len() > 2 && bytes.trim_ascii().eq_ignore_ascii_case(header.as_bytes()))
        })
    };
    row.fields().all(Field::is_blank) || row.fields().zip(headers).all(heads)
}

/// Whether some row of a group may be idle, as a quick look at the start of each can tell.
fn may_be_idle(group: &Group, first_header: &str) -> bool {
    let word = |bytes: &[u8]| bytes.iter().take(8).rfold(0, |word, &byte| word << 8 | u64::from(byte));
    // Letters of either case are alike but for one bit.
    let mask = word(&[!0x20; 8][..first_header.len().clamp(1, 8)]);
    let header = word(first_header.as_bytes()) & mask;
    group.spans(0).any(|span| {
        span.window::<64>(group.text).is_none_or(|(window, len)| {
            let start = window.first_chunk().map_or(0, |&start| u64::from_le_bytes(start));
            // 0xef starts a byte-order mark.
            len == 0 || window[0] <= b' ' || window[0] == 0xef || start & mask == header
        })
    })
}

/// Whether the rows below a header start with names that it has no field for, as R's `write.table` leaves them: row
/// numbers, or the names of a matrix.
fn lacks_corner(rows: &[Vec<String>]) -> bool {
    let (header, below) = (&rows[0], &rows[1..]);
    let numbers: Option<HashSet<u64>> = below.iter().map(|row| row[0].parse().ok()).collect();
    below.iter().all(|row| row.len() == header.len() + 1)
        && 2 * below.iter().filter(|row| !row[header.len()].is_empty()).count() > below.len()
        && (numbers.is_some_and(|numbers| numbers.len() == below.len().max(2))
            || below.iter().all(|row| header.contains(&row[0])))
}

/// The place and line of the byte after a row.
type End = (usize, u64);

impl Chunk {
    /// Whether one of the first rows is evidently a header, over a row that is at least as wide.
    pub fn shows_header(&self, sheet: &Sheet, opening: Opening) -> bool {
        self.first_rows(sheet).is_ok_and(|(rows, _)| {
            (1..rows.len())
                .any(|row| rows[row].len() >= rows[row - 1].len() && (opening.is_header)(&rows[row - 1..]))
        })
    }

    /// Those of the first rows that are not empty.
    fn first_rows(&self, sheet: &Sheet) -> Result<(Vec<Vec<String>>, Vec<End>)> {
        let mut splitter = Splitter::new(&self.bytes, self.dialect, self.line);
        let (mut rows, mut ends) = (Vec::new(), Vec::new());
        while !splitter.is_done() && rows.len() <= MAX_TITLE_ROWS {
            let (line, mut fields) = (splitter.line, Vec::new());
            splitter.row(&mut fields).map_err(|Unclosed| unclosed(sheet, line, fields.len()))?;
            if fields.len() > MAX_COLUMNS {
                let limit = count(MAX_COLUMNS, "column");
                return Err(Error::data(format!("{} has more than {limit}", sheet.name))
                    .help("give each contest a row"));
            }
            let texts: Vec<String> =
                fields.iter().map(|span| span.field(&self.bytes).text().unwrap_or_default().into()).collect();
            if texts.iter().any(|text| !text.is_empty()) {
                rows.push(texts);
                ends.push((splitter.at, splitter.line));
            }
        }
        Ok((rows, ends))
    }

    /// Finds the header below any title rows, and removes all of them.
    pub fn take_header(&mut self, sheet: &mut Sheet, opening: Opening) -> Result<Option<()>> {
        let (mut rows, ends) = self.first_rows(sheet)?;
        // A title fills a cell or two; a header fills most of the table's width, but may leave its corner blank.
        let has_corner = rows.iter().any(|row| !row[0].is_empty());
        let filled = |row: &[String]| {
            row.iter().filter(|text| !text.is_empty()).count() + usize::from(has_corner && row[0].is_empty())
        };
        let widest = rows.iter().map(|row| filled(row)).max().unwrap_or(0);
        let is_wide = |&row: &usize| 2 * filled(&rows[row]) > widest;
        let (is_known, mut all) = (|&row: &usize| (opening.is_header)(&rows[row..]), 0..rows.len());
        let known = all.clone().filter(is_wide).find(is_known).or_else(|| all.clone().find(is_known));
        let Some(header) = known.or_else(|| all.find(is_wide)) else {
            return Ok(None);
        };
        if header > 0 {
            sheet.format.push(format!("{} skipped", count(header, "title row")));
        }
        if !self.dialect.ragged && lacks_corner(&rows[header..]) {
            rows[header].insert(0, String::new());
            sheet.format.push("row names in a first column without a header".to_owned());
        }
        (sheet.headers, self.line) = (rows.swap_remove(header), ends[header].1);
        self.bytes.drain(..ends[header].0);
        Ok(Some(()))
    }

    /// Visits the rows, but for empty ones and repeats of the header.
    pub fn groups(&self, sheet: &Sheet, visit: &mut dyn FnMut(&mut Group) -> Result<()>) -> Result<()> {
        let (mut splitter, mut group) = (
            Splitter::new(&self.bytes, self.dialect, self.line),
            Group { text: &self.bytes, ..Group::new(sheet) },
        );
        while !splitter.is_done() {
            // The rows before a fault may have one of their own.
            let filled = self.fill(sheet, &mut splitter, &mut group);
            group.spans.truncate(group.lines.len() * group.width);
            if may_be_idle(&group, &sheet.headers[0]) {
                group.retain(|row| Ok(!is_idle(row, &sheet.headers)))?;
            }
            visit(&mut group).and(filled)?;
        }
        Ok(())
    }

    fn fill(&self, sheet: &Sheet, splitter: &mut Splitter, group: &mut Group) -> Result<()> {
        let (width, most, mut plain) = (sheet.headers.len(), group.capacity(), 0);
        let Group { lines, spans: fields, swallowing, .. } = group;
        lines.clear();
        fields.clear();
        while !splitter.is_done() && lines.len() < most {
            let (line, start) = (splitter.line, fields.len());
            splitter.row(fields).map_err(|Unclosed| unclosed(sheet, line, fields.len() - start))?;
            if fields.len() != start + width {
                self.check_width(sheet, line, &fields[start..])?;
                fields.resize(start + width, Span::default());
            }
            if splitter.line > line + 1 && self.swallows_rows(&fields[start..]) {
                swallowing.push(line);
            }
            lines.push(line);
            // In a file of quoted rows, one try for each group is enough.
            if plain > 0 || lines.len() == 1 {
                plain = splitter.plain_rows(width, most - lines.len(), fields);
                lines.extend(splitter.line - plain as u64..splitter.line);
            }
        }
        Ok(())
    }

    /// Whether a field's lines are what a stray quote and another below it would leave of whole rows.
    #[cold]
    fn swallows_rows(&self, row: &[Span]) -> bool {
        row.iter().enumerate().any(|(column, span)| {
            let text = span.field(&self.bytes).plain().unwrap_or_default();
            let lines = text.split(|&byte| byte == b'\n');
            let counts = Vec::from_iter(lines.map(|line| memchr::memchr_iter(self.dialect.delimiter, line).count()));
            matches!(counts[..], [first, ref between @ .., last]
                if first + column + 1 == row.len() && last == column && between.iter().all(|&n| n + 1 == row.len()))
        })
    }

    /// Refuses a row that lacks a named column, or has a value beyond the header.
    fn check_width(&self, sheet: &Sheet, line: u64, row: &[Span]) -> Result<()> {
        let width = sheet.headers.len();
        let lacks = sheet.headers.iter().skip(row.len()).any(|header| !header.is_empty());
        let is_blank = |span: &Span| span.field(&self.bytes).is_blank();
        if self.dialect.ragged || row.iter().skip(if lacks { 0 } else { width }).all(is_blank) {
            return Ok(());
        }
        let (found, delimiter) = (count(row.len(), "field"), char::from(self.dialect.delimiter));
        Err(Error::data(format!("{}: the row has {found} and the header has {width}", sheet.row(line)))
            .help(format!("give it a field for each column, and quote any that holds {delimiter:?}")))
    }
}
