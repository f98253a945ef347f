//! The grammar of each Vowpal Wabbit label type.
//!
//! A case is `(label section, expected)`, and the runner appends ` | x` to the label section.
//! `expected` uses `View::Labels` and the notation of [`crate::table`].

use featline::{LineParser, Options};

use crate::table::{View::Labels, check_cases_with, parse_options};

/// Runs each case as one line of an event. `before` and `after` are the `(input, expected)` of the
/// event's other lines, including their ` / ` separators.
#[track_caller]
fn check_labels_in_event(
    settings: &str,
    [before, after]: [(&str, &str); 2],
    cases: &[(&str, &str)],
) {
    let cases = cases.iter().map(|(label, expected)| {
        let (row, warnings) = expected.split_at(expected.find(" ! ").unwrap_or(expected.len()));
        let expected = match expected.starts_with("error ") {
            true => expected.to_string(),
            false => [before.1, row, after.1, warnings].concat(),
        };
        (format!("{}{label} | x{}", before.0, after.0), expected)
    });
    let cases: Vec<_> = cases.collect();
    check_cases_with(
        Labels,
        settings,
        &cases.iter().map(|case| (&*case.0, &*case.1)).collect::<Vec<_>>(),
    );
}

#[track_caller]
fn check_labels(settings: &str, cases: &[(&str, &str)]) {
    check_labels_in_event(settings, Default::default(), cases);
}

#[test]
fn simple_labels_are_parsed_and_validated() {
    check_labels(
        "label=simple",
        &[
            ("", "_ 1 0"),
            ("-0.5", "-0.5 1 0"),
            ("1 2", "1 2 0"),
            ("1 0 3", "1 0 3"),
            ("1 2 3 4", "error extra-label-word 1:7"),
            ("1 -2", "error bad-weight 1:3"),
            ("nan", "error bad-label 1:1"),
            ("1x", "error bad-label 1:1"),
            ("1,5", "error multilabel 1:1 … decimal comma"),
            ("0:1.5:0.25", "error bad-label-shape 1:1 … looks like `cb` or `cb_adf`"),
            ("shared", "error bad-label 1:1 … looks like `cb_adf` or `cs_ldf`"),
        ],
    );
}

#[test]
fn multiclass_labels_are_parsed_and_validated() {
    check_labels(
        "label=multiclass",
        &[
            ("", "_ 1"),
            ("3", "3 1"),
            ("0 0.5", "0 0.5"),
            ("2.0", "error bad-class 1:1"),
            ("x", "error bad-class 1:1"),
            ("1 2 3", "error extra-label-word 1:5"),
            ("-1", "_ 1 ! doubtful-label"),
            ("-2", "error bad-class 1:1"),
            ("4294967298", "error bad-class 1:1"),
            ("1 -2", "error bad-weight 1:3"),
        ],
    );
}

#[test]
fn named_labels_map_to_class_numbers() {
    check_labels(
        "named_labels=a,b,c",
        &[("c 2", "3 2"), ("d", "error unknown-class 1:1"), ("1", "error unknown-class 1:1")],
    );
    check_labels("named_labels=a,b,a", &[("a", "error bad-option … `a`")]);
    check_labels("named_labels=a,b label=cb", &[("a", "error bad-option")]);
    check_labels(
        "named_labels=a,shared label=cs",
        &[
            ("a:1 shared:2", "[(1 1) (2 2)]"),
            ("shared", "[(2 _)]"),
            ("***shared***", "shared []"),
            ("b:1", "error unknown-class 1:1"),
        ],
    );
}

#[test]
fn multilabel_labels_are_parsed_and_validated() {
    check_labels(
        "label=multilabel",
        &[
            ("", "[]"),
            ("3,1,3", "[3 1 3]"),
            ("1,,0,", "[1 0] ! doubtful-label"),
            ("1.9", "error bad-class 1:1"),
            ("1:0.5", "error bad-class 1:1"),
            ("1 0", "error extra-label-word 1:3"),
        ],
    );
}

