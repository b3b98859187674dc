//! What the Python and R packages share: one function, [`call`], from a [`Request`] to a [`Reply`].
//!
//! A binding converts its language's values to the first and from the second, and knows nothing of the commands.
//! Options have the library's names and defaults, and messages are the library's, with options spelt as keywords.

mod commands;
mod options;
mod reply;
mod threads;
mod wording;

use std::sync::Arc;

use pairfit::{Figure, Fit, Source};
use serde_json::{Map, Value};

pub use options::number;
pub use reply::{Failure, Reply};
pub use threads::call;

/// What stays in Rust between calls.
#[derive(Clone, Debug)]
pub enum Object {
    /// A fitted model.
    Fit(Fit),
    /// A figure.
    Figure(Arc<Figure>),
    /// A model as [`Fit::to_bytes`] gave it.
    Saved(Vec<u8>),
}

/// One call of the library.
#[derive(Debug)]
pub struct Request {
    /// What to do.
    pub command: String,
    /// The models or the figure to do it with.
    pub objects: Vec<Object>,
    /// The contests, the players and the judges.
    pub tables: [Option<Source>; 3],
    /// The keyword arguments.
    pub options: Map<String, Value>,
}

/// What messages call each of [`Request::tables`] when it is in memory.
pub const TABLE_NAMES: [&str; 3] = ["the contests table", "the players table", "the judges table"];
