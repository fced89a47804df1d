//! The verdict on a run.

use crate::harness::*;

fn poor_checks(folder: &Folder) -> Vec<String> {
    let summary = folder.json("summary.json");
    let checks =
        summary["checks"].as_array().unwrap().iter().filter(|check| check["result"] == "poor");
    let names = Vec::from_iter(checks.map(|check| check["name"].as_str().unwrap().to_owned()));
    assert_eq!(summary["verdict"] == "poor", !names.is_empty());
    names
}

#[test]
fn a_sound_run_is_good_everywhere() {
    let folder = Folder::with("r.jsonl", registry());
    let run = folder.command("dedupe r.jsonl -o out --strict").assert().success();
    assert_has(&String::from_utf8_lossy(&run.get_output().stderr), &["Verdict   good"]);
    assert_has(&folder.text("report.html"), &["Verdict: good"]);
    assert_has(&folder.text("summary.json"), &["\"verdict\": \"good\"", "identifier_prediction"]);
}

#[test]
fn each_ruin_is_poor_by_its_own_check() {
    let by_town = "comparisons = [{ columns = ['address_locality'], preset = 'category' }]\nexact.keys = [{ content = ['address_locality'] }]";
    for (config, check) in [
        (by_town, "unrelated_names"),
        (by_town, "conflicting_identifiers"),
        ("exact.keys = [{ content = ['details_scale'] }]", "collapse"),
        ("cluster.threshold = 0.999999999999", "look_alikes_apart"),
        ("cluster.threshold = 0.999999999999", "threshold"),
        ("blocking = [{ rule = 'key', columns = ['id'] }]", "blocking"),
    ] {
        let folder = Folder::with("r.jsonl", registry()).and("c.toml", config);
        let poor = poor_checks(folder.run("dedupe r.jsonl -c c.toml"));
        assert!(poor.contains(&check.into()), "{config}: {poor:?}");
    }
}

#[test]
fn names_that_are_missing_or_cut_short_are_poor() {
    let blank = table("id,name", |at| {
        format!("{at},{}", if at % 3 == 0 { word(at) + " Valves Ltd" } else { String::new() })
    });
    assert_eq!(poor_checks(Folder::with("f.csv", blank).run("dedupe f.csv")), ["nameless_records"]);
    let cut = table("id,name", |at| format!("{at},{}", &word(at)[..3]));
    assert_eq!(poor_checks(Folder::with("f.csv", cut).run("dedupe f.csv")), ["unsupported_merges"]);
    let brands =
        table("id,name", |at| format!("{at},{}", ["Nike", "ADIDAS", "Canon", "Siemens"][at % 4]));
    assert!(poor_checks(Folder::with("f.csv", brands).run("dedupe f.csv")).is_empty());
    let numbered = table("id,name", |at| format!("{at},{} Valves {} Ltd", word(at / 3), at + 1));
    assert_eq!(
        poor_checks(Folder::with("f.csv", numbered).run("dedupe f.csv")),
        ["numbered_names"]
    );
    assert_eq!(poor_checks(Folder::with("f.csv", "id,name\n").run("dedupe f.csv")), ["records"]);
}

#[test]
fn a_column_of_names_that_was_sorted_alone_is_poor() {
    let mut records: Vec<serde_json::Value> =
        registry().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut names = Vec::from_iter(records.iter().map(|record| record["name"].to_string()));
    names.sort();
    records
        .iter_mut()
        .zip(names)
        .for_each(|(record, name)| record["name"] = name.trim_matches('"').into());
    let folder = Folder::with("r.json", serde_json::to_string(&records).unwrap());
    assert!(poor_checks(folder.run("dedupe r.json")).contains(&"misplaced_names".into()));
}

#[test]
fn sources_that_do_not_link_are_poor_in_a_link_and_a_match() {
    let rows = |trade: &str, shift| {
        String::from_iter(
            (0..200).map(|at| format!("{at},{}{shift}{} {trade}\n", word(at), word(at / 35))),
        )
    };
    let folder = Folder::with("l.csv", format!("id,name\n{}", rows("Valves Ltd", "qua")))
        .and("r.csv", format!("id,name\n{}", rows("Dental GmbH", "zyx")));
    assert_eq!(poor_checks(folder.run("link l.csv r.csv")), ["unlinked_source"]);
    folder.refuses("match l.csv r.csv --strict", &["verdict is poor", "no match"]);
}

#[test]
fn strict_keeps_the_earlier_output_and_a_failed_check_names_a_command_that_works() {
    let folder = Folder::with("r.jsonl", registry());
    let before = folder.run("dedupe r.jsonl").text("summary.json");
    let ruined = "dedupe r.jsonl --threshold 0.999999999999 -o out";
    folder.fails(&format!("{ruined} --strict"), &["verdict is poor", "left apart"]);
    assert_eq!(folder.text("summary.json"), before);

    let said =
        String::from_utf8(folder.command(ruined).assert().success().get_output().stderr.clone())
            .unwrap();
    let command = said.split("next: onefold ").nth(1).unwrap().split(';').next().unwrap();
    assert_has(&folder.prints(command), &["threshold"]);
}

