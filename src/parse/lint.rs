//! The warnings that apply to every text format. They are cheaper to find in a whole block than
//! while parsing.

use super::parser::Parser;
use crate::block::{Block, Location};
use crate::error::ErrorKind;
use crate::format::{FormatReader, ParseRequest, with_format};
use crate::number::{self, Float, is_finite};
use crate::options::ValueType;
use crate::text::Span;

/// Adds these warnings, and the format's own, to a block that was parsed from text.
pub(crate) fn lint_block<V: Float>(request: ParseRequest, block: &mut Block<V>) {
    lint_large_values(request, block);
    with_format!(request.config.syntax.format.id, |F| F::lint(request, block));
    if let Some(last) = block.lines.last()
        && last.span.end as usize == request.text.len()
    {
        let end = Location::Text(Span { start: last.span.end, ..last.span });
        block.push_diagnostic(ErrorKind::NoFinalNewline, block.row_count() - 1, end);
    }
}

fn lint_large_values<V: Float>(request: ParseRequest, block: &mut Block<V>) {
    let threshold = match ValueType::of::<V>() {
        // From 2^24 on, `f32` cannot represent every integer.
        ValueType::F32 => 16_777_216.0,
        ValueType::F64 => f64::INFINITY,
    };
    let threshold = V::from_f64(threshold).magnitude_bits();
    let has_large_value = |values: &[V]| {
        request.config.runtime.kernel.vectorize(
            #[inline(always)]
            || values.iter().fold(false, |any, value| any | (value.magnitude_bits() >= threshold)),
        )
    };
    if !has_large_value(&block.entries.values) {
        return;
    }
    for row in 0..block.row_count() {
        let values = block.row(request.text, row).values();
        if let Some(entry) = values.iter().position(|&value| !is_finite(value)) {
            block.push_diagnostic(ErrorKind::OddValue, row, Location::Entry(entry as u32));
        } else if has_large_value(values)
            && let Some(entry) = find_f32_loss(request, block, row)
        {
            block.push_diagnostic(ErrorKind::LostPrecision, row, Location::Entry(entry as u32));
        }
    }
}

/// Parses the line of `row` again as `f64`, and returns the first entry that `f32` cannot represent.
pub(crate) fn find_f32_loss<V: Float>(
    request: ParseRequest,
    block: &Block<V>,
    row: usize,
) -> Option<usize> {
    let line = block.lines[row].span.get(request.text);
    let exact = Parser::parse_partial_row::<f64>(request.config, line);
    exact.entries.values.iter().position(|&value| number::loses_precision_in_f32(value))
}
