//! Loads through Rust, the command line and Python, on all cores. These benchmarks run only if
//! `FEATLINE_BIN` is the path of the CLI, and they need the package in `python3`. `scripts/bench`
//! sets up both.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use featline::Dataset;

use crate::subprocess::{call_python, measure_python, run_command};
use crate::suite::{BenchmarkSuite, Measurement, measure};
use crate::tables::{Comparison, Table, format_throughput};
use crate::workloads::{CRITEO, FILE_BYTES, RCV1, SVMLIGHT, Workload};

const FILE_SIZES: [(&str, usize); 4] =
    [("20 kB", 20_000), ("1 MB", 1_000_000), ("100 MB", FILE_BYTES), ("1 GB", 10 * FILE_BYTES)];
/// For each format, the workload that is measured at every file size.
const FORMATS: [(&str, Workload); 2] = [("SVMlight", RCV1), ("VW", CRITEO)];
/// The name of each implementation, and its title in the throughput table.
const IMPLEMENTATIONS: [(&str, &str); 8] = [
    ("count_newlines", "Reading and counting newlines"),
    ("rust", "`featline::load`"),
    ("cli", "`featline stats`"),
    ("load", "`featline.load`"),
    ("load_svmlight_file", "`featline.load_svmlight_file`"),
    ("xgboost", "XGBoost's `DMatrix`"),
    ("scikit_learn", "scikit-learn's `load_svmlight_file`"),
    ("vw", "`vw --noop`"),
];

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "Python `load_svmlight_file`",
        baseline_title: "scikit-learn's `load_svmlight_file`",
        group: "SVMlight 100 MB",
        implementation: "load_svmlight_file",
        baselines: &["scikit_learn"],
    },
    Comparison {
        title: "Python `load`",
        baseline_title: "XGBoost's `DMatrix`",
        group: "SVMlight 100 MB",
        implementation: "load",
        baselines: &["xgboost"],
    },
    Comparison {
        title: "Python `load`",
        baseline_title: "`featline::load` in Rust",
        group: "SVMlight 100 MB",
        implementation: "load",
        baselines: &["rust"],
    },
    Comparison {
        title: "Python `load`, 20 kB file",
        baseline_title: "scikit-learn's `load_svmlight_file`",
        group: "SVMlight 20 kB",
        implementation: "load",
        baselines: &["scikit_learn"],
    },
    Comparison {
        title: "Spark aggregation, 1 GB file",
        baseline_title: "Spark's `libsvm` data source",
        group: "SVMlight 1 GB",
        implementation: "spark",
        baselines: &["spark-libsvm"],
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    if env::var_os("FEATLINE_BIN").is_none() {
        return;
    }
    for (size, bytes) in FILE_SIZES {
        // `COMPARISONS` averages over all workloads at these sizes.
        let workloads = if matches!(size, "20 kB" | "100 MB") { &SVMLIGHT[..] } else { &[RCV1] };
        for &workload in workloads {
            let python_loaders = ["load_svmlight_file", "xgboost", "scikit_learn"];
            compare_loaders(suite, &format!("SVMlight {size}"), workload, bytes, &python_loaders);
        }
        compare_loaders(suite, &format!("VW {size}"), CRITEO, bytes, &["vw"]);
    }
}

/// Interleaves each of `python_loaders` with the implementations that read every format.
fn compare_loaders(
    suite: &mut BenchmarkSuite,
    group: &str,
    workload: Workload,
    bytes: usize,
    python_loaders: &[&str],
) {
    let file = workload.create_file_with_size(bytes);
    let make_id = |implementation| [group, workload.name, implementation];
    let measure_rust = || {
        let path = file.path();
        measure(
            || featline::load(path).expect("the input should be valid"),
            |data: &Dataset| data.rows() as u64,
        )
    };
    suite.run_sampled(make_id("rust"), measure_rust);
    for &loader in python_loaders {
        let flags = if loader == "vw" { &["--noop"][..] } else { &[] };
        suite.run_once(make_id(loader), || measure_python(loader, file.path(), flags));
        suite.run_once(make_id("load"), || measure_python("load", file.path(), &[]));
        for _ in 0..4 {
            suite.run_once(make_id("rust"), || Some(measure_rust()));
            suite.run_once(make_id("count_newlines"), || Some(measure_newline_count(file.path())));
            suite.run_once(make_id("cli"), || measure_cli(file.path()));
        }
    }
    if group == "SVMlight 1 GB" {
        for (name, source) in [("spark", "featline"), ("spark-libsvm", "libsvm")] {
            suite.run_once(make_id(name), || measure_python("spark", file.path(), &[source]));
        }
    }
}

/// Measures an upper bound on the throughput of a single-threaded parser.
fn measure_newline_count(path: &Path) -> Measurement {
    let count_newlines = || {
        let file = fs::File::open(path).expect("the input file should exist");
        let mut reader = BufReader::with_capacity(128 << 10, file);
        let mut line_count = 0;
        while let Ok(buffer @ [_, ..]) = reader.fill_buf() {
            let length = buffer.len();
            line_count += memchr::memchr_iter(b'\n', buffer).count() as u64;
            reader.consume(length);
        }
        line_count
    };
    measure(count_newlines, |&line_count| line_count)
}

fn measure_cli(path: &Path) -> Option<Measurement> {
    let mut command = Command::new(env::var_os("FEATLINE_BIN")?);
    let (elapsed, stdout) = run_command(command.args(["stats", "--json"]).arg(path))?;
    let stats: serde_json::Value = serde_json::from_str(&stdout).ok()?;
    Some(Measurement { elapsed, checksum: stats["rows"].as_u64() })
}

/// Returns the MB/s of each implementation at each file size.
pub fn build_throughput_table(suite: &BenchmarkSuite) -> Table {
    let size_headings = FILE_SIZES.map(|(size, _)| size);
    let mut table = Table::new(&[&["Format", "Implementation"], &size_headings[..]].concat());
    for (format, workload) in FORMATS {
        for (implementation, title) in IMPLEMENTATIONS {
            let cells = FILE_SIZES.map(|(size, bytes)| {
                let id = [&format!("{format} {size}"), workload.name, implementation];
                format_throughput(bytes, suite.get_min_seconds(id))
            });
            if cells.iter().any(|cell| !cell.is_empty()) {
                table.rows.push([format.into(), title.into()].into_iter().chain(cells).collect());
            }
        }
    }
    table
}

/// Measures the peak memory of the Python functions, for each format whose 1 GB benchmark has run.
pub fn build_memory_table(suite: &BenchmarkSuite) -> Table {
    let mut table = Table::new(&["Format", "Function", "100 MB of input", "2 GB of input"]);
    for (format, workload) in FORMATS {
        if suite.list_inputs(&format!("{format} 1 GB")).next().is_none() {
            continue;
        }
        let file = workload.create_file();
        for function in ["load", "batches", "stats", "check", "convert"] {
            let cells = ["1", "20"].map(|copy_count| {
                match call_python("measure_peak_memory", file.path(), &[function, copy_count])
                    .as_deref()
                {
                    Some([peak_bytes, 0.0]) => format!("{:.0} MB", peak_bytes / 1e6),
                    Some([peak_bytes, result_bytes]) => {
                        format!("{:.0} MB (result: {:.0} MB)", peak_bytes / 1e6, result_bytes / 1e6)
                    }
                    _ => String::new(),
                }
            });
            table
                .rows
                .push([format.into(), format!("`{function}`")].into_iter().chain(cells).collect());
        }
    }
    table
}
