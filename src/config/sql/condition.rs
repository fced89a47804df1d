//! Translates an SQL condition on two records, such as `levenshtein(name_l, name_r) <= 2`, into a
//! [`Condition`].

use chrono::NaiveDate;
use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator};

use super::refusal::{because, not_understood, of_call, too_deep};
use super::shape::{bound_type, call, fit, number, parts, text, unwrapped};
use super::steps::seconds;
use super::value::{operand, with_step};
use crate::Result;
use crate::config::{Condition, Distance, Measure, Operand, Relation, Step};

/// How deep AND, OR and NOT may nest, so that a saved model can be read again.
const MOST_DEPTH: usize = 32;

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
    nested(expr, 0)
}

fn nested(expr: &Expr, depth: usize) -> Result<Condition> {
    if depth > MOST_DEPTH {
        return Err(too_deep());
    }
    let conditions = |operator| -> Result<Vec<Condition>> {
        parts(expr, operator).into_iter().map(|part| nested(part, depth + 1)).collect()
    };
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
        Expr::BinaryOp { op: op @ BinaryOperator::And, .. } => Condition::All(conditions(op)?),
        Expr::BinaryOp { op: op @ BinaryOperator::Or, .. } => Condition::Any(conditions(op)?),
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => not(nested(expr, depth + 1)?),
        Expr::In { expr, target: InTarget::List(list), negated, .. } => {
            let equalities = list.iter().map(|item| related(expr, Relation::Exactly, item));
            let any = Condition::Any(equalities.collect::<Result<_>>()?);
            if *negated { not(any) } else { any }
        }
        Expr::IsNull(value) => Condition::Missing(operand(value)?),
        Expr::IsNotNull(value) => not(Condition::Missing(operand(value)?)),
        Expr::BinaryOp { left, op: BinaryOperator::NotEq, right } => {
            not(related(left, Relation::Exactly, right)?)
        }
        Expr::BinaryOp { left, op, right } => {
            related(left, relation(op).ok_or_else(|| not_understood(expr))?, right)?
        }
        _ => {
            return Err(match call(expr) {
                Some((function, _)) if operand(expr).is_err() => of_call(expr, &function),
                _ => not_understood(expr).mend(
                    "write a test with =, <>, <, <=, >, >=, IN or IS NULL, such as `x_l = x_r`",
                ),
            });
        }
    })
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
    let is_literal = |expr: &Expr| number(expr).is_some() || text(expr).is_some();
    if is_literal(left) && !is_literal(right) {
        return related(right, is.reversed(), left);
    }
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
            Err(because(right, "only a number or a date can be a bound")
                .mend("write a number without quotes, or a date as cast('2024-01-31' as date)"))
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
