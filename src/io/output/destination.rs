//! Resolving an output path to a file that is replaced, or to a stream that is written in place.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Linux's limit for one path.
const MAX_SYMLINKS: usize = 40;

pub(super) enum Destination {
    /// A regular file, which need not exist. The path is canonical, so renaming onto it leaves
    /// symbolic links in place.
    File(PathBuf),
    /// A descriptor of this process, such as `/dev/stdout`, whatever it refers to.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A FIFO, a device or another process's descriptor.
    Special(PathBuf),
}

impl Destination {
    /// Follows links one at a time: `canonicalize` fails on a dangling link, and resolves
    /// `/dev/stdout` to the file that the shell opened.
    pub fn resolve(path: &Path) -> io::Result<Destination> {
        let is_special = match path.metadata() {
            Ok(metadata) => !metadata.is_file(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            // This includes a link that the kernel forbids following (`fs.protected_symlinks`).
            Err(error) => return Err(error),
        };
        let mut current = std::path::absolute(path)?;
        for _ in 0..=MAX_SYMLINKS {
            let (directory, name) = match split_path(&current) {
                // A Windows device has no parent directory.
                Err(_) if is_special => return Ok(Destination::Special(path.into())),
                parts => parts?,
            };
            #[cfg(unix)]
            if let Some(destination) = resolve_descriptor(&directory, name) {
                return Ok(destination);
            }
            let resolved = directory.join(name);
            match resolved.read_link() {
                Ok(link_target) => current = directory.join(link_target),
                Err(_) if is_special => return Ok(Destination::Special(path.into())),
                Err(_) => return Ok(Destination::File(resolved)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// Returns the canonical parent directory and the file name.
fn split_path(path: &Path) -> io::Result<(PathBuf, &Path)> {
    let (directory, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
    Ok((directory.canonicalize()?, name.as_ref()))
}

#[cfg(unix)]
fn resolve_descriptor(directory: &Path, name: &Path) -> Option<Destination> {
    let descriptor = name.to_str()?.parse().ok().filter(|&descriptor| descriptor >= 0)?;
    if directory == Path::new("/dev/fd") {
        return Some(Destination::Descriptor(descriptor));
    }
    (directory.starts_with("/proc") && directory.ends_with("fd")).then(|| {
        match Path::new("/proc/self").canonicalize() {
            Ok(process) if directory.starts_with(&process) => Destination::Descriptor(descriptor),
            _ => Destination::Special(directory.join(name)),
        }
    })
}

/// Opening `/dev/fd/N` on Linux would not share the descriptor's offset or `O_APPEND`, and fails
/// for a socket.
#[cfg(unix)]
#[expect(unsafe_code, reason = "there is no safe way to borrow a descriptor by its number")]
pub(super) fn duplicate_descriptor(descriptor: std::os::fd::RawFd) -> io::Result<File> {
    // SAFETY: `descriptor` is not -1. It is borrowed only for one `fcntl`, which leaves it
    // unchanged, and fails with `EBADF` if it is not open.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) };
    Ok(borrowed.try_clone_to_owned()?.into())
}

/// Never truncates: another process's descriptor can refer to a regular file.
pub(super) fn open_special(path: &Path) -> io::Result<File> {
    File::options().write(true).append(path.is_file()).open(path)
}
