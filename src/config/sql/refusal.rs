//! The errors for SQL that is not understood. Each quotes the part at fault, and says what to write
//! instead.

use std::fmt::Display;

use crate::Error;

/// Stands for a quotation mark inside a literal while SQL is translated. `shape` says why.
pub(super) const QUOTE: char = '\0';

/// The functions that are understood, each with an example of its use.
const FUNCTIONS: [(&str, &str); 32] = [
    ("lower", "lower(x)"),
    ("upper", "upper(x)"),
    ("trim", "trim(x)"),
    ("strip_accents", "strip_accents(x)"),
    ("length", "length(x)"),
    ("left", "left(x, 3)"),
    ("right", "right(x, 3)"),
    ("substr", "substr(x, 2, 3)"),
    ("substring", "substring(x, 2, 3)"),
    ("split_part", "split_part(x, '@', 2)"),
    ("replace", "replace(x, '-', '')"),
    ("regexp_replace", "regexp_replace(x, '[^0-9]', '', 'g')"),
    ("regexp_extract", "regexp_extract(x, '^([A-Z]+)', 1)"),
    ("concat", "concat(x, ' ', y)"),
    ("concat_ws", "concat_ws(' ', x, y)"),
    ("coalesce", "coalesce(x, y, 'none')"),
    ("ifnull", "ifnull(x, y)"),
    ("nullif", "nullif(x, '')"),
    ("try_strptime", "try_strptime(x, '%d/%m/%Y')"),
    ("epoch", "epoch(x)"),
    ("abs", "abs(x_l - x_r) <= 1"),
    ("levenshtein", "levenshtein(x_l, x_r) <= 2"),
    ("editdist3", "editdist3(x_l, x_r) <= 2"),
    ("damerau_levenshtein", "damerau_levenshtein(x_l, x_r) <= 2"),
    ("hamming", "hamming(x_l, x_r) <= 2"),
    ("mismatches", "mismatches(x_l, x_r) <= 2"),
    ("jaro_similarity", "jaro_similarity(x_l, x_r) >= 0.9"),
    ("jaro_winkler_similarity", "jaro_winkler_similarity(x_l, x_r) >= 0.9"),
    ("jaccard", "jaccard(x_l, x_r) >= 0.9"),
    ("array_length", "array_length(list_intersect(x_l, x_r)) >= 1"),
    ("array_cosine_similarity", "array_cosine_similarity(x_l, x_r) >= 0.9"),
    ("list_cosine_similarity", "list_cosine_similarity(x_l, x_r) >= 0.9"),
];

/// Puts a text on one line, and cuts it to at most `most` characters. Its end is kept, because that
/// is where a condition has its bound.
pub(super) fn shortened(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let length = line.chars().count();
    if length <= most {
        return line;
    }
    let kept_at_end = most / 3;
    let end = line.chars().skip(length - kept_at_end);
    line.chars().take(most - kept_at_end - 1).chain(['…']).chain(end).collect()
}

fn quoted(sql: impl Display) -> String {
    const MOST_CHARACTERS: usize = 160;
    shortened(&sql.to_string().replace(QUOTE, "''"), MOST_CHARACTERS)
}

pub(super) fn not_understood(sql: impl Display) -> Error {
    Error::config(format!("`{}` is not understood", quoted(sql))).mend(
        "use the SQL that docs/reference/sql.md lists, or compute this as a column of the input",
    )
}

/// Refuses some SQL for a reason. The caller adds the mend.
pub(super) fn because(sql: impl Display, reason: impl Display) -> Error {
    Error::config(format!("`{}` is not understood: {}", quoted(sql), quoted(reason)))
}

/// Refuses a call of a function that is unknown, or that is not used as it must be.
pub(super) fn of_call(sql: impl Display, function: &str) -> Error {
    match FUNCTIONS.into_iter().find(|(name, _)| *name == function) {
        Some((_, example)) => not_understood(sql).mend(format!("write it as in `{example}`")),
        None => because(sql, format!("onefold has no function `{function}`"))
            .suggest(function, FUNCTIONS.map(|(name, _)| name)),
    }
}

pub(super) fn too_deep() -> Error {
    Error::config("the SQL is nested too deeply")
        .mend("write it more simply, or give its inner parts names under [derived]")
}
