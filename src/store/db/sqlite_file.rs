//! Opens a store's file, for those who may write to it and those who may only read it.
//!
//! Even to read, SQLite makes a write-ahead log and its index beside the file, with the file's
//! permissions. From a read-only file those are read-only too, stay behind, and stop later writers.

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
    /// Its file, unless it is in PostgreSQL.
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
    /// Set where the file is read without locks, which is sound only while nobody writes to it.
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
        // Without a name, SQLite makes a temporary database.
        return Ok(Opened { connection: Connection::open("")?, unlocked: None });
    }
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
    // Led by a folder, a name such as `:memory:` is a file like any other.
    let file = Path::new(".").join(path);
    if let Some(folder) = file.parent().filter(|_| access == Access::Create) {
        // If this fails, so does opening.
        let _ = fs::create_dir_all(folder);
    }
    // Nothing is made beside the file until it is first read.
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
    // A log that holds anything holds commits, or is a writer's, and must be read the usual way.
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

/// Whether the file's folder is read-only. Any other failure shows again at the next statement.
fn lacks_room_for_log(connection: &Connection) -> bool {
    let read = connection
        .busy_timeout(Default::default())
        .and_then(|()| connection.execute_batch("SELECT 1 FROM sqlite_master WHERE 0"));
    read.is_err_and(|error| {
        matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
    })
}

/// Another program may have read the file while it was read-only.
fn make_log_writable(file: &Path) {
    let Ok(permissions) = file.metadata().map(|file| file.permissions()) else { return };
    for part in ["-wal", "-shm"].map(|suffix| beside(file, suffix)) {
        if part.metadata().is_ok_and(|part| part.permissions().readonly()) {
            // If it is another user's, the first write fails and names it.
            let _ = fs::set_permissions(part, permissions.clone());
        }
    }
}

fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
