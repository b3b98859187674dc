//! The choice between dense Cholesky, sparse Cholesky and conjugate gradients, by predicted cost.
//!
//! Costs are counted in operations at the speed of dense algebra, and never timed, so the choice is repeatable.

use pairfit_numeric::cholesky::{Cholesky, Layout, Pattern};
use pairfit_numeric::{Convergence, LinearOperator, conjugate_gradients};

use super::{Coarse, Information};
use crate::design::{Design, Index};
use crate::graph::expands;
use crate::lanes::triangle;

/// The costliest factorisation that is attempted: that of about 9,000 players who all could have met.
const AFFORDABLE: f64 = 2.5e11;
/// The most numbers in a factor: 1.2 GB, and as much again for its inverse.
const LARGEST_FACTOR: usize = 150_000_000;
/// The most links, with repeats, that are searched for a sparse order. The search takes up to 50 bytes for each.
const MOST_LINKS: usize = 50_000_000;
/// Conjugate gradients need about this many products on a well-mixed schedule.
const FEW_PRODUCTS: f64 = 15.0;
/// Finding a fill-reducing order costs about as much as this many products.
const ANALYSIS: usize = 80;
/// With no factor to turn to, a solve that takes more products than this gets a coarse copy to help it.
const SLOW: usize = 60;
const MOST_ITERATIONS: usize = 20_000;

/// How Newton's equations are solved.
#[derive(Clone, Debug)]
pub enum Solver {
    /// By a factor in this layout.
    Direct(Layout),
    /// By conjugate gradients alone.
    Iterative,
    /// By conjugate gradients, until a factor is seen to be cheaper.
    Adaptive,
}

/// The cost of one product with the information.
fn product_cost(design: &Design) -> f64 {
    (design.cells * design.slots.len() + 4 * design.parameters) as f64 * 50.0
}

/// The entries of XᵀWX off the diagonal that can differ from zero, with repeats.
fn links(design: &Design) -> Vec<(u32, u32)> {
    let mut links = Vec::new();
    let mut varying = vec![false; design.parameters];
    for (s, slot) in design.slots.iter().enumerate() {
        let Index::ByCell(indices) = &slot.index else { continue };
        indices.iter().for_each(|&j| varying[j as usize] = true);
        for other in &design.slots[..s] {
            if let Index::ByCell(others) = &other.index {
                links.extend(indices.iter().copied().zip(others.iter().copied()).filter(|(i, j)| i != j));
            }
        }
    }
    let fixed =
        design.slots.iter().filter_map(|slot| if let Index::Fixed(j) = slot.index { Some(j) } else { None });
    fixed.clone().for_each(|j| varying[j as usize] = true);
    for j in fixed {
        links.extend((0..).zip(&varying).filter(|(_, used)| **used).map(|(i, _)| (i, j)));
    }
    links
}

/// [`direct_layout`], if it costs at most this much.
pub(crate) fn layout_within(design: &Design, cost: f64) -> Option<&Layout> {
    direct_layout(design).filter(|layout| layout.cost() <= cost)
}

/// The cheaper of the dense and the sparse layout, if either is affordable.
pub(crate) fn direct_layout(design: &Design) -> Option<&Layout> {
    let choose = || {
        let dense = Layout::Dense(design.parameters);
        // That the players mix too well for any factor is far quicker to see than an order is to find.
        if dense.cost() > AFFORDABLE && design.sides().is_some_and(|sides| expands(sides, design.parameters))
        {
            return None;
        }
        let worth_analysing = dense.cost() > AFFORDABLE.min(2e6 + ANALYSIS as f64 * product_cost(design));
        let factors = design.slots.iter().filter(|slot| matches!(slot.index, Index::ByCell(_))).count();
        let describable = triangle(factors.max(1) - 1) * design.cells <= MOST_LINKS;
        let sparse = (worth_analysing && describable)
            .then(|| Pattern::analyse(design.parameters, links(design)))
            .flatten();
        let sparse = sparse.map(|pattern| Layout::Sparse(pattern.into()));
        // Near full, the dense layout's simpler bookkeeping wins.
        let cheaper = sparse.filter(|sparse| 1.5 * sparse.cost() < dense.cost()).unwrap_or(dense);
        (cheaper.cost() <= AFFORDABLE && cheaper.factor_size() <= LARGEST_FACTOR).then_some(cheaper)
    };
    design.layout.get_or_init(choose).as_ref()
}

