//! Matching against a register: a file of queries, its folder, and the server.

mod countries;
mod evidence;
mod files;
mod other_names;
mod review;
mod rules;
mod serve;
mod study;
mod wallets;

pub use serve::Service;

use crate::harness::*;

const SUPPLIERS: &str = "\
id,name,postcode
a,Alderney Valves Ltd,LS11 5DD
b,Brook Dental Care,HU9 1AA
c,Brook Dental Care,TR1 2HB
d,Orr Tapley & Sons Ltd,YO1 7HH
e,Kestrel Marine Engineering Ltd,PL1 3DE
";

/// One that matches, one with two equal entries, one with none, and one more of the first entry.
const PAYEES: &str = "\
ref,payee,amount
1,ALDERNEY VALVES LIMITED,12.50
2,Brook Dental Care,99.00
3,Quill and Marsh Architects,7.25
4,Alderny Valves,310.00
";

const MATCH: &str = "match paid.csv firms.csv --id paid=ref";

fn payments() -> Folder {
    Folder::with("paid.csv", PAYEES).and("firms.csv", SUPPLIERS)
}

/// Each query's entry, or else its status.
pub fn answers(folder: &Folder) -> String {
    let matches = folder.table("matches");
    let both = texts(&matches, "match_id").into_iter().zip(texts(&matches, "status"));
    Vec::from_iter(both.map(|(id, status)| if status == "match" { id } else { status })).join(" ")
}

/// Firms that no query is, so that words have frequencies.
fn others(row: impl Fn(String) -> String) -> String {
    let trades = ["Foods", "Engineering", "Services", "College", "Holdings", "Transport", "Care"];
    let name = |at: usize| format!("{}{} {} Ltd", word(at), word(at / 35), trades[at / 3 % 7]);
    (0..400).map(|at| format!("x{at},{}\n", row(name(at)))).collect()
}

fn matched(queries: &str, register: String) -> String {
    answers(Folder::with("q.csv", queries).and("r.csv", register).run("match q.csv r.csv"))
}
