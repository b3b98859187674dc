//! How chosen players would fare against each other.

use foldhash::HashMap;
use pairfit_contests::{Error, Note, Result};
use pairfit_model::fitted::Forecast;
use serde::Serialize;

use super::setting::Field;
use super::three_ways;
use crate::Fit;

const MOST_PLAYERS: usize = 1000;
const DEFAULT_PLAYERS: usize = 10;

/// Two players, on neutral ground.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Meeting {
    /// Player 1.
    pub player1: String,
    /// Player 2.
    pub player2: String,
    /// Player 1's chance of winning.
    pub win: f64,
    /// The chance of a tie, if the model has ties.
    pub tie: Option<f64>,
    /// Player 1's chance of losing.
    pub loss: f64,
    /// The lower end of the interval for `win`.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// Player 1's ability less player 2's, in the fit's units.
    pub difference: f64,
    /// Its standard error.
    pub se: Option<f64>,
    /// The difference over its standard error.
    pub z: Option<f64>,
    /// The two-sided p-value against no difference, for this pair alone.
    pub p: Option<f64>,
}

/// Every meeting among some players.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WinTable {
    /// The players.
    pub players: Vec<String>,
    /// Each pair that can be compared, once, with the earlier player as player 1.
    pub meetings: Vec<Meeting>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Fit {
    /// The chances and the differences between each two of some players, or of the best ten if none is named. `at`
    /// is as for [`Fit::abilities_at`].
    ///
    /// ```
    /// use pairfit::{Data, Spec};
    ///
    /// let fit = pairfit::fit(&Data::file("../../data/citations.csv"), &Spec::default())?;
    /// let table = fit.win_table(&["Biometrika".into(), "JASA".into()], &[])?;
    /// assert!(table.meetings[0].p.is_some_and(|p| p < 0.001));
    /// # Ok::<(), pairfit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a player is unknown, or no two of them can be compared.
    pub fn win_table(&self, players: &[String], at: &[String]) -> Result<WinTable> {
        if players.len() == 1 || players.len() > MOST_PLAYERS {
            return Err(Error::usage("name between 2 and 1,000 players, or none for the best ten"));
        }
        let (model, Field { places, names, loadings, mut notes }) = (&self.memory.model, self.field(at)?);
        let known: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let find = |name: &String| {
            known.get(&*pairfit_data::clean(name)).copied().ok_or_else(|| self.stranger(name))
        };
        let mut chosen = players.iter().map(find).collect::<Result<Vec<usize>>>()?;
        if chosen.is_empty() {
            let values = loadings.values(&model.theta);
            chosen = (0..names.len()).filter(|&i| loadings.groups[i] == 0).collect();
            chosen.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            chosen.truncate(DEFAULT_PLAYERS);
        }
        let all = (0..chosen.len()).flat_map(|a| (a + 1..chosen.len()).map(move |b| (a, b)));
        let all = all.map(|(a, b)| (chosen[a], chosen[b])).filter(|(i, j)| i != j);
        let (pairs, apart): (Vec<_>, Vec<_>) = all.partition(|&(i, j)| model.links(places[i], places[j]));
        if pairs.is_empty() {
            return Err(Error::data(
                "no two of these players are linked by contests, so they cannot be compared",
            )
            .help("name different players of one group"));
        }
        if pairs.iter().chain(&apart).any(|&(i, j)| !model.have_met(places[i], places[j])) {
            let fate = if apart.is_empty() { "taken as equally strong" } else { "not compared" };
            notes.push(Note::new(
                "across-groups",
                format!("Some players are in groups that never met, which are {fate}."),
            ));
        }
        let meeting = |(&(i, j), forecast): (&(usize, usize), Forecast)| {
            let ((loss, tie, win), slope) =
                (three_ways(&forecast, model.credit.len()), self.spec().scale().0);
            let z = forecast.eta_se.map(|se| forecast.eta / se).filter(|z| z.is_finite());
            Meeting {
                player1: names[i].clone(),
                player2: names[j].clone(),
                win: win.probability,
                tie: tie.map(|tie| tie.probability),
                loss: loss.probability,
                lower: win.lower,
                upper: win.upper,
                difference: slope * forecast.eta,
                se: forecast.eta_se.map(|se| slope * se),
                z,
                p: forecast.z.map(|z| model.references.players.p_value(z)),
            }
        };
        let meetings =
            pairs.iter().zip(model.meetings(&loadings, &pairs, self.level)?).map(meeting).collect();
        Ok(WinTable { players: chosen.iter().map(|&i| names[i].clone()).collect(), meetings, notes })
    }
}
