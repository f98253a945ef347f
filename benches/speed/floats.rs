//! Parsing floats, with one call per number and in bulk.

use std::cell::LazyCell;
use std::str::FromStr;

use featline::kernel::Kernel;
use featline::number::{self, Float};
use featline::text::Span;

use crate::suite::{BenchmarkSuite, compute_checksum, measure};
use crate::tables::Comparison;
use crate::workloads::{
    self, find_corpus_file, format_scientific, format_significant, read_gzip_text, sample_normal,
};

/// Far more numbers than a branch predictor can memorize.
const NUMBER_COUNT: usize = 400_000;
const BASELINES: [&str; 3] = ["lexical-core", "fast-float2", "std"];
const BASELINE_TITLE: &str = "Fastest of lexical-core, fast-float2 and std";

/// Returns numbers separated by whitespace.
type TextGenerator = Box<dyn Fn() -> String>;

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "`parse_f32` on the workloads' values",
        baseline_title: BASELINE_TITLE,
        group: "values-f32",
        implementation: "featline",
        baselines: &BASELINES,
    },
    Comparison {
        title: "`Kernel::parse_floats` on the workloads' values",
        baseline_title: BASELINE_TITLE,
        group: "values-f32",
        implementation: "featline-bulk",
        baselines: &BASELINES,
    },
    Comparison {
        title: "`parse_f32` on long mantissas and exponents",
        baseline_title: BASELINE_TITLE,
        group: "long-f32",
        implementation: "featline",
        baselines: &BASELINES,
    },
    Comparison {
        title: "`parse_f64` on long mantissas and exponents",
        baseline_title: BASELINE_TITLE,
        group: "long-f64",
        implementation: "featline",
        baselines: &BASELINES,
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    for workload in workloads::SVMLIGHT {
        let extract_values = move || {
            let text = workload.generate_text(30 * NUMBER_COUNT);
            let pairs = text.split_whitespace().filter_map(|token| token.split_once(':'));
            let values = pairs.filter(|&(key, _)| key != "qid").map(|(_, value)| value);
            values.collect::<Vec<_>>().join(" ")
        };
        compare_parsers::<f32>(suite, "values-f32", workload.name, &extract_values);
    }
    for (name, generate_text) in list_long_number_inputs() {
        compare_parsers::<f32>(suite, "long-f32", name, &generate_text);
        compare_parsers::<f64>(suite, "long-f64", name, &generate_text);
    }
}

/// Returns inputs with long mantissas or with exponents.
fn list_long_number_inputs() -> Vec<(&'static str, TextGenerator)> {
    let make_generator = |format_number: fn(f64) -> String, log_deviation: f64| -> TextGenerator {
        Box::new(move || {
            let rng = &mut fastrand::Rng::with_seed(1);
            let mut sample_number =
                || sample_normal(rng, 0.0, 1.0) * sample_normal(rng, 0.0, log_deviation).exp();
            (0..NUMBER_COUNT).map(|_| format_number(sample_number()) + " ").collect()
        })
    };
    let mut inputs = vec![
        ("16-digits", make_generator(|number| format_significant(number, 16), 1.0)),
        ("exponents", make_generator(|number| format_scientific(number, 7), 8.0)),
    ];
    for name in ["canada", "mesh"] {
        if let Some(path) = find_corpus_file(&format!("floats/{name}.bench.gz")) {
            inputs.push((name, Box::new(move || read_gzip_text(&path))));
        }
    }
    inputs
}

fn compare_parsers<V>(
    suite: &mut BenchmarkSuite,
    group: &str,
    input: &str,
    generate_text: &dyn Fn() -> String,
) where
    V: Float + lexical_core::FromLexical + fast_float2::FastFloat + FromStr,
{
    let text = LazyCell::new(generate_text);
    let tokens = LazyCell::new(|| text.split_whitespace().take(NUMBER_COUNT).collect::<Vec<_>>());
    let checksum_values = |values: &[V]| {
        compute_checksum(values.iter().map(|&value| Into::<f64>::into(value).to_bits()))
    };
    let mut values = Vec::with_capacity(NUMBER_COUNT);

    macro_rules! run_parser {
        ($name:expr, $parse:expr) => {
            suite.run_sampled([group, input, $name], || {
                let tokens = &*tokens;
                values.clear();
                let parsed = tokens.iter().map(|token| $parse(token).ok().expect("invalid number"));
                measure(
                    || {
                        values.extend(parsed);
                        &values
                    },
                    |values| checksum_values(values),
                )
            })
        };
    }
    run_parser!("featline", |token: &str| number::parse::<V>(token.as_bytes()));
    run_parser!("lexical-core", |token: &str| lexical_core::parse::<V>(token.as_bytes()));
    run_parser!("fast-float2", fast_float2::parse::<V, &str>);
    run_parser!("std", V::from_str);

    let to_span = |token: &&str| Span::of(token.as_bytes(), text.as_bytes());
    let spans = LazyCell::new(|| tokens.iter().map(to_span).collect::<Vec<_>>());
    let kernel = Kernel::select(None).expect("FEATLINE_KERNEL should name an available kernel");
    suite.run_sampled([group, input, "featline-bulk"], || {
        let (text, spans) = (text.as_bytes(), &*spans);
        values.clear();
        measure(
            || kernel.parse_floats(text, spans, &mut values).map(|()| &values),
            |values| checksum_values(values.unwrap()),
        )
    });
}
