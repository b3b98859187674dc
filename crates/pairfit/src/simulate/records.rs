//! One simulated tournament, fitted and held to the truth.

use pairfit_contests::{Error, Frame, Result};
use pairfit_model::design::Role;
use pairfit_model::estimator::Method;
use pairfit_model::inference::{Loadings, Ranks};
use pairfit_model::{Model, Ties};

use super::truth::Drawn;
use crate::data::Quiet;
use crate::fit::analysis::Analysis;
use crate::fit::intervals::{holding, interval};
use crate::fit::ranked;
use crate::{Coefficient, Parameter, Spec, StudyOptions};

/// What one fit made of one quantity at one level: its truth, error, squared error, standard error, and whether it
/// was covered and told from zero. Those that have no meaning are NaN.
type Record = ((String, Option<&'static str>, usize), [f64; 6]);

/// Fits one tournament, and holds every estimate to the truth.
pub(super) fn refit(
    schedule: &Frame,
    mut drawn: Drawn,
    spec: &Spec,
    StudyOptions { level: levels, omit_effects, .. }: &StudyOptions,
    monitor: &Quiet<'_>,
) -> Result<(Method, Vec<Record>)> {
    if spec.ties == Some(Ties::Drop) && drawn.counts.len() == 3 {
        drawn.counts.remove(1);
    }
    let mut frame = schedule.subset(&drawn.counts);
    frame.random_effects.retain(|_| !omit_effects);
    if frame.contests.cells() == 0 {
        return Err(Error::data("every contest is a tie"));
    }
    let model = Model::new(&frame, spec.structure(), monitor)?;
    let (analysis, mut records) =
        (Analysis::new(&model, spec, None)?.with_intervals(spec, None)?, Vec::new());
    for (k, &level) in levels.iter().enumerate() {
        let spec = Spec { level, ..spec.clone() };
        let own = (
            spec.dependence.then_some("dependence"),
            (analysis.coefficients(&spec), analysis.parameters(level)),
        );
        let fits =
            analysis.independence(&spec).map(|fit| (Some("independence"), fit)).into_iter().chain([own]);
        for (fit, (coefficients, parameters)) in fits {
            let of_coefficient =
                |row: Coefficient| (row.term, row.estimate, row.se, row.lower.zip(row.upper), true);
            let of_parameter =
                |row: Parameter| (row.name, row.estimate, row.se, row.lower.zip(row.upper), false);
            for (term, estimate, se, interval, tested) in
                coefficients.into_iter().map(of_coefficient).chain(parameters.into_iter().map(of_parameter))
            {
                let Some(&truth) = drawn.values.get(&term) else { continue };
                let holds = |value: f64| {
                    interval.map_or(f64::NAN, |(lower, upper)| f64::from(lower <= value && value <= upper))
                };
                let power = if tested { 1.0 - holds(0.0) } else { f64::NAN };
                let error = estimate - truth;
                records.push((
                    (term, fit, k),
                    [truth, error, error * error, se.unwrap_or(f64::NAN), holds(truth), power],
                ));
            }
        }
    }
    if frame.contests.players.len() == drawn.abilities.len() {
        records.extend(players(&analysis, &drawn.abilities, levels)?);
    }
    Ok((analysis.estimate.method, records))
}

/// The records of abilities and rank sets, as means over the players, if they have parameters of their own.
fn players(analysis: &Analysis<'_>, truth: &[f64], levels: &[f64]) -> Result<Vec<Record>> {
    let own = analysis.model.has(|role| matches!(role, Role::Abilities | Role::PlayerEffects));
    let (loadings, covariance) =
        (Loadings::new(analysis.model).filter(|_| own), analysis.uncertainty.covariance.as_deref());
    let Some((loadings, covariance)) = loadings.zip(covariance) else { return Ok(Vec::new()) };
    let (theta, reference, n) = (analysis.theta(), analysis.uncertainty.references.players, truth.len());
    let (abilities, origins, groups) =
        (loadings.centred(theta, Some(covariance))?, loadings.means(truth), &loadings.groups);
    let error = |i: usize| abilities.values[i] - (truth[i] - origins[groups[i] as usize]);
    let se = |i: usize| abilities.variances.as_ref().map_or(f64::NAN, |variances| variances[i].sqrt());
    let steadier = analysis
        .steadier
        .as_ref()
        .map(|(covariance, other)| loadings.centred(&other.optimum.theta, Some(covariance)))
        .transpose()?;
    let centres = steadier.as_ref().unwrap_or(&abilities);
    let mean = |of: &dyn Fn(usize) -> f64| (0..n).map(of).sum::<f64>() / n as f64;
    let mut sorted: Vec<(u32, f64)> =
        groups.iter().copied().zip(truth.iter().map(|ability| -ability)).collect();
    sorted.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let rank = |i: usize| {
        1 + sorted.partition_point(|&other| other < (groups[i], -truth[i]))
            - sorted.partition_point(|other| other.0 < groups[i])
    };

    let mut records = Vec::new();
    for (k, &level) in levels.iter().enumerate() {
        let sets = |centred, covariance| {
            Ranks::new(&loadings, centred, (covariance, theta.len()), (reference, level), false)
        };
        let mut ranks = sets(&abilities, covariance)?;
        if let Some((covariance, _)) = &analysis.steadier {
            ranks.borrow_sets(sets(centres, covariance)?, ranked(groups, &abilities.values));
        }
        let sets = ranks.sets;
        let holds = |i: usize, kind: usize| (sets[i][kind][0]..=sets[i][kind][1]).contains(&rank(i));
        let (multiplier, none) = (reference.multiplier(level), f64::NAN);
        let covered = mean(&|i| {
            let se = centres.variances.as_ref().map(|variances| variances[i].sqrt());
            let (lower, upper) = holding(abilities.values[i], interval(centres.values[i], se, multiplier));
            f64::from((lower..=upper).contains(&Some(abilities.values[i] - error(i))))
        });
        let numbers = [
            ("abilities", mean(&|i| error(i).powi(2)), mean(&se), covered),
            ("ranks", none, none, mean(&|i| f64::from(holds(i, 0)))),
            ("joint ranks", none, none, f64::from((0..n).all(|i| holds(i, 1)))),
        ];
        records.extend(numbers.map(|(term, squares, se, covered)| {
            ((term.to_owned(), None, k), [none, none, squares, se, covered, none])
        }));
    }
    Ok(records)
}
