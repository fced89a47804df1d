//! Which records a dedupe joins and which it keeps apart, on small lists whose answer is plain.

use std::collections::HashMap;

use crate::harness::*;

/// Dedupes a header and some rows, numbered from 1, and returns the clusters as in "1 2 | 3".
#[track_caller]
fn groups(rows: &[&str]) -> String {
    let numbered = rows
        .iter()
        .zip(0..)
        .map(|(row, id)| if id == 0 { format!("id,{row}\n") } else { format!("{id},{row}\n") });
    Folder::with("f.csv", numbered.collect::<String>()).run("dedupe f.csv").groups()
}

#[test]
fn the_bundled_registry_is_resolved_with_and_without_the_reference_config() {
    let config = std::fs::read(project_file("configs/organisations.toml")).unwrap();
    let folder = Folder::with("r.jsonl", registry()).and("reference.toml", config);
    for arguments in ["dedupe r.jsonl", "dedupe r.jsonl -c reference.toml"] {
        let f1 = folder.run(arguments).f1(&registry_truth());
        assert!(f1 > 0.98, "{arguments}: {f1}");
    }
}

#[test]
fn the_plain_recipe_runs_on_the_examples_and_resolves_most_of_the_registry() {
    let read = |path| std::fs::read(project_file(path)).unwrap();
    let folder = Folder::with("r.jsonl", registry())
        .and("s.jsonl", read("examples/suppliers.jsonl"))
        .and("plain.toml", read("configs/plain.toml"));
    let f1 = folder.run("dedupe r.jsonl -c plain.toml").f1(&registry_truth());
    assert!(f1 > 0.85, "{f1}");
    let summary = folder.run("dedupe s.jsonl -c plain.toml").json("summary.json");
    assert_eq!(summary["blocking"].as_array().unwrap().len(), 1);
    assert!(summary["clusters"].as_u64().unwrap() < 800);
    assert_eq!(folder.json("model.json")["comparisons"][2]["levels"][1]["name"], "domain");
}

#[test]
fn no_rows_one_row_equal_rows_and_different_rows_are_all_valid() {
    assert_eq!(groups(&["name,postcode"]), "");
    assert_eq!(groups(&["name,postcode", "Orr Ltd,HU9 1AA"]), "1");
    assert_eq!(
        groups(&["name,postcode", "Orr Ltd,HU9 1AA", "Orr Ltd,HU9 1AA", "Orr Ltd,HU9 1AA"]),
        "1 2 3"
    );
    assert_eq!(
        groups(&["name,postcode", "Orr Ltd,HU9 1AA", "Tapley Ltd,TR1 2HB", "Brook Ltd,N1 9RL"]),
        "1 | 2 | 3"
    );
}

#[test]
fn a_name_column_alone_is_enough() {
    let names = [
        "name",
        "Kestrel Valves Ltd",
        "KESTREL VALVES LIMITED",
        "Kestrel Valves",
        "Osprey Valves Ltd",
        "Brook Dental",
    ];
    assert_eq!(groups(&names), "1 2 3 | 4 | 5");
}

#[test]
fn sisters_tenants_and_placeholders_stay_apart() {
    let rows = [
        "name,street,postcode,email",
        "Tarn Solar Park 3 Ltd,9 Mint Yard,YO1 7HH,post@tarn.example",
        "Tarn Solar Park IV Ltd,9 Mint Yard,YO1 7HH,post@tarn.example",
        "Gannet Bakery Ltd,9 Mint Yard,YO1 7HH,gannet@gmail.com",
        "Ibis Couriers Ltd,9 Mint Yard,YO1 7HH,ibis@gmail.com",
        "IBIS COURIERS,9 Mint Yd,YO1 7HH,",
        "Unknown,N/A,-,",
        "Unknown,N/A,-,",
    ];
    assert_eq!(groups(&rows), "1 | 2 | 3 | 4 5 | 6 | 7");
}

