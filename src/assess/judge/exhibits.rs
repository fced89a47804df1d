//! What a judge may see of the records: their values in the compared columns, and nothing else.

use serde_json::{Map, Value};

use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::seeded::{hash_text, mix};
use crate::config::{Config, EntityLevel};
use crate::io::table::{ITEM_SEPARATOR, Table, Texts};

/// A value is cut at this many bytes, so that one huge cell cannot fill a model's context.
const LONGEST_VALUE: usize = 4000;

pub(crate) struct Exhibits<'a> {
    /// The table that gives each row its source and id.
    pub(super) table: &'a Table,
    /// Each compared column, with a value for every row of `table`.
    pub(super) columns: Vec<(String, Texts)>,
    /// A sentence on what "the same" means in this run.
    pub(super) meaning: &'static str,
}

impl<'a> Exhibits<'a> {
    pub fn of(table: &'a Table, config: &Config) -> Result<Self> {
        let with_values = |name: String| table.texts(&name).map(|values| (name, values));
        let columns = config.compared_columns().into_iter().map(with_values);
        Ok(Self::new(table, columns.collect::<Result<_>>()?, config))
    }

    pub fn new(table: &'a Table, columns: Vec<(String, Texts)>, config: &Config) -> Self {
        let meaning = match config.organisation_names().map(|_| config.level()) {
            None => "They are the same if they describe one real person, product or other thing.",
            Some(EntityLevel::Site) => {
                "They are the same if they describe one place of business. Two branches of one \
                 organisation are different."
            }
            Some(EntityLevel::Organisation) => {
                "They are the same if they describe one legal body, at any of its offices or \
                 departments and under any of its names. Sister companies are different, and so \
                 are a parent and its subsidiary."
            }
            Some(EntityLevel::Group) => {
                "They are the same if they belong to one corporate group, which is a parent with \
                 its subsidiaries and regional arms."
            }
        };
        Self { table, columns, meaning }
    }

    /// Returns a record as a JSON object. A list's items are joined by semicolons.
    pub(super) fn record(&self, row: RecordId) -> Value {
        let shown = |text: &str| {
            text[..text.floor_char_boundary(LONGEST_VALUE)].replace(ITEM_SEPARATOR, "; ")
        };
        let values = self.columns.iter();
        let values =
            values.map(|(name, values)| (name.clone(), values.get(row.index()).map(shown).into()));
        Map::from_iter(values).into()
    }

    /// Returns a digest of the question about a pair, which is the same for either order.
    pub(super) fn question(&self, (a, b): RecordPair) -> String {
        self.digest_of([a, b].into_iter())
    }

    /// Returns a digest of all the records, which is the same for any order.
    pub(super) fn edition(&self) -> String {
        self.digest_of(self.table.rows())
    }

    fn digest_of(&self, rows: impl Iterator<Item = RecordId>) -> String {
        let record = |row: RecordId| {
            let values = self.columns.iter().filter_map(|(name, values)| {
                Some(mix(mix(hash_text(name)) ^ hash_text(values.get(row.index())?)))
            });
            mix(values.fold(0, u64::wrapping_add))
        };
        // The letter in front keeps a spreadsheet from reading the digest as a number.
        format!("h{:016x}", rows.map(record).fold(hash_text(self.meaning), u64::wrapping_add))
    }
}
