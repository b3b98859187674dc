//! Whether a model suits its contests, and where it does not.

mod residuals;

use pairfit_contests::{Error, Note, Result};
use pairfit_data::Dataset;
use pairfit_model::design::Role;
use pairfit_model::diagnostics::{adequacy, split_half, triads};
use pairfit_model::inference::Loadings;
use pairfit_model::replicates::quantile;
use pairfit_model::{Model, Structure};
use pairfit_numeric::vector::mean_and_variance;
use serde::Serialize;

pub use residuals::{GroupResidual, Residuals, RowResidual};

use crate::fit::analysis::Analysis;
use crate::{Data, Fit, Se, Spec};

/// How many surprises and triads are listed.
const LISTED: usize = 10;

/// A test of fit, against tournaments that are drawn from the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FitTest {
    /// What it looks at: `rematches`, `upsets` or `ties`.
    pub check: String,
    /// The statistic, in standard deviations from its expectation. It is positive for too much agreement between a
    /// pair's meetings, and for too many losses or ties by strong favourites.
    pub z: f64,
    /// The p-value.
    pub p: f64,
    /// The tournaments drawn.
    pub replicates: usize,
}

/// Three players, each ahead of the next and the last ahead of the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Triad {
    /// The players.
    pub players: [String; 3],
    /// Each one's wins and losses against the next.
    pub records: [[f64; 2]; 3],
    /// The least of the three (wins - losses)/√(wins + losses).
    pub z: f64,
}

/// How well two random halves of the judges agree on the abilities.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SplitHalf {
    /// The median correlation.
    pub correlation: f64,
    /// Its lower quartile over the splits.
    pub lower: f64,
    /// Its upper quartile.
    pub upper: f64,
    /// 2r/(1 + r): the correlation to expect between two whole panels.
    pub spearman_brown: f64,
    /// The splits.
    pub splits: usize,
}

/// Everything that is checked of a fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostics {
    /// The tests of fit.
    pub tests: Vec<FitTest>,
    /// The rows with the largest deviance residuals.
    pub surprises: Vec<RowResidual>,
    /// The triads that most contradict a single ranking.
    pub triads: Vec<Triad>,
    /// The split-half reliability, if judges are known and players have abilities of their own.
    pub split_half: Option<SplitHalf>,
    /// The residuals, and the notes.
    #[serde(flatten)]
    pub residuals: Residuals,
}

