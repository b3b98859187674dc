//! The model that outcomes are drawn from: a fitted one, stated parameters, or both.

use std::collections::BTreeMap;

use pairfit_contests::wording::{list, nearest};
use pairfit_contests::{Error, Frame, Result};
use pairfit_model::design::{Block, Role};
use pairfit_model::family::Link;
use pairfit_model::fitted::{Fitted, Matched, Origin};
use pairfit_model::likelihood::Likelihood;
use pairfit_model::replicates::Random;
use pairfit_model::simulate::Outcomes;
use pairfit_model::{Structure, Ties, specify};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::setup::{Point, SIZES, Setup};
use crate::Spec;

pub(super) struct Truth<'a> {
    model: Option<&'a Fitted>,
    stated: BTreeMap<&'a str, f64>,
    fresh_effects: bool,
    link: Link,
    pub ties: Option<Ties>,
    pub levels: usize,
}

/// One tournament.
pub(super) struct Drawn {
    /// `counts[level][cell]`.
    pub counts: Vec<Vec<f64>>,
    /// Each coefficient and parameter, named and scaled as a fit reports it.
    pub values: BTreeMap<String, f64>,
    /// The players' abilities, from an arbitrary origin.
    pub abilities: Vec<f64>,
}

/// The name of the standard deviation that a block's parameters may be drawn with.
fn spread_name(block: &Block) -> Option<String> {
    let name = block.role.spread_name(&block.name);
    (block.role.is_in_player() || block.role.is_random() || block.role == Role::JudgeDiscrimination)
        .then(|| format!("sd[{name}]"))
}

impl<'a> Truth<'a> {
    /// Without a fitted model, the tie model is the one whose parameters are stated.
    pub fn new(
        model: Option<&'a Fitted>,
        setup: &Setup,
        spec: &Spec,
        point: &'a Point,
        fresh_effects: bool,
    ) -> Result<Self> {
        let stated: BTreeMap<&str, f64> = point
            .iter()
            .map(|(name, value)| (&**name, *value))
            .filter(|(name, _)| !SIZES.contains(name))
            .collect();
        let mut previous = 0.0;
        let thresholds = (1..=12).map_while(|k| stated.get(&*format!("threshold[{k}]")));
        let ordered =
            thresholds.clone().all(|&threshold| threshold > std::mem::replace(&mut previous, threshold));
        let range = |(&name, &value): (&&'a str, &f64)| match name {
            "sigma2" if !(0.0..0.5).contains(&value) => Some((name, "at least 0 and below 0.5")),
            "tie_max" | "tie_mode" if value <= 0.0 || value >= 1.0 => Some((name, "between 0 and 1")),
            "nu" | "tie_scale" if value <= 0.0 => Some((name, "positive")),
            _ if name.starts_with("sd[") && value < 0.0 => Some((name, "at least 0")),
            _ if name.starts_with("threshold[") && !ordered => {
                Some((name, "positive, and each threshold larger than the last"))
            }
            _ => (value.abs() > 1e100).then_some((name, "of a size that can be computed with")),
        };
        if let Some((name, range)) = stated.iter().find_map(range) {
            return Err(Error::usage(format!("{name} must be {range}")));
        }
        if let Some(fitted) = model {
            return Ok(Self {
                model,
                stated,
                fresh_effects,
                link: fitted.link,
                ties: fitted.ties,
                levels: fitted.credit.len(),
            });
        }
        let kinds = [
            ("nu", Ties::Davidson),
            ("threshold[1]", Ties::Threshold),
            ("tie_mode", Ties::Generalized),
            ("tie_max", Ties::TwoParameter),
        ];
        let (link, ties) = (
            spec.structure().link,
            kinds.into_iter().find(|(name, _)| stated.contains_key(name)).map(|kind| kind.1),
        );
        Structure { link, ties, tie_credit: None }.check()?;
        let least = if ties.is_some() { 2 * thresholds.count().max(1) + 1 } else { 2 };
        if setup
            .grades
            .is_some_and(|grades| grades != least && (grades != least + 1 || ties != Some(Ties::Threshold)))
        {
            return Err(Error::usage("--grades does not fit the thresholds")
                .help("k thresholds give 2k + 1 grades, or 2k + 2 with a cut at zero"));
        }
        if let Some(asked) = spec.ties.filter(|asked| asked.is_modelled() && ties.is_none()) {
            return Err(Error::usage(format!("--ties {asked} needs its parameters")).help(
                "set nu; or threshold[1]; or tie_max and tie_scale, with tie_mode for the generalised model",
            ));
        }
        Ok(Self { model, stated, fresh_effects, link, ties, levels: setup.grades.unwrap_or(least) })
    }

