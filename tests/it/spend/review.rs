//! The queue, the audit and the report of a run that has a weight.

use onefold::polars::prelude::Column;
use onefold::{Audit, Input, Job, Outcome};

use super::*;

fn weighted(folder: &Folder) -> Outcome {
    Job::dedupe([Input::path(folder.path("payments"))]).set("merge.weight", "Amount").run().unwrap()
}

#[test]
fn the_queue_starts_with_the_pair_that_would_move_most() {
    let records = "id,a,b,paid\n1,x,p,5\n2,x,q,5\n3,y,p,-900\n4,y,q,7000\n5,z,p,800\n6,z,p,100\n";
    let folder = Folder::with("f.csv", records).and("c.toml", PINNED);
    for (run, review) in [("dedupe f.csv", "out"), ("sync f.csv --store s.db", "--store s.db")] {
        folder.run(&format!("{run} -c c.toml --weight paid"));
        folder.prints(&format!("review {review} --export out/queue.csv"));
        let queue = folder.text("queue.csv");
        let lines = Vec::from_iter(queue.lines());
        assert_has(lines[0], &["records_r,worth_at_stake,worth_l,worth_r"]);
        assert_has(lines[1], &[",900.0,-900.0,7000.0,y,y"]);
        assert_has(lines.last().unwrap(), &[",5.0,5.0,5.0,x,x"]);
        std::fs::remove_file(folder.path("out/queue.csv")).unwrap();
    }
}

#[test]
fn a_doubtful_merge_stakes_all_that_hangs_on_it() {
    let records = "id,a,b,paid\n1,x,p,800\n2,x,p,100\n3,y,p,5\n4,y,p,5\n";
    let folder = Folder::with("f.csv", records).and("c.toml", PINNED);
    folder.run("dedupe f.csv -c c.toml --weight paid").prints("review out --export out/queue.csv");
    assert_has(folder.text("queue.csv").lines().nth(1).unwrap(), &[",100.0,900.0,900.0,x,x"]);
}

#[test]
fn valuable_entities_that_were_never_compared_are_asked_about() {
    let folder = guide_payments();
    let outcome = weighted(&folder);
    let queue = outcome.review_queue().unwrap();
    assert_eq!(queue.height(), outcome.summary().review_queue);
    assert_has(&rows(&queue.head(Some(1))), &["Wexmoor Revenue and Customs Office", "WRCO"]);

    let plain = Job::dedupe([Input::path(folder.path("payments"))]).run().unwrap();
    assert!(!rows(&plain.review_queue().unwrap()).contains("WRCO"));
}

#[test]
fn the_report_lists_the_largest_with_their_names_and_near_misses() {
    let folder = guide_payments();
    let section = |flags: &str| {
        let report =
            folder.run(&format!("dedupe payments --weight Amount{flags}")).text("report.html");
        report
            .split("id=\"largest\"")
            .nth(1)
            .unwrap()
            .split("</section>")
            .next()
            .unwrap()
            .to_owned()
    };
    let shown = section("");
    assert_eq!(shown.matches("<tr>").count(), 51);
    let first = shown.split("<tr>").nth(2).unwrap();
    assert_has(first, &["Wexmoor Revenue and Customs Office", "522,742.35", "WRCO", "201,161.53"]);
    assert_has(&shown, &["OAKFORD KAUR CARE"]);

    let hidden = section(" --hide-values");
    assert_has(&hidden, &["12.4%", "Cluster "]);
    assert!(
        ["Wexmoor", "WRCO", "OAKFORD", "522,742", "4,231", "Amount"]
            .iter()
            .all(|value| !hidden.contains(value))
    );
}

#[test]
fn an_audit_draws_valuable_pairs_and_estimates_by_worth() {
    // Each cluster is one pair, and the one false merge holds half of all the money.
    let line = |at: usize| format!("{at},k{},p,{}\n", at / 2, if at < 2 { 1990 } else { 10 });
    let records = format!("id,a,b,Amount\n{}", String::from_iter((0..400).map(line)));
    let folder = Folder::with("payments", records);
    let job = Job::dedupe([Input::path(folder.path("payments"))]).set("merge.weight", "Amount");
    let outcome = job.config(onefold::Config::from_toml(PINNED).unwrap()).run().unwrap();

    let mut pairs = outcome.audit_sample(40).unwrap();
    assert!(!names(&pairs).contains(&"worth_l"));
    let labels = texts(&pairs, "worth").into_iter().map(|worth| worth != "3980.0");
    pairs.with_column(Column::new("label".into(), Vec::from_iter(labels))).unwrap();
    let estimate = outcome.estimate(&Audit::answers_in(Input::frame(pairs))).unwrap();
    let by_worth = estimate.by_worth.unwrap();
    assert!(estimate.precision > 0.99 && (by_worth.precision - 0.5).abs() < 0.05, "{estimate}");
    assert_has(&estimate.to_string(), &["By worth"]);
}
