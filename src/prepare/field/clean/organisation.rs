//! Parses an organisation's name into the name itself, any other names beside it, and its legal
//! forms.
//!
//! For example, "J. B. Orr Ltd t/a Speedy Print" has the form `ltd` and three names: "jb orr speedy
//! print", "jb orr" and "speedy print".

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::fold::fold;
use super::legal_form::{self, Form, Scope};
use super::placeholder::is_placeholder;
use super::sibling_mark::{as_year, is_founding_year};
use super::stand_in::is_stand_in;
use super::vocabulary::Vocabulary;
use super::{acronym, address_in_name, name_suffix, reference, remark, web_name};
use crate::config::lexicon::LEXICON;

type Parts<'a> = SmallVec<[&'a str; 16]>;

pub(crate) struct Organisation<'v> {
    /// The whole name without its legal forms comes first. If the text holds several names, each of
    /// them follows. The list is empty for a placeholder such as "Unknown".
    pub names: Vec<String>,
    /// The families of the legal forms in the name, such as `ltd` for "Limited".
    pub forms: SmallVec<[&'v str; 2]>,
    scope: Scope,
    vocabulary: &'v Vocabulary,
}

/// Parses a name as it was typed, without any address that follows it.
pub(crate) fn parse<'v>(raw: &str, vocabulary: &'v Vocabulary) -> Organisation<'v> {
    let at_comma =
        || vocabulary.address_after_comma.then(|| address_in_name::split_at_comma(raw))?;
    let name = at_comma().or_else(|| address_in_name::split(raw)).map_or(raw, |(name, _)| name);
    parse_with_address(name, vocabulary)
}

/// Parses a name, and keeps any address as words of it, as a query needs them to find its town. A
/// branch also gets its parent's name, as a further name.
pub(crate) fn parse_with_address<'v>(raw: &str, vocabulary: &'v Vocabulary) -> Organisation<'v> {
    let raw = vocabulary.with_sound_letters(raw);
    let raw = &web_name::without_web_parts(name_suffix::before_addressee(&raw));
    let mut organisation = parse_whole(raw, vocabulary);
    if let Some(parent) =
        name_suffix::before_branch(raw).map(|parent| parse_whole(parent, vocabulary))
    {
        organisation.add_names(parent.names.into_iter().take(1));
        if organisation.forms.is_empty() {
            organisation.forms = parent.forms;
        }
    }
    organisation
}

fn parse_whole<'v>(raw: &str, vocabulary: &'v Vocabulary) -> Organisation<'v> {
    let is_cyrillic = !raw.is_ascii() && raw.contains(legal_form::is_cyrillic);
    let scope = Scope { is_cyrillic, languages: vocabulary.languages };
    let mut organisation =
        Organisation { names: Vec::new(), forms: SmallVec::new(), scope, vocabulary };
    let mut folded = fold_name(raw);
    if remark::may_be_in(&folded) {
        folded = fold_name(remark::without(raw));
    }
    if is_placeholder(&folded) {
        return organisation;
    }
    folded = vocabulary.respelt(folded);
    let whole_length = folded.len();
    organisation.forms.extend(vocabulary.strip_legal_form(&mut folded));
    let before_form = (!folded.is_ascii())
        .then(|| legal_form::strip_unspaced(&mut folded, |form| organisation.note(form)));
    let mut words: Parts = folded.split_ascii_whitespace().collect();
    if folded.len() == whole_length && is_stand_in(&words) {
        return organisation;
    }
    if folded.bytes().any(|byte| byte.is_ascii_digit()) {
        drop_founding_words(&mut words);
        if vocabulary.has_references {
            reference::remove(raw, &mut words);
        }
    }
    if words.len() >= 4 && words[..words.len() / 2] == words[words.len() / 2..] {
        words.truncate(words.len() / 2);
    }
    let acronym = acronym::position(&words, scope, vocabulary).map(|at| words.remove(at));

    let mut pieces = organisation.pieces(&words, raw.contains('&'));
    match pieces.len() {
        0 => organisation.names.push(words.join(" ")),
        1 => organisation.names.push(pieces.remove(0).0),
        _ => {
            let whole = pieces.iter().map(|(piece, _)| piece.as_str()).collect::<Parts>().join(" ");
            let separate_names =
                pieces.into_iter().filter_map(|(piece, is_name)| is_name.then_some(piece));
            organisation.names.extend([whole].into_iter().chain(separate_names));
        }
    }
    let is_whole = |_: &String| !name_suffix::names_related_body(&folded);
    organisation.add_names(
        before_form.flatten().filter(is_whole).into_iter().chain(acronym.map(String::from)),
    );
    organisation.names.retain(|name| !name.is_empty());
    organisation
}

