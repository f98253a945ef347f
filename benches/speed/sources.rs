//! Loading compressed files and many small files, on all cores.

use std::cell::LazyCell;
use std::fs;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::subprocess::run_command;
use crate::suite::{BenchmarkSuite, Measurement, measure_without_checksum};
use crate::tables::Comparison;
use crate::workloads::{RCV1, create_lazy_file};

const SMALL_FILE_COUNT: usize = 10_000;

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        title: "Load of a gzip or zstd file",
        baseline_title: "Decompression only",
        group: "compressed",
        implementation: "load",
        baselines: &["decompress"],
    },
    Comparison {
        title: "Load of a gzip file",
        baseline_title: "`zcat`",
        group: "compressed",
        implementation: "load",
        baselines: &["zcat"],
    },
    Comparison {
        title: "Load of 10,000 files",
        baseline_title: "Load of one file with the same rows, plus opening the 10,000",
        group: "small-files",
        implementation: "load",
        baselines: &["lower-bound"],
    },
];

pub fn run_benchmarks(suite: &mut BenchmarkSuite) {
    let uncompressed = RCV1.create_file();
    let read_text = || fs::read(uncompressed.path()).expect("the input file should exist");
    let gzip = create_lazy_file(|| {
        let mut compressed = Vec::new();
        flate2::bufread::GzEncoder::new(&read_text()[..], Default::default())
            .read_to_end(&mut compressed)
            .expect("in-memory compression cannot fail");
        compressed
    });
    let zstd = create_lazy_file(|| {
        zstd::encode_all(&read_text()[..], 0).expect("in-memory compression cannot fail")
    });
    for (codec, file) in [("gzip", &gzip), ("zstd", &zstd)] {
        let measure_decompression = || {
            let path = file.path();
            measure_without_checksum(|| {
                Ok(decompress_file(codec, path).expect("the compressed file should be valid"))
            })
        };
        suite.run_interleaved(
            ["compressed", codec],
            &[("decompress", &measure_decompression), ("load", &|| measure_load(file.path()))],
        );
    }
    for _ in 0..5 {
        suite.run_once(["compressed", "gzip", "zcat"], || {
            let (elapsed, _) =
                run_command(Command::new("zcat").arg(gzip.path()).stdout(Stdio::null()))?;
            Some(Measurement { elapsed, checksum: None })
        });
    }

    let directory = LazyCell::new(|| {
        let directory = tempfile::tempdir().expect("failed to create a temporary directory");
        let text = read_text();
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let first_line = |file_index| file_index * lines.len() / SMALL_FILE_COUNT;
        for index in 0..SMALL_FILE_COUNT {
            let contents = lines[first_line(index)..first_line(index + 1)].concat();
            fs::write(directory.path().join(format!("part-{index}")), contents)
                .expect("failed to write a temporary file");
        }
        directory
    });
    let measure_lower_bound = || {
        let (directory, path) = (directory.path(), uncompressed.path());
        measure_without_checksum(|| {
            let total_size = open_all_files(directory).expect("the input files should exist");
            Ok((total_size, featline::load(path)?))
        })
    };
    suite.run_interleaved(
        ["small-files", "10000"],
        &[("load", &|| measure_load(directory.path())), ("lower-bound", &measure_lower_bound)],
    );
}

fn measure_load(path: &Path) -> Measurement {
    measure_without_checksum(|| featline::load(path))
}

/// Decompresses into a reused buffer with the same crates as featline, and returns the output size.
fn decompress_file(codec: &str, path: &Path) -> io::Result<usize> {
    let reader = BufReader::with_capacity(128 << 10, fs::File::open(path)?);
    let mut decoder: Box<dyn Read> = match codec {
        "gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(reader)),
        _ => Box::new(zstd::Decoder::with_buffer(reader)?),
    };
    let mut buffer = vec![0; 128 << 10];
    let mut total_size = 0;
    while let length @ 1.. = decoder.read(&mut buffer)? {
        total_size += length;
    }
    Ok(total_size)
}

/// Opens every file in `directory`, and returns their total size.
fn open_all_files(directory: &Path) -> io::Result<u64> {
    fs::read_dir(directory)?.map(|entry| Ok(fs::File::open(entry?.path())?.metadata()?.len())).sum()
}
