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
    assert_eq!(
        folder.run("dedupe f.csv --model taught/model.json").json("summary.json")["clusters"],
        120
    );
}

#[test]
fn answers_that_are_all_alike_move_no_other_pair() {
    for (pairs, is_same) in [(0..40, true), (60..100, false)] {
        let folder = decide(|pair| pairs.contains(&pair).then_some(is_same));
        assert_has(&folder.prints("explain out 118 119"), &["probability 0.300"]);
        assert_has(&folder.prints("explain out 238 239"), &["probability 0.900"]);
    }
}
