//! Static dispatch from a [`Format`] to the type that implements it.

use super::definition::FormatDefinition;
use crate::config::FormatSpec;
use crate::options::Format;

/// Evaluates `$body` with `$type` as an alias of the type that implements `$format`.
macro_rules! with_format {
    ($format:expr, |$type:ident| $body:expr) => {
        crate::format_list::list_formats!(crate::format::match_format! { $format, $type, $body })
    };
}

/// The `match` of [`with_format`], with an arm for each row of the format list.
macro_rules! match_format {
    (
        [$format:expr, $type:ident, $body:expr]
        $($(#[$meta:meta])* $variant:ident = $($name:literal)|+ => $($implementation:ident)::+,)+
    ) => {
        match $format {
            $(crate::options::Format::$variant => {
                type $type = crate::format::$($implementation)::+;
                $body
            })+
        }
    };
}

pub(crate) use {match_format, with_format};

pub(crate) fn get_spec(format: Format) -> &'static FormatSpec {
    with_format!(format, |F| F::SPEC)
}
