//! A payment through a wallet is the merchant's, or nobody's.

use super::*;

const REGISTER: &str = "\
id,name
tapwell,Tapwell Payments Ltd
moneta,Moneta Inc
books,Thrapley Books Ltd
print,Garsdale Print Ltd
cycles,Wexcombe Cycles Ltd
signs,Fennimore Signs LLP
";

fn paid(lines: &[String]) -> Folder {
    Folder::with("q.csv", format!("description\n{}\n", lines.join("\n"))).and("r.csv", REGISTER)
}

#[test]
fn a_wallet_is_learned_in_any_wording_and_keeps_its_own_fee() {
    for wording in [
        "MONETA *{}",
        "CB TAPWELL*{} 12/03",
        "Moneta Pay: Ihr Einkauf bei {}",
        "TAPWELL PAYMENTS - {}",
        "TAPWELL/{}",
        "{} VIA MONETA",
        "{} (Moneta)",
    ] {
        let merchants = ["THRAPLEY BOOKS", "GARSDALE PRINT", "DUNMERE TOYS"];
        let mut lines = Vec::from(merchants.map(|merchant| wording.replace("{}", merchant)));
        lines.extend(["MONETA INC".into(), "TAPWELL PAYMENTS LTD FEE".into()]);
        let found = answers(paid(&lines).run("match q.csv r.csv"));
        assert_eq!(found, "books print none moneta tapwell", "{wording}");
    }
}

#[test]
fn a_merchant_that_is_cut_short_shows_a_wallet_and_the_model_keeps_it() {
    let folder = paid(&["MONETA *WEXCOMBE CYC".into(), "MONETA *DUNMERE TOYS".into()]);
    assert_eq!(answers(folder.run("match q.csv r.csv")), "cycles none");
    assert_eq!(folder.json("model.json")["wallets"], serde_json::json!([{"before": "moneta *"}]));
    assert_has(&folder.prints("explain out 1 cycles"), &["paid through \"moneta *\""]);

    let model = folder.text("model.json");
    let later = paid(&["MONETA *HOLLIN FLORISTS".into()]).and("m.json", model);
    assert_eq!(answers(later.run("match q.csv r.csv --model m.json")), "none");
}

#[test]
fn a_firm_that_puts_its_own_products_after_a_star_is_no_wallet() {
    let folder = paid(&["MONETA *TRIP".into(), "MONETA *STORAGE".into()]);
    assert_eq!(folder.run("match q.csv r.csv").json("model.json").get("wallets"), None);
}
