//! PostgreSQL as input and output.

use onefold::polars::prelude::*;

use super::*;

/// A site whose schema has the table `Odd "Firms".v2`.
fn site() -> (Site, String) {
    let site = Site::with("f.csv", FIRMS);
    let sql = r#"
        CREATE TABLE "Odd ""Firms"".v2" (
            id int, name text, address jsonb, tags text[], "Turnover; €" numeric(12,2), ratio float8,
            active bool, founded date, seen timestamptz, opens time, logo bytea, key uuid);
        INSERT INTO "Odd ""Firms"".v2" VALUES
            (1, 'Orr Valves Ltd', '{"postcode": "LS11 5DD"}', '{a,b}', 12.50, 0.1, true, '1999-12-31',
             '2026-01-01 10:00:00.5+02', '08:30:00.25', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
            (2, 'ORR VALVES LIMITED', '{"postcode": "LS11 5DD"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
            (3, E'Brook\t\\N\n''s Dental', NULL, '{}', -1, 'NaN', false, NULL, NULL, NULL, '', NULL)"#;
    site.connect().batch_execute(&format!("CREATE SCHEMA {}; {sql}", site.schema)).unwrap();
    let table = format!(r#"{}."Odd ""Firms"".v2""#, site.schema);
    (site, table)
}

/// The first of the `arguments` is split at its spaces. Gives the exit status and the messages.
pub fn run(site: &Site, arguments: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = site.command(arguments[0]);
    let output = command
        .args(&arguments[1..])
        .env_clear()
        .env("HOME", site.path(""))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!message.contains("sesame"), "{message}");
    (output.status.code().unwrap(), message)
}

#[track_caller]
fn assert_succeeds((status, message): (i32, String)) {
    assert_eq!(status, 0, "{message}");
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_table_goes_through_with_its_types_and_no_password_is_written() {
    let (site, table) = site();
    let url = server().unwrap();
    assert_succeeds(run(
        &site,
        &["dedupe -o out", &url, "--table", &table, "--to", &site.store],
        &[],
    ));
    assert_eq!(site.groups(), "1 2 | 3");
    assert_eq!(site.table("deduplicated")["Turnover; €"].dtype(), &DataType::Decimal(12, 2));
    let rows = [
        r#"1 2 1 Orr Valves Ltd LS11 5DD ["a", "b"] 12.50 0.1 1 1999-12-31 2026-01-01T08:00:00.5Z 08:30:00.25 \x00ff a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"#,
        "2 1 3 Brook\t\\N\n's Dental null [] -1.00 NaN 0 null null null \\x null",
    ];
    assert_eq!(site.sql("SELECT * FROM deduplicated ORDER BY 1"), rows.join(" | "));
    assert_eq!(
        site.sql("SELECT pg_typeof(seen), pg_typeof(id) FROM deduplicated LIMIT 1"),
        "timestamp with time zone integer"
    );

    let query = format!("SELECT name, name AS \"NAME\" FROM {table} -- no id\n;");
    assert_succeeds(run(&site, &["dedupe -o out", &url, "--query", &query], &[]));
    assert_has(&site.warnings(), &["the query at postgres://tester:***@", "row numbers"]);
    for file in ["summary.json", "config.toml", "model.json", "report.html", ".onefold/run.json"] {
        assert!(!site.text(file).contains("sesame"), "{file}");
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_table_is_synced_and_its_results_are_replaced_together() {
    let (site, table) = site();
    let sync = || {
        run(
            &site,
            &[
                "sync --snapshot",
                &server().unwrap(),
                "--table",
                &table,
                "--store",
                &site.store,
                "--to",
                &site.store,
            ],
            &[],
        )
    };
    assert_succeeds(sync());
    site.sql(&format!(
        "CREATE VIEW mine AS SELECT * FROM changes; DELETE FROM {table} WHERE id = 2"
    ));
    assert_succeeds(sync());
    assert_eq!(
        site.sql("SELECT id, change FROM mine ORDER BY 1"),
        "1 unchanged | 2 missing | 3 unchanged"
    );

    site.sql(&format!(
        "UPDATE {table} SET name = 'Curlew' WHERE id = 3; COMMENT ON TABLE changes IS NULL"
    ));
    let before = site.dump();
    let (status, message) = sync();
    assert!(status == 2 && site.dump() == before);
    assert_has(&message, &["\"changes\"", "onefold did not write it", "?schema="]);
    assert_eq!(site.sql("SELECT count(*) FROM deduplicated WHERE name = 'Curlew'"), "0");
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_wrong_table_or_query_is_refused() {
    let (site, table) = site();
    let delete = format!("WITH gone AS (DELETE FROM {table} RETURNING *) SELECT * FROM gone");
    for (flag, value, part) in [
        ("--table", "x; DROP TABLE y", "no such table"),
        ("--query", "SELECT nmae FROM pg_class", "nmae"),
        ("--query", "SELECT 1 / 0", "division by zero"),
        ("--query", &delete, "one SELECT"),
        ("--source", "crm", "--table or --query"),
    ] {
        let (status, message) =
            run(&site, &["dedupe -o out", &server().unwrap(), flag, value], &[]);
        assert!(status == 2 && message.contains(part), "{message}");
    }
    assert_eq!(site.sql(&format!("SELECT count(*) FROM {table}")), "3");
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn results_share_a_new_schema_with_the_store_and_hold_up_no_reader() {
    let site = Site::with("f.csv", FIRMS).and("g.csv", "id,name,xmin\n6,Avocet Ltd,0\n");
    let sync = |file: &str| {
        assert_succeeds(run(
            &site,
            &["sync", file, "--store", &site.store, "--to", &site.store],
            &[],
        ))
    };
    sync("f.csv");
    let mut reader = site.connect();
    reader
        .batch_execute(
            "CREATE VIEW mine AS SELECT name FROM deduplicated; COMMIT; BEGIN; SELECT * FROM mine",
        )
        .unwrap();
    sync("f.csv");
    drop(reader);
    sync("g.csv");
    assert_eq!(
        site.sql("SELECT name, xmin_2 FROM mine NATURAL JOIN deduplicated WHERE xmin_2 = '0'"),
        "Avocet Ltd 0"
    );
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_new_store_replaces_nobodys_view() {
    let (site, _) = site();
    site.sql("CREATE VIEW status_counts AS SELECT 'open' AS status, 5::bigint AS records");
    site.fails(&site.on("sync f.csv"), &["status_counts", "?schema="]);
    assert_eq!(site.sql("SELECT * FROM status_counts"), "open 5");
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn results_are_replaced_in_a_database_that_publishes_all_its_tables() {
    let site = Site::with("f.csv", FIRMS);
    site.sql(&format!("CREATE DATABASE {}", site.schema));
    let url = format!("{}/{}", server().unwrap().trim_end_matches("/postgres"), site.schema);
    let mut client = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    client.batch_execute("CREATE PUBLICATION everything FOR ALL TABLES").unwrap();
    let write =
        || assert_succeeds(run(&site, &["sync f.csv --pairs --store", &url, "--to", &url], &[]));
    write();
    write();
    client.batch_execute("ALTER TABLE onefold.clusters REPLICA IDENTITY DEFAULT").unwrap();
    write();
    assert_eq!(client.query("SELECT 1 FROM onefold.clusters", &[]).unwrap().len(), 5);
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn erased_values_leave_the_servers_statistics_or_the_error_says_so() {
    let site = Site::with("f.csv", FIRMS);
    site.sync("f.csv");
    let sampled = |word: &str| {
        site.sql(&format!(
            "SELECT count(*) FROM pg_stats s WHERE schemaname = '{}' AND s::text LIKE '%{word}%'",
            site.schema
        ))
    };
    assert_eq!(sampled("Brook"), "0");
    // A store that was made in an earlier format has its versions and its feed sampled.
    for table in ["onefold_versions", "onefold_feed"] {
        site.sql(&format!("ALTER TABLE {table} ALTER data SET STATISTICS -1; ANALYZE {table}"));
    }
    assert_eq!(sampled("Brook"), "2");
    site.prints(&site.on("erase 5"));
    assert_eq!([sampled("Brook"), sampled("Tapley")], ["0", "2"]);

    let mut reader = site.connect();
    reader.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM records").unwrap();
    let (status, message) = run(&site, &["erase 1 2 3 4 --wait 1 --store", &site.store], &[]);
    assert!(status == 1 && message.contains("values remain"), "{message}");
    drop(reader);
    site.prints(&site.on("erase"));
    assert_eq!(sampled("Tapley"), "0");
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_time_limit_of_the_servers_is_named_with_its_mend() {
    let site = Site::with("r.jsonl", registry());
    let url = server().unwrap();
    let slow = ["dedupe -o out", &url, "--query", "SELECT pg_sleep(60)::text AS name"];
    let sync = ["sync r.jsonl --store", &site.store];
    for (arguments, setting) in
        [(&slow[..], "statement_timeout"), (&sync, "idle_in_transaction_session_timeout")]
    {
        let limit = if arguments == slow { 500 } else { 1 };
        let (status, message) =
            run(&site, arguments, &[("PGOPTIONS", &format!("-c {setting}={limit}"))]);
        assert_eq!(status, 1, "{message}");
        assert_has(message.split_once("help:").unwrap().1, &[setting]);
    }
}
