//! Listing the data files of a directory.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use walkdir::WalkDir;

use crate::error::{Error, ErrorKind, Result};

/// The order in which the entries of a directory are read: `day_9` comes before `day_10`.
pub fn natural_order(left: &Path, right: &Path) -> Ordering {
    natord::compare(&left.to_string_lossy(), &right.to_string_lossy()).then_with(|| left.cmp(right))
}

/// Skips hidden files, and those that match a glob of the option `exclude`.
pub(crate) struct FileFilter(GlobSet);

impl FileFilter {
    pub fn new(globs: &[String]) -> Result<FileFilter> {
        let convert_error = |error| Error::bad_option(format!("in `exclude`: {error}"));
        let mut builder = GlobSetBuilder::new();
        for glob in globs {
            builder.add(Glob::new(glob).map_err(convert_error)?);
        }
        builder.build().map(FileFilter).map_err(convert_error)
    }

    /// Whether a glob matches the file name of `path`.
    pub fn excludes_name(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| self.0.is_match(name))
    }

    /// Whether a directory's entry is skipped. These are Spark's rules: `_SUCCESS` is metadata but
    /// `_day=1` is a partition, and Hadoop appends `._COPYING_` to a file that it is still writing.
    pub fn skips_entry(&self, relative_path: &Path) -> bool {
        relative_path.file_name().map(|name| name.as_encoded_bytes()).is_some_and(|name| {
            name.starts_with(b".")
                || name.starts_with(b"_") && !name.contains(&b'=')
                || name.ends_with(b"._COPYING_")
                || self.excludes_name(relative_path)
                || self.0.is_match(relative_path)
        })
    }

    /// Returns the files below `directory` in natural order, and whether a symbolic link was
    /// followed. `inspect` also sees the entries that are skipped.
    pub fn list_files(
        &self,
        directory: &Path,
        mut inspect: impl FnMut(&Path),
    ) -> Result<(Vec<(PathBuf, Metadata)>, bool)> {
        let is_listed =
            |path: &Path| !path.strip_prefix(directory).is_ok_and(|path| self.skips_entry(path));
        let walk = WalkDir::new(directory).follow_links(true).sort_by(|left, right| {
            natural_order(left.file_name().as_ref(), right.file_name().as_ref())
        });
        let entries = walk.into_iter().filter_entry(|entry| {
            inspect(entry.path());
            is_listed(entry.path())
        });
        let (mut files, mut has_link) = (Vec::new(), false);
        for entry in entries {
            let entry = match entry {
                // A dangling link, such as an editor's lock file, fails before the filter sees it.
                Err(cause) if !cause.path().is_none_or(is_listed) => continue,
                entry => entry.map_err(convert_walk_error)?,
            };
            has_link |= entry.path_is_symlink();
            if entry.file_type().is_file() {
                let metadata = entry.metadata().map_err(convert_walk_error)?;
                files.push((entry.into_path(), metadata));
            }
        }
        Ok((files, has_link))
    }
}

fn convert_walk_error(cause: walkdir::Error) -> Error {
    let path = cause.path().map(Path::to_owned);
    let cause = cause.into_io_error().unwrap_or_else(|| io::Error::other("links form a loop"));
    Error::io(ErrorKind::Open, cause).with_path(path.as_deref())
}
