//! The builder with which a caller describes a dedupe or a link, and the code that turns its
//! options into a complete config. The `run` module carries the job out.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::progress::{Listener, Progress};
use super::{changed_headers, sparing_weight};
use crate::config::Config;
use crate::io::table::{Input, Table};
use crate::prepare::field::read_aliases;
use crate::prepare::infer;
use crate::score::model::Model;
use crate::{Error, Judge, Result};

/// A dedupe or a link. Describe it with the builder's methods, and start it with [`Job::run`].
///
/// ```
/// use onefold::polars::df;
/// use onefold::{Input, Job};
///
/// let payees = df!("name" => ["ALDERNEY VALVES LTD", "Orr Tapley & Sons"])?;
/// let suppliers = df!("name" => ["Alderney Valves Limited", "Brook Dental Care"])?;
/// let outcome = Job::link(Input::frame(payees).named("paid"), Input::frame(suppliers))
///     .one_to_one(true)
///     .set("cluster.review_threshold", 0.2)
///     .run()?;
/// assert_eq!(outcome.summary().clusters, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Job {
    pub(crate) inputs: Vec<Input>,
    pub(crate) is_link: bool,
    pub(crate) one_to_one: bool,
    pub(crate) model: Option<Model>,
    pub(crate) keep_pairs: bool,
    pub(crate) is_strict: bool,
    /// Whether the caller will ask for the ranking, which only a run with a weight has.
    pub(crate) needs_weight: bool,
    /// The command line that started the job, for the report. It is `None` for a library call.
    pub(crate) command: Option<String>,
    /// The folder of an earlier run to carry on from, as set by [`Job::after`].
    pub(crate) earlier: Option<PathBuf>,
    pub(crate) decisions: Option<Input>,
    pub(crate) judge: Option<Judge>,
    pub(crate) listener: Listener,
    pub(crate) config: Option<Config>,
    semantic: bool,
    settings: Vec<(String, Result<toml::Value, toml::ser::Error>)>,
    threads: usize,
}

impl Job {
    /// Finds duplicates within and across the inputs.
    pub fn dedupe(inputs: impl IntoIterator<Item = Input>) -> Self {
        Self {
            inputs: inputs.into_iter().collect(),
            is_link: false,
            one_to_one: false,
            model: None,
            keep_pairs: false,
            is_strict: false,
            needs_weight: false,
            command: None,
            earlier: None,
            decisions: None,
            judge: None,
            listener: Box::new(|_| {}),
            config: None,
            semantic: false,
            settings: Vec::new(),
            threads: 0,
        }
    }

    /// Compares each input's records with the other's only.
    pub fn link(left: Input, right: Input) -> Self {
        Self { is_link: true, ..Self::dedupe([left, right]) }
    }

    /// Gives each record at most one partner. This is for a link between two inputs that each have
    /// no duplicates.
    pub fn one_to_one(self, one_to_one: bool) -> Self {
        Self { one_to_one, ..self }
    }

    /// Uses a config. Comparisons and blocking rules are inferred if it has none.
    pub fn config(self, config: Config) -> Self {
        Self { config: Some(config), ..self }
    }

    /// Uses a trained model and the config that it holds, so that nothing is trained.
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Sets one key of the config, whether the config was given, inferred or taken from a model.
    /// Examples are `set("input.id", ["ref"])` and `set("cluster.threshold", 0.9)`.
    pub fn set(mut self, key: &str, value: impl serde::Serialize) -> Self {
        self.settings.push((key.to_owned(), toml::Value::try_from(value)));
        self
    }

    /// Matches by meaning too, as an empty `[semantic]` section in the config would. Unless the
    /// input has its own vectors, this needs the crate's `semantic` feature.
    pub fn semantic(self, semantic: bool) -> Self {
        Self { semantic, ..self }
    }

    /// Keeps the scored pairs, for [`Outcome::pairs`](crate::Outcome::pairs).
    pub fn keep_pairs(self, keep_pairs: bool) -> Self {
        Self { keep_pairs, ..self }
    }

    /// Makes the run fail with an [`Input`](crate::ErrorKind::Input) error if its verdict is
    /// [`Poor`](crate::Verdict::Poor). A sync that fails in this way leaves its store unchanged.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Carries on from the run in `folder`, if there is one. The job obeys the `decisions.csv`
    /// and the `judge.csv` there, and reuses that run's scores if only the config's `[cluster]` section has changed.
    pub fn after(self, folder: impl Into<PathBuf>) -> Self {
        Self { earlier: Some(folder.into()), ..self }
    }

    /// Obeys the decisions in a file, in place of any that [`Job::after`] would find.
    pub fn decisions(self, file: impl Into<PathBuf>) -> Self {
        self.decisions_in(Input::path(file))
    }

