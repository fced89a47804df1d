//! How far a file's true matches stray from their entries' names is learned from the file.

use serde_json::{Value, json};

use super::*;

/// The position of the feature `rarest_shared`, which a released feature keeps.
const RAREST_SHARED: usize = 3;

/// Returns the first shipped name model, with one tree for other names. That tree favours any name
/// that shares a very rare word, so the test does not depend on what training has learned.
fn name_model() -> String {
    let shipped = std::fs::read(project_file("src/config/name_models/1.json")).unwrap();
    let mut model: Value = serde_json::from_slice(&shipped).unwrap();
    let leaves = [[-9.0; 8], [1.5; 8]].concat();
    let (features, thresholds) = ([RAREST_SHARED; 15], [0.9; 15]);
    model["other_name_trees"] =
        json!([{"features": features, "thresholds": thresholds, "leaves": leaves}]);
    model.to_string()
}

/// Matches 100 queries. The first `renamed` keep only the rare word of their entries' names, the
/// next `listed` are spelt as their entries are, and the rest have no entry.
fn run(renamed: usize, listed: usize) -> (Vec<String>, Value) {
    let register = others(|name| name);
    let query = |(at, row): (usize, &str)| {
        let name = row.split_once(',').unwrap().1;
        match at {
            _ if at < renamed => format!("{} Provident Society\n", name.split(' ').next().unwrap()),
            _ if at < renamed + listed => format!("{name}\n"),
            _ => format!("Qux{at}z Bakery\n"),
        }
    };
    let queries = String::from_iter(register.lines().take(100).enumerate().map(query));
    let folder = Folder::with("q.csv", format!("name\n{queries}"))
        .and("r.csv", format!("id,name\n{register}"))
        .and("names.json", name_model())
        .and("c.toml", "model.name_model = 'names.json'");
    let found = answers(folder.run("match q.csv r.csv -c c.toml"));
    (found.split(' ').map(String::from).collect(), folder.json("model.json"))
}

#[test]
fn a_loose_likeness_matches_in_a_file_of_other_names() {
    let (found, model) = run(75, 25);
    assert_eq!(found, Vec::from_iter((0..100).map(|at| format!("x{at}"))));
    let share = model["other_name_share"].as_f64().unwrap();
    assert!((share - 0.75).abs() < 0.05, "{share}");
}

#[test]
fn the_same_likeness_does_not_match_among_mentions_and_strangers() {
    let (found, model) = run(1, 59);
    assert_eq!([&found[0], &found[1], &found[99]], ["none", "x1", "none"]);
    assert_eq!(model.get("other_name_share"), None);
}
