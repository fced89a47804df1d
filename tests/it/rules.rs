//! The rules that a user states: distinct sources, columns never to merge across, and aliases.

use std::collections::{HashMap, HashSet};

use onefold::{Config, Input, Job};

use crate::harness::*;

pub const REGISTER: &str = "\
id,name,street,postcode
1,Kestrel Dental Care Ltd,12 Harbour Road,HU9 1AA
2,Kestrel Dental Care Ltd,12 Harbour Road,HU9 1AA
3,Orr Valve Works Ltd,4 Mill Lane,LS11 5DD
4,Orr Valve Works Ltd,90 Quay Street,LS11 5DE
";

pub const LEDGER: &str = "\
id,name,street,postcode
5,KESTREL DENTAL CARE,12 Harbour Rd,HU9 1AA
6,ORR VALVE WORKS,90 Quay St,LS11 5DE
7,ORR VALVE WORKS,90 Quay St,LS11 5DE
8,Orr Valve Works Limited,4 Mill Lane,LS11 5DD
";

/// Five records that are one entity but for their countries.
pub const ABROAD: &str = "\
id,name,country
1,Alderney Valves,UK
2,Alderney Valves,
3,ALDERNEY VALVES,FR
4,Alderney Valves,GB
5,Alderney Valves,France
6,Brook Dental Care,GB
";

pub const BY_NAME: &str = "comparisons = [{ columns = ['name'], preset = 'organisation_name' }]";

pub const PAYEES: &str = "\
id,name,vat
1,INLAND REVENUE CIS,GB100000001
2,H.M.R.C.,GB200000002
3,Inland Revenu CIS,
4,Brook Dental Care Ltd,
5,Brook Dental Care,
6,Brooke Dental Care,
7,HM Revenue and Custms,
8,Orr Tapley & Sons,
";

pub const ALIASES: &str = "\
name,entity
Inland Revenue CIS,HM Revenue & Customs
HMRC,HM Revenue & Customs
Brook Dental Care,Brook Hull
Brooke Dental Care,Brooke Truro
";

fn warnings(folder: &Folder) -> String {
    folder.json("summary.json")["warnings"].to_string()
}

fn two_sources() -> Folder {
    Folder::with("register.csv", REGISTER).and("ledger.csv", LEDGER)
}

#[test]
fn entries_of_a_distinct_source_stay_apart_and_compete_for_other_records() {
    let folder = two_sources();
    assert!(folder.run("dedupe register.csv ledger.csv").groups_in_order().starts_with("1 2 5"));
    for command in ["dedupe", "link"] {
        folder.run(&format!("{command} register.csv ledger.csv --distinct register"));
        assert_eq!(folder.groups_in_order(), "1 5 | 2 | 3 8 | 4 6 7", "{command}");
    }
    folder.run("dedupe register.csv ledger.csv --distinct register");
    assert_has(&folder.prints("explain out 1 2"), &["they are both of `register`", "--distinct"]);
    assert_has(&folder.prints("explain out 5 2"), &["register:1 and register:2 are both of"]);
}

#[test]
fn a_record_that_two_entries_fit_alike_is_asked_about_and_the_answer_moves_it() {
    let folder = two_sources();
    let run = "dedupe register.csv ledger.csv --distinct register";
    folder.run(run).prints("review out --export queue.csv");
    let queue = std::fs::read_to_string(folder.path("queue.csv")).unwrap();
    assert!(queue.lines().any(|line| line.contains("register,2,ledger,5")), "{queue}");
    assert!(!queue.contains("register,1,register,2"), "{queue}");

    let folder = folder.and("out/decisions.csv", "id_l,id_r,label\n2,5,same\n3,4,same\n");
    assert_eq!(folder.run(run).groups_in_order(), "1 | 2 5 | 3 8 | 4 6 7");
    assert_has(
        &warnings(&folder),
        &["register:3 and register:4 were decided to be the same, but they are both of `register`"],
    );
}

#[test]
fn a_distinct_source_leads_the_golden_record_and_leaves_no_gap() {
    let register = "id,name,town,phone\nr1,Orr Valve Works Ltd,Leeds,\n";
    let ledger = "id,name,town,phone\n1,Orr Valve Works,LEEDS,0113 496 0101\n\
        2,Orr Valve Works,LEEDS,0113 496 0101\n";
    let folder = Folder::with("register.csv", register).and("ledger.csv", ledger);
    folder.run("dedupe ledger.csv register.csv --distinct register --lineage");
    assert_eq!(
        rows(&folder.table("deduplicated")),
        "1 3 r1 Orr Valve Works Ltd Leeds 0113 496 0101"
    );
    assert_eq!(texts(&folder.table("lineage"), "id"), ["r1", "r1", "r1", "1"]);
}

