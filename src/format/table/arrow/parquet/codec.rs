//! Decompressing a page into memory that is bounded by its data, whatever size it declares.

use std::io::{self, Read};

use parquet::basic::Compression;

/// Snappy's longest copy yields 64 bytes from 3.
const MAX_SNAPPY_RATIO: usize = 22;
/// Each further byte of an LZ4 match length adds at most 255.
const MAX_LZ4_RATIO: usize = 255;

/// Appends the decompressed `input`. If it exceeds `max_size`, this either fails or appends more
/// than `max_size` bytes.
pub(super) fn decompress(
    compression: Compression,
    input: &[u8],
    max_size: usize,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    let mut read_stream = |decoder: &mut dyn Read| {
        // Only an estimate, since these codecs have no useful bound on their ratio.
        output.try_reserve_exact(max_size.min(input.len().saturating_mul(32)))?;
        decoder.take(max_size as u64 + 1).read_to_end(output).map(drop)
    };
    match compression {
        Compression::GZIP(_) => read_stream(&mut flate2::bufread::MultiGzDecoder::new(input)),
        // This prefix selects a window of up to 1 GiB, an extension that RFC 7932 excludes.
        Compression::BROTLI(_) if input.first().is_some_and(|byte| byte & 0x7f == 0x11) => {
            Err(io::Error::other("invalid Brotli window size"))
        }
        Compression::BROTLI(_) => {
            read_stream(&mut brotli_decompressor::Decompressor::new(input, 32 << 10))
        }
        #[cfg(feature = "zstd")]
        Compression::ZSTD(_) => {
            let mut decoder = zstd::Decoder::with_buffer(input)?;
            // zstd touches only the part of a window that it uses, and reports a failed allocation.
            decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
            read_stream(&mut decoder)
        }
        Compression::SNAPPY => {
            let size = max_size.min(input.len().saturating_mul(MAX_SNAPPY_RATIO));
            let size = size.min(snap::raw::decompress_len(input)?);
            append_block(output, size, |buffer| {
                Ok(snap::raw::Decoder::new().decompress(input, buffer)?)
            })
        }
        Compression::LZ4 | Compression::LZ4_RAW => {
            let size = max_size.min(input.len().saturating_mul(MAX_LZ4_RATIO));
            append_block(output, size, |buffer| {
                // Under the older codec id, some writers use Hadoop's framing and others none.
                let framed =
                    (compression == Compression::LZ4).then(|| decompress_hadoop_lz4(input, buffer));
                framed.flatten().map_or_else(
                    || lz4_flex::decompress_into(input, buffer).map_err(io::Error::other),
                    Ok,
                )
            })
        }
        other => Err(io::Error::other(format!("the codec {other} is not supported"))),
    }
}

/// Calls `decode` with a buffer of `size` bytes, and keeps as many as it returns.
fn append_block(
    output: &mut Vec<u8>,
    size: usize,
    decode: impl FnOnce(&mut [u8]) -> io::Result<usize>,
) -> io::Result<()> {
    let start = output.len();
    output.try_reserve_exact(size)?;
    output.resize(start + size, 0);
    let length = decode(&mut output[start..])?;
    output.truncate(start + length);
    Ok(())
}

/// A frame is its decompressed size and then LZ4 blocks, each after its compressed size.
fn decompress_hadoop_lz4(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    let read_size = |input: &mut &[u8]| {
        Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize)
    };
    let mut length = 0;
    while !input.is_empty() {
        let frame_end = read_size(&mut input)?.checked_add(length)?;
        while length < frame_end {
            let block_size = read_size(&mut input)?;
            let block = input.split_off(..block_size)?;
            length += lz4_flex::decompress_into(block, output.get_mut(length..frame_end)?).ok()?;
        }
    }
    Some(length)
}