#[test]
fn cost_sensitive_labels_are_parsed_and_validated() {
    check_labels(
        "label=cs",
        &[
            ("", "[]"),
            ("1 2:1", "[(1 _) (2 1)]"),
            ("1:", "[(1 _)] ! doubtful-label"),
            ("1::2", "[(1 2)] ! doubtful-label"),
            (":2", "[(2 _)] ! doubtful-label"),
            ("a:1", "[(1009084850 1)] ! doubtful-label"),
            ("1:2:3", "error bad-label-shape 1:1 … `cb`"),
            ("1:2:3:4", "error bad-label-shape 1:1"),
            (":", "error bad-label-shape 1:1"),
            ("1:x", "error bad-label 1:3"),
            ("shared", "shared []"),
            ("***shared***", "shared []"),
            ("shared 1:2", "[(357971040 _) (1 2)] ! doubtful-label"),
            ("label:2", "[(0 2)] ! doubtful-label"),
            ("***label***:2", "[(0 2)] ! doubtful-label"),
            ("shared:1", "error bad-label-shape 1:1"),
            ("label", "error bad-label-shape 1:1"),
        ],
    );
}

#[test]
fn contextual_bandit_labels_are_parsed_and_validated() {
    check_labels(
        "label=cb",
        &[
            ("", "[]"),
            ("1:2:0.5", "[(1 2 0.5)]"),
            ("1 2:-1:1 3", "[(1 _ 0) (2 -1 1) (3 _ 0)]"),
            ("1:2", "[(1 2 0)] ! doubtful-label"),
            ("1::0.5", "[(1 0.5 0)] ! doubtful-label"),
            ("0:1:1.7", "error bad-probability 1:5"),
            ("0:1:-0.1", "error bad-probability 1:5"),
            (":", "error bad-label-shape 1:1"),
            ("1:2:0.5:4", "error bad-label-shape 1:1"),
        ],
    );
    check_labels("label=cb on_error=repair", &[("0:1:1.7", "[(0 1 1)] {repaired 1 at [1]}")]);
    check_labels_in_event(
        "label=cb_adf",
        [("", ""), (" / | y", " / []")],
        &[
            ("shared", "shared []"),
            ("shared graph 0,1,0.5 1,0,1", "shared [] [(0 1 0.5) (1 0 1)]"),
            ("shared:1", "error bad-label-shape 1:1"),
            ("graph 0,1,0.5", "error bad-label-shape 1:1"),
            ("shared graph 0,1", "error bad-label-shape 1:14"),
        ],
    );
    check_labels(
        "label=cb_eval",
        &[("2 1:1:0.5", "[(1 1 0.5)] 2"), ("2", "error bad-label-shape 1:1")],
    );
}

#[test]
fn ccb_labels_are_parsed_and_validated() {
    let actions = ("ccb action | a / ccb action | b / ", "action _ [] / action _ [] / ");
    check_labels_in_event(
        "label=ccb",
        [actions, ("", "")],
        &[
            ("ccb slot", "slot _ []"),
            ("ccb slot 1:2:0.25", "slot (2 [(1 0.25)]) []"),
            ("ccb slot 1:2:0.25,0:0.75 0,1", "slot (2 [(1 0.25) (0 0.75)]) [0 1]"),
            ("ccb slot 0,1 1:2:0.25", "slot (2 [(1 0.25)]) [0 1]"),
            ("ccb slot 1 0", "slot _ [1 0]"),
            ("ccb slot 1,,0", "slot _ [1 0] ! doubtful-label"),
            ("ccb slot 1:2:1.5", "error bad-probability 3:14"),
            ("ccb slot 1:2:0.25,0:0.5", "error bad-probability 3:10"),
            ("ccb slot 2:1:0.5", "error no-such-action 3"),
            ("cbb slot", "error bad-label-shape 3:1"),
            ("ccb", "error bad-label-shape 3:1"),
            ("ccb other", "error bad-label-shape 3:1"),
            ("ccb action 1", "error extra-label-word 3:12"),
            ("ccb shared 1", "error extra-label-word 3:12"),
            ("ccb slot 0 1 0", "error extra-label-word 3:14"),
            ("ccb slot 0:1:0.5 1:1:0.5", "error bad-label-shape 3:18"),
            ("ccb slot 0:1", "error bad-label-shape 3:10"),
            ("ccb slot 0:1:0.5,1:1:0.5", "error bad-label-shape 3:18"),
        ],
    );
}

