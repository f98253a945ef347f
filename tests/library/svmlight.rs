//! The syntax of SVMlight, its dialects and libffm: edge cases and common mistakes.
//!
//! Add a case to the test of its syntax element, in the notation of [`crate::table`].

use featline::{ErrorKind, Indices, Input, Options};

use crate::table::{
    View::Matrix, check_cases, check_cases_with, encode_utf16, format_matrix, load_text,
    parse_options,
};

/// Two rows whose input and expected result are the same text.
const CANONICAL: &str = "1 1:2 3:4 / 0 2:5";

#[test]
fn whitespace_newline_and_bom_variants_yield_the_same_rows() {
    check_cases_with(
        Matrix,
        "",
        &[
            ("\u{feff}1 1:2 3:4 / 0 2:5", CANONICAL),
            ("1 1:2 3:4\r\n0 2:5\r\n", CANONICAL),
            ("1 1:2 3:4\r0 2:5\r", CANONICAL),
            ("1\t1:2\t3:4 / 0\t2:5", CANONICAL),
            ("1  1:2   3:4  / 0 2:5 ", CANONICAL),
            ("1 1:2 3:4\n0 2:5", "1 1:2 3:4 / 0 2:5 ! no-final-newline"),
            (" 1 1:2 3:4 /  0 2:5", CANONICAL),
            ("1 1:2 3:4\n\n0 2:5\n", CANONICAL),
            ("1 1:2 3:4\n   \n0 2:5\n", CANONICAL),
            ("1 1: 2 3:4 / 0 2:5", CANONICAL),
        ],
    );
}

#[test]
fn utf16_yields_the_same_rows_as_utf8() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = encode_utf16("1 1:2 3:4\r\n0 2:5\r\n", to_bytes);
        for kernel in featline::kernel::Kernel::available() {
            let data = Options::new().kernel(kernel.backend()).load(Input::bytes(&bytes));
            assert_eq!(format_matrix(&data.unwrap()), CANONICAL);
        }
    }
}

#[test]
fn comments_are_ignored_or_kept_on_request() {
    check_cases(
        Matrix,
        &[
            ("", "# hi / 1 1:2 3:4 / 0 2:5", CANONICAL),
            ("", "1 1:2 3:4 # d 4:9 / 0 2:5", CANONICAL),
            ("", "1 1:2 3:4#d / 0 2:5", CANONICAL),
            ("", "1 1:2 3:4 / # 7 1:9 / 0 2:5", CANONICAL),
            ("", "1 1:2 3:4 / # generated here / 0 2:5", CANONICAL),
            ("", "1 1:2 3:4 # a|b / 0 2:5", CANONICAL),
            ("comments", "# hi / 1 1:2 3:4 # d 4:9 / 0 2:5#e", "1 1:2 3:4 #d 4:9 / 0 2:5 #e"),
            ("comments", "1 1:2 / 0#late", "1 1:2 / 0 #late"),
            ("comments", "1 qid:1 1:2 #docid = A7", "1 qid=1 1:2 #docid = A7"),
        ],
    );
}

#[test]
fn labels_are_parsed_and_validated() {
    check_cases(
        Matrix,
        &[
            ("", "1 1:2 3:4 / 0 2:5 / 7", "1 1:2 3:4 / 0 2:5 / 7"),
            ("", "1 1:2 3:4 / 0 2:5 / 7 ", "1 1:2 3:4 / 0 2:5 / 7"),
            ("", "1 1:2 3:4 /  2:5 3:6", "error missing-label 2:2 … `label=multilabel`"),
            ("label=multilabel", "1 1:2 3:4 /  2:5 3:6", "[1] 1:2 3:4 / [] 2:5 3:6"),
            ("", "1:2 3:4 / 2:5", "error missing-label 1:1 … `label=none` … `label=weighted`"),
            ("label=none", "1:2 3:4 / 2:5", "_ 1:2 3:4 / _ 2:5"),
            ("label=none", CANONICAL, "error bad-pair 1:1"),
            ("", "nan 1:2 3:4 / 0 2:5", "_ 1:2 3:4 / 0 2:5"),
            ("", "16777217 1:2", "16777217 1:2"),
            ("", "1e400 1:2", "error too-large 1:1"),
            ("", "cat 1:2 3:4 / dog 2:5", "error bad-label 1:1 [0].label … `label=word`"),
            ("label=word", "cat 1:2 3:4 / dog 2:5", "cat 1:2 3:4 / dog 2:5"),
            ("named_labels=dog,cat", "cat 1:2 / dog 2:5", "2 1:2 / 1 2:5"),
            ("label=multiclass", "1 1:2 / -1 2:5", "error bad-class 2:1"),
            ("named_labels=-1,1", "1 1:2 / -1 2:5", "2 1:2 / 1 2:5"),
            (
                "",
                "1,2 1:2 3:4 / 0 2:5",
                "error multilabel 1:1 … `label=multilabel` … decimal comma",
            ),
            ("label=multilabel", "1,2 1:2 3:4 / 0 2:5", "[1 2] 1:2 3:4 / [0] 2:5"),
            ("", "1,2 1:2 / 3,1,2 2:5", "[1 2] 1:2 / [3 1 2] 2:5"),
            ("", "1,000,000 1:2", "error multilabel 1:1"),
            ("label=multilabel", "3, 1:2", "error bad-label-shape 1:1"),
            ("", "1:0.5 1:2 3:4 / 0:2 2:5", "error missing-label 1:1 … `label=weighted`"),
            ("label=weighted", "1:0.5 1:2 3:4 / 0:2 2:5 / 1", "1 *0.5 1:2 3:4 / 0 *2 2:5 / 1 *1"),
            ("label=weighted", "1:-2 1:2", "error bad-weight 1:3"),
        ],
    );
}

