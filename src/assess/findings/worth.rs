//! What each entity is worth, in a run that has a weight. These sums are floats, for ranking and
//! for showing. The exact sums are in the merged rows.

use rayon::prelude::*;

use super::Findings;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::Table;
use crate::resolve::cluster::{Entities, worth_together};

pub(crate) struct Worth {
    by_entity: Vec<f64>,
}

impl Worth {
    /// Returns `None` if the run has no weight.
    pub fn of(table: &Table, entities: &Entities) -> Option<Self> {
        let sum = |entity| rounded(worth_of(table, &entities.rows[entity]).unwrap_or(0.0));
        let sums = || EntityId::par_all(entities.rows.len()).map(sum).collect();
        (!table.worth.is_empty()).then(|| Self { by_entity: sums() })
    }

    pub fn of_entity(&self, entity: EntityId) -> f64 {
        self.by_entity[entity]
    }

    pub fn total(&self) -> f64 {
        rounded(self.by_entity.iter().sum())
    }

    /// Returns up to `count` entities, from the one that is worth most downwards.
    pub fn largest(&self, count: usize) -> Vec<EntityId> {
        self.highest(count, |worth| worth)
    }

    /// Does the same, but counts a credit by its size.
    pub fn weightiest(&self, count: usize) -> Vec<EntityId> {
        self.highest(count, f64::abs)
    }

    fn highest(&self, count: usize, measure: impl Fn(f64) -> f64 + Sync) -> Vec<EntityId> {
        let of = |entity: &EntityId| measure(self.by_entity[*entity]);
        let order = |a: &EntityId, b: &EntityId| of(b).total_cmp(&of(a)).then(a.cmp(b));
        let mut entities = Vec::from_iter(EntityId::all(self.by_entity.len()));
        if count < entities.len() {
            entities.select_nth_unstable_by(count, order);
            entities.truncate(count);
        }
        entities.par_sort_unstable_by(order);
        entities
    }
}

/// Returns what some rows are worth together, or `None` if none of their sources has amounts. The
/// run must have a weight.
pub(crate) fn worth_of(table: &Table, rows: &[RecordId]) -> Option<f64> {
    rows.iter().map(|&row| table.worth[row]).fold(None, worth_together)
}

/// Rounds a sum to twelve digits, which drops the error that adding floats has left in it.
pub(crate) fn rounded(sum: f64) -> f64 {
    const DIGITS: i32 = 12;
    let decimals = (DIGITS - 1 - sum.abs().max(1.0).log10().floor() as i32).clamp(2, DIGITS);
    let scale = 10_f64.powi(decimals);
    // Adding zero turns a negative zero into a plain one.
    (sum * scale).round() / scale + 0.0
}

impl Findings<'_> {
    pub fn worth(&self) -> Option<Worth> {
        Worth::of(self.table, self.entities)
    }
}
