//! Writes counts, weights and probabilities for people to read.

use indicatif::HumanCount;

pub(crate) fn count(count: impl TryInto<u64>) -> String {
    HumanCount(count.try_into().unwrap_or(0)).to_string()
}

/// Writes a power of ten for a chart's axis: `100`, `10k`, `1M`.
pub(crate) fn brief(count: u64) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{}k", count / 1_000),
        _ => format!("{}M", count / 1_000_000),
    }
}

/// Writes a count with its noun: `1 record`, `2 records`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Writes an amount with separators between its thousands. It has two decimals unless it is whole.
pub(crate) fn amount(amount: f64) -> String {
    let text = format!("{:.2}", amount.abs());
    let (whole, decimals) = text.split_at(text.len() - 3);
    let sign = if amount <= -0.005 { "-" } else { "" };
    let whole = whole.parse::<u64>().map_or_else(|_| whole.to_owned(), count);
    format!("{sign}{whole}{}", if decimals == ".00" { "" } else { decimals })
}

pub(crate) fn weight(weight: f64) -> String {
    if weight.abs() < 0.005 { "0.00".into() } else { format!("{weight:+.2}") }
}

/// Writes a probability, and never rounds it to 0 or 1, which would look certain.
pub(crate) fn probability(probability: f64) -> String {
    match probability {
        ..0.001 => format!("{probability:.1e}"),
        0.9995.. => "over 0.999".into(),
        _ => format!("{probability:.3}"),
    }
}

/// Writes a share in percent. Only none is shown as 0%, and only all as 100%.
pub(crate) fn percent(part: f64, whole: f64) -> String {
    let percent = if whole > 0.0 { 100.0 * part / whole } else { 0.0 };
    match percent {
        _ if percent > 0.0 && percent < 0.1 => "<0.1%".into(),
        _ if percent > 99.9 && percent < 100.0 => ">99.9%".into(),
        _ => format!("{percent:.1}%").replace(".0%", "%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_their_sign_and_their_cents() {
        assert_eq!([-1234.5, 2e6, 0.999, -0.001].map(amount), ["-1,234.50", "2,000,000", "1", "0"]);
    }

    #[test]
    fn rounding_never_claims_none_or_all() {
        assert_eq!(
            [0.0, 1.0, 2500.0, 9999.0, 1e4].map(|part| percent(part, 1e4)),
            ["0%", "<0.1%", "25%", ">99.9%", "100%"]
        );
        assert_eq!([2e-5, 0.25, 0.99999].map(probability), ["2.0e-5", "0.250", "over 0.999"]);
    }
}
