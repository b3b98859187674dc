//! What to simulate, as it is typed: parameters, covariates and the size of the tournament.

use std::sync::Arc;

use pairfit_contests::{Error, Monitor, Result};
use pairfit_data::Source;
use pairfit_model::replicates::Random;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::data::rereadable;
use crate::{Fit, Spec};

const MOST_IN_GRID: usize = 10_000;

/// What a simulation may start from.
#[derive(Clone)]
pub struct Inputs {
    /// A fitted model, which gives the formula and any parameters that are not set.
    pub model: Option<Fit>,
    /// Who meets whom, laid out like contests. Any results are ignored.
    pub schedule: Option<Source>,
    /// The players' covariates.
    pub players: Option<Source>,
    /// The judges' covariates.
    pub judges: Option<Source>,
    /// Told of progress, and asked whether to stop.
    pub monitor: Arc<dyn Monitor + Send>,
}

impl Inputs {
    /// The same, with tables that can be read any number of times.
    pub(super) fn rereadable(&self) -> Result<Self> {
        let [schedule, players, judges] = [&self.schedule, &self.players, &self.judges].map(rereadable);
        Ok(Self { schedule: schedule?, players: players?, judges: judges?, ..self.clone() })
    }
}

impl Default for Inputs {
    fn default() -> Self {
        Self { model: None, schedule: None, players: None, judges: None, monitor: Arc::new(()) }
    }
}

/// A tournament to draw. In a study, each list of several values is one axis of the grid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The formula, the link and the seed; the layout of a schedule; and, in a study, how each tournament is fitted.
    #[serde(flatten)]
    pub spec: Spec,
    /// The parameters, each `NAME=VALUE`, `NAME=A,B,C` or `NAME=FROM:TO:STEP`, named as a fit reports them.
    pub set: Vec<String>,
    /// The players' covariates to draw, each `NAME=DISTRIBUTION`.
    pub covariate: Vec<String>,
    /// The contests' covariates to draw. One named `judge` is the judge.
    pub contest_covariate: Vec<String>,
    /// The players in a round robin.
    pub round_robin: Vec<usize>,
    /// How often each pair meets in it.
    pub rounds: Vec<usize>,
    /// The players who are paired at random.
    pub random_pairs: Vec<usize>,
    /// The contests among them.
    pub contests: Vec<usize>,
    /// The number of outcome levels, where the thresholds leave it open.
    pub grades: Option<usize>,
    /// Whether a fitted model's random effects are drawn afresh, as they always are in a study.
    pub fresh_effects: bool,
}

/// One value for each parameter and size that was stated.
pub(super) type Point = Vec<(String, f64)>;

pub(super) const SIZES: [&str; 4] = ["round_robin", "rounds", "random_pairs", "contests"];

