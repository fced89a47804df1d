//! Official numbers: establishments of one body, other registers, and numbers that fail their check.

use crate::harness::*;
use crate::store::Site;

const SIRETS: [&str; 6] = [
    "41837265200010",
    "52930417200016",
    "63014582900010",
    "74125093000012",
    "85236104700016",
    "85236104700024",
];
const CNPJS: [&str; 6] = [
    "20.418.372/0001-40",
    "31.529.304/0001-74",
    "42.630.145/0001-16",
    "53.741.250/0001-49",
    "64.852.361/0001-49",
    "64.852.361/0002-20",
];

/// Five firms, the last of which has two offices, and then some `more` rows.
fn firms(numbers: [&str; 6], more: &str) -> String {
    let names = ["Avocet", "Bittern", "Curlew", "Dunlin", "Egret", "Egret"];
    let row = |at: usize| format!("{},{} SA,{}\n", at + 1, names[at], numbers[at]);
    format!("id,name,tax_number\n{}{more}", String::from_iter((0..6).map(row)))
}

#[test]
fn a_firms_offices_are_one_organisation_and_two_sites() {
    for numbers in [SIRETS, CNPJS] {
        let folder = Folder::with("f.csv", firms(numbers, ""));
        assert_eq!(folder.run("dedupe f.csv --pairs").groups(), "1 | 2 | 3 | 4 | 5 6");
        assert!(!folder.text("summary.json").contains("fails its check digits"));
        assert_eq!(folder.run("dedupe f.csv --level site").groups(), "1 | 2 | 3 | 4 | 5 | 6");
    }
}

#[test]
fn a_root_finds_an_office_under_another_name() {
    let folder = Folder::with("f.csv", firms(SIRETS, ""))
        .and("q.csv", "id,name,tax_number\nq,Avocet Nord,41837265200028\n");
    let matches = folder.run("match q.csv f.csv").table("matches");
    assert_eq!(texts(&matches, "match_id"), ["1"]);
}

#[test]
fn offices_do_not_conflict_where_too_few_numbers_show_the_register() {
    let rows = "1,Egret SA,85236104700016\n2,Egret SA,85236104700024\n3,Egret SA,41837265200010\n";
    let folder = Folder::with("f.csv", format!("id,name,tax_number\n{rows}"));
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 | 3");
}

#[test]
fn a_countrys_two_vat_prefixes_are_one() {
    let rows = "1,Avocet SA,EL094259216\n2,Avocet SA,GR094259216\n\
        3,Bittern Ltd,XI980780684\n4,Bittern Ltd,GB 980 7806 84\n5,Bittern Ltd,GB434031494\n";
    let folder = Folder::with("f.csv", format!("id,name,vat\n{rows}"));
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 | 3 4 | 5");
}

#[test]
fn namesakes_with_personal_numbers_among_firms_stay_apart() {
    let people = "7,Ana Lima Souza,418.372.650-62\n8,Ana Lima Souza,529.304.171-10\n";
    let folder = Folder::with("f.csv", firms(CNPJS, people));
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 | 2 | 3 | 4 | 5 6 | 7 | 8");
    assert_has(&folder.text("config.toml"), &["br/cnpj"]);
    assert!(!folder.text("summary.json").contains("fails its check digits"));
}

#[test]
fn a_slip_parts_nothing_but_two_unlike_failures_do_and_all_are_counted() {
    let config = "[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n\
        [[comparisons]]\ncolumns = ['tax_number']\npreset = 'identifier'\ncheck_digits = 'fr/siret'";
    let failing =
        "7,Avocet SA,41837265200011\n8,Fulmar SA,30571946820417\n9,Fulmar SA,68204173057194\n";
    let folder = Folder::with("f.csv", firms(SIRETS, failing)).and("c.toml", config);
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 7 | 2 | 3 | 4 | 5 6 | 8 | 9");
    let counted = "`tax_number` fails its check digits as fr/siret, and so matches no other: ";
    assert_has(&folder.text("summary.json"), &[&format!("{counted}3 (the first is row 7 of f)")]);

    let site =
        Site::of(folder.and("later.csv", "id,name,tax_number\n10,Curlew SA,63014582900011\n"));
    site.sync("f.csv -c c.toml");
    assert_eq!(site.sync("later.csv").text("summary.json").matches(counted).count(), 1);
    site.prints("match later.csv f.csv -c c.toml -o matched");
    let matched = site.text("../matched/summary.json");
    assert_has(&matched, &[&format!("{counted}3"), &format!("{counted}1")]);
}

#[test]
fn ids_that_a_spreadsheet_dressed_as_decimals_are_the_same_records() {
    let batch = |first: &str, second: &str| {
        format!("id;name\n{first};Orr Valves Ltd\n{second};Brook Dental\n")
    };
    let site = Site::with("plain.csv", batch("70001", "70002"))
        .and("comma.csv", batch("70001,00", "70002,00"))
        .and("grouped.csv", batch("70,001.00", "70,002.00"));
    site.sync("plain.csv");
    for file in ["comma.csv", "grouped.csv --snapshot"] {
        assert_eq!(site.sync(file).changes(), "70001 unchanged, 70002 unchanged", "{file}");
    }

    // Beside `7,5` the id is stored as it came, which is how earlier releases stored them all.
    let site = Site::with("mixed.csv", batch("70001,00", "7,5"))
        .and("comma.csv", batch("70001,00", "8,00"));
    site.sync("mixed.csv");
    assert_has(&site.sync("comma.csv").changes(), &["70001,00 unchanged", "8 new"]);
}
