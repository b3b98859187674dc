//! The graph of who met whom.

use std::sync::Arc;

use pairfit_contests::Contests;

/// Lists of numbers, one for each player, end to end.
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Adjacency {
    /// Gathers the (player, item) pairs that `pairs` passes to its argument, in order. It is called twice.
    pub fn new(players: usize, pairs: impl Fn(&mut dyn FnMut(u32, u32))) -> Self {
        let mut starts = vec![0; players + 2];
        pairs(&mut |player, _| starts[player as usize + 2] += 1);
        (2..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut items = vec![0; starts[players + 1]];
        pairs(&mut |player, item| {
            items[starts[player as usize + 1]] = item;
            starts[player as usize + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn players(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, player: usize) -> &[u32] {
        &self.items[self.starts[player]..self.starts[player + 1]]
    }
}

/// Disjoint sets, as the parent of each member. A set's root is its least member.
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(members: usize) -> Self {
        Self((0..members as u32).collect())
    }

    fn root(&mut self, mut i: u32) -> u32 {
        while self.0[i as usize] != i {
            self.0[i as usize] = self.0[self.0[i as usize] as usize];
            i = self.0[i as usize];
        }
        i
    }

    /// Joins two members' sets, and says whether they were apart.
    pub fn join(&mut self, i: u32, j: u32) -> bool {
        let (a, b) = (self.root(i), self.root(j));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// The number of each member's set, and how many there are.
    pub fn numbered(self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (self.0, 0);
        for i in 0..numbers.len() {
            let parent = numbers[i] as usize;
            numbers[i] = if parent == i { count } else { numbers[parent] };
            count += u32::from(parent == i);
        }
        (numbers, count as usize)
    }
}

/// A spanning forest: one tree for each group of players who are linked by contests.
#[derive(Debug)]
pub struct Forest {
    /// The group of each player; group 0 is the largest.
    pub group: Vec<u32>,
    /// The players in each group.
    pub sizes: Vec<usize>,
    /// Each player but the roots, parents first, with the cell that joins it to its parent.
    descent: Vec<(u32, u32)>,
}

impl Forest {
    /// The forest of some contests.
    pub fn new(contests: &Contests) -> Self {
        let n = contests.players.len();
        let (mut sets, mut edges) = (Sets::new(n), Vec::with_capacity(n));
        for (cell, (&i, &j)) in contests.player1.iter().zip(&contests.player2).enumerate() {
            if sets.join(i, j) {
                edges.push(cell);
            }
            if edges.len() + 1 == n {
                break;
            }
        }
        let ends = |cell: usize| [contests.player1[cell], contests.player2[cell]];
        let tree = Adjacency::new(n, |add| {
            edges.iter().for_each(|&cell| ends(cell).into_iter().for_each(|i| add(i, cell as u32)))
        });

        let (mut group, mut descent) = (vec![u32::MAX; n], Vec::with_capacity(n));
        // Each group's size and first name, which order the groups whatever the order of the rows.
        let mut found: Vec<(usize, &str)> = Vec::new();
        for start in 0..n {
            if group[start] != u32::MAX {
                continue;
            }
            let (mut stack, mut size, mut name) = (vec![start], 0, contests.players[start].as_str());
            group[start] = found.len() as u32;
            while let Some(i) = stack.pop() {
                (size, name) = (size + 1, name.min(&contests.players[i]));
                for &cell in tree.of(i) {
                    let [a, b] = ends(cell as usize);
                    let child = (a ^ b) as usize ^ i;
                    if group[child] == u32::MAX {
                        group[child] = group[i];
                        descent.push((child as u32, cell));
                        stack.push(child);
                    }
                }
            }
            found.push((size, name));
        }
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_unstable_by_key(|&g| (std::cmp::Reverse(found[g].0), found[g].1));
        let mut rank = vec![0; found.len()];
        order.iter().zip(0..).for_each(|(&g, k)| rank[g] = k);
        group.iter_mut().for_each(|g| *g = rank[*g as usize]);
        Self { group, sizes: order.iter().map(|&g| found[g].0).collect(), descent }
    }

    /// Subtracts from each cell's x the difference of the abilities that match x on the forest.
    pub(crate) fn remove_abilities(&self, [first, second]: &[Arc<[u32]>; 2], x: &mut [f64]) {
        let mut ability = vec![0.0; self.group.len()];
        for &(child, cell) in &self.descent {
            let (i, j, x) = (first[cell as usize], second[cell as usize], x[cell as usize]);
            ability[child as usize] =
                if child == i { ability[j as usize] + x } else { ability[i as usize] - x };
        }
        for ((x, &i), &j) in x.iter_mut().zip(&first[..]).zip(&second[..]) {
            *x -= ability[i as usize] - ability[j as usize];
        }
    }

    /// The transpose of [`Forest::remove_abilities`].
    pub(crate) fn remove_abilities_transposed(&self, [first, second]: &[Arc<[u32]>; 2], x: &mut [f64]) {
        let mut flow = vec![0.0; self.group.len()];
        for ((x, &i), &j) in x.iter().zip(&first[..]).zip(&second[..]) {
            flow[i as usize] += x;
            flow[j as usize] -= x;
        }
        for &(child, cell) in self.descent.iter().rev() {
            let (i, j, carried) = (first[cell as usize], second[cell as usize], flow[child as usize]);
            x[cell as usize] -= if child == i { carried } else { -carried };
            flow[(i ^ j ^ child) as usize] += carried;
        }
    }
}

/// The mean of one number for each player, group by group.
pub(crate) fn group_means(groups: &[u32], sizes: &[usize], values: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; sizes.len()];
    groups.iter().zip(values).for_each(|(&g, value)| sums[g as usize] += value);
    sums.iter().zip(sizes).map(|(sum, &size)| sum / size.max(1) as f64).collect()
}

/// Whether a search from some player soon reaches a frontier too wide to factorise, while most links still lead to
/// new players. Leagues, chains and contemporaries keep it narrow; a hub cannot widen it alone, since each player has a
/// quota; and a graph with few more links than players is nearly a tree.
pub(crate) fn expands([first, second]: [&[u32]; 2], players: usize) -> bool {
    const WIDE: usize = 12_000;
    const QUOTA: u8 = 30;
    let from = |start: usize| {
        // The round in which each player was reached, and the links that it has followed.
        let (mut round, mut followed) = (vec![0u8; players], vec![0u8; players]);
        round[first[start] as usize] = 1;
        for current in 1..25 {
            let (mut links, mut new) = (0, 0);
            for (&i, &j) in first.iter().zip(second) {
                let (i, j) = (i as usize, j as usize);
                let (i, j) = if round[j] == current { (j, i) } else { (i, j) };
                if round[i] == current && followed[i] < QUOTA {
                    (followed[i], links) = (followed[i] + 1, links + 1);
                    if round[j] == 0 {
                        (round[j], new) = (current + 1, new + 1);
                    }
                    if new == WIDE {
                        return links < 4 * WIDE;
                    }
                }
            }
            if new == 0 || (current > 2 && new * 16 < links) {
                break;
            }
        }
        false
    };
    first.len() > players + 5 * WIDE && (1..4).any(|quarter| from(quarter * first.len() / 4))
}

/// The strong component of each player, where `next` lists the players that each points to (Tarjan, 1972).
pub(crate) fn strong_components(next: &Adjacency) -> Vec<u32> {
    const UNSET: u32 = u32::MAX;
    let n = next.players();
    // `low` is 0 before a player is reached, and UNSET once it has its component.
    let (mut low, mut component) = (vec![0u32; n], vec![UNSET; n]);
    let (mut open, mut path, mut reached) = (Vec::new(), Vec::new(), 0);
    for start in 0..n {
        let mut enter = (low[start] == 0).then_some(start);
        loop {
            if let Some(i) = enter.take() {
                reached += 1;
                low[i] = reached;
                open.push(i);
                path.push((i, reached, next.of(i)));
            }
            let Some((i, number, rest)) = path.last_mut() else { break };
            while let Some(&j) = rest.first().filter(|&&j| low[j as usize] != 0) {
                low[*i] = low[*i].min(low[j as usize]);
                *rest = &rest[1..];
            }
            enter = rest.first().map(|&j| j as usize);
            if enter.is_none() {
                if low[*i] == *number {
                    let members = open.iter().rposition(|j| j == i).unwrap_or(0);
                    open.drain(members..).for_each(|j| (low[j], component[j]) = (UNSET, *i as u32));
                }
                path.pop();
            }
        }
    }
    component
}
