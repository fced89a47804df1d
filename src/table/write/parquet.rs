//! Parquet.

use std::io::Write;

use polars::prelude::*;
use rayon::prelude::*;

use super::batches;

/// Row groups are shared out here rather than by Polars, whose threads ignore `--threads`.
pub(crate) fn write_parquet(frame: &DataFrame, file: impl Write + Send) -> PolarsResult<()> {
    let writer = ParquetWriter::new(file)
        .with_compression(ParquetCompression::Snappy)
        .set_parallel(false)
        .batched(frame.schema())?;
    for batches in batches(frame).collect::<Vec<_>>().chunks_mut(4 * rayon::current_num_threads()) {
        let encode = |rows: &mut DataFrame| {
            writer.encode_and_compress(rows.rechunk_mut()).collect::<PolarsResult<Vec<_>>>()
        };
        for groups in batches.par_iter_mut().map(encode).collect::<PolarsResult<Vec<_>>>()? {
            writer.write_row_groups(groups)?;
        }
    }
    writer.finish().map(drop)
}
