//! The SQL views through which people query a store. Users' programs rely on their names and
//! columns, so those must not change.

use super::{Database, Dialect};
use crate::Result;
use crate::io::warehouse::{column_names, quoted};
use crate::store::given::state::State;

/// A view shows at most this many input columns, because both databases limit a view's width.
const MOST_COLUMNS: usize = 1500;

/// SQL for the entries of the review queue that no reviewer has answered yet.
pub(crate) const OPEN_QUEUE: &str = "(SELECT * FROM onefold_doubts d WHERE NOT EXISTS
    (SELECT 1 FROM onefold_verdicts x WHERE x.later = d.later AND x.earlier = d.earlier))";

/// SQL that counts the [`OPEN_QUEUE`], without looking up a decision for each entry.
pub(crate) const COUNT_OF_OPEN_QUEUE: &str = "SELECT (SELECT count(*) FROM onefold_doubts) -
    (SELECT count(*) FROM onefold_doubts
    WHERE (later, earlier) IN (SELECT later, earlier FROM onefold_verdicts))";

/// SQL that joins each record `r` with its entity `e`.
pub(crate) const PLACED: &str =
    "onefold_records r JOIN onefold_entities e ON e.cluster_id = r.cluster_id";

/// SQL for the time when a record `r` was last seen, in a batch or in its source's snapshot.
pub(crate) const LAST_SEEN: &str = "coalesce((SELECT taken_at FROM onefold_snapshots s
    WHERE s.source = r.source AND r.missing = 0 AND taken_at > r.last_seen), r.last_seen)";

/// Returns SQL for the status of a record in [`PLACED`]: `review`, `canonical` or `duplicate`.
pub(crate) fn status() -> String {
    format!(
        "CASE WHEN EXISTS (SELECT 1 FROM {OPEN_QUEUE} o WHERE o.later = r.record) THEN 'review'
        WHEN e.canonical = r.record THEN 'canonical' ELSE 'duplicate' END"
    )
}

/// SQL for each override `o` with the `current_cluster_id` of its entity, which is null while an
/// undo has taken the entity away.
pub(crate) const OVERRIDES: &str =
    "(SELECT o.*, coalesce(e.successor, e.cluster_id) AS current_cluster_id
    FROM onefold_overrides o LEFT JOIN onefold_entities e ON e.cluster_id = o.cluster_id) o";

/// The views that a store of the first format lacks, so a user may have made views of these names.
/// Each comes with a table that only onefold's view would read.
const LATER: [(&str, &str); 3] = [
    ("golden", "onefold_feed"),
    ("entity_status", "onefold_feed"),
    ("overrides", "onefold_overrides"),
];

/// The views that show the input's columns, and so change when a column is added.
const WIDE: [&str; 4] = ["clean", "variants", "history", "golden"];

/// Returns the names that a user's views or tables have taken. The store leaves those alone.
pub(crate) fn taken(database: &mut dyn Database) -> Result<Vec<&'static str>> {
    let mut taken = Vec::new();
    for (name, table) in LATER {
        taken
            .extend(database.definition_of(name)?.filter(|sql| !sql.contains(table)).map(|_| name));
    }
    Ok(taken)
}

pub(crate) fn are_complete(database: &mut dyn Database) -> Result<bool> {
    LATER.iter().try_fold(true, |all, (name, _)| Ok(all && database.definition_of(name)?.is_some()))
}

/// Drops the views that show the input's columns, so that they can be made again with fewer. If a
/// user's views or grants rest on them, it drops nothing and returns false.
pub(crate) fn drop_wide(database: &mut dyn Database) -> Result<bool> {
    let taken = taken(database)?;
    let ours = Vec::from_iter(WIDE.into_iter().filter(|name| !taken.contains(name)));
    for name in &ours {
        if database.is_relied_on(name)? {
            return Ok(false);
        }
    }
    ours.iter().try_for_each(|name| database.execute(&format!("DROP VIEW IF EXISTS {name}")))?;
    Ok(true)
}

/// Makes the views, or adds the columns that they lack.
pub(crate) fn define(database: &mut dyn Database, state: &State, are_new: bool) -> Result<()> {
    let dialect = database.dialect();
    let taken = taken(database)?;
    let define = |(name, query): (&str, String)| match dialect {
        _ if taken.contains(&name) => String::new(),
        // A plain `CREATE` fails if a user's view has the name, which is better than replacing it.
        _ if are_new => format!("CREATE VIEW {name} AS {query};\n"),
        Dialect::Sqlite => format!("DROP VIEW IF EXISTS {name}; CREATE VIEW {name} AS {query};\n"),
        Dialect::Postgres => format!("CREATE OR REPLACE VIEW {name} AS {query};\n"),
    };
    database.execute(&queries(dialect, state).map(define).concat())
}

