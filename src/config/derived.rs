//! The `[derived]` section, which names columns that SQL computes from each record.
//!
//! Matching reads such a column as it reads one of the input's. It is not merged or stored.

use indexmap::{IndexMap, IndexSet};

use super::{Config, Derived, Sql, same_column};

/// The SQL of each derived column, by name. Each may read those before it.
pub(crate) type DerivedColumns = IndexMap<String, Sql<Derived>>;

impl Config {
    pub(crate) fn is_derived(&self, column: &str) -> bool {
        self.derived.keys().any(|name| same_column(name, column))
    }

    /// Lists the columns of the input that are needed for some columns, each once. A derived column
    /// gives way to those that it is computed from.
    pub(crate) fn input_columns(
        &self,
        columns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<String> {
        let mut columns: IndexSet<String> =
            columns.into_iter().map(|column| column.as_ref().to_owned()).collect();
        for (name, sql) in self.derived.iter().rev() {
            let replaced = |column: String| match same_column(&column, name) {
                true => sql.tree().columns().into_iter().map(String::from).collect(),
                false => vec![column],
            };
            columns = columns.into_iter().flat_map(replaced).collect();
        }
        columns.into_iter().collect()
    }

    /// Returns the column of the input that stands for a column. For a derived column, that is the
    /// first that it reads.
    pub(crate) fn input_column(&self, column: &str) -> String {
        self.input_columns([column]).swap_remove(0)
    }
}
