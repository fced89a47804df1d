//! A batch whose columns differ from the store's, and the sums of amounts.

use onefold::Store;

use super::feed::Replica;
use super::*;

/// Firms with an unmatched `iban`, of which `row` may keep or change any part.
fn firms(header: &str, count: usize, row: impl Fn(usize, String, String) -> String) -> String {
    let line = |at| row(at, firm(at), format!("pay-{}", word(at + 3))) + "\n";
    format!("{header}\n{}", String::from_iter((0..count).map(line)))
}

fn loaded(count: usize) -> Site {
    let site = Site::with(
        "1.csv",
        firms("id,name,iban", count, |at, name, iban| format!("{at},{name},{iban}")),
    );
    site.sync("1.csv");
    site
}

#[test]
fn a_column_that_a_batch_lacks_keeps_its_values() {
    let site = loaded(30).and("2.csv", firms("id,name", 30, |at, name, _| format!("{at},{name}")));
    let golden = site.golden();
    assert_eq!(site.sync("2.csv --snapshot").changes().matches("unchanged").count(), 30);
    assert_has(&site.warnings(), &["no column `iban`", "keep the values"]);
    assert_eq!(site.golden(), golden);

    let site = site.and("3.csv", "id,note\n0,on hold\n");
    assert_eq!(site.sync("3.csv").changes(), "0 changed");
    let first = "SELECT name, iban, note FROM golden WHERE id = '0'";
    assert_eq!(site.sql(first), format!("{} pay-{} on hold", firm(0), word(3)));
    assert_eq!(site.sync("3.csv").changes(), "0 unchanged");
    assert_eq!(site.sync("1.csv").changes().matches("unchanged").count(), 30);
}

#[test]
fn each_file_of_a_batch_lacks_its_own_columns() {
    let site = loaded(6)
        .and("night/a.csv", format!("id,name,iban\n0,{},new\n1,{},\n", firm(0), firm(1)))
        .and("night/b.csv", format!("id,name\n2,{0}\n2,{0}\n", firm(2)))
        .and("c.csv", format!("id,name\n3,{}\n", firm(3)));
    assert_eq!(
        site.sync("night c.csv").changes(),
        "0 changed, 1 changed, 2 unchanged, 3 unchanged"
    );
    assert_eq!(site.sql("SELECT id FROM golden WHERE iban IS NULL"), "1");
}

#[test]
fn a_null_object_empties_its_members() {
    let site = Site::with("1.jsonl", r#"{"id":1,"name":"Orr Ltd","bank":{"iban":"X"}}"#)
        .and("2.jsonl", r#"{"id":1,"name":"Orr Ltd"}"#)
        .and("3.jsonl", r#"{"id":1,"name":"Orr Ltd","bank":null}"#);
    assert_eq!(site.sync("1.jsonl").sync("2.jsonl").sql("SELECT bank_iban FROM golden"), "X");
    assert_eq!(site.sync("3.jsonl").sql("SELECT bank_iban FROM golden"), "null");
}

#[test]
fn an_emptied_or_renamed_column_stops_a_store_of_any_size() {
    for count in [8, 90] {
        let site = loaded(count)
            .and("empty.csv", firms("id,name,iban", count, |at, name, _| format!("{at},{name},")))
            .and(
                "nameless.csv",
                firms("id,name,iban", count, |at, _, iban| format!("{at},,{iban}")),
            )
            .and(
                "renamed.csv",
                firms("id,title,iban", count, |at, name, iban| format!("{at},{name},{iban}")),
            )
            .and("new.csv", "id,title,iban\n500,Avocet Ltd,x\n");
        site.sync_fails("empty.csv", &[&format!("`iban` is empty in {count} records")]);
        site.sync_fails("empty.csv --retrain", &["`iban` is empty"]);
        site.sync_fails("nameless.csv", &["`name` is empty"]);
        site.sync_fails("renamed.csv", &["no column `name`", "has its values in `title`"]);
        site.sync_fails(
            "new.csv",
            &["1 new record", "would have no name", "[input.rename.default]"],
        );
        site.sync("empty.csv --force");
        assert_eq!(site.sql("SELECT count(iban) FROM golden"), "0");
    }
}

#[test]
fn a_few_cleared_values_and_a_balance_of_zero_pass() {
    let night = |cleared: usize, balance: &'static str| {
        firms("id,name,iban,balance", 20, move |at, name, iban| {
            format!("{at},{name},{},{balance}", if at < cleared { "" } else { &iban })
        })
    };
    let site = Site::with("1.csv", night(0, "12.50")).and("2.csv", night(3, "0"));
    assert_eq!(site.sync("1.csv").sync("2.csv").sql("SELECT count(iban) FROM golden"), "17");
}

#[test]
fn a_later_sync_keeps_the_total_of_a_column_of_amounts() {
    let site = Site::with(
        "1.csv",
        "id,name,Q1 2026,Q2 2026\n1,Orr Valves Ltd,1200.50,\n2,Brook Dental,300.00,\n",
    )
    .and("2.csv", "id,name,Q1 2026,Q2 2026\n3,ORR VALVES LTD,100.25,40.00\n")
    .and("3.csv", "id,name,town,Q3 2026\n4,Brook Dental,Hull,7.50\n");
    let mut replica = Replica::default();
    let total = |column: &str| {
        let sum = site.sql(&format!("SELECT sum(CAST(\"{column}_sum\" AS real)) FROM golden"));
        sum.parse::<f64>().unwrap()
    };
    replica.catch_up(site.sync("1.csv"));
    assert_eq!(total("Q1 2026"), 1500.5);
    replica.catch_up(site.sync("2.csv"));
    assert_eq!([total("Q1 2026"), total("Q2 2026")], [1600.75, 40.0]);
    site.sync("3.csv");
    assert_eq!([total("Q1 2026"), total("Q3 2026")], [1600.75, 7.5]);

    let golden = site.table("deduplicated");
    assert_eq!(
        names(&golden)[4..],
        ["Q1 2026", "Q2 2026", "Q1 2026_sum", "Q2 2026_sum", "town", "Q3 2026", "Q3 2026_sum"]
    );
    assert_eq!(Replica::default().catch_up(&site).golden(), rows(&golden));
    // A row that is older than a column has the same values in those that it had.
    let feed = Store::at(&site.store).feed(0).unwrap();
    assert_eq!(texts(&feed, "Q1 2026_sum")[0], "1200.5");

    site.prints(&site.on("undo"));
    assert_eq!(site.sql("SELECT * FROM golden WHERE id = '2'").split(' ').count(), 9);
}