/// Fits a model with a cell for each row, and passes it on.
fn by_row<T>(data: &Data, spec: &Spec, then: impl FnOnce(&Dataset, &Analysis<'_>) -> Result<T>) -> Result<T> {
    let mut spec = Spec { se: Some(Se::None), bootstrap: None, ..spec.clone() };
    // The clusters are read, so that the rows are those of the fit, but the residuals need no standard errors.
    let dataset = data.read(&Spec { se: None, ..spec.clone() }, true)?;
    spec.data.cluster = None;
    let model = Model::new(&dataset.frame, spec.structure(), &*data.monitor)?;
    then(&dataset, &Analysis::new(&model, &spec, dataset.reference_player)?)
}

/// Fits a model and checks it: residuals, tests of fit, surprises, circular triads and split-half reliability.
///
/// ```
/// use pairfit::{Data, Spec};
///
/// let diagnostics = pairfit::diagnose(&Data::file("../../data/citations.csv"), &Spec::default())?;
/// let leverage: f64 = diagnostics.residuals.rows.iter().map(|row| row.leverage).sum();
/// assert!((leverage - 3.0).abs() < 1e-9);
/// # Ok::<(), pairfit::Error>(())
/// ```
///
/// # Errors
/// As for [`fit()`](crate::fit()).
pub fn diagnose(data: &Data, spec: &Spec) -> Result<Diagnostics> {
    by_row(data, spec, |dataset, analysis| Diagnostics::new(dataset, analysis, spec))
}

impl Fit {
    /// The residuals of the contests that the model was fitted to.
    ///
    /// # Errors
    /// If the data cannot be read, or are not those contests.
    pub fn residuals(&self, data: &Data) -> Result<Residuals> {
        self.with_own(data, Residuals::new)
    }

    /// [`diagnose()`], on the contests that the model was fitted to.
    ///
    /// # Errors
    /// As for [`Fit::residuals`].
    pub fn diagnose(&self, data: &Data) -> Result<Diagnostics> {
        self.with_own(data, |dataset, analysis| Diagnostics::new(dataset, analysis, self.spec()))
    }

    fn with_own<T>(&self, data: &Data, then: impl FnOnce(&Dataset, &Analysis<'_>) -> Result<T>) -> Result<T> {
        by_row(&self.memory.complete(data), self.spec(), |dataset, analysis| {
            let again = analysis.fitted()?.0;
            again.check_comparable(&self.memory.model).map_err(|_| {
                Error::data(format!(
                    "{} does not hold the contests that the model was fitted to",
                    dataset.reading.file
                ))
                .help(format!(
                    "give the data of the fit, {}; for other contests, use predict",
                    self.reading.file
                ))
            })?;
            then(dataset, analysis)
        })
    }
}

impl Diagnostics {
    fn new(dataset: &Dataset, analysis: &Analysis<'_>, spec: &Spec) -> Result<Self> {
        let (contests, mut residuals) = (&dataset.frame.contests, Residuals::new(dataset, analysis)?);
        let mut surprises: Vec<&RowResidual> = residuals.rows.iter().collect();
        surprises.sort_by(|a, b| b.deviance.abs().total_cmp(&a.deviance.abs()));
        let surprises = surprises.into_iter().take(LISTED).cloned().collect();
        let named = |triad: pairfit_model::diagnostics::Triad| Triad {
            players: triad.players.map(|i| contests.players[i as usize].clone()),
            records: triad.records,
            z: triad.z,
        };
        Ok(Self {
            tests: tests(analysis, spec, &mut residuals.notes)?,
            surprises,
            triads: triads(contests, LISTED).into_iter().map(named).collect(),
            split_half: halves(analysis, spec)?,
            residuals,
        })
    }
}

fn tests(analysis: &Analysis<'_>, spec: &Spec, notes: &mut Vec<Note>) -> Result<Vec<FitTest>> {
    let (frame, mut structure) = (analysis.model.frame.pooled(), analysis.model.structure);
    if !frame.contests.are_whole() {
        notes.push(Note::new(
            "no-test",
            "There is no test of fit, because some counts, weights or shares are fractions.",
        ));
        return Ok(Vec::new());
    }
    if analysis.model.response.shares_ties() {
        structure = Structure { ties: None, tie_credit: None, ..structure };
        notes.push(Note::new(
            "test-models-ties",
            "The tests of fit need whole outcomes, so they use the default model for ties.",
        ));
    }
    let replicates = spec.bootstrap.unwrap_or(if frame.contests.cells() <= 5000 { 999 } else { 199 });
    let sigma2 = analysis.dependent.as_ref().map_or(0.0, |fit| fit.sigma2);
    let checks =
        adequacy(&Model::new(&frame, structure, analysis.model.monitor)?, sigma2, replicates, spec.seed)?;
    let named = checks.into_iter().map(|test| FitTest {
        check: test.name.to_owned(),
        z: test.z,
        p: test.p,
        replicates: test.replicates,
    });
    Ok(named.collect())
}

fn halves(analysis: &Analysis<'_>, spec: &Spec) -> Result<Option<SplitHalf>> {
    let model = analysis.model;
    let own = model.has(|role| matches!(role, Role::Abilities | Role::PlayerEffects));
    let judges = model.frame.judges.as_ref().filter(|judges| own && judges.labels.len() > 1);
    let Some((judges, loadings)) = judges.zip(Loadings::new(model)) else { return Ok(None) };
    let fitted =
        analysis.estimate.spreads.iter().find(|spread| spread.name == "player").map(|spread| spread.sd);
    let sd = fitted.unwrap_or(mean_and_variance(&loadings.centred(analysis.theta(), None)?.values).1.sqrt());
    let splits = (5_000_000 / model.frame.contests.cells()).clamp(9, 100);
    let all = split_half(model, judges, sd.max(0.1), splits, spec.seed)?;
    Ok((!all.is_empty()).then(|| {
        let [lower, correlation, upper] = [0.25, 0.5, 0.75].map(|p| quantile(&all, p));
        SplitHalf {
            correlation,
            lower,
            upper,
            spearman_brown: 2.0 * correlation / (1.0 + correlation),
            splits: all.len(),
        }
    }))
}
