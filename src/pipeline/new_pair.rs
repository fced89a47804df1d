//! Scores a pair of records that a run never saw, by the run's model and frequencies.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;

use super::{Outcome, recipes};
use crate::compare::Comparers;
use crate::field::{Frequencies, Profiles, Recipe, date_orders, meaning_recipe};
use crate::model::{Scorer, probability};
use crate::seeded::hash_text;
use crate::table::DateOrders;
use crate::{Error, Result, semantic};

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

/// All that is needed to weigh a pair as the run would have.
pub(super) struct Scales {
    recipes: IndexSet<Recipe>,
    columns: Vec<String>,
    frequencies: Arc<Frequencies>,
    date_orders: DateOrders,
    /// Of one thread, since waking another takes longer than a pair does.
    pool: rayon::ThreadPool,
}

impl Outcome {
    /// Scores two new records with this run's model and frequencies. Each is a map or a struct, nested
    /// or flat, and may lack columns. The first call counts the frequencies again.
    pub fn score(&self, a: &impl Serialize, b: &impl Serialize) -> Result<Score> {
        let records = [serde_json::value::to_raw_value(a), serde_json::value::to_raw_value(b)];
        let records = records.into_iter().collect::<Result<Vec<_>, _>>().map_err(Error::input)?;
        let (scales, config) = (self.scales()?, self.config());
        scales.pool.install(|| {
            let mut table = self.results.table.of_records(&records, &config.input, &scales.columns)?;
            table.date_orders.clone_from(&scales.date_orders);
            let profiles = match config.is_imported() {
                true => Profiles::as_they_are(&table, scales.recipes.clone()),
                false => Profiles::new(&table, scales.recipes.clone(), false, &[]),
            };
            let mut profiles = profiles?.counted_by(Some(&scales.frequencies));
            self.embed(&mut profiles)?;
            let scorer = Scorer::new(self.model(), Comparers::new(config, &profiles))?;
            let evidence = scorer.comparers.evidence(0, 1, &mut scorer.comparers.memos());
            let levels = self.model().comparisons().iter().enumerate().map(|(at, comparison)| {
                let level = evidence.pattern.level(at).map(|level| comparison.levels[level].name.clone());
                (comparison.name.clone(), level)
            });
            let match_weight = scorer.weigh(evidence);
            Ok(Score { match_weight, match_probability: probability(match_weight), levels: levels.collect() })
        })
    }

    fn embed(&self, profiles: &mut Profiles) -> Result<()> {
        let Some(recipe) = meaning_recipe(self.config()) else { return Ok(()) };
        let (known, texts) =
            (&self.results.matched.data.vectors, profiles[&recipe].values.iter().map(hash_text));
        // Any one of the run's vectors shows how long the new ones must be.
        let wanted = texts.filter_map(|text| known.get_key_value(&text)).chain(known.iter().next());
        let wanted = wanted.map(|(&text, vector)| (text, vector.clone())).collect();
        semantic::embed(profiles, self.config(), wanted, &|_, _| ()).map(drop)
    }

    fn scales(&self) -> Result<&Scales> {
        if let Some(scales) = self.scales.get() {
            return Ok(scales);
        }
        let recipes = recipes(self.config());
        let columns = recipes.iter().flatten().flat_map(|reading| reading.columns.iter().cloned());
        let scales = Scales {
            columns: Vec::from_iter(columns.collect::<IndexSet<_>>()),
            frequencies: self.study(|_| Ok(())).and_then(|()| self.restored())?.frequencies.frozen(),
            date_orders: date_orders(&self.results.table, &recipes)?,
            pool: rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::internal)?,
            recipes,
        };
        Ok(self.scales.get_or_init(|| scales))
    }
}
