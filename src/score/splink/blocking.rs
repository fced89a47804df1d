//! Translates Splink's blocking rules into key rules. Splink compares every pair in a block, so
//! these rules have no limit on block size.

use super::settings;
use crate::Result;
use crate::config::sql::keys_of_splink_rule;
use crate::config::{Derived, KeyPart, KeyRule, Rule, Step};

/// Makes a key rule for each alternative of each SQL rule. If there are no rules, Splink compares
/// every pair, so the result is one rule that gives all records the same key.
pub(super) fn convert(rules: &[settings::Rule], any_column: &str) -> Result<Vec<Rule>> {
    let constant = Derived { column: any_column.into(), steps: vec![Step::Constant] };
    let key = |parts: Vec<Derived>| {
        let columns = parts.into_iter().map(KeyPart::Derived).collect();
        Rule::Key(KeyRule { columns, max_size: u32::MAX as usize, ..KeyRule::default() })
    };
    let mut converted = Vec::from_iter(rules.is_empty().then(|| key(vec![constant.clone()])));
    for (rule, number) in rules.iter().zip(1..) {
        let keys = keys_of_splink_rule(rule.sql(), &constant)
            .map_err(|error| error.at(format!("blocking rule {number}")))?;
        converted.extend(keys.into_iter().map(key));
    }
    Ok(converted)
}
