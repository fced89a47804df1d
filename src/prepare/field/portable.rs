//! Takes a profile's cleaned values, and gives bytes that are equal for equal profiles and sort as
//! profiles do.
//!
//! A text that leads the order comes first, then each field's tag and values.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Field, MISSING, Profiles};
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::Strings;

const END: u8 = 0;
/// Stands before 1 in place of `END`, and before 2 in place of itself.
const ESCAPE: u8 = 1;

const ONE: u8 = 1;
const SEVERAL: u8 = 2;
const NONE: u8 = 3;

/// Profiles are led by their first value. With a `key`, this one is led by that and never
/// collapses. Nor does one without any value, which its record's `number` sets apart.
pub(crate) fn write(
    profiles: &Profiles,
    profile: ProfileId,
    key: Option<&[u8]>,
    number: i64,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let first =
        profiles.fields().next().and_then(|(_, field)| Some(&field.values[field.first(profile)?]));
    // No UTF-8 sorts after the last byte.
    write_text(key.or(first.map(str::as_bytes)).unwrap_or(&[u8::MAX]), &mut bytes);
    for (_, field) in profiles.fields() {
        let codes = field.values_of(profile);
        bytes.extend([Some(NONE), None, Some(SEVERAL)][codes.len().min(2)]);
        for &code in codes {
            bytes.push(ONE);
            write_text(field.values[code].as_bytes(), &mut bytes);
        }
        bytes.extend((codes.len() > 1).then_some(END));
    }
    if profiles.completeness(profile) == 0 {
        bytes.extend(number.to_be_bytes());
    }
    bytes
}

/// So many fields, with a row for each profile.
pub(super) fn read(written: &[&[u8]], fields: usize) -> Vec<Field> {
    let mut rests = written.to_vec();
    rests.iter_mut().for_each(|rest| drop(read_text(rest)));
    (0..fields).map(|_| read_field(&mut rests)).collect()
}

fn read_field(rests: &mut [&[u8]]) -> Field {
    let mut texts = Vec::new();
    let mut counts = Vec::new();
    for rest in rests {
        let before = texts.len();
        match rest.split_off_first() {
            Some(&ONE) => texts.push(read_text(rest)),
            Some(&SEVERAL) => {
                while rest.split_off_first() == Some(&ONE) {
                    texts.push(read_text(rest));
                }
            }
            _ => {}
        }
        counts.push(texts.len() - before);
    }
    let (values, codes) = Strings::numbered_in_order(texts.iter().map(AsRef::as_ref).collect());
    let mut codes = codes.into_iter();
    let mut cells = Vec::new();
    let mut several = Vec::new();
    for (row, count) in counts.into_iter().enumerate() {
        let held: SmallVec<[ValueId; 4]> = codes.by_ref().take(count).collect();
        cells.push(held.first().copied().unwrap_or(MISSING));
        several.extend((count > 1).then_some((held, row)));
    }
    Field::with_sets(values, cells, several)
}

fn write_text(text: &[u8], bytes: &mut Vec<u8>) {
    for &byte in text {
        if byte <= ESCAPE { bytes.extend([ESCAPE, byte + 1]) } else { bytes.push(byte) }
    }
    bytes.push(END);
}

fn read_text<'a>(rest: &mut &'a [u8]) -> Cow<'a, str> {
    let mut parts = rest.splitn(2, |&byte| byte == END);
    let text = parts.next().unwrap_or_default();
    *rest = parts.next().unwrap_or_default();
    match String::from_utf8_lossy(text) {
        plain if !text.contains(&ESCAPE) => plain,
        escaped => escaped.replace("\u{1}\u{1}", "\0").replace("\u{1}\u{2}", "\u{1}").into(),
    }
}

#[cfg(test)]
mod tests {
    use polars::df;
    use proptest::prelude::*;

    use super::*;
    use crate::Input;
    use crate::config::Kind;
    use crate::io::table::Table;
    use crate::prepare::field::clean::vocabulary::GENERAL;
    use crate::prepare::field::{Cleaner, Reading, RecordFields};

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn profiles_come_back_whole_and_sort_as_they_did(rows in prop::collection::vec(["[\0-\x02é\x1e]{0,4}"; 2], 0..12)) {
            let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at].as_str()));
            let frame = df!("a" => column(0), "b" => column(1)).unwrap();
            let table = Table::load(&[Input::frame(frame)], &Default::default()).unwrap();
            let recipes = ["a", "b"].map(|name| vec![Reading::new(name, Cleaner::Of(Kind::Verbatim))]);
            let cleaned = RecordFields::clean(&table, recipes.clone().into(), &GENERAL).unwrap();
            let profiles = Profiles::new(&table, cleaned, true, &[]);

            let written = Vec::from_iter(profiles.ids().map(|at| write(&profiles, at, None, at.0.into())));
            prop_assert!(written.is_sorted_by(|a, b| a < b));
            let written = Vec::from_iter(written.iter().map(Vec::as_slice));
            prop_assert_eq!(Profiles::read(recipes.into(), &written, profiles.records.clone()).digest(), profiles.digest());
        }
    }
}
