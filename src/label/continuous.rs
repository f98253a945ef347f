//! Continuous-action labels:
//! `ca [action[:cost[:density]]] [pdf left:right:density …] [chosen_action x]`.

use super::ColumnKind::{Float, List};
use super::cache::{self, Field};
use super::words::{self, misshapen, word};
use super::{Column, Draft, Label, LabelType};
use crate::error::ErrorKind;
use crate::grammar::{Fault, Parsed};
use crate::number;

/// The label type of VW's `--cats` and `--cbzo`: contextual bandits whose action is a real number.
#[derive(Clone, Copy, Debug)]
pub struct Continuous;

const COSTS_COLUMN: usize = 0;
const PDF_COLUMN: usize = 4;
const CHOSEN_ACTION_COLUMN: usize = 8;
const CACHE_FIELDS: &[Field] = &[Field::Float(0), Field::Float(1), Field::Float(2)];

/// Parses `action[:cost[:density]]` into `[action, cost, density]`. A missing cost is NaN, and a
/// missing density is 0.
pub fn entry<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, [f64; 3]> {
    let (input, entry) = word(input)?;
    let (action, [cost, density]) = label.pieces(entry)?;
    let action = label.float(action)?;
    let cost = cost.map_or(Ok(f64::NAN), |cost| label.float(cost))?;
    let density = match density.map_or(Ok(0.0), |density| label.float(density))? {
        ..0.0 => label.repair(Fault { kind: ErrorKind::BadProbability, at: entry }, 0.0)?,
        density => density,
    };
    Ok((input, [action, cost, density]))
}

/// Parses `left:right:density`, one segment of a piecewise constant probability density.
pub fn segment<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, [f64; 3]> {
    let (input, segment) = word(input)?;
    let (left, [Some(right), Some(density)]) = label.pieces(segment)? else {
        return Err(misshapen(segment).into());
    };
    Ok((input, [label.float(left)?, label.float(right)?, label.float(density)?]))
}

impl LabelType for Continuous {
    fn name(&self) -> &str {
        "continuous"
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("costs", List),
                Column::new("costs.action", Float),
                Column::new("costs.cost", Float),
                Column::new("costs.pdf_value", Float),
                Column::new("pdf", List),
                Column::new("pdf.left", Float),
                Column::new("pdf.right", Float),
                Column::new("pdf.pdf_value", Float),
                Column::new("chosen_action", Float),
            ]
        }
    }

    fn parse<'t>(&self, words: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (mut input, mut keyword @ b"ca") = word(words)? else {
            return Err(misshapen(words).into());
        };
        // `keyword` determines how the next word is parsed. It is empty if a keyword must follow.
        while let (rest, next_word @ [_, ..]) = word(input)? {
            keyword = match (keyword, next_word) {
                (b"chosen_action", number)
                    if label.label().number(CHOSEN_ACTION_COLUMN).is_nan() =>
                {
                    let action = label.float(number)?;
                    label.set(CHOSEN_ACTION_COLUMN, action);
                    b""
                }
                (b"ca", b"ca") => return Err(misshapen(next_word).into()),
                (_, b"ca" | b"pdf" | b"chosen_action") => next_word,
                (b"ca", _) => {
                    let (_, item) = entry(next_word, label)?;
                    label.push(COSTS_COLUMN, &item);
                    b""
                }
                (b"pdf", _) => {
                    let (_, item) = segment(next_word, label)?;
                    label.push(PDF_COLUMN, &item);
                    keyword
                }
                _ => return Ok((input, ())),
            };
            input = rest;
        }
        let areas =
            label.label().list(PDF_COLUMN).map(|[left, right, density]| (right - left) * density);
        match areas.reduce(|total, area| total + area) {
            _ if keyword == b"chosen_action" => Err(misshapen(words).into()),
            Some(total) if !words::is_normalized(total) => {
                Err(Fault { kind: ErrorKind::BadProbability, at: words }.into())
            }
            _ => Ok((input, ())),
        }
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        out.extend_from_slice(b"ca");
        for (index, item) in label.list::<3>(COSTS_COLUMN).enumerate() {
            out.extend_from_slice(if index == 0 { b" " } else { b" ca " });
            words::write_joined(out, item, b':');
        }
        if !label.items(PDF_COLUMN + 1).is_empty() {
            out.extend_from_slice(b" pdf ");
            words::write_items(out, label.list::<3>(PDF_COLUMN), b' ');
        }
        if !label.number(CHOSEN_ACTION_COLUMN).is_nan() {
            out.extend_from_slice(b" chosen_action ");
            number::write_float(out, label.number(CHOSEN_ACTION_COLUMN));
        }
    }

    fn is_labelled(&self, label: Label) -> bool {
        label.list(COSTS_COLUMN).any(|[_, cost, density]| !cost.is_nan() && density > 0.0)
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        out.list(label, COSTS_COLUMN, CACHE_FIELDS)?;
        out.list(label, PDF_COLUMN, CACHE_FIELDS)?;
        match label.number(CHOSEN_ACTION_COLUMN) {
            // For this field only, VW encodes null as NaN instead of `f32::MAX`.
            action if action.is_nan() => out.integer(0x7fc0_0000.into()),
            action => out.float(action),
        }
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        reader.list::<3>(label, COSTS_COLUMN, CACHE_FIELDS)?;
        reader.list::<3>(label, PDF_COLUMN, CACHE_FIELDS)?;
        label.set(CHOSEN_ACTION_COLUMN, reader.float()?);
        Some(())
    }
}
