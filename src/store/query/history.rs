//! Takes a record's name, and gives all that a store knows of it.

use std::fmt;

use indexmap::IndexMap;

use crate::findings::Detail;
use crate::ids::RecordId;
use crate::pages::grid;
use crate::store::db::row;
use crate::store::db::tables::VERSIONS;
use crate::store::db::views::{self, LAST_SEEN, PLACED};
use crate::store::given::decisions::StoredDecisions;
use crate::store::transaction::Transaction;
use crate::{Result, clock};

/// One record's status, its versions and the decisions on it. It displays as text for a terminal.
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
    pub(in crate::store) fn of(tx: &mut Transaction, name: &str) -> Result<Self> {
        let record = tx.record(name)?;
        let sql = format!(
            "SELECT {}, r.cluster_id, e.canonical, missing, first_seen, {LAST_SEEN}, last_changed
            FROM {PLACED} WHERE r.record = {}",
            views::status(),
            record.0
        );
        let found = tx
            .database
            .collect(&sql, |row| {
                (row[0].text().to_owned(), [1, 2, 3, 4, 5, 6].map(|at| row[at].integer()))
            })?
            .pop();
        let (status, [cluster_id, canonical, missing, first_seen, last_seen, last_changed]) =
            found.ok_or_else(|| tx.damaged())?;
        let names = tx.names(&[record, RecordId(canonical as u32)])?;
        let facts = [
            ("Record", names[0].to_string()),
            ("Status", status + if missing == 1 { ", missing" } else { "" }),
            ("Cluster", format!("{cluster_id}, whose canonical record is {}", names[1])),
            ("First seen", clock::spelt(first_seen)),
            ("Last seen", clock::spelt(last_seen)),
            ("Last changed", clock::spelt(last_changed)),
        ];

        let mut versions = Vec::new();
        tx.database.find(
            &VERSIONS,
            &["record"],
            [row![record]],
            &["version", "since", "data"],
            |row| {
                versions.push((row[0].integer(), row[1].integer(), row[2].text().to_owned()));
            },
        )?;
        versions.sort_unstable();
        let mut events = Vec::new();
        let mut before = IndexMap::<String, String>::new();
        for (_, since, data) in &versions {
            let values: IndexMap<String, String> =
                tx.state.schema.values(data)?.into_iter().collect();
            for column in
                tx.state.schema.names().filter(|&column| values.get(column) != before.get(column))
            {
                let [now, then] = [&values, &before]
                    .map(|values| values.get(column).map(|value| Detail::FULL.show(value)));
                let then = then.map_or(String::new(), |then| format!(" (was {then})"));
                events.push([
                    clock::spelt(*since),
                    Detail::LABEL.show(column),
                    now.unwrap_or("emptied".into()) + &then,
                ]);
            }
            before = values;
        }
        for stored in StoredDecisions::read(tx)?
            .0
            .iter()
            .filter(|stored| [stored.label.rows.0, stored.label.rows.1].contains(&record))
        {
            let (earlier, later) = stored.label.rows;
            let other = &tx.names(&[if earlier == record { later } else { earlier }])?[0];
            let label = if stored.label.is_same { "the same as" } else { "different from" };
            events.push([
                clock::spelt(stored.time),
                "decision".into(),
                format!("{label} {other}, by {}", stored.reviewer),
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
