//! Builds a [`Register`]: reads its entries, infers what the config leaves out, and indexes them.

use super::entries::Entries;
use super::index::{Details, Index};
use super::{EntrySource, MatchModel, Register};
use crate::config::{Config, NameModelChoice, Preset};
use crate::io::table::Table;
use crate::jobs::pipeline::Stages;
use crate::jobs::pipeline::folder::Given;
use crate::prepare::infer;
use crate::{Error, Job, Result};

/// A job that indexes a register. Set its options, and then start it with [`IndexJob::run`].
#[derive(Debug)]
#[must_use]
pub struct IndexJob {
    job: Job,
    source: Option<Box<dyn EntrySource>>,
    model: Option<MatchModel>,
}

impl Job {
    /// Turns this job into one that indexes its single input as a register to match queries
    /// against. The job's config, settings, threads and listener apply to both the register and the
    /// queries.
    pub fn index(self) -> IndexJob {
        IndexJob { job: self, source: None, model: None }
    }
}

impl IndexJob {
    /// Takes the register's entries from a source such as a store, for a job that has no inputs.
    pub(crate) fn source(self, source: impl EntrySource + 'static) -> Self {
        Self { source: Some(Box::new(source)), ..self }
    }

    /// Uses the model of an earlier match, and the config inside it. Nothing is then learned from
    /// the queries.
    pub fn model(self, model: MatchModel) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Reads the register, and builds its index.
    pub fn run(&self) -> Result<Register> {
        let Self { job, model, .. } = self;
        if job.model.is_some()
            || job.is_link
            || job.inputs.len() + usize::from(self.source.is_some()) != 1
        {
            return Err(Error::call(
                "a register is one input or one store, with no model of a dedupe",
            )
            .mend("start from Job::dedupe with that input alone, or with none and a store"));
        } else if model.is_some() && job.config.is_some() {
            let error =
                Error::call("a model holds its own config, so another cannot be used with it");
            return Err(error.mend("give the config to learn anew, or the model alone"));
        } else if job.judge.is_some() {
            return Err(Error::call("indexing a register has no pairs for a judge")
                .mend("give the judge to the job that Register::match_all returns"));
        }
        let pool = job.pool()?;
        let mut stages = Stages::new(&job.listener);
        let (mut index, options) = pool.install(|| -> Result<_> {
            let (entries, config, options) = stages.run("read", || self.read())?;
            Ok((stages.run("index", || Index::new(entries, config, pool.clone()))?, options))
        })?;
        index.given = Given { config: job.config.clone(), model: model.clone() };
        let config = index.config.clone();
        let model = model.clone().map(|model| MatchModel { config, ..model });
        Ok(Register::of(index, model, options, stages.seconds))
    }

    /// Returns a number that changes whenever the entries in the job's source do. Returns `None`
    /// for a register that is read from an input, which is not watched for changes.
    pub(crate) fn edition(&self) -> Result<Option<u64>> {
        self.source.as_ref().map(|source| source.edition()).transpose()
    }

    /// Reads the entries. Returns them with the completed config, and then with the config as the
    /// user stated it, whose `[input]` section also applies to the queries.
    fn read(&self) -> Result<(Entries, Config, Config)> {
        let stored = self.source.as_ref().map(|source| source.read_entries()).transpose()?;
        let mut stated = self.stated_config(stored.as_ref().map(|stored| &stored.config))?;
        let mut entries = match stored {
            Some(stored) => Entries::of_source(stored)?,
            None => Entries::of_rows(Table::load_alone(&self.job.inputs[0], &stated.input)?)?,
        };
        if entries.len() == 0 {
            return Err(Error::input("the register has no entries")
                .at(&entries.source)
                .mend("give the queries first and the register second"));
        }
        // A match never joins two entries, so the rule holds for the register without more ado.
        if let Some(other) = stated.rules.distinct.drain(..).find(|name| *name != entries.source) {
            return Err(Error::call(format!(
                "in a match only the register, `{}`, can be distinct, and not `{other}`",
                entries.source
            ))
            .mend("leave out --distinct, or use `onefold link --one-to-one`"));
        }
        // The user's `subject` may name a column of the queries, which the register lacks.
        let mut config = stated.clone();
        entries.records.derive(&config.derived);
        config.input.subject.take_if(|subject| entries.records.column(subject).is_err());
        let derived = infer::derive(&mut config, &mut entries.records);
        let mut config = derived
            .and_then(|()| infer::for_register(config, &entries.records))
            .map_err(|error| match self.model {
                Some(_) => error
                    .at(&entries.source)
                    .mend("use a model that was learned against this register"),
                None => error,
            })?;
        Details::retain_key_rules(&mut config);
        config.model.name_model.get_or_insert(NameModelChoice::LATEST);
        Ok((entries, config, stated))
    }

    /// Returns the config before inference. Unless the job has a config, it comes from the model,
    /// or else from the store, without the parts that matching queries cannot use.
    fn stated_config(&self, stored: Option<&Config>) -> Result<Config> {
        let mut fallback = match (&self.model, stored) {
            (Some(model), _) => model.config.clone(),
            (None, Some(stored)) => stored.clone(),
            (None, None) => Config::default(),
        };
        if self.model.is_none() {
            // A store's `[input]` section describes its batches, and so must not be applied to the
            // queries.
            fallback.input = Default::default();
        }
        fallback.output.hide_values |= stored.is_some_and(|stored| stored.output.hide_values);
        fallback.semantic = None;
        // A store has summed its weight before its entities become entries.
        fallback.merge.weight = None;
        fallback.comparisons.retain(|comparison| {
            !matches!(comparison.preset, Some(Preset::Semantic | Preset::Group))
        });
        Details::retain_key_rules(&mut fallback);
        // A store's entities obey its distinct sources already.
        fallback.rules.distinct.clear();
        let mut config = self.job.config_with_aliases(fallback)?;
        config.input.is_from_model = self.model.is_some();
        if config.semantic.is_some() {
            return Err(Error::call("queries are not matched by meaning")
                .mend("leave out --semantic and [semantic], or use `onefold link`"));
        } else if config.merge.weight.is_some() {
            return Err(Error::call("a match merges no records, so it has no weight to sum")
                .mend("leave out --weight and merge.weight, or use `onefold link`"));
        } else if config.output.members {
            return Err(Error::call("a match has no table of members").mend(
                "leave out output.members; the table `matched` has each query with its entry",
            ));
        }
        config.exact = Default::default();
        Ok(config)
    }
}
