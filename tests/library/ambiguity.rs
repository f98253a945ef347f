//! Input with two plausible interpretations is an error, and `allow` or another option selects one.
//!
//! Cases use the notation of [`crate::table`]. For a new ambiguity, add the rejected input, the
//! same input with the option that resolves it, and a similar input that must stay valid.

use featline::{ErrorKind, Input};

use crate::table::View::{Features, Labels, Matrix};
use crate::table::{check_cases, load_text, parse_options};

#[test]
fn nul_byte_is_rejected_in_every_text_format() {
    let zero_filled = format!("1 |a x{}y\n", "\0".repeat(16 << 10));
    let long_line = format!("1 |a {}\0y\n", "word ".repeat(20_000));
    check_cases(
        Matrix,
        &[
            ("", &zero_filled, "error not-text 1:7"),
            ("", &long_line, "error not-text 1:100006"),
            ("", "1 'a\0b |a x", "error not-text 1:5"),
            ("", "1 1:1 # a\0\0 1:2", "error not-text 1:10"),
            ("", "1 1:1 / # a\0\0 1:2", "error not-text 2:4"),
            ("format=slots schema=a:u64,b:skip", "a:1 b:\0\0", "error not-text 1:7"),
            ("on_error=skip", "1 1:1 / 2 1:1 #\0 / 3 1:1", "1 1:1 / 3 1:1 {skipped 1 at [2]}"),
        ],
    );
}

#[test]
fn hash_sign_that_may_be_part_of_a_value_is_rejected() {
    check_cases(
        Matrix,
        &[
            ("", "1 1:1.#INF 2:3", "error ambiguous-comment 1:3"),
            ("", "-1.#IND 2:3", "error ambiguous-comment 1:1"),
            ("", "1 0:1:1.#QNAN 1:2:3", "error ambiguous-comment 1:3"),
            ("", "#N/A 1:2", "error ambiguous-comment 1:1"),
            ("", "1 1:1 / #DIV/0! 1:2", "error ambiguous-comment 2:1"),
            ("", "1 1:1 #VALUE! 3:2", "error ambiguous-comment 1:7"),
            ("allow=ambiguous-comment", "#N/A 1:2 / 1 1:1.#INF 2:3", "1 1:1"),
            ("", "#TODO! check this / 1 1:2#doc / 1 1:2 # N/A / #1 1:2", "1 1:2 / 1 1:2"),
        ],
    );
}

#[test]
fn vw_syntax_that_would_drop_a_label_is_rejected() {
    check_cases(
        Labels,
        &[
            ("", "1|a x", "error label-as-tag 1:1"),
            ("", "0:1:0.5|a x / 1:0:0.5|a y", "error label-as-tag 1:1"),
            ("", "1:0.5 2:1|a x", "error label-as-tag 1:7"),
            ("", "shared|u a\n0:1:0.5 |a x\n\n", "error label-as-tag 1:1"),
            ("", "1 |a x / 1 word", "error lone-word 2:3"),
            ("allow=label-as-tag", "1|a x", "_ 1 0 '1"),
            ("allow=lone-word,label-as-tag", "1 |a x / 1 word", "1 1 0 / 1 1 0 'word"),
            ("", "1 42|a x / id7|a x / '7|a x", "1 1 0 '42 / _ 1 0 'id7 / _ 1 0 '7"),
        ],
    );
}

#[test]
fn vw_syntax_that_would_drop_features_is_rejected() {
    check_cases(
        Features,
        &[
            ("", "1 2 3:0:0.25 4|c0:0.0 c1:0.9", "error label-as-tag 1:14"),
            ("", "1 2 3:0:0.25 4 |c0:0.0 c1:0.9", "error feature-as-scale 1:16"),
            ("", "1 |price:0.5 |b x", "error feature-as-scale 1:3"),
            ("", "1 |a color:red|b x", "error feature-as-value 1:6"),
            ("allow=feature-as-scale", "1 |price:0.5 |b x", "|price |b x=1"),
            ("allow=feature-as-value", "1 |a color:red|b x", "|a color^red|b=1 x=1"),
        ],
    );
}

#[test]
fn check_warns_about_error_prone_vw_feature_syntax() {
    check_cases(
        Features,
        &[
            ("", "1 |height:1.5 weight:70", "|height weight=105 ! scaled-namespace"),
            ("", "1 |a age:NA / 1 |a age:31", "|a age^NA=1 / |a age=31 ! word-as-value"),
            ("", "1 |a age:old / 1 |a age:31", "|a age^old=1 / |a age=31 ! word-as-value"),
            ("", "1 |a a:np.float64(0.5)", "|a a^np.float64(0.5)=1 ! word-as-value"),
            ("", "1 |a t=12:30", "|a t=12=30 ! time-as-value"),
            ("", "1 |a x\n1 |a x:12", "|a x=1 / |a x=12 ! no-final-newline"),
            ("", "1 |a color:red n=5:2 |b:2 x", "|a color^red=1 n=5=2 |b x=2"),
        ],
    );
}

