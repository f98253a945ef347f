//! Replacing a grammar's error by a more helpful one when the whole line suggests another format.

use crate::config::FormatSpec;
use crate::error::ErrorKind;
use crate::format::{foreign, sample};
use crate::grammar::Fault;
use crate::{number, text};

#[cold]
pub(super) fn reclassify_fault<'t>(
    format: &FormatSpec,
    fault: Fault<'t>,
    line: &'t [u8],
    is_first_line: bool,
) -> Fault<'t> {
    let count = |bytes: &[u8]| line.iter().filter(|byte| bytes.contains(byte)).count();
    let is_control = |&byte: &u8| byte < b' ' && byte != b'\t';
    let starts_with_number = number::parse::<f64>(text::get_first_word(text::trim(line))).is_ok();
    let for_whole_line = |kind| Fault { kind, at: line };
    match fault.kind {
        _ if foreign::describe_format(line).is_some() => for_whole_line(ErrorKind::ForeignFormat),
        _ if fault.at.iter().any(is_control) => Fault { kind: ErrorKind::NotText, ..fault },
        kind if kind.is_allowable() => fault,
        _ if !format.has_namespaces() && sample::strip_comment(line).contains(&b'|') => {
            for_whole_line(ErrorKind::LooksLikeVw)
        }
        // In VW a pair before the bar is a label of another type, not a feature.
        ErrorKind::MissingLabel if format.has_vw_labels => {
            Fault { kind: ErrorKind::BadLabelShape, ..fault }
        }
        ErrorKind::BadPair if count(b":") == 0 && count(b"\t") > count(b" ") => {
            for_whole_line(ErrorKind::LooksLikeCsv)
        }
        _ if count(b":|") > 0 || starts_with_number => fault,
        _ if count(b",;") > count(b" ") / 2 => for_whole_line(ErrorKind::LooksLikeCsv),
        _ if is_first_line => for_whole_line(ErrorKind::LooksLikeHeading),
        _ => fault,
    }
}
