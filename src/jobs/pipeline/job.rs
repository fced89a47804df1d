//! Takes inputs and options, and gives a description of a run. Nothing is read until it starts.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::progress::{Listener, Progress, Stages};
use super::{Outcome, run};
use crate::config::Config;
use crate::io::table::{Input, Table};
use crate::prepare::infer;
use crate::resolve::merge::Totals;
use crate::score::model::Model;
use crate::{Error, Result};

/// A run, described and then started with [`Job::run`].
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
    /// The command line that asked for it, if one did.
    pub(crate) command: Option<String>,
    pub(crate) earlier: Option<PathBuf>,
    pub(crate) decisions: Option<Input>,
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
            command: None,
            earlier: None,
            decisions: None,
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

    /// For a link between inputs without duplicates: gives each record at most one partner.
    pub fn one_to_one(self, one_to_one: bool) -> Self {
        Self { one_to_one, ..self }
    }

    /// Uses a config. Comparisons and blocking rules are inferred if it has none.
    pub fn config(self, config: Config) -> Self {
        Self { config: Some(config), ..self }
    }

    /// Uses a trained model, with the config in it, and trains nothing.
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Sets one key of the config, whether that is given, inferred or a model's:
    /// `set("input.id", ["ref"])` or `set("cluster.threshold", 0.9)`.
    pub fn set(mut self, key: &str, value: impl serde::Serialize) -> Self {
        self.settings.push((key.to_owned(), toml::Value::try_from(value)));
        self
    }

    /// Matches by meaning too, as an empty `[semantic]` section in the config would. Unless the
    /// input has its own vectors, this needs the crate's `semantic` feature.
    pub fn semantic(self, semantic: bool) -> Self {
        Self { semantic, ..self }
    }

    /// Keeps the scored pairs, for [`Outcome::pairs`].
    pub fn keep_pairs(self, keep_pairs: bool) -> Self {
        Self { keep_pairs, ..self }
    }

    /// Fails, as [`Input`](crate::ErrorKind::Input), if the verdict is
    /// [`Poor`](crate::Verdict::Poor). A sync then changes nothing.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Carries on from any run in a folder: obeys the `decisions.csv` there, and takes over that
    /// run's scores if only the `[cluster]` section has changed.
    pub fn after(self, folder: impl Into<PathBuf>) -> Self {
        Self { earlier: Some(folder.into()), ..self }
    }

    /// Obeys the decisions in a file, in place of any that [`Job::after`] would find.
    pub fn decisions(self, file: impl Into<PathBuf>) -> Self {
        self.decisions_in(Input::path(file))
    }

    /// The same, from any input, such as [`Outcome::review_queue`] with its labels filled in.
    pub fn decisions_in(self, input: Input) -> Self {
        Self { decisions: Some(input), ..self }
    }

    /// Limits the threads. Zero, the default, means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `listener`, from any thread, as each stage starts and advances. If it unwinds, the run
    /// stops there and changes nothing.
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Reads the inputs and gives the config that [`Job::run`] would use.
    pub fn resolve_config(&self) -> Result<Config> {
        self.pool()?.install(|| self.load()).map(|(_, config)| config)
    }

    /// Runs every stage. Nothing is written until [`Outcome::write`].
    pub fn run(&self) -> Result<Outcome> {
        if self.one_to_one && !self.is_link {
            return Err(Error::call("one-to-one matching needs two sources").mend("use a link"));
        }
        let pool = self.pool()?;
        let results = pool.install(|| run::run(self))?;
        Ok(Outcome::new(self, results, pool))
    }

    /// The same for a table with its complete config and its totals, in place of the job's own.
    pub(crate) fn run_on(&self, table: Table, config: Config, totals: Totals) -> Result<Outcome> {
        let pool = self.pool()?;
        let stages = Stages::new(&self.listener);
        let results = pool.install(|| run::run_loaded(self, table, config, totals, stages))?;
        Ok(Outcome::new(self, results, pool))
    }

    pub(crate) fn pool(&self) -> Result<Arc<rayon::ThreadPool>> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map(Arc::new)
            .map_err(Error::internal)
    }

    pub(super) fn load(&self) -> Result<(Table, Config)> {
        let mut config = self.config_or(Config::default())?;
        let align = |columns: &[Vec<&str>], tables: &dyn Fn() -> _| {
            infer::align(&config, None, columns, tables)
        };
        let table = Table::load_aligned(&self.inputs, &config.input, Some(&align))?;
        config.input.adopt(&table.notes.renames, &Default::default());
        config.keep_alignment(&table.notes.aligned);
        let complete = if self.is_link { infer::complete_for_link } else { infer::complete };
        let config = complete(config, &table)?;
        infer::require_names(&config, &table)?;
        Ok((table, config))
    }

    /// The job's own config over another, with its settings made and nothing inferred.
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
        if self.model.as_ref().is_some_and(|model| model.config().level() != config.level()) {
            return Err(Error::call("this model was trained at another level")
                .mend("leave out --level, or train anew"));
        }
        config.model.link_type.iter().try_for_each(|link_type| link_type.check(self.is_link))?;
        if self.model.is_some() {
            // These named the labels of the run that trained it.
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
