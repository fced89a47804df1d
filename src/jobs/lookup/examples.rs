//! Writes training examples for the trees that score a name within a query. The script that
//! retrains the name model reads them.

use std::path::Path;

use polars::prelude::*;
use rayon::prelude::*;

use super::candidates::Finder;
use super::queries::Queries;
use super::{MatchJob, learn};
use crate::Result;
use crate::base::ids::RecordId;
use crate::io::table::take;
use crate::io::table::write::{Staging, write_parquet};
use crate::score::compare::mention::MentionFeatures;

/// Queries are taken in chunks of this size, and every fourth chunk is read without learned
/// wording.
const QUERIES_PER_CHUNK: usize = 16;

impl MatchJob<'_> {
    /// Writes a row of features for each query and each name of a record that the query is weighed
    /// against.
    ///
    /// For a quarter of the queries, the features ignore what was learned of the file's wording.
    /// The trees must also work for a server that has no learned model.
    pub(crate) fn write_examples(&self, file: &Path) -> Result<()> {
        let index = &*self.register.index;
        let (table, assumed) = self.read()?;
        let queries = Queries::new(&table, &assumed.columns, index)?;
        // The trees for other names must see the candidates that only the wide search finds.
        let assumed = assumed.open_to_other_names();
        let learned = learn::wording(assumed.clone(), &queries, index);
        let examples_of = |(chunk, rows): (usize, &[RecordId])| {
            let mut finder =
                Finder::new(index, if chunk % 4 == 3 { &assumed } else { &learned }, &queries);
            let mut examples = Vec::new();
            for &row in rows {
                finder.features(row, &[], |seen| {
                    examples.push((row, index.entry_of[seen.profile], *seen.values))
                });
            }
            examples
        };
        let examples: Vec<_> = table
            .order
            .par_chunks(QUERIES_PER_CHUNK)
            .enumerate()
            .flat_map_iter(examples_of)
            .collect();

        let rows = Vec::from_iter(examples.iter().map(|example| example.0));
        let entries = Vec::from_iter(examples.iter().map(|example| Some(example.1)));
        let mut columns = vec![
            take(&table.ids, &rows)?.with_name("id".into()).into_column(),
            index.entries.id_column("match_id", &entries)?,
        ];
        columns.extend(MentionFeatures::names().enumerate().map(|(feature, name)| {
            Float32Chunked::from_vec(
                name.into(),
                examples.iter().map(|example| example.2[feature]).collect(),
            )
            .into_column()
        }));
        let frame = DataFrame::new(examples.len(), columns)?;
        Staging::write_alone(file, |file| write_parquet(&frame, |_| None, file))
    }
}
