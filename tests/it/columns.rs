//! What a column is worth, by what the file shows of it.

use crate::harness::*;

/// Thirty firms, each spelt in three ways, with further cells made from the firm's and the row's
/// number.
fn firms(header: &str, cells: impl Fn(usize, usize) -> String) -> Folder {
    let row = |at: usize| {
        let name = format!("{} Valves", word(at / 3));
        let name = [name.to_uppercase(), format!("{name} Ltd"), format!("{name} Limited")];
        format!("{},{}", name[at % 3], cells(at / 3, at))
    };
    Folder::with("f.csv", table(header, row))
}

/// The line that `init` prints for a column.
fn reason(folder: &Folder, column: &str) -> String {
    let printed = folder.prints("init f.csv");
    let is_its = |line: &&str| {
        line.starts_with(&format!("{column} = ")) || line.starts_with(&format!("# `{column}`"))
    };
    printed.lines().find(is_its).unwrap().to_owned()
}

const SECTORS: [&str; 7] =
    ["Health", "Retail", "Energy", "Transport", "Media", "Farming", "Finance"];

#[test]
fn a_column_is_evidence_if_sure_pairs_share_it_and_strangers_do_not() {
    let folder = firms("name,sector,founded,colour,amount", |firm, at| {
        let colour = ["red", "blue"][at % 2];
        format!("{},{},{colour},{}.50", SECTORS[firm % 7], 1950 + firm % 11, 100 + firm)
    });
    assert_has(&reason(&folder, "sector"), &["sector = ", "100% of 60 sure pairs agree"]);
    assert_has(&reason(&folder, "founded"), &["founded = "]);
    assert_has(&reason(&folder, "colour"), &["is ignored: it tells too little"]);
    assert_has(&reason(&folder, "amount"), &["is ignored: it is an amount"]);
    assert_has(&folder.run("dedupe f.csv").text("report.html"), &["60 sure pairs agree"]);
}

#[test]
fn columns_that_repeat_each_other_count_once() {
    let folder = firms("name,sector,class", |firm, _| {
        format!("{},{}", SECTORS[firm % 7], ["Goods", "Services"][firm % 7 % 2])
    });
    assert_has(&reason(&folder, "class"), &["is ignored: it repeats `sector`"]);
}

#[test]
fn coordinates_are_compared_once_and_by_distance() {
    let folder = firms("name,lat,lon", |firm, at| {
        let drift = 0.0003 * (at % 3) as f64;
        let [north, east] = [firm, firm * 7 % 30].map(|steps| 0.137 * steps as f64);
        format!("{:.5},{:.5}", 50.0 + north + drift, east - 3.0)
    });
    assert_has(&reason(&folder, "lon"), &["is ignored: it repeats `lat`"]);
    assert_has(&folder.prints("init f.csv"), &["number_distance"]);
}

#[test]
fn an_attribute_decides_between_two_names_that_are_equally_alike() {
    let folder = firms("name,sector,founded", |firm, _| {
        format!("{},{}", SECTORS[firm % 7], 1950 + firm % 11)
    });
    let more = "Orrell Marine Ltd,Media,1951\nOrrell Marine Works,Media,1951\nOrrell Marine Parts,Health,1958\n";
    let text = std::fs::read_to_string(folder.path("f.csv")).unwrap() + more;
    assert!(
        folder.and("f.csv", text).run("dedupe f.csv").groups_in_order().ends_with("91 92 | 93")
    );
}

#[test]
fn a_contacts_name_and_phone_are_evidence() {
    let printed = Folder::with("f.jsonl", registry()).prints("init f.jsonl");
    assert_has(
        &printed,
        &[r#"["contactPoint_email", "contactPoint_telephone", "contactPoint_name"]"#],
    );
}

#[test]
fn five_digits_that_do_not_go_with_the_name_are_no_postcode() {
    let folder = firms("a,b", |_, at| (40_000 + at * 7 % 23).to_string());
    assert_has(&reason(&folder, "b"), &["is ignored"]);
}

#[test]
fn a_payments_number_parts_no_supplier() {
    // Every fifth supplier is paid twice, and each payment has several lines.
    let row = |at: usize| {
        let payment = 2_146_820 + 20 * (at / 3) + usize::from(at % 15 == 2);
        format!("{payment},{} Locums Ltd,{}.25", word(at / 3), 900 + at * 37)
    };
    for header in ["Payment Number,Supplier,Amount", "a,b,c"] {
        let folder = Folder::with("f.csv", table(header, row));
        assert_eq!(folder.run("dedupe f.csv").json("summary.json")["clusters"], 30, "{header}");
    }
}

#[test]
fn a_code_that_holds_across_spellings_proves_itself_an_identifier() {
    let folder =
        firms("a,b", |firm, at| format!("K{}", 7_300_115 + firm * 7919 + usize::from(at == 1)));
    assert!(folder.run("dedupe f.csv").groups_in_order().starts_with("1 3 | 2 | 4 5 6"));
}

#[test]
fn a_number_is_unique_only_within_its_court_or_state() {
    let rows = "\
1,Brennholt Reifen GmbH,Kassel,HRB 4417
2,Quellmann Reinigung GmbH,Jena,HRB 4417
3,Ohlert Transporte GmbH,Bremen,HRB 20981
4,Tannhoff Transporte GmbH,Wittlich,HRB 20981
5,Blumenhaus Ahrweg GmbH,Celle,HRB 100472
6,Blumenhaus Ahrweg G.m.b.H.,Celle,HRB 100472
";
    for scope in ["Amtsgericht", "x"] {
        let folder = Folder::with("f.csv", format!("id,Name,{scope},Registernummer\n{rows}"));
        assert_eq!(folder.run("dedupe f.csv").groups_in_order(), "1 | 2 | 3 | 4 | 5 6", "{scope}");
    }
}

#[test]
fn a_stated_kind_is_obeyed_or_refused_aloud() {
    let folder = firms("name,ref,size,shelf", |firm, at| {
        format!("R{},{},{}", 500 + at, 10 + firm % 4, at % 13)
    })
    .and("c.toml", "columns = { ref = 'identifier', size = 'number', shelf = 'number' }");
    let printed = folder.prints("init f.csv -c c.toml");
    assert_has(&printed, &["columns = [\"ref\"]\npreset = \"identifier\"", "columns = [\"size\"]"]);
    assert_has(
        &printed,
        &["`shelf` is listed under [columns] but is not compared: it tells too little"],
    );
}
