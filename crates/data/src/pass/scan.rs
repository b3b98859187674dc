//! The streaming pass over a table: blocks are read, filtered and parsed in parallel, and consumed in order.
//!
//! Threads look spellings up in a dictionary that is frozen for the length of a wave, and set aside the few
//! that it lacks. Those are added between waves, in the order of the file. While one wave is parsed the last
//! is consumed, so memory holds two waves of values, and no result depends on the number of threads.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use pairfit_contests::{Monitor, Result};
use rayon::prelude::*;

use super::convert::{self, PENDING};
use super::filter::{Filter, Verdict, Verdicts};
use crate::table::field::Field;
use crate::table::group::Group;
use crate::table::sheet::Sheet;
use crate::table::{Block, Blocks};
use crate::text::intern::Interner;
use crate::text::words::{Value, Words};

/// The blocks in each wave. The first waves are short, since most of their spellings are new.
const WAVES: [usize; 5] = [1, 2, 4, 8, 16];

/// A column to read, and how.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Slot {
    pub column: usize,
    /// Ids are words even where they look like numbers, or like missing values.
    pub is_id: bool,
}

impl Slot {
    pub fn id(column: usize) -> Self {
        Self { column, is_id: true }
    }

    pub fn value(column: usize) -> Self {
        Self { column, is_id: false }
    }

    /// A variable is read as ids if its column is among `ids`, or is declared to hold categories.
    pub fn variable(sheet: &Sheet, column: usize, ids: &[usize]) -> Self {
        Self { column, is_id: ids.contains(&column) || sheet.levels.contains_key(&column) }
    }
}

/// The rows of one block that passed the filter.
#[derive(Default)]
pub(crate) struct Batch {
    pub lines: Vec<u64>,
    /// The values of each slot.
    pub columns: Vec<Vec<Value>>,
    /// Spellings that the dictionary lacked, numbered on from its end.
    unknown: Interner<u8>,
    /// The slot and row of each value that is such a spelling.
    unresolved: Vec<(u32, u32)>,
    /// Whether any value is missing.
    pub has_gaps: bool,
    /// How many rows the block had.
    pub total: u64,
    pub filtered: u64,
    /// The line and the empty column of each row that the filter could not judge.
    pub unjudged: Vec<(u64, usize)>,
    /// As for a [`Group`].
    pub swallowing: Vec<u64>,
}

impl Batch {
    /// Each slot's value in a row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Value> {
        self.columns.iter().map(move |column| column[row])
    }
}

/// What to take from a table.
pub(crate) struct Scan<'a> {
    pub sheet: &'a Sheet,
    pub slots: &'a [Slot],
    pub filter: Option<&'a Filter>,
    pub monitor: &'a dyn Monitor,
}

