//! Reads a web address that was typed as a name. "www.okebytrains.co.uk" is "Okeby Trains" without
//! its spaces, and its "www" and "co.uk" would make it look like every other address.

use std::borrow::Cow;

/// These endings make a word a web address even without "www", as do those of two letters. Newer
/// ones are words too, and "Orr.Bank" keeps its last word.
const PLAIN_ENDINGS: [&str; 7] = ["com", "net", "org", "info", "biz", "edu", "gov"];

/// Returns a name with each web address in it reduced to the part that its owner chose.
pub(super) fn without_web_parts(raw: &str) -> Cow<'_, str> {
    let is_inner_dot =
        |bytes: &[u8]| bytes[2] == b'.' && bytes[3..].iter().all(u8::is_ascii_alphabetic);
    if !raw.as_bytes().windows(5).any(is_inner_dot) {
        return raw.into();
    }
    let is_break = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '*' | ',');
    let mut name = String::with_capacity(raw.len());
    for piece in raw.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        name += chosen_part(word).as_deref().unwrap_or(word);
        name += &piece[word.len()..];
    }
    name.into()
}

fn chosen_part(word: &str) -> Option<String> {
    let address = word.to_lowercase();
    let bare = address.split_once("://").map_or(&address[..], |(_, rest)| rest);
    let bare = bare.strip_prefix("www.").unwrap_or(bare);
    let is_announced = bare.len() < address.len();
    let (host, path) = bare.split_once('/').unwrap_or((bare, ""));
    let ending = psl::suffix(host.as_bytes()).filter(psl::Suffix::is_known)?.as_bytes().len();
    let (chosen, ending) = host.split_at_checked(host.len().checked_sub(ending + 1)?)?;
    let last = ending.rsplit('.').next()?;
    // "Orr.AG" and "Gebr.Orr.Co" end in a legal form, and "A.B.CO" is initials.
    let is_form = || {
        let has_initials = chosen.split('.').any(|label| label.len() < 3);
        let is_one_label = last.len() + 1 == ending.len();
        has_initials || is_one_label && word.ends_with(char::is_uppercase) && is_legal_form(last)
    };
    let is_address = is_announced || PLAIN_ENDINGS.contains(&last) || last.len() == 2 && !is_form();
    let is_particular = crate::config::lexicon::LEXICON.email.shared_sites.contains(chosen);
    let name = if is_particular && !path.is_empty() { path } else { chosen };
    (is_address && !name.is_empty() && !name.contains('@')).then(|| name.to_owned())
}

fn is_legal_form(word: &str) -> bool {
    super::legal_form::at_end(&[word], 0, super::legal_form::ANY_LANGUAGE).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_reduced_to_its_owners_part() {
        for (raw, name) in [
            ("www.okebytrains.co.uk", "okebytrains"),
            ("https://www.okeby-trains.de/kontakt", "okeby-trains"),
            ("OKEBY.COM Inc", "okeby Inc"),
            ("OKEBY.CO.UK*MB81Q7", "okeby*MB81Q7"),
            ("facebook.com/okeby", "okeby"),
        ] {
            assert_eq!(without_web_parts(raw), name);
        }
        for raw in ["Dr.Okeby", "Okeby.Bank", "OKEBY.AG", "S.A.DE C.V.", "Okeby Co.Ltd"] {
            assert_eq!(without_web_parts(raw), raw);
        }
    }
}
