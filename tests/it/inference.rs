//! What `onefold init` makes of columns.

use crate::harness::*;

/// Each comparison as `preset(column column)`.
fn inferred(csv: &str) -> Vec<String> {
    let folder = Folder::with("f.csv", csv);
    let printed = folder.command("init f.csv").assert().success().get_output().stdout.clone();
    let config: toml::Table = toml::from_slice(&printed).unwrap();
    let describe = |comparison: &toml::Value| {
        let columns = comparison["columns"].as_array().unwrap().iter().map(|c| c.as_str().unwrap());
        format!(
            "{}({})",
            comparison["preset"].as_str().unwrap(),
            columns.collect::<Vec<_>>().join(" ")
        )
    };
    config["comparisons"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn organisations_are_known_by_their_values_under_meaningless_headers() {
    let csv = table("a,b,c,d,e", |at| {
        let firm = word(at / 3);
        let n = at / 3;
        format!("{firm} Ltd,{n} {firm} Road,LS{n} 5DD,info@{firm}.example,+44 113 496 01{n:02}")
    });
    assert_eq!(
        inferred(&csv),
        ["organisation_name(a)", "legal_form(a)", "place(b c)", "contact(d e)"]
    );
}

#[test]
fn headers_are_read_in_other_languages() {
    let csv = table("Firma,Straße,PLZ,Ort,USt-ID", |at| {
        let firm = word(at / 3);
        let n = at / 3;
        format!("{firm},Am {firm} {n},10{n:03},{},DE8112{n:05}", word(at / 9))
    });
    assert_eq!(inferred(&csv)[2..], ["place(Straße PLZ Ort)", "identifier(USt-ID)"]);
}

#[test]
fn a_rows_own_key_is_no_identifier() {
    let csv = table("vendor_number,name,registration_number", |at| {
        format!("V{},{} Ltd,{}", 5000 + at, word(at / 3), 700_100 + at / 3)
    });
    assert_eq!(inferred(&csv)[2..], ["identifier(registration_number)"]);
}

#[test]
fn row_numbers_timestamps_and_copies_add_no_evidence_about_people() {
    let csv = table("n,x,y,both,z,seen", |at| {
        let given = ["John", "Maria", "Peter", "Anna"][at / 3 % 4];
        let family = word(at / 3);
        format!(
            "{at},{given},{family},{given} {family},19{}-03-14,2024-05-01 10:{:02}:07",
            50 + at / 3,
            at % 60
        )
    });
    assert_eq!(inferred(&csv), ["person_name(both)", "date(z)"]);
}

#[test]
fn products_are_compared_by_text_codes_and_price() {
    let csv = table("name,price", |at| {
        format!("Norvik {} kettle NV{}X,{}.99", word(at), 100 + at, 20 + at)
    });
    assert_eq!(inferred(&csv), ["text(name)", "model_codes(name)", "number(price)"]);
}

#[test]
fn an_address_is_compared_once_where_there_is_no_name() {
    let text = "id,name,address\n1,,12 Foundry Road\n2,,4 Quay Street\n3,,9 Elm Lane\n";
    let folder = Folder::with("f.csv", text);
    assert_eq!(
        folder.run("dedupe f.csv").text("config.toml").matches("[[comparisons]]").count(),
        1
    );
}
