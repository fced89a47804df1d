//! Fits the SQL of a config or of an imported Splink model to the types of the input's columns.
//!
//! SQL means different things for different types: `x[1]` is a character of a text but an item of a
//! list, and `a - b` counts days between dates. The SQL states no types, so they are settled here.
//! Each condition is either restated to give what DuckDB would give, or refused. Fitting twice
//! changes nothing.

mod operand;

use operand::{SqlType, Typed};

use crate::config::sql::{Tree, seconds};
use crate::config::{
    BoundType, Condition, Config, Derived, Expression, KeyPart, Measure, Operand, Relation,
    Rounding, Rule, Step,
};
use crate::io::table::Table;
use crate::{Error, Result};

/// Gives a table its config's derived columns, each fitted to the types of the columns before it.
pub(crate) fn derive(config: &mut Config, table: &mut Table) -> Result<()> {
    table.derive(&Default::default());
    config.check_derived_names(&table.input_names())?;
    config.check_columns(&table.input_names())?;
    config.visit_sql(|expression| {
        let Expression::Column(name, sql) = expression else { return Ok(()) };
        sql.fit(|value| Typed::of(value, table).map(drop))?;
        table.add_derived(name, sql.tree());
        // It is computed now, so that an error can name the config's line.
        table.column(name).map(drop)
    })
}

/// Fits the levels and the blocking keys. The table must have its derived columns.
pub(super) fn fit(config: &mut Config, table: &Table) -> Result<()> {
    config.visit_sql(|expression| match expression {
        Expression::Column(..) => Ok(()),
        Expression::Key(sql) => {
            sql.fit(|parts| parts.iter_mut().try_for_each(|value| key(value, table)))
        }
        Expression::Level(sql) => sql.fit(|when| condition(when, table)),
    })?;
    for comparison in &mut config.comparisons {
        let place = format!("comparison `{}`", comparison.name());
        for (level, number) in comparison.conditions.iter_mut().zip(1..) {
            refuse_clashing_types(level.when.columns(), table)
                .and_then(|()| condition(&mut level.when, table))
                .map_err(|error| error.at(format!("{place}, level {number}")))?;
        }
    }
    for (rule, number) in config.blocking.iter_mut().zip(1..) {
        let Rule::Key(rule) = rule else { continue };
        for part in &mut rule.columns {
            if let KeyPart::Derived(value) = part {
                let is_constant = value.steps.contains(&Step::Constant);
                let read = if is_constant { Vec::new() } else { value.columns() };
                refuse_clashing_types(read, table)
                    .and_then(|()| key(value, table))
                    .map_err(|error| error.at(format!("blocking rule {number}")))?;
            }
        }
    }
    Ok(())
}

/// Refuses an imported model's column if its type differs between the inputs, since there is no
/// telling what Splink made of it. A config's own SQL reads the column as onefold has stacked it.
fn refuse_clashing_types(columns: Vec<&str>, table: &Table) -> Result<()> {
    columns.into_iter().try_for_each(|name| match table.notes.clashing_types(name) {
        Some([one, other]) => {
            Err(refusal(format!("`{name}` is {one} in one input and {other} in another")))
        }
        None => Ok(()),
    })
}

fn key(value: &mut Derived, table: &Table) -> Result<()> {
    if value.steps.contains(&Step::Constant) {
        return Ok(());
    }
    let mut other = value.clone();
    equal(Typed::of(value, table)?, Typed::of(&mut other, table)?)
}

fn condition(condition: &mut Condition, table: &Table) -> Result<()> {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter_mut().try_for_each(|part| self::condition(part, table))
        }
        Condition::Not(part) => self::condition(part, table),
        Condition::Missing(only) => Typed::of(only.value_mut(), table).map(drop),
        Condition::Equal(a, b) => {
            equal(Typed::of(a.value_mut(), table)?, Typed::of(b.value_mut(), table)?)
        }
        Condition::Is(only, literal) => {
            if let Some(bound) = is(Typed::of(only.value_mut(), table)?, literal)? {
                let of = vec![only.clone()];
                *condition = Condition::measured(Measure::Number, of, Relation::Exactly, bound);
                return self::condition(condition, table);
            }
            Ok(())
        }
        Condition::Measured { measure, of, is, bound, bound_type } => {
            let typed = of.iter_mut().map(Operand::value_mut).map(|value| Typed::of(value, table));
            let mut operands: Vec<Typed> = typed.collect::<Result<_>>()?;
            if operands.iter().any(|operand| operand.sql_type == SqlType::Null) {
                return Ok(());
            }
            if *measure == Measure::Number && *is == Relation::Exactly {
                operands[0].refuse_rounded_text()?;
            }
            // DuckDB compares a FLOAT with an integer or a decimal by making FLOATs of both.
            match (measured(measure, &mut operands, *bound)?, *bound_type, *measure) {
                (SqlType::Float, BoundType::Plain, _) => *bound = f64::from(*bound as f32),
                (SqlType::Integer | SqlType::Decimal, BoundType::Float, Measure::Number) => {
                    operands[0].push(Step::Float)?
                }
                (
                    SqlType::Integer | SqlType::Decimal,
                    BoundType::Float,
                    Measure::Difference | Measure::RoundedDifference(_),
                ) => {
                    *measure = Measure::RoundedDifference(Rounding::Float);
                }
                _ => {}
            }
            Ok(())
        }
    }
}

