//! Finding, reading and mending clusters on the page.

use super::*;

/// One cluster, whose pairs all have the probability 0.9.
fn crowd() -> Folder {
    doubtful().and("f.csv", "id,a,b\n1,Orr,p\n2,Orr,p\n3,Orr,p\n4,Orr,p\n5,Orr,p\n6,Tarn,p\n")
}

#[test]
fn a_cluster_is_found_by_name_or_id_and_shows_what_holds_it() {
    let folder = crowd();
    let server = Server::start(folder.run(RUN), &[]);
    assert_has(&server.get("/clusters?q=ORR"), &["1 cluster<", "×5", "/cluster?row=0"]);
    assert_has(&server.get("/clusters?q=6"), &["1 cluster<", "Tarn"]);
    assert_eq!(server.get("/cluster?row=2").matches("probability 0.900").count(), 4);
    assert_has(&server.get("/cluster?row=2&edition=1"), &["409", "earlier run"]);
}

#[test]
fn records_are_split_off_together_or_taken_out_alone() {
    for (answer, groups) in [("split", "1 3 5 | 2 4 | 6"), ("take_out", "1 3 5 | 2 | 4 | 6")] {
        let folder = crowd();
        let server = Server::start(folder.run(RUN), &[]);
        server.answer(&format!("{answer}&member=1&member=3&row=0"));
        assert_has(&server.get("/cluster?row=0"), &["3 records"]);
        assert_eq!(folder.run(RUN).groups(), groups);
        server.answer("undo");
        assert_eq!(folder.run(RUN).groups(), "1 2 3 4 5 | 6");
    }
}

#[test]
fn sizes_take_in_earlier_answers() {
    let folder = doubtful().and("f.csv", "id,a,b\n1,x,p\n2,x,q\n3,x,r\n");
    let server = Server::start(folder.run(RUN), &[]);
    assert_has(&server.page(), &["1 record and 1 record", "3 to go"]);
    server.answer("same");
    assert_has(&server.page(), &["2 records and 1 record", "1 to go"]);
}

#[test]
fn a_doubtful_merge_is_asked_about_and_different_splits_it() {
    let folder = doubtful().and("f.csv", "id,a,b\n1,x,p\n2,x,p\n");
    let server = Server::start(folder.run(RUN), &[]);
    assert_has(&server.page(), &["in one cluster", "splits it into 1 record and 1 record"]);
    server.answer("different");
    assert_eq!(folder.run(RUN).groups(), "1 | 2");
}

/// One cluster whose records have two spellings, which a reviewer may take for two firms.
pub fn two_spellings() -> Folder {
    let names =
        ["Orr Tapley", "Orr Tapley Ltd", "Orr Tapley Limited", "Orr Tapley Co", "ORR TAPLEY"];
    let record = |(id, name)| format!("{id},{name},{id} Quay Street,HU9 1AA\n");
    let records = String::from_iter((1..).zip(names).map(record));
    Folder::with(
        "f.csv",
        format!("id,name,street,postcode\n{records}6,Tarn Dental,9 Mill Road,TR1 2HB\n"),
    )
}

#[test]
fn a_split_holds_exactly_whatever_the_model_says_and_counts_once() {
    let folder = two_spellings();
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 3 4 5 | 6");
    let server = Server::start(&folder, &[]);
    server.answer("split&member=1&member=3&row=0");
    assert_has(&server.page(), &[">1 of "]);
    let listed = server.get("/decisions");
    assert_has(&listed, &["<b>split</b> into 2 groups"]);
    assert_eq!(listed.matches("Withdraw</button>").count(), 1);
    for threshold in ["0.02", "0.9999999"] {
        let run = format!("dedupe f.csv --threshold {threshold}");
        assert_eq!(folder.run(&run).groups(), "1 3 5 | 2 4 | 6");
    }
    assert_has(&folder.prints("explain out 1 2"), &["were split from each other"]);

    let time = listed.split("name=\"time\" value=\"").nth(1).unwrap().split('"').next().unwrap();
    server.answer(&format!("withdraw_split&time={time}"));
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 2 3 4 5 | 6");
}

#[test]
fn a_group_can_be_split_again_and_an_undo_brings_it_back() {
    let folder = crowd();
    let server = Server::start(folder.run(RUN), &[]);
    server.answer("split&member=4&row=0");
    server.answer("split&member=2&member=3&row=0");
    assert_has(&server.page(), &[">2 of "]);
    assert_eq!(folder.run(RUN).groups(), "1 2 | 3 4 | 5 | 6");
    assert_eq!(folder.json("summary.json")["warnings"].to_string().matches("decided").count(), 0);
    server.answer("undo");
    assert_eq!(folder.run(RUN).groups(), "1 2 3 4 | 5 | 6");
}

#[test]
fn the_page_promises_nothing_that_a_split_or_a_rule_forbids() {
    let folder = crowd();
    let server = Server::start(folder.run(RUN), &[]);
    server.answer("split&member=1&member=3&row=0");
    assert_has(&server.get("/?left=2&right=3"), &["An earlier decision", "would not merge"]);

    let folder = two_spellings().and("a.csv", "name,entity\nOrr Tapley,Orr\nTarn Dental,Orr\n");
    let server = Server::start(folder.run("dedupe f.csv --aliases a.csv"), &[]);
    assert_has(&server.get("/?left=0&right=5"), &["Different would not part them"]);
    let refused = server.post(&server.form("split&member=5&row=0"));
    assert_has(&refused, &["409", "overrule a split"]);
}

#[test]
fn a_cluster_shows_its_equal_records_and_all_their_columns() {
    let record = |id| format!("{id},Orr Tapley Ltd,4 Quay Street,HU9 1AA,Hull,u,v,w,note {id}\n");
    let records = String::from_iter((1..=3).map(record));
    let folder =
        Folder::with("f.csv", format!("id,name,street,postcode,town,u,v,w,notes\n{records}"));
    let page = Server::start(folder.run("dedupe f.csv"), &[]).get("/cluster?row=0");
    assert_has(&page, &["<bdi>notes</bdi>"]);
    assert_eq!([page.matches("note <").count(), page.matches(">Equal</a>").count()], [3, 2]);
}
