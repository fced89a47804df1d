//! The part of DuckDB's SQL that onefold understands, in a config and in a model from Splink.
//!
//! `shape` parses the text. `value`, `condition` and `key` translate it into the trees of
//! `config::condition`, and `program` computes a value from a record. Whatever cannot be done as
//! DuckDB does it is refused by name.

mod condition;
mod key;
mod pattern;
mod program;
mod refusal;
mod shape;
mod steps;
mod value;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use key::keys_of_splink_rule;
pub(crate) use program::Program;
pub(crate) use steps::seconds;

use super::{Condition, Derived};
use crate::Result;

/// What a piece of SQL is translated into: a condition on a pair, a value of one record, or the
/// values of a blocking key.
pub(crate) trait Tree:
    Clone + Default + PartialEq + Send + Serialize + DeserializeOwned
{
    fn parse(sql: &str) -> Result<Self>;

    /// Lists the columns that the tree reads. A column may be listed more than once.
    fn columns(&self) -> Vec<&str>;
}

impl Tree for Condition {
    fn parse(sql: &str) -> Result<Self> {
        if sql.trim().eq_ignore_ascii_case("else") {
            return Ok(Self::ALWAYS);
        }
        shape::translate(sql, condition::condition)
    }

    fn columns(&self) -> Vec<&str> {
        self.values().flat_map(Derived::columns).collect()
    }
}

impl Tree for Derived {
    fn parse(sql: &str) -> Result<Self> {
        shape::translate(sql, value::of_record)
    }

    fn columns(&self) -> Vec<&str> {
        Derived::columns(self)
    }
}

impl Tree for Vec<Derived> {
    fn parse(sql: &str) -> Result<Self> {
        shape::translate(sql, key::of_config)
    }

    fn columns(&self) -> Vec<&str> {
        self.iter().flat_map(Derived::columns).collect()
    }
}

/// SQL as the user wrote it in a config, with its translation. Two are equal if their texts are.
#[derive(Debug, Clone)]
pub(crate) struct Sql<T> {
    text: String,
    /// The translation, which is empty if the text is not valid. Checking the config reports that,
    /// because only the whole config knows the line.
    parsed: T,
    is_valid: bool,
    /// The translation after it was fitted to the types of the input's columns, if that changed it.
    /// It is saved with a model, because a store's later batch, a partition on Spark and a new pair
    /// are too small to show those types.
    fitted: Option<Box<T>>,
}

impl<T: Tree> Sql<T> {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let parsed = T::parse(&text).ok();
        Self { text, is_valid: parsed.is_some(), parsed: parsed.unwrap_or_default(), fitted: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the text on one line, cut short if it is too long to label a row of a table.
    pub fn label(&self) -> String {
        const MOST_CHARACTERS: usize = 72;
        refusal::shortened(&self.text, MOST_CHARACTERS)
    }

    pub fn tree(&self) -> &T {
        self.fitted.as_deref().unwrap_or(&self.parsed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_valid { Ok(()) } else { T::parse(&self.text).map(drop) }
    }

    /// Lets `fit` adapt a fresh translation to the types of an input's columns.
    pub fn fit(&mut self, fit: impl FnOnce(&mut T) -> Result<()>) -> Result<()> {
        let mut tree = self.parsed.clone();
        fit(&mut tree)?;
        self.fitted = (tree != self.parsed).then(|| Box::new(tree));
        Ok(())
    }

    pub fn forget_types(&mut self) {
        self.fitted = None;
    }
}

impl<T> PartialEq for Sql<T> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected SQL in quotes")]
enum Saved<T> {
    Text(String),
    Fitted { text: String, fitted: T },
}

impl<T: Tree> Serialize for Sql<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.text.clone();
        match &self.fitted {
            Some(fitted) => Saved::Fitted { text, fitted },
            None => Saved::Text(text),
        }
        .serialize(serializer)
    }
}

impl<'de, T: Tree> Deserialize<'de> for Sql<T> {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        Ok(match Saved::deserialize(given)? {
            Saved::Text(text) => Self::new(text),
            Saved::Fitted { text, fitted } => Self { fitted: Some(fitted), ..Self::new(text) },
        })
    }
}
