//! Runs benchmarks under criterion, cross-checks their results, and records the minimum time of each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

/// The number of interleaved runs of the implementations in a close comparison. Interleaving
/// cancels out the drifting speed of a shared machine.
pub const ROUND_COUNT: usize = 10;

/// `[group, input, implementation]`. Criterion's filter matches these, joined by `/`.
pub type BenchmarkId<'a> = [&'a str; 3];

/// One timed run.
pub struct Measurement {
    pub elapsed: Duration,
    /// A checksum of the result, which must be equal for all implementations of a group and input.
    pub checksum: Option<u64>,
}

/// Times `operation`. Computing the checksum and dropping the result are not timed.
pub fn measure<T>(operation: impl FnOnce() -> T, checksum: impl FnOnce(&T) -> u64) -> Measurement {
    let start = Instant::now();
    let result = std::hint::black_box(operation());
    Measurement { elapsed: start.elapsed(), checksum: Some(checksum(&result)) }
}

/// Times an `operation` whose result is not comparable with that of another implementation.
pub fn measure_without_checksum<T>(operation: impl FnOnce() -> featline::Result<T>) -> Measurement {
    let run = || operation().expect("the input should be valid");
    Measurement { checksum: None, ..measure(run, |_| 0) }
}

/// An order-dependent checksum.
pub fn compute_checksum(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(0, |checksum: u64, item| checksum.rotate_left(7).wrapping_add(item))
}

pub fn compute_matrix_checksum<V: Copy + Into<f64>>(
    indices: impl Iterator<Item = u64>,
    values: &[V],
) -> u64 {
    compute_checksum(indices.zip(values).map(|(index, &value)| index ^ value.into().to_bits()))
}

#[derive(Default)]
struct Results {
    min_times: HashMap<[String; 3], Duration>,
    checksums: HashMap<[String; 2], u64>,
    /// Each `[group, input]`, in the order of its first run.
    cases: Vec<[String; 2]>,
}

impl Results {
    fn record(
        &mut self,
        id @ [group, input, _]: BenchmarkId,
        measurement: Measurement,
    ) -> Duration {
        let Measurement { elapsed, checksum } = measurement;
        let case = [group, input].map(String::from);
        if let Some(actual) = checksum {
            let expected = *self.checksums.entry(case.clone()).or_insert(actual);
            assert_eq!(actual, expected, "checksum of {} differs from earlier runs", id.join("/"));
        }
        if !self.cases.contains(&case) {
            self.cases.push(case);
        }
        let min_time = self.min_times.entry(id.map(String::from)).or_insert(elapsed);
        *min_time = elapsed.min(*min_time);
        elapsed
    }
}

pub struct BenchmarkSuite {
    criterion: Criterion,
    results: Results,
}

impl BenchmarkSuite {
    pub fn new() -> BenchmarkSuite {
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(20))
            .measurement_time(Duration::from_millis(100))
            .configure_from_args();
        BenchmarkSuite { criterion, results: Results::default() }
    }

    /// Samples `run` under criterion. It is not called unless criterion's filter selects `id`.
    pub fn run_sampled(&mut self, id: BenchmarkId, mut run: impl FnMut() -> Measurement) {
        let BenchmarkSuite { criterion, results } = self;
        let [group, input, implementation] = id;
        let mut group = criterion.benchmark_group(format!("{group}/{input}"));
        group.sampling_mode(SamplingMode::Flat).bench_function(implementation, |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| results.record(id, run())).sum());
        });
    }

    /// Samples each of `implementations`, and then alternates between them for [`ROUND_COUNT`] rounds.
    pub fn run_interleaved(
        &mut self,
        [group, input]: [&str; 2],
        implementations: &[(&str, &dyn Fn() -> Measurement)],
    ) {
        for (name, run) in implementations {
            self.run_sampled([group, input, name], run);
        }
        for _ in 0..ROUND_COUNT {
            for (name, run) in implementations {
                self.run_once([group, input, name], || Some(run()));
            }
        }
    }

    /// Calls `run` once outside criterion, provided that criterion's filter has selected a benchmark
    /// with the same group and input. `run` returns `None` if an external program is missing or fails.
    pub fn run_once(&mut self, id: BenchmarkId, run: impl FnOnce() -> Option<Measurement>) {
        let [group, input, _] = id;
        if self.list_inputs(group).any(|selected| selected == input) {
            match run() {
                Some(measurement) => _ = self.results.record(id, measurement),
                None => eprintln!("skipped {}: its program is missing or failed", id.join("/")),
            }
        }
    }

    /// Returns the inputs on which `group` has run.
    pub fn list_inputs(&self, group: &str) -> impl Iterator<Item = &str> {
        self.results.cases.iter().filter(move |case| case[0] == group).map(|[_, input]| &**input)
    }

    pub fn get_min_seconds(&self, id: BenchmarkId) -> Option<f64> {
        self.results.min_times.get(&id.map(String::from)).map(Duration::as_secs_f64)
    }

    /// Returns the time of the fastest of `baselines`, divided by the time of `id`.
    pub fn compute_speedup(&self, id: BenchmarkId, baselines: &[&str]) -> Option<f64> {
        let [group, input, _] = id;
        let times = baselines.iter().filter_map(|name| self.get_min_seconds([group, input, name]));
        Some(times.min_by(f64::total_cmp)? / self.get_min_seconds(id)?)
    }
}
