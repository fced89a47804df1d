//! Lays the config of one run over the config that a store has kept.
//!
//! A nightly job's config often states one thing only. What it leaves out stays as the store has it.

use super::{Config, InputOptions, OutputOptions, RenamesBySource, SyncOptions, same_column};

/// These sections say how to match, and only make sense together.
const MATCHING_SECTIONS: [&str; 7] =
    ["columns", "words", "exact", "semantic", "blocking", "comparisons", "model"];

/// The sections and the keys, such as `sync.gates`, that a config's text has. None if it did not
/// come from a text. They are no part of the config's value.
#[derive(Debug, Clone, Default)]
pub(super) struct Stated(pub Option<Vec<String>>);

impl Stated {
    pub fn of(sections: &toml::Table) -> Self {
        let keys = sections.iter().flat_map(|(name, section)| {
            let keys = section.as_table().into_iter().flat_map(toml::Table::keys);
            keys.map(move |key| format!("{name}.{key}")).chain([name.clone()])
        });
        Self(Some(keys.collect()))
    }
}

impl PartialEq for Stated {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Config {
    /// This config, with the `kept` one's settings wherever it states none.
    pub(crate) fn over(self, kept: Self) -> Self {
        let stated = self.stated.0.as_deref();
        let is_written = |key: &str| stated.is_some_and(|keys| keys.iter().any(|name| name == key));
        let pick = |key: &str| if stated.is_none() || is_written(key) { &self } else { &kept };
        let states_matching = stated.is_none() || MATCHING_SECTIONS.into_iter().any(is_written);
        let input = &pick("input").input;
        // Listed comparisons have their own subject.
        let kept_subject = kept.input.subject.clone().filter(|_| self.comparisons.is_empty());
        Self {
            input: InputOptions {
                rename: merged_renames(kept.input.rename.clone(), &self.input.rename),
                date_order: self.input.date_order.or(kept.input.date_order),
                subject: self.input.subject.clone().or(kept_subject),
                ..input.clone()
            },
            cluster: pick("cluster").cluster.clone(),
            matching: pick("match").matching.clone(),
            merge: pick("merge").merge.clone(),
            scale: pick("scale").scale,
            output: OutputOptions {
                hide_values: self.output.hide_values
                    || kept.output.hide_values && !is_written("output.hide_values"),
                ..self.output.clone()
            },
            sync: SyncOptions {
                fold_id_case: pick("sync.fold_id_case").sync.fold_id_case,
                undo_depth: pick("sync.undo_depth").sync.undo_depth,
                gates: pick("sync.gates").sync.gates.clone(),
                repeats: self.sync.repeats,
            },
            ..if states_matching { self.clone() } else { kept.clone() }
        }
    }
}

/// A stated renaming replaces any kept one from the same column or to the same name. An empty table
/// clears its source's.
fn merged_renames(mut kept: RenamesBySource, stated: &RenamesBySource) -> RenamesBySource {
    for (source, renames) in stated {
        let merged = kept.entry(source.clone()).or_default();
        let is_replaced = |old: &str, new: &str| {
            renames.iter().any(|(from, to)| same_column(from, old) || same_column(to, new))
        };
        merged.retain(|old, new| !renames.is_empty() && !is_replaced(old, new));
        merged.extend(renames.clone());
    }
    kept
}
