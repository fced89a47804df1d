//! The report's section on the entities that are worth most, in a run that has a weight. Each is
//! listed with the names that it was made from and the entities that almost joined it, since those
//! are the two ways in which its total can be wrong.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Wording;
use crate::Result;
use crate::assess::findings::{Detail, Findings, Worth};
use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::io::table::Texts;
use crate::resolve::cluster::{LEADERS, QueueEntry};
use crate::resolve::merge::{Curation, Merge};

const MOST_NAMES: usize = 8;
const MOST_NEAR_MISSES: usize = 3;

pub(super) struct Section {
    pub note: String,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub title: String,
    pub cluster_id: String,
    pub worth: String,
    pub share: String,
    pub records: String,
    /// The names of the entity's records, each with the worth of the records that have it.
    pub names: Vec<(String, String)>,
    pub more_names: usize,
    /// The entities that may be this one too, each with its worth and the probability of the pair.
    pub near_misses: Vec<(String, String)>,
}

/// Describes entities for the section. If values are hidden, that leaves out names and amounts.
struct Describer<'a> {
    findings: &'a Findings<'a>,
    wording: &'a Wording,
    worth: &'a Worth,
    total: f64,
    golden_names: Texts,
}

impl Section {
    pub fn of(
        findings: &Findings,
        worth: &Worth,
        curation: &Curation,
        wording: &Wording,
    ) -> Result<Self> {
        let Findings { table, entities, config, .. } = *findings;
        let golden_names = Merge { table, entities, config, curation }.names()?;
        let describer = Describer { findings, wording, worth, total: worth.total(), golden_names };
        let largest = worth.largest(LEADERS);
        let mut near_misses =
            HashMap::from_iter(largest.iter().map(|&entity| (entity, Vec::new())));
        for entry in findings.near_misses().ranked() {
            let (a, b) = entry.clusters;
            for (entity, other) in [(a, b), (b, a)] {
                let listed = near_misses.get_mut(&entity);
                if let Some(listed) = listed.filter(|listed| listed.len() < MOST_NEAR_MISSES) {
                    listed.push(describer.near_miss(other, &entry));
                }
            }
        }
        let line = |entity: &EntityId| {
            describer.line(*entity, near_misses.remove(entity).unwrap_or_default())
        };
        let share = describer.share(largest.iter().map(|&entity| worth.of_entity(entity)).sum());
        let column = wording.column(config.merge.weight.as_deref().unwrap_or_default());
        let total = format!(", which is {}", numbers::amount(describer.total));
        let total = if wording.hides { "" } else { &total };
        Ok(Self {
            note: format!("These hold {share} of the total of `{column}`{total}."),
            lines: largest.iter().map(line).collect::<Result<_>>()?,
        })
    }
}

impl Describer<'_> {
    fn line(&self, entity: EntityId, near_misses: Vec<(String, String)>) -> Result<Line> {
        let rows = &self.findings.entities.rows[entity];
        let mut names = if self.wording.hides { Vec::new() } else { self.names(rows)? };
        let more_names = names.len().saturating_sub(MOST_NAMES);
        names.truncate(MOST_NAMES);
        let worth = self.worth.of_entity(entity);
        Ok(Line {
            title: self.title(entity),
            cluster_id: self.findings.entities.id(entity).to_string(),
            worth: if self.wording.hides { String::new() } else { numbers::amount(worth) },
            share: self.share(worth),
            records: numbers::count(rows.len()),
            names,
            more_names,
            near_misses,
        })
    }

    /// Returns the different names of some rows with their worth, the weightiest first.
    fn names(&self, rows: &[RecordId]) -> Result<Vec<(String, String)>> {
        let mut by_name = IndexMap::<String, f64>::new();
        for (name, &row) in self.findings.captions(rows)?.into_iter().zip(rows) {
            *by_name.entry(name).or_default() += self.findings.table.worth[row].unwrap_or(0.0);
        }
        let names = by_name.sorted_by(|_, a, _, b| b.abs().total_cmp(&a.abs()));
        Ok(names.map(|(name, worth)| (name, numbers::amount(worth))).collect())
    }

    fn near_miss(&self, other: EntityId, entry: &QueueEntry<EntityId>) -> (String, String) {
        let (left, right) = entry.shown.ends();
        let chance = self.findings.waterfall_among_rivals(left, right).probability();
        let worth = self.worth.of_entity(other);
        let worth = if self.wording.hides { self.share(worth) } else { numbers::amount(worth) };
        (self.title(other), format!("{worth}, probability {}", numbers::probability(chance)))
    }

    fn title(&self, entity: EntityId) -> String {
        match self.golden_names.get(entity.index()).filter(|_| !self.wording.hides) {
            Some(name) => Detail::BRIEF.show(name),
            None => format!("Cluster {}", self.findings.entities.id(entity)),
        }
    }

    fn share(&self, worth: f64) -> String {
        numbers::percent(worth, self.total)
    }
}
