//! What a run may replace in its folder, and who may read what it writes.

use std::collections::BTreeMap;
use std::fs;

use crate::harness::*;

const TRUTH: &str = "id,entity\n1,a\n2,a\n3,b\n4,b\n5,c\n";
/// Each writes `report.html`, `model.json`, `config.toml` and `summary.json`, and one more table.
const JOBS: [(&str, &str); 4] = [
    ("dedupe f.csv", "clusters"),
    ("link f.csv g.csv", "clusters"),
    ("sync f.csv --store s.db", "changes"),
    ("match f.csv g.csv", "matched"),
];

fn firms() -> Folder {
    Folder::with("f.csv", FIRMS).and("g.csv", FIRMS).and("truth.csv", TRUTH)
}

/// The files that `out` shows, with what they hold.
fn shown(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder.path("out")).unwrap().map(Result::unwrap);
    let read = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

fn append(folder: &Folder, name: &str, text: &str) -> String {
    let edited = folder.text(name) + text;
    fs::write(folder.path("out").join(name), &edited).unwrap();
    edited
}

#[test]
fn a_users_files_are_left_alone_whatever_they_are_called() {
    let names = [
        "clusters.csv",
        "pairs.parquet",
        "deduplicated.xlsx",
        "matched.csv",
        "rejects.csv",
        "evaluation.json",
    ];
    for (job, _) in JOBS {
        let folder =
            names.iter().fold(firms(), |folder, name| folder.and(&format!("out/{name}"), "mine"));
        folder.run(job).run(job);
        assert_eq!(names.map(|name| folder.text(name)), ["mine"; 6], "{job}");
    }
}

#[test]
fn a_users_file_in_the_place_of_a_result_stops_the_run() {
    for (job, table) in JOBS {
        for name in ["config.toml".into(), format!("{table}.csv")] {
            let folder = firms().and(&format!("out/{name}"), "# mine");
            let job = format!("{job} --output-format csv -o out");
            folder.fails(&job, &[&name, "no run has recorded"]);
            assert_eq!(shown(&folder), BTreeMap::from([(name, b"# mine".to_vec())]));
            folder.fails("status --store s.db", &["no store"]);
        }
    }
    let folder = firms().and("config.toml", "# mine");
    folder.fails("dedupe f.csv -c config.toml -o .", &["config.toml", "another output folder"]);
    assert_eq!(fs::read(folder.path("config.toml")).unwrap(), b"# mine");
}

#[test]
fn an_edited_result_is_neither_replaced_nor_removed() {
    let folder = firms();
    let edited =
        folder.run("dedupe f.csv --output-format csv").text("clusters.csv").replace('5', "6");
    let folder = folder.and("out/clusters.csv", &edited);
    let before = shown(&folder);
    folder.fails("dedupe f.csv --output-format csv -o out", &["clusters.csv", "has changed"]);
    assert!(shown(&folder) == before);
    assert_eq!(folder.run("dedupe f.csv").text("clusters.csv"), edited);
    assert!(!folder.path("out/deduplicated.csv").exists());
}

#[test]
fn a_folders_config_or_model_runs_again_and_keeps_any_edits() {
    for job in ["dedupe f.csv", "match f.csv g.csv"] {
        let folder = firms();
        let again = format!("{job} -c out/config.toml");
        folder.run(job).run(&format!("{again} --threshold 0.875"));
        assert_has(&folder.text("config.toml"), &["0.875"]);
        let edited = append(&folder, "config.toml", "# Checked by Ann.\n");
        assert_eq!(folder.run(&again).run(&again).text("config.toml"), edited);
        folder.fails(&format!("{job} -o out"), &["config.toml", "has changed"]);

        fs::remove_file(folder.path("out/config.toml")).unwrap();
        let edited = append(&folder, "model.json", "\n\n");
        assert_eq!(folder.run(&format!("{job} --model out/model.json")).text("model.json"), edited);
    }
}

#[test]
fn evaluate_replaces_only_its_own_files_and_they_go_with_their_run() {
    let folder = firms().and("out/evaluation.json", "mine");
    let evaluate = "evaluate out --truth truth.csv --against out";
    folder.run("dedupe f.csv").fails(evaluate, &["evaluation.json", "no run has recorded"]);
    assert_eq!(folder.text("evaluation.json"), "mine");
    fs::remove_file(folder.path("out/evaluation.json")).unwrap();
    let before = Vec::from_iter(shown(&folder).into_keys());
    folder.prints(evaluate);
    folder.prints(evaluate);
    assert_eq!(shown(&folder).len(), before.len() + 3);
    assert_eq!(Vec::from_iter(shown(folder.run("dedupe f.csv")).into_keys()), before);
}

