//! The `[merge]` section, which says how an entity's records become one row.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Config, Kind, MergeRule, same_column};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeOptions {
    #[serde(skip_serializing_if = "super::is_default")]
    pub keep: Keep,
    pub default: MergeRule,
    /// Groups of columns whose values must all come from one record, such as the parts of an
    /// address. The record is chosen by the rule of the first column that has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub together: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, MergeRule>,
    /// The decimal mark, which decides how to read an amount such as 1,234. If it is unset, the
    /// column's other values must show which mark is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    /// The column that says what a record is worth. An entity's row has its sum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl MergeOptions {
    /// Returns the rule that the config gives this very column, leaving aside the default. The
    /// weight has the rule `sum`.
    pub fn rule_of(&self, column: &str) -> Option<&MergeRule> {
        let listed = self.columns.iter().find(|(name, _)| same_column(name, column));
        listed.map(|(_, rule)| rule).or(self.is_weight(column).then_some(&MergeRule::Sum))
    }

    pub fn is_weight(&self, column: &str) -> bool {
        self.weight.as_ref().is_some_and(|weight| same_column(weight, column))
    }

    /// Fails if the weight has been given a rule under which an entity's row would lack its sum.
    pub(super) fn check_weight(&self) -> Result<()> {
        let Some(weight) = &self.weight else { return Ok(()) };
        match self.rule_of(weight).filter(|&rule| *rule != MergeRule::Sum) {
            Some(rule) => Err(Error::config(format!(
                "`{weight}` is the weight, which is summed, but it has the rule `{}`",
                rule.name()
            ))
            .mend("take it out of [merge.columns], or leave out --weight")),
            None => Ok(()),
        }
    }

    /// Returns the default rule, and then every rule that is given for one column.
    pub fn rules(&self) -> impl Iterator<Item = &MergeRule> {
        [&self.default].into_iter().chain(self.columns.values())
    }

    /// Returns the columns whose values must be read as dates or amounts, for rules such as
    /// `newest` and `max`. Columns that only follow a default of `min`, `max` or `sum` are left
    /// out.
    pub fn ranked_columns(&self) -> impl Iterator<Item = &String> {
        let with_amounts = self.columns.iter().filter(|(_, rule)| rule.reads_amounts());
        let dated = self.rules().flat_map(MergeRule::steps).filter_map(|step| match step {
            MergeRule::Newest(column) => Some(column),
            _ => None,
        });
        with_amounts.map(|(column, _)| column).chain(dated).chain(&self.weight)
    }

    /// Returns the column whose rule a group follows, which is the first that has a rule. A rule
    /// such as `collect` would turn every column of the group into a list, so it counts only on the
    /// group's first column.
    pub fn leader<'a>(&self, group: &'a [String]) -> Option<&'a String> {
        let leads = |&(position, name): &(usize, &String)| {
            self.rule_of(name).is_some_and(|rule| position == 0 || !rule.combines())
        };
        group.iter().enumerate().find(leads).map(|(_, name)| name)
    }

    /// Makes an entity's row take these columns from one record. Columns that are in a group
    /// already, or are collected or totalled, are left out.
    pub fn keep_together(&mut self, columns: impl IntoIterator<Item = String>) {
        let is_free = |name: &String| {
            !self.is_combined(name)
                && !self.together.iter().flatten().any(|taken| same_column(taken, name))
        };
        let names = Vec::from_iter(columns.into_iter().filter(is_free).collect::<IndexSet<_>>());
        if names.len() > 1 {
            self.together.push(names);
        }
    }

    /// Makes an entity's row take the parts of an address from one record. A part that has a rule
    /// but no group joins the group of the other parts.
    pub fn keep_address_together(&mut self, parts: &[String]) {
        self.keep_together(parts.iter().cloned());
        let is_in =
            |group: &[String], name: &str| group.iter().any(|member| same_column(member, name));
        let is_left_out = |part: &&String| {
            self.rule_of(part).is_some()
                && !self.is_combined(part)
                && !is_in(&self.together.concat(), part)
        };
        let left_out: Vec<String> = parts.iter().filter(is_left_out).cloned().collect();
        let others = self
            .together
            .iter_mut()
            .find(|group| group.len() > 1 && parts.iter().any(|part| is_in(group, part)));
        if let Some(group) = others {
            group.extend(left_out);
        }
    }

    /// Returns whether a column's rule makes a list or a total of all its values. Such a result
    /// comes from no one record, so the column needs no inferred group.
    pub fn is_combined(&self, column: &str) -> bool {
        self.rule_of(column).is_some_and(MergeRule::combines)
    }

    /// Returns a warning for each column whose rule is ignored because its group follows another
    /// rule.
    pub fn overruled(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for group in &self.together {
            let followed = self.leader(group).and_then(|leader| self.rule_of(leader));
            for name in group
                .iter()
                .filter(|name| self.rule_of(name).is_some_and(|rule| Some(rule) != followed))
            {
                warnings.push(format!(
                    "[merge]: the rule of `{name}` is not used, as `{}` come from one record; \
                     to free it, list it alone in `together`",
                    group.join("`, `")
                ));
            }
        }
        warnings
    }

    /// Returns whether any rule depends on which record came first in the input.
    pub fn follows_input_order(&self) -> bool {
        self.keep == Keep::First
            || self.rules().any(|rule| rule.steps().contains(&MergeRule::First))
    }
}

impl Config {
    /// Returns the columns that together spell an entity's name: the first one that is compared,
    /// with any that continue it, or else a given name and a family name.
    pub(crate) fn name_columns(&self) -> Vec<&String> {
        let compared = || self.comparisons.iter().flat_map(|comparison| &comparison.columns);
        let first_of = |kind: Kind| compared().find(|column| self.kind_of(column) == kind);
        let names = self.organisation_columns().unwrap_or_default();
        let keyed = self.exact.keys.iter().flat_map(|key| key.columns());
        let mut leads = names.iter().chain(&self.input.subject).chain(compared()).chain(keyed);
        let Some(lead) = leads.next() else { return Vec::new() };
        if matches!(self.kind_of(lead), Kind::GivenName | Kind::FamilyName) {
            return [Kind::GivenName, Kind::FamilyName].into_iter().filter_map(first_of).collect();
        }
        let continues = |column: &&String| self.kind_of(column) == Kind::NameContinuation;
        [lead].into_iter().chain(names.iter().skip(1).filter(continues)).collect()
    }

    /// Returns the columns that hold an entity's golden name. A derived name is not in the entity's
    /// row, so the column that it is computed from takes its place, if there is only one.
    pub(crate) fn golden_name_columns(&self) -> Vec<String> {
        let shown = |name: &String| match &self.input_columns([name])[..] {
            [only] => only.clone(),
            _ => name.clone(),
        };
        self.name_columns().into_iter().map(shown).collect()
    }

    /// Returns the rule of a column that has none of its own. That is the default rule, except that
    /// `best_name` takes the place of `most_frequent` in the column of organisations' or people's
    /// whole names.
    pub(crate) fn usual_merge_rule(&self, column: &str) -> &MergeRule {
        let holds_names = self.name_columns().first().is_some_and(|name| {
            same_column(&self.golden_name_columns()[0], column)
                && matches!(self.kind_of(name), Kind::OrganisationName | Kind::PersonName)
        });
        match &self.merge.default {
            MergeRule::MostFrequent if holds_names => &MergeRule::BestName,
            default => default,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Keep {
    /// The fullest record represents the entity, and the merge rules pick each value.
    #[default]
    Best,
    /// The first record represents the entity, and gives the value of every column that has no
    /// rule.
    First,
}
