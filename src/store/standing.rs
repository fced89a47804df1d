//! How a store stands, and how one record came to.

use std::fmt;

use indexmap::IndexMap;

use super::database::row;
use super::database::tables::VERSIONS;
use super::ledger::Ledger;
use super::verdicts::Verdicts;
use super::views::{self, LAST_SEEN, OPEN_DOUBTS, PLACED};
use crate::findings::Detail;
use crate::pages::{grid, numbers};
use crate::{Result, clock};

/// A store's records by status. It displays as text for a terminal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// All records: the sum of the next three.
    pub records: usize,
    /// Those that stand for their entity.
    pub canonical: usize,
    /// Those that another record stands for.
    pub duplicate: usize,
    /// Those of either kind that may belong with an earlier record, and wait for a decision.
    pub review: usize,
    /// Those of any status that the last snapshot of their source lacked.
    pub missing: usize,
    /// How many entities there are.
    pub clusters: usize,
    /// How many pairs of them wait for review.
    pub review_queue: usize,
}

impl Counts {
    pub(super) fn of(ledger: &mut Ledger) -> Result<Self> {
        let sql = "SELECT status, records FROM status_counts";
        let all =
            ledger.database.collect(sql, |row| (row[0].text().to_owned(), row[1].integer() as usize))?;
        let of = |status: &str| all.iter().find(|(own, _)| own == status).map_or(0, |&(_, count)| count);
        let mut count = |rows: &str| {
            ledger.database.integer(&format!("SELECT count(*) FROM {rows}")).map(|count| count as usize)
        };
        Ok(Self {
            missing: count("onefold_records WHERE missing = 1")?,
            review_queue: count(&format!("{OPEN_DOUBTS} o"))?,
            records: ledger.state.records,
            canonical: of("canonical"),
            duplicate: of("duplicate"),
            review: of("review"),
            clusters: ledger.state.clusters,
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = [
            ("Records", self.records),
            ("  canonical", self.canonical),
            ("  duplicate", self.duplicate),
            ("  review", self.review),
            ("Missing", self.missing),
            ("Entities", self.clusters),
            ("Review queue", self.review_queue),
        ];
        f.write_str(&grid(&lines.map(|(name, count)| [name.to_owned(), numbers::count(count)]), 1))
    }
}

/// One record's standing, its versions and the decisions on it. It displays as text for a terminal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct History {
    /// Its entity.
    pub cluster_id: i64,
    /// How many versions of it there are.
    pub versions: usize,
    facts: Vec<[String; 2]>,
    /// Each a time, and what happened then.
    events: Vec<[String; 3]>,
}

impl History {
    pub(super) fn of(ledger: &mut Ledger, name: &str) -> Result<Self> {
        let record = ledger.record(name)?;
        let sql = format!(
            "SELECT {}, r.cluster_id, e.canonical, missing, first_seen, {LAST_SEEN}, last_changed
            FROM {PLACED} WHERE r.record = {record}",
            views::status()
        );
        let found = ledger
            .database
            .collect(&sql, |row| (row[0].text().to_owned(), [1, 2, 3, 4, 5, 6].map(|at| row[at].integer())))?
            .pop();
        let (status, [cluster_id, canonical, missing, first_seen, last_seen, last_changed]) =
            found.ok_or_else(|| ledger.damaged())?;
        let names = ledger.names(&[record, canonical as u32])?;
        let facts = [
            ("Record", names[0].to_string()),
            ("Status", status + if missing == 1 { ", missing" } else { "" }),
            ("Cluster", format!("{cluster_id}, whose canonical record is {}", names[1])),
            ("First seen", clock::spelt(first_seen)),
            ("Last seen", clock::spelt(last_seen)),
            ("Last changed", clock::spelt(last_changed)),
        ];

        let mut versions = Vec::new();
        ledger.database.find(
            &VERSIONS,
            &["record"],
            [row![record]],
            &["version", "since", "data"],
            |row| {
                versions.push((row[0].integer(), row[1].integer(), row[2].text().to_owned()));
            },
        )?;
        versions.sort_unstable();
        let (mut events, mut before) = (Vec::new(), IndexMap::<String, String>::new());
        for (_, since, data) in &versions {
            let values: IndexMap<String, String> = ledger.state.schema.values(data)?.into_iter().collect();
            for column in
                ledger.state.schema.names().filter(|&column| values.get(column) != before.get(column))
            {
                let [now, then] =
                    [&values, &before].map(|values| values.get(column).map(|value| Detail::FULL.show(value)));
                let then = then.map_or(String::new(), |then| format!(" (was {then})"));
                events.push([
                    clock::spelt(*since),
                    Detail::LABEL.show(column),
                    now.unwrap_or("emptied".into()) + &then,
                ]);
            }
            before = values;
        }
        for verdict in Verdicts::read(ledger)?
            .0
            .iter()
            .filter(|verdict| [verdict.label.rows.0, verdict.label.rows.1].contains(&record))
        {
            let other = &ledger.names(&[verdict.label.rows.0 + verdict.label.rows.1 - record])?[0];
            let label = if verdict.label.is_same { "the same as" } else { "different from" };
            events.push([
                clock::spelt(verdict.time),
                "decision".into(),
                format!("{label} {other}, by {}", verdict.reviewer),
            ]);
        }
        events.sort_by(|a, b| a[0].cmp(&b[0]));
        Ok(Self {
            cluster_id,
            versions: versions.len(),
            facts: facts.map(|(name, fact)| [name.into(), fact]).into(),
            events,
        })
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", grid(&self.facts, 2), grid(&self.events, 3))
    }
}
