//! The `[words]` section: the data's languages, and what the user knows of its words.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::lexicon;
use crate::{Error, Result};

/// The user's lists of words. Case, accents and punctuation are ignored in all of them.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WordOptions {
    /// The languages whose stop words and short legal forms apply. If this is unset, those of every
    /// language do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub languages: Option<Vec<String>>,
    /// Whether all that follows a comma in a name is an address, even if it does not look like one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address_after_comma: Option<bool>,
    /// Whether a long number or a code in a name is that of a till or an order, and is dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub references: Option<bool>,
    /// Characters that an earlier system put in names in place of letters, each with its letter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub letters: Option<IndexMap<char, char>>,
    /// Abbreviations in names, each with the word or phrase that it stands for.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub abbreviations: IndexMap<String, String>,
    /// More legal forms, which are set aside at the start or the end of a name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub legal_forms: Vec<String>,
    /// Words and phrases that are dropped from names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Words that one organisation's records often add or drop. Unlike ignored words, they still
    /// count for a little. Inference learns them if this is unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cheap: Option<Vec<String>>,
    /// Words by which different organisations' names often differ. Inference learns them if
    /// this is unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dear: Option<Vec<String>>,
    /// Whole names that stand in for many organisations, such as "Various suppliers".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stand_ins: Vec<String>,
    /// Values that people type when they have no identifier, such as "99999999".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dummy_identifiers: Vec<String>,
}

impl WordOptions {
    pub(super) fn check(&self) -> Result<()> {
        let is_known = |code: &&String| lexicon::codes().any(|known| known == *code);
        if let Some(code) = self.languages.iter().flatten().find(|code| !is_known(code)) {
            let known = Vec::from_iter(lexicon::codes()).join(", ");
            let error = Error::config(format!("`words.languages` has the unknown code `{code}`"));
            return Err(error.mend(format!("leave it out; there are words for {known}")));
        }
        let abbreviations = self.abbreviations.iter().flat_map(|(short, long)| [short, long]);
        let lists = [&self.legal_forms, &self.ignore, &self.stand_ins, &self.dummy_identifiers];
        let mut phrases = abbreviations.chain(lists.into_iter().flatten());
        match phrases.find(|phrase| !phrase.contains(char::is_alphanumeric)) {
            Some(blank) => {
                Err(Error::config(format!("[words] has {blank:?}, which has no letter or digit"))
                    .mend("leave it out: punctuation never counts"))
            }
            None => Ok(()),
        }
    }
}