impl Solver {
    /// The solver to start with.
    pub fn new(design: &Design) -> Self {
        let budget = 2e6 + FEW_PRODUCTS * product_cost(design);
        let known = design.layout.get().is_some() || Layout::Dense(design.parameters).cost() <= budget;
        let cheap = known.then(|| layout_within(design, budget)).flatten();
        cheap.cloned().map_or(Self::Adaptive, Self::Direct)
    }

    /// Solves with the information, for a `side` that is zero at pinned parameters. An iterative solve stops at
    /// the given relative `tolerance`. Gives nothing if the information is not positive definite.
    pub fn solve(&mut self, information: &Information<'_>, side: &[f64], tolerance: f64) -> Option<Vec<f64>> {
        self.solve_keeping(information, side, tolerance, &mut None)
    }

    /// Solves with one information for any number of sides, with at most one factor.
    pub(crate) fn repeatedly(
        information: &Information<'_>,
        tolerance: f64,
    ) -> impl FnMut(&[f64]) -> Option<Vec<f64>> {
        let (mut solver, mut factor) = (Self::new(information.design), None::<Cholesky>);
        move |side| {
            let Some(factor) = &factor else {
                return solver.solve_keeping(information, side, tolerance, &mut factor);
            };
            let mut x = side.to_vec();
            factor.solve(&mut x);
            Some(x)
        }
    }

    /// [`Solver::solve`], leaving any factor that it makes in `factor`.
    pub(super) fn solve_keeping(
        &mut self,
        information: &Information<'_>,
        side: &[f64],
        tolerance: f64,
        factor: &mut Option<Cholesky>,
    ) -> Option<Vec<f64>> {
        let mut x = vec![0.0; side.len()];
        let mut iterate = |iterations| conjugate_gradients(information, side, &mut x, tolerance, iterations);
        let convergence = match &*self {
            Self::Direct(layout) => {
                let mut x = side.to_vec();
                factor.insert(information.factorise(layout)?).solve(&mut x);
                return Some(x);
            }
            Self::Iterative => {
                let design = information.design;
                match iterate(if design.coarse.get().is_some() { MOST_ITERATIONS } else { SLOW }) {
                    Convergence::OutOfIterations
                        if design.coarse.get().is_none() && !information.is_cancelled() =>
                    {
                        design.coarse.get_or_init(|| Coarse::new(design));
                        iterate(MOST_ITERATIONS)
                    }
                    convergence => convergence,
                }
            }
            Self::Adaptive => {
                // Iterate for as long as the alternative would take: first the analysis, and then the factor.
                let design = information.design;
                let worth = |layout: &Layout| (layout.cost() / product_cost(design)) as usize;
                let mut convergence = Convergence::OutOfIterations;
                if design.layout.get().is_none() {
                    convergence = iterate(ANALYSIS.min(worth(&Layout::Dense(design.parameters))));
                }
                if convergence == Convergence::OutOfIterations && !information.is_cancelled() {
                    let layout = direct_layout(design);
                    if let Some(layout) = layout {
                        convergence = iterate(worth(layout));
                    }
                    if convergence == Convergence::OutOfIterations {
                        *self = layout.cloned().map_or(Self::Iterative, Self::Direct);
                        return self.solve_keeping(information, side, tolerance, factor);
                    }
                }
                convergence
            }
        };
        matches!(convergence, Convergence::Reached(_)).then_some(x)
    }
}
