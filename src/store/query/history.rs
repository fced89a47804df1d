//! One record's history, as `onefold history` prints it: each value that changed, and each
//! decision.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Result;
use crate::assess::findings::Detail;
use crate::base::clock;
use crate::base::grid::grid;
use crate::base::ids::RecordId;
use crate::io::table::RecordName;
use crate::store::db::row;
use crate::store::db::tables::VERSIONS;
use crate::store::db::views::{self, LAST_SEEN, PLACED};
use crate::store::given::decisions::StoredDecisions;
use crate::store::transaction::Transaction;

/// One record's status, its versions and the decisions on it. It displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct History {
    /// The id of the record's entity.
    pub cluster_id: i64,
    /// How many versions the record has had.
    pub versions: usize,
    #[serde(flatten)]
    record: RecordName,
    status: String,
    missing: bool,
    canonical: RecordName,
    first_seen: String,
    last_seen: String,
    last_changed: String,
    /// The changes of value and the decisions, in order of time.
    events: Vec<Event>,
}

#[derive(Debug, Clone, Serialize)]
struct Event {
    time: String,
    #[serde(flatten)]
    what: What,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum What {
    Value { column: String, value: Option<String>, previous: Option<String> },
    Decision { label: &'static str, other: RecordName, reviewer: String },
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
        let mut names = tx.names(&[record, RecordId(canonical as u32)])?;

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
                let [value, previous] =
                    [&values, &before].map(|values| values.get(column).cloned());
                events.push(Event {
                    time: clock::spelt(*since),
                    what: What::Value { column: column.into(), value, previous },
                });
            }
            before = values;
        }
        for stored in StoredDecisions::read(tx)?
            .0
            .iter()
            .filter(|stored| [stored.label.rows.0, stored.label.rows.1].contains(&record))
        {
            let (earlier, later) = stored.label.rows;
            let other = tx.names(&[if earlier == record { later } else { earlier }])?.remove(0);
            let what = What::Decision {
                label: if stored.label.is_same { "same" } else { "different" },
                other,
                reviewer: stored.reviewer.clone(),
            };
            events.push(Event { time: clock::spelt(stored.time), what });
        }
        events.sort_by(|a, b| a.time.cmp(&b.time));
        Ok(Self {
            cluster_id,
            versions: versions.len(),
            record: names.remove(0),
            status,
            missing: missing == 1,
            canonical: names.remove(0),
            first_seen: clock::spelt(first_seen),
            last_seen: clock::spelt(last_seen),
            last_changed: clock::spelt(last_changed),
            events,
        })
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = [
            ("Record", self.record.to_string()),
            ("Status", self.status.clone() + if self.missing { ", missing" } else { "" }),
            (
                "Cluster",
                format!("{}, whose canonical record is {}", self.cluster_id, self.canonical),
            ),
            ("First seen", self.first_seen.clone()),
            ("Last seen", self.last_seen.clone()),
            ("Last changed", self.last_changed.clone()),
        ];
        let events = Vec::from_iter(self.events.iter().map(Event::cells));
        write!(
            f,
            "{}\n{}",
            grid(&facts.map(|(name, fact)| [name.into(), fact]), 2),
            grid(&events, 3)
        )
    }
}

impl Event {
    fn cells(&self) -> [String; 3] {
        let (subject, text) = match &self.what {
            What::Value { column, value, previous } => {
                let [now, then] = [value, previous]
                    .map(|value| value.as_ref().map(|value| Detail::FULL.show(value)));
                let then = then.map_or(String::new(), |then| format!(" (was {then})"));
                (Detail::LABEL.show(column), now.unwrap_or("emptied".into()) + &then)
            }
            What::Decision { label, other, reviewer } => {
                let relation = if *label == "same" { "the same as" } else { "different from" };
                ("decision".into(), format!("{relation} {other}, by {reviewer}"))
            }
        };
        [self.time.clone(), subject, text]
    }
}
