//! Reads Parquet files, with Polars' page decoders but not its file reader.
//!
//! The ready-made readers get real files wrong. Polars' reader lacks some encodings, ignores
//! checksums, and misreads old-style lists and INT96 timestamps. The `parquet` crate also misreads
//! INT96 timestamps outside the years 1677 to 2262, and refuses Hadoop's LZ4 with several blocks to
//! a frame. Both overflow the stack on a deeply nested schema.
//!
//! So `footer` checks the schema, `lists` and `types` choose what each column is decoded as, and
//! `pages` hands the decoders only what they read correctly. The columns are decoded on the job's
//! thread pool, so that `--threads` holds.

mod bytes;
mod codecs;
mod footer;
mod lists;
mod pages;
mod types;

use polars::prelude::*;
use polars_parquet::read::{FileMetadata, Filter, RowGroupMetadata, column_iter_to_arrays};
use rayon::prelude::*;

use bytes::Bytes;
use types::Decoding;

use super::damage::guarded;
use super::stream::Stream;
use crate::io::table::Stored;
use crate::io::table::flatten::Flat;
use crate::{Error, Result};

const FORMAT: &str = "Parquet";

pub(super) fn read(stream: Stream) -> Result<Flat> {
    let bytes = Bytes::of(stream)?;
    let footer = footer::read(&bytes)?;
    let decodings = Decoding::of_columns(&footer)?;
    let read_column = |decoding: &Decoding| {
        let place = format!("column `{}`", decoding.field.name);
        let (values, warning) =
            column(&bytes, &footer, decoding).map_err(|error| error.at(&place))?;
        Ok((values.into_column(), warning.map(|warning| format!("{place}: {warning}"))))
    };
    // All the columns are read before an error is chosen, so the error reported is always that of
    // the first broken column, whichever thread finishes first.
    let read: Vec<Result<_>> = decodings.par_iter().with_max_len(1).map(read_column).collect();
    let (columns, warnings): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_>>()?;

    let height = footer.row_groups.iter().map(RowGroupMetadata::num_rows).sum();
    let mut flat = Flat::of_frame(&guarded(FORMAT, || DataFrame::new(height, columns))?)?;
    flat.notes.warnings.extend(warnings.into_iter().flatten());
    flat.notes.stored = Stored::in_schema(footer.schema().fields(), &[]);
    Ok(flat)
}

/// Decodes one column from all the row groups, and returns it with any warning. Each column is
/// merged into one chunk as soon as it is read, so that the whole table is never held twice.
fn column(
    bytes: &Bytes,
    footer: &FileMetadata,
    decoding: &Decoding,
) -> Result<(Series, Option<String>)> {
    let groups = footer.row_groups.par_iter().with_max_len(1).filter(|group| group.num_rows() > 0);
    let pieces: Vec<Series> =
        groups.map(|group| piece(bytes, group, decoding)).collect::<Result<_>>()?;
    guarded(FORMAT, || {
        let field = &decoding.field;
        let mut whole = Series::new_empty(field.name.clone(), &DataType::from_arrow_field(field));
        pieces.into_iter().try_for_each(|piece| whole.append_owned(piece).map(drop))?;
        decoding.finish(whole.rechunk())
    })
}

/// Decodes the part of a column that lies in one row group.
fn piece(bytes: &Bytes, group: &RowGroupMetadata, decoding: &Decoding) -> Result<Series> {
    let Decoding { field, leaves, .. } = decoding;
    let chunks = group.columns_under_root_iter(&field.name).into_iter().flatten();
    let pages: Vec<_> = chunks.map(|chunk| pages::of(chunk, bytes)).collect::<Result<_>>()?;
    guarded(FORMAT, || {
        let rows = Filter::new_ranged(0, group.num_rows());
        let (arrays, _) =
            column_iter_to_arrays(pages, leaves.iter().collect(), field.clone(), Some(rows))?;
        let values = Series::try_from((field, arrays))?;
        // Polars does not check that the pages hold as many rows as the footer says.
        polars_ensure!(values.len() == group.num_rows(), ComputeError: "rows are missing");
        Ok(values)
    })
}

/// Returns the error for a file that uses a feature of Parquet that onefold cannot read.
fn unsupported(feature: impl std::fmt::Display, mend: &str) -> Error {
    Error::input(format!("{feature} is not supported")).mend(mend)
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;
    use crate::io::table::write::write_parquet;

    /// Writes a Parquet file with one column of integers. The values compress poorly, so that the
    /// file is longer than the part that `Stream` reads ahead.
    fn saved(path: &std::path::Path, rows: i64) {
        let frame = df!("n" => Vec::from_iter((0..rows).map(|row| row * 7919 % 100_003))).unwrap();
        write_parquet(&frame, |_| None, File::create(path).unwrap()).unwrap();
    }

    #[test]
    fn a_file_that_is_replaced_is_read_as_it_was_and_one_that_is_cut_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let [path, other] = ["f", "g"].map(|name| folder.path().join(name));
        let open = || Stream::of_file(&File::open(&path).unwrap()).unwrap();
        saved(&path, 50_000);
        let stream = open();
        saved(&other, 60_000);
        fs::rename(&other, &path).unwrap();
        assert_eq!(read(stream).unwrap().height, 50_000);

        let bytes = Bytes::of(open()).unwrap();
        let footer = footer::read(&bytes).unwrap();
        File::create(&path).unwrap();
        let error =
            column(&bytes, &footer, &Decoding::of_columns(&footer).unwrap()[0]).unwrap_err();
        assert!(error.to_string().contains("cannot be read to its end"), "{error}");
    }
}