#[test]
fn multislot_requires_a_schema() {
    check_cases(
        Matrix,
        &[
            (
                "format=multislot",
                "1 1 1 0 1 17 / 1 1 1 1 1 98",
                "error bad-option … `schema=0:label,1..2:u64`",
            ),
            ("format=multislot", "1 17 1 0 / 1 98 1 1", "error bad-option … `schema=0..1:u64`"),
            ("format=multislot schema=a:skip,b:label,c:u64", "1 1 1 0 1 17", "0 2:17:1"),
        ],
    );
}

#[test]
fn tree_kernel_formats_are_not_detected_as_vw() {
    check_cases(
        Matrix,
        &[
            ("", "+1 |BV| 6:0.5 262150:0.25 |EV|", "error tree-kernel 1:27 … KeLP"),
            ("", "1 |BT| (S (NP a)) |ET| 1:1", "error tree-kernel 1:19"),
            ("format=vw", "+1 |BV| 6:0.5 |EV|", "1 6:0.5 ! reopened-namespace"),
        ],
    );
}

#[test]
fn detection_extends_its_sample_until_the_label_type_is_unambiguous() {
    let actions = "|a some long action features\n".repeat(10_000);
    let classes: String = (1..10_000).map(|class| format!("{class}:1 |a x y z\n")).collect();
    let cases = [
        (format!("0:1:0.5 |a x\n{actions}\n|a x\n0:1:0.5 |a y\n"), "cb_adf"),
        (format!("{actions}0:1:0.5 |a x\n\n|a x\n0:1:0.5 |a y\n"), "cb_adf"),
        (format!("0:1:0.5 |a {}\n|a y\n\n0:1:0.5 |a y\n", "word ".repeat(20_000)), "cb_adf"),
        (format!("{classes}\n1:1 |a x\n2:0 |a y\n"), "cs_ldf"),
        (format!("1:1:0.5 |a x\n{actions}2:1:0.5 |a y\n"), "cb"),
        (actions.clone(), "simple"),
    ];
    for (text, expected) in cases {
        let stream = Input::reader(std::io::Cursor::new(text.clone()));
        for input in [Input::bytes(text.as_bytes()), stream] {
            assert_eq!(featline::load(input).unwrap().detected.label, expected);
        }
    }
    check_cases(
        Matrix,
        &[("", "0:1:0.5 |a x / |a y", "error ambiguous-label … `label=cb` … `label=cb_adf`")],
    );
}

#[test]
fn shared_line_after_the_detection_sample_is_rejected_for_a_single_line_label_type() {
    let text = "1:1:0.5 |a x\n".repeat(10_000) + "shared |u a\n0:1:0.5 |a x\n";
    let error = featline::load(Input::bytes(text.as_bytes())).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::BadLabelShape, Some(10_001)));
}

#[test]
fn selector_that_matches_nothing_is_rejected() {
    let line = "1 |user a |item b";
    check_cases(
        Features,
        &[
            ("namespaces=usr", line, "error no-match … `namespaces=usr`"),
            ("namespaces=user,itm", line, "error no-match … `namespaces=itm`"),
            ("interactions=user,item", line, "error no-match … `interactions=user,item`"),
            ("interactions=ui", "1 |user a / 1 |item b", "error no-match"),
            ("interactions=ui ignore=i", line, "error no-match"),
            ("keep=x", line, "error no-match"),
            ("ngram=x2", line, "error no-match"),
            ("columns=50:60", "1 1:1", "error no-match … `columns=50:60`"),
            ("namespaces=usr allow=no-match", line, ""),
            ("namespaces=usr shard=0/1", line, ""),
            ("namespaces=item", "1 |user a / 1 |item b", " / |item b=1"),
            ("ignore=x", line, "|user a=1 |item b=1"),
        ],
    );
    // A match in the held-out rows counts.
    assert!(load_text("namespaces=b holdout=train holdout_period=2", "1 |a x / 1 |b x").is_ok());
    assert!(load_text("interactions=ua", "shared |u x / 0:1:0.5 |a y").is_ok());
    let mut parser =
        featline::LineParser::<f32>::with_options(&parse_options("format=vw namespaces=usr"))
            .unwrap();
    assert_eq!(parser.parse(line.as_bytes()).unwrap().unwrap().features().len(), 0);
}

#[test]
fn namespace_name_instead_of_prefix_bytes_is_rejected() {
    let line = "1 |user a |item b |meta c";
    check_cases(
        Features,
        &[
            ("ignore=item", line, "error ambiguous-namespace 1:12 … `ignore=item` … `ignore=i`"),
            ("keep=user,item", line, "error ambiguous-namespace 1:4 … `keep=u`"),
            ("ignore=item allow=ambiguous-namespace", line, "|user a=1"),
            ("ignore=im", line, "|user a=1"),
        ],
    );
}
