//! Translates an SQL condition on two records, such as `levenshtein(name_l, name_r) <= 2`, into a
//! [`Condition`].

use chrono::NaiveDate;
use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator};

use super::not_understood;
use super::shape::{bound_type, fit, number, text, unwrapped};
use super::value::{operand, with_step};
use crate::Result;
use crate::config::{Condition, Distance, Measure, Operand, Relation, Step};
use crate::prepare::field::derived::seconds;

const DISTANCES: [(&str, Distance); 8] = [
    ("levenshtein", Distance::Levenshtein),
    ("editdist3", Distance::Levenshtein),
    ("damerau_levenshtein", Distance::DamerauLevenshtein),
    ("hamming", Distance::Hamming),
    ("mismatches", Distance::Hamming),
    ("jaro_similarity", Distance::Jaro),
    ("jaro_winkler_similarity", Distance::JaroWinkler),
    ("jaccard", Distance::Jaccard),
];

const MEASURES: [(&str, Measure); 8] = [
    ("abs($1 - $2)", Measure::Difference),
    ("abs($1 - $2) / (case when $2 > $1 then $2 else $1 end)", Measure::RelativeDifference),
    ("array_length(list_intersect($1, $2))", Measure::Intersection),
    ("array_length(array_intersect($1, $2))", Measure::Intersection),
    ("list_unique($1) + list_unique($2) - list_unique(list_concat($1, $2))", Measure::SharedItems),
    ("least(array_length($1), array_length($2))", Measure::FewerItems),
    ("array_cosine_similarity($1, $2)", Measure::Cosine),
    ("list_cosine_similarity($1, $2)", Measure::Cosine),
];

pub(super) fn condition(expr: &Expr) -> Result<Condition> {
    let subset =
        "array_length(array_intersect($1, $2)) = least(array_length($1), array_length($2))";
    if let Some(lists) = fit::<2>(subset, expr) {
        return Ok(Condition::measured(
            Measure::UnsharedItems,
            operands(&lists)?,
            Relation::Exactly,
            0.0,
        ));
    }
    Ok(match unwrapped(expr) {
        Expr::BinaryOp { op: BinaryOperator::And, .. } => {
            Condition::All(conditions(expr, &BinaryOperator::And)?)
        }
        Expr::BinaryOp { op: BinaryOperator::Or, .. } => {
            Condition::Any(conditions(expr, &BinaryOperator::Or)?)
        }
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => not(condition(expr)?),
        Expr::IsNull(value) => Condition::Missing(operand(value)?),
        Expr::IsNotNull(value) => not(Condition::Missing(operand(value)?)),
        Expr::BinaryOp { left, op: BinaryOperator::NotEq, right } => {
            not(related(left, Relation::Exactly, right)?)
        }
        Expr::BinaryOp { left, op, right } => {
            related(left, relation(op).ok_or_else(|| not_understood(expr))?, right)?
        }
        _ => return Err(not_understood(expr)),
    })
}

/// Splits an expression at an operator, so that `a AND (b AND c)` gives `a`, `b` and `c`.
pub(super) fn parts<'a>(expr: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    match unwrapped(expr) {
        Expr::BinaryOp { left, op, right } if op == operator => {
            [parts(left, operator), parts(right, operator)].concat()
        }
        part => vec![part],
    }
}

fn conditions(expr: &Expr, operator: &BinaryOperator) -> Result<Vec<Condition>> {
    parts(expr, operator).into_iter().map(condition).collect()
}

fn not(condition: Condition) -> Condition {
    Condition::Not(Box::new(condition))
}

fn relation(operator: &BinaryOperator) -> Option<Relation> {
    Some(match operator {
        BinaryOperator::Lt => Relation::Below,
        BinaryOperator::LtEq => Relation::AtMost,
        BinaryOperator::Eq => Relation::Exactly,
        BinaryOperator::GtEq => Relation::AtLeast,
        BinaryOperator::Gt => Relation::Above,
        _ => return None,
    })
}

/// Translates a comparison of `left` with a number, a date, a text or another value.
fn related(left: &Expr, is: Relation, right: &Expr) -> Result<Condition> {
    if let Some(bound) = number(right) {
        let (measure, of) = measured(left)?;
        return Ok(Condition::Measured { measure, of, is, bound, bound_type: bound_type(right) });
    }
    let date =
        fit("cast($1 as date)", right).and_then(|[date]| text(&date)?.parse::<NaiveDate>().ok());
    if let Some(bound) = date.and_then(|date| seconds(&date.to_string())) {
        let of = vec![with_step(operand(left)?, Step::Seconds)];
        return Ok(Condition::measured(Measure::Number, of, is, bound));
    }
    match text(right) {
        _ if is != Relation::Exactly => {
            Err(not_understood(format!("the order of {left} and {right}")))
        }
        Some(literal) => Ok(Condition::Is(operand(left)?, literal)),
        None => Ok(Condition::Equal(operand(left)?, operand(right)?)),
    }
}

/// Recognises which measure a numeric expression computes, and of which values.
fn measured(expr: &Expr) -> Result<(Measure, Vec<Operand>)> {
    let of_texts = DISTANCES.into_iter().flat_map(|(name, distance)| {
        let pairs = "flatten(list_transform($1, x -> list_transform($2, y -> [x, y])))";
        let across = format!("list_transform({pairs}, pair -> {name}(pair[1], pair[2]))");
        [
            (format!("{name}($1, $2)"), Measure::Text(distance)),
            (format!("list_min({across})"), Measure::Least(distance)),
            (format!("list_max({across})"), Measure::Greatest(distance)),
        ]
    });
    let mut shapes = of_texts.chain(MEASURES.map(|(shape, measure)| (shape.into(), measure)));
    if let Some((measure, found)) =
        shapes.find_map(|(shape, measure)| Some((measure, fit::<2>(&shape, expr)?)))
    {
        return Ok((measure, operands(&found)?));
    }
    let cosine = "(sin(radians($1)) * sin(radians($3)) + cos(radians($1)) * \
         cos(radians($3)) * cos(radians($4 - $2)))";
    let clamped =
        format!("case when {cosine} > 1 then 1 when {cosine} < -1 then -1 else {cosine} end");
    match fit::<4>(&format!("cast(acos({clamped}) * 6371 as float)"), expr) {
        Some(places) => Ok((Measure::Kilometres, operands(&places)?)),
        None => Ok((Measure::Number, vec![operand(expr)?])),
    }
}

fn operands(exprs: &[Expr]) -> Result<Vec<Operand>> {
    exprs.iter().map(operand).collect()
}
