//! The private tables of a store, and the SQL that makes and changes them. Times are seconds since
//! 1970, which the views spell out as dates.

use super::{Action, Dialect};
use Type::{Bytes, Integer, Real, Text};

pub struct Table {
    pub name: &'static str,
    /// The columns' names and types. The first column is the primary key.
    pub columns: &'static [(&'static str, Type)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Integer,
    Real,
    Text,
    Bytes,
}

pub const META: Table = Table { name: "onefold_meta", columns: &[("key", Text), ("value", Text)] };

/// The index that matching reads, packed into rows of bytes.
pub const PAGES: Table =
    Table { name: "onefold_pages", columns: &[("page", Integer), ("bytes", Bytes)] };

pub const RECORDS: Table = Table {
    name: "onefold_records",
    columns: &[
        ("record", Integer),
        ("source", Text),
        ("id", Text),
        ("version", Integer),
        ("digest", Integer),
        ("first_seen", Integer),
        ("last_seen", Integer),
        ("last_changed", Integer),
        ("missing", Integer),
        ("cluster_id", Integer),
        // These two say when the record joined its cluster, and how likely its strongest pair there
        // was at that time.
        ("placed_at", Integer),
        ("probability", Real),
    ],
};

/// The time of each source's last snapshot. Every record that is not missing was seen then, so a
/// snapshot need not update each record's `last_seen`.
pub const SNAPSHOTS: Table =
    Table { name: "onefold_snapshots", columns: &[("source", Text), ("taken_at", Integer)] };

/// Every version of every record. A sync only adds rows. `data` is a JSON list of the values, in
/// the order of the store's columns.
pub const VERSIONS: Table = Table {
    name: "onefold_versions",
    columns: &[("version", Integer), ("record", Integer), ("since", Integer), ("data", Text)],
};

/// Every entity. One that was merged away keeps its row, with a `successor` in place of its
/// `canonical` record.
pub const ENTITIES: Table = Table {
    name: "onefold_entities",
    columns: &[("cluster_id", Integer), ("canonical", Integer), ("successor", Integer)],
};

pub const EVENTS: Table = Table {
    name: "onefold_events",
    columns: &[
        ("number", Integer),
        ("happened_at", Integer),
        ("event", Text),
        ("from_cluster_id", Integer),
        ("to_cluster_id", Integer),
        ("records", Integer),
        ("maker", Text),
    ],
};

/// The review queue. `clusters` packs the ids of the pair's two clusters into 32 bits each.
pub const QUEUE: Table = Table {
    name: "onefold_doubts",
    columns: &[
        ("clusters", Integer),
        ("earlier", Integer),
        ("later", Integer),
        ("probability", Real),
        ("priority", Real),
    ],
};

/// The decisions that reviewers have made on pairs of records.
pub const DECISIONS: Table = Table {
    name: "onefold_verdicts",
    columns: &[
        ("number", Integer),
        ("earlier", Integer),
        ("later", Integer),
        ("is_same", Integer),
        ("reviewer", Text),
        ("decided_at", Integer),
    ],
};

/// Decisions whose records an undo has taken out. They wait here until those records come again.
pub const WAITING_DECISIONS: Table = Table {
    name: "onefold_waiting_verdicts",
    columns: &[
        ("number", Integer),
        ("source_l", Text),
        ("id_l", Text),
        ("source_r", Text),
        ("id_r", Text),
        ("is_same", Integer),
        ("reviewer", Text),
        ("decided_at", Integer),
    ],
};

/// The values that stewards have set on golden records. `source` and `id` name the entity's
/// canonical record at the time. If an undo has emptied `cluster_id`, the entity is found again by
/// that record.
pub const OVERRIDES: Table = Table {
    name: "onefold_overrides",
    columns: &[
        ("number", Integer),
        ("cluster_id", Integer),
        ("column_name", Text),
        ("value", Text),
        ("steward", Text),
        ("made_at", Integer),
        ("source", Text),
        ("id", Text),
    ],
};

/// The log of commands that changed the store. `figures` holds counts as JSON, and `changes` holds
/// what a sync did with each record, packed.
pub const RUNS: Table = Table {
    name: "onefold_runs",
    columns: &[
        ("run", Integer),
        ("happened_at", Integer),
        ("command", Text),
        ("figures", Text),
        ("undone_by", Integer),
        ("changes", Bytes),
    ],
};

