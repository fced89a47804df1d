//! The name model, and the words that users teach.

use crate::harness::*;

const OTHERS: [&str; 6] = [
    "Gannet Bakery Ltd,Truro",
    "GANNET BAKERY LIMITED,Truro",
    "Ibis Couriers Ltd,Perth",
    "Brook Dental Care,Derby",
    "Wrenfield Stationery Ltd,Bath",
    "Osgood Scaffolding,Ripon",
];

/// Makes a folder with a list of firms whose first two rows are `a` and `b`, each a name and a
/// town.
fn short_list(a: &str, b: &str) -> Folder {
    let rows = [a, b].into_iter().chain(OTHERS).zip(1..).map(|(row, id)| format!("{id},{row}\n"));
    Folder::with("f.csv", format!("id,company,town\n{}", String::from_iter(rows)))
}

/// Returns whether a dedupe with `config` joins the rows `a` and `b`, and joins nothing else to
/// them.
fn are_one(a: &str, b: &str, config: &str) -> bool {
    short_list(a, b)
        .and("c.toml", config)
        .run("dedupe f.csv -c c.toml")
        .groups()
        .starts_with("1 2 |")
}

#[test]
fn variants_are_joined_in_a_short_list() {
    for (a, b) in [
        ("Kestrel Valves Ltd,Leeds", "Kestrell Valves,Leeds"),
        ("Kestrel Engineering Ltd,Leeds", "Kestrel Eng Ltd,Leeds"),
        ("Kestrel Valves Ltd,Leeds", "Kestrel Valves Limited,Hull"),
        ("Bjørnå Røgeri ApS,Køge", "Bjoernaa Roegeri ApS,Koege"),
        ("Studio 9 Glass Ltd,Leeds", "Studio Nine Glass Ltd,Leeds"),
        ("株式会社鶴汐建設,神戸市", "鶴汐建設(株),神戸市"),
        ("SAS Tarnwell,Leeds", "SAS Tarnwell Inc,Leeds"),
    ] {
        assert!(are_one(a, b, ""), "{a} and {b}");
    }
}

#[test]
fn other_words_that_look_like_variants_stay_apart() {
    for (a, b) in [
        ("Marble Arts Ltd,Leeds", "Warble Arts Ltd,Hull"),
        ("Cal Freight,Leeds", "Calderwood Freight,Hull"),
        ("AB Tiling,Leeds", "SA Tiling,Hull"),
        ("LA Printworks,Leeds", "Printworks,Hull"),
        ("Linden Street Optics,Leeds", "Linden Street Garage,Leeds"),
        ("Tarn Homes North Ltd,Leeds", "Tarn Homes South Ltd,Leeds"),
    ] {
        assert!(!are_one(a, b, ""), "{a} and {b}");
    }
}

#[test]
fn numbered_siblings_stay_apart_where_they_are_the_whole_file() {
    let row = |at: usize| {
        format!(
            "{at},{} Solar Fund {} Ltd,{} Mint Yard,YO{} 7HH",
            word(at / 9),
            at % 9 + 1,
            at / 9 + 1,
            at / 9 + 1
        )
    };
    let folder = Folder::with("f.csv", table("id,name,street,postcode", row));
    assert_eq!(folder.run("dedupe f.csv").json("summary.json")["clusters"], 90);
}

#[test]
fn an_explanation_names_the_word_that_differs() {
    let folder = short_list("Kestrel Valves Ltd,Leeds", "Kestrel Valves Norte Ltd,Leeds");
    assert_has(
        &folder.run("dedupe f.csv").prints("explain out 1 2"),
        &["differs by the rare word \"norte\""],
    );
    let folder = short_list("鶴汐建設,神戸市", "鶴汐建設設備部,神戸市");
    assert_has(&folder.run("dedupe f.csv").prints("explain out 1 2"), &["\"設設備部\""]);
}

#[test]
fn a_users_words_change_what_matches() {
    for (a, b, words, are_then_one) in [
        ("HMT Ltd,Leeds", "Orr Freight Ltd,Leeds", "abbreviations.hmt = 'Orr Freight'", true),
        ("Blocked Payee Orr,Leeds", "Orr,Hull", "ignore = ['blocked payee']", true),
        ("Worshipful Livery Orr,Leeds", "Orr,Hull", "legal_forms = ['Worshipful Livery']", true),
        ("Zed Account Ltd,Leeds", "ZED ACCOUNT,Leeds", "stand_ins = ['Zed account']", false),
        ("AB Tarnwell,Leeds", "Tarnwell,Hull", "languages = ['en', 'sv']", true),
    ] {
        let config = format!("[words]\n{words}");
        assert_eq!(
            [are_one(a, b, ""), are_one(a, b, &config)],
            [!are_then_one, are_then_one],
            "{words}"
        );
    }
}

#[test]
fn a_dummy_identifier_neither_joins_nor_parts() {
    let records = "id,company,company_number\n1,Orr Valves Ltd,04731982\n2,Orr Valves Ltd,7070 1207\n\
                   3,Tarn Glass Ltd,05519274\n4,Tarn Glass,05519274\n5,Brook Dental Ltd,06620381\n";
    let folder =
        Folder::with("f.csv", records).and("c.toml", "words.dummy_identifiers = ['70701207']");
    assert_eq!(folder.run("dedupe f.csv").groups(), "1 | 2 | 3 4 | 5");
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 2 | 3 4 | 5");
}

