//! VW feature shapes that the workloads do not cover.

use std::fmt::{Result, Write};

use fastrand::Rng;

use super::{Shape, VW_SIMPLE};

pub const SHAPES: &[Shape] = &[
    ("long names", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|page", 12, |rng| {
            format!("url=example.com/{}", generate_word(rng, 10..70))
        })
    }),
    ("UTF-8 names", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|текст", 30, |rng| {
            (0..rng.u8(2..9)).map(|_| rng.char('а'..='я')).collect()
        })
    }),
    ("string values", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|user", 20, |rng| {
            format!("k{}:{}", rng.u8(..), generate_word(rng, 3..10))
        })
    }),
    ("anonymous features", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|embedding", 48, |rng| format!(":{:.5}", rng.f64() - 0.5))
    }),
    ("namespace scales", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|title:2.5", 8, |rng| generate_word(rng, 3..10))?;
        write_namespace(rng, output, "|body:0.25", 30, |rng| {
            format!("{}:{}", generate_word(rng, 3..10), rng.u8(1..5))
        })
    }),
    ("weights and tags", VW_SIMPLE, |rng, row_index, output| {
        write!(
            output,
            "{} {:.3} 'request-{row_index}-{:x}",
            rng.u8(..2),
            0.1 + rng.f64(),
            rng.u32(..)
        )?;
        write_namespace(rng, output, "|f", 15, |rng| generate_word(rng, 3..10))
    }),
    ("many namespaces", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|first", 100, |rng| {
            format!("|{} {}", generate_word(rng, 2..6), generate_word(rng, 3..10))
        })
    }),
    ("rows of two features", VW_SIMPLE, |rng, _, output| {
        write_row(rng, output, "|", 2, |rng| generate_word(rng, 3..10))
    }),
];

pub fn generate_word(rng: &mut Rng, lengths: std::ops::Range<u8>) -> String {
    // VW parses words such as `e5` and `inf` as numbers. No number has `o` as its second letter.
    let first = rng.lowercase();
    [first, 'o'].into_iter().chain((2..rng.u8(lengths)).map(|_| rng.lowercase())).collect()
}

type FeatureGenerator = fn(&mut Rng) -> String;

fn write_row(
    rng: &mut Rng,
    output: &mut String,
    namespace: &str,
    feature_count: usize,
    generate_feature: FeatureGenerator,
) -> Result {
    write!(output, "{}", rng.i8(-1..=1))?;
    write_namespace(rng, output, namespace, feature_count, generate_feature)
}

pub fn write_namespace(
    rng: &mut Rng,
    output: &mut String,
    namespace: &str,
    feature_count: usize,
    generate_feature: FeatureGenerator,
) -> Result {
    write!(output, " {namespace}")?;
    (0..feature_count).try_for_each(|_| write!(output, " {}", generate_feature(rng)))
}
