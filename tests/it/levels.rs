//! The `level` setting, which says whether an entity is a site, an organisation or a corporate
//! group.

use crate::harness::*;

const FIRMS: &str = "\
id,name,company_number,street,town,postcode
1,Kestrel Group plc,01234501,9 Mint Yard,York,YO1 7HH
2,Kestrel Valves Ltd,01234502,12 Foundry Road,Leeds,LS11 5DD
3,KESTREL VALVES LIMITED,,4 Dock Lane,Hull,HU9 1AA
4,Kestrel Valves Ltd,01234502,12 Foundry Rd,Leeds,LS11 5DD
5,Tarn Solar Park 3 Ltd,07654303,2 Weir Lane,Bath,BA1 9QZ
6,Tarn Solar Park IV Ltd,07654404,2 Weir Lane,Bath,BA1 9QZ
7,Avocet Marine Ltd,05550017,8 Quay Street,Truro,TR1 2HB
8,Avocet Catering Ltd,05551128,8 Quay Street,Truro,TR1 2HB
9,Gannet Bakery Ltd,03330919,8 Quay Street,Truro,TR1 2HB
10,Gannet Roofing Ltd,04441020,31 Slate Row,Perth,PH1 5EJ
";
const ORGANISATIONS: &str = "1 | 2 3 4 | 5 | 6 | 7 | 8 | 9 | 10";
const GROUPS: &str = "1 2 3 4 | 5 6 | 7 8 | 9 | 10";

#[test]
fn each_level_joins_more_and_the_run_says_which_it_took() {
    let folder = Folder::with("f.csv", FIRMS);
    for (flag, level, expected) in [
        (" --level site", "site", "1 | 2 4 | 3 | 5 | 6 | 7 | 8 | 9 | 10"),
        ("", "organisation", ORGANISATIONS),
        (" --level group", "group", GROUPS),
    ] {
        assert_eq!(folder.run(&format!("dedupe f.csv{flag}")).groups(), expected, "{level}");
        assert_eq!(folder.ids_by("group_id"), GROUPS, "{level}");
        assert_eq!(folder.json("summary.json")["level"], level);
    }
}

#[test]
fn the_flag_overrides_a_config_that_was_written_at_another_level() {
    let folder = Folder::with("f.csv", FIRMS);
    for (written, asked, expected) in
        [("group", "organisation", ORGANISATIONS), ("site", "group", GROUPS)]
    {
        let config = folder.prints(&format!("init f.csv --level {written}"));
        std::fs::write(folder.path("c.toml"), config).unwrap();
        assert_eq!(
            folder.run(&format!("dedupe f.csv -c c.toml --level {asked}")).groups(),
            expected
        );
    }
}

#[test]
fn a_store_has_the_same_groups_and_keeps_its_level() {
    let folder = Folder::with("f.csv", FIRMS);
    assert_eq!(folder.run("sync f.csv --store s.db").ids_by("group_id"), GROUPS);
    folder.run("sync f.csv --store s.db --level organisation");
    folder.refuses("sync f.csv --store s.db --level group", &["--retrain"]);
    assert_eq!(folder.run("sync f.csv --store s.db --level group --retrain").groups(), GROUPS);

    let more = format!("{FIRMS}11,Kestrel Pumps Ltd,01234511,77 Mill Road,Derby,DE1 9WD\n");
    let folder = folder.and("f.csv", more);
    assert_has(&folder.run("sync f.csv --store s.db").groups(), &["1 2 3 4 11"]);
}

#[test]
fn a_level_that_cannot_hold_is_refused_or_warned_of() {
    let people = "id,first_name,surname\n1,Ada,Orr\n2,Ada,Orr\n3,Ben,Tapley\n";
    let folder = Folder::with("f.csv", FIRMS)
        .and("p.csv", people)
        .and("n.csv", "company\nOrr Ltd\nTarn Ltd\n");
    folder.refuses("dedupe p.csv --level group", &["`level` is for organisations"]);
    assert_eq!(folder.run("dedupe p.csv").ids_by("group_id"), folder.groups());
    folder
        .run("dedupe f.csv")
        .refuses("dedupe f.csv --model out/model.json --level site", &["another level"]);
    assert_has(
        &folder.run("dedupe n.csv --level site").text("summary.json"),
        &["no address is compared"],
    );
}
