//! One file, stream or slice of an input, before and after it is opened. Opening removes
//! compression and UTF-16, and distinguishes text from the binary formats.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::sidecar_paths::SidecarPaths;
use crate::config::{FileMetadata, Storage};
use crate::error::{Error, ErrorKind, Result};
use crate::format::sample::SAMPLE_BYTES;
use crate::format::table::{Arrays, TableReader};
use crate::format::{FormatReader, with_format};
use crate::io::compression::Compression;
use crate::io::{
    CountingReader, FileCursor, FileVersion, PeekableReader, RandomAccessText, SharedReader,
    Stream, UnchangedFile, read_error, utf16,
};
use crate::memory::Reservation;
use crate::parse::detect_binary_format;

/// Enough to recognize every codec, encoding and binary format.
const MAGIC_BYTES: usize = 8;

/// A source, with what is known about it regardless of its state.
pub(super) struct InputPart<'a> {
    pub name: Option<Arc<Path>>,
    /// The size before any decompression. `None` for a stream.
    pub size: Option<u64>,
    pub sidecars: Option<Arc<SidecarPaths>>,
    pub source: Source<'a>,
}

pub(super) enum Source<'a> {
    /// Once it has been listed, a regular file has its version.
    Path(PathBuf, Option<FileVersion>),
    Bytes(&'a [u8]),
    Arrays(&'a Arrays<'a>),
    Seekable(SharedReader, u64),
    Stream(Stream),
    /// It was opened for detection.
    Open(Box<OpenSource<'a>>),
    /// Opening it failed. The error is reported after the rows of the earlier sources.
    Failed(Error),
}

pub(super) struct OpenSource<'a> {
    /// `None` for text.
    pub metadata: Option<FileMetadata>,
    pub is_utf16: bool,
    pub content: Content<'a>,
}

/// How an open source can be read, which determines how it is split into chunks.
pub(super) enum Content<'a> {
    /// With its size.
    Text(RandomAccessText<'a>, u64),
    /// With the number of bytes that have been read below its decoders.
    Stream(PeekableReader, Arc<AtomicU64>),
    Table(TableReader<'a>),
}

/// Whether bytes that start with `magic` can be parsed without decoding.
pub(super) fn is_raw_text(magic: &[u8]) -> bool {
    Compression::detect(magic) == Compression::None
        && !utf16::has_bom(magic)
        && detect_binary_format(magic).is_none()
}

impl<'a> InputPart<'a> {
    pub fn new(name: Option<Arc<Path>>, source: Source<'a>) -> Self {
        let size = match &source {
            Source::Path(_, version) => version.map(|version| version.size),
            Source::Bytes(bytes) => Some(bytes.len() as u64),
            Source::Arrays(arrays) => Some(arrays.size() as u64),
            Source::Seekable(_, size) => Some(*size),
            Source::Stream(_) | Source::Open(_) | Source::Failed(_) => None,
        };
        InputPart { name, size, sidecars: None, source }
    }

    /// `None` if it [borrows](Source::is_borrowed).
    pub fn into_owned(self) -> Option<InputPart<'static>> {
        let source = match self.source {
            Source::Bytes(_) | Source::Arrays(_) => return None,
            Source::Path(path, version) => Source::Path(path, version),
            Source::Seekable(reader, size) => Source::Seekable(reader, size),
            Source::Stream(stream) => Source::Stream(stream),
            Source::Failed(error) => Source::Failed(error),
            Source::Open(open) => {
                let OpenSource { metadata, is_utf16, content } = *open;
                let content = match content {
                    Content::Text(text, size) => Content::Text(text.into_owned()?, size),
                    Content::Stream(reader, byte_count) => Content::Stream(reader, byte_count),
                    Content::Table(table) => Content::Table(table.into_owned()?),
                };
                Source::Open(Box::new(OpenSource { metadata, is_utf16, content }))
            }
        };
        Some(InputPart { name: self.name, size: self.size, sidecars: self.sidecars, source })
    }
}

impl<'a> Source<'a> {
    /// Whether it borrows the caller's memory, which only scoped threads may read.
    pub fn is_borrowed(&self) -> bool {
        match self {
            Source::Open(open) => matches!(
                open.content,
                Content::Text(RandomAccessText::Borrowed(_), _)
                    | Content::Table(TableReader::Arrays(..))
            ),
            _ => matches!(self, Source::Bytes(_) | Source::Arrays(_)),
        }
    }

    /// Whether it has been opened, and found to be text that needs no decoding.
    pub fn is_random_access_text(&self) -> bool {
        matches!(self, Source::Open(open) if matches!(open.content, Content::Text(..)))
    }