/// The writes that would take back the last few runs, for `undo`.
pub const JOURNAL: Table = Table {
    name: "onefold_journal",
    columns: &[("number", Integer), ("run", Integer), ("step", Bytes)],
};

/// A row for each time that a record left one entity for another.
pub const MOVES: Table = Table {
    name: "onefold_moves",
    columns: &[
        ("number", Integer),
        ("record", Integer),
        ("run", Integer),
        ("from_cluster_id", Integer),
        ("to_cluster_id", Integer),
        ("reason", Text),
        // `cause` is the other record that the reason mentions. `reviewer` is set if the reason is
        // a decision.
        ("cause", Integer),
        ("reviewer", Text),
        // These two describe the record's strongest pair in its new entity.
        ("partner", Integer),
        ("probability", Real),
    ],
};

/// Every state that an entity has had. The current rows are the golden records, with their values
/// in `data` as a JSON list. A row that ends an entity has no `data`.
pub const FEED: Table = Table {
    name: "onefold_feed",
    columns: &[
        ("number", Integer),
        ("run", Integer),
        ("event", Text),
        ("cluster_id", Integer),
        ("other_cluster_id", Integer),
        ("is_current", Integer),
        ("digest", Integer),
        ("missing", Integer),
        ("record_count", Integer),
        ("data", Text),
    ],
};

/// The cluster ids that an undo took back, each with a digest of its entity's canonical record.
pub const UNDONE_IDS: Table = Table {
    name: "onefold_undone_ids",
    columns: &[("cluster_id", Integer), ("record_digest", Integer), ("run", Integer)],
};

/// Digests of the ids of deleted records, whose values may still be in the database's files.
pub const LINGERING: Table =
    Table { name: "onefold_lingering", columns: &[("name_digest", Integer), ("run", Integer)] };

/// Everything that a judge has answered. Only a store that has had a judge has this table. The
/// answers that hold are among the decisions too.
pub const ANSWERS: Table = Table {
    name: "onefold_answers",
    columns: &[
        ("number", Integer),
        ("source_l", Text),
        ("id_l", Text),
        ("source_r", Text),
        ("id_r", Text),
        ("label", Text),
        ("reason", Text),
        ("reviewer", Text),
        ("asked_at", Text),
        ("expected", Text),
        ("question", Text),
        ("edition", Text),
    ],
};

/// The embedding of each text, which `text` names by a hash. Only a store that matches by meaning
/// has this table. In PostgreSQL, `vector` is of pgvector's type.
pub const VECTORS: Table =
    Table { name: "onefold_vectors", columns: &[("text", Integer), ("vector", Bytes)] };

/// A temporary table of vectors written as text, from which they are cast to pgvector's type.
pub const SPELT: Table =
    Table { name: "pg_temp.onefold_spelt", columns: &[("text", Integer), ("vector", Text)] };

pub const SINCE_VERSION_1: [&Table; 9] =
    [&META, &PAGES, &RECORDS, &SNAPSHOTS, &VERSIONS, &ENTITIES, &EVENTS, &QUEUE, &DECISIONS];
pub const SINCE_VERSION_2: [&Table; 6] =
    [&WAITING_DECISIONS, &OVERRIDES, &RUNS, &JOURNAL, &MOVES, &FEED];
pub const SINCE_VERSION_3: [&Table; 2] = [&UNDONE_IDS, &LINGERING];

pub fn all() -> impl Iterator<Item = &'static Table> {
    SINCE_VERSION_1.into_iter().chain(SINCE_VERSION_2).chain(SINCE_VERSION_3)
}

