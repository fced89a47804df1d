//! Triage by thresholds, and the decisions that later runs obey.

use crate::harness::*;

const RUN: &str = "dedupe f.csv -c c.toml";

fn warnings(folder: &Folder) -> String {
    folder.json("summary.json")["warnings"].to_string()
}

#[test]
fn pairs_merge_wait_or_are_rejected_by_the_two_thresholds() {
    for (section, groups, queued) in [
        ("", "1 2 | 3 | 4 | 5 | 6", 2),
        ("review_threshold = 0.4", "1 2 | 3 | 4 | 5 | 6", 0),
        ("threshold = 0.25", "1 2 3 | 4 5 | 6", 0),
        ("threshold = 0.95\nreview_threshold = 0.5", "1 | 2 | 3 | 4 | 5 | 6", 1),
        ("type_column = 'kind'\ntypes.person.threshold = 0.25", "1 2 | 3 | 4 5 | 6", 1),
        ("type_column = 'kind'\ntypes.firm.review_threshold = 0.4", "1 2 | 3 | 4 | 5 | 6", 1),
    ] {
        let folder = doubtful().and("c.toml", format!("{PINNED}[cluster]\n{section}"));
        assert_eq!(folder.run(RUN).groups(), groups, "{section}");
        assert_eq!(folder.json("summary.json")["review_queue"], queued, "{section}");
    }
}

#[test]
fn thresholds_out_of_order_are_refused_and_an_unknown_type_is_warned_of() {
    let with = |section: &str| doubtful().and("c.toml", format!("{PINNED}[cluster]\n{section}"));
    with("review_threshold = 0.6").refuses(RUN, &["review_threshold"]);
    with("types.firm.threshold = 0.6").refuses(RUN, &["type_column"]);
    assert_has(
        &warnings(with("type_column = 'kind'\ntypes.frim.threshold = 0.6").run(RUN)),
        &["`frim`"],
    );
}

#[test]
fn a_new_threshold_alone_reuses_the_scores_and_gives_what_a_fresh_run_gives() {
    let folder = Folder::with("r.jsonl", registry());
    let fresh = Folder::with("r.jsonl", registry());
    let is_reused = |folder: &Folder| folder.json("summary.json")["scores_reused"] == true;
    assert!(!is_reused(folder.run("dedupe r.jsonl").run("dedupe r.jsonl")));
    assert!(is_reused(folder.run("dedupe r.jsonl --threshold 0.99")));
    assert!(folder.json("summary.json")["seconds"]["score"].is_null());
    assert!(
        folder
            .table("clusters")
            .equals_missing(&fresh.run("dedupe r.jsonl --threshold 0.99").table("clusters"))
    );
    assert_eq!(folder.text("model.json"), fresh.text("model.json"));

    let changed = folder.and("r.jsonl", registry().replacen("Road", "Lane", 1));
    assert!(!is_reused(changed.run("dedupe r.jsonl --threshold 0.9")));
}

#[test]
fn decisions_join_and_part_records_and_their_file_is_left_alone() {
    let decisions = "id_l,id_r,label\n1,2,different\n4,6,same\n5,6,\n";
    let folder = doubtful().and("out/decisions.csv", decisions);
    assert_eq!(folder.run(RUN).groups(), "1 | 2 | 3 | 4 6 | 5");
    assert_eq!(folder.text("decisions.csv"), decisions);

    let folder = folder.and("other.csv", "ID_L;ID_R;Label\n3;6;YES\n");
    assert_eq!(folder.run(&format!("{RUN} --decisions other.csv")).groups(), "1 2 | 3 6 | 4 | 5");
    assert_has(&warnings(&folder), &["decisions.csv is not obeyed"]);
}

#[test]
fn a_decision_outranks_equal_values_identifiers_and_a_chain() {
    let rows = "id,name,company_number\n1,Orr Ltd,02290871\n2,Orr Ltd,02290871\n3,Orr Limited,\n4,Apex Ltd,07120045\n";
    let folder = Folder::with("f.csv", rows).and("d.csv", "id_l,id_r,label\n1,2,0\n2,4,1\n");
    let groups = folder.run("dedupe f.csv --decisions d.csv").groups();
    assert!(["1 3 | 2 4", "1 | 2 3 4"].contains(&groups.as_str()), "{groups}");
}

#[test]
fn decisions_bind_a_one_to_one_link() {
    let folder = Folder::with("a.csv", FIRMS).and("b.csv", FIRMS);
    let folder =
        folder.and("d.csv", "source_l,id_l,source_r,id_r,label\na,5,b,5,different\na,1,b,3,same\n");
    let clusters = texts(
        &folder.run("link a.csv b.csv --one-to-one --decisions d.csv").table("clusters"),
        "cluster_id",
    );
    assert!(
        clusters[4] != clusters[9] && clusters[0] == clusters[7] && clusters[0] != clusters[5],
        "{clusters:?}"
    );
}

