//! The choice of method, from what the data allow.

use pairfit_contests::wording::list;
use pairfit_contests::{Error, ErrorKind, Note, Result};

use super::causes::{Cause, evident_cause, owners, separating_terms};
use super::mixed::Component;
use super::{Choices, Method, identify};
use crate::Model;
use crate::design::Role;
use crate::existence::Separation;
use crate::likelihood::Likelihood;
use crate::solve::{Penalty, is_no_convergence};

/// The prior standard deviation, in log-odds for a typical value of its column, of a parameter that would be
/// infinite where bias reduction cannot act.
const WEAK_PRIOR_SD: f64 = 2.5;
/// The same for the logarithm of a multiplier.
const MODIFIER_PRIOR_SD: f64 = 1.5;

/// How a model is to be fitted.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The method, as it is reported.
    pub method: Method,
    /// The pins, and the priors that are known in advance.
    pub penalty: Penalty,
    /// The sets of parameters that share a normal distribution.
    pub(super) components: Vec<Component>,
    /// The own effects that need a prior.
    pub(super) own_priors: Vec<usize>,
    /// Whether the scores of parameters without a prior are adjusted for bias.
    pub(super) adjusted: bool,
    /// Whether every term has been given a prior, which leaves no further remedy for a fit that fails.
    cautious: bool,
    /// What was found and done.
    pub notes: Vec<Note>,
}

/// Refuses a method that has nothing to act on in this formula.
fn check_method(model: &Model<'_>, choices: &Choices) -> Result<()> {
    let refuse = |message: String, help: &str| Err(Error::model(message).help(help));
    let (random, shrinkable) =
        (model.has(Role::is_random), model.has(|role| role.is_in_player() || role == Role::PlayerEffects));
    match choices.method {
        Some(method @ (Method::Ml | Method::BiasReduced)) if random => refuse(
            format!("--method {method} estimates fixed effects only, and the formula has random effects"),
            "leave out --method for expectation propagation, which maximises their approximate likelihood",
        ),
        Some(method @ (Method::Ep | Method::Laplace | Method::Pql)) if !random => refuse(
            format!("--method {method} fits random effects, and the formula has none"),
            "write (1 | player) in place of player, or leave out --method",
        ),
        method if !shrinkable && (method == Some(Method::Shrunk) || choices.prior_sd.is_some()) => refuse(
            "shrinkage acts on the players' abilities, and the formula has no player term".to_owned(),
            "add player or (1 | player) to the formula, or use --method bias-reduced to keep coefficients finite",
        ),
        _ => Ok(()),
    }
}

/// The counts, less the contests of some players.
fn counts_without(model: &Model<'_>, players: &[usize]) -> Vec<Vec<f64>> {
    let (contests, mut counts) = (&model.frame.contests, model.likelihood().counts.to_vec());
    let mut absent = vec![false; contests.players.len()];
    players.iter().for_each(|&i| absent[i] = true);
    for (cell, (&i, &j)) in contests.player1.iter().zip(&contests.player2).enumerate() {
        if absent[i as usize] || absent[j as usize] {
            counts.iter_mut().for_each(|level| level[cell] = 0.0);
        }
    }
    counts
}

impl Plan {
    /// Checks whether the estimates exist, and picks the method.
    pub fn new(model: &Model<'_>, choices: &Choices) -> Result<Self> {
        choices.check()?;
        check_method(model, choices)?;
        // Free abilities could be bent to fit one judge perfectly, and that judge would then outweigh all the rest.
        let for_judges = choices.method.is_none()
            && model.has(|role| role == Role::JudgeDiscrimination)
            && model.has(Role::is_in_player);
        let shrinking = choices.method == Some(Method::Shrunk) || choices.prior_sd.is_some() || for_judges;
        Self::build(model, choices, shrinking, if shrinking { None } else { evident_cause(model) })
    }

