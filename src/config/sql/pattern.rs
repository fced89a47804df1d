//! Regular expressions and replacements as DuckDB reads them. Its library is RE2, whose syntax
//! differs from the `regex` crate's in a few places.

use regex::Regex;

use crate::{Error, Result};

/// Compiles a pattern so that it matches as in DuckDB.
pub(super) fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(&translated(pattern)).map_err(|error| {
        // The crate's message draws the translated pattern, and ends with the reason.
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::config(format!("the pattern `{pattern}` is not understood: {reason}")).mend(
            r"use the syntax of RE2, which has no look-around, and write a literal bracket as `\(`",
        )
    })
}

fn translated(pattern: &str) -> String {
    let mut result = String::new();
    // Inside a class such as `[a-z]`, this is where its members start in `result`.
    let mut class_start = None;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match (character, class_start) {
            ('\\', _) => match characters.next() {
                // In RE2, these classes and word boundaries cover only ASCII.
                Some('d') => result += "[0-9]",
                Some('D') => result += "[^0-9]",
                Some('w') => result += "[[:word:]]",
                Some('W') => result += "[[:^word:]]",
                Some('s') => result += r"[\t\n\f\r ]",
                Some('S') => result += r"[^\t\n\f\r ]",
                Some('b') => result += r"(?-u:\b)",
                // The crate would take these for the edges of a word.
                Some(bracket @ ('<' | '>')) => result.push(bracket),
                escaped => result.extend(['\\'].into_iter().chain(escaped)),
            },
            ('[', None) => {
                result.push('[');
                result.extend(rest.starts_with('^').then(|| characters.next()).flatten());
                class_start = Some(result.len());
            }
            ('[', Some(_)) if let Some(end) = rest.find(":]").filter(|_| rest.starts_with(':')) => {
                result.extend(["[", &rest[..end + 2]]);
                characters = rest[end + 2..].chars();
            }
            (']', Some(start)) if result.len() > start => {
                result.push(']');
                class_start = None;
            }
            // Inside a class, the crate would take these for operations on sets.
            ('[' | ']' | '&' | '~', Some(_)) => result.extend(['\\', character]),
            ('-', Some(_)) if result.ends_with('-') && !result.ends_with(r"\-") => result += r"\-",
            _ => result.push(character),
        }
    }
    result
}

/// A call of `regexp_replace`.
pub(super) struct Replacement {
    regex: Regex,
    pieces: Vec<Piece>,
    most_matches: usize,
}

enum Piece {
    Character(char),
    Group(usize),
}

impl Replacement {
    pub fn new(pattern: &str, replacement: &str, is_global: bool) -> Result<Self> {
        let regex = regex(pattern)?;
        let malformed = || {
            Error::config(format!("the replacement `{replacement}` does not fit `{pattern}`")).mend(
                r"write `\1` to `\9` only for groups that the pattern has, and a backslash as `\\`",
            )
        };
        let mut pieces = Vec::new();
        let mut characters = replacement.chars();
        while let Some(character) = characters.next() {
            pieces.push(match (character == '\\').then(|| characters.next()) {
                None | Some(Some('\\')) => Piece::Character(character),
                Some(escaped) => {
                    let group = escaped.and_then(|digit| Some(digit.to_digit(10)? as usize));
                    let group = group.filter(|&group| group < regex.captures_len());
                    Piece::Group(group.ok_or_else(malformed)?)
                }
            });
        }
        Ok(Self { regex, pieces, most_matches: if is_global { usize::MAX } else { 1 } })
    }

    /// Replaces the matches in a text. It stops early once the result is longer than `most_bytes`,
    /// since the caller then refuses it.
    pub fn apply(&self, text: &str, most_bytes: usize) -> String {
        let mut result = String::with_capacity(text.len());
        let mut copied = 0;
        for groups in self.regex.captures_iter(text).take(self.most_matches) {
            let whole = groups.get_match();
            result += &text[copied..whole.start()];
            copied = whole.end();
            for piece in &self.pieces {
                match *piece {
                    Piece::Character(character) => result.push(character),
                    Piece::Group(group) => result.extend(groups.get(group).map(|m| m.as_str())),
                }
                if result.len() > most_bytes {
                    return result;
                }
            }
        }
        result + &text[copied..]
    }
}