    /// The design of a frame, with whatever the fitted model says of it.
    fn design(&self, frame: &Frame) -> Result<Matched> {
        let Some(model) = self.model else {
            let (coding, family) = specify(frame, self.link, self.ties, self.levels)?;
            let order = coding.scale.len();
            return Ok(Matched {
                coding,
                family,
                origins: vec![Origin::Unknown; order],
                theta: vec![0.0; order],
            });
        };
        model.matched(frame)
    }

    /// Draws the effects, and then the outcomes. A `strict` draw refuses a stated name that the frame has no use for.
    pub fn draw(&self, frame: &Frame, strict: bool, rng: &mut Random) -> Result<Drawn> {
        let Matched { coding, family, origins, mut theta } = self.design(frame)?;
        let (mut values, mut missing, mut ties) = (BTreeMap::new(), Vec::new(), 0);
        let spreads = self.model.iter().flat_map(|model| &model.spreads);
        values.extend(spreads.map(|spread| (format!("sd[{}]", spread.name), spread.sd)));
        values.insert("sigma2".to_owned(), self.model.and_then(|model| model.sigma2).unwrap_or(0.0));
        let mut used = vec!["sigma2".to_owned()];
        for block in &coding.blocks {
            let spread = spread_name(block);
            let stated_sd = spread.as_deref().and_then(|name| self.stated.get(name)).copied();
            let sd = stated_sd.or(spread
                .as_ref()
                .and_then(|name| values.get(name))
                .copied()
                .filter(|_| self.fresh_effects));
            for j in block.parameters.clone() {
                let label = block.label(frame, j);
                let name = if block.names.is_empty() { format!("player[{label}]") } else { label.to_owned() };
                let (scale, is_tie) = (coding.scale[j], block.role.is_tie_parameter());
                theta[j] = match (self.stated.get(&*name), sd, origins[j]) {
                    (Some(&value), ..) => {
                        if is_tie {
                            family.unnatural(ties, value)
                        } else {
                            value * scale
                        }
                    }
                    (None, Some(sd), _) | (None, None, Origin::Unseen(sd)) => {
                        sd * rng.sample::<f64, _>(StandardNormal)
                    }
                    (None, None, Origin::Fitted(..)) => theta[j],
                    (None, None, Origin::Unknown) => {
                        missing
                            .push(spread.clone().filter(|_| block.role.is_random()).unwrap_or(name.clone()));
                        0.0
                    }
                };
                if is_tie || (block.role.is_coefficient() && sd.is_none()) {
                    values.insert(
                        name.clone(),
                        if is_tie { family.natural(ties, theta[j]).0 } else { theta[j] / scale },
                    );
                }
                ties += usize::from(is_tie);
                used.extend(
                    (strict && (self.stated.contains_key(&*name) || used.len() < 100)).then_some(name),
                );
            }
            used.extend(spread);
        }
        if let Some(name) = self.stated.keys().find(|name| strict && !used.iter().any(|used| used == *name)) {
            let help = nearest(name, used.iter().map(String::as_str))
                .map(|nearest| format!("did you mean {nearest}?"));
            return Err(Error::usage(format!(
                "--set names `{name}`, which is not a parameter of this model"
            ))
            .help(help.unwrap_or(format!("its parameters are {}", list(used.iter().rev())))));
        }
        if !missing.is_empty() {
            missing.dedup();
            return Err(Error::usage(format!("the simulation needs a value for {}", list(missing)))
                .help("pass --set NAME=VALUE for each; --set 'sd[player]=1' draws the players' abilities"));
        }
        values.extend(self.stated.iter().map(|(name, value)| (name.to_string(), *value)));
        let likelihood = Likelihood { design: &coding.design, family: &*family, counts: &[], monitor: &() };
        let counts = Outcomes::new(&likelihood, &theta, &frame.contests, values["sigma2"]).draw(rng);
        Ok(Drawn { counts, values, abilities: coding.abilities.predict(&theta).column(0) })
    }
}
