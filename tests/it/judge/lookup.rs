//! A judge of a match's doubtful queries.

use super::*;

#[test]
fn a_judge_chooses_between_entries_that_tie() {
    let entry = |id: usize| format!("{id},{} Works {}\n", word(id / 2), ["Limited", "Ltd"][id % 2]);
    let query = |id: usize| format!("{id},{} Works,private\n", word(id));
    let register = String::from_iter((0..40).map(entry));
    let folder = Folder::with("r.csv", format!("id,name\n{register}"))
        .and("q.csv", format!("id,name,note\n{}", String::from_iter((0..20).map(query))));
    assert_eq!(summary(folder.run("match q.csv r.csv"))["review_queue"], 20);

    let service = Service::start(|question| {
        let [left, right] =
            ["left", "right"].map(|side| question.pair[side]["name"].as_str().unwrap());
        labelled(left == right || right == format!("{left} Ltd"), "")
    });
    let matched = |command: &str| texts(&folder.run(command).table("matches"), "match_id");
    let expected = Vec::from_iter((0..20).map(|query| (2 * query + 1).to_string()));
    assert_eq!(matched(&service.on("match q.csv r.csv")), expected);
    assert!(
        service.take_asked().iter().all(|question| !question.pair.to_string().contains("private"))
    );
    assert_eq!(matched(&service.on("match q.csv r.csv")), expected);
    assert!(service.take_asked().is_empty());

    assert_has(&folder.prints("explain out 0 1"), &["because a judge (model-labelled) says so"]);

    let decision = "source_l,id_l,source_r,id_r,label\nq,0,r,0,same\n";
    std::fs::write(folder.path("out/decisions.csv"), decision).unwrap();
    assert_eq!(matched("match q.csv r.csv")[..2], ["0", "3"]);
}
