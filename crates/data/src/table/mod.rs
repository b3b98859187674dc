//! Where tables come from, and the one form in which the rest of the crate sees them: blocks of rows of
//! fields.

mod bytes;
mod delimited;
pub(crate) mod field;
mod file;
pub(crate) mod formats;
pub(crate) mod group;
mod marks;
pub(crate) mod memory;
pub(crate) mod sheet;
pub(crate) mod source;

use std::ops::Range;
use std::sync::Arc;

use pairfit_contests::{Error, Monitor, Result};

use self::group::{Group, Row};
use self::memory::Table;
use self::sheet::Sheet;
pub use self::source::Source;
use crate::text::date::DayOrder;

/// The blocks from which a table's layout and conventions are learnt.
pub(crate) const HEAD: usize = 16;
const BLOCK_ROWS: usize = 16_384;

/// Some consecutive rows, which one thread parses.
pub(crate) enum Block {
    Delimited(delimited::Chunk),
    Rows(Arc<Table>, Range<usize>),
    Arrow(formats::arrow::Arrays),
    Json(formats::json::Records),
}

impl Block {
    /// About how many rows there are.
    pub fn size(&self) -> usize {
        match self {
            Self::Delimited(chunk) => chunk.lines.min(4 * BLOCK_ROWS),
            Self::Rows(_, rows) => rows.len(),
            Self::Arrow(arrays) => arrays.rows,
            Self::Json(records) => records.spans.len(),
        }
    }

    /// Visits the rows a group at a time. Only the fields of `columns` are sure to be filled.
    pub fn groups(
        &self,
        sheet: &Sheet,
        columns: &[usize],
        visit: &mut dyn FnMut(&mut Group) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Delimited(chunk) => chunk.groups(sheet, visit),
            Self::Rows(table, rows) => {
                let mut group = Group::new(sheet);
                group.divide(rows.clone()).try_for_each(|rows| {
                    group.reset(&rows, 0);
                    for &column in columns {
                        table.columns[column].1.fill(rows.clone(), group.column_mut(column));
                    }
                    visit(&mut group)
                })
            }
            Self::Arrow(arrays) => arrays.groups(sheet, columns, visit),
            Self::Json(records) => records.groups(sheet, visit),
        }
    }

    /// The same, a row at a time.
    pub fn rows(
        &self,
        sheet: &Sheet,
        columns: &[usize],
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        self.groups(sheet, columns, &mut |group| group.rows().try_for_each(&mut visit))
    }
}

pub(crate) type BlockStream = Box<dyn Iterator<Item = Result<Block>> + Send>;

/// The blocks of an open source.
pub(crate) enum Blocks {
    /// They can be read once, so the first few are held to be looked at.
    Once(Vec<Block>, BlockStream),
    /// Any columns can be read, any number of times.
    Parquet(Arc<formats::parquet::Parts>),
}

impl Blocks {
    fn once(stream: impl Iterator<Item = Result<Block>> + Send + 'static) -> Result<Self> {
        let mut stream = stream.fuse();
        Ok(Self::Once(stream.by_ref().take(HEAD).collect::<Result<_>>()?, Box::new(stream)))
    }

    /// Whether there is known to be one block at most.
    pub fn is_single(&self) -> bool {
        matches!(self, Self::Once(head, _) if head.len() <= 1)
    }

    /// Shows `look` up to [`HEAD`] of the first blocks, with at least these columns.
    pub fn head<T>(
        &self,
        columns: &[usize],
        most: usize,
        look: impl FnOnce(&[Block]) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Once(head, _) => look(&head[..most.min(head.len())]),
            Self::Parquet(parts) => {
                look(&Arc::clone(parts).blocks(columns).take(most).collect::<Result<Vec<_>>>()?)
            }
        }
    }

    /// Every block, with at least these columns, as far as the first error.
    pub fn stream(self, columns: &[usize]) -> BlockStream {
        let blocks = match self {
            Self::Once(head, rest) => Box::new(head.into_iter().map(Ok).chain(rest)),
            Self::Parquet(parts) => parts.blocks(columns),
        };
        let (mut blocks, mut failed) = (blocks.fuse(), false);
        Box::new(std::iter::from_fn(move || {
            if failed { None } else { blocks.next().inspect(|block| failed = block.is_err()) }
        }))
    }
}

/// How to open a source.
#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    /// The sheet of a workbook.
    pub tab: Option<&'a str>,
    /// Says whether the first of some rows is known to be the header.
    pub is_header: &'a dyn Fn(&[Vec<String>]) -> bool,
    pub monitor: &'a dyn Monitor,
}

impl<'a> Opening<'a> {
    /// For a table of which nothing is known.
    pub fn plain(monitor: &'a dyn Monitor) -> Self {
        Self { tab: None, is_header: &|_| false, monitor }
    }
}

/// An open source.
pub(crate) struct Input {
    pub sheet: Sheet,
    pub blocks: Blocks,
}

impl Input {
    pub fn open(source: &Source, opening: Opening) -> Result<Self> {
        match source {
            Source::Path(path) => file::open(path, opening),
            Source::Spool(spool) => file::open_stream(spool.bytes(), None, opening),
            Source::Table(table) => {
                let (table, rows, sheet) = (Arc::clone(table), table.rows(), table.sheet()?);
                let block = move |row| Ok(Block::Rows(Arc::clone(&table), row..rows.min(row + BLOCK_ROWS)));
                let blocks = Blocks::once((0..rows).step_by(BLOCK_ROWS).map(block))?;
                Ok(Self { sheet, blocks }.with_decimal_marks(b','))
            }
            Source::Arrow(source) => source.open(),
        }
    }

    /// Shows `visit` the rows of the first few blocks, until it says no. A fault in them is left for the scan
    /// to report.
    pub fn sample(&self, columns: &[usize], blocks: usize, mut visit: impl FnMut(Row) -> bool) {
        let mut more = |row: Row| visit(row).then_some(()).ok_or_else(|| Error::data("enough"));
        let _ = self.blocks.head(columns, blocks, |blocks| {
            blocks.iter().try_for_each(|block| block.rows(&self.sheet, columns, &mut more))
        });
    }

    /// Settles whether the day or the month comes first, if the dates in these columns show it.
    pub fn learn_day_order(&mut self, columns: &[usize]) {
        let mut order = None;
        self.sample(columns, HEAD, |row| {
            order = columns.iter().find_map(|&column| DayOrder::shown_by(&row.field(column).text()?));
            order.is_none()
        });
        self.sheet.day_order = order;
    }
}
