//! Builds columns from JSON objects whose shapes differ from record to record.
//!
//! No value is dropped. A key that first appears in the millionth record still gets a column, a
//! column of numbers becomes text if a string turns up in it, and a column becomes a list once any
//! record has a list there. Polars' reader would turn such a list into a string of JSON.

use std::borrow::Cow;

use indexmap::IndexMap;
use polars::prelude::*;
use polars_arrow::array::MutableBinaryViewArray;

use super::json_node::{Members, Node, Shape};
use crate::Result;
use crate::io::table::flatten::Flat;
use crate::io::table::{Texts, limits, lists_of};

#[derive(Default)]
pub(super) struct Records {
    root: Slot,
    height: usize,
    /// The number of distinct paths of keys so far, which the limit on columns applies to.
    paths: usize,
}

impl Records {
    pub fn len(&self) -> usize {
        self.height
    }

    /// Adds a record. If any part of the record is broken, fails and adds nothing.
    pub fn push(&mut self, record: &Members) -> Result<()> {
        let record = Node::object(&record.0, 0)?;
        let paths = self.paths + self.root.new_paths(&record);
        limits::check_columns(paths)?;
        self.root.push(self.height, &record);
        self.height += 1;
        self.paths = if paths > self.paths { self.root.paths() } else { paths };
        Ok(())
    }

    pub fn finish(self) -> Result<Flat> {
        let mut columns = Vec::new();
        for (key, slot) in self.root.members {
            slot.finish(vec![key], self.height, &mut columns)?;
        }
        Ok(Flat::new(self.height, columns))
    }
}

/// All the values found at one path of keys, such as `address.town`. A row that has nothing at the
/// path gets a null.
#[derive(Default)]
struct Slot {
    scalars: Scalars,
    members: IndexMap<String, Slot, foldhash::fast::RandomState>,
    items: Option<Box<Items>>,
}

/// The strings, numbers and booleans found at one path, kept as text until the column's type is
/// known.
#[derive(Default)]
struct Scalars {
    texts: MutableBinaryViewArray<str>,
    kind: Option<Shape>,
    /// The length of the longest integer. If a float could not hold that integer exactly, a column
    /// that mixes integers and floats stays text.
    longest_integer: usize,
}

/// The lists found at one path. `slot` holds the items of all the lists end to end, and `lengths`
/// says how many belong to each row.
#[derive(Default)]
struct Items {
    slot: Slot,
    count: usize,
    lengths: Vec<Option<usize>>,
}

impl Slot {
    fn paths(&self) -> usize {
        let in_items = self.items.as_ref().map_or(0, |items| items.slot.paths());
        in_items + self.members.values().map(|slot| 1 + slot.paths()).sum::<usize>()
    }

    /// Returns a lower bound on the number of new paths of keys that pushing `node` would add.
    fn new_paths(&self, node: &Node) -> usize {
        let unseen = Self::default();
        match node {
            Node::Null | Node::Scalar(..) => 0,
            Node::List(nodes) => {
                let slot = self.items.as_ref().map_or(&unseen, |items| &items.slot);
                nodes.iter().map(|node| slot.new_paths(node)).max().unwrap_or(0)
            }
            Node::Object(members) => {
                let added = |(key, node): &(Cow<str>, Node)| match self.members.get(key.as_ref()) {
                    Some(slot) => slot.new_paths(node),
                    None => 1 + unseen.new_paths(node),
                };
                members.iter().map(added).sum()
            }
        }
    }

    fn push(&mut self, row: usize, node: &Node) {
        match (node, &mut self.items) {
            (Node::Null, _) => {}
            (Node::Scalar(kind, text), None) => self.scalars.push(row, *kind, text),
            (Node::Scalar(..), Some(items)) => items.push(row, std::slice::from_ref(node)),
            (Node::List(nodes), items) => {
                let promote = || Items::one_each(std::mem::take(&mut self.scalars)).into();
                items.get_or_insert_with(promote).push(row, nodes);
            }
            (Node::Object(members), _) => {
                for (key, node) in members {
                    let known = self.members.get_index_of(key.as_ref());
                    let add = || self.members.insert_full(key.to_string(), Self::default()).0;
                    let position = known.unwrap_or_else(add);
                    self.members[position].push(row, node);
                }
            }
        }
    }

