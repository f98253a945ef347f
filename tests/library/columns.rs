//! The mapping from features to matrix columns: selection, hashing, vocabularies and sorting.
//!
//! Cases use the notation of [`crate::table`]. Under the default hash, `|a x` is column 55432, and
//! `|a w4` and `|a w424` collide in column 175781.

use std::sync::Arc;

use featline::hash::murmur3;
use featline::{ErrorKind, Input, Options, Vocabulary};

use crate::table::{
    View::{Indices, Matrix},
    check_cases, format_matrix, load_text, parse_options,
};

#[test]
fn columns_option_selects_indices_and_ranges() {
    let row = "1 1:1 5:2 9:3";
    check_cases(
        Matrix,
        &[
            ("columns=4:7", row, "1 5:2"),
            ("columns=4:7", "1 1:1 / 2 5:2 / 3 9:3", "1 / 2 5:2 / 3"),
            ("columns=9,:2", row, "1 1:1 9:3"),
            ("columns=1:5 columns=3:6", row, "1 1:1 5:2"),
            ("columns=5:", row, "1 5:2 9:3"),
            ("columns=4 index_base=1", row, "1 4:2"),
            ("columns=-1 n_features=10", row, "1 9:3"),
            ("columns=-9:-1 n_features=10", row, "1 1:1 5:2"),
            ("columns=-1", row, "error bad-option … `n_features`"),
            ("columns=10 n_features=10", row, "error bad-option … outside"),
            ("columns=-11: n_features=10", row, "error bad-option … outside"),
            ("columns=a", row, "error bad-option"),
            ("columns=4:7", "1 0:1:1 3:5:2 7:9:3", "1 3:5:2"),
            ("columns=55432", "1 |a w x y", "1 55432:1"),
        ],
    );
    check_cases(Indices, &[("columns=4:7", row, "5")]);
}

#[test]
fn bits_option_hashes_integer_indices() {
    let hash_to_column = |index: u64, seed| murmur3(&index.to_le_bytes(), seed) % 1024;
    let large_index = 18_000_000_000_000_000_000;
    check_cases(
        Indices,
        &[
            (
                "bits=10",
                &format!("1 7:1 {large_index}:1"),
                &format!("{} {}", hash_to_column(7, 0), hash_to_column(large_index, 0)),
            ),
            ("bits=10 hash_seed=3", "1 7:1", &hash_to_column(7, 3).to_string()),
            // Equal ids in different slots are different features.
            ("bits=10", "a:7 b:7", &format!("{} {}", hash_to_column(7, 0), hash_to_column(7, 1))),
        ],
    );
    let data = load_text("bits=1", "1 1:1 2:1 3:1 4:1 5:1").unwrap();
    assert_eq!((data.matrix.width(), data.matrix.values().iter().sum()), (2, 5.0));
}

fn list_names(vocabulary: &Vocabulary) -> Vec<String> {
    vocabulary.names().iter().map(ToString::to_string).collect()
}

#[test]
fn vocabulary_assigns_a_column_to_each_name() {
    let cases: [(_, _, &[&str]); 5] = [
        ("1 |a w4 / 1 |a w424 w4:2", "1 0:1 / 1 0:2 1:1", &["a|w4", "a|w424"]),
        ("1 |a x x:y | x :5 |b x", "1 0:1 1:1 2:1 3:5 4:1", &["a|x", "a|x:y", "|x", "|0", "b|x"]),
        ("1 18000000000000000000:1 3:2", "1 0:1 1:2", &["18000000000000000000", "3"]),
        ("a:7 b:7 / b:7", "_ 0:0:1 1:1:1 / _ 1:1:1", &["a|7", "b|7"]),
        ("", " ! empty-file", &[]),
    ];
    for (input, expected_rows, expected_names) in cases {
        check_cases(Matrix, &[("build_vocabulary", input, expected_rows)]);
        let data = load_text("build_vocabulary", input).unwrap();
        assert_eq!(data.matrix.width(), expected_names.len() as u64);
        assert_eq!(list_names(&data.vocabulary.unwrap()), expected_names);
    }
}

#[test]
fn skipped_line_adds_no_names_to_the_vocabulary() {
    let data = load_text("build_vocabulary on_error=skip", "1 1:1 / 1 2:1 x / 1 3:1").unwrap();
    assert_eq!(list_names(&data.vocabulary.unwrap()), ["1", "3"]);
}

