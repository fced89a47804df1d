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
    /// Takes the commonest value.
    #[default]
    MostFrequent,
    /// Takes the name that a person would choose: typical, whole and in proper case, with no
    /// reference number, branch or note. The column of names has this rule unless it is given
    /// another.
    BestName,
    /// Takes the value with the most characters.
    Longest,
    /// Takes the value that comes first in the input.
    First,
    /// Takes the value of the record that has the greatest value in the named column.
    Newest(String),
    /// Takes the value from whichever source comes earliest in this list.
    SourcePriority(Vec<String>),
    /// Makes a list of all the distinct values.
    Collect,
    /// Takes the least number, or the earliest date.
    Min,
    /// Takes the greatest number, or the latest date.
    Max,
    /// Adds up the numbers.
    Sum,
    /// Counts the records that have a value.
    Count,
    /// Applies several rules in turn, each to the records that the rule before it left tied. A
    /// config writes this as a list.
    #[serde(skip)]
    Chain(Vec<MergeRule>),
}

impl MergeRule {
    /// Returns the rules of a chain, or this rule alone if it is no chain.
    pub(crate) fn steps(&self) -> &[Self] {
        if let Self::Chain(steps) = self { steps } else { slice::from_ref(self) }
    }

    pub(crate) fn last_step(&self) -> &Self {
        self.steps().last().unwrap_or(self)
    }

    /// Returns whether the rule makes its result from several records' values, as `sum` does, and
    /// does not pick one.
    pub(crate) fn combines(&self) -> bool {
        *self.last_step() == Self::Collect || self.totals()
    }

    pub(crate) fn totals(&self) -> bool {
        matches!(self.last_step(), Self::Sum | Self::Count)
    }

    pub(crate) fn reads_amounts(&self) -> bool {
        self.totals() || self.steps().iter().any(|step| matches!(step, Self::Min | Self::Max))
    }

    /// Returns whether the rule is valid. A chain must have at least one rule and hold no other
    /// chain, and only its last rule may be `collect`, `sum` or `count`.
    pub(super) fn is_well_formed(&self) -> bool {
        self.steps().split_last().is_some_and(|(_, earlier)| !earlier.iter().any(Self::combines))
            && !self.steps().iter().any(|step| matches!(step, Self::Chain(_)))
    }

    /// Returns the rule's name as a config spells it, without its arguments.
    pub(crate) fn name(&self) -> String {
        let name = match self {
            Self::MostFrequent => "most_frequent",
            Self::BestName => "best_name",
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

/// Reads one rule or a list of rules. Serde's untagged variants could do that too, but would lose
/// the message that names a misspelt rule.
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
        // The map is read whole first. Read as an enum, any key after its first would be silently
        // ignored.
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
