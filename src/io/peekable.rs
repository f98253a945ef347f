//! A stream with lookahead and pushback.

use std::io::{self, Read};

use super::stream::Stream;

pub(crate) struct PeekableReader {
    /// `None` after the end, because reading a terminal again would block.
    stream: Option<Stream>,
    /// The bytes from `position` on have been taken from `stream`, but not yet consumed.
    buffer: Vec<u8>,
    position: usize,
    /// Whether a read can wait indefinitely, as on a pipe.
    pub may_block: bool,
}

impl PeekableReader {
    pub fn new(stream: Stream, may_block: bool) -> PeekableReader {
        PeekableReader { stream: Some(stream), buffer: Vec::new(), position: 0, may_block }
    }

    fn read_stream(stream: &mut Option<Stream>, output: &mut [u8]) -> io::Result<usize> {
        let count = stream.as_mut().map_or(Ok(0), |stream| stream.read(output))?;
        stream.take_if(|_| count == 0 && !output.is_empty());
        Ok(count)
    }

    /// Returns at least the next `min_length` bytes, or all that remain, without consuming them.
    /// With `stops_at_newline`, one complete line is also enough.
    pub fn peek(&mut self, min_length: usize, stops_at_newline: bool) -> io::Result<&[u8]> {
        let (mut searched, mut filled) = (self.position, self.buffer.len());
        self.buffer.resize(filled.max(self.position + min_length), 0);
        while filled < self.buffer.len() && self.stream.is_some() {
            let unsearched = &self.buffer[searched..filled];
            if stops_at_newline && memchr::memchr2(b'\n', b'\r', unsearched).is_some() {
                break;
            }
            searched = filled;
            filled += Self::read_stream(&mut self.stream, &mut self.buffer[filled..])?;
        }
        self.buffer.truncate(filled);
        Ok(&self.buffer[self.position..])
    }

    /// Pushes back `bytes`, which must be the last ones that were read.
    pub fn unread(&mut self, bytes: &[u8]) {
        if self.position < self.buffer.len() {
            self.position -= bytes.len();
        } else {
            self.buffer.clear();
            self.buffer.extend_from_slice(bytes);
            self.position = 0;
        }
    }
}

impl Read for PeekableReader {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.position == self.buffer.len() {
            return Self::read_stream(&mut self.stream, output);
        }
        let count = (&self.buffer[self.position..]).read(output)?;
        self.position += count;
        Ok(count)
    }
}
