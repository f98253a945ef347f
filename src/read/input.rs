//! The public description of what to read.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::source::{InputPart, Source};
use crate::error::{Error, ErrorKind, Result};
use crate::format::table::Arrays;
use crate::io::LockedReader;

/// What to read: files, directories, bytes in memory, or streams. Any path converts into an `Input`.
///
/// ```
/// use featline::Input;
///
/// let data = featline::load(Input::all(["samples/flowers.svm".into(), Input::bytes(b"1 9:2\n")]))?;
/// assert_eq!((data.rows(), data.matrix.width()), (7, 10));
/// # Ok::<(), featline::Error>(())
/// ```
pub struct Input<'a> {
    pub(super) parts: Vec<InputPart<'a>>,
}

impl<'a> Input<'a> {
    fn from_source(source: Source<'a>) -> Self {
        Input { parts: vec![InputPart::new(None, source)] }
    }

    /// Bytes in memory. Uncompressed text is parsed in place, without a copy.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Input::from_source(Source::Bytes(bytes))
    }

    /// A matrix and its labels in memory, for `Options::convert` to write.
    pub fn arrays(arrays: &'a Arrays<'a>) -> Self {
        Input::from_source(Source::Arrays(arrays))
    }

    /// A pipe, a socket or any other reader. It does not need to be buffered.
    ///
    /// A background thread reads it. If the read ends while that thread is blocked, the thread exits
    /// when more bytes arrive or the stream closes.
    pub fn reader(reader: impl Read + Send + 'static) -> Self {
        Input::from_source(Source::Stream(Box::new(reader)))
    }

    /// A seekable reader of `size` bytes, such as a file in an object store. A shard reads only its
    /// own byte range.
    pub fn seekable(reader: impl Read + Seek + Send + 'static, size: u64) -> Self {
        Input::from_source(Source::Seekable(Arc::new(LockedReader(Mutex::new(reader))), size))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Input::reader(io::stdin()).named("<stdin>")
    }

    /// The concatenation of several inputs, as one data set.
    pub fn all(inputs: impl IntoIterator<Item: Into<Input<'a>>>) -> Self {
        Input { parts: inputs.into_iter().flat_map(|input| input.into().parts).collect() }
    }

    /// Sets the name that errors use for the input.
    pub fn named(mut self, name: impl AsRef<Path>) -> Self {
        self.parts.iter_mut().for_each(|part| part.name = Some(name.as_ref().into()));
        self
    }

    /// Returns the same input for another pass. Fails if any part of it is a stream or a pipe.
    pub fn try_clone(&self) -> Result<Self> {
        let is_pipe = |path: &Path| {
            path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
        };
        let parts = self.parts.iter().map(|InputPart { name, source, .. }| {
            let source = match source {
                Source::Path(path, _) if !is_pipe(path) => Source::Path(path.clone(), None),
                Source::Bytes(bytes) => Source::Bytes(bytes),
                Source::Arrays(arrays) => Source::Arrays(arrays),
                Source::Seekable(reader, size) => Source::Seekable(reader.clone(), *size),
                _ => return Err(Error::new(ErrorKind::NotRepeatable).with_path(name.as_deref())),
            };
            Ok(InputPart::new(name.clone(), source))
        });
        Ok(Input { parts: parts.collect::<Result<_>>()? })
    }
}

impl<P: AsRef<Path>> From<P> for Input<'_> {
    fn from(path: P) -> Self {
        Input::from_source(Source::Path(path.as_ref().into(), None)).named(path)
    }
}