pub fn definitions(dialect: Dialect, tables: impl IntoIterator<Item = &'static Table>) -> String {
    let create = |table: &Table| {
        let mut columns: Vec<String> = table
            .columns
            .iter()
            .map(|(name, kind)| format!("{name} {}", kind.name(dialect)))
            .collect();
        columns[0] += " PRIMARY KEY";
        let mut sql = format!("CREATE TABLE {} ({});\n", table.name, columns.join(", "));
        for (column, kind) in table.columns.iter().filter(|_| dialect == Dialect::Postgres) {
            let alter = format!("ALTER TABLE {} ALTER {column}", table.name);
            // Packed numbers are stored uncompressed, because compressing them is slow and saves
            // little.
            if *kind == Bytes {
                sql += &format!("{alter} SET STORAGE EXTERNAL;\n");
            }
            // The planner's statistics hold samples of values, in a catalogue that an erasure
            // cannot rewrite. No query searches these columns, so they are not sampled.
            if *kind == Bytes || ["data", "value"].contains(column) || table.name == ANSWERS.name {
                sql += &format!("{alter} SET STATISTICS 0;\n");
            }
        }
        sql
    };
    tables.into_iter().map(create).collect()
}

/// Returns the SQL that makes the indexes. Making them after the first run has filled the tables is
/// several times as fast as before.
pub fn indexes(dialect: Dialect) -> String {
    let by_id = match dialect {
        Dialect::Sqlite => "(id, source)",
        // A B-tree would refuse a long id, such as a URL.
        Dialect::Postgres => "USING hash (id)",
    };
    format!(
        "CREATE INDEX onefold_records_by_id ON onefold_records {by_id};
        CREATE INDEX onefold_records_by_cluster ON onefold_records (cluster_id);
        CREATE INDEX onefold_entities_by_successor ON onefold_entities (successor) WHERE successor IS NOT NULL;
        CREATE INDEX onefold_versions_by_record ON onefold_versions (record);
        CREATE INDEX onefold_doubts_by_record ON onefold_doubts (later);
        CREATE INDEX onefold_verdicts_by_record ON onefold_verdicts (later);"
    )
}

pub const INDEXES_SINCE_VERSION_2: &str = "
    CREATE INDEX onefold_feed_by_cluster ON onefold_feed (cluster_id);
    CREATE INDEX onefold_moves_by_record ON onefold_moves (record);";

impl Type {
    pub fn name(self, dialect: Dialect) -> &'static str {
        match (self, dialect) {
            (Integer, Dialect::Sqlite) => "integer",
            (Integer, Dialect::Postgres) => "bigint",
            (Real, _) => "double precision",
            (Text, _) => "text",
            (Bytes, Dialect::Sqlite) => "blob",
            (Bytes, Dialect::Postgres) => "bytea",
        }
    }
}

impl Table {
    /// Returns the columns for which each row of an action has a value.
    pub(super) fn given(&self, action: Action) -> Vec<(&'static str, Type)> {
        let named = |name: &&str| {
            *self
                .columns
                .iter()
                .find(|(column, _)| column == name)
                .expect("the table has the column")
        };
        match action {
            Action::Insert => self.columns.to_vec(),
            Action::Update(others) => {
                [self.columns[0]].into_iter().chain(others.iter().map(named)).collect()
            }
            Action::Delete(by) => vec![named(&by)],
            Action::Find { by, .. } => by.iter().map(named).collect(),
        }
    }

    /// Returns an action as SQL. `value` gives the expression for a row's value at a position, such
    /// as `?1`. `from` names a table of such rows to join with, which an insertion does not use.
    pub(super) fn statement(
        &self,
        action: Action,
        value: impl Fn(usize) -> String,
        from: Option<&str>,
    ) -> String {
        let table = self.name;
        let given = self.given(action);
        let equal: Vec<String> = given
            .iter()
            .enumerate()
            .map(|(at, (name, _))| format!("{name} = {}", value(at)))
            .collect();
        let source = |lead: &str| from.map_or(String::new(), |from| format!("{lead} {from}"));
        match action {
            Action::Insert => {
                let values = Vec::from_iter((0..given.len()).map(value)).join(", ");
                format!("INSERT INTO {table} VALUES ({values})")
            }
            Action::Update(_) => {
                format!(
                    "UPDATE {table} SET {} {} WHERE {}",
                    equal[1..].join(", "),
                    source("FROM"),
                    equal[0]
                )
            }
            Action::Delete(_) => {
                format!("DELETE FROM {table} {} WHERE {}", source("USING"), equal[0])
            }
            Action::Find { get, .. } => format!(
                "SELECT {} FROM {table} {} WHERE {}",
                get.join(", "),
                source(","),
                equal.join(" AND ")
            ),
        }
    }
}
