//! Audits, and what `evaluate` makes of labels that a run has obeyed.

use super::*;

/// The bundled registry at a threshold that makes mistakes of both kinds likely.
fn run_registry() -> Folder {
    let folder = Folder::with("r.jsonl", registry())
        .and("truth.csv", std::fs::read(project_file("tests/data/registry/truth.csv")).unwrap());
    folder.run("dedupe r.jsonl --threshold 0.06");
    folder
}

fn answer_truly(folder: &Folder, name: &str) {
    let truth = registry_truth();
    label(folder, name, |a, b| if truth[a] == truth[b] { "same" } else { "different" });
}

#[test]
fn the_intervals_hold_the_true_figures() {
    let folder = run_registry();
    folder.prints("evaluate out --truth truth.csv");
    let truth = folder.json("evaluation.json");
    assert!(
        truth["precision"].as_f64() < Some(0.98) && truth["record_f1"].as_f64() > Some(0.8),
        "{truth}"
    );
    let mut held = 0;
    for seed in 0..5 {
        folder.prints(&format!("review out --audit --seed {seed} --export {seed}.csv"));
        answer_truly(&folder, &format!("{seed}.csv"));
        assert_has(
            &folder.prints(&format!("evaluate out --audit {seed}.csv")),
            &["95% interval", "Recall leaves out"],
        );
        let found = folder.json("evaluation.json");
        assert_eq!(found["answers"], 200);
        for name in ["precision", "recall"] {
            let [low, high] =
                [0, 1].map(|end| found[format!("{name}_interval")][end].as_f64().unwrap());
            assert!(high - low < 0.3, "{found}");
            held += usize::from((low..=high).contains(&truth[name].as_f64().unwrap()));
        }
    }
    assert!(held >= 9, "{held}");
}

#[test]
fn a_sample_is_blind_and_a_longer_one_begins_with_it() {
    let folder = run_registry();
    folder.prints("review out --audit --count 20 --export short.csv");
    folder.prints("review out --audit --count 60 --export long.csv");
    let [short, long] = ["short.csv", "long.csv"].map(|name| exported(&folder, name));
    assert!(short.len() == 21 && short.iter().zip(&long).all(|(a, b)| a[..4] == b[..4]));
    assert!(
        short[0].contains(&"sampling_weight".into())
            && !short[0].contains(&"match_probability".into())
    );
}

#[test]
fn a_run_that_is_answered_whole_on_the_page_is_measured_exactly() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &["--audit"]);
    assert!(
        !server.page().contains("probability") && !server.get("/clusters").contains("/cluster?")
    );
    (0..4).for_each(|_| server.answer("same"));
    assert_has(&server.page(), &["Nothing is left", "--audit"]);
    assert!(!folder.path("out/decisions.csv").exists());
    folder.prints("evaluate out --audit out/audit.csv");
    let found = folder.json("evaluation.json");
    assert_eq!([&found["precision_interval"][0], &found["recall"]], [1.0, 0.25]);
}

#[test]
fn obeyed_decisions_are_never_scored() {
    let folder = doubtful()
        .and("out/decisions.csv", "id_l,id_r,label\n4,5,same\n")
        .and("more.csv", "id_l,id_r,label\n4,5,same\n1,3,same\n");
    folder.run(RUN).fails("evaluate out --labels out/decisions.csv", &["obeyed all", "--audit"]);
    assert_has(
        &folder.prints("evaluate out --labels more.csv"),
        &["left out: 1", "labelled pairs alone"],
    );
    assert_eq!(folder.json("evaluation.json")["recall"], 0.0);
    folder.fails("evaluate out --audit more.csv", &["1 of its 2 answers", "does not draw"]);
}
