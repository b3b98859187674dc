//! Who meets whom in a simulated tournament, and with what covariates.

use pairfit_contests::{Error, Result};
use pairfit_data::{Column, DataSpec, Fixtures, Request, Source};
use pairfit_model::replicates::Random;
use rand::RngExt;

use super::setup::{Distribution, Inputs, Point, SIZES, Setup, numbered};
use crate::data::in_memory;
use crate::{Data, Spec};

/// A simulated tournament is held in memory, with a row for each contest.
pub(super) const MOST_CONTESTS: usize = 50_000_000;

enum Pairings {
    Given(Source),
    RoundRobin { rounds: usize },
    Random { contests: usize },
}

/// The means to draw a schedule.
pub(super) struct Scheduler<'a> {
    inputs: &'a Inputs,
    spec: &'a Spec,
    pairings: Pairings,
    /// The players, if pairings or covariates are drawn.
    players: Vec<String>,
    covariates: Vec<(String, Distribution)>,
    contest_covariates: Vec<(String, Distribution)>,
}

impl<'a> Scheduler<'a> {
    pub fn new(inputs: &'a Inputs, setup: &Setup, spec: &'a Spec, point: &Point) -> Result<Self> {
        let refuse = |message: &str, help: &str| Err(Error::usage(message).help(help));
        let sizes = SIZES.map(|size| point.iter().find(|(name, _)| name == size).map(|&(_, n)| n as usize));
        let (covariates, contest_covariates) =
            (Distribution::parse_all(&setup.covariate)?, Distribution::parse_all(&setup.contest_covariate)?);
        let fitted = inputs.model.as_ref().map(|fit| &fit.memory.model.players);
        let (pairings, count) = match (&inputs.schedule, sizes) {
            (Some(schedule), [None, None, None, None]) => (Pairings::Given(schedule.clone()), None),
            (None, [count, rounds, None, None]) if count.is_some() || fitted.is_some() => {
                (Pairings::RoundRobin { rounds: rounds.unwrap_or(1) }, count)
            }
            (None, [None, None, count, Some(contests)]) if count.is_some() || fitted.is_some() => {
                (Pairings::Random { contests }, count)
            }
            _ => {
                return refuse(
                    "a simulation needs one schedule",
                    "pass --schedule FILE, or --round-robin PLAYERS, or --random-pairs PLAYERS --contests N",
                );
            }
        };
        let n = count.or(fitted.map(Vec::len)).unwrap_or(2);
        let contests = match pairings {
            Pairings::Given(_) => 1.0,
            Pairings::RoundRobin { rounds } => n as f64 * (n as f64 - 1.0) / 2.0 * rounds as f64,
            Pairings::Random { contests } => contests as f64,
        };
        if !(2..=MOST_CONTESTS).contains(&n) || !(1.0..=MOST_CONTESTS as f64).contains(&contests) {
            return refuse(
                "a schedule needs two or more players, and from 1 to 50,000,000 contests",
                "for many players, pass --contests N",
            );
        }
        if !covariates.is_empty() && inputs.players.is_some() {
            return refuse(
                "--covariate draws the players table, and --players gives one",
                "leave out one of them",
            );
        }
        let players = match (&pairings, count) {
            (Pairings::Given(_), _) if !contest_covariates.is_empty() => {
                return refuse(
                    "--contest-covariate goes with a schedule that is drawn",
                    "add the column to the schedule instead",
                );
            }
            (Pairings::Given(_), _) if covariates.is_empty() => Vec::new(),
            (Pairings::Given(source), _) => {
                pairfit_data::read_fixtures(&Request::new(source, &setup.spec.data), None)?
                    .frame
                    .contests
                    .players
            }
            (_, Some(count)) => numbered("P", count),
            _ => fitted.cloned().unwrap_or_default(),
        };
        Ok(Self { inputs, spec, pairings, players, covariates, contest_covariates })
    }

    /// Whether every draw is the same.
    pub fn is_fixed(&self) -> bool {
        !matches!(self.pairings, Pairings::Random { .. })
            && self.covariates.is_empty()
            && self.contest_covariates.is_empty()
    }

    /// A schedule. Its table has the players' drawn covariates as side variables, so that it stands alone.
    pub fn draw(&self, given: &DataSpec, rng: &mut Random) -> Result<Fixtures> {
        let draw = |covariates: &[(String, Distribution)],
                    count: usize,
                    rng: &mut Random|
         -> Vec<(String, Column)> {
            covariates
                .iter()
                .map(|(name, distribution)| (name.clone(), distribution.draw(name, count, rng)))
                .collect()
        };
        let traits = draw(&self.covariates, self.players.len(), rng);
        let ids = || vec![("player".to_owned(), Column::Text(self.players.clone()))];
        let players =
            (!traits.is_empty()).then(|| in_memory("--covariate", [ids(), traits.clone()].concat()));
        let (contests, layout) = match &self.pairings {
            Pairings::Given(source) => (source.clone(), given.clone()),
            _ => {
                let [first, second] = self.pairs(rng);
                let mut columns = draw(&self.contest_covariates, first.len(), rng);
                let judge = columns.iter().map(|column| column.0.clone()).find(|name| name == "judge");
                let names = |codes: Vec<u32>| Column::Factor { levels: self.players.clone(), codes };
                columns.extend([("player1".to_owned(), names(first)), ("player2".to_owned(), names(second))]);
                let (player1, player2) = (Some("player1".to_owned()), Some("player2".to_owned()));
                (
                    in_memory("the drawn schedule", columns),
                    DataSpec { player1, player2, judge, ..given.clone() },
                )
            }
        };
        let data = Data {
            players: players.or(self.inputs.players.clone()),
            judges: self.inputs.judges.clone(),
            ..Data::new(contests)
        };
        let mut fixtures = match &self.inputs.model {
            Some(fit) => fit.read_fixtures(&data, &layout)?,
            None => pairfit_data::read_fixtures(
                &Request { spec: &layout, drop_ties: false, ..data.request(self.spec) },
                None,
            )?,
        };
        let contests = &fixtures.frame.contests;
        if !contests.are_whole() {
            return Err(Error::data("the schedule has fractions of a contest, which cannot be drawn")
                .help("give whole counts and weights"));
        }
        let places: foldhash::HashMap<&String, usize> = self.players.iter().zip(0..).collect();
        let place = |&i: &u32| places[&contests.players[i as usize]];
        for (name, column) in &traits {
            for (side, players) in [(1, &contests.player1), (2, &contests.player2)] {
                fixtures
                    .table
                    .columns
                    .push((format!("{name}{side}"), super::pick(column, players.iter().map(place))));
            }
        }
        Ok(fixtures)
    }

    /// Each contest's players. In a round robin the order alternates, so that everyone is first as often as second.
    fn pairs(&self, rng: &mut Random) -> [Vec<u32>; 2] {
        let n = self.players.len() as u32;
        let pairs: (Vec<u32>, Vec<u32>) = match self.pairings {
            Pairings::Random { contests } => {
                let pair = |_| (rng.random_range(0..n), rng.random_range(1..n));
                (0..contests).map(pair).map(|(i, step)| (i, (i + step) % n)).unzip()
            }
            Pairings::RoundRobin { rounds } => {
                let round = |round: u32| {
                    (0..n).flat_map(move |i| {
                        (i + 1..n).map(move |j| if (i + j + round) % 2 == 1 { (i, j) } else { (j, i) })
                    })
                };
                (0..rounds as u32).flat_map(round).unzip()
            }
            Pairings::Given(_) => Default::default(),
        };
        pairs.into()
    }
}
