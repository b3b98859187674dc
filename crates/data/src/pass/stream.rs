//! Each row of the contests table in turn: counted in a cell, or left out for a reason.

use std::ops::Range;

use pairfit_contests::Result;
use pairfit_contests::wording::count;

use super::lookup::Lookup;
use super::notes::{Omissions, Reason};
use super::origin::Origin;
use super::plan::{Plan, Scoring};
use super::scan::Batch;
use super::tally::{Entries, Entry, LOSS, Score, TIE, Tally, WIN};
use crate::layout::outcome::Decoded;
use crate::memory;
use crate::read::Purpose;
use crate::table::group::GROUP;
use crate::table::sheet::Sheet;
use crate::text::words::{Value, Words};

const NO_RESULT: Score = Score::Many([(LOSS, 0.0); 3]);

/// The level of a contest with these scores.
#[inline]
fn by_scores(one: f64, two: f64) -> usize {
    usize::from(one >= two) + usize::from(one > two)
}

pub(crate) struct Stream<'a> {
    pub sheet: &'a Sheet,
    pub plan: Plan<'a>,
    /// The judges table, if a formula uses it, and the judge's slot.
    pub judges: Option<(&'a Lookup, usize)>,
    pub purpose: Purpose,
    pub tally: Tally,
    pub omissions: Omissions,
    /// For fixtures, each cell's position among the rows and its number of contests.
    pub schedule: Vec<(usize, f64)>,
}

