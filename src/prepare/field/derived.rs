//! Builds the fields that SQL reads. Their values are not cleaned. They go through the steps that
//! the SQL states, such as `lower` or `substr`.

use super::{Field, MISSING};
use crate::Result;
use crate::base::packed::Strings;
use crate::config::Derived;
use crate::io::table::{Table, Texts};

impl Field {
    /// Makes a field of a value that SQL computes. A list stays one value, and a value may be
    /// empty, so such a field cannot be split into words.
    pub(super) fn derived(value: &Derived, table: &Table) -> Result<Self> {
        let computed = table.compute(value)?;
        let by_result = Self::of_texts(&computed.results);
        let cells = computed.of_row.iter().map(|&at| by_result.cells[at as usize]).collect();
        Ok(Self { cells, ..by_result })
    }

    /// Makes a field with a profile for each text, without any cleaning.
    pub(super) fn of_texts(texts: &Texts) -> Self {
        let (values, codes) = Strings::numbered_in_order(texts.filled().collect());
        let mut cells = vec![MISSING; texts.len()];
        texts.filled_rows().zip(codes).for_each(|(row, code)| cells[row] = code);
        Self { values, cells, ..Self::default() }
    }
}
