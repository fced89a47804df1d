//! Reads and checks the footer of a Parquet file, which holds the schema.
//!
//! The footer is skimmed before Polars parses it, for two reasons. A schema that is nested
//! thousands deep would overflow Polars' stack. And Polars reports encryption or a new type such as
//! `VARIANT` as damage, where the user needs to hear what is unsupported.

use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::FileMetadata;
use polars_parquet_format::thrift;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use super::{Bytes, FORMAT, unsupported};
use crate::io::table::limits;
use crate::io::table::read::damage::{damaged, guarded};
use crate::{Error, Result};

/// The numbers of the fields of `FileMetaData` and `SchemaElement` in the format's definition,
/// `parquet.thrift`.
mod field {
    pub const SCHEMA: i16 = 2;
    pub const ENCRYPTION_ALGORITHM: i16 = 8;

    pub const REPETITION: i16 = 3;
    pub const NAME: i16 = 4;
    pub const CHILDREN: i16 = 5;
    pub const LOGICAL_TYPE: i16 = 10;
}

/// The value of a schema node's repetition that marks the node as repeated.
const REPEATED: i32 = 2;

pub(super) fn read(bytes: &Bytes) -> Result<FileMetadata> {
    // The last eight bytes of the file are the footer's length and the signature.
    let tail_start = bytes.len().saturating_sub(8);
    let length = match *bytes.part(tail_start..bytes.len())? {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => u32::from_le_bytes([a, b, c, d]),
        [.., b'P', b'A', b'R', b'E'] => return Err(encrypted()),
        _ => return Err(damaged(FORMAT, "it does not end with PAR1")),
    };
    let start = tail_start.checked_sub(length.into());
    let start = start.ok_or_else(|| damaged(FORMAT, "its footer is longer than itself"))?;
    let footer = bytes.part(start..tail_start)?;

    let outline = Outline::of(&footer).map_err(|error| damaged(FORMAT, error))?;
    outline.check()?;
    guarded(FORMAT, || Ok(deserialize_metadata(footer)?))
}

fn encrypted() -> Error {
    unsupported("Parquet's encryption", "export it without encryption")
}

/// The parts of a footer that are checked before Polars parses it.
#[derive(Default)]
struct Outline {
    /// The nodes of the schema's tree, starting at the root, with each node before its children.
    nodes: Vec<Node>,
    is_encrypted: bool,
}

#[derive(Default)]
struct Node {
    name: String,
    children: i32,
    is_repeated: bool,
    logical_type: i16,
}

impl Outline {
    fn of(footer: &[u8]) -> thrift::Result<Self> {
        let mut outline = Self::default();
        let mut input = TCompactInputProtocol::new(footer, 8 * footer.len() + 1024);
        each_field(&mut input, |input, number, kind| {
            outline.is_encrypted |= number == field::ENCRYPTION_ALGORITHM;
            if number != field::SCHEMA {
                return skip(input, kind, 0);
            }
            for _ in 0..input.read_list_begin()?.size {
                outline.nodes.push(Node::of(input)?);
            }
            input.read_list_end()
        })?;
        Ok(outline)
    }

    /// Fails if the file is encrypted, is nested too deeply or has a column of an unsupported type.
    fn check(&self) -> Result<()> {
        /// An ancestor of the node that is being checked.
        struct Open {
            children_left: i32,
            depth: usize,
        }
        if self.is_encrypted {
            return Err(encrypted());
        }
        let mut open: Vec<Open> = Vec::new();
        let mut column = "";
        for node in &self.nodes {
            while open.pop_if(|group| group.children_left <= 0).is_some() {}
            if open.len() == 1 {
                column = &node.name;
            }
            let depth = open.last_mut().map_or(0, |parent| {
                parent.children_left -= 1;
                // A list or a map is stored as two nested groups, of which the inner is repeated.
                // Only the outer counts as a level of nesting.
                parent.depth + usize::from(node.children > 0 && !node.is_repeated)
            });
            let checked =
                limits::check_depth(depth.max(open.len() / 2)).and_then(|()| node.check_type());
            checked.map_err(|error| error.at(format!("column `{column}`")))?;
            open.push(Open { children_left: node.children, depth });
        }
        Ok(())
    }
}

impl Node {
    fn of(input: &mut impl TInputProtocol) -> thrift::Result<Self> {
        let mut node = Self::default();
        each_field(input, |input, number, kind| match number {
            field::NAME => input.read_string().map(|name| node.name = name),
            field::CHILDREN => input.read_i32().map(|children| node.children = children),
            field::REPETITION => {
                input.read_i32().map(|repetition| node.is_repeated = repetition == REPEATED)
            }
            field::LOGICAL_TYPE => each_field(input, |input, variant, kind| {
                node.logical_type = variant;
                skip(input, kind, 0)
            }),
            _ => skip(input, kind, 0),
        })?;
        Ok(node)
    }

    fn check_type(&self) -> Result<()> {
        let name = match self.logical_type {
            // These are the members of the `LogicalType` union in `parquet.thrift` that Polars
            // knows. Zero means that the node has no logical type.
            ..=8 | 10..=15 => return Ok(()),
            16 => "VARIANT".into(),
            17 => "GEOMETRY".into(),
            18 => "GEOGRAPHY".into(),
            number => format!("number {number}"),
        };
        Err(unsupported(
            format!("the logical type {name}"),
            "export that column as text, or leave it out",
        ))
    }
}

/// Calls `read` with the number and the type of each field in a Thrift struct. `read` must consume
/// or skip the field's value.
fn each_field<P: TInputProtocol>(
    input: &mut P,
    mut read: impl FnMut(&mut P, i16, TType) -> thrift::Result<()>,
) -> thrift::Result<()> {
    input.read_struct_begin()?;
    loop {
        let field = input.read_field_begin()?;
        if field.field_type == TType::Stop {
            return input.read_struct_end();
        }
        read(input, field.id.unwrap_or_default(), field.field_type)?;
        input.read_field_end()?;
    }
}

/// Skips a Thrift value. The Thrift library's own `skip` fails on byte strings that are not UTF-8,
/// and a column's statistics often are not.
fn skip<P: TInputProtocol>(input: &mut P, kind: TType, depth: usize) -> thrift::Result<()> {
    const MOST_DEPTH: usize = 16;
    match kind {
        TType::String => input.read_bytes().map(drop),
        TType::Struct if depth < MOST_DEPTH => {
            each_field(input, |input, _, kind| skip(input, kind, depth + 1))
        }
        TType::List if depth < MOST_DEPTH => {
            let list = input.read_list_begin()?;
            (0..list.size).try_for_each(|_| skip(input, list.element_type, depth + 1))?;
            input.read_list_end()
        }
        _ => input.skip(kind),
    }
}
