//! SVMlight and related formats, compared with totals computed by scikit-learn or a Python script.
//!
//! The totals are columns of `sparse/manifest.tsv`; a cell that is not a number is not compared. A
//! new value in the `dialect` column may need an arm in [`make_options`].

use std::path::Path;

use featline::kernel::Kernel;
use featline::options::{Duplicates, LabelKind};
use featline::{ErrorKind, Format, Options};

use crate::ManifestRow;

/// Returns the options for a manifest row, or `None` if its file is not a valid data file.
pub fn make_options(manifest_row: &ManifestRow) -> Option<Options> {
    let options = Options::new();
    Some(match &*manifest_row["dialect"] {
        "invalid" | "group-sizes" => return None,
        "multilabel" => options.label(LabelKind::Multilabel),
        "unlabelled" => options.label(LabelKind::None),
        "index-only" => options.bare_indices(true),
        "multislot" => options.format(Format::Multislot).schema("0:label,1:f32:13,2..27:u64"),
        // The manifest's totals treat each `hash:slot` as `index:value`.
        "feasign:slot" => options.format(Format::Svmlight).label(LabelKind::None),
        _ => options,
    })
}

pub fn check_totals(corpus: &Path) {
    for (path, manifest_row) in crate::list_files(corpus, "sparse") {
        let name = &manifest_row["file"];
        let Some(options) = make_options(&manifest_row) else { continue };
        let assert_total = |column: &str, actual: f64| {
            if let Ok(expected) = manifest_row[column].parse::<f64>() {
                assert!(
                    (actual - expected).abs() <= 1e-9 * expected.abs(),
                    "{name} {column}: {actual}"
                );
            }
        };
        for kernel in Kernel::available() {
            let options = options
                .clone()
                .kernel(kernel.backend())
                .duplicates(Duplicates::Keep)
                .keep_zeros(true);
            let stats = options.stats(&path).unwrap();
            let (min_index, max_index) = stats.index_range.unwrap_or((u64::MAX, u64::MAX));
            assert_total("rows", stats.rows as f64);
            assert_total("stored_entries", stats.entries as f64);
            assert_total("min_index", min_index as f64);
            assert_total("max_index", max_index as f64);
            assert_total("sum_labels", stats.label_sum);
            assert_total("sum_values", stats.value_sum);

            let data = options.load_as::<f64>(&path).unwrap();
            let labels = data.labels.values().or(data.labels.numbers("classes.item"));
            assert_total("rows", data.rows() as f64);
            assert_total("stored_entries", data.entries() as f64);
            assert_total("max_index", (data.matrix.width() - 1) as f64);
            assert_total("sum_labels", labels.unwrap_or_default().iter().sum());
            // In a matrix, a slot's id becomes a column index, so the sum of values differs.
            if data.detected.schema.is_none() {
                assert_total("sum_values", data.matrix.values().iter().sum());
            }
        }
    }
}

pub fn check_invalid_file(corpus: &Path) {
    let error = featline::load(corpus.join("sparse/sklearn_invalid.svm.gz")).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::BadLabel, Some(1)));
}

pub fn check_side_file_groups(corpus: &Path) {
    let path = corpus.join("sparse/lightgbm_rank_test.svm.gz");
    let sizes = crate::read_gzip(&corpus.join("sparse/lightgbm_rank_test.svm.query.gz"));
    let sizes = str::from_utf8(&sizes).unwrap().lines().map(|size| size.parse().unwrap());
    let data = featline::load(path).unwrap();
    assert_eq!(data.groups().unwrap(), Some(sizes.collect()));
}
