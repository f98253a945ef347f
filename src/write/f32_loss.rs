//! Finding the numbers that a cache's `f32` would change by more than rounding.

use crate::block::{Block, ColumnKind};
use crate::format::{ParseRequest, WriteError};
use crate::number::{self, Float, loses_precision_in_f32};
use crate::options::ValueType;
use crate::parse::find_f32_loss;

const REFUSAL: WriteError =
    WriteError::cannot_hold("an integer that f32 would change, or a number that it would make 0")
        .with_hint("set `allow=lost-precision` to round it as VW does");

/// The first row with such a label, weight or value.
pub(crate) fn find_lost_number<V: Float>(
    request: ParseRequest,
    block: &Block<V>,
) -> Option<(usize, WriteError)> {
    let rows = || 0..block.row_count();
    let weight_row = block.weights.find_first_in(rows()).and_then(|_| {
        rows().find(|&row| block.weights.get(row).is_some_and(loses_precision_in_f32))
    });
    let first_rows = [find_lost_label(request, block), weight_row, find_lost_value(request, block)];
    Some((first_rows.into_iter().flatten().min()?, REFUSAL))
}

fn find_lost_label<V: Float>(request: ParseRequest, block: &Block<V>) -> Option<usize> {
    let labels = &block.labels;
    // The items of an SVMlight list become integer classes.
    let float_columns = labels.nodes.iter().enumerate().filter(|(_, node)| {
        node.column.kind == ColumnKind::Float
            && (node.list.is_none() || request.config.syntax.dialect.has_vw_labels)
    });
    let rows = float_columns.filter_map(|(column, _)| {
        let position = labels.arrays[column]
            .numbers()?
            .iter()
            .position(|&number| loses_precision_in_f32(number))?;
        (0..block.row_count()).find(|&row| labels.extent(column, row..row + 1).contains(&position))
    });
    rows.min()
}

fn find_lost_value<V: Float>(request: ParseRequest, block: &Block<V>) -> Option<usize> {
    let values = &block.entries.values;
    if ValueType::of::<V>() == ValueType::F64 {
        return Some(
            block.find_row(values.iter().position(|&value| loses_precision_in_f32(value.into()))?),
        );
    } else if request.config.syntax.metadata.is_some() {
        return None;
    }
    // Text is parsed as `f32`, so that it is rounded once. Only its suspicious rows are parsed again.
    let large_bits = V::from_f64(16_777_216.0).magnitude_bits();
    let classify = |values: &[V]| {
        request.config.runtime.kernel.vectorize(
            #[inline(always)]
            || {
                values.iter().fold((false, false), |(large, zero), &value| {
                    (large | (value.magnitude_bits() >= large_bits), zero | (value == V::ZERO))
                })
            },
        )
    };
    let (has_large, has_zero) = classify(values);
    let may_underflow = has_zero && has_tiny_number(request.text);
    (0..block.row_count()).filter(|_| has_large || may_underflow).find(|&row| {
        let view = block.row(request.text, row);
        let (has_large, has_zero) = classify(view.values());
        (has_large || has_zero && has_tiny_number(view.text()))
            && find_f32_loss(request, block, row).is_some()
    })
}

/// Whether `text` may spell a number below 1e-45, which takes a large exponent or many zeros.
fn has_tiny_number(text: &[u8]) -> bool {
    let has_large_exponent = |marker| {
        memchr::memmem::find_iter(text, marker).any(|start| {
            !matches!(
                number::parse_prefix::<u32>(&text[start + 2..]),
                Ok((..25, _)) | Err(number::NumberError::NotANumber)
            )
        })
    };
    has_large_exponent(b"e-")
        || has_large_exponent(b"E-")
        || memchr::memmem::find(text, &[b'0'; 20]).is_some()
}
