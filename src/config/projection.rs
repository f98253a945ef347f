//! Which columns a consumer needs in its blocks.

use super::read_config::ReadConfig;

/// The form in which a consumer receives rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Projection {
    /// Every feature as written, with its name.
    Rows,
    /// Every feature as written, with its namespace but without its name.
    Unnamed,
    /// As `Unnamed`, without the zeros that the format treats as absent.
    Entries,
    /// The rows of a matrix: sorted by column, with duplicates merged.
    Matrix,
    /// Only diagnostics: every error that `Matrix` would report, and the warnings.
    Findings,
}

/// The parts of a block that a parser fills only on request.
#[derive(Clone, Copy, Default)]
pub(crate) struct OptionalColumns {
    pub namespaces: bool,
    /// Requires `namespaces`.
    pub names: bool,
    /// Warnings. The parser then also continues after an error.
    pub lints: bool,
}

impl Projection {
    pub fn is_matrix(self) -> bool {
        matches!(self, Projection::Matrix | Projection::Findings)
    }

    /// `Matrix` if a writer of plain indices needs it for `config`, and otherwise `self`. Slots have
    /// columns only in a matrix.
    pub fn or_matrix(self, config: &ReadConfig) -> Projection {
        let needs_matrix = config.columns.requests_matrix || config.syntax.dialect.has_slots();
        if needs_matrix { Projection::Matrix } else { self }
    }

    /// What the parser must fill for this projection and for the transforms of `config`.
    pub fn select_columns(self, config: &ReadConfig) -> OptionalColumns {
        let (has_namespaces, columns) = (config.syntax.dialect.has_namespaces(), &config.columns);
        let names = self == Projection::Rows
            || columns.sorts_features()
            || has_namespaces && (self == Projection::Findings || columns.has_vocabulary());
        let namespaces =
            names || has_namespaces && (self != Projection::Matrix || columns.expansion.is_some());
        OptionalColumns { names, namespaces, lints: self == Projection::Findings }
    }
}
