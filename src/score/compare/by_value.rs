//! Takes a function of two values, and gives a comparer of their field. Of lists, the closest two
//! values count.

use super::{Comparer, Level, Memo};
use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::Field;

/// Equal values have the first level; `judge` sees the rest.
pub(super) struct ByValue<'a, L> {
    pub field: &'a Field,
    pub judge: fn(&Field, ValueId, ValueId) -> L,
}

impl<L: Level> Comparer for ByValue<'_, L> {
    fn levels(&self) -> Vec<String> {
        L::labels()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        memo.closest(self.field, left, right, |a, b| (self.judge)(self.field, a, b).position())
    }

    fn field(&self) -> &Field {
        self.field
    }
}