    /// Obeys the decisions in any input, such as the table from
    /// [`Outcome::review_queue`](crate::Outcome::review_queue) with its labels filled in.
    pub fn decisions_in(self, input: Input) -> Self {
        Self { decisions: Some(input), ..self }
    }

    /// Has a language model answer the doubtful pairs, whose compared values are sent to it. Its
    /// answers are kept in the folder given to [`Job::after`], or in a sync's store.
    pub fn judge(self, judge: Judge) -> Self {
        Self { judge: Some(judge), ..self }
    }

    /// Limits the threads. Zero, the default, means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `listener`, from any thread, as each stage starts and advances. If the listener
    /// panics, the run stops there and changes nothing.
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Reads the inputs and gives the config that [`Job::run`] would use.
    pub fn resolve_config(&self) -> Result<Config> {
        self.pool()?.install(|| self.load()).map(|(_, config)| config)
    }

    pub(crate) fn pool(&self) -> Result<Arc<rayon::ThreadPool>> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map(Arc::new)
            .map_err(Error::internal)
    }

    /// Reads the inputs into one table, and completes the config by inferring what it leaves out.
    pub(super) fn load(&self) -> Result<(Table, Config)> {
        let mut config = self.config_with_aliases(Config::default())?;
        if self.model.is_none() {
            crate::score::compare::choose_name_model(&mut config)?;
        }
        let align = |columns: &[Vec<&str>], tables: &dyn Fn() -> _| {
            sparing_weight(infer::align(&config, None, columns, tables)?, &config, tables)
        };
        let headers = |layouts: &[Table]| changed_headers(&config, layouts);
        let mut table =
            Table::load_aligned(&self.inputs, &config.input, Some(&headers), Some(&align))?;
        config.rules.check_sources(table.sources.iter().map(|source| source.name.as_str()))?;
        table.files.extend(config.rules.aliases.clone());
        config.input.adopt(&table.notes.renames, &Default::default());
        config.keep_alignment(&table.notes.aligned);
        infer::derive(&mut config, &mut table)?;
        let complete = if self.is_link { infer::complete_for_link } else { infer::complete };
        let config = complete(config, &table)?;
        infer::require_names(&config, &table)?;
        Ok((table, config))
    }

    /// Returns the config as [`Self::config_or`] does, with its file of aliases read. If the job
    /// names no such file, the aliases that `fallback` has are kept, and their file is not needed.
    pub(crate) fn config_with_aliases(&self, fallback: Config) -> Result<Config> {
        let is_named = self.config_or(Config::default())?.rules.aliases.is_some();
        let kept = fallback.rules.alias_list.clone().filter(|_| !is_named);
        let mut config = self.config_or(fallback)?;
        let list_of = |file| kept.map_or_else(|| read_aliases(file), Ok);
        config.rules.alias_list = config.rules.aliases.as_deref().map(list_of).transpose()?;
        Ok(config)
    }

    /// Returns the job's config with the changes from [`Job::set`] applied, and nothing inferred
    /// yet. `fallback` supplies what the job's config leaves out, or all of it if the job has
    /// neither a config nor a model.
    pub(crate) fn config_or(&self, fallback: Config) -> Result<Config> {
        let mut config = match (&self.model, &self.config) {
            (Some(_), Some(_)) => {
                let error =
                    Error::call("a model holds its own config, so another cannot be used with it");
                return Err(error.mend("give the config to train anew, or the model alone"));
            }
            (Some(model), None) => {
                let mut config = model.config().clone();
                config.output.hide_values |= fallback.output.hide_values;
                config.rules.keep_unstated(&fallback.rules);
                config
            }
            (None, Some(config)) => config.clone().over(fallback),
            (None, None) => fallback,
        };
        if self.semantic && config.semantic.is_none() && self.model.is_some() {
            return Err(Error::call("this model was trained without embeddings")
                .mend("leave out --semantic, or train anew"));
        } else if self.semantic {
            config.semantic.get_or_insert_default();
        }
        for (key, value) in &self.settings {
            let set =
                value.as_ref().map_err(Error::config).and_then(|value| config.with(key, value));
            config = set.map_err(|error| error.at(format!("setting `{key}`")))?;
        }
        config.rules.drop_lifted();
        if self.model.as_ref().is_some_and(|model| model.config().level() != config.level()) {
            return Err(Error::call("this model was trained at another level")
                .mend("leave out --level, or train anew"));
        }
        if self.needs_weight && config.merge.weight.is_none() {
            return Err(Error::call("the ranking goes by worth, and this run has no weight")
                .mend("name the column of amounts with --weight"));
        }
        config.model.link_type.iter().try_for_each(|link_type| link_type.check(self.is_link))?;
        if self.model.is_some() {
            // These settings name the labels that the model was trained with, which this job's
            // input need not have.
            config.model.labels = None;
            config.model.label_column = None;
            config.input.is_from_model = true;
        }
        Ok(config)
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
