//! Finds the entity that a name is, according to the user's aliases.
//!
//! A name is first looked up by its letters and digits alone, so "I.B.M." is "IBM". Failing that,
//! it is looked up as it is after cleaning, so "Orr & Sons Limited" is "Orr and Sons Ltd". The
//! second way gives no answer where the legal forms differ, or where it leads to two entities.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::fold::fold;
use crate::base::packed::Lists;
use crate::base::seeded::{hash_text, mix};

/// An odd number whose bits are well mixed, so that multiplying by it spreads a byte over a hash.
const SPREADER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Returns a hash of a name's letters and digits, or `None` if it has neither.
pub(crate) fn spelling_of(raw: &str) -> Option<u64> {
    // Every name of a run comes through here, and folding plain ASCII would only lower its case.
    let is_plain = raw.is_ascii() && !(raw.contains('&') && raw.contains(';'));
    let text = if is_plain { Cow::from(raw) } else { fold(raw).into() };
    let letters = text.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let extend = |hash: u64, byte: u8| {
        (hash.rotate_left(5) ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(SPREADER)
    };
    letters.fold(None, |hash, byte| Some(extend(hash.unwrap_or(SPREADER), byte)))
}

/// What the second way of looking up knows of a name.
#[derive(Clone, Copy)]
pub(crate) struct CleanName {
    /// A hash of the cleaned name and of all the digits as typed. Cleaning drops numbers that look
    /// like references or addresses, but a user may have listed one shop of a chain by its number.
    words: u64,
    /// A hash of the legal forms, or zero if there are none.
    forms: u64,
}

impl CleanName {
    pub fn new(raw: &str, cleaned: &str, forms: &[&str]) -> Self {
        let digits = raw.bytes().filter(u8::is_ascii_digit);
        Self {
            words: digits.fold(hash_text(cleaned), |hash, digit| mix(hash ^ u64::from(digit))),
            forms: forms.iter().fold(0, |hash, form| hash ^ hash_text(form)),
        }
    }
}

#[derive(Default)]
pub(crate) struct AliasIndex {
    entities: Vec<String>,
    /// For each entity, the cleaned names that its records are also known by.
    further_names: Lists<String>,
    by_spelling: HashMap<u64, u32>,
    /// For the `words` of each clean name, its `forms` and its entity.
    by_words: HashMap<u64, SmallVec<[(u64, u32); 1]>>,
}

impl AliasIndex {
    /// Adds an entity, with the spelling and the clean name of each of its aliases.
    pub fn add(
        &mut self,
        entity: &str,
        aliases: impl IntoIterator<Item = (u64, Option<CleanName>)>,
        further_names: Vec<String>,
    ) {
        let number = self.entities.len() as u32;
        self.entities.push(entity.into());
        self.further_names.push(further_names);
        for (spelling, clean) in aliases {
            // Only entities' own names can collide here, and such a name is then neither's.
            let known = self.by_spelling.entry(spelling).or_insert(number);
            *known = if *known == number { number } else { u32::MAX };
            if let Some(CleanName { words, forms }) = clean {
                self.by_words.entry(words).or_default().push((forms, number));
            }
        }
    }

    /// Returns the number of the entity that a name is, if any.
    pub fn find(&self, raw: &str, clean: impl FnOnce() -> Option<CleanName>) -> Option<u32> {
        if let Some(&entity) = self.by_spelling.get(&spelling_of(raw)?) {
            return (entity != u32::MAX).then_some(entity);
        }
        let CleanName { words, forms } = clean()?;
        let listed = self.by_words.get(&words)?;
        let has_same_forms = listed.iter().any(|&(listed, _)| listed == forms);
        let fits = |listed: u64| listed == forms || !has_same_forms && listed.min(forms) == 0;
        let mut entities = listed.iter().filter(|(forms, _)| fits(*forms)).map(|&(_, of)| of);
        entities.next().filter(|&first| entities.all(|other| other == first))
    }

    pub fn name_of(&self, entity: u32) -> &str {
        &self.entities[entity as usize]
    }

    pub fn further_names_of(&self, entity: u32) -> &[String] {
        &self.further_names[entity]
    }
}