#[test]
fn values_are_parsed_and_validated() {
    check_cases(
        Matrix,
        &[
            ("", "+1 1:1e-3 2:+5 / -1 1:.5 2:2.E2", "1 1:0.001 2:5 / -1 1:0.5 2:200"),
            ("", "1 1:0 3:4", "1 1:0 3:4"),
            ("", "1 1:nan 3:4 / 0 2:5", "1 1:NaN 3:4 / 0 2:5 ! odd-value"),
            ("", "1 1:nan 2:inf 3:-Infinity", "1 1:NaN 2:inf 3:-inf ! odd-value"),
            ("non_finite=zero", "1 1:nan 2:inf 3:4", "1 1:0 2:0 3:4"),
            ("non_finite=drop", "1 1:nan 2:inf 3:4", "1 3:4"),
            ("non_finite=error", "1 1:2 2:inf", "error not-finite 1:7"),
            ("", "1 1:1e400", "error too-large 1:3"),
            ("f64", "1 1:1e400", "error too-large 1:3"),
            ("", "1 1:1e-400", "1 1:0"),
            ("", "1 1:123456789012345678901234", "1 1:1.2345679e23"),
            ("f64", "1 1:123456789012345678901234", "1 1:1.2345678901234569e23"),
            ("", "1 1:1.79769313486e+308", "error too-large 1:3 … f64 … `overflow=clamp`"),
            ("f64", "1 1:1.79769313486e+308", "1 1:1.79769313486e308"),
            (
                "overflow=clamp",
                "1 1:1.79769313486e+308 2:-1e39",
                "1 1:3.4028235e38 2:-3.4028235e38",
            ),
            ("", "1 1:16777217 2:1700000001", "1 1:16777216 2:1700000000 ! lost-precision"),
            ("f64", "1 1:16777217 2:1700000001", "1 1:16777217 2:1700000001"),
            ("", "1 1:2,5 3:4", "error decimal-comma 1:3 … decimal comma"),
            ("", "1 1:2x 3:4", "error bad-value 1:3"),
            ("", "1 1:1_0", "error bad-value 1:3"),
            ("", "1 1:0x10", "error bad-value 1:3"),
            ("", "1 1: 3:4", "error bad-value 1:3"),
            ("", "1 1:2 / 0 1:7b / 1 2:3", "error bad-value 2:3 [1].features[0].value … `1:7b`"),
            ("", "1 1:2 3:4\n0 2:", "error bad-value 2:3"),
        ],
    );
}

