//! The encodings, compressions and source types through which the same data can be read.

use std::io::{self, Cursor, Read};

use arbitrary::{Arbitrary, Result, Unstructured};
use featline::options::Compression;
use featline::{Format, Input, Options, Output, WriteOptions};

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub compression: Compression,
    /// The number of separately compressed, concatenated members.
    pub member_count: usize,
    pub encoding: Encoding,
    pub source: SourceKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SourceKind {
    Memory,
    Seekable,
    /// A stream that returns at most this many bytes per read.
    Stream(usize),
}

impl Arbitrary<'_> for Storage {
    fn arbitrary(u: &mut Unstructured) -> Result<Self> {
        use Encoding::{Utf8, Utf16Be, Utf16Le};
        use SourceKind::{Memory, Seekable, Stream};
        Ok(Storage {
            compression: if u.arbitrary()? { u.arbitrary()? } else { Compression::None },
            member_count: u.int_in_range(1..=3)?,
            encoding: *u.choose(&[Utf8, Utf8, Utf8, Utf8, Utf16Le, Utf16Be])?,
            source: *u.choose(&[Memory, Seekable, Seekable, Stream(1), Stream(7), Stream(5000)])?,
        })
    }
}

impl Storage {
    /// Transcodes `bytes` if they are valid UTF-8 in a text format, and then compresses them.
    pub fn encode_file(self, bytes: &[u8], is_text: bool) -> Vec<u8> {
        let bytes = match str::from_utf8(bytes) {
            Ok(text) if is_text && self.encoding != Encoding::Utf8 => {
                let is_big_endian = self.encoding == Encoding::Utf16Be;
                let to_bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(to_bytes).collect()
            }
            _ => bytes.to_vec(),
        };
        let member_offset = |index| bytes.len() * index / self.member_count;
        (0..self.member_count)
            .map(|index| &bytes[member_offset(index)..member_offset(index + 1)])
            .flat_map(|member| compress_bytes(self.compression, member))
            .collect()
    }
}

impl SourceKind {
    pub fn open_input(self, bytes: &[u8]) -> Input<'_> {
        let cursor = Cursor::new(bytes.to_vec());
        match self {
            SourceKind::Memory => Input::bytes(bytes),
            SourceKind::Seekable => Input::seekable(cursor, bytes.len() as u64),
            SourceKind::Stream(max_read_size) => {
                Input::reader(ShortReader { cursor, max_read_size, read_count: 0 })
            }
        }
    }
}

pub fn compress_bytes(compression: Compression, bytes: &[u8]) -> Vec<u8> {
    const INFALLIBLE: &str = "in-memory compression cannot fail";
    let mut encoder: Box<dyn Read> = match compression {
        Compression::Gzip => Box::new(flate2::read::GzEncoder::new(bytes, Default::default())),
        Compression::Bzip2 => {
            Box::new(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()))
        }
        Compression::Xz => Box::new(liblzma::read::XzEncoder::new(bytes, 0)),
        Compression::Zstd => return zstd::bulk::compress(bytes, 1).expect(INFALLIBLE),
        _ => Box::new(bytes),
    };
    let mut compressed = Vec::new();
    encoder.read_to_end(&mut compressed).expect(INFALLIBLE);
    compressed
}

pub fn convert_bytes(options: &Options, bytes: &[u8], target: Format) -> featline::Result<Vec<u8>> {
    let mut output = Vec::new();
    // Generated values include integers that VW's cache must round to `f32`.
    options.clone().allow("lost-precision").convert(
        Input::bytes(bytes),
        Output::writer(&mut output),
        &WriteOptions::new().to(target),
    )?;
    Ok(output)
}

/// A stream that returns short reads, and fails every fifth read with `Interrupted`.
struct ShortReader {
    cursor: Cursor<Vec<u8>>,
    max_read_size: usize,
    read_count: usize,
}

impl Read for ShortReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_count += 1;
        if self.read_count % 5 == 2 {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let length = buffer.len().min(self.max_read_size);
        self.cursor.read(&mut buffer[..length])
    }
}
