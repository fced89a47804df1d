//! CSV as people save it.

use crate::harness::*;

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_files_result() {
    let separated = |by: &str| FIRMS.replace(',', by).replace(&format!("Orr{by} "), "Orr, ");
    let (header, body) = FIRMS.split_once('\n').unwrap();
    let variants: [(&str, Vec<u8>); 15] = [
        ("semicolons", separated(";").into()),
        ("tabs", separated("\t").into()),
        ("pipes", separated("|").into()),
        ("spaces after commas", separated(", ").into()),
        ("a byte order mark", format!("\u{feff}{FIRMS}").into()),
        ("UTF-16", utf16(&format!("\u{feff}{}", separated("\t")))),
        ("Windows-1252", FIRMS.chars().map(|c| c as u8).collect()),
        ("CRLF", FIRMS.replace('\n', "\r\n").into()),
        ("CR", FIRMS.replace('\n', "\r").into()),
        ("a title", format!("Suppliers, March\n\n{FIRMS}").into()),
        ("a padded title", format!("Suppliers;;;\n;;;\n{}", separated(";")).into()),
        ("empty rows", FIRMS.replace('\n', "\n,,,\n\n").into()),
        ("spaces around headers", format!("id , name,postcode ,phone\n{body}").into()),
        ("a separator at each line's end", FIRMS.replace('\n', ",\n").into()),
        ("the header again", format!("{FIRMS}{header}\n").into()),
    ];
    let clean = Folder::with("f.csv", FIRMS).run("dedupe f.csv").table("deduplicated");
    for (variant, bytes) in variants {
        let entities = Folder::with("f.csv", bytes).run("dedupe f.csv").table("deduplicated");
        assert!(entities.equals_missing(&clean), "{variant}: {:?}", texts(&entities, "name"));
    }
}

#[test]
fn quoting_and_leading_zeros_survive() {
    let folder = Folder::with("f.csv", "id,name,code\n1,\"Say \"\"hi\"\",\r\nOrr\",007\n2,5\" Nails,\n");
    let entities = folder.run("dedupe f.csv").table("deduplicated");
    assert_eq!(texts(&entities, "name"), ["Say \"hi\",\r\nOrr", "5\" Nails"]);
    assert_eq!(texts(&entities, "code"), ["007", "null"]);
}

#[test]
fn repeated_dotted_and_oddly_cased_headers_are_kept_and_found() {
    let config = "[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n\
        [[comparisons]]\ncolumns = ['address_postalCode']\npreset = 'postcode'";
    let folder =
        Folder::with("f.csv", "ID,NAME,Address.PostalCode,note,note\n1,Orr,N1 9RL,a,b").and("c.toml", config);
    let entities = folder.run("dedupe f.csv -c c.toml").table("deduplicated");
    assert_eq!(names(&entities)[2..], ["ID", "NAME", "Address_PostalCode", "note", "note_2"]);
}

#[test]
fn flags_settle_what_cannot_be_detected() {
    let folder = Folder::with("f.csv", utf16("made~today\nid~name\n1~Café Orr\n"));
    folder.refuses("dedupe f.csv", &["f.csv, line 1", "--encoding"]);
    let entities =
        folder.run("dedupe f.csv --encoding utf-16le --delimiter ~ --header-line 2").table("deduplicated");
    assert_eq!(texts(&entities, "name"), ["Café Orr"]);
}

#[test]
fn an_ambiguous_order_of_day_and_month_is_asked_for() {
    let folder =
        Folder::with("f.csv", "id,first_name,surname,dob\n1,Anna,Orr,01/02/1990\n2,Anna,Orr,1990-02-01");
    folder.refuses("dedupe f.csv", &["`dob`", "01/02/1990", "--date-order"]);
    let gamma = |arguments| texts(&folder.run(arguments).table("pairs"), "gamma_dob");
    assert_eq!(gamma("dedupe f.csv --pairs --date-order dmy"), ["4"]);
    assert_eq!(gamma("dedupe f.csv --pairs --date-order mdy"), ["3"]);
}

#[test]
fn a_workbook_gives_the_text_of_its_chosen_sheet() {
    let folder =
        Folder::with("book.xlsx", std::fs::read(project_file("tests/data/two-sheets.xlsx")).unwrap());
    folder.refuses("dedupe book.xlsx", &["`Notes`, `Firms`", "--sheet"]);
    folder.refuses("dedupe book.xlsx --sheet Frims", &["`Firms`"]);
    let entities = folder.run("dedupe book.xlsx --sheet Firms").table("deduplicated");
    assert_eq!(folder.groups(), "1 2 | 3");
    assert_eq!(texts(&entities, "company_number"), ["04417702", "2290871"]);
    assert_eq!(texts(&entities, "founded"), ["1999-03-02", "null"]);
}
