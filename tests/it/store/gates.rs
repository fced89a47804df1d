//! Bad nights stop, and a dry run changes nothing.

use super::*;

fn loaded() -> Site {
    let site = Site::with("r.jsonl", registry());
    site.sync("r.jsonl --source crm --as-of 2026-01-01");
    site
}

fn edited(edit: impl Fn(usize, &mut serde_json::Value)) -> String {
    let line = |(at, line): (usize, &str)| {
        let mut record = serde_json::from_str(line).unwrap();
        edit(at, &mut record);
        format!("{record}\n")
    };
    registry().lines().enumerate().map(line).collect()
}

#[test]
fn each_bad_night_stops_with_its_cause_and_changes_nothing() {
    let renamed = registry().replace(r#", "name": "#, r#", "title": "#);
    let mut site = loaded();
    for (night, options, parts) in [
        (renamed, "--source crm", &["no column `name`", "[input.rename.crm]"][..]),
        (
            edited(|_, record| record["address"]["postalCode"] = "N/A".into()),
            "--source crm",
            &["`address_postalCode`", "is empty in"],
        ),
        (
            registry_part(0..6),
            "--source crm --snapshot",
            &["1,000 records, and 400 would go missing", "`missing`"],
        ),
        (registry_part(0..6), "--source crm --snapshot --retrain", &["400 would go missing"]),
        (registry(), "--retrain", &["1,000 of the 1,000 new records"]),
        (registry(), "--snapshot", &["1,000 of the 1,000 new records", "--source crm"]),
        (
            edited(|at, record| record["id"] = format!("x{at}").into()),
            "--source crm",
            &["ids are as before"],
        ),
        (
            edited(|_, record| record["details"]["scale"] = "huge".into()),
            "--source crm",
            &["1,000 would change"],
        ),
    ] {
        site = site.and("night.jsonl", night);
        site.sync_fails(
            &format!("night.jsonl {options}"),
            &[parts, &["nothing was changed", "--force"]].concat(),
        );
    }
    site.sync("night.jsonl --source crm --force");
}

#[test]
fn a_night_that_splits_many_entities_stops_unless_the_config_allows_it() {
    let estranged = edited(|at, record| {
        if at % 4 == 0 {
            *record = serde_json::json!({ "id": record["id"], "name": format!("{}{} Ltd", word(at), word(at / 35)) });
        }
    });
    let site = loaded()
        .and("night.jsonl", estranged)
        .and("lax.toml", "sync.gates = { split = 0.9, replaced = 1.0, emptied = 1.0 }")
        .and("strict.toml", "sync.gates = { replaced = 1.0, emptied = 1.0 }")
        .and("wrong.toml", "sync.gates.split = 25");
    site.sync_fails("night.jsonl --source crm -c strict.toml", &["would be split", "`split`"]);
    site.sync_fails("night.jsonl --source crm -c wrong.toml", &["[sync.gates]", "cannot be 25"]);
    site.sync("night.jsonl --source crm -c lax.toml");
}

#[test]
fn a_source_with_a_quote_in_its_name_is_counted() {
    let site = Site::with("r.jsonl", registry()).and("night.jsonl", registry_part(0..6));
    site.sync("r.jsonl --source o'brien");
    site.sync_fails("night.jsonl --source o'brien --snapshot", &["1,000 records, and 400"]);
}

#[test]
fn a_verdict_that_turns_poor_stops() {
    loaded().sync_fails("--threshold 0.999999999999", &["verdict would turn poor"]);
}

#[test]
fn an_ordinary_night_and_a_new_source_pass() {
    let other = table("id,name", |at| format!("{at},{} {} Ltd", word(at), word(at / 35)));
    let site = loaded().and("night.jsonl", registry_part(0..9)).and("other.csv", other);
    site.sync("night.jsonl --source crm --snapshot").sync("other.csv --source erp");
    assert_eq!(site.sql("SELECT count(*) FROM records"), "1090");
}

#[test]
fn a_dry_run_writes_what_would_change_and_says_what_would_stop_it() {
    let site = loaded().and("night.jsonl", registry_part(0..3));
    let before = site.dump();
    site.sync("night.jsonl --source crm --snapshot --dry-run");
    assert!(site.dump() == before);
    assert_eq!(site.changes().matches("missing").count(), 700);
    let report = site.text("report.html");
    assert_has(&report, &["a sync would stop", "700 would go missing", "this sync would change"]);
    assert!(!report.contains("this sync changed"));
    assert_eq!(site.json("summary.json")["dry_run"], true);

    let fresh = Site::with("f.csv", FIRMS);
    assert_eq!(fresh.sync("f.csv --dry-run").groups(), "1 2 | 3 4 | 5");
    fresh.fails(&fresh.on("status"), &["no store"]);
    fresh.run("sync f.csv --store new/s.db --dry-run");
    assert!(!fresh.path("new").exists());
}

#[test]
fn changes_have_each_records_old_and_new_cluster() {
    let site = Site::with("c.toml", EITHER)
        .and("1.csv", "id,a,b\n1,x,p\n2,y,q\n3,z,r\n")
        .and("2.csv", "id,a,b\n1,x,p\n2,x,q\n4,w,s\n");
    let changes = site.sync("1.csv -c c.toml").sync("2.csv --snapshot").table("changes");
    assert_eq!(texts(&changes, "previous_cluster_id"), ["1", "2", "null", "3"]);
    assert_eq!(texts(&changes, "cluster_id"), ["1", "1", "4", "3"]);
}

#[test]
fn a_large_batch_into_a_small_store_is_matched_as_a_whole_and_outgrows_the_model() {
    let synced = |option: &str| {
        let site = Site::with("few.jsonl", registry_part(0..1)).and("all.jsonl", registry());
        site.sync("few.jsonl").sync(&format!("all.jsonl --source second{option}"));
        (site.clusters(), site.json("summary.json")["pairs_compared"].clone(), site.warnings())
    };
    let (by_itself, on_request) = (synced(""), synced(" --rematch"));
    assert!(by_itself == on_request);
    assert_has(&by_itself.2, &["outgrown", "--retrain"]);
}

#[test]
fn a_night_that_adds_or_merges_too_much_stops() {
    let batch = |rows: std::ops::Range<usize>, a: fn(usize) -> usize| {
        String::from_iter(
            ["id,a,b\n".into()]
                .into_iter()
                .chain(rows.map(|at| format!("{at},a{},b{at}\n", a(at)))),
        )
    };
    let site = Site::with("c.toml", EITHER)
        .and("1.csv", batch(0..1000, |at| at))
        .and("more.csv", batch(1000..3100, |at| at))
        .and("alike.csv", batch(0..400, |at| at - at % 2));
    site.sync("1.csv -c c.toml").sync_fails("more.csv", &["2,100 would be added", "`new`"]);
    site.sync_fails("alike.csv", &["200 would be merged", "`merged`"]);
}

#[test]
fn ids_that_now_name_other_firms_stop_the_sync() {
    let numbered = |count: usize, name: &dyn Fn(usize) -> String| {
        String::from_iter((1..=count).map(|id| format!("{id},{}\n", name(id))))
    };
    let stranger =
        |id: usize| format!("Wyz{} Quest Trading", ["yx", "ew", "wye"][id % 3].repeat(1 + id % 4));
    for count in [6, 120] {
        let site = Site::with("1.csv", "id,name\n".to_owned() + &numbered(400, &firm))
            .and("2.csv", "id,name\n".to_owned() + &numbered(count, &stranger))
            .and(
                "respelt.csv",
                "id,name\n".to_owned()
                    + &numbered(count, &|id| firm(id).to_uppercase().replace("LTD", "LIMITED")),
            );
        site.sync("1.csv");
        site.sync_fails(
            "2.csv",
            &[&format!("{count} ids of source `default`"), "--source", "`replaced`"],
        );
        site.sync("respelt.csv").sync("2.csv --source other");
    }
}

#[test]
fn a_cut_snapshot_stops_a_small_store_and_growth_does_not() {
    let site = Site::with("1.jsonl", registry_part(0..1))
        .and("cut.jsonl", String::from_iter(registry().split_inclusive('\n').take(55)))
        .and("all.jsonl", registry_part(0..9))
        .and("off.toml", "sync.gates.from_records = 500");
    site.sync("1.jsonl")
        .sync_fails("cut.jsonl --snapshot", &["100 records, and 45 would go missing"]);
    site.sync("all.jsonl --snapshot").prints(&site.on("undo"));
    site.sync("cut.jsonl --snapshot -c off.toml");
}
