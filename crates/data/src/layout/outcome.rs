//! What the values of an outcome column mean.
//!
//! One value does not settle it: 0 is a loss among 1 and 0, and a tie among 1, 0 and -1. So rows are counted
//! in *bins*, one for each way in which the codings read a value. The coding that reads every bin is chosen
//! at the end.

use pairfit_contests::wording::list;
use pairfit_contests::{Error, Result};

use crate::layout::pairing::{tags, words};
use crate::pass::origin::Origin;
use crate::pass::tally::{LOSS, Meaning, TIE, WIN};
use crate::table::sheet::{Sheet, quoted};
use crate::text::notation::{is_any_of, is_missing, same_but_for_case, truth};
use crate::text::words::{Value, Words};

/// The codings understood without `--levels`, in order of preference.
#[derive(Clone, Copy, PartialEq)]
enum Coding {
    Names,
    Columns,
    Binary,
    Signed,
    Chess,
    HomeAway,
    WinLoss,
}

const CODINGS: [Coding; 7] = [
    Coding::Names,
    Coding::Columns,
    Coding::Binary,
    Coding::Signed,
    Coding::Chess,
    Coding::HomeAway,
    Coding::WinLoss,
];
const TIES: [&str; 9] =
    ["tie", "tied", "draw", "drawn", "tie (bothbad)", "tie(bothbad)", "both_bad", "both bad", "bothbad"];
const LEVELS_HELP: &str = "list the column's values from worst to best for player 1, as in \
    --levels 0,1,2, or leave such rows out with --where";

/// The level that each coding gives a value.
type Readings = [Option<usize>; CODINGS.len()];

struct Bin {
    readings: Readings,
    /// The first value that fell in the bin.
    text: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Decoded {
    Missing,
    Bin(usize),
    /// Player 1's share, and the bins for a loss and a win.
    Share(f64, [usize; 2]),
}

/// Whether two labels are the same outcome.
pub(crate) fn same_label(a: &str, b: &str) -> bool {
    same_but_for_case(a, b) || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a))
}

/// The player, 1 or 2, whom a value names; or else 0.
#[inline]
fn named(value: Value, players: [Value; 2]) -> usize {
    usize::from(value == players[0]) + 2 * usize::from(value == players[1] && value != players[0])
}

