//! Passes tables between Python and Rust as Arrow C streams. Polars, PyArrow and DuckDB all speak
//! that protocol, so this crate is tied to no version of any of them.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use onefold::polars::prelude::*;
use polars_arrow::array::{Array, StructArray, new_empty_array};
use polars_arrow::datatypes::{ArrowDataType, Field as ArrowField};
use polars_arrow::ffi::{
    ArrowArrayStream, ArrowArrayStreamReader, export_array_to_c, export_iterator,
    import_array_from_c,
};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::{InputError, panic_message};

const STREAM: &CStr = c"arrow_array_stream";

#[pyclass(frozen, module = "onefold._native")]
pub struct Frame {
    pub frame: DataFrame,
    level: CompatLevel,
}

impl From<DataFrame> for Frame {
    fn from(frame: DataFrame) -> Self {
        Self { frame, level: CompatLevel::newest() }
    }
}

impl Frame {
    /// Wraps a frame so that it is exported without Arrow's view types, which Spark cannot read.
    pub fn plain(frame: DataFrame) -> Self {
        Self { frame, level: CompatLevel::oldest() }
    }
}

#[pymethods]
impl Frame {
    /// Reads the whole of any Python object that has `__arrow_c_stream__`.
    #[new]
    pub fn new(py: Python, source: &Bound<PyAny>) -> PyResult<Self> {
        let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let pointer = capsule.pointer_checked(Some(STREAM))?.cast::<ArrowArrayStream>();
        // SAFETY: a capsule of this name holds a stream, and the protocol lets its consumer move it
        // out.
        let stream = Box::new(unsafe { pointer.replace(ArrowArrayStream::empty()) });
        // The GIL is released while reading, because the stream's producer may need it on other
        // threads.
        let cause = match py.detach(|| catch_unwind(AssertUnwindSafe(|| read(stream)))) {
            Ok(Ok(frame)) => return Ok(frame.into()),
            Ok(Err(error)) => error.to_string(),
            Err(panic) => panic_message(&*panic).to_owned(),
        };
        py.check_signals()?;
        Err(InputError::new_err(format!(
            "the frame cannot be read: {cause}\n  help: give a table whose columns have distinct names and plain types"
        )))
    }

    /// Exports the frame as a stream of one batch. `requested_schema` is ignored, as the protocol
    /// allows.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let columns = || self.frame.columns().iter().map(Column::as_materialized_series);
        let fields = columns().map(|column| column.field().to_arrow(self.level)).collect();
        let arrays = columns().map(|column| column.rechunk().to_arrow(0, self.level)).collect();
        let whole =
            StructArray::new(ArrowDataType::Struct(fields), self.frame.height(), arrays, None);
        let field = ArrowField::new(PlSmallStr::EMPTY, whole.dtype().clone(), false);
        PyCapsule::new_with_value(
            py,
            export_iterator(Box::new([Ok(whole.boxed())].into_iter()), field),
            STREAM,
        )
    }
}

fn read(stream: Box<ArrowArrayStream>) -> PolarsResult<DataFrame> {
    // SAFETY: the stream comes from a producer of the Arrow C interface, which vouches for it.
    let mut reader = unsafe { ArrowArrayStreamReader::try_new(stream) }?;
    if let ArrowDataType::Struct(columns) = &reader.field().dtype {
        columns.iter().try_for_each(require_known)?;
    }
    let mut frame = frame_of(&*new_empty_array(reader.field().dtype.clone()))?;
    // SAFETY: the stream's producer vouches for each batch, as the Arrow C interface requires.
    while let Some(batch) = unsafe { reader.next() } {
        frame.vstack_mut_owned(frame_of(&*batch?)?)?;
    }
    Ok(frame)
}

/// Refuses a column of a type that Polars lacks. Polars itself would panic, and not name the
/// column.
fn require_known(column: &ArrowField) -> PolarsResult<()> {
    let dtype = onefold::readable_field(column)?.dtype;
    let is_known = catch_unwind(AssertUnwindSafe(|| new_empty_array(dtype))).is_ok();
    polars_ensure!(is_known, ComputeError: "column `{}` is of a type that Polars lacks", column.name);
    Ok(())
}

fn frame_of(batch: &dyn Array) -> PolarsResult<DataFrame> {
    let Some(batch) = batch.as_any().downcast_ref::<StructArray>() else {
        polars_bail!(ComputeError: "it is a single column");
    };
    let column = |(field, values): (&ArrowField, Box<dyn Array>)| {
        let readable = onefold::readable_field(field)?;
        let values = match readable == *field {
            true => values,
            // SAFETY: `readable_field` only chooses a type with the same layout in memory.
            false => {
                unsafe { import_array_from_c(export_array_to_c(values), readable.dtype.clone()) }?
            }
        };
        Series::try_from((&readable, values))
            .map(Column::from)
            .map_err(|error| error.wrap_msg(|cause| format!("column `{}`: {cause}", field.name)))
    };
    DataFrame::new(
        batch.len(),
        batch
            .fields()
            .iter()
            .zip(batch.values().to_vec())
            .map(column)
            .collect::<PolarsResult<_>>()?,
    )
}