#[test]
fn an_identifier_joins_a_renamed_firm_and_parts_namesakes_even_through_a_chain() {
    let rows = [
        "name,company_number,postcode",
        "Heron Print Ltd,02290871,DE1 3AH",
        "Quillon Digital Ltd,2290871,DE1 3AH",
        "Apex Cleaning Ltd,07120045,TR1 2HB",
        "Apex Cleaning Ltd,,TR1 2HB",
        "Apex Cleaning Ltd,08833120,TR1 2HB",
    ];
    let found = groups(&rows);
    assert!(["1 2 | 3 4 | 5", "1 2 | 3 | 4 5"].contains(&found.as_str()), "{found}");
}

#[test]
fn an_identifier_that_many_unrelated_names_share_is_junk() {
    let names = [
        "Avocet", "Bittern", "Curlew", "Dunlin", "Egret", "Fulmar", "Godwit", "Heron", "Ibis",
        "Jackdaw",
    ];
    let rows: Vec<String> = names.iter().map(|name| format!("{name} Ltd,10203040")).collect();
    let rows: Vec<&str> =
        ["name,company_number"].into_iter().chain(rows.iter().map(String::as_str)).collect();
    assert_eq!(groups(&rows).matches('|').count(), names.len() - 1);
}

#[test]
fn one_bridge_joins_two_solid_clusters_only_under_connected_components() {
    let config = |method| {
        let pins = "m = { exact = 0.9 }\nu = { exact = 0.0001 }";
        let comparison =
            format!("[[comparisons]]\ncolumns = ['tags']\nlevels = [{{ test = 'exact' }}]\n{pins}");
        let rule = "[[blocking]]\nrule = 'key'\ncolumns = ['tags']";
        format!("model.prior = 0.01\ncluster.method = '{method}'\n{comparison}\n{rule}")
    };
    let tags = [
        r#""a","p""#,
        r#""a","q""#,
        r#""a","r","z""#,
        r#""b","s","z""#,
        r#""b","t""#,
        r#""b","u""#,
    ];
    let lines =
        tags.iter().zip(1..).map(|(tags, id)| format!("{{\"id\": {id}, \"tags\": [{tags}]}}\n"));
    let folder = Folder::with("f.jsonl", lines.collect::<String>())
        .and("average.toml", config("average"))
        .and("components.toml", config("connected_components"));
    assert_eq!(folder.run("dedupe f.jsonl -c components.toml").groups(), "1 2 3 4 5 6");
    assert_eq!(folder.run("dedupe f.jsonl -c average.toml").groups().matches('|').count(), 1);
}

/// Returns a CSV of people in households of four, and the person that each id really is. Every
/// fifth person is listed again with a typo or with swapped names.
fn households() -> (String, HashMap<String, String>) {
    let given = [
        "john", "maria", "peter", "anna", "david", "laura", "thomas", "emma", "oliver", "sarah",
        "james",
    ];
    let syllables = [
        "bar", "cole", "den", "fitz", "gor", "hal", "kin", "lund", "mor", "pem", "ros", "tav",
        "wick",
    ];
    let mut csv = String::from("id,first_name,surname,dob,postcode\n");
    let mut truth = HashMap::new();
    for person in 0..600_usize {
        let home = person / 4;
        let given = given[person * 7 % 11];
        let family = format!("{}{}son", syllables[home % 13], syllables[home / 13]);
        let born = format!(
            "{}-{:02}-{:02}",
            1940 + person * 37 % 67,
            1 + person * 5 % 12,
            1 + person * 11 % 28
        );
        let mut spellings = vec![format!("{given},{family}")];
        match person % 10 {
            0 => spellings.push(format!("{given},{family}n")),
            5 => spellings.push(format!("{family},{given}")),
            _ => {}
        }
        for name in spellings {
            let id = truth.len().to_string();
            csv += &format!("{id},{name},{born},{}\n", 10_000 + home * 577);
            truth.insert(id, person.to_string());
        }
    }
    (csv, truth)
}

#[test]
fn people_are_matched_through_typos_and_swaps_but_not_with_their_households() {
    let (csv, truth) = households();
    let f1 = Folder::with("people.csv", csv).run("dedupe people.csv").f1(&truth);
    assert!(f1 > 0.97, "{f1}");
}
