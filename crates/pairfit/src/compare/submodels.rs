//! The models that some of a formula's terms make, all on the same rows.

use pairfit_contests::{Frame, Monitor, Result, Term};
use pairfit_model::Model;
use pairfit_model::design::Role;
use pairfit_model::estimator::{Method, Plan, estimate};
use pairfit_model::fitted::Fitted;
use rayon::prelude::*;

use crate::data::Quiet;
use crate::fit::analysis::Analysis;
use crate::{Spec, Ties};

/// What can be left out of a model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Piece<'a> {
    /// A term of the formula of ability (0), discrimination (1) or ties (2).
    Term(usize, &'a Term),
    /// A random effect.
    Effect(usize),
}

/// Which pieces a model has.
pub(super) type Choice = Vec<bool>;

pub(super) struct Submodels<'a> {
    frame: &'a Frame,
    spec: Spec,
    monitor: &'a dyn Monitor,
    pub pieces: Vec<Piece<'a>>,
}

impl<'a> Submodels<'a> {
    pub fn new(frame: &'a Frame, spec: &Spec, monitor: &'a dyn Monitor) -> Result<Self> {
        let formulas = [&frame.terms, &frame.discrimination, &frame.tie_terms].into_iter().enumerate();
        let terms =
            formulas.flat_map(|(which, terms)| terms.iter().map(move |term| Piece::Term(which, term)));
        let pieces = terms.chain((0..frame.random_effects.len()).map(Piece::Effect)).collect();
        // If the whole model needs a remedy, the others get it too, so that their likelihoods are of one kind.
        let (model, mut spec) = (Model::new(frame, spec.structure(), monitor)?, spec.clone());
        let planned = Plan::new(&model, &spec.choices(None))?.method;
        if model.has(Role::is_in_player)
            && (planned == Method::Shrunk || model.has(|role| role == Role::TieShape))
        {
            let used =
                if spec.method.is_none() { estimate(&model, &spec.choices(None))?.method } else { planned };
            spec.method =
                Some(used).filter(|&used| used == Method::Shrunk || used != planned).or(spec.method);
        }
        Ok(Self { frame, spec, monitor, pieces })
    }

    pub fn name(&self, k: usize) -> String {
        match self.pieces[k] {
            Piece::Term(which, term) => {
                ["", "discrimination:", "tie:"][which].to_owned() + &self.frame.term_name(term)
            }
            Piece::Effect(k) => format!("(1 | {})", self.frame.random_effects[k].name),
        }
    }

    /// Whether piece `a` is part of the interaction `b`.
    pub fn is_margin(&self, a: usize, b: usize) -> bool {
        matches!((self.pieces[a], self.pieces[b]), (Piece::Term(one, margin), Piece::Term(other, term))
            if a != b && one == other && margin.variables.iter().all(|v| term.variables.contains(v)))
    }

    /// Whether a piece can be added or dropped without leaving an interaction short of a margin.
    pub fn can_toggle(&self, choice: &[bool], k: usize) -> bool {
        let blocks = |other: usize| {
            if choice[k] {
                choice[other] && self.is_margin(k, other)
            } else {
                !choice[other] && self.is_margin(other, k)
            }
        };
        !(0..choice.len()).any(blocks)
    }

    /// Fits some models, on threads.
    pub fn fit<T: Send>(
        &self,
        choices: &[Choice],
        keep: impl Fn(Fitted) -> T + Sync,
    ) -> Result<Vec<Result<T>>> {
        self.monitor.stage("Fitting models", Some(choices.len() as u64));
        let one = |choice: &Choice| {
            let fitted = self.monitor.check().and_then(|()| self.fit_one(choice)).map(&keep);
            self.monitor.step();
            fitted
        };
        let fits = choices.par_iter().map(one).collect();
        self.monitor.check().map(|()| fits)
    }

    fn fit_one(&self, choice: &[bool]) -> Result<Fitted> {
        let (mut terms, mut effects): ([Vec<Term>; 3], _) = (Default::default(), Vec::new());
        for (piece, _) in self.pieces.iter().zip(choice).filter(|(_, chosen)| **chosen) {
            match *piece {
                Piece::Term(which, term) => terms[which].push(term.clone()),
                Piece::Effect(k) => effects.push(self.frame.random_effects[k].clone()),
            }
        }
        let (frame, quiet, mut spec) =
            (self.frame.with_terms(terms, effects), Quiet(self.monitor), self.spec.clone());
        // Without an advantage, the peak of ties has nowhere to move.
        let mut variables = frame.terms.iter().flat_map(|term| &term.variables);
        if spec.ties == Some(Ties::Generalized) && !variables.any(|&v| frame.variables[v].name == "first") {
            spec.ties = Some(Ties::TwoParameter);
        }
        let model = Model::new(&frame, spec.structure(), &quiet)?;
        let shrinkable = model.has(|role| role.is_in_player() || role == Role::PlayerEffects);
        spec.prior_sd = spec.prior_sd.filter(|_| shrinkable);
        spec.method = spec.method.filter(|method| match method {
            Method::Shrunk => shrinkable,
            Method::Ep | Method::Laplace | Method::Pql => model.has(Role::is_random),
            _ => true,
        });
        Ok(Analysis::new(&model, &spec, None)?.fitted()?.0)
    }
}

/// A choice with one piece added or dropped.
pub(super) fn toggled(choice: &[bool], k: usize) -> Choice {
    choice.iter().enumerate().map(|(other, &chosen)| chosen != (other == k)).collect()
}
