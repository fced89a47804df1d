//! One rule of the `[merge]` section, or a chain of them.

use std::{fmt, slice};

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Which of an entity's values its row gets. Missing values lose under every rule.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
#[non_exhaustive]
pub enum MergeRule {
    /// The commonest.
    #[default]
    MostFrequent,
    /// That of the most characters.
    Longest,
    /// The first in the input.
    First,
    /// From the record with the greatest value in the named column.
    Newest(String),
    /// From the earliest of the named sources.
    SourcePriority(Vec<String>),
    /// All distinct values, as a list.
    Collect,
    /// The least number, or the earliest date.
    Min,
    /// The greatest number, or the latest date.
    Max,
    /// The total of the numbers.
    Sum,
    /// How many records have a value.
    Count,
    /// Each rule chooses among the records that the one before it left tied. In a config it is a
    /// list.
    #[serde(skip)]
    Chain(Vec<MergeRule>),
}

impl MergeRule {
    /// A chain's rules, or else this one.
    pub(crate) fn steps(&self) -> &[Self] {
        if let Self::Chain(steps) = self { steps } else { slice::from_ref(self) }
    }

    pub(crate) fn last_step(&self) -> &Self {
        self.steps().last().unwrap_or(self)
    }

    /// Whether the value is made from several records', rather than taken from one.
    pub(crate) fn combines(&self) -> bool {
        *self.last_step() == Self::Collect || self.totals()
    }

    pub(crate) fn totals(&self) -> bool {
        matches!(self.last_step(), Self::Sum | Self::Count)
    }

    pub(crate) fn reads_amounts(&self) -> bool {
        self.totals() || self.steps().iter().any(|step| matches!(step, Self::Min | Self::Max))
    }

    /// A chain has a rule at least and no chain, and only its last rule may combine.
    pub(super) fn is_well_formed(&self) -> bool {
        self.steps().split_last().is_some_and(|(_, earlier)| !earlier.iter().any(Self::combines))
            && !self.steps().iter().any(|step| matches!(step, Self::Chain(_)))
    }

    /// As a config spells it, without its arguments.
    pub(crate) fn name(&self) -> String {
        let name = match self {
            Self::MostFrequent => "most_frequent",
            Self::Longest => "longest",
            Self::First => "first",
            Self::Newest(_) => "newest",
            Self::SourcePriority(_) => "source_priority",
            Self::Collect => "collect",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Count => "count",
            Self::Chain(steps) => return Vec::from_iter(steps.iter().map(Self::name)).join(", "),
        };
        name.into()
    }
}

impl Serialize for MergeRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Chain(steps) => steps.serialize(serializer),
            single => Self::serialize(single, serializer),
        }
    }
}

/// An untagged variant would do, but would lose the message that names a misspelt rule.
impl<'de> Deserialize<'de> for MergeRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RuleOrChain)
    }
}

struct RuleOrChain;

impl<'de> Visitor<'de> for RuleOrChain {
    type Value = MergeRule;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a merge rule, or a list of them")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<MergeRule, E> {
        MergeRule::deserialize(name.into_deserializer())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<MergeRule, A::Error> {
        // As an enum, a map would be read no further than its first key.
        let table = toml::Table::deserialize(MapAccessDeserializer::new(map))?;
        if table.len() > 1 {
            return Err(de::Error::custom("rules are chained in a list, with one in each { }"));
        }
        MergeRule::deserialize(toml::Value::Table(table))
            .map_err(|error| de::Error::custom(error.message()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, steps: A) -> Result<MergeRule, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(steps)).map(MergeRule::Chain)
    }
}
