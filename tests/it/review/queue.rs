//! Answering the queue.

use super::*;

#[test]
fn answers_are_saved_at_once_can_be_undone_and_bind_the_next_run() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    assert_has(
        &server.page(),
        &["0 of 3 decided", "merges clusters of 2 records and 1 record", "<mark>q</mark>"],
    );
    server.answer("different");
    assert_has(
        &folder.text("decisions.csv"),
        &["label,reviewer,decided_at\n", ",different,'=me,20"],
    );
    server.answer("undo");
    assert_eq!(folder.text("decisions.csv").lines().count(), 1);
    server.answer("skip");
    let form = server.form("same");
    assert_has(&server.post(&form), &["303"]);
    assert_has(
        &server.post(&form),
        &["409", "out of date", "1 of 3 decided, 1 skipped", "in one cluster"],
    );

    assert_has(
        &Server::start(&folder, &[]).page(),
        &["1 of 3 decided, 0 skipped", "2 records and 1 record"],
    );
    assert_eq!(folder.run(RUN).groups(), "1 2 | 3 | 4 5 | 6");
}

#[test]
fn nothing_is_shown_or_saved_without_the_token_of_this_start() {
    let folder = doubtful();
    let earlier = Server::start(folder.run(RUN), &[]).prefix.clone();
    let server = Server::start(&folder, &[]);
    let host = format!("Host: {}", server.host);
    let form = server.form("same");
    for prefix in ["", "/token/", &earlier] {
        for (method, path) in
            [("GET", "/"), ("GET", "/clusters"), ("GET", "/edition"), ("POST", "/")]
        {
            let reply = server.send(&format!("{method} {prefix}{path}"), &host, &form);
            assert_has(&reply, &["401 Unauthorized", "whole address"]);
            assert!(!reply.contains(&server.prefix));
        }
    }
    assert!(!folder.path("out/decisions.csv").exists());
    assert_has(&server.post(&form), &["303", "location: ./"]);
}

#[test]
fn other_origins_and_host_names_are_refused() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    let host = &server.host;
    let form = server.form("same");
    for headers in [
        format!("Host: {}", host.replace("127.0.0.1", "other.example")),
        format!("Host: {host}\r\nOrigin: http://other.example"),
        format!("Host: {host}\r\nOrigin: null"),
        format!("Host: {host}\r\nSec-Fetch-Site: cross-site"),
        "Accept: */*".into(),
    ] {
        for method in ["GET /", "POST /"] {
            assert_has(server.request(method, &headers, &form).lines().next().unwrap(), &["403"]);
        }
    }
    assert_has(&server.post("answer=same"), &["400"]);
    assert!(!folder.path("out/decisions.csv").exists());
}

#[test]
fn the_queue_goes_out_and_comes_back_with_its_text_intact() {
    let rows = "id,a,b\n=1,x,<b>p\n007,x,=q\n3,y,p\n4,y,q\n";
    let folder = doubtful().and("f.csv", rows);
    let page = Server::start(folder.run(RUN), &["--calibrate"]).page();
    assert_has(&page, &["Calibration", "0 of 2 decided"]);
    assert!(!page.contains("probability"));
    folder.prints("review out --export queue.csv");
    folder.fails("review out --export queue.csv", &["exists"]);
    folder.fails("review out --export queue.xlsx", &["CSV"]);
    let queue = std::fs::read_to_string(folder.path("queue.csv")).unwrap();
    assert_has(
        &queue,
        &[
            "label,match_probability,records_l,records_r,a_l,a_r,b_l,b_r,id_2_l",
            ",'=1,",
            "'=q",
            ",0.3000,",
        ],
    );

    let label =
        |line: &str| if line.contains("007") { line.replace(",,", ",Same,") } else { line.into() } + "\r\n";
    let folder = folder.and("queue.csv", queue.lines().map(label).collect::<String>());
    (0..2).for_each(|_| drop(folder.prints("review out --import queue.csv")));
    assert_eq!(folder.text("decisions.csv").lines().count(), 2);
    assert_eq!(folder.run(RUN).groups(), "3 | 4 | =1 007");
}

#[test]
fn calibration_draws_200_pairs_from_the_surest_to_the_least_likely() {
    let folder = Folder::with("r.jsonl", registry());
    folder.run("dedupe r.jsonl").prints("review out --calibrate --export pairs.csv");
    let drawn = std::fs::read_to_string(folder.path("pairs.csv")).unwrap();
    let chances: Vec<f64> = drawn
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(5).unwrap().parse().unwrap())
        .collect();
    assert_eq!(chances.len(), 200);
    for range in [0.0..0.001, 0.001..0.5, 0.5..0.999, 0.999..1.1] {
        assert!(chances.iter().filter(|&chance| range.contains(chance)).count() >= 20, "{range:?}");
    }
}

