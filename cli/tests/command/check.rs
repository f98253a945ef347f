//! `featline check`.
//!
//! A new kind of warning needs an entry in [`WARNINGS`]. To test how a diagnostic is rendered, add
//! a `console` block to `snapshots.md`.

use featline::{ErrorKind, Options, Severity};
use serde_json::json;

use crate::directory::{
    TestDirectory, assert_json_contains, get_repository_root, parse_json_lines,
};
use crate::transcript;

/// `(code, input)` for each kind of warning. The input must produce no other finding.
const WARNINGS: &[(&str, &str)] = &[
    ("no-final-newline", "1 1:2"),
    ("lost-precision", "1 1:16777217\n"),
    ("odd-value", "1 1:inf\n"),
    ("empty-file", ""),
    ("large-index", "1 18000000000000000000:1\n"),
    ("repeated-qid", "1 qid:2\n1 qid:1\n1 qid:2\n"),
    ("scaled-namespace", "1 |height:1.5 weight:70\n"),
    ("word-as-value", "1 |a age:NA\n1 |a age:31\n"),
    ("time-as-value", "1 |a t=12:30\n"),
    ("save-command", "1 'save_x |a x\n"),
    ("reopened-namespace", "1 | user a | item a\n"),
    ("empty-value", "1 |a age: height\n"),
    ("swallowed-text", "1 |a x:y:b z\n"),
    ("number-as-name", "1 |e 0.3 -0.2\n"),
    ("doubtful-label", "1,,2,3 |a x\n4,5,6 |a y\n"),
    ("spaces-line", "1 |a x\n \n1 |a y\n"),
    ("foreign-text", "1 |a x\r1 |a y\n"),
];

#[test]
fn rendered_diagnostics_match_the_snapshots() {
    let mismatches =
        transcript::find_mismatches(&get_repository_root().join("cli/tests/command/snapshots.md"));
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn json_output_has_one_object_per_finding() {
    let result = TestDirectory::new().run("featline check --json samples/faulty.svm");
    let findings = parse_json_lines(&result.stdout);
    assert_eq!((result.status, findings.len()), (1, 3));
    assert_json_contains(
        &findings[0],
        json!({"path": "samples/faulty.svm", "line": 2, "column": 3, "severity": "error",
               "code": "decimal-comma", "message": "the number has a comma in it: `1:0,25`",
               "access_path": "[1].features[0].value"}),
    );
    assert_json_contains(
        &findings[1],
        json!({"line": 3, "severity": "warning", "code": "odd-value"}),
    );
    assert_json_contains(&findings[2], json!({"line": 4, "column": 7, "code": "repeated-index"}));
}

#[test]
fn warning_exits_0_unless_denied_and_is_suppressed_by_allow() {
    let directory = TestDirectory::new();
    for kind in ErrorKind::ALL.iter().filter(|kind| kind.severity() == Severity::Warning) {
        let code = kind.code();
        let case = WARNINGS.iter().find(|case| case.0 == code);
        directory.write_file(
            "data",
            case.unwrap_or_else(|| panic!("WARNINGS has no entry for {code}")).1,
        );
        let result = directory.run("featline check --json data");
        let codes: Vec<_> = parse_json_lines(&result.stdout)
            .iter()
            .map(|finding| finding["code"].clone())
            .collect();
        assert_eq!((result.status, codes), (0, vec![json!(code)]));
        assert!(
            directory.check_output("featline check data").contains(&format!("warning[{code}]: "))
        );
        assert_eq!(directory.run("featline check --deny-warnings data").status, 1, "{code}");
        let allowed = format!("featline check --json --deny-warnings --allow {code} data");
        assert_eq!(directory.check_output(&allowed), "");
    }
}

#[test]
fn valid_samples_have_no_findings() {
    let directory = TestDirectory::new();
    for sample in ["flowers.svm", "search.svm", "clicks.vw", "news.vw", "ads.ffm", "shop.slots"] {
        assert_eq!(directory.check_output(&format!("featline check --json samples/{sample}")), "");
    }
}

#[test]
fn max_findings_limits_rendered_findings_but_not_counts() {
    let directory = TestDirectory::new();
    directory.write_file("data", "1 |a t=2020-01-02T12:30:00 y\n".repeat(20_000));
    let rendered = directory.run("featline check --threads 2 data").stdout;
    assert_eq!(rendered.matches(" --> data:").count(), 10);
    assert!(rendered.contains("20000 error[ambiguous-value] (10 shown)\n"), "{rendered}");

    let findings =
        parse_json_lines(&directory.run("featline check --json --threads 2 data").stdout);
    assert!(findings.iter().map(|finding| finding["line"].as_u64().unwrap()).eq(1..=20_000));
}

#[test]
fn truncated_gzip_file_does_not_hide_findings_in_other_files() {
    let directory = TestDirectory::new();
    for truncated_name in ["a", "b", "c"] {
        for name in ["a", "b", "c"] {
            directory.write_file(format!("parts/{name}"), "1 1:2\n0 1:x\n");
        }
        directory.check_output(&format!(
            "gzip < samples/flowers.svm | head -c 20 > parts/{truncated_name}"
        ));
        let result = directory.run("featline check --json parts");
        let findings = parse_json_lines(&result.stdout);
        assert_eq!((result.status, findings.len()), (1, 3), "{result:?}");
        for (finding, name) in findings.iter().zip(["a", "b", "c"]) {
            let code = if name == truncated_name { "read" } else { "bad-value" };
            assert_json_contains(finding, json!({"path": format!("parts/{name}"), "code": code}));
        }
    }
}

#[test]
fn check_succeeds_if_and_only_if_load_succeeds() {
    let texts = [
        "",
        "1 1:2\n",
        "1 0:5 1:6\n",
        "1 3:1 1:1\n",
        "1 1:2 1:4\n",
        "1 9:1\n",
        "1 1:1e39\n",
        "1 1:3e38 1:3e38\n",
        "1 1:nan\n",
        "3 3 2\n0,1 0:1\n",
        "1 3 2\n0,1 7:1\n",
        "1 0:1:2 1:1:3\n",
        "1 |a x x\n",
        "1 |a x:3e38 x:3e38\n",
        "1 |a x:1e30 |b y:1e30\n",
        "shared |u a\n",
        "shared |u a\n0:1:0.5 |a x\n0:1:0.5 |a y\n",
        "click:1 dense:0.5 7:18446744073709551615\n",
    ];
    let settings = [
        ("threads", "1"),
        ("index_base", "1"),
        ("n_features", "4"),
        ("duplicates", "sum"),
        ("duplicates", "error"),
        ("non_finite", "error"),
        ("overflow", "clamp"),
        ("interactions", "ab"),
        ("max_line_bytes", "8"),
    ];
    let directory = TestDirectory::new();
    for text in texts {
        directory.write_file("data", text);
        for (name, value) in settings {
            let load =
                Options::new().set(name, value).unwrap().load(directory.resolve_path("data"));
            let result = directory.run(&format!("featline check --{name} {value} data"));
            assert_eq!(
                result.status == 0,
                load.is_ok(),
                "{text:?} with {name} {value}: {result:?}"
            );
        }
    }
}