fn queries(dialect: Dialect, state: &State) -> [(&'static str, String); 12] {
    let time = |seconds: &str| match dialect {
        Dialect::Sqlite => format!("strftime('%Y-%m-%dT%H:%M:%SZ', {seconds}, 'unixepoch')"),
        Dialect::Postgres => format!("to_timestamp({seconds})"),
    };
    // This gives the SQL that selects each `stored` column from the JSON list in `v`. A name that a
    // `leading` column has taken gets a suffix.
    let columns = |leading: &[&str], stored: &[String]| {
        let stored = stored.iter().take(MOST_COLUMNS).map(String::as_str);
        let names = column_names(leading.iter().copied().chain(stored));
        let column = |(at, name): (usize, &String)| match dialect {
            Dialect::Sqlite => format!(", json_extract(v.data, '$[{at}]') AS {}", quoted(name)),
            Dialect::Postgres => format!(", v.parsed ->> {at} AS {}", quoted(name)),
        };
        names[leading.len()..].iter().enumerate().map(column).collect::<String>()
    };
    let input_columns = Vec::from_iter(state.schema.names().map(String::from));
    let values = |leading: &[&str]| columns(leading, &input_columns);
    let with_data = |table: &str| match dialect {
        Dialect::Sqlite => format!("{table} v"),
        // PostgreSQL's JSON cannot hold a NUL, and one would fail every query, so it is replaced.
        // `OFFSET 0` makes the server parse each row once, and not once for each column.
        Dialect::Postgres => {
            format!(
                r"(SELECT * FROM {table}, LATERAL
            (SELECT replace(replace(data, '\\', '\u005c'), '\u0000', '\ufffd')::jsonb AS parsed OFFSET 0) p) v"
            )
        }
    };
    let versions = with_data("onefold_versions");
    let pair = |of: &str| {
        format!(
            "JOIN onefold_records a ON a.record = {of}.earlier JOIN \
             onefold_records b ON b.record = {of}.later"
        )
    };
    let status = status();
    let names = "a.source AS source_l, a.id AS id_l, b.source AS source_r, b.id AS id_r";

    let records = format!(
        "SELECT r.source, r.id, r.cluster_id, c.source AS canonical_source, c.id AS canonical_id, {status} AS status,
            r.missing = 1 AS missing, {} AS first_seen, {} AS last_seen, {} AS last_changed
        FROM {PLACED} LEFT JOIN onefold_records c ON c.record = e.canonical AND c.record <> r.record",
        time("r.first_seen"),
        time(LAST_SEEN),
        time("r.last_changed")
    );
    let clean = format!(
        "SELECT e.cluster_id, (SELECT count(*) FROM onefold_records m WHERE m.cluster_id = e.cluster_id) AS record_count {}
        FROM onefold_entities e JOIN onefold_records r ON r.record = e.canonical JOIN {versions} ON v.version = r.version",
        values(&["cluster_id", "record_count"])
    );
    let variants = format!(
        "SELECT r.cluster_id, r.source AS record_source, r.id AS record_id, {status} AS record_status {}
        FROM {PLACED} JOIN {versions} ON v.version = r.version",
        values(&["cluster_id", "record_source", "record_id", "record_status"])
    );
    let history = format!(
        "SELECT r.source AS record_source, r.id AS record_id, v.version AS record_version, {} AS valid_from,
            v.version = r.version AS is_current {}
        FROM onefold_records r JOIN {versions} ON v.record = r.record",
        time("v.since"),
        values(&["record_source", "record_id", "record_version", "valid_from", "is_current"])
    );
    let review_queue = format!(
        "SELECT {names}, a.cluster_id AS cluster_id_l, b.cluster_id AS cluster_id_r,
            o.probability AS match_probability, o.priority
        FROM {OPEN_QUEUE} o {}",
        pair("o")
    );
    let status_counts = format!(
        "SELECT status, count(record) AS records FROM (
            SELECT {status} AS status, r.record FROM {PLACED}
            UNION ALL SELECT 'canonical', NULL UNION ALL SELECT 'duplicate', NULL UNION ALL SELECT 'review', NULL
        ) every GROUP BY status"
    );
    let label = "CASE x.is_same % 2 WHEN 1 THEN 'same' ELSE 'different' END";
    let decisions = format!(
        "SELECT {names}, {label} AS label, x.reviewer AS maker,
            {} AS decided_at, CAST(NULL AS double precision) AS match_probability
        FROM onefold_verdicts x {}
        UNION ALL
        SELECT c.source, c.id, r.source, r.id, 'same', 'auto', {},
            CASE WHEN c.placed_at > r.placed_at THEN c.probability ELSE r.probability END
        FROM {PLACED} JOIN onefold_records c ON c.record = e.canonical AND c.record <> r.record
        WHERE NOT EXISTS (SELECT 1 FROM onefold_verdicts x WHERE x.later = r.record AND x.earlier = c.record)
        AND NOT EXISTS (SELECT 1 FROM onefold_verdicts x WHERE x.later = c.record AND x.earlier = r.record)
        UNION ALL
        SELECT source_l, id_l, source_r, id_r, {label}, reviewer, {}, NULL FROM onefold_waiting_verdicts x",
        time("x.decided_at"),
        pair("x"),
        time("CASE WHEN c.placed_at > r.placed_at THEN c.placed_at ELSE r.placed_at END"), time("x.decided_at")
    );
    let cluster_log = format!(
        "SELECT number, {} AS happened_at, event, from_cluster_id, to_cluster_id, \
         records, maker FROM onefold_events",
        time("happened_at")
    );
    let cluster_ids = "SELECT cluster_id, CASE WHEN canonical IS NULL THEN successor ELSE cluster_id END AS current_cluster_id
        FROM onefold_entities";
    let golden = format!(
        "SELECT cluster_id, record_count {} FROM {} WHERE is_current = 1 ORDER BY v.cluster_id",
        columns(&["cluster_id", "record_count"], &state.golden_columns()),
        with_data("onefold_feed")
    );
    let entity_status = "SELECT cluster_id, record_count, missing = 1 AS missing
        FROM onefold_feed WHERE is_current = 1 ORDER BY cluster_id";
    let overrides = format!(
        "SELECT current_cluster_id AS cluster_id, column_name, value, steward, {} AS made_at FROM {OVERRIDES}",
        time("made_at")
    );
    [
        ("records", records),
        ("clean", clean),
        ("variants", variants),
        ("history", history),
        ("review_queue", review_queue),
        ("status_counts", status_counts),
        ("decisions", decisions),
        ("cluster_log", cluster_log),
        ("cluster_ids", cluster_ids.into()),
        ("golden", golden),
        ("entity_status", entity_status.into()),
        ("overrides", overrides),
    ]
}
