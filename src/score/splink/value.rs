//! Translates an SQL expression of one record's column, such as `lower(trim(name_l))`, into an
//! [`Operand`]: the column, and the steps to apply to it.

use sqlparser::ast::Expr;

use super::not_understood;
use super::shape::{fit, integer, text, unwrapped};
use crate::Result;
use crate::config::{Derived, Operand, Step};
use crate::prepare::field::derived;

pub(super) fn operand(expr: &Expr) -> Result<Operand> {
    let expr = unwrapped(expr);
    if let Some(column) = column(expr) {
        return Ok(column);
    }
    let (inner, step) = outermost_step(expr).ok_or_else(|| not_understood(expr))?;
    derived::check(&step)?;
    Ok(with_step(operand(&inner)?, step))
}

pub(super) fn with_step(mut operand: Operand, step: Step) -> Operand {
    operand.value_mut().steps.push(step);
    operand
}

/// Recognises a column of the left or right record. Splink writes `name_l` in comparisons, and
/// `l.name` in blocking rules.
fn column(expr: &Expr) -> Option<Operand> {
    let (name, side) = match expr {
        Expr::Identifier(name) => name.value.rsplit_once('_')?,
        Expr::CompoundIdentifier(parts) if parts.len() == 2 => (&*parts[1].value, &*parts[0].value),
        _ => return None,
    };
    match side {
        "l" | "L" => Some(Operand::Left(Derived::plain(name))),
        "r" | "R" => Some(Operand::Right(Derived::plain(name))),
        _ => None,
    }
}

/// Splits a call such as `lower(x)` into its argument and the step that the function stands for.
fn outermost_step(expr: &Expr) -> Option<(Expr, Step)> {
    let plain = [
        ("lower($1)", Step::Lower),
        ("upper($1)", Step::Upper),
        ("trim($1)", Step::Trim),
        ("epoch($1)", Step::Seconds),
        ("cast($1 as text)", Step::Text),
        ("cast($1 as varchar)", Step::Text),
    ];
    if let Some(found) =
        plain.into_iter().find_map(|(shape, step)| fit(shape, expr).map(|[inner]| (inner, step)))
    {
        return Some(found);
    }
    let (inner, step) = if let Some([inner, start, length]) =
        fit("substring($1, $2, $3)", expr).or(fit("substr($1, $2, $3)", expr))
    {
        (inner, Step::Substring { start: integer(&start)?, length: integer(&length)? })
    } else if let Some([inner, length]) = fit("left($1, $2)", expr) {
        (inner, Step::Substring { start: 1, length: integer(&length)? })
    } else if let Some([inner, pattern, group]) = fit("regexp_extract($1, $2, $3)", expr) {
        (inner, Step::Extract { pattern: text(&pattern)?, group: integer(&group)? })
    } else if let Some([inner, pattern]) = fit("regexp_extract($1, $2)", expr) {
        (inner, Step::Extract { pattern: text(&pattern)?, group: 0 })
    } else if let Some([inner, missing]) = fit("nullif($1, $2)", expr) {
        (inner, Step::MissingIf(text(&missing)?))
    } else if let Some([inner, format]) = fit("try_strptime($1, $2)", expr) {
        (inner, Step::ParseTime(text(&format)?))
    } else {
        let [inner, position] = fit("$1[$2]", expr)?;
        (inner, Step::Item(integer(&position)?))
    };
    Some((inner, step))
}
