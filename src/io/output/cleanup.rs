//! The process's temporary files, in a list that a signal handler can read.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// A node of an append-only list, which needs no lock to read. Paths are random and never reused,
/// so one that no longer exists is harmless.
struct Node {
    #[cfg(unix)]
    path: std::ffi::CString,
    #[cfg(not(unix))]
    path: std::path::PathBuf,
    next: OnceLock<Box<Node>>,
}

static HEAD: OnceLock<Box<Node>> = OnceLock::new();
/// Off by default, because the list would grow without bound in a long-lived process.
static IS_TRACKING: AtomicBool = AtomicBool::new(false);
static ACTIVE_COMMITS: AtomicUsize = AtomicUsize::new(0);

/// Call this before creating `path`, so that the file never exists unregistered.
pub(super) fn register_path(path: &Path) -> std::io::Result<()> {
    if !IS_TRACKING.load(Ordering::SeqCst) {
        return Ok(());
    }
    #[cfg(unix)]
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    #[cfg(not(unix))]
    let path = path.to_owned();
    let (mut node, mut slot) = (Some(Box::new(Node { path, next: OnceLock::new() })), &HEAD);
    while node.is_some() {
        slot = &slot.get_or_init(|| node.take().expect("the loop checks it")).next;
    }
    Ok(())
}

/// Runs `commit` with cleanup disabled, so that a signal cannot leave only some outputs replaced.
pub(super) fn defer_during<T>(commit: impl FnOnce() -> T) -> T {
    ACTIVE_COMMITS.fetch_add(1, Ordering::SeqCst);
    let result = commit();
    ACTIVE_COMMITS.fetch_sub(1, Ordering::SeqCst);
    result
}

/// Records the temporary files that are created from now on.
pub(super) fn start_tracking() {
    IS_TRACKING.store(true, Ordering::SeqCst);
}

/// Removes the recorded files, unless a commit is in progress.
pub(super) fn try_remove_files() -> bool {
    if ACTIVE_COMMITS.load(Ordering::SeqCst) > 0 {
        return false;
    }
    for node in std::iter::successors(HEAD.get(), |node| node.next.get()) {
        // `std::fs::remove_file` allocates for a long path.
        #[cfg(unix)]
        let _ = rustix::fs::unlink(node.path.as_c_str());
        #[cfg(not(unix))]
        let _ = std::fs::remove_file(&node.path);
    }
    true
}
