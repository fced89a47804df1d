//! Lays out records side by side for people to compare, and marks the words in which they differ.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::Findings;
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::config::{ExactKey, Kind, same_column};
use crate::io::table::{ITEM_SEPARATOR, RecordName};
use crate::prepare::field::clean::fold::{fold, is_unspaced};

/// Some records side by side, with a line for each column.
#[derive(Debug, Clone)]
pub(crate) struct Sheet {
    pub records: Vec<RecordName>,
    /// A line for each column in which any of the records has a value. Compared columns come first.
    pub lines: Vec<Line>,
    /// How many further columns were left out for lack of room.
    pub more_columns: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub column: String,
    pub is_compared: bool,
    /// Each record's value in this column, split into words and the text between them.
    pub cells: Vec<Vec<Piece>>,
}

impl Line {
    /// Returns each record's value as one string.
    pub fn texts(&self) -> Vec<String> {
        self.cells
            .iter()
            .map(|cell| cell.iter().map(|piece| piece.text.as_str()).collect())
            .collect()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub text: String,
    /// Whether this piece is a word that at least half of the records with a value do not have.
    /// Pages highlight such words.
    pub differs: bool,
}

/// Limits on how much of a record is shown: how many columns, and how many characters of a value.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    columns: usize,
    characters: usize,
    /// Whether a value that is cut short ends with the number of characters left out.
    counts_the_rest: bool,
}

impl Detail {
    pub const LABEL: Self = Self { columns: 1, characters: 48, counts_the_rest: false };
    pub const TERMINAL: Self = Self { columns: 60, characters: 80, counts_the_rest: false };
    pub const BRIEF: Self = Self { columns: 16, characters: 120, counts_the_rest: false };
    pub const LISTING: Self = Self { columns: 200, ..Self::BRIEF };
    pub const FULL: Self = Self { columns: 200, characters: 2000, counts_the_rest: true };

    /// Formats a value for display. A list's items are separated by semicolons, control characters
    /// become spaces, and a long value is cut short.
    pub fn show(self, value: &str) -> String {
        let mut shown = String::new();
        let mut characters = value.trim().chars();
        for character in characters.by_ref().take(self.characters) {
            match character {
                ITEM_SEPARATOR => shown.push_str("; "),
                _ if character.is_control() => shown.push(' '),
                _ => shown.push(character),
            }
        }
        match characters.count() {
            0 => shown,
            more if self.counts_the_rest => {
                format!("{shown}… [{} not shown]", numbers::counted(more, "more character"))
            }
            _ => shown + "…",
        }
    }
}

impl Findings<'_> {
    /// Returns a short text to call a record by: a person's given and family name, or else its
    /// value in the first compared or keyed column where it has one.
    pub fn caption(&self, row: RecordId) -> Result<String> {
        Ok(self.captions(&[row])?.remove(0))
    }

    pub fn captions(&self, rows: &[RecordId]) -> Result<Vec<String>> {
        let mut captions = vec![String::new(); rows.len()];
        let mut columns = self.compared_columns();
        let are_people = self.config.organisation_names().is_none();
        for kind in [Kind::GivenName, Kind::FamilyName].into_iter().filter(|_| are_people) {
            for column in columns.iter().filter(|column| self.config.kind_of(column) == kind) {
                let texts = self.table.texts_at(column, rows)?;
                for (caption, part) in captions.iter_mut().zip(texts.iter()) {
                    *caption = Detail::LABEL.show(&format!("{caption} {}", part.unwrap_or("")));
                }
            }
        }
        columns.extend(self.config.exact.keys.iter().flat_map(ExactKey::columns).cloned());
        for column in columns {
            if captions.iter().all(|caption| !caption.is_empty()) {
                break;
            }
            let texts = self.table.texts_at(&column, rows)?;
            for (caption, text) in
                captions.iter_mut().zip(texts.iter()).filter(|(caption, _)| caption.is_empty())
            {
                *caption = Detail::LABEL.show(text.unwrap_or(""));
            }
        }
        Ok(captions)
    }

    /// Returns the different captions of some rows, each with the number of rows that have it, from
    /// the commonest down.
    pub fn commonest_captions(&self, rows: &[RecordId]) -> Result<Vec<(String, usize)>> {
        let mut counts = IndexMap::<String, usize>::new();
        self.captions(rows)?
            .into_iter()
            .for_each(|caption| *counts.entry(caption).or_default() += 1);
        Ok(counts.sorted_by(|_, a, _, b| b.cmp(a)).collect())
    }

    pub fn sheet(&self, rows: &[RecordId], detail: Detail) -> Result<Sheet> {
        let compared = self.compared_columns();
        let is_listed =
            |name: &str, list: &[String]| list.iter().any(|other| same_column(other, name));
        let mut others = self.table.evidence_names();
        others
            .retain(|name| !is_listed(name, &compared) && !is_listed(name, &self.table.id_columns));

        let values = |column: &str| {
            Ok(self
                .table
                .texts_at(column, rows)?
                .iter()
                .map(|text| text.unwrap_or("").to_owned())
                .collect())
        };
        Sheet::new(
            self.table.record_names(rows)?,
            &[&compared[..], &others].concat(),
            compared.len(),
            values,
            detail,
        )
    }
}

