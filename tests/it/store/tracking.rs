//! New, changed, unchanged and missing records.

use onefold::polars::prelude::*;

use super::*;

const SECOND: &str = "\
phone,notes,ID,name,postcode
0113 496 0101,,1,Café Müller Limited,LS11 5DD
+44 113 496 0101,,2,Cafe Muller Ltd,ls115dd
,,5,Brook Dental Care,HU9 1AA
,,6,Brook Dental Care Ltd,HU9 1AA
";

#[test]
fn each_record_is_new_changed_unchanged_or_missing_and_its_times_are_kept() {
    let site = Site::with("monday.csv", FIRMS).and("tuesday.csv", SECOND);
    assert_eq!(
        site.sync("monday.csv --as-of 2026-01-05").changes(),
        "1 new, 2 new, 3 new, 4 new, 5 new"
    );
    site.sync("tuesday.csv --snapshot --as-of 2026-01-06T03:00:00+01:00");
    assert_eq!(site.changes(), "1 unchanged, 2 changed, 5 unchanged, 6 new, 3 missing, 4 missing");
    assert_eq!(texts(&site.table("changes"), "source"), ["default"; 6]);
    assert_eq!(
        site.json("summary.json")["changes"],
        serde_json::json!({ "new": 1, "changed": 1, "unchanged": 2, "missing": 2 })
    );
    assert_eq!(site.groups(), "1 2 | 3 4 | 5 6");

    let times = site.sql(
        "SELECT id, missing, first_seen, last_seen, last_changed FROM records WHERE id < '4' ORDER BY id",
    );
    let times = times.replace("2026-01-05T00:00:00Z", "Mon").replace("2026-01-06T02:00:00Z", "Tue");
    assert_eq!(times, "1 0 Mon Tue Mon | 2 0 Mon Tue Tue | 3 1 Mon Mon Mon");
    let history = site
        .sql("SELECT name, is_current FROM history WHERE record_id = '2' ORDER BY record_version");
    assert_eq!(history, "CAFE MULLER LTD 0 | Cafe Muller Ltd 1");

    assert_has(
        &site.sync("tuesday.csv --snapshot").changes(),
        &["6 unchanged, 3 missing, 4 missing"],
    );
    assert_eq!(
        site.sync("monday.csv").changes(),
        "1 unchanged, 2 changed, 3 unchanged, 4 unchanged, 5 unchanged"
    );
    assert_eq!(site.sql("SELECT count(*) FROM records WHERE missing"), "0");
    site.sync("monday.csv --snapshot --as-of 2100-01-01")
        .sync("tuesday.csv --snapshot --as-of 2100-01-02");
    assert_eq!(
        site.sql("SELECT DISTINCT last_seen FROM records WHERE missing"),
        "2100-01-01T00:00:00Z"
    );
}

#[test]
fn the_same_batch_again_changes_nothing_but_last_seen() {
    let site = Site::with("a.jsonl", registry_part(0..8)).and("b.jsonl", registry_part(2..10));
    site.sync("a.jsonl --as-of 2026-01-01").sync("b.jsonl --snapshot --as-of 2026-01-02");
    let before = site.contents();
    site.sync("b.jsonl --snapshot --as-of 2026-01-03");
    let seen = site.sql("SELECT DISTINCT missing, last_seen FROM records ORDER BY 1");
    assert_eq!(seen, "0 2026-01-03T00:00:00Z | 1 2026-01-01T00:00:00Z");
    site.sql("UPDATE onefold_snapshots SET taken_at = taken_at - 86400");
    assert!(site.contents() == before);
}

