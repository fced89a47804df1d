//! Reads numbers as people and spreadsheets write them, with currencies and separators.

/// Reads `1234.5`, `$1,234.50` and `1 234,50 €`. A lone comma before three digits is taken to
/// separate thousands.
pub(crate) fn parse(raw: &str) -> Option<f64> {
    let plain = raw.trim().parse::<f64>().ok();
    plain
        .or_else(|| without_currency_and_separators(raw)?.parse().ok())
        .filter(|number| number.is_finite())
}

fn without_currency_and_separators(raw: &str) -> Option<String> {
    let is_part = |c: char| c.is_ascii_digit() || c == '-';
    let core = raw.trim_matches(|c| !is_part(c));
    if raw.trim().chars().count() > core.chars().count() + 4 {
        return None;
    }
    let mut number: String = core.chars().filter(|c| !c.is_whitespace() && *c != '\'').collect();
    let decimal_comma = number.rfind(',').is_some_and(|comma| match number.rfind('.') {
        Some(point) => point < comma,
        None => number.len() - comma != 4 && number.matches(',').count() == 1,
    });
    number.retain(|c| c != if decimal_comma { '.' } else { ',' });
    Some(number.replace(',', "."))
}

/// Undoes the `.0` that a trip through a float column leaves on a code, and a spreadsheet's `,00`.
pub(crate) fn without_float_tail(raw: &str) -> &str {
    let raw = raw.trim();
    let digits = match raw.as_bytes() {
        [digits @ .., b'.' | b',', b'0'] | [digits @ .., b'.' | b',', b'0', b'0'] => digits,
        _ => return raw,
    };
    if digits.iter().all(u8::is_ascii_digit) { &raw[..digits.len()] } else { raw }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() {
        for raw in ["1234.5", "$1,234.50", "1 234,50 €", "EUR 1.234,5"] {
            assert_eq!(parse(raw), Some(1234.5), "{raw}");
        }
        assert_eq!(["NaN", "", "12 Foundry Road"].map(parse), [None; 3]);
    }
}
