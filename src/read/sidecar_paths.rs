//! Finding the sidecar files of a data file. The options and the manual call them side files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::io::compression::Compression;

/// The extensions of LightGBM's and XGBoost's sidecar files, which are never read as data.
const EXTENSIONS: [&str; 6] = ["query", "group", "weight", "init", "position", "base_margin"];

pub(super) fn is_sidecar(path: &Path) -> bool {
    let (uncompressed, _) = Compression::split_extension(path);
    uncompressed.extension().is_some_and(|actual| EXTENSIONS.iter().any(|known| actual == *known))
}

#[derive(Clone)]
pub(super) struct SidecarPaths {
    pub query_sizes: Option<PathBuf>,
    pub weights: Option<PathBuf>,
    pub initial_scores: Option<PathBuf>,
    /// The qid of the file's first query. Qids continue across files.
    pub first_qid: u64,
}

impl SidecarPaths {
    /// `None` if `data_path` has no sidecar file.
    pub fn find(data_path: &Path) -> Option<Arc<SidecarPaths>> {
        let paths = SidecarPaths {
            query_sizes: find_file(data_path, "query").or_else(|| find_file(data_path, "group")),
            weights: find_file(data_path, "weight"),
            initial_scores: find_file(data_path, "init"),
            first_qid: 0,
        };
        let has_any = paths.iter().next().is_some();
        has_any.then(|| paths.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.query_sizes, &self.weights, &self.initial_scores].into_iter().flatten()
    }
}

/// For `train.gz`, the first of `train.gz.query`, `train.query.gz` and `train.query` that exists.
fn find_file(data_path: &Path, extension: &str) -> Option<PathBuf> {
    let append = |path: &Path, extension: &OsStr| {
        PathBuf::from([path.as_os_str(), extension].join(".".as_ref()))
    };
    let (uncompressed, compression) = Compression::split_extension(data_path);
    let mut candidates = vec![append(data_path, extension.as_ref())];
    if compression != Compression::None {
        let uncompressed = append(&uncompressed, extension.as_ref());
        let compressed = append(&uncompressed, data_path.extension().unwrap_or_default());
        candidates.extend([compressed, uncompressed]);
    }
    candidates.into_iter().find(|path| path.is_file())
}
