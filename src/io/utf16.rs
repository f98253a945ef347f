//! Decoding UTF-16. Invalid text is an error, because a replacement character would change a name.

use super::stream::Stream;
use crate::error::Result;

pub(crate) fn has_bom(prefix: &[u8]) -> bool {
    matches!(prefix, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Returns `stream`, which starts with a byte order mark, as UTF-8.
#[cfg(feature = "utf16")]
pub(crate) fn open_decoder(stream: Stream) -> Result<Stream> {
    Ok(Box::new(decoder::Utf16Reader::new(stream)))
}

#[cfg(not(feature = "utf16"))]
pub(crate) fn open_decoder(_: Stream) -> Result<Stream> {
    Err(crate::Error::not_built("utf16"))
}

#[cfg(feature = "utf16")]
mod decoder {
    use std::io::{self, BufRead, BufReader, Read};
    use std::ops::Range;

    use encoding_rs::{Decoder, DecoderResult, UTF_16LE};

    const BUFFER_BYTES: usize = 16 << 10;

    pub struct Utf16Reader<R> {
        source: BufReader<R>,
        decoder: Decoder,
        decoded: Vec<u8>,
        unread: Range<usize>,
        consumed_bytes: u64,
        has_ended: bool,
        /// The offset of the first invalid code unit. The text before it is still returned.
        error_offset: Option<u64>,
    }

    impl<R: Read> Utf16Reader<R> {
        pub fn new(source: R) -> Self {
            Utf16Reader {
                source: BufReader::with_capacity(BUFFER_BYTES, source),
                // This decoder takes its byte order from the byte order mark.
                decoder: UTF_16LE.new_decoder(),
                decoded: vec![0; BUFFER_BYTES],
                unread: 0..0,
                consumed_bytes: 0,
                has_ended: false,
                error_offset: None,
            }
        }

        fn decode_buffer(&mut self) -> io::Result<()> {
            let Utf16Reader { source, decoder, decoded, .. } = self;
            let bytes = source.fill_buf()?;
            self.has_ended = bytes.is_empty();
            let (result, read_count, written_count) =
                decoder.decode_to_utf8_without_replacement(bytes, decoded, self.has_ended);
            source.consume(read_count);
            self.consumed_bytes += read_count as u64;
            self.unread = 0..written_count;
            if let DecoderResult::Malformed(invalid_count, later_count) = result {
                let distance = u64::from(invalid_count + later_count);
                self.error_offset = Some(self.consumed_bytes.saturating_sub(distance));
            }
            Ok(())
        }
    }

    impl<R: Read> Read for Utf16Reader<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            while self.unread.is_empty() {
                if let Some(offset) = self.error_offset {
                    let message = format!("the text is not valid UTF-16 at byte {offset}");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, message));
                } else if self.has_ended {
                    return Ok(0);
                }
                self.decode_buffer()?;
            }
            let count = (&self.decoded[self.unread.clone()]).read(buffer)?;
            self.unread.start += count;
            Ok(count)
        }
    }
}
