//! Completing the options from the table itself, where only one reading is possible.

use std::sync::Arc;

use pairfit_contests::wording::list;
use pairfit_contests::{Error, Note, Result};

use super::candidates::Headers;
use super::matrix::name_column;
use super::spec::{DataSpec, LAYOUTS, Layout};
use crate::read::{Purpose, Request, read};
use crate::table::field::Field;
use crate::table::memory::Table;
use crate::table::sheet::{Sheet, enumerate};
use crate::table::{HEAD, Input, Source};
use crate::text::notation::Notation;

/// More readings than this are not tried on the data.
const MAX_TRIALS: usize = 12;
/// A wider table is a matrix, or needs options.
pub(super) const MAX_COLUMNS: usize = 2_000;

/// Options that state the whole layout, and notes on the columns that they leave unused.
pub(crate) fn resolve(spec: &DataSpec, input: &Input, purpose: Purpose) -> Result<(DataSpec, Vec<Note>)> {
    let (sheet, mut spec) = (&input.sheet, spec.clone());
    let guess = Guess { input, headers: Headers::new(&sheet.headers), fixtures: purpose != Purpose::Fit };
    if purpose == Purpose::Predict {
        spec = guess.for_prediction(spec)?;
    } else if matches!(spec.layout(guess.fixtures)?, Layout::Unstated) {
        let unaided = spec.layout_options().next().is_none();
        spec = guess.complete(&spec)?;
        if let ([judge], true) = (&guess.unused(&spec, guess.headers.judges())[..], unaided && !spec.matrix) {
            spec.judge.get_or_insert(judge.clone());
        }
        if spec.r#where.is_none() && unaided && !guess.fixtures {
            guess.check_decided(&spec)?;
        }
        let weights = guess.unused(&spec, guess.headers.weights());
        let counted = spec.matrix || spec.counts.is_some() || spec.weights.is_some();
        if let Some(weights) = weights.first().filter(|_| unaided && !counted && !guess.fixtures) {
            return Err(guess.undecided(&[DataSpec { weights: Some(weights.clone()), ..spec.clone() }, spec]));
        }
    }
    let mut notes = Vec::new();
    let mut note = |code, columns, wanted: bool, kind: &str, remedy: &str| {
        if let Some(name) = guess.unused(&spec, columns).first().filter(|_| wanted && !guess.fixtures) {
            notes.push(Note::new(
                code,
                format!("Column {name} looks like {kind}, and is not used. {remedy}."),
            ));
        }
    };
    let judged = spec.judge.is_some() || spec.cluster.is_some() || spec.matrix;
    note("judge-unused", guess.headers.judges(), !judged, "a judge", "If it is one, name it with --judge");
    let remedy = "Every row counts as a win; leave ties out with --where";
    note(
        "ties-unused",
        guess.headers.ties(),
        spec.winner.is_some() && spec.r#where.is_none(),
        "ties",
        remedy,
    );
    Ok((spec, notes))
}

struct Guess<'a> {
    input: &'a Input,
    headers: Headers<'a>,
    fixtures: bool,
}

