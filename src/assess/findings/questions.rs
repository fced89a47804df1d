//! Makes the table of pairs that is exported for a person to label. Once its `label` column is
//! filled in, the same table can be read back as decisions.

use foldhash::HashMap;
use polars::prelude::*;

use super::{Findings, rounded, worth_of};
use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::naming::first_free;
use crate::config::same_column;
use crate::io::table::{ITEM_SEPARATOR, Texts};
use crate::resolve::cluster::{Members, worth_moved};

/// The columns that the table has only in a run with a weight.
pub(crate) const WORTH_COLUMNS: [&str; 3] = ["worth_at_stake", "worth_l", "worth_r"];

impl Findings<'_> {
    /// Makes a table with a row for each pair. It has the two records' sources and ids, an empty
    /// `label`, the match probability, the sizes and any worth of their clusters, and their
    /// compared values.
    pub fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        let (lefts, rights): (Vec<RecordId>, Vec<RecordId>) = pairs.iter().copied().unzip();
        let sides = [("l", lefts), ("r", rights)];
        let mut columns = Vec::new();
        for (side, rows) in &sides {
            let rows = Vec::from_iter(rows.iter().copied().map(Some));
            columns.extend(
                self.table
                    .record_columns([&format!("source_{side}"), &format!("id_{side}")], &rows)?,
            );
        }
        columns.push(Column::full_null("label".into(), pairs.len(), &DataType::String));

        let profile = |row: RecordId| self.profile_of[row];
        let mut memos = self.scorer.comparers.memos();
        let chance = |(a, b)| {
            self.against_rivals(a, b).unwrap_or_else(|| self.scorer.probability(a, b, &mut memos))
        };
        let chances: Vec<f64> =
            pairs.iter().map(|&(a, b)| (profile(a), profile(b))).map(chance).collect();
        columns.push(Column::new("match_probability".into(), chances));
        for (side, rows) in &sides {
            let size =
                |&row: &RecordId| self.entities.rows[self.entity_of(profile(row))].len() as i64;
            columns.push(Column::new(
                format!("records_{side}").into(),
                Vec::from_iter(rows.iter().map(size)),
            ));
        }

        if self.has_worth() {
            columns.extend(self.worth_columns(pairs));
        }

        // Each compared column gives two, such as `name_l` and `name_r`. A column whose name would
        // clash with the fixed columns gets another stem.
        let mut stems = Vec::from(["source", "id", "records", "row_hash"].map(String::from));
        stems.extend(self.has_worth().then(|| "worth".into()));
        for column in self.compared_columns() {
            let stem =
                first_free(&column, |name| stems.iter().any(|taken| same_column(taken, name)));
            for (side, rows) in &sides {
                let texts = self.table.texts_at(&column, rows)?;
                let shown: Texts =
                    texts.iter().map(|text| Some(text?.replace(ITEM_SEPARATOR, "; "))).collect();
                columns.push(shown.into_series(format!("{stem}_{side}").into()).into_column());
            }
            stems.push(stem);
        }
        columns.extend(self.table.row_hash_columns(pairs)?);
        Ok(DataFrame::new(pairs.len(), columns)?)
    }

    /// Returns what each pair's two clusters are worth, and how much an answer could move.
    fn worth_columns(&self, pairs: &[RecordPair]) -> [Column; 3] {
        let doubtful = self.doubtful_merges().entries.into_iter();
        let loosely_held: HashMap<RecordPair, f64> =
            doubtful.map(|entry| (self.rows_of(entry.shown.ends()), entry.stake)).collect();
        let mut of_entity = HashMap::default();
        let mut worth = |row: RecordId| {
            let sum = || worth_of(self.table, self.cluster_of(row)).map(rounded);
            *of_entity.entry(self.entities.of_row[row]).or_insert_with(sum)
        };
        let sides = Vec::from_iter(pairs.iter().map(|&(a, b)| [worth(a), worth(b)]));
        let stakes = pairs.iter().zip(&sides).map(|(pair @ &(a, b), &sides)| {
            match self.entities.of_row[a] == self.entities.of_row[b] {
                true => loosely_held.get(pair).copied().map(rounded),
                false => Some(worth_moved(sides)),
            }
        });
        let values = [
            stakes.collect(),
            Vec::from_iter(sides.iter().map(|sides| sides[0])),
            Vec::from_iter(sides.iter().map(|sides| sides[1])),
        ];
        std::array::from_fn(|at| Column::new(WORTH_COLUMNS[at].into(), &values[at]))
    }
}
