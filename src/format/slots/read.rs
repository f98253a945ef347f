//! Parsing lines of slots.

use super::grammar;
use crate::config::{Schema, SlotKind};
use crate::error::ErrorKind;
use crate::format::ParseContext;
use crate::grammar::Fault;
use crate::number::{self, Float};
use crate::options::Format;
use crate::text;

/// A negative id stands for its 64 bits, as in Paddle.
#[inline(always)]
fn parse_id(text: &[u8]) -> Option<u64> {
    #[cold]
    fn parse_negative(text: &[u8]) -> Option<u64> {
        number::parse(text).ok().map(i64::cast_unsigned)
    }
    number::parse(text).ok().or_else(|| parse_negative(text))
}

/// A line that is being read.
struct Values<'t> {
    schema: &'t Schema,
    label: &'t [u8],
}

impl<'t> Values<'t> {
    fn start<V: Float>(context: &mut ParseContext<'t, '_, V>, line: &[u8]) -> Option<Self> {
        context.field_counter.start_line();
        let schema = context
            .config
            .syntax
            .schema
            .as_ref()
            .filter(|_| !text::skip_blanks(line).is_empty())?;
        Some(Values { schema, label: &[] })
    }

    /// Takes one `value` of a slot. It is a part of `token`.
    #[inline]
    fn take<V: Float>(
        &mut self,
        context: &mut ParseContext<'t, '_, V>,
        slot: usize,
        value: &'t [u8],
        token: &'t [u8],
    ) -> Result<(), Fault<'t>> {
        let position = context.field_counter.next_position(slot);
        let misfit = Fault { kind: ErrorKind::BadSlot, at: token };
        let (index, number) = match self.schema.slots[slot].kind {
            SlotKind::Ids => match parse_id(value) {
                Some(id) => (id, Some(V::ONE)),
                // An id has no value that could be NaN, so a missing id is no feature.
                None if context.config.values.missing.matches_word(value) => return Ok(()),
                None => return Err(misfit),
            },
            SlotKind::Floats(_) => {
                let fault = Fault { kind: ErrorKind::BadValue, at: token };
                let number =
                    number::parse(value).or_else(|_| context.recover_value(fault, value))?;
                (position.into(), context.validate_value(number, value)?)
            }
            SlotKind::Skip => return Ok(()),
            _ if position > 0 || value.is_empty() => return Err(misfit),
            single => {
                match single {
                    SlotKind::Tag => context.builder.set_tag(value),
                    SlotKind::Comment => context.builder.set_comment(value),
                    _ => self.label = value,
                }
                return Ok(());
            }
        };
        if let Some(number) = number {
            context.builder.block.entries.fields.push(slot as u32);
            context.builder.push_entry(index, number, || token);
        }
        Ok(())
    }
}

/// Appends the row of a MultiSlot line, and tells whether it has one.
pub(super) fn parse_counted_line<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    mut line: &'t [u8],
) -> Result<bool, Fault<'t>> {
    let Some(mut row) = Values::start(context, line) else { return Ok(false) };
    for slot in 0..row.schema.slots.len() {
        let values;
        (line, values) = grammar::counted(line)?;
        // Writers pad an empty slot as `1 0`. In a slot of one float that is also a real zero.
        if values == b"0"
            && matches!(row.schema.slots[slot].kind, SlotKind::Ids | SlotKind::Floats(2..))
            && !context.config.values.keep_zeros
        {
            continue;
        }
        text::split_words(values).try_for_each(|value| row.take(context, slot, value, value))?;
    }
    if !line.is_empty() {
        return Err(Fault::in_word(ErrorKind::UnknownSlot, text::skip_blanks(line)));
    }
    context.builder.parse_label(row.label).map(|()| true)
}

/// Appends the row of a line of tokens with colons, and tells whether it has one.
pub(super) fn parse_named_line<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    line: &'t [u8],
) -> Result<bool, Fault<'t>> {
    let Some(mut row) = Values::start(context, line) else { return Ok(false) };
    for token in text::split_words(line) {
        let (_, (before, after)) = grammar::token(token)?;
        let (name, value) = if context.config.syntax.format.id == Format::Slots {
            (before, after)
        } else {
            (after, before)
        };
        let slot =
            row.schema.position(name).ok_or(Fault { kind: ErrorKind::UnknownSlot, at: token })?;
        row.take(context, slot as usize, value, token)?;
    }
    context.builder.parse_label(row.label).map(|()| true)
}