    /// Appends the columns for this path, and for all paths below it, to `flat`. A path that holds
    /// objects in some rows and plain values in others gives columns for both.
    fn finish(
        self,
        path: Vec<String>,
        rows: usize,
        flat: &mut Vec<(Vec<String>, Series)>,
    ) -> Result<()> {
        if let Some(items) = self.items {
            flat.push((path.clone(), items.finish(rows)?));
        } else if self.scalars.kind.is_some() || self.members.is_empty() {
            flat.push((path.clone(), self.scalars.finish(rows)?));
        }
        for (key, slot) in self.members {
            slot.finish([&path[..], &[key]].concat(), rows, flat)?;
        }
        Ok(())
    }
}

impl Scalars {
    fn push(&mut self, row: usize, kind: Shape, text: &str) {
        use Shape::{Float, Integer, Text};
        self.pad(row);
        self.texts.push_value(text);
        if kind == Integer {
            self.longest_integer = self.longest_integer.max(text.len());
        }
        self.kind = Some(match (self.kind.unwrap_or(kind), kind) {
            (known, _) if known == kind => kind,
            (Integer | Float, Integer | Float) => Float,
            _ => Text,
        });
    }

    fn pad(&mut self, rows: usize) {
        (self.texts.len()..rows).for_each(|_| self.texts.push_null());
    }

    fn finish(mut self, rows: usize) -> Result<Series> {
        self.pad(rows);
        let texts = Texts::from(self.texts);
        let name = PlSmallStr::EMPTY;
        Ok(match self.kind {
            None => Series::new_null(name, rows),
            Some(Shape::Boolean) => {
                let truths = texts.iter().map(|text| text.map(|text| text == "true"));
                BooleanChunked::from_iter_options(name, truths).into_series()
            }
            Some(Shape::Integer) => texts.into_series(name).strict_cast(&DataType::Int64)?,
            Some(Shape::Float) if self.longest_integer <= f64::DIGITS as usize => {
                texts.into_series(name).strict_cast(&DataType::Float64)?
            }
            Some(_) => texts.into_series(name),
        })
    }
}

impl Items {
    /// Turns the plain values that came before a path's first list into lists of one item each.
    fn one_each(scalars: Scalars) -> Self {
        let texts = Texts::from(scalars.texts);
        let mut items = Self::default();
        for (row, text) in texts.iter().enumerate() {
            if let Some((kind, text)) = scalars.kind.zip(text) {
                items.push(row, &[Node::Scalar(kind, text.into())]);
            }
        }
        items.slot.scalars.longest_integer = scalars.longest_integer;
        items
    }

    fn push(&mut self, row: usize, nodes: &[Node]) {
        self.lengths.resize(row, None);
        self.lengths.push(Some(nodes.len()));
        for node in nodes {
            self.slot.push(self.count, node);
            self.count += 1;
        }
    }

    fn finish(mut self, rows: usize) -> Result<Series> {
        self.lengths.resize(rows, None);
        let has_objects = !self.slot.members.is_empty();
        let mut columns = Vec::new();
        self.slot.finish(Vec::new(), self.count, &mut columns)?;
        if !has_objects {
            return lists_of(&columns[0].1, &self.lengths);
        }
        columns
            .iter_mut()
            .filter(|(path, _)| path.is_empty())
            .for_each(|(path, _)| path.push("value".into()));
        let leaves = Flat::new(self.count, columns).leaves.into_iter();
        let members: Vec<Series> =
            leaves.map(|leaf| leaf.values.with_name(leaf.name.into())).collect();
        let structs = StructChunked::from_series(PlSmallStr::EMPTY, self.count, members.iter())?;
        lists_of(&structs.into_series(), &self.lengths)
    }
}
