//! The options that are a caller's own code.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Options;
use crate::hash::NameHash;
use crate::label::LabelType;

/// How far a read has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes of input that are done, as they are stored: before any decompression.
    pub bytes: u64,
    /// The bytes that there are to read, unless some come from a stream.
    pub total_bytes: Option<u64>,
    /// The rows that have been delivered.
    pub rows: u64,
}

pub(crate) type ProgressCallback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub label: Option<Arc<dyn LabelType>>,
    pub hash: Option<Arc<dyn NameHash>>,
    pub progress: Option<Arc<ProgressCallback>>,
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hooks").field("label", &self.label).finish_non_exhaustive()
    }
}

impl Options {
    /// Reads labels with a type of your own, whatever [`label`](Self::label) says.
    pub fn label_type(mut self, label: impl LabelType + 'static) -> Self {
        self.hooks.label = Some(Arc::new(label));
        self
    }

    /// Hashes VW's names with a function of your own, whatever [`hash`](Self::hash) says. The
    /// vector kernel cannot run it, so the grammar reads every token.
    pub fn hash_with(mut self, hash: impl NameHash + 'static) -> Self {
        self.hooks.hash = Some(Arc::new(hash));
        self
    }

    /// Calls `report` on the reading thread after each block, and ten times a second while it
    /// waits for input. If that breaks, the read ends with a `cancelled` error.
    ///
    /// ```
    /// let impatient = featline::Options::new().progress(|_| std::ops::ControlFlow::Break(()));
    /// let error = impatient.load("samples/flowers.svm").unwrap_err();
    /// assert_eq!(error.kind(), featline::ErrorKind::Cancelled);
    /// ```
    pub fn progress(
        mut self,
        report: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.progress = Some(Arc::new(report));
        self
    }
}
