//! Translates Splink's blocking rules into key rules. Splink compares every pair in a block, so
//! these rules have no limit on block size.

use sqlparser::ast::{BinaryOperator, Expr};

use super::condition::{condition, parts};
use super::shape::{fit, parse};
use super::{not_understood, settings};
use crate::Result;
use crate::config::{Condition, Derived, KeyPart, KeyRule, Operand, Rule, Step};

/// Makes a key rule for each alternative of each SQL rule. If there are no rules, Splink compares
/// every pair, so the result is one rule that gives all records the same key.
pub(super) fn convert(rules: &[settings::Rule], any_column: &str) -> Result<Vec<Rule>> {
    let constant = Derived { column: any_column.into(), steps: vec![Step::Constant] };
    let key = |parts: Vec<Derived>| {
        let columns = parts.into_iter().map(KeyPart::Derived).collect();
        Rule::Key(KeyRule { columns, max_size: u32::MAX as usize, ..KeyRule::default() })
    };
    let convert = |sql: &str| -> Result<Vec<Rule>> {
        let part = |expr: &Expr| {
            if fit::<0>("1 = 1", expr).is_some() { Ok(constant.clone()) } else { equal_value(expr) }
        };
        let alternative = |expr: &Expr| {
            parts(expr, &BinaryOperator::And).into_iter().map(part).collect::<Result<_>>().map(key)
        };
        parts(&parse(sql)?, &BinaryOperator::Or).into_iter().map(alternative).collect()
    };
    let mut converted = Vec::from_iter(rules.is_empty().then(|| key(vec![constant.clone()])));
    for (rule, number) in rules.iter().zip(1..) {
        converted.extend(
            convert(rule.sql()).map_err(|error| error.at(format!("blocking rule {number}")))?,
        );
    }
    Ok(converted)
}

/// Returns the value on which a condition such as `l.city = r.city` requires two records to agree.
fn equal_value(expr: &Expr) -> Result<Derived> {
    match condition(expr)? {
        Condition::Equal(Operand::Left(a), Operand::Right(b))
        | Condition::Equal(Operand::Right(a), Operand::Left(b))
            if a == b =>
        {
            Ok(a)
        }
        _ => Err(not_understood(expr)),
    }
}
