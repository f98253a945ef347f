//! Splitting a stream, which is read into the chunk's buffer until a boundary is found.

use std::io::{self, Read};

use memchr::memrchr2;

use super::boundary::SplitConfig;
use super::data::Chunk;
use crate::error::Result;
use crate::io::{PeekableReader, ensure_length, read_error};

/// Reads the next chunk. If `is_deterministic`, its end does not depend on how the bytes arrive.
/// Otherwise it is the last boundary that has arrived, so that no row waits for a later one.
pub(super) fn split_stream(
    split: &SplitConfig,
    reader: &mut PeekableReader,
    is_deterministic: bool,
    chunk: &mut Chunk,
) -> Result<()> {
    let chunk_bytes = split.chunk_bytes;
    let limit = split.get_search_limit() + if is_deterministic { chunk_bytes } else { 0 };
    let reads_once = reader.may_block && !is_deterministic;
    let (mut filled, mut last_line_start) = (0, 0);
    loop {
        // A CR at the end of the previous read may be the first half of a CRLF.
        let unsearched = usize::saturating_sub(filled, 1);
        let step =
            if reads_once { chunk_bytes } else { (chunk_bytes + chunk_bytes / 32).max(filled / 2) };
        let buffer =
            ensure_length(&mut chunk.buffer, (filled + step).min(limit + 1)).map_err(read_error)?;
        let has_ended = fill_buffer(reader, buffer, &mut filled, reads_once);
        let text = &chunk.buffer[..filled];

        // Only a new newline can create a boundary.
        let newline = memrchr2(b'\n', b'\r', &text[unsearched..]).map(|index| unsearched + index);
        let boundary = match is_deterministic {
            true => split.find_next_boundary(text, chunk_bytes),
            false if filled > limit => split.find_last_boundary(text, 0),
            false => newline.and_then(|_| split.find_last_boundary(text, last_line_start)),
        };
        if let Some(index) = newline.filter(|&index| text[index] == b'\n') {
            last_line_start = index + 1;
        }
        match (has_ended, boundary) {
            (Ok(_), Some(boundary)) => {
                reader.unread(&text[boundary..]);
                chunk.length = boundary;
                return Ok(());
            }
            (Ok(true), None) => {
                (chunk.length, chunk.info.is_last) = (filled, true);
                return Ok(());
            }
            (Ok(false), None) if filled <= limit => {}
            (result, _) => {
                chunk.length = split.find_incomplete_unit(text);
                let create_length_error = |_| split.create_length_error(&text[chunk.length..]);
                return Err(result.map_or_else(read_error, create_length_error));
            }
        }
    }
}

/// Reads until `buffer` is full, or only once. Returns whether the stream has ended.
fn fill_buffer(
    reader: &mut PeekableReader,
    buffer: &mut [u8],
    filled: &mut usize,
    reads_once: bool,
) -> io::Result<bool> {
    while *filled < buffer.len() {
        match reader.read(&mut buffer[*filled..])? {
            0 => return Ok(true),
            count => *filled += count,
        }
        if reads_once {
            break;
        }
    }
    Ok(false)
}
