//! Takes all of a store's records, and gives its index from one whole run over them.
//!
//! A first sync, a rematch and a migration all come here. It reads nothing of the index before, and
//! it changes no cluster: what becomes of the run's own clusters is for the caller to say.

use std::sync::Arc;

use indexmap::IndexMap;

use super::summary::ProfileSummary;
use super::{Index, vectors};
use crate::assess::findings::Findings;
use crate::base::ids::RecordId;
use crate::config::Config;
use crate::io::table::Table;
use crate::jobs::pipeline::{Matching, Scores, Stages, Summary};
use crate::prepare::field::Frequencies;
use crate::resolve::cluster::{Entities, KEYED};
use crate::resolve::labels::Label;
use crate::score::block::search::stored::StoredSearch;
use crate::score::model::Model;
use crate::store::db::Access;
use crate::store::given::decisions;
use crate::store::given::records::RecordList;
use crate::store::ingest::drift;
use crate::store::pages::{self, PageKind};
use crate::store::transaction::Transaction;
use crate::{Error, Job, Result};

pub(crate) struct WholeRun<'a> {
    pub list: &'a RecordList,
    /// That of the list.
    pub table: Table,
    pub config: Config,
    /// Without one, it trains.
    pub model: Option<Model>,
    /// Frozen ones, or new ones for it to count into.
    pub frequencies: Arc<Frequencies>,
    /// On records.
    pub decisions: &'a [Label],
}

pub(crate) struct Built {
    /// With the cluster ids that the records had before. It is still to be written.
    pub index: Index,
    /// Their rows are those of the list.
    pub entities: Entities,
    pub scores: Scores,
    pub summary: Summary,
    pub statistics: IndexMap<String, f64>,
}

impl WholeRun<'_> {
    /// The keys, the vocabulary and the vectors replace the store's on the way, unless the
    /// transaction only reads.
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
            decisions: &decisions,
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

        let before = list.placements(tx);
        let mut placements = before.clone();
        RecordId::each(records).for_each(|(row, record)| placements[record].profile = profile(row));

        // These follow from the records, and would not outlast the one that they all lead to.
        let mut edges = data.edges;
        edges.retain(|edge| edge.weight != KEYED);

        let mut scores = data.manifest.scores;
        scores.model = scores.model.with_config(&data.manifest.config);
        scores.key = 0;
        tx.embedded += matched.summary.embeddings.map_or(0, |work| work.embedded);
        Ok(Built {
            index: Index { placements, summaries, edges, before, saved: None },
            entities: data.entities,
            scores,
            summary: matched.summary,
            statistics,
        })
    }
}

/// Empties the stored index, and writes what a later record finds its partners by.
fn write_blocking(tx: &mut Transaction, findings: &Findings) -> Result<()> {
    let Findings { config, matcher, profiles, .. } = findings;
    Index::clear(tx)?;
    vectors::replace(tx, config, profiles)?;
    pages::add_lists(
        tx,
        PageKind::Keys,
        &matcher.keys(profiles).short_keys(&Vec::from_iter(profiles.ids())),
    )?;
    let searches = StoredSearch::all(config, profiles);
    searches
        .iter()
        .try_for_each(|search| pages::add_lists(tx, PageKind::Vocabulary, &search.vocabulary()))
}
