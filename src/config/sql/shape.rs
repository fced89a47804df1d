//! Parses SQL expressions, and matches them against "shapes". A shape is SQL with placeholders,
//! such as `nullif($1, $2)`, which is far shorter to write than a pattern over the syntax tree.

use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator, Value,
};
use sqlparser::dialect::DuckDbDialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::refusal::{QUOTE, because, too_deep};
use crate::config::BoundType;
use crate::{Error, Result};

/// Longer SQL is refused. The conditions that Splink itself writes are far shorter.
const MOST_TOKENS: usize = 2000;
const MOST_BYTES: usize = 100_000;

/// A chain of operators nests as deep as it is long, and the syntax tree is printed and dropped by
/// recursion. This much stack holds the longest chain, which a caller's thread might not.
const STACK_BYTES: usize = 128 << 20;

/// Parses some SQL, and gives its syntax tree to `translation`.
pub(super) fn translate<T: Send>(
    sql: &str,
    translation: impl FnOnce(&Expr) -> Result<T> + Send,
) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, || translation(&parse(sql)?));
        running.map_err(Error::internal)?.join().map_err(|_| Error::internal("SQL was misread"))?
    })
}

fn parse(sql: &str) -> Result<Expr> {
    let too_long = || {
        because(sql, format!("it has over {MOST_TOKENS} words and signs, or is as long"))
            .mend("write it more briefly, or give its parts names under [derived]")
    };
    let malformed = |error| match error {
        ParserError::RecursionLimitExceeded => too_deep(),
        ParserError::TokenizerError(why) | ParserError::ParserError(why) => because(sql, why).mend(
            "write one expression, with a text in 'single quotes' \
             and a column with spaces in \"double quotes\"",
        ),
    };
    if sql.len() > MOST_BYTES {
        return Err(too_long());
    } else if sql.contains(QUOTE) {
        return Err(because(sql, "it has a NUL character").mend("take that out"));
    }
    let mut tokens = tokens(sql).map_err(malformed)?;
    if tokens.len() > MOST_TOKENS {
        return Err(too_long());
    }
    // `fit` prints an expression and parses it again, and the parser does not print a quotation
    // mark faithfully after a backslash or after another. So they are hidden until `text` is asked.
    for token in &mut tokens {
        if let Token::SingleQuotedString(literal) = token {
            *literal = literal.replace('\'', &QUOTE.to_string());
        }
    }
    expression(tokens).map_err(malformed)
}

fn tokens(sql: &str) -> Result<Vec<Token>, ParserError> {
    let mut tokens = Tokenizer::new(&DuckDbDialect, sql).tokenize()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    Ok(tokens)
}

fn expression(tokens: Vec<Token>) -> Result<Expr, ParserError> {
    let mut parser = Parser::new(&DuckDbDialect).with_tokens(tokens);
    let expr = parser.parse_expr()?;
    parser.expect_token(&Token::EOF).map(|_| expr)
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

/// Splits a plain call such as `concat(a, b)` into the function's name, in lower case, and its
/// arguments.
pub(super) fn call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Function(function) = unwrapped(expr) else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    let arguments = list.args.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(argument)) => Some(argument),
        _ => None,
    });
    let arguments: Vec<&Expr> = arguments.collect::<Option<_>>()?;
    // Printing the call shows whether it has anything more, such as DISTINCT or OVER.
    let listed = Vec::from_iter(arguments.iter().map(ToString::to_string)).join(", ");
    let is_plain = function.to_string() == format!("{}({listed})", function.name);
    is_plain.then(|| (function.name.to_string().to_lowercase(), arguments))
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
    let printed = unwrapped(expr).to_string();
    // Most shapes start with a function's name, and are ruled out by that alone.
    let name = shape.split(['(', '$']).next()?;
    printed.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name))?;
    let shape = tokens(shape).ok()?;
    let given = tokens(&printed).ok()?;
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
        found.into_iter().map(|part| expression(part?.to_vec()).ok()).collect();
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
        Expr::Value(literal) => Some(literal.value.clone().into_string()?.replace(QUOTE, "'")),
        _ => None,
    }
}
