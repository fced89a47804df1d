//! Opens only the clusters of a few records from a saved run, so that explaining one pair of a
//! large run is quick.
//!
//! Cleaning the records is most of the work of opening a run, and an excerpt cleans only its few.
//! It uses the saved value frequencies of the whole run, so every pair has the weight that it had
//! there.

use std::path::Path;

use super::run_data::{RunData, read_frequencies};
use super::{OpenedFolder, RunKind, SavedRun};
use crate::Result;
use crate::base::ids::{EntityId, Id, ProfileId, RecordId};
use crate::io::table::{Directory, Table};
use crate::prepare::field::date_orders;
use crate::resolve::cluster::Entities;
use crate::score::matcher::{DerivedBy, MatchPlan};
use crate::score::model::Edge;

/// How much of a run was opened.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// Only some clusters were opened, so the run's blocking cannot be repeated.
    Excerpt,
}

impl SavedRun {
    /// Opens as much of a run as is needed to explain the records with the given `ids`. The whole
    /// run is opened if it has fewer than `fewest` records, or if an excerpt could not score pairs
    /// as the run did.
    pub(crate) fn open_around(
        folder: &Path,
        ids: &[&str],
        fewest: usize,
    ) -> Result<(Self, Extent)> {
        let origin = OpenedFolder::at(folder, RunKind::Clusters);
        let (table, data) = RunData::read(folder)?;
        let manifest = &data.manifest;
        let is_possible =
            manifest.derived_by == DerivedBy::this_release() && manifest.config.semantic.is_none();
        let frequencies = (table.len() >= fewest && is_possible).then(|| read_frequencies(folder));
        let Some(frequencies) = frequencies.flatten() else {
            return Ok((Self::restore(origin, table, data)?, Extent::Whole));
        };

        let directory = Directory::for_ids(&table, ids)?;
        let named: Vec<RecordId> =
            ids.iter().map(|id| directory.find(None, id)).collect::<Result<_>>()?;
        let rows = data.rows_around(&named, &table);
        let mut excerpt = table.excerpt(&rows)?;
        excerpt.date_orders =
            date_orders(&table, MatchPlan::new(manifest.config.clone()).recipes())?;
        let data =
            RunData { frequencies: Some(frequencies), ..data.excerpt(&rows, &excerpt.order) };
        Ok((Self::restore(origin, excerpt, data)?, Extent::Excerpt))
    }
}

impl RunData {
    /// Returns, in ascending order, the rows in the clusters of the `named` records, and every row
    /// that is equal to one of those after cleaning.
    fn rows_around(&self, named: &[RecordId], table: &Table) -> Vec<RecordId> {
        let members = named.iter().flat_map(|&row| &self.entities.rows[self.entities.of_row[row]]);
        let profiles = Renumbering::of(members.map(|&row| self.profile_of[row]));
        table.rows().filter(|&row| profiles.get(self.profile_of[row]).is_some()).collect()
    }

    /// Cuts the run down to `rows`, numbering its profiles and entities again from zero.
    fn excerpt(mut self, rows: &[RecordId], order: &[RecordId]) -> Self {
        let (profiles, profile_of) = Renumbering::<ProfileId>::applied(rows, &self.profile_of);
        let (entities, of_row) = Renumbering::<EntityId>::applied(rows, &self.entities.of_row);
        let ids = Some(entities.0.iter().map(|&entity| self.entities.id(entity)).collect());
        let within = |edges: &[Edge]| {
            edges.iter().filter_map(|edge| edge.renumbered(|end| profiles.get(end))).collect()
        };
        self.manifest.constraints.renumber(|profile| profiles.get(profile));
        Self {
            profile_of,
            entities: Entities { ids, ..Entities::restore(of_row, order) },
            edges: within(&self.edges),
            joins: within(&self.joins),
            ..self
        }
    }
}

/// A sorted list of old ids, in which the position of each is its new id.
struct Renumbering<I>(Vec<I>);

impl<I: Id> Renumbering<I> {
    fn of(numbers: impl Iterator<Item = I>) -> Self {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_unstable();
        numbers.dedup();
        Self(numbers)
    }

    /// Renumbers the ids that `by_row` gives to `rows`. Returns the renumbering, and the new id of
    /// each of those rows.
    fn applied(rows: &[RecordId], by_row: &[I]) -> (Self, Vec<I>) {
        let old = rows.iter().map(|&row| by_row[row]);
        let renumbering = Self::of(old.clone());
        let new = old.filter_map(|number| renumbering.get(number)).collect();
        (renumbering, new)
    }

    fn get(&self, number: I) -> Option<I> {
        self.0.binary_search(&number).ok().map(I::from_index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Input, Job};

    #[test]
    fn an_excerpt_explains_a_pair_as_the_whole_run_does_but_for_its_blocks() {
        let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
        let folder = tempfile::tempdir().unwrap();
        let outcome = Job::dedupe([Input::path(firms)]).run().unwrap();
        outcome.write(folder.path()).unwrap();
        let whole = SavedRun::open(folder.path()).unwrap();
        let clusters = whole.data.entities.rows.iter().filter(|rows| rows.len() > 2).take(6);
        for rows in clusters.flat_map(|rows| [[rows[0], rows[2]], [rows[1], RecordId(0)]]) {
            let [a, b] = [0, 1].map(|at| whole.table.record_names(&rows).unwrap()[at].to_string());
            let (run, extent) = SavedRun::open_around(folder.path(), &[&a, &b], 0).unwrap();
            assert_eq!(extent, Extent::Excerpt);
            assert!(run.table.len() < 300);
            let [ours, theirs] =
                [run.explain_within(extent, &a, &b), whole.explain(&a, &b)].map(|found| {
                    let text = found.unwrap().to_string();
                    Vec::from_iter(
                        text.lines().filter(|line| !line.contains("roposed")).map(String::from),
                    )
                });
            assert_eq!(ours, theirs);
        }
    }
}
