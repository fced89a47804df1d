//! Takes a pair of records that a run never saw, and gives the weight that the run would have given
//! it.

use serde::Serialize;

use super::Outcome;
use crate::base::ids::ProfileId;
use crate::base::seeded::hash_text;
use crate::io::table::DateOrders;
use crate::prepare::field::{Profiles, date_orders, meaning_recipe};
use crate::prepare::semantic;
use crate::score::matcher::{Grouping, Matcher};
use crate::{Error, Result};

/// How well two records match.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The log2 odds that they do.
    pub match_weight: f64,
    /// The same, as a probability.
    pub match_probability: f64,
    /// Each comparison's name, and the pair's level unless there is nothing to compare.
    pub levels: Vec<(String, Option<String>)>,
}

/// What an outcome keeps from its first new pair on.
pub(super) struct PairScorer {
    /// With the run's frequencies, frozen.
    matcher: Matcher,
    columns: Vec<String>,
    date_orders: DateOrders,
    /// Of one thread, since waking another takes longer than a pair does.
    pool: rayon::ThreadPool,
}

impl Outcome {
    /// Scores two new records with this run's model and frequencies. Each is a map or a struct,
    /// nested or flat, and may lack columns. The first call counts the frequencies again.
    pub fn score(&self, a: &impl Serialize, b: &impl Serialize) -> Result<Score> {
        let records = [serde_json::value::to_raw_value(a), serde_json::value::to_raw_value(b)];
        let records = records.into_iter().collect::<Result<Vec<_>, _>>().map_err(Error::input)?;
        let PairScorer { matcher, columns, date_orders, pool } = self.pair_scorer()?;
        pool.install(|| {
            let mut table =
                self.results.table.of_records(&records, &self.config().input, columns)?;
            table.date_orders.clone_from(date_orders);
            let mut profiles = matcher.prepare(&table, Grouping::EachRecord)?;
            self.embed(&mut profiles)?;
            let waterfall =
                matcher.explain(&matcher.scorer(&profiles)?, ProfileId(0), ProfileId(1));
            Ok(Score {
                match_weight: waterfall.weight,
                match_probability: waterfall.probability(),
                levels: waterfall.levels,
            })
        })
    }

    fn embed(&self, profiles: &mut Profiles) -> Result<()> {
        let Some(recipe) = meaning_recipe(self.config()) else { return Ok(()) };
        let known = &self.results.matched.data.vectors;
        let texts = profiles[&recipe].values.iter().map(hash_text);
        // Any one of the run's vectors shows how long the new ones must be.
        let wanted = texts.filter_map(|text| known.get_key_value(&text)).chain(known.iter().next());
        let wanted = wanted.map(|(&text, vector)| (text, vector.clone())).collect();
        semantic::embed(profiles, self.config(), wanted, &|_, _| ()).map(drop)
    }

    fn pair_scorer(&self) -> Result<&PairScorer> {
        if let Some(scorer) = self.pair_scorer.get() {
            return Ok(scorer);
        }
        // Binding the comparisons is what counts the values.
        self.study(|_| Ok(()))?;
        let matcher =
            self.results.matched.data.matcher(Some(self.restored()?.frequencies.frozen()));
        let scorer = PairScorer {
            columns: matcher.plan().columns(),
            date_orders: date_orders(&self.results.table, matcher.plan().recipes())?,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .map_err(Error::internal)?,
            matcher,
        };
        Ok(self.pair_scorer.get_or_init(|| scorer))
    }
}
