//! JSON Lines, and JSON arrays of objects. Numbers stay as they are written, so that ids keep their digits.

use std::fmt;
use std::ops::Range;

use memchr::memchr_iter;
use pairfit_contests::{Error, Result};
use serde::de::{Deserializer as _, IgnoredAny, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::table::bytes::Bytes;
use crate::table::field::Field;
use crate::table::group::Group;
use crate::table::sheet::Sheet;
use crate::table::{Block, Blocks, HEAD, Input};

const MAX_KEYS: usize = 10_000;
const SHAPE: &str = "give each row as an object, one to a line or all in one array, with null and not NaN for a missing value";

pub(crate) fn starts(bytes: &[u8]) -> bool {
    let mut marks = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!([marks.next(), marks.next()], [Some(b'['), Some(b'{' | b'[' | b']')] | [Some(b'{'), Some(b'"')])
}

/// Whole objects, and how many came before them.
pub(crate) struct Records {
    bytes: Vec<u8>,
    pub spans: Vec<Range<usize>>,
    before: u64,
}

fn malformed(name: &str, before: u64, problem: impl fmt::Display) -> Error {
    // The parser counts lines from the start of the record, which would mislead.
    let problem = problem.to_string();
    let problem = problem.split(" at line ").next().unwrap_or_default();
    Error::data(format!("{name}, record {}: {problem}", before + 1)).help(SHAPE)
}

/// Where the whole objects in `held` are, and how far it was understood. `open` follows the array's brackets.
fn split(
    held: &[u8],
    ended: bool,
    open: &mut bool,
    spans: &mut Vec<Range<usize>>,
) -> std::result::Result<usize, String> {
    let mut at = 0;
    while let Some(&byte) = held.get(at) {
        match byte {
            b'{' => {
                let mut values = Deserializer::from_slice(&held[at..]).into_iter::<IgnoredAny>();
                match values.next() {
                    Some(Err(error)) if error.is_eof() && !ended => return Ok(at),
                    Some(Err(error)) => return Err(error.to_string()),
                    _ => spans.push(at..at + values.byte_offset()),
                }
                at += values.byte_offset() - 1;
            }
            b'[' | b']' if *open == (byte == b']') => *open = !*open,
            b',' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => return Err("it is not an object".to_owned()),
        }
        at += 1;
    }
    if ended && *open { Err("the file ends before the array does".to_owned()) } else { Ok(at) }
}

/// The same, where each line holds one object. They need not be parsed to be found.
fn split_lines(held: &[u8], ended: bool, spans: &mut Vec<Range<usize>>) -> usize {
    let mut start = 0;
    for end in memchr_iter(b'\n', held).map(|at| at + 1).chain(ended.then_some(held.len())) {
        spans.extend((!held[start..end].trim_ascii_start().is_empty()).then_some(start..end));
        start = end;
    }
    start
}

pub(crate) fn open(mut bytes: Bytes, mut sheet: Sheet) -> Result<Input> {
    let (name, mut total, mut open) = (sheet.name.clone(), 0, false);
    let first_line = bytes.held.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let by_line = first_line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(first_line).is_ok();
    let mut cut = move || {
        let (before, mut spans) = (total, Vec::new());
        let bytes = bytes.cut(&format!("record {}", before + 1), |held, ended| {
            let end = match by_line {
                true => Ok(split_lines(held, ended, &mut spans)),
                false => split(held, ended, &mut open, &mut spans),
            };
            match end {
                Ok(end) => Ok((end > 0 || ended).then_some(end)),
                Err(problem) => Err(malformed(&name, before + spans.len() as u64, problem)),
            }
        })?;
        total += spans.len() as u64;
        Ok((!bytes.is_empty()).then_some(Block::Json(Records { bytes, spans, before })))
    };
    let blocks = Blocks::once(std::iter::from_fn(move || cut().transpose()))?;
    let headers = blocks.head(&[], HEAD, |blocks| keys(blocks, &sheet))?;
    if !(2..=MAX_KEYS).contains(&headers.len()) {
        let help = match &headers[..] {
            [only] => format!("if the rows are under \"{only}\", save that array by itself"),
            _ => SHAPE.to_owned(),
        };
        return Err(
            Error::data(format!("{}: its objects must have from 2 to 10,000 keys", sheet.name)).help(help)
        );
    }
    (sheet.headers, sheet.unit) = (headers, "record");
    sheet.format.push("JSON".to_owned());
    Ok(Input { sheet, blocks })
}

/// The keys in some blocks, in order. Writers often leave out those of missing values, so one record may lack some.
fn keys(blocks: &[Block], sheet: &Sheet) -> Result<Vec<String>> {
    let (mut keys, mut seen) = (Vec::<String>::new(), foldhash::HashSet::default());
    for block in blocks {
        let Block::Json(records) = block else { continue };
        for record in 0..records.spans.len() {
            let mut next = 0;
            records.members(sheet, record, |key, _| {
                if !is_key(key, keys.get(next)) {
                    let key = key.text().unwrap_or_default();
                    if !seen.contains(&*key) {
                        seen.insert(key.to_string());
                        keys.push(key.into_owned());
                    }
                }
                next += 1;
            })?;
        }
    }
    Ok(keys)
}

/// Whether a key is plainly the one expected, as it is where keys keep their order.
#[inline]
fn is_key(key: Field, expected: Option<&String>) -> bool {
    expected.is_some_and(|expected| key.plain() == Some(expected.as_bytes()))
}

impl Records {
    fn members<'a>(
        &'a self,
        sheet: &Sheet,
        record: usize,
        visit: impl FnMut(Field<'a>, Field<'a>),
    ) -> Result<()> {
        let malformed =
            |problem: &dyn fmt::Display| malformed(&sheet.name, self.before + record as u64, problem);
        let text = str::from_utf8(&self.bytes[self.spans[record].clone()]);
        let mut parser = Deserializer::from_str(text.map_err(|_| malformed(&"the text is not UTF-8"))?);
        parser.deserialize_map(Members(visit)).and_then(|()| parser.end()).map_err(|error| malformed(&error))
    }

    pub fn groups(&self, sheet: &Sheet, visit: &mut dyn FnMut(&mut Group) -> Result<()>) -> Result<()> {
        let columns: foldhash::HashMap<&str, usize> =
            sheet.headers.iter().map(String::as_str).zip(0..).collect();
        let mut group = Group::new(sheet);
        group.divide(0..self.spans.len()).try_for_each(|records| {
            group.reset(&records, self.before);
            group.fields.fill(Field::BLANK);
            for (record, fields) in records.zip(group.fields.chunks_exact_mut(group.width)) {
                let mut next = 0;
                self.members(sheet, record, |key, value| {
                    let column = match is_key(key, sheet.headers.get(next)) {
                        true => Some(next),
                        false => key.text().and_then(|key| columns.get(&*key).copied()),
                    };
                    if let Some(column) = column {
                        (fields[column], next) = (value, column + 1);
                    }
                })?;
            }
            visit(&mut group)
        })
    }
}

/// Hands each key and value of an object to a function, without copying them.
struct Members<F>(F);

impl<'a, F: FnMut(Field<'a>, Field<'a>)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> std::result::Result<(), M::Error> {
        let field = |raw: &'a RawValue| match raw.get().as_bytes() {
            b"null" => Field::BLANK,
            // It is not text, so it is an error only where it is used.
            [b'{' | b'[', ..] => Field::Text(b"\xff"),
            [b'"', inside @ .., b'"'] if inside.contains(&b'\\') => Field::Json(raw.get()),
            [b'"', text @ .., b'"'] | text => Field::Text(text),
        };
        while let Some((key, value)) = map.next_entry()? {
            self.0(field(key), field(value));
        }
        Ok(())
    }
}
