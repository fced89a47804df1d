//! Erasure, checked by searching the bytes of the database's files.

use std::fs;
use std::path::PathBuf;

use super::*;

/// Firms that keep their VAT numbers, and six rows of one name that each have another.
pub fn with_stand_in() -> String {
    table("id,name,vat", |at| match at {
        84.. => format!("{at},Zephyrine Quaddle,GB{}", 700_100_200 + 37 * at),
        _ => format!("{at},{},GB{}", firm(at / 3), 300_100_200 + 91 * (at / 3)),
    })
}

impl Site {
    fn files(&self) -> Vec<PathBuf> {
        if server().is_none() {
            return ["", "-wal", "-journal"].map(|end| (self.store.clone() + end).into()).into();
        }
        self.sql("CHECKPOINT");
        // The store's tables with their indexes and their overflow, and the planner's statistics.
        let sql = format!(
            "WITH tables AS (SELECT oid, reltoastrelid FROM pg_class
                WHERE relnamespace = '{}'::regnamespace AND relkind <> 'v')
            SELECT current_setting('data_directory') || '/' || pg_relation_filepath(oid)
            FROM (SELECT oid FROM tables UNION SELECT reltoastrelid FROM tables
                UNION SELECT 'pg_statistic'::regclass::oid) every WHERE oid <> 0",
            self.schema
        );
        self.sql(&sql).split(" | ").map(PathBuf::from).collect()
    }

    /// In any letter case.
    fn has_on_disk(&self, text: &str) -> bool {
        let contents = self.files().into_iter().filter_map(|file| fs::read(file).ok());
        let mut contents = contents.map(|bytes| String::from_utf8_lossy(&bytes).to_lowercase());
        contents.any(|contents| contents.contains(&text.to_lowercase()))
    }
}

#[test]
fn a_stand_in_name_leaves_the_config_and_the_journal_and_still_matches_nothing() {
    let site = Site::with("1.csv", with_stand_in())
        .and("2.csv", "id,name,vat\n100,Avocet Valves Ltd,\n")
        .and("3.csv", "id,name,vat\n101,Zephyrine Quaddle,\n102,Zephyrine Quaddle,\n");
    site.sync("1.csv").sync("2.csv");
    assert_has(&site.text("config.toml"), &["stand_ins = [\"Zephyrine Quaddle\"]"]);
    assert!(site.has_on_disk("Zephyrine"));
    site.prints(&site.on("erase 84 85 86 87 88 89"));
    assert!(!site.has_on_disk("Zephyrine") && !site.dump().concat().contains("Zephyrine"));

    site.prints(&site.on("undo"));
    assert!(!site.dump().concat().contains("Zephyrine"));
    let entities = "SELECT count(DISTINCT cluster_id) FROM records WHERE length(id) = 3";
    assert_eq!(site.sync("3.csv").sql(entities), "2");
}

#[test]
fn a_record_that_an_undo_took_out_is_erased_from_the_files() {
    let night = table("id,name,postcode,phone", |at| format!("x{at},Xanthippe {},,", firm(at)));
    let site = Site::with("1.csv", FIRMS).and("2.csv", night);
    site.sync("1.csv").sync("2.csv --force").prints(&site.on("undo"));
    assert!(site.has_on_disk("Xanthippe"));
    site.fails(&site.on("erase x900"), &["no record"]);
    site.prints(&site.on("erase x7"));
    assert!(!site.has_on_disk("Xanthippe"));
    site.fails(&site.on("erase x7"), &["no record"]);
}

#[test]
fn an_erasure_that_stopped_after_its_commit_is_finished_by_the_same_command() {
    let site = Site::with("f.csv", FIRMS.replace("Brook", "Yevgenia"));
    site.sync("f.csv");
    let begin = "SELECT count(*) FROM onefold_versions";
    let reader: Box<dyn std::any::Any> = match server() {
        Some(_) => {
            let mut client = site.connect();
            // It holds no lock on the tables, but could still ask for their old rows.
            client.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").unwrap();
            Box::new(client)
        }
        None => {
            let connection = Connection::open(&site.store).unwrap();
            connection.execute_batch("BEGIN").unwrap();
            connection.query_row(begin, [], |_| Ok(())).unwrap();
            Box::new(connection)
        }
    };
    site.command(&site.on("erase 5 --wait 0")).assert().code(1);
    drop(reader);
    assert_eq!(site.clusters(), "1:1 2:1 3:2 4:2");
    site.prints(&site.on("erase 5"));
    assert!(!site.has_on_disk("Yevgenia"));
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn an_erasure_finishes_through_a_pooler_that_shares_sessions() {
    let site = Site::with("f.csv", FIRMS.replace("Brook", "Wilhelmina"));
    let pooler = std::env::var("ONEFOLD_TEST_POOLER").unwrap();
    let pooled = format!("--store {pooler}?schema={}", site.schema);
    site.prints(&format!("sync f.csv {pooled}"));
    assert!(site.has_on_disk("Wilhelmina"));
    site.prints(&format!("erase 5 --wait {PATIENCE} {pooled}"));
    assert!(!site.has_on_disk("Wilhelmina"));
}

#[test]
fn an_erased_record_leaves_no_key_value_or_edge_in_the_index() {
    let site = Site::with("f.csv", FIRMS).and("g.csv", "id,name\n6,Brook Dentol Care Hull\n");
    let index = || site.sql("SELECT * FROM onefold_pages WHERE page >> 32 > 1 ORDER BY page");
    site.sync("f.csv");
    let before = index();
    site.sync("g.csv");
    assert!(index() != before);
    site.prints(&site.on("erase 6"));
    assert!(index() == before);
}
