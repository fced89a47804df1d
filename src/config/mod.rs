//! The settings of a run: how to clean, block, compare, cluster and merge. A [`Config`] is read
//! from TOML or made with a [`ConfigBuilder`].
//!
//! An unknown key or a value out of range is refused before any work is done. Whatever a config
//! leaves out is inferred from the input.

mod blocking;
mod builder;
mod check;
mod check_comparison;
mod check_digits;
mod cluster;
mod comparison;
mod condition;
mod derived;
mod exact;
mod expressions;
mod infer;
mod inferred;
mod input;
mod level;
pub(crate) mod lexicon;
mod matching;
mod merge;
mod merge_rule;
mod name_model;
mod origin;
mod overlay;
mod render;
mod rules;
mod scale;
mod semantic;
pub(crate) mod sql;
mod symmetry;
mod sync;
mod training;
mod words;

use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

pub(crate) use blocking::{
    CanopyRule, KeyPart, KeyRule, NeighbourRule, Oversize, Rule, SemanticRule,
};
pub use builder::{BlockingRule, ConfigBuilder};
pub(crate) use check::MOST_COMPARISONS;
pub(crate) use check_digits::{CheckDigits, Standing, passes_as};
pub use cluster::Linkage;
pub(crate) use cluster::{Band, ClusterOptions, TypeOptions};
pub use comparison::{Comparison, Kind, Preset};
pub(crate) use condition::{
    Adjustment, Argument, BoundType, Condition, ConditionalLevel, Derived, Distance, Measure,
    Operand, Relation, Rounding, Step,
};
pub(crate) use derived::DerivedColumns;
pub(crate) use exact::{ExactKey, ExactOptions};
pub(crate) use expressions::Expression;
use infer::InferOptions;
pub(crate) use inferred::{Inferred, Understood};
pub(crate) use input::{DateOrder, Format, InputOptions, JOIN, RenamesBySource, parse_delimiter};
pub use level::Test;
pub(crate) use level::{Level, SqlLevel};
pub(crate) use matching::MatchOptions;
pub(crate) use merge::{DecimalMark, Keep, MergeOptions};
pub use merge_rule::MergeRule;
use name_model::LearnedPriors;
pub(crate) use name_model::{LearnedPrior, NameModel, NameModelChoice, Tree};
use origin::Origin;
use overlay::Stated;
pub(crate) use rules::{Alias, AliasList, RuleOptions};
pub(crate) use scale::Scale;
pub(crate) use semantic::SemanticOptions;
pub(crate) use sql::Sql;
pub(crate) use sync::{Gates, Repeats, SyncOptions};
pub use training::EntityLevel;
pub(crate) use training::{Class, LinkType, Training};

pub(crate) use words::WordOptions;

use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// How to clean, block, compare, cluster and merge. `docs/reference/config.md` lists the keys.
///
/// It comes from TOML, or from a [builder](Config::builder).
///
/// ```
/// use onefold::Config;
///
/// let config = Config::from_toml("[cluster]\nthreshold = 0.9")?;
/// assert_eq!(config, Config::builder().threshold(0.9).build()?);
///
/// let error = Config::from_toml("[cluster]\ntreshold = 0.9").unwrap_err();
/// assert!(error.to_string().contains("`threshold`"));
/// # Ok::<(), onefold::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    format_version: Version,
    #[serde(skip)]
    stated: Stated,
    #[serde(skip)]
    origin: Origin,
    #[serde(skip)]
    pub(crate) inferred: Inferred,
    pub(crate) input: InputOptions,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) derived: DerivedColumns,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) infer: InferOptions,
    pub(crate) columns: IndexMap<String, Kind>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) words: WordOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) exact: ExactOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) semantic: Option<SemanticOptions>,
    pub(crate) blocking: Vec<Rule>,
    #[serde(deserialize_with = "comparison::listed")]
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) model: Training,
    pub(crate) cluster: ClusterOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) rules: RuleOptions,
    #[serde(rename = "match", skip_serializing_if = "is_default")]
    pub(crate) matching: MatchOptions,
    pub(crate) merge: MergeOptions,
    pub(crate) output: OutputOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) sync: SyncOptions,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) scale: Scale,
}

