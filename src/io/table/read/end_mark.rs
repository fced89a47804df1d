//! Drops the Ctrl-Z with which DOS programs, and `copy` on Windows, still end a text file.
//!
//! The mark is looked for after the text is decoded, because in UTF-16 the same byte is half of
//! many letters.

use std::io::{self, BufRead, BufReader, Read};

const CTRL_Z: u8 = 0x1a;

pub(super) fn strip(text: &str) -> &str {
    &text[..start_of_mark(text.as_bytes())]
}

/// Returns the position of the Ctrl-Z that ends a text, or the text's length if there is none. Line
/// ends and further Ctrl-Zs may follow that position.
fn start_of_mark(text: &[u8]) -> usize {
    let tail =
        text.iter().rev().take_while(|byte| matches!(**byte, CTRL_Z | b'\r' | b'\n')).count();
    (text.len() - tail..text.len()).find(|&at| text[at] == CTRL_Z).unwrap_or(text.len())
}

/// A reader of UTF-8 text that leaves out a final Ctrl-Z.
pub(super) struct Stripped<R>(BufReader<R>);

impl<R: Read> Stripped<R> {
    pub fn new(text: R) -> Self {
        Self(BufReader::new(text))
    }
}

impl<R: Read> Read for Stripped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let start = start_of_mark(&buffer[..length]);
        let is_at_end = start < length && self.0.fill_buf()?.is_empty();
        Ok(if is_at_end { start } else { length })
    }
}
