//! What a match reads, writes and refuses.

use onefold::polars::prelude::*;

use super::*;

#[test]
fn the_tables_have_their_columns_and_each_side_keeps_its_type_of_id() {
    let register = df!("id" => [7_i64, 8], "name" => ["Alderney Valves Ltd", "Alderney Pumps Ltd"], "status" => ["open", "shut"]);
    let folder = Folder::with("q.csv", "id,payee,status\nx,ALDERNEY VALVES,paid\ny,,due\n")
        .and("r.parquet", parquet(&register.unwrap()));
    folder.run("match q.csv r.parquet --top 1 --output-format csv");

    let matches = folder.table("matches");
    assert_eq!(names(&matches), ["source", "id", "match_id", "match_probability", "status"]);
    assert_eq!(matches.column("match_id").unwrap().dtype(), &DataType::Int64);
    assert_eq!([texts(&matches, "id"), texts(&matches, "match_id")], [["x", "y"], ["7", "null"]]);
    let candidates = folder.table("candidates");
    assert_eq!(
        names(&candidates),
        ["source", "id", "rank", "match_id", "match_weight", "match_probability"]
    );
    assert_eq!(texts(&candidates, "match_probability"), texts(&matches, "match_probability")[..1]);

    let matched = folder.text("matched.csv");
    assert_has(
        &matched,
        &[
            "id,payee,status,match_id,match_probability,status_2,match_name,match_status\n",
            ",match,Alderney Valves Ltd,open\n",
        ],
    );
    let summary = folder.json("summary.json");
    assert_eq!(summary["matched_on"][0]["columns"][0], "name");
    assert_has(&summary["warnings"].to_string(), &["no usable name"]);
}

#[test]
fn the_column_of_queries_is_the_one_that_mentions_the_register_unless_one_is_named() {
    let queries = "payer,memo\nQuill and Marsh Ltd,bacs orr tapley and sons\nTarn Foods Ltd,alderney valves 4471\n";
    let folder = Folder::with("q.csv", queries).and("r.csv", SUPPLIERS);
    assert_eq!(
        folder.run("match q.csv r.csv").json("summary.json")["aligned_columns"]["q"]["memo"],
        "name"
    );
    assert_eq!(answers(folder.run("match q.csv r.csv --subject payer")), "none none");
    folder.refuses("match q.csv r.csv --subject payr", &["payr", "payer"]);
}

#[test]
fn a_model_or_a_config_gives_the_same_answers_again() {
    let folder = payments();
    let first = folder.run(MATCH).table("candidates");
    let [model, config] = ["model.json", "config.toml"].map(|name| folder.text(name));
    let folder = folder.and("m.json", model).and("c.toml", config);
    for again in ["--model m.json", "-c c.toml"] {
        assert!(
            folder
                .run(&format!("match paid.csv firms.csv {again}"))
                .table("candidates")
                .equals(&first)
        );
    }
    assert_eq!(answers(folder.run(&format!("{MATCH} --threshold 1"))), "review review none review");
}

#[test]
fn a_file_without_queries_gives_empty_tables() {
    let folder = Folder::with("q.csv", "payee\n").and("r.csv", SUPPLIERS);
    assert_eq!(folder.run("match q.csv r.csv").table("matches").shape(), (0, 5));
}

#[test]
fn wrong_calls_are_refused_with_their_mends() {
    let people =
        "first_name,last_name,date_of_birth\nAnna,Orr,1970-01-02\nJames,Tapley,1981-03-04\n";
    let folder = payments().and("empty.csv", "id,name\n").and("people.csv", people);
    folder.refuses("match paid.csv empty.csv", &["no entries"]);
    folder.refuses("match paid.csv people.csv", &["onefold link"]);
    folder.refuses("match paid.csv firms.csv --id payd=ref", &["payd", "`paid`"]);
    folder.refuses("match paid.csv firms.csv --threshold 1.5", &["threshold"]);
    folder.refuses("match paid.csv firms.csv --level group", &["one entry"]);
    folder.refuses("match paid.csv firms.csv --semantic", &["meaning"]);
    folder.refuses("match paid.csv --store none.db", &["no store"]);

    folder.run("dedupe firms.csv");
    folder.refuses("match paid.csv firms.csv --model out/model.json", &["of a dedupe"]);
    folder.fails("match paid.csv out/deduplicated.parquet -o out", &["another output folder"]);
    folder.prints("match paid.csv firms.csv -o found");
    folder.fails("dedupe firms.csv -o found", &["another output folder"]);
    folder.fails("match found/matched.parquet firms.csv -o found", &["would replace this input"]);
}

