//! The `[rules]` section, which holds what the user knows for certain. No score overrules it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleOptions {
    /// The sources that have no duplicates, so that no two of one's records share an entity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distinct: Vec<String>,
    /// The columns in which all the records of an entity have one value, or none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub never_across: Vec<String>,
    /// A table with the columns `name` and `entity`, which says what entity each name is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aliases: Option<PathBuf>,
    /// The rows of that table, once it has been read. They are left out of a written config and
    /// a model, which hold no names. A saved run and a store keep them beside their config.
    #[serde(skip)]
    pub alias_list: Option<AliasList>,
}

impl RuleOptions {
    pub fn is_empty(&self) -> bool {
        self.distinct.is_empty() && self.never_across.is_empty() && self.aliases.is_none()
    }

    /// Whether both have the same rules, even if their aliases came from files of different names.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        (&self.distinct, &self.never_across, &self.alias_list)
            == (&other.distinct, &other.never_across, &other.alias_list)
    }

    /// Takes from `kept` each kind of rule that these options have none of.
    pub fn keep_unstated(&mut self, kept: &Self) {
        for (names, kept) in
            [(&mut self.distinct, &kept.distinct), (&mut self.never_across, &kept.never_across)]
        {
            if names.is_empty() {
                names.clone_from(kept);
            }
        }
        self.aliases = self.aliases.take().or_else(|| kept.aliases.clone());
    }

    /// Drops the empty names, by which a user lifts the rules of a store or a model.
    pub fn drop_lifted(&mut self) {
        self.distinct.retain(|source| !source.is_empty());
        self.never_across.retain(|column| !column.is_empty());
        self.aliases.take_if(|file| file.as_os_str().is_empty());
    }

    /// Fails if a source that is said to be distinct is not among the `known` ones.
    pub fn check_sources<'a>(&self, known: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        let is_unknown = |name: &&String| !known.clone().any(|source| source == *name);
        let Some(unknown) = self.distinct.iter().find(is_unknown) else { return Ok(()) };
        let known = Vec::from_iter(known).join("`, `");
        Err(Error::config(format!("no source is called `{unknown}`")).at("--distinct").mend(format!(
            "name one of `{known}`, call an input so with --source, or lift the rule with --distinct ''"
        )))
    }
}

/// A name, and the entity that it is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Alias {
    pub entity: String,
    pub name: String,
}

/// The checked rows of an alias file, sorted by entity. Clones share the rows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct AliasList(Arc<[Alias]>);

impl AliasList {
    pub fn new(mut aliases: Vec<Alias>) -> Self {
        aliases.sort_unstable();
        aliases.dedup();
        Self(aliases.into())
    }

    pub fn aliases(&self) -> &[Alias] {
        &self.0
    }
}

impl fmt::Debug for AliasList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} aliases", self.0.len())
    }
}

impl Serialize for AliasList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|alias| (&alias.name, &alias.entity)))
    }
}

impl<'de> Deserialize<'de> for AliasList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<(String, String)>::deserialize(deserializer)?;
        Ok(Self::new(rows.into_iter().map(|(name, entity)| Alias { entity, name }).collect()))
    }
}
