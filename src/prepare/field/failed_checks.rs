//! Counts the identifiers that fail their check digits, so that a run can say how many it doubted.

use rayon::prelude::*;

use super::clean::identifier::{is_failed, split};
use super::{Reading, identifier_recipe};
use crate::config::{CheckDigits, Config};
use crate::io::table::{Dictionary, Table};

/// Returns a warning for each column with identifiers that fail their check digits. A warning names
/// a row and no value, because the user may have asked for values to be hidden.
pub(crate) fn failed_checks(config: &Config, table: &Table) -> Vec<String> {
    let mut warnings = Vec::new();
    for comparison in &config.comparisons {
        let Some(scheme) = comparison.check_digits else { continue };
        let readings = identifier_recipe(comparison, config);
        warnings.extend(readings.iter().filter_map(|reading| warning(reading, scheme, table)));
    }
    warnings
}

fn warning(reading: &Reading, scheme: CheckDigits, table: &Table) -> Option<String> {
    // A batch or a file of queries may lack the column.
    let columns = reading.columns.iter().map_while(|column| table.texts(column).ok());
    let columns = Some(Vec::from_iter(columns)).filter(|columns| !columns.is_empty())?;
    let dictionary = Dictionary::of(&columns);
    let fails = |entry: usize| {
        let mut values = Vec::new();
        reading.cleaner.clean(&dictionary.values[entry as u32], &mut values);
        values.iter().any(|value| is_failed(split(value).0))
    };
    let by_entry: Vec<bool> = (0..dictionary.values.len()).into_par_iter().map(fails).collect();
    let mut rows = table.rows().filter(|row| by_entry[dictionary.codes[row.index()] as usize]);
    let first = rows.next()?;
    let source = &table.sources[table.source_of(first)];
    Some(format!(
        "records whose `{}` fails its check digits as {}, and so matches no other: {} \
         (the first is row {} of {})",
        reading.columns[0],
        scheme.name(),
        1 + rows.count(),
        first.index() - source.rows.start + 1,
        source.name,
    ))
}
