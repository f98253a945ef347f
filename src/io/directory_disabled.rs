//! Replaces `directory.rs` without the Cargo feature `directories`.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub(crate) struct FileFilter;

impl FileFilter {
    pub fn new(globs: &[String]) -> Result<FileFilter> {
        if globs.is_empty() { Ok(FileFilter) } else { Err(Error::not_built("directories")) }
    }

    pub fn excludes_name(&self, _: &Path) -> bool {
        false
    }

    pub fn list_files(
        &self,
        _: &Path,
        _: impl FnMut(&Path),
    ) -> Result<(Vec<(PathBuf, Metadata)>, bool)> {
        Err(Error::not_built("directories"))
    }
}
