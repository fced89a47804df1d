//! A run, opened again from its folder.

use std::fmt;
use std::path::{Path, PathBuf};

use super::kept::Kept;
use super::run::recipes;
use crate::Result;
use crate::block::Population;
use crate::cluster::Rules;
use crate::compare::Comparers;
use crate::field::Profiles;
use crate::findings::Findings;
use crate::model::Scorer;
use crate::packed::Lists;
use crate::table::Table;

/// A run that [`Outcome::write`](crate::Outcome::write) saved, to explain, evaluate or review.
/// It needs none of the run's inputs.
pub struct SavedRun {
    pub(crate) folder: PathBuf,
    table: Table,
    profiles: Profiles,
    kept: Kept,
}

impl SavedRun {
    /// Opens the folder that a run was written into.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let (table, kept) = Kept::read(folder.as_ref())?;
        let count = kept.profile_of.iter().max().map_or(0, |&last| last as usize + 1);
        let records =
            Lists::grouped(count, table.order.iter().map(|&row| (kept.profile_of[row as usize], row)));
        let profiles = Profiles::restore(&table, recipes(&kept.manifest.config), records)?;
        Ok(Self { folder: folder.as_ref().to_owned(), table, profiles, kept })
    }

    /// The probability from which scored pairs were kept.
    pub(crate) fn floor(&self) -> f64 {
        self.kept.manifest.scores.floor
    }

    pub(crate) fn study<T>(&self, look: impl FnOnce(&Findings) -> Result<T>) -> Result<T> {
        let Self { table, profiles, kept: Kept { manifest, profile_of, entities, edges, joins }, .. } = self;
        let (config, model) = (&manifest.config, &manifest.scores.model);
        let scorer = &Scorer::new(model, Comparers::new(config, profiles))?;
        let population = &Population::new(table, profiles, manifest.is_link);
        let rules = &Rules::new(&config.cluster, profiles, manifest.constraints.clone(), manifest.one_to_one);
        look(&Findings {
            table,
            config,
            model,
            profiles,
            profile_of,
            population,
            scorer,
            rules,
            edges,
            joins,
            entities,
        })
    }
}

impl fmt::Debug for SavedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedRun").field("folder", &self.folder).finish_non_exhaustive()
    }
}
