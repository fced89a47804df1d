//! Opens a store's file, for users who may write to it and for those who may only read it.
//!
//! Even to read, SQLite makes a write-ahead log and an index of it beside the file, with the file's
//! permissions. For a read-only file those two would be read-only too, would stay behind, and would
//! stop later writers. So such a file is opened as immutable, without locks.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};

use super::{Access, Address};
use crate::Store;
use crate::io::table::write::Audience;

/// The mode that SQLite gives a new database, less the umask.
const USUAL_MODE: u32 = 0o644;

impl Store {
    /// Returns the path of the store's file, or `None` for a store in PostgreSQL.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        if let Address::File(path) = &self.address { Some(path.clone()) } else { None }
    }

    /// Makes the empty file of a new store, no more open than the inputs whose records it will
    /// hold. SQLite gives its journal and its log the same mode.
    pub(in crate::store) fn prepare_file(&self, inputs: &[PathBuf]) -> crate::Result<()> {
        self.address.check()?;
        let Some(file) = self.file().map(|path| Path::new(".").join(path)) else { return Ok(()) };
        let audience = Audience::of(inputs);
        // If the file cannot be made, opening it fails too, and says why.
        let _ = match file.metadata() {
            // A first sync that was stopped leaves an empty file.
            Ok(found) if found.is_file() && found.len() == 0 => audience.close_to_others(&file),
            Ok(_) => Ok(()),
            Err(_) => file
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| audience.create_file(&file, USUAL_MODE)),
        };
        Ok(())
    }
}

pub(super) struct Opened {
    pub connection: Connection,
    /// This is set if the file is read without locks, which is sound only while nobody writes to
    /// it.
    pub unlocked: Option<Stamp>,
}

pub(super) enum Refusal {
    ReadOnly,
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

/// A file's length, and when it last changed.
#[derive(PartialEq)]
pub(super) struct Stamp(Option<(u64, SystemTime)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok())
    }
}

pub(super) fn open(path: &Path, access: Access) -> Result<Opened, Refusal> {
    if access == Access::DryRun && !path.exists() {
        // An empty name makes SQLite use a temporary database, so a dry run leaves no file.
        return Ok(Opened { connection: Connection::open("")?, unlocked: None });
    }
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
    // With `./` before it, a name such as `:memory:` means a file like any other.
    let file = Path::new(".").join(path);
    if let Some(folder) = file.parent().filter(|_| access == Access::Create) {
        // If the folder cannot be made, opening the file fails too, and says why.
        let _ = fs::create_dir_all(folder);
    }
    // Opening is safe for a read-only file, because SQLite makes its log only at the first read.
    let connection = Connection::open_with_flags(&file, flags)?;
    let file = file.canonicalize().unwrap_or(file);
    if !connection.is_readonly(MAIN_DB)? {
        make_log_writable(&file);
        if !lacks_room_for_log(&connection) {
            return Ok(Opened { connection, unlocked: None });
        }
    }
    if access != Access::Read {
        return Err(Refusal::ReadOnly);
    }
    // A log that is not empty holds commits, or belongs to a running writer. An immutable
    // connection would ignore it, so the file must be read with locks.
    if beside(&file, "-wal").metadata().is_ok_and(|log| log.len() > 0) {
        return Ok(Opened { connection, unlocked: None });
    }
    let unlocked = Some(Stamp::of(&file));
    let name = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_NO_MUTEX
        | OpenFlags::SQLITE_OPEN_URI;
    Ok(Opened {
        connection: Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)?,
        unlocked,
    })
}

/// Whether SQLite cannot make its log because the file's folder is read-only. Any other failure is
/// left for the next statement to report.
fn lacks_room_for_log(connection: &Connection) -> bool {
    let read = connection
        .busy_timeout(Default::default())
        .and_then(|()| connection.execute_batch("SELECT 1 FROM sqlite_master WHERE 0"));
    read.is_err_and(|error| {
        matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
    })
}

/// Gives the log the file's permissions. Another program may have left a read-only log behind, by
/// reading the file while it was read-only.
fn make_log_writable(file: &Path) {
    let Ok(permissions) = file.metadata().map(|file| file.permissions()) else { return };
    for part in ["-wal", "-shm"].map(|suffix| beside(file, suffix)) {
        if part.metadata().is_ok_and(|part| part.permissions().readonly()) {
            // If the log belongs to another user this fails, and the first write then reports it.
            let _ = fs::set_permissions(part, permissions.clone());
        }
    }
}

fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
