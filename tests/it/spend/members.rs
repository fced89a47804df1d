//! The table `members`.

use onefold::{Input, Job};

use super::*;

#[test]
fn every_row_is_listed_as_given_beside_its_entity() {
    let folder = Folder::with("p.csv", PAYMENTS);
    let members =
        folder.run("dedupe p.csv --members --weight amount --output-format csv").table("members");
    assert_eq!(names(&members), ["cluster_id", "golden_name", "id", "supplier", "amount"]);
    assert_has(&rows(&members), &["1 Orr Valves Limited 1 ORR VALVES LTD £1,234.50 | 1 Orr"]);
    assert_eq!(texts(&members, "cluster_id"), texts(&folder.table("clusters"), "cluster_id"));
    assert_eq!(folder.text("members.csv").lines().count(), 6);
    assert_has(&folder.prints("dedupe p.csv --stdout members"), &["2,Tarn Haulage Ltd,4,TARN"]);

    let job = || Job::dedupe([Input::path(folder.path("p.csv"))]);
    assert_eq!(job().set("output.members", true).run().unwrap().members(), Some(&members));
    assert_eq!(job().run().unwrap().members(), None);
}

#[test]
fn a_run_without_the_table_says_how_to_get_it() {
    let folder = Folder::with("p.csv", PAYMENTS);
    let says = |command: &str| {
        let said = folder.command(command).assert().success().get_output().stderr.clone();
        String::from_utf8(said).unwrap().contains("--members")
    };
    assert!(!says("dedupe p.csv -o out --members") && says("dedupe p.csv -o out"));
    assert!(!folder.path("out/members.parquet").exists());
}

#[test]
fn columns_with_the_tables_own_names_are_kept_under_others() {
    let earlier = "cluster_id,golden_name,source,name\n7,Old,web,Orr Valves Ltd\n";
    let folder = Folder::with("a.csv", earlier).and("b.csv", earlier);
    let members = folder.run("dedupe a.csv b.csv --subject name --members").table("members");
    assert_eq!(
        names(&members),
        [
            "cluster_id",
            "golden_name",
            "cluster_id_2",
            "golden_name_2",
            "source",
            "name",
            "source_2"
        ]
    );
    assert_has(&rows(&members), &["Orr Valves Ltd 7 Old web Orr Valves Ltd b"]);
    assert_has(&folder.text("summary.json"), &["it is called `golden_name_2`"]);
}

#[test]
fn a_persons_name_is_whole_and_nested_columns_can_stay_nested() {
    let people =
        "first_name,surname,dob\nAnna,Orr,1980-01-02\nAnna,Orr,1980-01-02\nTom,Ash,1975-05-06\n";
    let members = Folder::with("p.csv", people).run("dedupe p.csv --members").table("members");
    assert_eq!(texts(&members, "golden_name"), ["Anna Orr", "Anna Orr", "Tom Ash"]);

    let firms = r#"{"name": "Orr Ltd", "address": {"town": "Hull"}}"#;
    let members =
        Folder::with("f.jsonl", firms).run("dedupe f.jsonl --members --nested").table("members");
    assert_eq!(names(&members), ["cluster_id", "golden_name", "name", "address"]);
}

#[test]
fn a_store_lists_all_its_records_under_the_names_that_were_set() {
    let folder =
        Folder::with("1.csv", PAYMENTS).and("2.csv", PAYMENTS.replace("4,TARN HAULAGE LTD,\n", ""));
    folder.fails("sync 1.csv --store s.db --members", &["members would be written nowhere"]);
    folder.prints("sync 1.csv --store s.db");
    folder.prints("override --store s.db 2 supplier Tarn");
    let members =
        folder.run("sync 2.csv --store s.db --snapshot --force --members").table("members");
    assert_has(&rows(&members), &["2 Tarn 4 TARN HAULAGE LTD null default true"]);
    assert_eq!(members.height(), 5);
}
