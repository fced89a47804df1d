//! A judge of a sync.

use super::*;
use crate::review::Server as ReviewPage;
use crate::store::Site;

const JUDGED: &str = "SELECT count(*) FROM decisions WHERE maker = 'model-labelled: mock'";

#[test]
fn a_store_keeps_answers_until_a_person_or_a_change_overrules_them() {
    let service = Service::start(truthfully);
    let site = Site::of(pairs(10));
    site.sync(&service.on("f.csv -c c.toml"));
    assert_eq!(summary(&site)["clusters"], 10);
    assert_eq!([site.sql(JUDGED), site.sql("SELECT count(*) FROM onefold_runs")], ["10", "1"]);
    assert!(!service.take_asked().is_empty() && !site.path("out/judge.csv").exists());
    assert_eq!(summary(site.sync(&service.on("f.csv")))["clusters"], 10);

    let page = ReviewPage::of(&["--store", &site.store]);
    assert_has(
        &page.get("/decisions"),
        &["model-labelled: mock", "=I &#60;b&#62;read", ">Confirm<"],
    );
    drop(page);

    let site = site
        .and("night.csv", "id,a,b,note\n0,a0,other,x\n20,new,b20,x\n21,new,b21,x\n")
        .and("d.csv", "id_l,id_r,label,decided_at\n2,3,different,2020-01-01\n");
    let groups = site.sync("night.csv --decisions d.csv --force").groups_in_order();
    // The new pair is joined without a question, because the store has learned from the answers.
    assert!(groups.starts_with("0 | 1 | 2 | 3 | 4 5") && groups.ends_with("20 21"), "{groups}");
    assert!(service.take_asked().is_empty());

    let groups = site.sync(service.on("--force").trim()).groups_in_order();
    assert!(groups.starts_with("0 1 | 2 | 3 | 4 5") && groups.ends_with("20 21"), "{groups}");
}

#[test]
fn an_erased_record_takes_the_reasons_about_it_along() {
    let service =
        Service::start(|question| labelled(question.agree("a"), &question.pair.to_string()));
    let site = Site::of(pairs(10));
    site.sync(&service.on("f.csv -c c.toml"));
    let mentions =
        "SELECT count(*) FROM onefold_answers WHERE reason LIKE '%b7\"%' OR '7' IN (id_l, id_r)";
    assert_ne!(site.sql(mentions), "0");
    site.prints(&site.on("erase 7"));
    assert_eq!([site.sql(mentions), site.sql(JUDGED)], ["0", "9"]);
    assert_eq!(summary(site.sync(service.on("--force").trim()))["judge"]["obeyed"], 9);
}
