//! The `.onefold` folder.

use std::fs;

use onefold::SavedRun;
use onefold::polars::df;

use crate::harness::*;

#[test]
fn a_run_is_explained_after_its_inputs_and_its_folder_have_moved() {
    let nested = df!("id" => [1, 2], "Firm" => ["Orr Valves Ltd", "Orr Valve Ltd"]).unwrap();
    let folder = Folder::with("f.csv", FIRMS)
        .and("p.parquet", parquet(&nested))
        .and("c.toml", "input.rename.p = { Firm = 'name' }");
    for (input, options, name) in
        [("f.csv", "", "Café Müller Limited"), ("p.parquet", " -c c.toml", "Orr Valve Ltd")]
    {
        let before = folder.run(&format!("dedupe {input}{options}")).prints("explain out 1 2");
        fs::remove_file(folder.path(input)).unwrap();
        fs::rename(folder.path("out"), folder.path(input)).unwrap();
        assert_eq!(folder.prints(&format!("explain {input} 1 2")), before);
        assert_has(&before, &[name]);
    }
}

#[test]
fn a_run_of_format_version_1_opens() {
    let folder = Folder::with("truth.csv", "id,entity\n1,a\n2,a\n3,b\n4,b\n5,b\n");
    fs::create_dir_all(folder.path("out/.onefold")).unwrap();
    for file in fs::read_dir(project_file("tests/data/formats/run-1")).unwrap().map(Result::unwrap)
    {
        fs::copy(file.path(), folder.path("out/.onefold").join(file.file_name())).unwrap();
    }
    assert!(SavedRun::open(folder.path("out")).unwrap().explain("1", "2").unwrap().same_cluster);
    assert_has(&folder.prints("explain out 4 5"), &["Brook Dental Care", "decided to be the same"]);
    assert_has(
        &folder.prints("evaluate out --truth truth.csv"),
        &["Pairwise        1.000   1.000  1.000"],
    );
}

#[test]
fn a_damaged_or_newer_run_is_refused() {
    let other = Folder::with("r.jsonl", registry());
    other.run("dedupe r.jsonl");
    for name in ["run.json", "records.parquet", "rows.parquet", "edges.parquet", "joins.parquet"] {
        let path = format!("out/.onefold/{name}");
        for contents in [b"PAR1".to_vec(), fs::read(other.path(&path)).unwrap()] {
            let folder = Folder::with("f.csv", FIRMS);
            folder.run("dedupe f.csv");
            folder.and(&path, contents).fails("explain out 1 2", &["damaged", "run the job again"]);
        }
    }
    let newer =
        other.text(".onefold/run.json").replacen("\"format_version\":1", "\"format_version\":2", 1);
    other.and("out/.onefold/run.json", newer).fails("explain out 1 2", &["upgrade"]);
}
