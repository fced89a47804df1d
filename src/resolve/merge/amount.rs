//! Takes a written amount, and gives its exact value.
//!
//! This is stricter than the cleaner of numbers, which may guess because it only gives evidence.
//! Here `12k` or `1,234` taken for something else would be a wrong total.

use std::fmt;

use crate::config::DecimalMark;

const CURRENCY_SIGNS: &str = "$€£¥₩₹₽₴₺₪฿₫₱₦￥円元원";

/// An amount as it was written, which may not show its decimal mark.
pub(super) struct Written<'a> {
    /// Digits, with whatever stands between them.
    digits: &'a str,
    exponent: i32,
    is_negative: bool,
    /// Empty if it names none.
    pub currency: &'a str,
}

/// So many `units` of ten to the power of minus `scale`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Amount {
    units: i128,
    scale: u32,
}

impl<'a> Written<'a> {
    /// Reads `-1234.5`, `1.5E+07`, `$1,234.50`, `(1 234,50 €)` and `12.50- CHF`.
    pub fn read(text: &'a str) -> Option<Self> {
        let first = text.find(|c: char| c.is_ascii_digit())?;
        let bare = text[..first].strip_suffix(['.', ',']);
        let start =
            bare.filter(|lead| !lead.ends_with(char::is_alphabetic)).map_or(first, str::len);
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let [lead, tail] = [&text[..start], &text[end..]];
        let (digits, exponent) = match text[start..end].split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse().ok()?),
            None => (&text[start..end], 0),
        };
        let is_bracketed = lead.contains('(');
        let minuses = [lead, tail].map(|side| side.matches(['-', '−']).count());
        let signs = usize::from(is_bracketed) + minuses[0] + minuses[1];
        let is_no_currency = |c: char| c.is_whitespace() || "+-−()".contains(c);
        let currency = match [lead, tail].map(|side| side.trim_matches(is_no_currency)) {
            [currency, ""] | ["", currency] => currency,
            _ => return None,
        };
        // `12,-` is twelve in German ledgers, and leaves a comma here.
        let is_sound = signs <= 1 && is_bracketed == tail.contains(')') && is_currency(currency);
        let written = Self { digits, exponent, is_negative: signs == 1, currency };
        (is_sound && written.readings().iter().any(Option::is_some)).then_some(written)
    }

    /// The one mark under which it is an amount at all.
    pub fn proven_mark(&self) -> Option<DecimalMark> {
        match self.readings() {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// The last point or comma among its digits, whatever it stands for.
    pub fn mark(&self) -> Option<DecimalMark> {
        self.digits.bytes().rev().find_map(|byte| match byte {
            b'.' => Some(DecimalMark::Point),
            b',' => Some(DecimalMark::Comma),
            _ => None,
        })
    }

    /// None if its value depends on the mark, and that is not known.
    pub fn amount(&self, mark: Option<DecimalMark>) -> Option<Amount> {
        match (self.readings(), mark) {
            ([only, None] | [None, only], _) => only,
            ([point, _], Some(DecimalMark::Point)) => point,
            ([_, comma], Some(DecimalMark::Comma)) => comma,
            ([either, _], None) => either.filter(|_| !self.digits.contains(['.', ','])),
        }
    }

    /// With a decimal point, and with a decimal comma.
    fn readings(&self) -> [Option<Amount>; 2] {
        [self.reading('.', ','), self.reading(',', '.')]
    }

    fn reading(&self, mark: char, separator: char) -> Option<Amount> {
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((self.digits, ""));
        let groups = whole.split([separator, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
        if !are_thousands(groups.clone()) {
            return None;
        }
        let mut units = 0_i128;
        for digit in groups.chain([fraction]).flat_map(str::chars) {
            units = units.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())?;
        }
        let scale = (fraction.len() as i32).checked_sub(self.exponent).filter(|own| *own < 400)?;
        let units = units.checked_mul(10_i128.checked_pow(scale.min(0).unsigned_abs())?)?;
        Some(Amount {
            units: if self.is_negative { -units } else { units },
            scale: scale.max(0) as u32,
        })
    }
}

/// `1 234 567`, or `12 34 567` as in India.
fn are_thousands<'a>(mut groups: impl DoubleEndedIterator<Item = &'a str>) -> bool {
    let first = groups.next().unwrap_or_default();
    groups.next_back().is_none_or(|last| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && groups.all(|group| matches!(group.len(), 2 | 3))
    })
}

/// Nothing, a sign with any capitals before it, a code such as `EUR`, or a usual abbreviation.
fn is_currency(word: &str) -> bool {
    let after_capitals = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_multiple = ["MIO", "MLN", "MIL", "MRD", "BLN"].contains(&word);
    word.is_empty()
        || after_capitals.chars().count() == 1 && CURRENCY_SIGNS.contains(after_capitals)
        || after_capitals.is_empty() && word.len() == 3 && !is_multiple
        || ["kr", "zł", "Kč", "Ft", "lei", "Rs", "Fr", "грн", "руб"]
            .contains(&word.trim_end_matches('.'))
}

impl Amount {
    /// None where the sum has over 38 digits.
    pub fn plus(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let scaled = |own: Self| own.units.checked_mul(10_i128.checked_pow(scale - own.scale)?);
        Some(Self { units: scaled(self)?.checked_add(scaled(other)?)?, scale })
    }

    /// How many digits follow the decimal mark.
    pub fn decimals(self) -> u32 {
        self.scale
    }

    pub fn to_f64(self) -> f64 {
        self.units as f64 / 10_f64.powi(self.scale as i32)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.scale as usize;
        let digits = format!("{:01$}", self.units.unsigned_abs(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.units < 0 { "-" } else { "" };
        write!(f, "{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, mark: Option<DecimalMark>) -> Option<String> {
        Some(Written::read(text)?.amount(mark)?.to_string())
    }

    #[test]
    fn ledgers_spellings_are_read_exactly() {
        for (text, amount) in [
            ("$1,234.50", "1234.50"),
            ("1 234,5 €", "1234.5"),
            ("EUR 1.234.567", "1234567"),
            ("(1,200.00)", "-1200.00"),
            ("-US$5", "-5"),
            ("12.50- CHF", "-12.50"),
            ("$.50", "0.50"),
            ("Rs.50", "50"),
            ("₹12,34,567", "1234567"),
            ("0,125", "0.125"),
            ("1.5E+07", "15000000"),
            ("1e-7", "0.0000001"),
        ] {
            assert_eq!(read(text, None).as_deref(), Some(amount), "{text}");
        }
    }

    #[test]
    fn what_could_be_misread_is_no_amount() {
        for text in
            ["12k", "1.2M", "3 MIO", "5%", "10-20", "1,2,3", "12,-", "01.02.2024", "(5", "1e999"]
        {
            assert!(Written::read(text).is_none(), "{text}");
        }
    }

    #[test]
    fn three_digits_after_one_mark_need_the_columns_mark() {
        let marks = [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)];
        assert_eq!(
            marks.map(|mark| read("1,234", mark).unwrap_or_default()),
            ["", "1234", "1.234"]
        );
    }
}
