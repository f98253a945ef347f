//! The compression codecs.

mod codec;
mod decode;
#[cfg(feature = "convert")]
mod encode;

pub use codec::Compression;
pub(crate) use decode::is_window_error;