#[test]
fn the_type_or_shape_that_a_reader_finds_is_no_change() {
    let line = r#"{"id":1,"name":"Orr Ltd","staff":7,"tags":"a","sites":[{"town":"York"}]}"#;
    let wider =
        r#"{"id":"2","name":"Brook Ltd","staff":0.5,"tags":["b","c"],"sites":[{"floor":1}]}"#;
    let site = Site::with("a.jsonl", format!("{line}\n"))
        .and("b.jsonl", format!("{wider}\n{line}\n"))
        .and("c.jsonl", line.replace("town", "floor") + "\n");
    assert_eq!(site.sync("a.jsonl").sync("b.jsonl").changes(), "2 new, 1 unchanged");
    assert_eq!(texts(&site.table("deduplicated"), "tags"), [r#"["a"]"#, r#"["b", "c"]"#]);
    assert_eq!(site.sync("c.jsonl").changes(), "1 changed");
}

#[test]
fn types_come_out_as_they_went_in() {
    let numbers = Series::new("n".into(), [Some(1_i64), None, Some(1_234_567_891)]);
    let zone = TimeZone::opt_try_new(Some("Europe/Oslo")).unwrap();
    let types = [
        DataType::UInt64,
        DataType::Float32,
        DataType::Boolean,
        DataType::Decimal(14, 2),
        DataType::Time,
        DataType::Datetime(TimeUnit::Microseconds, zone),
        DataType::Datetime(TimeUnit::Nanoseconds, None),
        DataType::Duration(TimeUnit::Milliseconds),
        DataType::Duration(TimeUnit::Microseconds),
        DataType::List(DataType::Int32.into()),
    ];
    let mut frame = df!(
        "id" => [1_i16, 2, 3],
        "name" => ["Avocet \"A\" Ltd", "Bittern\\u0000 \0Ltd", "Curlew\tLtd"],
        "ratio" => [f64::NAN, 0.1 + 0.2, f64::INFINITY],
        "blank" => [Some(""), None, Some(" ")],
    )
    .unwrap();
    let ids = frame["id"].as_materialized_series();
    let words = frame["name"].as_materialized_series();
    let others = [
        words.cast(&DataType::Binary),
        words.cast(&DataType::from_categories(Categories::global())),
        ids.cast(&DataType::Date),
        (&numbers * -1).cast(&DataType::Duration(TimeUnit::Nanoseconds)),
    ];
    for (values, at) in types.iter().map(|kind| numbers.cast(kind)).chain(others).zip(0..) {
        frame.with_column(values.unwrap().with_name(format!("c{at}").into()).into()).unwrap();
    }
    let config = "exact = { keys = [{ content = ['name'] }], alone = true }";
    let site = Site::with("a.parquet", parquet(&frame.head(Some(2))))
        .and("b.parquet", parquet(&frame))
        .and("c.toml", config);
    assert_eq!(
        site.sync("a.parquet -c c.toml").sync("b.parquet").changes(),
        "1 unchanged, 2 unchanged, 3 new"
    );
    let entities = site.table("deduplicated").select(names(&frame)).unwrap();
    assert_eq!(entities.schema(), frame.schema());
    assert_eq!(entities, frame);
    assert_eq!(
        [site.table("clusters")["id"].dtype(), site.table("changes")["id"].dtype()],
        [&DataType::Int16; 2]
    );
    assert_has(
        &site.sql("SELECT name FROM clean ORDER BY cluster_id"),
        &["Avocet \"A\" Ltd | Bittern\\u0000 "],
    );
}

#[test]
fn ids_are_trimmed_and_their_case_is_folded_on_request() {
    let lines = |id: &str| {
        format!(
            "{{\"ref\":\"{id}\",\"name\":\"Orr Ltd\"}}\n{{\"ref\":\"b\",\"name\":\"Brook Ltd\"}}\n"
        )
    };
    let site = || {
        Site::with("a.jsonl", lines("A1")).and("b.jsonl", lines(" A1 ")).and("c.jsonl", lines("a1"))
    };
    let plain = site();
    let folded = site();
    assert_eq!(
        plain.sync("a.jsonl --id ref").sync("b.jsonl").changes(),
        "A1 unchanged, b unchanged"
    );
    assert_eq!(plain.sync("c.jsonl").changes(), "a1 new, b unchanged");
    plain.sync_fails("c.jsonl --fold-id-case", &["keeps the case of ids"]);
    assert_eq!(
        folded.sync("a.jsonl --id ref --fold-id-case").sync("c.jsonl").changes(),
        "a1 unchanged, b unchanged"
    );
    assert_has(&folded.prints(&folded.on("history A1")), &["Orr Ltd"]);
    assert_has(&folded.prints("explain out A1 B"), &["Brook Ltd"]);
}

#[test]
fn an_id_is_asked_for_and_may_have_several_columns() {
    let site = Site::with("f.csv", "office,number,name\nN,1,Orr Ltd\nS,1,Brook Ltd\n")
        .and("gap.csv", "id,name\n1,Orr\n ,Brook\n");
    site.sync_fails("f.csv", &["f.csv", "no column `id`", "--id"]);
    site.sync_fails("gap.csv", &["gap.csv", "`id` is empty", "row 2"]);
    assert!(!site.path("store.db").exists());
    assert_eq!(site.sync("f.csv --id office --id number").changes(), "N|1 new, S|1 new");
    site.sync_fails("f.csv --id name", &["have come from `office` + `number`"]);
}

#[test]
fn a_repeated_id_is_an_error_unless_its_rows_are_identical_or_one_is_chosen() {
    let site = Site::with("same.csv", "id,name\n1,Orr Ltd\n2,Brook Ltd\n1,Orr Ltd\n")
        .and("differ.csv", "id,name\n1,Orr Ltd\n2,Brook Ltd\n1,Orr Valves\n")
        .and("more.csv", "id,name\n2,Brook Dental\n");
    site.sync_fails("differ.csv", &["\"1\" in rows 1, 3 of differ.csv", "--repeats"]);
    site.sync_fails("same.csv more.csv", &["row 2 of same.csv and row 1 of more.csv", "--source"]);
    assert_eq!(site.sync("same.csv").changes(), "1 new, 2 new");
    assert_eq!(site.sync("differ.csv --repeats first").changes(), "1 unchanged, 2 unchanged");
    assert_eq!(site.sync("differ.csv --repeats last").changes(), "2 unchanged, 1 changed");
    site.sync_fails("differ.csv", &["--repeats"]);
}

#[test]
fn a_snapshot_speaks_for_its_own_sources_only() {
    let site =
        Site::with("f.csv", FIRMS).and("g.csv", "id,name,postcode\n1,Brook Dental Care,HU9 1AA\n");
    assert_eq!(
        site.sync("f.csv --source crm").sync("g.csv --source web --snapshot").changes(),
        "1 new"
    );
    assert_eq!(
        site.sql("SELECT canonical_source, canonical_id FROM records WHERE source = 'web'"),
        "crm 5"
    );
    assert_has(&site.warnings(), &["no column `phone`"]);
    site.fails(&site.on("history 1"), &["more than one source", "crm:1"]);
}

#[test]
fn a_snapshot_that_lacks_most_of_the_store_or_an_earlier_date_needs_force() {
    let site = Site::with("f.csv", FIRMS)
        .and("cut.csv", &FIRMS[..FIRMS.find("\n3,").unwrap()])
        .and("none.csv", "id,name\n");
    site.sync("f.csv --as-of 2026-03-02T10:00:00");
    site.sync_fails("cut.csv --snapshot", &["3 of the store's 5 records", "--force"]);
    site.sync_fails("none.csv --snapshot", &["5 of the store's 5 records"]);
    site.sync_fails("f.csv --as-of 2026-03-01", &["dated before 2026-03-02T10:00:00Z"]);
    site.sync_fails("f.csv --as-of 01-03-26", &["not a date"]);
    assert_has(
        &site.sync("cut.csv --snapshot --force --as-of 2026-03-01").changes(),
        &["3 missing, 4 missing, 5 missing"],
    );
}

#[test]
fn the_order_of_day_and_month_is_remembered() {
    let people = |id: u32, born: &str| format!("id,name,born\n{id},Ann Orr,{born}\n");
    let config = "comparisons = [{ columns = ['name'], preset = 'person_name' }, { columns = ['born'], preset = 'date' }]";
    let site = Site::with("a.csv", people(1, "1990-02-01") + "2,Bo Lee,12/25/1980\n")
        .and("b.csv", people(3, "02/01/1990"))
        .and("c.csv", people(4, "25/12/1980"))
        .and("c.toml", config);
    site.sync("a.csv -c c.toml").sync("b.csv");
    assert_has(&site.prints("explain out 1 3"), &["equal after cleaning"]);
    site.sync_fails("c.csv", &["column `born`", "the day first"]);
}

#[test]
fn the_precision_or_zone_of_a_type_is_no_change() {
    let frame = |unit, zone: &str, scale| {
        let seen = Series::new("seen".into(), [1_500_i64, 86_400_000])
            .cast(&DataType::Datetime(TimeUnit::Milliseconds, None));
        let seen = seen
            .unwrap()
            .cast(&DataType::Datetime(unit, TimeZone::opt_try_new(Some(zone)).unwrap()));
        let price =
            Series::new("price".into(), ["12.5", "100"]).cast(&DataType::Decimal(10, scale));
        df!("id" => [1, 2], "name" => ["Orr Ltd", "Brook Ltd"], "seen" => seen.unwrap(), "price" => price.unwrap()).unwrap()
    };
    let mut later = frame(TimeUnit::Nanoseconds, "Asia/Tokyo", 4);
    later.with_column(Column::new("gaps".into(), [f64::NAN; 2])).unwrap();
    let finer = later.slice(1, 1);
    let site = Site::with("a.parquet", parquet(&frame(TimeUnit::Milliseconds, "UTC", 2)))
        .and("b.parquet", parquet(&later));
    assert_eq!(site.sync("a.parquet").sync("b.parquet").changes(), "1 unchanged, 2 unchanged");
    let entities = site
        .and("c.parquet", parquet(&finer))
        .sync("c.parquet --source other")
        .table("deduplicated");
    assert_eq!(
        entities["seen"].dtype(),
        &DataType::Datetime(TimeUnit::Nanoseconds, Some(TimeZone::UTC))
    );
    assert_eq!(texts(&entities, "price")[0], "12.5000");
}

#[test]
fn a_slip_in_a_sources_name_is_caught() {
    let site = Site::with("f.csv", FIRMS)
        .and("renamed.csv", FIRMS.replace(",name,", ",firm,"))
        .and("wrong.toml", "input.rename.renamed = { firm = 'name' }")
        .and("right.toml", "input.rename.default = { firm = 'name' }");
    site.sync("f.csv")
        .sync_fails("renamed.csv -c wrong.toml", &["no source is called `renamed`", "`default`"]);
    for arguments in ["renamed.csv -c right.toml", "renamed.csv", "f.csv"] {
        assert_eq!(site.sync(arguments).changes().matches("unchanged").count(), 5);
    }
    assert_has(
        &site.sync("f.csv --source Default").warnings(),
        &["source `Default` is new to this store"],
    );
}

#[test]
fn ids_that_come_back_as_floats_are_the_same_records() {
    let floats = "id,name\n1001.0,Orr Valves Ltd\n1002.0,Brook Dental\n";
    let site = Site::with("whole.csv", floats.replace(".0", "")).and("floats.csv", floats);
    site.sync("whole.csv");
    assert_eq!(site.sync("floats.csv --snapshot").changes(), "1001 unchanged, 1002 unchanged");
}

#[test]
fn a_new_source_is_aligned_with_the_store_once() {
    use crate::alignment::{crm, ledger};
    let site = Site::with("erp.csv", ledger()).and("crm.csv", crm());
    site.sync("erp.csv --source erp --id LIFNR");
    let summary = site.sync("crm.csv --source crm --id Key").json("summary.json");
    assert_eq!(summary["aligned_columns"]["crm"]["Raison sociale"], "NAME1");
    assert_eq!([&summary["records"], &summary["clusters"]], [60, 30]);
    let summary = site.sync("crm.csv --source crm").json("summary.json");
    assert_eq!(summary["changes"]["unchanged"], 30);
}

#[test]
fn whole_names_are_refused_by_a_store_that_compares_their_parts() {
    use crate::alignment::source;
    let parted = source("id,first name,surname,dob", |at, family| {
        format!("{at},Anna,{family},19{}-03-14", 50 + at)
    });
    let whole =
        source("id,full name,dob", |at, family| format!("{at},Anna {family},19{}-03-14", 50 + at));
    let site = Site::with("staff.csv", parted).and("club.csv", whole);
    site.sync("staff.csv --source staff");
    site.sync_fails("club.csv --source club", &["whole names in `full name`"]);
}

#[test]
fn the_canonical_record_is_the_fullest_though_it_came_later() {
    let first =
        "id,name,postcode,phone\n1,Orr Valves Ltd,TR1 2HB,\n2,Brook Ltd,HU9 1AA,0113 496 0101\n";
    let later = "id,name,postcode,phone\n3,Orr Valves Ltd,TR1 2HB,01632 960222\n";
    let site = Site::with("first.csv", first).and("later.csv", later);
    let clusters = site.sync("first.csv").sync("later.csv").table("clusters");
    assert_eq!(texts(&clusters, "canonical_id"), ["3", "null", "null"]);
}