pub(crate) struct Decoder<'a> {
    sheet: &'a Sheet,
    column: usize,
    declared: Option<Vec<Vec<String>>>,
    headers: [&'a str; 2],
    /// For each word, what it means when it names neither player, player 1 or player 2.
    known: Vec<[Option<Decoded>; 3]>,
    bins: Vec<Bin>,
    shares: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(
        sheet: &'a Sheet,
        column: usize,
        players: [usize; 2],
        declared: Option<Vec<Vec<String>>>,
    ) -> Self {
        let headers = players.map(|column| sheet.headers[column].as_str());
        Self { sheet, column, declared, headers, known: Vec::new(), bins: Vec::new(), shares: false }
    }

    /// What a value means, if it has been decoded before.
    #[inline]
    pub fn recall(&self, value: Value, players: [Value; 2]) -> Option<Decoded> {
        self.known.get(value.word())?[named(value, players)]
    }

    #[inline]
    pub fn decode(&mut self, value: Value, players: [Value; 2], line: u64, words: &Words) -> Result<Decoded> {
        if let Some(decoded) = self.recall(value, players) {
            return Ok(decoded);
        }
        let named = named(value, players);
        let origin = Origin { sheet: self.sheet, line, column: self.column };
        let decoded = self.read(words.text(value), [None, Some(WIN), Some(LOSS)][named], origin)?;
        self.known.resize(self.known.len().max(value.word() + 1), [None; 3]);
        self.known[value.word()][named] = Some(decoded);
        Ok(decoded)
    }

    /// Whether the values so far could all be shares.
    #[inline]
    pub fn may_be_shares(&self) -> bool {
        self.declared.is_none() && self.reads_all(Coding::Binary)
    }

    fn reads_all(&self, coding: Coding) -> bool {
        self.bins.iter().all(|bin| bin.readings[coding as usize].is_some())
    }

    fn read(&mut self, text: &str, named: Option<usize>, origin: Origin) -> Result<Decoded> {
        let number = self.sheet.notation(origin.column).number(text.as_bytes());
        if let Some(levels) = &self.declared {
            let is =
                |label: &String| same_label(label, text) || number.is_some_and(|x| label.parse() == Ok(x));
            return match levels.iter().position(|synonyms| synonyms.iter().any(is)) {
                Some(level) => Ok(Decoded::Bin(level)),
                None if is_missing(text) => Ok(Decoded::Missing),
                None => Err(origin.error(text, "is not among the --levels").help(LEVELS_HELP)),
            };
        }
        // In chess, * is a game without a result.
        if named.is_none() && (is_missing(text) || text == "*") {
            return Ok(Decoded::Missing);
        }
        if let Some(share) = number.filter(|&x| x > 0.0 && x < 1.0 && x != 0.5 && named.is_none()) {
            self.shares = true;
            let only = |level| CODINGS.map(|coding| (coding == Coding::Binary).then_some(level));
            let bins = [self.bin(only(LOSS), text, origin)?, self.bin(only(WIN), text, origin)?];
            return Ok(Decoded::Share(share, bins));
        }
        let tie = is_any_of(text, &TIES).then_some(TIE);
        let readings = CODINGS.map(|coding| self.level(coding, text, number, named).or(tie));
        self.bin(readings, text, origin).map(Decoded::Bin)
    }

    fn level(&self, coding: Coding, text: &str, number: Option<f64>, named: Option<usize>) -> Option<usize> {
        let among =
            |text: &str, labels: [&[&str]; 3]| labels.iter().position(|labels| is_any_of(text, labels));
        // Some codings name the sides, and the user may have given those in either order.
        let facing = |level: usize, first: &str, second: &str| {
            let has = |side: usize, word| self.headers[side].to_lowercase().contains(word);
            if has(0, second) || has(1, first) { WIN - level } else { level }
        };
        match coding {
            Coding::Names => named,
            Coding::Columns => {
                // A data frame with gaps writes 2 as 2.0.
                let said = number.map_or_else(|| words(text), |number| words(&number.to_string()));
                let tags = tags(self.headers);
                let names = |side: usize| said == tags[side] || said == words(self.headers[side]);
                let plain = text.starts_with(char::is_alphanumeric);
                (plain && names(0) != names(1)).then(|| if names(0) { WIN } else { LOSS })
            }
            Coding::Binary => {
                [0.0, 0.5, 1.0].iter().position(|&x| number.or(truth(text).map(f64::from)) == Some(x))
            }
            Coding::Signed => [-1.0, 0.0, 1.0].iter().position(|&x| number == Some(x)),
            Coding::Chess => {
                let text = text.replace(['–', ':'], "-").replace(' ', "");
                among(&text, [&["0-1"], &["1/2-1/2", "½-½", "0.5-0.5"], &["1-0"]])
                    .map(|l| facing(l, "white", "black"))
            }
            Coding::HomeAway => {
                among(text, [&["a", "away"], &["d"], &["h", "home"]]).map(|l| facing(l, "home", "away"))
            }
            Coding::WinLoss => {
                among(text, [&["l", "loss", "lost", "lose"], &["d", "t"], &["w", "win", "won"]])
            }
        }
    }

    fn bin(&mut self, readings: Readings, text: &str, origin: Origin) -> Result<usize> {
        if let Some(bin) = self.bins.iter().position(|bin| bin.readings == readings) {
            return Ok(bin);
        }
        if !CODINGS.iter().any(|&coding| readings[coding as usize].is_some() && self.reads_all(coding)) {
            let problem = match readings.iter().any(Option::is_some) {
                true => format!("does not go with the outcomes before it, such as {}", self.examples(None)),
                false => "is neither one of the row's players nor a known outcome".to_owned(),
            };
            return Err(origin.error(text, &problem).help(LEVELS_HELP));
        }
        self.bins.push(Bin { readings, text: text.to_owned() });
        Ok(self.bins.len() - 1)
    }

    /// The values that a coding reads as a level, or else all of them.
    fn examples(&self, of: Option<(Coding, usize)>) -> String {
        let is = |bin: &&Bin| of.is_none_or(|(coding, level)| bin.readings[coding as usize] == Some(level));
        let mut texts: Vec<String> = self.bins.iter().filter(is).map(|bin| quoted(&bin.text)).collect();
        texts.sort();
        texts.dedup();
        list(texts)
    }

    /// The `--levels` that say what was read, if other rows of the same kind could be read otherwise: without a
    /// -1 among them, 0 would be a loss.
    pub fn implied_levels(&self) -> Option<String> {
        let coding = CODINGS.into_iter().find(|&coding| self.reads_all(coding));
        (coding == Some(Coding::Signed)).then(|| format!("-1,0|{},1", TIES.join("|")))
    }

    /// What the bins mean, and that in words.
    pub fn finish(&self) -> Result<(Meaning, String)> {
        let header = &self.sheet.headers[self.column];
        if let Some(levels) = &self.declared {
            let names: Vec<String> = levels.iter().map(|synonyms| synonyms.join("|")).collect();
            let phrase = format!("outcome {header} ({}, from worst to best for player 1)", names.join(", "));
            let meaning = match levels.len() {
                2 => Meaning::three_way([LOSS, WIN]),
                3 => Meaning::three_way([LOSS, TIE, WIN]),
                grades => {
                    Meaning::of_levels(levels.iter().map(|level| level[0].clone()).collect(), 0..grades)
                }
            };
            return Ok((meaning, phrase));
        }
        let levels = |coding: Coding| self.bins.iter().filter_map(move |bin| bin.readings[coding as usize]);
        let mut possible = CODINGS.into_iter().filter(|&coding| self.reads_all(coding));
        let coding = possible.next().unwrap_or(Coding::Binary);
        if let Some(other) = possible.find(|&other| {
            matches!(other, Coding::Columns | Coding::Binary) && !levels(other).eq(levels(coding))
        }) {
            let [one, other] = [coding, other].map(|coding| match coding {
                Coding::Names => "the winner's name",
                Coding::Columns => "the winner's column",
                _ => "1 for a win by player 1",
            });
            let (file, values) = (&self.sheet.name, self.examples(None));
            return Err(Error::data(format!(
                "{file}, column `{header}`: {values} could be {one} or {other}"
            ))
            .help("list codes from worst to best for player 1 with --levels, or use --winner and --loser"));
        }
        if self.shares {
            return Ok((
                Meaning::shares(levels(coding)),
                format!("outcome {header} (player 1's share of the win)"),
            ));
        }
        let said = [(WIN, "player 1 won"), (TIE, "tie"), (LOSS, "player 2 won")].into_iter();
        let mut key: Vec<String> = said
            .filter(|&(level, _)| {
                levels(coding).any(|seen| seen == level) && (coding != Coding::Names || level == TIE)
            })
            .map(|(level, meaning)| format!("{}: {meaning}", self.examples(Some((coding, level)))))
            .collect();
        if coding == Coding::Names {
            key.insert(0, "the winner's name".to_owned());
        }
        Ok((Meaning::three_way(levels(coding)), format!("outcome {header} ({})", key.join("; "))))
    }
}
