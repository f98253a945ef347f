//! `on_error`, `max_errors` and the size limits, in every format.
//!
//! Cases use the notation of [`crate::table`]. A new text format needs an entry in [`FORMATS`].

use featline::{ErrorKind, Input};

use crate::table::{View::Matrix, check_cases, check_cases_with, load_text, parse_options};

const MULTISLOT: &str = "format=multislot schema=y:label,x:f32";
const SLOTS: &str = "format=slots schema=y:label,x:f32";
const HASH_SLOTS: &str = "format=hash-slots schema=y:label,x:f32";

/// `(settings, [valid line, line with an invalid number, unrepairable line], [expected valid row,
/// expected repaired row])`.
const FORMATS: [(&str, [&str; 3], [&str; 2]); 6] = [
    ("format=svmlight", ["1 1:2", "0 1:7b 2:3", "0 1:2 3"], ["1 1:2", "0 1:0 2:3"]),
    ("format=libffm", ["1 0:1:2", "0 0:1:7b 1:2:3", "0 0:1:2 3"], ["1 0:1:2", "0 0:1:0 1:2:3"]),
    ("format=vw", ["1 | 1:2", "0 | 1:7b 2:3", "0 | 1:2 |a:b"], ["1 1:2", "0 2:3"]),
    (MULTISLOT, ["1 1 1 2", "1 0 1 7b", "1 0"], ["1 1:0:2", "0 1:0:0"]),
    (SLOTS, ["y:1 x:2", "y:0 x:7b", "y:0 x:2 z:1"], ["1 1:0:2", "0 1:0:0"]),
    (HASH_SLOTS, ["1:y 2:x", "0:y 7b:x", "0:y 2:x 1"], ["1 1:0:2", "0 1:0:0"]),
];

#[test]
fn every_format_supports_skip_and_repair() {
    for (format, [valid, repairable, unrepairable], [row, repaired]) in FORMATS {
        let input = [valid, repairable, unrepairable, valid].join(" / ");
        let with_format = |settings| format!("{format} {settings}");
        assert_eq!(load_text(format, &input).unwrap_err().line(), Some(2), "{format}");
        check_cases(
            Matrix,
            &[
                (
                    &with_format("on_error=skip"),
                    &input,
                    &format!("{row} / {row} {{skipped 2 at [2, 3]}}"),
                ),
                (
                    &with_format("on_error=repair"),
                    &input,
                    &format!("{row} / {repaired} / {row} {{skipped 1 repaired 1 at [2, 3]}}"),
                ),
                (
                    &with_format("on_error=skip max_errors=2"),
                    &input,
                    &format!("{row} / {row} {{skipped 2 at [2, 3]}}"),
                ),
                (&with_format("on_error=skip max_errors=1"), &input, "error too-many-errors 2"),
                (&with_format("on_error=repair max_errors=0"), &input, "error too-many-errors 2"),
            ],
        );
    }
}

#[test]
fn skipped_row_leaves_no_partial_data() {
    check_cases_with(
        Matrix,
        "on_error=skip comments",
        &[
            ("1 1:2 / 0 1:7b / 1 2:3", "1 1:2 / 1 2:3 {skipped 1 at [2]}"),
            ("0 qid:4 cost:2 1:1 x # no / 1 2:3", "1 2:3 {skipped 1 at [1]}"),
            ("0 qid:4 1:1 1:1 # no / 1 2:3 # yes", "1 2:3 #yes {skipped 1 at [1]}"),
            ("0 2 'no | 1 a:b 2:1x / 1 | 3", "1 3:1 {skipped 1 at [1]}"),
            ("1,2,3 1:x / 4 2:3", "[4] 2:3 {skipped 1 at [1]}"),
            ("1 1:2 / 1,2,3 / 0 2:5", "1 1:2 / 0 2:5 {skipped 1 at [2]}"),
        ],
    );
}

#[test]
fn invalid_line_skips_its_whole_event() {
    check_cases_with(
        Matrix,
        "on_error=skip label=cb_adf",
        &[
            ("| 1\n\nshared | 2\n| 3:1x\n| 4\n\n| 5\n", "[] 1:1 / [] 5:1 {skipped 3 at [4]}"),
            ("| 1\n\nshared | 2\n\n| 5\n", "[] 1:1 / [] 5:1 {skipped 1 at [3]}"),
        ],
    );
}