#[test]
fn contradictions_and_unknown_records_are_reported() {
    let folder =
        doubtful().and("d.csv", "id_l,id_r,label\n4,5,0\n5,4,1\n1,6,1\n3,6,1\n1,3,0\n1,99,1\n");
    assert_eq!(
        folder
            .run(&format!("{RUN} --decisions d.csv"))
            .groups()
            .split(" | ")
            .filter(|ids| ids.contains(['1', '3']))
            .count(),
        2
    );
    assert_has(
        &warnings(&folder),
        &["5 and 4 were decided both ways", "would join 1 and 3", "unknown records", "99"],
    );
    folder
        .and("d.csv", "id_l,id_r,label\n1,2,maybe\n")
        .refuses(&format!("{RUN} --decisions d.csv"), &["d.csv", "row 1", "maybe"]);
}

#[test]
fn same_merges_the_two_records_whole_clusters() {
    let rows = (1..=8).map(|id| format!("{id},{},p\n", if id <= 4 { "x" } else { "y" }));
    let folder = doubtful()
        .and("f.csv", format!("id,a,b\n{}", rows.collect::<String>()).replace("y,p", "y,q"));
    let folder = folder.and("c.toml", format!("{PINNED}[cluster]\nthreshold = 0.8"));
    let folder = folder
        .and("same.csv", "id_l,id_r,label\n1,5,same\n")
        .and("both.csv", "id_l,id_r,label\n1,5,same\n4,8,different\n");
    assert_eq!(folder.run(&format!("{RUN} --decisions same.csv")).groups(), "1 2 3 4 5 6 7 8");
    assert_eq!(folder.run(&format!("{RUN} --decisions both.csv")).groups(), "1 2 3 4 5 6 7 | 8");
}

#[test]
fn one_slip_leaves_the_rest_of_the_result_alone() {
    let folder = Folder::with("r.jsonl", registry()).and("d.csv", "id_l,id_r,label\n11,12,same\n");
    let counts = |folder: &Folder| {
        ["clusters", "review_queue"].map(|key| folder.json("summary.json")[key].as_i64().unwrap())
    };
    let before = counts(folder.run("dedupe r.jsonl"));
    let after = counts(folder.run("dedupe r.jsonl --decisions d.csv"));
    assert!(after[0] == before[0] - 1 && (after[1] - before[1]).abs() <= 1, "{before:?} {after:?}");
}

#[test]
fn records_are_found_as_other_tools_spell_them_and_an_ambiguous_one_is_refused() {
    let folder = Folder::with("a.csv", FIRMS).and("b.csv", FIRMS);
    let folder =
        folder.and("d.csv", "source_l,id_l,source_r,id_r,label\n A ,5.0,b,1,same\na,5,b,3,same\n");
    assert_has(
        &warnings(folder.run("link a.csv b.csv --one-to-one --decisions d.csv")),
        &["override --one-to-one"],
    );
    assert_has(&folder.prints("explain out a:4 b:4"), &["Against their rivals"]);
    folder.prints("review out --decisions d.csv --export queue.csv");
    folder.fails("review out --decisions d.csv", &["layout"]);
    folder
        .and("d.csv", "id_l,id_r,label\n1,2,same\n")
        .refuses("link a.csv b.csv --decisions d.csv", &["row 1", "a:1"]);
}

#[test]
fn a_folder_and_a_store_agree_on_which_of_two_decisions_holds() {
    // The first line says "same" and the second "different".
    for (first, second, clusters) in [
        ("2026-03-15", "2026-03-14", 4),
        ("2026-03-14", "2026-03-15", 5),
        ("2026-03-14", "2026-03-14", 5),
        ("14.03.2026 10:00", "14.03.2026 09:00", 4),
        ("14.03.2026 10:00", "2026-03-14T11:00:00Z", 5),
        ("", "2026-03-14", 5),
        ("2999-01-01", "", 5),
        ("", "", 5),
    ] {
        for reviewer in ["Ann", "Bo"] {
            let lines = format!(
                "id_l,id_r,label,reviewer,decided_at\n4,5,same,Ann,{first}\n5,4,different,{reviewer},{second}\n"
            );
            let folder = doubtful().and("d.csv", &lines);
            let sync = "sync f.csv -c c.toml --store s.db";
            for job in [RUN, sync, sync] {
                let summary = folder.run(&format!("{job} --decisions d.csv")).json("summary.json");
                assert_eq!(summary["clusters"], clusters, "{job}\n{lines}");
            }
        }
    }
}

#[test]
fn a_decision_whose_date_cannot_be_read_is_refused() {
    for (date, problem) in [("last week", "not understood"), ("03/04/2026", "month first")] {
        let lines = format!("id_l,id_r,label,decided_at\n1,2,same,\n4,5,same,{date}\n");
        let folder = doubtful().and("d.csv", lines);
        for job in [RUN, "sync f.csv -c c.toml --store s.db"] {
            folder.refuses(&format!("{job} --decisions d.csv"), &["d.csv", "row 2", date, problem]);
        }
    }
}
