//! Tables that name several parties, and rows that name none.

use serde_json::{Value, json};

use crate::harness::*;

const PAYERS: [&str; 3] =
    ["Wexcombe District Council", "Wexcombe Harbour Board", "Upper Tarn Parish Council"];

fn supplier(number: usize) -> String {
    format!("{} {} Ltd", word(number), ["Paving", "Valves", "Catering"][number % 3])
}

/// The columns that a run matched on, as `kind(column column)`.
fn matched_on(folder: &Folder) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let describe = |used: &Value| {
        let columns = Vec::from_iter(used["columns"].as_array().unwrap().iter().map(text));
        format!("{}({})", text(&used["kind"]), columns.join(" "))
    };
    let summary = folder.json("summary.json");
    Vec::from_iter(summary["matched_on"].as_array().unwrap().iter().map(describe)).join(" ")
}

/// Thirty suppliers, each paid once by each of three payers.
fn payments(header: &str) -> Folder {
    let row = |at: usize| {
        let (payer, payee) = (at % 3, at / 3);
        format!(
            "{},LS{} 2AB,2025-03-{:02},{}.50,{},HU{payee} 5DD",
            PAYERS[payer],
            payer + 1,
            1 + at % 28,
            100 + at * 37,
            supplier(payee)
        )
    };
    Folder::with("f.csv", table(header, row))
}

#[test]
fn the_party_with_many_names_is_the_subject_and_the_others_address_is_no_evidence() {
    for header in ["Body Name,Postcode,Date,Amount,Paid To,Code", "a,b,c,d,e,f"] {
        let columns = Vec::from_iter(header.split(','));
        let folder = payments(header);
        folder.run("dedupe f.csv");
        let expected = format!("organisation_name({}) postcode({})", columns[4], columns[5]);
        assert_eq!(matched_on(&folder), expected);
        let summary = folder.json("summary.json");
        assert_eq!(summary["ignored_columns"], json!(columns[..4]));
        assert_eq!(summary["clusters"], 30);
    }
}

#[test]
fn what_was_understood_is_printed_reported_and_explained() {
    let folder = payments("a,b,c,d,e,f");
    let run = folder.command("dedupe f.csv -o out").assert().success();
    let lines = ["`e` as organisation name; `f` as postcode", "`a`, `b`, `c`, `d`"];
    assert_has(&String::from_utf8_lossy(&run.get_output().stderr), &lines);
    assert_has(&folder.text("report.html").replace("<code>", "`").replace("</code>", "`"), &lines);
    assert_has(
        &folder.prints("init f.csv"),
        &["the subject, by the look of its values", "it goes with `a`", "it is an amount"],
    );
}

#[test]
fn the_subject_can_be_chosen() {
    let folder = payments("a,b,c,d,e,f");
    assert_eq!(
        matched_on(folder.run("dedupe f.csv --subject A")),
        "organisation_name(a) postcode(b)"
    );
    assert_eq!(folder.json("summary.json")["clusters"], 3);
    folder.refuses("dedupe f.csv --subject g", &["`g`"]);

    let folder = folder.and("c.toml", "comparisons = [{ columns = ['e'], preset = 'text' }]");
    folder.refuses("dedupe f.csv -c c.toml --subject a", &["none reads the subject `a`"]);
}

#[test]
fn of_two_likely_subjects_the_other_is_offered() {
    let row = |at: usize| format!("{},{} Holdings Ltd", supplier(at / 3), word(at * 11 % 30 + 1));
    let folder = Folder::with("f.csv", table("a,b", row));
    assert_eq!(matched_on(folder.run("dedupe f.csv")), "organisation_name(a)");
    assert_has(&folder.text("summary.json"), &["pass --subject 'b'"]);
}

#[test]
fn a_prefix_tells_whose_a_column_is() {
    let header = "filer_name,filer_city,payee_name,payee_city,payee_zip,sum";
    let row = |at: usize| {
        let payee = at / 3;
        let towns = [word(at % 2), word(payee / 2)];
        format!(
            "{},{},{},{},9{:04},12",
            PAYERS[at % 3],
            towns[0],
            supplier(payee),
            towns[1],
            payee / 2
        )
    };
    let folder = Folder::with("f.csv", table(header, row));
    assert_eq!(
        matched_on(folder.run("dedupe f.csv")),
        "organisation_name(payee_name) town(payee_city) postcode(payee_zip)"
    );
}

#[test]
fn stand_ins_nameless_rows_and_totals_merge_with_nothing() {
    let csv = "\
id,supplier,postcode,amount
1,Orr Valves Ltd,TR1 2HB,10
2,ORR VALVES LIMITED,TR1 2HB,20
3,Redacted personal data,LS11 5DD,30
4,Redacted personal data,LS11 5DD,30
5,,TR1 2HB,40
6,,TR1 2HB,40
7,Diverse Lieferanten,HU9 1AA,50
8,Diverse Lieferanten,HU9 1AA,50
,Total,,270
";
    let folder = Folder::with("f.csv", csv);
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 | 3 | 4 | 5 | 6 | 7 | 8");
    assert_has(&folder.text("summary.json"), &["6 records have no usable name", "totals"]);
}

#[test]
fn a_name_whose_rows_each_have_their_own_number_stands_in_for_many() {
    let row = |at: usize| match at {
        ..9 => format!("Ledger Clearing,{}", 7_300_115 + at * 7919),
        _ => format!("{},{}", supplier(at / 3), 4_100_237 + at / 3 * 7919),
    };
    let folder = Folder::with("f.csv", table("name,company number", row));
    folder.run("dedupe f.csv");
    assert_has(&folder.text("config.toml"), &["stand_ins = [\"Ledger Clearing\"]"]);
    assert_eq!(folder.json("summary.json")["clusters"], 9 + 27);
}

