//! Recognises stand-ins: texts that are typed in place of a real name, such as "One-time vendor"
//! and "REDACTED PERSONAL DATA". Records that share a stand-in are not one organisation.
//!
//! Every word of a stand-in must be in the lexicon, so "Various Artists" and "Sundry Ltd" are real
//! names.

use super::fold::is_unspaced;
use crate::config::lexicon::LEXICON;

pub(crate) fn is_stand_in(words: &[&str]) -> bool {
    let stand_ins = &LEXICON.organisations.stand_ins;
    // Stand-ins often carry a letter or a number, as in "Individual A".
    let is_mark = |word: &str| word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit());
    let is_filler =
        |word: &str| is_mark(word) || LEXICON.organisations.stand_in_fillers.contains(word);

    if let [word] = words
        && word.starts_with(is_unspaced)
    {
        // In a script without spaces, the stand-in and its filler word are joined, so every place
        // to split them is tried.
        let is_one = |(at, _)| {
            let (first, rest) = word.split_at(at);
            stand_ins.contains(first) && is_filler(rest)
        };
        return stand_ins.contains(*word) || word.char_indices().any(is_one);
    }
    let mut rest = words;
    let mut has_stand_in = false;
    while let [word, after @ ..] = rest {
        let may_begin_one = is_filler(word) || stand_ins.contains(*word);
        rest = match after {
            _ if !may_begin_one => return false,
            [next, after @ ..] if stand_ins.contains(&[*word, next].concat()) => {
                has_stand_in = true;
                after
            }
            _ => {
                has_stand_in |= stand_ins.contains(*word);
                after
            }
        };
    }
    has_stand_in
}

#[cfg(test)]
mod tests {
    use crate::prepare::field::clean::organisation::parse;
    use crate::prepare::field::clean::vocabulary::GENERAL;

    #[test]
    fn a_stand_in_is_no_name_in_any_language() {
        for text in [
            "REDACTED PERSONAL DATA",
            "Personal data - redacted",
            "One-time vendor",
            "Sundry Suppliers 2",
            "Various",
            "Sub-total",
            "Diverse Lieferanten",
            "CPD-Konto",
            "Fournisseurs divers",
            "Persona física",
            "Фізична особа",
            "個人Ａ",
            "其他",
            "其他供应商",
            "k.A.",
            "비공개",
        ] {
            assert_eq!(parse(text, &GENERAL).names, [""; 0], "{text}");
        }
        for text in [
            "Various Artists",
            "Sundry Ltd",
            "One Time Cleaning",
            "Data One",
            "Total",
            "Private",
            "3",
        ] {
            assert_eq!(parse(text, &GENERAL).names.len(), 1, "{text}");
        }
    }
}
