//! The `dtype` option, and the only dispatch from it to the library's type parameter.

use pyo3::prelude::*;

/// The type of the feature values.
#[pyclass(frozen, from_py_object, module = "featline._featline")]
#[derive(Clone, Copy)]
pub enum ValueType {
    F32,
    F64,
}

impl ValueType {
    /// The value type of `Options::load`. `check` and the batch readers must agree with it.
    pub const LOAD_DEFAULT: ValueType = ValueType::F32;
}

/// Evaluates `$body` with the type alias `$alias` set to `f32` or `f64`.
macro_rules! with_value_type {
    ($value_type:expr, $alias:ident => $body:expr) => {
        match $value_type {
            $crate::value_type::ValueType::F32 => {
                type $alias = f32;
                $body
            }
            $crate::value_type::ValueType::F64 => {
                type $alias = f64;
                $body
            }
        }
    };
}
pub(crate) use with_value_type;
