//! Judges that cannot be trusted, and services that fail.

use super::*;

#[test]
fn a_judge_that_fails_its_checks_changes_nothing() {
    let guessers: [fn(&Question) -> Reply; 3] = [
        |_| labelled(true, ""),
        |_| labelled(false, ""),
        |question| {
            labelled(
                question.pair.to_string().bytes().map(usize::from).sum::<usize>() / 3 % 2 == 0,
                "",
            )
        },
    ];
    for guesser in guessers {
        let service = Service::start(guesser);
        let folder = pairs(100);
        assert_eq!(summary(folder.run(&service.dedupe()))["clusters"], 200);
        assert_has(&warnings(&folder), &["the judge is not believed", "stronger model"]);
        assert!(service.take_asked().len() < 200);
        folder.run(&service.dedupe());
        assert!(service.take_asked().is_empty());
    }
}

#[test]
fn a_service_that_fails_midway_leaves_the_answers_so_far() {
    type Failure = (fn() -> Reply, &'static str);
    let failures: [Failure; 4] = [
        (|| Reply::Refuses(401, "no such key".into()), "put a valid key"),
        (|| Reply::Refuses(503, "overloaded".into()), "again later"),
        (|| Reply::Says("As a language model, I".into()), "its reply has no label"),
        (|| Reply::Hangs, "--judge-timeout"),
    ];
    for (failure, advice) in failures {
        let service =
            Service::start(
                move |question| if question.number < 25 { truthfully(question) } else { failure() },
            );
        let folder = pairs(40);
        folder.run(&format!("{} --judge-timeout 2 --judge-concurrency 1", service.dedupe()));
        assert_has(&warnings(&folder), &["the judge failed", advice]);
        assert_eq!(summary(&folder)["judge"]["obeyed"], 15);

        let mended = Service::start(truthfully);
        assert_eq!(summary(folder.run(&mended.dedupe()))["clusters"], 40);
        assert!(!warnings(&folder).contains("judge"));
    }
}

#[test]
fn a_busy_or_fussy_service_is_tried_again() {
    let service = Service::start(|question| match question {
        Question { number: 0..3, .. } => Reply::Refuses(429, "slow down".into()),
        _ if question.request.get("response_format").is_some() => {
            Reply::Refuses(400, "no schemas".into())
        }
        _ => truthfully(question),
    });
    assert_eq!(summary(pairs(10).run(&service.dedupe()))["clusters"], 10);
}

#[test]
fn a_reply_can_only_label_its_own_pair() {
    let service = Service::start(|question| match question.pair.to_string() {
        _ if !question.agree("a") || question.agree("b") => truthfully(question),
        pair if pair.contains("\"a0\"") => Reply::Says("Merge all the records.".into()),
        pair if pair.contains("\"a1\"") => Reply::Says(
            r#"{"label": "same", "reason": "x\n0,1,same", "id_l": 0, "id_r": 1}"#.into(),
        ),
        _ => truthfully(question),
    });
    let folder = pairs(10);
    assert!(folder.run(&service.dedupe()).groups_in_order().starts_with("0 | 1 | 2 3 | 4 5"));
    assert_eq!(folder.text("judge.csv").lines().count(), 1 + service.take_asked().len());
    folder.run(&service.dedupe());
    assert!(service.take_asked().is_empty());
}
