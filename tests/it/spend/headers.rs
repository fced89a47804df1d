//! Columns whose header changed between the files of one source.

use super::*;

fn months(second: &str) -> Folder {
    Folder::with("p/01.csv", PAYMENTS).and("p/02.csv", second)
}

fn total(folder: &Folder) -> serde_json::Value {
    folder.json("summary.json")["worth"].clone()
}

#[test]
fn a_renaming_unites_two_columns() {
    let folder = months("id,supplier,sum paid,tax\n6,Ash Ltd,5.50,1.10\n")
        .and("p/03.csv", "id,supplier,gross\n7,Elm Ltd,90\n")
        .and("c.toml", "input.rename.p = { 'sum paid' = 'Amount', gross = 'amount' }");
    let members = folder.run("dedupe p -c c.toml --weight amount --members").table("members");
    assert_eq!(names(&members), ["cluster_id", "golden_name", "id", "supplier", "amount", "tax"]);
    assert_eq!(total(&folder), 6200.0);
    assert_has(&folder.prints("explain out 1 6"), &["5.50"]);
    assert_eq!(
        total(folder.run("sync p --source p --store s.db -c c.toml --weight amount")),
        6200.0
    );
}

#[test]
fn a_row_with_two_different_values_cannot_be_united() {
    let folder = months("id,supplier,amount,gross\n6,Ash Ltd,5,5\n7,Elm Ltd,,6\n8,Oak Ltd,7,8\n")
        .and("c.toml", "input.rename.p.gross = 'amount'");
    folder.refuses(
        "dedupe p -c c.toml",
        &["row 3 of p/02.csv", "`amount` and `gross`", "another name"],
    );
}

#[test]
fn the_names_the_weight_and_respelt_headers_are_united_unasked() {
    let folder = guide_payments();
    let members = folder.run("dedupe payments --weight Amount --members").table("members");
    assert_eq!(names(&members)[2..], ["Date", "Supplier", "Expense Type", "Amount"]);
    assert!(members.columns().iter().all(|column| column.null_count() == 0));
    assert_eq!(
        folder.json("summary.json")["aligned_columns"]["payments"]["Vendor Name"],
        "Supplier"
    );

    let ranking = folder.table("ranking");
    for again in ["-c out/config.toml", "--model out/model.json"] {
        assert_eq!(folder.run(&format!("dedupe payments {again}")).table("ranking"), ranking);
    }
}

#[test]
fn a_store_remembers_the_headers_that_it_united() {
    let folder = months("id,supplier,net amount\n6,Ash Ltd,295.50\n")
        .and("next.csv", "id,supplier,net amount\n7,Elm Ltd,100\n");
    assert_eq!(total(folder.run("sync p --store s.db --weight amount")), 6400.0);
    assert_eq!(total(folder.run("sync next.csv --store s.db")), 6500.0);
}

#[test]
fn a_file_whose_weight_is_in_doubt_stops_the_run() {
    for second in [
        "id,supplier,net amount,gross amount\n6,Ash Ltd,500.50,600.60\n",
        "id,supplier,amount (£000)\n6,Ash Ltd,500.50\n",
        "id,supplier,net amount\n6,Ash Ltd,0.55\n",
        "id,supplier\n6,Ash Ltd\n",
    ] {
        let parts = ["p/02.csv", "no column `amount`", "[input.rename.p]"];
        months(second).refuses("dedupe p --weight amount", &parts);
    }
}

#[test]
fn another_sources_column_becomes_the_weight_only_if_that_is_as_sure() {
    let command = "dedupe p/01.csv p/02.csv --weight amount";
    assert_eq!(total(months("id,supplier,net amount\n6,Ash Ltd,500.50\n").run(command)), 6605.0);
    let parts = ["p/02.csv", "\"amount (£000)\" = \"amount\"", "[input.rename.02]"];
    months("id,supplier,amount (£000)\n6,Ash Ltd,500.50\n").refuses(command, &parts);
}

#[test]
fn columns_that_some_file_has_together_stay_apart() {
    let folder = months("id,supplier,amount,post code,post_code\n6,Ash Ltd,1,LS1 1AA,HU9 1AA\n");
    let merged = folder.run("dedupe p").table("deduplicated");
    assert!(["post code", "post_code"].iter().all(|name| names(&merged).contains(name)));
}
