//! Takes free text, and gives it folded, or the model codes in it.

use super::fold::fold;
use super::placeholder::is_placeholder;

pub(crate) fn clean(raw: &str) -> Option<String> {
    Some(fold(raw)).filter(|text| !is_placeholder(text))
}

/// Words with a digit, closed up across hyphens and slashes: `KX-TS208/W` is `kxts208w`.
pub(crate) fn model_codes(raw: &str) -> impl Iterator<Item = String> {
    let words = raw.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '(' | ')'));
    let coded = words.filter(|word| word.bytes().any(|byte| byte.is_ascii_digit()));
    coded.map(|word| fold(word).replace(' ', ""))
}
