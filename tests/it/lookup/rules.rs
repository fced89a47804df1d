//! The user's rules in a match.

use super::*;

const REGISTER: &str = "\
id,name,market
a,Alderney Valves Ltd,north
b,Brook Dental Care,north
c,Brook Dental Care,south
d,HM Revenue & Customs,
";

fn folder() -> Folder {
    let queries = "id,name,market\n1,Alderney Valves,south\n2,Brook Dental Care,South\n\
        3,INLAND REVENUE CIS,\n4,Inland Revenu CIS,\n5,Alderney Valve,\n";
    let aliases = "name,entity\nInland Revenue CIS,HM Revenue & Customs\n\
        Alderney Valve,Valve Hire\nAlderney Valves Ltd,Alderney\n";
    Folder::with("q.csv", queries).and("r.csv", REGISTER).and("a.csv", aliases)
}

#[test]
fn a_column_rules_entries_out_and_an_alias_finds_its_entry() {
    let folder = folder();
    assert_eq!(
        answers(folder.run("match q.csv r.csv --never-across market")),
        "none c none none a"
    );
    assert_has(&folder.prints("explain out 1 a"), &["differ in `market` (--never-across)"]);

    folder.run("match q.csv r.csv --never-across market --aliases a.csv --distinct r");
    assert_eq!(answers(&folder), "none c d d none");
    assert_has(&folder.prints("explain out 3 d"), &["names of one entity (--aliases)"]);
}

#[test]
fn a_rule_overrules_a_decision_and_says_so() {
    let decisions = "source_l,id_l,source_r,id_r,label\nq,1,r,a,same\nq,3,r,d,different\n";
    let folder = folder().and("d.csv", decisions);
    folder.run("match q.csv r.csv --never-across market --aliases a.csv --decisions d.csv");
    assert_eq!(answers(&folder), "none c d d none");
    let warnings = folder.json("summary.json")["warnings"].to_string();
    assert_has(&warnings, &["a rule overrules them: 2", "q:1 and entry a differ in `market`"]);
}

#[test]
fn distinct_queries_are_refused_by_name() {
    folder().refuses("match q.csv r.csv --distinct q", &["--distinct", "--one-to-one"]);
}

#[test]
fn a_matchs_decisions_are_exported_as_aliases_unless_two_entries_share_the_name() {
    let folder = folder();
    folder.run("match q.csv r.csv");
    let folder = folder.and(
        "out/decisions.csv",
        "source_l,id_l,source_r,id_r,label\nq,3,r,d,same\nq,2,r,c,same\n",
    );
    folder.prints("review out --export-aliases b.csv");
    let written = std::fs::read_to_string(folder.path("b.csv")).unwrap();
    assert_eq!(
        Vec::from_iter(written.lines().skip(1)),
        ["INLAND REVENUE CIS,HM Revenue & Customs"]
    );
}
