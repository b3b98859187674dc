//! One damped Newton loop, and the linear algebra under it.

mod beliefs;
mod coarse;
mod information;
mod inverter;
mod newton;
mod penalty;
mod solver;

pub(crate) use beliefs::Marginals;
pub(crate) use coarse::Coarse;
pub use information::Information;
pub(crate) use inverter::Inverter;
pub use newton::{Optimum, maximise};
pub(crate) use newton::{climb, is_no_convergence, no_convergence, relative_size, step_excess};
pub use penalty::Penalty;
pub use solver::Solver;
pub(crate) use solver::{direct_layout, layout_within};
