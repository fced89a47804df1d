//! What holds for any input.

use onefold::polars::prelude::*;
use onefold::{ErrorKind, Input, Job, Outcome};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::*;

fn assert_every_record_is_counted_once(outcome: &Outcome) {
    let records = outcome.summary().records;
    let clusters = outcome.clusters();
    let ids: std::collections::HashSet<String> = texts(clusters, "id").into_iter().collect();
    assert_eq!((clusters.height(), ids.len()), (records, records));
    let counts = outcome.deduplicated().column("record_count").unwrap().i64().unwrap().sum();
    assert_eq!(counts.unwrap_or(0), records as i64);
}

fn cells() -> impl Strategy<Value = Option<String>> {
    let familiar =
        "(Orr|Pumps|Ltd|t/a|12|Road|N/A|a@b.org|LS1 5DD|0113 496 0101|1990-02-01|山田|é| |,){0,5}";
    prop::option::of(prop_oneof![3 => familiar, 1 => ".{0,12}"])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_table_keeps_all_its_records(rows in prop::collection::vec(prop::array::uniform4(cells()), 0..30)) {
        let column = |at: usize| rows.iter().map(|row| row[at].as_deref()).collect::<Vec<_>>();
        let frame = df!("company" => column(0), "street" => column(1), "email" => column(2), "vat" => column(3)).unwrap();
        let outcome = Job::dedupe([Input::frame(frame)]).set("columns.company", "organisation_name").threads(1).run().unwrap();
        prop_assert_eq!(outcome.summary().records, rows.len());
        assert_every_record_is_counted_once(&outcome);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_but_never_a_crash(
        format in 0..4_usize,
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"\"',;\n\r{}[]:0a \xff\xc3"[..])), 1..4),
    ) {
        let (name, mut bytes): (_, Vec<u8>) = match format {
            0 => ("f.csv", FIRMS.into()),
            1 => ("f.jsonl", registry().lines().take(3).collect::<Vec<_>>().join("\n").into()),
            2 => ("f.json", r#"{"releases":[{"ocid":"a","id":1,"parties":[{"name":"Orr","x":[1,{"y":2}]}]}]}"#.into()),
            _ => ("f.parquet", parquet(&df!("id" => [1, 2], "name" => ["Orr Ltd", "Brook Ltd"]).unwrap())),
        };
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        let folder = Folder::with(name, bytes);
        match Job::dedupe([Input::path(folder.path(name))]).threads(1).run() {
            Ok(outcome) => assert_every_record_is_counted_once(&outcome),
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Input, "{}", error),
        }
    }
}
