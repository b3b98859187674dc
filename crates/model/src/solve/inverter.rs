//! Solves with an information matrix, and the parts of its inverse that the cells need.

use pairfit_numeric::cholesky::Layout;

use super::{Information, Marginals, Solver};

/// The accuracy of an iterative solve. Each step corrects the last, so the errors do not last.
const STEP_ACCURACY: f64 = 1e-2;

pub(crate) enum Inverter<'a> {
    /// By a factor in this layout, exactly.
    Factored(&'a Layout),
    /// Solves by iteration, and the variances by belief propagation from the last ones.
    Believed(Solver, Vec<f64>),
}

impl Inverter<'_> {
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
