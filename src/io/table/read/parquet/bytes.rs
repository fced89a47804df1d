//! Random access to the bytes of a Parquet file.
//!
//! Ranges are read through the handle that the file was opened with, and the file is never mapped
//! into memory. A file that is truncated during the run therefore gives an error, where a mapped
//! file would kill the process.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use polars_buffer::Buffer;

use super::FORMAT;
use crate::Result;
use crate::io::table::read::damage::damaged;
use crate::io::table::read::stream::{Stream, unreadable};

pub(super) enum Bytes {
    File {
        file: Mutex<File>,
        length: u64,
    },
    /// A whole file that came through a pipe or out of an archive, and so cannot be read in ranges.
    Memory(Buffer<u8>),
}

impl Bytes {
    pub fn of(mut stream: Stream) -> Result<Self> {
        Ok(match stream.plain_file.take() {
            Some(file) => {
                let length = file.metadata().map_err(unreadable)?.len();
                Self::File { file: Mutex::new(file), length }
            }
            None => Self::Memory(stream.into_bytes()?.into()),
        })
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File { length, .. } => *length,
            Self::Memory(whole) => whole.len() as u64,
        }
    }

    pub fn part(&self, range: Range<u64>) -> Result<Buffer<u8>> {
        if range.start > range.end || range.end > self.len() {
            return Err(damaged(FORMAT, "its footer points past its end"));
        }
        match self {
            Self::Memory(whole) => {
                Ok(whole.clone().sliced(range.start as usize..range.end as usize))
            }
            Self::File { file, .. } => {
                let mut part = vec![0; (range.end - range.start) as usize];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;
                file.read_exact(&mut part).map_err(unreadable)?;
                Ok(part.into())
            }
        }
    }
}
