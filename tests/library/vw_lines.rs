//! Vowpal Wabbit's line syntax and feature hashes. Input for which VW silently drops or substitutes
//! data is an error.
//!
//! Add a case to the test of its syntax element, in the notation of [`crate::table`]. Label
//! grammars are tested in [`crate::vw_labels`].

use featline::hash::Hasher;
use featline::{ErrorKind, Input, Options};

use crate::table::View::{Features, Indices, Labels, Matrix};
use crate::table::{check_cases, check_cases_with, collect_findings, encode_utf16};

#[test]
fn label_section_is_split_into_label_and_tag() {
    check_cases_with(
        Labels,
        "format=vw",
        &[
            ("1 t| a", "1 1 0 't"),
            ("1 't | a", "1 1 0 't"),
            ("1 ''t | a", "1 1 0 ''t"),
            ("1   2  | a", "1 2 0"),
            ("1| a", "error label-as-tag 1:1"),
            ("1|a x", "error label-as-tag 1:1"),
            ("'1|a x", "_ 1 0 '1"),
            ("1 2", "error lone-word 1:3"),
            ("1 t | a", "error bad-weight 1:3 [0].weight"),
            ("id\t1 | a", "1 1 0"),
            ("doc7\t1 |a x", "1 1 0"),
            ("1\t| a", "error tab-in-label 1:1 … tab"),
            ("1\t|a x", "error tab-in-label 1:1"),
            ("1\t2 |a x", "error tab-in-label 1:1"),
            ("# c", "error looks-like-heading 1:1"),
            ("1 | a / # c", "error bad-label 2:1"),
            ("Clicks / 1 |a", "error lone-word 1:1"),
            ("'id / id| a", "_ 1 0 'id / _ 1 0 'id"),
            ("1 | a / \0\0\0\0", "error not-text 2:1"),
            ("1 save_x| a", "1 1 0 'save_x ! save-command"),
            ("1 |a x / |a y", "1 1 0 / _ 1 0"),
            ("1 3:0.5 7:1", "error missing-bar 1:3 … SVMlight"),
        ],
    );
}

#[test]
fn newline_and_whitespace_variants_are_accepted() {
    check_cases_with(
        Features,
        "format=vw",
        &[
            ("| a\r\n| b", "| a=1 / | b=1 ! no-final-newline"),
            ("\u{feff}| a / \u{feff}| b", "| a=1 / | b=1"),
            ("| a\n\n\n| b\n", "| a=1 / | b=1"),
            ("| a\n \t\n| b\n", "| a=1 / | b=1 ! spaces-line"),
            ("| a\r| b\r", "| a=1 / | b=1 ! foreign-text"),
            ("1 | a\rb c", "error bad-label 2:1"),
            ("|a\tx\t\ty  z ", "|a x=1 y=1 z=1"),
            ("| a\x01b #c \"d\"", "| a\x01b=1 #c=1 \"d\"=1"),
        ],
    );
    let encoded = encode_utf16("1 |a x\n", u16::to_le_bytes);
    assert_eq!(featline::load(Input::bytes(&encoded)).unwrap().matrix.indices().at(0), 55432);
    assert_eq!(
        collect_findings::<f32>(&Options::new(), Input::bytes(&encoded))[0].kind(),
        ErrorKind::ForeignText
    );
}

#[test]
fn namespaces_are_parsed_scaled_and_filtered() {
    check_cases(
        Features,
        &[
            ("", "|a x |b y |ab x |a x", "|a x=1 |b y=1 |ab x=1 |a x=1"),
            ("", "|a|b x||c", "|a |b x=1 | |c"),
            ("", "|é x |ü y", "|é x=1 |ü y=1"),
            ("", "1 | user a | item a", "| user=1 a=1 | item=1 a=1 ! reopened-namespace"),
            ("", "|a:2 b:3 c d:x :2 |e f", "|a b=6 c=2 d^x=1 =4 |e f=1 ! scaled-namespace"),
            ("", "|a:2", "error feature-as-scale 1:1"),
            ("", "|a: b", "error bad-scale 1:1"),
            ("", "|a:x b |c d", "error bad-scale 1:1 [0].namespaces[\"a\"]"),
            ("", "|:2 b", "error bad-scale 1:1"),
            ("", "|a:nan b", "error bad-scale 1:1"),
            ("", "|a:1e30 b:1e30", "error too-large 1:9"),
            ("", "1 |game a |global b", "|game a=1 |global b=1"),
            ("namespaces=global", "1 |game a |global b", "|global b=1"),
            ("namespaces=game,", "1 |game a |global b | c", "|game a=1 | c=1"),
            ("ignore=g", "1 |game a |global b |h c", "|h c=1"),
            ("keep=g", "1 |game a |global b |h c", "|game a=1 |global b=1"),
        ],
    );
}

