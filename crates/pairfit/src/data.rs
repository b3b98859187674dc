//! The tables to read, and the monitor that follows the work on them.

use std::path::PathBuf;
use std::sync::Arc;

use pairfit_contests::{Monitor, Result};
use pairfit_data::{Column, Dataset, Request, Source, Table};

use crate::{Se, Spec, Ties};

/// The tables to read.
#[derive(Clone)]
pub struct Data {
    /// The contests.
    pub contests: Source,
    /// The players' covariates, joined on the first column.
    pub players: Option<Source>,
    /// The judges' covariates, joined on the first column.
    pub judges: Option<Source>,
    /// Told of progress, and asked whether to stop.
    pub monitor: Arc<dyn Monitor + Send>,
}

impl Data {
    /// Contests alone.
    pub fn new(contests: Source) -> Self {
        Self { contests, players: None, judges: None, monitor: Arc::new(()) }
    }

    /// Contests in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::Path(path.into()))
    }

    /// Checks the options and reads the contests, with a cell for each row if asked.
    pub(crate) fn read(&self, spec: &Spec, keep_rows: bool) -> Result<Dataset> {
        spec.check()?;
        self.monitor.stage("Reading", None);
        // The shares of one row are not separate contests, so resampling needs the rows themselves.
        let resampled = matches!(spec.se(), Some(Se::Robust | Se::Bootstrap)) && spec.data.cluster.is_none();
        let data = if resampled && !keep_rows { &self.rereadable()? } else { self };
        let read = |keep_rows| pairfit_data::read(&Request { keep_rows, ..data.request(spec) });
        let mut dataset = read(keep_rows)?;
        if resampled && !keep_rows && dataset.frame.contests.holds_shares() {
            dataset = read(true)?;
        }
        self.monitor.stage("Fitting", None);
        Ok(dataset)
    }

    /// The same tables, to be read any number of times.
    pub(crate) fn rereadable(&self) -> Result<Self> {
        let (players, judges) = (rereadable(&self.players)?, rereadable(&self.judges)?);
        Ok(Self {
            contests: self.contests.rereadable()?,
            players,
            judges,
            monitor: Arc::clone(&self.monitor),
        })
    }

    pub(crate) fn request<'a>(&'a self, spec: &'a Spec) -> Request<'a> {
        Request {
            contests: &self.contests,
            players: self.players.as_ref(),
            judges: self.judges.as_ref(),
            spec: &spec.data,
            formula: &spec.formula,
            discrimination: spec.discrimination.as_deref(),
            tie_formula: spec.tie_formula.as_deref(),
            keep_rows: false,
            monitor: &*self.monitor,
            reference: &spec.reference,
            drop_ties: spec.ties == Some(Ties::Drop),
        }
    }
}

/// A table, if there is one, to be read any number of times.
pub(crate) fn rereadable(table: &Option<Source>) -> Result<Option<Source>> {
    table.as_ref().map(Source::rereadable).transpose()
}

/// A table that the library has made up, under the name that messages call it.
pub(crate) fn in_memory(name: &str, columns: Vec<(String, Column)>) -> Source {
    Source::Table(Arc::new(Table { name: name.to_owned(), columns }))
}

/// A monitor that passes on only the question whether to stop, for the many fits within one task.
pub(crate) struct Quiet<'a>(pub &'a dyn Monitor);

impl Monitor for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
