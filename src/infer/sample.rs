//! Takes a column, and gives a few thousand of its values, the same ones whatever the input's
//! order.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Result;
use crate::config::Kind;
use crate::field::Cleaner;
use crate::field::clean::fold::fold;
use crate::field::clean::placeholder::is_placeholder;
use crate::ids::RecordId;
use crate::seeded::hash_text;
use crate::table::{ITEM_SEPARATOR, Table, Texts};

const ROWS: usize = 3000;

pub(super) struct Sample {
    /// One for each sampled row; none where it is blank or a placeholder. Of a list, its first
    /// item.
    pub rows: Vec<Option<String>>,
}

impl Sample {
    /// Rows spread evenly over the table.
    pub fn spread(table: &Table) -> Vec<RecordId> {
        table.order.iter().copied().step_by(table.len().div_ceil(ROWS).max(1)).collect()
    }

    pub fn of(table: &Table, column: &str, rows: &[RecordId]) -> Result<Self> {
        let texts = table.texts_at(column, rows)?;
        let first = |text: &str| {
            let item = text.split(ITEM_SEPARATOR).find(|item| !is_placeholder(item))?.trim();
            Some(item[..item.floor_char_boundary(1000)].to_owned())
        };
        Ok(Self { rows: texts.iter().map(|text| text.and_then(first)).collect() })
    }

    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().flatten().map(String::as_str)
    }

    pub fn distinct(&self) -> HashSet<&str> {
        self.values().collect()
    }

    /// A rough measure of how much the column can tell.
    pub fn distinct_bytes(&self) -> usize {
        self.distinct().iter().map(|value| value.len().min(60)).sum()
    }

    /// Whether two columns mostly hold the same, or this one holds the other and more.
    pub fn repeats(&self, other: &Self) -> bool {
        let both = self
            .rows
            .iter()
            .zip(&other.rows)
            .filter_map(|(a, b)| a.as_ref().zip(b.as_ref()))
            .take(300);
        let mut compared = 0;
        let mut held = 0;
        for (own, other) in both {
            compared += 1;
            held += usize::from(format!(" {} ", fold(own)).contains(&format!(" {} ", fold(other))));
        }
        compared > 0 && held * 10 >= compared * 9
    }
}

/// Pairs of rows with the same name, which mostly match and so show what a column is worth.
pub(super) struct Namesakes {
    lefts: Vec<RecordId>,
    rights: Vec<RecordId>,
}

impl Namesakes {
    pub fn find(table: &Table, columns: &[&str]) -> Result<Self> {
        let names: Vec<Texts> =
            columns.iter().map(|column| table.texts(column)).collect::<Result<_>>()?;
        // Sampling by name keeps namesakes together. Its first letters are quicker to read.
        let stride = table.len().div_ceil(10 * ROWS).max(1) as u64;
        let is_sampled = |row: usize| {
            let start = names[0]
                .get(row)
                .unwrap_or("")
                .bytes()
                .take(8)
                .map(|byte| byte.to_ascii_lowercase());
            crate::seeded::mix(start.fold(0, |word, byte| word << 8 | u64::from(byte)))
                .is_multiple_of(stride)
        };
        let sampled: Vec<bool> = (0..table.len()).into_par_iter().map(is_sampled).collect();
        let name_of = |&row: &RecordId| {
            let mut parts = Vec::new();
            for column in &names {
                Cleaner::Of(Kind::OrganisationName).clean(column.get(row.index())?, &mut parts);
            }
            (!parts.is_empty()).then(|| (hash_text(&parts.join(" ")), row))
        };
        let named: Vec<(u64, RecordId)> =
            table.order.par_iter().filter(|&&row| sampled[row]).filter_map(name_of).collect();
        let mut latest = HashMap::default();
        let pairs =
            named.into_iter().filter_map(|(name, row)| Some((latest.insert(name, row)?, row)));
        let (lefts, rights) = pairs.take(ROWS).unzip();
        Ok(Self { lefts, rights })
    }

    /// Of the pairs that both have a value in a column, how many there are and what share agree.
    pub fn agreement(&self, table: &Table, column: &str, kind: Kind) -> Result<(usize, f64)> {
        let lefts = Sample::of(table, column, &self.lefts)?;
        let rights = Sample::of(table, column, &self.rights)?;
        let clean = |value: &Option<String>| {
            let mut cleaned = Vec::new();
            Cleaner::Of(kind).clean(value.as_deref()?, &mut cleaned);
            cleaned.pop()
        };
        let both = lefts
            .rows
            .iter()
            .zip(&rights.rows)
            .filter_map(|(left, right)| Some(clean(left)? == clean(right)?));
        let (pairs, agreeing) = both
            .fold((0, 0), |(pairs, agreeing), agree| (pairs + 1, agreeing + usize::from(agree)));
        Ok((pairs, agreeing as f64 / pairs.max(1) as f64))
    }
}
