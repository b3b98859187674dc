//! The ranking, with comparison intervals and rank ranges.

use pairfit_contests::wording::{count, thousands};
use pairfit_contests::{Error, Result};
use pairfit_figures::{Axis, Estimate, Intervals, Layer, Mark, Panel, Pen, Plane, Row};
use pairfit_report::{Digits, Table};

use super::{Figure, PlotOptions};
use crate::present::percent;
use crate::{Ability, Fit};

/// Up to this many players, all are named.
const ALL_NAMED: usize = 50;
/// How many are named of more.
const NAMED: usize = 30;
/// The intervals that a page's width can keep apart.
const WHISKERS: usize = 300;

/// The player's possible ranks: `3–7`.
fn rank_range(row: &Ability) -> String {
    match row.rank_lower.zip(row.rank_upper) {
        Some((best, worst)) if best == worst => thousands(best as u64),
        Some((best, worst)) => format!("{}–{}", thousands(best as u64), thousands(worst as u64)),
        None => String::new(),
    }
}

/// How many players to name in each group: the same number, from the largest groups that there is room for.
fn quotas(groups: &[&[Ability]], rows: usize) -> Vec<usize> {
    let total =
        |each: usize, groups: &[&[Ability]]| groups.iter().map(|group| group.len().min(each)).sum::<usize>();
    let all = total(usize::MAX, groups);
    // A pair who met only each other should not crowd out the main group.
    let groups = if rows >= all { groups } else { &groups[..groups.len().min(rows.div_ceil(8))] };
    let sizes: Vec<usize> = (1..=groups[0].len()).collect();
    let each = sizes.partition_point(|&each| total(each, groups) <= rows).max(1);
    groups.iter().map(|group| group.len().min(each)).collect()
}

