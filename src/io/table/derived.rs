//! Computes values by SQL from a table's columns, and gives a table its config's derived columns.
//!
//! A derived column is found by name like any other, but is not in the table's frame. So it is
//! never merged, stored or hashed, and it is computed only when something reads it.

use std::sync::OnceLock;

use foldhash::HashMap;
use polars::prelude::Series;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Dictionary, Table, Texts};
use crate::Result;
use crate::config::sql::Program;
use crate::config::{Derived, DerivedColumns, same_column};

#[derive(Clone)]
pub(super) struct DerivedColumn {
    pub name: String,
    value: Derived,
    computed: OnceLock<Series>,
}

impl DerivedColumn {
    fn new(name: &str, value: &Derived) -> Self {
        Self { name: name.into(), value: value.clone(), computed: OnceLock::new() }
    }

    /// Returns the same column for other rows or changed cells.
    pub fn anew(&self) -> Self {
        Self::new(&self.name, &self.value)
    }
}

/// A value that was computed once for each distinct combination of the cells that it reads.
pub(crate) struct Computed {
    /// The result for each combination, which is `None` for SQL's NULL.
    pub results: Texts,
    /// Each row's position in `results`.
    pub of_row: Vec<u32>,
}

impl Computed {
    pub fn by_row(&self) -> impl Iterator<Item = Option<&str>> {
        self.of_row.iter().map(|&at| self.results.get(at as usize))
    }
}

impl Table {
    /// Gives the table these derived columns, in place of any that it had.
    pub fn derive(&mut self, columns: &DerivedColumns) {
        self.derived.clear();
        columns.iter().for_each(|(name, sql)| self.add_derived(name, sql.tree()));
    }

    pub fn add_derived(&mut self, name: &str, value: &Derived) {
        self.derived.push(DerivedColumn::new(name, value));
    }

    pub fn is_derived(&self, name: &str) -> bool {
        self.derived.iter().any(|column| same_column(&column.name, name))
    }

    /// Returns the derived column of this name, if there is one.
    pub(super) fn derived_column(&self, name: &str) -> Result<Option<Series>> {
        let Some(column) = self.derived.iter().find(|column| same_column(&column.name, name))
        else {
            return Ok(None);
        };
        // Two threads may both compute it. Waiting for the other could deadlock, because a thread
        // that waits inside the pool takes up other work.
        if column.computed.get().is_none() {
            let name = &column.name;
            let computed = self.compute(&column.value);
            let computed =
                computed.map_err(|error| error.at(format!("derived column `{name}`")))?;
            _ = column.computed.set(Texts::from_iter(computed.by_row()).into_series(name.into()));
        }
        Ok(column.computed.get().cloned())
    }

    /// Computes a value for every row. A column that the table lacks counts as NULL, as it must in
    /// a store's batch or a new pair. A config's columns were checked against its whole input.
    pub fn compute(&self, value: &Derived) -> Result<Computed> {
        let texts = |name: &str| match self.texts(name) {
            Err(_) if !self.is_derived(name) => Ok((0..self.len()).map(|_| None::<&str>).collect()),
            found => found,
        };
        let columns: Vec<Texts> = value.columns().into_iter().map(texts).collect::<Result<_>>()?;
        let (first_rows, of_row) = combinations(&columns);
        let program = Program::of(value)?;
        let run = |&row: &usize| {
            let cells: SmallVec<[_; 4]> = columns.iter().map(|column| column.get(row)).collect();
            program.run(&cells)
        };
        // Outside a job's pool, as when a server reads a query, working in parallel would start
        // threads that `--threads` does not limit.
        let results: Result<Vec<_>> = match rayon::current_thread_index() {
            Some(_) => first_rows.par_iter().map(run).collect(),
            None => first_rows.iter().map(run).collect(),
        };
        Ok(Computed { results: results?.into_iter().collect(), of_row })
    }
}

/// Numbers the distinct combinations of values in some columns. Returns the first row that has each
/// combination, and each row's number.
fn combinations(columns: &[Texts]) -> (Vec<usize>, Vec<u32>) {
    let codes_of = |column: &Texts| {
        // A dictionary gives a null the code of empty text, and SQL tells the two apart.
        let codes = Dictionary::of(std::slice::from_ref(column)).codes.into_iter();
        let apart = |(code, text): (u32, Option<&str>)| text.map_or(0, |_| code + 1);
        Vec::from_iter(codes.zip(column.iter()).map(apart))
    };
    let combine = |earlier: Vec<u32>, codes: Vec<u32>| {
        let mut numbers = HashMap::<(u32, u32), u32>::default();
        let number = |both| {
            let next = numbers.len() as u32;
            *numbers.entry(both).or_insert(next)
        };
        earlier.into_iter().zip(codes).map(number).collect()
    };
    let mut of_row = columns.iter().map(codes_of).reduce(combine).unwrap_or_default();
    let mut numbers = vec![None; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut first_rows = Vec::new();
    for (row, code) in of_row.iter_mut().enumerate() {
        *code = *numbers[*code as usize].get_or_insert_with(|| {
            first_rows.push(row);
            first_rows.len() as u32 - 1
        });
    }
    (first_rows, of_row)
}