#[test]
fn indices_are_parsed_sorted_and_validated() {
    check_cases(
        Matrix,
        &[
            ("", "1 3:4 1:2", "1 1:2 3:4"),
            ("", "3 1:1 0:1", "3 0:1 1:1"),
            ("require_sorted", "1 3:4 1:2", "error unsorted 1:7"),
            ("", "1 1:2 1:4", "error repeated-index 1:7 … `duplicates=sum`"),
            ("duplicates=sum", "1 1:2 0:1 1:4", "1 0:1 1:6"),
            ("duplicates=last", "1 1:2 0:1 1:4", "1 0:1 1:4"),
            ("duplicates=keep", "1 1:2 0:1 1:4", "1 0:1 1:2 1:4"),
            ("duplicates=sum", "1 1:3e38 1:3e38", "error too-large 1"),
            ("", "1 1:2 / 0 1:4", "1 1:2 / 0 1:4"),
            ("", "1 0:2 3:4", "1 0:2 3:4"),
            ("index_base=1", CANONICAL, "1 0:2 2:4 / 0 1:5"),
            ("index_base=1", "1 0:5 1:6", "error index-below-base 1:3 … `0:5` … `index_base`"),
            ("n_features=3", CANONICAL, "error index-beyond-width 1:7 … 3 columns"),
            ("n_features=3 index_base=1", CANONICAL, "1 0:2 2:4 / 0 1:5"),
            ("", "1 -1:2", "error bad-index 1:3"),
            ("", "1 1.5:2", "error bad-index 1:3"),
            ("", "1 a:2 3:4", "error bad-index 1:3"),
            ("", "1 2147483650:2", "1 2147483650:2"),
            ("", "1 4294967299:2 3:4", "1 3:4 4294967299:2"),
            ("", "1 18000000000000000000:1", "1 18000000000000000000:1 ! large-index"),
            ("", "1 18446744073709551616:1", "error bad-index 1:3"),
            ("", "1 1:2 3 / 0 2:5", "error bad-pair 1:7 … `3`"),
            ("", "1 1:2 3:4\n0 2:5 3", "error bad-pair 2:7"),
            ("", "1 1 3 / 0 2", "error bad-pair 2:3 … `bare_indices`"),
            ("bare_indices", "1 1 3 / 0 2", "1 1:1 3:1 / 0 2:1"),
            ("bare_indices", "1 5 9:0.5 14", "1 5:1 9:0.5 14:1"),
            // A precomputed kernel.
            ("", "1 0:1 1:4 2:0 / -1 0:2 1:0 2:9", "1 0:1 1:4 2:0 / -1 0:2 1:0 2:9"),
        ],
    );
}

#[test]
fn qid_sid_and_cost_are_parsed_and_validated() {
    check_cases(
        Matrix,
        &[
            ("", "1 cost:2 1:2 3:4 / 0 2:5", "1 *2 1:2 3:4 / 0 *1 2:5"),
            ("", "1 1:2 sid:3 qid:7 3:4 cost:0", "1 *0 qid=7 sid=3 1:2 3:4"),
            ("", "1 cost:-1 1:2", "error bad-weight 1:3"),
            ("", "1 qid:1 1:2 qid:1", "error repeated-field 1:13"),
            ("", "1 qid:1 1:2 / 0 qid:2 2:5", "1 qid=1 1:2 / 0 qid=2 2:5"),
            ("", "1 1:2 / 0 qid:2 2:5 / 1 1:1", "1 1:2 / 0 qid=2 2:5 / 1 1:1"),
            ("", "1 qid:72048431380967004 1:2", "1 qid=72048431380967004 1:2"),
            ("", "1 qid:18446744073709551615 1:2", "1 qid=18446744073709551615 1:2"),
            ("", "1 qid:18446744073709551616 1:2", "error bad-id 1:3"),
            ("", "1 qid:7 / 1 qid:8 / 1 qid:7", "1 qid=7 / 1 qid=8 / 1 qid=7 ! repeated-qid"),
            ("", "1 qid:q7 1:2", "error bad-id 1:3 [0].qid … `named_queries`"),
            ("", "1 qid:-1 1:2", "error bad-id 1:3"),
            ("signed_qids", "1 qid:-1 1:2", "1 qid=18446744073709551615 1:2"),
        ],
    );
}

#[test]
fn groups_are_runs_of_equal_qids() {
    let load_groups = |settings, input| {
        load_text(settings, input).unwrap().groups().map_err(|error| error.kind())
    };
    assert_eq!(load_groups("", "2 qid:4 1:1 / 0 qid:4 1:3 / 1 qid:9 1:2"), Ok(Some(vec![2, 1])));
    assert_eq!(load_groups("", CANONICAL), Ok(None));
    assert_eq!(load_groups("", "1 qid:7 / 1 qid:8 / 1 qid:7"), Err(ErrorKind::BrokenGroups));
    assert_eq!(load_groups("", "1 qid:7 1:1 / 1 1:1"), Err(ErrorKind::BrokenGroups));

    let named = load_text("named_queries", "1 qid:q7 1:1 / 0 qid:q7 1:2 / 1 qid:8 1:3").unwrap();
    assert_eq!(named.groups().unwrap(), Some(vec![2, 1]));
    assert_eq!(named.tags.unwrap().iter().collect::<Vec<_>>(), ["q7", "q7", "8"]);

    // The end of a file terminates a query, so the next file may reuse its qid.
    let files = [&b"1 qid:1\n1 qid:2\n"[..], b"", b"1 qid:2\n1 qid:2\n1 qid:1\n"].map(Input::bytes);
    assert_eq!(
        featline::load(Input::all(files)).unwrap().groups().unwrap(),
        Some(vec![1, 1, 2, 1])
    );
}

