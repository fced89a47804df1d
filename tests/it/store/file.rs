//! A store in a SQLite file that cannot be written to, or that another program is reading.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::*;

/// Runs the command as a user whom permissions bind, which root is not. Gives its status and all it
/// printed.
fn run(folder: &Folder, arguments: &str) -> (i32, String) {
    const NOBODY: u32 = 65534;
    let mut command = Command::new(folder.path("onefold"));
    if folder.path("").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let output = command.current_dir(folder.path("")).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

#[test]
fn a_read_only_store_is_read_and_is_as_good_as_before_once_it_is_writable() {
    let folder = Folder::with("f.csv", FIRMS);
    let allow = |name: &str, mode| {
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap()
    };
    // Copied here, the file would be open for writing in any child that another test starts
    // meanwhile.
    let mut copy = Command::new("cp");
    assert!(
        copy.arg(env!("CARGO_BIN_EXE_onefold"))
            .arg(folder.path("onefold"))
            .status()
            .unwrap()
            .success()
    );
    allow("", 0o777);
    const SYNC: &str = "sync f.csv --store d/s.db";
    assert_eq!(run(&folder, SYNC).0, 0);
    let counts = run(&folder, "status --store d/s.db");

    for (file_mode, folder_mode) in [(0o444, 0o755), (0o444, 0o555), (0o644, 0o555)] {
        allow("d/s.db", file_mode);
        allow("d", folder_mode);
        assert_eq!(run(&folder, "status --store d/s.db"), counts);
        assert_has(&run(&folder, "history 1 --store d/s.db").1, &["Café Müller"]);
        let (status, message) = run(&folder, SYNC);
        assert!(status == 1 && message.contains("cannot be written to"), "{message}");
        assert_eq!(folder.path("d").read_dir().unwrap().count(), 1);
    }

    allow("d", 0o755);
    let owner = folder.path("d/s.db").metadata().unwrap().uid();
    for left in ["d/s.db-wal", "d/s.db-shm"] {
        fs::write(folder.path(left), "").unwrap();
        std::os::unix::fs::chown(folder.path(left), Some(owner), None).unwrap();
        allow(left, 0o444);
    }
    assert_eq!(run(&folder, SYNC).0, 0);
}

#[test]
fn an_erasure_that_a_reader_holds_up_says_so_and_can_be_finished() {
    let folder = Folder::with("f.csv", FIRMS);
    folder.prints("sync f.csv --store s.db");
    let reader = Connection::open(folder.path("s.db")).unwrap();
    reader
        .execute_batch(
            "BEGIN; SELECT 1 FROM records WHERE 0; CREATE TEMP TABLE t AS SELECT count(*) FROM records",
        )
        .unwrap();
    let failure = folder.command("erase 5 --store s.db --wait 0").assert().code(1);
    assert_has(
        &String::from_utf8_lossy(&failure.get_output().stderr),
        &["values remain", "naming no record"],
    );

    reader.execute_batch("COMMIT").unwrap();
    folder.prints("erase --store s.db");
    for name in ["s.db", "s.db-wal"] {
        assert!(
            !String::from_utf8_lossy(&fs::read(folder.path(name)).unwrap()).contains("Brook"),
            "{name}"
        );
    }
}

#[test]
fn a_new_store_has_its_write_ahead_log_once_it_is_loaded() {
    let folder = Folder::with("f.csv", FIRMS);
    folder.run("sync f.csv --store s.db");
    let connection = rusqlite::Connection::open(folder.path("s.db")).unwrap();
    let mode: String = connection.query_row("PRAGMA journal_mode", [], |row| row.get(0)).unwrap();
    assert_eq!(mode, "wal");
}
