//! The fast path for consecutive lines whose features were all converted by the SIMD kernel.
//!
//! Only each line's label section goes through the grammar. The features of all the lines are
//! appended in one copy, so a short row costs little more than its label.

use crate::format::{FormatReader, ParseContext};
use crate::kernel::FastPathLine;
use crate::number::Float;

/// Appends the rows of the next lines, up to the first that needs `FormatReader::parse_line`.
#[inline(never)]
pub(super) fn parse_fast_lines<F: FormatReader, V: Float>(context: &mut ParseContext<V>) {
    if const { F::SPEC.has_namespaces() } {
        parse_run::<F, V, true>(context)
    } else {
        parse_run::<F, V, false>(context)
    }
}

#[inline(always)]
fn parse_run<'t, F: FormatReader, V: Float, const HAS_NAMESPACES: bool>(
    context: &mut ParseContext<'t, '_, V>,
) {
    let ParseContext { config, cursor, builder, .. } = context;
    let entries = &builder.block.entries;
    let (first_entry, first_namespace) = (entries.len(), entries.namespaces.len());
    let run = cursor.next_line_run::<HAS_NAMESPACES>(
        #[inline(always)]
        |line: FastPathLine<'t>| {
            if line.text.len() > config.limits.max_line_bytes {
                return false;
            }
            builder.line = builder.get_span(line.text);
            let Some(has_row) = F::parse_label_section(builder, line) else { return false };
            if has_row {
                let namespace_count =
                    if builder.optional_columns.namespaces { line.namespaces_end } else { 0 };
                builder.block.end_row_at(
                    builder.block.counts.next_line(builder.line),
                    first_entry + line.tokens_end,
                    first_namespace + namespace_count,
                );
            }
            builder.block.counts.count_line(has_row);
            true
        },
    );
    if let Some(run) = run {
        builder.push_run(&run);
    }
}
