//! The inputs of Vowpal Wabbit's test suite, compared with VW's own parse.
//!
//! `NAME.jsonl.gz` holds the reference parse of `NAME.vw.gz`, one object per line. If the
//! manifest's `strict_ok` is `no`, VW's strict parser rejects the file, and featline must too.

use std::path::Path;

use featline::hash::HashMode;
use featline::kernel::Kernel;
use featline::{Options, Row};
use serde_json::{Value, json};

use crate::ManifestRow;

/// Returns the options that correspond to a manifest row's `label` and `vw_flags`.
pub fn make_options(manifest_row: &ManifestRow) -> Options {
    let options = Options::new().bits(32).set("label", &manifest_row["label"]).unwrap();
    let flags: Vec<_> = manifest_row["vw_flags"].split(' ').collect();
    flags.windows(2).fold(options, |options, flag| match flag {
        ["--named_labels", names] => options.named_labels(names),
        ["--hash", "all"] => options.hash(HashMode::All),
        _ => options,
    })
}

pub fn check_label_detection(corpus: &Path) {
    for (path, manifest_row) in &crate::list_files(corpus, "vw") {
        let name = &manifest_row["file"];
        if manifest_row["strict_ok"] == "yes"
            && !manifest_row["vw_flags"].contains("--named_labels")
        {
            let (data, explicit) =
                (featline::load(path).unwrap(), make_options(manifest_row).load(path).unwrap());
            assert_eq!(data.rows(), explicit.rows(), "{name}");
            // A multiclass label is also a valid simple label, and a file without labels is valid
            // for any label type.
            let defaults_to_simple = manifest_row["label"] == "multiclass"
                || (0..explicit.rows()).all(|row| explicit.labels.get(row).is_default());
            assert_eq!(
                data.detected.label,
                if defaults_to_simple { "simple" } else { &manifest_row["label"] },
                "{name}"
            );
        }
    }
}

pub fn check_rows(corpus: &Path) {
    for (path, manifest_row) in crate::list_files(corpus, "vw") {
        let (name, options) = (&manifest_row["file"], make_options(&manifest_row));
        if manifest_row["strict_ok"] == "no" {
            let error = options.load(&path).unwrap_err();
            assert!(error.path().is_some() && error.line().is_some() && error.column().is_some());
            continue;
        }
        let json_lines = crate::read_gzip(&path.with_file_name(name.replace(".vw.", ".jsonl.")));
        let reference_lines =
            serde_json::Deserializer::from_slice(&json_lines).into_iter::<Value>();
        let reference_lines: Vec<_> = reference_lines.map(Result::unwrap).collect();
        for kernel in Kernel::available() {
            let mut row_count = 0;
            let compare = |row: Row| {
                let (actual, reference) =
                    (to_reference_json(row), &reference_lines[row.line().unwrap() as usize - 1]);
                assert!(
                    is_approximately_equal(&actual, reference),
                    "{name}:{:?}\n{actual}\n{reference}",
                    row.line()
                );
                row_count += 1;
            };
            options.clone().kernel(kernel.backend()).for_each_row(&path, compare).unwrap();
            assert_eq!(
                row_count,
                reference_lines.iter().filter(|line| line["blank"] == false).count(),
                "{name}"
            );
        }
    }
}

/// Converts a row to the reference layout. VW groups features by the first byte of their namespace,
/// and drops zeros.
fn to_reference_json(row: Row) -> Value {
    let mut groups: Vec<(u8, Vec<(u64, f32)>)> = Vec::new();
    for namespace in row.namespaces() {
        let prefix_byte = namespace.name().first().copied().unwrap_or(b' ');
        for feature in namespace.features().filter(|feature| feature.value != 0.0) {
            let index =
                groups.iter().position(|existing| existing.0 == prefix_byte).unwrap_or_else(|| {
                    groups.push((prefix_byte, Vec::new()));
                    groups.len() - 1
                });
            groups[index].1.push((feature.index, feature.value));
        }
    }
    let row_json: Value = serde_json::from_str(&row.to_json()).unwrap();
    json!({"label": row_json["label"], "tag": row_json["tag"], "blank": false, "ns": groups})
}

/// Compares floats with a relative tolerance, because VW's parser is off by a few ULPs.
fn is_approximately_equal(actual: &Value, reference: &Value) -> bool {
    match (actual, reference) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() => {
            let (left, right) = (left.as_f64().unwrap(), right.as_f64().unwrap());
            (left - right).abs() <= 1e-6 * right.abs()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(left, right)| is_approximately_equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && right.iter().all(|(key, right)| {
                    left.get(key).is_some_and(|left| is_approximately_equal(left, right))
                })
        }
        _ => actual == reference,
    }
}
