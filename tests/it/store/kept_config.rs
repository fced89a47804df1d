//! What a store keeps of its config when a later run gives another.

use super::erasure::with_stand_in;
use super::*;
use crate::alignment::{crm, ledger};

#[test]
fn a_new_source_is_aligned_under_the_config_that_init_printed() {
    let site = Site::with("erp.csv", ledger()).and("crm.csv", crm());
    let config = site.prints("init erp.csv --id LIFNR");
    let site = site.and("c.toml", config).and("bare.csv", "Key,amount\n1,12.50\n2,7.00\n");
    site.sync("erp.csv --source erp -c c.toml");
    let summary = site.sync("crm.csv --source crm --id Key -c c.toml").json("summary.json");
    assert_eq!([&summary["records"], &summary["clusters"]], [60, 30]);
    site.sync_fails("bare.csv --source bare --id Key -c c.toml", &["no column of names"]);
}

#[test]
fn a_first_load_refuses_a_source_that_would_have_no_names() {
    let site = Site::with("erp.csv", ledger()).and("crm.csv", crm());
    let config = site.prints("init erp.csv --id LIFNR");
    let inputs = "erp.csv crm.csv --source erp --source crm --id erp=LIFNR --id crm=Key";
    site.and("c.toml", config).sync_fails(&format!("{inputs} -c c.toml"), &["would have no name"]);
}

#[test]
fn one_sources_renames_leave_the_others_and_a_renamed_column_may_be_absent() {
    let site = Site::with("erp.csv", ledger())
        .and("crm.csv", crm())
        .and("few.csv", "Key,note\n1,on hold\n")
        .and("vendors.csv", "id,firm\n1,Avocet Valves Ltd\n")
        .and("c.toml", "[input.rename.vendors]\nfirm = 'NAME1'");
    site.sync("erp.csv --source erp --id LIFNR").sync("crm.csv --source crm --id Key");
    site.sync("vendors.csv --source vendors -c c.toml");
    assert_eq!(site.sync("crm.csv --source crm").changes().matches("unchanged").count(), 30);
    let key = crm().lines().nth(1).unwrap().split(',').next().unwrap().to_owned();
    let site = site.and("few.csv", format!("Key,note\n{key},on hold\n"));
    assert_eq!(site.sync("few.csv --source crm").changes(), format!("{key} changed"));
}

#[test]
fn setting_a_gate_leaves_the_depth_of_undo() {
    let site = Site::with("f.csv", FIRMS)
        .and("deep.toml", "sync.undo_depth = 30")
        .and("gate.toml", "sync.gates.split = 0.5");
    site.sync("f.csv -c deep.toml").sync("f.csv -c gate.toml");
    assert_has(&site.text("config.toml"), &["undo_depth = 30", "split = 0.5"]);
}

#[test]
fn a_store_goes_on_hiding_values_until_it_is_told_not_to() {
    let site = Site::with("f.csv", with_stand_in())
        .and("hide.toml", "output.hide_values = true")
        .and("other.toml", "output.format = 'csv'")
        .and("show.toml", "output.hide_values = false");
    let shows = |word: &str| {
        let files = ["report.html", "model.json", "config.toml", "summary.json"];
        files.iter().any(|file| site.text(file).to_lowercase().contains(word))
    };
    assert!(site.sync("f.csv").text("config.toml").contains("Zephyrine"));
    let clusters = site.clusters();
    for night in ["f.csv -c hide.toml", "f.csv", "f.csv -c other.toml", "--retrain"] {
        site.sync(night);
        assert!(!shows("zephyrine") && !shows(&word(0)), "{night}");
        assert_eq!(site.clusters(), clusters);
    }
    site.sync("f.csv -c show.toml");
    assert!(!site.text("config.toml").contains("hide_values"));
}
