//! Takes a postcode, and gives its plain form. A UK one keeps the space before its last three
//! characters; others have none.

use super::fold::fold;
use super::number::without_float_tail;

pub(crate) fn clean(raw: &str) -> Option<String> {
    let raw = without_float_tail(raw);
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());

    let mut code = fold(raw);
    code.retain(|c| c != ' ');
    if is_uk(code.as_bytes()) {
        code.insert(code.len() - 3, ' ');
        return Some(code);
    }
    // A country or state before the digits is optional, and spreadsheets lose leading zeros.
    let digits = code.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let code = if digits.len() >= 4 && is_number(digits) { digits } else { &code };
    // Nine digits are a ZIP+4.
    let code = if code.len() == 9 && is_number(code) { &code[..5] } else { code };
    let filler = !code.bytes().any(|byte| matches!(byte, b'1'..=b'9')) || code.starts_with("9999");
    (!filler).then(|| code.trim_start_matches('0').to_owned())
}

/// Whether lower-case text without spaces has the shape of a whole UK postcode.
pub(crate) fn is_uk(code: &[u8]) -> bool {
    let [outward @ .., b'0'..=b'9', b'a'..=b'z', b'a'..=b'z'] = code else { return false };
    let letters = outward.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    let district = &outward[letters..];
    (1..=2).contains(&letters) && matches!(district, [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'z'])
}

/// The ever wider regions that a cleaned postcode lies in: for the UK its sector, district and
/// area, elsewhere its prefixes.
pub(crate) fn regions(code: &str) -> [&str; 3] {
    if let Some(space) = code.find(' ') {
        let area = code.find(|c: char| c.is_ascii_digit()).unwrap_or(space);
        return [&code[..space + 2], &code[..space], &code[..area]];
    }
    let prefix = |length: usize| &code[..code.ceil_char_boundary(length.max(1))];
    [prefix(code.len() - 1), prefix(code.len().saturating_sub(2).min(3)), prefix(1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_postcode_agree() {
        for (raw, code) in [
            ("ls115dd", "ls11 5dd"),
            ("EC1A 1BB", "ec1a 1bb"),
            ("D-10115", "10115"),
            ("10115.0", "10115"),
            ("0800", "800"),
            ("60601-1234", "60601"),
            ("IL 60601 1234", "60601"),
            ("606011234", "60601"),
            ("108-0023", "1080023"),
            ("1012 AB", "1012ab"),
        ] {
            assert_eq!(clean(raw).as_deref(), Some(code));
        }
        assert_eq!(["N/A", "0000", "99999", "London"].map(clean), [None, None, None, None]);
    }

    #[test]
    fn regions_widen() {
        assert_eq!(regions("ls11 5dd"), ["ls11 5", "ls11", "ls"]);
        assert_eq!(regions("10115"), ["1011", "101", "1"]);
    }
}