impl Sheet {
    /// Lays out the `columns` of some records. The first `compared` columns are those that the
    /// model compares. `values_of` returns every record's value in a given column.
    pub fn new(
        records: Vec<RecordName>,
        columns: &[String],
        compared: usize,
        values_of: impl Fn(&str) -> Result<Vec<String>>,
        detail: Detail,
    ) -> Result<Self> {
        let mut lines = Vec::new();
        for (position, column) in columns.iter().enumerate().take(detail.columns) {
            let values = Vec::from_iter(values_of(column)?.iter().map(|value| detail.show(value)));
            if values.iter().any(|value| !value.is_empty()) {
                lines.push(Line {
                    column: detail.show(column),
                    is_compared: position < compared,
                    cells: marked(&values),
                });
            }
        }
        Ok(Self { records, lines, more_columns: columns.len().saturating_sub(detail.columns) })
    }
}

/// Splits each value into pieces, and marks the words that at least half of the non-empty values
/// lack. Case and accents are ignored.
fn marked(values: &[String]) -> Vec<Vec<Piece>> {
    let filled = values.iter().filter(|value| !value.is_empty());
    let words: Vec<HashSet<String>> =
        filled.map(|value| runs(value).iter().map(|run| fold(run)).collect()).collect();
    let piece = |text: String| {
        let word = fold(&text);
        let holders = words.iter().filter(|words| words.contains(&word)).count();
        Piece { differs: !word.is_empty() && 2 * holders <= words.len(), text }
    };
    values.iter().map(|value| runs(value).into_iter().map(piece).collect()).collect()
}

/// Splits a value into words and the text between them. In a script that is written without spaces,
/// such as Chinese, each character counts as a word.
fn runs(value: &str) -> Vec<String> {
    let characters: Vec<char> = value.chars().collect();
    characters
        .chunk_by(|&a, &b| {
            a.is_alphanumeric() == b.is_alphanumeric() && !is_unspaced(a) && !is_unspaced(b)
        })
        .map(String::from_iter)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_differ_but_case_accents_and_missing_values_do_not() {
        let cells = marked(&["Café Orr, Ltd".into(), "CAFE ORR Limited".into(), String::new()]);
        let differing =
            cells.iter().flatten().filter(|piece| piece.differs).map(|piece| &piece.text);
        assert_eq!(differing.collect::<Vec<_>>(), ["Ltd", "Limited"]);
    }

    #[test]
    fn in_a_script_without_spaces_only_the_differing_characters_are_marked() {
        let cells = marked(&["東京電力株式会社".into(), "東北電力株式会社".into()]);
        let differing =
            cells.iter().flatten().filter(|piece| piece.differs).map(|piece| &piece.text);
        assert_eq!(differing.collect::<Vec<_>>(), ["京", "北"]);
    }
}
