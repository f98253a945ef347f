//! The train and test sides of a holdout split.
//!
//! A case is `(settings, files, row count, rows of the test side)`, in the notation of
//! [`crate::table`]. Each row has one feature, whose index is its 1-based row number.

use featline::Input;

use crate::table::{expand_input, parse_options};

#[test]
fn train_and_test_sides_partition_lines_events_and_queries() {
    let queries = "0 qid:7 1:1 / 0 qid:7 2:1 / 0 qid:8 3:1 / 0 qid:8 4:1 / 0 qid:9 5:1";
    let events = "| 1\n| 2\n\n| 3\n| 4\n\n| 5\n";
    let twenty_rows: String = (1..=20).map(|row| format!("0 {row}:1\n")).collect();
    let cases: [(&str, &[&str], u64, &[u64]); 8] = [
        ("", &[&twenty_rows], 20, &[10, 20]),
        ("holdout_after=18", &[&twenty_rows], 20, &[19, 20]),
        // As in VW, a blank line counts.
        ("holdout_period=2", &["| 1\n\n| 2\n| 3\n"], 3, &[3]),
        ("holdout_period=2", &["| 1", "| 2 / | 3 / | 4"], 4, &[2, 4]),
        ("holdout_period=2", &[queries], 5, &[3, 4]),
        ("holdout_after=2", &[queries], 5, &[5]),
        ("holdout_period=2 label=cb_adf", &[events], 5, &[3, 4]),
        ("holdout_period=2 label=cb_adf", &["| 1 / | 2", "| 3", "| 4"], 4, &[3]),
    ];
    for (settings, inputs, row_count, test_rows) in cases {
        let texts: Vec<_> = inputs.iter().map(|input| expand_input(input)).collect();
        let train_rows: Vec<_> = (1..=row_count).filter(|row| !test_rows.contains(row)).collect();
        for runtime in ["threads=1", "threads=3 block_bytes=1"] {
            for (side, expected) in [("test", test_rows), ("train", &train_rows)] {
                let input = Input::all(texts.iter().map(|text| Input::bytes(text.as_bytes())));
                let data = parse_options(&format!("{settings} {runtime} holdout={side}"))
                    .load(input)
                    .unwrap();
                assert_eq!(
                    data.matrix.indices().iter().collect::<Vec<_>>(),
                    expected,
                    "{settings} {inputs:?}"
                );
                assert_eq!(data.tally.skipped_rows, 0);
            }
        }
    }
}
