//! Takes a registration number or another code, and gives it without spacing or leading zeros.

use super::fold::fold;
use super::number::without_float_tail;

/// Letters and digits alone, without the leading zeros that spreadsheets lose.
pub(crate) fn clean(raw: &str) -> Option<String> {
    checked(&squash(without_float_tail(raw))).map(String::from)
}

/// `scheme:id`. An id that starts by repeating its scheme loses that part.
pub(crate) fn qualified(raw: &str, scheme: &str) -> Option<String> {
    let id = squash(without_float_tail(raw));
    let scheme = super::text::clean(scheme);
    let scheme = scheme.unwrap_or_default().replace(' ', "");
    Some([&scheme, ":", checked(id.strip_prefix(&scheme).unwrap_or(&id))?].concat())
}

/// A qualified identifier's scheme, which may be empty, and its id.
pub(crate) fn split(qualified: &str) -> (&str, &str) {
    qualified.split_once(':').unwrap_or(("", qualified))
}

fn squash(raw: &str) -> String {
    let mut squashed = fold(raw);
    squashed.retain(|c| c != ' ');
    squashed
}

/// Words such as "exempt", and runs such as 99999999 and 123456789, identify nothing.
fn checked(id: &str) -> Option<&str> {
    let one_digit = id.len() >= 5 && id.bytes().all(|byte| byte == id.as_bytes()[0]);
    let counting = id.len() >= 9 && "1234567890123456".starts_with(id);
    let has_number = id.bytes().any(|byte| matches!(byte, b'1'..=b'9'));
    (has_number && !one_digit && !counting).then(|| id.trim_start_matches('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_and_leading_zeros_do_not_matter() {
        for raw in ["04417702", "4417702", "44 177-02", "4417702.0"] {
            assert_eq!(clean(raw).as_deref(), Some("4417702"), "{raw}");
        }
        assert_eq!(qualified("GB-COH-04417702", "GB-COH").as_deref(), Some("gbcoh:4417702"));
    }

    #[test]
    fn fillers_are_missing() {
        for raw in ["", "N/A", "00000000", "999999999", "123456789", "exempt", "GB000"] {
            assert_eq!(clean(raw), None, "{raw}");
        }
    }
}
