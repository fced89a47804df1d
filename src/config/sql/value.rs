//! Translates an SQL expression of one record's columns, such as `lower(trim(name_l))`, into an
//! [`Operand`]: a column, and the steps to apply to it.

use sqlparser::ast::{BinaryOperator, Expr, Ident};

use super::program::Program;
use super::refusal::{because, not_understood, of_call, too_deep};
use super::shape::{call, fit, integer, parts, text, unwrapped};
use crate::Result;
use crate::config::{Argument, Derived, Operand, Step};

/// How deep functions may nest. A function's further arguments nest deeper in a saved model than
/// its first does, and count for more, so that every model can be read again.
const MOST_DEPTH: usize = 40;
const DEPTH_OF_ARGUMENT: usize = 8;

/// Translates a value of one record of a pair, whose columns are written `name_l` or `l.name`.
pub(super) fn operand(expr: &Expr) -> Result<Operand> {
    Reader { is_of_pair: true, depth: 0 }.whole(expr)
}

/// Translates a value of a record by itself, whose columns go by their plain names.
pub(super) fn of_record(expr: &Expr) -> Result<Derived> {
    Ok(Reader { is_of_pair: false, depth: 0 }.whole(expr)?.value().clone())
}

pub(super) fn with_step(mut operand: Operand, step: Step) -> Operand {
    operand.value_mut().steps.push(step);
    operand
}

#[derive(Clone, Copy)]
struct Reader {
    is_of_pair: bool,
    depth: usize,
}

impl Reader {
    fn whole(self, expr: &Expr) -> Result<Operand> {
        let operand = self.operand(expr)?;
        // Making the program checks the patterns and the formats.
        Program::of(operand.value())?;
        Ok(operand)
    }

    fn deeper(self, by: usize) -> Result<Self> {
        let depth = self.depth + by;
        if depth > MOST_DEPTH { Err(too_deep()) } else { Ok(Self { depth, ..self }) }
    }

    fn operand(self, expr: &Expr) -> Result<Operand> {
        let expr = unwrapped(expr);
        let inner = self.deeper(1)?;
        match expr {
            Expr::Identifier(name) => return self.column(expr, std::slice::from_ref(name)),
            Expr::CompoundIdentifier(path) => return self.column(expr, path),
            Expr::BinaryOp { op: op @ BinaryOperator::StringConcat, .. } => {
                return inner.concat(expr, &parts(expr, op), None);
            }
            Expr::Value(_) => {
                return Err(because(expr, "a column is needed here")
                    .mend("write a column's name bare, or in \"double quotes\""));
            }
            _ => {}
        }
        let Some((function, arguments)) = call(expr) else {
            let (argument, step) = step_of_syntax(expr).ok_or_else(|| not_understood(expr))?;
            return Ok(with_step(inner.operand(&argument)?, step));
        };
        let misused = || of_call(expr, &function);
        match (function.as_str(), &arguments[..]) {
            ("concat", [_, ..]) => inner.concat(expr, &arguments, Some(String::new())),
            ("concat_ws", [separator, rest @ ..]) => {
                inner.concat(expr, rest, Some(text(separator).ok_or_else(misused)?))
            }
            ("coalesce", [first, rest @ ..]) | ("ifnull", [first, rest @ ..]) => {
                let first = inner.operand(first)?;
                let step = Step::Coalesce(inner.arguments(expr, &first, rest)?);
                Ok(with_step(first, step))
            }
            (name, [first, rest @ ..]) => {
                let step = step_of_call(name, rest).ok_or_else(misused)?;
                Ok(with_step(inner.operand(first)?, step))
            }
            (_, []) => Err(misused()),
        }
    }

    /// Recognises a column. Splink writes `name_l` in comparisons, and `l.name` in blocking rules.
    fn column(self, expr: &Expr, path: &[Ident]) -> Result<Operand> {
        let path = Vec::from_iter(path.iter().map(|part| part.value.as_str()));
        let whole = path.join(".");
        if !self.is_of_pair {
            return Ok(Operand::Left(Derived::plain(&whole)));
        }
        let prefixed = whole.split_once('.').filter(|_| path.len() > 1);
        let suffixed = whole.rsplit_once('_').map(|(name, side)| (side, name));
        let operand = |(side, name)| match side {
            "l" | "L" => Some(Operand::Left(Derived::plain(name))),
            "r" | "R" => Some(Operand::Right(Derived::plain(name))),
            _ => None,
        };
        prefixed.and_then(operand).or_else(|| suffixed.and_then(operand)).ok_or_else(|| {
            because(expr, "it does not say which record of the pair it is of")
                .mend(format!("write `l.{expr}` or `r.{expr}`, or put a text in 'single quotes'"))
        })
    }

    /// Translates a joining of texts. Its first part that is no literal becomes the operand.
    fn concat(self, expr: &Expr, parts: &[&Expr], separator: Option<String>) -> Result<Operand> {
        let before = Vec::from_iter(parts.iter().map_while(|part| literal(part)));
        let Some((first, rest)) = parts[before.len()..].split_first() else {
            return Err(because(expr, "it reads no column").mend("write it as one text"));
        };
        let first = self.operand(first)?;
        let after = self.arguments(expr, &first, rest)?;
        Ok(with_step(first, Step::Concat { before, after, separator }))
    }

