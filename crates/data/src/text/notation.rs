//! How people write names, numbers, truth and absence.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::text::date::DayOrder;

/// The conventions by which a table's fields are read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Notation {
    /// The mark that is decimal even where it could separate thousands, as in `1.234`.
    pub decimal: Option<u8>,
    /// The mark that separates thousands there, since other numbers show that it is not decimal.
    pub thousands: Option<u8>,
    pub day_order: Option<DayOrder>,
    /// Whether words such as `yes` may stand for 1 and 0.
    pub truths: bool,
}

impl Notation {
    pub const PLAIN: Self = Self { decimal: Some(b'.'), thousands: None, day_order: None, truths: true };

    /// The finite number that a field spells, if it can spell only one.
    #[inline]
    pub fn number(self, bytes: &[u8]) -> Option<f64> {
        match fast_float2::parse::<f64, _>(bytes.trim_ascii()) {
            Ok(number) if self.decimal == Some(b'.') => Some(number),
            _ if bytes.first().is_none_or(u8::is_ascii_alphabetic) => None,
            _ => self.local_number(bytes),
        }
        .filter(|number| number.is_finite())
    }

    fn local_number(self, bytes: &[u8]) -> Option<f64> {
        let text = trim(str::from_utf8(bytes).ok()?);
        let (sign, digits) = match text.strip_prefix(['-', '−']) {
            Some(digits) => (-1.0, digits),
            None => (1.0, text.strip_prefix('+').unwrap_or(text)),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',') {
            return None;
        }
        let marks = [',', '.'];
        let last = digits.rfind(marks).filter(|&at| !digits[..at].contains(&digits[at..=at]));
        let (whole, fraction) = last.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
        let could_lead = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
        let three_digits = |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        let mark = last.map(|at| digits.as_bytes()[at]);
        if could_lead(whole) && three_digits(fraction) && mark != self.decimal {
            let number = [whole, fraction].concat().parse::<f64>().ok();
            return number.filter(|_| mark == self.thousands).map(|number| sign * number);
        }
        let mut groups = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
        let mut plain = groups.next()?.to_owned();
        if plain.len() < whole.len() && !(could_lead(&plain) && groups.clone().all(three_digits)) {
            return None;
        }
        plain.extend(groups.chain(last.map(|_| ".")).chain([fraction]));
        fast_float2::parse::<f64, _>(plain).ok().map(|number| sign * number)
    }

    /// Whether a field is a number whatever the convention, with this decimal mark.
    pub fn shows_decimal(bytes: &[u8], mark: u8) -> bool {
        let mut marks = bytes.iter().rev().filter(|byte| !byte.is_ascii_digit() && **byte != b'-');
        // Both marks in one number, as in 1.234,5, show which is which.
        marks.next() == Some(&mark)
            && marks.all(|&other| other != mark && b".,".contains(&other))
            && Self { decimal: None, ..Self::PLAIN }.number(bytes).is_some()
    }

    /// A number, or 1 or 0 for a word that means true or false.
    pub fn quantity(self, text: &str) -> Option<f64> {
        self.number(text.as_bytes()).or_else(|| truth(text).filter(|_| self.truths).map(f64::from))
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// Whether a character shows nothing, as do those that pasting leaves behind.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}'
    )
}

/// Text without surrounding or no-break spaces, in Unicode's composed form, and without the apostrophe that
/// keeps a spreadsheet from running it.
pub fn clean(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    let text = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text);
    let unbroken = |c| matches!(c, '\u{a0}' | '\u{202f}');
    if text.is_ascii() || (is_nfc(text) && !text.contains(unbroken)) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().map(|c| if unbroken(c) { ' ' } else { c }).collect())
}

pub(crate) fn same_but_for_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

pub(crate) fn is_any_of(text: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| text.eq_ignore_ascii_case(spelling))
}

/// Whether a field that is not an id says that there is no value. Lower-case `none` is often a category.
pub(crate) fn is_missing(text: &str) -> bool {
    text == "None"
        || is_any_of(text, &["", "NA", "N/A", "#N/A", "<NA>", "n.a.", "NaN", "NaT", "null", "\\N", ".", "?"])
        || is_any_of(text, &["-", "--", "–", "—"])
}

/// True or false, as programs and spreadsheets write them.
pub(crate) fn logical(text: &str) -> Option<bool> {
    let is_true = is_any_of(text, &["true", "wahr", "vrai", "verdadero"]);
    (is_true || is_any_of(text, &["false", "falsch", "faux", "falso"])).then_some(is_true)
}

/// True or false, also in the spellings that may just as well be categories.
pub(crate) fn truth(text: &str) -> Option<bool> {
    let is_true = is_any_of(text, &["t", "yes", "y"]);
    (is_true || is_any_of(text, &["f", "no", "n"])).then_some(is_true).or_else(|| logical(text))
}

/// Whether a field that is not a number was meant as one: `1,234`, `45%`, `$3`.
pub(crate) fn looks_numeric(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+', '−']);
    digits.contains(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| "0123456789.,'%$€£¥() \u{a0}".contains(c))
}

/// What to do about a field that had to be a number.
pub(crate) fn number_help(text: &str) -> &'static str {
    let reads = |decimal| Notation { decimal, ..Notation::PLAIN }.number(text.as_bytes()).is_some();
    if reads(Some(b',')) || reads(Some(b'.')) {
        "its mark could be decimal or separate thousands, and no other number in the column shows which: write numbers \
         without thousands separators, or with other than three decimals"
    } else if looks_numeric(text) {
        "write numbers without units or thousands separators, and with one decimal mark throughout"
    } else {
        "correct it, or leave the cell empty if the value is missing"
    }
}

/// The positions of labels in sorted order: numeric if all are numbers, else by code point.
pub(crate) fn sorted_order(labels: &[impl AsRef<str>]) -> Vec<usize> {
    let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.as_ref().parse().ok()).collect();
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_unstable_by(|&a, &b| {
        let by_number = numbers.as_ref().map_or(std::cmp::Ordering::Equal, |x| x[a].total_cmp(&x[b]));
        by_number.then_with(|| labels[a].as_ref().cmp(labels[b].as_ref()))
    });
    order
}
