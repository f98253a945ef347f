//! Lines on which the SVMlight fast path must fall back to the grammar.
//!
//! Pass a line to [`load_as_second_row`], and assert on row 1 or on the error.

use featline::ErrorKind;

use crate::table::load_text;

/// Loads `line` after a valid row, because the fast path starts at the second line and requires a
/// minimum input length.
fn load_as_second_row(line: &str) -> featline::Result<featline::Dataset> {
    load_text("", &format!("1 qid:1 1:0.5 2:0.25 3:0.125\n{line}\n"))
}

#[test]
fn comment_may_directly_follow_the_label_or_qid() {
    for line in ["1#note 4:1", "1 qid:2#note 4:1"] {
        assert_eq!(load_as_second_row(line).unwrap().matrix.row(1).len(), 0, "{line}");
    }
}

#[test]
fn single_character_label_must_be_a_digit() {
    for line in ["; 4:1", "-? 4:1", "+/ 4:1", "x 4:1", "- 4:1"] {
        assert!(load_as_second_row(line).is_err(), "{line}");
    }
}

#[test]
fn index_overflow_is_an_error() {
    let data = load_as_second_row("1 18446744073709551615:1").unwrap();
    assert_eq!(data.matrix.row(1).next(), Some((u64::MAX, 1.0)));
    assert_eq!(
        load_as_second_row("1 18446744073709551616:1").unwrap_err().kind(),
        ErrorKind::BadIndex
    );
}
