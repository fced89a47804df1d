//! Finds the records in a JSON document or in JSON Lines.
//!
//! The text is streamed through `serde_json`, so a large document is never held whole. The records
//! may be at the top level, under the path that `--records` gives, or in an Open Contracting or
//! 360Giving package.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::end_mark::Stripped;
use super::json_columns::Records;
use super::json_node::Members;
use super::ocds::{self, Parties};
use super::stream::{Stream, empty, unreadable};
use crate::config::InputOptions;
use crate::io::table::flatten::Flat;
use crate::io::table::notes::Notes;
use crate::{Error, Result};

/// How many levels of objects are searched for a list of records, to suggest `--records`.
const MOST_WRAPPER_DEPTH: usize = 3;

pub(super) fn read(stream: Stream, options: &InputOptions, named_as_lines: bool) -> Result<Flat> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(super::encoding(options)?).utf8_passthru(true).strip_bom(true);
    let stream = Stream::new(Stripped::new(decoder.build(stream.into_reader())))?;
    let head = String::from_utf8_lossy(stream.head()).into_owned();
    if head.trim().is_empty() {
        return Err(empty());
    }
    let path =
        options.records.iter().flat_map(|path| path.split('.')).filter(|key| !key.is_empty());
    let mut path: Vec<&str> = path.collect();
    // A package in the 360Giving standard keeps its records under `grants`.
    if path.is_empty() && head.contains("\"grants\"") && head.contains("\"recipientOrganization\"")
    {
        path.push("grants");
    }
    let mut sink = Sink { may_hold_packages: ocds::is_hinted(&head), ..Sink::default() };

    let mut notes = Notes::default();
    if has_lines(&head, named_as_lines) {
        let reject = |number, line: &str, error| notes.reject(options, number, line, error);
        sink.take_lines(BufReader::new(stream.into_reader()), &path, reject)?;
    } else {
        let mut document =
            serde_json::Deserializer::from_reader(BufReader::new(stream.into_reader()));
        let locate = |(error, line): (Error, usize)| error.at(format!("line {line}"));
        sink.take_all(&mut document, &path).map_err(locate)?;
        sink.refuse_wrapper()?;
    }
    if let Some(path) = options.records.as_ref().filter(|_| !sink.reached_path) {
        return Err(Error::call(format!("nothing is at `{path}`"))
            .mend("give the keys down to the records, as in data.items"));
    }
    notes.warnings.extend(sink.parties.warning());
    Ok(Flat { notes, ..sink.records.finish()? })
}

/// Returns whether the file is JSON Lines. Each line is then parsed separately, so that a broken
/// line can be set aside.
fn has_lines(head: &str, named_as_lines: bool) -> bool {
    let mut lines = head.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let second = lines.next().unwrap_or_default();
    let is_whole =
        |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    if named_as_lines {
        first != "{" && !first.starts_with('[')
    } else {
        is_whole(first) && !second.is_empty()
    }
}

/// Reads a few blocks of whole lines for each thread. Returns none at the end of the text.
fn next_blocks(text: &mut impl BufRead) -> std::io::Result<Vec<Vec<u8>>> {
    const BLOCK_BYTES: usize = 1 << 20;
    const BLOCKS_PER_THREAD: usize = 4;
    let mut blocks = Vec::new();
    while blocks.len() < BLOCKS_PER_THREAD * rayon::current_num_threads() {
        let mut block = Vec::with_capacity(2 * BLOCK_BYTES);
        text.take(BLOCK_BYTES as u64).read_to_end(&mut block)?;
        text.read_until(b'\n', &mut block)?;
        if block.is_empty() {
            break;
        }
        blocks.push(block);
    }
    Ok(blocks)
}

/// Parses a block of lines, and counts them. Returns `None` unless each line is empty or one plain
/// record.
fn plain_records(block: &[u8]) -> Option<(Records, usize)> {
    let (mut records, mut lines) = (Records::default(), 0);
    for line in str::from_utf8(block).ok()?.lines() {
        lines += 1;
        if !line.trim_ascii().is_empty() {
            let object: Members = serde_json::from_str(line).ok()?;
            if ocds::is_release_or_record(&object) || ocds::may_be_package(&object) {
                return None;
            }
            records.push(&object).ok()?;
        }
    }
    Some((records, lines))
}

/// Collects the records that a walk through the JSON finds.
#[derive(Default)]
struct Sink {
    records: Records,
    parties: Parties,
    /// Whether the start of the file looks like Open Contracting data.
    may_hold_packages: bool,
    /// Whether anything was found at the path that `--records` gives.
    reached_path: bool,
    /// The path to a list of objects inside the first record, if that record may be only a wrapper
    /// such as `{"data": [...]}`.
    wrapped: Option<String>,
    /// The error that stopped the walk, unless it was a syntax error. Serde's own errors can carry
    /// only a message, so ours is kept here.
    failure: Option<Error>,
}

