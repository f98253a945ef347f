//! Streaming decoders, with a bounded window and tolerance for trailing padding.

use std::io::{self, BufRead, BufReader, Read};

use super::codec::Compression;
use crate::io::stream::Stream;

type Source = BufReader<Stream>;

impl Compression {
    /// `max_window_bytes` bounds the memory that a zstd or xz header can request.
    #[cfg_attr(not(any(feature = "zstd", feature = "xz")), expect(unused_variables))]
    pub(crate) fn open_decoder(
        self,
        compressed: Stream,
        max_window_bytes: u64,
    ) -> io::Result<Stream> {
        let source = BufReader::with_capacity(128 << 10, compressed);
        Ok(match self {
            #[cfg(feature = "gzip")]
            Compression::Gzip => {
                use flate2::bufread::GzDecoder;
                Members::open(source, GzDecoder::new, GzDecoder::into_inner)
            }
            #[cfg(feature = "bzip2")]
            Compression::Bzip2 => {
                use bzip2::bufread::BzDecoder;
                Members::open(source, BzDecoder::new, BzDecoder::into_inner)
            }
            #[cfg(feature = "zstd")]
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(source)?;
                let max_log = if usize::BITS > 32 { 31 } else { 30 };
                decoder.window_log_max(max_window_bytes.max(1).ilog2().clamp(10, max_log))?;
                Box::new(decoder)
            }
            #[cfg(feature = "xz")]
            Compression::Xz => {
                // liblzma's limit also counts its own state.
                let max_bytes = max_window_bytes.saturating_add(1 << 20);
                let stream = liblzma::stream::Stream::new_stream_decoder(
                    max_bytes,
                    liblzma::stream::CONCATENATED,
                )?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(source, stream))
            }
            _ => Box::new(source),
        })
    }
}

/// Whether a decoder failed because of `max_window_bytes`. The zstd crate exposes only the text of
/// an error, so both libraries are matched by that.
pub(crate) fn is_window_error(error: &io::Error) -> bool {
    let message = error.to_string();
    message == "Frame requires too much memory for decoding" || message == "memory limit reached"
}

/// Decodes concatenated members, and skips the NUL bytes and white space that tape blocking or a
/// text-mode transfer appends. Other trailing bytes are an error, since they may be lost data.
struct Members<D> {
    /// `None` after the last member.
    decoder: Option<D>,
    new_decoder: fn(Source) -> D,
    into_source: fn(D) -> Source,
}

impl<D: Read + Send + 'static> Members<D> {
    fn open(source: Source, new_decoder: fn(Source) -> D, into_source: fn(D) -> Source) -> Stream {
        Box::new(Members { decoder: Some(new_decoder(source)), new_decoder, into_source })
    }
}

impl<D: Read> Read for Members<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut decoder) = self.decoder.take() {
            let result = decoder.read(buffer);
            if !matches!(result, Ok(0)) || buffer.is_empty() {
                self.decoder = Some(decoder);
                return result;
            }
            let mut source = (self.into_source)(decoder);
            if skip_padding(&mut source)? {
                self.decoder = Some((self.new_decoder)(source));
            }
        }
        Ok(0)
    }
}

/// Returns whether any other bytes follow.
fn skip_padding(source: &mut Source) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        let padding =
            bytes.iter().take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace()).count();
        if padding == 0 {
            return Ok(!bytes.is_empty());
        }
        source.consume(padding);
    }
}