#[test]
fn people_who_share_only_a_first_name_stay_apart() {
    let given = ["William", "John", "Mary", "James", "Anne", "Thomas"];
    let person = |at: usize| {
        // Every tenth is the one before it again.
        let who = at - usize::from(at % 10 == 1);
        format!("{at},{},{}{}\n", given[who * who % 11 % 6], word(who * 11), word(who / 35 * 3))
    };
    let folder = Folder::with(
        "f.csv",
        format!("id,first_name,surname\n{}", String::from_iter((0..1000).map(person))),
    );
    assert!(folder.run("dedupe f.csv").json("summary.json")["largest_cluster"].as_u64() < Some(6));
}

#[test]
fn records_that_go_by_an_alias_or_a_slip_of_one_are_joined_and_not_unrelated() {
    let name = |at: usize, trade: &str| format!("{}{} {trade}", word(at), word(3 * at + 1));
    let rows = table("id,name,aliases", |at| match (at / 3, at % 3) {
        (firm, 0) => {
            let others = (0..20).map(|other| format!("Zumbo{firm}x{other} Works;"));
            let list = String::from_iter(others) + &name(firm, "Engineering");
            format!("{at},Qu{}{} Holdings,{list}", word(firm + 11), word(2 * firm))
        }
        (firm, 1) => format!("{at},{},", name(firm, "Engineering")),
        (firm, _) => format!("{at},{},", name(firm, "Enginering")),
    });
    let folder = Folder::with("f.csv", rows);
    assert!(poor_checks(folder.run("dedupe f.csv")).is_empty());
    let firms = (0..90).step_by(3).map(|at| format!("{at} {} {}", at + 1, at + 2));
    assert_eq!(folder.groups(), Vec::from_iter(firms).join(" | "));
}

#[test]
fn an_empty_input_is_poor_and_replaces_nothing_under_strict() {
    for job in ["link a.csv f.csv", "link f.csv a.csv", "match a.csv f.csv"] {
        let folder = Folder::with("f.csv", FIRMS).and("a.csv", FIRMS);
        let before = folder.run(job).text("summary.json");
        let folder = folder.and("a.csv", "id,name,postcode,phone\n");
        folder.fails(&format!("{job} --strict -o out"), &["verdict is poor"]);
        assert_eq!(folder.text("summary.json"), before);
        assert_eq!(poor_checks(folder.run(job)), ["records"]);
    }
}

#[test]
fn a_header_that_misleads_inference_does_not_mislead_the_verdict() {
    let row = |at: usize| {
        let (firm, town) =
            (at / 2, ["Wexcombe", "Upper Tarn", "Orrell Bridge", "Kestrel Bay"][at / 2 % 4]);
        let school = format!("{}{} School", word(firm), word(firm / 35));
        format!("{town} Council,{school},+44 113 496 {:04}", 37 * firm)
    };
    let folder = Folder::with("f.csv", table("Supplier,Parent,Phone", row));
    assert!(poor_checks(folder.run("dedupe f.csv")).contains(&"misread_subject".into()));
    assert!(poor_checks(folder.run("dedupe f.csv --subject Parent")).is_empty());
}

#[test]
fn an_identifier_that_parts_namesakes_at_one_address_is_poor() {
    let row =
        |at: usize| format!("{} Valves Ltd,HU{} 5DD,{}", word(at / 3), at / 3, 700_100 + at * 13);
    let folder = Folder::with("f.csv", table("name,postcode,ref", row));
    assert!(poor_checks(folder.run("dedupe f.csv")).is_empty());
    let folder = folder.and("c.toml", "columns.ref = 'identifier'");
    assert!(
        poor_checks(folder.run("dedupe f.csv -c c.toml")).contains(&"parting_identifier".into())
    );
}

#[test]
fn blocking_that_misses_what_only_an_address_finds_is_not_good() {
    let row = |at: usize| {
        let (firm, trade) = (word(at / 3), ["Valves", "Valvs", "Valves"][at % 3]);
        format!("{firm} {trade} Ltd,{} {firm} Road,info@{firm}.example.org", at / 3)
    };
    let by_name = "blocking = [{ rule = 'key', columns = ['name'] }]";
    let folder = Folder::with("f.csv", table("name,street,email", row)).and("c.toml", by_name);
    assert!(poor_checks(folder.run("dedupe f.csv")).is_empty());
    assert!(poor_checks(folder.run("dedupe f.csv -c c.toml")).contains(&"blocking".into()));
}

#[test]
fn sound_names_that_move_among_shared_postcodes_are_not_poor() {
    let row = |at: usize| format!("{} Verein e.V.,{}", word(at / 3), 10_115 + at * 7 % 11);
    assert!(
        poor_checks(Folder::with("f.csv", table("name,plz", row)).run("dedupe f.csv")).is_empty()
    );
}
