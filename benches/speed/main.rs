//! Compares featline with other implementations on identical inputs. docs/performance.md describes
//! the method.

mod baseline_parser;
mod end_to_end;
mod floats;
mod loading;
mod options;
mod primitives;
mod shapes;
mod sources;
mod subprocess;
mod suite;
mod tables;
mod workloads;
mod writers;

use tables::{build_speedup_table, publish_table};

const PERFORMANCE_PAGE: &str = "docs/performance.md";
const SHAPES_PAGE: &str = "benches/README.md";

fn main() {
    let suite = &mut suite::BenchmarkSuite::new();
    primitives::run_benchmarks(suite);
    floats::run_benchmarks(suite);
    loading::run_benchmarks(suite);
    options::run_benchmarks(suite);
    sources::run_benchmarks(suite);
    writers::run_benchmarks(suite);
    shapes::run_benchmarks(suite);
    end_to_end::run_benchmarks(suite);

    let loading = [loading::COMPARISONS, end_to_end::COMPARISONS].concat();
    let operations = [
        primitives::COMPARISONS,
        floats::COMPARISONS,
        options::COMPARISONS,
        sources::COMPARISONS,
        writers::COMPARISONS,
    ]
    .concat();
    publish_table(PERFORMANCE_PAGE, "loading", &build_speedup_table(suite, &loading));
    publish_table(PERFORMANCE_PAGE, "operations", &build_speedup_table(suite, &operations));
    publish_table(PERFORMANCE_PAGE, "throughput", &end_to_end::build_throughput_table(suite));
    publish_table(SHAPES_PAGE, "shapes", &shapes::build_table(suite));
    publish_table(PERFORMANCE_PAGE, "memory", &end_to_end::build_memory_table(suite));
}
