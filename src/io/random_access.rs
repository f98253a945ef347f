//! Bytes that several threads can read at any offset.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use positioned_io::ReadAt;

use crate::sync::lock;
use crate::text;

pub(crate) type SharedReader = Arc<dyn ReadAt + Send + Sync>;

/// Gives positional reads to a reader that has one position of its own.
pub(crate) struct LockedReader<R>(pub Mutex<R>);

impl<R: Read + Seek> ReadAt for LockedReader<R> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reader = lock(&self.0);
        reader.seek(SeekFrom::Start(offset))?;
        reader.read(buffer)
    }
}

/// A position in a shared reader of known size. Unlike `positioned_io::SizeCursor`, it fails if the
/// reader ends before `size`, so that a truncated source cannot pass for a complete one.
#[derive(Clone)]
pub(crate) struct FileCursor {
    pub reader: SharedReader,
    pub size: u64,
    pub position: u64,
}

impl FileCursor {
    pub fn new(reader: SharedReader, size: u64) -> FileCursor {
        FileCursor { reader, size, position: 0 }
    }

    /// `length` may come from the file itself, so it is checked before anything is allocated.
    #[cfg(feature = "arrow")]
    pub fn read_bytes_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        if length as u64 > self.size.saturating_sub(offset) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = Vec::new();
        self.reader.read_exact_at(offset, ensure_length(&mut bytes, length)?).map(|()| bytes)
    }
}

impl Read for FileCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(buffer.len() as u64);
        self.reader.read_exact_at(self.position, &mut buffer[..length as usize])?;
        self.position += length;
        Ok(length as usize)
    }
}

impl Seek for FileCursor {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position
            .filter(|&position| position <= self.size)
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}

/// Uncompressed text.
#[derive(Clone)]
pub(crate) enum RandomAccessText<'a> {
    Borrowed(&'a [u8]),
    Owned(Arc<Vec<u8>>),
    Reader(SharedReader),
}

impl RandomAccessText<'_> {
    /// `None` if it borrows the caller's bytes.
    pub fn into_owned(self) -> Option<RandomAccessText<'static>> {
        match self {
            RandomAccessText::Borrowed(_) => None,
            RandomAccessText::Owned(bytes) => Some(RandomAccessText::Owned(bytes)),
            RandomAccessText::Reader(reader) => Some(RandomAccessText::Reader(reader)),
        }
    }

    /// The whole text, if it is in memory.
    #[inline]
    pub fn as_slice(&self) -> Option<&[u8]> {
        match self {
            RandomAccessText::Borrowed(bytes) => Some(bytes),
            RandomAccessText::Owned(bytes) => Some(bytes),
            RandomAccessText::Reader(_) => None,
        }
    }

    /// Returns `length` bytes from `offset`. They are copied to `buffer` only if not in memory.
    pub fn read<'b>(
        &'b self,
        offset: u64,
        length: usize,
        buffer: &'b mut Vec<u8>,
    ) -> io::Result<&'b [u8]> {
        if let RandomAccessText::Reader(reader) = self {
            reader.read_exact_at(offset, ensure_length(buffer, length)?)?;
        }
        Ok(&self.as_slice().map_or(&buffer[..], |bytes| &bytes[offset as usize..])[..length])
    }

    /// The number of complete lines before the offset `end`.
    pub fn count_lines(&self, end: u64) -> io::Result<u64> {
        const STEP_BYTES: u64 = 1 << 20;
        let (mut line_count, mut buffer, mut follows_cr) = (0, Vec::new(), false);
        for offset in (0..end).step_by(STEP_BYTES as usize) {
            let text = self.read(offset, STEP_BYTES.min(end - offset) as usize, &mut buffer)?;
            let ends_in_partial_line = !matches!(text, [.., b'\n' | b'\r']);
            let completes_crlf = follows_cr && text[0] == b'\n';
            line_count += text::lines(text).count()
                - usize::from(ends_in_partial_line)
                - usize::from(completes_crlf);
            follows_cr = text.ends_with(b"\r");
        }
        Ok(line_count as u64)
    }
}

/// Returns the first `length` bytes of `buffer`, which grows if necessary and never shrinks.
pub(crate) fn ensure_length(buffer: &mut Vec<u8>, length: usize) -> io::Result<&mut [u8]> {
    if buffer.len() < length {
        buffer.try_reserve(length - buffer.len())?;
        buffer.resize(length, 0);
    }
    Ok(&mut buffer[..length])
}
