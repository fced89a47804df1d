//! Tracks the SQL type of an operand, which is a column and the steps applied to it. It adds the
//! conversions that DuckDB would make, and refuses those that cannot be reproduced exactly.

use std::fmt;

use chrono::NaiveDate;
use foldhash::HashMap;
use polars::prelude::DataType;

use super::refusal;
use crate::Result;
use crate::config::sql::seconds;
use crate::config::{Argument, Derived, Step};
use crate::io::table::{Stored, Table, Texts};
use crate::prepare::field::clean::placeholder::is_placeholder;

/// A double can hold any number with this many significant digits without changing it.
const MOST_DIGITS: usize = 15;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum SqlType {
    /// The type of a column without values, which can be compared with any type.
    Null,
    Text,
    Boolean,
    Integer,
    Decimal,
    Float,
    Double,
    Date,
    Timestamp,
    /// A timestamp with a time zone.
    Zoned,
    List(Box<SqlType>),
    Other(String),
}

impl SqlType {
    fn of(data_type: &DataType) -> Self {
        match data_type {
            DataType::Null => Self::Null,
            DataType::String | DataType::Categorical(..) | DataType::Enum(..) => Self::Text,
            DataType::Boolean => Self::Boolean,
            DataType::Decimal(..) => Self::Decimal,
            DataType::Float32 => Self::Float,
            DataType::Float64 => Self::Double,
            DataType::Date => Self::Date,
            DataType::Datetime(_, None) => Self::Timestamp,
            DataType::Datetime(..) => Self::Zoned,
            DataType::List(item) | DataType::Array(item, _) if !item.is_nested() => {
                Self::List(Self::of(item).into())
            }
            other if other.is_integer() => Self::Integer,
            other => Self::Other(other.to_string()),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Decimal | Self::Float | Self::Double)
    }
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zoned => f.write_str("timestamp with a zone"),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Other(name) => f.write_str(name),
            plain => f.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}

/// An operand of a condition, with the SQL type that it has after its steps.
pub(super) struct Typed<'a> {
    value: &'a mut Derived,
    pub sql_type: SqlType,
    column_type: DataType,
    table: &'a Table,
}

impl fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({})", self.value.column, self.sql_type)
    }
}

impl<'a> Typed<'a> {
    /// Finds the type of an operand, and rewrites its steps to suit the type of its column.
    pub fn of(value: &'a mut Derived, table: &'a Table) -> Result<Self> {
        let column = table.column(&value.column)?;
        let is_empty = column.null_count() == column.len();
        let sql_type = if is_empty { SqlType::Null } else { SqlType::of(column.dtype()) };
        let steps = std::mem::take(&mut value.steps);
        let mut typed = Self { value, sql_type, column_type: column.dtype().clone(), table };
        steps.into_iter().try_for_each(|step| typed.push(step))?;
        Ok(typed)
    }

    /// Appends a step to the operand, after any conversion that the step needs, and updates the
    /// operand's type.
    pub fn push(&mut self, mut step: Step) -> Result<()> {
        use SqlType::*;
        self.fit_arguments(&mut step)?;
        let result = match (&step, self.sql_type.clone()) {
            (Step::Concat { .. }, _) => self.spell_as_text().map(|()| Text)?,
            (Step::Coalesce(_), same) => same,
            (Step::Float, Float) if self.value.steps.contains(&step) => return Ok(()),
            (Step::Double, _)
                if matches!(self.value.steps.last(), Some(Step::Double | Step::Seconds)) =>
            {
                return Ok(());
            }
            (Step::Item(position), Null) if self.column_type.is_string() => {
                step = Step::Character(*position);
                Null
            }
            (_, Null) | (Step::Constant, _) => Null,
            (Step::Item(_), List(item)) => *item,
            (Step::Item(position), Text) => {
                step = Step::Character(*position);
                Text
            }
            (Step::Item(_), _) => return Err(refusal(format!("{self} is indexed"))),
            (Step::Bytes, list @ List(_)) => list,
            (Step::NumberAsText | Step::TimeAsText, _) => Text,
            (Step::MissingIf(literal), same) => {
                let unfit = || refusal(format!("{self} is compared with '{literal}'"));
                step = Step::MissingIf(self.spelling_of(literal).ok_or_else(unfit)?);
                same
            }
            (Step::Seconds, Date | Timestamp | Zoned) => Double,
            (Step::Seconds, Text) => {
                self.refuse_any("an ISO date or time", |text| seconds(text).is_none())?;
                Double
            }
            (Step::Seconds, _) => {
                return Err(refusal(format!("{self} is taken for a date or time")));
            }
            (Step::Length, _) => self.spell_as_text().map(|()| Integer)?,
            (Step::Days, _) => Integer,
            (Step::Float, _) => Float,
            // This step only changes how a number is spelt, so a decimal keeps its type.
            (Step::Double, same) => same,
            (Step::ParseTime(_), _) => self.spell_as_text().map(|()| Timestamp)?,
            (
                Step::Text
                | Step::Lower
                | Step::Upper
                | Step::Trim
                | Step::StripAccents
                | Step::Substring { .. }
                | Step::Extract { .. }
                | Step::Replace { .. }
                | Step::Part { .. }
                | Step::Character(_)
                | Step::Bytes,
                _,
            ) => self.spell_as_text().map(|()| Text)?,
        };
        self.value.steps.push(step);
        self.sql_type = result;
        Ok(())
    }