    /// Translates the arguments that follow `first`, which must all be of the same record as it.
    fn arguments(self, whole: &Expr, first: &Operand, rest: &[&Expr]) -> Result<Vec<Argument>> {
        let argument = |expr: &&Expr| {
            if let Some(literal) = literal(expr) {
                return Ok(Argument::Literal(literal));
            }
            match (first, self.deeper(DEPTH_OF_ARGUMENT)?.operand(expr)?) {
                (Operand::Left(_), Operand::Left(value))
                | (Operand::Right(_), Operand::Right(value)) => Ok(Argument::Value(value)),
                _ => Err(because(whole, "it makes one value of both records")
                    .mend("make a value of each record, and compare the two")),
            }
        };
        rest.iter().map(argument).collect()
    }
}

/// Returns a text, or a whole number as text.
fn literal(expr: &Expr) -> Option<String> {
    text(expr).or_else(|| Some(unwrapped(expr).to_string().parse::<i64>().ok()?.to_string()))
}

/// Returns the step that a function stands for, given the literals that follow its first argument.
fn step_of_call(function: &str, rest: &[&Expr]) -> Option<Step> {
    Some(match (function, rest) {
        ("lower", []) => Step::Lower,
        ("upper", []) => Step::Upper,
        ("strip_accents", []) => Step::StripAccents,
        ("length", []) => Step::Length,
        ("epoch", []) => Step::Seconds,
        ("left", [length]) => Step::Substring { start: 1, length: integer(length)? },
        ("right", [length]) => {
            let length: u16 = integer(length)?;
            Step::Substring { start: -i32::from(length), length: length.into() }
        }
        ("nullif", [missing]) => Step::MissingIf(text(missing)?),
        ("try_strptime", [format]) => Step::ParseTime(text(format)?),
        ("split_part", [separator, position]) => {
            Step::Part { separator: text(separator)?, position: integer(position)? }
        }
        ("regexp_extract", [pattern]) => Step::Extract { pattern: text(pattern)?, group: 0 },
        ("regexp_extract", [pattern, group, options @ ..]) => {
            let (pattern, is_global) = with_options(text(pattern)?, options)?;
            Step::Extract { pattern, group: integer(group).filter(|_| !is_global)? }
        }
        ("regexp_replace", [pattern, replacement, options @ ..]) => {
            let (pattern, is_global) = with_options(text(pattern)?, options)?;
            Step::Replace { pattern, replacement: text(replacement)?, is_global }
        }
        ("replace", [old, _]) if text(old)?.is_empty() => Step::Text,
        ("replace", [old, new]) => Step::Replace {
            pattern: regex::escape(&text(old)?),
            replacement: text(new)?.replace('\\', r"\\"),
            is_global: true,
        },
        _ => return None,
    })
}

/// Writes a regular expression's options, such as `'gi'`, into its pattern. It also returns whether
/// every match is meant, and not only the first.
fn with_options(mut pattern: String, options: &[&Expr]) -> Option<(String, bool)> {
    let options = match options {
        [] => String::new(),
        [only] => text(only).filter(|given| given.chars().all(|c| "cilmnpsg".contains(c)))?,
        _ => return None,
    };
    if options.contains('l') {
        pattern = regex::escape(&pattern);
    }
    // Of two options that contradict each other, the later one counts.
    for (flag, opposites) in [('i', "c"), ('s', "mnp")] {
        if options.chars().rfind(|&c| c == flag || opposites.contains(c)) == Some(flag) {
            pattern = format!("(?{flag}){pattern}");
        }
    }
    Some((pattern, options.contains('g')))
}

/// Splits an expression that has a syntax of its own, such as a cast or an index, into its argument
/// and the step that it stands for.
fn step_of_syntax(expr: &Expr) -> Option<(Expr, Step)> {
    let plain = [
        ("trim($1)", Step::Trim),
        ("cast($1 as text)", Step::Text),
        ("cast($1 as varchar)", Step::Text),
        ("$1::text", Step::Text),
        ("$1::varchar", Step::Text),
    ];
    if let Some(found) =
        plain.into_iter().find_map(|(shape, step)| fit(shape, expr).map(|[inner]| (inner, step)))
    {
        return Some(found);
    }
    Some(
        if let Some([inner, start, length]) =
            fit("substring($1, $2, $3)", expr).or_else(|| fit("substr($1, $2, $3)", expr))
        {
            (inner, Step::Substring { start: integer(&start)?, length: integer(&length)? })
        } else if let Some([inner, start]) =
            fit("substring($1, $2)", expr).or_else(|| fit("substr($1, $2)", expr))
        {
            (inner, Step::Substring { start: integer(&start)?, length: u32::MAX })
        } else {
            let [inner, position] = fit("$1[$2]", expr)?;
            (inner, Step::Item(integer(&position)?))
        },
    )
}
