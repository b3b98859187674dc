//! One sheet of an xlsx workbook. It is spelt out as CSV, so that titles and empty rows are skipped in one place.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use pairfit_contests::wording::count;
use pairfit_contests::{Error, Result};
use zip::ZipArchive;

use crate::table::bytes::{Bytes, unreadable};
use crate::table::delimited::{self, Dialect};
use crate::table::sheet::{Sheet, quoted, suggest};
use crate::table::{Input, Opening};
use crate::text::notation::same_but_for_case;

/// The most that a workbook, or the text of its sheet, may unpack to.
const MAX_BYTES: usize = 1 << 30;
/// Those of Excel.
const MAX_CELL: (u32, u32) = (1 << 20, 1 << 14);

fn too_large(name: &str) -> Error {
    Error::data(format!("{name} unpacks to more than 1 GB"))
        .help("save the sheet as CSV, which has no such limit")
}

pub(crate) fn open(mut bytes: Bytes, mut sheet: Sheet, opening: Opening) -> Result<Input> {
    let (name, tab) = (sheet.name.clone(), opening.tab);
    let broken = |error: &dyn std::fmt::Display| {
        unreadable(&name, error).help("it must be an xlsx workbook; unpack any other zip archive first")
    };
    if !bytes.fill(MAX_BYTES)? || !fits(&bytes.held).map_err(|error| broken(&error))? {
        return Err(too_large(&name));
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes.held)).map_err(|error| broken(&error))?;
    let all = workbook.sheets_metadata().to_vec();
    let wanted = |found: &&calamine::Sheet| match tab {
        Some(tab) => same_but_for_case(found.name.trim(), tab.trim()),
        None => found.visible == SheetVisible::Visible && found.typ == SheetType::WorkSheet,
    };
    for found in all.iter().filter(wanted) {
        let mut cells = workbook.worksheet_cells_reader(&found.name).map_err(|error| broken(&error))?;
        let mut grid = Grid::default();
        while let Some(cell) = cells.next_cell().map_err(|error| broken(&error))? {
            opening.monitor.check()?;
            grid.put(cell.get_position(), &spell(cell.get_value()))
                .ok_or_else(|| broken(&"its cells are out of order"))?;
            if grid.text.len() > MAX_BYTES {
                return Err(too_large(&name));
            }
        }
        if !grid.text.is_empty() || tab.is_some() {
            sheet.tabs =
                all.iter().map(|other| other.name.clone()).filter(|other| *other != found.name).collect();
            let among =
                if all.len() > 1 { format!(" of {}", count(all.len(), "sheet")) } else { String::new() };
            sheet.format.push(format!("sheet {}{among}", quoted(&found.name)));
            let text = Bytes::new(&name, Cursor::new(grid.text));
            return delimited::open(text, Dialect { delimiter: b',', ragged: true }, sheet, opening);
        }
    }
    let names = all.iter().map(|found| found.name.as_str());
    let lacks =
        tab.map_or("with anything on it".to_owned(), |tab| format!("{}, which --sheet names", quoted(tab)));
    Err(Error::data(format!("{name} has no sheet {lacks}")).help(suggest(
        tab.unwrap_or(""),
        names,
        "its sheets are",
    )))
}

/// Whether an archive unpacks within the limit. The sizes that it states may be false.
fn fits(bytes: &[u8]) -> io::Result<bool> {
    let (mut archive, mut left) = (ZipArchive::new(Cursor::new(bytes))?, MAX_BYTES as u64);
    if archive.decompressed_size().is_some_and(|stated| stated > u128::from(left)) {
        return Ok(false);
    }
    for entry in 0..archive.len() {
        left -= io::copy(&mut archive.by_index(entry)?.take(left), &mut io::sink())?;
    }
    Ok(left > 0)
}

fn spell(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        // Below 1 it is a time of day, and at 3 million the calendar ends.
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").replace(" 00:00:00", "")
        }
        // A lookup that failed is no player's name.
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

/// CSV with a line for each row of the sheet, so that line numbers are row numbers.
#[derive(Default)]
struct Grid {
    text: String,
    /// The row and column at which the text ends, and whether that cell is written.
    at: (u32, u32, bool),
}

impl Grid {
    fn put(&mut self, (row, column): (u32, u32), value: &str) -> Option<()> {
        if value.is_empty() {
            return Some(());
        }
        if (row, column, false) < self.at || row >= MAX_CELL.0 || column >= MAX_CELL.1 {
            return None;
        }
        let from = if row == self.at.0 { self.at.1 } else { 0 };
        self.text.extend((self.at.0..row).map(|_| '\n').chain((from..column).map(|_| ',')));
        self.text.extend(["\"", &value.replace('"', "\"\"").replace(['\n', '\r'], " "), "\""]);
        self.at = (row, column, true);
        Some(())
    }
}
