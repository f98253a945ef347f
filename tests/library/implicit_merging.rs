//! Distinct queries, fields and label types are never merged by default.
//!
//! A test pairs an input whose ids collide with the option that merges or renumbers them. Cases use
//! the notation of [`crate::table`].

use std::ops::ControlFlow;

use featline::{ErrorKind, Format, Input, Options, Output, Result, WriteOptions};

use crate::table::View::Matrix;
use crate::table::{check_cases, collect_findings, create_directory, load_text, parse_options};

fn convert_to_string(settings: &str, input: Input, target: Format) -> Result<String> {
    let mut output = Vec::new();
    parse_options(settings).convert(
        input,
        Output::writer(&mut output),
        &WriteOptions::new().to(target),
    )?;
    Ok(String::from_utf8_lossy(&output).into())
}

fn concatenate_files(texts: &[&'static str]) -> Input<'static> {
    Input::all(texts.iter().map(|text| Input::bytes(text.as_bytes())))
}

/// One query of two rows. Cross-validation folds typically reuse each other's qids.
const FOLD: &str = "1 qid:1 1:1\n0 qid:1 1:2\n";

#[test]
fn conversion_does_not_merge_queries_of_different_files() {
    for target in [Format::Svmlight, Format::Parquet, Format::Npz, Format::Jsonl] {
        for files in [&[FOLD, FOLD][..], &[FOLD, "1 qid:2\n", "1 qid:3\n1 qid:1\n"]] {
            let error = convert_to_string("", concatenate_files(files), target).unwrap_err();
            assert_eq!(error.kind().code(), "shared-qid");
        }
    }
    let mut batches = Options::new()
        .record_batches::<f32>(concatenate_files(&[FOLD, FOLD]), &WriteOptions::new())
        .unwrap();
    assert!(batches.any(|batch| batch.is_err()));

    let convert_two_folds = |settings| {
        convert_to_string(settings, concatenate_files(&[FOLD, FOLD]), Format::Svmlight).unwrap()
    };
    assert_eq!(convert_two_folds("renumber_qids"), format!("{FOLD}1 qid:2 1:1\n0 qid:2 1:2\n"));
    assert_eq!(convert_two_folds("allow=shared-qid"), FOLD.repeat(2));
    assert!(
        convert_to_string("", concatenate_files(&[FOLD, "1 qid:2\n"]), Format::Svmlight).is_ok()
    );
    let warning =
        collect_findings::<f32>(&parse_options(""), concatenate_files(&[FOLD, FOLD])).remove(0);
    assert_eq!(warning.kind().code(), "repeated-qid");
}

#[test]
fn renumbering_separates_concatenated_folds() {
    check_cases(
        Matrix,
        &[(
            "renumber_qids",
            "1 qid:7 / 1 qid:7 / 1 qid:8 / 1 qid:7",
            "1 qid=1 / 1 qid=1 / 1 qid=2 / 1 qid=3",
        )],
    );
}

#[test]
fn diff_compares_query_boundaries() {
    let (merged, mut differences) = (FOLD.repeat(2), Vec::new());
    let inputs = [concatenate_files(&[FOLD, FOLD]), Input::bytes(merged.as_bytes())];
    let report = |difference: featline::Difference| {
        differences.push(difference.to_string());
        ControlFlow::Continue(())
    };
    Options::new().diff(inputs, 0.0, report).unwrap();
    assert_eq!(differences, ["[2].starts_query: true != false"]);
}

#[test]
fn equal_ids_of_different_slots_have_different_columns() {
    let line = "click:1 user:7 item:7";
    check_cases(
        Matrix,
        &[
            ("", line, "1 1:14:1 2:15:1"),
            ("field_columns=shared", line, "1 1:7:2"),
            ("build_vocabulary field_columns=shared", line, "1 1:0:2"),
            (
                "format=multislot schema=x:f32:2,a:u64,b:u64",
                "1 0.5 1 3 1 3",
                "_ 0:0:0.5 1:8:1 2:9:1",
            ),
        ],
    );
    let data =
        load_text("", &format!("a:{0} b:{0} / b:{0} a:{1}", u64::MAX, u64::MAX - 1)).unwrap();
    let columns: std::collections::HashSet<_> = data.matrix.indices().iter().collect();
    assert_eq!((data.entries(), columns.len()), (4, 3));
    assert!(data.matrix.width() <= i64::MAX as u64);
}

#[test]
fn equal_indices_of_different_libffm_fields_are_not_merged() {
    let line = "0 0:1:1 1:1:1";
    check_cases(
        Matrix,
        &[
            ("", line, "0 0:1:1 1:1:1"),
            ("", "0 1:5:1 0:5:2 1:5:4 0:2:8 / 0 0:5:1", "0 0:2:8 0:5:2 1:5:5 / 0 0:5:1"),
            ("duplicates=sum", line, "0 1:1:2"),
            ("field_columns=separate", line, "0 0:1:1 1:4294967297:1"),
            ("field_columns=separate build_vocabulary", line, "0 0:0:1 1:1:1"),
        ],
    );
    let hashed = load_text("field_columns=separate bits=20", line).unwrap().matrix;
    assert_ne!(hashed.indices().at(0), hashed.indices().at(1));
}

#[test]
fn table_preserves_the_column_layout_of_fields() {
    for (settings, text) in [
        ("field_columns=separate", "0 0:1:1 1:1:1\n"),
        ("n_features=99", "a:7 b:7\n"),
        ("bits=1", "a:7 b:7 c:7\n"),
    ] {
        let mut table = Vec::new();
        let write_options = WriteOptions::new().to(Format::Arrow);
        parse_options(settings)
            .convert(Input::bytes(text.as_bytes()), Output::writer(&mut table), &write_options)
            .unwrap();
        assert_eq!(
            featline::load(Input::bytes(&table)).unwrap().matrix,
            load_text(settings, text).unwrap().matrix,
            "{settings}"
        );
    }
}

#[test]
fn each_vw_namespace_becomes_a_libffm_field() {
    let text = "1 |user a |url b |item c |ip d\n1 |ip d |new e |user a\n";
    let list_fields = |settings: &str| {
        let output =
            convert_to_string(settings, Input::bytes(text.as_bytes()), Format::Libffm).unwrap();
        output
            .split_whitespace()
            .filter_map(|token| Some(token.split_once(':')?.0))
            .collect::<String>()
    };
    assert_eq!(list_fields(""), "0123340");
    assert_eq!(list_fields("block_bytes=1 threads=2"), "0123340");
    assert_eq!(list_fields("shard=1/2 block_bytes=1"), "340");
    assert_eq!(list_fields("holdout=test holdout_period=2"), "340");
    assert_eq!(list_fields("namespaces=ip,user constant"), "102012");
}

#[test]
fn file_with_a_different_label_type_is_rejected() {
    let bandits = "1:1:0.5 |a x\n".repeat(10_000);
    let costs = "1:1 2:0 |a x\n".repeat(10_000);
    let events = "0:1:0.5 |a x\n|a y\n\n|a x\n0:1:0.5 |a y\n\n";
    let ldf = "1:1 |a x\n2:0 |a y\n\n".repeat(10_000);
    for (first, second) in [(&*bandits, events), (&costs, &ldf), (&ldf, &costs), (&bandits, &costs)]
    {
        let directory = create_directory(&[("a", first), ("b", second)]);
        let first_size = first.len() as u64;
        for read_options in [parse_options(""), parse_options("").byte_range(first_size..u64::MAX)]
        {
            let error = read_options.load(directory.path()).unwrap_err();
            assert_eq!(
                (error.kind(), error.path()),
                (ErrorKind::MixedFormats, Some(&*directory.path().join("b")))
            );
        }
    }
    let directory =
        create_directory(&[("a", &bandits), ("b", "|a x"), ("c", "2:0:0.5 |a x"), ("d", "")]);
    assert_eq!(featline::load(directory.path()).unwrap().rows(), 10_002);
}
