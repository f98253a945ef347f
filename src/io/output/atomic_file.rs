//! A file that appears complete or not at all.
//!
//! On Linux it is anonymous while it is written, so that not even `SIGKILL` leaves anything behind.
//! Elsewhere, and on file systems without `O_TMPFILE`, it has a hidden temporary name.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::cleanup;

pub(super) struct AtomicFile {
    pub file: File,
    /// The canonical path that it will have.
    pub target: PathBuf,
    temporary_path: Option<TempPath>,
    may_replace: bool,
}

/// A complete file that only remains to be renamed. Dropping it removes it.
pub(super) struct StagedFile {
    target: PathBuf,
    temporary_path: TempPath,
    may_replace: bool,
}

impl AtomicFile {
    pub fn create(target: PathBuf, may_replace: bool) -> io::Result<AtomicFile> {
        let (file, temporary_path) = match anonymous::create_file(get_directory(&target)) {
            Ok(file) => (file, None),
            Err(_) => {
                let (file, path) =
                    create_temporary(&target, |path| File::create_new(path))?.into_parts();
                (file, Some(path))
            }
        };
        if let Ok(replaced) = target.metadata() {
            copy_access_rights(&replaced, &file)?;
        }
        Ok(AtomicFile { file, target, temporary_path, may_replace })
    }

    /// Waits for write-back, which is where NFS, quotas and thin provisioning report a full disk.
    pub fn sync(&self) -> io::Result<()> {
        use io::ErrorKind::{InvalidInput, Unsupported};
        match self.file.sync_all() {
            // Some file systems do not implement it.
            Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
            // On macOS `sync_all` is `F_FULLFSYNC`, which network file systems reject.
            #[cfg(target_vendor = "apple")]
            Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => {
                Ok(rustix::fs::fsync(&self.file)?)
            }
            result => result,
        }
    }

    /// Does every step that can fail, short of the rename.
    pub fn stage(self) -> io::Result<StagedFile> {
        let AtomicFile { file, target, temporary_path, may_replace } = self;
        let temporary_path = match temporary_path {
            Some(path) => path,
            None => create_temporary(&target, |path| anonymous::link_file(&file, path))?
                .into_temp_path(),
        };
        close_file(file)?;
        if !may_replace && target.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        Ok(StagedFile { target, temporary_path, may_replace })
    }
}

impl StagedFile {
    pub fn commit(self) -> io::Result<()> {
        let StagedFile { target, temporary_path: path, may_replace } = self;
        Ok(if may_replace { path.persist(target) } else { path.persist_noclobber(target) }?)
    }
}

fn get_directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Calls `create` with an unused hidden path in the directory of `target`.
fn create_temporary<T>(
    target: &Path,
    mut create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".featline-").rand_bytes(12).make_in(
        get_directory(target),
        |path| {
            cleanup::register_path(path)?;
            create(path)
        },
    )
}

/// Copies the mode, and the group and owner where this process is permitted to set them.
#[cfg(unix)]
fn copy_access_rights(source: &Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let mut mode = source.mode();
    if fchown(file, None, Some(source.gid())).is_err() && file.metadata()?.gid() != source.gid() {
        // The new group must not gain access: limit its bits to those of other users.
        mode &= !0o070 | (mode & 0o007) << 3;
    }
    file.set_permissions(PermissionsExt::from_mode(mode))?;
    _ = fchown(file, Some(source.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
fn copy_access_rights(source: &Metadata, file: &File) -> io::Result<()> {
    file.set_permissions(source.permissions())
}

/// Reports the error that dropping `file` would discard. FUSE file systems often write on close.
#[cfg(unix)]
#[expect(unsafe_code, reason = "std cannot report an error from `close`")]
pub(super) fn close_file(file: File) -> io::Result<()> {
    let descriptor = std::os::fd::IntoRawFd::into_raw_fd(file);
    // SAFETY: `file` owned the descriptor, so it is open and nothing uses it afterwards.
    let status = unsafe { libc::close(descriptor) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(unix))]
pub(super) fn close_file(_: File) -> io::Result<()> {
    Ok(())
}

#[cfg(target_os = "linux")]
mod anonymous {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD};

    use super::{File, Path, io};

    fn get_proc_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub fn create_file(directory: &Path) -> io::Result<File> {
        let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(directory)?;
        // Without /proc it could never be linked.
        std::fs::metadata(get_proc_path(&file)).map(|_| file)
    }

    pub fn link_file(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, get_proc_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod anonymous {
    use super::{File, Path, io};

    pub fn create_file(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link_file(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
