//! Python dict literals.

use pyo3::prelude::*;
use pyo3::types::PyDict;

pub type Dict<'py> = Bound<'py, PyDict>;

/// Builds a [`Dict`] from `key: value` pairs. The keys are interned.
macro_rules! dict {
    ($py:expr; $($key:ident: $value:expr),* $(,)?) => {{
        let dict = pyo3::types::PyDict::new($py);
        $(dict.set_item(pyo3::intern!($py, stringify!($key)), $value)?;)*
        dict
    }};
}
pub(crate) use dict;