#[test]
fn a_name_model_of_ones_own_is_saved_whole_in_the_model() {
    let shipped = std::fs::read(project_file("src/config/name_models/2.json")).unwrap();
    let folder = Folder::with("r.jsonl", registry())
        .and("own.json", shipped)
        .and("c.toml", "model.name_model = 'own.json'");
    let expected = folder.run("dedupe r.jsonl").table("clusters");
    folder.run("dedupe r.jsonl -c c.toml");
    std::fs::remove_file(folder.path("own.json")).unwrap();
    for (file, flag) in [("model.json", "--model"), ("config.toml", "-c")] {
        std::fs::copy(folder.path("out").join(file), folder.path(file)).unwrap();
        assert!(
            folder
                .run(&format!("dedupe r.jsonl {flag} {file}"))
                .table("clusters")
                .equals_missing(&expected)
        );
    }
}

#[test]
fn wrong_words_and_name_models_are_refused() {
    for (config, cause) in [
        ("words.languages = ['english']", "unknown code `english`"),
        ("words.ignore = ['--']", "no letter or digit"),
        ("model.name_model = 99", "no name model 99"),
        ("model.name_model = 'absent.json'", "absent.json cannot be read"),
    ] {
        Folder::with("f.csv", FIRMS)
            .and("c.toml", config)
            .refuses("dedupe f.csv -c c.toml", &["c.toml", cause]);
    }
}

#[test]
fn a_name_far_down_a_long_list_is_compared_only_with_its_other_spellings() {
    let mut others = Vec::from_iter((0..20).map(|at| format!("{} {}", word(at), word(at + 9))));
    others.push("Alderney Valve Works".into());
    let lines = [
        serde_json::json!({ "id": 1, "name": "Brook Holdings", "other_names": others }),
        serde_json::json!({ "id": 2, "name": "Alderny Valve Works" }),
        serde_json::json!({ "id": 3, "name": "Alderney Fishing Trips" }),
    ];
    let folder = Folder::with("f.jsonl", lines.map(|line| format!("{line}\n")).concat())
        .and("c.toml", "output.pairs_floor = -1e3");
    let pairs = folder.run("dedupe f.jsonl -c c.toml --pairs").table("pairs");
    let ends = texts(&pairs, "id_l").into_iter().zip(texts(&pairs, "id_r"));
    let partners = ends.filter(|(left, _)| left == "1").map(|(_, right)| right);
    assert_eq!(Vec::from_iter(partners), ["2"]);
}

/// A config that lists its comparisons and names no name model.
const LISTED: &str = "[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n";

/// Returns whether the last run's model has a name model's levels, and not the shapes.
fn has_name_model(folder: &Folder) -> bool {
    let model = folder.json("model.json");
    let has_bands = model["comparisons"][0]["levels"].to_string().contains("respelt_1");
    assert_eq!(model["config"]["model"]["name_model"].is_number(), has_bands);
    has_bands
}

#[test]
fn a_config_that_lists_its_comparisons_trains_with_the_latest_name_model() {
    let folder = Folder::with("f.csv", FIRMS).and("g.csv", FIRMS).and("c.toml", LISTED);
    for job in ["dedupe f.csv", "link f.csv g.csv", "sync f.csv --store s.db"] {
        assert!(has_name_model(folder.run(&format!("{job} -c c.toml"))), "{job}");
    }
    // The store takes a config that names its name model, and then the first config again.
    let folder = folder.and("named.toml", format!("model.name_model = 2\n{LISTED}"));
    folder.run("sync f.csv --store s.db -c named.toml").run("sync f.csv --store s.db -c c.toml");
}

#[test]
fn a_store_without_a_name_model_keeps_its_levels_until_it_is_retrained() {
    let saved = |name| std::fs::read(project_file(&format!("tests/data/formats/{name}"))).unwrap();
    let folder = Folder::with("r.jsonl", registry())
        .and("m.json", saved("model-1.json"))
        .and("c.toml", saved("config-1.toml"));
    // The store is left as if it had been trained from that config, with the shapes for levels.
    assert!(!has_name_model(folder.run("sync r.jsonl --store s.db --model m.json")));
    for (flags, expected) in [
        ("-c c.toml", false),
        ("-c c.toml --rematch", false),
        ("--retrain", true),
        ("-c c.toml", true),
    ] {
        let job = format!("sync r.jsonl --store s.db {flags}");
        assert_eq!(has_name_model(folder.run(&job)), expected, "{flags}");
    }
}

#[test]
fn a_pin_of_a_shape_is_refused_with_the_levels_that_can_be_pinned() {
    let folder = Folder::with("f.csv", FIRMS)
        .and("m.toml", format!("{LISTED}m = {{ equal = 0.6, siblings = 0.01 }}"))
        .and("u.toml", format!("{LISTED}u = {{ siblings = 0.01 }}"))
        .and("sound.toml", format!("{LISTED}m = {{ equal = 0.6, respelt_5 = 0.1 }}"));
    for job in ["dedupe f.csv -c m.toml", "sync f.csv --store s.db -c u.toml"] {
        folder.refuses(job, &["comparison `name`", "`siblings`", "name model", "`respelt_5`"]);
    }
    folder.run("dedupe f.csv -c sound.toml");
}