    /// Fits the further arguments of a step. Those of `concat` become texts, and those of
    /// `coalesce` must be of the operand's type, which they settle if it has no values.
    fn fit_arguments(&mut self, step: &mut Step) -> Result<()> {
        let (arguments, is_concat) = match step {
            Step::Concat { after, .. } => (after, true),
            Step::Coalesce(others) => (others, false),
            _ => return Ok(()),
        };
        for argument in arguments {
            match argument {
                Argument::Literal(_) if is_concat => {}
                Argument::Literal(literal) => {
                    let unfit = || refusal(format!("{self} is coalesced with '{literal}'"));
                    *literal = self.spelling_of(literal).ok_or_else(unfit)?;
                    if self.sql_type == SqlType::Null {
                        self.sql_type = SqlType::Text;
                    }
                }
                Argument::Value(value) => {
                    let mut other = Typed::of(value, self.table)?;
                    if is_concat || other.sql_type == SqlType::Null {
                        other.spell_as_text()?;
                    } else if self.sql_type == SqlType::Null {
                        (self.sql_type, self.column_type) = (other.sql_type, other.column_type);
                    } else if self.sql_type != other.sql_type || !self.is_spelt_like(&other) {
                        return Err(refusal(format!("{self} is coalesced with {other}")));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the step, if one is needed, that spells the operand as DuckDB's cast to text would.
    pub fn spell_as_text(&mut self) -> Result<()> {
        use SqlType::*;
        match self.sql_type {
            Null | Text | Boolean | Integer | Decimal | Date => Ok(()),
            Float | Double => self.push(Step::NumberAsText),
            Timestamp => self.push(Step::TimeAsText),
            Zoned | List(_) | Other(_) => Err(refusal(format!("{self} is taken for text"))),
        }
    }

    /// Returns whether equal values of two operands of one type are sure to have equal texts.
    pub fn is_spelt_like(&self, other: &Typed) -> bool {
        let is_parsed =
            |operand: &Typed| matches!(operand.value.steps.last(), Some(Step::ParseTime(_)));
        match self.sql_type {
            SqlType::Text | SqlType::Boolean | SqlType::Integer | SqlType::Date => true,
            SqlType::List(ref item) if **item == SqlType::Text || **item == SqlType::Integer => {
                true
            }
            _ => is_parsed(self) && is_parsed(other) || self.column_type == other.column_type,
        }
    }

    /// Respells a literal as this operand's values are spelt, such as `007` as `7` for integers. It
    /// returns `None` if the literal is not plainly of the operand's type.
    pub fn spelling_of(&self, literal: &str) -> Option<String> {
        match self.sql_type {
            SqlType::Null | SqlType::Text => Some(literal.into()),
            SqlType::Integer => Some(literal.parse::<i128>().ok()?.to_string()),
            SqlType::Boolean => Some(literal.to_lowercase().parse::<bool>().ok()?.to_string()),
            SqlType::Date => Some(literal.parse::<NaiveDate>().ok()?.to_string()),
            _ => None,
        }
    }

    /// Returns false if the column is a decimal, and the literal has an exponent or more places
    /// than the column.
    pub fn holds_places_of(&self, literal: &str) -> bool {
        let places =
            literal.split_once('.').map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len());
        !matches!(self.column_type, DataType::Decimal(_, scale) if places > scale || literal.contains(['e', 'E']))
    }

    /// Treats a text operand as dates if it holds ISO dates. Every cell of a CSV file is text here,
    /// where DuckDB would have detected the column's type.
    pub fn read_text(&mut self) -> Result<()> {
        let is_date = |text: &str| text.parse::<NaiveDate>().is_ok();
        if self.sql_type == SqlType::Text && self.first_value(is_date)?.is_some() {
            self.refuse_any("an ISO date", |text| !is_date(text))?;
            self.sql_type = SqlType::Date;
        }
        Ok(())
    }

    pub fn require_number(&mut self) -> Result<()> {
        match self.sql_type {
            SqlType::Text => {
                self.refuse_any("a number", |text| text.parse::<f64>().is_err())?;
                self.sql_type = SqlType::Double;
                Ok(())
            }
            // A FLOAT needs an explicit step, or its shortest spelling would be read as a slightly
            // different double.
            SqlType::Float => self.push(Step::Float),
            ref sql_type if sql_type.is_number() => Ok(()),
            _ => Err(refusal(format!("{self} is taken for a number"))),
        }
    }

    /// Returns whether DuckDB would also see this operand as text. A column from a CSV file is text
    /// here, but DuckDB may have read it as numbers or times.
    fn is_surely_text(&self) -> bool {
        let stored = self.table.stored.get(&self.value.column);
        stored.is_some_and(Stored::is_text)
            || !self.value.steps.is_empty()
            || self.table.is_derived(&self.value.column)
    }

    /// Refuses to compare two text columns that DuckDB may have read as numbers or times, if they
    /// spell one value in two ways, such as `1.5` and `1.50`.
    pub fn refuse_two_spellings(&self, other: &Self) -> Result<()> {
        if self.is_surely_text() || other.is_surely_text() {
            return Ok(());
        }
        let columns =
            [self.table.texts(&self.value.column)?, self.table.texts(&other.value.column)?];
        let mut spellings = HashMap::<u64, &str>::default();
        let mut clash = None;
        for text in columns.iter().flat_map(Texts::filled) {
            // A value with a leading zero is a code, so DuckDB would have kept the column as text.
            let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            let number = text.parse::<f64>().ok().filter(|_| !is_code).or_else(|| seconds(text));
            let Some(number) = number else { return Ok(()) };
            let known = *spellings.entry(number.to_bits()).or_insert(text);
            // Two long whole numbers may round to the same double, and still be different numbers.
            let are_whole = || {
                [known, text]
                    .iter()
                    .all(|spelling| spelling.bytes().all(|digit| digit.is_ascii_digit()))
            };
            clash = clash.or((known != text && !are_whole()).then_some([known, text]));
        }
        clash.map_or(Ok(()), |[one, other]| {
            Err(refusal(format!(
                "{self} may be of numbers or times, and {one:?} is compared with {other:?}"
            )))
        })
    }

    /// Refuses a text column that holds anything but whole numbers. To compare such text with a
    /// whole number, DuckDB would round it.
    pub fn refuse_rounded_text(&self) -> Result<()> {
        if self.sql_type == SqlType::Text && self.is_surely_text() {
            self.refuse_any("a whole number", |text| text.parse::<i64>().is_err())?;
        }
        Ok(())
    }

    /// Refuses an integer or decimal column with a value too long for a double to hold exactly, if
    /// `matters` is true of that value.
    pub fn refuse_long_numbers(&self, matters: impl Fn(f64) -> bool) -> Result<()> {
        if !matches!(self.sql_type, SqlType::Integer | SqlType::Decimal) {
            return Ok(());
        }
        let digits = |text: &str| {
            text.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count()
        };
        self.refuse_any("a number of up to 15 digits", |text| {
            digits(text) > MOST_DIGITS && text.parse().is_ok_and(&matters)
        })
    }

    fn refuse_any(&self, expected: &str, is_unfit: impl Fn(&str) -> bool) -> Result<()> {
        match self.first_value(is_unfit)? {
            Some((row, value)) => Err(refusal(format!(
                "{self} is {value:?} in row {}, and is taken for {expected}",
                row + 1
            ))),
            None => Ok(()),
        }
    }

    /// Returns the first row whose value passes a test, with the start of that value. Blanks and
    /// placeholders are skipped.
    fn first_value(&self, passes: impl Fn(&str) -> bool) -> Result<Option<(usize, String)>> {
        let computed = self.table.compute(self.value)?;
        let mut values = computed.by_row().enumerate().filter_map(|(row, text)| Some((row, text?)));
        let found = values.find(|(_, value)| passes(value.trim()) && !is_placeholder(value));
        Ok(found.map(|(row, value)| (row, value.chars().take(60).collect())))
    }
}