impl Sink {
    /// Collects the records from JSON Lines, and calls `reject` with each broken line and its number.
    ///
    /// Blocks of plain records are parsed on all threads. Any other block is taken a line at a time.
    fn take_lines(
        &mut self,
        mut text: impl BufRead + Send,
        path: &[&str],
        mut reject: impl FnMut(usize, &str, Error) -> Result<()> + Send,
    ) -> Result<()> {
        let mut number = 0;
        let mut blocks = next_blocks(&mut text).map_err(unreadable)?;
        while !blocks.is_empty() {
            let parse = |block: &Vec<u8>| path.is_empty().then(|| plain_records(block)).flatten();
            let take = || {
                let parsed: Vec<_> = blocks.par_iter().with_max_len(1).map(parse).collect();
                for (block, parsed) in blocks.iter().zip(parsed) {
                    if let Some((records, lines)) = parsed
                        && self.records.append(records)
                    {
                        number += lines;
                        self.reached_path = true;
                        continue;
                    }
                    for line in block.split_inclusive(|&byte| byte == b'\n') {
                        number += 1;
                        let line = line.strip_suffix(b"\n").unwrap_or(line);
                        if let Err((error, _)) = self.take_line(line, path) {
                            reject(number, String::from_utf8_lossy(line).trim_end(), error)?;
                        }
                    }
                }
                Ok(())
            };
            let (next, taken) = rayon::join(|| next_blocks(&mut text), take);
            blocks = taken.and(next.map_err(unreadable))?;
        }
        Ok(())
    }

    fn take_line(&mut self, line: &[u8], path: &[&str]) -> Result<(), (Error, usize)> {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        // The whole line's syntax is checked first, so that a line with a syntax error adds no
        // records.
        serde_json::from_slice::<&RawValue>(line).map_err(|error| (malformed(&error), 1))?;
        self.take_all(&mut serde_json::Deserializer::from_slice(line), path)
    }

    /// Collects the records from every JSON value in the text. An error is returned with its line
    /// number.
    fn take_all<'de, R: serde_json::de::Read<'de>>(
        &mut self,
        text: &mut serde_json::Deserializer<R>,
        path: &[&str],
    ) -> Result<(), (Error, usize)> {
        while text.end().is_err() {
            if let Err(error) =
                (Walk { sink: self, path, is_outermost: true }).deserialize(&mut *text)
            {
                return Err((
                    self.failure.take().unwrap_or_else(|| malformed(&error)),
                    error.line(),
                ));
            }
        }
        Ok(())
    }

    fn take_object(&mut self, object: &Members, is_outermost: bool) -> Result<()> {
        if ocds::is_release_or_record(object) {
            return self.parties.take(object, &mut self.records);
        } else if let Some(contents) = ocds::package_contents(object)? {
            return contents
                .into_iter()
                .try_for_each(|item| self.parties.take(&Members::of(item)?, &mut self.records));
        } else if is_outermost && self.records.len() == 0 {
            self.wrapped = object.path_to_records(MOST_WRAPPER_DEPTH);
        }
        self.records.push(object)
    }

    /// Fails if the file is a single object that wraps a list of records, such as `{"data":
    /// [...]}`. Reading that as one record is never what the user wants.
    fn refuse_wrapper(&self) -> Result<()> {
        match self.wrapped.as_ref().filter(|_| self.records.len() == 1) {
            Some(path) => Err(Error::input("the file is one object, not a list of records")
                .mend(format!("pass --records {path}"))),
            None => Ok(()),
        }
    }

    /// Keeps `error` to be reported, and returns a Serde error that ends the walk.
    fn stop<E: de::Error>(&mut self, error: Error) -> E {
        self.failure = Some(error);
        E::custom("stopped")
    }
}

fn malformed(error: &serde_json::Error) -> Error {
    if error.is_io() {
        return unreadable(error);
    }
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(message.as_str(), |(problem, _)| problem);
    let mend = if problem.contains("unicode") {
        "name the file's encoding with --encoding"
    } else {
        "mend the JSON there"
    };
    Error::input(format!("{problem} at column {}", error.column())).mend(mend)
}

/// A Serde visitor that follows the keys in `path`, through any lists on the way, and hands the
/// objects at the end of the path to the sink.
struct Walk<'a> {
    sink: &'a mut Sink,
    path: &'a [&'a str],
    is_outermost: bool,
}

impl<'a> Walk<'a> {
    fn within<'b>(&'b mut self, path: &'a [&'a str]) -> Walk<'b> {
        Walk { sink: self.sink, path, is_outermost: false }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.sink.reached_path |= self.path.is_empty();
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object for each record")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.within(self.path))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let mut members = Vec::<(String, Box<RawValue>)>::new();
        let mut is_package = false;
        while let Some(key) = map.next_key::<String>()? {
            match self.path {
                [wanted, rest @ ..] if key == *wanted => map.next_value_seed(self.within(rest))?,
                [_, ..] => drop(map.next_value::<IgnoredAny>()?),
                [] if self.sink.may_hold_packages
                    && ocds::opens_package(&key, members.iter().map(|(key, _)| key.as_str())) =>
                {
                    is_package = true;
                    map.next_value_seed(Package(self.sink))?;
                }
                [] => members.push((key, map.next_value()?)),
            }
        }
        if !self.path.is_empty() || is_package {
            return Ok(());
        }
        let object =
            Members(members.iter().map(|(key, value)| (key.into(), value.as_ref())).collect());
        self.sink.take_object(&object, self.is_outermost).map_err(|error| self.sink.stop(error))
    }
}

/// A Serde visitor for the list of releases or records in an Open Contracting package. It hands
/// them to the sink one at a time.
struct Package<'a>(&'a mut Sink);

impl<'de> DeserializeSeed<'de> for Package<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Package<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of Open Contracting releases or records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(sink) = self;
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            let taken =
                Members::of(&item).and_then(|item| sink.parties.take(&item, &mut sink.records));
            taken.map_err(|error| sink.stop(error))?;
        }
        Ok(())
    }
}
