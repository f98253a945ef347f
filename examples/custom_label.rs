//! Defines a custom label type and a custom hash function, and loads a file with them.
//!
//!     cargo run --example custom_label

use std::error::Error;

use featline::grammar::nom::{Parser, bytes::complete::tag, combinator::opt};
use featline::grammar::{Fault, Parsed, byte, number};
use featline::label::{Column, ColumnKind, Draft, Label, LabelType, cache};
use featline::number::write_float;
use featline::{ErrorKind, Options};

/// An interval-censored survival time: `[2,5]`, or `[2,]` if it has no upper bound.
#[derive(Debug)]
pub struct Interval;

const LOW_COLUMN: usize = 0;
const HIGH_COLUMN: usize = 1;

impl LabelType for Interval {
    fn name(&self) -> &str {
        "interval"
    }

    fn columns(&self) -> &[Column] {
        const { &[Column::new("low", ColumnKind::Float), Column::new("high", ColumnKind::Float)] }
    }

    fn parse<'t>(&self, text: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let mut parser = (tag("["), number::<f64>, byte(b','), opt(number::<f64>), tag("]"));
        match parser.parse(text) {
            Ok((rest, (_, low, (), high, _))) if low <= high.unwrap_or(low) => {
                label.set(LOW_COLUMN, low);
                // NaN represents null in a label column.
                label.set(HIGH_COLUMN, high.unwrap_or(f64::NAN));
                Ok((rest, ()))
            }
            _ => Err(Fault::in_word(ErrorKind::BadLabelShape, text).into()),
        }
    }

    fn write(&self, label: Label, output: &mut Vec<u8>) {
        output.push(b'[');
        write_float(output, label.number(LOW_COLUMN));
        output.push(b',');
        if !label.number(HIGH_COLUMN).is_nan() {
            write_float(output, label.number(HIGH_COLUMN));
        }
        output.push(b']');
    }

    fn write_cache(&self, label: Label, output: &mut cache::Writer) -> Option<()> {
        output.float(label.number(LOW_COLUMN))?;
        output.float(label.number(HIGH_COLUMN))
    }

    fn read_cache(&self, input: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        label.set(LOW_COLUMN, input.float()?);
        label.set(HIGH_COLUMN, input.float()?);
        Some(())
    }
}

/// The 32-bit FNV-1a hash of `name`, with `seed` XORed into the offset basis.
pub fn fnv(name: &[u8], seed: u32) -> u32 {
    let mix_byte = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    name.iter().fold(0x811c_9dc5 ^ seed, mix_byte)
}

/// Loads a VW file with interval labels, and prints its rows.
pub fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let path = directory.path().join("pumps.vw");
    std::fs::write(&path, "[2,5] |pump age:3 steel\n[7,] |pump age:1 brass\n")?;

    let options = Options::new().label_type(Interval).hash_with(fnv);
    let data = options.load(&path)?;
    println!("{} rows, with the labels {:?}", data.rows(), data.labels);
    // The printed tree, JSON and Arrow output are all derived from `Interval::columns`.
    options.for_each_row::<f32>(&path, |row| println!("\n{row}"))?;
    Ok(())
}
