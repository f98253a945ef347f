//! Building a [`ReadConfig`] from the options and the detected syntax.

use super::columns::ColumnConfig;
use super::operation::Operation;
use super::read_config::{ErrorConfig, Holdout, Limits, ReadConfig, RowConfig, RuntimeConfig};
use super::syntax::SyntaxConfig;
use super::values::ValueConfig;
use crate::error::{ErrorKind, Result, ensure};
use crate::kernel::Kernel;
use crate::options::{self, Options};

impl ReadConfig {
    /// `options` must already include those that a binary file stores.
    pub fn resolve(options: &Options, syntax: SyntaxConfig, operation: Operation) -> Result<Self> {
        let allowed = options::split_items(&options.allow)
            .filter_map(|code| ErrorKind::ALL.iter().copied().find(|kind| kind.code() == code));
        let config = ReadConfig {
            operation,
            runtime: RuntimeConfig {
                threads: options.threads,
                kernel: Kernel::select(options.kernel)?,
                block_bytes: options.block_bytes,
                progress: options.hooks.progress.clone(),
            },
            values: ValueConfig::resolve(options, syntax.dialect),
            columns: ColumnConfig::resolve(options, &syntax, operation)?,
            rows: RowConfig {
                shard: options.shard,
                byte_range: options.byte_range.clone(),
                holdout: options.holdout.map(|side| Holdout {
                    side,
                    period: options.holdout_period,
                    after: options.holdout_after,
                }),
                renumber_qids: options.renumber_qids,
                comments: options.comments,
                origins: options.origins,
            },
            errors: ErrorConfig {
                on_error: options.on_error,
                max_errors: options.max_errors,
                allowed: allowed.collect(),
            },
            limits: Limits {
                max_line_bytes: options.max_line_bytes,
                max_unit_bytes: options.max_unit_bytes,
                max_event_rows: options.max_event_rows,
                max_row_features: options.max_row_features,
                max_window_bytes: options.max_window_bytes,
            },
            syntax,
        };
        config.validate(options).map(|()| config)
    }

    /// Rejects the options that contradict the format.
    fn validate(&self, options: &Options) -> Result<()> {
        let ReadConfig { syntax, columns, .. } = self;
        let (format, dialect) = (syntax.format.id, syntax.dialect);
        let has_hashed_names = dialect.has_namespaces() && columns.is_hashed;
        ensure!(
            syntax.format.is_text_input() == syntax.metadata.is_none(),
            "`format` is `{format}`, but the input is text"
        );
        ensure!(
            !has_hashed_names || columns.index_base == 0,
            "`index_base` does not apply to VW's hashes"
        );
        if let (Some(_), Some(width), Some(n_features)) =
            (columns.bits, columns.width, options.n_features)
        {
            ensure!(
                n_features == width,
                "for hashed names, `n_features` must be 2 to the power of `bits` ({width}), got \
                 {n_features}"
            );
        }
        ensure!(
            columns.expansion.is_none() || has_hashed_names,
            "the options for VW's features need data in VW's format, but the format is `{format}`"
        );
        ensure!(dialect.has_events || !syntax.has_events, "the format `{format}` has no events");
        ensure!(
            syntax.schema.is_none() || dialect.has_slots(),
            "`schema` needs `format` to be `multislot`, `slots` or `hash-slots`, but it is `{format}`"
        );
        ensure!(
            columns.index_base == 0 || !dialect.has_slots(),
            "`index_base` does not apply to slots"
        );
        ensure!(
            !(dialect.has_namespaces() && columns.has_vocabulary())
                || syntax.has_names() && columns.is_hashed,
            "a vocabulary needs hashed names, and this cache or table stores none"
        );
        ensure!(
            syntax.has_names() || options.namespaces.is_empty(),
            "`namespaces` needs full namespace names, and this cache or table stores none"
        );
        ensure!(
            syntax.has_names() || columns.expansion.is_none() || !syntax.format.is_columnar(),
            "the options for VW's features need a table that stores names"
        );
        Ok(())
    }
}
