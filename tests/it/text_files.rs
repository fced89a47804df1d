//! CSV files and spreadsheets as people really save them, with odd separators, encodings, titles
//! and totals.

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
    let folder =
        Folder::with("f.csv", "id,name,code\n1,\"Say \"\"hi\"\",\r\nOrr\",007\n2,5\" Nails,\n");
    let entities = folder.run("dedupe f.csv").table("deduplicated");
    assert_eq!(texts(&entities, "name"), ["Say \"hi\",\r\nOrr", "5\" Nails"]);
    assert_eq!(texts(&entities, "code"), ["007", "null"]);
}

#[test]
fn repeated_dotted_and_oddly_cased_headers_are_kept_and_found() {
    let config = "[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n\
        [[comparisons]]\ncolumns = ['address_postalCode']\npreset = 'postcode'";
    let folder = Folder::with("f.csv", "ID,NAME,Address.PostalCode,note,note\n1,Orr,N1 9RL,a,b")
        .and("c.toml", config);
    let entities = folder.run("dedupe f.csv -c c.toml").table("deduplicated");
    assert_eq!(names(&entities)[2..], ["ID", "NAME", "Address_PostalCode", "note", "note_2"]);
}

#[test]
fn flags_settle_what_cannot_be_detected() {
    let folder = Folder::with("f.csv", utf16("made~today\nid~name\n1~Café Orr\n"));
    folder.refuses("dedupe f.csv", &["f.csv, line 1", "--encoding"]);
    let entities = folder
        .run("dedupe f.csv --encoding utf-16le --delimiter ~ --header-line 2")
        .table("deduplicated");
    assert_eq!(texts(&entities, "name"), ["Café Orr"]);
}

#[test]
fn an_ambiguous_order_of_day_and_month_is_asked_for() {
    let folder = Folder::with(
        "f.csv",
        "id,first_name,surname,dob\n1,Anna,Orr,01/02/1990\n2,Anna,Orr,1990-02-01",
    );
    folder.refuses("dedupe f.csv", &["`dob`", "01/02/1990", "--date-order"]);
    let gamma = |arguments| texts(&folder.run(arguments).table("pairs"), "gamma_dob");
    assert_eq!(gamma("dedupe f.csv --pairs --date-order dmy"), ["4"]);
    assert_eq!(gamma("dedupe f.csv --pairs --date-order mdy"), ["3"]);
}

#[test]
fn a_workbook_gives_the_text_of_its_chosen_sheet() {
    let folder = Folder::with(
        "book.xlsx",
        std::fs::read(project_file("tests/data/two-sheets.xlsx")).unwrap(),
    );
    folder.refuses("dedupe book.xlsx", &["`Notes`, `Firms`", "--sheet"]);
    folder.refuses("dedupe book.xlsx --sheet Frims", &["`Firms`"]);
    let entities = folder.run("dedupe book.xlsx --sheet Firms").table("deduplicated");
    assert_eq!(folder.groups(), "1 2 | 3");
    assert_eq!(texts(&entities, "company_number"), ["04417702", "2290871"]);
    assert_eq!(texts(&entities, "founded"), ["1999-03-02", "null"]);
}

#[test]
fn the_separator_is_found_however_wide_the_rows_are() {
    for (separator, columns, cell) in [
        (";", 3000, "a rather long header or cell"),
        ("\t", 4, &"word, ".repeat(9000)),
        ("|", 4000, "x"),
    ] {
        let line = |lead: [&str; 2]| {
            let others = (2..columns).map(|number| format!("{cell} {number}"));
            lead.map(String::from).into_iter().chain(others).collect::<Vec<_>>().join(separator)
                + "\n"
        };
        let text =
            [["id", "name"], ["1", "Orr Pumps Ltd"], ["2", "Brook Dental"]].map(line).concat();
        let folder = Folder::with("f.csv", text)
            .and("c.toml", "exact = { keys = [{ content = ['name'] }], alone = true }");
        assert_eq!(
            folder.run("dedupe f.csv -c c.toml").table("deduplicated").width(),
            columns + 2,
            "{separator:?}"
        );
    }
}

#[test]
fn a_header_that_was_not_split_is_warned_of() {
    let folder = Folder::with("f.csv", "id\x01name\n1\x01Orr Pumps Ltd\n2\x01Brook Dental\n");
    assert_has(
        &folder.run("dedupe f.csv").text("summary.json"),
        &["read as one column", "--delimiter"],
    );
}

