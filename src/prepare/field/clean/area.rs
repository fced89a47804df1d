//! Cleans countries and regions, so that "UK", "GB" and "United Kingdom" are equal, and so are "TX"
//! and "Texas".

use std::sync::LazyLock;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::fold::fold;
use super::text;
use crate::config::lexicon::LEXICON;

type CodesBySpelling = HashMap<String, &'static str>;

static COUNTRIES: LazyLock<CodesBySpelling> =
    LazyLock::new(|| by_spelling(&LEXICON.addresses.countries));
static REGIONS: LazyLock<CodesBySpelling> =
    LazyLock::new(|| by_spelling(&LEXICON.addresses.regions));

fn by_spelling(names: &'static IndexMap<String, Vec<String>>) -> CodesBySpelling {
    let spellings = |(code, names): (&'static String, &'static Vec<String>)| {
        names.iter().chain([code]).map(|name| (closed_up(name), code.as_str()))
    };
    names.iter().flat_map(spellings).collect()
}

fn closed_up(raw: &str) -> String {
    let folded = fold(raw);
    folded.strip_prefix("the ").unwrap_or(&folded).replace(' ', "")
}

/// Returns a country's two-letter code. A text that names no known country gives nothing, because
/// it may be one more spelling of any other record's country.
pub(crate) fn country(raw: &str) -> Option<&'static str> {
    // Namibia's code is far more often typed for "not available".
    let is_blank = |spelling: &str| spelling == "na";
    COUNTRIES.get(&Some(closed_up(raw)).filter(|spelling| !is_blank(spelling))?).copied()
}

/// Returns the code of a region that the lexicon lists.
pub(crate) fn known_region(raw: &str) -> Option<&'static str> {
    REGIONS.get(&closed_up(raw)).copied()
}

/// Returns a region's code if the lexicon lists it, and otherwise its folded text.
pub(crate) fn region(raw: &str) -> Option<String> {
    known_region(raw).map(String::from).or_else(|| text::clean(raw))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_country_agree() {
        for raw in ["UK", "U.K.", "gb", "GBR", "United Kingdom", "Royaume-Uni", "England"] {
            assert_eq!(country(raw), Some("gb"), "{raw}");
        }
        assert_eq!(["The Netherlands", "Nederland"].map(country), [Some("nl"); 2]);
        assert_eq!(["N/A", "Overseas", ""].map(country), [None; 3]);
    }

    #[test]
    fn a_region_agrees_with_its_code() {
        assert_eq!(["Texas", "tx"].map(region), [Some("tx".into()), Some("tx".into())]);
        assert_eq!(region("JALISCO").as_deref(), Some("jalisco"));
    }

    #[test]
    fn no_spelling_belongs_to_two_countries() {
        for (code, names) in &LEXICON.addresses.countries {
            for name in names {
                assert_eq!(country(name), Some(code.as_str()), "{name}");
            }
        }
    }
}
