//! Values that unrelated organisations share, and addresses that were typed into names.

use crate::harness::*;

fn groups(csv: &str) -> String {
    Folder::with("f.csv", csv).run("dedupe f.csv").groups_in_order()
}

const PUBS: &str = "\
id,Licensee,Trading As,Town
1,Gorsemoor Holdings Ltd,Railway Hotel,Wendara
2,Quon Enterprises Ltd,Noodle Barrow,Dunmarra
3,Marrabee Leisure Ltd,The Drovers Rest,Kerrang
4,The Drovers Rest,,Kerrang
";

#[test]
fn a_trading_name_joins_its_bearer_but_not_two_licensees() {
    let later = "5,Pallister Investments Ltd,Railway Hotel,Corrabin\n";
    assert_eq!(groups(&format!("{PUBS}{later}")), "1 | 2 | 3 4 | 5");

    let folder = Folder::with("f.csv", PUBS);
    folder.run("sync f.csv --store s.db");
    let folder = folder.and("f.csv", format!("{PUBS}{later}"));
    assert_eq!(folder.run("sync f.csv --store s.db").groups_in_order(), "1 | 2 | 3 4 | 5");

    let header = PUBS.lines().next().unwrap();
    let folder = Folder::with("r.csv", PUBS).and("q.csv", format!("{header}\n{later}"));
    assert_eq!(folder.run("match q.csv r.csv").json("summary.json")["matched"], 0);
}

#[test]
fn tenants_of_one_web_host_stay_apart() {
    let csv = "\
name,town,website
Tarnside Bakery,Kendal,https://tarnsidebakery.hosted.example.org
Tarnside Barbers,Kendal,https://tarnsidebarbers.hosted.example.org
Wexby Parish Council,Wexby,www.parishpages.org.uk/wexby
Oxlade Parish Council,Oxlade,www.parishpages.org.uk/oxlade
Ravensike Plant Hire Ltd,Luton,ravensike.co.uk/about
Ravensike Hire,Luton,www.ravensike.co.uk/contact
";
    assert_eq!(groups(csv), "1 | 2 | 3 | 4 | 5 6");
}

#[test]
fn an_address_in_a_name_neither_parts_one_firm_nor_joins_two() {
    let csv = r#"name,postcode
"Pellow Capital, 6th Floor",W1J 6TL
"Pellow Capital Limited, Time House",W1J 6TL
"Quenby Research Ltd, Lakeside Works",ST14 5JP
"Quenby Research, Rocester",ST14 5JP
"Orrell Haulage Ltd, Lakeside Works",ST14 5JP
"#;
    assert_eq!(groups(csv), "1 2 | 3 4 | 5");
}

#[test]
fn addresses_in_the_names_are_compared_as_the_place() {
    let row = |at: usize| {
        let (chain, shop) = (word(at / 6), at / 3);
        format!("\"{chain} Stores, {} {} Road, LS{shop} 5DD\"", shop + 1, word(shop))
    };
    let folder = Folder::with("f.csv", table("name", row));
    let entities = |level| {
        folder.run(&format!("dedupe f.csv --level {level}")).json("summary.json")["clusters"]
            .clone()
    };
    assert_eq!([entities("site"), entities("organisation")], [30, 15]);
}