#[test]
fn skipped_and_decided_pairs_can_be_found_changed_and_withdrawn() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    server.answer("skip");
    server.answer("different");
    assert_has(
        &server.get("/decisions"),
        &["Skipped", "/?left=0&amp;right=2", "<b>different</b>", "Withdraw"],
    );
    assert_has(&server.get("/?left=3&right=4"), &["=me said different"]);
    server.answer("same&left=3&right=4");
    assert_eq!(folder.text("decisions.csv").lines().count(), 2);
    server.answer("undo");
    assert_has(&folder.text("decisions.csv"), &[",different,"]);
    server.answer("withdraw&left=3&right=4");
    assert_has(&server.page(), &["0 of 3 decided, 1 skipped, 2 to go"]);
    assert_has(&server.post(&server.form("same&left=3&right=99")), &["409", "no such pair"]);
}

#[test]
fn the_pair_that_is_asked_about_is_typical_of_its_clusters() {
    // The stray 4 is as close to 5 as the other three are.
    let rows = "id,a,b,k\n1,x,p,m\n2,x,p,m\n3,x,p,m\n4,w,p,m\n5,x,q,n\n6,w,r,o\n";
    let config = format!("exact.keys = [{{ content = ['k'] }}]\n{PINNED}");
    let folder = Folder::with("f.csv", rows).and("c.toml", config);
    folder.run(RUN).prints("review out --export q.csv --count 1");
    assert_eq!(
        Vec::from_iter(
            exported(&folder, "q.csv")[1..].iter().map(|cells| [&*cells[1], &*cells[3]].join(" "))
        ),
        ["1 5"]
    );
}

#[test]
fn same_closes_the_rivals_in_a_one_to_one_link() {
    let folder = Folder::with("l.csv", "id,a,b\nl1,x,p\n")
        .and("r.csv", "id,a,b\nr1,x,q\nr2,x,r\nr3,x,s\n")
        .and("c.toml", PINNED);
    let server = Server::start(folder.run("link l.csv r.csv --one-to-one -c c.toml"), &[]);
    let page = server.page();
    assert_has(&page, &["3 to go", "rivals"]);
    assert!(page.find("l:l1") < page.find("r:r"));
    server.answer("same");
    assert_has(&server.page(), &["Nothing is left"]);
}

#[test]
fn a_long_value_says_that_it_is_cut_and_a_direction_mark_is_spelt_out() {
    let rows = format!("id,a,b\n1\u{202e},x,{}\n2,x,\u{202e}q\n", "p".repeat(2005));
    let folder = doubtful().and("f.csv", rows);
    let page = Server::start(folder.run(RUN), &[]).page();
    assert_has(&page, &["characters", "shown", "1[U+202E]"]);
    assert!(!page.contains('\u{202e}'));
}

#[test]
fn the_last_page_says_how_to_have_a_named_file_obeyed() {
    let folder = doubtful();
    let file = folder.path("mine.csv");
    let server = Server::start(folder.run(RUN), &["--decisions", file.to_str().unwrap()]);
    (0..3).for_each(|_| server.answer("same"));
    assert_has(&server.page(), &["again with --decisions", "mine.csv"]);
}

#[test]
fn decisions_follow_records_that_have_only_row_numbers() {
    let config = PINNED.replace("['id']", "['c']");
    let folder = Folder::with("f.csv", "a,b,c\nx,p,1\nx,q,2\nz,p,3\n").and("c.toml", config);
    Server::start(folder.run(RUN), &[]).answer("same");
    let folder = folder.and("f.csv", "a,b,c\nz,p,3\nx,q,2\ny,p,4\nx,p,1\n");
    assert!(folder.run(RUN).groups().contains("2 4"), "{}", folder.groups());

    let folder = folder.and("f.csv", "a,b,c\nw,p,1\nx,q,2\n");
    assert_eq!(folder.run(RUN).json("summary.json")["clusters"], 2);
    assert_has(&folder.text("summary.json"), &["has changed or gone"]);
}

#[test]
fn decisions_on_row_numbers_outlast_equal_rows_and_warn_of_a_new_column() {
    let config = PINNED.replace("['id']", "['c']");
    let folder = Folder::with("f.csv", "a,b,c\nx,p,1\nx,p,1\n").and("c.toml", config);
    Server::start(folder.run(RUN), &[]).answer("different&left=0&right=1");
    let folder = folder.and("f.csv", "a,b,c\nz,q,3\nx,p,1\nx,p,1\n");
    assert_eq!(folder.run(RUN).json("summary.json")["clusters"], 3);
    let folder = folder.and("f.csv", "a,b,c,d\nx,p,1,new\nx,p,1,new\n");
    assert_eq!(folder.run(RUN).json("summary.json")["clusters"], 2);
    assert_has(&folder.text("summary.json"), &["go by row numbers"]);
}

#[test]
fn a_decision_that_was_obeyed_and_withdrawn_is_asked_about_again() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    server.answer("same&left=3&right=4");
    folder.run(RUN);
    server.answer("withdraw&left=3&right=4");
    assert_has(&Server::start(&folder, &[]).page(), &["3 to go"]);
}
