//! What decisions teach the model.

use super::*;

/// Sixty pairs that share `a` alone, with the probability 0.3, and sixty that share `b` too.
fn decide(answer: impl Fn(usize) -> Option<bool>) -> Folder {
    let row = |at: usize| {
        format!("{at},{}{},{}\n", word(at / 2), word(at / 70), if at < 120 { at } else { at / 2 })
    };
    let line = |pair: usize| Some(format!("{},{},{}\n", 2 * pair, 2 * pair + 1, answer(pair)?));
    let folder = Folder::with("f.csv", format!("id,a,b\n{}", String::from_iter((0..240).map(row))))
        .and("c.toml", PINNED)
        .and(
            "out/decisions.csv",
            format!("id_l,id_r,label\n{}", String::from_iter((0..120).filter_map(line))),
        );
    folder.run(RUN);
    folder
}

#[test]
fn answers_carry_over_to_pairs_with_the_same_levels() {
    let folder = decide(|pair| (pair < 40).then_some(pair >= 6));
    assert_has(&folder.prints("explain out 118 119"), &["Both are in cluster"]);
    assert_has(&folder.text("model.json"), &["\"correction\""]);

    std::fs::rename(folder.path("out"), folder.path("taught")).unwrap();
    // All 120 pairs merge, except perhaps the six that were answered as different.
    let next = clusters(folder.run("dedupe f.csv --model taught/model.json"));
    assert!((120..=126).contains(&next), "{next}");
}

#[test]
fn answers_that_are_all_alike_move_no_other_pair() {
    for (pairs, is_same) in [(0..40, true), (60..100, false)] {
        let folder = decide(|pair| pairs.contains(&pair).then_some(is_same));
        assert_has(&folder.prints("explain out 118 119"), &["probability 0.300"]);
        assert_has(&folder.prints("explain out 238 239"), &["probability 0.900"]);
    }
}

/// Twelve museums, each with a second record whose name has `addition` in it, among other firms.
pub fn museums(addition: &str, first: usize) -> String {
    let name = |at: usize| format!("{}{} Museum", word(at), word(at / 35 + 3 * at));
    let pair = |at: usize| {
        let place = format!("{at} {} Road,LS{} {}AB", word(at + 9), at % 20 + 1, at % 9);
        let longer = addition.replace("{}", &name(at));
        format!("{},{},{place}\n{},{longer},{place}\n", 2 * at, name(at), 2 * at + 1)
    };
    let other = |at: usize| {
        format!(
            "{},{}{} Foods Ltd,{at} Mill Lane,HU{} 1AA\n",
            1000 + at,
            word(at),
            word(at / 35),
            at % 40
        )
    };
    let rows = (first..first + 12).map(pair).chain((0..80).map(other));
    format!("id,name,street,postcode\n{}", String::from_iter(rows))
}

fn clusters(folder: &Folder) -> u64 {
    folder.json("summary.json")["clusters"].as_u64().unwrap()
}

#[test]
fn one_answer_settles_its_whole_kind_either_way_and_for_next_month() {
    for (addition, label, before, after) in
        [("Friends of {}", "same", 104, 92), ("{} Services", "different", 92, 104)]
    {
        let folder =
            Folder::with("f.csv", museums(addition, 0)).and("next.csv", museums(addition, 12));
        assert_eq!(clusters(folder.run("dedupe f.csv")), before, "{addition}");
        let folder = folder.and("out/decisions.csv", format!("id_l,id_r,label\n0,1,{label}\n"));
        assert_eq!(clusters(folder.run("dedupe f.csv")), after, "{addition}");
        assert_has(&folder.prints("explain out 4 5"), &["on pairs that differ by these words"]);
        let model = folder.json("model.json");
        assert_eq!(model["format_version"], 2);
        assert!(!model["correction"].to_string().contains("friends"));

        std::fs::rename(folder.path("out"), folder.path("taught")).unwrap();
        assert_eq!(clusters(folder.run("dedupe next.csv --model taught/model.json")), after);
    }
}

#[test]
fn the_page_learns_as_it_goes_and_says_what_changed() {
    let folder = Folder::with("f.csv", museums("{} Services", 0));
    let server = Server::start(folder.run("dedupe f.csv"), &[]);
    assert!(!server.page().contains("Beyond their own pairs"));
    server.answer("different&left=0&right=1");
    assert_has(&server.page(), &["the new answers make 0 further merges and undo 11"]);
}

#[test]
fn the_queue_after_an_import_is_that_of_the_next_run() {
    let folder = Folder::with("r.jsonl", registry());
    folder.run("dedupe r.jsonl").prints("review out --export first.csv --count 12");
    let truth = registry_truth();
    let asked = std::fs::read_to_string(folder.path("first.csv")).unwrap();
    let answer = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        format!("{},{},{}\n", cells[1], cells[3], truth[cells[1]] == truth[cells[3]])
    };
    let answers = String::from_iter(asked.lines().skip(1).map(answer));
    let folder = folder.and("out/decisions.csv", format!("id_l,id_r,label\n{answers}"));
    folder.prints("review out --export foreseen.csv");
    folder.run("dedupe r.jsonl").prints("review out --export next.csv");
    assert_eq!(folder.json("model.json")["correction"]["answers"], 12);
    let [foreseen, next] = ["foreseen.csv", "next.csv"]
        .map(|name| std::fs::read_to_string(folder.path(name)).unwrap());
    assert_eq!(foreseen, next);
}
