//! Removing temporary files before a signal terminates the process.
//!
//! The handler does the work itself. The interrupted thread may be blocked on a pipe, so it cannot
//! poll a flag. A separate thread would be too late: Ctrl-C also kills the process that feeds
//! standard input, and the conversion would commit its truncated output.

#![expect(unsafe_code, reason = "std has no API for signals")]

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering};

use featline::Output;

/// The signal that arrived while outputs were being renamed, or 0.
static DEFERRED_SIGNAL: AtomicI32 = AtomicI32::new(0);

pub fn install_handlers() {
    Output::track_temporary_files();
    install_handler(libc::SIGINT);
    install_handler(libc::SIGTERM);
    #[cfg(unix)]
    install_handler(libc::SIGHUP);
}

/// Terminates the process if the handler had to defer a signal.
pub fn raise_deferred_signal() {
    match DEFERRED_SIGNAL.load(Ordering::SeqCst) {
        0 => {}
        signal => terminate(signal),
    }
}

extern "C" fn handle_signal(signal: c_int) {
    DEFERRED_SIGNAL.store(signal, Ordering::SeqCst);
    if Output::try_remove_temporary_files() {
        terminate(signal);
    }
}

/// A shell stops a loop only if its child was killed by the signal, whatever the exit status.
fn terminate(signal: c_int) -> ! {
    // SAFETY: these functions take no pointers and are async-signal-safe.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        // The default action does not apply to PID 1, as in a container.
        libc::_exit(128 + signal)
    }
}

/// Replaces only the default action, so a signal that `nohup` or a shell ignores stays ignored.
#[cfg(unix)]
fn install_handler(signal: c_int) {
    // SAFETY: all zeros is a valid `sigaction`, the pointers outlive the calls, and `handle_signal`
    // is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            action.sa_sigaction = handle_signal as *const () as libc::sighandler_t;
            // Without `SA_NODEFER`, the signal that the handler raises would be blocked.
            action.sa_flags = libc::SA_NODEFER | libc::SA_RESTART;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

#[cfg(not(unix))]
fn install_handler(signal: c_int) {
    // SAFETY: `handle_signal` has the signature of a handler, and may run on any thread.
    unsafe { libc::signal(signal, handle_signal as *const () as libc::sighandler_t) };
}
