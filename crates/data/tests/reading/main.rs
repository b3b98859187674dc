//! Tables in, frames out: every test goes through the public interface.

mod files;
mod filters;
mod fixtures;
mod formats;
mod guessing;
mod layouts;
mod mishaps;
mod properties;
mod variables;

use std::collections::BTreeMap;

use pairfit_contests::{Error, Frame, Result, Scoped, Values};
use pairfit_data::{DataSpec, Dataset, Encoding, Fixtures, Request, Source, read, read_fixtures};
use serde_json::{Map, Value, json};

const DECIDED: &str = "--winner winner --loser loser";
const CODED: &str = "--player1 a --player2 b --outcome y";
const COUNTED: &str = "--player1 a --player2 b --counts wa,wb";

/// Some files and the options to read them with.
struct Call {
    folder: tempfile::TempDir,
    contests: Source,
    players: Option<Source>,
    judges: Option<Source>,
    spec: DataSpec,
    formula: String,
    reference: Vec<String>,
    drop_ties: bool,
    keep_rows: bool,
    /// The formulas of discrimination and ties.
    shared: [Option<String>; 2],
}

impl Call {
    /// `options` are as on the command line, without quotes.
    fn new(contests: impl AsRef<[u8]>, options: &str) -> Self {
        let (mut spec, mut formula, mut reference) = (Map::new(), "player".to_owned(), Vec::new());
        let mut shared = [None, None];
        for option in options.split("--").skip(1).map(str::trim) {
            match option.split_once(' ').unwrap_or((option, "")) {
                ("formula", text) => formula = text.to_owned(),
                ("reference", entry) => reference.push(entry.to_owned()),
                ("discrimination", text) => shared[0] = Some(text.to_owned()),
                ("tie-formula", text) => shared[1] = Some(text.to_owned()),
                ("ties" | "keep-rows", _) => {}
                ("matrix", _) => _ = spec.insert("matrix".to_owned(), json!(true)),
                ("side", side) => _ = spec.insert("side".to_owned(), json!([side])),
                (name, value) => _ = spec.insert(name.to_owned(), json!(value)),
            }
        }
        let folder = tempfile::tempdir().unwrap();
        let contests = save(&folder, "contests.csv", contests);
        let spec = serde_json::from_value(Value::Object(spec)).unwrap();
        let drop_ties = options.contains("--ties drop");
        Self {
            folder,
            contests,
            players: None,
            judges: None,
            spec,
            formula,
            reference,
            drop_ties,
            keep_rows: options.contains("--keep-rows"),
            shared,
        }
    }

    fn players(mut self, table: impl AsRef<[u8]>) -> Self {
        self.players = Some(save(&self.folder, "players.csv", table));
        self
    }

    fn judges(mut self, table: impl AsRef<[u8]>) -> Self {
        self.judges = Some(save(&self.folder, "judges.csv", table));
        self
    }

    fn request(&self) -> Request<'_> {
        let Self { contests, spec, formula, reference, .. } = self;
        let (players, judges) = (self.players.as_ref(), self.judges.as_ref());
        let [discrimination, tie_formula] = self.shared.each_ref().map(Option::as_deref);
        let Self { drop_ties, keep_rows, .. } = *self;
        Request {
            contests,
            players,
            judges,
            spec,
            formula,
            discrimination,
            tie_formula,
            reference,
            drop_ties,
            keep_rows,
            monitor: &(),
        }
    }

    #[track_caller]
    fn read(&self) -> Dataset {
        read(&self.request()).unwrap()
    }

    fn fixtures(&self, encoding: Option<&Encoding>) -> Result<Fixtures> {
        read_fixtures(&self.request(), encoding)
    }

    /// Asserts an error that says all these things.
    #[track_caller]
    fn fails(&self, said: &[&str]) -> Error {
        let error = read(&self.request()).unwrap_err();
        assert!(said.iter().all(|part| error.to_string().contains(part)), "wanted {said:?} in: {error}");
        error
    }
}

fn save(folder: &tempfile::TempDir, name: &str, bytes: impl AsRef<[u8]>) -> Source {
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Source::Path(folder.path().join(name))
}

fn published(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The counts of each ordered pair, from worst to best for the first.
fn totals(frame: &Frame) -> BTreeMap<(String, String), Vec<f64>> {
    let (contests, mut totals) = (&frame.contests, BTreeMap::new());
    for cell in 0..contests.cells() {
        let name = |side: &[u32]| contests.players[side[cell] as usize].clone();
        let pair = (name(&contests.player1), name(&contests.player2));
        let total = totals.entry(pair).or_insert(vec![0.0; contests.levels()]);
        total.iter_mut().zip(&contests.counts).for_each(|(total, level)| *total += level[cell]);
    }
    totals
}

/// [`totals`] as text: `Ann-Bo [1.0, 2.0]; …`.
fn summary(frame: &Frame) -> String {
    let pairs = totals(frame).into_iter().map(|((one, two), counts)| format!("{one}-{two} {counts:?}"));
    pairs.collect::<Vec<_>>().join("; ")
}

fn numeric(frame: &Frame, variable: usize) -> &[Scoped<f64>] {
    let Values::Numeric(columns) = &frame.variables[variable].values else { panic!("not numeric") };
    columns
}

fn note<'a>(data: &'a Dataset, code: &str) -> &'a str {
    &data.notes.iter().find(|note| note.code == code).expect(code).message
}
