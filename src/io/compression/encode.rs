//! Compressing one block at a time.

use std::io::{self, Write};

use super::codec::Compression;

impl Compression {
    /// Appends `input` to `output` as one complete member. Every codec allows concatenated members,
    /// so threads can compress blocks independently.
    pub(crate) fn compress(self, input: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        match self {
            #[cfg(feature = "gzip")]
            Compression::Gzip => {
                let mut encoder = flate2::bufread::GzEncoder::new(input, Default::default());
                io::copy(&mut encoder, output).map(drop)
            }
            #[cfg(feature = "bzip2")]
            Compression::Bzip2 => {
                let mut encoder = bzip2::bufread::BzEncoder::new(input, Default::default());
                io::copy(&mut encoder, output).map(drop)
            }
            #[cfg(feature = "zstd")]
            Compression::Zstd => {
                let mut encoder = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                output.write_all(&encoder.compress(input)?)
            }
            #[cfg(feature = "xz")]
            Compression::Xz => liblzma::copy_encode(input, output, 3),
            // `check_enabled` has rejected the codecs that are not built.
            _ => output.write_all(input),
        }
    }
}
