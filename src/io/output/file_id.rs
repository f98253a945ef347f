//! The identity of a file, whichever path or descriptor refers to it.
//!
//! Only regular files and pipes have one here. A terminal, a socket or `/dev/null` can be both an
//! input and an output without harm.

pub(super) use platform::FileId;

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    use std::path::Path;

    #[derive(PartialEq)]
    pub struct FileId {
        device: u64,
        inode: u64,
        is_pipe: bool,
    }

    impl FileId {
        /// Does not open `path`, which would block if it is a FIFO.
        pub fn from_path(path: &Path) -> Option<FileId> {
            FileId::from_metadata(path.metadata().ok()?)
        }

        pub fn from_file(file: &impl AsFd) -> Option<FileId> {
            let file = File::from(file.as_fd().try_clone_to_owned().ok()?);
            FileId::from_metadata(file.metadata().ok()?)
        }

        pub fn from_stdin() -> Option<FileId> {
            FileId::from_file(&io::stdin())
        }

        pub fn from_stdout() -> Option<FileId> {
            FileId::from_file(&io::stdout())
        }

        pub fn is_pipe(&self) -> bool {
            self.is_pipe
        }

        fn from_metadata(metadata: Metadata) -> Option<FileId> {
            let (device, inode) = (metadata.dev(), metadata.ino());
            let is_pipe = metadata.file_type().is_fifo();
            (is_pipe || metadata.is_file()).then_some(FileId { device, inode, is_pipe })
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    use same_file::Handle;

    #[derive(PartialEq)]
    pub struct FileId(Handle);

    impl FileId {
        pub fn from_path(path: &Path) -> Option<FileId> {
            FileId::from_handle(path.is_file().then(|| Handle::from_path(path))?)
        }

        pub fn from_file(file: &File) -> Option<FileId> {
            FileId::from_handle(file.try_clone().and_then(Handle::from_file))
        }

        pub fn from_stdin() -> Option<FileId> {
            FileId::from_handle(Handle::stdin())
        }

        pub fn from_stdout() -> Option<FileId> {
            FileId::from_handle(Handle::stdout())
        }

        pub fn is_pipe(&self) -> bool {
            false
        }

        fn from_handle(handle: io::Result<Handle>) -> Option<FileId> {
            let handle = handle.ok()?;
            handle.as_file().metadata().ok()?.is_file().then_some(FileId(handle))
        }
    }
}
