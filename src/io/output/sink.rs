//! Where a conversion goes, and what it may replace.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::atomic_file::{AtomicFile, StagedFile, close_file};
use super::cleanup;
use super::destination::{self, Destination};
use super::file_id::FileId;
use crate::error::{Error, ErrorKind, Result};
use crate::io::write_error;

/// Where to write: a file or any writer. Any path converts into one.
/// [`Options::convert`](crate::Options::convert) has an example.
pub struct Output<'a>(OutputKind<'a>);

enum OutputKind<'a> {
    Path(PathBuf),
    Writer { writer: Box<dyn Write + Send + 'a>, is_stdout: bool },
}

impl<'a> Output<'a> {
    /// Any writer. It has no name to tell the format by, so the option `to` must.
    pub fn writer(writer: impl Write + Send + 'a) -> Self {
        Output(OutputKind::Writer { writer: Box::new(writer), is_stdout: false })
    }

    /// For the command line: a writer that wraps standard output, which must not be an input.
    #[doc(hidden)]
    pub fn stdout(writer: impl Write + Send + 'a) -> Self {
        Output(OutputKind::Writer { writer: Box::new(writer), is_stdout: true })
    }

    /// For the command line: whether this is standard output, or a path such as `/dev/stdout`.
    #[doc(hidden)]
    pub fn is_stdout(&self) -> bool {
        match &self.0 {
            OutputKind::Writer { is_stdout, .. } => *is_stdout,
            #[cfg(unix)]
            OutputKind::Path(path) => {
                matches!(Destination::resolve(path), Ok(Destination::Descriptor(1)))
            }
            #[cfg(not(unix))]
            OutputKind::Path(_) => false,
        }
    }

    /// For the command line's signal handler: records the temporary files created from now on.
    #[doc(hidden)]
    pub fn track_temporary_files() {
        cleanup::start_tracking();
    }

    /// Removes the recorded files. Returns `false`, and removes none, while a conversion is renaming
    /// its outputs, which is its last step. Async-signal-safe on Unix.
    #[doc(hidden)]
    pub fn try_remove_temporary_files() -> bool {
        cleanup::try_remove_files()
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let OutputKind::Path(path) = &self.0 { Some(path) } else { None }
    }

    /// Fails if the output is one of `inputs`, or would replace a file without `force`.
    pub(crate) fn open(self, inputs: &[PathBuf], force: bool) -> Result<Sink<'a>> {
        let path = self.path().map(Path::to_owned);
        let id = match &self.0 {
            OutputKind::Path(path) => FileId::from_path(path),
            OutputKind::Writer { is_stdout, .. } => is_stdout.then(FileId::from_stdout).flatten(),
        };
        if id.is_some() && inputs.iter().any(|input| get_input_id(input) == id) {
            let error = Error::new(ErrorKind::OutputExists).with_note("it is an input");
            return Err(error
                .with_hint("choose another path; an input is never replaced")
                .with_path(path.as_deref()));
        }
        let writer = match self.0 {
            OutputKind::Writer { writer, .. } => SinkWriter::Custom(writer),
            OutputKind::Path(path) => {
                open_path(&path, force).map_err(|cause| to_output_error(cause, Some(&path)))?
            }
        };
        // On Windows, the id of a file that will be replaced would keep it open.
        let stream_id = id.filter(|_| !matches!(writer, SinkWriter::File(_)));
        Ok(Sink { writer, path, stream_id })
    }
}

impl<P: AsRef<Path>> From<P> for Output<'_> {
    fn from(path: P) -> Self {
        Output(OutputKind::Path(path.as_ref().into()))
    }
}

fn get_input_id(input: &Path) -> Option<FileId> {
    if input == Path::new("<stdin>") { FileId::from_stdin() } else { FileId::from_path(input) }
}

fn open_path(path: &Path, force: bool) -> io::Result<SinkWriter<'static>> {
    Ok(match Destination::resolve(path)? {
        // A dangling link counts as existing, as it does for `O_EXCL`.
        Destination::File(_) if !force && path.symlink_metadata().is_ok() => {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        Destination::File(target) => SinkWriter::File(AtomicFile::create(target, force)?),
        #[cfg(unix)]
        Destination::Descriptor(descriptor) => {
            SinkWriter::Stream(destination::duplicate_descriptor(descriptor)?)
        }
        Destination::Special(path) => SinkWriter::Stream(destination::open_special(&path)?),
    })
}

