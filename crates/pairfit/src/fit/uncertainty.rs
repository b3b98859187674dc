//! Which standard errors a fit gets, and the covariance that goes with them.

use std::sync::Arc;

use pairfit_contests::wording::{count, thousands};
use pairfit_contests::{Grouping, Note, Result};
use pairfit_model::Model;
use pairfit_model::design::Role;
use pairfit_model::estimator::{Dependent, Estimate, Method};
use pairfit_model::inference::robust::{self, Units};
use pairfit_model::inference::{Covariance, Pivot, Reference, References, shared_player};
use serde::{Deserialize, Serialize};

use crate::{Se, Spec};

/// The groups of contests that standard errors allow for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clusters {
    /// Their column.
    pub column: String,
    /// How many there are.
    pub count: usize,
}

/// The standard errors in force.
#[derive(Clone)]
pub(crate) struct Uncertainty {
    pub se: Se,
    pub covariance: Option<Arc<Covariance>>,
    /// The independence model's own covariance.
    pub model: Option<Arc<Covariance>>,
    pub references: References,
    /// The parameters whose intervals are not symmetric about their estimates, in order.
    pub pivots: Vec<Pivot>,
    pub clusters: Option<Clusters>,
    pub sigma2: Option<f64>,
}

impl Uncertainty {
    /// `model` standard errors, or none.
    pub fn of_model(model: Option<Arc<Covariance>>) -> Self {
        let se = if model.is_some() { Se::Model } else { Se::None };
        Self {
            se,
            covariance: model.clone(),
            model,
            references: References::NORMAL,
            pivots: Vec::new(),
            clusters: None,
            sigma2: None,
        }
    }

    pub fn new(
        model: &Model<'_>,
        estimate: &Estimate,
        dependent: Option<&Dependent>,
        spec: &Spec,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let sigma2 = dependent.map(|fit| fit.sigma2);
        if spec.se() == Some(Se::None) {
            return Ok(Self { sigma2, ..Self::of_model(None) });
        }
        let units = units(model, estimate, spec, notes)?;
        let bread = Arc::new(Covariance::model(model, estimate)?);
        let mut out = Self { sigma2, ..Self::of_model(Some(bread.clone())) };
        if bread.is_approximate() {
            let message = "There are too many well-mixed players to invert the information, so the abilities' standard \
                           errors are Monte Carlo estimates.";
            notes.push(Note::new("approximate-errors", message));
        }
        if let Some(fit) = dependent {
            out.covariance = Some(Arc::new(fit.covariance(&bread)));
        } else if wants_shared_player(model, spec, notes)? {
            let corrected = shared_player::correct(model, estimate, &bread)?;
            (out.se, out.sigma2, out.covariance) =
                (Se::SharedPlayer, Some(corrected.sigma2), Some(Arc::new(corrected.covariance)));
        }
        if let (Some(sigma2), Some(corrected)) = (out.sigma2, &out.covariance) {
            let few = shared_player::few_players(model, estimate, [&bread, corrected], sigma2);
            notes.extend(few_players_note(model, few, spec.level));
            out.references.players = few.unwrap_or(Reference::NORMAL);
        }
        if let Some(units) = units {
            out.resample(model, estimate, (units, &bread), spec, notes)?;
        }
        Ok(out)
    }