#[test]
fn a_blank_joins_one_side_of_a_column_and_bridges_nothing() {
    let folder = Folder::with("f.csv", ABROAD).and("c.toml", BY_NAME);
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 2 3 4 5 | 6");
    for options in ["-c c.toml --never-across Country", "--never-across country"] {
        let groups = folder.run(&format!("dedupe f.csv {options}")).groups();
        assert!(["1 2 4 | 3 5 | 6", "1 4 | 2 3 5 | 6"].contains(&&*groups), "{groups}");
    }
    assert_has(&folder.prints("explain out 1 3"), &["they differ in `country` (--never-across)"]);
    assert_eq!(folder.json("summary.json")["review_queue"], 0);
}

#[test]
fn any_value_counts_even_zero_or_an_unknown_country() {
    for [a, b, others] in [["0", "1", "1"], ["Atlantis", "GB", "FR"], ["Ltd", "GmbH", "Ltd"]] {
        let records =
            format!("id,name,kind\n1,Orr Valves,{a}\n2,Orr Valves,{b}\n3,Tarn Ltd,{others}\n");
        let folder = Folder::with("f.csv", records).and("c.toml", BY_NAME);
        assert_eq!(folder.run("dedupe f.csv -c c.toml --never-across kind").groups(), "1 | 2 | 3");
    }
}

#[test]
fn a_rule_beats_an_exact_key_which_still_joins_each_side() {
    let records = "id,a,country\n1,x,GB\n2,x,FR\n3,x,France\n4,x,UK\n";
    let config =
        "exact = { keys = [{ content = ['a'] }], alone = true }\nrules.never_across = ['country']";
    let folder = Folder::with("f.csv", records).and("c.toml", config);
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 4 | 2 3");
    assert_has(&warnings(&folder), &["share an exact key, but they differ in `country`"]);
}

#[test]
fn aliases_join_names_whatever_their_ids_and_misspellings_follow() {
    let folder = Folder::with("f.csv", PAYEES).and("a.csv", ALIASES);
    assert_eq!(folder.run("dedupe f.csv --aliases a.csv").groups(), "1 2 3 7 | 4 5 | 6 | 8");
    assert_eq!(
        texts(&folder.table("deduplicated"), "name"),
        ["HM Revenue & Customs", "Brook Hull", "Brooke Truro", "Orr Tapley & Sons"]
    );
    // The saved run needs the file no longer, and the model holds none of its names.
    std::fs::remove_file(folder.path("a.csv")).unwrap();
    assert_has(&folder.prints("explain out 1 2"), &["names of one entity (--aliases)"]);
    assert_has(&folder.prints("explain out 5 6"), &["names of two different entities (--aliases)"]);
    assert!(!(folder.text("model.json") + &folder.text("config.toml")).contains("HMRC"));
}

#[test]
fn conflicts_of_aliases_with_rules_and_decisions_are_reported() {
    let records = "id,name,country\n1,HMRC,GB\n2,Inland Revenue CIS,FR\n3,H M R C,UK\n\
        4,Brook Dental Care,GB\n5,Brooke Dental Care,GB\n";
    let folder = Folder::with("f.csv", records)
        .and("a.csv", ALIASES)
        .and("d.csv", "id_l,id_r,label\n1,3,different\n4,5,same\n");
    folder.run("dedupe f.csv --aliases a.csv --never-across country --decisions d.csv");
    assert_eq!(folder.groups(), "1 3 | 2 | 4 | 5");
    assert_has(
        &warnings(&folder),
        &[
            "have names of one entity (--aliases), but they differ in `country`",
            "were decided to be different, but --aliases rules that out",
            "4 and 5 were decided to be the same, but they have the names of two different entities",
        ],
    );
}

#[test]
fn a_one_to_one_link_obeys_aliases_and_columns() {
    let left = "id,name,country\n1,HMRC,GB\n2,Orr Valve Works,GB\n3,Tarn Foods,GB\n";
    let right = "id,name,country\n4,Inland Revenue CIS,\n5,Orr Valve Works,FR\n6,Tarn Foods,UK\n";
    let folder = Folder::with("l.csv", left).and("r.csv", right).and("a.csv", ALIASES);
    folder.run("link l.csv r.csv --one-to-one --aliases a.csv --never-across country");
    assert_eq!(folder.groups(), "1 4 | 2 | 3 6 | 5");
}

#[test]
fn a_model_keeps_its_rules_until_they_are_lifted() {
    let folder = Folder::with("f.csv", ABROAD).and("c.toml", BY_NAME);
    let parted = folder.run("dedupe f.csv -c c.toml --never-across country").groups();
    let model = folder.text("model.json");
    let folder = folder.and("m.json", model);
    assert_eq!(folder.run("dedupe f.csv --model m.json").groups(), parted);
    assert_eq!(folder.run("dedupe f.csv --model m.json --never-across=").groups(), "1 2 3 4 5 | 6");
}

