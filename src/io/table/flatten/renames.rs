//! Applies `[input.rename]` to each source.
//!
//! A config's entries go by the source's name, and a name that no source has is an error. A model's
//! entries were written for the run that trained it, where the same file may have had another name.
//! So they also apply to any source whose columns they fit.

use indexmap::IndexMap;

use super::Flat;
use crate::config::{InputOptions, RenamesBySource, same_column};
use crate::{Error, Result};

type Names = IndexMap<String, String>;

pub(crate) struct Renames<'a> {
    options: &'a InputOptions,
    sources: Vec<&'a str>,
}

impl<'a> Renames<'a> {
    pub fn new(
        options: &'a InputOptions,
        sources: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let renames = Self { options, sources: sources.into_iter().collect() };
        let unknown = renames.unclaimed().next().filter(|_| !options.is_from_model);
        match unknown {
            Some((unknown, _)) => {
                let error = Error::config(format!("no source is called `{unknown}`"));
                Err(error.at("[input.rename]").suggest(unknown, renames.sources.iter().copied()))
            }
            None => Ok(renames),
        }
    }

    fn unclaimed(&self) -> impl Iterator<Item = (&'a String, &'a Names)> {
        self.options.rename.iter().filter(|(name, _)| !self.sources.contains(&name.as_str()))
    }

    /// Renames a source's columns, and notes which entry was used.
    ///
    /// For a store's batch, `remembered` has the renamings of earlier batches. Their columns may be
    /// absent, because the source may have taken the new name itself, or left the column out this
    /// time.
    pub fn apply(
        &self,
        source: &str,
        part: &mut Flat,
        remembered: Option<&RenamesBySource>,
    ) -> Result<()> {
        let entry = self
            .options
            .rename
            .get(source)
            .map_or_else(|| self.fitting(part), |entry| Ok(Some(entry)))?;
        let Some(entry) = entry else { return Ok(()) };
        let mut needed = entry.clone();
        if remembered.is_some() || self.options.is_from_model {
            let earlier = remembered.and_then(|renames| renames.get(source));
            let may_be_absent = |old: &str, new: &str| {
                part.position(new).is_ok() || earlier.is_some_and(|names| names.contains_key(old))
            };
            needed.retain(|old, new| part.positions(old).is_ok() || !may_be_absent(old, new));
        }
        part.notes.renames.insert(source.into(), entry.clone());
        part.rename(&needed)
    }

    fn fitting(&self, part: &Flat) -> Result<Option<&'a Names>> {
        let has = |name: &String| part.positions(name).is_ok();
        let fits = |names: &Names| {
            let is_free = |new: &String| !has(new) || names.keys().any(|old| same_column(old, new));
            names.keys().all(has) && names.values().all(is_free)
        };
        let fitting: Vec<_> =
            self.unclaimed().filter(|(_, names)| !names.is_empty() && fits(names)).collect();
        match fitting.iter().find(|(_, names)| *names != fitting[0].1) {
            Some((other, _)) => {
                let first = fitting[0].0;
                let error = Error::call(format!(
                    "the model's renamings for `{first}` and `{other}` both fit it"
                ));
                Err(error.mend(format!("choose one, as in --source {first}")))
            }
            None => Ok(fitting.first().map(|&(_, names)| names)),
        }
    }
}
