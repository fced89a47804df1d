//! Takes a config that asks for embeddings, and gives it what it leaves unsaid.

use crate::base::naming::first_free;
use crate::config::{Comparison, Config, MOST_COMPARISONS, Preset, Rule, SemanticRule};
use crate::{Error, Result};

/// A config that uses embeddings in no way gets both the comparison and the rule, and one without
/// rules gets the rule.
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
        config.blocking.push(Rule::Semantic(if records < 60_000 {
            usual
        } else {
            SemanticRule { count: 5, max_size: 40, ..usual }
        }));
    }
    Ok(())
}