impl Config {
    /// Reads a TOML file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path)
            .map_err(|error| Error::config(error).mend("give the path of a TOML file in UTF-8"));
        let mut config =
            text.and_then(|text| Self::from_toml(&text)).map_err(|error| error.in_file(path))?;
        config.origin.file = Some(path.into());
        Ok(config)
    }

    /// Parses TOML text.
    pub fn from_toml(text: &str) -> Result<Self> {
        let mut config: Self =
            toml::from_str(text).map_err(|error| check::explain(&error, Some(text)))?;
        config.origin.text = Some(text.into());
        config.check()?;
        let stated = text.parse().map(|sections| Stated::of(&sections)).unwrap_or_default();
        Ok(Self { stated, ..config })
    }

    /// Reads a config from a map or a struct that has the same sections and keys as the TOML.
    pub fn from_value(value: impl Serialize) -> Result<Self> {
        let sections = toml::Table::try_from(value).map_err(Error::config)?;
        let stated = Stated::of(&sections);
        let locate =
            |error: toml::de::Error| match error.to_string().trim_end().rsplit_once("\nin ") {
                Some((_, key)) => check::explain(&error, None).at(key),
                None => check::explain(&error, None),
            };
        let config: Self = sections.try_into().map_err(locate)?;
        config.check().map(|()| Self { stated, ..config })
    }

    /// Returns the config as TOML, with comments that explain each section.
    pub fn to_toml(&self) -> String {
        render::commented(&self.as_written())
    }

    /// Returns a copy of the config in which one key, such as `cluster.threshold`, is set.
    pub(crate) fn with(&self, key: &str, value: &toml::Value) -> Result<Self> {
        let mut whole = toml::Table::try_from(self).map_err(Error::internal)?;
        let not_a_key = || Error::config("not a key of a section").mend("write it as section.key");
        let (section, name) = key.split_once('.').ok_or_else(not_a_key)?;
        // In these sections, the rest of the key is a column's name, which may itself hold dots.
        let is_by_column = matches!(section, "columns" | "derived");
        let (path, name) = match name.split_once('.').filter(|_| !is_by_column) {
            Some((inner, name)) => (vec![section, inner], name),
            None => (vec![section], name),
        };
        let mut table = &mut whole;
        for part in path {
            table = table
                .entry(part)
                .or_insert(toml::Table::new().into())
                .as_table_mut()
                .ok_or_else(not_a_key)?;
        }
        table.insert(name.into(), value.clone());
        let config: Self = whole.try_into().map_err(|error| check::explain(&error, None))?;
        config.check().map(|()| Self { origin: self.origin.clone(), ..config })
    }

    /// Returns a column's kind, which decides how it is cleaned. That is what `[columns]` says, or
    /// else the kind that a preset comparing the column is made for, or else text.
    pub(crate) fn kind_of(&self, column: &str) -> Kind {
        let implied = || {
            let comparing = self
                .comparisons
                .iter()
                .filter(|comparison| comparison.columns.iter().any(|name| name == column));
            comparing.filter_map(|comparison| comparison.preset?.kind()).next()
        };
        self.columns.get(column).copied().or_else(implied).unwrap_or(Kind::Text)
    }

    /// Returns the classes of non-match that training learns beside unrelated pairs. Unless the
    /// config lists them, organisations get all three, and other records get look-alikes if
    /// embeddings are used.
    pub(crate) fn classes(&self) -> Vec<Class> {
        let usual = || match self.organisation_columns() {
            // With no address or contact to compare, sisters cannot be told from look-alikes.
            Some(_) if self.has_names_alone() => {
                vec![Class::LookAlike, Class::Neighbour]
            }
            Some(_) => Class::ALL.into(),
            None => Vec::from_iter(self.semantic.as_ref().map(|_| Class::LookAlike)),
        };
        self.model.classes.clone().unwrap_or_else(usual)
    }

    /// Makes an entity's merged row take all the columns of each `place` comparison from one
    /// record, so that no address is pieced together from two.
    pub(crate) fn keep_addresses_together(&mut self) {
        for place in
            self.comparisons.iter().filter(|comparison| comparison.preset == Some(Preset::Place))
        {
            self.merge.keep_address_together(&place.columns);
        }
    }

    /// Returns whether the comparisons were imported from Splink. Such a model must see every
    /// record uncleaned.
    pub(crate) fn is_imported(&self) -> bool {
        self.comparisons.iter().any(|comparison| !comparison.conditions.is_empty())
    }

    /// Lists the columns that the comparisons read, each once.
    pub(crate) fn compared_columns(&self) -> Vec<String> {
        let columns = self.comparisons.iter().flat_map(Comparison::read_columns);
        columns.collect::<IndexSet<_>>().into_iter().map(String::from).collect()
    }

    /// Returns whether any blocking rule or comparison reads embeddings.
    pub(crate) fn uses_embeddings(&self) -> bool {
        self.blocking.iter().any(|rule| matches!(rule, Rule::Semantic(_)))
            || self.comparisons.iter().any(|comparison| comparison.preset == Some(Preset::Semantic))
    }

    /// Returns the columns that hold the organisation's names, if the records are compared as
    /// organisations.
    pub(crate) fn organisation_columns(&self) -> Option<&[String]> {
        self.organisation_names().map(|comparison| &comparison.columns[..])
    }

    pub(crate) fn level(&self) -> EntityLevel {
        self.model.level.unwrap_or(EntityLevel::Organisation)
    }

    pub(crate) fn organisation_names(&self) -> Option<&Comparison> {
        self.comparisons_with(Preset::OrganisationName).next()
    }

    pub(crate) fn comparisons_with(&self, preset: Preset) -> impl Iterator<Item = &Comparison> {
        self.comparisons.iter().filter(move |comparison| comparison.preset == Some(preset))
    }

    /// Returns the name model that scores organisations' names. There is none if no such names are
    /// compared, or if the config is of a saved model that was trained without one.
    pub(crate) fn name_model(&self) -> Option<&Arc<NameModel>> {
        self.organisation_names().and(self.model.name_model.as_ref()).map(NameModelChoice::model)
    }

    /// Returns the trees that score a register's name in a query.
    pub(crate) fn mention_trees(&self) -> &[Tree] {
        NameModel::mention_trees_of(self.name_model().map(Arc::as_ref))
    }

    /// Returns the trees that score a query as another name for a register's entry, if the name
    /// model has any.
    pub(crate) fn other_name_trees(&self) -> &[Tree] {
        self.name_model().map_or(&[], |model| &model.other_name_trees)
    }

    /// Returns the name model's set of priors that suits this config's comparisons and level.
    pub(crate) fn learned_priors(&self) -> Option<&LearnedPriors> {
        let model = self.name_model()?;
        Some(match self.level() {
            _ if self.has_names_alone() => &model.names_alone,
            EntityLevel::Site => &model.site,
            EntityLevel::Organisation | EntityLevel::Group => &model.organisation,
        })
    }

    /// Returns true if no comparison has the preset `place` or `contact`.
    fn has_names_alone(&self) -> bool {
        let mut presets = self.comparisons.iter().map(|comparison| comparison.preset);
        !presets.any(|preset| matches!(preset, Some(Preset::Place | Preset::Contact)))
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Returns whether two names mean one column. Case is ignored and a dot equals an underscore, so
/// `Address.Locality` is `address_locality`.
pub(crate) fn same_column(a: &str, b: &str) -> bool {
    let plain = |name| {
        str::chars(name).flat_map(char::to_lowercase).map(|c| if c == '.' { '_' } else { c })
    };
    let may_be = a.len() == b.len() || !a.is_ascii() || !b.is_ascii();
    may_be && (a == b || plain(a).eq(plain(b)))
}

/// The config's `format_version`. Only a version that this release knows can be read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(FORMAT_VERSION)
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            FORMAT_VERSION => Ok(Self(version)),
            _ => {
                Err(format!("format_version {version} is unknown to this release; upgrade onefold"))
            }
        }
    }
}

/// The `[output]` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OutputOptions {
    /// The match weight from which a pair is listed in `pairs.parquet`.
    pub pairs_floor: f64,
    /// A second format to write the tables in. They are always written as Parquet too.
    pub format: OutputFormat,
    /// Whether the entities' columns are nested again as the input's were.
    pub nested: bool,
    /// Whether `report.html` leaves out all values and ids of records.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hide_values: bool,
    /// Whether `lineage.parquet` says which record gave each merged value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lineage: bool,
    /// Whether `members.parquet` lists every record with its entity.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub members: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OutputFormat {
    Parquet,
    Csv,
    Jsonl,
    Xlsx,
}

impl OutputFormat {
    pub const ALL: [Self; 4] = [Self::Parquet, Self::Csv, Self::Jsonl, Self::Xlsx];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
            Self::Xlsx => "xlsx",
        }
    }
}

impl Default for OutputOptions {
    fn default() -> Self {
        Self {
            pairs_floor: -10.0,
            format: OutputFormat::Parquet,
            nested: false,
            hide_values: false,
            lineage: false,
            members: false,
        }
    }
}
