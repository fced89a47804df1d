//! The weight is summed and ranked, and no money goes missing unseen.

use super::*;

fn ranked(folder: &Folder) -> String {
    rows(&folder.table("ranking").select(["rank", "golden_name", "worth"]).unwrap())
}

#[test]
fn the_weight_is_summed_in_its_own_column_and_ranks_the_entities() {
    let folder = Folder::with("p.csv", PAYMENTS);
    let merged = folder.run("dedupe p.csv --weight Amount").table("deduplicated");
    assert_eq!(names(&merged), ["cluster_id", "record_count", "id", "supplier", "amount"]);
    assert_eq!(texts(&merged, "amount"), ["1034.5", "5000.0", "70.0"]);
    assert_eq!(
        ranked(&folder),
        "1 Tarn Haulage Ltd 5000.0 | 2 Orr Valves Limited 1034.5 | 3 Brook Dental Care 70.0"
    );
    let summary = folder.json("summary.json");
    assert_eq!(summary["worth"], 6104.5);
    assert_has(&summary["warnings"].to_string(), &["no amount in `Amount`, and so are worth 0: 1"]);

    folder.run("dedupe p.csv");
    assert!(!folder.path("out/ranking.parquet").exists());
    folder.fails("dedupe p.csv --stdout ranking", &["no weight", "--weight"]);
}

#[test]
fn commas_are_thousands_beside_whole_amounts() {
    let folder = Folder::with("p.csv", "supplier,amount\nOrr Ltd,\"1,200\"\nORR LTD,750\n");
    assert_eq!(ranked(folder.run("dedupe p.csv --weight amount")), "1 Orr Ltd 1950.0");
}

#[test]
fn a_weight_that_cannot_be_added_up_is_refused_by_file_and_row() {
    for (cell, problem) in [("12k", "\"12k\" is not a number"), ("€5", "in EUR here, and in GBP")]
    {
        let february = format!("id,supplier,amount\n6,Ash Ltd,1\n7,Elm Ltd,{cell}\n");
        let folder = Folder::with("p/01.csv", PAYMENTS).and("p/02.csv", february);
        for command in ["dedupe p", "sync p --store s.db"] {
            folder.refuses(&format!("{command} --weight amount"), &[problem, "row 2 of p/02.csv"]);
        }
        assert!(!folder.path("s.db").exists());
    }
    let folder = Folder::with("p.csv", PAYMENTS).and("c.toml", "merge.columns.amount = 'max'");
    folder.refuses("dedupe p.csv --weight amont", &["--weight", "did you mean `amount`"]);
    folder.refuses("dedupe p.csv --weight amount -c c.toml", &["is the weight", "`max`"]);
}

#[test]
fn a_column_of_several_currencies_gets_a_warning() {
    let payments = "supplier,amount,currency\nOrr Ltd,10.50,GBP\nTarn Ltd,20.25,USD\n";
    let summary =
        Folder::with("p.csv", payments).run("dedupe p.csv --weight amount").json("summary.json");
    assert_has(&summary["warnings"].to_string(), &["`currency` names 2 currencies"]);
}

#[test]
fn a_register_without_amounts_is_linked_with_a_warning() {
    let folder = Folder::with("p.csv", PAYMENTS).and("r.csv", "id,supplier\n9,Tarn Haulage Ltd\n");
    folder.run("link p.csv r.csv --weight amount");
    assert_has(&ranked(&folder), &["1 Tarn Haulage Ltd 5000.0"]);
    assert_has(&folder.text("summary.json"), &["`r` has no column `amount`"]);
}

#[test]
fn a_store_keeps_its_weight_and_counts_only_the_records_that_are_still_there() {
    let without_first = PAYMENTS.replace("1,ORR VALVES LTD,\"£1,234.50\"\n", "");
    let folder = Folder::with("1.csv", PAYMENTS)
        .and("2.csv", "id,supplier,amount\n6,BROOK DENTAL CARE,\"9,000\"\n")
        .and("3.csv", without_first + "6,BROOK DENTAL CARE,\"9,000\"\n")
        .and("4.csv", "id,supplier,net value\n7,Ash Ltd,12.50\n");
    folder.prints("sync 1.csv --store s.db --weight amount");
    folder.run("sync 2.csv --store s.db");
    assert_has(&ranked(&folder), &["1 Brook Dental Care 9070.0 | 2 Tarn"]);
    folder.run("sync 3.csv --store s.db --snapshot --force");
    assert_has(&ranked(&folder), &["3 Orr Valves Limited -200.0"]);
    assert_eq!(folder.json("summary.json")["worth"], 13870.0);
    assert_has(&folder.prints("feed --store s.db"), &["\"amount\":-200"]);
    folder.refuses("sync 4.csv --store s.db", &["4.csv", "\"net value\" = \"amount\""]);

    folder.command("match 2.csv --store s.db -o matched").assert().success();
}

#[test]
fn a_match_refuses_the_weight_and_the_members_by_name() {
    let folder = Folder::with("p.csv", PAYMENTS).and("q.csv", PAYMENTS);
    folder.refuses("match q.csv p.csv --weight amount", &["--weight", "onefold link"]);
    for (key, value) in [("merge.weight", "'amount'"), ("output.members", "true")] {
        let folder = Folder::with("p.csv", PAYMENTS).and("c.toml", format!("{key} = {value}"));
        folder.refuses("match p.csv p.csv -c c.toml", &[key]);
    }
}
