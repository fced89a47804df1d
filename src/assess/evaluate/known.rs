//! Reads the truth that a user supplies, and measures how well a clustering agrees with it. Records
//! that the truth does not name are ignored.

use std::hash::Hash;

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::Truth;
use crate::assess::findings::Findings;
use crate::base::ids::{Id, Pair, ProfileId, RecordId, id_type, ordered};
use crate::base::packed::Lists;
use crate::io::table::{Directory, Plain, Table};
use crate::prepare::field::clean::placeholder::{is_placeholder, is_spreadsheet_error};
use crate::resolve::labels::{Label, labels_in};
use crate::score::block::Candidates;
use crate::{Error, Result};

id_type! {
    /// The number of an entity in the user's truth file, as opposed to one that the run found.
    pub(super) TrueEntity
}

/// The user's truth, with its ids resolved to the run's rows.
pub(super) enum Known {
    /// The true entity of each record that the truth names.
    Entities(Vec<(RecordId, TrueEntity)>),
    /// Pairs labelled as the same or different. No pair is listed twice.
    Pairs(Vec<Label>),
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Ratios {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Ratios {
    pub fn new(precision: f64, recall: f64) -> Self {
        Self {
            precision,
            recall,
            f1: if precision + recall > 0.0 {
                2.0 * precision * recall / (precision + recall)
            } else {
                0.0
            },
        }
    }
}

pub(super) struct Measures {
    /// Accuracy over pairs of records, where a large entity counts for much more than a small one.
    pub pairwise: Ratios,
    /// Each record's accuracy over its cluster, itself included, averaged over all records.
    pub b_cubed: Ratios,
    /// Each record's accuracy over the rest of its cluster, averaged over the records that are not
    /// alone.
    pub per_record: Ratios,
    pub true_pairs: u64,
    pub merged_pairs: u64,
}

/// For one record, counts of the other records in the truth: those that the run merged with it,
/// those that truly belong with it, and those of which both are true.
#[derive(Clone, Copy, Default)]
struct Partners {
    merged: u64,
    truly: u64,
    both: u64,
}

impl Known {
    pub fn read(truth: &Truth, table: &Table) -> Result<Self> {
        let file = truth.input.read_plain()?;
        let directory = Directory::of(table)?;
        let known = if truth.is_pairs {
            let labels =
                labels_in(&file, &directory)?.into_iter().map(|decision| Ok(decision?.label));
            let labels = labels.collect::<Result<Vec<_>>>()?;
            let keyed =
                labels.into_iter().map(|label @ Label { rows: (a, b), .. }| (ordered(a, b), label));
            Self::Pairs(
                keyed
                    .filter(|((a, b), _)| a != b)
                    .collect::<IndexMap<_, _>>()
                    .into_values()
                    .collect(),
            )
        } else {
            Self::Entities(entities(&file, truth.column.as_deref(), table, &directory)?)
        };
        if known.records() == 0 {
            return Err(
                Error::input("nothing in it is labelled").mend("fill in its labels or entities")
            );
        }
        Ok(known)
    }

    /// Removes the labelled pairs that the run obeyed as decisions, since it could not get those
    /// wrong. Returns how many were removed.
    pub fn leave_out_obeyed(&mut self, findings: &Findings) -> Result<usize> {
        let Self::Pairs(labels) = self else { return Ok(0) };
        let was_obeyed = findings.obeyed();
        let obeyed = labels.extract_if(.., |label| was_obeyed(label.rows)).count();
        if labels.is_empty() {
            let error = Error::input(
                "the run obeyed all of these labels as decisions, so they cannot measure it",
            );
            return Err(error.mend("measure it on other pairs, with `onefold review DIR --audit`"));
        }
        Ok(obeyed)
    }

    /// Returns the rows that the truth names. A row comes once for each labelled pair it is in.
    pub fn rows(&self) -> Box<dyn Iterator<Item = RecordId> + '_> {
        match self {
            Self::Entities(rows) => Box::new(rows.iter().map(|&(row, _)| row)),
            Self::Pairs(labels) => {
                Box::new(labels.iter().flat_map(|label| [label.rows.0, label.rows.1]))
            }
        }
    }

    /// Counts the different records that the truth names.
    pub fn records(&self) -> usize {
        match self {
            Self::Entities(rows) => rows.len(),
            Self::Pairs(_) => tally(self.rows()).len(),
        }
    }

    /// Measures a clustering, given as each row's cluster, against the truth. If the truth is
    /// labelled pairs, a record's ratios are over only the records that it has a label with.
    pub fn measure(&self, cluster_of: &[impl Id]) -> Measures {
        let records = self.partners(cluster_of);
        let pairs = |count: fn(&Partners) -> u64| records.iter().map(count).sum::<u64>() / 2;
        let merged_pairs = pairs(|partners| partners.merged);
        let true_pairs = pairs(|partners| partners.truly);
        let right = pairs(|partners| partners.both) as f64;
        let mean = |whole: fn(&Partners) -> u64| {
            records
                .iter()
                .map(|partners| (partners.both + 1) as f64 / (whole(partners) + 1) as f64)
                .sum::<f64>()
                / records.len() as f64
        };
        let mean_with_partners = |whole: fn(&Partners) -> u64| {
            let shares = records
                .iter()
                .filter(|partners| whole(partners) > 0)
                .map(|partners| partners.both as f64 / whole(partners) as f64);
            shares.clone().sum::<f64>() / shares.count().max(1) as f64
        };
        Measures {
            per_record: Ratios::new(
                mean_with_partners(|partners| partners.merged),
                mean_with_partners(|partners| partners.truly),
            ),
            pairwise: Ratios::new(
                right / merged_pairs.max(1) as f64,
                right / true_pairs.max(1) as f64,
            ),
            b_cubed: Ratios::new(mean(|partners| partners.merged), mean(|partners| partners.truly)),
            true_pairs,
            merged_pairs,
        }
    }

    fn partners(&self, cluster_of: &[impl Id]) -> Vec<Partners> {
        match self {
            Self::Entities(rows) => {
                let mut keys =
                    Vec::from_iter(rows.iter().map(|&(row, entity)| (cluster_of[row], entity)));
                keys.par_sort_unstable();
                let mut sizes =
                    vec![0_u32; keys.iter().map(|key| key.1.index() + 1).max().unwrap_or(0)];
                keys.iter().for_each(|&(_, entity)| sizes[entity] += 1);
                let mut by_record = Vec::with_capacity(keys.len());
                for cluster in keys.chunk_by(|a, b| a.0 == b.0) {
                    for part in cluster.chunk_by(|a, b| a.1 == b.1) {
                        let [merged, truly, both] =
                            [cluster.len(), sizes[part[0].1] as usize, part.len()]
                                .map(|size| size as u64 - 1);
                        by_record.extend(part.iter().map(|_| Partners { merged, truly, both }));
                    }
                }
                by_record
            }
            Self::Pairs(labels) => {
                let mut by_record = IndexMap::<RecordId, Partners>::new();
                for &Label { rows: (a, b), is_same, .. } in labels {
                    let is_merged = cluster_of[a] == cluster_of[b];
                    for row in [a, b] {
                        let partners = by_record.entry(row).or_default();
                        partners.merged += u64::from(is_merged);
                        partners.truly += u64::from(is_same);
                        partners.both += u64::from(is_merged && is_same);
                    }
                }
                by_record.into_values().collect()
            }
        }
    }

    /// Returns the share of true pairs that the run had a chance to find: those that blocking
    /// proposed, and those whose records are equal after cleaning.
    pub fn blocking_recall(&self, findings: &Findings, candidates: &Candidates) -> f64 {
        let as_profiles = self.measure(findings.profile_of);
        let profile = |row: RecordId| findings.profile_of[row];
        let compared: u64 = match self {
            Self::Pairs(labels) => {
                let is_compared = |&&Label { rows: (a, b), is_same, .. }: &&Label| {
                    is_same && !candidates.rules_proposing(profile(a), profile(b)).is_empty()
                };
                labels.iter().filter(is_compared).count() as u64
            }
            Self::Entities(rows) => {
                let mut keys =
                    Vec::from_iter(rows.iter().map(|&(row, entity)| (profile(row), entity)));
                keys.par_sort_unstable();
                let held = keys
                    .chunk_by(|a, b| a == b)
                    .map(|same| (same[0].0, (same[0].1, same.len() as u64)));
                let entities = Lists::grouped(findings.profiles.len(), held);
                let shared = |&(left, right): &Pair| {
                    let others = &entities[right];
                    let count = |(entity, records): &(TrueEntity, u64)| {
                        others
                            .binary_search_by_key(entity, |other| other.0)
                            .map_or(0, |at| records * others[at].1)
                    };
                    entities[left].iter().map(count).sum::<u64>()
                };
                const PROFILES_PER_BATCH: usize = 32;
                let true_pairs_from = |pairs: &mut Vec<_>, first: ProfileId| {
                    candidates.pairs(
                        first
                            ..ProfileId::new(
                                entities.len().min(first.index() + PROFILES_PER_BATCH),
                            ),
                        pairs,
                    );
                    entities.prefetch(pairs.iter().map(|&(_, right)| right));
                    pairs.iter().map(shared).sum::<u64>()
                };
                ProfileId::par_all(entities.len())
                    .step_by(PROFILES_PER_BATCH)
                    .map_init(Vec::new, true_pairs_from)
                    .sum()
            }
        };
        as_profiles.pairwise.recall + compared as f64 / as_profiles.true_pairs.max(1) as f64
    }
}

/// Reads each record's true entity from a truth file. A row whose entity is blank or a placeholder
/// is left out.
fn entities(
    file: &Plain,
    column: Option<&str>,
    table: &Table,
    directory: &Directory,
) -> Result<Vec<(RecordId, TrueEntity)>> {
    let id = ["id"]
        .into_iter()
        .chain(table.id_columns.first().map(String::as_str))
        .find(|id| file.column(id).is_ok());
    let id = id.unwrap_or("id");
    let others: Vec<&str> = file
        .names()
        .filter(|name| ![id, "source"].iter().any(|key| key.eq_ignore_ascii_case(name)))
        .collect();
    let column = column.unwrap_or(if let [only] = others[..] { only } else { "entity" });
    let names = file
        .texts(column)
        .map_err(|error| error.or_mend("name the column of entities with --entity"))?;

    // The truth may be a copy of the input with an entity column added. A `source` column there is
    // then ordinary data, so it is used only if it holds the names of the run's sources.
    let source = directory.are_sources(file, "source").then_some("source");
    let mut numbers = HashMap::default();
    let mut known = vec![None; table.len()];
    for ((name, row), line) in names.iter().zip(directory.rows(file, source, id)?).zip(1..) {
        let Some(name) = name.filter(|name| is_known(name)) else {
            continue;
        };
        let next = TrueEntity::new(numbers.len());
        let entity = *numbers.entry(name.trim()).or_insert(next);
        if known[row?].replace(entity).is_some_and(|earlier| earlier != entity) {
            let error = Error::input("this record is listed earlier with another entity")
                .at(format!("row {line}"));
            return Err(error.mend("list each record once"));
        }
    }
    Ok(RecordId::each(known).filter_map(|(row, entity)| Some((row, entity?))).collect())
}

/// Whether a value in the truth's entity column names an entity. `000` does, although it would be a
/// placeholder elsewhere. `N/A` and a spreadsheet's `#REF!` do not.
fn is_known(entity: &str) -> bool {
    !is_spreadsheet_error(entity)
        && (entity.contains(|c: char| c.is_ascii_digit()) || !is_placeholder(entity))
}

fn tally<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> HashMap<K, u64> {
    let mut counts = HashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}
