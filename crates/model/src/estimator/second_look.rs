//! Fits that settle but cannot be trusted, and what is done about them.

use pairfit_contests::{Note, Result};

use super::assortative::missed_variance;
use super::{Choices, Estimate, Method, Plan, follow};
use crate::Model;
use crate::design::Role;

/// The contests for each parameter with which the shape of the tie curve can be estimated freely.
const ENOUGH_EACH: f64 = 100.0;
const MOST_CELLS: usize = 50_000;
/// With fewer, a maximum is spurious if the logarithm of its scale, or the range of the abilities, is beyond these.
const WILD_SHAPE: f64 = 2.5;
const WILD_RANGE: f64 = 10.0;
/// Shrinkage is given up where it misses this many times the variance that it finds.
const FLATTENED: f64 = 5.0;

/// A fit with shrunk abilities and a weak prior on the shape of the tie curve, if the contests are too few to
/// estimate that shape freely. Free abilities then bend to explain single ties, and the information overstates what
/// is known of every parameter.
pub fn steadier(model: &Model<'_>, choices: &Choices, fit: &Estimate) -> Result<Option<Estimate>> {
    let is_steady = |j: usize| !fit.penalty.is_free(j);
    let suits = model.has(|role| role == Role::TieShape)
        && !model.coding.parameters(|role| matches!(role, Role::TieShape | Role::Abilities)).all(is_steady)
        && !model.has(|role| role == Role::PlayerInteraction)
        && fit.method != Method::Pql
        && choices.prior_sd.is_none();
    let few = model.frame.contests.total() < ENOUGH_EACH * fit.unpinned() as f64;
    if !suits || !few || model.coding.design.cells > MOST_CELLS {
        return Ok(None);
    }
    let choices = Choices { method: model.has(Role::is_in_player).then_some(Method::Shrunk), ..*choices };
    let fitted = follow(model, &choices, Plan::new(model, &choices)?.with_shape_prior(model));
    model.monitor.check().map(|()| fitted.ok().filter(|fit| missed_variance(model, fit).is_none()))
}

/// The [`steadier`] fit, in place of a default one that has bent to explain single ties.
pub(super) fn at_tie_shape(model: &Model<'_>, choices: &Choices, fit: Estimate) -> Result<Estimate> {
    let abilities = || model.coding.parameters(|role| role == Role::Abilities).map(|j| fit.optimum.theta[j]);
    let is_wild = |j: usize| {
        fit.optimum.theta[j] > WILD_SHAPE
            || abilities().fold(0.0, f64::max) - abilities().fold(0.0, f64::min) > WILD_RANGE
    };
    if choices.method.is_some() || !model.coding.tie_scale().is_some_and(is_wild) {
        return Ok(fit);
    }
    let Some(mut other) = steadier(model, choices, &fit)? else { return Ok(fit) };
    let message = "The likelihood is highest at an extreme tie curve or extreme abilities, which so few contests cannot \
                   show. A weak normal prior holds the shape of that curve instead, and any abilities are shrunk.";
    other.notes.insert(0, Note::new("weak-prior", message));
    Ok(other)
}

/// Bias reduction, in place of default shrinkage where players were matched by ability.
pub(super) fn at_schedule(model: &Model<'_>, choices: &Choices, mut fit: Estimate) -> Result<Estimate> {
    const FINDING: &str = "Players met opponents of about their own ability";
    let missed = missed_variance(model, &fit);
    model.monitor.check()?;
    let Some(missed) = missed else { return Ok(fit) };
    if missed > FLATTENED && choices.method.is_none() && fit.integrated.iter().all(|role| role.is_in_player())
    {
        let choices = Choices { method: Some(Method::BiasReduced), ..*choices };
        let other = Plan::new(model, &choices).and_then(|plan| follow(model, &choices, plan));
        model.monitor.check()?;
        if let Ok(mut other) = other {
            let message = format!("{FINDING}, so shrinkage, which would flatten the ranking, is not used.");
            other.notes.push(Note::new("matched-by-ability", message));
            return Ok(other);
        }
    }
    let message = format!(
        "{FINDING}. Shrunk or random abilities then understate the differences between players who are far apart in the \
         schedule. To compare those, use the term player with --method bias-reduced, or add a covariate for their level."
    );
    fit.notes.push(Note::new("matched-by-ability", message));
    Ok(fit)
}