    /// With `is_line_buffered`, a stream is not waited for beyond its first line.
    pub fn open(
        self,
        max_window_bytes: u64,
        is_line_buffered: bool,
    ) -> Result<Box<OpenSource<'a>>> {
        let open_stream = |stream| decode_stream(stream, true, max_window_bytes, is_line_buffered);
        let file = match self {
            Source::Open(open) => return Ok(open),
            Source::Failed(error) => return Err(error),
            Source::Stream(stream) => return open_stream(stream),
            Source::Bytes(bytes) => {
                return Ok(OpenSource::from_text(
                    RandomAccessText::Borrowed(bytes),
                    bytes.len() as u64,
                ));
            }
            Source::Arrays(arrays) => {
                return TableReader::open_arrays(arrays).map(OpenSource::from_table);
            }
            Source::Seekable(reader, size) => FileCursor::new(reader, size),
            Source::Path(path, version) => {
                let file = File::open(path).map_err(|cause| Error::io(ErrorKind::Open, cause))?;
                match version {
                    None => return open_stream(Box::new(file)),
                    // Files in /proc report a size of 0.
                    Some(FileVersion { size: 0, .. }) => {
                        return decode_stream(Box::new(file), true, max_window_bytes, false);
                    }
                    Some(version) => {
                        FileCursor::new(Arc::new(UnchangedFile { file, version }), version.size)
                    }
                }
            }
        };

        // A small file is read whole, so that its descriptor can be closed.
        let is_small = file.size <= SAMPLE_BYTES as u64;
        let mut prefix = vec![0; if is_small { file.size as usize } else { MAGIC_BYTES }];
        file.reader.read_exact_at(0, &mut prefix).map_err(read_error)?;
        if is_raw_text(&prefix) {
            let text = match is_small {
                true => RandomAccessText::Owned(prefix.into()),
                false => RandomAccessText::Reader(file.reader),
            };
            return Ok(OpenSource::from_text(text, file.size));
        }
        match detect_binary_format(&prefix).filter(|format| format.storage == Storage::Table) {
            Some(format) => TableReader::open_file(format, file).map(OpenSource::from_table),
            None => decode_stream(Box::new(file), false, max_window_bytes, false),
        }
    }
}

/// Removes any compression, and then UTF-16 or the header of a binary format.
fn decode_stream<'a>(
    stream: Stream,
    may_block: bool,
    max_window_bytes: u64,
    is_line_buffered: bool,
) -> Result<Box<OpenSource<'a>>> {
    let peek_magic = |reader: &mut PeekableReader| {
        reader.peek(MAGIC_BYTES, is_line_buffered).map(<[u8]>::to_vec).map_err(read_error)
    };
    let byte_count = Arc::new(AtomicU64::new(0));
    let stream = CountingReader { stream, byte_count: byte_count.clone() };
    let mut reader = PeekableReader::new(Box::new(stream), may_block);
    let mut magic = peek_magic(&mut reader)?;
    let compression = Compression::detect(&magic);
    if compression != Compression::None {
        compression.check_enabled()?;
        let decoder = compression.open_decoder(Box::new(reader), max_window_bytes);
        reader = PeekableReader::new(decoder.map_err(read_error)?, may_block);
        magic = peek_magic(&mut reader)?;
    }

    let (mut metadata, is_utf16) = (None, utf16::has_bom(&magic));
    match detect_binary_format(&magic) {
        // A table's index is at its end, so the whole stream must be read first.
        Some(format) if format.storage == Storage::Table => {
            let mut bytes = Vec::new();
            let size = reader.read_to_end(&mut bytes).map_err(read_error)?;
            let file = FileCursor::new(Arc::new(bytes), size as u64);
            return TableReader::open_file(format, file).map(OpenSource::from_table);
        }
        Some(format) => {
            metadata = Some(with_format!(format.id, |F| F::read_metadata(&mut reader))?)
        }
        None if is_utf16 => {
            reader = PeekableReader::new(utf16::open_decoder(Box::new(reader))?, may_block)
        }
        None => {}
    }
    Ok(Box::new(OpenSource { metadata, is_utf16, content: Content::Stream(reader, byte_count) }))
}

impl<'a> OpenSource<'a> {
    fn from_text(text: RandomAccessText<'a>, size: u64) -> Box<Self> {
        Box::new(OpenSource { metadata: None, is_utf16: false, content: Content::Text(text, size) })
    }

    fn from_table((metadata, table): (FileMetadata, TableReader<'a>)) -> Box<Self> {
        Box::new(OpenSource {
            metadata: Some(metadata),
            is_utf16: false,
            content: Content::Table(table),
        })
    }

    /// Whether it has no text, records or rows.
    pub fn is_empty(&mut self) -> bool {
        match &mut self.content {
            Content::Text(_, size) => *size == 0,
            Content::Stream(reader, _) => matches!(reader.peek(1, false), Ok([])),
            Content::Table(table) => table.is_empty(),
        }
    }

    /// Appends up to `max_bytes` of its first bytes to `prefix`, without consuming them. Returns
    /// whether it has fewer. With `is_line_buffered`, a stream is not waited for beyond one line.
    pub fn peek_prefix(
        &mut self,
        max_bytes: usize,
        is_line_buffered: bool,
        prefix: &mut Vec<u8>,
    ) -> Result<bool> {
        // Detection holds a few copies, and a slice for each line.
        let _reservation = Reservation::new(max_bytes.saturating_mul(8))?;
        let mut buffer = Vec::new();
        let bytes = match &mut self.content {
            Content::Text(text, size) => text.read(0, max_bytes.min(*size as usize), &mut buffer),
            Content::Stream(reader, _) => reader.peek(max_bytes, is_line_buffered),
            Content::Table(table) => return Ok(table.is_empty()),
        };
        let bytes = bytes.map_err(read_error)?;
        prefix.extend_from_slice(&bytes[..max_bytes.min(bytes.len())]);
        Ok(bytes.len() < max_bytes)
    }
}
