//! Saved models: one versioned JSON file, which `docs/model-file.md` describes.

mod file;
mod study;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use pairfit_contests::{Error, Result};
use pairfit_data::{Encoding, Source, Table};
use pairfit_model::fitted::Fitted;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use file::write_atomically;

use crate::fit::intervals::{Interval, interval};
use crate::{Ability, Data, Fit, Parts, Spec, Summary};

const FORMAT: &str = "pairfit-model";
const VERSION: u64 = 1;

/// What a fit keeps in order to answer later questions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub spec: Spec,
    pub encoding: Encoding,
    /// The columns of the players table that the formulas use.
    pub players: Option<Table>,
    /// The same, of the judges table.
    pub judges: Option<Table>,
    pub model: Fitted,
}

impl Memory {
    /// The same data, with the fit's own tables where it has none.
    pub fn complete(&self, data: &Data) -> Data {
        let own = |table: &Option<Table>| table.clone().map(|table| Source::Table(Arc::new(table)));
        let players = data.players.clone().or_else(|| own(&self.players));
        Data { players, judges: data.judges.clone().or_else(|| own(&self.judges)), ..data.clone() }
    }
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: Cow<'a, str>,
    version: u64,
    /// Of the text of the content.
    crc32: Option<u32>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Serialize, Deserialize)]
struct Content<'a> {
    /// Without its abilities.
    fit: Summary,
    abilities: Vec<Line>,
    memory: Cow<'a, Memory>,
}

/// An ability without the names of its fields, and without an interval that its standard error gives. Those would
/// double the size of a large file.
#[derive(Serialize, Deserialize)]
struct Line(
    String,
    f64,
    [Option<f64>; 2],
    usize,
    [Option<usize>; 4],
    usize,
    Option<Parts>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Interval>,
);

impl Line {
    fn new(row: &Ability, with_interval: bool) -> Self {
        let ranks = [row.rank_lower, row.rank_upper, row.joint_rank_lower, row.joint_rank_upper];
        let errors = [row.se, row.quasi_se];
        Self(
            row.player.clone(),
            row.ability,
            errors,
            row.rank,
            ranks,
            row.group,
            row.parts,
            with_interval.then_some((row.lower, row.upper)),
        )
    }

    fn ability(self, multiplier: f64) -> Ability {
        let Self(player, ability, [se, quasi_se], rank, ranks, group, parts, ends) = self;
        let (lower, upper) = ends.unwrap_or(interval(ability, se, multiplier));
        let [rank_lower, rank_upper, joint_rank_lower, joint_rank_upper] = ranks;
        Ability {
            player,
            ability,
            se,
            lower,
            upper,
            quasi_se,
            rank,
            rank_lower,
            rank_upper,
            joint_rank_lower,
            joint_rank_upper,
            group,
            parts,
        }
    }
}

impl Fit {
    /// The model as the bytes of its file.
    ///
    /// # Errors
    /// If it cannot be written as JSON.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let fit = Summary { abilities: Vec::new(), ..(*self.summary).clone() };
        let content = Content {
            fit,
            abilities: self
                .abilities
                .iter()
                .map(|row| Line::new(row, self.memory.model.steadier.is_some()))
                .collect(),
            memory: Cow::Borrowed(&self.memory),
        };
        let bytes = serde_json::value::to_raw_value(&content).and_then(|content| {
            let crc32 = Some(crc32fast::hash(content.get().as_bytes()));
            serde_json::to_vec(&Envelope {
                format: FORMAT.into(),
                version: VERSION,
                crc32,
                content: Some(&content),
            })
        });
        bytes.map_err(|error| Error::data(format!("cannot save the model: {error}")))
    }

    /// The model in some bytes.
    ///
    /// # Errors
    /// If they are not a model, are damaged, or are from a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes, "the saved model")
    }

    /// Writes the model to a file, which is replaced whole or not at all.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("lizards.json");
    /// use pairfit::{Data, Fit, Spec};
    ///
    /// let fit = pairfit::fit(&Data::file("../../data/flatlizards.csv"), &Spec::default())?;
    /// fit.save(&path)?;
    /// assert_eq!(Fit::load(&path)?.abilities, fit.abilities);
    /// # Ok::<(), pairfit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a model from a file.
    ///
    /// # Errors
    /// If the file cannot be read, and as for [`Fit::from_bytes`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let bytes = std::fs::read(path).map_err(|error| {
            Error::data(format!("cannot read {name}: {error}")).help("give a file that fit --save wrote")
        })?;
        Self::parse(&bytes, &name)
    }

    fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let damaged = |how: &dyn std::fmt::Display| {
            Error::data(format!("{name} is damaged: {how}"))
                .help("copy it again, or fit the model again with --save")
        };
        let foreign = || {
            Error::data(format!("{name} is not a saved pairfit model"))
                .help("give a file that fit --save wrote; the output of --format json is not one")
        };
        let envelope = match serde_json::from_slice::<Envelope<'_>>(bytes) {
            Ok(envelope) if envelope.format == FORMAT => envelope,
            Err(error) if String::from_utf8_lossy(&bytes[..bytes.len().min(60)]).contains(FORMAT) => {
                return Err(damaged(&error));
            }
            _ => return Err(foreign()),
        };
        if envelope.version > VERSION {
            return Err(Error::data(format!(
                "{name} has format version {}, and this pairfit reads up to version {VERSION}",
                envelope.version
            ))
            .help("it was saved by a newer pairfit: upgrade, or fit the model again"));
        }
        let text = envelope.content.ok_or_else(|| damaged(&"it has no content"))?.get();
        if envelope.crc32.is_some_and(|crc32| crc32 != crc32fast::hash(text.as_bytes())) {
            return Err(damaged(&"it has changed since it was saved"));
        }
        let content: Content<'_> = serde_json::from_str(text).map_err(|error| damaged(&error))?;
        let (summary, memory) = (content.fit, content.memory.into_owned());
        let paired = summary.independence.iter().all(|other| {
            other.coefficients.len() == summary.coefficients.len()
                && other.parameters.len() == summary.parameters.len()
        });
        if !(memory.model.is_sound()
            && memory.spec.check().is_ok()
            && paired
            && summary.level == memory.spec.level)
        {
            return Err(damaged(&"its parts do not agree"));
        }
        let multiplier = memory.model.references.players.multiplier(summary.level);
        let abilities = content.abilities.into_iter().map(|line| line.ability(multiplier)).collect();
        Ok(Self { summary: Arc::new(Summary { abilities, ..summary }), memory: Arc::new(memory) })
    }
}