pub(super) fn figure(fit: &Fit, options: &PlotOptions) -> Result<Figure> {
    let groups: Vec<&[Ability]> = fit.abilities.chunk_by(|a, b| a.group == b.group).collect();
    if groups.is_empty() {
        return Err(Error::model(
            "this model gives the players no abilities: none of its terms depends on the player alone",
        )
        .help("draw --figure coefficients"));
    }
    let players = fit.abilities.len();
    let quotas = quotas(&groups, options.top.unwrap_or(if players <= ALL_NAMED { players } else { NAMED }));
    // A group of two has no quasi-standard errors.
    let lacking = |group: &&[Ability]| group.iter().any(|row| row.quasi_se.is_none());
    let quasi = fit.memory.model.steadier.is_none()
        && !lacking(&groups[0])
        && groups.iter().all(|group| group.len() == 2 || !lacking(group));
    let ends = fit.abilities[0].se.map(|_| fit.memory.model.references.players.multiplier(fit.level));
    let interval = |row: &Ability| match row.quasi_se.zip(ends).filter(|_| quasi) {
        Some((se, multiplier)) => Some((row.ability - multiplier * se, row.ability + multiplier * se)),
        None => row.lower.zip(row.upper),
    };
    let (level, kind) = (percent(fit.level), if quasi { "comparison interval" } else { "interval" });
    let row = |row: &Ability| Row {
        label: row.player.clone(),
        estimates: vec![Some((Estimate { value: row.ability, interval: interval(row) }, rank_range(row)))],
    };
    let heading = |group: &[Ability], shown: usize| match (groups.len() > 1, shown < group.len()) {
        (true, true) => {
            format!("Group {}: the first {shown} of {}", group[0].group, count(group.len(), "player"))
        }
        (true, false) => format!("Group {}", group[0].group),
        (false, true) => format!("The first {shown} of {}", count(players, "player")),
        (false, false) => String::new(),
    };
    let named = |(group, &shown): (&&[Ability], &usize)| {
        (heading(group, shown), group[..shown].iter().map(row).collect())
    };
    let title = format!("Ability ({})", fit.unit());
    let panel = Intervals {
        x: Axis::new(title.clone() + &ends.map_or(String::new(), |_| format!(", with {level} {kind}s"))),
        series: vec![(String::new(), Pen::Series(0))],
        reference: None,
        aside: "Rank range".to_owned(),
        groups: groups.iter().zip(&quotas).map(named).collect(),
    };

    let mut caption = "Estimated abilities, best first.".to_owned();
    if ends.is_some() && quasi {
        caption += &format!(
            " The {level} comparison intervals come from quasi-standard errors, so any two can be set side by side: \
             players whose intervals do not overlap differ clearly, and a small overlap does not rule a difference out."
        );
        if groups[..quotas.len()].iter().any(lacking) {
            caption += " A group of two has ordinary intervals.";
        }
        if let Some([low, high]) =
            fit.quasi_error.map(|error| error.pairs).filter(|[low, high]| high.max(-low) > 0.1)
        {
            let (low, high) = (-100.0 * low, 100.0 * high);
            caption += &format!(
                " For some pairs this is rough: a difference's error can be {low:.0}% too small, or {high:.0}% too large."
            );
        }
    } else if ends.is_some() {
        let origin = fit.reference.as_deref().unwrap_or("the mean");
        caption += &format!(" The {level} intervals are for each player's difference from {origin}.");
    }
    if fit.abilities[0].rank_lower.is_some() {
        caption +=
            &format!(" Each rank range holds that player's true rank with at least {level} confidence.");
    }
    caption += &fit.caveats();
    if groups.len() > 1 {
        caption += " Players in different groups are not linked by contests, and cannot be compared.";
    }
    if quotas.len() < groups.len() {
        caption += &format!(" Not shown: {}.", count(groups.len() - quotas.len(), "smaller group"));
    }
    let rows = &fit.abilities;
    let digits = Digits::for_estimates(rows.iter().map(|row| (row.ability, row.se)));
    let table = Table::default()
        .text("player", rows.iter().map(|row| &row.player))
        .counts("group", rows.iter().map(|row| row.group))
        .counts("rank", rows.iter().map(|row| row.rank))
        .numbers("ability", digits, rows.iter().map(|row| row.ability))
        .numbers("lower", digits, rows.iter().map(|row| interval(row).map(|ends| ends.0)))
        .numbers("upper", digits, rows.iter().map(|row| interval(row).map(|ends| ends.1)))
        .counts("rank_lower", rows.iter().map(|row| row.rank_lower))
        .counts("rank_upper", rows.iter().map(|row| row.rank_upper));
    let mut figure = Figure::new("Abilities", Panel::Intervals(panel), caption, table);

    let group = groups[0];
    if options.top.is_none() && quotas[0] < group.len() {
        let step = group.len().div_ceil(WHISKERS);
        let places = || group.iter().zip((1..).map(f64::from));
        let spans = places()
            .step_by(step)
            .filter_map(|(row, x)| interval(row).map(|(lower, upper)| (x, lower, upper)));
        let which =
            if step > 1 { format!(", for one player in {}", thousands(step as u64)) } else { String::new() };
        let points = places().map(|(row, x)| (x, row.ability)).collect();
        let mut layers = vec![Layer::new(
            "Ability",
            Pen::Series(0),
            if step > 1 { Mark::Line(points) } else { Mark::Points(points) },
        )];
        if ends.is_some() {
            layers.insert(
                0,
                Layer::new(format!("{level} {kind}{which}"), Pen::Series(0), Mark::Whiskers(spans.collect())),
            );
        }
        let plane = Plane { x: Axis::whole("Rank"), y: Axis::new(title), layers, labels: Vec::new() };
        let within = if groups.len() > 1 { " of group 1" } else { "" };
        figure
            .chart
            .panels
            .push((format!("All {}{within}", count(group.len(), "player")), Panel::Plane(plane)));
    }
    Ok(figure)
}