    /// Takes the spread of the score from the data.
    fn resample(
        &mut self,
        model: &Model<'_>,
        estimate: &Estimate,
        (units, bread): (Units<'_>, &Covariance),
        spec: &Spec,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let bootstrapped = spec.se() == Some(Se::Bootstrap);
        let mut covariance = if bootstrapped {
            let (covariance, failed) =
                robust::bootstrap(model, estimate, units, spec.replicates(), spec.seed)?;
            let message =
                format!("{} could not be fitted, and were left out.", count(failed, "bootstrap replicate"));
            notes.extend((failed > 0).then(|| Note::new("replicates-lost", message)));
            covariance
        } else {
            robust::sandwich(model, estimate, bread, units)
        };
        // Residuals understate the noise where a prior or an adjustment has been needed to tame the estimates.
        let mut floored = !estimate.integrated.is_empty()
            || (estimate.method != Method::Ml && (bootstrapped || spec.method.is_none()));
        if let Units::Clusters(groups) = units {
            let few = robust::few_clusters(&model.frame.contests, groups);
            floored |=
                model.frame.clusters.is_none() && (few.is_some() || rests_on_few_judges(model, groups));
            let reference = few.unwrap_or(Reference::NORMAL);
            self.references = References {
                players: self.references.players.and(reference),
                others: reference,
                clusters: Some(groups.labels.len() as f64),
            };
            self.clusters = Some(Clusters { column: groups.name.clone(), count: groups.labels.len() });
            notes.extend(few.and_then(|few| few.df).map(|df| few_clusters_note(groups, df)));
        }
        match self.covariance.as_ref().filter(|_| self.se == Se::SharedPlayer) {
            Some(shared) => {
                let both = |i, j| shared.entry(i, j) + covariance.entry(i, j) - bread.entry(i, j);
                (covariance, floored) = (Covariance::from_fn(estimate.optimum.theta.len(), both), true);
            }
            None => self.se = if bootstrapped { Se::Bootstrap } else { Se::Robust },
        }
        if floored {
            let message = "No standard error is allowed below its model-based value, since these data say little \
                           about the noise in some estimates.";
            notes.push(Note::new("errors-floored", message));
            covariance = covariance.not_below(bread);
        }
        self.covariance = Some(Arc::new(covariance));
        Ok(())
    }

    /// The standard error of parameter `j` of θ.
    pub fn error(&self, j: usize) -> Option<f64> {
        self.covariance.as_ref().map(|covariance| covariance.error(j))
    }
}

/// What robust or bootstrap errors take as independent, if the fit is to have them. Known judges are clusters by
/// default.
fn units<'a>(
    model: &Model<'a>,
    estimate: &Estimate,
    spec: &Spec,
    notes: &mut Vec<Note>,
) -> Result<Option<Units<'a>>> {
    let (frame, resampled) = (model.frame, matches!(spec.se(), Some(Se::Robust | Se::Bootstrap)));
    let judges = frame.judges.as_ref().filter(|judges| judges.labels.len() > 1);
    let units = match (&frame.clusters, judges) {
        (Some(clusters), _) => Units::Clusters(clusters),
        _ if resampled => {
            notes.extend(judges.map(|judges| {
                let message = format!(
                    "The standard errors take each judge's comparisons as independent. To allow for judges, pass \
                     --cluster {}.",
                    judges.name
                );
                Note::new("judges-not-clustered", message)
            }));
            if frame.contests.holds_shares() { Units::Cells } else { Units::Contests }
        }
        (None, Some(judges))
            if spec.se().is_none()
                && matches!(estimate.method, Method::Ml | Method::BiasReduced)
                && !spec.dependence =>
        {
            let possible = Units::Clusters(judges).check(model).is_ok();
            let message = format!(
                "The standard errors are not clustered by judge, which is in reach for at most {} parameters.",
                thousands(robust::MOST_PARAMETERS as u64)
            );
            notes.extend((!possible).then(|| Note::new("judges-not-clustered", message)));
            return Ok(possible.then_some(Units::Clusters(judges)));
        }
        _ => return Ok(None),
    };
    units.check(model).map(|()| Some(units))
}

/// Whether some estimates depend on few judges, however many there are in all.
fn rests_on_few_judges(model: &Model<'_>, judges: &Grouping) -> bool {
    let is_judge = |name: &str| {
        [name, name.trim_start_matches("factor(").trim_end_matches(')')].contains(&&*judges.name)
    };
    model.frame.variables.iter().any(|variable| variable.name == "judge" || is_judge(&variable.name))
        || (robust::clusters_per_player(&model.frame.contests, judges) as f64) < robust::FEW_CLUSTERS
            && model.has(Role::is_in_player)
}

/// By default, a formula that gives players no ability of their own is corrected for that.
fn wants_shared_player(model: &Model<'_>, spec: &Spec, notes: &mut Vec<Note>) -> Result<bool> {
    match spec.se() {
        Some(Se::SharedPlayer) => shared_player::check(model, "--se shared-player").map(|()| true),
        None if model.has(|role| role == Role::Covariate)
            && !model.has(|role| role.is_in_player() || role == Role::PlayerEffects) =>
        {
            let possible = shared_player::check(model, "").is_ok();
            if !possible {
                let message = "The standard errors are too small if players differ in ways that the formula misses. \
                               The shared-player correction needs whole contests and no random effects; adding \
                               (1 | player) to the formula works in every case.";
                notes.push(Note::new("independence-assumed", message));
            }
            Ok(possible)
        }
        _ => Ok(false),
    }
}

fn few_clusters_note(groups: &Grouping, df: f64) -> Note {
    let message = format!(
        "The {} of {} count as {:.0} of equal size, which is few, so intervals and p-values use t on {df:.1} degrees of \
         freedom.",
        count(groups.labels.len(), "cluster"),
        groups.name,
        df + 1.0
    );
    Note::new("few-clusters", message)
}

fn few_players_note(model: &Model<'_>, reference: Option<Reference>, level: f64) -> Option<Note> {
    let normal = Reference::NORMAL.multiplier(level);
    let players = count(model.forest.group.len(), "player");
    let message = match reference {
        None => format!(
            "The covariates can match any abilities of the {players}, so the standard errors describe these players only \
             and say nothing of others."
        ),
        Some(few) if few.multiplier(level) > 1.01 * normal => format!(
            "With {players}, sigma2 is uncertain, so intervals for their traits reach {:.2} standard errors each way, not \
             {normal:.2}; p-values match.",
            few.multiplier(level)
        ),
        _ => return None,
    };
    Some(Note::new("few-players", message))
}
