//! `featline stats`.
//!
//! A JSON case is `(flags, input, expected key-value pairs)`. Other keys are not compared.

use serde_json::json;

use crate::directory::{TestDirectory, assert_json_contains, parse_json_lines};

#[test]
fn table_shows_totals_labels_and_namespaces() {
    let expected = "\
format                vw
label                 simple
files                 1
rows                  5
unlabelled            1
weighted example sum  6
label sum             0
weighted label sum    -1
min label             -1
max label             1
binary                yes
entries               23
total features        28
min index             5464
max index             236277
min row length        4
mean row length       4.6
max row length        6
value sum             191.4

labels
  -1                  2 ██████████████████████████████
  1                   2 ██████████████████████████████

entries by namespace
  |user               12 ██████████████████████████████
  |page               11 ████████████████████████████
";
    assert_eq!(TestDirectory::new().check_output("featline stats samples/clicks.vw"), expected);
}

#[test]
fn json_statistics_describe_unmerged_rows() {
    let cases = [
        (
            "",
            "1 3:0.5 3:2\n-3 0:0 7:1\n",
            json!({"format": "svmlight", "rows": 2, "entries": 4, "min_index": 0, "max_index": 7,
                   "label_sum": -2.0, "value_sum": 3.5, "skipped": 0, "rows_with_repeats": 1}),
        ),
        (
            "",
            "1 |a x x y:0\n|a x:0.5\n",
            json!({"format": "vw", "rows": 2, "entries": 3, "min_index": 55432, "max_index": 55432,
                   "label_sum": 1.0, "value_sum": 2.5, "unlabelled": 1, "namespaces": {"a": 3}}),
        ),
        ("", "1 0:4:0.5 1:9:1\n", json!({"format": "libffm", "entries": 2, "max_index": 9})),
        ("", "1,2,4 1:1\n", json!({"label": "multilabel", "label_sum": 7.0})),
        ("", "1 qid:4 1:1\n0 qid:4 1:1\n1 qid:9 1:1\n", json!({"rows": 3, "queries": 2})),
        ("", "shared |u a\n0:1:0.5 |a x\n|a y\n", json!({"label": "cb_adf", "events": 1})),
        ("", "1 1:nan 2:inf\n", json!({"value_sum": "NaN", "nan_values": 1, "infinite_values": 1})),
        ("", "1 18000000000000000000:1\n", json!({"max_index": 18_000_000_000_000_000_000u64})),
        ("", "", json!({"rows": 0, "entries": 0, "min_index": null, "value_sum": 0.0})),
        ("", "1 1:16777217\n", json!({"value_sum": 16_777_217.0})),
        ("--dtype f32", "1 1:16777217\n", json!({"value_sum": 16_777_216.0})),
        ("--index-base 1", "1 1:1 5:1\n", json!({"min_index": 0, "max_index": 4})),
        ("--format multislot", "1 0 2 17 4\n", json!({"format": "multislot", "entries": 2})),
        ("-b 32 --hash all", "| 7\n", json!({"max_index": 602_572_328})),
    ];
    let directory = TestDirectory::new();
    for (flags, text, expected) in cases {
        let actual = directory
            .write_file("data", text)
            .check_json_output(&format!("featline stats --json {flags} data"));
        assert_eq!(actual.len(), 1);
        assert_json_contains(&actual[0], expected);
    }
}

#[test]
fn directory_is_read_in_natural_order_without_auxiliary_files() {
    let directory = TestDirectory::new();
    for name in ["day_10", "day_9", "_SUCCESS", ".day_9.crc", "day_9.position"] {
        directory.write_file(format!("parts/{name}"), "1 1:1\n");
    }
    let actual = directory.check_json_output("featline stats --json parts");
    assert_json_contains(&actual[0], json!({"files": ["parts/day_9", "parts/day_10"], "rows": 2}));
}

#[test]
fn skipped_and_repaired_rows_are_counted() {
    let directory = TestDirectory::new();
    directory.write_file("data", "1 1:2\n0 1:7b\n1 2:3\n");
    for (mode, expected) in [
        ("skip", json!({"rows": 2, "skipped": 1, "repaired": 0})),
        ("repair", json!({"rows": 3, "skipped": 0, "repaired": 1})),
    ] {
        let result = directory.run(&format!("featline stats --json --on-error {mode} data"));
        assert_eq!(result.status, 0);
        assert_json_contains(&parse_json_lines(&result.stdout)[0], expected);
    }
}

#[test]
fn control_characters_in_names_are_escaped() {
    let directory = TestDirectory::new();
    let table = directory.write_file("data", "1 |\x1b[2Ja x\n").check_output("featline stats data");
    assert!(table.contains(r"|\u{1b}[2Ja") && !table.contains('\x1b'), "{table}");
}
