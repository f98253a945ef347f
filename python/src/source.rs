//! Converts Python paths, bytes and file objects to inputs.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use featline::Input;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};

use crate::callback::call_python;
use crate::progress::ProgressMonitor;

/// A `Source` of `featline/_sources.py`.
pub enum Source {
    Path(PathBuf),
    Bytes(Arc<PyBackedBytes>),
    /// A `SeekableSource` if `size` is known, and otherwise a `StreamSource`.
    File {
        file: Arc<Py<PyAny>>,
        name: Option<PathBuf>,
        size: Option<u64>,
    },
}

impl Source {
    pub fn new(source: &Bound<PyAny>) -> PyResult<Source> {
        Ok(if source.is_instance_of::<PyString>() {
            Source::Path(source.extract()?)
        } else if let Ok(bytes) = source.cast::<PyBytes>() {
            Source::Bytes(Arc::new(bytes.clone().into()))
        } else {
            let (name, size) = source.call_method0("acquire")?.extract()?;
            Source::File { file: source.clone().unbind().into(), name, size }
        })
    }

    pub fn is_stream(&self) -> bool {
        matches!(self, Source::File { size: None, .. })
    }

    /// Like [`to_owned_input`](Self::to_owned_input), but bytes are parsed without a copy.
    pub fn to_borrowed_input(&self, monitor: &Arc<ProgressMonitor>) -> Input<'_> {
        match self {
            Source::Bytes(bytes) => Input::bytes(bytes),
            _ => self.to_owned_input(monitor),
        }
    }

    pub fn to_owned_input(&self, monitor: &Arc<ProgressMonitor>) -> Input<'static> {
        match self {
            Source::Path(path) => path.into(),
            Source::Bytes(bytes) => {
                Input::seekable(Cursor::new(SharedBytes(bytes.clone())), bytes.len() as u64)
            }
            Source::File { file, name, size } => {
                let reader = FileReader { file: file.clone(), offset: 0, monitor: monitor.clone() };
                let input = match size {
                    Some(size) => Input::seekable(reader, *size),
                    None => Input::reader(reader),
                };
                name.iter().fold(input, Input::named)
            }
        }
    }
}

struct SharedBytes(Arc<PyBackedBytes>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

struct FileReader {
    file: Arc<Py<PyAny>>,
    offset: u64,
    monitor: Arc<ProgressMonitor>,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let capacity = buffer.len();
        let bytes: PyBackedBytes = call_python(|py| {
            let result = self.file.bind(py).call_method1("read_at", (self.offset, capacity));
            // The library may defer an I/O error, or keep only its message. `KeyboardInterrupt` and
            // `SystemExit` must reach the caller immediately and unchanged.
            if let Err(error) = &result
                && !error.is_instance_of::<PyException>(py)
            {
                self.monitor.cancel(error.clone_ref(py));
            }
            Ok(result?.extract()?)
        })?;
        let length = bytes.len();
        if length > capacity {
            return Err(io::Error::other(format!("`read({capacity})` returned {length} bytes")));
        }
        buffer[..length].copy_from_slice(&bytes);
        self.offset += length as u64;
        Ok(length)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(offset) = position else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        self.offset = offset;
        Ok(offset)
    }
}
