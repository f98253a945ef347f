//! Writing SVMlight, and libffm, which differs only in the field before each index.

use super::Svmlight;
use crate::block::{Row, match_indices};
use crate::config::{Projection, ReadConfig, Storage};
use crate::format::{FormatWriter, RowWriter, WriteError, WriteResult};
use crate::number::{Float, write_float, write_integer};
use crate::options::{Format, LabelKind, Part, WeightStyle, WriteOptions};

impl FormatWriter for Svmlight {
    #[inline]
    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        write_line(writer, row, None)
    }

    fn can_store(part: Part, _: &ReadConfig) -> bool {
        !matches!(part, Part::Tags | Part::Fields | Part::Events)
    }

    /// Most readers of SVMlight require ascending indices.
    fn choose_projection(_: &ReadConfig, _: &WriteOptions) -> Projection {
        Projection::Matrix
    }
}

/// `fields` is `Some` for libffm, and empty if every field is 0.
#[inline]
pub(in crate::format) fn write_line<V: Float>(
    writer: &mut RowWriter,
    row: Row<V>,
    fields: Option<&[u32]>,
) -> WriteResult {
    let (config, options, start) = (writer.config, writer.options, writer.out.len());
    writer.write_scalar_label(row)?;
    let is_in_class = |byte: &u8| byte.is_ascii_digit() || *byte == b',';
    if options.header && !writer.out[start..].iter().all(is_in_class) {
        return Err(WriteError::cannot_hold("a label that is not a class, under a header"));
    }
    let by_source = match config.syntax.label_kind {
        Some(LabelKind::Weighted) => Some(WeightStyle::Label),
        _ => (config.syntax.dialect.id == Format::Svmlight
            && config.syntax.format.storage != Storage::Arrays)
            .then_some(WeightStyle::Cost),
    };
    match options.weights_as.or(by_source).filter(|_| !options.drops(Part::Weights)) {
        // XGBoost gives weights to the wrong rows unless every label has one.
        None | Some(WeightStyle::Cost) if row.weight() == 1.0 => {}
        Some(WeightStyle::Label) if row.block.labels.values().is_some() => {
            writer.out.push(b':');
            write_float(writer.out, row.weight());
        }
        Some(WeightStyle::Cost) if fields.is_none() => {
            writer.out.extend_from_slice(b" cost:");
            write_float(writer.out, row.weight());
        }
        _ => return Err(WriteError::for_part(Part::Weights)),
    }
    for (name, id) in [(b" qid:", row.qid()), (b" sid:", row.sid())] {
        if let Some(id) = id {
            let is_negative = config.syntax.signed_qids && name == b" qid:" && id.cast_signed() < 0;
            writer.out.extend(name.iter().chain(is_negative.then_some(&b'-')));
            write_integer(writer.out, if is_negative { id.wrapping_neg() } else { id });
        }
    }

    let (entries, base) = (row.entries(), u64::from(options.output_base));
    match_indices!(&row.block.entries.indices, |indices| {
        for (at, (&index, &value)) in indices[entries].iter().zip(row.values()).enumerate() {
            writer.out.push(b' ');
            if let Some(fields) = fields {
                write_integer(writer.out, fields.get(at).map_or(0, |&field| field.into()));
                writer.out.push(b':');
            }
            let index = Into::<u64>::into(index).checked_add(base);
            write_integer(writer.out, index.ok_or(WriteError::cannot_hold("an index of 2^64"))?);
            if !(options.omit_ones && value == V::ONE && fields.is_none()) {
                writer.out.push(b':');
                writer.write_value(value);
            }
        }
    });

    // A leading space stands for an empty set of labels, and not for a row without any.
    if config.syntax.label_kind == Some(LabelKind::None) && writer.out.len() > start {
        writer.out.remove(start);
    }
    if writer.out.len() == start
        && !(options.header
            && config.syntax.label_kind == Some(LabelKind::None)
            && row.comment().is_none())
    {
        return Err(WriteError::cannot_hold(
            "a row with neither label nor feature, which would be a blank line",
        ));
    }
    if let Some(comment) = row.comment() {
        writer.out.extend_from_slice(b" # ");
        let is_edge = |at| at == 0 || at + 1 == comment.len();
        writer.write_text(comment, "a comment", |at, byte| {
            byte.is_ascii_whitespace() && is_edge(at)
        })?;
    }
    writer.out.push(b'\n');
    Ok(())
}
