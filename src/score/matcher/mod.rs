//! The one place where records are prepared, keyed, scored and explained under a trained model.
//!
//! A [`Matcher`] owns all that a weight depends on besides the two records: the plan, the model and
//! the value frequencies. A run, a store, Spark and a single new pair all score through one, so a
//! pair weighs the same wherever it is scored. Nothing here reads or writes anything.
//!
//! Before there is a model there is only a [`MatchPlan`], which is enough to prepare and block.

mod plan;
mod version;
mod waterfall;

use std::sync::Arc;

pub(crate) use plan::{Grouping, MatchPlan};
pub(crate) use version::{CODE_VERSION, DerivedBy};
pub(crate) use waterfall::{Step, Waterfall};

use crate::Result;
use crate::base::ids::ProfileId;
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::{Frequencies, Profiles};
use crate::score::block::KeyGenerator;
use crate::score::compare::Comparers;
use crate::score::model::{Correction, Model, Scorer};

#[derive(Clone)]
pub(crate) struct Matcher {
    plan: MatchPlan,
    model: Model,
    /// How common each value is in the whole input. If this is `None`, values are counted among the
    /// profiles being scored, which must then be the whole input.
    frequencies: Option<Arc<Frequencies>>,
}

const _: () = {
    const fn is_shared_between_threads<T: Send + Sync + 'static>() {}
    is_shared_between_threads::<Matcher>();
};

impl Matcher {
    pub fn new(plan: MatchPlan, model: Model, frequencies: Option<Arc<Frequencies>>) -> Self {
        Self { plan, model, frequencies }
    }

    /// Returns a matcher whose model has this correction in place of any other.
    pub fn with_correction(&self, correction: Option<Correction>) -> Self {
        Self { model: self.model.clone().with_correction(correction), ..self.clone() }
    }

    pub fn plan(&self) -> &MatchPlan {
        &self.plan
    }

    pub fn config(&self) -> &Config {
        self.plan.config()
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Cleans a table's records into profiles, whose values count as rare or common according to
    /// this matcher's frequencies.
    pub fn prepare(&self, table: &Table, grouping: Grouping) -> Result<Profiles> {
        Ok(self.plan.prepare(table, grouping)?.counted_by(self.frequencies.as_ref()))
    }

    /// Returns a generator of the blocking keys of prepared profiles.
    pub fn keys<'a>(&self, profiles: &'a Profiles) -> KeyGenerator<'a> {
        self.plan.keys(profiles)
    }

    /// Returns a scorer for any pairs of some prepared profiles.
    pub fn scorer<'a>(&self, profiles: &'a Profiles) -> Result<Scorer<'a>> {
        self.scorer_from(self.plan.comparers(profiles))
    }

    /// Returns a scorer that reuses existing comparers, such as those that training built.
    pub fn scorer_from<'a>(&self, comparers: Comparers<'a>) -> Result<Scorer<'a>> {
        Scorer::new(&self.model, comparers)
    }

    /// Breaks a pair's match weight down into what each comparison adds.
    pub fn explain(&self, scorer: &Scorer, a: ProfileId, b: ProfileId) -> Waterfall {
        Waterfall::of(&self.model, scorer, a, b)
    }
}

#[cfg(test)]
pub(crate) mod tests;
