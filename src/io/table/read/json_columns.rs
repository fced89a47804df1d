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

    /// Adds the records of a `later` part of the file, unless the two together might pass the limit
    /// on columns. Returns whether it did.
    pub fn append(&mut self, later: Self) -> bool {
        let fits = limits::check_columns(self.paths + later.paths).is_ok();
        if fits {
            self.root.append(self.height, later.root);
            self.height += later.height;
            self.paths = self.root.paths();
        }
        fits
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
        match node {
            Node::Null | Node::Scalar(..) => 0,
            Node::List(nodes) => {
                let unseen = Self::default();
                let slot = self.items.as_ref().map_or(&unseen, |items| &items.slot);
                nodes.iter().map(|node| slot.new_paths(node)).max().unwrap_or(0)
            }
            Node::Object(members) => {
                let added = |(at, (key, node)): (usize, &(Cow<str>, Node))| match self
                    .position_of(key, at)
                {
                    Some(position) => self.members[position].new_paths(node),
                    None => 1 + Self::default().new_paths(node),
                };
                members.iter().enumerate().map(added).sum()
            }
        }
    }

    /// Finds a member by its key. Most records have their keys in one order, so the `likely`
    /// position is tried first.
    fn position_of(&self, key: &str, likely: usize) -> Option<usize> {
        match self.members.get_index(likely) {
            Some((known, _)) if known == key => Some(likely),
            _ => self.members.get_index_of(key),
        }
    }

    /// Adds the values of a `later` slot, whose first row comes at `row`.
    fn append(&mut self, row: usize, mut later: Self) {
        if self.items.is_some() || later.items.is_some() {
            let later = std::mem::take(later.lists());
            self.lists().append(row, later);
        } else {
            self.scalars.append(row, later.scalars);
        }
        for (key, slot) in later.members {
            self.members.entry(key).or_default().append(row, slot);
        }
    }

    /// Returns the lists at this path. Any plain values so far become lists of one item.
    fn lists(&mut self) -> &mut Items {
        let promote = || Items::one_each(std::mem::take(&mut self.scalars)).into();
        self.items.get_or_insert_with(promote)
    }

    fn push(&mut self, row: usize, node: &Node) {
        match (node, &mut self.items) {
            (Node::Null, _) => {}
            (Node::Scalar(kind, text), None) => self.scalars.push(row, *kind, text),
            (Node::Scalar(..), Some(items)) => items.push(row, std::slice::from_ref(node)),
            (Node::List(nodes), _) => self.lists().push(row, nodes),
            (Node::Object(members), _) => {
                for (at, (key, node)) in members.iter().enumerate() {
                    let known = self.position_of(key, at);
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
        self.pad(row);
        self.texts.push_value(text);
        if kind == Shape::Integer {
            self.longest_integer = self.longest_integer.max(text.len());
        }
        self.admit(kind);
    }

    fn append(&mut self, row: usize, later: Self) {
        let Some(kind) = later.kind else { return };
        self.pad(row);
        self.texts.extend_from_array(&later.texts.freeze());
        self.longest_integer = self.longest_integer.max(later.longest_integer);
        self.admit(kind);
    }

    /// Widens the column's type so that it holds values of this `kind` too.
    fn admit(&mut self, kind: Shape) {
        use Shape::{Float, Integer, Text};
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

    fn append(&mut self, row: usize, later: Self) {
        self.lengths.resize(row, None);
        self.lengths.extend(later.lengths);
        self.slot.append(self.count, later.slot);
        self.count += later.count;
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn records(lines: &[String]) -> Records {
        let mut records = Records::default();
        lines.iter().for_each(|line| records.push(&serde_json::from_str(line).unwrap()).unwrap());
        records
    }

    fn columns(records: Records) -> Vec<(Vec<String>, DataType, Vec<Option<String>>)> {
        let column = |leaf: crate::io::table::flatten::Leaf| {
            let texts = crate::io::table::write::as_json(&leaf.values).unwrap();
            let texts = texts.iter().map(|text| text.map(String::from)).collect();
            (leaf.path, leaf.values.dtype().clone(), texts)
        };
        records.finish().unwrap().leaves.into_iter().map(column).collect()
    }

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn the_parts_of_a_file_give_the_columns_that_the_whole_does(
            lines in prop::collection::vec(
                r#"\{"[ab]":(null|1|2\.5|true|"a text of some length"|\[\]|\[1,null\]|\{"[ab]":(1|\["x"\])\}|\[\{"[ab]":2\},3\])(,"[bc]":7)?\}"#,
                0..8,
            ),
            cut in 0..8_usize,
        ) {
            let (first, second) = lines.split_at(cut.min(lines.len()));
            let mut joined = records(first);
            prop_assert!(joined.append(records(second)));
            prop_assert_eq!(columns(joined), columns(records(&lines)));
        }
    }
}
