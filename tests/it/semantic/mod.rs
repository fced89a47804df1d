//! Matching by meaning. A column of vectors needs no feature; models and services do.

#[cfg(feature = "semantic")]
mod endpoint;
#[cfg(feature = "semantic")]
mod hub;
#[cfg(feature = "semantic")]
mod local;

use onefold::polars::prelude::*;

use crate::harness::*;

pub const GIVEN: &str = "semantic.vectors = 'vector'";

/// Records 2n and 2n + 1 have vectors at a cosine of 0.96, and nothing else in common.
pub fn twins(ids: impl Iterator<Item = usize>) -> String {
    let line = |id: usize| {
        let mut vector = [0.0; 64];
        vector[id / 2] = 1.0;
        vector[32 + id / 2] = (id % 2) as f64 * 0.29;
        format!("{{\"id\":{id},\"vector\":{vector:?}}}\n")
    };
    ids.map(line).collect()
}

pub fn twin_groups(count: usize) -> String {
    (0..count).map(|n| format!("{} {}", 2 * n, 2 * n + 1)).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_column_of_vectors_finds_and_scores_pairs() {
    let as_text = twins(0..40).replace('[', "\"[").replace(']', "]\"");
    for records in [twins(0..40), as_text] {
        let folder = Folder::with("f.jsonl", records).and("c.toml", GIVEN);
        assert_eq!(folder.run("dedupe f.jsonl -c c.toml --pairs").groups(), twin_groups(20));
        assert_eq!(texts(&folder.table("pairs"), "gamma_meaning"), ["8"; 20]);
        assert_has(
            &folder.prints("explain out 0 1"),
            &["cosine_0.95", "Proposed by neighbours by meaning"],
        );
        let model = folder.text("model.json");
        let config = folder.text("config.toml");
        let folder = folder.and("m.json", &model).and("c.toml", config);
        assert_eq!(folder.run("dedupe f.jsonl -c c.toml").text("model.json"), model);
        assert_eq!(folder.run("dedupe f.jsonl --model m.json").groups(), twin_groups(20));
    }
}

#[test]
fn a_link_searches_the_other_source_only() {
    let config = format!(
        "{GIVEN}\nblocking = [{{ rule = 'semantic', count = 1 }}]\ncomparisons = [{{ columns = ['vector'], preset = 'semantic' }}]"
    );
    let left = "id,vector\n1,1 0 0\n2,1 0.01 0\n";
    let folder = Folder::with("l.csv", left)
        .and("r.csv", "id,vector\n3,1 0 0.3\n4,0 0 1\n5,\n")
        .and("c.toml", config);
    assert_eq!(
        texts(&folder.run("link l.csv r.csv -c c.toml --pairs").table("pairs"), "id_r"),
        ["3", "3"]
    );
}

#[test]
fn what_is_no_vector_is_refused() {
    for (vector, part) in [
        ("1;2", "\"1;2\" does not start a vector"),
        ("0 0", "\"0 0\""),
        ("1 NaN", "NaN"),
        ("1 2 3", "2 numbers, and some 3"),
    ] {
        let folder =
            Folder::with("f.csv", format!("id,vector\n1,1 0\n2,{vector}\n")).and("c.toml", GIVEN);
        folder.refuses("dedupe f.csv -c c.toml", &["column `vector`", part]);
    }
    let gap = df!("id" => [1, 2], "vector" => [[Some(1.0), None], [Some(1.0), Some(2.0)]].map(|vector| Series::new("".into(), vector)));
    Folder::with("f.parquet", parquet(&gap.unwrap()))
        .and("c.toml", GIVEN)
        .refuses("dedupe f.parquet -c c.toml", &["does not start a vector"]);
}

#[test]
fn a_faulty_section_is_refused() {
    for (config, part) in [
        ("blocking = [{ rule = 'semantic' }]", "[semantic]"),
        ("semantic = { vectors = 'name', model = 'm' }", "semantic.vectors"),
        ("semantic.endpoint = 'http://127.0.0.1'", "semantic.model"),
        ("semantic = { endpoint = 'http://ann:key@127.0.0.1', model = 'm' }", "without a login"),
        ("semantic.replacements = { 'two words' = 'x' }", "single words"),
        ("semantic.vectors = 'nmae'", "did you mean `name`"),
    ] {
        Folder::with("f.csv", FIRMS)
            .and("c.toml", config)
            .refuses("dedupe f.csv -c c.toml", &[part]);
    }
    let folder = Folder::with("f.csv", FIRMS);
    folder
        .run("dedupe f.csv")
        .refuses("dedupe f.csv --model out/model.json --semantic", &["trained without embeddings"]);
}

#[test]
#[cfg(not(feature = "semantic"))]
fn a_build_without_models_says_how_to_get_them() {
    Folder::with("f.csv", FIRMS)
        .refuses("dedupe f.csv --semantic", &["cargo install", "--features semantic"]);
}

#[test]
fn specifications_tell_a_product_from_its_siblings() {
    let titles = [
        "K15 Pro 256GB Black 6.1\"",
        "k15 pro 256 G blk 6.1in",
        "K15 Pro 5G",
        "K15 256GB",
        "K15 Pro White",
        "K15 Pro 1TB",
        "K14 Pro 256GB",
        "Pro",
    ];
    let records = df!("id" => Vec::from_iter(0..8), "title" => titles, "shop" => ["a"; 8]).unwrap();
    let config = "blocking = [{ rule = 'key', columns = ['shop'] }]\ncomparisons = [{ columns = ['title'], preset = 'specifications' }]";
    let folder = Folder::with("f.parquet", parquet(&records)).and("c.toml", config);
    folder.run("dedupe f.parquet -c c.toml");
    for (level, id) in [
        "same_number",
        "same_number",
        "other_variant",
        "other_variant",
        "other_quantity",
        "other_number",
        "nothing to compare",
    ]
    .iter()
    .zip(1..)
    {
        assert_has(&folder.prints(&format!("explain out 0 {id}")), &[&format!("  {level}  ")]);
    }
}
