//! Choosing a query's entry on the review page, and learning from such answers.

use super::*;
use crate::review::Server;

// On the page, the four queries are the rows 0 to 3, and the entries a to e are the rows 4 to 8.

fn reviewing(folder: &Folder, command: &str) -> Server {
    Server::of(&[folder.run(command).path("out").to_str().unwrap()])
}

#[test]
fn a_runner_up_can_be_picked_and_a_second_same_replaces_the_first() {
    let folder = payments();
    let server = reviewing(&folder, MATCH);
    assert_has(&server.page(), &["?left=1&amp;right=6", "./query?row=1"]);
    server.answer("same&left=1&right=6");
    assert_has(&server.page(), &["1 of 1 decided"]);
    assert_has(&server.get("/?left=1&right=5"), &["in place of Brook Dental Care"]);
    server.answer("same&left=1&right=5");
    assert_has(&server.page(), &["1 of 1 decided"]);
    assert_eq!(folder.text("decisions.csv").lines().count(), 2);
    server.answer("undo");
    assert_eq!(answers(folder.run(MATCH)), "a c none a");
}

#[test]
fn of_two_entries_in_a_file_of_decisions_the_later_holds_with_a_warning() {
    let folder = payments().and("d.csv", "id_l,id_r,label\n2,c,same\n2,b,same\n");
    assert_eq!(answers(folder.run(&format!("{MATCH} --decisions d.csv"))), "a b none a");
    let warnings = folder.json("summary.json")["warnings"].to_string();
    assert_has(&warnings, &["more than one entry: 1, such as paid:2"]);
}

#[test]
fn a_query_without_an_entry_can_be_opened_and_the_register_searched() {
    let folder = payments();
    let server = reviewing(&folder, MATCH);
    assert_has(&server.get("/queries"), &["Without an entry: 2", "Quill and Marsh"]);
    assert_has(&server.get("/queries?q=alder"), &["Found: 2", "Alderney Valves Ltd"]);
    for search in ["kest+mar", "Kestrell+Marine+Enginering", "e"] {
        let page = server.get(&format!("/query?row=2&q={search}"));
        let first = page.split("<tr>").nth(1).unwrap();
        assert_has(first, &["Kestrel Marine Engineering Ltd", "PL1 3DE", "value=\"8\""]);
    }
    server.answer("same&left=2&right=8");
    assert_has(&server.get("/query?row=2"), &["decided to be the same"]);
    assert_eq!(answers(folder.run(MATCH)), "a review e a");
}

#[test]
fn one_answer_settles_its_kind_on_the_page_in_the_next_run_and_through_the_model() {
    let register = others(|name| name);
    let firms = Vec::from_iter(register.lines().map(|line| line.split_once(',').unwrap()));
    let named = |(number, (_, name)): (usize, &(&str, &str))| match number {
        0..2 => format!("q{number},Friends of {name}\n"),
        _ => format!("q{number},{name}\n"),
    };
    let queries = String::from_iter(firms.iter().take(30).enumerate().map(named));
    let folder = Folder::with("q.csv", format!("id,name\n{queries}"))
        .and("r.csv", format!("id,name\n{register}"));
    let server = reviewing(&folder, "match q.csv r.csv");
    let was_matched = answers(&folder).starts_with("x0 x1 x2");
    let (answer, expected) =
        if was_matched { ("different", "none none x2") } else { ("same", "x0 x1 x2") };

    server.answer(&format!("{answer}&left=0&right=30"));
    assert_has(&server.page(), &["Beyond their own queries"]);
    assert_has(&answers(folder.run("match q.csv r.csv")), &[expected]);
    assert_has(&folder.prints("explain out q1 x1"), &["differ by these words"]);
    std::fs::remove_file(folder.path("out/decisions.csv")).unwrap();
    std::fs::copy(folder.path("out/model.json"), folder.path("m.json")).unwrap();
    assert_has(&answers(folder.run("match q.csv r.csv --model m.json")), &[expected]);
}