fn fold_name(raw: &str) -> String {
    if raw.is_ascii() { fold(raw) } else { fold(&spell_out_marks(raw)) }
}

/// Drops the "von" of "TSV Hellbrück von 1897". A recent year goes too, since without that word it
/// would look like the year of a fund or a campaign.
fn drop_founding_words(words: &mut Parts) {
    let is_founding = |word: &str| LEXICON.organisations.founding_words.contains(word);
    let dated =
        words.windows(2).position(|pair| is_founding(pair[0]) && as_year(pair[1]).is_some());
    if let Some(position @ 1..) = dated {
        let year_goes = !is_founding_year(words[position + 1]);
        words.drain(position..=position + usize::from(year_goes));
    }
}

/// Splits a cell that lists names, and drops any language tags, as in `en: Bonn; fr: Bonne`.
pub(crate) fn listed(raw: &str) -> impl Iterator<Item = &str> {
    raw.split([';', '|']).map(|name| {
        let after_tag =
            name.trim().trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
        after_tag.strip_prefix(": ").unwrap_or(name)
    })
}

/// Returns whether a cleaned name is so short that many organisations may go by it.
pub(crate) fn is_acronym(name: &str) -> bool {
    const LONGEST_ACRONYM: usize = 6;
    name.len() <= LONGEST_ACRONYM && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl Organisation<'_> {
    fn add_names(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            if !self.names.contains(&name) {
                self.names.push(name);
            }
        }
    }

    /// Splits a name's words at legal forms and at phrases such as "trading as". Each piece has a
    /// flag that says whether it is a name of the organisation by itself. What trails a legal form,
    /// such as a branch, is not.
    fn pieces(&mut self, words: &[&str], has_ampersand: bool) -> SmallVec<[(String, bool); 2]> {
        let mut pieces = SmallVec::<[(String, bool); 2]>::new();
        let mut start = 0;
        let mut position = 0;
        let mut is_name = true;
        while position < words.len() {
            let follows_form = || {
                let is_alias = position + 1 < words.len()
                    && position > 1
                    && LEXICON.organisations.aliases_after_form.contains(words[position]);
                is_alias.then(|| legal_form::at_end(&words[..position], 1, self.scope))?.map(|_| 1)
            };
            let marker = alias_marker(&words[position..], position == 0).or_else(follows_form);
            let form = || {
                let (form, length) =
                    (position > 0).then(|| legal_form::interrupting(&words[position..]))??;
                self.note(form);
                Some((length, false))
            };
            if let Some((length, name_follows)) = marker.map(|length| (length, true)).or_else(form)
            {
                pieces.push((self.name_proper(&words[start..position], is_name), is_name));
                start = position + length;
                position += length;
                is_name = name_follows;
            } else {
                position += 1;
            }
        }
        pieces.push((self.name_proper(&words[start..], is_name), is_name));
        pieces.retain(|(piece, _)| !piece.is_empty());
        // Two columns that were joined into one often repeat the name: "Orr SA, Orr SA".
        pieces.dedup_by(|a, b| a.0 == b.0);

        // "Orr Ltd Pension Scheme" is not also called "Orr", and nor is "Orr Ltd and Tarn Ltd".
        if let [(first, is_name), (second, false), ..] = &mut pieces[..] {
            let follows_conjunction = |pair: &[&str]| {
                self.vocabulary.stop_words.contains(pair[0]) && second.starts_with(pair[1])
            };
            let is_partner = legal_form::at_end(words, 1, self.scope).is_some()
                && (has_ampersand || words.windows(2).any(follows_conjunction));
            let is_related = name_suffix::names_related_body;
            *is_name = !is_partner && (is_related(first) || !is_related(second));
        }
        pieces
    }

    fn note(&mut self, form: Form) {
        self.forms.extend(form.family.filter(|family| !self.forms.contains(family)));
    }

    /// Joins `words` into a name without legal forms or stop words, and records the forms. Initials
    /// are closed up, so `j b` becomes `jb`.
    fn name_proper(&mut self, mut words: &[&str], is_name: bool) -> String {
        // The words after a legal form may all be further forms, as in "GmbH & Co. KG".
        while let Some((form, length)) = legal_form::at_end(words, is_name.into(), self.scope) {
            self.note(form);
            words = &words[..words.len() - length];
        }
        if let Some((form, length)) =
            self.forms.is_empty().then(|| legal_form::at_start(words, self.scope)).flatten()
        {
            self.note(form);
            words = &words[length..];
        }
        let is_initial = |word: &str| word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic();
        let mut name = String::with_capacity(48);
        let mut after_initial = false;
        // The last letter of "Fondo E" names one of a series, though "e" is a stop word.
        let is_of_series = |position: usize| {
            is_initial(words[position])
                && position > 0
                && (position + 1 == words.len()
                    || LEXICON.organisations.series_words.contains(words[position - 1]))
        };
        for (position, word) in words.iter().enumerate() {
            if self.vocabulary.stop_words.contains(*word) && !is_of_series(position) {
                continue;
            }
            if !(name.is_empty() || after_initial && is_initial(word)) {
                name.push(' ');
            }
            name.push_str(word);
            after_initial = is_initial(word);
        }
        name
    }
}

