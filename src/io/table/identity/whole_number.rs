//! Recognises an id that a spreadsheet or a column of floats has dressed as a decimal number.
//!
//! The id 70001 comes back as `70001.0`, `70001,00` or `70.001,00`, depending on the cell's format
//! and the language, and it still names the same record.

/// Returns the digits of a number whose fraction is all zeros. `70,000` gives `None`, because its
/// comma may part thousands.
pub(crate) fn whole_number(id: &str) -> Option<String> {
    let marked = id.trim_end_matches('0');
    let zeros = id.len() - marked.len();
    let whole = marked.strip_suffix(['.', ',']).filter(|_| zeros > 0)?;
    let decimal_mark = marked.chars().next_back()?;
    let is_group_mark = |c: char| c != decimal_mark && ".,' \u{a0}\u{202f}’".contains(c);
    let groups = Vec::from_iter(whole.split(is_group_mark));
    let is_digits = |group: &&str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
    let is_well_grouped = match &groups[..] {
        [only] => zeros != 3 || only.len() > 3,
        [first, others @ ..] => first.len() <= 3 && others.iter().all(|group| group.len() == 3),
        [] => false,
    };
    (is_well_grouped && groups.iter().all(is_digits)).then(|| groups.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fraction_of_zeros_is_dropped() {
        for id in ["70001.0", "70001,00", "70001.000", "70,001.00", "70.001,00", "70\u{a0}001,0"] {
            assert_eq!(whole_number(id).as_deref(), Some("70001"), "{id}");
        }
        for id in ["70001", "70001,", "70001,50", "70,000", "1.000.000", "A1.0", "1.2.0", ".0"] {
            assert_eq!(whole_number(id), None, "{id}");
        }
    }
}