#[test]
fn an_identifier_is_the_same_in_any_spelling_and_a_rounded_or_dummy_one_is_none() {
    let csv = "\
id,name,vat number
1,Orr Valves NV,BE 0403.019.261
2,Orr Valves,403019261.0
3,Avocet Paving GmbH,\"1,23457E+11\"
4,Bittern Catering AG,\"1,23457E+11\"
5,Tarn Dental BV,11111111112
6,Kestrel Print SA,11111111112
7,Brook Marine GmbH,DE136695976
8,Brook Marine GmbH,DE811569869
";
    let folder = Folder::with("f.csv", csv);
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 | 3 | 4 | 5 | 6 | 7 | 8");
}

#[test]
fn a_grants_recipient_is_the_subject_in_360givings_json() {
    let grant = |at: usize| {
        json!({
            "id": format!("360G-tarn-{at}"),
            "title": format!("Grant towards {} {at}", word(at)),
            "amountAwarded": 500 + at,
            "awardDate": "2025-03-14",
            "recipientOrganization": [{
                "id": format!("GB-CHC-{}", 1_093_844 + at / 3 * 17),
                "name": format!("{} Youth Trust", word(at / 3)),
            }],
            "fundingOrganization": [{ "id": "GB-CHC-1156077", "name": "The Tarn Foundation" }],
        })
    };
    let grants = json!({ "grants": Vec::from_iter((0..90).map(grant)) });
    let folder = Folder::with("f.json", grants.to_string());
    assert_eq!(
        matched_on(folder.run("dedupe f.json")),
        "organisation_name(recipientOrganization_name) identifier(recipientOrganization_id)"
    );
    assert_eq!(folder.json("summary.json")["clusters"], 30);
}

#[test]
fn further_names_count_as_names() {
    let csv = "\
id,CompanyName,RegAddress.PostCode,PreviousName_1.CompanyName,aliases
1,Orr Valves Ltd,TR1 2HB,Kestrel Pumps Ltd,
2,Kestrel Pumps Ltd,TR1 2HB,,
3,Brook Dental Ltd,HU9 1AA,,Brook Smiles; Avocet Orthodontics
4,Avocet Orthodontics,HU9 1AA,,
5,Tarn Paving Ltd,LS11 5DD,,
";
    assert_eq!(Folder::with("f.csv", csv).run("dedupe f.csv").groups(), "1 2 | 3 4 | 5");
}

#[test]
fn a_column_holds_further_names_if_other_rows_of_the_same_place_go_by_them() {
    let row = |at: usize| {
        let (firm, other) = (supplier(at), format!("Old {} Works", word(at)));
        let listed = if at.is_multiple_of(2) {
            format!("{other}|{}", supplier(at + 1))
        } else {
            String::new()
        };
        format!("{firm},{listed},HU{} 5DD", at / 2)
    };
    let rows = String::from_iter((0..30).map(|at| row(at) + "\n"));
    let folder = Folder::with("f.csv", format!("a,b,c\n{rows}"));
    assert_eq!(
        matched_on(folder.run("dedupe f.csv")),
        "organisation_name(a) name_list(b) postcode(c)"
    );
}

#[test]
fn contacts_are_not_the_subject_however_many_they_are() {
    let given = |at: usize| ["John", "Maria", "Peter", "Anna"][at % 4];
    let row = |at: usize| format!("{} {},{}", given(at), word(at), supplier(at / 15));
    let folder = Folder::with("f.csv", table("a,b", row));
    assert_eq!(matched_on(folder.run("dedupe f.csv")), "organisation_name(b)");
}

#[test]
fn a_header_is_not_believed_against_the_values() {
    let row =
        |at: usize| format!("{},HU{} 5DD,{}", supplier(at / 3), at / 3, 310_000_007 + at * 7919);
    let folder = Folder::with("f.csv", table("name,postcode,VAT", row));
    assert_eq!(
        matched_on(folder.run("dedupe f.csv")),
        "organisation_name(name) postcode(postcode)"
    );
}

#[test]
fn a_column_that_names_registers_gives_the_scheme() {
    let row = |at: usize| match (at / 3, at % 3) {
        (firm, 0) => format!("{},DUNS,{}", supplier(firm), 315_789_809 + firm * 7919),
        (firm, _) => format!("{},USt-IdNr,{}", supplier(firm), 975_345_815 + firm * 7919),
    };
    let folder = Folder::with("f.csv", table("Name,Art,Kennung", row));
    assert_has(
        &matched_on(folder.run("dedupe f.csv")),
        &["identifier(Kennung) identifier_scheme(Art)"],
    );
    assert_eq!(folder.json("summary.json")["clusters"], 30);
}

#[test]
fn hidden_values_leave_no_stand_in_in_any_file_and_the_model_still_knows_them() {
    let folder = Folder::with("f.csv", crate::store::erasure::with_stand_in());
    let groups = folder.run("dedupe f.csv").groups();
    assert_has(&folder.text("summary.json"), &["Zephyrine"]);
    assert_eq!(folder.run("dedupe f.csv --hide-values").groups(), groups);
    for file in ["model.json", "config.toml", "summary.json", "report.html"] {
        assert!(!folder.text(file).to_lowercase().contains("zephyrine"), "{file}");
    }
    let model = folder.text("model.json");
    let folder = folder
        .and("m.json", model)
        .and("g.csv", "id,name,vat\n1,Zephyrine Quaddle,\n2,ZEPHYRINE QUADDLE,\n");
    assert_eq!(folder.run("dedupe g.csv --model m.json").groups(), "1 | 2");
}