#[test]
fn other_text_formats_are_identified_in_errors() {
    check_cases(
        Matrix,
        &[
            ("format=svmlight", "1 0:1:2 1:3:4", "error looks-like-libffm 1:3 … `format=libffm`"),
            ("", "1 1:2 / 1 1:2 / 1 0:1:2 1:3:4", "error looks-like-libffm 3:3"),
            ("", "1 1:2 3:4 / \0\0\0\0 / 0 2:5", "error not-text 2:1 … \\0"),
            ("", "Sales by region / 1 1:2", "error looks-like-heading 1:1"),
            ("", "label,a,b / 1,2,3", "error looks-like-csv 1:1"),
            ("", "1,2,3 / 4,5,6", "error looks-like-csv 1:1"),
            ("", "1 1:2 / 1,2,3 / 0 2:5", "error looks-like-csv 2:1"),
            ("", "1;0.5;3", "error looks-like-csv 1:1"),
            ("format=svmlight", "1 |a x", "error looks-like-vw 1:1"),
            ("", "", " ! empty-file"),
        ],
    );
}

#[test]
fn header_declares_the_shape() {
    check_cases(
        Matrix,
        &[
            ("", "2 4 2 / 1 1:2 3:4 / 0 2:5", "[1] 1:2 3:4 / [0] 2:5"),
            ("", "2 3 2 / 0,1 0:1 /  2:1", "[0 1] 0:1 / [] 2:1"),
            ("", "2 3 2 / 0,1 0:1", "error header-mismatch 3 … 2 rows … has 1"),
            ("on_error=skip", "2 3 2 / 0,1 0:1", "[0 1] 0:1 {at [3]}"),
            ("", "1 3 2 / 0 0:1 / 1 0:1", "error header-mismatch … 1 rows … has 2"),
            ("", "1 3 2 / 0,2 0:1", "error header-mismatch 2:1"),
            ("", "1 3 2 / 0 3:1", "error index-beyond-width 2:3"),
            ("", "1000000000000000000 3 2 / 0 0:1", "error header-mismatch … has 1"),
            ("", "3 5\n0:1 4:2\n\n1:3\n", "_ 0:1 4:2 / _ / _ 1:3"),
            ("label=none", "1 5\n\n", "_"),
        ],
    );
    assert_eq!(load_text("", "1 30 2 / 0 0:1").unwrap().matrix.width(), 30);
}

#[test]
fn headers_of_all_files_must_declare_the_same_width() {
    let load_with_second_file = |second: &[u8]| {
        parse_options("on_error=skip")
            .load(Input::all([&b"1 3 2\n0 0:1\n"[..], second].map(Input::bytes)))
    };
    assert_eq!(
        format_matrix(&load_with_second_file(b"2 3 2\n1 1:1\n0 2:1\n").unwrap()),
        "[0] 0:1 / [1] 1:1 / [0] 2:1"
    );
    assert_eq!(
        load_with_second_file(b"2 4 2\n1 1:1\n0 2:1\n").unwrap_err().kind(),
        ErrorKind::MixedFormats
    );
}

#[test]
fn files_loaded_together_share_a_width() {
    let (train, test) = ("1 1:1 5:1", "0 2:1");
    assert_eq!([train, test].map(|text| load_text("", text).unwrap().matrix.width()), [6, 3]);
    assert_eq!(load_text("n_features=6", test).unwrap().matrix.width(), 6);
    let both = featline::load(Input::all([train, test].map(|text| Input::bytes(text.as_bytes()))));
    assert_eq!(both.map(|data| (data.rows(), data.matrix.width())).unwrap(), (2, 6));
}

#[test]
fn indices_are_u32_while_they_fit_in_i32() {
    let load_indices = |input| load_text("", input).unwrap().matrix.into_parts().1;
    assert_eq!(load_indices("1 2147483647:1"), Indices::U32(vec![2147483647]));
    assert_eq!(load_indices("1 2147483648:1"), Indices::U64(vec![2147483648]));
}

#[test]
fn libffm_triples_are_parsed_and_validated() {
    check_cases(
        Matrix,
        &[
            ("", "1 0:1:2 1:3:4 / 0 1:2:5", "1 0:1:2 1:3:4 / 0 1:2:5"),
            ("", "0.5 2:9:1 0:4:0.5", "0.5 0:4:0.5 2:9:1"),
            ("", "1 0:4:1 0:4:2", "1 0:4:3"),
            ("label=none", "0:1:2 1:3:4", "_ 0:1:2 1:3:4"),
            ("", "1 0:1:0.5 1:7", "error bad-triple 1:11 [0].features[1] … `1:7`"),
            ("", "1 0:1:x", "error bad-value 1:3"),
            ("", "1 4294967296:1:1", "error bad-triple 1:3"),
            ("non_finite=drop", "1 0:1:nan 5:3:4", "1 5:3:4"),
        ],
    );
}
