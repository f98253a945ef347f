//! Loading files from the page cache, and parsing single lines.

use std::cell::LazyCell;
use std::fs::File;

use featline::kernel::{Backend, Kernel};
use featline::number::Float;
use featline::{Choice, Format, Input, LineParser, Options};

use crate::baseline_parser::BaselineParser;
use crate::subprocess::measure_python;
use crate::suite::{
    BenchmarkSuite, Measurement, ROUND_COUNT, compute_matrix_checksum, measure,
    measure_without_checksum,
};
use crate::tables::Comparison;
use crate::workloads::{self, DISTINCT_BYTES, Workload};

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "SVMlight load, one thread",
        baseline_title: "Baseline parser",
        group: "svmlight",
        implementation: "one-thread",
        baselines: &["baseline"],
    },
    Comparison {
        title: "SVMlight load, one thread, AVX2",
        baseline_title: "Baseline parser",
        group: "svmlight",
        implementation: "avx2",
        baselines: &["baseline"],
    },
    Comparison {
        title: "SVMlight load, one thread, no SIMD",
        baseline_title: "Baseline parser",
        group: "svmlight",
        implementation: "portable",
        baselines: &["baseline"],
    },
    Comparison {
        title: "SVMlight load, two threads",
        baseline_title: "featline on one thread",
        group: "svmlight",
        implementation: "two-threads",
        baselines: &["one-thread"],
    },
    Comparison {
        title: "`LineParser` on single SVMlight lines",
        baseline_title: "Baseline parser",
        group: "line",
        implementation: "featline",
        baselines: &["baseline"],
    },
    Comparison {
        title: "VW load, one thread",
        baseline_title: "`vw --noop`",
        group: "vw",
        implementation: "one-thread",
        baselines: &["vw-noop"],
    },
    Comparison {
        title: "VW load, one thread, AVX2",
        baseline_title: "`vw --noop`",
        group: "vw",
        implementation: "avx2",
        baselines: &["vw-noop"],
    },
    Comparison {
        title: "VW load, one thread, no SIMD",
        baseline_title: "`vw --noop`",
        group: "vw",
        implementation: "portable",
        baselines: &["vw-noop"],
    },
    Comparison {
        title: "VW load, two threads",
        baseline_title: "featline on one thread",
        group: "vw",
        implementation: "two-threads",
        baselines: &["one-thread"],
    },
    Comparison {
        title: "VW load that builds a vocabulary",
        baseline_title: "featline with feature hashing",
        group: "vw",
        implementation: "vocabulary",
        baselines: &["one-thread"],
    },
    Comparison {
        title: "VW `stats`, one thread",
        baseline_title: "`vw --noop`",
        group: "vw",
        implementation: "stats",
        baselines: &["vw-noop"],
    },
    Comparison {
        title: "VW `stats`, one thread, AVX2",
        baseline_title: "`vw --noop`",
        group: "vw",
        implementation: "stats-avx2",
        baselines: &["vw-noop"],
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    let one_thread = Options::new().threads(1);
    let mut variants =
        vec![("one-thread", one_thread.clone()), ("two-threads", Options::new().threads(2))];
    // The first kernel is the default, which the two variants above already use.
    for backend in Kernel::available().skip(1).map(Kernel::backend) {
        variants.push((backend.name(), one_thread.clone().kernel(backend)));
    }

    for workload in workloads::SVMLIGHT {
        compare_line_parsers(suite, workload);
        let file = workload.create_file();
        let make_id = |implementation| ["svmlight", workload.name, implementation];
        suite.run_sampled(make_id("one-thread"), || measure_load::<f32>(&one_thread, file.path()));
        for _ in 0..ROUND_COUNT {
            suite.run_once(make_id("baseline"), || {
                Some(
                    BaselineParser::<u32, f32>::default()
                        .measure_load(File::open(file.path()).ok()?),
                )
            });
            for (name, options) in &variants {
                suite.run_once(make_id(name), || Some(measure_load::<f32>(options, file.path())));
            }
        }
    }
    for workload in workloads::VW {
        let file = workload.create_file();
        let make_id = |implementation| ["vw", workload.name, implementation];
        let measure_stats = |kernel: Kernel| {
            let options = one_thread.clone().kernel(kernel.backend());
            measure_without_checksum(|| options.stats(file.path()))
        };
        suite.run_sampled(make_id("one-thread"), || measure_load::<f32>(&one_thread, file.path()));
        for round in 0..ROUND_COUNT {
            for (name, options) in &variants {
                suite.run_once(make_id(name), || Some(measure_load::<f32>(options, file.path())));
            }
            suite.run_once(make_id("stats"), || Some(measure_stats(Kernel::best())));
            if let Some(avx2) = find_non_default_avx2() {
                suite.run_once(make_id("stats-avx2"), || Some(measure_stats(avx2)));
            }
            suite.run_once(make_id("vocabulary"), || {
                let options = one_thread.clone().build_vocabulary(true);
                Some(measure_without_checksum(|| options.load(file.path())))
            });
            // Each Python call already repeats its measurement.
            if round % 5 == 2 {
                suite.run_once(make_id("vw-noop"), || {
                    measure_python("vw", file.path(), &["--noop"])
                });
            }
        }
    }
}

/// Returns the AVX2 kernel if this CPU also supports a faster one.
pub fn find_non_default_avx2() -> Option<Kernel> {
    Kernel::available().skip(1).find(|kernel| kernel.backend() == Backend::Avx2)
}

/// Times a load. The checksum covers the matrix.
pub fn measure_load<'a, V: Float>(options: &Options, input: impl Into<Input<'a>>) -> Measurement {
    measure(
        || options.load_as::<V>(input).expect("the input should be valid"),
        |data| compute_matrix_checksum(data.matrix.indices().iter(), data.matrix.values()),
    )
}

/// Parses one line per call, into reused buffers.
fn compare_line_parsers(suite: &mut BenchmarkSuite, workload: Workload) {
    let text = LazyCell::new(|| workload.generate_text(DISTINCT_BYTES));
    let lines = LazyCell::new(|| text.lines().map(str::as_bytes).collect::<Vec<_>>());
    let compute_row_checksum =
        |values: &[f32]| u64::from(values[values.len() - 1].to_bits()) + values.len() as u64;

    let mut baseline = BaselineParser::<u32, f32>::default();
    suite.run_sampled(["line", workload.name, "baseline"], || {
        let checksums = lines.iter().map(|line| {
            baseline.clear();
            baseline.parse_line(line).expect("the line should be valid");
            compute_row_checksum(&baseline.values)
        });
        measure(|| checksums.sum(), |&sum| sum)
    });
    let mut parser = LineParser::<f32>::new(Format::Svmlight).expect("the options should be valid");
    suite.run_sampled(["line", workload.name, "featline"], || {
        let checksums = lines.iter().map(|line| {
            let row = parser.parse(line).expect("the line should be valid");
            compute_row_checksum(row.expect("the line should contain a row").values())
        });
        measure(|| checksums.sum(), |&sum| sum)
    });
}
