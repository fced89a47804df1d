//! Reviewing and measuring a store.

use super::*;
use crate::review::Server;

fn synced() -> Site {
    let site = Site::of(doubtful());
    site.sync("f.csv -c c.toml");
    site
}

fn server_of(site: &Site, reviewer: &str) -> Server {
    Server::of(&["--store", &site.store, "--reviewer", reviewer, "--wait", "0"])
}

#[test]
fn undo_takes_back_only_its_own_decision() {
    let site = synced();
    let [first, second] = [0, 1].map(|_| server_of(&site, "Ann"));
    first.answer("same&left=3&right=4");
    second.answer("withdraw&left=3&right=4");
    // It is given the number that has just become free.
    server_of(&site, "Bo").answer("same&left=0&right=2");
    first.answer("undo");
    assert_eq!(site.sql("SELECT reviewer FROM onefold_verdicts"), "Bo");
}

#[test]
fn undo_in_the_output_folder_reaches_the_store() {
    let site = synced();
    let page = Server::of(&[site.path("out").to_str().unwrap()]);
    page.answer("same&left=3&right=4");
    assert_eq!(site.sync("").groups(), "1 2 | 3 | 4 5 | 6");
    page.answer("undo");
    assert_eq!(site.sync("").groups(), "1 2 | 3 | 4 | 6 | 5");
    assert_eq!(site.sql("SELECT count(*) FROM onefold_verdicts"), "0");
}

#[test]
fn during_a_long_sync_pages_show_and_an_answer_is_asked_for_again() {
    use std::sync::{Arc, Barrier, Once};

    use onefold::{Input, Job, Store};

    let site = synced().and("more.csv", "id,a,b,kind\n7,x,p,firm\n");
    let page = server_of(&site, "Ann");
    let gate = Arc::new(Barrier::new(2));
    let (held, once) = (gate.clone(), Once::new());
    let job = Job::dedupe([Input::path(site.path("more.csv"))]).on_progress(move |progress| {
        if progress.stage == "track" {
            once.call_once(|| (0..2).for_each(|_| _ = held.wait()));
        }
    });
    let sync = job.sync(Store::at(&site.store));
    let sync = std::thread::spawn(move || sync.run().map(drop));

    gate.wait();
    let refusal = page.post(&page.form("same&left=0&right=2"));
    gate.wait();
    assert_has(&refusal, &["503", "Nothing was saved", "--wait", "Are these the same?"]);
    sync.join().unwrap().unwrap();
    assert_has(&page.get("/?left=0&right=2"), &["3 records and 1 record"]);
    page.answer("same&left=0&right=2");
    assert_eq!(site.sync("").groups(), "1 2 3 7 | 4 | 5 | 6");
}

#[test]
fn a_store_is_evaluated_and_audited() {
    let site = synced().and("truth.csv", "id,entity\n1,a\n2,a\n3,a\n4,b\n5,c\n");
    assert_has(
        &site.prints(&site.on("evaluate --truth truth.csv")),
        &["Per record      1.000   0.333"],
    );
    site.prints(&site.on("review --audit --export audit.csv"));
    let sample = std::fs::read_to_string(site.path("audit.csv")).unwrap();
    let site = site.and("audit.csv", sample.replace(",,", ",same,"));
    site.prints(&site.on("evaluate figures --audit audit.csv"));
    assert_has(
        &std::fs::read_to_string(site.path("figures/evaluation.json")).unwrap(),
        &["\"recall\": 0.25"],
    );
}

#[test]
fn a_poor_verdict_stops_a_strict_sync_and_a_quick_one_repeats_the_last() {
    let site = Site::with("r.jsonl", registry_part(0..9)).and("more.jsonl", registry_part(9..10));
    site.sync("r.jsonl");
    site.sync_fails("more.jsonl --threshold 0.999999999 --strict", &["verdict is poor"]);
    let quick = site.command(&site.on("sync more.jsonl")).assert().success();
    assert_has(
        &String::from_utf8_lossy(&quick.get_output().stderr),
        &["Verdict   good", "last matched"],
    );
}

#[test]
fn the_report_of_a_sync_says_what_it_changed_and_compared() {
    let site = synced().and("more.csv", "id,a,b,kind\n7,z,p,firm\n");
    let report = site.sync("more.csv").text("report.html");
    assert_has(&report, &["1 new, 0 changed", "<b>1</b>pairs compared by this sync"]);
}

#[test]
fn the_histogram_of_a_sync_has_only_the_pairs_that_the_store_has_now() {
    let site = synced();
    for value in ["r", "s", "t"] {
        std::fs::write(site.path("f.csv"), format!("id,a,b,kind\n3,x,{value},firm\n")).unwrap();
        assert_has(&site.sync("f.csv").text("report.html"), &["the 4 pairs in the store"]);
    }
}

#[test]
fn a_split_on_the_page_holds_through_syncs_and_is_undone_in_one_step() {
    let site = Site::of(crate::review::clusters::two_spellings());
    assert_eq!(site.sync("f.csv").groups(), "1 2 3 4 5 | 6");
    let page = Server::of(&["--store", &site.store]);
    page.answer("split&member=1&member=3&row=0");
    assert_has(&page.page(), &[">1 of "]);
    assert_eq!(site.sync("").groups(), "1 3 5 | 6 | 2 4");
    assert_has(&page.page(), &[">0 of "]);
    assert_has(&page.get("/decisions"), &["<b>split</b> into 2 groups"]);
    let labels =
        "SELECT label, count(*) FROM decisions WHERE maker <> 'auto' GROUP BY 1 ORDER BY 1";
    assert_eq!(site.sql(labels), "different 1 | same 3");
    assert_eq!(site.sync("f.csv --retrain --threshold 0.9999999").groups(), "1 3 5 | 6 | 2 4");
    assert_has(&site.prints(&site.on("explain 1 2")), &["were split from each other"]);
    page.answer("undo");
    assert_eq!(site.sync("--threshold 0.5").groups(), "1 2 3 4 5 | 6");
}