/// Adds steps to two operands so that equal values have equal texts, because equality is tested on
/// text. It fails if their types cannot be compared.
fn equal(mut a: Typed, mut b: Typed) -> Result<()> {
    use SqlType::*;
    match (&a.sql_type, &b.sql_type) {
        (Null, _) | (_, Null) => Ok(()),
        (Text, Text) => a.refuse_two_spellings(&b),
        // Operands of one type need no step if they are spelt alike. Decimals and timestamps may
        // not be, since each is spelt to the precision of its column.
        (left, right)
            if left == right && !matches!(left, Float | Double) && a.is_spelt_like(&b) =>
        {
            Ok(())
        }
        (left, right) if left.is_number() && right.is_number() => {
            let mut both = [a, b];
            in_common_type(&mut both)?;
            both.iter_mut().try_for_each(|operand| operand.push(Step::Double))
        }
        (Date | Timestamp, Date | Timestamp) | (Zoned, Zoned) => {
            a.push(Step::Seconds).and(b.push(Step::Seconds))
        }
        _ => Err(refusal(format!("{a} is compared with {b}"))),
    }
}

/// Fits a test that an operand equals a literal. Where the two must be compared as numbers, it
/// returns the literal's number. Otherwise it respells the literal as the operand's values are
/// spelt.
fn is(mut operand: Typed, literal: &mut String) -> Result<Option<f64>> {
    let unfit = refusal(format!("{operand} is compared with '{literal}'"));
    match operand.sql_type {
        SqlType::Float | SqlType::Double | SqlType::Decimal => {
            let number = literal.parse().ok().filter(|number: &f64| number.is_finite());
            // DuckDB would round the literal to the decimal column's places, so a literal with more
            // places is refused.
            number.filter(|_| operand.holds_places_of(literal)).map(Some).ok_or(unfit)
        }
        SqlType::Timestamp => {
            operand.push(Step::Seconds)?;
            seconds(literal).map(Some).ok_or(unfit)
        }
        _ => {
            *literal = operand.spelling_of(literal).ok_or(unfit)?;
            Ok(None)
        }
    }
}

/// Fits a measure and its operands to the operands' types, and returns the SQL type of its result.
fn measured(measure: &mut Measure, operands: &mut [Typed], bound: f64) -> Result<SqlType> {
    let is_list = |operand: &Typed, of: fn(&SqlType) -> bool| matches!(&operand.sql_type, SqlType::List(item) if of(item) || **item == SqlType::Null);
    let require_lists = |operands: &[Typed], of: fn(&SqlType) -> bool, what: &str| {
        let unfit = operands.iter().find(|operand| !is_list(operand, of));
        unfit.map_or(Ok(SqlType::Double), |operand| {
            Err(refusal(format!("{operand} is taken for a list of {what}")))
        })
    };
    match *measure {
        Measure::Text(_) => {
            operands.iter_mut().try_for_each(Typed::spell_as_text).map(|()| SqlType::Double)
        }
        Measure::Least(_) | Measure::Greatest(_) => {
            require_lists(operands, |item| *item == SqlType::Text, "texts")
        }
        Measure::Cosine => require_lists(operands, SqlType::is_number, "numbers"),
        Measure::SharedItems | Measure::Intersection | Measure::UnsharedItems
            if operands[0].sql_type != operands[1].sql_type =>
        {
            Err(refusal(format!("{} is compared with {}", operands[0], operands[1])))
        }
        Measure::SharedItems
        | Measure::Intersection
        | Measure::UnsharedItems
        | Measure::FewerItems => require_lists(operands, |_| true, "values"),
        Measure::Kilometres => {
            operands.iter_mut().try_for_each(Typed::require_number).map(|()| SqlType::Float)
        }
        Measure::Number => {
            operands[0].require_number()?;
            operands[0]
                .refuse_long_numbers(|number| number == bound)
                .map(|()| operands[0].sql_type.clone())
        }
        Measure::Difference | Measure::RoundedDifference(_) => {
            operands.iter_mut().try_for_each(Typed::read_text)?;
            if operands.iter().all(|operand| operand.sql_type == SqlType::Date) {
                operands.iter_mut().try_for_each(|operand| operand.push(Step::Days))?;
            }
            let common = in_common_type(operands)?;
            *measure = rounding(&common).map_or(Measure::Difference, Measure::RoundedDifference);
            Ok(common)
        }
        Measure::RelativeDifference | Measure::RoundedRelativeDifference(_) => {
            let common = in_common_type(operands)?;
            *measure = rounding(&common)
                .map_or(Measure::RelativeDifference, Measure::RoundedRelativeDifference);
            Ok(common)
        }
    }
}

/// Converts numeric operands to the widest of their types, and returns that type. From narrow to
/// wide, the types are integer, decimal, FLOAT and DOUBLE.
fn in_common_type(operands: &mut [Typed]) -> Result<SqlType> {
    operands.iter_mut().try_for_each(Typed::require_number)?;
    let is_there = |wanted: &SqlType| operands.iter().any(|operand| operand.sql_type == *wanted);
    let common = [SqlType::Double, SqlType::Float, SqlType::Decimal].into_iter().find(is_there);
    let common = common.unwrap_or(SqlType::Integer);
    for operand in operands {
        match common {
            SqlType::Float => operand.push(Step::Float)?,
            SqlType::Double => {}
            _ => operand.refuse_long_numbers(|_| true)?,
        }
    }
    Ok(common)
}

fn rounding(sql_type: &SqlType) -> Option<Rounding> {
    match sql_type {
        SqlType::Float => Some(Rounding::Float),
        SqlType::Decimal => Some(Rounding::Decimal),
        _ => None,
    }
}

fn refusal(problem: String) -> Error {
    Error::config(format!("{problem}, which cannot be done exactly as in DuckDB"))
        .mend("give the input the types that the SQL was written for, or compare texts, as in `cast(x_l as varchar)`")
}
