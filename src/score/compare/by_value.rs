//! The comparer for presets whose level depends on nothing but two values, such as `postcode` and
//! `date`. If a profile has several values, the closest two count.

use super::{Comparer, Level, LevelName, Memo};
use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::Field;

/// A comparer of one field. Equal values are on the first level, and `judge` is called for two
/// different values.
pub(super) struct ByValue<'a, L> {
    pub field: &'a Field,
    pub judge: fn(&Field, ValueId, ValueId) -> L,
}

impl<L: Level> Comparer for ByValue<'_, L> {
    fn levels(&self) -> Vec<LevelName> {
        L::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        memo.closest(self.field, left, right, |a, b| (self.judge)(self.field, a, b).position())
    }

    fn field(&self) -> &Field {
        self.field
    }
}
