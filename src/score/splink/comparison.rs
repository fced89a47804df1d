//! Translates one of Splink's comparisons into a condition for each level, with the level's m and
//! u.

use indexmap::IndexSet;
use serde_json::Value;

use super::settings::{self, Level};
use crate::base::naming::first_free;
use crate::config::sql::Tree;
use crate::config::{
    Adjustment, Comparison, Condition, ConditionalLevel, Derived, Measure, Operand, Step,
};
use crate::score::model::SavedLevel;
use crate::{Error, Result};

/// The m or u that Splink uses for a level that its training never saw.
const NEVER_OBSERVED: f64 = 1e-6;

pub(super) fn convert(saved: &settings::Comparison) -> Result<(Comparison, Vec<SavedLevel>)> {
    let count = saved.comparison_levels.iter().filter(|level| !level.is_null_level).count();
    let mut conditions = Vec::new();
    let mut levels = Vec::<SavedLevel>::new();
    for (level, number) in saved.comparison_levels.iter().zip(1..) {
        let locate = |error: Error| error.at(format!("level {number}"));
        let when = Condition::parse(&level.sql_condition).map_err(locate)?;
        let name = (!level.is_null_level).then(|| {
            first_free(&label(&when), |name| levels.iter().any(|level| level.name == name))
        });
        if let Some(name) = &name {
            let (m, u) = untrained(count - 1 - levels.len(), count);
            let [m, u] = [(&level.m_probability, m), (&level.u_probability, u)]
                .map(|(given, usual)| probability(given, usual));
            levels.push(SavedLevel::new(name.clone(), m.map_err(locate)?, u.map_err(locate)?));
        }
        conditions.push(ConditionalLevel { name, when, frequency: None });
    }
    for (at, level) in saved.comparison_levels.iter().enumerate() {
        conditions[at].frequency = adjustment(level, &conditions[at], &conditions, &levels)?;
    }
    let values = Vec::from_iter(conditions.iter().flat_map(|level| level.values()));
    let columns: IndexSet<String> =
        values.iter().flat_map(Derived::columns).map(String::from).collect();
    let name = saved.output_column_name.clone();
    Ok((
        Comparison {
            name,
            columns: columns.into_iter().collect(),
            conditions,
            ..Comparison::default()
        },
        levels,
    ))
}

fn probability(given: &Option<Value>, usual: f64) -> Result<f64> {
    match given {
        None => Ok(usual),
        Some(Value::String(text)) if text.contains("not observed") => Ok(NEVER_OBSERVED),
        Some(value) => value.as_f64().filter(|&probability| probability > 0.0).ok_or_else(|| {
            Error::config(format!("an m or u of {value} gives no finite weight"))
                .mend("set it to a small number above 0")
        }),
    }
}

/// Returns the m and u that Splink assumes for an untrained level. The comparison has `count`
/// levels, and `from_last` is 0 for the last of them.
fn untrained(from_last: usize, count: usize) -> (f64, f64) {
    let (m, weight) = match from_last {
        _ if from_last + 1 == count => (0.95, 10.0),
        _ => (0.05 / (count - 1) as f64, -5.0 + 8.0 * from_last as f64 / (count - 2).max(1) as f64),
    };
    (m, m / f64::exp2(weight))
}

/// Converts a level's term-frequency adjustment, if it has one. Splink measures a value's frequency
/// against the u of the level at which the column is exactly equal.
fn adjustment(
    saved: &Level,
    converted: &ConditionalLevel,
    conditions: &[ConditionalLevel],
    levels: &[SavedLevel],
) -> Result<Option<Adjustment>> {
    let weight = saved.tf_adjustment_weight.unwrap_or(1.0);
    let counts = converted.name.is_some() && converted.when != Condition::ALWAYS && weight != 0.0;
    let Some(column) = saved.tf_adjustment_column.as_deref().filter(|_| counts) else {
        return Ok(None);
    };
    let column = column.trim_matches('"');
    let is_exact = |level: &&ConditionalLevel| {
        plainly_equal(&level.when).is_some_and(|equal| equal.eq_ignore_ascii_case(column))
    };
    let exact = if saved.disable_tf_exact_match_detection {
        Some(converted)
    } else {
        conditions.iter().find(is_exact)
    };
    let Some(exact) = levels
        .iter()
        .find(|level| Some(&level.name) == exact.and_then(|exact| exact.name.as_ref()))
    else {
        let error = Error::config(format!(
            "term frequencies of `{column}` need a level at which it is equal"
        ));
        return Err(error.mend("add that level in Splink, and train again"));
    };
    Ok(Some(Adjustment {
        column: column.into(),
        u: exact.u,
        weight,
        least_frequency: saved.tf_minimum_u_value.unwrap_or(0.0),
    }))
}

/// Returns the column's name, if the condition only tests that both records have the same value in
/// one column.
fn plainly_equal(condition: &Condition) -> Option<&str> {
    let Derived { column, steps } = condition.equal_value()?;
    steps.iter().all(|step| *step == Step::Text).then_some(column)
}

/// Makes up a level's name from its condition, for the model, the report and explanations.
fn label(condition: &Condition) -> String {
    match condition {
        Condition::All(parts) if parts.is_empty() => "other".into(),
        Condition::All(parts) | Condition::Any(parts) => {
            let joint = if matches!(condition, Condition::All(_)) { "_and_" } else { "_or_" };
            Vec::from_iter(parts.iter().map(label).collect::<IndexSet<_>>()).join(joint)
        }
        Condition::Not(part) => format!("not_{}", label(part)),
        Condition::Missing(_) => "missing".into(),
        Condition::Is(..) => "given_value".into(),
        Condition::Equal(a, b) if a.value().column != b.value().column => "swapped".into(),
        Condition::Equal(Operand::Left(value) | Operand::Right(value), _) => {
            format!(
                "{}_{}",
                if value.steps.iter().all(|step| *step == Step::Text) {
                    "exact"
                } else {
                    "part_of"
                },
                value.column
            )
        }
        Condition::Measured { measure, bound, .. } => format!("{}_{bound}", measure_name(*measure)),
    }
}

fn measure_name(measure: Measure) -> String {
    let spelt = match measure {
        Measure::Text(distance) | Measure::Least(distance) | Measure::Greatest(distance) => {
            serde_json::json!(distance)
        }
        Measure::Intersection => serde_json::json!(Measure::SharedItems),
        other => serde_json::json!(other),
    };
    spelt.as_str().unwrap_or_default().into()
}
