//! Label types, SVMlight dialects, feature options, and consumers other than a load, on one thread.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use featline::Options;
use featline::options::OnError;

use crate::subprocess::measure_python;
use crate::suite::{BenchmarkSuite, Measurement, measure_without_checksum};
use crate::tables::Comparison;
use crate::workloads::{BANDIT, CRITEO, DIALECTS, INVALID_ROWS, LazyFile, RCV1, TEXT};

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "Load of multilabel, ranking or libffm data, or with 1% of rows skipped",
        baseline_title: "Load of basic SVMlight",
        group: "dialects",
        implementation: "dialect",
        baselines: &["svmlight"],
    },
    Comparison {
        title: "`stats` on contextual bandit events",
        baseline_title: "`vw --cb_adf`",
        group: "bandit",
        implementation: "stats",
        baselines: &["vw"],
    },
    Comparison {
        title: "`stats` with bigrams",
        baseline_title: "`vw --noop --ngram 2`",
        group: "ngram",
        implementation: "stats",
        baselines: &["vw"],
    },
    Comparison {
        title: "Load with bigrams",
        baseline_title: "`vw --noop --ngram 2`",
        group: "ngram",
        implementation: "load",
        baselines: &["vw"],
    },
    Comparison {
        title: "Time per feature, with interactions",
        baseline_title: "Time per feature, without interactions",
        group: "per-entry",
        implementation: "interactions",
        baselines: &["parsed"],
    },
    Comparison {
        title: "`batches`",
        baseline_title: "`load`",
        group: "consumers",
        implementation: "batches",
        baselines: &["load"],
    },
    Comparison {
        title: "`check`",
        baseline_title: "`stats`",
        group: "consumers",
        implementation: "check",
        baselines: &["stats"],
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    let one_thread = &Options::new().threads(1);
    let [rcv1, criteo, text, bandit] =
        [RCV1, CRITEO, TEXT, BANDIT].map(|workload| workload.create_file());

    let dialects = DIALECTS.map(|workload| (workload, OnError::Fail));
    for (workload, on_error) in dialects.into_iter().chain([(INVALID_ROWS, OnError::Skip)]) {
        let file = workload.create_file();
        let options = one_thread.clone().comments(true).on_error(on_error);
        suite.run_interleaved(
            ["dialects", workload.name],
            &[
                ("svmlight", &|| measure_load(one_thread, &rcv1)),
                ("dialect", &|| measure_load(&options, &file)),
            ],
        );
    }

    suite.run_sampled(["bandit", "bandit", "stats"], || measure_stats(one_thread, &bandit));
    suite.run_once(["bandit", "bandit", "vw"], || {
        measure_python("vw", bandit.path(), &["--cb_adf"])
    });

    let bigrams = one_thread.clone().ngram("2");
    suite.run_sampled(["ngram", "text", "stats"], || measure_stats(&bigrams, &text));
    suite.run_sampled(["ngram", "text", "load"], || measure_load(&bigrams, &text));
    suite.run_once(["ngram", "text", "vw"], || {
        measure_python("vw", text.path(), &["--noop", "--ngram", "2"])
    });

    let interactions = one_thread.clone().interactions("ic");
    for (name, options) in [("parsed", one_thread), ("interactions", &interactions)] {
        let entry_count = LazyCell::new(|| {
            options.stats(criteo.path()).expect("the input should be valid").entries
        });
        // The two variants produce different numbers of entries, so compare the time per million.
        let normalize = |measurement: Measurement| Measurement {
            elapsed: measurement.elapsed.mul_f64(1e6 / *entry_count as f64),
            ..measurement
        };
        suite.run_sampled(["per-entry", "stats", name], || {
            normalize(measure_stats(options, &criteo))
        });
        suite
            .run_sampled(["per-entry", "load", name], || normalize(measure_load(options, &criteo)));
    }

    for (name, file) in [("svmlight", &rcv1), ("criteo", &criteo), ("text", &text)] {
        let measure_batches = || {
            let path = file.path();
            measure_without_checksum(|| {
                one_thread.batches::<f32>(path, 8192)?.try_for_each(|batch| batch.map(drop))
            })
        };
        let measure_check = || {
            let path = file.path();
            measure_without_checksum(|| {
                one_thread.check::<f32>(path, 10, |_| ControlFlow::Continue(()))
            })
        };
        suite.run_interleaved(
            ["consumers", name],
            &[
                ("load", &|| measure_load(one_thread, file)),
                ("batches", &measure_batches),
                ("stats", &|| measure_stats(one_thread, file)),
                ("check", &measure_check),
            ],
        );
    }
}

fn measure_load(options: &Options, file: &LazyFile) -> Measurement {
    let path = file.path();
    measure_without_checksum(|| options.load(path))
}

fn measure_stats(options: &Options, file: &LazyFile) -> Measurement {
    let path = file.path();
    measure_without_checksum(|| options.stats(path))
}
