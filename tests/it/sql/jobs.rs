//! One config with SQL, in each kind of job.

use onefold::{Config, Input, Job};
use serde_json::Value;

use crate::harness::*;
use crate::lookup::answers;

const CONFIG: &str = r#"
[derived]
firm = "regexp_replace(name, '^\\d+ - ', '')"
domain = "nullif(split_part(lower(contactPoint_email), '@', 2), '')"

[input]
subject = 'firm'

[infer]
comparisons = true
blocking = true
ignore = ['name', 'contactPoint_email']

[[blocking]]
rule = 'key'
sql = 'domain'

[[comparisons]]
name = 'email'
columns = ['contactPoint_email']
levels = [
    { test = 'exact' },
    { name = 'domain', sql = 'domain_l = domain_r' },
    { sql = 'levenshtein(contactPoint_email_l || details_scale_l, concat(contactPoint_email_r, details_scale_r)) <= 3' },
]
"#;

/// The registry, with a ledger's number before each name.
fn numbered() -> Vec<Value> {
    let record = |line| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record["name"] = format!("{} - {}", record["id"], record["name"].as_str().unwrap()).into();
        record
    };
    registry().lines().map(record).collect()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn halves() -> Folder {
    let records = numbered();
    Folder::with("all.jsonl", lines(&records))
        .and("a.jsonl", lines(&records[..900]))
        .and("b.jsonl", lines(&records[900..]))
        .and("c.toml", CONFIG)
}

#[test]
fn a_saved_model_and_a_new_pair_score_as_the_run_did() {
    let (folder, records) = (halves(), numbered());
    let job = Job::dedupe([Input::path(folder.path("all.jsonl"))]);
    let outcome = job.config(Config::from_toml(CONFIG).unwrap()).run().unwrap();
    let pairs = outcome.list_pairs().unwrap();
    let [left, right, weights] = ["id_l", "id_r", "match_weight"].map(|name| texts(&pairs, name));
    assert!(texts(&pairs, "gamma_email").contains(&"2".into()));
    for at in (0..pairs.height()).step_by(11) {
        let [a, b] = [&left, &right].map(|ids| &records[ids[at].parse::<usize>().unwrap() - 1]);
        let weight = outcome.score(a, b).unwrap().match_weight;
        assert!((weight - weights[at].parse::<f64>().unwrap()).abs() < 1e-4, "{a} and {b}");
    }
    outcome.model().write(folder.path("m.json")).unwrap();
    assert!(folder.run("dedupe all.jsonl --model m.json --pairs").f1(&registry_truth()) > 0.97);
    assert!(folder.table("pairs").equals_missing(&pairs));
    assert_eq!(
        folder.prints("explain out 212 831"),
        outcome.explain("212", "831").unwrap().to_string()
    );
}

#[test]
fn a_link_derives_the_columns_of_both_sources() {
    let folder = halves();
    let pairs = folder.run("link a.jsonl b.jsonl -c c.toml --pairs").table("pairs");
    assert!(texts(&pairs, "gamma_email").contains(&"2".into()));
    assert!(folder.json("summary.json")["clusters"].as_u64().unwrap() < 960);
}

