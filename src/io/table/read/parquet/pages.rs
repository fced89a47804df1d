//! Prepares the pages of a column chunk for Polars' decoders. A column chunk is the data of one
//! column in one row group.
//!
//! Each page's checksum is verified, which Polars does not do. Polars also knows the encodings
//! `BYTE_STREAM_SPLIT` and `DELTA_BYTE_ARRAY` for only some types, and misreads a page that was
//! compressed in parts. A chunk with such pages is rewritten in memory, uncompressed and without
//! those encodings.

use std::io::Cursor;
use std::ops::Range;

use flate2::Crc;
use polars::prelude::{PolarsError, PolarsResult, polars_bail, polars_ensure};
use polars_parquet::parquet::CowBuffer;
use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::encoding::delta_byte_array;
use polars_parquet::parquet::page::{DataPage, DataPageHeader, split_buffer};
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{BasicDecompressor, ColumnChunkMetadata, PageReader, PhysicalType};
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};
use polars_parquet_format::{Encoding, PageHeader};

use super::{Bytes, FORMAT, codecs, unsupported};
use crate::Result;
use crate::io::table::read::damage::guarded;

struct Page<'a> {
    header: PageHeader,
    body: &'a [u8],
}

/// Reads a column chunk, and returns its pages in a form that Polars decodes correctly.
pub(super) fn of(column: &ColumnChunkMetadata, bytes: &Bytes) -> Result<BasicDecompressor> {
    /// The number of an encoding for floats that is newer than Polars' decoders.
    const ALP: i32 = 10;
    const MEND: &str = "export it with the writer's usual settings";
    if column.compression() == Compression::Lzo {
        return Err(unsupported("LZO compression", MEND));
    }
    let mut chunk = bytes.part(guarded(FORMAT, || Ok(byte_range(column)))?)?;
    let pages = guarded(FORMAT, || split(&chunk, column.num_values()))?;
    let encodings = || pages.iter().filter_map(Page::encoding);
    if let Some(Encoding(number)) =
        encodings().find(|encoding| encoding.0 > Encoding::BYTE_STREAM_SPLIT.0)
    {
        let name = if number == ALP { "ALP".into() } else { format!("number {number}") };
        return Err(unsupported(format!("the encoding {name}"), MEND));
    }

    let mut layout = PageMetaData::from(column);
    if codecs::may_have_parts(layout.compression)
        || encodings().any(|encoding| needs_decoding(encoding, &layout))
    {
        let mut plain = Vec::new();
        guarded(FORMAT, || {
            pages.into_iter().try_for_each(|page| page.write_plain(&layout, &mut plain))
        })?;
        chunk = plain.into();
        layout.compression = Compression::Uncompressed;
    }
    let reader = PageReader::new_with_page_meta(Cursor::new(chunk), layout, Vec::new(), usize::MAX);
    Ok(BasicDecompressor::new(reader, Vec::new()))
}

/// Returns the range of the file that holds a column chunk.
///
/// Some writers give 0 as the offset of a dictionary page that they did not write, or that they
/// count among the data pages. No page can begin inside the file's signature, so such a chunk
/// starts at its first data page.
fn byte_range(column: &ColumnChunkMetadata) -> Range<u64> {
    const SIGNATURE_BYTES: u64 = 4;
    let stated = column.byte_range();
    if stated.start >= SIGNATURE_BYTES {
        return stated;
    }
    let start = column.data_page_offset() as u64;
    start..start.saturating_add(stated.end - stated.start)
}

/// Returns whether values in this encoding must be decoded here, because Polars may not support the
/// encoding for the column's type.
fn needs_decoding(encoding: Encoding, layout: &PageMetaData) -> bool {
    let is_fixed = matches!(
        layout.descriptor.primitive_type.physical_type,
        PhysicalType::FixedLenByteArray(_)
    );
    encoding == Encoding::BYTE_STREAM_SPLIT || encoding == Encoding::DELTA_BYTE_ARRAY && is_fixed
}

/// Splits a column chunk into pages until they hold `values_left` values, and verifies each page's
/// checksum if it has one.
fn split(mut chunk: &[u8], mut values_left: i64) -> PolarsResult<Vec<Page<'_>>> {
    let mut pages = Vec::new();
    while values_left > 0 {
        let most_bytes = 8 * chunk.len() + 1024;
        let header = PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(
            &mut chunk, most_bytes,
        ));
        let header = header.map_err(failure)?;
        let Some(body) = chunk.split_off(..header.compressed_page_size as usize) else {
            polars_bail!(ComputeError: "a page is cut short");
        };
        if let Some(stated) = header.crc {
            let mut checksum = Crc::new();
            checksum.update(body);
            polars_ensure!(checksum.sum() == stated as u32, ComputeError: "a page fails its checksum");
        }
        let page = Page { header, body };
        values_left -= page.data_header().map_or(0, |header| header.num_values() as i64);
        pages.push(page);
    }
    Ok(pages)
}

