//! SQL once it has been parsed: conditions on a pair of records, and the values that they test.
//! They come from a config's SQL or from a model that was imported from Splink, and read uncleaned
//! values.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// One level of an imported comparison. A pair stops at the first level whose condition is true. As
/// in SQL, a condition on a missing value is neither true nor false.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConditionalLevel {
    /// The level's name. A level without a name means that the pair has nothing to compare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub when: Condition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frequency: Option<Adjustment>,
}

/// A term-frequency adjustment. It adds `weight * log2(u / frequency)` to a pair's match weight,
/// where `frequency` is that of the commoner of the pair's two values in `column`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Adjustment {
    pub column: String,
    pub u: f64,
    pub weight: f64,
    pub least_frequency: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Condition {
    /// Every part is true. An empty list is true.
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Missing(Operand),
    Equal(Operand, Operand),
    Is(Operand, String),
    Measured {
        measure: Measure,
        of: Vec<Operand>,
        is: Relation,
        bound: f64,
        #[serde(default, skip_serializing_if = "super::is_default")]
        bound_type: BoundType,
    },
}

/// A value of the left or the right record of a pair.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operand {
    Left(Derived),
    Right(Derived),
}

/// A column's uncleaned values, put through some steps. Empty text counts as a value, and not as
/// missing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derived {
    pub column: String,
    pub steps: Vec<Step>,
}

/// A further argument of a step that takes several. It is a text, or another value of the same
/// record.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Argument {
    Literal(String),
    Value(Derived),
}

/// One SQL function that is applied to a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Step {
    Lower,
    Upper,
    Trim,
    StripAccents,
    /// Takes part of a text. `start` counts from 1, or from the end if it is negative.
    Substring {
        start: i32,
        length: u32,
    },
    /// Takes a group of a regular expression, or empty text if the pattern does not match.
    Extract {
        pattern: String,
        group: usize,
    },
    /// Replaces the first match of a regular expression, or every match. In the replacement, `\1`
    /// stands for the first group.
    Replace {
        pattern: String,
        replacement: String,
        is_global: bool,
    },
    /// Splits a text and takes one part, counting from 1, or from the end if the number is
    /// negative. Past either end, the result is empty text.
    Part {
        separator: String,
        position: i32,
    },
    /// Counts a text's characters.
    Length,
    /// Where the value is missing, takes the first of these others that is not.
    Coalesce(Vec<Argument>),
    /// Joins the value with the texts before it and the arguments after it. With a separator,
    /// missing parts are skipped. Without one, a missing part makes the whole missing.
    Concat {
        before: Vec<String>,
        after: Vec<Argument>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        separator: Option<String>,
    },
    MissingIf(String),
    /// Parses a time by a `strptime` format, and writes it as `2024-02-01 00:00:00`.
    ParseTime(String),
    /// Turns a date or a time into seconds since 1970.
    Seconds,
    /// Takes one item of a list, counting from 1, or from the end if the number is negative.
    Item(i32),
    /// Takes one character of a text, counting from 1, or from the end if the number is negative.
    /// Past either end, the result is empty text.
    Character(i32),
    /// Turns each byte of a text's UTF-8 into a character, so that string distances count bytes as
    /// DuckDB's do.
    Bytes,
    /// Casts to text. If the column's type needs a special spelling, the step before this one gives
    /// it.
    Text,
    /// Spells a float as DuckDB does when it casts one to text.
    NumberAsText,
    /// Spells a timestamp as DuckDB does when it casts one to text.
    TimeAsText,
    /// Turns a date into days since 1970.
    Days,
    /// Rounds a number to the nearest 32-bit float.
    Float,
    /// Gives each number one spelling, so that "1.0" equals "1".
    Double,
    /// Gives every record the same value, even a record that has none.
    Constant,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    Text(Distance),
    /// The lowest result of comparing every item of one list with every item of the other.
    Least(Distance),
    /// The highest result of comparing every item of one list with every item of the other.
    Greatest(Distance),
    /// The number that the single operand holds.
    Number,
    Difference,
    /// The difference of two numbers, as a share of the greater.
    RelativeDifference,
    /// The difference of two numbers that are 32-bit floats or decimals, rounded as that type is.
    RoundedDifference(Rounding),
    /// The relative difference of two numbers that are 32-bit floats or decimals.
    RoundedRelativeDifference(Rounding),
    /// The distance between two points, each given as a latitude and a longitude.
    Kilometres,
    Cosine,
    SharedItems,
    /// How many items two lists share. Unlike `SharedItems`, it is 0 if only the second list is
    /// missing, as in DuckDB's `list_intersect`.
    Intersection,
    /// The length of the shorter list, or of the only list if one is missing.
    FewerItems,
    /// How many items of the shorter list are not shared.
    UnsharedItems,
}