#[test]
fn vocabulary_is_independent_of_thread_count() {
    let mut rng = fastrand::Rng::with_seed(1);
    let text: String =
        (0..3000).map(|_| format!("1 |a w{} |b w{}\n", rng.u32(..2000), rng.u32(..50))).collect();
    let serial = load_text("build_vocabulary threads=1", &text).unwrap();
    for settings in ["threads=2 block_bytes=100", "threads=5 block_bytes=1000"] {
        let parallel = load_text(&format!("build_vocabulary {settings}"), &text).unwrap();
        assert!(
            parallel.vocabulary == serial.vocabulary && parallel.matrix == serial.matrix,
            "{settings}"
        );
    }
    let mut batches = parse_options("build_vocabulary")
        .batches::<f32>(Input::bytes(text.as_bytes()), 700)
        .unwrap();
    assert_eq!(batches.by_ref().map(Result::unwrap).count(), 5);
    assert!(batches.vocabulary() == serial.vocabulary);
    check_cases(Matrix, &[("build_vocabulary shard=0/2", "1 |a x", "error bad-option")]);
}

#[test]
fn saved_vocabulary_applies_to_a_test_set() {
    let train = parse_options("build_vocabulary").load(Input::bytes(b"1 |a x \xff y\n")).unwrap();
    let (built, directory) = (train.vocabulary.unwrap(), tempfile::tempdir().unwrap());
    let path = directory.path().join("names");
    built.save(&path).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"featline vocabulary 1 3\na|x\na|\xff\na|y\n");

    let opened = Arc::new(Vocabulary::open(&path).unwrap());
    assert_eq!(opened, built);
    let test =
        Options::new().vocabulary(opened).load(Input::bytes(b"0 |a y new x:2 |b x\n")).unwrap();
    assert_eq!(
        (&*format_matrix(&test), test.matrix.width(), test.tally.unknown_names),
        ("0 0:2 2:1", 3, 2)
    );
}

#[test]
fn corrupt_vocabulary_is_rejected_with_its_line_number() {
    let cases = [
        ("", 1),
        ("featline vocabulary 2 1\na\n", 1),
        ("featline vocabulary 1 2\na\n", 3),
        ("featline vocabulary 1 2\na\nb", 3),
        ("featline vocabulary 1 2\na\na\n", 3),
        ("featline vocabulary 1 1\na\nb\n", 3),
        ("featline vocabulary 1 4000000000\na\n", 3),
    ];
    for (text, line) in cases {
        let error = Vocabulary::read(text.as_bytes()).unwrap_err();
        assert_eq!(
            (error.kind(), error.line()),
            (ErrorKind::BadVocabulary, Some(line)),
            "{text:?}"
        );
    }
}

#[test]
fn hashed_indices_map_back_to_their_names() {
    let names = Options::new().hashed_names(Input::bytes(b"1 |a w4 x\n1 |a w424 w4\n")).unwrap();
    assert_eq!(names.get(55432), ["a|x"]);
    assert!(names.get(1).is_empty());
    assert_eq!(names.iter().count(), 2);
    assert_eq!(
        names.collisions().collect::<Vec<_>>(),
        [(175781, vec!["a|w4".into(), "a|w424".into()])]
    );
    assert_eq!(
        Options::new().hashed_names(Input::bytes(b"1 1:1\n")).unwrap_err().kind(),
        ErrorKind::BadOption
    );
}

#[test]
fn rows_of_any_length_are_sorted_stably() {
    let mut rng = fastrand::Rng::with_seed(1);
    let long_lengths = [600, 1025, 5000, 1 << 14, (1 << 14) + 1];
    for length in (1..300).step_by(7).chain([64, 128, 256]).chain(long_lengths) {
        for width in [40, 1 << 18, 1 << 24, 1 << 32, 1 << 50] {
            let mut pairs: Vec<_> =
                (0..length).map(|position| (rng.u64(..width), position as f32)).collect();
            // The maximum index in the last position may get the same sort key as the kernel's
            // padding.
            pairs[length - 1].0 = width - 1;
            let text: String =
                pairs.iter().map(|(index, value)| format!(" {index}:{value}")).collect();
            pairs.sort_by_key(|pair| pair.0);
            for kernel in featline::kernel::Kernel::available() {
                let settings = format!("duplicates=keep kernel={}", kernel.backend());
                let data = load_text(&settings, &format!("1{text}")).unwrap();
                assert!(
                    data.matrix.row(0).eq(pairs.clone()),
                    "{settings}: length {length}, width {width}"
                );
            }
        }
    }
}
