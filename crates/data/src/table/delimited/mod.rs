//! Delimited text: sniffed, and cut into chunks of whole rows.

mod chunk;
mod split;

use pairfit_contests::{Error, Result};

pub(crate) use self::chunk::Chunk;
pub(super) use self::split::Dialect;
use self::split::line_ends;
use super::bytes::Bytes;
use super::sheet::Sheet;
use super::{Block, Blocks, Input, Opening};

const DIALECT_SAMPLE: usize = 16 << 10;

fn empty(name: &str) -> Error {
    Error::data(format!("{name} holds no table")).help("it needs a header and rows below it")
}

/// Lines, without those of a last row that ends inside quotes, whose prose would be taken for a table.
fn whole_rows(lines: &[u8]) -> &[u8] {
    let (mut end, mut quotes, mut whole) = (0, 0, lines);
    for line in lines.split_inclusive(|&byte| byte == b'\n') {
        (end, quotes) = (end + line.len(), quotes + memchr::memchr_iter(b'"', line).count());
        whole = if quotes % 2 == 0 { &lines[..end] } else { whole };
    }
    whole
}

/// Opens text whose delimiter is not known.
pub(super) fn sniff(bytes: Bytes, mut sheet: Sheet, opening: Opening) -> Result<Input> {
    let (sample, name) = (whole_rows(bytes.whole_lines(DIALECT_SAMPLE)), &sheet.name);
    if sample.contains(&0) {
        return Err(Error::data(format!("{name} is not a text file"))
            .help("unpack it if it is compressed other than by gzip; or save it as xlsx, Parquet, JSON or CSV in UTF-8"));
    }
    let shows_header = |&delimiter: &u8| {
        let dialect = Dialect { delimiter, ragged: false };
        Chunk { bytes: sample.to_vec(), line: 1, lines: 0, dialect }.shows_header(&sheet, opening)
    };
    let delimiter = match Vec::from_iter(b",;\t|".iter().copied().filter(shows_header))[..] {
        [only] => only,
        _ => csv_nose::Sniffer::new().sniff_bytes(sample).map_err(|_| empty(name))?.dialect.delimiter,
    };
    match delimiter {
        b',' => {}
        b'\t' => sheet.format.push("separated by tabs".to_owned()),
        _ => sheet.format.push(format!("separated by \"{}\"", char::from(delimiter))),
    }
    sheet.unit = "line";
    Ok(open(bytes, Dialect { delimiter, ragged: false }, sheet, opening)?.with_decimal_marks(delimiter))
}

pub(super) fn open(mut bytes: Bytes, dialect: Dialect, mut sheet: Sheet, opening: Opening) -> Result<Input> {
    let mut line = 1;
    let mut cut = move || {
        let end = |held: &[u8], ended| Ok(if ended { Some(held.len()) } else { dialect.last_row_end(held) });
        let bytes = bytes.cut(&format!("line {line}"), end)?;
        let lines = line_ends(&bytes);
        let chunk = Chunk { bytes, line, lines, dialect };
        line += lines as u64;
        Ok((!chunk.bytes.is_empty()).then_some(chunk))
    };
    let mut first = cut()?.ok_or_else(|| empty(&sheet.name))?;
    first.take_header(&mut sheet, opening)?.ok_or_else(|| empty(&sheet.name))?;
    let chunks = std::iter::once(Ok(first)).chain(std::iter::from_fn(move || cut().transpose()));
    Ok(Input { sheet, blocks: Blocks::once(chunks.map(|chunk| chunk.map(Block::Delimited)))? })
}
