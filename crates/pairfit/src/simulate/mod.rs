//! Tournaments drawn from a model: one to keep, or many to study how well they are fitted.

mod records;
mod schedule;
mod setup;
mod study;
mod truth;

use pairfit_contests::{Error, Note, Result, memory};
use pairfit_data::{Column, Table};
use pairfit_model::replicates::random;

pub use setup::{Inputs, Setup};
pub use study::{Study, StudyOptions, StudyRow, study};

use crate::Spec;
use schedule::{MOST_CONTESTS, Scheduler};
use truth::Truth;

/// A simulated tournament.
#[derive(Clone, Debug, PartialEq)]
pub struct Tournament {
    /// A row for each contest: `player1`, `player2`, `outcome` and the variables, in a layout that a fit finds.
    pub contests: Table,
    /// What the user should know.
    pub notes: Vec<Note>,
}

fn pick(column: &Column, rows: impl Iterator<Item = usize>) -> Column {
    match column {
        Column::Text(cells) => Column::Text(rows.map(|row| cells[row].clone()).collect()),
        Column::Number(cells) => Column::Number(rows.map(|row| cells[row]).collect()),
        Column::Factor { levels, codes } => {
            Column::Factor { levels: levels.clone(), codes: rows.map(|row| codes[row]).collect() }
        }
    }
}

/// The options in force: a fitted model's, under those that say how a study refits it.
fn options(inputs: &Inputs, setup: &Setup) -> Result<Spec> {
    let given = &setup.spec;
    let Some(fitted) = inputs.model.as_ref().map(crate::Fit::spec) else {
        return given.check().map(|()| given.clone());
    };
    if given.formula != Spec::default().formula
        || given.link.is_some()
        || given.discrimination.is_some()
        || given.tie_formula.is_some()
    {
        return Err(Error::usage("a saved model has formulas and a link of its own")
            .help("leave out those options, or the model"));
    }
    let spec = Spec {
        formula: fitted.formula.clone(),
        link: Some(fitted.structure().link),
        discrimination: fitted.discrimination.clone(),
        tie_formula: fitted.tie_formula.clone(),
        ties: given.ties.or(fitted.ties.filter(|ties| ties.is_modelled())),
        method: given.method.or(fitted.method),
        prior_sd: given.prior_sd.or(fitted.prior_sd),
        dependence: given.dependence || fitted.dependence,
        ..given.clone()
    };
    spec.check().map(|()| spec)
}

/// Draws one tournament.
///
/// ```
/// use pairfit::{Inputs, Setup};
///
/// let setup = Setup { round_robin: vec![6], set: vec!["sd[player]=1".into(), "nu=0.5".into()], ..Setup::default() };
/// let tournament = pairfit::simulate(&Inputs::default(), &setup)?;
/// assert_eq!(pairfit::Output::table(&tournament).rows(), 15);
/// # Ok::<(), pairfit::Error>(())
/// ```
///
/// # Errors
/// If there is no one schedule, or a parameter has no value, several, or one outside its range.
pub fn simulate(inputs: &Inputs, setup: &Setup) -> Result<Tournament> {
    let inputs = &inputs.rereadable()?;
    let (spec, grid) = (options(inputs, setup)?, setup.grid()?);
    let [point] = &grid[..] else {
        return Err(Error::usage("simulate draws one tournament, so each option takes one value")
            .help("for a grid of values, use study"));
    };
    let truth = Truth::new(
        inputs.model.as_ref().map(|fit| &fit.memory.model),
        setup,
        &spec,
        point,
        setup.fresh_effects,
    )?;
    let rng = &mut random(spec.seed, 7, 0);
    let fixtures = Scheduler::new(inputs, setup, &spec, point)?.draw(&spec.data, rng)?;
    if fixtures.frame.contests.total() > MOST_CONTESTS as f64 {
        return Err(
            Error::data("the schedule has more than 50,000,000 contests").help("simulate it in parts")
        );
    }
    let cells = fixtures.frame.contests.total() as u64 * (fixtures.table.columns.len() as u64 + 1);
    memory::check(64 * cells, || "the simulated tournament".to_owned(), "simulate it in parts")?;
    let counts = truth.draw(&fixtures.frame, true, rng)?.counts;
    let results = (0..counts[0].len())
        .flat_map(|cell| counts.iter().enumerate().rev().map(move |(q, level)| (cell, q, level[cell])));
    let (cells, codes): (Vec<usize>, Vec<u32>) =
        results.flat_map(|(cell, q, n)| std::iter::repeat_n((cell, q as u32), n as usize)).unzip();

    let mut notes = fixtures.notes;
    let levels: Vec<String> = match (&inputs.model, truth.levels) {
        (Some(fit), 4..) => fit.outcome_names(),
        (_, 4..) => (1..=truth.levels).map(|grade| format!("grade{grade}")).collect(),
        _ => ["loss", "tie", "win"].into_iter().step_by(4 - truth.levels).map(String::from).collect(),
    };
    if levels.len() > 3 {
        notes.push(Note::new(
            "graded",
            format!("To fit these graded outcomes, pass --levels '{}'.", levels.join(",")),
        ));
    }
    let rows = |(name, column): &(String, Column)| (name.clone(), pick(column, cells.iter().copied()));
    let mut columns: Vec<(String, Column)> = fixtures.table.columns.iter().map(rows).collect();
    columns.insert(2, ("outcome".to_owned(), Column::Factor { levels, codes }));
    Ok(Tournament { contests: Table { name: "the simulated tournament".to_owned(), columns }, notes })
}
