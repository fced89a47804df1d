//! The marks by which the user's rules keep records apart.
//!
//! All three rules say the same thing about different values: an entity has at most one. Under
//! `--never-across` the value is a column's, under `--aliases` it is the entity that a name is
//! listed as, and under `--distinct` it is the record itself. A profile without a value has no
//! mark, and may join any other. A cluster then has that other's marks, so a blank bridges nothing.

use smallvec::SmallVec;

use crate::base::ids::ProfileId;
use crate::base::packed::Lists;
use crate::config::Config;
use crate::prepare::field::{Profiles, alias_recipe, source_recipe, unmixed_recipe};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum UserRule {
    Distinct { source: String },
    Aliases,
    NeverAcross { column: String },
}

impl UserRule {
    /// Says what the rule finds in two records that it keeps apart, in words that follow theirs.
    pub fn objection(&self) -> String {
        match self {
            Self::Distinct { source } => {
                format!("are both of `{source}`, which has no duplicates (--distinct)")
            }
            Self::Aliases => "have the names of two different entities (--aliases)".into(),
            Self::NeverAcross { column } => format!("differ in `{column}` (--never-across)"),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    /// The position of the mark's rule.
    rule: u32,
    /// The hash of the value or, under `--distinct`, the id of the profile.
    pub value: u64,
}

/// The marks of a set of profiles, in order. Where a cell lists several values, the set has those
/// that all its members share.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Held(SmallVec<[Mark; 2]>);

impl Held {
    pub fn of(marks: &[Mark]) -> Self {
        Self(marks.into())
    }

    pub fn marks(&self) -> &[Mark] {
        &self.0
    }

    /// Takes in the marks of further members.
    pub fn add(&mut self, others: &[Mark]) {
        if others.is_empty() || *self.0 == *others {
            return;
        }
        if self.0.is_empty() {
            return self.0.extend_from_slice(others);
        }
        let has_rule = |marks: &[Mark], rule| marks.iter().any(|mark| mark.rule == rule);
        let new = others.iter().filter(|mark| !has_rule(&self.0, mark.rule));
        let kept =
            self.0.iter().filter(|mark| !has_rule(others, mark.rule) || others.contains(mark));
        self.0 = new.chain(kept).copied().collect();
        self.0.sort_unstable();
    }
}

/// Returns a mark from each side under a rule in which the two share no value, if there is one.
#[inline]
pub(crate) fn clash(a: &[Mark], b: &[Mark]) -> Option<[Mark; 2]> {
    a.chunk_by(|a, b| a.rule == b.rule).find_map(|of_rule| {
        let rival = b.iter().find(|mark| mark.rule == of_rule[0].rule)?;
        (!of_rule.iter().any(|mark| b.contains(mark))).then_some([of_rule[0], *rival])
    })
}

/// The user's rules, and the marks that they give to some profiles.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    rules: Vec<UserRule>,
    /// The list is empty if there are no rules.
    of_profile: Lists<Mark>,
}

impl Marks {
    pub fn of(config: &Config, profiles: &Profiles) -> Self {
        let stated = &config.rules;
        let distinct = stated.distinct.iter().filter_map(|source| {
            Some((UserRule::Distinct { source: source.clone() }, source_recipe(config)?))
        });
        let unmixed = stated.never_across.iter().map(|column| {
            (UserRule::NeverAcross { column: column.clone() }, unmixed_recipe(column, config))
        });
        let aliases = alias_recipe(config).map(|recipe| (UserRule::Aliases, recipe));
        let (rules, fields): (Vec<_>, Vec<_>) = (distinct.chain(aliases).chain(unmixed))
            .map(|(rule, recipe)| (rule, (&profiles[&recipe], profiles[&recipe].hashes())))
            .unzip();
        let fill = |(): &mut (), profile: usize, marks: &mut Vec<Mark>| {
            for ((stated, (field, hashes)), rule) in rules.iter().zip(&fields).zip(0..) {
                let values = field.values_of(ProfileId::new(profile)).iter();
                marks.extend(values.filter_map(|&value| {
                    match stated {
                        UserRule::Distinct { source } => (field.values[value] == **source)
                            .then_some(Mark { rule, value: profile as u64 }),
                        _ => Some(Mark { rule, value: hashes[value] }),
                    }
                }));
            }
        };
        let count = if rules.is_empty() { 0 } else { profiles.len() };
        Self { of_profile: Lists::build(count, || (), fill), rules }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    #[inline]
    pub fn get(&self, profile: ProfileId) -> &[Mark] {
        if self.is_empty() { &[] } else { &self.of_profile[profile] }
    }

    pub fn rule_of(&self, mark: Mark) -> &UserRule {
        &self.rules[mark.rule as usize]
    }

    /// Returns the mark of the entity that a profile's name is an alias of.
    pub fn alias(&self, profile: ProfileId) -> Option<Mark> {
        self.get(profile).iter().copied().find(|&mark| *self.rule_of(mark) == UserRule::Aliases)
    }

    pub fn share_alias(&self, a: ProfileId, b: ProfileId) -> bool {
        self.alias(a).is_some_and(|alias| self.get(b).contains(&alias))
    }

    /// Returns the rule that forbids two profiles to share an entity, if one does.
    pub fn forbidding(&self, a: ProfileId, b: ProfileId) -> Option<&UserRule> {
        clash(self.get(a), self.get(b)).map(|[mark, _]| self.rule_of(mark))
    }

    pub fn held_by(&self, profiles: impl IntoIterator<Item = ProfileId>) -> Held {
        let mut held = Held::default();
        profiles.into_iter().for_each(|profile| held.add(self.get(profile)));
        held
    }

    /// Finds the rule that forbids two sets of profiles to merge, with a profile of each that the
    /// rule reads.
    pub fn forbidding_sets(&self, sets: [&[ProfileId]; 2]) -> Option<(&UserRule, [ProfileId; 2])> {
        let [a, b] = sets.map(|set| self.held_by(set.iter().copied()));
        let marks = clash(a.marks(), b.marks())?;
        let holder = |side: usize| {
            let holders =
                sets[side].iter().filter(|&&profile| self.get(profile).contains(&marks[side]));
            holders.copied().min_by_key(|&profile| self.get(profile).len())
        };
        Some((self.rule_of(marks[0]), [holder(0)?, holder(1)?]))
    }

    /// Divides profiles that ought to be one entity into parts whose marks agree. Each profile goes
    /// to the first part that can take it.
    pub fn parts(&self, profiles: &[ProfileId]) -> Vec<Vec<ProfileId>> {
        /// A profile is offered to this many parts at most, so that thousands of entries under one
        /// name do not take quadratic time. It is still offered to any part with its very marks.
        const MOST_TRIED: usize = 64;
        let mut parts = Vec::<(Held, Vec<ProfileId>)>::new();
        let mut by_marks = std::collections::BTreeMap::<&[Mark], usize>::new();
        for &profile in profiles {
            let marks = self.get(profile);
            let fits = |&at: &usize| clash(parts[at].0.marks(), marks).is_none();
            let tried =
                by_marks.get(marks).copied().into_iter().chain(0..parts.len().min(MOST_TRIED));
            let at = tried.into_iter().find(fits).unwrap_or(parts.len());
            parts.resize_with(parts.len().max(at + 1), Default::default);
            parts[at].0.add(marks);
            parts[at].1.push(profile);
            by_marks.insert(marks, at);
        }
        parts.into_iter().map(|(_, part)| part).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(values: &[(u32, u64)]) -> Vec<Mark> {
        values.iter().map(|&(rule, value)| Mark { rule, value }).collect()
    }

    #[test]
    fn a_list_may_join_either_of_its_values_but_then_not_the_other() {
        let [both, first, second] =
            [&[(0, 1), (0, 2)][..], &[(0, 1), (1, 7)], &[(0, 2)]].map(marks);
        assert!(clash(&both, &first).is_none() && clash(&second, &both).is_none());
        let mut held = Held::of(&both);
        held.add(&first);
        assert_eq!(held.marks(), first);
        assert_eq!(clash(held.marks(), &second), Some([first[0], second[0]]));
        assert!(clash(&[], &second).is_none());
    }
}
