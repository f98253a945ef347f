//! Run-time CPU feature detection and dispatch.
//!
//! The SIMD code is generic over the instruction set. [`dispatch!`] instantiates it once per
//! backend, in a function that has that backend's target features enabled. Only code that is
//! inlined into that function is compiled with those features, which is why the kernel uses
//! `#[inline(always)]` throughout.

use std::env;

use crate::choice::{Choice, choices};
use crate::error::{Error, ErrorKind, Result};

choices! {
    /// An instruction set that the kernel is compiled for. Variants are ordered fastest first.
    pub enum Backend {
        /// AVX-512, as on Intel Ice Lake, AMD Zen 4 and later.
        Avx512 = "avx512",
        /// AVX2 with FMA and BMI2.
        Avx2 = "avx2",
        /// NEON on 64-bit Arm.
        Neon = "neon",
        /// No SIMD: the grammars parse every token.
        Portable = "portable",
    }
}

/// A [`Backend`] that the current CPU has been checked to support.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    backend: Backend,
    pub(super) simd_token: SimdToken,
}

/// Holds fearless_simd's zero-sized token, which exists only if the CPU has the instruction set.
#[derive(Clone, Copy, Debug)]
pub(super) enum SimdToken {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable,
}

/// Evaluates `$simd_body` with `$simd` bound to the SIMD token of `$kernel`, or `$portable_body`
/// if `$kernel` is the portable one.
macro_rules! dispatch {
    ($kernel:expr, |$simd:pat_param| $simd_body:expr, else $portable_body:expr) => {{
        use $crate::kernel::backend::SimdToken;
        match $kernel.simd_token {
            #[cfg(target_arch = "x86_64")]
            SimdToken::Avx512(simd) => dispatch!(@with simd, $simd, $simd_body),
            #[cfg(target_arch = "x86_64")]
            SimdToken::Avx2(simd) => dispatch!(@with simd, $simd, $simd_body),
            #[cfg(target_arch = "aarch64")]
            SimdToken::Neon(simd) => dispatch!(@with simd, $simd, $simd_body),
            SimdToken::Portable => $portable_body,
        }
    }};
    (@with $token:ident, $simd:pat_param, $simd_body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || {
            let $simd = $token;
            $simd_body
        })
    };
}
pub(super) use dispatch;

impl Kernel {
    /// The environment variable that overrides the automatic choice, as in `FEATLINE_KERNEL=avx2`.
    pub const VARIABLE: &str = "FEATLINE_KERNEL";

    /// The kernel without SIMD, which every CPU supports.
    pub const PORTABLE: Kernel =
        Kernel { backend: Backend::Portable, simd_token: SimdToken::Portable };

    /// Returns the kernel for `backend`, or `None` if the CPU does not support it.
    pub fn new(backend: Backend) -> Option<Kernel> {
        let level = fearless_simd::Level::new();
        let simd_token = match backend {
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => SimdToken::Avx512(level.as_avx512()?),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => SimdToken::Avx2(level.as_avx2()?),
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => SimdToken::Neon(level.as_neon()?),
            Backend::Portable => SimdToken::Portable,
            _ => return None,
        };
        Some(Kernel { backend, simd_token })
    }

    /// Returns every kernel that the CPU supports, fastest first.
    pub fn available() -> impl Iterator<Item = Kernel> {
        Backend::ALL.iter().copied().filter_map(Kernel::new)
    }

    /// Returns the fastest kernel that the CPU supports.
    pub fn best() -> Kernel {
        Kernel::available().next().unwrap_or(Kernel::PORTABLE)
    }

    /// Returns the kernel that a reader would use. In order of precedence, that is `requested`, the
    /// backend named by the environment variable [`VARIABLE`](Self::VARIABLE), or
    /// [`best`](Self::best).
    ///
    /// # Errors
    ///
    /// [`ErrorKind::BadOption`] if the backend is unknown or the CPU does not support it.
    pub fn select(requested: Option<Backend>) -> Result<Kernel> {
        let (setting, name) = match (requested, env::var_os(Self::VARIABLE)) {
            (Some(backend), _) => ("kernel", backend.name().into()),
            (None, Some(name)) if !name.is_empty() => (Self::VARIABLE, name),
            _ => return Ok(Kernel::best()),
        };
        name.to_str().and_then(Backend::from_name).and_then(Kernel::new).ok_or_else(|| {
            let names: Vec<_> = Kernel::available().map(|kernel| kernel.backend.name()).collect();
            let note = format!("on this CPU, `{setting}` must be one of: {}", names.join(", "));
            Error::new(ErrorKind::BadOption).with_text(name.as_encoded_bytes()).with_note(note)
        })
    }

    /// Returns the instruction set that this kernel uses.
    pub fn backend(self) -> Backend {
        self.backend
    }

    pub(crate) fn is_simd(self) -> bool {
        self.backend != Backend::Portable
    }

    /// Calls `scalar_code` with this kernel's target features enabled, so that the compiler can
    /// auto-vectorize it. The closure should be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<R>(self, scalar_code: impl FnOnce() -> R) -> R {
        dispatch!(self, |_| scalar_code(), else scalar_code())
    }
}
