//! Several reviewers, and runs that come while they work.

use super::*;

#[test]
fn two_servers_neither_double_nor_overrule_nor_undo_each_other() {
    let folder = doubtful();
    let ann = Server::start(folder.run(RUN), &["--reviewer", "Ann"]);
    let bo = Server::start(&folder, &["--reviewer", "Bo"]);
    let stale = bo.form("different&left=3&right=4");
    ann.answer("same&left=3&right=4");
    assert_has(&bo.post(&stale), &["409", "someone else has just decided"]);

    bo.answer("same&left=0&right=2");
    bo.answer("withdraw&left=3&right=4");
    assert_eq!(folder.text("decisions.csv").lines().count(), 3);
    ann.answer("undo");
    let decisions = folder.text("decisions.csv");
    assert!(decisions.contains(",Bo,") && !decisions.contains(",Ann,"));
}

#[test]
fn a_page_notices_a_new_run() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    let edition = || server.get("/edition").lines().last().unwrap().to_owned();
    let (before, form) = (edition(), server.form("same"));
    assert_eq!(edition(), before);
    let folder = folder.and("f.csv", "id,a,b\n7,x,new\n8,x,q\n");
    folder.run(RUN);
    assert_ne!(edition(), before);
    assert_has(&server.post(&form), &["409", "out of date", "<mark>new</mark>"]);
    assert!(!folder.path("out/decisions.csv").exists());
}

#[test]
fn a_decision_that_an_undo_brings_back_keeps_its_place_in_time() {
    let lines = "source_l,id_l,source_r,id_r,label,reviewer,decided_at\n\
        f,4,f,5,same,Ann,2020-01-01T00:00:00Z\nf,4,f,5,different,Bo,2020-01-02T00:00:00Z\n";
    let folder = doubtful().and("out/decisions.csv", lines);
    let ann = Server::start(folder.run(RUN), &["--reviewer", "Ann"]);
    ann.answer("withdraw&left=3&right=4");
    ann.answer("undo");
    assert_eq!(folder.text("decisions.csv"), lines);
}

#[test]
fn an_answer_overrules_a_line_that_has_no_date_or_one_in_the_future() {
    for date in ["", "2999-01-01"] {
        let lines = format!(
            "source_l,id_l,source_r,id_r,label,reviewer,decided_at\nf,4,f,5,same,Bo,{date}\n"
        );
        let folder = doubtful().and("out/decisions.csv", lines);
        Server::start(folder.run(RUN), &[]).answer("different&left=3&right=4");
        assert_eq!(folder.run(RUN).groups(), "1 2 | 3 | 4 | 5 | 6", "{date}");
    }
}
