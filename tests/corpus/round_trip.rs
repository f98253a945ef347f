//! Every valid corpus file round-trips through `convert` and `diff`, and passes `check`.
//!
//! The files come from the manifests, so a new corpus file needs no change here.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use featline::options::Duplicates;
use featline::{Options, WriteOptions};

use crate::{sparse, vw};

fn list_valid_files(corpus: &Path) -> Vec<(PathBuf, Options)> {
    let sparse = crate::list_files(corpus, "sparse").into_iter();
    let sparse = sparse
        .filter_map(|(path, manifest_row)| Some((path, sparse::make_options(&manifest_row)?)));
    let vw = crate::list_files(corpus, "vw")
        .into_iter()
        .filter(|(_, manifest_row)| manifest_row["strict_ok"] == "yes");
    sparse.chain(vw.map(|(path, manifest_row)| (path, vw::make_options(&manifest_row)))).collect()
}

pub fn check_valid_files(corpus: &Path) {
    let (directory, mut warning_count) = (tempfile::tempdir().unwrap(), 0);
    for (path, options) in list_valid_files(corpus) {
        let assert_same = |copy: &Path| {
            let inputs = [(&path).into(), copy.into()];
            options
                .diff(inputs, 0.0, |difference| panic!("{path:?} {copy:?} {difference}"))
                .unwrap();
        };
        let (format, write_options) =
            (options.detect(&path).unwrap().format, WriteOptions::new().force(true));
        let is_vw = format == featline::Format::Vw;
        for name in ["table.parquet", "table.arrow"].into_iter().chain(is_vw.then_some("vw.cache"))
        {
            let (intermediate, text_copy) =
                (directory.path().join(name), directory.path().join("text"));
            options.convert(&path, &intermediate, &write_options).unwrap();
            assert_same(&intermediate);
            if name != "vw.cache" {
                Options::new()
                    .convert(&intermediate, &text_copy, &write_options.clone().to(format))
                    .unwrap();
                assert_same(&text_copy);
            }
        }

        let findings = options
            .duplicates(Duplicates::Sum)
            // One VW file has a space after every `|`.
            .allow("reopened-namespace")
            .check::<f32>(&path, 0, |_| ControlFlow::Continue(()))
            .unwrap();
        assert_eq!(findings.errors(), 0, "{path:?}");
        warning_count += findings.warnings();
    }
    assert!(warning_count < 100, "expected fewer than 100 warnings, got {warning_count}");
}
