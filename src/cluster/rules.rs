//! What clustering must honour beside the weights.

use crate::compare::Memos;
use crate::config::{Band, ClusterOptions, Config, Kind, Linkage};
use crate::field::{Cleaner, Profiles, Reading, Recipe, key_recipes};
use crate::labels::Constraints;
use crate::model::{Edge, Scorer, weight};

/// The field of the records' types, if thresholds differ by type.
pub(crate) fn type_recipe(options: &ClusterOptions) -> Option<Recipe> {
    options.type_column.as_ref().map(|column| vec![Reading::new(column, Cleaner::Of(Kind::Text))])
}

#[derive(Clone)]
pub(crate) struct Rules {
    pub one_to_one: bool,
    pub constraints: Constraints,
    pub(super) method: Linkage,
    pub identifiers_separate: bool,
    /// The usual band and each type's, each with the weight from which it merges.
    bands: Vec<(Band, f32)>,
    /// For each profile, a position among those; empty where there are no types.
    types: Vec<u32>,
    /// Whether each profile has an exact key; empty where there are none.
    keyed: Vec<bool>,
}

impl Rules {
    pub fn new(config: &Config, profiles: &Profiles, constraints: Constraints, one_to_one: bool) -> Self {
        let options = &config.cluster;
        let keys: Vec<_> = key_recipes(config).map(|recipe| &profiles[&recipe]).collect();
        let has_key = |profile| keys.iter().any(|key| key.cell(profile).is_some());
        let keyed = (0..keys.first().map_or(0, |key| key.rows())).map(has_key).collect();
        let types = type_recipe(options).map_or(Vec::new(), |recipe| {
            let cleaned = |name: &String| {
                let mut values = Vec::new();
                recipe[0].cleaner.clean(name, &mut values);
                values.pop()
            };
            let (field, names) = (&profiles[&recipe], options.types.keys().map(cleaned).collect::<Vec<_>>());
            let type_of = |profile| {
                let own = field.first(profile).map(|code| &field.values[code]);
                names.iter().position(|name| name.as_deref() == own).map_or(0, |at| at as u32 + 1)
            };
            (0..field.rows()).map(type_of).collect()
        });
        let bands = options.bands().map(with_weight).collect();
        let (method, identifiers_separate) = (options.method, options.identifiers_separate);
        Self { one_to_one, constraints, method, identifiers_separate, bands, types, keyed }
    }

    /// The same rules with one threshold for all types.
    pub fn at_threshold(&self, merge: f64) -> Self {
        Self { bands: vec![with_weight(Band { review: merge, merge })], types: Vec::new(), ..self.clone() }
    }

    /// Whether some profile has the type that the config lists at a position.
    pub fn has_type(&self, position: usize) -> bool {
        self.types.contains(&(position as u32 + 1))
    }

    #[inline]
    fn of(&self, profile: u32) -> (Band, f32) {
        self.bands[self.types.get(profile as usize).map_or(0, |&at| at as usize)]
    }

    /// The probability that a profile's records are one, if that is enough to merge them. Two records
    /// that say only "John Smith" are equal, and still may be two people.
    pub fn link_among_copies(&self, profile: u32, scorer: &Scorer, memos: &mut Memos) -> Option<f64> {
        if self.keyed.get(profile as usize) == Some(&true) {
            return Some(1.0);
        }
        Some(scorer.probability(profile, profile, memos)).filter(|&link| link >= self.of(profile).0.merge)
    }

    /// A pair of two types merges only if both would, and is reviewed if either would be.
    pub fn band(&self, a: u32, b: u32) -> Band {
        let (a, b) = (self.of(a).0, self.of(b).0);
        Band { review: a.review.min(b.review), merge: a.merge.max(b.merge) }
    }

    #[inline]
    pub fn is_strong(&self, edge: &Edge) -> bool {
        edge.weight >= self.of(edge.left).1.max(self.of(edge.right).1)
    }
}

fn with_weight(band: Band) -> (Band, f32) {
    (band, weight(band.merge) as f32)
}
