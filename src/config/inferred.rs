//! What a run made of each column, kept so that people can check it. This is the source of the
//! "Matched" and "Ignored" lines in a terminal, and of the comments in a printed config.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Config, EntityLevel, ExactKey, JOIN, RenamesBySource, same_column};

/// The notes that inference made while it completed a config. They are not saved, and two configs
/// that differ only in these notes are equal.
#[derive(Debug, Clone, Default)]
pub(crate) struct Inferred {
    /// For each column, why it is or is not used as evidence.
    pub reasons: IndexMap<String, String>,
    pub warnings: Vec<String>,
    /// The renamings that were inferred, rather than stated.
    pub aligned: RenamesBySource,
    /// Whether the config is for a register that queries are matched against. Entries with one name
    /// compete for a query there, so no name is set aside for being shared by many.
    pub is_of_register: bool,
}

impl PartialEq for Inferred {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Which columns a run matches on. It displays as a few lines for a terminal.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Understood {
    pub matched_on: Vec<ColumnUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<EntityLevel>,
    #[serde(rename = "ignored_columns")]
    pub ignored: Vec<String>,
    #[serde(rename = "aligned_columns", skip_serializing_if = "IndexMap::is_empty")]
    pub aligned: RenamesBySource,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ColumnUse {
    pub columns: Vec<String>,
    pub kind: String,
}

impl Config {
    /// Adds inferred renamings of columns to the stated ones, so that later runs need not infer
    /// them again.
    pub(crate) fn keep_alignment(&mut self, aligned: &RenamesBySource) {
        for (source, names) in aligned {
            self.input.rename.entry(source.clone()).or_default().extend(names.clone());
        }
        self.inferred.aligned.clone_from(aligned);
    }

    /// Says which columns are matched on and which are ignored. `columns` lists the input's columns
    /// without those of its ids.
    pub(crate) fn understood(&self, mut columns: Vec<String>) -> Understood {
        let keyed = self
            .exact
            .keys
            .iter()
            .flat_map(ExactKey::columns)
            .map(|column| (column, "exact_key".into()));
        let compared = self.compared_columns();
        let mut by_kind = IndexMap::<String, Vec<String>>::new();
        for (column, kind) in
            compared.iter().map(|column| (column, self.kind_of(column).name())).chain(keyed)
        {
            let known = by_kind.entry(kind).or_default();
            known.extend((!known.contains(column)).then(|| column.clone()));
        }
        let read = self.input_columns(by_kind.values().flatten());
        let is_read = |column: &str| read.iter().any(|used| same_column(used, column));
        columns.retain(|column| !is_read(column) && !self.is_derived(column));
        let joined = Vec::from_iter(
            self.input
                .rename
                .values()
                .flat_map(IndexMap::keys)
                .filter(|key| key.contains(JOIN))
                .flat_map(|key| key.split(JOIN)),
        );
        columns
            .retain(|column| !joined.contains(&column.as_str()) && !self.merge.is_weight(column));
        Understood {
            matched_on: by_kind
                .into_iter()
                .map(|(kind, columns)| ColumnUse { columns, kind })
                .collect(),
            level: self.model.level,
            ignored: columns,
            aligned: self.inferred.aligned.clone(),
        }
    }
}

impl Understood {
    pub fn add(&mut self, kind: &str, columns: &[String]) {
        self.matched_on.push(ColumnUse { columns: columns.into(), kind: kind.into() });
    }

    /// Returns the lines to show, each as a label such as "Matched" and its text.
    pub fn lines(&self) -> Vec<[String; 2]> {
        let matched = self.matched_on.iter().map(|ColumnUse { columns, kind }| {
            format!("{} as {}", listed(columns, 4), kind.replace('_', " "))
        });
        let mut lines = vec![
            ["Matched".into(), Vec::from_iter(matched).join("; ")],
            ["Ignored".into(), listed(&self.ignored, 12)],
            ["Level".into(), self.level.map_or("", EntityLevel::meaning).into()],
        ];
        for (source, names) in &self.aligned {
            let pairs = Vec::from_iter(
                names.iter().map(|(original, common)| format!("`{original}` as `{common}`")),
            );
            lines.push(["Aligned".into(), format!("{source}: {}", pairs.join(", "))]);
        }
        lines.retain(|[_, text]| !text.is_empty());
        lines
    }
}

impl fmt::Display for Understood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines()
            .iter()
            .try_for_each(|[label, text]| writeln!(f, "{label:<9} {}", on_one_line(text)))
    }
}

/// Replaces control characters with spaces. A column's header may hold line breaks or a terminal's
/// escape codes.
pub(super) fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Lists up to `most` columns, and says how many more there are.
fn listed(columns: &[String], most: usize) -> String {
    let shown =
        Vec::from_iter(columns.iter().take(most).map(|column| format!("`{column}`"))).join(", ");
    match columns.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
