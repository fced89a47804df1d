//! Taking a sync back. Random sequences of it are in `nights`.

use super::feed::two_nights;
use super::*;

impl Site {
    /// Gives what it said.
    fn undo(&self) -> String {
        let done = self.command(&self.on("undo")).assert().success();
        String::from_utf8(done.get_output().stderr.clone()).unwrap()
    }

    fn views(&self) -> Vec<String> {
        let views =
            ["records", "clean", "golden", "history", "review_queue", "decisions", "cluster_log"];
        views.map(|view| self.sql(&format!("SELECT * FROM {view} ORDER BY 1, 2, 3, 4"))).into()
    }
}

#[test]
fn each_undo_gives_back_the_views_and_the_night_can_be_run_again() {
    let site = Site::with("1.jsonl", registry_part(0..5)).and("2.jsonl", registry_part(3..7));
    let nights = ["2.jsonl --snapshot --force", "--threshold 0.95", "--retrain"]
        .map(|night| format!("{night} --as-of 2026-02-01"));
    let mut states = vec![site.sync("1.jsonl --as-of 2026-01-01").views()];
    states.extend(nights.iter().map(|night| site.sync(night).views()));
    for state in states.iter().rev().skip(1) {
        site.undo();
        assert!(site.views() == *state);
    }
    site.fails(&site.on("undo"), &["made this store"]);
    for (night, state) in nights.iter().zip(&states[1..]) {
        assert!(site.sync(night).views() == *state, "{night}");
    }
}

#[test]
fn a_column_that_a_bad_night_brought_goes_with_it() {
    let site = two_nights().and("3.csv", "id,a,title\n1,x,p\n");
    let before = site.views();
    site.sync("3.csv --force").undo();
    assert_eq!(site.views(), before);
}

#[test]
fn undo_reaches_as_far_as_the_config_says() {
    let site =
        two_nights().and("short.toml", "sync.undo_depth = 1").and("3.csv", "id,a,b\n7,u,u\n");
    site.sync("3.csv -c short.toml").undo();
    site.fails(&site.on("undo"), &["undo_depth"]);
    assert_has(&site.prints(&site.on("runs")), &["sync, undone by 4"]);
}

#[test]
fn a_decision_and_an_override_wait_for_the_records_that_an_undo_took() {
    let site = two_nights().and("d.csv", "id_l,id_r,label\n4,5,different\n");
    site.prints(&site.on("review --import d.csv"));
    site.prints(&site.on("override 5 a Vole"));
    assert_has(&site.undo(), &["kept aside", "1 decision", "1 override"]);
    assert_eq!(site.sync("2.csv").groups(), "1 | 3 5 | 4 | 2 | 6");
    assert_eq!(site.sql("SELECT id FROM golden WHERE a = 'Vole'"), "6");
}

#[test]
fn what_was_erased_stays_erased() {
    let site = two_nights();
    site.prints(&site.on("erase 2"));
    assert_has(&site.undo(), &["still erased: 1 record"]);
    assert_eq!(site.clusters(), "1:1 3:2 4:3");
}

#[test]
fn a_sync_of_the_first_release_cannot_be_undone_and_the_next_can() {
    let site = Site::with("f.csv", "id,name\n901,Avocet Valves\n").with_sample_store(1);
    let before = (site.dump(), site.clusters());
    site.fails(&site.on("undo"), &["an earlier release"]);
    assert!(site.dump() == before.0);
    site.sync("f.csv --source late").undo();
    assert_eq!(site.clusters(), before.1);
}

#[test]
fn a_store_of_format_version_2_opens_whole_and_its_night_is_undone() {
    let site = Site::with("f.csv", FIRMS).with_sample_store(2);
    assert_eq!(site.sql("SELECT a FROM golden"), "Steward | y | w | v");
    assert_has(&site.prints(&site.on("changes")), &["default,2,changed,1,4"]);
    assert_has(&site.prints(&site.on("explain 4")), &["because record 5 came"]);
    site.undo();
    assert_eq!(site.clusters(), "1:1 2:1 3:2 4:3");
    assert_eq!(super::feed::Replica::default().catch_up(&site).golden(), site.golden());
    assert_eq!(site.sql("SELECT a FROM golden"), "Steward | y | z");
}

#[test]
fn an_id_that_an_undo_took_back_goes_to_no_other_entity() {
    let site = Site::with("1.csv", FIRMS)
        .and("2.csv", "id,name\n6,Avocet Valves Ltd\n7,Curlew Foods Ltd\n")
        .and("other.csv", "id,name\n6,Quill and Marsh LLP\n8,Bittern Homes Ltd\n")
        .and("again.csv", "id,name\n7,Curlew Foods Ltd\n");
    assert!(site.sync("1.csv").sync("2.csv").clusters().ends_with("6:4 7:5"));
    site.undo();
    assert!(site.sync("other.csv").clusters().ends_with("5:3 6:6 8:7"));
    assert!(site.sync("again.csv").clusters().ends_with("6:6 7:5 8:7"));
    assert_eq!(super::feed::Replica::default().catch_up(&site).golden(), site.golden());
}

#[test]
fn a_store_of_format_version_3_opens_whole_and_remembers_what_its_undo_took() {
    let site =
        Site::with("2.csv", "id,a,b,spend\n5,u,u,7.50\n6,other,firm,1.00\n").with_sample_store(3);
    assert_eq!(site.sql("SELECT a, spend_sum FROM golden WHERE id = '1'"), "x 30.75");
    site.prints(&site.on("erase 6"));
    assert_eq!(site.sync("2.csv").clusters(), "1:1 2:1 3:2 4:3 5:4 6:6");
}
