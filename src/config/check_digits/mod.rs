//! Tells valid official numbers from mistyped ones by their check digits. A comparison's
//! `check_digits` key names the scheme, such as `fr/siren`.
//!
//! A column of firms' numbers often holds sole traders' personal numbers too. So a number that
//! fails is tried against the other registers of its country before it is taken for a typo.

mod corrections;
mod schemes;

use serde::{Deserialize, Serialize};

pub(crate) use schemes::passes_as;

const LEI: &str = "lei";
/// The scheme for VAT numbers of any country, where a number's first two letters name its country.
const VAT: &str = "vat";

/// The schemes of organisations' numbers that have check digits, by their names in `stdnum`. If a
/// scheme's numbers may begin with zeros, the second item is how many digits they have. Otherwise
/// it is 0.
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

/// The longer and shorter forms of some schemes' numbers. Each item is a scheme, its other form,
/// and how many digits that form is padded to with zeros, or 0.
const OTHER_FORMS: [(&str, &str, usize); 4] = [
    ("fr/siren", "fr/siret", 14),
    ("fr/siret", "fr/siren", 9),
    ("au/abn", "au/acn", 9),
    ("au/acn", "au/abn", 0),
];

/// The other registers, mostly of people, whose numbers turn up in a column of a scheme's numbers.
/// Each item is a scheme, the other register, and how many digits that register's numbers are
/// padded to with zeros, or 0.
#[rustfmt::skip]
const COMPANIONS: [(&str, &str, usize); 14] = [
    ("be/vat", "be/nn", 11), ("br/cnpj", "br/cpf", 11), ("cn/uscc", "cn/ric", 0),
    ("cz/ico", "cz/rc", 0), ("ee/registrikood", "ee/ik", 0), ("it/iva", "it/codicefiscale", 0),
    ("no/orgnr", "no/fodselsnummer", 0), ("pl/nip", "pl/regon", 9), ("pl/nip", "pl/pesel", 0),
    ("pl/regon", "pl/nip", 0), ("pl/regon", "pl/pesel", 0), ("ro/cui", "ro/cnp", 0),
    ("tw/ubn", "tw/natid", 0), ("ua/edrpou", "ua/rntrc", 0),
];

/// The result of checking a number against the scheme of its column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Passes,
    /// The number is valid as a longer or shorter form of the scheme's numbers, such as a firm's
    /// SIREN in a column of SIRETs.
    OtherForm,
    /// The number is valid in this other register.
    Companion(&'static str),
    Fails,
    /// The number does not have the scheme's shape, so its check digits say nothing.
    Unjudged,
}

/// One scheme of numbers, held as its position in [`SCHEMES`].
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

    /// Judges a number that has been reduced to letters and digits.
    pub fn judge(self, number: &str) -> Standing {
        let (name, digits) = SCHEMES[usize::from(self.0)];
        let passes = passes_padded(name, digits, number);
        // A number that passes only when it is padded with zeros is more likely to be of a shorter
        // kind, so those are tried first.
        if passes == Some(true) && number.len() >= digits {
            return Standing::Passes;
        }
        let fits = |&&(scheme, other, digits): &&(&str, &str, usize)| {
            scheme == name
                && (passes != Some(true) || number.len() == digits)
                && passes_padded(other, digits, number) == Some(true)
        };
        match (OTHER_FORMS.iter().find(fits), COMPANIONS.iter().find(fits), passes) {
            (Some(_), ..) => Standing::OtherForm,
            (_, Some(&(_, companion, _)), _) => Standing::Companion(companion),
            (.., Some(true)) => Standing::Passes,
            (.., Some(false)) => Standing::Fails,
            (.., None) => Standing::Unjudged,
        }
    }
}

/// Checks a number after padding or trimming its leading zeros to make `digits` digits. A
/// spreadsheet drops leading zeros, and a ledger pads short numbers to its column's width.
fn passes_padded(scheme: &str, digits: usize, number: &str) -> Option<bool> {
    const MOST_ZEROS_LOST: usize = 3;
    let significant = number.trim_start_matches('0');
    match () {
        () if number.len() + MOST_ZEROS_LOST < digits => None,
        () if number.len() == digits || significant.len() > digits => passes_as(scheme, number),
        () => passes_as(scheme, &format!("{significant:0>digits$}")),
    }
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
        let others = OTHER_FORMS.iter().chain(&COMPANIONS).map(|(_, other, _)| other);
        for name in SCHEMES[2..].iter().map(|(name, _)| name).chain(others) {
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
                [right, slipped, "12a"].map(|number| scheme.judge(number)),
                [Standing::Passes, Standing::Fails, Standing::Unjudged],
                "{name}"
            );
        }
    }

    #[test]
    fn a_number_of_the_countrys_other_register_is_no_slip() {
        for (name, number, expected) in [
            ("br/cnpj", "39053344705", Standing::Companion("br/cpf")),
            ("br/cnpj", "00039053344705", Standing::Companion("br/cpf")),
            ("br/cnpj", "39053344706", Standing::Fails),
            ("cn/uscc", "360426199101010071", Standing::Companion("cn/ric")),
            ("pl/regon", "8567346215", Standing::Companion("pl/nip")),
            ("fr/siret", "552008443", Standing::OtherForm),
        ] {
            let scheme = CheckDigits::try_from(name.to_owned()).unwrap();
            assert_eq!(scheme.judge(number), expected, "{number}");
        }
    }
}