#[test]
fn slates_labels_are_parsed_and_validated() {
    let action = ("slates action 0 | a / ", "action 0 0 [] / ");
    check_labels_in_event(
        "label=slates",
        [action, ("", "")],
        &[
            ("slates slot", "slot 0 0 []"),
            ("slates slot 0:0.25", "slot labeled 0 0 [(0 0.25)]"),
            ("slates slot 0:0.25,1:0.75", "slot labeled 0 0 [(0 0.25) (1 0.75)]"),
            ("slates slot 0:0.25,1:0.25", "error bad-probability 2:13"),
            ("slates slot 0:1.5", "error bad-probability 2:15"),
            ("slates slot 0", "error bad-label-shape 2:13"),
            ("slates action", "error bad-label-shape 2:1"),
            ("slates action 0x", "error bad-class 2:15"),
            ("slates slot 0:1 0:1", "error extra-label-word 2:17"),
            ("slate slot", "error bad-label-shape 2:1"),
        ],
    );
    let following_lines = (
        " / slates action 0 | a / slates slot 0:1 |",
        " / action 0 0 [] / slot labeled 0 0 [(0 1)]",
    );
    check_labels_in_event(
        "label=slates",
        [("", ""), following_lines],
        &[("slates shared", "shared 0 0 []"), ("slates shared 0.8", "shared labeled 0.8 0 []")],
    );
}

#[test]
fn continuous_labels_are_parsed_and_validated() {
    check_labels(
        "label=continuous",
        &[
            ("ca", "[] [] _"),
            ("ca 1", "[(1 _ 0)] [] _"),
            ("ca 1:2:3", "[(1 2 3)] [] _"),
            ("ca 1:2:3 ca 4:5:6", "[(1 2 3) (4 5 6)] [] _"),
            ("ca 1:2:3 pdf 0:1:0.5 1:3:0.25 chosen_action 2", "[(1 2 3)] [(0 1 0.5) (1 3 0.25)] 2"),
            ("ca 1:2:3 4:5:6", "error extra-label-word 1:10"),
            ("cb 1:2:3", "error bad-label-shape 1:1"),
            ("ca 1:2:-3", "error bad-probability 1:4"),
            ("ca 1:2:3:4", "error bad-label-shape 1:4"),
            ("ca 1:2:3:4:5", "error bad-label-shape 1:4"),
            ("ca pdf 0:1:0.5", "error bad-probability 1:1"),
            ("ca chosen_action", "error bad-label-shape 1:1"),
        ],
    );
}

#[test]
fn label_type_none_accepts_only_a_tag() {
    check_labels("label=none", &[("", "_"), ("'t", "_ 't"), ("1", "error extra-label-word 1:1")]);
}

#[test]
fn only_simple_and_multiclass_labels_have_weights() {
    let parse_weight = |options: Options, line: &str| {
        let mut parser = LineParser::<f32>::with_options(&options).unwrap();
        parser.parse(line.as_bytes()).unwrap().unwrap().weight()
    };
    for (label, expected) in [("simple", 2.0), ("multiclass", 2.0), ("cs", 1.0), ("cb", 1.0)] {
        assert_eq!(
            parse_weight(parse_options(&format!("format=vw label={label}")), "1 2 | x"),
            expected
        );
    }
}
