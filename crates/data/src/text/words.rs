//! The dictionary of text, and the values that fields become.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;

use crate::text::index::Index;
use crate::text::intern::Interner;
use crate::text::notation::{clean, is_missing, sorted_order};
use crate::text::packed::Packed;

/// A finite number or a word, in eight bytes: words are numbered within the NaNs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub u64);

impl Value {
    const WORD: u64 = 0xfff8 << 48;
    /// The empty word.
    pub const MISSING: Self = Self(Self::WORD);

    #[inline]
    pub fn from_number(number: f64) -> Self {
        // Adding zero makes -0 and 0 the same key.
        Self((number + 0.0).to_bits())
    }

    #[inline]
    pub fn from_word(word: usize) -> Self {
        Self(Self::WORD | word as u64)
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        (self.0 < Self::WORD).then_some(f64::from_bits(self.0))
    }

    /// The word's number, for a value that is not a number.
    #[inline]
    pub fn word(self) -> usize {
        (self.0 ^ Self::WORD) as usize
    }
}

/// The word that a spelling cleans to, and whether that means a missing value.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    word: u32,
    missing: bool,
}

impl Spelling {
    /// An id is missing only when it is empty.
    #[inline]
    pub fn value(self, is_id: bool) -> Value {
        if self.missing && !is_id { Value::MISSING } else { Value::from_word(self.word as usize) }
    }
}

/// Every spelling met in any table, each cleaned once. Equal text is the same word, so tables join on words.
#[derive(Default)]
pub(crate) struct Words {
    short: Index,
    short_spellings: Vec<(Packed, Spelling)>,
    seeds: [u64; 4],
    long: Interner<u8>,
    long_spellings: Vec<Spelling>,
    texts: Vec<String>,
    /// Roughly what all this takes.
    pub bytes: usize,
}

impl Words {
    pub fn new() -> Self {
        let hasher = RandomState::default();
        let mut words = Self { seeds: [0, 1, 2, 3].map(|word| hasher.hash_one(word)), ..Self::default() };
        words.add(b"");
        words
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn find(&self, bytes: &[u8]) -> Option<Spelling> {
        let Some(key) = Packed::from_bytes(bytes) else {
            return self.long.find(bytes).map(|code| self.long_spellings[code]);
        };
        let code = self.short.find(key.hash(&self.seeds), |code| self.short_spellings[code].0 == key)?;
        Some(self.short_spellings[code].1)
    }

    /// Sets the values of most of those ids that are known and not blank, and says whether that was all of them.
    #[inline(always)]
    pub fn find_ids<T>(
        &self,
        ids: impl Iterator<Item = T> + Clone,
        pack: impl Fn(T) -> Option<Packed>,
        values: &mut [Value],
    ) -> bool {
        let (Self { short, short_spellings, seeds, .. }, mut done) = (self, true);
        let (seeds, spellings) = (*seeds, &short_spellings[..]);
        let mut settle =
            |value: &mut Value, key: Option<Packed>, code: usize| match (spellings.get(code), key) {
                (Some((known, spelling)), Some(key)) if *known == key && spelling.word != 0 => {
                    *value = spelling.value(true)
                }
                _ => done = false,
            };
        if short.is_large() {
            // Each step is a loop of its own, so that its waits for memory overlap.
            let mut codes = vec![0; values.len()];
            for (code, id) in codes.iter_mut().zip(ids.clone()) {
                *code = pack(id).map_or(0, |key| key.hash(&seeds));
            }
            short.fetch(&codes);
            codes.iter_mut().for_each(|code| *code = short.find(*code, |_| true).unwrap_or(0) as u32);
            let ends = |(key, spelling): &(Packed, Spelling)| key.0[0] ^ u64::from(spelling.word);
            black_box(codes.iter().fold(0, |all, &code| all ^ ends(&spellings[code as usize])));
            for ((value, id), code) in values.iter_mut().zip(ids).zip(codes) {
                settle(value, pack(id), code as usize);
            }
        } else {
            let likeliest = short.likeliest();
            for (value, id) in values.iter_mut().zip(ids) {
                let key = pack(id);
                settle(value, key, key.map_or(0, |key| likeliest(key.hash(&seeds))));
            }
        }
        done
    }

    /// What some bytes spell, which is learnt if they are new.
    pub fn add(&mut self, bytes: &[u8]) -> Spelling {
        if let Some(known) = self.find(bytes) {
            return known;
        }
        let raw = String::from_utf8_lossy(bytes);
        let text = clean(&raw);
        let spelling = if text.as_bytes() != bytes {
            self.add(text.as_bytes())
        } else if let Some(twin) = self.same_whole_number(&text) {
            twin
        } else {
            self.texts.push(text.to_string());
            Spelling { word: self.len() as u32 - 1, missing: is_missing(&text) }
        };
        self.bytes += 100 + 2 * bytes.len();
        if let Some(key) = Packed::from_bytes(bytes) {
            self.short.find_or_add(key.hash(&self.seeds), |_| false);
            self.short_spellings.push((key, spelling));
        } else {
            self.long.intern(bytes);
            self.long_spellings.push(spelling);
        }
        spelling
    }

    /// `7` for `7.0` and the reverse, if that is known: pandas writes the latter in any column that has a gap. The word
    /// then takes the shorter spelling.
    fn same_whole_number(&mut self, text: &str) -> Option<Spelling> {
        let whole = text.strip_suffix(".0").unwrap_or(text);
        (!whole.is_empty() && whole.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
        let twin = if whole == text {
            self.find(format!("{whole}.0").as_bytes())
        } else {
            self.find(whole.as_bytes())
        }?;
        whole.clone_into(&mut self.texts[twin.word as usize]);
        Some(twin)
    }

    /// The text of a value that is not a number.
    pub fn text(&self, value: Value) -> &str {
        &self.texts[value.word()]
    }

    /// Replaces words by their positions in the sorted list of those that occur, and returns that list.
    pub fn renumber(&self, columns: &mut [Vec<u32>]) -> Vec<Value> {
        let mut numbers = vec![0; self.len()];
        columns.iter().flatten().for_each(|&word| numbers[word as usize] = 1);
        let used: Vec<Value> =
            (0..self.len()).filter(|&word| numbers[word] == 1).map(Value::from_word).collect();
        let texts: Vec<&str> = used.iter().map(|&word| self.text(word)).collect();
        let sorted: Vec<Value> = sorted_order(&texts).into_iter().map(|position| used[position]).collect();
        sorted.iter().zip(0..).for_each(|(word, number)| numbers[word.word()] = number);
        columns.iter_mut().flatten().for_each(|word| *word = numbers[*word as usize]);
        sorted
    }

    /// Any value as text.
    pub fn spell(&self, value: Value) -> String {
        value.number().map_or_else(|| self.text(value).to_owned(), |number| number.to_string())
    }
}
