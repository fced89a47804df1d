//! Scores a pair of records that a run never saw, giving the weight that the run would have given.

use serde_json::value::RawValue;

use crate::base::ids::ProfileId;
use crate::base::seeded::hash_text;
use crate::io::table::{DateOrders, Table};
use crate::prepare::field::embeddings::KnownVectors;
use crate::prepare::field::{Profiles, date_orders, meaning_recipe};
use crate::prepare::semantic;
use crate::score::matcher::{Grouping, Matcher};
use crate::{Error, Result};

/// How well two records match.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The log2 odds that the two records match.
    pub match_weight: f64,
    /// The probability that the two records match.
    pub match_probability: f64,
    /// Each comparison's name with the level that the pair reached. The level is `None` if there
    /// was nothing to compare.
    pub levels: Vec<(String, Option<String>)>,
}

/// What is needed to score new pairs. An outcome builds this for its first new pair, and keeps it.
pub(super) struct PairScorer {
    /// The run's matcher. Its value frequencies are frozen, so new records do not change them.
    matcher: Matcher,
    columns: Vec<String>,
    date_orders: DateOrders,
    /// A pool of one thread, because waking a second thread takes longer than scoring a pair.
    pool: rayon::ThreadPool,
}

impl PairScorer {
    pub fn new(matcher: Matcher, run_table: &Table) -> Result<Self> {
        Ok(Self {
            columns: matcher.plan().columns(),
            date_orders: date_orders(run_table, matcher.plan().recipes())?,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .map_err(Error::internal)?,
            matcher,
        })
    }

    /// Scores two records, which are given as JSON and read as the records of `run_table` were.
    /// `known` holds the run's embeddings, if it used any.
    pub fn score(
        &self,
        records: &[Box<RawValue>],
        run_table: &Table,
        known: &KnownVectors,
    ) -> Result<Score> {
        let Self { matcher, columns, date_orders, pool } = self;
        pool.install(|| {
            let mut table = run_table.of_records(records, &matcher.config().input, columns)?;
            table.derive(&matcher.config().derived);
            table.date_orders.clone_from(date_orders);
            let mut profiles = matcher.prepare(&table, Grouping::EachRecord)?;
            self.embed(&mut profiles, known)?;
            let waterfall =
                matcher.explain(&matcher.scorer(&profiles)?, ProfileId(0), ProfileId(1));
            Ok(Score {
                match_weight: waterfall.weight,
                match_probability: waterfall.probability(),
                levels: waterfall.levels,
            })
        })
    }

    fn embed(&self, profiles: &mut Profiles, known: &KnownVectors) -> Result<()> {
        let config = self.matcher.config();
        let Some(recipe) = meaning_recipe(config) else { return Ok(()) };
        let texts = profiles[&recipe].values.iter().map(hash_text);
        // One more of the run's vectors is always passed on, to show how long new vectors must be.
        let wanted = texts.filter_map(|text| known.get_key_value(&text)).chain(known.iter().next());
        let wanted = wanted.map(|(&text, vector)| (text, vector.clone())).collect();
        semantic::embed(profiles, config, wanted, &|_, _| ()).map(drop)
    }
}
