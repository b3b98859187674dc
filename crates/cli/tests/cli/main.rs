//! The `pairfit` command, run as its users run it.

mod combinations;
mod compare;
mod diagnose;
mod errors;
mod few_contests;
mod invariance;
mod piped;
mod predict;
mod published;
mod saved;
mod simulate;
mod uncertainty;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const BASEBALL: &str =
    "data/baseball.csv --player1 home.team --player2 away.team --counts home.wins,away.wins";
const CHAMELEONS: &str = "data/chameleons.csv --players data/chameleons-traits.csv";
const TRAITS: &str = "ch.res + tl.res + SVL + prop.patch";
const CEMS: &str = "data/cems.csv --player1 school1 --player2 school2 --counts win1,tied,win2";
const CEMS_TABLES: &str = "--judge student --judges data/cems-students.csv --players data/cems-schools.csv";
const FOOTBALL: &str = "data/football-2008.csv";
const LIZARDS: &str = "data/flatlizards.csv --players data/flatlizards-traits.csv \
                       --formula 'throat.PC1 + throat.PC3 + head.length + SVL + (1 | player)'";
const SPRINGALL: &str = "data/springall.csv --player1 col --player2 row --counts win,tie,loss --players data/springall-samples.csv";

/// A scratch folder to run in. Arguments that start with `data/` name the published data sets.
struct Desk(tempfile::TempDir);

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pairfit"));
        let place = |word: String| if word.starts_with("data/") { root().join(word) } else { word.into() };
        command.current_dir(self.0.path()).args(shlex::split(line).unwrap().into_iter().map(place));
        command
    }

    fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn text(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --format json"))).unwrap()
    }

    /// Checks that a call ends with the given status and no result, and that its error has the given words.
    #[track_caller]
    fn refuses(&self, line: &str, status: i32, words: &[&str]) {
        let output = self.output(line);
        let error = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{line}\n{error}");
        assert!(words.iter().all(|word| error.contains(word)), "{line}\n{error}");
    }
}

fn json(line: &str) -> Value {
    Desk::new().json(line)
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("not a number: {value}"))
}

/// The row of a list that has the given name.
#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let has = |row: &&Value| ["term", "player", "name", "check"].iter().any(|key| row[key] == name);
    rows(list).iter().find(has).unwrap_or_else(|| panic!("no {name} in {list}"))
}

/// One field of each row of a list.
fn column(list: &Value, field: &str) -> Vec<f64> {
    rows(list).iter().map(|row| number(&row[field])).collect()
}

#[track_caller]
fn close(found: &Value, expected: f64, tolerance: f64) {
    all_close(&[number(found)], &[expected], tolerance);
}

#[track_caller]
fn all_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "found {found:?}, expected {expected:?}");
}

fn has_note(result: &Value, code: &str) -> bool {
    rows(&result["notes"]).iter().any(|note| note["code"] == code)
}

fn expit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}
