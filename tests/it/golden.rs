//! Weights and clusters stay as `tests/data/golden` records them. `make.py` there records them
//! anew.

use std::collections::BTreeMap;
use std::fs;

use crate::harness::*;
use crate::store::Site;

/// The recorded pairs are those above this weight.
const LEAST_WEIGHT: f64 = -4.0;

/// Each line's last cell, by the cells before it.
type Figures = BTreeMap<String, Option<f64>>;

pub fn golden(set: &str, file: &str) -> String {
    fs::read_to_string(project_file(&format!("tests/data/golden/{set}/{file}.csv"))).unwrap()
}

fn recorded(set: &str, file: &str) -> Figures {
    let text = golden(set, file);
    let lines = text.lines().skip(1).map(|line| line.rsplit_once(',').unwrap());
    lines.map(|(key, figure)| (key.to_owned(), figure.parse().ok())).collect()
}

fn found(folder: &Folder, table: &str, columns: [&str; 3]) -> Figures {
    let frame = folder.table(table);
    let [first, second, figures] = columns.map(|column| texts(&frame, column));
    let keys = first.iter().zip(second).map(|(first, second)| format!("{first},{second}"));
    keys.zip(figures.iter().map(|figure| figure.parse().ok())).collect()
}

#[track_caller]
fn assert_close(found: &Figures, recorded: &Figures, what: &str) {
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(recorded.keys()), "{what}");
    for ((key, found), recorded) in found.iter().zip(recorded.values()) {
        let is_close =
            found.zip(*recorded).map_or(found == recorded, |(a, b)| (a - b).abs() < 2e-4);
        assert!(is_close, "{what}: {key} has {found:?}, not {recorded:?}");
    }
}

#[track_caller]
pub fn assert_golden(folder: &Folder, set: &str, job: &str) {
    let clusters = found(folder, "clusters", ["id", "cluster_id", "match_probability"]);
    assert_close(&clusters, &recorded(set, &format!("{job}-clusters")), set);
    let mut weights = found(folder, "pairs", ["id_l", "id_r", "match_weight"]);
    weights.retain(|_, weight| *weight > Some(LEAST_WEIGHT));
    assert_close(&weights, &recorded(set, &format!("{job}-weights")), set);
}

pub fn inputs(set: &str) -> Folder {
    Folder::with("first.csv", golden(set, "first")).and("second.csv", golden(set, "second"))
}

pub const SETS: [&str; 3] = ["organisations", "people", "products"];

#[test]
fn dedupe_gives_the_recorded_weights_and_clusters() {
    for set in SETS {
        assert_golden(inputs(set).run("dedupe first.csv second.csv --pairs"), set, "dedupe");
    }
}

#[test]
fn link_gives_the_recorded_weights_and_clusters() {
    for set in SETS {
        assert_golden(inputs(set).run("link first.csv second.csv --pairs"), set, "link");
    }
}

#[test]
fn sync_gives_the_recorded_weights_and_clusters() {
    for set in SETS {
        let site = Site::of(inputs(set));
        assert_golden(site.sync("first.csv").sync("second.csv --pairs"), set, "sync");
    }
}