    /// The plan, given whether shrinkage was asked for and any cause already found among the terms in `player`.
    fn build(
        model: &Model<'_>,
        choices: &Choices,
        asked_to_shrink: bool,
        found: Option<Cause>,
    ) -> Result<Self> {
        let (coding, likelihood) = (&model.coding, model.likelihood());
        let bias_reduced = choices.method == Some(Method::BiasReduced);
        let shrinking = asked_to_shrink || (found.is_some() && !bias_reduced);
        let mixed = shrinking || model.has(Role::is_random);
        let mut notes = Vec::new();
        let mut report = |cause: &Cause| match (choices.method, cause) {
            (Some(method @ Method::Ml), _) | (Some(method @ Method::Hybrid), Cause::Terms(_)) => {
                Err(cause.refusal(model, method))
            }
            _ => {
                notes.push(cause.note(model, bias_reduced, mixed));
                Ok(())
            }
        };
        found.iter().try_for_each(&mut report)?;
        let shrinks_judges = !bias_reduced && choices.method != Some(Method::Ml);
        let (mut penalty, pin_notes) = identify::pins(model, shrinking, shrinks_judges, choices.reference)?;
        let may_be_infinite =
            |role: Role| role == Role::Ties || (role.is_fixed_term() && !(shrinking && role.is_in_player()));
        let mut free: Vec<usize> =
            coding.parameters(may_be_infinite).filter(|&j| !penalty.is_pinned(j)).collect();
        let (mut own_priors, mut adjusted) = (Vec::new(), bias_reduced);

        let players =
            coding.block(Role::Abilities).filter(|_| !shrinking).map_or(0, |block| block.parameters.len());
        let others;
        let mut separation = Separation::new(likelihood, penalty.clone(), players);
        if (shrinking || found.is_none()) && separation.moving(&free)?.is_some() {
            let among = |free: &[usize], wanted: Role| -> Vec<usize> {
                free.iter()
                    .copied()
                    .filter(|&j| [wanted, Role::Ties].contains(&coding.block_of(j).role))
                    .collect()
            };
            if !shrinking && let Some(moving) = separation.moving(&among(&free, Role::PlayerInteraction))? {
                let players = owners(model, &moving);
                let cause =
                    if players.is_empty() { Cause::AbilitiesWithTies } else { Cause::Interactions(players) };
                return Self::build(model, choices, false, Some(cause));
            }
            own_priors = separation.all_moving(&among(&free, Role::OwnEffects), |j| {
                coding.block_of(j).role == Role::OwnEffects
            })?;
            free.retain(|j| !own_priors.contains(j));
            if !own_priors.is_empty() {
                report(&Cause::OwnEffects(owners(model, &own_priors)))?;
                // The prior of those effects widens as the coefficients grow, so their contests bound nothing.
                others = counts_without(model, &owners(model, &own_priors));
                separation =
                    Separation::new(Likelihood { counts: &others, ..likelihood }, penalty.clone(), players);
            }
            let culprits = separating_terms(model, &mut separation, free.clone())?;
            if !culprits.is_empty() {
                report(&Cause::Terms(culprits.iter().map(|block| block.name.clone()).collect()))?;
                if mixed {
                    let blamed = |j: usize| culprits.iter().any(|block| block.parameters.contains(&j));
                    penalty.shrink(
                        separation.all_moving(&free, blamed)?,
                        WEAK_PRIOR_SD / model.structure.link.log_odds(),
                    );
                }
                adjusted = !mixed;
            }
        }
        if bias_reduced {
            own_priors.clear();
        }
        let method = match choices.method {
            Some(method @ (Method::Pql | Method::Laplace)) => method,
            _ if model.has(Role::is_random) => Method::Ep,
            _ if shrinking || !own_priors.is_empty() => Method::Shrunk,
            _ if adjusted => Method::BiasReduced,
            _ => Method::Ml,
        };
        let components = Component::all(model, &penalty, choices, shrinking, shrinks_judges && !adjusted);
        penalty.watched = coding.parameters(Role::is_modifier).collect();
        penalty
            .watched
            .retain(|j| !components.iter().any(|component| component.parameters.binary_search(j).is_ok()));
        notes.extend(pin_notes);
        Ok(Self { method, penalty, components, own_priors, adjusted, cautious: false, notes })
    }

