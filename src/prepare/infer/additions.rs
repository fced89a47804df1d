//! Puts what a config lists on top of what is inferred, as its `[infer]` section asks.

use crate::base::naming::first_free;
use crate::config::{Comparison, Config, Rule, same_column};
use crate::io::table::Table;

pub(super) fn reads(comparisons: &[Comparison], column: &str) -> bool {
    comparisons.iter().flat_map(Comparison::read_columns).any(|read| same_column(read, column))
}

/// Gives the reasons for the columns that the user, and not inference, has decided on. The config
/// holds only the inferred comparisons so far.
pub(super) fn explain(config: &mut Config, listed: &[Comparison], table: &Table) {
    for column in table.evidence_names() {
        let reason = if reads(&config.comparisons, &column) {
            continue;
        } else if reads(listed, &column) {
            "a listed comparison reads it"
        } else if config.infer.ignore.iter().any(|ignored| same_column(ignored, &column)) {
            "the config leaves it out"
        } else {
            continue;
        };
        config.inferred.reasons.insert(column, reason.into());
    }
}

/// Appends the `listed` comparisons to the inferred ones, and warns where both read one column.
pub(super) fn add_comparisons(config: &mut Config, listed: Vec<Comparison>) {
    // Nothing is inferred from a record or two. A store takes a config without comparisons as the
    // sign that it has yet to train.
    if config.comparisons.is_empty() && config.semantic.is_none() {
        return;
    }
    let inferred = config.comparisons.clone();
    for mut comparison in listed {
        let is_taken = |name: &str| config.comparisons.iter().any(|other| other.name() == name);
        if is_taken(comparison.name()) {
            comparison.name = Some(first_free(comparison.name(), is_taken));
        }
        let warning = overlap(config, &inferred, &comparison);
        config.inferred.warnings.extend(warning);
        config.comparisons.push(comparison);
    }
}

/// Warns if an added comparison rests on a column that an inferred one reads too. The model takes
/// comparisons to be independent, so it would count that column's agreement twice.
fn overlap(config: &Config, inferred: &[Comparison], added: &Comparison) -> Option<String> {
    let inputs = |comparison: &Comparison| config.input_columns(&comparison.columns);
    let of_added = inputs(added);
    let (position, other, column) = inferred.iter().enumerate().find_map(|(position, other)| {
        let is_shared = |column: &String| of_added.iter().any(|read| same_column(read, column));
        Some((position, other, inputs(other).into_iter().find(is_shared)?))
    })?;
    let mend = match position {
        0 => {
            "to replace the inferred comparison, edit the config that `onefold init` prints".into()
        }
        _ => format!("to count it once, list `{column}` under `infer.ignore`"),
    };
    Some(format!(
        "the comparison `{}` and the inferred `{}` both read `{column}`, so its agreement counts twice; {mend}",
        added.name(),
        other.name()
    ))
}

/// Puts the `inferred` blocking rules before those that the config lists.
pub(super) fn add_rules(config: &mut Config, mut inferred: Vec<Rule>) {
    inferred.retain(|rule| !config.blocking.contains(rule));
    config.blocking.splice(..0, inferred);
}
