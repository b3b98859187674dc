//! One pass over the tables, which gives the cells and the raw values behind the formulas' names.
//!
//! `open` matches the tables to the options and formulas, `plan` lists the columns to read, `scan` parses blocks
//! in parallel, `stream` takes their rows in order, and `tally` adds those to cells.

mod cells;
mod convert;
mod filter;
mod keys;
pub(crate) mod lookup;
pub(crate) mod notes;
mod open;
pub(crate) mod origin;
mod plan;
pub(crate) mod scan;
mod stream;
pub(crate) mod tally;

use pairfit_contests::{Contests, Error, Note, Result};

use self::cells::Cells;
use self::lookup::Lookup;
use self::notes::Omissions;
use self::open::Opened;
use self::plan::{Plan, Scoring};
use self::scan::{Scan, Slot};
use self::stream::Stream;
use self::tally::{LOSS, Meaning, TIE, Tally, WIN};
use crate::frame::formulas::{Bound, Formulas};
use crate::layout::matrix;
use crate::layout::spec::{DataSpec, Layout, Results};
use crate::read::{Purpose, Reading, Request};
use crate::table::Input;
use crate::table::sheet::Sheet;
use crate::text::notation::same_but_for_case;
use crate::text::words::Words;

pub(crate) struct Gathered {
    pub sheet: Sheet,
    /// The options, with the layout stated in full.
    pub spec: DataSpec,
    pub words: Words,
    pub cells: Cells,
    pub reading: Reading,
    pub notes: Vec<Note>,
    pub bound: Bound,
    /// The columns whose values are in each cell's key, in that order.
    pub keyed: Vec<Slot>,
    pub players: Option<Lookup>,
    pub judges: Option<Lookup>,
    /// For fixtures, each cell's position among the rows and its number of contests.
    pub schedule: Vec<(usize, f64)>,
    /// Whether the table has results.
    pub played: bool,
}

/// Refuses two players who are named like columns and meet only each other. Files whose columns are in different
/// orders have then been joined.
fn check_headers(sheet: &Sheet, contests: &Contests) -> Result<()> {
    let is_header = |name: &str| {
        sheet.headers.iter().any(|header| header.len() == name.len() && same_but_for_case(header, name))
    };
    let players = (0..)
        .zip(&contests.players)
        .filter(|(_, name)| sheet.unit == "line" && name.len() > 2 && is_header(name));
    let [(i, one), (j, two)] = Vec::from_iter(players)[..] else { return Ok(()) };
    let mut sides = contests.player1.iter().zip(&contests.player2);
    if contests.players.len() == 2 || sides.any(|(a, b)| [i, j].contains(a) != [i, j].contains(b)) {
        return Ok(());
    }
    Err(Error::data(format!(
        "{}: a row with the players {one} and {two} is a second header, unlike the first",
        sheet.name
    ))
    .help("put the columns in one order throughout, and remove that row"))
}

impl Gathered {
    /// Reads what the formulas need.
    pub fn new(request: &Request, formulas: &Formulas, purpose: Purpose) -> Result<Self> {
        let (mut words, fixtures) = (Words::new(), purpose != Purpose::Fit);
        let opened = Opened::new(request, formulas, purpose, &mut words)?;
        let Opened { input: Input { sheet, blocks }, mut spec, mut notes, bound, players, judges, .. } =
            opened;
        let results = match spec.layout(fixtures)? {
            Layout::Rows(_, results) => results,
            _ => Results::Counts(matrix::WINS.into()),
        };
        let mut plan = Plan::new(&sheet, opened.player_columns, results, purpose)?;
        if let Some(column) = opened.weight {
            plan.add_weight(&sheet, column);
        }
        plan.add_key(bound.needed.clone(), bound.optional.clone());
        let slots = plan.slots.clone();
        let keyed = slots[plan.variables.start..].to_vec();
        let judge_slot = slots.iter().rposition(|&slot| Some(slot) == bound.judge.map(Slot::id));
        let mut stream = Stream {
            sheet: &sheet,
            plan,
            judges: judges.as_ref().zip(judge_slot),
            purpose,
            tally: Tally::new(fixtures || request.keep_rows, keyed.len()),
            omissions: Omissions::default(),
            schedule: Vec::new(),
        };
        let scan =
            Scan { sheet: &sheet, slots: &slots, filter: opened.filter.as_ref(), monitor: request.monitor };
        scan.run(blocks, &mut words, |batch, words| stream.consume(batch, words))?;

        let Stream { plan: Plan { scoring, mut phrases, .. }, tally, omissions, schedule, .. } = stream;
        let (mut meaning, mut implied) = (Meaning::three_way([LOSS, TIE, WIN]), None);
        if let Scoring::Outcome(decoder) = &scoring {
            let phrase;
            ((meaning, phrase), implied) = (decoder.finish()?, decoder.implied_levels());
            phrases.insert(1, phrase);
        }
        let played = purpose != Purpose::Simulate && !matches!(scoring, Scoring::Unplayed);
        let cells = tally.finish(meaning, request.drop_ties, fixtures, &words);
        check_headers(&sheet, &cells.contests)?;
        if spec.matrix {
            phrases = vec!["a matrix of the wins of each row over each column".to_owned()];
        }
        let reading = Reading {
            file: sheet.name.clone(),
            layout: String::new(),
            rows: opened.matrix_rows.filter(|_| !fixtures).unwrap_or(omissions.rows),
            filtered: omissions.filtered,
            dropped: omissions.dropped() + cells.tied_rows,
            level_names: cells.contests.level_names.clone(),
        };
        notes.splice(..0, omissions.notes(&sheet, judges.as_ref().map(|judges| &judges.sheet), &words));
        spec.levels = spec.levels.or(implied);
        let mut gathered = Self {
            sheet,
            spec,
            words,
            cells,
            reading,
            notes,
            bound,
            keyed,
            players,
            judges,
            schedule,
            played,
        };
        gathered.reading.layout = gathered.describe(phrases, formulas);
        Ok(gathered)
    }

    /// How the tables were read, in words. The `phrases` so far are on the players and the results.
    fn describe(&self, mut phrases: Vec<String>, formulas: &Formulas) -> String {
        let Self { sheet, spec, bound, players, judges, .. } = self;
        phrases.extend(spec.r#where.iter().map(|condition| format!("rows where {}", condition.trim())));
        phrases.extend(bound.judge.map(|column| format!("judged by {}", sheet.headers[column])));
        for (name, columns) in formulas.sides(bound) {
            phrases
                .push(format!("{name} from {} and {}", sheet.headers[columns[0]], sheet.headers[columns[1]]));
        }
        for (noun, table) in [("players", players), ("judges", judges)] {
            let sheets = table.iter().map(|table| &table.sheet);
            phrases.extend(sheets.map(|sheet| format!("{noun} from {}{}", sheet.name, sheet.read_as())));
        }
        phrases.extend((!sheet.format.is_empty()).then(|| sheet.format.join(", ")));
        phrases.join("; ")
    }
}