/// A phrase that introduces another name, as "trading as" does.
struct AliasMarker {
    words: Vec<&'static str>,
    needs_name_before: bool,
    needs_word_after: bool,
}

/// The phrases that introduce another name, keyed by their first word.
static ALIAS_MARKERS: LazyLock<HashMap<&str, Vec<AliasMarker>>> = LazyLock::new(|| {
    let lists = &LEXICON.organisations;
    let mut markers = HashMap::<_, Vec<_>>::default();
    for (phrases, needs_name_before, needs_word_after) in [
        (&lists.aliases_anywhere, false, false),
        (&lists.aliases_after_name, true, false),
        (&lists.aliases_between_names, true, true),
    ] {
        for words in phrases.iter().map(|phrase| Vec::from_iter(phrase.split(' '))) {
            markers.entry(words[0]).or_default().push(AliasMarker {
                words,
                needs_name_before,
                needs_word_after,
            });
        }
    }
    markers
});

/// If `words` begin with a phrase such as "trading as", returns how many words that phrase has.
pub(super) fn alias_marker(words: &[&str], at_start: bool) -> Option<usize> {
    let fits = |marker: &&AliasMarker| {
        words.starts_with(&marker.words)
            && !(marker.needs_name_before && at_start)
            && !(marker.needs_word_after && words.len() == marker.words.len())
    };
    ALIAS_MARKERS.get(words.first()?)?.iter().filter(fits).map(|marker| marker.words.len()).max()
}

