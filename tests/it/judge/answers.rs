//! What is sent, and what the answers do.

use super::*;
use crate::review::Server as ReviewPage;

#[test]
fn only_compared_columns_are_sent_and_the_key_is_never_written() {
    let service = Service::start(|question| labelled(question.agree("a"), "my key is sk-sesame"));
    let folder = pairs(10);
    let mut command = folder.command(&service.on("dedupe f.csv -c c.toml -q -o out"));
    let done = command.env("ONEFOLD_JUDGE_KEY", "sk-sesame").assert().success();
    let said = String::from_utf8_lossy(&done.get_output().stderr).into_owned();
    assert!(said.starts_with("Sending up to 200 pairs of records to mock at http"), "{said}");
    assert_has(&said, &[r#"only these columns: "a", "b""#]);

    let asked = service.take_asked();
    assert_eq!(asked.len(), 20);
    for Question { request, pair, authorization, .. } in asked {
        assert_eq!(Vec::from_iter(pair["left"].as_object().unwrap().keys()), ["a", "b"]);
        assert!(!request.to_string().contains("private") && request["model"] == "mock");
        assert_eq!(authorization.unwrap(), "Bearer sk-sesame");
    }
    for name in ["judge.csv", "summary.json", "report.html", ".onefold/judged.json"] {
        assert!(!folder.text(name).contains("sesame"), "{name}");
    }
    for name in ["config.toml", "model.json", ".onefold/run.json"] {
        assert!(!folder.text(name).contains(&service.url), "{name}");
    }
}

#[test]
fn answers_are_kept_and_never_asked_twice() {
    let service = Service::start(truthfully);
    let folder = pairs(40);
    let few = format!("{} --questions 30", service.dedupe());
    let first = folder.run(&few).groups();
    let asked = service.take_asked();
    assert_eq!((asked.len(), &summary(&folder)["judge"]["obeyed"]), (30, &json!(19)));
    assert_has(&folder.text("judge.csv"), &[",same,\"'=I <b>read</b>", ",model-labelled: mock,"]);

    for command in [&few, "dedupe f.csv -c c.toml"] {
        assert_eq!(folder.run(command).groups(), first);
        assert!(service.take_asked().is_empty());
    }
    assert_eq!(summary(folder.run(&service.dedupe()))["clusters"], 40);
    assert!(
        service.take_asked().iter().all(|later| asked.iter().all(|old| old.pair != later.pair))
    );
    folder.run(&service.dedupe());
    assert!(service.take_asked().is_empty());
}

#[test]
fn an_answer_lapses_when_a_record_changes() {
    let folder = pairs(10);
    folder.run(&Service::start(truthfully).dedupe());
    let records = std::fs::read_to_string(folder.path("f.csv")).unwrap();
    let folder = folder.and("f.csv", records.replace("b0,", "other,"));
    assert!(folder.run("dedupe f.csv -c c.toml").groups_in_order().starts_with("0 | 1 | 2 3"));
}

#[test]
fn a_person_overrules_the_judge_even_through_a_chain() {
    let service = Service::start(truthfully);
    let folder = pairs(10);
    folder.run(&service.dedupe());
    let decisions = "id_l,id_r,label\n0,1,different\n2,4,same\n3,4,different\n";
    let folder = folder.and("out/decisions.csv", decisions);
    assert!(folder.run(&service.dedupe()).groups_in_order().starts_with("0 | 1 | 2 4 5 | 3 | 6 7"));
    assert!(!warnings(&folder).contains("decided"));
}

#[test]
fn a_rule_and_a_differing_identifier_overrule_the_judge() {
    let service = Service::start(truthfully);
    let identifier = "]\n[cluster]\nidentifiers_separate = true";
    let config = CONFIG.trim_end().trim_end_matches(']').to_owned()
        + "{ columns = ['number'], preset = 'identifier' }"
        + identifier;
    let rows = (0..20).map(|id| format!("{id},a{},b{id},,x\n", id / 2));
    let records = format!("id,a,b,number,land\n{}", String::from_iter(rows))
        .replace("b0,,x", "b0,,y")
        .replace("b2,,", "b2,48151623,")
        + "20,a10,b20,42424217,x\n";
    let folder = Folder::with("f.csv", records).and("c.toml", config);
    assert!(folder.run(&service.dedupe()).groups_in_order().starts_with("0 1 | 2 3 | 4 5"));

    let folder = folder.and("out/decisions.csv", "id_l,id_r,label\n3,20,same\n");
    folder.run("dedupe f.csv -c c.toml --never-across land");
    assert!(folder.groups_in_order().starts_with("0 | 1 | 2 | 3 20 | 4 5"));
}

#[test]
fn a_judge_never_breaks_a_one_to_one_link() {
    let side = |letter: &str, copies: usize| {
        let row = |id: usize| format!("{id},a{},{letter}{id}\n", id / copies);
        format!("id,a,b\n{}", String::from_iter((0..10 * copies).map(row)))
    };
    let folder =
        Folder::with("l.csv", side("l", 1)).and("r.csv", side("r", 2)).and("c.toml", CONFIG);
    folder.run(&Service::start(truthfully).on("link l.csv r.csv -c c.toml --one-to-one"));
    let summary = summary(&folder);
    assert_eq!([&summary["clusters"], &summary["largest_cluster"]], [20, 2]);
}

#[test]
fn the_review_page_lists_answers_to_confirm_or_change() {
    let folder = pairs(10);
    folder.run(&Service::start(truthfully).dedupe());
    let page = ReviewPage::of(&[folder.path("out").to_str().unwrap()]);
    let listed = || page.get("/decisions");
    assert_has(&listed(), &["model-labelled: mock", "=I &#60;b&#62;read", "0 to go"]);
    assert_eq!(listed().matches(">Confirm<").count(), 10);

    for answer in ["same&left=0&right=1", "different&left=2&right=3"] {
        let turn = listed().split("name=\"turn\" value=\"").nth(1).unwrap().to_owned();
        let form = format!("turn={}&answer={answer}", turn.split('"').next().unwrap());
        assert_has(&page.post(&form), &["303"]);
    }
    assert_eq!(listed().matches(">Confirm<").count(), 8);
    assert!(
        folder.run("dedupe f.csv -c c.toml").groups_in_order().starts_with("0 1 | 2 | 3 | 4 5")
    );
}

#[test]
fn options_that_cannot_work_are_refused_before_anything_is_sent() {
    let service = Service::start(truthfully);
    let folder = pairs(10).and("mine.csv", "my,own\n1,2\n");
    let with_login = service.dedupe().replace("://", "://me:secret@");
    folder.refuses(&with_login, &["ONEFOLD_JUDGE_KEY"]);
    folder.refuses("dedupe f.csv --judge nowhere --judge-model m", &["http://"]);
    folder.refuses("dedupe f.csv --questions 5", &["--judge"]);
    for (flags, part) in [
        ("--judge-concurrency 0", "from 1 to 25"),
        ("--judge-timeout 0", "timeout"),
        ("--judge-answers mine.csv", "not a file of a judge's answers"),
    ] {
        folder.refuses(&format!("{} {flags}", service.dedupe()), &[part]);
    }
    folder.refuses(&service.on("sync f.csv --store s.db --dry-run"), &["--dry-run"]);
    assert!(service.take_asked().is_empty());
}

#[test]
fn an_explanation_says_that_a_merge_is_model_labelled() {
    let service = Service::start(truthfully);
    let folder = pairs(4);
    let explained = folder.run(&service.dedupe()).prints("explain out 0 1");
    assert_has(&explained, &["0 and 1, the same to the judge (model-labelled)"]);
}