fn numbers(text: &str, separator: char) -> Option<Vec<f64>> {
    text.split(separator).map(|number| number.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect()
}

/// A list, or a range with a step.
fn values(text: &str) -> Option<Vec<f64>> {
    let Some(&[from, to, step]) = numbers(text, ':').as_deref() else { return numbers(text, ',') };
    let steps = Some((to - from) / step + 1e-9).filter(|steps| (0.0..MOST_IN_GRID as f64).contains(steps))?;
    (0..=steps as u32).map(|k| format!("{:.12e}", from + f64::from(k) * step).parse().ok()).collect()
}

impl Setup {
    /// Every combination of the values, the first axis varying slowest.
    pub(super) fn grid(&self) -> Result<Vec<Point>> {
        let sizes =
            SIZES.into_iter().zip([&self.round_robin, &self.rounds, &self.random_pairs, &self.contests]);
        let sizes = sizes.filter(|(_, sizes)| !sizes.is_empty());
        let mut axes: Vec<(&str, Vec<f64>)> =
            sizes.map(|(name, sizes)| (name, sizes.iter().map(|&n| n as f64).collect())).collect();
        for setting in &self.set {
            let axis = setting.rsplit_once('=').and_then(|(name, text)| Some((name.trim(), values(text)?)));
            let axis = axis.ok_or_else(|| {
                Error::usage(format!("--set takes NAME=VALUE, not `{setting}`")).help(
                    "write --set first=0.3; in a study, also --set sigma2=0,0.2 or --set sigma2=0:0.45:0.05",
                )
            })?;
            if axes.iter().any(|other| other.0 == axis.0) || SIZES.contains(&axis.0) {
                return Err(Error::usage(format!("`{}` is set twice, or is the name of an option", axis.0)));
            }
            axes.push(axis);
        }
        if axes.iter().map(|axis| axis.1.len() as f64).product::<f64>() > MOST_IN_GRID as f64 {
            return Err(Error::usage("the grid has more than 10,000 points").help("list fewer values"));
        }
        Ok(axes.iter().fold(vec![Point::new()], |points, (name, values)| {
            let extend = |point: &Point| {
                values
                    .iter()
                    .map(|&value| [point.clone(), vec![(name.to_string(), value)]].concat())
                    .collect::<Vec<_>>()
            };
            points.iter().flat_map(extend).collect()
        }))
    }
}

/// How a covariate is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) enum Distribution {
    Normal(f64, f64),
    Uniform(f64, f64),
    Bernoulli(f64),
    /// One of this many equally likely labels.
    Levels(usize),
}

impl Distribution {
    /// The name and the distribution in each `NAME=DISTRIBUTION`.
    pub fn parse_all(texts: &[String]) -> Result<Vec<(String, Self)>> {
        let parse = |text: &str| {
            let (name, call) = text.split_once('=')?;
            let (kind, arguments) = call.trim().strip_suffix(')')?.split_once('(')?;
            let distribution = match (kind.trim(), &numbers(arguments, ',')?[..]) {
                ("normal", &[mean, sd]) if sd >= 0.0 => Self::Normal(mean, sd),
                ("uniform", &[from, to]) if from <= to => Self::Uniform(from, to),
                ("bernoulli", &[p]) if (0.0..=1.0).contains(&p) => Self::Bernoulli(p),
                ("levels", &[count]) if (1.0..=1e6).contains(&count) => Self::Levels(count as usize),
                _ => return None,
            };
            Some((name.trim().to_owned(), distribution))
        };
        let wrong = |text: &str| {
            Error::usage(format!("`{text}` does not name a covariate and its distribution")).help(
                "write NAME=normal(MEAN,SD), NAME=uniform(FROM,TO), NAME=bernoulli(P) or NAME=levels(COUNT)",
            )
        };
        texts.iter().map(|text| parse(text).ok_or_else(|| wrong(text))).collect()
    }

    /// Some values. Labels are the covariate's name and a number.
    pub fn draw(self, name: &str, count: usize, rng: &mut Random) -> pairfit_data::Column {
        let mut numbers = |draw: &dyn Fn(&mut Random) -> f64| {
            pairfit_data::Column::Number((0..count).map(|_| draw(rng)).collect())
        };
        match self {
            Self::Normal(mean, sd) => numbers(&|rng| mean + sd * rng.sample::<f64, _>(StandardNormal)),
            Self::Uniform(from, to) => numbers(&|rng| from + (to - from) * rng.random::<f64>()),
            Self::Bernoulli(p) => numbers(&|rng| f64::from(rng.random_bool(p))),
            Self::Levels(levels) => {
                let codes = (0..count).map(|_| rng.random_range(0..levels as u32)).collect();
                pairfit_data::Column::Factor { levels: numbered(name, levels), codes }
            }
        }
    }
}

/// Names that sort as their numbers do: `P01` to `P12`.
pub(super) fn numbered(prefix: &str, count: usize) -> Vec<String> {
    let width = count.to_string().len();
    (1..=count).map(|k| format!("{prefix}{k:0width$}")).collect()
}
