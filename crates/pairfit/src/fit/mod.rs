//! Fitting one model: read, estimate, measure the uncertainty, and name the results.

pub(crate) mod analysis;
mod combinations;
mod covariance;
mod dependence_test;
mod estimates;
pub(crate) mod intervals;
mod ranking;
mod summary;
mod uncertainty;

use std::ops::Deref;
use std::sync::Arc;

use pairfit_contests::Result;
use pairfit_model::Model;
use pairfit_model::design::Role;
use pairfit_model::estimator::Method;
use serde::{Serialize, Serializer};

pub use combinations::Combinations;
pub use covariance::CovarianceMatrix;
pub use dependence_test::DependenceTest;
pub use estimates::{Coefficient, Parameter};
pub(crate) use ranking::ranked;
pub use ranking::{Ability, Parts, Ranking};
pub use summary::{Independence, Summary};
pub use uncertainty::Clusters;

use crate::saved::Memory;
use crate::{Data, Se, Spec};
use analysis::Analysis;

/// A fitted model. It dereferences to its [`Summary`], and serialises as that.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(crate) summary: Arc<Summary>,
    pub(crate) memory: Arc<Memory>,
}

impl Deref for Fit {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.summary.serialize(serializer)
    }
}

/// Reads the data and fits one model.
///
/// # Errors
/// If the options conflict, the data cannot be read as described, or the model cannot be fitted. A fit that does
/// not converge is an error too.
pub fn fit(data: &Data, spec: &Spec) -> Result<Fit> {
    let dataset = data.read(spec, false)?;
    let model = Model::new(&dataset.frame, spec.structure(), &*data.monitor)?;
    let analysis = Analysis::new(&model, spec, dataset.reference_player)?
        .with_intervals(spec, dataset.reference_player)?;
    let (fitted, measures) = analysis.fitted()?;
    let (mut ranking, mut reliability) = (Ranking::default(), None);
    if let Some(loadings) = &fitted.abilities {
        let (uncertainty, mut centred) = (&analysis.uncertainty, None);
        let reference = dataset.reference_player.map(|i| i as usize);
        let ranked = Ranking::new(
            &fitted,
            (&fitted.players, loadings),
            uncertainty.covariance.as_deref(),
            reference,
            spec,
        )?;
        ranking = ranked.0;
        if let Some(part) = fitted.part(Role::Abilities).or(fitted.part(Role::PlayerEffects)) {
            if uncertainty.se != Se::Model {
                centred = Some(loadings.centred(&fitted.theta, uncertainty.model.as_deref())?);
            }
            reliability = centred.unwrap_or(ranked.1).reliability(fitted.integrated.contains(&part.role));
        }
    }
    let mut notes = [&dataset.notes[..], &analysis.notes, &ranking.notes].concat();
    let mut parameters = analysis.parameters(spec.level);
    let dependence_test = match (&analysis.dependent, spec.bootstrap) {
        (Some(dependent), Some(replicates)) => {
            Some(dependence_test::run(&analysis, dependent, spec, replicates, &mut parameters, &mut notes)?)
        }
        _ => None,
    };
    let independence = analysis.independence(spec).map(|(coefficients, parameters)| Independence {
        coefficients,
        parameters,
        deviance: measures.deviance,
        aic: measures.aic(),
    });
    // The dependence model has no likelihood, and nor has quasi-likelihood once it finds any variance.
    let quasi = analysis.estimate.method == Method::Pql && measures.parameters.is_none();
    let measures = (independence.is_none() && !quasi).then_some(measures);
    let summary = Summary {
        formula: spec.formula.trim().to_owned(),
        discrimination: spec.discrimination.clone(),
        tie_formula: spec.tie_formula.clone(),
        method: if spec.dependence { Method::Hybrid } else { analysis.estimate.method },
        ties: model.response.ties,
        link: model.structure.link,
        se: analysis.uncertainty.se,
        clusters: analysis.uncertainty.clusters.clone(),
        level: spec.level,
        units: spec.units,
        contests: dataset.frame.contests.total(),
        dropped: dataset.reading.dropped,
        players: dataset.frame.contests.players.len(),
        coefficients: analysis.coefficients(spec),
        abilities: ranking.abilities,
        reference: ranking.reference,
        quasi_error: ranking.quasi_error,
        parameters,
        log_likelihood: measures.map(|measures| measures.log_likelihood),
        deviance: measures.map(|measures| measures.deviance),
        null_deviance: measures.map(|measures| measures.null_deviance),
        df_residual: measures.and_then(|measures| measures.df_residual()),
        df_model: measures.and_then(|measures| measures.parameters),
        aic: measures.and_then(|measures| measures.aic()),
        reliability,
        independence,
        dependence_test,
        reading: dataset.reading.clone(),
        notes,
    };
    drop(analysis);
    drop(model);
    let spec = Spec { data: dataset.spec, ..spec.clone() };
    let memory = Memory {
        spec,
        encoding: dataset.encoding,
        players: dataset.players,
        judges: dataset.judges,
        model: fitted,
    };
    Ok(Fit { summary: Arc::new(summary), memory: Arc::new(memory) })
}

impl Fit {
    /// The options of the fit, with the layout that was found.
    pub fn spec(&self) -> &Spec {
        &self.memory.spec
    }
}
