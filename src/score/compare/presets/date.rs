//! The `date` preset, which compares dates first for typing mistakes and then by how far apart they
//! are.

use super::Definition;
use crate::base::ids::ValueId;
use crate::config::Config;
use crate::prepare::field::clean::date;
use crate::prepare::field::{Field, Owners};
use crate::score::compare::Comparer;
use crate::score::compare::by_value::ByValue;
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;

levels! {
    pub(super) enum DateLevel {
        Equal = "equal": "the same date",
        /// The dates differ by one typo, or have the day and the month swapped.
        Typo = "typo": "dates one typo apart",
        WithinYear = "within_year": "dates within a year",
        WithinDecade = "within_decade": "dates within ten years",
        Other = "other": "dates further apart",
    }
}

const DAYS_IN_YEAR: u32 = 366;
const DAYS_IN_DECADE: u32 = 3653;

pub(super) struct Date;

impl Definition for Date {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ByValue { field: fields[0], judge })
    }
}

fn judge(field: &Field, a: ValueId, b: ValueId) -> DateLevel {
    let a = &field.values[a];
    let b = &field.values[b];
    // A whole date is cleaned to YYYYMMDD.
    let whole = a.len() == 8 && b.len() == 8;
    if whole
        && (within_typos(a, b, 1) || a[..4] == b[..4] && a[4..6] == b[6..] && a[6..] == b[4..6])
    {
        return DateLevel::Typo;
    }
    match date::day_number(a).zip(date::day_number(b)).map(|(a, b)| a.abs_diff(b)) {
        Some(..=DAYS_IN_YEAR) => DateLevel::WithinYear,
        Some(..=DAYS_IN_DECADE) => DateLevel::WithinDecade,
        _ => DateLevel::Other,
    }
}
