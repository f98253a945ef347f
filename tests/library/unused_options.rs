//! Every option takes effect or is rejected, in every operation.
//!
//! A new read option needs a row in `tests/option_cases.tsv`, whose header describes the columns. A
//! new write option needs a case in [`each_write_option_takes_effect_or_is_rejected`].

use std::collections::HashSet;
use std::fmt::Debug;
use std::ops::ControlFlow;
use std::path::Path;
use std::{fs, io};

use featline::{ErrorKind, Format, Input, LineParser, Options, Output, Result, WriteOptions};

use crate::table::{expand_input, load_text, parse_options};

const CASES: &str = include_str!("../option_cases.tsv");

/// Runs an operation, given a directory and the contents of its first file, and formats the result
/// for comparison.
type Operation = fn(&Options, &Path, &[u8]) -> Result<String>;

fn format_debug(value: impl Debug) -> String {
    format!("{value:?}")
}

const OPERATIONS: [(&str, Operation); 10] = [
    ("load", |options, path, _| options.load(path).map(format_debug)),
    ("load", |options, path, _| {
        options.batches::<f32>(path, 9)?.collect::<Result<Vec<_>>>().map(format_debug)
    }),
    ("rows", |options, path, _| {
        let mut rows = Vec::new();
        options
            .for_each_row::<f32>(path, |row| rows.push(format_debug(row)))
            .map(|_| format_debug(rows))
    }),
    ("stats", |options, path, _| options.stats(path).map(format_debug)),
    ("names", |options, path, _| {
        Ok(format_debug(Vec::from_iter(options.hashed_names(path)?.iter())))
    }),
    ("check", |options, path, _| {
        options.check::<f32>(path, 0, |_| ControlFlow::Continue(())).map(format_debug)
    }),
    ("diff", |options, path, text| {
        let reversed =
            featline::text::join(Vec::from_iter(featline::text::lines(text)).iter().rev(), b"\n");
        let mut differences = Vec::new();
        let report = |difference| {
            differences.push(difference);
            ControlFlow::Continue(())
        };
        options
            .diff([path.into(), Input::bytes(&reversed)], 0.0, report)
            .map(|_| format_debug(differences))
    }),
    ("convert", |options, path, _| {
        let (mut output, write_options) = (Vec::new(), WriteOptions::new().to(Format::Jsonl));
        options
            .convert(path, Output::writer(&mut output), &write_options)
            .map(drop)
            .map(|()| format_debug(output))
    }),
    ("convert", |options, path, _| {
        let mut batches = options.record_batches::<f32>(path, &WriteOptions::new())?;
        let batches = std::iter::from_fn(|| batches.next_batch().transpose());
        batches.map(|batch| Ok(format_debug(batch?.columns()))).collect()
    }),
    ("line", |options, _, text| {
        let mut parser = LineParser::<f32>::for_lines_like(options, text)?;
        parser.parse(featline::text::lines(text).next().unwrap()).map(format_debug)
    }),
];

/// Writes the files of an `input` cell, and returns the contents of the first.
fn write_files(directory: &Path, input: &str) -> Vec<u8> {
    let (first, second_file) = match input.split_once("= ") {
        Some((before, content)) => {
            before.rsplit_once(' ').map(|(first, name)| (first, Some((name, content)))).unwrap()
        }
        None => (input, None),
    };
    let bytes = match first.strip_prefix("hex:") {
        Some(hex) => (0..hex.len())
            .step_by(2)
            .map(|start| u8::from_str_radix(&hex[start..][..2], 16).unwrap())
            .collect(),
        None => expand_input(first).into_bytes(),
    };
    fs::write(directory.join("data"), &bytes).unwrap();
    second_file
        .inspect(|(name, content)| fs::write(directory.join(name), expand_input(content)).unwrap());
    bytes
}

