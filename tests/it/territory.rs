//! Regions, countries and the legal forms of different countries.

use crate::harness::*;

fn groups(csv: &str) -> String {
    Folder::with("f.csv", csv).run("dedupe f.csv").groups_in_order()
}

#[test]
fn a_state_alone_tells_namesakes_apart_in_any_spelling() {
    let csv = "\
name,state
Harlow Electric Coop,GA
HARLOW ELECTRIC COOP,Georgia
Harlow Electric Coop,MO
Pelham Water Board,NC
Pelham Water Board,IA
";
    assert_eq!(groups(csv), "1 2 | 3 | 4 | 5");
}

#[test]
fn a_firm_may_span_states_where_many_sure_pairs_show_that() {
    let states = ["TX", "OH", "NY", "WA", "FL"];
    let row = |at: usize| {
        let name = format!("{}{} Valves", word(at / 2), word(at / 70 * 8 + at / 2 * 3));
        let state = states[(at / 2 + usize::from(at % 6 == 1)) % 5];
        format!("{name} {},{state}\n", ["Inc", "Incorporated"][at % 2])
    };
    let folder =
        Folder::with("f.csv", format!("name,state\n{}", String::from_iter((0..300).map(row))));
    assert!(folder.run("dedupe f.csv").groups_in_order().starts_with("1 2 | 3 4"));
}

const SISTERS: &str = "\
id,name,country,lei
1,Tolvern Pumps Ltd,UK,
2,TOLVERN PUMPS LIMITED,United Kingdom,
3,Tolvern Pumps Ltd,Ireland,
4,Tolvern Pumps GmbH,Deutschland,
5,Askeland Marine Ltd,GB,213800WSGIIZCXF1P572
6,Askeland Marine Ltd,France,213800WSGIIZCXF1P572
";

#[test]
fn a_legal_form_in_another_country_is_another_body_unless_an_identifier_agrees() {
    assert_eq!(groups(SISTERS), "1 2 | 3 | 4 | 5 6");
    let folder = Folder::with("f.csv", SISTERS);
    assert_eq!(folder.run("dedupe f.csv --level group").groups_in_order(), "1 2 3 4 | 5 6");
    assert_eq!(folder.run("sync f.csv --store s.db").groups_in_order(), "1 2 | 3 | 4 | 5 6");
}

#[test]
fn legal_forms_of_two_countries_mark_sisters_without_any_country() {
    let csv = "name\nTolvern Oy\nTOLVERN OY\nTolvern A/S\nTolvern GmbH\nOrrell Marine Ltd\n";
    assert_eq!(groups(csv), "1 2 | 3 | 4 | 5");
}

#[test]
fn a_query_does_not_match_its_foreign_sister() {
    let register = "id,name\na,Tolvern Pumps Oy\nb,Askeland Marine GmbH\nc,Orrell Haulage Ltd\n";
    let queries = "name\nTolvern Pumps A/S\nAskeland Marine Ltd\nOrrell Haulage Limited\n";
    let folder = Folder::with("r.csv", register).and("q.csv", queries);
    let statuses = texts(&folder.run("match q.csv r.csv").table("matches"), "status");
    assert_eq!(statuses, ["none", "none", "match"]);
}