#[test]
fn features_are_parsed_and_validated() {
    check_cases_with(
        Features,
        "",
        &[
            ("| a a:2 a:b :3 :b", "| a=1 a=2 a^b=1 =3 ^b=1 ! word-as-value"),
            ("| a:", "| a=1 ! empty-value"),
            ("| :", "| =1 ! empty-value"),
            ("| a: 2", "| a=2"),
            ("| a: b", "| a^b=1 ! empty-value"),
            // Trailing whitespace is ignored, although it makes VW drop the feature.
            ("| a: ", "| a=1 ! empty-value"),
            ("| a:\t2", "| a^2=1 ! empty-value"),
            ("| a:b:3", "| a^b:3=1 ! swallowed-text"),
            ("| a:b|c d", "error feature-as-value 1:3"),
            ("| a:2|c d", "| a=2 |c d=1"),
            ("| a:e", "error ambiguous-value 1:3"),
            ("| a:e5", "error ambiguous-value 1:3"),
            ("| a:-", "error ambiguous-value 1:3"),
            ("| a:.", "error ambiguous-value 1:3"),
            ("| a:1x b |c d", "error ambiguous-value 1:3"),
            ("| a:1,5 b", "error decimal-comma 1:3"),
            ("| a:1:2 b", "error ambiguous-value 1:3"),
            ("| a:info b", "error ambiguous-value 1:3"),
            ("| a:nancy b", "error ambiguous-value 1:3"),
            ("| a:nan b", "error not-finite 1:3"),
            ("| a:inf", "| a=inf ! odd-value"),
            ("| a:0.23 b:1.000 c:1e-38 d:+2 e:1e+2", "| a=0.23 b=1 c=1e-38 d=2 e=100"),
            (
                "1 |a x:1:2 y |b z",
                "error ambiguous-value 1:6 [0].namespaces[\"a\"].features[0].value",
            ),
            ("1 |a t=2020-01-02T12:30:00 y", "error ambiguous-value 1:6"),
            ("1 |a age:None", "|a age^None=1 ! word-as-value"),
            ("1 |a size:3xl z", "error ambiguous-value 1:6 … `name=value`"),
            ("1 |a city:nancy z", "error ambiguous-value 1:6 … `name=value`"),
            ("1 |a age: height:2", "error feature-as-value 1:6"),
            ("1 |e v=[0.3,-0.2]", "|e v=[0.3,-0.2]=1 ! number-as-name"),
            ("1 |e 0.3 -0.2", "|e 0.3=1 -0.2=1 ! number-as-name"),
            ("1 |a x:0 y", "|a x=0 y=1"),
        ],
    );
}

#[test]
fn matrix_drops_zeros_and_sums_duplicates() {
    check_cases(
        Matrix,
        &[
            ("", "1 |a x", "1 55432:1"),
            ("constant", "1 |a x", "1 55432:1 116060:1"),
            ("constant bits=32", "1 |", "1 11650396:1"),
            ("", "1 |a x x", "1 55432:2"),
            ("", "1 |a w4 / 1 |a w424", "1 175781:1 / 1 175781:1"),
            ("", "1 | 5:0 6 7:-0", "1 6:1"),
            ("keep_zeros", "1 | 5:0 6", "1 5:0 6:1"),
            ("", "| :1 :0 :3 9 :4", "_ 0:1 2:3 3:4 9:1"),
            ("", "1 2 t| 5 / 0 | 6", "1 *2 5:1 't / 0 *1 6:1"),
            ("non_finite=zero", "1 | 5:nan 6", "1 6:1"),
            ("n_features=16", "1 | 21", "1 5:1"),
            ("n_features=100", "1 | 21", "error bad-option"),
            ("n_features=16 bits=5", "1 | 21", "error bad-option"),
        ],
    );
}

/// The expected indices are those that VW prints.
#[test]
fn hashes_match_vw() {
    let cases = [
        ("| a", ["1009084850", "1009084850", "187786881"]),
        ("| 7", ["7", "602572328", "3423425492"]),
        ("| :2", ["0", "0", "3423425485"]),
        ("|n a", ["3969701938", "3969701938", "3443422770"]),
        ("|5 7", ["12", "2271137916", "17"]),
    ];
    for (input, indices) in cases {
        let settings = ["bits=32", "bits=32 hash=all", "bits=32 hash_seed=5"];
        check_cases(Indices, &[0, 1, 2].map(|index| (settings[index], input, indices[index])));
    }
    check_cases_with(
        Indices,
        "bits=32",
        &[
            ("|a b / | a:b", "644756112 / 644756112"),
            ("| 007 -7 4294967297", "7 1918780564 1"),
            ("| :1 :0 :3 a :4", "0 1 2 1009084850 3"),
            ("|5 :1 :2 |5 :3", "5 6 5"),
            ("| :a", "1009084850"),
        ],
    );
    assert_eq!(Hasher::default().feature(b"a", b"x") % (1 << 18), 55432);
}

#[test]
fn check_counts_all_findings_but_reports_up_to_the_limit() {
    let text = "1 |a t=2020-01-02T12:30:00 y\n".repeat(20_000);
    let mut reported = Vec::new();
    let totals = Options::new().check::<f32>(Input::bytes(text.as_bytes()), 3, |finding| {
        reported.push((finding.line().unwrap(), finding.to_string().len() < 200));
        std::ops::ControlFlow::Continue(())
    });
    assert_eq!(reported, [(1, true), (2, true), (3, true)]);
    assert_eq!(Vec::from_iter(totals.unwrap().counts), [(ErrorKind::AmbiguousValue, 20_000)]);
}
