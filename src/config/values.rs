//! The part of a [`ReadConfig`](super::ReadConfig) that handles special values.

use super::missing::MissingValues;
use super::spec::FormatSpec;
use crate::error::ErrorKind;
use crate::number::{self, Float};
use crate::options::{NonFinite, Options, Overflow};

pub(crate) struct ValueConfig {
    pub missing: MissingValues,
    pub overflow: Overflow,
    nan: NonFinite,
    infinity: NonFinite,
    /// Whether a format's padding is read as a feature.
    pub keep_zeros: bool,
    /// Whether matrices and statistics omit the entries whose value is 0.
    pub drops_zeros: bool,
}

impl ValueConfig {
    pub(super) fn resolve(options: &Options, dialect: &FormatSpec) -> ValueConfig {
        let default_nan = if dialect.rejects_nan { NonFinite::Error } else { NonFinite::Keep };
        ValueConfig {
            missing: MissingValues::parse(&options.missing_values),
            overflow: options.overflow,
            nan: options.non_finite.unwrap_or(default_nan),
            infinity: options.non_finite.unwrap_or(NonFinite::Keep),
            keep_zeros: options.keep_zeros,
            drops_zeros: dialect.drops_zeros && !options.keep_zeros,
        }
    }

    /// Returns what to store for a NaN or infinite `value`, or `None` to omit the feature.
    /// `has_overflowed` means that the input had a finite number.
    pub fn validate_non_finite<V: Float>(
        &self,
        value: V,
        has_overflowed: bool,
    ) -> Result<Option<V>, ErrorKind> {
        if has_overflowed {
            return match self.overflow {
                Overflow::Clamp => Ok(Some(V::MAX.negated_if(value < V::ZERO))),
                Overflow::Error => Err(ErrorKind::TooLarge),
            };
        }
        match if number::is_nan_pattern(value) { self.nan } else { self.infinity } {
            NonFinite::Keep => Ok(Some(value)),
            NonFinite::Zero => Ok(Some(V::ZERO)),
            NonFinite::Drop => Ok(None),
            NonFinite::Error => Err(ErrorKind::NotFinite),
        }
    }
}
