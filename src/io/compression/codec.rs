//! Each codec's name, magic number and file extension.

use std::path::Path;

use crate::choice::choices;
use crate::error::{Error, Result};

choices! {
    /// A kind of compression.
    pub enum Compression {
        /// None.
        None = "none",
        /// gzip, with one member or several.
        Gzip = "gzip",
        /// Zstandard.
        Zstd = "zstd",
        /// bzip2.
        Bzip2 = "bzip2",
        /// xz.
        Xz = "xz",
    }
}

const KINDS: [(Compression, &[u8], &str); 5] = [
    (Compression::Gzip, b"\x1f\x8b", "gz"),
    (Compression::Zstd, b"\x28\xb5\x2f\xfd", "zst"),
    // pzstd starts with a frame that decoders pass over.
    (Compression::Zstd, b"\x50\x2a\x4d\x18", "zstd"),
    (Compression::Bzip2, b"BZh", "bz2"),
    (Compression::Xz, b"\xfd7zXZ\0", "xz"),
];

impl Compression {
    pub(crate) fn detect(first_bytes: &[u8]) -> Compression {
        KINDS
            .iter()
            .find(|kind| first_bytes.starts_with(kind.1))
            // Text can start with `BZh` too, but not with a level and a block's magic number.
            .filter(|kind| {
                kind.0 != Compression::Bzip2
                    || matches!(
                        first_bytes[3..],
                        [b'1'..=b'9', b'1', b'A', ..]
                            | [b'1'..=b'9', 0x17, ..]
                            | []
                            | [b'1'..=b'9']
                            | [b'1'..=b'9', b'1']
                    )
            })
            .map_or(Compression::None, |kind| kind.0)
    }

    /// A file's name without the suffix of any compression, and that compression.
    pub(crate) fn split_extension(path: &Path) -> (std::path::PathBuf, Compression) {
        match KINDS
            .iter()
            .find(|kind| path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case(kind.2)))
        {
            Some(kind) => (path.with_extension(""), kind.0),
            None => (path.into(), Compression::None),
        }
    }

    /// Rejects a codec whose Cargo feature, which has the codec's name, is disabled.
    pub(crate) fn check_enabled(self) -> Result<()> {
        let is_enabled = match self {
            Compression::None => true,
            Compression::Gzip => cfg!(feature = "gzip"),
            Compression::Zstd => cfg!(feature = "zstd"),
            Compression::Bzip2 => cfg!(feature = "bzip2"),
            Compression::Xz => cfg!(feature = "xz"),
        };
        if is_enabled { Ok(()) } else { Err(Error::not_built(self)) }
    }
}
