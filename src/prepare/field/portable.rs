//! Encodes a profile as bytes that can travel between machines or between sets of fields.
//!
//! Equal profiles get equal bytes, and the bytes sort in the order of [`Profiles`]. So Spark can
//! group and number profiles as one machine would.
//!
//! The encoding starts with the text that the profile sorts by. Then comes each field: a tag for
//! whether it has no value, one or several, and the values.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{Field, Profiles, Recipe};
use crate::base::ids::{ProfileId, RecordId};
use crate::base::packed::Lists;

const END: u8 = 0;
/// Starts an escape within a text. The byte `END` is written as `ESCAPE, 1`, and `ESCAPE` itself as
/// `ESCAPE, 2`.
const ESCAPE: u8 = 1;

const ONE: u8 = 1;
const SEVERAL: u8 = 2;
const NONE: u8 = 3;

/// Encodes one profile. The bytes sort by the profile's first value, or by `key` if one is given,
/// which also keeps equal profiles with different keys apart. A profile without any value ends with
/// its record's `number`, so that empty records are never taken for one.
pub(crate) fn write(
    profiles: &Profiles,
    profile: ProfileId,
    key: Option<&[u8]>,
    number: i64,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let first =
        profiles.fields().next().and_then(|(_, field)| Some(&field.values[field.first(profile)?]));
    // A profile without a first value sorts last, because no UTF-8 text has the byte 0xFF.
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

impl Profiles {
    /// Decodes profiles from the bytes that [`write()`] made of each.
    pub fn read(recipes: IndexSet<Recipe>, written: &[&[u8]], records: Lists<RecordId>) -> Self {
        let mut rests = written.to_vec();
        rests.iter_mut().for_each(|rest| drop(read_text(rest)));
        let fields = recipes.iter().map(|_| read_field(&mut rests)).collect();
        Self::of_fields(recipes, fields, records)
    }
}

/// Decodes the next field from the remaining bytes of every profile, and advances past it.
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
    Field::of_cleaned(texts.iter().map(AsRef::as_ref).collect(), counts)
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
