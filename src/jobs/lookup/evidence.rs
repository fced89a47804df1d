//! The evidence that a query refers to one of the register's records, before and after its names are
//! weighed.

use crate::base::ids::{EntityId, ProfileId, ValueId};
use crate::prepare::field::Query;
use crate::score::compare::Pattern;
use crate::score::compare::mention::{Mention, MentionFeatures, Readings};
use crate::score::model::correction::Shift;

/// The match weight of two names that are plainly different. Organisations change their names, so
/// the weight is mild enough for a shared identifier to outweigh it.
pub(super) const WEIGHT_OF_UNLIKE_NAME: f32 = -13.0;
/// The match weight that stands in for the names' when the query or the entry has no name.
pub(super) const WEIGHT_OF_NO_NAME: f32 = -7.0;

/// One of the register's records, with the evidence that a query refers to it.
#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub entry: EntityId,
    pub profile: ProfileId,
    /// The two names that agree best: a position among the query's names, and one of the record's
    /// names. It is `None` if either side has no name.
    pub names: Option<(usize, ValueId)>,
    /// The match weight of the names, which is a blend of the `readings`.
    pub name_weight: f32,
    pub readings: Readings,
    pub levels: Pattern,
    /// What answers on other queries add to the weight.
    pub shift: Shift,
}

pub(super) type Values = [f32; MentionFeatures::COUNT];

/// One name of one of the register's records, compared with one name of a query.
pub(super) struct Seen<'a> {
    pub query: &'a Query<'a>,
    pub mention: &'a Mention<'a>,
    pub profile: ProfileId,
    pub names: (usize, ValueId),
    /// The features from which the name model computes a weight.
    pub values: &'a Values,
    /// Numbers a query's sets of `values` as they first appear. The records of one name often have
    /// the very same set, which need be scored only once.
    pub number: usize,
    pub is_sibling: bool,
    /// Whether the names need another value to bear them out. That is so of two trading names,
    /// which unrelated firms share, of two names whose legal forms are of different countries, and
    /// of a query that is in a country where the entry is not.
    pub needs_support: bool,
}

impl Seen<'_> {
    /// Returns the most that the names may weigh, whatever the trees make of them.
    pub fn highest_weight(&self) -> f32 {
        match (self.is_sibling, self.needs_support) {
            (true, _) => WEIGHT_OF_UNLIKE_NAME,
            (_, true) => WEIGHT_OF_NO_NAME,
            _ => f32::MAX,
        }
    }
}
