//! Loads inputs of many shapes on one thread. The baseline is [`BaselineParser`] for SVMlight, and
//! `vw --noop` for VW.

mod corpus;
mod labels;
mod svmlight;
mod vw;

use std::cell::LazyCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use featline::kernel::Kernel;
use featline::{Input, Options};

use crate::baseline_parser::BaselineParser;
use crate::loading::{find_non_default_avx2, measure_load};
use crate::subprocess::measure_python;
use crate::suite::{BenchmarkSuite, Measurement, ROUND_COUNT};
use crate::tables::{Table, format_ratio, format_throughput};
use crate::workloads::{
    DISTINCT_BYTES, FILE_BYTES, RowWriter, Workload, create_lazy_file, read_gzip_text, repeat_text,
};

/// How featline and the baseline must read a shape. All variants except `Vw` are SVMlight.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Default,
    SortRows,
    U64Indices,
    F64Values,
    Pipe,
    /// featline's label type, and the VW flags that select it.
    Vw(&'static str, &'static str),
}

/// A title, how to read the input, and how to generate it.
type Shape = (&'static str, Mode, RowWriter);

const VW_SIMPLE: Mode = Mode::Vw("simple", "");

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    for (name, mode, write_row) in [svmlight::SHAPES, vw::SHAPES, labels::SHAPES].concat() {
        compare_shape(suite, name, mode, &|| {
            Workload { name, write_row }.generate_text(DISTINCT_BYTES)
        });
    }
    for (name, mode, path) in corpus::list_files() {
        compare_shape(suite, &name, mode, &|| read_gzip_text(&path));
    }
}

fn compare_shape(
    suite: &mut BenchmarkSuite,
    name: &str,
    mode: Mode,
    generate_text: &dyn Fn() -> String,
) {
    let is_vw = matches!(mode, Mode::Vw(..));
    let name = &format!("{}: {name}", if is_vw { "VW" } else { "SVMlight" });
    let text = &LazyCell::new(generate_text);
    let [large_file, small_file] = [FILE_BYTES, FILE_BYTES / 10]
        .map(|bytes| create_lazy_file(move || repeat_text(text, bytes)));
    let make_id = |implementation| ["shapes", name, implementation];
    let measure_large = |kernel| Some(measure_featline(mode, large_file.path(), kernel));
    let measure_small = || Measurement {
        checksum: None,
        ..measure_featline(mode, small_file.path(), Kernel::best())
    };
    suite.run_sampled(make_id("10 MB"), measure_small);
    for round in 0..ROUND_COUNT {
        suite.run_once(make_id("featline"), || measure_large(Kernel::best()));
        // Noise lowers the minimum of short runs more than that of long runs. Averaging ten small
        // loads makes the sample as long as one large load.
        suite.run_once(make_id("10 MB mean"), || {
            let elapsed = (0..10).map(|_| measure_small().elapsed / 10).sum();
            Some(Measurement { elapsed, checksum: None })
        });
        if let Some(avx2) = find_non_default_avx2() {
            suite.run_once(make_id("avx2"), || measure_large(avx2));
        }
        // The Python call that runs VW already repeats its measurement.
        if !is_vw || round == ROUND_COUNT / 2 {
            suite.run_once(make_id("baseline"), || measure_baseline(mode, large_file.path()));
        }
    }
}

fn measure_featline(mode: Mode, path: &Path, kernel: Kernel) -> Measurement {
    let options = Options::new().threads(1).kernel(kernel.backend());
    match mode {
        Mode::Vw(label, _) => {
            measure_load::<f32>(&options.set("label", label).expect("unknown label type"), path)
        }
        Mode::F64Values => measure_load::<f64>(&options, path),
        Mode::Pipe => with_pipe(path, |pipe| measure_load::<f32>(&options, Input::reader(pipe))),
        _ => measure_load::<f32>(&options, path),
    }
}

fn measure_baseline(mode: Mode, path: &Path) -> Option<Measurement> {
    let file = File::open(path).ok()?;
    let mut parser = BaselineParser::<u32, f32>::default();
    parser.sorts_rows = mode == Mode::SortRows;
    Some(match mode {
        Mode::Default | Mode::SortRows => parser.measure_load(file),
        Mode::U64Indices => BaselineParser::<u64, f32>::default().measure_load(file),
        Mode::F64Values => BaselineParser::<u32, f64>::default().measure_load(file),
        Mode::Pipe => with_pipe(path, |pipe| parser.measure_load(pipe)),
        Mode::Vw(_, flags) => {
            let flags: Vec<_> = ["--noop"].into_iter().chain(flags.split_whitespace()).collect();
            measure_python("vw", path, &flags)?
        }
    })
}

/// Calls `measure` with a pipe that `cat` fills from `path`.
fn with_pipe(
    path: &Path,
    measure: impl FnOnce(Box<dyn Read + Send>) -> Measurement,
) -> Measurement {
    let mut child = Command::new("cat")
        .arg(path)
        .stdout(Stdio::piped())
        .spawn()
        .expect("failed to start `cat`");
    let measurement = measure(Box::new(child.stdout.take().expect("stdout should be piped")));
    child.wait().expect("failed to wait for `cat`");
    measurement
}

/// Returns one row per shape, in ascending order of speedup.
pub fn build_table(suite: &BenchmarkSuite) -> Table {
    let compute_speedup = |shape, implementation, baseline| {
        suite.compute_speedup(["shapes", shape, implementation], &[baseline])
    };
    let mut shapes: Vec<_> = suite.list_inputs("shapes").collect();
    shapes.sort_by_key(|shape| compute_speedup(shape, "featline", "baseline").map(f64::to_bits));
    let mut table = Table::new(&[
        "Input shape",
        "Throughput (MB/s)",
        "Speedup",
        "Speedup with AVX2",
        "Time ratio, 100 MB to 10 MB",
    ]);
    table.rows.extend(shapes.into_iter().map(|shape| {
        vec![
            shape.into(),
            format_throughput(FILE_BYTES, suite.get_min_seconds(["shapes", shape, "featline"])),
            format_ratio(compute_speedup(shape, "featline", "baseline")),
            format_ratio(compute_speedup(shape, "avx2", "baseline")),
            format_ratio(compute_speedup(shape, "10 MB mean", "featline")),
        ]
    }));
    table
}
