//! Fills in the columns, the comparison and the blocking rule of a config that asks for embeddings.

use crate::base::naming::first_free;
use crate::config::{Comparison, Config, MOST_COMPARISONS, Preset, Rule, SemanticRule};
use crate::{Error, Result};

/// Completes a config that has `[semantic]`. If no comparison or blocking rule uses embeddings yet,
/// it adds one of each. If the user listed no blocking rules, it adds the rule in any case.
pub(super) fn complete(
    config: &mut Config,
    is_used: bool,
    has_rules: bool,
    records: usize,
) -> Result<()> {
    let Some(options) = &mut config.semantic else { return Ok(()) };
    if options.read_columns().is_empty() {
        let semantic = config
            .comparisons
            .iter()
            .find(|comparison| comparison.preset == Some(Preset::Semantic));
        let lead = config.comparisons.first().map(|comparison| &comparison.columns[..1]);
        options.columns = semantic
            .map(|comparison| &comparison.columns[..])
            .or(lead)
            .unwrap_or_default()
            .to_vec();
    }
    if options.read_columns().is_empty() && records < 2 {
        config.semantic = None;
        return Ok(());
    } else if options.read_columns().is_empty() {
        return Err(
            Error::config("there is no column to embed").mend("name one in [semantic] columns")
        );
    }
    if !is_used {
        let name = first_free("meaning", |name| {
            config.comparisons.iter().any(|other| other.name() == name)
        });
        let columns = options.read_columns().to_vec();
        config.comparisons.truncate(MOST_COMPARISONS - 1);
        config.comparisons.push(Comparison {
            name: Some(name),
            columns,
            preset: Some(Preset::Semantic),
            ..Default::default()
        });
    }
    if !is_used || !has_rules {
        let usual = SemanticRule::default();
        config.blocking.push(Rule::Semantic(if records < config.scale.few_records {
            usual
        } else {
            SemanticRule { count: 5, max_size: 40, ..usual }
        }));
    }
    Ok(())
}
