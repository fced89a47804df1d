//! Writes Parquet files, with Polars' page encoders but not its file writer.
//!
//! Polars' writer would lose the types that an input stored, such as maps and UUIDs (see
//! [`Stored`]), and it encodes on a thread pool that ignores `--threads`. The `parquet` crate's
//! writer is faster, but it cannot write Polars' 128-bit integers, and handing it Polars' arrays
//! takes as much code as this module, some of it unsafe.

use std::io::Write;

use polars::prelude::{CompatLevel, DataFrame, PolarsResult, Series};
use polars_arrow::array::ArrayRef;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::write::{
    CompressedPage, CompressionOptions, DynIter, DynStreamingIterator, Encoding, FileWriter,
    ParquetType, SchemaDescriptor, StatisticsOptions, Version, WriteOptions, array_to_columns,
    compress, fallible_streaming_iterator, get_dtype_encoding, to_parquet_type,
};
use rayon::prelude::*;

use crate::io::table::Stored;

const ROWS_PER_GROUP: usize = 65_536;

/// Writes a frame as Parquet with Snappy compression. `stored` returns the type that a column had
/// in a Parquet input, if any, and the column is written in that type again.
pub(crate) fn write_parquet<'a>(
    frame: &DataFrame,
    stored: impl Fn(&str) -> Option<&'a Stored>,
    file: impl Write,
) -> PolarsResult<()> {
    write_compressed(frame, stored, CompressionOptions::Snappy, file)
}

/// Writes a frame as Parquet without compression. Use this for columns of unordered numbers, which
/// take long to compress and shrink little.
pub(crate) fn write_uncompressed(frame: &DataFrame, file: impl Write) -> PolarsResult<()> {
    write_compressed(frame, |_| None, CompressionOptions::Uncompressed, file)
}

fn write_compressed<'a>(
    frame: &DataFrame,
    stored: impl Fn(&str) -> Option<&'a Stored>,
    compression: CompressionOptions,
    file: impl Write,
) -> PolarsResult<()> {
    // If these options asked for statistics, Polars would add a column index, in which a page
    // without a minimum looks to other readers like a page of nulls. Statistics are therefore
    // turned on column by column in `Column::encode`, which writes no index.
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        compression,
        version: Version::V1,
        data_page_size: None,
    };
    let columns = frame.columns().iter().map(|column| column.as_materialized_series());
    let columns: Vec<Column> = columns
        .map(|values| Column::new(values, stored(values.name())))
        .collect::<PolarsResult<_>>()?;
    let hints = columns.iter().map(|column| column.hint.clone()).collect();
    let schema = SchemaDescriptor::new(
        "root".into(),
        columns.iter().map(|column| column.declared.clone()).collect(),
    );
    let mut writer = FileWriter::new_with_parquet_schema(file, hints, schema, options);

    let starts: Vec<usize> = (0..frame.height()).step_by(ROWS_PER_GROUP).collect();
    let rows_from = |start: usize| ROWS_PER_GROUP.min(frame.height() - start);
    for starts in starts.chunks(2 * rayon::current_num_threads()) {
        let encode = |&start: &usize| {
            columns
                .par_iter()
                .with_max_len(1)
                .map(|column| column.encode(start, rows_from(start), options))
                .collect()
        };
        let groups: Vec<Vec<_>> =
            starts.par_iter().with_max_len(1).map(encode).collect::<PolarsResult<_>>()?;
        for (group, &start) in groups.iter().zip(starts) {
            let leaves = group.iter().flatten().map(|pages| {
                let pages =
                    fallible_streaming_iterator::convert(pages.iter().map(PolarsResult::Ok));
                Ok(DynStreamingIterator::new(pages))
            });
            writer.write(rows_from(start) as u64, DynIter::new(leaves))?;
        }
    }
    writer.end(None).map(drop)
}

