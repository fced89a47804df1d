//! Takes a Parquet file, and gives columns of the types that it stores.
//!
//! Polars decodes the pages. Its file reader is not used: that maps the file into memory, where a
//! truncation kills the process, and its threads ignore `--threads`.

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
    // Every column is read before any error is picked, so that it is always the first column's.
    let read: Vec<Result<_>> = decodings.par_iter().with_max_len(1).map(read_column).collect();
    let (columns, warnings): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_>>()?;

    let height = footer.row_groups.iter().map(RowGroupMetadata::num_rows).sum();
    let mut flat = Flat::of_frame(&guarded(FORMAT, || DataFrame::new(height, columns))?)?;
    flat.notes.warnings.extend(warnings.into_iter().flatten());
    flat.notes.stored = Stored::in_schema(footer.schema().fields(), &[]);
    Ok(flat)
}

/// A column is joined up as soon as it is read, so that the table is never held twice.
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

fn piece(bytes: &Bytes, group: &RowGroupMetadata, decoding: &Decoding) -> Result<Series> {
    let Decoding { field, leaves, .. } = decoding;
    let chunks = group.columns_under_root_iter(&field.name).into_iter().flatten();
    let pages: Vec<_> = chunks.map(|chunk| pages::of(chunk, bytes)).collect::<Result<_>>()?;
    guarded(FORMAT, || {
        let rows = Filter::new_ranged(0, group.num_rows());
        let (arrays, _) =
            column_iter_to_arrays(pages, leaves.iter().collect(), field.clone(), Some(rows))?;
        let values = Series::try_from((field, arrays))?;
        // Polars trusts the pages to hold as many rows as the footer says.
        polars_ensure!(values.len() == group.num_rows(), ComputeError: "rows are missing");
        Ok(values)
    })
}

/// The refusal of a whole file for a part of the format that cannot be read.
fn unsupported(feature: impl std::fmt::Display, mend: &str) -> Error {
    Error::input(format!("{feature} is not supported")).mend(mend)
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;
    use crate::io::table::write::write_parquet;

    /// A file longer than what is read ahead.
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
