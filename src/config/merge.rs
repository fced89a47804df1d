//! The `[merge]` section.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{MergeRule, same_column};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeOptions {
    #[serde(skip_serializing_if = "super::is_default")]
    pub keep: Keep,
    pub default: MergeRule,
    /// Groups of columns whose values come from one record, chosen by the first rule that one of
    /// them has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub together: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, MergeRule>,
    /// How to read an amount such as 1,234. Unset, the column's other values must show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl MergeOptions {
    pub fn own_rule(&self, column: &str) -> Option<&MergeRule> {
        self.columns.iter().find(|(name, _)| same_column(name, column)).map(|(_, rule)| rule)
    }

    /// The default, then each column's own.
    pub fn rules(&self) -> impl Iterator<Item = &MergeRule> {
        [&self.default].into_iter().chain(self.columns.values())
    }

    /// The columns whose dates or amounts decide something, but for those under a `default`.
    pub fn ranked_columns(&self) -> impl Iterator<Item = &String> {
        let own = self.columns.iter().filter(|(_, rule)| rule.reads_amounts());
        let dated = self.rules().flat_map(MergeRule::steps).filter_map(|step| match step {
            MergeRule::Newest(column) => Some(column),
            _ => None,
        });
        own.map(|(column, _)| column).chain(dated)
    }

    /// The column whose own rule a group follows. `collect` would make lists of them all, so it
    /// leads only from the front.
    pub fn leader<'a>(&self, group: &'a [String]) -> Option<&'a String> {
        let leads = |&(at, name): &(usize, &String)| {
            self.own_rule(name).is_some_and(|rule| at == 0 || !rule.combines())
        };
        group.iter().enumerate().find(leads).map(|(_, name)| name)
    }

    /// Has an entity's row take these columns from one record, but for any that have a group
    /// already.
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

    /// The same for the parts of an address. A part with its own rule joins the others' group.
    pub fn keep_address_together(&mut self, parts: &[String]) {
        self.keep_together(parts.iter().cloned());
        let is_in = |group: &[String], name: &str| group.iter().any(|own| same_column(own, name));
        let is_left_out = |part: &&String| {
            self.own_rule(part).is_some()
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

    /// A list or a total of all a column's values is no one record's, so that column needs no
    /// inferred group.
    pub fn is_combined(&self, column: &str) -> bool {
        self.own_rule(column).is_some_and(MergeRule::combines)
    }

    /// A warning for each column's own rule that gives way to its group's.
    pub fn overruled(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for group in &self.together {
            let followed = self.leader(group).and_then(|leader| self.own_rule(leader));
            for name in group
                .iter()
                .filter(|name| self.own_rule(name).is_some_and(|own| Some(own) != followed))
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

    /// Whether any rule asks which record came first.
    pub fn follows_input_order(&self) -> bool {
        self.keep == Keep::First
            || self.rules().any(|rule| rule.steps().contains(&MergeRule::First))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Keep {
    /// The fullest record is canonical, and the rules pick each value.
    #[default]
    Best,
    /// The first record is canonical, and gives every column that has no rule of its own.
    First,
}
