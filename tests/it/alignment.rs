//! Sources whose headers differ.

use serde_json::json;

use crate::harness::*;

/// Thirty rows, each about the firm of its number.
pub fn source(header: &str, row: impl Fn(usize, String) -> String) -> String {
    let rows = String::from_iter((0..30).map(|at| row(at, word(at)) + "\n"));
    format!("{header}\n{rows}")
}

pub fn ledger() -> String {
    source("LIFNR,NAME1,STRAS,PSTLZ,TELF1", |at, firm| {
        format!("V{at},{firm} Paving Ltd,{} {firm} Road,LS{at} 5DD,0113 496 01{at:02}", at + 1)
    })
}

pub fn crm() -> String {
    source("Key,Téléphone,Raison sociale,Code postal", |at, firm| {
        format!("C{at},+44 113 496 01{at:02},{firm} Paving Limited,LS{at} 5DD")
    })
}

fn pairs_of(left: &str, right: &str) -> String {
    Vec::from_iter((0..30).map(|at| format!("{left}{at} {right}{at}"))).join(" | ")
}

#[test]
fn three_exports_are_aligned_and_the_written_config_gives_the_same_again() {
    let bank = source("ref,x,y", |at, firm| {
        format!("P{at},{} PAVING,\"{} {firm} Road, LS{at} 5DD\"", firm.to_uppercase(), at + 1)
    });
    let folder = Folder::with("erp.csv", ledger()).and("crm.csv", crm()).and("bank.csv", bank);
    folder.run("dedupe erp.csv crm.csv bank.csv --id erp=LIFNR --id crm=Key --id bank.csv=ref");
    let mut groups = Vec::from_iter(folder.groups().split(" | ").map(String::from));
    groups.sort();
    let mut expected = Vec::from_iter((0..30).map(|at| format!("V{at} C{at} P{at}")));
    expected.sort();
    assert_eq!(groups, expected);
    assert_eq!(
        folder.json("summary.json")["aligned_columns"],
        json!({
            "crm": { "Raison sociale": "NAME1", "Téléphone": "TELF1", "Code postal": "PSTLZ" },
            "bank": { "x": "NAME1", "y": "STRAS" },
        })
    );

    let (first, config) = (folder.groups(), folder.text("config.toml"));
    let folder = folder.and("c.toml", config);
    assert_eq!(folder.run("dedupe erp.csv crm.csv bank.csv -c c.toml").groups(), first);
}

#[test]
fn a_stated_renaming_wins() {
    let folder = Folder::with("erp.csv", ledger())
        .and("crm.csv", crm())
        .and("c.toml", "input.rename.crm = { 'Téléphone' = 'switchboard' }");
    assert_eq!(
        folder.run("link erp.csv crm.csv -c c.toml").json("summary.json")["aligned_columns"],
        json!({ "crm": { "Raison sociale": "NAME1", "Code postal": "PSTLZ" } })
    );
}

#[test]
fn a_given_and_a_family_name_are_joined_to_meet_a_full_one() {
    let given = |at: usize| ["John", "Maria", "Peter", "Anna"][at % 4];
    let whole = source("id,full name,date of birth", |at, family| {
        format!("a{at},{} {family},19{}-03-14", given(at), 50 + at)
    });
    let parted = source("id,surname,first name,dob", |at, family| {
        format!("b{at},{family},{},19{}-03-14", given(at), 50 + at)
    });
    let folder = Folder::with("a.csv", whole).and("b.csv", parted);
    let sorted = |groups: String| {
        let mut groups = Vec::from_iter(groups.split(" | ").map(String::from));
        groups.sort();
        groups
    };
    assert_eq!(sorted(folder.run("link a.csv b.csv").groups()), sorted(pairs_of("a", "b")));
    assert_has(&folder.text("config.toml"), &["\"first name + surname\" = \"full name\""]);
    assert_eq!(sorted(folder.run("link b.csv a.csv").groups()), sorted(pairs_of("b", "a")));
}

#[test]
fn a_source_without_names_stops_the_run() {
    let amounts = source("n,amount,paid", |at, _| format!("{at},{at}0.50,2025-03-14"));
    let folder = Folder::with("erp.csv", ledger()).and("sums.csv", amounts);
    folder.refuses("link erp.csv sums.csv", &["`sums` has no column of names", "`NAME1`"]);
}

#[test]
fn equal_headers_that_mean_nothing_give_way_to_the_values() {
    let left =
        source("c1,c2,c3", |at, firm| format!("{firm} Paving Ltd,LS{at} 5DD,a@{firm}.example"));
    let right = source("c1,c2,c3", |at, firm| format!("LS{at} 5DD,{at}0.50,{firm} Paving Limited"));
    let folder = Folder::with("left.csv", left).and("right.csv", right);
    let summary = folder.run("link left.csv right.csv").json("summary.json");
    assert_eq!(
        summary["aligned_columns"],
        json!({ "right": { "c3": "c1", "c1": "c2", "c2": "right_c2" } })
    );
    assert_eq!(summary["clusters"], 30);
}
