//! Levels as conditions on uncleaned values, which is how an imported Splink model states them.

use serde::{Deserialize, Serialize};

/// A pair stops at the first level whose condition is true. As in SQL, a condition on a missing
/// value is neither true nor false.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConditionalLevel {
    /// Without one, the level means that there is nothing to compare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub when: Condition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frequency: Option<Adjustment>,
}

/// Adds `weight * log2(u / frequency)`, by the commoner of the pair's values in a column.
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
    /// True if there are none.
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operand {
    Left(Derived),
    Right(Derived),
}

/// A column's values as they are, put through some steps. Empty text is a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derived {
    pub column: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Step {
    Lower,
    Upper,
    Trim,
    /// From 1, or from the end if negative.
    Substring {
        start: i32,
        length: u32,
    },
    /// Empty where the pattern does not match.
    Extract {
        pattern: String,
        group: usize,
    },
    MissingIf(String),
    /// By a `strptime` format, to `2024-02-01 00:00:00`.
    ParseTime(String),
    /// A date or time, to seconds since 1970.
    Seconds,
    /// Of a list: from 1, or from the end if negative.
    Item(i32),
    /// Of a text: from 1, or from the end if negative. Empty past either end.
    Character(i32),
    /// Each byte of a text's UTF-8 as a character, for distances to count.
    Bytes,
    /// A cast to text. What it takes for a type is in the step before it.
    Text,
    /// A float, spelt as DuckDB casts one.
    NumberAsText,
    /// A timestamp, likewise.
    TimeAsText,
    /// A date, to days since 1970.
    Days,
    /// A number, to the nearest of 32 bits.
    Float,
    /// A number, to one spelling for each value.
    Double,
    /// The same for every record, even one without a value.
    Constant,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    Text(Distance),
    /// Over every item of one list with every item of the other.
    Least(Distance),
    Greatest(Distance),
    /// One operand's own number.
    Number,
    Difference,
    /// As a share of the greater number.
    RelativeDifference,
    /// The same two, of numbers that are not doubles.
    RoundedDifference(Rounding),
    RoundedRelativeDifference(Rounding),
    /// Of a latitude and longitude, and another.
    Kilometres,
    Cosine,
    SharedItems,
    /// The same, but 0 where only the second list is missing, as from DuckDB's `list_intersect`.
    Intersection,
    /// The length of the shorter list, or of the only one.
    FewerItems,
    /// That length less the shared items.
    UnsharedItems,
}

/// How a bound was written.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BoundType {
    /// It takes the type of what it is compared with.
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
    /// Of the two sets of characters.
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
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn measured(measure: Measure, of: Vec<Operand>, is: Relation, bound: f64) -> Self {
        Self::Measured { measure, of, is, bound, bound_type: BoundType::Plain }
    }

    /// Has every string distance in it count bytes.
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

    /// The conditions in it that hold no others.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(part) => part.leaves(),
            leaf => vec![leaf],
        }
    }

    fn own_operands(&self) -> Vec<&Operand> {
        match self {
            Self::All(_) | Self::Any(_) | Self::Not(_) => Vec::new(),
            Self::Missing(only) | Self::Is(only, _) => vec![only],
            Self::Equal(a, b) => vec![a, b],
            Self::Measured { of, .. } => of.iter().collect(),
        }
    }
}

impl ConditionalLevel {
    /// Every value that the level reads.
    pub fn values(&self) -> impl Iterator<Item = Derived> {
        let operands = self.when.leaves().into_iter().flat_map(Condition::own_operands);
        let counted = self.frequency.iter().map(|adjustment| Derived::plain(&adjustment.column));
        operands.map(|operand| operand.value().clone()).chain(counted)
    }
}
