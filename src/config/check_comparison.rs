//! Checks one of a config's comparisons: that its preset or its levels are well formed, and suit
//! its columns.

use super::check::{all_different, require, require_probability};
use super::{Adjustment, Comparison, Condition, Config, Kind, Level, Preset, Test};
use crate::{Error, Result};

/// The most levels that a comparison may have. A pair's level in one comparison is packed into five
/// bits.
pub(super) const MOST_LEVELS: usize = 30;

impl Config {
    pub(super) fn check_comparison(&self, comparison: &Comparison) -> Result<()> {
        let Comparison { columns, preset, levels, .. } = comparison;
        require(!columns.is_empty(), "columns", "a list of one or more columns")?;
        let ladders = [preset.is_some(), !levels.is_empty(), !comparison.conditions.is_empty()];
        require(
            ladders.iter().filter(|&&is_given| is_given).count() == 1,
            "preset",
            "given, or else `levels`, but not both",
        )?;
        check_conditions(comparison)?;
        self.check_sql_levels(comparison)?;
        require(levels.len() < MOST_LEVELS, "levels", &format!("fewer than {MOST_LEVELS}"))?;
        require(all_different(levels), "levels", "without repeats")?;
        for (key, pins) in [("m", &comparison.m), ("u", &comparison.u)] {
            pins.values().try_for_each(|&pin| require_probability(pin, key))?;
            require(
                pins.values().sum::<f64>() < 1.0 + 1e-9,
                key,
                "probabilities that sum to at most 1",
            )?;
        }
        require(
            comparison.stand_ins.is_empty() || *preset == Some(Preset::OrganisationName),
            "stand_ins",
            "left out, but with the preset `organisation_name`",
        )?;
        require(
            comparison.check_digits.is_none() || *preset == Some(Preset::Identifier),
            "check_digits",
            "left out, but with the preset `identifier`",
        )?;
        require(
            *preset != Some(Preset::Group) || self.organisation_columns() == Some(columns),
            "columns",
            "those of a comparison with the preset `organisation_name`",
        )?;
        let starts_with_scheme = self.kind_of(&columns[0]).scopes_identifiers();
        require(
            !(starts_with_scheme && *preset == Some(Preset::Identifier)),
            "columns",
            "identifiers, each before its scheme",
        )?;
        for column in columns {
            let kind = self.kind_of(column);
            let require_kind = |kinds: &[Kind], names: &str| {
                require(
                    kinds.contains(&kind),
                    column,
                    &format!("listed under [columns] as {names}"),
                )
            };
            match preset {
                Some(Preset::Place) => require_kind(
                    &[Kind::Street, Kind::Postcode, Kind::Town, Kind::OrganisationName],
                    "street, postcode or town; the preset `territory` takes regions and countries",
                )?,
                Some(Preset::Territory) => require_kind(
                    &[Kind::Region, Kind::Country, Kind::OrganisationName],
                    "region or country",
                )?,
                Some(Preset::Contact) => require_kind(
                    &[Kind::Email, Kind::Phone, Kind::Url, Kind::PersonName],
                    "email, phone, url or person_name",
                )?,
                _ => {}
            }
            for test in comparison.tests() {
                match test {
                    Test::JaroWinkler { at_least }
                    | Test::TokenOverlap { at_least }
                    | Test::Cosine { at_least } => {
                        require(
                            at_least > 0.0 && at_least <= 1.0,
                            "at_least",
                            "above 0 and at most 1",
                        )?;
                    }
                    Test::NumberDistance { at_most } | Test::RelativeDistance { at_most } => {
                        require(at_most >= 0.0 && at_most.is_finite(), "at_most", "0 or more")?;
                        require_kind(&[Kind::Number], "number")?;
                    }
                    Test::DateDistance { .. } => require_kind(&[Kind::Date], "date")?,
                    Test::Prefix { length } => require(length > 0, "length", "1 or more")?,
                    Test::ListIntersection { at_least } => {
                        require(at_least > 0, "at_least", "1 or more")?
                    }
                    Test::Exact {} | Test::Levenshtein { .. } | Test::DamerauLevenshtein { .. } => {
                    }
                }
            }
        }
        Ok(())
    }

    /// Checks that a ladder's levels in SQL go together with the others.
    fn check_sql_levels(&self, comparison: &Comparison) -> Result<()> {
        let Comparison { levels, term_frequency, .. } = comparison;
        if comparison.sql_levels().next().is_none() {
            return Ok(());
        }
        let names = Level::names(levels);
        require(names.len() > 1, "levels", "more than a null level and ELSE")?;
        let is_plain = |name: &String| !name.trim().is_empty() && !name.contains(char::is_control);
        require(
            all_different(&names) && names.iter().all(is_plain),
            "levels",
            "of different names, each on one line, and only the last may be called `other`",
        )?;
        let is_amiss = |(level, number): (&Level, usize)| {
            level.is_else() && (number < levels.len() || level.is_null_level())
        };
        require(
            !levels.iter().zip(1..).any(is_amiss),
            "levels",
            "ended by ELSE if they have it, and that is no null level",
        )?;
        let Some(first) = comparison.first_sql_level() else { return Ok(()) };
        let is_null_test = |part: &Condition| matches!(part, Condition::Missing(_));
        let error = match first.sql.tree() {
            Condition::Any(parts) if parts.iter().all(is_null_test) => {
                Error::config("missing values would count as the closest agreement")
                    .mend("add `is_null_level = true` to this level, or leave the level out")
            }
            _ if *term_frequency && comparison.counted_value().is_none() => {
                Error::config("term frequencies need a first level at which one value is equal")
                    .mend("start with a level such as `x_l = x_r`, or leave out `term_frequency`")
            }
            _ => return Ok(()),
        };
        Err(self.origin.locate(error, first.sql.text()))
    }
}

fn check_conditions(comparison: &Comparison) -> Result<()> {
    let Some(last) = comparison.conditions.last() else { return Ok(()) };
    let names: Vec<_> =
        comparison.conditions.iter().filter_map(|level| level.name.as_ref()).collect();
    require(
        (2..=MOST_LEVELS).contains(&names.len()),
        "conditions",
        &format!("from 2 to {MOST_LEVELS} named levels"),
    )?;

    require(all_different(&names), "conditions", "of different names")?;
    require(
        last.when == Condition::ALWAYS,
        "conditions",
        "ended by a level that takes all other pairs",
    )?;
    require(
        !comparison.term_frequency,
        "term_frequency",
        "left out, as each condition has its adjustment",
    )?;
    require(
        comparison.conditions.iter().flat_map(|level| level.values()).count() > 0,
        "conditions",
        "about some column",
    )?;
    let is_listed = |column: &str| comparison.columns.iter().any(|listed| listed == column);
    for level in &comparison.conditions {
        let is_amiss = |leaf: &&Condition| matches!(leaf, Condition::Measured { measure, of, .. } if measure.operands() != of.len());
        require(
            !level.when.leaves().iter().any(is_amiss),
            "of",
            "as many operands as the measure takes",
        )?;
        require(
            level.values().all(|value| value.columns().into_iter().all(is_listed)),
            "columns",
            "all that its conditions read",
        )?;
        let is_sound = |adjustment: &Adjustment| {
            adjustment.u > 0.0
                && (0.0..=100.0).contains(&adjustment.weight)
                && (0.0..=1.0).contains(&adjustment.least_frequency)
        };
        require(
            level.frequency.iter().all(is_sound),
            "frequency",
            "a `u` above 0, a `weight` from 0 to 100, and a `least_frequency` from 0 to 1",
        )?;
    }
    Ok(())
}