#[test]
fn a_store_keeps_its_sql_across_nights() {
    let changed = CONFIG.replace("lower(", "upper(");
    let folder = halves().and("changed.toml", changed);
    folder.run("sync a.jsonl --store s.db -c c.toml");
    assert!(folder.run("sync b.jsonl --store s.db").f1(&registry_truth()) > 0.97);
    assert!(!folder.text("summary.json").contains("has no column"));
    assert!(!names(&folder.table("deduplicated")).contains(&"domain"));
    assert_has(&folder.prints("explain out 212 831"), &["firm", "email"]);
    let groups = folder.groups();
    assert_eq!(folder.run("sync b.jsonl --store s.db -c c.toml --rematch").groups(), groups);
    folder.refuses("sync b.jsonl --store s.db -c changed.toml", &["--retrain"]);
    assert_eq!(
        folder.run("sync --store s.db -c changed.toml --retrain").table("clusters").height(),
        1000
    );

    let name = numbered()[0]["name"].as_str().unwrap().replace("1 - ", "77 - ");
    let folder = folder.and("q.csv", format!("payee\n{name}\n"));
    folder.command("match q.csv --store s.db -o found").assert().success();
    let summary = std::fs::read_to_string(folder.path("found/summary.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&summary).unwrap()["matched"], 1);
}

#[test]
fn a_store_fits_sql_to_its_records_and_not_to_one_nights_batch() {
    let config = "model.prior = 0.5\nblocking = [{ rule = 'key', sql = 'g' }]\n[[comparisons]]\nname = 'c'\n\
        levels = [{ name = 'near', sql = 'abs(day_l - day_r) <= 2' }]\nm.near = 0.9\nu.near = 0.01";
    let folder = Folder::with("a.csv", "id,g,day\n1,x,2020-01-31\n2,x,2021-01-01\n")
        .and("b.csv", "id,g,day\n3,x,2020-02-01\n4,x,\n")
        .and("c.toml", format!("cluster.threshold = 0.9\n{config}"));
    folder.run("sync a.csv --store s.db -c c.toml");
    assert_eq!(folder.run("sync b.csv --store s.db").groups(), "1 3 | 2 | 4");
    assert!(!folder.text("config.toml").contains("fitted"));
}

#[test]
fn a_store_that_began_empty_still_infers_beside_what_is_listed() {
    let config =
        "infer.comparisons = true\n[[comparisons]]\nlevels = [{ sql = 'phone_l = phone_r' }]";
    let folder = Folder::with("none.csv", "id,name,postcode,phone\n")
        .and("f.csv", FIRMS)
        .and("c.toml", config);
    folder.run("sync none.csv --store s.db -c c.toml");
    assert_eq!(folder.run("sync f.csv --store s.db").groups(), "1 2 | 3 4 | 5");
    assert_has(&folder.text("config.toml"), &["organisation_name", "phone_l = phone_r"]);
}

#[test]
fn a_rule_may_read_a_derived_column() {
    let folder = Folder::with(
        "a.csv",
        "id,name,vat\n1,Orr Valves Ltd,GB 1\n2,Brook Dental Care,\n",
    )
    .and("b.csv", "id,name,vat\n3,Orr Valves Ltd,IE 7\n4,Orr Valves Ltd,gb 1\n")
    .and("q.csv", "id,name,vat\n1,Orr Valves,IE 9\n2,Orr Valves,FR 2\n")
    .and(
        "c.toml",
        "derived.land = 'left(vat, 2)'\nrules.never_across = ['land']\ninfer.ignore = ['vat']",
    );
    assert_eq!(folder.run("dedupe a.csv b.csv -c c.toml").groups(), "1 4 | 2 | 3");
    folder.run("sync a.csv --store s.db -c c.toml");
    assert_eq!(folder.run("sync b.csv --store s.db").groups(), "1 4 | 2 | 3");
    std::fs::remove_dir_all(folder.path("out")).unwrap();
    assert!(answers(folder.run("match q.csv b.csv -c c.toml")).starts_with("3 no"));
}

#[test]
fn a_derived_subject_has_aliases_and_a_golden_name() {
    for (sql, other) in
        [("substr(a, 3)", "3 Brook Dental"), ("substr(a, 3) || b", "Brook Dental Care")]
    {
        let rows = "id,a,b\n1,1 Orr Valves, Ltd\n2,2 Tapley Pumps, Ltd\n3,3 Brook Dental, Care\n";
        let folder = Folder::with("f.csv", rows)
            .and("known.csv", "name,entity\nOrr Valves,Orr Group\nTapley Pumps,Orr Group\n")
            .and("c.toml", format!("derived.firm = '{sql}'\ncomparisons = [{{ columns = ['firm'], preset = 'organisation_name' }}]"));
        let members =
            folder.run("dedupe f.csv -c c.toml --members --aliases known.csv").table("members");
        assert!(!names(&members).contains(&"firm"));
        assert_eq!(texts(&members, names(&members)[1]), ["Orr Group", "Orr Group", other]);
    }
}

#[test]
fn a_query_gets_the_registers_derived_columns_and_levels() {
    let register = "id,name,email\na,1 - Brook Dental Care,ann@brook.example\n\
        b,2 - Brook Dental Care,bob@hull-dental.example\nc,3 - Orr Valves Ltd,cy@orr.example\n";
    let queries = "id,payee,email\n1,9 - Brook Dental Care,desk@hull-dental.example\n\
        2,8 - Brook Dental Care,desk@brook.example\n3,7 - ORR VALVES,\n";
    let config = r#"
        derived.firm = "regexp_replace(name, '^\\d+ - ', '')"
        blocking = [{ rule = 'key', sql = "split_part(email, '@', 2)" }]
        comparisons = [
            { columns = ['firm'], preset = 'organisation_name' },
            { levels = [{ name = 'domain', sql = "split_part(email_l, '@', 2) = split_part(email_r, '@', 2)" }], u = { domain = 0.001 }, m = { domain = 0.9 } },
        ]"#;
    let folder = Folder::with("r.csv", register).and("q.csv", queries).and("c.toml", config);
    assert_eq!(answers(folder.run("match q.csv r.csv -c c.toml")), "b a c");
    assert_has(&folder.prints("explain out 1 b"), &["domain"]);
    let model = folder.text("model.json");
    let folder = folder.and("m.json", model);
    assert_eq!(answers(folder.run("match q.csv r.csv --model m.json")), "b a c");
}
