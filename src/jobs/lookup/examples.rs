//! Takes queries, and writes the features of their candidates, for `benches/retrain.py` to learn
//! mention trees from.

use std::path::Path;

use polars::prelude::*;
use rayon::prelude::*;

use super::candidates::Finder;
use super::queries::Queries;
use super::register::CHUNK;
use super::{MatchJob, learn};
use crate::Result;
use crate::base::ids::RecordId;
use crate::io::table::take;
use crate::io::table::write::{Staging, write_parquet};
use crate::score::compare::mention::MentionFeatures;

impl MatchJob<'_> {
    /// A row for each name and holder that a query is weighed against. A quarter of the queries are
    /// read as if their file's wording were unknown, as it is to a server without a model.
    pub(crate) fn write_examples(&self, file: &Path) -> Result<()> {
        let index = &*self.register.index;
        let (table, assumed) = self.read()?;
        let queries = Queries::new(&table, &assumed.columns, index)?;
        let learned = learn::wording(assumed.clone(), &queries, index);
        let examples_of = |(chunk, rows): (usize, &[RecordId])| {
            let mut finder =
                Finder::new(index, if chunk % 4 == 3 { &assumed } else { &learned }, &queries);
            let mut examples = Vec::new();
            for &row in rows {
                finder.features(row, &[], |seen| {
                    examples.push((row, index.entry_of[seen.profile], seen.values))
                });
            }
            examples
        };
        let examples: Vec<_> =
            table.order.par_chunks(CHUNK / 8).enumerate().flat_map_iter(examples_of).collect();

        let rows = Vec::from_iter(examples.iter().map(|own| own.0));
        let entries = Vec::from_iter(examples.iter().map(|own| Some(own.1)));
        let mut columns = vec![
            take(&table.ids, &rows)?.with_name("id".into()).into_column(),
            index.entries.id_column("match_id", &entries)?,
        ];
        columns.extend(MentionFeatures::names().enumerate().map(|(at, name)| {
            Float32Chunked::from_vec(name.into(), examples.iter().map(|own| own.2[at]).collect())
                .into_column()
        }));
        let frame = DataFrame::new(examples.len(), columns)?;
        Staging::write_alone(file, |file| write_parquet(&frame, |_| None, file))
    }
}
