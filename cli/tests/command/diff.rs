//! `featline diff`.
//!
//! To add a comparison, append a [`Case`] to a call of [`assert_differences`].

use serde_json::json;

use crate::directory::{TestDirectory, parse_json_lines};

/// `(flags, left text, right text, expected output lines)`. A final newline is appended to each
/// text. The expected lines omit the location suffix, such as `(line 1, line 2)`.
type Case = (&'static str, &'static str, &'static str, &'static [&'static str]);

/// Runs each case, and checks that swapping the inputs yields the same number of differences.
fn assert_differences(cases: &[Case]) {
    let directory = TestDirectory::new();
    for &(flags, left, right, expected) in cases {
        directory.write_file("a", format!("{left}\n")).write_file("b", format!("{right}\n"));
        let result = directory.run(&format!("featline diff {flags} a b"));
        let actual: Vec<_> =
            result.stdout.lines().filter_map(|line| line.split("  (").next()).collect();
        assert_eq!((&actual[..], &*result.stderr), (expected, ""), "{left:?} and {right:?}");
        assert_eq!(result.status, i32::from(!expected.is_empty()));

        let swapped = directory.run(&format!("featline diff {flags} b a"));
        assert_eq!(swapped.stdout.lines().count(), expected.len(), "{right:?} and {left:?}");
    }
}

#[test]
fn number_formatting_and_feature_order_are_ignored() {
    assert_differences(&[
        ("", "1 1:0.5 2:3", "# title\n\n+1.0\t2:3e0  1:.50", &[]),
        ("", "1 1:nan 2:inf", "1 2:inf 1:NaN", &[]),
        ("", "1 |a x y |b z", "1 1 |b z:1 |a y |a x w:0", &[]),
        ("", "1 |a:2 x:3", "1 |a x:6", &[]),
        ("", "1 |a x:1 x:2", "1 |a x:2 x:1", &[]),
        ("", "1 0:1:2 1:1:3", "1 1:1:3 0:1:2", &[]),
        ("", "click:1 a:7 b:8", "b:8 a:7 click:1", &[]),
    ]);
}

#[test]
fn difference_is_reported_with_its_access_path() {
    assert_differences(&[
        ("", "1 1:1\n1 1:1 4:2", "1 1:1\n1 4:3 1:1", &["[1].features[1].value: 2 != 3"]),
        ("", "1 1:1", "2 1:1", &["[0].label: 1 != 2"]),
        ("", "1 1:16777217", "1 1:16777216", &["[0].features[0].value: 16777217 != 16777216"]),
        ("", "1 2 |a x", "1 3 |a x", &["[0].weight: 2 != 3"]),
        ("", "1 'u |a x", "1 'v |a x", &[r#"[0].tag: "u" != "v""#]),
        (
            "",
            "1 qid:9007199254740993 1:1",
            "1 qid:9007199254740992 1:1",
            &["[0].qid: 9007199254740993 != 9007199254740992"],
        ),
        (
            "",
            "1 |user a |page b |user c:2",
            "1 |user a c:3 |page b",
            &[r#"[0].namespaces["user"].features[1].value: 2 != 3"#],
        ),
    ]);
}

#[test]
fn item_absent_from_one_input_is_reported_as_missing() {
    assert_differences(&[
        ("", "1 1:1\n1 1:1", "1 1:1", &["[1]: a row != missing"]),
        ("", "1 1:1", "1 1:1 5:0", &["[0].features[1]: missing != 5:0"]),
        ("", "1 1:1 # note", "1 1:1", &[r#"[0].comment: "note" != missing"#]),
        ("", "1 |a x", "|a x", &["[0].label: 1 != missing"]),
        ("", "1 7:3:1", "1 3:1", &["[0].features[0].field: 7 != missing"]),
        (
            "",
            "1 7:3:1",
            "1 8:3:1",
            &["[0].features[0]: 7:3:1 != missing", "[0].features[0]: missing != 8:3:1"],
        ),
        (
            "",
            "click:1 a:7",
            "click:1 b:7",
            &["[0].features[0]: a:7:1 != missing", "[0].features[0]: missing != b:7:1"],
        ),
        // These two names have a hash collision.
        (
            "",
            "1 |a w4",
            "1 |a w424",
            &[
                r#"[0].namespaces["a"].features[0]: w4:1 != missing"#,
                r#"[0].namespaces["a"].features[0]: missing != w424:1"#,
            ],
        ),
    ]);
}

#[test]
fn tolerance_is_absolute_up_to_1_and_relative_above() {
    assert_differences(&[
        ("--tolerance 0.01", "1 1:0.001 2:1000", "1.005 1:0.009 2:1009", &[]),
        ("--tolerance 0.01", "1 1:1000", "1 1:1011", &["[0].features[0].value: 1000 != 1011"]),
        ("--tolerance 0.01", "1 1:inf", "1 1:1e300", &["[0].features[0].value: inf != 1e300"]),
        ("--tolerance 0.5", "1 qid:100 1:1", "1 qid:101 1:1", &["[0].qid: 100 != 101"]),
        ("--dtype f32", "1 1:16777217", "1 1:16777216", &[]),
    ]);
}

#[test]
fn structured_labels_are_compared_by_field() {
    assert_differences(&[
        ("", "1 1 0.5 |a x", "1 |a x", &["[0].label.initial: 0.5 != missing"]),
        ("--label weighted", "1:2 1:1", "1:3 1:1", &["[0].weight: 2 != 3"]),
        ("--label word", "cat 1:1", "dog 1:1", &[r#"[0].label.word: "cat" != "dog""#]),
        ("--label multiclass", "2 |a x", "3 |a x", &["[0].label: 2 != 3"]),
        ("--label multilabel", "1,2 1:1", "1 1:1", &["[0].label.classes[1]: 2 != missing"]),
        ("--label cs", "1:2 2:3 |a", "1:2 2 |a", &["[0].label.costs[1].cost: 3 != missing"]),
        ("--label cb", "1:2:0.5 |a", "1:2:1 |a", &["[0].label.costs[0].prob: 0.5 != 1"]),
        ("--label cb_eval", "1 1:2:1 |a", "2 1:2:1 |a", &["[0].label.action: 1 != 2"]),
        ("", "ca 1:2:3 |a", "ca 1:2:4 |a", &["[0].label.costs[0].pdf_value: 3 != 4"]),
        (
            "",
            "ccb shared |s\nccb action |a\nccb slot 0:1:1 |t",
            "ccb shared |s\nccb action |a\nccb slot 0:2:1 |t",
            &["[2].label.outcome.cost: 1 != 2"],
        ),
        (
            "",
            "slates shared 1 |s\nslates action 0 |a\nslates slot 0:1 |t",
            "slates shared 2 |s\nslates action 0 |a\nslates slot 0:1 |t",
            &["[0].label.cost: 1 != 2"],
        ),
    ]);
}

#[test]
fn event_boundaries_are_compared_but_their_whitespace_is_not() {
    assert_differences(&[
        ("--label cb_adf", "|a x\n\n|a y", "\n|a x\n\n \n\n|a y\n", &[]),
        ("--label cb_adf", "|a x\n\n|a y", "|a x\n|a y", &["[1].starts_event: true != false"]),
        ("", "1 |a x\n\n1 |a y", "1 |a x\n1 |a y", &[]),
    ]);
}

#[test]
fn features_of_different_formats_are_compared_by_column() {
    assert_differences(&[
        ("", "1 |a x x y:0", "1 55432:2", &[]),
        ("", "1 |a x", "1 55432:2", &[r#"[0].namespaces["a"].features[0].value: 1 != 2"#]),
    ]);
}

#[test]
fn converted_file_has_no_differences_from_its_input() {
    let directory = TestDirectory::new();
    // These scaled values differ between f32 arithmetic and f64 arithmetic rounded to f32.
    directory.write_file("samples/scaled.vw", "0.1 0.3 |a:0.1 x:0.3 y:0.7 z:0.9 x:1.1\n");
    for (sample, suffixes) in [
        ("flowers.svm", &["svm.gz", "svm.zst", "svm.bz2", "svm.xz", "parquet", "arrow"][..]),
        ("search.svm", &["svm", "parquet"]),
        ("clicks.vw", &["vw.gz", "cache", "parquet"]),
        ("scaled.vw", &["vw", "cache"]),
        ("news.vw", &["vw", "cache", "parquet"]),
        ("ads.ffm", &["ffm", "parquet"]),
        ("shop.slots", &["slots", "ffm", "parquet"]),
    ] {
        for suffix in suffixes {
            let (original, converted) =
                (format!("samples/{sample}"), format!("out/{sample}.{suffix}"));
            directory.check_output(&format!("featline convert {original} -o {converted}"));
            directory.check_output(&format!(
                "featline diff {original} {converted} && featline diff {converted} - < {original}"
            ));
        }
    }
}

#[test]
fn hashes_are_compared_at_the_smaller_bit_width() {
    let directory = TestDirectory::new();
    directory.write_file("a", "1 |a x y :3 :4\n").write_file("b", "1 |a x z :3 :4\n");
    for (bits, output) in [(12, "12.cache"), (24, "24.cache"), (24, "24.parquet")] {
        directory.check_output(&format!("featline convert -b {bits} a -o {output}"));
        directory.check_output(&format!("featline diff a {output}"));
        assert_eq!(directory.run(&format!("featline diff {output} b")).stdout.lines().count(), 2);
    }
}

#[test]
fn difference_includes_its_location_in_both_inputs() {
    let directory = TestDirectory::new();
    directory.write_file("a/part", "1 1:1\n").write_file("b", "# title\n2 1:1\n");
    let get_stdout = |line| directory.run(line).stdout;
    assert_eq!(get_stdout("featline diff a/part b"), "[0].label: 1 != 2  (line 1, line 2)\n");
    assert_eq!(get_stdout("featline diff a b"), "[0].label: 1 != 2  (a/part:1, b:2)\n");
    let expected = json!({"access_path": "[0].label", "a": "1", "b": "2",
                          "a_path": "a/part", "b_path": "b", "a_line": 1, "b_line": 2});
    assert_eq!(parse_json_lines(&get_stdout("featline diff --json a b")), [expected]);
}

#[test]
fn differences_beyond_max_differences_are_counted() {
    let directory = TestDirectory::new();
    directory.write_file("a", "1 1:1\n".repeat(150)).write_file("b", "2 1:1\n".repeat(150));
    for (flags, shown_count) in [("", 100), ("--max-differences 0", 0)] {
        let result = directory.run(&format!("featline diff {flags} a b"));
        assert_eq!((result.status, result.stdout.lines().count()), (1, shown_count));
        assert_eq!(result.stderr, format!("150 differences ({shown_count} shown)\n"));
    }
}
