//! Applies the user's rules to a query's candidates. An entry that a rule parts from the query is
//! no candidate, and an entry that the aliases give as the query's entity is its match.

use foldhash::HashMap;

use crate::Result;
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{Profiles, alias_recipe, marks_of_rows};
use crate::resolve::cluster::{Held, Marks, UserRule, clash};

/// What the rules say about a query and an entry.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ruling<'a> {
    /// Both have names of one entity.
    Aliased,
    Forbidden(&'a UserRule),
}

impl Ruling<'_> {
    /// Returns a match weight that no evidence can outweigh.
    pub fn weight(self) -> f32 {
        if self == Self::Aliased { 90.0 } else { -90.0 }
    }

    /// Says what the rules find, in words that follow "the query and the entry".
    pub fn finding(self) -> String {
        match self {
            Self::Aliased => "have names of one entity (--aliases)".into(),
            Self::Forbidden(rule) => rule.objection(),
        }
    }
}

/// The marks of a register's entries. Both collections are empty if there are no rules.
#[derive(Default)]
pub(super) struct EntryMarks {
    of_entry: Vec<Held>,
    /// For each entity of the aliases, one profile of every entry that has a name of it.
    by_alias: HashMap<u64, Vec<ProfileId>>,
}

impl EntryMarks {
    pub fn new(
        config: &Config,
        profiles: &Profiles,
        entry_of: &[EntityId],
        entries: usize,
    ) -> Self {
        let marks = Marks::of(config, profiles);
        if marks.is_empty() {
            return Self::default();
        }
        let mut of_entries = Self { of_entry: vec![Held::default(); entries], ..Self::default() };
        for (profile, &entry) in ProfileId::each(entry_of) {
            let held = &mut of_entries.of_entry[entry];
            if let Some(alias) = marks.alias(profile).filter(|alias| !held.marks().contains(alias))
            {
                of_entries.by_alias.entry(alias.value).or_default().push(profile);
            }
            held.add(marks.get(profile));
        }
        of_entries
    }
}

/// The marks of some queries, with one profile for each row.
pub(super) struct QueryMarks {
    marks: Marks,
    /// The entity that the aliases give each query. The list is empty if there are no aliases.
    entities: Vec<Option<String>>,
}

impl QueryMarks {
    pub fn new(table: &Table, config: &Config, vocabulary: &Vocabulary) -> Result<Self> {
        if config.rules.is_empty() {
            return Ok(Self { marks: Marks::default(), entities: Vec::new() });
        }
        let profiles = marks_of_rows(table, config, vocabulary)?;
        let entities = alias_recipe(config).map_or(Vec::new(), |recipe| {
            let field = &profiles[&recipe];
            profiles.ids().map(|query| Some(field.values[field.first(query)?].into())).collect()
        });
        Ok(Self { marks: Marks::of(config, &profiles), entities })
    }

    pub fn entity(&self, query: RecordId) -> Option<&String> {
        self.entities.get(query.index())?.as_ref()
    }

    /// Returns a profile of each entry that has a name of the query's entity.
    pub fn aliased<'a>(&self, query: RecordId, entries: &'a EntryMarks) -> &'a [ProfileId] {
        let alias = self.marks.alias(ProfileId(query.0));
        alias.and_then(|alias| entries.by_alias.get(&alias.value)).map_or(&[], Vec::as_slice)
    }

    pub fn ruling(
        &self,
        query: RecordId,
        entry: EntityId,
        entries: &EntryMarks,
    ) -> Option<Ruling<'_>> {
        let (query, held) = (ProfileId(query.0), entries.of_entry.get(entry.index())?.marks());
        let forbidden = clash(self.marks.get(query), held)
            .map(|[mark, _]| Ruling::Forbidden(self.marks.rule_of(mark)));
        forbidden.or(self
            .marks
            .alias(query)
            .filter(|alias| held.contains(alias))
            .map(|_| Ruling::Aliased))
    }
}