impl Guess<'_> {
    /// The headers of those of the columns that the layout does not name.
    fn unused(&self, spec: &DataSpec, columns: Vec<usize>) -> Vec<String> {
        let used = named_columns(spec, &self.input.sheet);
        let unused = columns.into_iter().filter(|column| !used.contains(column));
        unused.map(|column| self.input.sheet.headers[column].clone()).collect()
    }

    /// A model's options, without what only mattered to the fit or what the fixtures lack.
    fn for_prediction(&self, spec: DataSpec) -> Result<DataSpec> {
        let sheet = &self.input.sheet;
        let has = |name: &str| !matches!(sheet.find(name.trim()), Ok(None));
        let has_all =
            |names: &str| has(names) || names.split(',').all(|sum| has(sum) || sum.split('+').all(has));
        let mut spec = DataSpec { r#where: None, cluster: None, ..spec };
        for option in
            [&mut spec.outcome, &mut spec.counts, &mut spec.scores, &mut spec.weights, &mut spec.judge]
        {
            option.take_if(|names| !has_all(names));
        }
        spec.levels.take_if(|_| spec.outcome.is_none());
        spec.side.retain(|side| side.split_once('=').is_none_or(|(_, columns)| has_all(columns)));
        if spec.players().iter().all(|name| name.is_some_and(has)) {
            return Ok(spec);
        }
        let wanted = list(spec.players().into_iter().flatten());
        let bare =
            DataSpec { winner: None, loser: None, player1: None, player2: None, matrix: false, ..spec };
        self.complete(&bare).map_err(|_| {
            let columns = enumerate(sheet.headers.iter().map(String::as_str));
            let fitted = if wanted.is_empty() { wanted } else { format!(", or {wanted} as in the fit") };
            Error::data(format!("it is not clear which columns of {} are the players: {columns}", sheet.name))
                .help(format!("head them player1 and player2{fitted}"))
        })
    }

    /// The one reading that agrees with the options given.
    fn complete(&self, spec: &DataSpec) -> Result<DataSpec> {
        let sheet = &self.input.sheet;
        let names = spec.layout_options().next().is_none().then(|| name_column(self.input)).flatten();
        if names == Some(0) {
            return Ok(DataSpec { matrix: true, ..spec.clone() });
        }
        let (mut readings, mut pairs) = (Vec::new(), Vec::new());
        let has_results = spec.outcome.is_some() || spec.counts.is_some() || spec.scores.is_some();
        if spec.winner.is_none() && spec.loser.is_none() {
            for pair in self.pairs(spec, false)? {
                let [player1, player2] = pair.map(|column| Some(sheet.headers[column].clone()));
                let paired = DataSpec { player1, player2, ..spec.clone() };
                readings.extend(if has_results {
                    vec![paired.clone()]
                } else {
                    self.headers.results(&paired, pair)
                });
                pairs.push(paired);
            }
        }
        if spec.player1.is_none() && spec.player2.is_none() && spec.levels.is_none() && !has_results {
            for pair in self.pairs(spec, true)? {
                let [winner, loser] = pair.map(|column| Some(sheet.headers[column].clone()));
                readings.push(DataSpec { winner, loser, ..spec.clone() });
            }
        }
        // A few rows whose `winner` is `left` or `right` look like a matrix with its names last.
        if names.is_some() && readings.is_empty() {
            return Ok(DataSpec { matrix: true, ..spec.clone() });
        }
        match (self.choose(&readings, &pairs), self.fixtures, &pairs[..]) {
            (Err(_), true, [only]) => Ok(only.clone()),
            (chosen, ..) => chosen,
        }
    }

    /// The pairs of player columns that agree with those given.
    fn pairs(&self, spec: &DataSpec, decided: bool) -> Result<Vec<[usize; 2]>> {
        let sheet = &self.input.sheet;
        let given = spec.layout_options().filter(|option| spec.players().contains(&Some(option.1)));
        given.map(|(option, name)| sheet.column(name, option)).collect::<Result<Vec<_>>>()?;
        let given = spec.players().map(|name| sheet.find(name?).ok().flatten());
        if let [Some(one), Some(two)] = given {
            return Ok(vec![[one, two]]);
        }
        let mut pairs =
            if sheet.headers.len() > MAX_COLUMNS { Vec::new() } else { self.headers.players(decided) };
        if !decided && pairs.is_empty() && self.headers.players(true).is_empty() {
            pairs.extend(self.headers.remaining());
        }
        if !decided && given != [None; 2] {
            pairs.extend(pairs.clone().into_iter().map(|[one, two]| [two, one]));
        }
        pairs.retain(|pair| (0..2).all(|side| given[side].is_none_or(|column| column == pair[side])));
        Ok(pairs)
    }

    /// The first few values of a column.
    fn values(&self, column: usize, most: usize) -> Vec<String> {
        let mut values = Vec::new();
        self.input.sample(&[column], 1, |row| {
            values.push(row.field(column).text().unwrap_or_default().into_owned());
            values.len() < most
        });
        values
    }

    /// Refuses a winner and a loser if another column shows that some of those rows are ties.
    fn check_decided(&self, spec: &DataSpec) -> Result<()> {
        let sheet = &self.input.sheet;
        let (Some(_), &[winner, loser, ..]) = (&spec.winner, &named_columns(spec, sheet)[..]) else {
            return Ok(());
        };
        let paired =
            DataSpec { player1: spec.winner.clone(), player2: spec.loser.clone(), ..DataSpec::default() };
        let quantity = |field: Field| Notation::PLAIN.quantity(&field.text()?);
        let (flag, scores) = (self.headers.ties().first().copied(), self.headers.scores([winner, loser]));
        let (mut marked, mut unmarked, mut level, mut reversed) = (None, None, false, false);
        let columns = Vec::from_iter(flag.into_iter().chain(scores.into_iter().flatten()));
        self.input.sample(&columns, HEAD, |row| {
            if let Some((field, x)) =
                flag.and_then(|flag| Some((row.field(flag), quantity(row.field(flag))?)))
            {
                let label = if x == 0.0 { &mut unmarked } else { &mut marked };
                label.get_or_insert_with(|| field.text().unwrap_or_default().into_owned());
            }
            if let Some([Some(one), Some(two)]) =
                scores.map(|pair| pair.map(|side| quantity(row.field(side))))
            {
                (level, reversed) = (level || one == two, reversed || one < two);
            }
            !columns.is_empty()
        });
        let name = |column: usize| sheet.headers[column].clone();
        let tied = match (flag.zip(marked), scores) {
            (Some((flag, tie)), _) => {
                let levels = format!("loss,{tie},{}", unmarked.as_deref().unwrap_or("win"));
                DataSpec { outcome: Some(name(flag)), levels: Some(levels), ..paired }
            }
            // Where a winner can have the lower score, equal scores are no sign of a tie.
            (_, Some(pair)) if level && !reversed => {
                DataSpec { scores: Some(pair.map(name).join(",")), ..paired }
            }
            _ => return Ok(()),
        };
        Err(self.undecided(&[tied, spec.clone()]))
    }

    /// Whether a column such as `winner` holds 0 and 1, which could be the sides' numbers.
    fn numbers_the_sides(&self, reading: &DataSpec) -> bool {
        let column = reading.outcome.as_ref().and_then(|name| self.input.sheet.find(name).ok()?);
        column.filter(|&column| reading.levels.is_none() && self.headers.names_a_side(column)).is_some_and(
            |column| {
                let values = self.values(column, 200);
                values.iter().any(|value| value == "0")
                    && values
                        .iter()
                        .all(|value| value.parse::<f64>().map_or(true, |x| (0.0..=1.0).contains(&x)))
            },
        )
    }

    /// Tries the readings on the first rows. Those that give the same contests throughout are one reading.
    fn choose(&self, readings: &[DataSpec], pairs: &[DataSpec]) -> Result<DataSpec> {
        let Input { sheet, blocks } = self.input;
        let chosen = match readings {
            [] => return Err(self.unknown(pairs.first())),
            [only] if !self.fixtures || only.winner.is_some() => only,
            _ if readings.len() > MAX_TRIALS => return Err(self.undecided(&readings[..MAX_TRIALS])),
            _ => {
                let mut columns = Vec::from_iter(readings.iter().flat_map(|spec| named_columns(spec, sheet)));
                columns.sort_unstable();
                columns.dedup();
                let load = |head: &[_]| Ok((Table::of_blocks(sheet, head, &columns)?, head.len() < HEAD));
                let (sample, whole) = blocks.head(&columns, HEAD, load)?;
                let sample = Source::Table(Arc::new(sample));
                let tried = readings.iter().filter_map(|spec| Some((spec, trial(&sample, spec)?)));
                let (sound, contests): (Vec<&DataSpec>, Vec<_>) = tried.unzip();
                match sound[..] {
                    [] => return Err(self.undecided(readings)),
                    [only] => only,
                    [first, ..] if whole && contests.iter().all(|other| *other == contests[0]) => first,
                    _ => return Err(self.undecided(&sound.into_iter().cloned().collect::<Vec<_>>())),
                }
            }
        };
        if self.numbers_the_sides(chosen) {
            let coded = |levels: &str| DataSpec { levels: Some(levels.to_owned()), ..chosen.clone() };
            return Err(self.undecided(&[coded("0,1"), coded("1,0")]));
        }
        Ok(chosen.clone())
    }

    fn undecided(&self, readings: &[DataSpec]) -> Error {
        let choices: Vec<String> = readings.iter().map(options).collect();
        Error::usage(format!("{} can be read in more than one way", self.input.sheet.name))
            .help(format!("pass {}", choices.join("; or ")))
    }

    fn unknown(&self, pair: Option<&DataSpec>) -> Error {
        let sheet = &self.input.sheet;
        let (name, read_as) = (&sheet.name, sheet.read_as());
        let columns = enumerate(sheet.headers.iter().map(String::as_str));
        let lead = pair.map(|pair| format!("the players may be {}; ", options(pair)));
        let lead = sheet.other_tabs().or(lead).unwrap_or_default();
        Error::usage(format!("it is not clear how {name}{read_as} is laid out; its columns are {columns}"))
            .help(lead + LAYOUTS)
    }
}

