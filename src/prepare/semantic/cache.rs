//! Keeps embeddings in a SQLite file between runs, so that no text is embedded twice. A vector is
//! keyed by a hash of its model and its text.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use sha2::{Digest, Sha256};

use crate::prepare::field::embeddings::{from_bytes, to_bytes};
use crate::{Error, Result};

const MEND: &str = "set ONEFOLD_CACHE to a folder that you can write to";

/// Returns the folder in which vectors and downloaded models are kept.
pub(super) fn folder() -> Result<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let usual = || {
        Some(
            named("XDG_CACHE_HOME")
                .or_else(|| Some(env::home_dir()?.join(".cache")))?
                .join("onefold"),
        )
    };
    named("ONEFOLD_CACHE")
        .or_else(usual)
        .ok_or_else(|| Error::output("there is no home folder for a cache").mend(MEND))
}

pub(super) fn failure(error: impl Display, path: &Path) -> Error {
    Error::output(format!("cannot use this cache: {error}"))
        .in_file(path)
        .mend(format!("delete it, or {MEND}"))
}

pub(super) struct Cache {
    connection: Connection,
    path: PathBuf,
    /// A hasher that has been fed the model's identity. Each key continues from a copy of it.
    hasher: Sha256,
}

impl Cache {
    pub fn open(model: &str) -> Result<Self> {
        let folder = folder()?;
        std::fs::create_dir_all(&folder).map_err(|error| failure(error, &folder))?;
        let path = folder.join("vectors-1.db");
        let open = || -> rusqlite::Result<Connection> {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(Duration::from_secs(600))?;
            connection.execute_batch(
                "CREATE TABLE IF NOT EXISTS vectors (key blob PRIMARY KEY, vector blob)",
            )?;
            Ok(connection)
        };
        let connection = open().map_err(|error| failure(error, &path))?;
        Ok(Self { connection, path, hasher: Sha256::new_with_prefix(Sha256::digest(model)) })
    }

    /// Fills each empty item of `vectors` with the cached vector of its text, if there is one.
    pub fn fill(&mut self, texts: &[&str], vectors: &mut [Vec<i16>]) -> Result<()> {
        let mut fill = || -> rusqlite::Result<()> {
            let transaction = self.connection.transaction()?;
            let mut query = transaction.prepare("SELECT vector FROM vectors WHERE key = ?1")?;
            for (text, vector) in
                texts.iter().zip(&mut *vectors).filter(|(_, vector)| vector.is_empty())
            {
                let bytes: Option<Vec<u8>> =
                    query.query_row([key(&self.hasher, text)], |row| row.get(0)).optional()?;
                *vector = from_bytes(&bytes.unwrap_or_default());
            }
            Ok(())
        };
        fill().map_err(|error| failure(error, &self.path))
    }

    pub fn keep<'a>(&mut self, vectors: impl Iterator<Item = (&'a str, &'a [i16])>) -> Result<()> {
        let keep = || {
            let transaction =
                self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (text, vector) in vectors {
                let mut insert =
                    transaction.prepare_cached("INSERT OR IGNORE INTO vectors VALUES (?1, ?2)")?;
                insert.execute([key(&self.hasher, text), to_bytes(vector)])?;
            }
            transaction.commit()
        };
        keep().map_err(|error| failure(error, &self.path))
    }
}

fn key(model: &Sha256, text: &str) -> Vec<u8> {
    model.clone().chain_update(text).finalize()[..16].to_vec()
}