#[test]
fn each_read_option_takes_effect_or_is_rejected() {
    let (mut ignored, mut covered) = (Vec::new(), HashSet::new());
    for case in CASES.lines().filter(|line| !line.starts_with('#')).skip(1) {
        let [name, value, other_settings, input, satisfied_operations] =
            Vec::from_iter(case.split('\t'))[..]
        else {
            panic!("{case:?} does not have five columns")
        };
        let directory = tempfile::tempdir().unwrap();
        let (text, vocabulary_path) =
            (write_files(directory.path(), input), directory.path().join(".names"));
        fs::write(&vocabulary_path, "featline vocabulary 1 1\na\n").unwrap();
        let with_option = parse_options(other_settings)
            .set(name, &value.replace("VOCABULARY", vocabulary_path.to_str().unwrap()))
            .unwrap();
        for (operation_name, operation) in OPERATIONS {
            let [baseline, actual] =
                [&parse_options(other_settings), &with_option].map(|options| {
                    operation(options, directory.path(), &text)
                        .map_err(|error| (error.kind(), error.to_string()))
                });
            let is_rejected = matches!(actual, Err((ErrorKind::BadOption, _)));
            let is_satisfied =
                satisfied_operations.split(' ').any(|listed| listed == operation_name);
            if actual == baseline && !is_rejected && !is_satisfied
                || is_rejected && operation_name == "load"
            {
                ignored.push(format!("{name} in {operation_name}"));
            }
        }
        covered.insert(name);
    }
    assert_eq!(ignored, Vec::<String>::new());
    for option in Options::new().describe().iter().filter(|option| option.topic != "Speed") {
        assert!(covered.contains(option.name), "option_cases.tsv has no row for `{}`", option.name);
    }
}

#[test]
fn option_without_its_prerequisite_is_rejected() {
    let cases = [
        ("holdout_period=3", "1 1:1"),
        ("holdout=test holdout_period=3 holdout_after=1", "1 1:1"),
        ("max_errors=5", "1 1:1"),
        ("hash_seed=1", "1 1:1"),
        ("hash=all", "1 1:1"),
        ("field_columns=separate", "1 1:1"),
        ("exclude=*.md", "1 1:1"),
        ("allow=bad-value", "1 1:1"),
        ("permutations", "1 |a x"),
        ("ignore=a keep=a", "1 |a x"),
        ("bare_indices", "1 |a x"),
        ("signed_qids", "1 |a x"),
        ("renumber_qids", "1 |a x"),
        ("hash_seed=1 build_vocabulary", "1 |a x"),
    ];
    for (settings, input) in cases {
        assert_eq!(
            load_text(settings, input).unwrap_err().kind(),
            ErrorKind::BadOption,
            "{settings}"
        );
    }
}

#[test]
fn each_write_option_takes_effect_or_is_rejected() {
    use Format::*;
    let directory = tempfile::tempdir().unwrap();
    let secondary_output = directory.path().join("side.jsonl");
    let secondary_path = secondary_output.to_str().unwrap();
    let cases = [
        ("compression", "zstd", "1 1:1"),
        ("drop", "labels", "1 1:1"),
        ("precision", "1", "1 1:0.25"),
        ("escape", "true", "1 'save% |a x%"),
        ("output_base", "1", "1 1:1"),
        ("weights_as", "label", "1 cost:2 1:1"),
        ("omit_ones", "true", "1 1:1"),
        ("header", "true", "1 1:1"),
        ("cache_version", "9.10.0", "1 1:1"),
        ("binary_text", "true", "1 1:1"),
        ("holdout_output", secondary_path, "1 1:1"),
        ("save_vocabulary", secondary_path, "1 1:1"),
    ];
    let mut ignored = Vec::new();
    for (name, value, input) in cases {
        let text = expand_input(input);
        let read_options = parse_options(if input.contains('|') { "" } else { "index_base=0" });
        for target in [Svmlight, Libffm, Multislot, Slots, Vw, VwCache, Parquet, Arrow, Npz, Jsonl]
        {
            let base = WriteOptions::new().to(target).force(true);
            let [baseline, actual] =
                [base.clone(), base.set(name, value).unwrap()].map(|write_options| {
                    let mut output = Vec::new();
                    let result = read_options.convert(
                        Input::bytes(text.as_bytes()),
                        Output::writer(&mut output),
                        &write_options,
                    );
                    (
                        result.err().map(|error| error.kind()),
                        output,
                        fs::remove_file(&secondary_output).is_ok(),
                    )
                });
            // Both conversions fail if the target format cannot store the tag.
            if actual == baseline && actual.0 != Some(ErrorKind::CannotHold) {
                ignored.push(format!("{name} for {target}"));
            }
        }
        let write_options = WriteOptions::new().set(name, value).unwrap();
        let is_rejected =
            read_options.record_batches::<f32>(Input::reader(io::empty()), &write_options).is_err();
        assert_eq!(is_rejected, !matches!(name, "drop" | "binary_text"), "{name}");
    }
    assert_eq!(ignored, Vec::<String>::new());
    // The loop itself uses `to` and `force`.
    assert_eq!(cases.len() + 2, WriteOptions::new().describe().len());
}