/// The columns of the players and the results.
fn named_columns(spec: &DataSpec, sheet: &Sheet) -> Vec<usize> {
    let names = spec
        .layout_options()
        .flat_map(|(_, value)| value.split(',').chain(value.split([',', '+'])).chain([value]));
    let mut columns = Vec::from_iter(names.filter_map(|name| sheet.find(name).ok()?));
    columns.dedup();
    columns
}

/// Each row's players and counts under a reading, whatever they are called and whichever comes first.
fn trial(sample: &Source, spec: &DataSpec) -> Option<Vec<([usize; 2], Vec<f64>)>> {
    let spec = DataSpec {
        weights: None,
        r#where: None,
        judge: None,
        side: Vec::new(),
        cluster: None,
        sheet: None,
        ..spec.clone()
    };
    let contests = read(&Request { keep_rows: true, ..Request::new(sample, &spec) }).ok()?.frame.contests;
    let mut numbers = foldhash::HashMap::default();
    let row = |cell: usize| {
        let mut players = [contests.player1[cell], contests.player2[cell]];
        let mut counts: Vec<f64> = contests.counts.iter().map(|level| level[cell]).collect();
        if counts.first() > counts.last() {
            players.reverse();
            counts.reverse();
        }
        let number = |player| {
            let next = numbers.len();
            *numbers.entry(player).or_insert(next)
        };
        (players.map(number), counts)
    };
    Some((0..contests.cells()).map(row).collect())
}

/// A reading, as it is typed in a shell.
fn options(spec: &DataSpec) -> String {
    let more = [("--levels", &spec.levels), ("--weights", &spec.weights)];
    let all = spec
        .layout_options()
        .chain(more.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?))));
    let typed =
        all.map(|(name, value)| match value.chars().all(|c| c.is_alphanumeric() || "_.,+".contains(c)) {
            true => format!("{name} {value}"),
            false => format!("{name} '{}'", value.replace('\'', "'\\''")),
        });
    typed.collect::<Vec<_>>().join(" ")
}
