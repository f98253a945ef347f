//! A file that must not change between the listing of an input and the end of its read.

use std::fs::{File, Metadata};
use std::io;
use std::time::SystemTime;

use positioned_io::ReadAt;

/// What changes when a file is written to or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileVersion {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl From<&Metadata> for FileVersion {
    fn from(metadata: &Metadata) -> Self {
        FileVersion { size: metadata.len(), modified: metadata.modified().ok() }
    }
}

/// Fails each read after which the file differs from `version`. Shards and chunks are computed from
/// the listed size, so a longer file would otherwise be truncated in the middle of a number.
pub(crate) struct UnchangedFile {
    pub file: File,
    pub version: FileVersion,
}

impl ReadAt for UnchangedFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // On Windows, `ReadAt` maps the file for each read. `RandomAccessFile` avoids that, but on
        // Linux it disables readahead.
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&self.file, buffer, offset)?;
        #[cfg(not(windows))]
        let count = self.file.read_at(offset, buffer)?;
        let current = FileVersion::from(&self.file.metadata()?);
        if current == self.version {
            return Ok(count);
        }
        let (listed, current) = (self.version.size, current.size);
        Err(io::Error::other(format!(
            "it was modified during the read; its size was {listed} and is {current}"
        )))
    }
}