#[test]
fn a_header_that_the_register_has_too_gives_way_to_the_column_that_mentions_its_entries() {
    let queries =
        "name,employer\nAnna Quill,Orr Tapley and Sons\nJames Marsh,Kestrel Marine Engineering\n";
    assert_eq!(
        answers(Folder::with("q.csv", queries).and("r.csv", SUPPLIERS).run("match q.csv r.csv")),
        "d e"
    );
}

#[test]
fn a_missing_header_and_decisions_by_row_numbers_are_warned_of() {
    let folder = Folder::with("q.csv", "Alderney Valves Ltd\nBrook Dental Care\nOrr Tapley\n")
        .and("r.csv", SUPPLIERS);
    let folder = folder.and("d.csv", "id_l,id_r,label\n1,b,same\n");
    let warnings =
        folder.run("match q.csv r.csv --decisions d.csv").json("summary.json")["warnings"]
            .to_string();
    assert_has(&warnings, &["there seems to be no header", "go by row numbers"]);
    assert_eq!(folder.table("matches").height(), 3);
    assert_has(
        &folder.run("match q.csv r.csv --header-line 1").text("summary.json"),
        &["looks like a name"],
    );
}

#[test]
fn a_model_keeps_its_alignment_however_few_the_queries() {
    let folder = Folder::with(
        "q.csv",
        "name,zip\nBrook Dental Care,TR1 2HB\nOrr Tapley,YO1 7HH\nAlderney Valves,LS11 5DD\n",
    )
    .and("r.csv", SUPPLIERS);
    let model = folder.run("match q.csv r.csv").text("model.json").replace("\"zip\"", "\"x\"");
    let folder = folder.and("m.json", model).and("one.csv", "name,x\nBrook Dental Care,unknown\n");
    assert_eq!(
        folder.run("match one.csv r.csv --model m.json").json("summary.json")["aligned_columns"]["one"]
            ["x"],
        "postcode"
    );
}

#[test]
fn no_other_column_is_taken_for_names_that_are_empty() {
    let rows = ",2026-03-14,12.50,Quarterly service charge\n,2026-03-15,99.00,Repairs to a roof\n";
    let folder = payments().and("q.csv", format!("payee,paid_on,amount,purpose\n{rows}"));
    let summary = folder.run("match q.csv firms.csv").json("summary.json");
    assert_eq!(summary["aligned_columns"]["q"], serde_json::json!({ "payee": "name" }));
    assert_eq!([&summary["verdict"], &summary["checks"][0]["name"]], ["poor", "nameless_records"]);
    folder.refuses("match paid.csv q.csv", &["`payee` is empty"]);

    let folder = folder.and("q.csv", "x,paid_on\n,2026-03-14\n,2026-03-15\n");
    folder.refuses("match q.csv firms.csv", &["no column of the queries holds names"]);
    folder.refuses("match paid.csv q.csv", &["no column of the register holds names"]);
}

#[test]
fn equal_queries_get_one_answer_but_their_own_decisions() {
    let queries = "id,name,postcode\n1,Brook Dental Care,HU9 1AA\n2,Brook Dental Care,TR1 2HB\n\
        3,Brook Dental Care,HU9 1AA\n4,Brook Dental Care,HU9 1AA\n";
    let folder = payments().and("q.csv", queries).and("d.csv", "id_l,id_r,label\n3,e,same\n");
    assert_eq!(answers(folder.run("match q.csv firms.csv --decisions d.csv")), "b c e b");
}