/// The SQL type that a condition's bound was written with.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BoundType {
    /// A bare number, which takes the type of the value that it is compared with.
    #[default]
    Plain,
    Float,
    Double,
}

/// The type that a calculation is made in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rounding {
    Float,
    Decimal,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Distance {
    Levenshtein,
    DamerauLevenshtein,
    Hamming,
    Jaro,
    JaroWinkler,
    /// The Jaccard index of the two texts' sets of characters.
    Jaccard,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Relation {
    Below,
    AtMost,
    Exactly,
    AtLeast,
    Above,
}

impl Measure {
    pub fn operands(self) -> usize {
        match self {
            Self::Number => 1,
            Self::Kilometres => 4,
            _ => 2,
        }
    }
}

impl Relation {
    /// Returns the relation that holds with its two sides swapped.
    pub fn reversed(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
            Self::Exactly => Self::Exactly,
            Self::AtLeast => Self::AtMost,
            Self::Above => Self::Below,
        }
    }
}

impl Operand {
    pub fn value(&self) -> &Derived {
        let (Self::Left(value) | Self::Right(value)) = self;
        value
    }

    pub fn value_mut(&mut self) -> &mut Derived {
        let (Self::Left(value) | Self::Right(value)) = self;
        value
    }
}

impl Derived {
    pub fn plain(column: &str) -> Self {
        Self { column: column.into(), steps: Vec::new() }
    }

    /// Lists the columns that the value reads, each once, starting with its own.
    pub fn columns(&self) -> Vec<&str> {
        let others = self.arguments().flat_map(Self::columns);
        let columns: IndexSet<&str> = [self.column.as_str()].into_iter().chain(others).collect();
        columns.into_iter().collect()
    }

    /// Lists the value's steps, and those of the other values that it reads.
    pub fn all_steps(&self) -> Vec<&Step> {
        self.steps.iter().chain(self.arguments().flat_map(Self::all_steps)).collect()
    }

    fn arguments(&self) -> impl Iterator<Item = &Self> {
        let arguments = self.steps.iter().flat_map(|step| match step {
            Step::Coalesce(arguments) | Step::Concat { after: arguments, .. } => &arguments[..],
            _ => &[],
        });
        arguments.filter_map(|argument| match argument {
            Argument::Value(value) => Some(value),
            Argument::Literal(_) => None,
        })
    }
}

impl Default for Condition {
    /// Returns the condition that is never true.
    fn default() -> Self {
        Self::Any(Vec::new())
    }
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn measured(measure: Measure, of: Vec<Operand>, is: Relation, bound: f64) -> Self {
        Self::Measured { measure, of, is, bound, bound_type: BoundType::Plain }
    }

    /// Makes every string distance in the condition count bytes, and not characters.
    pub fn count_bytes(&mut self) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter_mut().for_each(Self::count_bytes),
            Self::Not(part) => part.count_bytes(),
            Self::Measured {
                measure: Measure::Text(_) | Measure::Least(_) | Measure::Greatest(_),
                of,
                ..
            } => {
                let steps = of.iter_mut().map(|operand| &mut operand.value_mut().steps);
                steps
                    .filter(|steps| !steps.contains(&Step::Bytes))
                    .for_each(|steps| steps.push(Step::Bytes));
            }
            _ => {}
        }
    }

    /// Returns the innermost conditions: those that are not an `All`, an `Any` or a `Not`.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(part) => part.leaves(),
            leaf => vec![leaf],
        }
    }

    /// Returns every value that the condition reads.
    pub fn values(&self) -> impl Iterator<Item = &Derived> {
        self.leaves().into_iter().flat_map(Self::direct_operands).map(Operand::value)
    }

    /// Returns the value, if the condition only tests that both records have the same one.
    pub fn equal_value(&self) -> Option<&Derived> {
        match self {
            Self::Equal(a, b) if a.value() == b.value() && a != b => Some(a.value()),
            _ => None,
        }
    }

    fn direct_operands(&self) -> Vec<&Operand> {
        match self {
            Self::All(_) | Self::Any(_) | Self::Not(_) => Vec::new(),
            Self::Missing(only) | Self::Is(only, _) => vec![only],
            Self::Equal(a, b) => vec![a, b],
            Self::Measured { of, .. } => of.iter().collect(),
        }
    }
}

impl ConditionalLevel {
    /// Returns every value that the level reads, in its condition or for its term frequencies.
    pub fn values(&self) -> impl Iterator<Item = Derived> {
        let counted = self.frequency.iter().map(|adjustment| Derived::plain(&adjustment.column));
        self.when.values().cloned().chain(counted)
    }
}