    /// The same plan, with a weak prior that draws the tie curve towards Davidson's.
    pub(super) fn with_shape_prior(mut self, model: &Model<'_>) -> Self {
        self.penalty.shrink(model.coding.parameters(|role| role == Role::TieShape), MODIFIER_PRIOR_SD);
        self
    }

    /// After a fit that did not settle, gives weak priors to the modifiers that were `runaways`, or else to every
    /// modifier, or else to every term. Returns the error if none of that is left to do.
    pub(super) fn restrain(
        &mut self,
        model: &Model<'_>,
        choices: &Choices,
        mut runaways: Vec<usize>,
        error: Error,
    ) -> Result<()> {
        if !is_no_convergence(&error) {
            return Err(error);
        }

        if runaways.is_empty() {
            runaways.extend(self.penalty.watched.iter().filter(|&&j| self.penalty.is_free(j)));
        }
        let names = list(runaways.iter().map(|&j| model.coding.block_of(j).label(model.frame, j)));
        if choices.method == Some(Method::Ml) {
            let message = match runaways[..] {
                [] => "the outcomes are so nearly separated that the likelihood is flat at its maximum"
                    .to_owned(),
                _ => format!("the likelihood has no clear, finite maximum in {names}"),
            };
            let error =
                Error::model(message).help("leave out --method, for finite estimates under a weak prior");
            return Err(Error { kind: ErrorKind::Separation, ..error });
        }
        if !runaways.is_empty() {
            self.penalty.shrink(runaways, MODIFIER_PRIOR_SD);
            let message = format!(
                "The likelihood has no clear, finite maximum in {names}. A weak normal prior keeps each finite; trust \
                 its direction more than its size."
            );
            self.notes.push(Note::new("weak-prior", message));
            return Ok(());
        }
        match choices.method {
            Some(Method::BiasReduced) => Err(error.help("leave out --method, or simplify the formula")),
            Some(Method::Hybrid) => Err(error),
            _ if self.cautious && model.has(Role::is_modifier) => Err(error.help(
                "even a prior does not hold the discrimination, tie formula or tie shape in place: leave it out, \
                 and check that counts and weights stand for independent contests",
            )),
            _ if self.cautious => Err(error),
            _ => Self::with_priors_throughout(model, choices).map(|plan| *self = plan),
        }
    }

    /// The plan for data whose likelihood is flat to the last digit, or whose adjusted score has no root in reach.
    fn with_priors_throughout(model: &Model<'_>, choices: &Choices) -> Result<Self> {
        let mut plan = Self::build(model, choices, model.has(Role::is_in_player), None)?;
        let (coding, weak) = (&model.coding, WEAK_PRIOR_SD / model.structure.link.log_odds());
        plan.penalty
            .shrink(coding.parameters(|role| matches!(role, Role::Covariate | Role::OwnEffects)), weak);
        plan.penalty.shrink(plan.penalty.watched.clone(), MODIFIER_PRIOR_SD);
        if matches!(plan.method, Method::Ml | Method::BiasReduced) {
            plan.method = Method::Shrunk;
            plan.components = Component::all(model, &plan.penalty, choices, false, true);
        }
        plan.notes.retain(|note| note.code.starts_with("terms-"));
        let message = "The outcomes are separated, or so nearly that the likelihood is flat. A weak normal prior keeps \
                       every coefficient finite; trust their signs more than their sizes.";
        plan.notes.push(Note::new("weak-prior", message));
        Ok(Self { own_priors: Vec::new(), adjusted: false, cautious: true, ..plan })
    }
}
