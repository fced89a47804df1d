//! Builds a store's index from scratch, by one matching run over all its records.
//!
//! A first sync, a rematch and a migration all do this. The build changes no cluster ids. It
//! returns the entities that the run found, and the caller decides whether to adopt them.

use std::sync::Arc;

use indexmap::IndexMap;

use super::maps::{BLOCKS, POSTINGS, VOCABULARY};
use super::summary::ProfileSummary;
use super::{Index, Placement, vectors};
use crate::assess::findings::Findings;
use crate::base::ids::{ProfileId, RecordId};
use crate::config::Config;
use crate::io::table::Table;
use crate::jobs::pipeline::{Matching, Scores, Stages, Summary};
use crate::prepare::field::Frequencies;
use crate::resolve::cluster::{Entities, KEYED};
use crate::resolve::labels::Label;
use crate::score::block::search::stored::{Listing, StoredSearch};
use crate::score::model::Model;
use crate::store::db::Access;
use crate::store::given::decisions;
use crate::store::given::records::RecordList;
use crate::store::ingest::drift;
use crate::store::transaction::Transaction;
use crate::{Error, Job, Result};

/// The inputs of a matching run over all of a store's records.
pub(crate) struct WholeRun<'a> {
    pub list: &'a RecordList,
    /// The values of the records in `list`, one row for each.
    pub table: Table,
    pub config: Config,
    /// The model to score with. If there is none, the run trains a model.
    pub model: Option<Model>,
    /// The counts of words and values to score with. These are either the store's frozen counts, or
    /// an empty set that the run fills in.
    pub frequencies: Arc<Frequencies>,
    /// People's decisions. They name records by their ids in the store, and not by rows of `table`.
    pub decisions: &'a [Label],
}

pub(crate) struct Built {
    /// The new index, which is not saved yet. Its records still have their earlier cluster ids.
    pub index: Index,
    /// The entities that the run found. Their rows are positions in the run's list of records.
    pub entities: Entities,
    pub scores: Scores,
    pub summary: Summary,
    pub statistics: IndexMap<String, f64>,
}

impl WholeRun<'_> {
    /// Matches all the records, and returns the new index with the entities that were found. Unless
    /// the transaction is read-only, this also replaces the store's blocking keys, vocabulary and
    /// embeddings.
    pub fn build(self, tx: &mut Transaction, stages: &mut Stages) -> Result<Built> {
        let Self { list, table, config, model, frequencies, decisions } = self;
        let records = list.records();
        let decisions = decisions::by_rows(decisions, &records);
        let job = model.into_iter().fold(Job::dedupe([]), Job::model);
        let has_same_vectors = tx
            .state
            .trained
            .as_ref()
            .is_some_and(|trained| vectors::embed_alike(trained.config(), &config));
        let vectors = if has_same_vectors { vectors::read(tx, None)? } else { Default::default() };

        let matching = Matching {
            job: &job,
            table: &table,
            config,
            curation: &Default::default(),
            decisions: &decisions,
            judged: Vec::new(),
            hearing: None,
            frequencies: Some(frequencies),
            vectors,
        };
        let (matched, described) = matching.run(stages, |findings| {
            if tx.access != Access::Read {
                write_blocking(tx, findings)?;
            }
            let Findings { config, profiles, .. } = findings;
            Ok::<_, Error>((ProfileSummary::of_all(config, profiles), drift::statistics(profiles)))
        })?;
        let (mut summaries, statistics) = described?;
        let data = matched.data;
        drop(table);

        let profile = |row: RecordId| data.profile_of[row];
        let decided = decisions.iter().map(|decision| decision.rows).filter(|(a, b)| a != b);
        ProfileSummary::keep_apart(&mut summaries, decided.map(|(a, b)| (profile(a), profile(b))));

        let placements = RecordId::each(list.placements())
            .map(|(row, (record, so_far))| (record, Placement { profile: profile(row), ..so_far }));

        // Edges for exact keys are not saved, because they can be made again from the records. All
        // the edges of a key lead to one of its holders, and would be lost if that record left.
        let mut edges = data.edges;
        edges.retain(|edge| edge.weight != KEYED);

        let mut scores = data.manifest.scores;
        scores.model = scores.model.with_config(&data.manifest.config);
        scores.key = 0;
        tx.embedded += matched.summary.embeddings.map_or(0, |work| work.embedded);
        Ok(Built {
            index: Index::whole(summaries, placements, edges),
            entities: data.entities,
            scores,
            summary: matched.summary,
            statistics,
        })
    }
}

/// Replaces what later syncs need in order to find candidate pairs: the profiles' embeddings,
/// blocking keys and searchable values.
fn write_blocking(tx: &mut Transaction, findings: &Findings) -> Result<()> {
    let Findings { config, matcher, profiles, .. } = findings;
    vectors::replace(tx, config, profiles)?;
    let blocks =
        matcher.keys(profiles).stored_blocks(&Vec::from_iter(profiles.ids()), ProfileId(0));
    let list_values = || Listing::of_all(&StoredSearch::all(config, profiles));
    let (written, listing) = rayon::join(|| BLOCKS.replace(tx, &blocks), list_values);
    written?;
    VOCABULARY.replace(tx, &listing.entries)?;
    POSTINGS.replace(tx, &listing.postings)
}
