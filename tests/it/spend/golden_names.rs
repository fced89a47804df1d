//! The name that an entity gets when its column has no rule.

use super::*;

const NAMES: [&str; 5] = [
    "ORR VALVES LTD",
    "Orr Valves (Hull Branch)",
    "ORR VALVES LTD",
    "Orr Valves Limited",
    "Orr Valves Lim",
];

fn firms(order: impl Iterator<Item = usize>) -> Folder {
    let lines = order.map(|at| format!("{at},{},LS11 5DD,0113 496 0101\n", NAMES[at]));
    Folder::with("f.csv", format!("id,name,postcode,phone\n{}", String::from_iter(lines)))
}

fn golden(folder: &Folder) -> Vec<String> {
    texts(&folder.table("deduplicated"), "name")
}

#[test]
fn the_best_name_is_chosen_in_any_order_and_in_a_store() {
    for folder in [firms(0..5), firms((0..5).rev())] {
        assert_eq!(golden(folder.run("dedupe f.csv --lineage")), ["Orr Valves Limited"]);
        assert_has(&rows(&folder.table("lineage")), &["name best_name f 3"]);
        assert_eq!(golden(folder.run("sync f.csv --store s.db")), ["Orr Valves Limited"]);
    }
}

#[test]
fn a_stated_rule_comes_first() {
    for (config, name) in [
        ("merge.columns.name = 'most_frequent'", "ORR VALVES LTD"),
        ("merge.default = 'longest'", "Orr Valves (Hull Branch)"),
        ("merge.keep = 'first'", "ORR VALVES LTD"),
    ] {
        assert_eq!(golden(firms(0..5).and("c.toml", config).run("dedupe f.csv -c c.toml")), [name]);
    }
}

#[test]
fn money_has_a_vote() {
    let payments =
        "key,name,amount\nx,TARN REVENUE CIS,10\nx,TARN REVENUE CIS,10\nx,TARN REVENUE,9000\n";
    let config = "exact = { keys = [{ content = ['key'] }], alone = true }\n\
        merge.columns.name = 'best_name'";
    let folder = Folder::with("p.csv", payments).and("c.toml", config);
    assert_eq!(golden(folder.run("dedupe p.csv -c c.toml")), ["TARN REVENUE CIS"]);
    assert_eq!(golden(folder.run("dedupe p.csv -c c.toml --weight amount")), ["TARN REVENUE"]);
}