impl Scan<'_> {
    pub fn run(
        &self,
        blocks: Blocks,
        words: &mut Words,
        mut consume: impl FnMut(&Batch, &Words) -> Result<()> + Send,
    ) -> Result<()> {
        let filtered = self.filter.iter().flat_map(|filter| &filter.slots);
        let columns =
            Vec::from_iter(BTreeSet::from_iter(self.slots.iter().chain(filtered).map(|slot| slot.column)));
        // Declared levels are looked up once, and not in every row.
        let levels = Vec::from_iter(self.slots.iter().map(|slot| {
            let declared = self.sheet.levels.get(&slot.column).filter(|_| slot.is_id).into_iter().flatten();
            Vec::from_iter(declared.map(|level| words.add(level.as_bytes()).value(true)))
        }));
        let is_small = blocks.is_single();
        let blocks = Mutex::new(blocks.stream(&columns).enumerate());
        // The thread that reads a block parses it, while it is in that core's cache.
        let parse_next = |words: &Words| {
            let (position, block) = blocks.lock().unwrap_or_else(PoisonError::into_inner).next()?;
            Some((position, block.and_then(|block| self.parse(&block, &columns, &levels, words))))
        };
        let mut waves = || {
            let mut ready = Vec::new();
            for size in WAVES.into_iter().chain(std::iter::repeat(WAVES[WAVES.len() - 1])) {
                self.monitor.check()?;
                let frozen = &*words;
                let mut consume = || ready.drain(..).try_for_each(|batch| consume(&batch, frozen));
                let (consumed, mut parsed): (_, Vec<_>) = match is_small {
                    true => (consume(), Vec::from_iter(parse_next(frozen))),
                    false => rayon::join(consume, || {
                        (0..size).into_par_iter().with_max_len(1).filter_map(|_| parse_next(frozen)).collect()
                    }),
                };
                consumed?;
                if parsed.is_empty() {
                    break;
                }
                parsed.sort_by_key(|(position, _)| *position);
                let known = words.len();
                for (_, batch) in parsed {
                    ready.push(self.resolve(batch?, words, known));
                }
            }
            Ok(())
        };
        // Small tables never start the thread pool, and others stay within it, so that no thread has to be woken.
        if is_small { waves() } else { rayon::scope(|_| waves()) }
    }

    fn parse(&self, block: &Block, columns: &[usize], levels: &[Vec<Value>], words: &Words) -> Result<Batch> {
        let mut batch = Batch {
            lines: Vec::with_capacity(block.size()),
            columns: self.slots.iter().map(|_| Vec::with_capacity(block.size())).collect(),
            ..Batch::default()
        };
        let mut verdicts = Verdicts::default();
        block.groups(self.sheet, columns, &mut |group| {
            self.filter(group, &mut verdicts, &mut batch)?;
            if group.lines.is_empty() { Ok(()) } else { self.take(group, levels, words, &mut batch) }
        })?;
        Ok(batch)
    }

    /// Counts the rows of a group, and removes those that do not pass the filter.
    fn filter(&self, group: &mut Group, verdicts: &mut Verdicts, batch: &mut Batch) -> Result<()> {
        batch.total += group.lines.len() as u64;
        batch.swallowing.append(&mut group.swallowing);
        let Some(filter) = self.filter else { return Ok(()) };
        group.retain(|row| {
            let verdict = filter.recall(self.sheet, row, verdicts)?;
            match verdict {
                Verdict::Exclude => batch.filtered += 1,
                Verdict::Missing(column) => batch.unjudged.push((row.line(), column)),
                Verdict::Keep => {}
            }
            Ok(matches!(verdict, Verdict::Keep))
        })
    }

    /// Adds the rows of a group to the batch.
    fn take(&self, group: &Group, levels: &[Vec<Value>], words: &Words, batch: &mut Batch) -> Result<()> {
        let start = batch.lines.len();
        batch.lines.extend(&group.lines);
        for (position, (&slot, values)) in self.slots.iter().zip(&mut batch.columns).enumerate() {
            values.resize(batch.lines.len(), PENDING);
            let values = &mut values[start..];
            let done = match slot.is_id {
                true => convert::ids(group, slot.column, &levels[position], words, values),
                false => convert::numbers(group, slot.column, self.sheet.notation(slot.column), values),
            };
            if done {
                continue;
            }
            for (index, value) in values.iter_mut().enumerate().filter(|(_, value)| **value == PENDING) {
                let found = self.value(group.row(index).field(slot.column), slot, words, &mut batch.unknown);
                *value = found.ok_or_else(|| self.sheet.undecodable(group.lines[index], slot.column))?;
                batch.has_gaps |= *value == Value::MISSING;
                if value.number().is_none() && value.word() >= words.len() {
                    batch.unresolved.push((position as u32, (start + index) as u32));
                }
            }
        }
        Ok(())
    }

    /// The value of any field, unless it is not UTF-8.
    #[inline]
    fn value(&self, field: Field, slot: Slot, words: &Words, unknown: &mut Interner<u8>) -> Option<Value> {
        let mut digits = itoa::Buffer::new();
        let bytes = field.bytes(&mut digits);
        if !slot.is_id
            && let Some(number) = self.sheet.notation(slot.column).number(&bytes)
        {
            return Some(Value::from_number(number));
        }
        if let Some(spelling) = words.find(&bytes) {
            return Some(spelling.value(slot.is_id));
        }
        let seen = unknown.len();
        let code = unknown.intern(&bytes);
        (code < seen || str::from_utf8(&bytes).is_ok()).then_some(Value::from_word(words.len() + code))
    }

    /// Adds the spellings that were set aside when the dictionary had `known` entries.
    fn resolve(&self, mut batch: Batch, words: &mut Words, known: usize) -> Batch {
        let unknown = std::mem::take(&mut batch.unknown);
        let spellings: Vec<_> = (0..unknown.len()).map(|code| words.add(unknown.get(code))).collect();
        for (slot, row) in std::mem::take(&mut batch.unresolved) {
            let value = &mut batch.columns[slot as usize][row as usize];
            *value = spellings[value.word() - known].value(self.slots[slot as usize].is_id);
            batch.has_gaps |= *value == Value::MISSING;
        }
        batch
    }
}
