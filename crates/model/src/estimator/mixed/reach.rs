//! The sizes up to which expectation propagation is used.

use super::Component;
use crate::Model;
use crate::design::Role;
use crate::solve::{Inverter, Solver, layout_within};

const MOST_CELLS: usize = 1_000_000;
/// There may be more cells where the players have fewer contests each than this, and Laplace's method is poor.
const FEW_EACH: f64 = 40.0;
const MOST_SPARSE_CELLS: usize = 5_000_000;
/// A factor serves up to this cost, that of about 2,200 players who all could have met.
const FACTOR_COST: f64 = 4e9;
/// Where belief propagation can stand in, it does so beyond this cost, that of about 900 such players.
const CHEAP_FACTOR_COST: f64 = 3e8;

/// The way to the posterior's variances that suits a model, if any is affordable.
pub(super) fn inverter<'a>(model: &'a Model<'_>, components: &[Component]) -> Option<Inverter<'a>> {
    let design = &model.coding.design;
    let is_one_each = |role: &Role| matches!(role, Role::Abilities | Role::PlayerEffects);
    let contests = &model.frame.contests;
    let sparse = 2.0 * contests.total() < FEW_EACH * contests.players.len() as f64;
    let believable = design.cells <= if sparse { MOST_SPARSE_CELLS } else { MOST_CELLS }
        && components.iter().filter(|c| !c.multiplies()).flat_map(|c| &c.roles).all(is_one_each);
    let cost = if believable { CHEAP_FACTOR_COST } else { FACTOR_COST };
    let layout = (design.cells <= MOST_CELLS).then(|| layout_within(design, cost)).flatten();
    layout.map(Inverter::Factored).or(believable.then(|| Inverter::Believed(Solver::new(design), Vec::new())))
}
