//! The `postcode` preset, which compares postcodes by the smallest region that they share. LS11 5DD
//! shares a sector with LS11 5AB, a district with LS11 9AB and an area with LS2 9AB.

use super::Definition;
use crate::base::ids::ValueId;
use crate::config::Config;
use crate::prepare::field::clean::postcode;
use crate::prepare::field::{Field, Owners};
use crate::score::compare::by_value::ByValue;
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;
use crate::score::compare::{Comparer, Order};

levels! {
    pub(super) enum PostcodeLevel {
        Equal = "equal": "the same postcode",
        Sector = "sector": "postcodes of one sector",
        Typo = "typo": "postcodes one typo apart",
        District = "district": "postcodes of one district",
        Area = "area": "postcodes of one wider area",
        Other = "other": "postcodes of different areas",
    }
}

pub(super) struct Postcode;

impl Definition for Postcode {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ByValue { field: fields[0], judge })
    }

    fn order(&self, _: &[String]) -> Order {
        use PostcodeLevel::*;
        Order::of(&[&[Equal, Sector, District, Area, Other], &[Equal, Typo, Other]])
    }
}

fn judge(field: &Field, a: ValueId, b: ValueId) -> PostcodeLevel {
    let a = &field.values[a];
    let b = &field.values[b];
    match postcode::regions(a).iter().zip(postcode::regions(b)).position(|(a, b)| *a == b) {
        Some(0) => PostcodeLevel::Sector,
        _ if within_typos(a, b, 1) => PostcodeLevel::Typo,
        Some(1) => PostcodeLevel::District,
        Some(_) => PostcodeLevel::Area,
        None => PostcodeLevel::Other,
    }
}
