//! Translates a blocking rule in SQL into keys. A key is a list of the values on which two records
//! must agree.

use sqlparser::ast::{BinaryOperator, Expr};

use super::condition::condition;
use super::refusal::{because, not_understood};
use super::shape::{fit, parts, translate, unwrapped};
use super::value;
use crate::Result;
use crate::config::Derived;

/// Returns a key for each alternative of a rule that Splink saved. `constant` is a value that all
/// records share, which stands for `1 = 1`.
pub(crate) fn keys_of_splink_rule(sql: &str, constant: &Derived) -> Result<Vec<Vec<Derived>>> {
    let part = |expr: &Expr| {
        if fit::<0>("1 = 1", expr).is_some() { Ok(constant.clone()) } else { equal_value(expr) }
    };
    let key = |expr: &Expr| parts(expr, &BinaryOperator::And).into_iter().map(part).collect();
    translate(sql, |expr| parts(expr, &BinaryOperator::Or).into_iter().map(key).collect())
}

/// Translates the key of a config's rule. It is one value, such as `left(name, 3)`, or else
/// equalities as Splink writes them.
pub(super) fn of_config(expr: &Expr) -> Result<Vec<Derived>> {
    match unwrapped(expr) {
        Expr::BinaryOp { op: BinaryOperator::Or, .. } => Err(because(expr, "a key has no OR")
            .mend("give each alternative a [[blocking]] rule of its own")),
        Expr::BinaryOp { op, .. } if *op != BinaryOperator::StringConcat => {
            parts(expr, &BinaryOperator::And).into_iter().map(equal_value).collect()
        }
        _ => Ok(vec![value::of_record(expr)?]),
    }
}

/// Returns the value on which a condition such as `l.city = r.city` requires two records to agree.
fn equal_value(expr: &Expr) -> Result<Derived> {
    condition(expr)?.equal_value().cloned().ok_or_else(|| {
        not_understood(expr).mend(
            "a blocking rule can only ask that one value is equal in both records, \
             as in `left(l.name, 3) = left(r.name, 3)`",
        )
    })
}