#[test]
fn a_spreadsheets_errors_are_no_values() {
    for error in ["#REF!", "#N/A", "#DIV/0!", "#NAME?", "#BEZUG!", "#ЗНАЧ!", "Err:502"] {
        let rows = format!(
            "1,{error},{error},{error},{error}\n2,{error},{error},{error},{error}\n\
            3,Orr Pumps Ltd,{error},{error},{error}\n4,Brook Dental Care,{error},{error},{error}\n\
            5,Avocet Ltd,02290871,5 Dock Road,HU9 1AA\n6,Avocet Limited,{error},{error},HU9 1AA\n"
        );
        let folder =
            Folder::with("f.csv", format!("id,name,company_number,street,postcode\n{rows}"))
                .and("c.toml", "exact = { keys = [{ content = ['street'] }], alone = true }");
        assert_eq!(folder.run("dedupe f.csv").groups(), "1 | 2 | 3 | 4 | 5 6", "{error}");
        assert_eq!(texts(&folder.table("deduplicated"), "street")[4], "5 Dock Road");
        assert_eq!(
            folder.run("dedupe f.csv -c c.toml").groups(),
            "1 | 2 | 3 | 4 | 5 | 6",
            "{error}"
        );
    }
}

#[test]
fn a_file_without_a_header_keeps_its_first_record() {
    let body = FIRMS.split_once('\n').unwrap().1;
    let folder = Folder::with("f.csv", body);
    assert_eq!(folder.run("dedupe f.csv --id column_1").groups(), "1 2 | 3 4 | 5");
    assert_has(&folder.text("summary.json"), &["there seems to be no header"]);
    assert_eq!(names(&folder.table("deduplicated"))[2..4], ["column_1", "column_2"]);

    // A first record with empty cells must not be mistaken for a title.
    let sparse = Folder::with("f.csv", format!("0,Avocet,,\n{body}"));
    assert_eq!(sparse.run("dedupe f.csv").table("clusters").height(), 6);
    let short = Folder::with("f.csv", format!("{body}6,Avocet\n"));
    short.refuses("dedupe f.csv", &["line 6", "2 cells under a first row of 4"]);
}

#[test]
fn a_sheet_without_a_header_keeps_its_first_record() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let rows =
        [["Orr Pumps Ltd", "TR1 2HB"], ["Brook Dental", "HU9 1AA"], ["ORR PUMPS", "TR1 2HB"]];
    book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    let folder = Folder::with("f.xlsx", book.save_to_buffer().unwrap());
    assert_eq!(folder.run("dedupe f.xlsx").table("clusters").height(), 3);
}

#[test]
fn a_first_row_that_could_be_either_is_the_users_to_settle() {
    let folder = Folder::with("f.csv", "Kiebitz,Kiel\nAmsel,Ulm\nFink,Jena\n");
    assert_has(&folder.run("dedupe f.csv").text("summary.json"), &["--header-line 0"]);
    assert_eq!(folder.run("dedupe f.csv --header-line 0").table("clusters").height(), 3);
    assert_eq!(folder.run("dedupe f.csv --header-line 1").table("clusters").height(), 2);
}

#[test]
fn rows_of_totals_are_left_out_and_a_third_id_is_not_one() {
    let spend = "supplier,town,amount\nOrr Ltd,,100.10\nTarn Ltd,Hull,200.20\n,York,0.01\n";
    for foot in [",,300.30999999999995\n", "Subtotal,,300.31\nTotal,,300.31\n"] {
        let folder = Folder::with("f.csv", format!("{spend}{foot}"));
        assert_eq!(folder.run("dedupe f.csv").table("clusters").height(), 3, "{foot}");
    }
    let folder =
        Folder::with("f.csv", "id,name,town\n1,Orr Ltd,Hull\n2,Tarn Ltd,York\n3,Ash Ltd,\n");
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 | 2 | 3");
}

#[test]
fn a_final_ctrl_z_is_no_part_of_the_text() {
    let json = r#"{"name": "Orr Ltd"}"#;
    for (file, bytes) in [
        ("f.csv", b"id,name\r\n1,Orr Ltd\r\n\x1a".to_vec()),
        ("f.csv", b"id,name\r\n1,Orr Ltd\x1a\x1a\r\n".to_vec()),
        ("f.csv", utf16("\u{feff}id,name\r\n1,Orr Ltd\r\n\x1a")),
        ("f.jsonl", format!("{json}\r\n\x1a").into()),
        ("f.json", format!("[{json}]\x1a").into()),
    ] {
        let entities =
            Folder::with(file, bytes).run(&format!("dedupe {file}")).table("deduplicated");
        assert_eq!(texts(&entities, "name"), ["Orr Ltd"], "{file}");
    }
}

#[test]
fn pounds_are_not_taken_for_polish_and_polish_is_not_taken_for_pounds() {
    for (encoding, name) in [
        (encoding_rs::WINDOWS_1252, "The £1 Shop"),
        (encoding_rs::WINDOWS_1252, "Orr Savings (£)"),
        (encoding_rs::WINDOWS_1250, "Łódzkie Zakłady Przemysłu Spożywczego"),
        (encoding_rs::WINDOWS_1251, "Строительная компания Ромашка"),
        (encoding_rs::SHIFT_JIS, "株式会社さくら商事"),
    ] {
        let folder = Folder::with("f.csv", encoding.encode(&format!("id,name\n1,{name}\n")).0);
        assert_eq!(texts(&folder.run("dedupe f.csv").table("deduplicated"), "name"), [name]);
    }
}
