//! The bytes of a file or of standard input, with gzip or zstd undone.
//!
//! The first bytes are read ahead, so that the format can be detected even in a pipe, which cannot
//! be rewound.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub(crate) const STANDARD_INPUT: &str = "-";

/// The number of bytes that are read ahead to detect the format.
const HEAD_BYTES: u64 = 1 << 16;

pub(super) struct Stream {
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    /// The file itself, if the stream is an ordinary uncompressed file. The Parquet reader uses it
    /// to read only the ranges that it needs.
    pub plain_file: Option<File>,
}

impl Stream {
    pub fn of_file(file: &File) -> Result<Self> {
        let is_plain = file.metadata().is_ok_and(|metadata| metadata.is_file());
        let plain_file = is_plain.then(|| file.try_clone()).transpose().map_err(unreadable)?;
        Ok(Self { plain_file, ..Self::new(file.try_clone().map_err(unreadable)?)? })
    }

    /// Undoes gzip or zstd, and refuses an empty file.
    pub fn decompressed(self) -> Result<Self> {
        let stream = match self.head() {
            [0x1f, 0x8b, ..] => Self::new(flate2::read::MultiGzDecoder::new(self.into_reader()))?,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                Self::new(zstd::Decoder::new(self.into_reader()).map_err(unreadable)?)?
            }
            _ => self,
        };
        if stream.head.is_empty() { Err(empty()) } else { Ok(stream) }
    }

    pub fn new(mut reader: impl Read + Send + 'static) -> Result<Self> {
        let mut head = Vec::new();
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        Ok(Self { head, rest: Box::new(reader), plain_file: None })
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    pub fn into_reader(self) -> impl Read + Send + 'static {
        Cursor::new(self.head).chain(self.rest)
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        self.rest.read_to_end(&mut self.head).map_err(unreadable)?;
        Ok(self.head)
    }
}

pub(super) fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot be read to its end: {error}")).mend("copy or export it again")
}

pub(super) fn empty() -> Error {
    Error::input("the file is empty")
        .mend("export it again; a header alone would do for no records")
}

/// Removes the extension of a compression format from a path: `a.csv.gz` becomes `a.csv`.
pub(crate) fn without_compression(path: &Path) -> PathBuf {
    let is_compression = |extension: &std::ffi::OsStr| {
        ["gz", "zst", "zstd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    if path.extension().is_some_and(is_compression) {
        path.with_extension("")
    } else {
        path.to_owned()
    }
}