impl Page<'_> {
    /// Returns the header of a data page, or `None` if this is a dictionary page.
    fn data_header(&self) -> Option<DataPageHeader> {
        let first = self.header.data_page_header.clone().map(DataPageHeader::V1);
        first.or_else(|| self.header.data_page_header_v2.clone().map(DataPageHeader::V2))
    }

    fn encoding(&self) -> Option<Encoding> {
        self.data_header().map(|header| header.encoding())
    }

    /// Appends this page to `chunk` uncompressed, and with its values in the plain encoding if
    /// Polars could not decode them otherwise.
    fn write_plain(mut self, layout: &PageMetaData, chunk: &mut Vec<u8>) -> PolarsResult<()> {
        let mut body = self.decompressed(layout.compression)?;
        if let Some(header) =
            self.data_header().filter(|header| needs_decoding(header.encoding(), layout))
        {
            let page = DataPage::new(header, CowBuffer::Owned(body), layout.descriptor.clone(), 0);
            let encoded = split_buffer(&page)?.values;
            let values = match page.header().encoding() {
                _ if encoded.is_empty() => Vec::new(),
                Encoding::BYTE_STREAM_SPLIT => {
                    interleaved(encoded, layout.descriptor.primitive_type.physical_type)?
                }
                _ => delta_byte_array::Decoder::try_new(encoded)?
                    .collect::<Result<Vec<_>, _>>()?
                    .concat(),
            };
            body = [&page.buffer()[..page.buffer().len() - encoded.len()], &values].concat();
            self.header
                .data_page_header
                .iter_mut()
                .for_each(|header| header.encoding = Encoding::PLAIN);
            self.header
                .data_page_header_v2
                .iter_mut()
                .for_each(|header| header.encoding = Encoding::PLAIN);
        }
        self.header.compressed_page_size = body.len() as i32;
        self.header
            .write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut *chunk))
            .map_err(failure)?;
        chunk.extend(body);
        Ok(())
    }

    fn decompressed(&self, compression: Compression) -> PolarsResult<Vec<u8>> {
        // A version 2 data page starts with its repetition and definition levels, which are never
        // compressed.
        let uncompressed_bytes = match &self.header.data_page_header_v2 {
            _ if compression == Compression::Uncompressed => self.body.len(),
            Some(header) if header.is_compressed == Some(false) => self.body.len(),
            Some(header) => {
                (header.definition_levels_byte_length + header.repetition_levels_byte_length)
                    as usize
            }
            None => 0,
        };
        let Some((levels, packed)) = self.body.split_at_checked(uncompressed_bytes) else {
            polars_bail!(ComputeError: "a page is cut short");
        };
        let mut body = levels.to_vec();
        if !packed.is_empty() {
            body.resize(
                uncompressed_bytes.max(self.header.uncompressed_page_size.max(0) as usize),
                0,
            );
            codecs::decompress(compression, packed, &mut body[uncompressed_bytes..])?;
        }
        Ok(body)
    }
}

/// Undoes the encoding `BYTE_STREAM_SPLIT`, which stores the first byte of every value, then the
/// second byte of every value, and so on.
fn interleaved(streams: &[u8], physical_type: PhysicalType) -> PolarsResult<Vec<u8>> {
    let width = match physical_type {
        PhysicalType::Int32 | PhysicalType::Float => 4,
        PhysicalType::Int64 | PhysicalType::Double => 8,
        PhysicalType::FixedLenByteArray(width @ 1..) => width,
        other => polars_bail!(ComputeError: "{other:?} cannot be split into byte streams"),
    };
    polars_ensure!(streams.len().is_multiple_of(width), ComputeError: "a page is cut short");
    let count = streams.len() / width;
    Ok((0..count)
        .flat_map(|value| (0..width).map(move |byte| streams[byte * count + value]))
        .collect())
}

fn failure(error: impl std::fmt::Display) -> PolarsError {
    PolarsError::ComputeError(format!("a page's header is damaged: {error}").into())
}
