//! The files in `FEATLINE_CORPUS` that have at least 40 kB.

use std::path::PathBuf;

use super::{Mode, VW_SIMPLE};
use crate::workloads::find_corpus_file;

const FILES: &[(&str, Mode)] = &[
    ("sparse/agaricus_train.svm", Mode::Default),
    ("sparse/iris_precomputed.svm", Mode::Default),
    ("sparse/lightgbm_rank_test.svm", Mode::Default),
    ("sparse/rcv1_100.svm", Mode::Default),
    ("sparse/spark_linear_regression.svm", Mode::Default),
    ("sparse/spark_sample_libsvm.svm", Mode::Default),
    ("sparse/trec_news_train.svm", Mode::Default),
    ("sparse/w6a_train.svm", Mode::Default),
    ("vw/cb__rcv1_raw_cb_small.vw", Mode::Vw("cb", "--cb 2")),
    ("vw/cb_adf__automl_spin_off.vw", Mode::Vw("cb_adf", "--cb_adf")),
    ("vw/cb_adf__las_100_actions.vw", Mode::Vw("cb_adf", "--cb_adf")),
    ("vw/multiclass__gauss1k.vw", Mode::Vw("multiclass", "--oaa 3")),
    ("vw/none__wiki256.vw", Mode::Vw("none", "")),
    ("vw/simple__0001.vw", VW_SIMPLE),
    ("vw/simple__0002.vw", VW_SIMPLE),
    ("vw/simple__rcv1_small.vw", VW_SIMPLE),
    ("vw/simple__x.vw", VW_SIMPLE),
];

/// Returns the title, mode and path of each file, or nothing if `FEATLINE_CORPUS` is not set.
pub fn list_files() -> impl Iterator<Item = (String, Mode, PathBuf)> {
    FILES.iter().filter_map(|&(file, mode)| {
        let path = find_corpus_file(&format!("{file}.gz"))?;
        Some((format!("`{}`", file.split_once('/')?.1), mode, path))
    })
}
