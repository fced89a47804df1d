//! The words that cleaning uses for one run: the stop words of the data's languages, and the user's
//! abbreviations, legal forms and dummy identifiers from `[words]` in the config.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::alias::AliasIndex;
use super::fold::{fold, is_unspaced};
use super::identifier;
use crate::config::WordOptions;
use crate::config::lexicon::{self, EACH_LANGUAGE};

/// The vocabulary of all languages, without any words from a user's config.
pub(crate) static GENERAL: LazyLock<Vocabulary> =
    LazyLock::new(|| Vocabulary::new(&WordOptions::default()));

pub(crate) struct Vocabulary {
    /// A bit for each language that the data is in, in the order of the languages' codes.
    pub languages: u64,
    pub stop_words: HashSet<&'static str>,
    pub address_after_comma: bool,
    pub has_references: bool,
    /// The user's aliases. There are none unless the vocabulary was made [`of`](Self::of) a config.
    pub aliases: AliasIndex,
    /// Characters that stand for letters, each with its letter.
    letters: Vec<(char, char)>,
    /// The user's phrases to replace, each with its replacement. They are keyed by their first
    /// word, and the longest phrase comes first.
    replacements: HashMap<String, Vec<(Vec<String>, String)>>,
    /// The user's phrases in scripts without spaces, each with its replacement, longest first.
    unspaced_replacements: Vec<(String, String)>,
    /// The user's legal forms, folded, longest first.
    legal_forms: Vec<String>,
    dummy_identifiers: HashSet<String>,
}

impl Vocabulary {
    pub fn new(words: &WordOptions) -> Self {
        let applies = |code| {
            words
                .languages
                .as_ref()
                .is_none_or(|listed| listed.iter().any(|language| language == code))
        };
        let chosen = Vec::from_iter(
            lexicon::codes()
                .enumerate()
                .filter_map(|(language, code)| applies(code).then_some(language)),
        );
        let stop_words =
            chosen.iter().flat_map(|&language| &EACH_LANGUAGE[language].organisations.stop_words);

        let abbreviations =
            words.abbreviations.iter().map(|(short, long)| (fold(short), fold(long)));
        let ignored = words.ignore.iter().map(|phrase| (fold(phrase), String::new()));
        let mut phrases =
            Vec::from_iter(abbreviations.chain(ignored).filter(|(phrase, _)| !phrase.is_empty()));
        phrases.sort_by_key(|(phrase, _)| Reverse(phrase.len()));
        let (unspaced_replacements, spaced): (Vec<_>, Vec<_>) =
            phrases.into_iter().partition(|(phrase, _)| phrase.starts_with(is_unspaced));
        let mut replacements = HashMap::<_, Vec<_>>::default();
        for (phrase, other) in spaced {
            let phrase = Vec::from_iter(phrase.split(' ').map(String::from));
            replacements.entry(phrase[0].clone()).or_default().push((phrase, other));
        }
        let mut legal_forms = Vec::from_iter(words.legal_forms.iter().map(|form| fold(form)));
        legal_forms.sort_by_key(|form| Reverse(form.len()));
        Self {
            languages: chosen.iter().map(|language| 1 << language).sum(),
            stop_words: stop_words.map(String::as_str).collect(),
            address_after_comma: words.address_after_comma == Some(true),
            has_references: words.references == Some(true),
            aliases: AliasIndex::default(),
            letters: words.letters.clone().into_iter().flatten().collect(),
            replacements,
            unspaced_replacements,
            legal_forms,
            dummy_identifiers: words
                .dummy_identifiers
                .iter()
                .filter_map(|id| identifier::clean(id))
                .collect(),
        }
    }

    /// Puts back the letters of a name, as it was typed, that an earlier system misread.
    pub fn with_sound_letters<'a>(&self, raw: &'a str) -> Cow<'a, str> {
        let letter = |c: char| self.letters.iter().find(|(misread, _)| *misread == c);
        if !self.letters.iter().any(|&(misread, _)| raw.contains(misread)) {
            return raw.into();
        }
        raw.chars().map(|c| letter(c).map_or(c, |&(_, sound)| sound)).collect()
    }

    /// Spells out the user's abbreviations in a folded name, and drops the user's ignored phrases.
    /// If that would leave nothing, the name is returned unchanged.
    pub fn respelt(&self, name: String) -> String {
        if self.replacements.is_empty() && self.unspaced_replacements.is_empty() {
            return name;
        }
        let replace =
            |name: String, (phrase, other): &(String, String)| name.replace(phrase, other);
        let text = self.unspaced_replacements.iter().fold(name.clone(), replace);
        let words = Vec::from_iter(text.split_ascii_whitespace());
        let mut rest = &words[..];
        let mut kept = Vec::new();
        while let [word, ..] = rest {
            let mut phrases = self.replacements.get(*word).into_iter().flatten();
            let found = phrases
                .find(|(phrase, _)| rest.get(..phrase.len()).is_some_and(|start| start == phrase));
            let (length, text) = found.map_or((1, *word), |(phrase, other)| (phrase.len(), other));
            kept.extend((!text.is_empty()).then_some(text));
            rest = &rest[length..];
        }
        if kept.is_empty() { name } else { kept.join(" ") }
    }

    /// Removes one of the user's legal forms from either end of a folded name, and returns that
    /// form.
    pub fn strip_legal_form(&self, name: &mut String) -> Option<&str> {
        let (form, rest) = self.legal_forms.iter().find_map(|form| {
            let space = if form.starts_with(is_unspaced) { "" } else { " " };
            let before = || name.strip_suffix(form)?.strip_suffix(space);
            let after = || name.strip_prefix(form)?.strip_prefix(space);
            Some((form, before().or_else(after).filter(|rest| !rest.is_empty())?.to_owned()))
        })?;
        *name = rest;
        Some(form)
    }

    pub fn is_dummy(&self, raw_identifier: &str) -> bool {
        !self.dummy_identifiers.is_empty()
            && identifier::clean(raw_identifier)
                .is_some_and(|id| self.dummy_identifiers.contains(&id))
    }
}
