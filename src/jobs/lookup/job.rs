//! Takes a job's input or a store, and gives it as a register: read, understood and indexed.

use super::entries::Entries;
use super::index::{Details, Index};
use super::{MatchModel, Register};
use crate::config::{Config, NameModelChoice, Preset};
use crate::io::table::Table;
use crate::jobs::pipeline::Stages;
use crate::jobs::pipeline::folder::Given;
use crate::prepare::infer;
use crate::{Error, Job, Result, Store};

/// The indexing of a register, described and then started with [`IndexJob::run`].
#[derive(Debug)]
#[must_use]
pub struct IndexJob {
    job: Job,
    store: Option<Store>,
    model: Option<MatchModel>,
}

impl Job {
    /// Takes the job's one input for a register to match queries against. Its config, settings,
    /// threads and listener apply to that and to the queries.
    pub fn index(self) -> IndexJob {
        IndexJob { job: self, store: None, model: None }
    }
}

impl IndexJob {
    /// For a job without inputs: takes a store's entities as they are now. It is only read.
    pub fn store(self, store: Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// Uses the model of an earlier match, with the config in it, and learns nothing from queries.
    pub fn model(self, model: MatchModel) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Reads the register, and builds its index.
    pub fn run(&self) -> Result<Register> {
        let Self { job, model, .. } = self;
        if job.model.is_some()
            || job.is_link
            || job.inputs.len() + usize::from(self.store.is_some()) != 1
        {
            return Err(Error::call(
                "a register is one input or one store, with no model of a dedupe",
            )
            .mend("start from Job::dedupe with that input alone, or with none and a store"));
        } else if model.is_some() && job.config.is_some() {
            let error =
                Error::call("a model holds its own config, so another cannot be used with it");
            return Err(error.mend("give the config to learn anew, or the model alone"));
        }
        let pool = job.pool()?;
        let mut stages = Stages::new(&job.listener);
        let (mut index, options) = pool.install(|| -> Result<_> {
            let (entries, config, options) = stages.run("read", || self.read())?;
            Ok((stages.run("index", || Index::new(entries, config, pool.clone()))?, options))
        })?;
        index.given = Given { config: job.config.clone(), model: model.clone() };
        // The results hold a store's records, so they are to be no more open than its file.
        index.entries.records.files.extend(self.store.as_ref().and_then(Store::file));
        let config = index.config.clone();
        let model = model.clone().map(|model| MatchModel { config, ..model });
        Ok(Register::of(index, model, options, stages.seconds))
    }

    /// The store, if it is of one.
    pub(crate) fn followed_store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    /// With the config as it was stated, whose `[input]` is for the queries too.
    fn read(&self) -> Result<(Entries, Config, Config)> {
        let stored = self.store.as_ref().map(Store::entries).transpose()?;
        let stated = self.stated(stored.as_ref().map(|store| &store.config))?;
        let entries = match stored {
            Some(store) => Entries::of_store(store)?,
            None => Entries::of_rows(Table::load_alone(&self.job.inputs[0], &stated.input)?)?,
        };
        if entries.len() == 0 {
            return Err(Error::input("the register has no entries")
                .at(&entries.source)
                .mend("give the queries first and the register second"));
        }
        let mut config =
            infer::for_register(stated.clone(), &entries.records).map_err(|error| {
                match self.model {
                    Some(_) => error
                        .at(&entries.source)
                        .mend("use a model that was learned against this register"),
                    None => error,
                }
            })?;
        Details::retain_key_rules(&mut config);
        config.model.name_model.get_or_insert(NameModelChoice::LATEST);
        Ok((entries, config, stated))
    }

    fn stated(&self, stored: Option<&Config>) -> Result<Config> {
        let mut fallback = match (&self.model, stored) {
            (Some(model), _) => model.config.clone(),
            (None, Some(stored)) => stored.clone(),
            (None, None) => Config::default(),
        };
        if self.model.is_none() {
            // How a store's batches are read says nothing of the queries.
            fallback.input = Default::default();
        }
        fallback.output.hide_values |= stored.is_some_and(|stored| stored.output.hide_values);
        fallback.semantic = None;
        fallback
            .comparisons
            .retain(|own| !matches!(own.preset, Some(Preset::Semantic | Preset::Group)));
        Details::retain_key_rules(&mut fallback);
        let mut config = self.job.config_or(fallback)?;
        config.input.is_from_model = self.model.is_some();
        if config.semantic.is_some() {
            return Err(Error::call("queries are not matched by meaning")
                .mend("leave out --semantic and [semantic], or use `onefold link`"));
        }
        config.exact = Default::default();
        Ok(config)
    }
}
