//! Remembers the file and the text that a config was read from, so that an error in its SQL can
//! name the line, even if only the input shows the error.

use std::path::PathBuf;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// Both parts are missing for a config that was not read from TOML. Two configs that differ only in
/// their origin are equal.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    pub(super) file: Option<PathBuf>,
    pub(super) text: Option<Arc<str>>,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Origin {
    /// Adds to an error the file and the line at which some SQL was written.
    pub fn locate(&self, error: Error, sql: &str) -> Error {
        let error =
            self.line_of(sql).into_iter().fold(error, |e, line| e.at(format!("line {line}")));
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }

    fn line_of(&self, sql: &str) -> Option<usize> {
        let text = self.text.as_deref()?;
        let sections = DeTable::parse(text).ok()?.into_inner();
        let starts = sections
            .iter()
            .filter_map(|(name, section)| start_of(sql, section, name.get_ref() == "derived"));
        Some(text[..starts.min()?].matches('\n').count() + 1)
    }
}

/// Finds where `sql` is written within a value. `holds_sql` says whether the value's texts are SQL.
fn start_of(sql: &str, value: &Spanned<DeValue>, holds_sql: bool) -> Option<usize> {
    match value.get_ref() {
        DeValue::String(text) if holds_sql && text == sql => Some(value.span().start),
        DeValue::Array(items) => items.iter().find_map(|item| start_of(sql, item, holds_sql)),
        DeValue::Table(keys) => keys
            .iter()
            .find_map(|(key, value)| start_of(sql, value, holds_sql || key.get_ref() == "sql")),
        _ => None,
    }
}
