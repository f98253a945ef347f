//! SVMlight input shapes that the workloads do not cover.

use std::fmt::{Result, Write};

use fastrand::Rng;

use super::{Mode, Shape};
use crate::workloads::{
    format_scientific, format_significant, sample_normal, sample_skewed_indices,
};

pub const SHAPES: &[Shape] = &[
    ("rows of two features", Mode::Default, |rng, _, output| {
        write_row(rng, output, 2, ' ', generate_short_value)
    }),
    ("rows of 100,000 features", Mode::Default, |rng, _, output| {
        write_row(rng, output, 100_000, ' ', generate_short_value)
    }),
    ("CRLF", Mode::Default, |rng, row_index, output| {
        write_default_row(rng, row_index, output).map(|()| output.push('\r'))
    }),
    ("tabs", Mode::Default, |rng, _, output| {
        write_row(rng, output, 30, '\t', generate_short_value)
    }),
    ("trailing comments", Mode::Default, |rng, row_index, output| {
        write_default_row(rng, row_index, output)?;
        write!(output, " # id {row_index} from http://example.com/page/{}", rng.u32(..))
    }),
    ("exponents", Mode::Default, |rng, _, output| {
        write_row(rng, output, 30, ' ', |rng| {
            format_scientific(sample_normal(rng, 0.0, 9.0).exp(), 6)
        })
    }),
    ("negative numbers", Mode::Default, |rng, _, output| {
        write_row(rng, output, 30, ' ', |rng| {
            format_significant(sample_normal(rng, -40.0, 60.0), 5)
        })
    }),
    ("17 digits", Mode::Default, write_17_digit_row),
    ("17 digits, as f64", Mode::F64Values, write_17_digit_row),
    ("f64", Mode::F64Values, write_default_row),
    ("19-digit indices", Mode::U64Indices, |rng, _, output| {
        let mut indices: Vec<_> = (0..30).map(|_| rng.u64(10u64.pow(18)..1 << 63)).collect();
        indices.sort_unstable();
        write!(output, "{}", rng.u8(..2))?;
        indices
            .iter()
            .try_for_each(|index| write!(output, " {index}:{}", generate_short_value(rng)))
    }),
    ("unsorted rows", Mode::SortRows, |rng, _, output| {
        let mut indices = sample_skewed_indices(rng, 30, 1_000_000);
        rng.shuffle(&mut indices);
        write!(output, "{}", rng.u8(..2))?;
        indices
            .iter()
            .try_for_each(|index| write!(output, " {index}:{}", generate_short_value(rng)))
    }),
    ("from a pipe", Mode::Pipe, write_default_row),
];

fn generate_short_value(rng: &mut Rng) -> String {
    format!("{:.4}", rng.f64())
}

fn write_default_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write_row(rng, output, 30, ' ', generate_short_value)
}

fn write_17_digit_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write_row(rng, output, 30, ' ', |rng| format_significant(sample_normal(rng, 0.0, 1.0), 17))
}

fn write_row(
    rng: &mut Rng,
    output: &mut String,
    feature_count: usize,
    separator: char,
    generate_value: fn(&mut Rng) -> String,
) -> Result {
    write!(output, "{}", rng.i8(-1..=1))?;
    let mut index = 0;
    (0..feature_count).try_for_each(|_| {
        index += rng.u32(1..2000);
        write!(output, "{separator}{index}:{}", generate_value(rng))
    })
}
