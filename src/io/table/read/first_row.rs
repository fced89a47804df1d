//! Tells a header from a record, so that a file without a header does not lose its first row.
//!
//! No single cell settles it: a column may be headed `2026`, and a firm may be called City Hotel.
//! So each cell is compared with the values below it, and the columns vote.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::config::lexicon::LEXICON;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FirstRow {
    Header,
    Record,
    /// The votes are about even.
    Unclear,
}

/// The votes that a cell of the first row can cast. A negative vote says that the row is a header,
/// and a positive vote that it is a record. Votes for a header weigh more, because most files have
/// one.
const KNOWN_HEADER: i32 = -3;
const UNLIKE_ITS_COLUMN: i32 = -2;
const PERHAPS_A_VALUE: i32 = 1;
const A_VALUE: i32 = 2;

/// Decides whether the first row is a header or a record, by comparing it with the rows below.
pub(super) fn judge(rows: &[Vec<&str>]) -> FirstRow {
    let Some((first, below)) = rows.split_first() else { return FirstRow::Header };
    // Files that were concatenated repeat their header. Those copies are dropped, or the header's
    // cells would look like values that recur.
    let is_repeat = |row: &&Vec<&str>| trimmed(row).eq(trimmed(first));
    let below = Vec::from_iter(below.iter().filter(|row| !is_repeat(row)));
    let vote_of = |(position, cell): (usize, &str)| {
        let values = below.iter().filter_map(|row| Some(row.get(position)?.trim()));
        vote(cell, &Vec::from_iter(values.filter(|value| !value.is_empty())))
    };
    let mut votes = Vec::from_iter(trimmed(first).enumerate().map(vote_of).zip(first));
    // A pivot table has many adjacent headers that look like values, such as `2026-01` and
    // `2026-02`. Such a run votes only once, so that it cannot outvote the few real names.
    votes.dedup_by(|a, b| a.0 > 0 && a.0 == b.0 && shape(a.1) == shape(b.1));
    match votes.iter().map(|(vote, _)| vote).sum() {
        1.. => FirstRow::Record,
        -1..=0 if !below.is_empty() => FirstRow::Unclear,
        _ => FirstRow::Header,
    }
}

fn trimmed<'a>(row: &[&'a str]) -> impl Iterator<Item = &'a str> {
    row.iter().map(|cell| cell.trim())
}

/// Returns the vote of one cell of the first row, given the values below it in its column. The
/// first rule that applies decides.
fn vote(cell: &str, values: &[&str]) -> i32 {
    let words = words_of(cell);
    let mostly = |holds: &dyn Fn(&str) -> bool| {
        5 * values.iter().filter(|value| holds(value)).count() > 4 * values.len()
    };
    let is_like_some = || values.iter().any(|value| shape(value) == shape(cell));
    let starts_small = |text: &str| text.starts_with(char::is_lowercase);
    let is_phrase = |text: &str| text.split_whitespace().count() >= 3;
    let is_short_code =
        |text: &str| text.len() == 2 && text.bytes().all(|b| b.is_ascii_uppercase());
    match () {
        () if words.is_empty() || LEXICON.values.placeholders.contains(&words.concat()) => 0,
        () if cell.contains(char::is_alphabetic) && values.contains(&cell) => {
            // A cell that recurs in its column is a value, unless it is a word such as `Name`,
            // which is more likely a stray copy of the header.
            if is_known_header(&words) { 0 } else { A_VALUE }
        }
        () if is_known_header(&words) => KNOWN_HEADER,
        () if is_link(cell) && (values.is_empty() || values.iter().any(|value| is_link(value))) => {
            A_VALUE
        }
        () if cell.chars().all(|c| c.is_ascii_digit()) => vote_of_number(cell, values),
        () if has_legal_form(&words) && !starts_small(cell) => A_VALUE,
        () if mostly(&is_link) => UNLIKE_ITS_COLUMN,
        () if has_digit(cell) && is_like_some() => {
            // Short headers such as `c1` and `Q1` have the same shape as many codes, so they cast
            // no vote.
            if cell.chars().count() > 4 { A_VALUE } else { 0 }
        }
        () if mostly(&|value| !value.contains(char::is_alphabetic)) => {
            if cell.contains(char::is_alphabetic) { UNLIKE_ITS_COLUMN } else { 0 }
        }
        () if starts_small(cell) && mostly(&|value| !starts_small(value)) => UNLIKE_ITS_COLUMN,
        () if words.len() >= 5
            && mostly(&is_phrase)
            && !words.iter().any(|word| is_label(word)) =>
        {
            PERHAPS_A_VALUE
        }
        () if !has_digit(cell) && mostly(&has_digit) => -PERHAPS_A_VALUE,
        () if is_short_code(cell) && mostly(&is_short_code) => PERHAPS_A_VALUE,
        () if words.iter().any(|word| is_header_word(word)) => 0,
        () if words.len() > 2 && mostly(&has_digit) => PERHAPS_A_VALUE,
        () if words.len() > 2 && !cell.contains('_') && !cell.split(' ').any(starts_small) => {
            PERHAPS_A_VALUE
        }
        () => 0,
    }
}

