//! [`ReadConfig`], and those of its parts that are plain settings.

use std::ops::Range;
use std::sync::Arc;

use super::columns::ColumnConfig;
use super::operation::Operation;
use super::schema::{Schema, SlotKind};
use super::syntax::SyntaxConfig;
use super::values::ValueConfig;
use crate::block::Diagnostic;
use crate::error::{ErrorKind, Severity};
use crate::kernel::Kernel;
use crate::options::{FieldColumns, OnError, ProgressCallback, Side};

pub(crate) struct ReadConfig {
    pub operation: Operation,
    pub syntax: SyntaxConfig,
    pub values: ValueConfig,
    pub columns: ColumnConfig,
    pub rows: RowConfig,
    pub errors: ErrorConfig,
    pub limits: Limits,
    pub runtime: RuntimeConfig,
}

/// Which rows are read, and which of their optional columns are kept.
pub(crate) struct RowConfig {
    /// The shard's index and the shard count.
    pub shard: Option<(u64, u64)>,
    pub byte_range: Option<Range<u64>>,
    pub holdout: Option<Holdout>,
    pub renumber_qids: bool,
    pub comments: bool,
    pub origins: bool,
}

pub(crate) struct Holdout {
    pub side: Side,
    pub period: u64,
    /// Replaces `period`.
    pub after: Option<u64>,
}

pub(crate) struct ErrorConfig {
    pub on_error: OnError,
    /// A count, or below 1 a fraction of the examples.
    pub max_errors: f64,
    pub(super) allowed: Vec<ErrorKind>,
}

pub(crate) struct Limits {
    pub max_line_bytes: usize,
    pub max_unit_bytes: usize,
    pub max_event_rows: usize,
    pub max_row_features: usize,
    pub max_window_bytes: u64,
}

pub(crate) struct RuntimeConfig {
    /// 0 means one per core.
    pub threads: usize,
    pub kernel: Kernel,
    pub block_bytes: usize,
    pub progress: Option<Arc<ProgressCallback>>,
}

impl ReadConfig {
    /// The schema, if indices remain ids and positions within their slots.
    pub fn get_raw_schema(&self) -> Option<&Schema> {
        self.syntax.schema.as_ref().filter(|_| !self.columns.assigns_columns())
    }

    /// Whether the indices of `field` are distinct from those of other fields. The positions of a
    /// float slot always are.
    #[inline]
    pub fn has_own_columns(&self, field: u32) -> bool {
        let is_float_slot = |schema: &Schema| schema.slots[field as usize].kind != SlotKind::Ids;
        self.columns.field_columns == FieldColumns::Separate
            || self.syntax.schema.as_ref().is_some_and(is_float_slot)
    }
}

impl RowConfig {
    /// Whether `shard` or `byte_range` selects a part of the input.
    pub fn is_shard(&self) -> bool {
        self.shard.is_some() || self.byte_range.is_some()
    }
}

impl ErrorConfig {
    /// Whether the option `allow` lists `kind`.
    pub fn allows(&self, kind: ErrorKind) -> bool {
        self.allowed.contains(&kind)
    }

    /// Whether `diagnostic` ends the read.
    pub fn stops_at(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.invalidates_example()
            && (diagnostic.kind.severity() == Severity::Fatal || self.on_error == OnError::Fail)
    }
}
