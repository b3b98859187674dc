//! Cells that no model can tell apart.

use foldhash::HashMap;

use crate::{Frame, Scoped, Values};

impl Frame {
    /// The frame with each set of twins, the cells that no model can tell apart, in one cell. That has the first
    /// one's judge, and no cluster.
    pub fn pooled(&self) -> Self {
        let mut counts = self.contests.counts.clone();
        self.pool(&mut counts);
        Self { clusters: None, ..self.subset(&counts) }
    }

    /// Moves each cell's counts to its first twin.
    pub fn pool(&self, counts: &mut [Vec<f64>]) {
        let last = counts.len() - 1;
        for (cell, (twin, mirrored)) in
            self.twins().into_iter().enumerate().filter(|(r, (twin, _))| r != twin)
        {
            for q in 0..=last {
                counts[if mirrored { last - q } else { q }][twin] += std::mem::take(&mut counts[q][cell]);
            }
        }
    }

    /// For each cell, the first cell that no model can tell from it, and whether that has its sides the other way
    /// round. Cells can be twins because their players are swapped, or because only their judges differ.
    fn twins(&self) -> Vec<(usize, bool)> {
        let contests = &self.contests;
        let mut seen: HashMap<Vec<u64>, (usize, bool)> = HashMap::default();
        let twin = |cell: usize| {
            let swapped = contests.player1[cell] > contests.player2[cell];
            let mut key = Vec::new();
            for side in [usize::from(swapped), usize::from(!swapped)] {
                let bits = |values: &Scoped<f64>| (values.at(contests, cell, side) + 0.0).to_bits();
                key.push(u64::from([&contests.player1, &contests.player2][side][cell]));
                key.extend(self.offsets.iter().map(bits));
                for variable in &self.variables {
                    match &variable.values {
                        Values::Player => {}
                        Values::Numeric(columns) => key.extend(columns.iter().map(bits)),
                        Values::Factor { codes, .. } => key.push(u64::from(codes.at(contests, cell, side))),
                    }
                }
            }
            key.extend(
                self.random_effects
                    .iter()
                    .flat_map(|effect| &effect.within)
                    .map(|groups| u64::from(groups.of_cell[cell])),
            );
            let &mut (first, first_swapped) = seen.entry(key).or_insert((cell, swapped));
            (first, swapped != first_swapped)
        };
        (0..contests.cells()).map(twin).collect()
    }
}
