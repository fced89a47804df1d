//! One column of a store: its name, where it was nested, and its type.

use polars::prelude::DataType;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Heading {
    pub name: String,
    pub path: Vec<String>,
    /// Whether the column has ever had a value. Until then its type is only a reader's guess, and
    /// may be replaced.
    pub is_filled: bool,
    #[serde(skip, default = "no_type")]
    pub data_type: DataType,
}

pub(super) fn no_type() -> DataType {
    DataType::Null
}
