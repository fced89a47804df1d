//! Training, and saved models.

use onefold::{Config, Input, Job, Model};

use crate::harness::*;

/// Returns a level's m or u from the model that the last run wrote.
fn trained(folder: &Folder, comparison: usize, level: usize, which: &str) -> f64 {
    folder.json("model.json")["comparisons"][comparison]["levels"][level][which].as_f64().unwrap()
}

#[test]
fn a_saved_model_scores_as_it_did_and_holds_no_values() {
    let folder = Folder::with("r.jsonl", registry());
    let model = folder.run("dedupe r.jsonl --pairs").text("model.json");
    let pairs = folder.table("pairs");
    assert!(!model.contains(".example"));
    let folder = folder.and("saved.json", &model);
    assert_eq!(folder.run("dedupe r.jsonl --pairs --model saved.json").text("model.json"), model);
    assert!(folder.table("pairs").equals(&pairs));
    assert!(folder.json("summary.json")["em"].is_null());
}

#[test]
fn files_of_format_version_1_open_whole() {
    let path = project_file("tests/data/formats/model-1.json");
    let model = Model::read(&path).unwrap();
    assert_eq!(model.to_json(), std::fs::read_to_string(&path).unwrap());
    let config = Config::read(project_file("tests/data/formats/config-1.toml")).unwrap();
    assert_eq!(&config, model.config());

    let records = Input::path(project_file("tests/data/registry/records.jsonl"));
    let folder = Folder::with("unused", "");
    Job::dedupe([records]).model(model).run().unwrap().write(folder.path("out")).unwrap();
    assert!(folder.f1(&registry_truth()) > 0.98);
}

#[test]
fn a_model_of_format_version_2_opens_with_what_an_answer_taught_it() {
    let path = project_file("tests/data/formats/model-2.json");
    let model = Model::read(&path).unwrap();
    assert_eq!(model.to_json(), std::fs::read_to_string(&path).unwrap());
    let folder = Folder::with("f.csv", crate::review::learning::museums("Friends of {}", 12));
    let outcome = Job::dedupe([Input::path(folder.path("f.csv"))]).model(model).run().unwrap();
    assert_eq!(outcome.summary().clusters, 92);
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let model = std::fs::read_to_string(project_file("tests/data/formats/model-1.json")).unwrap();
    for (text, part) in [
        (model.replacen("\"format_version\": 1", "\"format_version\": 3", 1), "upgrade"),
        (model.replacen("\"m\": 0", "\"m\": 7", 1), "name.equal"),
        (model.replacen("\"equal\"", "\"same\"", 1), "levels"),
        (model[..200].to_owned(), "not a onefold model"),
    ] {
        Folder::with("r.jsonl", registry())
            .and("m.json", text)
            .refuses("dedupe r.jsonl --model m.json", &[part]);
    }
}

#[test]
fn pins_hold_and_term_frequencies_follow_splinks_formula() {
    let config = "model.prior = 0.2\n[[blocking]]\nrule = 'key'\ncolumns = ['v']\n[[blocking]]\nrule = 'key'\ncolumns = ['id']\n\
        [[comparisons]]\ncolumns = ['v']\nlevels = [{ test = 'exact' }]\nterm_frequency = true\n\
        m = { exact = 0.9 }\nu = { exact = 0.52 }";
    let folder = Folder::with("f.csv", "id,v\n1,a\n2,a\n3,b\n4,b\n5,b").and("c.toml", config);
    let weights =
        texts(&folder.run("dedupe f.csv -c c.toml --pairs").table("pairs"), "match_weight");
    assert!((trained(&folder, 0, 1, "m") - 0.1).abs() < 1e-12);
    // The pinned u equals the sum of the squared frequencies, so it cancels out of the expected
    // weight.
    for (weight, frequency) in weights.iter().zip([0.4_f64, 0.6]) {
        assert!(
            (weight.parse::<f64>().unwrap() - (0.25 * 0.9 / frequency).log2()).abs() < 1e-5,
            "{weights:?}"
        );
    }
}

#[test]
fn m_is_learned_from_a_label_column_or_from_labelled_pairs() {
    // Labelled matches agree on `v` one time in four, which EM alone would never suppose.
    let row = |id: usize| {
        format!("{id},e{},v{},w{id}\n", id / 2, if id % 8 < 2 { id / 2 * 2 } else { id })
    };
    let comparisons = ["v", "w"]
        .map(|c| format!("[[comparisons]]\ncolumns = ['{c}']\nlevels = [{{ test = 'exact' }}]\n"))
        .concat();
    let pairs: String = (0..400).map(|pair| format!("{},{},1\n", 2 * pair, 2 * pair + 1)).collect();
    let folder =
        Folder::with("f.csv", format!("id,entity,v,w\n{}", (0..800).map(row).collect::<String>()))
            .and("labels.csv", format!("id_l,id_r,label\n0,9,0\n{pairs}"))
            .and("column.toml", format!("model.label_column = 'entity'\n{comparisons}"))
            .and("pairs.toml", format!("model.labels = 'labels.csv'\n{comparisons}"));
    for arguments in ["dedupe f.csv -c column.toml", "dedupe f.csv -c pairs.toml"] {
        let m = trained(folder.run(arguments), 0, 0, "m");
        assert!((m - 0.25).abs() < 0.04, "{arguments}: {m}");
    }
    folder
        .and("labels.csv", "id_l,id_r,label\n1,999,1")
        .refuses("dedupe f.csv -c pairs.toml", &["labels.csv, row 1", "999"]);
}

#[test]
fn training_says_what_it_could_not_learn() {
    let folder = Folder::with("r.jsonl", registry()).and("c.toml", "model.max_iterations = 1");
    let summary = folder.run("dedupe r.jsonl -c c.toml").json("summary.json");
    assert!(summary["warnings"].to_string().contains("not converged"));
    assert!(summary["em"]["levels_never_seen"].to_string().contains("name.numbers_conflict"));
}

#[test]
fn a_models_renamings_follow_the_columns_and_not_the_sources_name() {
    let german = FIRMS.replace("id,name,postcode", "id,Firma,PLZ");
    let folder = Folder::with("f.csv", german)
        .and("plain.csv", FIRMS)
        .and("c.toml", "input.rename.crm = { Firma = 'name', PLZ = 'postcode' }");
    let model = folder.run("dedupe f.csv --source crm -c c.toml").text("model.json");
    let folder = folder.and("m.json", model);
    for job in [
        "dedupe f.csv --model m.json",
        "dedupe f.csv -c out/config.toml",
        "dedupe plain.csv --model m.json",
        "dedupe plain.csv --source crm --model m.json",
        "sync f.csv --model m.json --store s.db",
        "sync f.csv --store s.db",
    ] {
        assert_eq!(folder.run(job).groups(), "1 2 | 3 4 | 5", "{job}");
    }
    folder
        .run("sync plain.csv --source other --model m.json --store s.db")
        .run("sync f.csv --store s.db");
    assert_eq!(folder.json("summary.json")["changes"]["unchanged"], 5);
    folder.refuses("dedupe f.csv -c c.toml", &["no source is called `crm`"]);
}
