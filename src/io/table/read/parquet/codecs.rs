//! Decompresses pages that were compressed in several parts, as some writers do with gzip and with
//! Hadoop's LZ4. Polars would read only the first part.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use polars::prelude::PolarsResult;
use polars_parquet::parquet::compression::{self, Compression, DecompressionContext};

/// Returns whether a page in this codec may have several compressed parts, of which Polars would
/// read only the first.
pub(super) fn may_have_parts(codec: Compression) -> bool {
    matches!(codec, Compression::Gzip | Compression::Lz4)
}

pub(super) fn decompress(codec: Compression, packed: &[u8], plain: &mut [u8]) -> PolarsResult<()> {
    match codec {
        Compression::Gzip => MultiGzDecoder::new(packed).read_exact(plain)?,
        // The codec `LZ4` usually means LZ4 in Hadoop's frames, but some writers used it for bare
        // LZ4. If the frames do not parse, the next arm lets Polars try.
        Compression::Lz4 if hadoop_lz4(packed, plain).is_some() => {}
        _ => compression::decompress(codec, packed, plain, &mut DecompressionContext::Unset)?,
    }
    Ok(())
}

/// Decompresses LZ4 in Hadoop's framing, or returns `None` if the bytes are not framed that way.
/// Each frame starts with its decompressed length, followed by blocks that each start with their
/// compressed length.
fn hadoop_lz4(mut packed: &[u8], mut plain: &mut [u8]) -> Option<()> {
    let length = |packed: &mut &[u8]| {
        Some(u32::from_be_bytes(packed.split_off(..4)?.try_into().ok()?) as usize)
    };
    while !plain.is_empty() {
        let mut frame = plain.split_off_mut(..length(&mut packed)?)?;
        while !frame.is_empty() {
            let block_length = length(&mut packed)?;
            let block = packed.split_off(..block_length)?;
            let filled =
                lz4::block::decompress_to_buffer(block, Some(frame.len() as i32), frame).ok()?;
            frame.split_off_mut(..filled)?;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn every_part_of_a_page_is_read() {
        let gzip = |text: &str| {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
        };
        let lz4 = |text: &str| lz4::block::compress(text.as_bytes(), None, false).unwrap();
        let length = |length: usize| (length as u32).to_be_bytes().to_vec();
        let block = |text| [length(lz4(text).len()), lz4(text)].concat();
        for (codec, parts) in [
            (Compression::Gzip, vec![gzip("one"), gzip("two")]),
            (Compression::Lz4, vec![length(6), block("one"), block("two")]),
            (Compression::Lz4, vec![length(3), block("one"), length(3), block("two")]),
            (Compression::Lz4, vec![lz4("onetwo")]),
        ] {
            let mut plain = [0; 6];
            decompress(codec, &parts.concat(), &mut plain).unwrap();
            assert_eq!(&plain, b"onetwo");
        }
    }
}
