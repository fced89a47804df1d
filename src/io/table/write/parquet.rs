//! Takes a frame, and gives Parquet through Polars' encoders. Its own writer would ignore
//! `--threads` and stored types.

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

/// `stored` gives the type that a column had in the input.
pub(crate) fn write_parquet<'a>(
    frame: &DataFrame,
    stored: impl Fn(&str) -> Option<&'a Stored>,
    file: impl Write,
) -> PolarsResult<()> {
    write_compressed(frame, stored, CompressionOptions::Snappy, file)
}

/// For numbers that have no order, which take long to compress and shrink little.
pub(crate) fn write_uncompressed(frame: &DataFrame, file: impl Write) -> PolarsResult<()> {
    write_compressed(frame, |_| None, CompressionOptions::Uncompressed, file)
}

fn write_compressed<'a>(
    frame: &DataFrame,
    stored: impl Fn(&str) -> Option<&'a Stored>,
    compression: CompressionOptions,
    file: impl Write,
) -> PolarsResult<()> {
    // Given statistics here, the writer adds a column index, in which a page without a least value
    // passes for a page of nulls. So each column asks for its own, and there is no index.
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
    let schema =
        SchemaDescriptor::new("root".into(), columns.iter().map(|c| c.declared.clone()).collect());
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

struct Column {
    values: ArrayRef,
    encoded: ParquetType,
    declared: ParquetType,
    /// The type that Arrow readers are told to give it.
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
        make_usual(&mut field.dtype);
        if let (Some(Stored::Map), ArrowDataType::List(entries)) = (stored, &field.dtype) {
            field.dtype = ArrowDataType::Map(entries.clone(), false);
        }
        Ok(Self { values, encoded, declared, hint: field })
    }

    /// The pages of each of the column's leaves, for some rows.
    fn encode(
        &self,
        start: usize,
        rows: usize,
        mut options: WriteOptions,
    ) -> PolarsResult<Vec<Vec<CompressedPage>>> {
        let values = self.values.sliced(start, rows);
        // Looking for a dictionary takes longer than all the rest, and saves little after
        // compression.
        let encodings = vec![Encoding::Plain; get_dtype_encoding(values.dtype()).len()];
        let encodings = if has_dictionary(values.dtype()) {
            get_dtype_encoding(values.dtype())
        } else {
            encodings
        };
        if has_sound_statistics(values.dtype()) {
            options.statistics = StatisticsOptions::default();
        }
        let leaves = array_to_columns(values, self.encoded.clone(), options, &encodings)?;
        let compressed =
            |page: PolarsResult<_>| Ok(compress(page?, Vec::new(), options.compression)?);
        leaves.into_iter().map(|pages| pages.map(compressed).collect()).collect()
    }
}

/// Polars joins its pages' least and greatest values as signed numbers or as bytes, which is wrong
/// for unsigned numbers and decimals, and readers differ over where NaN lies. For unsorted text
/// they would cost as much as encoding it, and skip nothing.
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

/// Polars' views and long offsets are only how it holds values, and other readers support them
/// poorly.
fn make_usual(data_type: &mut ArrowDataType) {
    match data_type {
        ArrowDataType::Utf8View => *data_type = ArrowDataType::Utf8,
        ArrowDataType::BinaryView => *data_type = ArrowDataType::Binary,
        ArrowDataType::LargeList(item) => {
            make_usual(&mut item.dtype);
            *data_type = ArrowDataType::List(item.clone());
        }
        ArrowDataType::FixedSizeList(item, _) => make_usual(&mut item.dtype),
        ArrowDataType::Struct(members) => {
            members.iter_mut().for_each(|member| make_usual(&mut member.dtype))
        }
        _ => {}
    }
}
