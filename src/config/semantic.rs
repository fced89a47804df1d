//! The `[semantic]` section, which turns on matching by embeddings.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const USUAL_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Where records' vectors come from. A blocking rule and a preset called `semantic` use them.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SemanticOptions {
    /// The columns whose texts are joined and embedded as one text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The embedding model: its name on Hugging Face, a local folder, or its name at `endpoint`.
    pub model: Option<String>,
    /// The branch, tag or commit of a model on Hugging Face. A run records the commit that it used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The base URL of an embedding service whose API is like OpenAI's.
    pub endpoint: Option<String>,
    /// The environment variable that holds the key for `endpoint`.
    pub key_variable: Option<String>,
    /// The most texts in one request to `endpoint`.
    pub batch_size: Option<usize>,
    /// A column that holds the vectors already.
    pub vectors: Option<String>,
    /// Whole words, and what to embed in their place.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub replacements: IndexMap<String, String>,
}

impl SemanticOptions {
    pub fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(USUAL_MODEL)
    }

    /// Returns the columns that a record's vector depends on.
    pub fn read_columns(&self) -> &[String] {
        if self.vectors.is_some() { self.vectors.as_slice() } else { &self.columns }
    }
}
