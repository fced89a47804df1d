//! Cleans free text, and finds the model codes in a product's title.

use super::fold::fold;
use super::placeholder::is_placeholder;

pub(crate) fn clean(raw: &str) -> Option<String> {
    Some(fold(raw)).filter(|text| !is_placeholder(text))
}

/// Returns the words that have a digit, closed up across hyphens and slashes. For example,
/// `KX-TS208/W` becomes `kxts208w`.
pub(crate) fn model_codes(raw: &str) -> impl Iterator<Item = String> {
    let words = raw.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '(' | ')'));
    let coded = words.filter(|word| word.bytes().any(|byte| byte.is_ascii_digit()));
    coded.map(|word| fold(word).replace(' ', ""))
}
