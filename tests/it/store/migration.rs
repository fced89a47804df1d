//! Stores whose index another release made.

use std::panic::{self, AssertUnwindSafe};

use onefold::{Job, Store};
use sha2::{Digest, Sha256};

use super::*;
use crate::golden::{SETS, assert_golden, inputs};

impl Site {
    /// All that the store was given or has promised.
    fn given(&self) -> [String; 6] {
        let tables = ["records", "snapshots", "versions", "entities", "events", "verdicts"];
        tables.map(|table| self.sql(&format!("SELECT * FROM onefold_{table} ORDER BY 1")))
    }

    fn pages(&self, kinds: &str) -> String {
        self.sql(&format!(
            "SELECT bytes FROM onefold_pages WHERE page >> 32 IN ({kinds}) ORDER BY page"
        ))
    }

    fn edit_state(&self, from: &str, to: &str) {
        self.sql(&format!("UPDATE onefold_meta SET value = replace(value, '{from}', '{to}')"));
    }

    /// As after a change to every cleaner: the mark is another, and nothing derived is of any use.
    fn outdate(&self) -> &Self {
        self.edit_state("\"lexicon\":\"", "\"lexicon\":\"earlier ");
        self.sql("DELETE FROM onefold_pages WHERE page >> 32 > 0");
        self.sql("DELETE FROM onefold_doubts");
        self
    }
}

#[test]
fn the_first_releases_store_migrates_once_and_keeps_all_that_it_was_given() {
    let site = Site::with("f.csv", FIRMS).with_sample_store(1);
    let given = site.given();
    assert_has(&site.sync("").warnings(), &["rebuilt", "--rematch"]);
    assert_eq!(site.given(), given);

    let migrated = site.dump();
    assert!(!site.sync("").warnings().contains("rebuilt"));
    assert!(site.dump() == migrated);
}

#[test]
fn a_migrated_store_goes_on_with_the_recorded_weights_and_clusters() {
    for set in SETS {
        let site = Site::of(inputs(set));
        assert_golden(site.sync("first.csv").outdate().sync("second.csv --pairs"), set, "sync");
    }
}

#[test]
fn frequencies_are_those_of_training_and_the_queue_comes_back() {
    let site = Site::of(inputs("organisations"));
    let changed = std::fs::read_to_string(site.path("first.csv")).unwrap().replace("ar", "ur");
    let site = site.and("changed.csv", changed);
    site.sync("first.csv").sync("second.csv").sync("changed.csv").sync("--rematch");
    let queue = || site.sql("SELECT clusters FROM onefold_doubts ORDER BY 1");
    let before = (site.given(), site.pages("1"), queue());
    assert!(!queue().is_empty());

    site.outdate().sync("");
    assert!((site.given(), site.pages("1"), queue()) == before);
}

#[test]
fn clusters_that_this_release_would_not_make_are_kept_until_a_rematch() {
    let site = Site::with("f.csv", FIRMS);
    site.sync("f.csv").sql("UPDATE onefold_versions SET data = replace(replace(data, 'Brook Dental Care', 'Cafe Muller'), 'HU9 1AA', 'LS11 5DD')");
    assert_eq!(site.outdate().sync("").clusters(), "1:1 2:1 3:2 4:2 5:3");
    assert_eq!(site.sql("SELECT count(*) FROM onefold_doubts"), "1");
    assert_eq!(site.sync("--rematch").clusters(), "1:1 2:1 3:2 4:2 5:1");
}

#[test]
fn a_migration_that_is_stopped_at_any_stage_leaves_the_old_store_whole() {
    let site = Site::with("f.csv", FIRMS).with_sample_store(1);
    let before = site.dump();
    let is_stopped = |&allowed: &usize| {
        let reports = AtomicUsize::new(0);
        let job = Job::dedupe([]).on_progress(move |_| {
            if reports.fetch_add(1, Ordering::Relaxed) == allowed {
                panic::resume_unwind(Box::new(()));
            }
        });
        let job = job.sync(Store::at(&site.store));
        let is_stopped = panic::catch_unwind(AssertUnwindSafe(|| job.run().unwrap())).is_err();
        assert_eq!(site.dump() == before, is_stopped, "after {allowed} reports");
        is_stopped
    };
    assert!((0..).take_while(is_stopped).count() > 8);
}

#[test]
fn reading_an_old_store_changes_nothing_and_erasing_migrates_it() {
    let site = Site::with("f.csv", FIRMS);
    site.sync("f.csv");
    let explain = || Store::at(&site.store).run().unwrap().explain("1", "2").unwrap().to_string();
    let explained = explain();
    let outdated = site.outdate().dump();
    assert_eq!(explain(), explained);
    assert!(site.dump() == outdated);

    site.prints(&site.on("erase 1"));
    assert_eq!(site.clusters(), "2:1 3:2 4:2 5:3");
    assert!(!site.sync("").warnings().contains("rebuilt"));
}

#[test]
fn a_later_releases_index_is_refused_by_name() {
    let site = Site::with("f.csv", FIRMS);
    site.sync("f.csv").edit_state("\"derived_by\":{\"version\":", "\"derived_by\":{\"version\":99");
    site.sync_fails("f.csv --retrain", &["a later release", "version 99", "upgrade"]);
    site.fails(&site.on("status"), &["a later release"]);
}

/// Stores would go on with keys that no new record has.
#[test]
fn what_is_derived_does_not_change_without_a_new_version() {
    if server().is_some() {
        return;
    }
    let mut digest = Sha256::new();
    let mut version = String::new();
    for site in SETS.map(|set| Site::of(inputs(set))) {
        // The frequencies, the blocks, the searched values and the profiles' digests.
        digest.update(site.sync("first.csv").pages("1, 5, 6, 11"));
        version = site
            .sql("SELECT value ->> '$.derived_by.version' FROM onefold_meta WHERE key = 'state'");
    }
    let digest: String = digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let recorded = std::fs::read_to_string(project_file("tests/data/formats/derived.txt")).unwrap();
    assert_eq!(
        format!("version {version} derives {digest}"),
        recorded.trim(),
        "raise `CODE_VERSION` unless only the lexicon has changed, and record this in derived.txt"
    );
}
