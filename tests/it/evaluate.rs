//! A run measured against the truth, against labels, and against another run.

use crate::harness::*;

const TRUTH: &str = "id,entity\n1,a\n2,a\n3,a\n4,b\n5,c\n6,b\n";

#[track_caller]
fn assert_figures(folder: &Folder, expected: &[(&str, f64)]) {
    let evaluation = folder.json("evaluation.json");
    for (pointer, figure) in expected {
        let found = evaluation.pointer(pointer).and_then(|found| found.as_f64());
        assert!(found.is_some_and(|found| (found - figure).abs() < 1e-9), "{pointer} is {found:?}");
    }
}

#[test]
fn figures_against_entities_are_those_worked_out_by_hand() {
    let folder = doubtful().and("truth.csv", TRUTH);
    let printed = folder.run("dedupe f.csv -c c.toml").prints("evaluate out --truth truth.csv");
    assert_figures(
        &folder,
        &[
            ("/precision", 1.0),
            ("/recall", 0.25),
            ("/f1", 0.4),
            ("/record_precision", 1.0),
            ("/record_recall", 0.2),
            ("/record_f1", 1.0 / 3.0),
            ("/b_cubed/recall", (2.0 / 3.0 * 2.0 + 1.0 / 3.0 + 0.5 + 1.0 + 0.5) / 6.0),
            ("/blocking_recall", 0.75),
            ("/best_f1/f1", 0.75),
            ("/lowest_for_precision/recall", 0.25),
            ("/misses/0/pairs", 2.0),
        ],
    );
    assert_has(
        &printed,
        &["Pairwise        1.000   0.250  0.400", "The best F1 is 0.750", "Worst misses"],
    );
    assert_has(
        &folder.text("evaluation.svg"),
        &["<polyline", "This run, at 0.5: precision 1.000, recall 0.250"],
    );

    assert_has(
        &folder.prints("evaluate out --truth truth.csv --threshold 0.2"),
        &["Worst false merges", "at threshold 0.2 in place of the run's 0.5"],
    );
    assert_has(&folder.text("evaluation.svg"), &["As asked, at 0.2"]);
    assert_figures(
        &folder,
        &[("/precision", 0.75), ("/b_cubed/precision", 5.0 / 6.0), ("/false_merges/0/pairs", 1.0)],
    );
    assert!(!folder.run("dedupe f.csv -c c.toml").path("out/evaluation.json").exists());
}

#[test]
fn labels_for_every_pair_give_the_figures_of_the_entities() {
    let entity = |id: usize| &TRUTH.lines().nth(id).unwrap()[2..];
    let pairs =
        (1..=6).flat_map(|a| (1..a).map(move |b| format!("{a},{b},{}\n", entity(a) == entity(b))));
    let folder = doubtful()
        .and("truth.csv", TRUTH)
        .and("labels.csv", format!("id_l,id_r,label\n{}", pairs.collect::<String>()));
    folder.run("dedupe f.csv -c c.toml --threshold 0.2");
    let figures = |known: &str| {
        let printed = folder.prints(&format!("evaluate out {known}"));
        printed.split_once("\n\n").unwrap().1.split("Worst").next().unwrap().to_owned()
    };
    assert_eq!(figures("--labels labels.csv"), figures("--truth truth.csv"));
}

#[test]
fn a_point_of_the_curve_is_what_a_run_at_that_threshold_gives() {
    let folder = Folder::with("r.jsonl", registry())
        .and("truth.csv", std::fs::read(project_file("tests/data/registry/truth.csv")).unwrap());
    folder.run("dedupe r.jsonl").prints("evaluate out --truth truth.csv");
    let curve = folder.json("evaluation.json")["curve"].clone();
    let point = curve.as_array().unwrap().iter().find(|point| point["threshold"] == 0.99).unwrap();
    let fresh = folder.run("dedupe r.jsonl --threshold 0.99 --pairs").f1(&registry_truth());
    assert!((point["f1"].as_f64().unwrap() - fresh).abs() < 1e-12);
}

#[test]
fn only_listed_records_count_and_a_bad_truth_is_refused() {
    let folder =
        doubtful().and("some.csv", "ID;Source;Firm\n1;web;0\n2;web;0\n3;web;\n4;web;#REF!\n");
    folder.run("dedupe f.csv -c c.toml").prints("evaluate out --truth some.csv");
    assert_figures(&folder, &[("/f1", 1.0), ("/records", 2.0)]);
    for (truth, parts) in [
        ("id,entity\n1,a\n9,a\n", ["row 2", "\"9\""]),
        ("id,entity\n1,a\n1,b\n", ["row 2", "another entity"]),
        ("id,x,y\n1,a,b\n", ["`entity`", "--entity"]),
        ("id,entity\n", ["t.csv", "nothing"]),
    ] {
        std::fs::write(folder.path("t.csv"), truth).unwrap();
        folder.fails("evaluate out --truth t.csv", &parts);
    }
    folder.fails("evaluate out --truth some.csv --threshold 0.01", &["0.05"]);
}

#[test]
fn two_runs_are_compared_by_what_merged_and_what_split() {
    let folder = doubtful().and("d.csv", "id_l,id_r,label\n1,2,different\n4,5,same\n");
    folder.prints("dedupe f.csv -c c.toml -o before");
    let printed = folder
        .run("dedupe f.csv -c c.toml --decisions d.csv")
        .prints("evaluate out --against before");
    assert_has(&printed, &["6 records in both runs", "1 cluster merged, 1 split"]);
    let changes = folder.json("changes.json");
    let ids = |kind: &str| {
        [0, 1].map(|part| changes[kind][0]["parts"][part]["example"]["id"].as_str().unwrap())
    };
    assert_eq!([ids("merged"), ids("split")], [["4", "5"], ["1", "2"]]);
}
