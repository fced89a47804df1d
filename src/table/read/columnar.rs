//! Parquet and Arrow IPC, whose types pass through.

use std::fs::File;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use polars::io::mmap::MmapBytesReader;
use polars::prelude::*;
use polars_parquet::read::{FileMetadata, RowGroupMetadata};
use polars_parquet::write::schema_to_metadata_key;
use rayon::prelude::*;

use super::stream::Stream;
use crate::table::flatten::Flat;
use crate::table::{Original, Stored, readable_field};
use crate::{Error, Result};

pub(super) fn parquet(stream: Stream) -> Result<Flat> {
    let original = stream.plain_file.as_deref().and_then(Original::of);
    let (frame, metadata) = match stream.plain_file.clone() {
        Some(path) => frame_and_footer(|| Ok(File::open(&path)?))?,
        None => {
            let bytes = stream.into_bytes()?;
            frame_and_footer(|| Ok(Cursor::new(&bytes)))?
        }
    };
    let mut flat = Flat::of_frame(&frame)?;
    flat.notes.stored = Stored::in_schema(metadata.schema().fields(), &[]);
    flat.notes.originals.extend(original);
    Ok(flat)
}

fn frame_and_footer<R: MmapBytesReader>(
    open: impl Fn() -> PolarsResult<R> + Sync,
) -> Result<(DataFrame, FileMetadata)> {
    let (mut footer, given) = guarded("Parquet", || {
        let mut reader = reader(open()?);
        Ok(((**reader.get_metadata()?).clone(), reader.schema()?))
    })?;
    let schema = given.iter_values().map(readable_field).collect::<PolarsResult<ArrowSchema>>();
    let schema =
        schema.map_err(|error| Error::input(error).mend("export that column as text, or leave it out"))?;
    if schema != *given {
        footer.key_value_metadata = Some(vec![schema_to_metadata_key(&schema)]);
    }
    Ok((guarded("Parquet", || row_groups(&footer, open))?, footer))
}

fn reader<R: MmapBytesReader>(bytes: R) -> ParquetReader<R> {
    ParquetReader::new(bytes).read_parallel(ParallelStrategy::None)
}

/// Work is shared out here rather than by Polars, whose threads ignore `--threads`. A few columns
/// are read and joined up at a time, so that the table is never held twice.
fn row_groups<R: MmapBytesReader>(
    metadata: &FileMetadata,
    open: impl Fn() -> PolarsResult<R> + Sync,
) -> PolarsResult<DataFrame> {
    const MOST_PASSES: usize = 32;

    // Given the whole footer and a slice, Polars would decode the dictionaries of all earlier groups.
    let bare = FileMetadata { row_groups: Vec::new(), num_rows: 0, ..metadata.clone() };
    let alone = |group: &RowGroupMetadata| FileMetadata {
        row_groups: vec![group.clone()],
        num_rows: group.num_rows(),
        ..bare.clone()
    };
    // The first footer has no rows, so that a file without any still gives its columns.
    let footers: Vec<_> =
        [bare.clone()].into_iter().chain(metadata.row_groups.iter().map(alone)).map(Arc::new).collect();
    let height = footers.iter().map(|footer| footer.num_rows).sum();
    let read_group = |columns: &[usize], footer: &FileMetadataRef| {
        let mut reader =
            reader(open()?).with_slice(Some((0, footer.num_rows))).with_projection(Some(columns.to_vec()));
        reader.set_metadata(footer.clone());
        whole(reader.finish()?, footer.num_rows)
    };
    let read_columns = |columns: &[usize]| {
        let pieces = footers.par_iter().with_max_len(1).map(|footer| read_group(columns, footer));
        let mut pieces = pieces.collect::<PolarsResult<Vec<_>>>()?.into_iter();
        let mut frame = pieces.next().unwrap_or_default();
        pieces.try_for_each(|piece| frame.vstack_mut_owned(piece).map(drop))?;
        Ok(frame.columns().iter().map(Column::rechunk).collect::<Vec<_>>())
    };
    let positions: Vec<usize> = (0..metadata.schema().fields().len()).collect();
    let passes = positions.par_chunks(positions.len().div_ceil(MOST_PASSES).max(1)).with_max_len(1);
    let columns: Vec<Vec<Column>> = passes.map(read_columns).collect::<PolarsResult<_>>()?;
    DataFrame::new(height, columns.concat())
}

pub(super) fn ipc(stream: Stream) -> Result<Flat> {
    let is_file = stream.head().starts_with(b"ARROW1");
    let bytes = Cursor::new(stream.into_bytes()?);
    let read = || if is_file { IpcReader::new(bytes).finish() } else { IpcStreamReader::new(bytes).finish() };
    Flat::of_frame(&guarded("Arrow IPC", read)?)
}

/// Polars trusts a file's pages to hold as many rows as its footer says.
fn whole(frame: DataFrame, rows: usize) -> PolarsResult<DataFrame> {
    polars_ensure!(frame.columns().iter().all(|column| column.len() == rows), ComputeError: "rows are missing");
    Ok(frame)
}

/// Polars panics on some damaged files.
fn guarded<T>(format: &str, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(read)) => return Ok(read),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its contents are damaged, or of an unsupported type".into(),
    };
    let cause = cause.lines().next().unwrap_or_default();
    Err(Error::input(format!("not a whole {format} file: {cause}")).mend("copy or export it again"))
}
