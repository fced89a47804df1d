//! Checks a number against one named scheme.
//!
//! The `stdnum` crate does nearly all of it. `tests/data/check_digits` holds the verdicts of
//! python-stdnum on the schemes in use, and [`corrections`] has the rules where the two differ.

use super::{LEI, VAT, corrections};

/// Returns whether a number of letters and digits has the right check digits. Returns `None` if it
/// does not have the scheme's shape, and so may be of another scheme.
pub(crate) fn passes_as(scheme: &str, number: &str) -> Option<bool> {
    let number = number.is_ascii().then(|| number.to_ascii_uppercase())?;
    match scheme {
        LEI => passes_as_lei(&number),
        VAT => passes_as_vat(&number),
        "fr/siret" if has_failing_siren(&number) => Some(false),
        _ => corrections::overrule(scheme, &number).or_else(|| by_library(scheme, &number)),
    }
}

/// Returns whether a French SIRET begins with a SIREN whose check digit is wrong. The SIREN is its
/// first nine digits, and `stdnum` does not check them apart.
fn has_failing_siren(siret: &str) -> bool {
    let has_siret_shape = siret.len() == 14 && siret.bytes().all(|byte| byte.is_ascii_digit());
    has_siret_shape && passes_as("fr/siren", &siret[..9]) == Some(false)
}

fn by_library(scheme: &str, number: &str) -> Option<bool> {
    match stdnum::find(scheme)?.validate(number) {
        Ok(_) => Some(true),
        Err(error) => (error.kind() == stdnum::ErrorKind::InvalidChecksum).then_some(false),
    }
}

/// Checks a VAT number by the rules of the country that its first two letters name.
fn passes_as_vat(number: &str) -> Option<bool> {
    // Switzerland and Norway write the tax's name after the firm's number.
    let without_tax = number.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    match number.split_at_checked(2)? {
        ("CH", _) => passes_as("ch/uid", without_tax),
        ("NO", _) => passes_as("no/orgnr", without_tax.get(2..)?),
        ("EL", rest) => passes_as("gr/vat", rest),
        ("GB" | "XI" | "UK", rest) => passes_as("gb/vat", rest),
        (country, rest) => passes_as(stdnum::eu_vat().get(country)?[0], rest),
    }
}

/// Checks a Legal Entity Identifier. By ISO 17442, the whole number is 1 modulo 97 once each letter
/// is written as a number from 10 up.
fn passes_as_lei(number: &str) -> Option<bool> {
    let mut digits = (number.len() == 20).then(|| number.chars().map(|c| c.to_digit(36)))?;
    let remainder = digits.try_fold(0, |so_far, digit| {
        Some((so_far * if digit? < 10 { 10 } else { 100 } + digit?) % 97)
    });
    remainder.map(|remainder| remainder == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_agrees_with_python_stdnum() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/check_digits/numbers.txt");
        let mut wrong = Vec::new();
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let words = Vec::from_iter(line.split(' '));
            let [scheme, verdict, numbers @ ..] = &words[..] else { panic!("{line}") };
            for number in numbers {
                let found = passes_as(scheme, number);
                if (found == Some(true)) != (*verdict == "valid") {
                    wrong.push(format!("{scheme} {number} is {verdict}, not {found:?}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
