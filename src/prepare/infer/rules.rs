//! Fits the user's rules to the input: finds the kind of each column that a rule reads, so that
//! "UK" and "GB" count as one value even where the column is not compared.

use super::headers::Header;
use super::sample::Sample;
use crate::Result;
use crate::config::{Config, Kind, same_column};
use crate::io::table::Table;
use crate::prepare::field::clean::area;

pub(super) fn complete(config: &mut Config, table: &Table) -> Result<()> {
    for column in config.rules.never_across.clone() {
        let compared = config.comparisons.iter().flat_map(|comparison| &comparison.columns);
        let blocked = config.blocking.iter().flat_map(|rule| rule.columns());
        let mut read = config.columns.keys().chain(compared).map(String::as_str).chain(blocked);
        if !read.any(|name| same_column(name, &column)) {
            let sample = Sample::of(table, &column, &Sample::spread(table))?;
            config.columns.extend(kind_of(&column, &sample).map(|kind| (column, kind)));
        }
    }
    Ok(())
}

/// Returns a kind whose values have several spellings, if the column is of one. Kinds of names are
/// never chosen, since their cleaning drops words that may be all that the column says.
fn kind_of(column: &str, sample: &Sample) -> Option<Kind> {
    let values = sample.distinct();
    let [countries, regions] = [area::country, area::known_region]
        .map(|code_of| values.iter().filter(|value| code_of(value).is_some()).count());
    if 2 * countries.max(regions) > values.len() {
        return Some(if countries > regions { Kind::Country } else { Kind::Region });
    }
    Header::new(column).kind().filter(|kind| {
        matches!(kind, Kind::Postcode | Kind::Phone | Kind::Identifier | Kind::Region)
    })
}
