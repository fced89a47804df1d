//! Names as people really write them, and what a file shows of its own words.

use crate::harness::*;

const OTHERS: &str = "\
Gannet Bakery Ltd;4 Yeast Lane;Truro
GANNET BAKERY LIMITED;4 Yeast Ln;Truro
Ibis Couriers Ltd;18 Dock Road;Perth
Brook Dental Care;7 Molar Street;Derby
Wrenfield Stationery Ltd;90 Quire Row;Bath
Osgood Scaffolding;2 Pole Yard;Ripon
";

/// Dedupes some rows, each a name, a street and a town, among a few other firms. Returns the
/// clusters of those rows.
fn clusters(rows: &[String], options: &str) -> String {
    let all = rows.iter().map(String::as_str).chain(OTHERS.lines());
    let numbered = all.zip(1..).map(|(row, id)| format!("{id};{row}\n"));
    let folder =
        Folder::with("f.csv", format!("id;company;street;town\n{}", String::from_iter(numbered)));
    let groups = folder.run(format!("dedupe f.csv {options}").trim_end()).groups();
    let is_given =
        |group: &&str| group.split(' ').next().unwrap().parse::<usize>().unwrap() <= rows.len();
    Vec::from_iter(groups.split(" | ").filter(is_given)).join(" | ")
}

fn at_one_address(names: &[&str]) -> String {
    clusters(&Vec::from_iter(names.iter().map(|name| format!("{name};12 Mint Yard;Leeds"))), "")
}

#[test]
fn what_a_reader_sees_through_does_not_part_two_names() {
    let parted = [
        ["Tarnwell Valves Ltd", "**DO NOT USE** Tarnwell Valves Ltd"],
        ["Quellmann Bau GmbH", "Quellmann Bau GmbH - NICHT VERWENDEN"],
        ["Plomberie Varlet SARL", "NE PAS UTILISER - Plomberie Varlet SARL"],
        ["Talleres Olmedran SL", "Talleres Olmedran SL (NO USAR)"],
        ["Plomberie Varlet SARL", "Plomberie Varlet SARL chez M. Orsoni"],
        ["Plomberie Varlet SARL", "Plomberie Varlet société à responsabilité limitée"],
        ["Quellmann Bau", "www.quellmann-bau.de"],
        ["VARLEYMART STORES 6140", "VARLEYMART STORES 3317"],
        ["ООО Сахарница", "ООО Caxapница"],
        ["ΝΗΣΙΩΤΙΚΗ Α.Ε.", "NHΣIΩTIKH A.E."],
        ["TSV Hellbrück e.V.", "TSV Hellbrück von 1897 e.V."],
        ["FC Pendrich 1909 e.V.", "FC Pendrich 09 e.V."],
        ["Calcio Orsano ASD", "Calcio Orsano 1921 ASD"],
        ["Quellwa AG", "QuellwaAG"],
        ["F.LLI Orsano Srl", "FLLI Orsano Srl"],
        ["City of Aurelia", "Aurelia City of"],
        ["Bureau of Marine Science", "Bureau of Marine Science (BMS)"],
        ["Bureau of Marine Science", "BMS"],
        ["Compañía Olmedran SA", "COMPA?IA OLMEDRAN SA"],
        ["Windpark Ockert Zwei GmbH", "Windpark Ockert 2 GmbH"],
        ["Varlet Transports SAS", "Varlet Transports SAS - Agence de Rouen"],
        ["鶴汐建設株式会社", "鶴汐建設株式会社東北支店"],
    ]
    .into_iter()
    .filter(|names| at_one_address(names) != "1 2");
    assert_eq!(Vec::from_iter(parted), [[""; 2]; 0]);
}

#[test]
fn sisters_and_related_bodies_stay_apart_at_one_address() {
    let merged = [
        ["Tarnwell Growth Fund A LP", "Tarnwell Growth Fund B LP"],
        ["Tarnwell Growth Fund Ltd", "Tarnwell Growth Fund B Ltd"],
        ["Olmedran Fondo E SL", "Olmedran Fondo F SL"],
        ["Ockert Wohnbau Haus C GmbH", "Ockert Wohnbau Haus D GmbH"],
        ["Ashgarth Museum", "The Friends of Ashgarth Museum"],
        ["Okeby Engineering Ltd", "Okeby Engineering Ltd Pension Scheme"],
        ["Grundschule Hellbrück", "Förderverein der Grundschule Hellbrück e.V."],
        ["Musée Varlet", "Les Amis du Musée Varlet"],
        ["Colegio Olmedran", "AMPA Colegio Olmedran"],
        ["Obras Olmedran SA", "Obras Olmedran SA y Viales Haro SL UTE"],
        ["First Tarnwell Ltd", "One Tarnwell Ltd"],
    ]
    .into_iter()
    .filter(|names| at_one_address(names) != "1 | 2");
    assert_eq!(Vec::from_iter(merged), [[""; 2]; 0]);
}

