//! Cleans only the marks of a table's rows, for a caller that matches nothing by them.

use super::clean::vocabulary::Vocabulary;
use super::{Profiles, RecordFields, mark_recipes};
use crate::Result;
use crate::config::Config;
use crate::io::table::Table;

/// Returns a profile for each row, in the rows' order, with no fields but those of the rules.
pub(crate) fn marks_of_rows(
    table: &Table,
    config: &Config,
    vocabulary: &Vocabulary,
) -> Result<Profiles> {
    let cleaned = RecordFields::clean(table, mark_recipes(config).collect(), vocabulary)?;
    Ok(Profiles::restore(cleaned, table.rows().map(|row| [row]).collect()))
}
