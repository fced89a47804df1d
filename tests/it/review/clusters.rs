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