/// A column that is ready to be encoded.
struct Column {
    values: ArrayRef,
    /// The type that Polars' encoder is given.
    encoded: ParquetType,
    /// The type that the file's schema declares. It differs from `encoded` for a map, for example,
    /// which is encoded as a list.
    declared: ParquetType,
    /// The column's entry in the Arrow schema that is embedded in the file for Arrow-based readers.
    hint: Field,
}

impl Column {
    fn new(series: &Series, stored: Option<&Stored>) -> PolarsResult<Self> {
        let mut field = series.field().to_arrow(CompatLevel::newest());
        let mut values = series.rechunk().to_arrow(0, CompatLevel::newest());
        let narrowed = stored.and_then(|stored| Some((stored, stored.narrow(values.as_ref())?)));
        let stored = narrowed.map(|(stored, narrowed)| {
            field.dtype = narrowed.dtype().clone();
            values = narrowed;
            stored
        });
        let encoded = to_parquet_type(&field)?;
        let declared = stored.map_or_else(|| encoded.clone(), |stored| stored.declare(&encoded));
        make_portable(&mut field.dtype);
        if let (Some(Stored::Map), ArrowDataType::List(entries)) = (stored, &field.dtype) {
            field.dtype = ArrowDataType::Map(entries.clone(), false);
        }
        Ok(Self { values, encoded, declared, hint: field })
    }

    /// Encodes and compresses `rows` rows from `start`. Returns one list of pages for each
    /// primitive inside the column.
    fn encode(
        &self,
        start: usize,
        rows: usize,
        mut options: WriteOptions,
    ) -> PolarsResult<Vec<Vec<CompressedPage>>> {
        let values = self.values.sliced(start, rows);
        // Values are written plain unless they already have a dictionary. Building one takes longer
        // than all the rest of the encoding, and saves little after compression.
        let mut encodings = get_dtype_encoding(values.dtype());
        if !has_dictionary(values.dtype()) {
            encodings.fill(Encoding::Plain);
        }
        if has_sound_statistics(values.dtype()) {
            options.statistics = StatisticsOptions::default();
        }
        let leaves = array_to_columns(values, self.encoded.clone(), options, &encodings)?;
        let compressed =
            |page: PolarsResult<_>| Ok(compress(page?, Vec::new(), options.compression)?);
        leaves.into_iter().map(|pages| pages.map(compressed).collect()).collect()
    }
}

/// Returns whether to write the minimum and maximum of a column of this type, which readers use to
/// skip row groups.
///
/// Polars combines the pages' bounds as signed numbers or as bytes, which is wrong for unsigned
/// numbers and decimals. Readers disagree on how NaN sorts among floats. For unsorted text, the
/// bounds would cost as much as the encoding and let a reader skip nothing.
fn has_sound_statistics(data_type: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    matches!(data_type, Int8 | Int16 | Int32 | Int64 | Date32 | Timestamp(..))
}

fn has_dictionary(data_type: &ArrowDataType) -> bool {
    match data_type {
        ArrowDataType::Dictionary(..) => true,
        ArrowDataType::Struct(members) => {
            members.iter().any(|member| has_dictionary(&member.dtype))
        }
        other => other.inner_dtype().is_some_and(has_dictionary),
    }
}

/// Replaces Polars' string views and 64-bit list offsets with the ordinary Arrow types, because
/// other readers support them poorly. Only the embedded schema changes, and not the pages.
fn make_portable(data_type: &mut ArrowDataType) {
    match data_type {
        ArrowDataType::Utf8View => *data_type = ArrowDataType::Utf8,
        ArrowDataType::BinaryView => *data_type = ArrowDataType::Binary,
        ArrowDataType::LargeList(item) => {
            make_portable(&mut item.dtype);
            *data_type = ArrowDataType::List(item.clone());
        }
        ArrowDataType::FixedSizeList(item, _) => make_portable(&mut item.dtype),
        ArrowDataType::Struct(members) => {
            members.iter_mut().for_each(|member| make_portable(&mut member.dtype))
        }
        _ => {}
    }
}
