//! Embeddings in a store. On PostgreSQL these need pgvector.

use super::*;
use crate::semantic::{GIVEN, twin_groups, twins};

const COUNT: &str = "SELECT count(*) FROM onefold_vectors";

#[test]
fn later_records_find_their_partners_by_stored_vectors() {
    let site = Site::with("0.jsonl", twins((0..30).chain([30, 32])))
        .and("1.jsonl", twins([31, 33, 34, 35].into_iter()))
        .and("c.toml", GIVEN);
    assert_eq!(site.sync("0.jsonl -c c.toml").sync("1.jsonl").groups(), twin_groups(18));
    assert_eq!(site.json("summary.json")["pairs_compared"], 3);
    assert_has(&site.prints("explain out 30 31"), &["cosine_0.95"]);
    site.prints(&site.on("erase 35"));
    assert_eq!(site.sql(COUNT), "35");
    assert_eq!(site.sync("1.jsonl").groups(), twin_groups(18));
    if server().is_some() {
        let index = site.sql("SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema AND tablename = 'onefold_vectors'");
        assert_has(&index, &["USING hnsw", "vector_cosine_ops"]);
    }

    let site = site
        .and("2.csv", "id,vector\n99,1 2\n")
        .and("plain.toml", "exact = { keys = [{ content = ['id'] }], alone = true }");
    site.sync_fails("2.csv", &["have 2 numbers", "64"]);
    assert!(site.sync("-c plain.toml --retrain").rows(COUNT).is_err());
}

#[test]
#[cfg(feature = "semantic")]
fn a_large_store_keeps_its_graph() {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    let line = |id: u64| {
        let number = |at: u64| {
            f64::from(BuildHasherDefault::<DefaultHasher>::new().hash_one((id / 2, at)) as i8)
        };
        format!(
            "{{\"id\":{id},\"vector\":{:?}}}\n",
            Vec::from_iter((0..32).map(|at| number(at) + (id % 2) as f64))
        )
    };
    let config = format!(
        "{GIVEN}\nblocking = [{{ rule = 'semantic', min_similarity = 0.9 }}]\ncomparisons = [{{ columns = ['vector'], preset = 'semantic' }}]"
    );
    let site = Site::with(
        "0.jsonl",
        (0..200).chain((200..42_000).step_by(2)).map(line).collect::<String>(),
    )
    .and("1.jsonl", [201, 41_999, 50_000].map(line).concat())
    .and("2.jsonl", line(50_001))
    .and("c.toml", config);
    site.sync("0.jsonl -c c.toml").sync("1.jsonl").sync("2.jsonl");
    assert_has(&site.groups(), &["| 198 199 | 200 201 | 202 |", "| 41998 41999 | 50000 50001"]);
    assert_eq!(
        site.sql("SELECT count(*) > 0 FROM onefold_pages WHERE page >> 32 = 7"),
        if server().is_some() { "0" } else { "1" }
    );
}
