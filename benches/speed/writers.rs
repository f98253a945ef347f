//! Writing files, and reading VW's cache format, on all cores.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use featline::{Arrays, Floats, Format, Input, Options, WriteOptions};

use crate::subprocess::measure_python;
use crate::suite::{BenchmarkSuite, Measurement, measure_without_checksum};
use crate::tables::Comparison;
use crate::workloads::{CRITEO, DUMPED, RCV1, VW};

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "Writing SVMlight",
        baseline_title: "scikit-learn's `dump_svmlight_file`",
        group: "dump",
        implementation: "featline",
        baselines: &["scikit-learn"],
    },
    Comparison {
        title: "Converting SVMlight to Arrow IPC",
        baseline_title: "Load of the same file",
        group: "arrow-svmlight",
        implementation: "convert",
        baselines: &["load"],
    },
    Comparison {
        title: "Converting VW to Arrow IPC, with feature names",
        baseline_title: "Load of the same file",
        group: "arrow-vw",
        implementation: "convert",
        baselines: &["load"],
    },
    Comparison {
        title: "Converting VW text to a VW cache",
        baseline_title: "VW writing its cache",
        group: "write-cache",
        implementation: "featline",
        baselines: &["vw"],
    },
    Comparison {
        title: "`stats` on a VW cache",
        baseline_title: "VW reading the cache",
        group: "read-cache",
        implementation: "cache",
        baselines: &["vw"],
    },
    Comparison {
        title: "`stats` on a VW cache",
        baseline_title: "`stats` on the VW text",
        group: "read-cache",
        implementation: "cache",
        baselines: &["text"],
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    let directory = tempfile::tempdir().expect("failed to create a temporary directory");
    let output = &directory.path().join("output");
    let output_argument = output.to_str().expect("the temporary path should be UTF-8");

    let rcv1 = RCV1.create_file();
    let data = LazyCell::new(|| {
        Options::new().load_as::<f64>(rcv1.path()).expect("the input should be valid")
    });
    suite.run_sampled(["dump", "rcv1", "featline"], || {
        let matrix = Arrays::new(
            data.matrix.offsets().into(),
            data.matrix.indices().into(),
            Floats::F64(data.matrix.values()),
        );
        let arrays = Arrays { labels: data.labels.values(), ..matrix };
        measure_convert(Input::arrays(&arrays), output, Format::Svmlight)
    });
    suite.run_once(["dump", "rcv1", "scikit-learn"], || {
        measure_python("scikit_learn_dump", rcv1.path(), &[output_argument])
    });

    for (group, workload) in
        [("arrow-svmlight", RCV1), ("arrow-svmlight", DUMPED), ("arrow-vw", CRITEO)]
    {
        let file = workload.create_file();
        let measure_arrow = || measure_convert(file.path(), output, Format::Arrow);
        let measure_load = || {
            let path = file.path();
            measure_without_checksum(|| Options::new().load_as::<f64>(path))
        };
        suite.run_interleaved(
            [group, workload.name],
            &[("convert", &measure_arrow), ("load", &measure_load)],
        );
    }

    let cache_flags = ["--noop", "--cache_file", output_argument];
    for workload in VW {
        let (file, name) = (workload.create_file(), workload.name);
        let write_cache = || measure_convert(file.path(), output, Format::VwCache);
        suite.run_sampled(["write-cache", name, "featline"], write_cache);
        suite.run_once(["write-cache", name, "vw"], || {
            measure_python("vw", file.path(), &[&cache_flags[..], &["--kill_cache"]].concat())
        });

        let cache = LazyCell::new(write_cache);
        let measure_cache_stats = || {
            LazyCell::force(&cache);
            measure_stats(output)
        };
        suite.run_interleaved(
            ["read-cache", name],
            &[("cache", &measure_cache_stats), ("text", &|| measure_stats(file.path()))],
        );
        suite.run_once(["read-cache", name, "vw"], || {
            LazyCell::force(&cache);
            measure_python("vw", "/dev/null".as_ref(), &cache_flags)
        });
    }
}

/// Removing the previous run's `output` is not timed.
fn measure_convert<'a>(input: impl Into<Input<'a>>, output: &Path, format: Format) -> Measurement {
    _ = fs::remove_file(output);
    measure_without_checksum(|| {
        Options::new().convert(input, output, &WriteOptions::new().to(format))
    })
}

fn measure_stats(path: &Path) -> Measurement {
    measure_without_checksum(|| Options::new().stats(path))
}
