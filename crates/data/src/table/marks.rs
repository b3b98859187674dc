//! Whether the mark in `1.234` or `1,234` is decimal, from the other numbers in a table.

use super::Input;
use crate::text::notation::Notation;

impl Input {
    /// Settles each column's marks by its own first numbers, or else by those of the others where they follow the
    /// custom of files with this `delimiter`. Another column's `3,4` may be a list, and its `12.03` a date.
    pub(super) fn with_decimal_marks(mut self, delimiter: u8) -> Self {
        let mut shown = vec![[false; 2]; self.sheet.headers.len()];
        self.sample(&Vec::from_iter(0..shown.len()), 1, |row| {
            for ([points, commas], field) in shown.iter_mut().zip(row.fields()) {
                let Some(bytes) = field.plain() else { continue };
                *points = *points || Notation::shows_decimal(bytes, b'.');
                *commas = *commas || Notation::shows_decimal(bytes, b',');
            }
            true
        });
        let anywhere = [0, 1].map(|mark| shown.iter().any(|shown| shown[mark]));
        let marks = |own: &[bool; 2]| match (*own, anywhere, delimiter) {
            ([true, false], ..) => [Some(b'.'), Some(b',')],
            ([false, true], _, b';') | ([false, false], [false, true], b';') => [Some(b','), Some(b'.')],
            ([false, true], ..) => [Some(b','), None],
            // Semicolons are the mark of a locale in which 1.234 may be a whole number.
            (.., b';') | ([false, false], [true, true], b'\t') => [None, None],
            (_, [true, false], _) => [Some(b'.'), Some(b',')],
            (_, [false, true], b'\t') => [Some(b','), None],
            _ => [Some(b'.'), None],
        };
        self.sheet.marks = shown.iter().map(marks).collect();
        if anywhere == [false, true] {
            self.sheet.format.push("decimal commas".to_owned());
        }
        self
    }
}