#[test]
fn bad_rules_are_refused_with_the_place_and_the_mend() {
    let folder = two_sources();
    folder
        .refuses("dedupe register.csv ledger.csv --distinct registr", &["`registr`", "`register`"]);
    folder.refuses("dedupe ledger.csv --never-across postcod", &["--never-across", "postcode"]);
    folder.refuses("dedupe ledger.csv --aliases none.csv", &["none.csv"]);
    for (aliases, parts) in [
        ("alias,entity\nKV,Kestrel\n", &["no column `name`"][..]),
        ("name,entity\nKV,Kestrel\nOrr,\n", &["line 3", "\"Orr\" is given no entity"]),
        ("name,entity\n,Kestrel\n", &["line 2", "no name"]),
        ("name,entity\nKV,Kestrel\nOrr,Orr\nk.v.,Kite\n", &["line 4", "line 2", "\"Kite\""]),
        ("name,entity\nKV,Kestrel\nKestrel,Kite\n", &["line 2", "write \"Kite\""]),
    ] {
        let parts = [parts, &["a.csv"]].concat();
        two_sources().and("a.csv", aliases).refuses("dedupe ledger.csv --aliases a.csv", &parts);
    }
}

#[test]
fn rules_hold_throughout_a_registry_whatever_the_order_of_its_rows() {
    let all = registry();
    let lines = Vec::from_iter(all.lines());
    let clusters = |lines: &[&str], threads| {
        let (register, ledger): (Vec<_>, Vec<_>) =
            lines.iter().partition(|line| line.len() % 3 == 0);
        let join = |lines: Vec<&&str>| {
            String::from_iter(lines.into_iter().map(|line| format!("{line}\n")))
        };
        let folder =
            Folder::with("register.jsonl", join(register)).and("ledger.jsonl", join(ledger));
        let inputs = ["register.jsonl", "ledger.jsonl"].map(|name| Input::path(folder.path(name)));
        let config = Config::builder().distinct("register").never_across("address_locality");
        let job = Job::dedupe(inputs).config(config.build().unwrap()).threads(threads);
        let clusters = job.run().unwrap().clusters().clone();
        let [sources, ids, clusters] =
            ["source", "id", "cluster_id"].map(|name| texts(&clusters, name));
        HashMap::<_, _>::from_iter(ids.into_iter().zip(sources.into_iter().zip(clusters)))
    };
    let forwards = clusters(&lines, 2);
    assert_eq!(forwards, clusters(&Vec::from_iter(lines.iter().rev().copied()), 1));

    let entries = Vec::from_iter(forwards.values().filter(|(source, _)| source == "register"));
    assert_eq!(HashSet::<_>::from_iter(&entries).len(), entries.len());
    let mut towns = HashMap::<&str, HashSet<String>>::new();
    for record in lines.iter().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
    {
        let town = record["address"]["locality"].as_str().unwrap_or_default().to_lowercase();
        let town = Some(town.replace(|c: char| !c.is_alphabetic(), ""))
            .filter(|town| town.len() > 3 && town != "unknown");
        let id = record["id"].to_string().replace('"', "");
        towns.entry(&forwards[&id].1).or_default().extend(town);
    }
    assert!(towns.len() < lines.len() * 3 / 4 && towns.values().all(|towns| towns.len() <= 1));
}

#[test]
fn decisions_are_exported_as_aliases_that_hold_for_another_file() {
    let records = "id,name,postcode\n1,KVG,LS1 1AA\n2,Kestrel Valve Group,HU1 2BB\n\
        3,Kestrel Valve Group,HU1 2BB\n4,Orr Foods,YO1 1AA\n5,Orr Food,YO1 1AA\n\
        6,=Tarn Care,TR1 1AA\n7,=Tarn Care,PL1 1AA\n8,HMRC,\n";
    let decisions = "id_l,id_r,label\n1,2,same\n4,5,different\n6,7,different\n";
    let folder = Folder::with("f.csv", records).and("a.csv", "name,entity\nHMRC,=Revenue\n");
    folder.run("dedupe f.csv --aliases a.csv");
    let folder = folder.and("out/decisions.csv", decisions);
    let exported = folder.command("review out --export-aliases b.csv").assert().success();
    assert_has(
        &String::from_utf8_lossy(&exported.get_output().stderr),
        &["b.csv: 5", "=Tarn Care"],
    );
    folder.fails("review out --export-aliases b.csv", &["exists"]);

    let next =
        "id,name\n11,K.V.G.\n12,KESTREL VALVE GROUP LTD\n13,Orr Foods\n14,Orr Food\n15,hmrc\n";
    let folder =
        Folder::with("b.csv", std::fs::read(folder.path("b.csv")).unwrap()).and("f.csv", next);
    assert_eq!(
        folder.run("dedupe f.csv --aliases b.csv --lineage").groups(),
        "11 12 | 13 | 14 | 15"
    );
    assert_eq!(
        texts(&folder.table("deduplicated"), "name"),
        ["Kestrel Valve Group", "Orr Foods", "Orr Food", "=Revenue"]
    );
    assert_has(&rows(&folder.table("lineage")), &["1 name alias null null"]);
}