#[test]
fn a_record_with_both_names_joins_the_old_name_to_the_new() {
    for marker in ["f/k/a", "previously", "vormals", "anciennement", "antes", "(ex"] {
        let both = format!("Swiftquay Logistics Ltd {marker} Ashgarth Couriers Ltd");
        let names = ["Swiftquay Logistics Ltd", &both, "Ashgarth Couriers Ltd"];
        assert_eq!(at_one_address(&names), "1 2 3", "{marker}");
    }
}

#[test]
fn a_name_without_a_number_does_not_unite_two_numbered_ones() {
    let plain =
        (1..=4).map(|unit| format!("Tarnwell Ridge Power Plant;Unit {unit} 12 Mint Yard;Leeds"));
    let numbered =
        ["I", "II"].map(|number| format!("Tarnwell Ridge Power Plant {number};12 Mint Yard;Leeds"));
    let found = clusters(&Vec::from_iter(numbered.into_iter().chain(plain)), "");
    assert!(found.starts_with("1 3 4 5 6 | 2") || found.starts_with("1 | 2 3 4 5 6"), "{found}");
}

#[test]
fn a_generic_name_or_a_village_one_letter_away_is_another_body_in_another_town() {
    for rows in [
        ["Primary School;1 Slate Lane;Leeds", "Primary School;9 Chalk Road;Hull"],
        ["Comune di Orsavino;1 Via Roma;Orsavino", "Comune di Orsalino;9 Via Po;Orsalino"],
    ] {
        assert_eq!(clusters(&rows.map(String::from), "--level organisation"), "1 | 2", "{rows:?}");
    }
}

/// Returns how many of 60 addresses have their first two names in one cluster. Each address has
/// two names that start differently, and every third has `more` further ones.
fn addresses_joined(more: usize) -> usize {
    let word = |number: usize| word(number) + &word(number / 35) + &word(number / 1225);
    let mut rows = Vec::new();
    for site in 0..400 {
        let owners = if site >= 60 { 1 } else { 2 + more * usize::from(site % 3 == 0) };
        let address = format!("{} {} Road;{}", site + 1, word(site + 5000), word(site + 7000));
        for owner in 0..owners {
            let name = [word(site + 400 * owner), word(site + 3000 + 400 * usize::from(owner > 1))];
            rows.push((site, owner, format!("{} {} Works;{address}", name[0], name[1])));
        }
        if site >= 340 {
            rows.push((site, 0, format!("{} {} Wks;{address}", word(site), word(site + 3000))));
        }
    }
    let found = clusters(&Vec::from_iter(rows.iter().map(|row| row.2.clone())), "--level site");
    let has_two_owners = |group: &&str| {
        let owners =
            Vec::from_iter(group.split(' ').map(|id| rows[id.parse::<usize>().unwrap() - 1].1));
        owners.contains(&0) && owners.contains(&1)
    };
    found.split(" | ").filter(has_two_owners).count()
}

#[test]
fn two_names_at_one_address_are_a_renamed_site_unless_the_file_has_many_tenants() {
    let [without_tenants, with_tenants] = [0, 4].map(addresses_joined);
    assert!(without_tenants >= 55 && with_tenants <= 20, "{without_tenants} and {with_tenants}");
}

#[test]
fn a_files_own_words_and_letters_are_kept_in_its_model_and_hidden_on_request() {
    let names = (0..8).flat_map(|firm| {
        let (first, second) = (word(firm), word(firm + 50));
        [format!("{first} Lawyers"), first, format!("{second}ña Ltd"), format!("{second}Ða Ltd")]
    });
    let rows = String::from_iter(names.zip(1..).map(|(name, id)| format!("{id},{name}\n")));
    let folder = Folder::with("f.csv", format!("id,company\n{rows}"));
    let groups = folder.run("dedupe f.csv").groups();
    assert!(groups.contains("3 4 |"), "{groups}");
    let words = &folder.json("model.json")["config"]["words"];
    assert_eq!(words["cheap"], serde_json::json!(["lawyers"]));
    assert_eq!(words["letters"].as_object().unwrap().len(), 1);

    assert_eq!(folder.run("dedupe f.csv --hide-values").groups(), groups);
    assert!(!folder.json("model.json").to_string().contains("lawyers"));
}
