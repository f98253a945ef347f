//! Tests on real files, compared with reference results from other tools.
//!
//! `FEATLINE_CORPUS` is the corpus directory; without it, the tests are reported as ignored. To add
//! a file, put it in `sparse/` or `vw/` and add a row to that directory's `manifest.tsv`. To add a
//! test, write a [`TestFunction`] and list it in [`main`].

mod floats;
mod round_trip;
mod sparse;
mod vw;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};

/// A test. Its argument is the corpus directory.
type TestFunction = fn(&Path);

/// A row of `manifest.tsv`, keyed by column name.
type ManifestRow = HashMap<String, String>;

fn main() {
    let tests: [(&str, TestFunction); 7] = [
        ("floats_match_reference_bits", floats::check_bits),
        ("sparse_totals_match_the_manifest", sparse::check_totals),
        ("sparse_invalid_file_is_rejected", sparse::check_invalid_file),
        ("sparse_side_file_provides_groups", sparse::check_side_file_groups),
        ("vw_rows_match_the_reference_parse", vw::check_rows),
        ("vw_label_types_are_detected", vw::check_label_detection),
        ("valid_files_round_trip_with_few_warnings", round_trip::check_valid_files),
    ];
    let corpus = env::var_os("FEATLINE_CORPUS").map(PathBuf::from);
    let trials = tests.map(|(name, test)| {
        let directory = corpus.clone();
        let trial = Trial::test(name, move || {
            test(&directory.ok_or("FEATLINE_CORPUS is not set")?);
            Ok(())
        });
        trial.with_ignored_flag(corpus.is_none())
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

fn read_gzip(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Returns the path and manifest row of each file in `subdirectory` and `extra/subdirectory`.
fn list_files(corpus: &Path, subdirectory: &str) -> Vec<(PathBuf, ManifestRow)> {
    let mut files = Vec::new();
    for directory in [corpus.join(subdirectory), corpus.join("extra").join(subdirectory)] {
        let text = fs::read_to_string(directory.join("manifest.tsv")).unwrap();
        let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
        let column_names = lines.next().unwrap();
        let rows = lines.map(|cells| column_names.clone().zip(cells).collect::<HashMap<_, _>>());
        files.extend(rows.map(|row| (directory.join(&row["file"]), row)));
    }
    files
}