/// Spells out legal forms such as `(株)`, which Japanese and Korean shorten to one character in
/// brackets.
fn spell_out_marks(raw: &str) -> String {
    // The characters of these forms, and single ones such as ㈱ that include their brackets, all come
    // after this code point.
    const ENCLOSED: char = '\u{3200}';
    let marks = &LEXICON.organisations.form_marks;
    let plain = raw.contains(|c| c >= ENCLOSED).then(|| raw.nfkc().collect::<String>());
    let plain = plain.filter(|plain| plain.contains('('));
    match plain.filter(|plain| marks.keys().any(|mark| plain.contains(mark))) {
        Some(plain) => marks.iter().fold(plain, |name, (mark, form)| name.replace(mark, form)),
        None => raw.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::WordOptions;
    use crate::prepare::field::clean::vocabulary::GENERAL;

    #[track_caller]
    fn check(raw: &str, names: &[&str], forms: &[&str]) {
        let parsed = parse(raw, &GENERAL);
        assert_eq!(parsed.names, names);
        assert_eq!(&parsed.forms[..], forms);
    }

    #[test]
    fn legal_forms_are_set_aside_in_any_spelling_and_script() {
        check("The Harbour Pump Co. Pty. Ltd.", &["harbour pump"], &["ltd"]);
        check("HARBOUR PUMP P/L", &["harbour pump"], &["ltd"]);
        check("Harbour Pump Limtied", &["harbour pump"], &["ltd"]);
        check("Quill and Marsh L.L.P.", &["quill marsh"], &["llp"]);
        check("Weber Bau GmbH & Co. KG", &["weber bau"], &["gmbh", "kg"]);
        check("Polbud Sp. z o.o.", &["polbud"], &["spzoo"]);
        check("Spółka z ograniczoną odpowiedzialnością Polbud", &["polbud"], &["spzoo"]);
        check("Alcor Sociedad de Responsabilidad Limitada Unipersonal", &["alcor"], &["sl"]);
        check("(公財)鶴汐林業公社", &["鶴汐林業公社"], &[]);
        check("ПрАТ «Дністрель»", &["dnistrel"], &["oao"]);
        check("Pat Orr Plumbing", &["pat orr plumbing"], &[]);
        check("S.R.L. Orrvale", &["orrvale"], &["srl"]);
        check("UAB „Vilnis“", &["vilnis"], &["uab"]);
        check("ООО «Ромашка»", &["romashka"], &["ooo"]);
        check("株式会社山田製作所", &["山田製作所"], &["kk in front"]);
        check("山田製作所（株）", &["山田製作所"], &["kk"]);
    }

    #[test]
    fn stop_words_and_short_forms_of_other_languages_are_part_of_the_name() {
        let cleaned = |raw, codes: &[&str]| {
            let languages = Some(codes.iter().map(|&code| code.into()).collect());
            parse(raw, &Vocabulary::new(&WordOptions { languages, ..Default::default() }))
                .names
                .remove(0)
        };
        for (raw, in_english, in_all) in [
            ("A.B. Foods", "ab foods", "foods"),
            ("Orr Water SA", "orr water sa", "orr water"),
            ("Die Cast GmbH", "die cast", "cast"),
        ] {
            assert_eq!(
                [cleaned(raw, &["en"]), cleaned(raw, &["de", "en", "fr", "sv"])],
                [in_english, in_all]
            );
        }
    }

    #[test]
    fn a_users_words_apply_in_any_case_and_only_whole() {
        let words = toml::from_str(
            r#"abbreviations = { "K.V." = "Kestrel Valves", k = "Kite", "鶴建" = "鶴汐建設" }
               ignore = ["do not use", "OLD"]
               legal_forms = ["Chartered Guild"]"#,
        );
        let vocabulary = Vocabulary::new(&words.unwrap());
        for (raw, name, forms) in [
            ("k v Goldsmiths Ltd (Old) - DO NOT USE", "kestrel valves goldsmiths", &["ltd"][..]),
            ("Chartered Guild K Orr", "kite orr", &["chartered guild"]),
            ("Unchartered Guild", "unchartered guild", &[]),
            ("鶴建東北", "鶴汐建設東北", &[]),
            ("Old", "old", &[]),
        ] {
            let parsed = parse(raw, &vocabulary);
            assert_eq!((&parsed.names[0][..], &parsed.forms[..]), (name, forms));
        }
    }

    #[test]
    fn a_name_is_never_all_form() {
        check("Limited", &["limited"], &[]);
        check("The The", &["the the"], &[]);
        check("Unknown", &[], &[]);
    }

    #[test]
    fn other_names_are_listed_after_the_whole() {
        check(
            "J. B. Orr Ltd t/a Speedy Print",
            &["jb orr speedy print", "jb orr", "speedy print"],
            &["ltd"],
        );
        check("Acme Ltd, 12 High Street", &["acme"], &["ltd"]);
        check("Acme Ltd, Hull", &["acme hull", "acme"], &["ltd"]);
        check("Orr Ltd c/o Tarn Accountants LLP", &["orr"], &["ltd"]);
        check("Orr AG (Hull Branch)", &["orr ag hull branch", "orr"], &["ag"]);
        check("鶴汐建設(株)東北支店", &["鶴汐建設東北支店", "鶴汐建設"], &["kk"]);
        check("Orr Ltd Pension Scheme", &["orr pension scheme"], &["ltd"]);
        check("Orr Ltd and Tarn Ltd", &["orr tarn"], &["ltd"]);
        check("Orr Valves Ltd, Orr Valves Ltd", &["orr valves"], &["ltd"]);
        check("Tarn Ltd f/k/a Orr Ltd", &["tarn orr", "tarn", "orr"], &["ltd"]);
        check("Bureau of Marine Science (BMS)", &["bureau marine science", "bms"], &[]);
        check("The Trustee for Orr Family Trust", &["orr family trust"], &[]);
    }
}
