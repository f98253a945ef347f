//! Detection of the format and the label type from the first lines.
//!
//! A case has settings and an input in the notation of [`crate::table`], and expects `FORMAT
//! LABEL_TYPE`. Add one unambiguous example of a new format or label type to [`EXAMPLES`].

use featline::Input;

use crate::table::{Case, expand_input, parse_options};

#[track_caller]
fn check_detection(cases: &[Case]) {
    let mismatches = cases.iter().filter_map(|&(settings, input, expected)| {
        let detected =
            parse_options(settings).detect(Input::bytes(expand_input(input).as_bytes())).unwrap();
        let detected = format!("{} {}", detected.format, detected.label);
        (detected != expected).then_some((input, detected))
    });
    assert_eq!(mismatches.collect::<Vec<_>>(), []);
}

const EXAMPLES: &[(&str, &str)] = &[
    ("1 1:2 3:4\n", "svmlight simple"),
    ("1 qid:1 1:2 # a|b\n", "svmlight simple"),
    ("1,2,3 1:2\n4 1:1\n", "svmlight multilabel"),
    ("1 0:1:2 1:3:4\n", "libffm simple"),
    ("click:1 dense:0.5 7:9921\n", "slots simple"),
    ("user:17 item:4\n", "slots none"),
    ("1 |a x\n", "vw simple"),
    ("1 0.5 'tag |a x\n", "vw simple"),
    ("1,2,3 |a x\n4 |a y\n", "vw multilabel"),
    ("1:0.5 2:1 |a x\n", "vw cs"),
    ("1:0.5 |a x\n2:1 |a y\n\n", "vw cs_ldf"),
    ("shared |u a\n1:0.5 |a x\n2:1 |a y\n\n", "vw cs_ldf"),
    ("1:2:0.5 |a x\n2:1:0.5 |a y\n", "vw cb"),
    ("|a x\n0:1:0.5 |a y\n\n", "vw cb_adf"),
    ("shared |u a\n|a x\n0:1:0.5 |a y\n\n", "vw cb_adf"),
    ("2 1:1:0.5 |a x\n", "vw cb_eval"),
    ("ccb shared |u\nccb action |a\nccb slot |s\n\n", "vw ccb"),
    ("slates shared |u\nslates action 0 |a\nslates slot |s\n\n", "vw slates"),
    ("ca 1:2:3 |a x\n", "vw continuous"),
];

#[test]
fn each_format_and_label_type_is_detected_from_one_example() {
    check_detection(
        &EXAMPLES.iter().map(|&(input, expected)| ("", input, expected)).collect::<Vec<_>>(),
    );
}

#[test]
fn single_outlier_line_does_not_change_detection() {
    let outliers = [
        "Sales by region",
        "1,2,3",
        "\0\0",
        "1 1:2",
        "1 0:1:2",
        "1 |a x",
        "1:2:0.5 |a x",
        "1:2 |a x",
        "ccb slot |",
    ];
    let mut mismatches = Vec::new();
    for (input, expected) in EXAMPLES {
        // Every `cb_eval` file is valid as `cb`, so one line that is only valid as `cb` correctly
        // changes the result.
        let is_outlier = |line: &&str| {
            *expected != "vw cb_eval" || !line.contains(":1:") && !line.contains(":2:")
        };
        for outlier in outliers.into_iter().filter(is_outlier) {
            for preceding_count in [0, 10] {
                let text = format!(
                    "{}{outlier}\n{}",
                    input.repeat(preceding_count),
                    input.repeat(20 - preceding_count)
                );
                let detected = parse_options("").detect(Input::bytes(text.as_bytes())).unwrap();
                let detected = format!("{} {}", detected.format, detected.label);
                mismatches.extend(
                    (detected != *expected)
                        .then(|| format!("{outlier:?} in {input:?}: {detected}")),
                );
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn options_and_ambiguous_inputs_determine_detection() {
    check_detection(&[
        ("", "", "svmlight simple"),
        ("", "# only a comment", "svmlight simple"),
        ("", "7 / 8", "svmlight simple"),
        ("", "2 3 2", "svmlight multilabel"),
        ("bare_indices", "2 3 2", "svmlight simple"),
        ("", "1,2 1:1", "svmlight simple"),
        ("", "1,2 |a x", "vw simple"),
        ("", "|a x", "vw simple"),
        ("", "|a x / |a y / 1:2:0.5 |a z / 2:1:0.5 |a z", "vw cb"),
        ("", "2 1:1:0.5 |a x / 2 1:1:0.5 |a x / 2:1:0.5 1 |a x", "vw cb"),
        // Events whose separating blank lines are missing. A load then fails.
        ("", "shared |u / 0:1:0.5 |a x / shared |u / 0:1:0.5 |a y", "vw cb_adf"),
        ("", "1 #7|a x", "vw simple"),
        ("", "cat |a x", "vw simple"),
        ("named_labels=cat", "cat |a x", "vw multiclass"),
        ("label=cb", "", "vw cb"),
        ("interactions=ab", "", "vw simple"),
        ("format=vw", "1 1:2", "vw simple"),
        ("format=slots", "18000000000000000000:7", "hash-slots none"),
        ("", "1:2:0.5 |a x\n2:1:0.5 |a y\n\n", "vw cb"),
        ("", "1:2:0.5 |a x\n\n2:1:0.5 |a y\n\n", "vw cb"),
    ]);
}

#[test]
fn detection_skips_empty_files_and_runs_once() {
    let concatenate_files =
        |texts: [&'static str; 3]| Input::all(texts.map(|text| Input::bytes(text.as_bytes())));
    let detected = parse_options("").detect(concatenate_files(["", "\n", "1:2:0.5 |a x"])).unwrap();
    assert_eq!((&*detected.label, detected.width, detected.files.len()), ("cb", Some(1 << 18), 3));
    let error = featline::load(concatenate_files(["1 1:1\n", "1 1:1\n", "1 |a x\n"])).unwrap_err();
    assert_eq!(error.kind(), featline::ErrorKind::LooksLikeVw);
}
