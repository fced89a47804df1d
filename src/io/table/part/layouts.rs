//! Splits a source that was read from several files into its layouts. A layout is the rows of all
//! the files that have the same columns. Comparing layouts shows which headers changed on the way.

use indexmap::IndexMap;

use crate::Result;
use crate::io::table::flatten::{Flat, Leaf};
use crate::io::table::identity::ids::Ids;
use crate::io::table::{Notes, Table, take};

/// A function that is given a table for each layout of one source, the largest first, and says
/// which columns should take the names of which others.
pub(crate) type MatchHeaders<'a> = &'a dyn Fn(&[Table]) -> Result<IndexMap<String, String>>;

impl Flat {
    /// Unites the columns that `match_headers` finds to be one, and notes that under the `source`.
    pub(in crate::io::table) fn unite_changed_headers(
        &mut self,
        source: &str,
        match_headers: MatchHeaders,
    ) -> Result<()> {
        if self.notes.absences.is_empty() {
            return Ok(());
        }
        let names = match_headers(&self.layouts(source)?)?;
        if !names.is_empty() {
            self.rename(&names)?;
            self.notes.aligned.entry(source.into()).or_default().extend(names);
        }
        Ok(())
    }

    fn layouts(&self, source: &str) -> Result<Vec<Table>> {
        let files = &self.notes.origins;
        let mut has_column = vec![vec![true; self.leaves.len()]; files.len()];
        for (column, leaf) in self.leaves.iter().enumerate() {
            for absent in self.notes.rows_without(&leaf.name) {
                let file = files.partition_point(|(_, rows)| rows.end <= absent.start);
                has_column[file][column] = false;
            }
        }
        let mut layouts = IndexMap::<Vec<bool>, Vec<u32>>::new();
        for (columns, (_, rows)) in has_column.into_iter().zip(files) {
            layouts.entry(columns).or_default().extend(rows.start as u32..rows.end as u32);
        }
        layouts.retain(|_, rows| !rows.is_empty());
        layouts.sort_by(|_, a, _, b| b.len().cmp(&a.len()));

        let table_of = |(has_column, rows): (&Vec<bool>, &Vec<u32>)| {
            let present = self.leaves.iter().zip(has_column).filter(|(_, has)| **has);
            let leaves = present
                .map(|(leaf, _)| Ok(Leaf { values: take(&leaf.values, rows)?, ..leaf.clone() }));
            let leaves = leaves.collect::<Result<_>>()?;
            let part = Self { height: rows.len(), leaves, notes: Notes::default() };
            let ids = Ids::row_numbers((1..=rows.len() as i64).collect());
            Table::of_parts(vec![(source.into(), part, ids)], Vec::new(), None)
        };
        layouts.iter().map(table_of).collect()
    }
}
