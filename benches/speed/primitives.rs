//! Tokenizing, parsing integers, writing floats and hashing, compared with std and other crates.

use std::cell::LazyCell;
use std::io::{Cursor, Write};

use featline::hash::{self, HashMode};
use featline::kernel::Kernel;
use featline::number;
use featline::text::{self, Span};

use crate::suite::{BenchmarkSuite, Measurement, compute_checksum, measure};
use crate::tables::Comparison;
use crate::workloads::{CRITEO, RCV1, TEXT};

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "`text::lines`, `tokenize` and `split`",
        baseline_title: "std",
        group: "text",
        implementation: "featline",
        baselines: &["std"],
    },
    Comparison {
        title: "`number::parse::<u32>`",
        baseline_title: "Faster of lexical-core and std",
        group: "integers",
        implementation: "featline",
        baselines: &["lexical-core", "std"],
    },
    Comparison {
        title: "`number::write_float`",
        baseline_title: "std",
        group: "write-floats",
        implementation: "featline",
        baselines: &["std"],
    },
    Comparison {
        title: "`hash::murmur3`",
        baseline_title: "The `murmur3` crate",
        group: "hash",
        implementation: "featline",
        baselines: &["murmur3"],
    },
    Comparison {
        title: "`Kernel::hash_names`",
        baseline_title: "`hash::murmur3`",
        group: "hash",
        implementation: "featline-bulk",
        baselines: &["featline"],
    },
];

const INPUT_BYTES: usize = 4_000_000;

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    compare_tokenizers(suite);
    compare_number_conversions(suite);
    compare_hashes(suite);
}

/// Times consuming `items`, including the computation of their checksum.
fn measure_items(items: impl Iterator<Item = impl Into<u64>>) -> Measurement {
    measure(|| compute_checksum(items.map(Into::into)), |&checksum| checksum)
}

fn measure_tokens(tokens: impl Iterator<Item = impl AsRef<[u8]>>) -> Measurement {
    measure_items(tokens.map(|token| token.as_ref().len() as u64))
}

fn compare_tokenizers(suite: &mut BenchmarkSuite) {
    let input = LazyCell::new(|| CRITEO.generate_text(INPUT_BYTES));
    suite.run_sampled(["text", "lines", "featline"], || {
        measure_tokens(text::lines(input.as_bytes()))
    });
    suite.run_sampled(["text", "lines", "std"], || measure_tokens(input.lines()));
    suite.run_sampled(["text", "tokenize", "featline"], || {
        measure_tokens(text::tokenize(input.as_bytes(), b' '))
    });
    suite.run_sampled(["text", "tokenize", "std"], || {
        measure_tokens(input.split(' ').filter(|token| !token.is_empty()))
    });
    suite.run_sampled(["text", "split", "featline"], || {
        measure_tokens(text::split(input.as_bytes(), b" |"))
    });
    suite.run_sampled(["text", "split", "std"], || measure_tokens(input.split(" |")));
}

fn compare_number_conversions(suite: &mut BenchmarkSuite) {
    let input = LazyCell::new(|| RCV1.generate_text(INPUT_BYTES));
    let pairs = LazyCell::new(|| {
        input.split_whitespace().filter_map(|token| token.split_once(':')).collect::<Vec<_>>()
    });
    let iter_indices = || pairs.iter().map(|&(index, _)| index);
    suite.run_sampled(["integers", "rcv1", "featline"], || {
        measure_items(
            iter_indices().filter_map(|index| number::parse::<u32>(index.as_bytes()).ok()),
        )
    });
    suite.run_sampled(["integers", "rcv1", "lexical-core"], || {
        measure_items(
            iter_indices().filter_map(|index| lexical_core::parse::<u32>(index.as_bytes()).ok()),
        )
    });
    suite.run_sampled(["integers", "rcv1", "std"], || {
        measure_items(iter_indices().filter_map(|index| index.parse::<u32>().ok()))
    });

    let values = LazyCell::new(|| {
        pairs.iter().filter_map(|(_, value)| value.parse().ok()).collect::<Vec<f32>>()
    });
    let mut run_writer = |name, write_float: fn(&mut Vec<u8>, f32)| {
        suite.run_sampled(["write-floats", "rcv1", name], || {
            let (values, mut output) = (&*values, Vec::with_capacity(INPUT_BYTES));
            let write_all = || {
                for &value in values {
                    write_float(&mut output, value);
                    output.push(b' ');
                }
                output
            };
            measure(write_all, |output| {
                let parsed = text::tokenize(output, b' ').flat_map(lexical_core::parse::<f32>);
                compute_checksum(parsed.map(|value| value.to_bits().into()))
            })
        })
    };
    run_writer("featline", number::write_float);
    run_writer("std", |output, value| {
        write!(output, "{value}").expect("writing to a Vec cannot fail")
    });
}

fn compare_hashes(suite: &mut BenchmarkSuite) {
    const SEED: u32 = 7;
    for workload in [CRITEO, TEXT] {
        let input = LazyCell::new(|| workload.generate_text(INPUT_BYTES));
        let names =
            LazyCell::new(|| input.split_whitespace().map(str::as_bytes).collect::<Vec<_>>());
        let make_id = |implementation| ["hash", workload.name, implementation];
        suite.run_sampled(make_id("featline"), || {
            measure_items(names.iter().map(|name| hash::murmur3(name, SEED)))
        });
        suite.run_sampled(make_id("murmur3"), || {
            measure_items(
                names.iter().flat_map(|name| murmur3::murmur3_32(&mut Cursor::new(name), SEED)),
            )
        });
        suite.run_sampled(make_id("featline-bulk"), || {
            let text = input.as_bytes();
            let spans: Vec<_> = names.iter().map(|name| Span::of(name, text)).collect();
            let hash_all = || {
                let mut hashes = Vec::new();
                Kernel::best().hash_names(text, &spans, HashMode::All, SEED, &mut hashes);
                compute_checksum(hashes.into_iter().map(u64::from))
            };
            measure(hash_all, |&checksum| checksum)
        });
    }
}