fn to_output_error(cause: io::Error, path: Option<&Path>) -> Error {
    let error = match cause.kind() {
        io::ErrorKind::AlreadyExists => Error::new(ErrorKind::OutputExists),
        _ => write_error(cause),
    };
    error.with_path(path)
}

/// An output that is being written. Dropped before it is committed, it leaves no file.
pub(crate) struct Sink<'a> {
    writer: SinkWriter<'a>,
    /// As the caller gave it, for error messages.
    path: Option<PathBuf>,
    /// The file that is written in place, if it is known.
    stream_id: Option<FileId>,
}

enum SinkWriter<'a> {
    File(AtomicFile),
    Stream(File),
    Custom(Box<dyn Write + Send + 'a>),
}

impl<'a> Sink<'a> {
    /// Calls `write` with the writer, and flushes it. A write error names the path.
    pub fn fill<T>(
        &mut self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
    ) -> Result<T> {
        let writer: &mut (dyn Write + Send) = match &mut self.writer {
            SinkWriter::File(AtomicFile { file, .. }) | SinkWriter::Stream(file) => file,
            SinkWriter::Custom(writer) => writer,
        };
        let result =
            write(writer).and_then(|value| writer.flush().map(|()| value).map_err(write_error));
        result.map_err(|error| match error.kind() {
            ErrorKind::Write => error.with_path(self.path.as_deref()),
            _ => error,
        })
    }

    /// Fails if one of `sinks` would overwrite another.
    pub fn check_distinct<'s>(sinks: impl Iterator<Item = &'s Self> + Clone) -> Result<()>
    where
        'a: 's,
    {
        for (index, left) in sinks.clone().enumerate() {
            let mut later = sinks.clone().skip(index + 1);
            if later.any(|right| left.overwrites(right) || right.overwrites(left)) {
                let error = Error::bad_option("each output needs a file of its own");
                return Err(error.with_path(left.path.as_deref()));
            }
        }
        Ok(())
    }

    fn overwrites(&self, other: &Self) -> bool {
        // Outputs are written one after another, so they can share a pipe.
        let stream_id = self.stream_id.as_ref().filter(|id| !id.is_pipe());
        let writes_to = |id: Option<&FileId>| id.is_some() && id == stream_id;
        match (&self.writer, &other.writer) {
            (SinkWriter::File(left), SinkWriter::File(right)) => left.target == right.target,
            // `/dev/fd/N` can also name the descriptor of another output's temporary file.
            (_, SinkWriter::File(right)) => {
                writes_to(FileId::from_path(&right.target).as_ref())
                    || writes_to(FileId::from_file(&right.file).as_ref())
            }
            _ => writes_to(other.stream_id.as_ref()),
        }
    }

    /// Gives the files their final names, but only once every sink has been synced and closed.
    pub fn commit_all(sinks: impl IntoIterator<Item = Self>) -> Result<()> {
        // Syncing is slow, so it is done while all files are still anonymous.
        let sinks: Vec<_> = sinks.into_iter().collect();
        for sink in &sinks {
            if let SinkWriter::File(file) = &sink.writer {
                file.sync().map_err(|cause| to_output_error(cause, sink.path.as_deref()))?;
            }
        }
        let mut staged_files = Vec::new();
        for Sink { writer, path, .. } in sinks {
            let file = writer.close().map_err(|cause| to_output_error(cause, path.as_deref()))?;
            staged_files.extend(file.map(|file| (file, path)));
        }
        cleanup::defer_during(|| {
            staged_files.into_iter().try_for_each(|(file, path)| {
                file.commit().map_err(|cause| to_output_error(cause, path.as_deref()))
            })
        })
    }
}

impl SinkWriter<'_> {
    fn close(self) -> io::Result<Option<StagedFile>> {
        match self {
            SinkWriter::File(file) => file.stage().map(Some),
            SinkWriter::Stream(file) => close_file(file).map(|()| None),
            SinkWriter::Custom(_) => Ok(None),
        }
    }
}

impl crate::Vocabulary {
    /// Writes a file that [`open`](Self::open) reads. It replaces any other whole, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut sink = Output::from(path).open(&[], true)?;
        sink.fill(|writer| self.write(writer).map_err(write_error))?;
        Sink::commit_all([sink])
    }
}
