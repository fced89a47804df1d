//! Takes an official number, and gives whether its check digits hold.

use serde::{Deserialize, Serialize};

const LEI: &str = "lei";
/// A VAT number of any country that its first two letters name.
const VAT: &str = "vat";

/// Organisations' numbers that have check digits, by `stdnum`'s names, each with how many digits it
/// has if it may begin with zeros.
#[rustfmt::skip]
const SCHEMES: [(&str, usize); 38] = [
    (LEI, 0), (VAT, 0), ("ar/cuit", 0), ("at/uid", 0), ("au/abn", 0), ("au/acn", 9),
    ("be/vat", 10), ("br/cnpj", 14), ("fr/siren", 9), ("fr/siret", 14), ("ca/bn", 0), ("ch/uid", 0),
    ("cl/rut", 0), ("cn/uscc", 0), ("co/nit", 0), ("cz/ico", 8), ("de/vat", 0), ("dk/cvr", 0),
    ("ee/registrikood", 0), ("es/nif", 0), ("fi/ytunnus", 8), ("gb/vat", 9), ("gr/vat", 9),
    ("hr/oib", 11), ("in/gstin", 0), ("it/iva", 11), ("jp/cn", 0), ("kr/brn", 0), ("nl/btw", 0),
    ("no/orgnr", 0), ("pl/nip", 0), ("pl/regon", 9), ("pt/nif", 0), ("ro/cui", 0), ("ru/inn", 10),
    ("se/orgnr", 0), ("tw/ubn", 8), ("ua/edrpou", 8),
];

/// A scheme of numbers, by its position among those.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct CheckDigits(u8);

impl CheckDigits {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SCHEMES.len() as u8).map(Self)
    }

    pub fn name(self) -> &'static str {
        SCHEMES[usize::from(self.0)].0
    }

    /// Takes letters and digits alone. None for what has not the scheme's shape, and so may be of
    /// another.
    pub fn hold(self, number: &str) -> Option<bool> {
        let (name, digits) = SCHEMES[usize::from(self.0)];
        let number = number.is_ascii().then(|| number.to_ascii_uppercase())?;
        match name {
            LEI => holds_as_lei(&number),
            VAT => {
                let (country, rest) = number.split_at_checked(2)?;
                let country = if country == "EL" { "GR" } else { country };
                let usual = format!("{}/vat", country.to_lowercase());
                holds_in(
                    stdnum::eu_vat().get(country).map_or(usual.as_str(), |names| names[0]),
                    rest,
                )
            }
            // A spreadsheet drops leading zeros.
            _ if number.len() + 3 >= digits => holds_in(name, &format!("{number:0>digits$}")),
            _ => None,
        }
    }
}

fn holds_in(scheme: &str, number: &str) -> Option<bool> {
    match stdnum::find(scheme)?.validate(number) {
        Ok(_) => Some(true),
        Err(error) => (error.kind() == stdnum::ErrorKind::InvalidChecksum).then_some(false),
    }
}

/// By ISO 17442, the whole is 1 modulo 97 once each letter is written as a number from 10 up.
fn holds_as_lei(number: &str) -> Option<bool> {
    let mut digits = (number.len() == 20).then(|| number.chars().map(|c| c.to_digit(36)))?;
    let remainder = digits.try_fold(0, |so_far, digit| {
        Some((so_far * if digit? < 10 { 10 } else { 100 } + digit?) % 97)
    });
    remainder.map(|remainder| remainder == 1)
}

impl TryFrom<String> for CheckDigits {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::all().find(|scheme| scheme.name() == name).ok_or_else(|| {
            format!(
                "unknown variant `{name}`, expected one of `{}`",
                SCHEMES.map(|(name, _)| name).join("`, `")
            )
        })
    }
}

impl From<CheckDigits> for String {
    fn from(scheme: CheckDigits) -> Self {
        scheme.name().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_knows_every_scheme() {
        for (name, _) in &SCHEMES[2..] {
            assert!(stdnum::find(name).is_some(), "{name}");
        }
    }

    #[test]
    fn a_slip_fails_and_another_shape_is_not_judged() {
        for (name, right, slipped) in [
            ("lei", "506700ge1g29325qx363", "506700ge1g29325qx336"),
            ("vat", "de136695976", "de136695978"),
            ("vat", "be0403019261", "be0403019262"),
            ("au/abn", "51824753556", "51824753565"),
            ("fr/siren", "552008443", "552008444"),
            ("br/cnpj", "360305000104", "360305000105"),
        ] {
            let scheme = CheckDigits::try_from(name.to_owned()).unwrap();
            assert_eq!(
                [right, slipped, "12a"].map(|number| scheme.hold(number)),
                [Some(true), Some(false), None],
                "{name}"
            );
        }
    }
}
