//! How sure a fit is, and how well it fits.

mod abilities;
mod covariance;
mod deviance;
mod drift;
mod leagues;
mod modes;
mod pivot;
mod quasi;
mod ranks;
mod reference;
pub mod robust;
mod rows;
mod sampled;
pub mod shared_player;
mod stored;

pub use abilities::{Abilities, Loadings};
pub use covariance::Covariance;
pub use deviance::Deviance;
pub use drift::Drift;
pub use pivot::{Pivot, crowding, pivots};
pub use quasi::QuasiError;
pub use ranks::{RankSet, Ranks};
pub use reference::{Reference, References, chi_squared_tail};
pub use rows::Rows;
pub use stored::Stored;
