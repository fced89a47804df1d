//! Parses amounts of money such as `$1,234.50` or `(1 234,50 €)` into exact decimal numbers.
//!
//! This parser is stricter than the one that cleans numbers for matching. That one may guess,
//! because its result is only evidence. Here, misreading `12k` or `1,234` would give a wrong total.

use std::fmt;

use crate::config::DecimalMark;

pub(super) const CURRENCY_SIGNS: &str = "$€£¥₩₹₽₴₺₪฿₫₱₦￥円元원";

/// An amount with this many decimal places or more is refused. No float needs so many, and a text
/// such as `1e-999999` would otherwise be spelt out in full.
const TOO_MANY_DECIMALS: i32 = 400;

/// An amount as it was written. Its value may still be unclear: `1,234` is over a thousand if the
/// comma separates thousands, and about one if the comma is the decimal mark.
pub(super) struct Written<'a> {
    /// The digits, with any points, commas or spaces between them.
    digits: &'a str,
    exponent: i32,
    is_negative: bool,
    /// The currency's sign or code, or an empty string if the text names no currency.
    pub currency: &'a str,
}

/// An exact decimal number, equal to `units / 10^scale`. So 12.50 has 1250 units and a scale of 2.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Amount {
    units: i128,
    scale: u32,
}

impl<'a> Written<'a> {
    /// Parses text such as `-1234.5`, `1.5E+07`, `$1,234.50`, `(1 234,50 €)` or `12.50- CHF`.
    /// Returns `None` if the text is not an amount.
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
        // In German ledgers `12,-` means twelve, not minus twelve. It is refused here, because the
        // comma that is left over is no currency.
        let is_sound = signs <= 1 && is_bracketed == tail.contains(')') && is_currency(currency);
        let written = Self { digits, exponent, is_negative: signs == 1, currency };
        (is_sound && written.readings().iter().any(Option::is_some)).then_some(written)
    }

    /// Returns the currency, as its code if it was written as a sign that only one currency has.
    pub fn currency_code(&self) -> &'a str {
        match self.currency {
            "€" => "EUR",
            "£" => "GBP",
            "US$" => "USD",
            other => other,
        }
    }

    /// Returns the decimal mark, if the text can be read with only one of the two. `1,5` proves a
    /// decimal comma, but `1,234` and `15` prove nothing.
    pub fn proven_mark(&self) -> Option<DecimalMark> {
        match self.readings() {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// Returns the last point or comma among the digits, whether it marks decimals or thousands.
    pub fn mark(&self) -> Option<DecimalMark> {
        self.digits.bytes().rev().find_map(|byte| match byte {
            b'.' => Some(DecimalMark::Point),
            b',' => Some(DecimalMark::Comma),
            _ => None,
        })
    }

    /// Returns the value, using the column's decimal `mark` if the text can be read in two ways.
    /// Returns `None` if the mark is needed and not known.
    pub fn amount(&self, mark: Option<DecimalMark>) -> Option<Amount> {
        match (self.readings(), mark) {
            ([only, None] | [None, only], _) => only,
            ([point, _], Some(DecimalMark::Point)) => point,
            ([_, comma], Some(DecimalMark::Comma)) => comma,
            ([either, _], None) => either.filter(|_| !self.digits.contains(['.', ','])),
        }
    }

    /// Returns the value as read with a decimal point, and as read with a decimal comma. A reading
    /// is `None` if the digits do not fit it.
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
        let scale = (fraction.len() as i32)
            .checked_sub(self.exponent)
            .filter(|&scale| scale < TOO_MANY_DECIMALS)?;
        let units = units.checked_mul(10_i128.checked_pow(scale.min(0).unsigned_abs())?)?;
        Some(Amount {
            units: if self.is_negative { -units } else { units },
            scale: scale.max(0) as u32,
        })
    }
}

/// Whether groups of digits are laid out as thousands, as in `1 234 567` or the Indian `12 34 567`.
/// A single group always passes.
fn are_thousands<'a>(mut groups: impl DoubleEndedIterator<Item = &'a str>) -> bool {
    let first = groups.next().unwrap_or_default();
    groups.next_back().is_none_or(|last| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && groups.all(|group| matches!(group.len(), 2 | 3))
    })
}

/// Whether the text beside a number is empty or names a currency. A currency is a sign (`$`,
/// `US$`), a code of three capitals (`EUR`), or a usual abbreviation (`kr`).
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
    /// Adds two amounts exactly. Returns `None` if the sum has more than about 38 digits.
    pub fn plus(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let scaled = |term: Self| term.units.checked_mul(10_i128.checked_pow(scale - term.scale)?);
        Some(Self { units: scaled(self)?.checked_add(scaled(other)?)?, scale })
    }

    /// Returns how many digits follow the decimal mark.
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
