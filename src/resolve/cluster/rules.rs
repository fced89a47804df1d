//! Takes a config and decisions, and gives what clustering must honour beside the weights.

use super::KEYED;
use crate::base::ids::ProfileId;
use crate::config::{Band, Config, EntityLevel, Keep, Linkage};
use crate::prepare::field::{Profiles, key_recipes, type_recipe};
use crate::resolve::labels::Constraints;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer, weight};

/// Only the preset `group` gives a pair so high a weight.
const OF_ONE_GROUP: f32 = 80.0;

#[derive(Clone)]
pub(crate) struct Rules {
    pub one_to_one: bool,
    pub constraints: Constraints,
    pub(super) method: Linkage,
    pub(super) keep: Keep,
    pub identifiers_separate: bool,
    /// The weight from which an edge is between members of a group, which it joins whatever their
    /// other pairs say.
    pub(super) of_one_group: f32,
    /// The usual ones, then each type's.
    bands: Vec<Thresholds>,
    /// For each profile, a position among those; empty where there are no types.
    types: Vec<u32>,
    /// Whether each profile has an exact key; empty where there are none.
    keyed: Vec<bool>,
}

/// A band, and its two probabilities as weights.
#[derive(Clone, Copy)]
struct Thresholds {
    band: Band,
    review: f32,
    merge: f32,
}

impl Thresholds {
    fn of(band: Band) -> Self {
        Self { band, review: weight(band.review) as f32, merge: weight(band.merge) as f32 }
    }
}

impl Rules {
    pub fn new(
        config: &Config,
        profiles: &Profiles,
        constraints: Constraints,
        one_to_one: bool,
    ) -> Self {
        let options = &config.cluster;
        let keys: Vec<_> = key_recipes(config).map(|recipe| &profiles[&recipe]).collect();
        let has_key = |profile| keys.iter().any(|key| key.cell(profile).is_some());
        let keyed = profiles.ids().take_while(|_| !keys.is_empty()).map(has_key).collect();
        let types = type_recipe(options).map_or(Vec::new(), |recipe| {
            let cleaned = |name: &String| {
                let mut values = Vec::new();
                recipe[0].cleaner.clean(name, &mut values);
                values.pop()
            };
            let field = &profiles[&recipe];
            let names = options.types.keys().map(cleaned).collect::<Vec<_>>();
            let type_of = |profile| {
                let own = field.first(profile).map(|code| &field.values[code]);
                names.iter().position(|name| name.as_deref() == own).map_or(0, |at| at as u32 + 1)
            };
            profiles.ids().map(type_of).collect()
        });
        Self {
            one_to_one,
            constraints,
            method: options.method,
            keep: config.merge.keep,
            // Each subsidiary has a number of its own.
            identifiers_separate: options.identifiers_separate
                && config.level() != EntityLevel::Group,
            of_one_group: if config.level() == EntityLevel::Group { OF_ONE_GROUP } else { KEYED },
            bands: options.bands().map(Thresholds::of).collect(),
            types,
            keyed,
        }
    }

    /// The same rules with one threshold for all types.
    pub fn at_threshold(&self, merge: f64) -> Self {
        Self {
            bands: vec![Thresholds::of(Band { review: merge, merge })],
            types: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether some profile has the type that the config lists at a position.
    pub fn has_type(&self, position: usize) -> bool {
        self.types.contains(&(position as u32 + 1))
    }

    #[inline]
    fn of(&self, profile: ProfileId) -> Thresholds {
        self.bands[self.types.get(profile.index()).map_or(0, |&at| at as usize)]
    }

    pub fn has_key(&self, profile: ProfileId) -> bool {
        self.keyed.get(profile.index()) == Some(&true)
    }

    /// The probability that a profile's records are one, if that is enough to merge them. Two
    /// records that say only "John Smith" are equal, and still may be two people.
    pub fn link_among_copies(
        &self,
        profile: ProfileId,
        scorer: &Scorer,
        memos: &mut Memos,
    ) -> Option<f64> {
        if self.has_key(profile) {
            return Some(1.0);
        }
        Some(scorer.probability(profile, profile, memos))
            .filter(|&link| link >= self.of(profile).band.merge)
    }

    /// A pair of two types merges only if both would, and is reviewed if either would be.
    pub fn band(&self, a: ProfileId, b: ProfileId) -> Band {
        let a = self.of(a).band;
        let b = self.of(b).band;
        Band { review: a.review.min(b.review), merge: a.merge.max(b.merge) }
    }

    #[inline]
    pub fn is_strong(&self, edge: &Edge) -> bool {
        edge.weight >= self.merge_weight(edge)
    }

    /// The threshold for an edge's ends, as a weight.
    #[inline]
    pub fn merge_weight(&self, edge: &Edge) -> f32 {
        self.of(edge.left).merge.max(self.of(edge.right).merge)
    }

    /// Whether an edge is worth a person's look, if its ends stay apart.
    pub fn is_worth_review(&self, edge: &Edge) -> bool {
        edge.weight >= self.of(edge.left).review.min(self.of(edge.right).review)
    }
}