#[test]
fn a_folder_without_a_list_of_its_files_is_written_again_around_a_users_own() {
    for (job, _) in JOBS {
        let folder = firms();
        let usual = Vec::from_iter(shown(folder.run(job)).into_keys());
        let more = if job.starts_with("match") { "" } else { " --pairs --lineage" };
        folder.run(&format!("{job} --output-format jsonl --rejects{more}"));
        if job.starts_with("dedupe") {
            folder.prints("evaluate out --truth truth.csv --against out");
        }
        fs::remove_file(folder.path("out/.onefold/files.json")).unwrap();
        let users = ["clusters.csv", "matched.csv", "pairs.xlsx"];
        let folder =
            users.iter().fold(folder, |folder, name| folder.and(&format!("out/{name}"), "mine"));
        let mut left = shown(folder.run(job));
        assert_eq!(users.map(|name| left.remove(name).unwrap()), [b"mine"; 3]);
        // A store remembers that it is to set broken lines aside.
        left.retain(|name, _| name != "rejects.csv" || !job.starts_with("sync"));
        assert_eq!(Vec::from_iter(left.into_keys()), usual, "{job}");
    }

    let folder = firms();
    let pairs = parquet(&folder.run("dedupe f.csv").table("clusters"));
    fs::remove_file(folder.path("out/.onefold/files.json")).unwrap();
    let folder = folder.and("out/pairs.parquet", &pairs).and("out/changes.json", "{}");
    let edited = append(&folder, "config.toml", "# Checked by Ann.\n");
    let left = shown(folder.run("dedupe f.csv -c out/config.toml"));
    assert!(left["pairs.parquet"] == pairs && left["changes.json"] == b"{}");
    assert_eq!(folder.text("config.toml"), edited);
}

#[cfg(unix)]
mod modes {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    fn set_mode(folder: &Folder, name: &str, mode: u32) {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn mode(folder: &Folder, name: &str) -> String {
        format!("{:o}", folder.path(name).metadata().unwrap().mode() & 0o777)
    }

    /// Runs a command under the usual umask.
    fn run(folder: &Folder, arguments: &str) {
        let script = format!("umask 022; exec \"$0\" {arguments}");
        let mut shell = assert_cmd::Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_onefold")]);
        shell.assert().success();
    }

    #[test]
    fn what_is_replaced_keeps_its_mode() {
        let folder = firms();
        let modes = [
            ("out/clusters.parquet", 0o600),
            ("out/report.html", 0o664),
            ("out/.onefold", 0o700),
            ("feed.csv", 0o640),
        ];
        let jobs = ["sync f.csv --store s.db -o out", "feed --store s.db -o feed.csv"];
        jobs.iter().for_each(|job| run(&folder, job));
        modes.iter().for_each(|&(name, mode)| set_mode(&folder, name, mode));
        jobs.iter().for_each(|job| run(&folder, job));
        assert_eq!(modes.map(|(name, _)| mode(&folder, name)), ["600", "664", "700", "640"]);
        run(&folder, "evaluate out --truth truth.csv");
        assert_eq!(mode(&folder, "out/evaluation.json"), "600");
    }

    #[test]
    fn new_results_and_stores_are_no_more_open_than_their_inputs() {
        for (input, file, hidden) in
            [(0o644, "644", "755"), (0o640, "640", "750"), (0o600, "600", "700")]
        {
            for (job, table) in JOBS {
                let folder = firms();
                set_mode(&folder, "g.csv", 0o644);
                set_mode(&folder, "f.csv", input);
                run(&folder, &format!("{job} -o out"));
                assert_eq!(mode(&folder, "out/.onefold"), hidden, "{job}");
                for name in [&format!("out/{table}.parquet"), "out/.onefold/files.json"] {
                    assert_eq!(mode(&folder, name), file, "{job}");
                }
                if job.starts_with("sync") {
                    run(&folder, "match g.csv --store s.db -o found");
                    assert_eq!(
                        ["s.db", "found/matched.parquet"].map(|name| mode(&folder, name)),
                        [file; 2]
                    );
                }
            }
        }
    }

    #[test]
    fn the_copy_of_the_records_closes_when_an_input_does() {
        let folder = firms();
        run(&folder, "dedupe f.csv -o out");
        set_mode(&folder, "f.csv", 0o600);
        run(&folder, "dedupe f.csv -o out");
        assert_eq!(mode(&folder, "out/.onefold"), "700");
        assert_eq!(mode(&folder, "out/.onefold/records.parquet"), "600");
    }
}
