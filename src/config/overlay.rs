//! Lays the config of one run over the config that a store has kept.
//!
//! A nightly job's config often states one thing only. What it leaves out stays as the store has it.

use super::{
    Config, InputOptions, OutputOptions, RenamesBySource, RuleOptions, SyncOptions, same_column,
};

/// The sections that say how records are matched. They only make sense together, so a config that
/// states any of them replaces all of the store's.
const MATCHING_SECTIONS: [&str; 9] = [
    "derived",
    "infer",
    "columns",
    "words",
    "exact",
    "semantic",
    "blocking",
    "comparisons",
    "model",
];

/// The sections and keys, such as `sync.gates`, that the user wrote, or `None` if that is not
/// known. Two configs that differ only in this are equal.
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
    /// Returns this config with the settings of `kept` filled in wherever it states none.
    pub(crate) fn over(self, kept: Self) -> Self {
        let stated = self.stated.0.as_deref();
        let is_written = |key: &str| stated.is_some_and(|keys| keys.iter().any(|name| name == key));
        let pick = |key: &str| if stated.is_none() || is_written(key) { &self } else { &kept };
        let states_matching = stated.is_none() || MATCHING_SECTIONS.into_iter().any(is_written);
        let input = &pick("input").input;
        // A config that lists its comparisons has said what to match, so it does not inherit the
        // store's subject.
        let kept_subject = kept
            .input
            .subject
            .clone()
            .filter(|_| self.comparisons.is_empty() || self.infer.comparisons);
        Self {
            input: InputOptions {
                rename: merged_renames(kept.input.rename.clone(), &self.input.rename),
                date_order: self.input.date_order.or(kept.input.date_order),
                subject: self.input.subject.clone().or(kept_subject),
                ..input.clone()
            },
            cluster: pick("cluster").cluster.clone(),
            rules: RuleOptions {
                distinct: pick("rules.distinct").rules.distinct.clone(),
                never_across: pick("rules.never_across").rules.never_across.clone(),
                aliases: pick("rules.aliases").rules.aliases.clone(),
                alias_list: None,
            },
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

/// Adds stated renamings of columns to those that a store has kept. A stated renaming replaces any
/// kept one from the same column or to the same name. An empty table for a source clears all of
/// that source's renamings.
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