/// Returns the vote of a cell that holds only digits. Years, months and account codes can head the
/// columns of a pivot table, so the cell counts as a value only if the column counts on from it (1,
/// 2, 3) or mostly holds codes of the same length.
fn vote_of_number(cell: &str, values: &[&str]) -> i32 {
    let is_year = |text: &str| text.len() == 4 && ("1900".."2100").contains(&text);
    let counts_on = cell.parse::<u64>().is_ok_and(|first| {
        values.len() >= 2
            && values
                .iter()
                .zip(1..)
                .all(|(value, step)| value.parse().ok() == first.checked_add(step))
    });
    let is_alike = |value: &&&str| {
        value.len() == cell.len()
            && value.bytes().all(|byte| byte.is_ascii_digit())
            && is_year(value) >= is_year(cell)
    };
    let alike = values.iter().filter(is_alike).count();
    let is_wordy = |value: &&str| value.contains(char::is_alphabetic) && !has_digit(value);
    match () {
        () if counts_on || cell.len() >= 4 && 2 * alike > values.len() => A_VALUE,
        () if !values.is_empty() && values.iter().all(is_wordy) => UNLIKE_ITS_COLUMN,
        () if is_year(cell) => -PERHAPS_A_VALUE,
        () => 0,
    }
}

/// Reduces a text to its shape, with `9` for each run of digits and `a` for each run of letters.
/// `LS11 5DD` becomes `a9 9a`.
fn shape(text: &str) -> Vec<char> {
    let class = |c: char| match c {
        _ if c.is_numeric() => '9',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut shape = Vec::from_iter(text.chars().map(class));
    shape.dedup();
    shape
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Returns whether a text looks like an email address or a web address.
fn is_link(text: &str) -> bool {
    let is_email =
        text.split_once('@').is_some_and(|(user, domain)| !user.is_empty() && domain.contains('.'));
    is_email || text.contains("://") || text.starts_with("www.")
}

/// Splits a cell into words, spelt as the lexicon spells them. Dots are removed first, so that
/// `S.A.` is one word.
fn words_of(cell: &str) -> Vec<String> {
    const MOST_BYTES: usize = 200;
    let cell = cell[..cell.floor_char_boundary(MOST_BYTES)].replace('.', "");
    let words = cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(spelt).collect()
}

/// Spells a word as the lexicon does: in lower case, and in plain Latin letters if the word is
/// Latin, Greek or Cyrillic. Words of other scripts keep their letters.
fn spelt(word: &str) -> String {
    let is_transliterated = |c: char| c < '\u{530}' || ('\u{1e00}'..'\u{2000}').contains(&c);
    if word.chars().all(is_transliterated) {
        deunicode::deunicode(word).to_lowercase().replace('\'', "")
    } else {
        word.to_lowercase()
    }
}

fn is_header_word(word: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    LEXICON.headers.lists().iter().any(|list| list.contains(word))
}

/// Returns whether a word means "name", or is a compound that ends in such a word, as
/// `Lieferantenname` does.
fn is_name(word: &str) -> bool {
    let ends_word = |name: &String| {
        word == name || (name.len() >= 4 || !name.is_ascii()) && word.ends_with(name)
    };
    LEXICON.headers.name.iter().any(ends_word)
}

/// Returns whether a word says what a column holds, as "name" and "address" do. A long header
/// usually has such a word, and an organisation's long name seldom does.
fn is_label(word: &str) -> bool {
    let headers = &LEXICON.headers;
    let lists =
        [&headers.street, &headers.code, &headers.title, &headers.category, &headers.counterparty];
    is_name(word) || lists.iter().any(|list| list.contains(word))
}

fn is_known_header(words: &[String]) -> bool {
    matches!(words, [only] if is_name(only))
        || is_header_word(&words.concat())
        || words.iter().all(|word| is_header_word(word))
}

/// Returns whether the words start or end with a legal form, such as `Ltd` or `GmbH`.
fn has_legal_form(words: &[String]) -> bool {
    static FORMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let families = LEXICON.legal_forms.values();
        let spellings = families.flat_map(|form| [&form.end, &form.edge, &form.any]).flatten();
        spellings.map(|spelling| words_of(spelling).concat()).collect()
    });
    let is_form = |part: &[String]| {
        let part = part.concat();
        FORMS.contains(&part) && !is_header_word(&part)
    };
    // A legal form may be several words, as `sp. z o.o.` is. A first word of two letters is not
    // counted, because it is often an abbreviation in a header.
    let is_at_edge = |length: usize| {
        is_form(&words[words.len() - length..]) || words[0].len() > 2 && is_form(&words[..length])
    };
    // In scripts without spaces, the legal form is joined to the name, as in `株式会社さくら`.
    let is_joined = |word: &String| {
        let is_edge =
            |form: &String| word != form && (word.starts_with(form) || word.ends_with(form));
        !word.is_ascii()
            && FORMS.iter().filter(|form| !form.is_ascii() && form.chars().count() > 3).any(is_edge)
    };
    (1..words.len().min(4)).any(is_at_edge) || words.iter().any(is_joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(table: &str) -> FirstRow {
        judge(&Vec::from_iter(table.split('|').map(|row| Vec::from_iter(row.split(';')))))
    }

    #[test]
    fn a_row_that_is_like_those_below_is_a_record() {
        for table in [
            "ORR PUMPS;LS11 5DD|Tarn Solar;HU9 1AA|Brook Dental;TR1 2HB",
            "Kiebitz;10115|Amsel;80331|Fink;04109",
            "1;Kiebitz|2;Amsel|3;Fink",
            "Kiebitz;Kiel|Amsel;Ulm|Fink;Kiel",
            "Orr Pumps Ltd|Tarn Solar|Brook Dental",
            "ООО Ромашка|Василёк|Лютик",
            "株式会社さくら|うめ商店|もも工業",
            "Dąb Sp. z o.o.|Buk|Klon",
            "Orr;ann@orr.example|Tarn;bo@tarn.example",
            "Lakefield;MN|Orrville;OH|Tarn;WI",
            "Centre for the Study of Tides|Orr Institute of Pumps|Tarn Solar Laboratory",
            "Orr;2026-01-31;12.50|Tarn;2026-02-01;7.00",
            "City Hotel;3 Quay Road;LS11 5DD|Orr;5 Dock Lane;HU9 1AA",
            "Orr;Old Mill;LS11 5DD;N/A|Tarn;5 Dock Lane;HU9 1AA;12",
        ] {
            assert_eq!(judged(table), FirstRow::Record, "{table}");
        }
    }

    #[test]
    fn a_header_may_hold_numbers_and_unknown_words() {
        for table in [
            "Supplier;2025;2026|Orr Ltd;1200;3400|Tarn Ltd;5100;2026",
            "Supplier;1;2;3;4|Orr Ltd;1;2;3;4|Tarn Ltd;5;2;1;4",
            "Supplier;2026-01;2026-02|Orr Ltd;12.50;3.00|Tarn Ltd;1.00;2.00",
            "Wer;Q1 2026|Orr Ltd;1200|Tarn Ltd;5100",
            "0;1|Orr Ltd;Leeds|Tarn Ltd;Hull",
            "c1;c2|Orr Ltd;A1|Tarn Ltd;B2",
            "Muuzaji;Kiasi|Orr Ltd;1200|Tarn Ltd;5100",
            "支出先名|うめ商店|もも工業",
            "Trading As|Orr Ltd|Tarn Ltd",
            "Address Line 1;Name|Dock Road 5;Orr Ltd|Quay Road 7;Tarn Ltd",
            "name;town|Orr;Leeds|name;town|Tarn;Hull",
            "Muuzaji;Mji",
        ] {
            assert_eq!(judged(table), FirstRow::Header, "{table}");
        }
    }

    #[test]
    fn plain_words_long_labels_and_account_codes_are_unclear() {
        for table in [
            "Kiebitz;Kiel|Amsel;Ulm|Fink;Jena",
            "Name of the body that was paid|Orr Pumps Ltd|Tarn Solar Ltd",
            "Full address at which it is registered|The Old Mill, Leeds|Dock Lane, Hull",
            "Supplier;40010;40020;40030|Orr Ltd;12000;34000;56000|Tarn Ltd;51000;20000;11000",
        ] {
            assert_eq!(judged(table), FirstRow::Unclear, "{table}");
        }
    }
}
