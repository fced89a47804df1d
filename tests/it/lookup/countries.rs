//! A query in a country where the entry is not is no match.

use super::*;

const REGISTER: &str = "\
id,name,city,country
vet,Central Veterinary Laboratory,Askeland,Norway
optics,Institute of Applied Optics,Tolvern,United Kingdom
state,Dorrance State University,Dorrance,United States
trade,Japan Trade Council,Sorlac,France
mill,Ravenal Paper Mill,Lebanon,United States
";

fn affiliations(lines: &[&str]) -> Folder {
    let quoted = String::from_iter(lines.iter().map(|line| format!("\"{line}\"\n")));
    Folder::with("q.csv", format!("affiliation\n{quoted}")).and("r.csv", REGISTER)
}

#[test]
fn a_namesake_abroad_is_no_match_though_no_entry_is_in_that_country() {
    let folder = affiliations(&[
        "Central Veterinary Laboratory, Harare, Zimbabwe",
        "Central Veterinary Laboratory, Askeland, Norwegen",
        "Institute of Applied Optics, Chengdu 610041, China",
        "Institute of Applied Optics, Nairobi, KE",
        "Institute of Applied Optics, Tolvern, UK",
    ]);
    assert_eq!(answers(folder.run("match q.csv r.csv")), "none vet none none optics");
    assert_has(&folder.prints("explain out 1 vet"), &["in another country"]);
}

#[test]
fn a_town_a_region_or_a_name_that_is_spelt_as_a_country_is_not_one() {
    let folder = affiliations(&[
        "Dorrance State University, Atlanta, Georgia",
        "Dorrance State University, Peru, IN 46970",
        "Dorrance State University, New Mexico",
        "Japan Trade Council",
        "Ravenal Paper Mill, Lebanon",
    ]);
    assert_eq!(answers(folder.run("match q.csv r.csv")), "state state state trade mill");
}

#[test]
fn a_model_of_format_version_1_reads_no_countries() {
    let folder = affiliations(&["Central Veterinary Laboratory, Zimbabwe"]);
    assert_eq!(answers(folder.run("match q.csv r.csv")), "none");
    let mut model = folder.json("model.json");
    model["format_version"] = 1.into();
    let folder = folder.and("m.json", model.to_string());
    assert_eq!(answers(folder.run("match q.csv r.csv --model m.json")), "vet");
}
