//! The settings that clustering obeys: thresholds, the linkage method, the user's rules and
//! people's decisions.
//!
//! A config may give each type of record its own thresholds, for example a stricter one for schools
//! than for firms. [`Rules`] finds each profile's type once, so that testing an edge is quick.

use super::KEYED;
use super::certainties::Certainty;
use super::marks::Marks;
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::base::packed::Lists;
use crate::config::{Band, Config, EntityLevel, Keep, Linkage};
use crate::prepare::field::{Profiles, alias_recipe, key_recipes, type_recipe};
use crate::resolve::labels::Constraints;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer, weight};

/// An edge with at least this match weight is between two members of a corporate group. Only the
/// comparison preset `group` gives a pair so high a weight.
const GROUP_WEIGHT: f32 = 80.0;

#[derive(Clone)]
pub(crate) struct Rules {
    pub one_to_one: bool,
    pub constraints: Constraints,
    pub marks: Marks,
    /// The profiles that have a name of each entity in the aliases.
    pub(super) aliased: Lists<ProfileId>,
    pub(super) method: Linkage,
    pub(super) keep: Keep,
    pub identifiers_separate: bool,
    /// An edge with at least this weight is between members of a corporate group, and joins their
    /// clusters whatever the other pairs say. If entities are not groups, no scored edge reaches
    /// it.
    pub(super) group_weight: f32,
    /// The default thresholds, followed by the thresholds of each type in the config.
    bands: Vec<Thresholds>,
    /// For each profile, the position of its thresholds in `bands`. The list is empty if the config
    /// has no types.
    types: Vec<u32>,
    /// Whether each profile has an exact key. The list is empty if the config has no exact keys.
    keyed: Vec<bool>,
}

/// The thresholds for review and for merging, both as probabilities (`band`) and as match weights.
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
                let type_name = field.first(profile).map(|code| &field.values[code]);
                names
                    .iter()
                    .position(|name| name.as_deref() == type_name)
                    .map_or(0, |at| at as u32 + 1)
            };
            profiles.ids().map(type_of).collect()
        });
        Self {
            one_to_one,
            constraints,
            marks: Marks::of(config, profiles),
            aliased: alias_recipe(config)
                .map_or_else(Lists::default, |recipe| profiles[&recipe].profiles_by_value()),
            method: options.method,
            keep: config.merge.keep,
            // Identifiers cannot separate corporate groups, whose subsidiaries all have different
            // numbers.
            identifiers_separate: options.identifiers_separate
                && config.level() != EntityLevel::Group,
            group_weight: if config.level() == EntityLevel::Group { GROUP_WEIGHT } else { KEYED },
            bands: options.bands().map(Thresholds::of).collect(),
            types,
            keyed,
        }
    }

    /// Returns a copy of the rules in which every type of record merges at the probability `merge`.
    pub fn at_threshold(&self, merge: f64) -> Self {
        Self {
            bands: vec![Thresholds::of(Band { review: merge, merge })],
            types: Vec::new(),
            ..self.clone()
        }
    }

    /// Returns the pairs about which something is certain, in the order in which to obey them.
    pub(super) fn certain_pairs(&self) -> impl Iterator<Item = (Pair, Certainty)> {
        let Constraints { together, apart, .. } = &self.constraints;
        (self.aliased_pairs().map(|pair| (pair, Certainty::Aliases)))
            .chain(apart.iter().map(|&pair| (pair, Certainty::Different)))
            .chain(together.iter().map(|&pair| (pair, Certainty::Same)))
    }

    /// Returns enough pairs to connect the profiles of each entity in the aliases. Where another
    /// rule divides those profiles, the pairs within each part come before those across parts.
    pub fn aliased_pairs(&self) -> impl Iterator<Item = Pair> {
        self.aliased.iter().filter(|holders| holders.len() > 1).flat_map(|holders| {
            let parts = self.marks.parts(holders);
            let within =
                parts.iter().flat_map(|part| part[1..].iter().map(|&member| (part[0], member)));
            let across = parts[1..].iter().map(|part| ordered(parts[0][0], part[0]));
            Vec::from_iter(within.chain(across))
        })
    }

    /// Returns the pairs that an alias or a decision says are the same.
    pub fn said_to_be_same(&self) -> impl Iterator<Item = Pair> {
        self.aliased_pairs().chain(self.constraints.together.iter().copied())
    }

    /// Whether any profile is of the type at `position` in the config's list of types.
    pub fn has_type(&self, position: usize) -> bool {
        self.types.contains(&(position as u32 + 1))
    }

    #[inline]
    fn thresholds(&self, profile: ProfileId) -> Thresholds {
        self.bands[self.types.get(profile.index()).map_or(0, |&at| at as usize)]
    }

    pub fn has_key(&self, profile: ProfileId) -> bool {
        self.keyed.get(profile.index()) == Some(&true)
    }

    /// Returns the probability that the equal records of one profile are the same entity, or `None`
    /// if it is too low to merge them. Two records that say only "John Smith" are equal, and still
    /// may be two people.
    pub fn link_among_copies(
        &self,
        profile: ProfileId,
        scorer: &Scorer,
        memos: &mut Memos,
    ) -> Option<f64> {
        if self.has_key(profile) || self.marks.alias(profile).is_some() {
            return Some(1.0);
        }
        Some(scorer.probability(profile, profile, memos))
            .filter(|&link| link >= self.thresholds(profile).band.merge)
    }

    /// Returns the thresholds for a pair of profiles. If their types differ, the pair merges only
    /// if both types would merge it, and is reviewed if either type would review it.
    pub fn band(&self, a: ProfileId, b: ProfileId) -> Band {
        let a = self.thresholds(a).band;
        let b = self.thresholds(b).band;
        Band { review: a.review.min(b.review), merge: a.merge.max(b.merge) }
    }

    /// Whether an edge reaches the threshold for merging.
    #[inline]
    pub fn is_strong(&self, edge: &Edge) -> bool {
        edge.weight >= self.merge_weight(edge)
    }

    /// Returns the match weight that an edge needs in order to merge its two profiles.
    #[inline]
    pub fn merge_weight(&self, edge: &Edge) -> f32 {
        self.thresholds(edge.left).merge.max(self.thresholds(edge.right).merge)
    }

    /// Whether an edge is strong enough for a person to review, if its ends are in different
    /// clusters.
    pub fn is_worth_review(&self, edge: &Edge) -> bool {
        edge.weight >= self.thresholds(edge.left).review.min(self.thresholds(edge.right).review)
    }
}
