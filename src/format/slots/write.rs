//! Writing Paddle's formats.

use crate::block::{Feature, Row};
use crate::config::SlotKind;
use crate::format::{RowWriter, WriteError, WriteResult};
use crate::number::{Float, write_integer};
use crate::options::{Format, Part};

/// One value of a slot.
#[derive(Clone, Copy)]
enum Item<'a, V> {
    Label(Row<'a, V>),
    Id(u64),
    Float(V),
    Text(&'a [u8]),
}

/// Data without a schema becomes the three slots `label`, `ids` and `values`.
pub(super) fn write_row<V: Float>(
    writer: &mut RowWriter,
    row: Row<V>,
    format: Format,
) -> WriteResult {
    let start = writer.out.len();
    let label =
        || Some(Item::Label(row)).into_iter().filter(|_| row.block.labels.columns().len() > 0);
    let Some(schema) =
        writer.config.get_raw_schema().filter(|_| !writer.options.drops(Part::Fields))
    else {
        if label().count() > 0 {
            write_slot(writer, format, "label", label())?;
        }
        let mut features: Vec<_> = row.features().collect();
        let base = writer.options.output_base.into();
        features
            .iter_mut()
            .try_for_each(|feature| feature.index.checked_add(base).map(|id| feature.index = id))
            .ok_or(WriteError::cannot_hold("an index of 2^64"))?;
        if format == Format::Multislot {
            keep_aligned(&mut features)?;
        }
        write_slot(
            writer,
            format,
            "ids",
            features.iter().map(|feature| Item::<V>::Id(feature.index)),
        )?;
        write_slot(
            writer,
            format,
            "values",
            features.iter().map(|feature| Item::Float(feature.value)),
        )?;
        return end_line(writer, start);
    };

    let mut features: Vec<Feature<V>> = row.features().collect();
    features.sort_by_key(|feature| feature.field);
    let mut later = &features[..];
    for (position, slot) in schema.slots.iter().enumerate() {
        let count =
            later.iter().take_while(|feature| feature.field == Some(position as u32)).count();
        let own = later.split_off(..count).unwrap_or_default().iter();
        let is_multislot = format == Format::Multislot;
        match slot.kind {
            // Padding would be read back as the text `0`.
            SlotKind::Tag | SlotKind::Comment
                if is_multislot
                    && if slot.kind == SlotKind::Tag { row.tag() } else { row.comment() }
                        .is_none() =>
            {
                Err(WriteError::cannot_hold("a row without its tag or comment slot"))
            }
            SlotKind::Ids
                if is_multislot
                    && count == 1
                    && own.clone().all(|feature| feature.index == 0)
                    && !writer.config.values.keep_zeros =>
            {
                let hint = "set `keep_zeros` to write it, and again to read it back";
                Err(WriteError::cannot_hold("a slot with only the id 0, which is read as padding")
                    .with_hint(hint))
            }
            SlotKind::Label => write_slot(writer, format, &slot.name, label()),
            SlotKind::Tag => write_slot(
                writer,
                format,
                &slot.name,
                row.tag().map(|tag| Item::<V>::Text(tag)).into_iter(),
            ),
            SlotKind::Comment => write_slot(
                writer,
                format,
                &slot.name,
                row.comment().map(|text| Item::<V>::Text(text)).into_iter(),
            ),
            SlotKind::Floats(_)
                if !own.clone().zip(0..).all(|(feature, at)| feature.index == at) =>
            {
                Err(WriteError::cannot_hold("a float slot with a value left out before others"))
            }
            SlotKind::Floats(_) => write_slot(
                writer,
                format,
                &slot.name,
                own.map(|feature| Item::Float(feature.value)),
            ),
            SlotKind::Ids | SlotKind::Skip => write_slot(
                writer,
                format,
                &slot.name,
                own.map(|feature| Item::<V>::Id(feature.index)),
            ),
        }?;
    }
    end_line(writer, start)
}

/// Paddle drops the id 0 and values near 0 from their slots independently, which would pair the
/// remaining ids with the wrong values. An exact zero is omitted together with its id.
fn keep_aligned<V: Float>(features: &mut Vec<Feature<V>>) -> WriteResult {
    features.retain(|feature| feature.value != V::ZERO);
    if features.iter().any(|feature| feature.index == 0) {
        let hint = "set `index_base=0 output_base=1` to count ids from 1";
        Err(WriteError::cannot_hold("the id 0, which Paddle drops as padding").with_hint(hint))
    } else if features.iter().any(|feature| Into::<f64>::into(feature.value).abs() < 1e-6) {
        Err(WriteError::cannot_hold("a value below 1e-6, which Paddle drops without its id"))
    } else {
        Ok(())
    }
}

fn end_line(writer: &mut RowWriter, start: usize) -> WriteResult {
    let last = writer.out[start..].last_mut();
    *last.ok_or(WriteError::cannot_hold(
        "a row with neither label nor feature, which would be a blank line",
    ))? = b'\n';
    Ok(())
}

/// Every word is followed by a space.
fn write_slot<'a, V: Float>(
    writer: &mut RowWriter,
    format: Format,
    name: &str,
    items: impl Iterator<Item = Item<'a, V>> + Clone,
) -> WriteResult {
    if format == Format::Multislot {
        match items.clone().count() {
            // Paddle refuses a count of 0, and pads like this.
            0 => writer.out.extend_from_slice(b"1 0"),
            count => write_integer(writer.out, count as u64),
        }
        writer.out.push(b' ');
    }
    let write_name = |writer: &mut RowWriter| {
        writer.write_text(name.as_bytes(), "a slot's name", |_, byte| {
            matches!(byte, b' ' | b'\t' | b':')
        })
    };
    for item in items {
        if format == Format::Slots {
            write_name(writer)?;
            writer.out.push(b':');
        }
        let start = writer.out.len();
        match item {
            Item::Label(row) => writer.write_scalar_label(row)?,
            Item::Id(id) => write_integer(writer.out, id),
            Item::Text(text) => writer.write_text(text, "a text slot", |_, byte| {
                matches!(byte, b' ' | b'\t') || byte == b':' && format == Format::HashSlots
            })?,
            Item::Float(value) => {
                writer.write_value(value);
                // Without a dot, a reader that has no schema would take it for an id.
                if writer.out[start..].iter().all(u8::is_ascii_digit) {
                    writer.out.extend_from_slice(b".0");
                }
            }
        }
        if writer.out.len() == start {
            return Err(WriteError::cannot_hold("an empty label or text"));
        }
        if format == Format::HashSlots {
            writer.out.push(b':');
            write_name(writer)?;
        }
        writer.out.push(b' ');
    }
    Ok(())
}
