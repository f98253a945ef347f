//! `featline inspect`.
//!
//! A JSON case is `(flags, input, expected object)`. A row selection case is `(flags, expected
//! range of row indices)`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::directory::{TestDirectory, assert_json_contains, parse_json_lines};

#[test]
fn rows_are_printed_as_trees_separated_by_blank_lines() {
    let expected = r#"line: 1
label:
  shared: true
  costs: []
tag: ""
event: 0
namespaces:
  - name: ""
    features: []

line: 2
label:
  shared: false
  costs:
    - action: 0, cost: 1.5, prob: 0.25
tag: "a\u{1b}"
event: 0
namespaces:
  - name: "a"
    features:
      - name: "x", index: 55432, value: 1e-7
"#;
    let directory = TestDirectory::new();
    directory.write_file("data", "shared |\n0:1.5:0.25 'a\x1b |a x:1e-7\n");
    assert_eq!(directory.check_output("featline inspect data"), expected);
}

#[test]
fn json_keys_depend_on_the_input_format() {
    let cases = [
        (
            "",
            "# title\n2 qid:4 3:0.5 1:0 cost:2 #  doc \"7\"\n",
            json!({"line": 2, "label": 2.0, "weight": 2.0, "qid": 4, "comment": "doc \"7\"",
                   "features": [{"index": 3, "value": 0.5}, {"index": 1, "value": 0.0}]}),
        ),
        (
            "--label multilabel",
            "3,7\n",
            json!({"line": 1, "label": [3.0, 7.0], "weight": 1.0, "qid": null, "comment": null,
                   "features": []}),
        ),
        (
            "--label none",
            "1:-inf\n",
            json!({"line": 1, "label": null, "weight": 1.0, "qid": null, "comment": null,
                   "features": [{"index": 1, "value": "-inf"}]}),
        ),
        (
            "",
            "1 2:9:0.5\n",
            json!({"line": 1, "label": 1.0, "weight": 1.0, "qid": null, "comment": null,
                   "features": [{"field": 2, "index": 9, "value": 0.5}]}),
        ),
        (
            "",
            "\n1 2 t|a:2 x:3 x:0 | 7\n",
            json!({"line": 2, "label": {"value": 1.0, "weight": 2.0, "initial": 0.0}, "tag": "t",
            "event": 0, "namespaces": [
                {"name": "a", "features": [{"name": "x", "index": 55432, "value": 6.0},
                                           {"name": "x", "index": 55432, "value": 0.0}]},
                {"name": "", "features": [{"name": "7", "index": 7, "value": 1.0}]},
            ]}),
        ),
    ];
    let directory = TestDirectory::new();
    for (flags, text, expected) in cases {
        directory.write_file("data", text);
        assert_eq!(
            directory.check_json_output(&format!("featline inspect --json {flags} data")),
            [expected]
        );
    }
}

#[test]
fn rows_option_follows_python_slice_semantics() {
    let directory = TestDirectory::new();
    directory.write_file("data", (0..8).map(|row| format!("{row} 1:1\n")).collect::<String>());
    for (flags, expected) in [
        ("", 0..5),
        ("--all", 0..8),
        ("--rows :", 0..8),
        ("--rows 2:4", 2..4),
        ("--rows 6:", 6..8),
        ("--rows 6:99", 6..8),
        ("--rows 3", 3..4),
        ("--rows -1", 7..8),
        ("--rows -2", 6..7),
        ("--rows -3:", 5..8),
        ("--rows -99:2", 0..2),
        ("--rows -5:-2", 3..6),
        ("--rows -5:6", 3..6),
        ("--rows 1:-2", 1..6),
        ("--rows :-7", 0..1),
        ("--rows :-99", 0..0),
        ("--rows -2:-5", 0..0),
        ("--rows 4:2", 0..0),
    ] {
        let rows =
            directory.check_json_output(&format!("cat data | featline inspect --json {flags} -"));
        let labels: Vec<_> = rows.iter().map(|row| row["label"].as_f64().unwrap() as u32).collect();
        assert_eq!(labels, expected.collect::<Vec<_>>(), "{flags}");
    }
}

#[test]
fn rows_include_their_path_if_there_are_several_files() {
    let directory = TestDirectory::new();
    directory.write_file("parts/a", "1 1:1\n").write_file("parts/b", "2 1:1\n");
    let rows = directory.check_json_output("featline inspect --json parts");
    assert_json_contains(&rows[1], json!({"path": "parts/b", "line": 1, "label": 2.0}));
    assert!(
        directory.check_output("featline inspect parts").contains("\n\npath: parts/b\nline: 1\n")
    );
}

#[test]
fn rows_before_an_error_are_printed() {
    let directory = TestDirectory::new();
    let result = directory.run("featline inspect --json samples/faulty.svm");
    assert_eq!((result.status, parse_json_lines(&result.stdout).len()), (1, 1));
    assert_eq!(
        directory.check_json_output("featline inspect --json --rows 0 samples/faulty.svm").len(),
        1
    );
}

#[test]
fn stream_row_is_printed_before_the_next_line_is_written() {
    let directory = TestDirectory::new();
    let mut shell =
        directory.make_command("featline inspect --all --json --format vw --label simple -");
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for tag in ["first", "second"] {
        input.write_all(format!("1 '{tag} |a x\n").as_bytes()).unwrap();
        assert_json_contains(
            &parse_json_lines(&lines.next().unwrap().unwrap())[0],
            json!({"tag": tag}),
        );
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
