//! Checks that each of the main languages has words under every key, or a reason to have none.

use std::collections::BTreeSet;

use toml::Table;

use super::LANGUAGES;

const MAIN_LANGUAGES: &str = "en zh es fr de pt ru ja ar it nl pl tr ko ro";

/// The languages that may leave some keys empty, followed by those keys.
#[rustfmt::skip]
const EXEMPTIONS: &[(&str, &str)] = &[
    // These are looked up as whole words, and folding closes up a script without spaces.
    ("zh ja ko", "organisations.stop_words organisations.parent_words organisations.number_words
        organisations.outlet_words organisations.reference_words organisations.series_words
        organisations.founding_words organisations.named_by_address organisations.branch_beginnings
        organisations.aliases_after_name organisations.aliases_between_names people.titles
        addresses.abbreviations addresses.before_numbers addresses.premises_words
        organisations.fee_words"),
    // Only a word's first character is looked up, so 三菱 would equal 三井, and 서울 would be west.
    ("zh ja ko", "values.numerals"),
    ("ko", "organisations.directions"),
    // Months are written as numbers, and the word for a given name also means any name.
    ("zh ja ko", "values.months headers.given_name"),
    // Digits take no ending, or one that folds to a single letter, as in "Fund 2A".
    ("zh pt ja ar it ko", "values.ordinal_endings"),
    // Only Chinese, Japanese and Korean shorten a legal form to a character in brackets.
    ("en es fr de pt ru ar it nl pl tr ro", "organisations.form_marks"),
    // Forms are short or of several words. A mistyped "limitada" may be of two families.
    ("zh es fr pt ru ja ar it nl pl tr ko ro", "organisations.often_mistyped_forms"),
    // Names in these languages seldom name a trustee.
    ("zh pt ru ja ar it nl pl tr ko ro", "organisations.aliases_anywhere"),
    // The word for "formerly" or "attention" follows the name that it is about.
    ("ar", "organisations.aliases_between_names"),
    ("tr", "organisations.addressee_phrases"),
    // No word for "formerly" is so short or so common that it needs a legal form before it.
    ("zh ru ja ar pl tr ko", "organisations.aliases_after_form"),
    // The word for a branch follows the branch's name.
    ("en tr", "organisations.branch_beginnings"),
    // People write "c/o", or a mark that means something else elsewhere, as "a/c" and "a/s" do.
    ("zh es fr pt ru ja ar it pl tr ko ro", "organisations.addressee_marks"),
    // Only German and Dutch join the kind of street to the street's name.
    ("en zh es fr pt ru ja ar it pl tr ko ro", "addresses.street_endings addresses.joined_endings"),
    // The words of an address are not shortened.
    ("ar", "addresses.abbreviations"),
    // Regions are named after towns, or their codes are numbers or belong to other regions.
    ("zh es ru ja ar it nl pl tr ko ro", "addresses.regions"),
    // Mailboxes and paths are in Latin letters, and use the English words.
    ("zh ja ar ko", "email.generic_mailboxes email.placeholder_mailboxes email.generic_pages"),
    // The usual sites are the international ones.
    ("es pt ar nl pl tr ro", "email.shared_sites"),
    // Spreadsheets write these errors as English does, or with punctuation that gives them away.
    ("zh es fr pt ru ja ar it nl pl ko ro", "values.spreadsheet_errors"),
    ("es fr it", "values.numbered_errors"),
    // Makers use the English editions and abbreviations everywhere.
    ("zh es fr de pt ru ja ar it nl pl tr ko ro", "products.editions products.abbreviations"),
    // No word for a postcode has a second meaning.
    ("zh de ja ar nl pl tr ko ro", "headers.postcode_alone"),
    // The word for a title is also the word for an address.
    ("ar", "headers.title"),
];

/// Returns the keys that hold words in a language's file, such as `people.titles`. All the legal
/// forms count as one key.
fn filled_keys(code: &str) -> BTreeSet<String> {
    let file = format!("{code}.toml");
    let (_, text) = LANGUAGES.iter().find(|(name, _)| *name == file).unwrap();
    let sections: Table = text.parse().unwrap();
    let mut keys = BTreeSet::new();
    for (section, table) in &sections {
        for (key, words) in table.as_table().unwrap() {
            let is_empty = words.as_array().is_some_and(|list| list.is_empty())
                || words.as_table().is_some_and(|map| map.is_empty());
            if section == "legal_forms" {
                keys.insert(section.clone());
            } else if !is_empty {
                keys.insert(format!("{section}.{key}"));
            }
        }
    }
    keys
}

#[test]
fn each_main_language_fills_every_key_or_is_exempt() {
    let all_keys: BTreeSet<String> = MAIN_LANGUAGES.split(' ').flat_map(filled_keys).collect();
    let mut gaps = BTreeSet::new();
    for code in MAIN_LANGUAGES.split(' ') {
        let filled = filled_keys(code);
        gaps.extend(all_keys.difference(&filled).map(|key| format!("{code}: {key}")));
    }
    let mut exempt = BTreeSet::new();
    for (codes, keys) in EXEMPTIONS {
        for code in codes.split(' ') {
            exempt.extend(keys.split_whitespace().map(|key| format!("{code}: {key}")));
        }
    }
    let unfilled = Vec::from_iter(gaps.difference(&exempt));
    assert!(unfilled.is_empty(), "fill these keys, or exempt them with a reason: {unfilled:#?}");
    let needless = Vec::from_iter(exempt.difference(&gaps));
    assert!(needless.is_empty(), "these exemptions are no longer needed: {needless:#?}");
}