impl Stream<'_> {
    pub fn consume(&mut self, batch: &Batch, words: &Words) -> Result<()> {
        self.omissions.swallowing.extend(&batch.swallowing);
        for &(line, column) in &batch.unjudged {
            self.omissions.add(Reason::Missing(column), line);
        }
        let (mut entries, mut values) = (Entries::default(), Vec::new());
        let simple = self.purpose == Purpose::Fit && self.plan.weight.is_none() && self.judges.is_none();
        for start in (0..batch.lines.len()).step_by(GROUP) {
            let (mut row, end) = (start, batch.lines.len().min(start + GROUP));
            let mut gaps = [false; GROUP];
            for column in batch.columns[..self.plan.variables.end].iter().filter(|_| batch.has_gaps) {
                for (gap, &value) in gaps.iter_mut().zip(&column[start..end]) {
                    *gap |= value == Value::MISSING;
                }
            }
            entries.clear();
            while row < end {
                if simple {
                    row += self.familiar(batch, row..end, &gaps[row - start..], &mut entries);
                }
                if row < end {
                    values.clear();
                    values.extend(batch.row(row));
                    if let Some(reason) = self.row(row, batch.lines[row], &values, words, &mut entries)? {
                        self.omissions.add(reason, batch.lines[row]);
                    }
                    row += 1;
                }
            }
            self.tally.count(batch, &entries, words.len());
        }
        self.omissions.rows += batch.total;
        self.omissions.filtered += batch.filtered;
        memory::check(
            (self.tally.bytes() + words.bytes) as u64,
            || format!("the first {} of {}", count(self.tally.cells(), "distinct contest"), self.sheet.name),
            "rows are added up if they agree in every column used, so round or leave out the variables, judges \
             and clusters that tell them apart, or choose fewer rows with --where",
        )
    }

    /// Enters rows for as long as they are one contest, have no `gaps` and bring no new outcome, as nearly all
    /// do. Says how many they were.
    #[inline(never)]
    fn familiar(&self, batch: &Batch, rows: Range<usize>, gaps: &[bool], entries: &mut Entries) -> usize {
        let column = |slot: usize| batch.columns[slot][rows.clone()].iter().copied();
        let players = column(0)
            .zip(column(1))
            .zip(gaps)
            .map(|((one, two), gap)| (one != two && !gap).then_some([one, two]));
        match &self.plan.scoring {
            Scoring::Won => entries.extend(rows.start, players.map(|players| players.and(Some(WIN)))),
            Scoring::Outcome(decoder) => {
                let bin = |(players, outcome): (Option<_>, _)| match decoder.recall(outcome, players?)? {
                    Decoded::Bin(bin) => Some(bin),
                    _ => None,
                };
                entries.extend(rows.start, players.zip(column(2)).map(bin))
            }
            Scoring::Scores => {
                let bin = |(players, (one, two)): (Option<_>, (Value, Value))| {
                    players.and(Some(by_scores(one.number()?, two.number()?)))
                };
                entries.extend(rows.start, players.zip(column(2).zip(column(3))).map(bin))
            }
            Scoring::Unplayed | Scoring::Counts(_) => 0,
        }
    }

    /// A row's weight, and its result unless that is coded.
    #[inline(always)]
    fn result(&self, line: u64, values: &[Value], words: &Words) -> Result<Found> {
        let Plan { slots, scoring, weight, .. } = &self.plan;
        let origin = |slot: usize| Origin { sheet: self.sheet, line, column: slots[slot].column };
        let weight = match *weight {
            None => 1.0,
            Some(slot) => match origin(slot).count(values[slot], words)? {
                None => return Ok(Found::Blank(slot)),
                Some(0.0) => return Ok(Found::Nothing),
                Some(weight) => weight,
            },
        };
        let score = match scoring {
            Scoring::Counts(levels) => {
                let mut counts = [LOSS, TIE, WIN].map(|level| (level, 0.0));
                for (slot, &level) in (2..).zip(levels) {
                    let Some(count) = origin(slot).count(values[slot], words)? else {
                        return Ok(Found::Blank(slot));
                    };
                    counts[level].1 += count;
                }
                if counts.iter().all(|&(_, count)| count * weight == 0.0) {
                    return Ok(Found::Nothing);
                }
                Score::Many(counts)
            }
            Scoring::Scores => {
                match [origin(2).number(values[2], words)?, origin(3).number(values[3], words)?] {
                    [Some(one), Some(two)] => Score::One(by_scores(one, two)),
                    [one, _] => return Ok(Found::Blank(2 + usize::from(one.is_some()))),
                }
            }
            Scoring::Unplayed | Scoring::Won | Scoring::Outcome(_) => Score::One(WIN),
        };
        Ok(Found::Contests(score, weight))
    }

    /// Adds a row to those to be counted, or says why it is left out. A row of no contests is neither.
    #[inline(never)]
    fn row(
        &mut self,
        row: usize,
        line: u64,
        values: &[Value],
        words: &Words,
        entries: &mut Entries,
    ) -> Result<Option<Reason>> {
        let (found, predicts) = (self.result(line, values, words)?, self.purpose == Purpose::Predict);
        let Plan { slots, scoring, variables, .. } = &mut self.plan;
        let missing = |slot: usize| Ok(Some(Reason::Missing(slots[slot].column)));
        let (mut score, weight) = match found {
            Found::Contests(score, weight) => (score, weight),
            _ if predicts => (NO_RESULT, 1.0),
            Found::Blank(slot) => return missing(slot),
            Found::Nothing => return Ok(None),
        };
        let (players, is_blank) = ([values[0], values[1]], |&slot: &usize| values[slot] == Value::MISSING);
        if let Some(slot) = (0..2).find(is_blank).or_else(|| variables.clone().find(is_blank)) {
            return missing(slot);
        }
        if players[0] == players[1] {
            return Ok(Some(Reason::AgainstItself(players[0].word())));
        }
        if let Some((judges, slot)) = self.judges {
            let row = judges.find(values[slot]).ok_or_else(|| {
                let mut error = judges.absent("judge", &values[slot..=slot], words);
                error.message += &format!(", who is in {}", self.sheet.row(line));
                error
            })?;
            if let Some(column) = judges.gaps(row).next() {
                return Ok(Some(Reason::JudgeLacks(column)));
            }
        }

        // Outcomes come last, so that only the rows in use decide what the codes mean.
        let mut may_be_trials = false;
        if let (Scoring::Outcome(decoder), Score::One(_)) = (scoring, score) {
            score = match decoder.decode(values[2], players, line, words)? {
                Decoded::Missing if predicts => NO_RESULT,
                Decoded::Missing => return missing(2),
                Decoded::Bin(bin) => Score::One(bin),
                Decoded::Share(share, [loss, win]) => {
                    Score::Many([(loss, 1.0 - share), (win, share), (win, 0.0)])
                }
            };
            may_be_trials = weight != 1.0 && decoder.may_be_shares();
        }
        if self.purpose != Purpose::Fit {
            let size: f64 = score.parts().iter().map(|part| part.1).sum();
            let position = self.omissions.rows as usize + row;
            self.schedule.push((position, if size > 0.0 { weight * size } else { weight }));
        }
        entries.push(row, Entry { score, weight, may_be_trials });
        Ok(None)
    }
}

/// What a row's weight, counts and scores say.
enum Found {
    Contests(Score, f64),
    /// This slot is empty.
    Blank(usize),
    /// The weight or the counts are zero.
    Nothing,
}
