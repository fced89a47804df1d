//! Parses SQL expressions, and matches them against "shapes". A shape is SQL with placeholders,
//! such as `nullif($1, $2)`, which is far shorter to write than a pattern over the syntax tree.

use sqlparser::ast::{Expr, UnaryOperator, Value};
use sqlparser::dialect::DuckDbDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::not_understood;
use crate::Result;
use crate::config::BoundType;

/// Longer SQL is refused, because a chain of operators nests as deep as it is long and could
/// overflow the stack. The conditions that Splink itself writes are far shorter.
const MOST_TOKENS: usize = 2000;

pub(super) fn parse(sql: &str) -> Result<Expr> {
    tokens(sql)
        .filter(|tokens| tokens.len() <= MOST_TOKENS)
        .and_then(expression)
        .ok_or_else(|| not_understood(sql.trim()))
}

fn tokens(sql: &str) -> Option<Vec<Token>> {
    let mut tokens = Tokenizer::new(&DuckDbDialect, sql).tokenize().ok()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    Some(tokens)
}

fn expression(tokens: Vec<Token>) -> Option<Expr> {
    let mut parser = Parser::new(&DuckDbDialect).with_tokens(tokens);
    parser.parse_expr().ok().filter(|_| parser.peek_token().token == Token::EOF)
}

/// Strips the parentheses around an expression.
pub(super) fn unwrapped(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// Matches an expression against a shape, and returns what stands at `$1`, `$2` and so on. For
/// example, `lower(name_l)` fits `lower($1)` and gives `name_l`.
///
/// A placeholder extends to the shape's next token outside any brackets. A placeholder that is
/// repeated must match the same tokens each time.
pub(super) fn fit<const N: usize>(shape: &str, expr: &Expr) -> Option<[Expr; N]> {
    let shape = tokens(shape)?;
    let given = tokens(&unwrapped(expr).to_string())?;
    let mut rest = &given[..];
    let mut found = [None::<&[Token]>; N];
    for (at, token) in shape.iter().enumerate() {
        let Token::Placeholder(name) = token else {
            rest = rest.split_first().filter(|(first, _)| is_same(first, token))?.1;
            continue;
        };
        let mut depth = 0;
        let ends_here = |token: &Token| {
            let ends = depth == 0 && shape.get(at + 1).is_some_and(|next| is_same(next, token));
            depth += i32::from(matches!(token, Token::LParen | Token::LBracket));
            depth -= i32::from(matches!(token, Token::RParen | Token::RBracket));
            ends
        };
        let part = rest.split_off(..rest.iter().position(ends_here).unwrap_or(rest.len()))?;
        if *found.get_mut(name[1..].parse::<usize>().ok()? - 1)?.get_or_insert(part) != part {
            return None;
        }
    }
    let parts: Option<Vec<Expr>> =
        found.into_iter().map(|part| expression(part?.to_vec())).collect();
    parts.filter(|_| rest.is_empty())?.try_into().ok()
}

fn is_same(a: &Token, b: &Token) -> bool {
    match (a, b) {
        (Token::Word(a), Token::Word(b)) => {
            a.value.eq_ignore_ascii_case(&b.value) && a.quote_style == b.quote_style
        }
        _ => a == b,
    }
}

/// Returns the value of a numeric literal, which may be negated or cast.
pub(super) fn number(expr: &Expr) -> Option<f64> {
    match unwrapped(expr) {
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => number(expr).map(|number| -number),
        Expr::Value(literal) => match &literal.value {
            Value::Number(digits, _) => {
                digits.parse().ok().filter(|number: &f64| number.is_finite())
            }
            _ => None,
        },
        _ => {
            let cast = |to: &str| {
                fit(&format!("cast($1 as {to})"), expr).and_then(|[inner]| number(&inner))
            };
            let whole = || cast("int").filter(|number| number.fract() == 0.0);
            cast("float")
                .map(|number| f64::from(number as f32))
                .or_else(|| cast("double"))
                .or_else(whole)
        }
    }
}

/// Returns the SQL type of a numeric literal. A literal with an exponent, such as `1e3`, is a
/// DOUBLE.
pub(super) fn bound_type(expr: &Expr) -> BoundType {
    let spelt = expr.to_string().to_lowercase();
    if spelt.contains("float") {
        BoundType::Float
    } else if spelt.contains("double") || spelt.contains('e') {
        BoundType::Double
    } else {
        BoundType::Plain
    }
}

pub(super) fn integer<T: TryFrom<i64>>(expr: &Expr) -> Option<T> {
    number(expr)
        .filter(|number| number.fract() == 0.0)
        .and_then(|number| (number as i64).try_into().ok())
}

pub(super) fn text(expr: &Expr) -> Option<String> {
    match unwrapped(expr) {
        Expr::Value(literal) => literal.value.clone().into_string(),
        _ => None,
    }
}