#[test]
fn repair_changes_only_the_invalid_number() {
    check_cases_with(
        Matrix,
        "on_error=repair",
        &[
            ("n/a 1:2", "0 1:2 {repaired 1 at [1]}"),
            ("1 1: 2:x 3:4,5 6:7", "1 1:0 2:0 3:0 6:7 {repaired 1 at [1]}"),
            ("1 |5 1:2x|7 1", "1 8:1 {repaired 1 at [1]}"),
            ("1 | 1:nan 2", "1 2:1 {repaired 1 at [1]}"),
            ("1 1:1e39 / 1 1:2", "1 1:2 {skipped 1 at [1]}"),
            // These lines must be skipped, not repaired as rows with an invalid label.
            ("label,a,b / 1 1:2", "1 1:2 {skipped 1 at [1]}"),
            ("1 1:2 / \0\0\0", "1 1:2 {skipped 1 at [2]}"),
            ("1 1:2 / qid:3 1:2", "1 1:2 {skipped 1 at [2]}"),
        ],
    );
}

#[test]
fn is_repaired_marks_repaired_rows() {
    let mut repaired = Vec::new();
    let input = Input::bytes(b"1 1:1\n1 1:x\n1 x\n1 1:1\nx 1:1\n");
    let tally = parse_options("on_error=repair").for_each_row::<f32>(input, |row| {
        assert_eq!(row.into_owned().row().is_repaired(), row.is_repaired());
        repaired.push(row.is_repaired());
    });
    assert_eq!(repaired, [false, true, false, true]);
    assert!(tally.unwrap().summary().unwrap().starts_with("skipped 1 row and repaired 2 rows; "));
}

#[test]
fn index_base_and_width_errors_are_fatal() {
    check_cases(
        Matrix,
        &[
            ("on_error=skip index_base=1", "1 1:1 / 1 0:1", "error index-below-base 2:3"),
            ("on_error=repair n_features=2", "1 1:1 / 1 2:1", "error index-beyond-width 2:3"),
        ],
    );
}

#[test]
fn default_max_errors_is_the_greater_of_100_and_10_percent() {
    let count_errors = |invalid_count: usize, valid_count: usize| {
        let data = load_text(
            "on_error=skip",
            &("1 1:x\n".repeat(invalid_count) + &"1 1:1\n".repeat(valid_count)),
        );
        data.map(|data| (data.tally.skipped_rows, data.tally.faults.len()))
            .map_err(|error| error.kind())
    };
    assert_eq!(count_errors(100, 1), Ok((100, 100)));
    assert_eq!(count_errors(101, 1), Err(ErrorKind::TooManyErrors));
    assert_eq!(count_errors(200, 1800), Ok((200, 100)));
    assert_eq!(count_errors(200, 1799), Err(ErrorKind::TooManyErrors));
}

#[test]
fn limits_are_exact_and_cannot_be_skipped() {
    check_cases(
        Matrix,
        &[
            ("max_line_bytes=5", "1 1:1\r\n", "1 1:1"),
            (
                "max_line_bytes=5 on_error=skip",
                "1 1:1 / 1 1:12",
                "error line-too-long 2:1 … 5 bytes",
            ),
            ("max_unit_bytes=7 label=cb_adf", "| 1 / | 2", "[] 1:1 / [] 2:1"),
            ("max_unit_bytes=6 label=cb_adf on_error=skip", "| 1 / | 2", "error unit-too-long 1:1"),
            (
                "interactions=aa max_row_features=4 on_error=skip",
                "|a x y",
                "error too-many-features 1",
            ),
        ],
    );
}

#[test]
fn iteration_yields_rows_before_an_error_and_then_ends() {
    for block_bytes in [1, 1000] {
        let options = parse_options("").block_bytes(block_bytes);
        let mut rows = options.rows::<f32>(Input::bytes(b"1 1:1\n2 1:1\n3 x\n4 1:1\n")).unwrap();
        let mut read_label = || {
            rows.next_row()
                .map(|row| row.map(|row| row.label().value()))
                .map_err(|error| error.line())
        };
        assert_eq!(
            [read_label(), read_label(), read_label(), read_label()],
            [Ok(Some(1.0)), Ok(Some(2.0)), Err(Some(3)), Ok(None)]
        );
    }
}
