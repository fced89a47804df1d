//! Brings the spellings of a postcode to one form, whatever its country.
//!
//! A country, a state or a label before the code is dropped, but letters that are part of the code
//! stay. A UK postcode keeps the space before its last three characters; others have none.

use super::fold::fold;
use super::number::without_float_tail;

/// Three-letter prefixes that are not part of a four-digit postcode: Australia's states, the
/// countries whose postcodes have four digits, and words for a postcode or a box. Any other three
/// letters are taken for a Maltese locality, as in `SLM 1117`.
#[rustfmt::skip]
const PREFIXES_OF_THREE: [&str; 39] = [
    "act", "nsw", "qld", "tas", "vic",
    "alb", "arg", "arm", "aus", "aut", "aze", "bel", "bgd", "bgr", "che", "cyp", "den", "dnk", "geo",
    "hun", "lie", "lux", "lva", "mda", "mkd", "nld", "nor", "nzl", "phl", "rsa", "sui", "svn", "zaf",
    "box", "cap", "gpo", "npa", "plz", "zip",
];

pub(crate) fn clean(raw: &str) -> Option<String> {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let folded = fold(without_float_tail(raw));
    let mut squashed = folded.replace(' ', "");
    if !is_uk(squashed.as_bytes()) {
        squashed.drain(..length_of_leading_word(&folded));
    }
    if is_uk(squashed.as_bytes()) {
        squashed.insert(squashed.len() - 3, ' ');
        return Some(squashed);
    }
    let rest = squashed.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let letters = &squashed[..squashed.len() - rest.len()];
    let is_dutch =
        matches!(rest.as_bytes(), [b'1'..=b'9', _, _, b'0'..=b'9', b'a'..=b'z', b'a'..=b'z']);
    let is_plain = rest.len() >= 4 && is_number(rest) && !belong_to_code(letters, rest);
    let code = if is_dutch || is_plain { rest } else { &squashed };
    // Nine digits are a US ZIP+4 code, of which only the first five are compared.
    let code = if code.len() == 9 && is_number(code) { &code[..5] } else { code };
    let is_filler = !code.bytes().any(|byte| matches!(byte, b'1'..=b'9'))
        || code.len() >= 4 && code.bytes().all(|byte| byte == b'9');
    // Leading zeros are dropped from every code, because spreadsheets drop them from some.
    (!is_filler).then(|| code.trim_start_matches('0').to_owned())
}

/// Returns the length of a country or province that comes before a code which itself begins with a
/// letter, as in `GB-LS11 5DD` and `ON K1A 0B1`. It returns 0 if there is none.
fn length_of_leading_word(folded: &str) -> usize {
    const SHORTEST_CODE: usize = 6;
    let is_before_code = |(word, rest): &(&str, &str)| {
        word.len() >= 2
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && rest.starts_with(|c: char| c.is_ascii_alphabetic())
            && rest.len() >= SHORTEST_CODE
    };
    folded.split_once(' ').filter(is_before_code).map_or(0, |(word, _)| word.len())
}

/// Returns whether the letters before some digits are part of the postcode. They are in Malta,
/// where `VLT 1117` and `SLM 1117` are different places, and are not in `NSW 2000`.
pub(crate) fn belong_to_code(letters: &str, digits: &str) -> bool {
    match (letters.as_bytes(), digits.len()) {
        ([_, _, _], 4) => !PREFIXES_OF_THREE.contains(&letters),
        // Brunei's codes have two letters, the first of which is B, K, P or T. The pairs listed
        // here are countries, states and labels that look like such letters.
        ([b'b' | b'k' | b'p' | b't', _], 4) => ![
            "bd", "be", "bg", "bp", "bs", "bl", "pb", "pc", "ph", "po", "pt", "py", "tg", "ti",
            "tn", "tk",
        ]
        .contains(&letters),
        // An Irish Eircode may be one letter and six digits. Singapore's S is no part of the code.
        ([letter], 6) => *letter != b's',
        _ => false,
    }
}

/// Returns whether lower-case text without spaces has the shape of a whole UK postcode.
pub(crate) fn is_uk(code: &[u8]) -> bool {
    let [outward @ .., b'0'..=b'9', b'a'..=b'z', b'a'..=b'z'] = code else { return false };
    let letters = outward.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    let district = &outward[letters..];
    (1..=2).contains(&letters) && matches!(district, [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'z'])
}

/// Returns three ever wider regions that a cleaned postcode lies in. For the UK they are its
/// sector, district and area, and elsewhere its prefixes: `10115` gives `1011`, `101` and `1`.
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
            ("NL-1012 AB", "1012ab"),
            ("NL1012AB", "1012ab"),
            ("9999 XK", "9999xk"),
            ("99994", "99994"),
            ("10115,00", "10115"),
            ("GB-LS11 5DD", "ls11 5dd"),
            ("LS 11 5DD", "ls11 5dd"),
            ("ON K1A 0B1", "k1a0b1"),
            ("IE-D02 X285", "d02x285"),
            ("A65 2345", "a652345"),
            ("AR-C1425ABC", "c1425abc"),
            ("VLT 1117", "vlt1117"),
            ("MT-SLM 1117", "slm1117"),
            ("KA1131", "ka1131"),
            ("NSW 2000", "2000"),
            ("BE-1000", "1000"),
            ("S238801", "238801"),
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
