//! The normal posterior that expectation propagation's sites make: its mean, and what the cells need of its covariance.

use pairfit_numeric::cholesky::Layout;

use super::Component;
use crate::Model;
use crate::design::Role;
use crate::solve::{Information, Marginals, Solver, layout_within};

const MOST_CELLS: usize = 1_000_000;
/// There may be more cells where the players have fewer contests each than this, and Laplace's method is poor.
const FEW_EACH: f64 = 40.0;
const MOST_SPARSE_CELLS: usize = 5_000_000;
/// A factor serves up to this cost, that of about 2,200 players who all could have met.
const FACTOR_COST: f64 = 4e9;
/// Where belief propagation can stand in, it does so beyond this cost, that of about 900 such players.
const CHEAP_FACTOR_COST: f64 = 3e8;
/// The accuracy of an iterative solve. Each sweep starts from the last, so the errors do not last.
const STEP_ACCURACY: f64 = 1e-2;

pub(super) enum Posterior<'a> {
    /// By a factor in this layout, exactly.
    Factored(&'a Layout),
    /// The mean by iteration, and the variances by belief propagation from the last ones.
    Believed(Solver, Vec<f64>),
}

impl<'a> Posterior<'a> {
    /// The way that suits a model, if any is affordable.
    pub fn new(model: &'a Model<'_>, components: &[Component]) -> Option<Self> {
        let design = &model.coding.design;
        let is_one_each = |role: &Role| matches!(role, Role::Abilities | Role::PlayerEffects);
        let contests = &model.frame.contests;
        let sparse = 2.0 * contests.total() < FEW_EACH * contests.players.len() as f64;
        let believable = design.cells <= if sparse { MOST_SPARSE_CELLS } else { MOST_CELLS }
            && components.iter().filter(|c| !c.multiplies()).flat_map(|c| &c.roles).all(is_one_each);
        let cost = if believable { CHEAP_FACTOR_COST } else { FACTOR_COST };
        let layout = (design.cells <= MOST_CELLS).then(|| layout_within(design, cost)).flatten();
        layout.map(Self::Factored).or(believable.then(|| Self::Believed(Solver::new(design), Vec::new())))
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Factored(_))
    }

    /// Solves with the information, unless it is not positive definite.
    pub fn solve(&mut self, information: &Information<'_>, side: &[f64]) -> Option<Vec<f64>> {
        match self {
            Self::Factored(layout) => Solver::Direct(layout.clone()).solve(information, side, 0.0),
            Self::Believed(solver, _) => solver.solve(information, side, STEP_ACCURACY),
        }
    }

    /// The same, with the marginals to about the given accuracy.
    pub fn solve_with_marginals(
        &mut self,
        information: &Information<'_>,
        mut side: Vec<f64>,
        accuracy: f64,
    ) -> Option<(Vec<f64>, Marginals)> {
        match self {
            Self::Factored(layout) => {
                let factor = information.factorise(layout)?;
                factor.solve(&mut side);
                let inverse = information.invert(&factor);
                let marginals = Marginals {
                    variances: (0..side.len()).map(|j| inverse[layout.place(j, j)]).collect(),
                    of_cells: information.design.propagate(|i, j| inverse[layout.place(i, j)]),
                    ln_determinant: factor.ln_determinant(),
                };
                Some((side, marginals))
            }
            Self::Believed(solver, variances) => {
                let marginals = information.beliefs(variances, accuracy);
                variances.clone_from(&marginals.variances);
                Some((solver.solve(information, &side, STEP_ACCURACY)?, marginals))
            }
        }
    }
}
