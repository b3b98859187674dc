//! The vocabulary that pairfit's crates share.
//!
//! Readers produce a [`Frame`]: the [`Contests`] and the values of the formula's variables. Models consume it.
//! Both speak to the user through [`Note`] and [`Error`], and neither knows the other.

mod contests;
mod error;
mod frame;
pub mod memory;
mod monitor;
mod note;
mod subset;
mod twins;
pub mod wording;

pub use contests::{Contests, RowPattern};
pub use error::{Error, ErrorKind, Excerpt, Result};
pub use frame::{Frame, Grouping, RandomEffect, Scoped, Term, Values, Variable};
pub use monitor::Monitor;
pub use note::Note;
