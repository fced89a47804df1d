//! The trained model, and its saved form in `model.json`.
//!
//! People may edit that file or bring one from another release, so reading it checks every number.

use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Correction;
use super::mixture::MOST_CLASSES;
use super::parameters::{Parameters, PerClass};
use crate::config::Config;
use crate::io::table::write::Staging;
use crate::score::compare::Comparers;
use crate::{Error, Result};

/// A model has version 2 only if it has a `correction`, which is all that version 1 lacks.
const FORMAT_VERSIONS: [u64; 2] = [1, 2];
const UNRELATED: &str = "unrelated";

/// A config with its trained prior, m and u. It holds no record's values.
///
/// ```
/// # use onefold::{Input, Job, Model};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// let trained = Job::dedupe([Input::path(firms)]).run()?;
/// let saved = trained.model().to_json();
///
/// let again = Job::dedupe([Input::path(firms)]).model(Model::from_json(&saved)?).run()?;
/// assert_eq!(again.summary().clusters, trained.summary().clusters);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    format_version: u64,
    /// The probability that two random records match.
    prior: f64,
    /// The kinds of non-match that the model tells apart, by name.
    classes: IndexMap<String, SavedClass>,
    comparisons: Vec<SavedComparison>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    correction: Option<Correction>,
    config: Config,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedClass {
    /// This class's share of all non-matching pairs.
    share: f64,
    /// Whether the class's pairs agree only by chance, so that sharing a rare value is unlikely.
    by_chance: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedComparison {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    usual_frequency: Option<f64>,
    pub levels: Vec<SavedLevel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLevel {
    pub name: String,
    pub m: f64,
    pub u: f64,
    /// The level's probability in each class of non-match, if there are several. `u` is then their
    /// mean, weighted by the classes' shares.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    u_by_class: IndexMap<String, f64>,
    /// The bits that people's decisions add to this level's weight. Only a model of version 1 can
    /// have them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correction: Option<f64>,
}

impl SavedLevel {
    pub fn new(name: String, m: f64, u: f64) -> Self {
        Self { name, m, u, u_by_class: IndexMap::new(), correction: None }
    }

    pub fn weight(&self) -> f64 {
        (self.m / self.u).log2() + self.correction.unwrap_or(0.0)
    }
}

impl Model {
    /// Reads a `model.json`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let text = std::fs::read_to_string(&path).map_err(|error| Error::config(error).mend(MEND));
        text.and_then(|text| Self::from_json(&text)).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Parses the text of a `model.json`.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }
        if text.contains("\"sql_condition\"") && !text.contains("\"format_version\"") {
            return Err(Error::config("this is a Splink model")
                .mend("convert it with `onefold import-splink`"));
        }
        let malformed = |error| Error::config(format!("not a onefold model: {error}")).mend(MEND);
        let Versioned { format_version } = serde_json::from_str(text).map_err(malformed)?;
        if !FORMAT_VERSIONS.contains(&format_version) {
            let error = Error::config(format!(
                "format_version {format_version} is unknown to this release"
            ));
            return Err(error.mend("upgrade onefold"));
        }
        let model: Self = serde_json::from_str(text).map_err(malformed)?;
        model.check().map(|()| model)
    }

    /// Returns the model as the text of a `model.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model holds only what JSON can") + "\n"
    }

    /// Writes the model to a JSON file. The file is written whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Staging::write_alone(path.as_ref(), |file| file.write_all(self.to_json().as_bytes()))
    }

    /// The config that the model was trained with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Replaces the model's config. The new one must not differ in anything that training reads.
    pub(crate) fn with_config(self, config: &Config) -> Self {
        Self { config: config.clone(), ..self }
    }

    /// Replaces what answers have taught the model.
    pub(crate) fn with_correction(self, correction: Option<Correction>) -> Self {
        Self {
            format_version: FORMAT_VERSIONS[usize::from(correction.is_some())],
            correction,
            ..self
        }
    }

    /// Returns the model as a store takes it, whose own answers then add to its correction.
    pub(crate) fn handed_on(self) -> Self {
        Self { correction: self.correction.as_ref().map(Correction::handed_on), ..self }
    }

    /// Whether this model is the `given` one, but for its config and what it has learned since.
    pub(crate) fn grew_from(&self, given: &Self) -> bool {
        let inherited = |model: Self| model.correction.and_then(|correction| correction.inherited);
        let trained = |model: &Self| model.clone().with_correction(None).with_config(&self.config);
        trained(given) == trained(self)
            && (given.correction == self.correction
                || inherited(given.clone().handed_on()) == inherited(self.clone()))
    }

    pub(crate) fn correction(&self) -> Option<&Correction> {
        self.correction.as_ref()
    }

    /// Makes a model that has only matches and one class of non-match, from each comparison's
    /// levels.
    pub(crate) fn plain(config: Config, prior: f64, levels: Vec<Vec<SavedLevel>>) -> Result<Self> {
        let named =
            config.comparisons.iter().map(|comparison| comparison.name().to_owned()).zip(levels);
        let comparisons = named
            .map(|(name, levels)| SavedComparison { name, usual_frequency: None, levels })
            .collect();
        let classes =
            IndexMap::from([(UNRELATED.into(), SavedClass { share: 1.0, by_chance: true })]);
        let model = Self {
            format_version: FORMAT_VERSIONS[0],
            prior,
            classes,
            comparisons,
            correction: None,
            config,
        };
        model.check().map(|()| model)
    }

    pub(crate) fn prior(&self) -> f64 {
        self.prior
    }

    pub(crate) fn comparisons(&self) -> &[SavedComparison] {
        &self.comparisons
    }

    /// Makes a model from trained parameters. `classes` names the classes that lie between the
    /// first, which is the matches, and the last, which is the unrelated pairs.
    pub(super) fn new(
        config: &Config,
        classes: &[&str],
        parameters: &Parameters,
        comparers: &Comparers,
    ) -> Self {
        let names = || classes.iter().chain([&UNRELATED]).map(|&name| name.to_owned());
        let non_matches: f64 = parameters.shares[1..].iter().sum();
        let shares = || parameters.shares[1..].iter().map(|share| share / non_matches);
        let level = |(name, level): (String, &PerClass)| SavedLevel {
            name,
            m: level[0],
            u: shares().zip(&level[1..]).map(|(share, u)| share * u).sum(),
            u_by_class: names()
                .zip(level[1..].iter().copied())
                .filter(|_| !classes.is_empty())
                .collect(),
            correction: None,
        };
        let trained = comparers
            .levels()
            .into_iter()
            .zip(&parameters.levels)
            .zip(comparers.usual_frequencies());
        let comparisons =
            config.comparisons.iter().zip(trained).map(|(comparison, ((names, levels), usual))| {
                let levels = names.into_iter().zip(levels).map(level).collect();
                SavedComparison { name: comparison.name().into(), usual_frequency: usual, levels }
            });
        let saved = shares()
            .zip(&parameters.by_chance[1..])
            .map(|(share, &by_chance)| SavedClass { share, by_chance });
        Self {
            format_version: FORMAT_VERSIONS[0],
            correction: None,
            prior: parameters.shares[0],
            classes: names().zip(saved).collect(),
            comparisons: comparisons.collect(),
            config: config.clone(),
        }
    }

    pub(super) fn parameters(&self) -> Parameters {
        let classes = || self.classes.values();
        let level = |level: &SavedLevel| {
            let u = self
                .classes
                .keys()
                .map(|class| level.u_by_class.get(class).copied().unwrap_or(level.u));
            [level.m * level.correction.map_or(1.0, f64::exp2)].into_iter().chain(u).collect()
        };
        Parameters {
            shares: [self.prior]
                .into_iter()
                .chain(classes().map(|c| c.share * (1.0 - self.prior)))
                .collect(),
            by_chance: [false].into_iter().chain(classes().map(|class| class.by_chance)).collect(),
            levels: self.comparisons.iter().map(|c| c.levels.iter().map(level).collect()).collect(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.config.check()?;
        let is_probability = |p: f64| p > 0.0 && p <= 1.0;
        let flaw = |what: String| Err(Error::config(what).mend(MEND));
        if !(is_probability(self.prior) && self.prior < 1.0) {
            return flaw("`prior` is not between 0 and 1".into());
        }
        if self.classes.is_empty()
            || !self.classes.values().all(|class| is_probability(class.share))
        {
            return flaw("`classes` need shares between 0 and 1".into());
        }
        if self.correction.as_ref().is_some_and(|correction| !correction.is_finite()) {
            return flaw("`correction` has a number that is out of all range".into());
        }
        if self.classes.len() >= MOST_CLASSES {
            return flaw(format!("there are more than {} `classes`", MOST_CLASSES - 1));
        }
        for (comparison, levels) in self.comparisons.iter().zip(self.parameters().levels) {
            for (saved, level) in comparison.levels.iter().zip(levels) {
                let place = format!("{}.{}", comparison.name, saved.name);
                let mixture: f64 =
                    self.classes.values().zip(&level[1..]).map(|(class, u)| class.share * u).sum();
                // The u that Splink assumes for a level that it has not trained can be above 1.
                let is_sound = |p: f64| is_probability(p) || p > 1.0 && self.config.is_imported();
                let given =
                    level[1..].iter().copied().chain([saved.m]).chain(comparison.usual_frequency);
                if !(given.into_iter().all(is_sound) && level[0].is_normal()) {
                    return flaw(format!(
                        "`{place}` has a probability that is not between 0 and 1"
                    ));
                } else if (mixture / saved.u - 1.0).abs() > 1e-6 {
                    return flaw(format!(
                        "the `u` of `{place}` is not the mixture of its `u_by_class`"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Checks that the comparers have the levels that the model was trained on, and gives them the
    /// usual value frequencies that the model saved.
    pub(super) fn prepare(&self, comparers: &mut Comparers) -> Result<()> {
        let saved = self
            .comparisons
            .iter()
            .map(|c| c.levels.iter().map(|level| level.name.clone()).collect());
        if saved.collect::<Vec<Vec<String>>>() != comparers.levels() {
            return Err(Error::config("the model's levels are not those of its config").mend(MEND));
        }
        comparers.set_usual_frequencies(self.comparisons.iter().map(|c| c.usual_frequency));
        Ok(())
    }
}

const MEND: &str = "give the model.json of an earlier run; to change m or u, pin them in a config";
