//! The files that a run writes, and the files that it must leave alone, also when it fails or is
//! killed.

use serde_json::json;

use crate::harness::*;

#[test]
fn columns_are_nested_again_on_request() {
    let record = json!({"id": 1, "name": "Orr", "address": {"town": "Hull", "geo": {"lat": 53.7}}, "tags": ["a"]});
    let folder = Folder::with("f.jsonl", record.to_string());
    let mut row =
        folder.run("dedupe f.jsonl --nested --output-format jsonl").json("deduplicated.jsonl");
    row.as_object_mut()
        .unwrap()
        .retain(|key, _| !["cluster_id", "record_count"].contains(&key.as_str()));
    assert_eq!(row, record);
    assert!(folder.table("deduplicated").column("address").unwrap().dtype().is_struct());
}

#[test]
fn csv_keeps_formulas_as_text_and_numbers_usable() {
    let record = json!({"id": 1, "name": "=HYPERLINK(1)", "@note": -5, "phone": "+44 113 496 0101", "tags": ["a"]});
    let folder = Folder::with("f.jsonl", record.to_string());
    let expected = "cluster_id,record_count,id,name,'@note,phone,tags,'@note_sum\n1,1,1,'=HYPERLINK(1),-5,+44 113 496 0101,\"[\"\"a\"\"]\",-5\n";
    assert_eq!(folder.run("dedupe f.jsonl --output-format csv").text("deduplicated.csv"), expected);
    assert_eq!(texts(&folder.table("deduplicated"), "name"), ["=HYPERLINK(1)"]);
}

#[test]
fn an_earlier_runs_files_do_not_pass_for_this_ones() {
    let folder = Folder::with("f.csv", FIRMS).and("out/notes.txt", "mine");
    folder.run("dedupe f.csv --pairs --output-format csv").run("dedupe f.csv");
    let mut left: Vec<_> = std::fs::read_dir(folder.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    left.sort();
    assert_eq!(
        left,
        [
            ".onefold",
            "clusters.parquet",
            "config.toml",
            "deduplicated.parquet",
            "model.json",
            "notes.txt",
            "report.html",
            "summary.json"
        ]
    );
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::with("f.csv", FIRMS);
    let before = folder.run("dedupe f.csv").table("deduplicated");
    folder.command("dedupe out/deduplicated.parquet -o out").assert().code(2);
    assert!(folder.table("deduplicated").equals_missing(&before));
}

#[test]
fn a_folder_that_cannot_be_written_fails_with_status_1() {
    let folder = Folder::with("f.csv", FIRMS);
    let failure = folder.command("dedupe f.csv -o f.csv/out").assert().code(1);
    assert!(
        String::from_utf8_lossy(&failure.get_output().stderr).contains("f.csv/out: cannot write")
    );
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_the_earlier_output_whole() {
    let folder = Folder::with("f.csv", FIRMS).and("r.jsonl", registry());
    let before = folder.run("dedupe f.csv").text("summary.json");
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" dedupe r.jsonl -o out";
    let mut shell = assert_cmd::Command::new("sh");
    shell
        .current_dir(folder.path(""))
        .args(["-c", script, env!("CARGO_BIN_EXE_onefold")])
        .assert()
        .code(1);
    assert_eq!((folder.text("summary.json"), folder.groups()), (before, "1 2 | 3 4 | 5".into()));
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 7);
}

#[test]
fn a_dash_is_not_taken_for_a_name() {
    let folder = Folder::with("f.csv", FIRMS);
    folder.run("dedupe f.csv");
    for command in ["dedupe f.csv -o -", "sync f.csv --store -", "review out --export -"] {
        folder.fails(command, &["standard output"]);
    }
    assert!(!folder.path("-").exists());
}

#[cfg(unix)]
#[test]
fn a_run_that_is_stopped_while_writing_leaves_no_records_behind() {
    use std::os::unix::process::ExitStatusExt;

    let padding = "x".repeat(20_000);
    let rows: String = (0..1000).map(|id| format!("{id},{padding}\n")).collect();
    let folder = Folder::with("f.csv", format!("id,note\n{rows}"))
        .and("c.toml", "exact = { keys = [{ content = ['id'] }], alone = true }")
        .and("g.csv", FIRMS);
    let has_staging = || {
        let mut entries = folder.path("out").read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".staging-"))
    };
    // Starts a run and sends it a signal once it is writing. Returns whether the signal ended the
    // run, which may instead have finished first.
    let stop = |signal: i32| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_onefold"));
        command
            .args("dedupe f.csv -c c.toml --output-format csv -o out".split(' '))
            .current_dir(folder.path(""));
        let mut run = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while !has_staging() {
            if run.try_wait().unwrap().is_some() {
                return false;
            }
        }
        // SAFETY: the process is our child, and has not been waited for.
        unsafe { libc::kill(run.id() as i32, signal) };
        run.wait().unwrap().signal() == Some(signal)
    };
    assert!((0..20).any(|_| stop(libc::SIGTERM)) && !has_staging());
    assert!((0..20).any(|_| stop(libc::SIGKILL) && has_staging()));
    folder.run("dedupe g.csv");
    assert!(!has_staging());
}
