//! `Options::stats`.
//!
//! Pass settings and an input in the notation of [`crate::table`] to [`compute_stats`], and assert
//! on the fields of the result.

use featline::{Input, Stats};

use crate::table::{expand_input, parse_options};

/// Returns the statistics, after asserting that they do not depend on `block_bytes`.
fn compute_stats(settings: &str, input: &str) -> Stats {
    let [single_block, multiple_blocks] = [1 << 16, 1].map(|block_bytes| {
        parse_options(settings)
            .block_bytes(block_bytes)
            .stats(Input::bytes(expand_input(input).as_bytes()))
            .unwrap()
    });
    assert_eq!(format!("{single_block:?}"), format!("{multiple_blocks:?}"));
    single_block
}

/// VW reports 5 examples, weight 5 and 10 features for this input, because it counts the line that
/// contains only a space as an example.
#[test]
fn vw_totals_exclude_blank_lines_and_zero_values() {
    let stats = compute_stats("", "1 2 | a b\n\n-3 | a:0 b\n| c\n \n5 0 | a\n");
    assert_eq!((stats.rows, stats.examples, stats.unlabelled), (4, 4, 1));
    assert_eq!(
        (stats.weighted_example_sum, stats.weighted_label_sum, stats.label_sum),
        (4.0, -1.0, 3.0)
    );
    assert_eq!((stats.entries, stats.total_features), (5, Some(9)));
    assert_eq!((stats.label_range, stats.row_length_range), (Some((-3.0, 5.0)), Some((1, 2))));
    assert_eq!((stats.unsorted_rows, stats.rows_with_repeats), (None, None));
}

#[test]
fn events_and_namespace_entries_are_counted() {
    let stats = compute_stats("", "shared |user a b\n|item x\n0:1:0.5 |item y | z\n\n|item x\n");
    assert_eq!((stats.rows, stats.examples, stats.unlabelled, stats.label_range), (4, 2, 1, None));
    assert_eq!(stats.namespaces, [(b"user".into(), 2), (b"item".into(), 3), (b"".into(), 1)]);
}

#[test]
fn svmlight_statistics_describe_unsorted_unmerged_rows() {
    let stats = compute_stats("on_error=skip", "2 qid:1 3:1 1:2 / 0 qid:1 4:0 4:0.5 / x / 2 qid:2");
    assert_eq!((stats.rows, stats.queries, stats.entries, stats.tally.skipped_rows), (3, 2, 4, 1));
    assert_eq!(
        (stats.index_range, stats.row_length_range, stats.value_sum),
        (Some((1, 4)), Some((0, 2)), 3.5)
    );
    assert_eq!(
        (stats.unsorted_rows, stats.rows_with_repeats, stats.total_features),
        (Some(1), Some(1), None)
    );
    assert_eq!(stats.classes, Some(vec![(0.0, 1), (2.0, 2)]));

    let non_finite = compute_stats("", "1 1:1 / 1 1:nan 2:inf / 1 1:-inf");
    assert_eq!((non_finite.nan_values, non_finite.infinite_values), (1, 2));
    let empty = compute_stats("", "");
    assert_eq!(
        (empty.rows, empty.index_range, empty.label_range, empty.is_binary()),
        (0, None, None, false)
    );
}

#[test]
fn label_classes_and_binary_labels_are_identified() {
    let cases = [
        ("0 / 1", true),
        ("-1 / 1 / 1", true),
        ("-1 / 0 / 1", false),
        ("0.5 / 1", false),
        ("0,1,1 1:1", false),
    ];
    for (input, is_binary) in cases {
        assert_eq!(compute_stats("", input).is_binary(), is_binary, "{input}");
    }
    assert_eq!(compute_stats("", "0.5 / 1").classes, None);
    assert_eq!(
        compute_stats("", "1,2,3 1:1 / 3 1:1").classes,
        Some(vec![(1.0, 1), (2.0, 1), (3.0, 2)])
    );
    assert_eq!(compute_stats("label=multiclass", "3 2 |a x").weighted_label_sum, 0.0);
}
