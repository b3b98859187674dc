//! Files and standard input: unpacked, told apart by their first bytes, and decoded.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use pairfit_contests::{Error, Result};

use super::bytes::{Bytes, CHUNK, unreadable};
use super::formats::{json, parquet, workbook};
use super::sheet::Sheet;
use super::{Input, Opening, delimited};

const ENCODING_SAMPLE: usize = 4 << 20;
const STDIN: &str = "-";

/// Whether a path can be read only once.
pub(super) fn is_pipe(path: &Path) -> bool {
    path == STDIN || !(path.is_file() || path.is_dir())
}

/// What messages call a file or standard input, and its bytes.
pub(super) fn reader(path: &Path) -> Result<(String, Box<dyn Read + Send>)> {
    static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
    if path != STDIN {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, error))?;
        Ok((name, Box::new(file)))
    } else if STDIN_TAKEN.swap(true, Ordering::Relaxed) {
        Err(Error::data("standard input is needed twice, and can be read only once")
            .help("pass a file instead"))
    } else {
        Ok(("standard input".to_owned(), Box::new(io::stdin())))
    }
}

pub(super) fn open(path: &Path, opening: Opening) -> Result<Input> {
    let stored = (!is_pipe(path)).then_some(path);
    if stored.is_some_and(Path::is_dir) {
        return parquet::open(path, &path.display().to_string());
    }
    let (name, reader) = reader(path)?;
    open_stream(Bytes::new(&name, reader), stored, opening)
}

/// Whether text has as many characters that only UTF-8 can spell as it has faults. Read as a legacy encoding, it would
/// give one player two names.
fn is_damaged_utf8(sample: &[u8], single_byte: bool) -> bool {
    let tally = |(sound, faults): (usize, usize), chunk: std::str::Utf8Chunk<'_>| {
        (sound + chunk.valid().chars().filter(|c| !c.is_ascii()).count(), faults + chunk.invalid().len())
    };
    let (sound, faults) = sample.utf8_chunks().fold((0, 0), tally);
    // Text in a double-byte encoding often spells some by chance.
    sound >= faults * if single_byte { 1 } else { 8 } || sample.starts_with("\u{feff}".as_bytes())
}

/// Opens bytes, which may be those of a `stored` file.
pub(super) fn open_stream(mut bytes: Bytes, stored: Option<&Path>, opening: Opening) -> Result<Input> {
    let (name, tab) = (bytes.name.clone(), opening.tab);
    let mut sheet = Sheet::new(&name, [""; 0]);
    bytes.fill(8)?;
    if bytes.held.starts_with(b"\x1f\x8b") {
        bytes = bytes.through(MultiGzDecoder::new);
        sheet.format.push("gzip".to_owned());
    }
    bytes.fill(ENCODING_SAMPLE)?;
    match bytes.held[..] {
        [b'P', b'K', 3, 4, ..] => return workbook::open(bytes, sheet, opening),
        [b'P', b'A', b'R', b'1', 0..0x20, ..] if tab.is_none() => {
            return match stored.filter(|_| sheet.format.is_empty()) {
                Some(path) => parquet::open(path, &name),
                None => Err(unreadable(&name, "Parquet cannot be piped or gzipped")
                    .help("pass the Parquet file itself")),
            };
        }
        _ => {}
    }
    if tab.is_some() {
        return Err(Error::usage(format!("--sheet needs an xlsx workbook, and {name} is not one")));
    }

    let sample = bytes.whole_lines(ENCODING_SAMPLE);
    let detected = csv_nose::detect_encoding(sample);
    let encoding = encoding_rs::Encoding::for_label(detected.name.as_bytes())
        .filter(|legacy| !detected.is_utf8 && !is_damaged_utf8(sample, legacy.is_single_byte()));
    sheet.format.extend(encoding.map(|encoding| encoding.name().to_owned()));
    bytes = bytes.through(|reader| match encoding.is_none() && !detected.has_bom {
        true => reader,
        false => Box::new(
            DecodeReaderBytesBuilder::new()
                .encoding(encoding)
                .strip_bom(true)
                .utf8_passthru(true)
                .build(reader),
        ),
    });
    bytes.fill(CHUNK)?;
    if json::starts(&bytes.held) {
        return json::open(bytes, sheet);
    }
    delimited::sniff(bytes, sheet, opening)
}
