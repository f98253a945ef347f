//! `Options::batches`, which never splits an event or a query.
//!
//! A size case is `(files, requested batch size, expected row count of each batch)`. Inputs use the
//! notation of [`crate::table`].

use featline::{Dataset, ErrorKind, Input};

use crate::table::{expand_input, format_matrix, load_text, parse_options};

fn read_batches(
    settings: &str,
    inputs: &[&str],
    batch_size: usize,
) -> Vec<featline::Result<Dataset>> {
    let texts: Vec<_> = inputs.iter().map(|input| expand_input(input)).collect();
    let input = Input::all(texts.iter().map(|text| Input::bytes(text.as_bytes())));
    parse_options(settings).batches(input, batch_size).unwrap().collect()
}

#[test]
fn batch_extends_to_the_end_of_its_last_event_or_query() {
    let events = "shared |u\n|a x\n0:1:1 |a y\n\n|a x\n\n\n|a x\n|a y\n";
    let cases: [(&[&str], usize, &[usize]); 10] = [
        (&["1 / 2 / 3 / 4 / 5"], 2, &[2, 2, 1]),
        (&["1 / 2 / 3", "", "4"], 2, &[2, 2]),
        (&["1 / 2"], usize::MAX, &[2]),
        (&[""], 1, &[]),
        (&["1 qid:1 / 1 qid:1 / 1 qid:2 / 1 qid:2"], 3, &[4]),
        (&["1 qid:1 / 1 qid:1 / # note / 1 qid:1 / 1 qid:2 / 1 qid:3 / 1 qid:4"], 2, &[3, 2, 1]),
        (&["1 / 1 qid:1 / 1 qid:1 / 1 / 1 / 1"], 2, &[3, 2, 1]),
        (&["1 qid:1 / 1 qid:1", "1 qid:1"], 1, &[2, 1]),
        (&[events], 1, &[3, 1, 2]),
        (&[events, events], 4, &[4, 5, 3]),
    ];
    for (inputs, batch_size, expected) in cases {
        for block_bytes in (1..=events.len()).chain([1 << 16]) {
            let batches = read_batches(&format!("block_bytes={block_bytes}"), inputs, batch_size);
            let sizes: Vec<_> =
                batches.iter().map(|batch| batch.as_ref().unwrap().rows()).collect();
            assert_eq!(sizes, expected, "{inputs:?} with block_bytes={block_bytes}");
        }
    }
}

#[test]
fn concatenated_batches_equal_a_load() {
    let inputs = [
        "1 qid:1 3:1 1:2 # a / 0 qid:1 # b / 2 qid:2 7:1 # c / 1 qid:3 2:2 # d",
        "1,2,3 1:1 /  2:1 / 4 3:1",
        "1 0:1:1 2:5:1 / 0 / 1 3:2:1",
        "1 2 a|x y / 0 3 b|x z / 1 4 |x y z",
        "shared |u\n0:1:1 |a y\n\n|a x\n0:2:0.5 |a y\n",
    ];
    for input in inputs {
        for (block_bytes, batch_size) in [(1, 1), (1, 2), (1000, 1), (1000, 2)] {
            let settings = format!("comments block_bytes={block_bytes}");
            let batches =
                read_batches(&settings, &[input], batch_size).into_iter().map(Result::unwrap);
            let formatted: Vec<_> = batches.map(|batch| format_matrix(&batch)).collect();
            assert_eq!(
                formatted.join(" / "),
                format_matrix(&load_text("comments", input).unwrap())
            );
        }
    }
}

#[test]
fn event_ranges_and_groups_are_relative_to_the_batch() {
    let read_second_batch =
        |settings, input| read_batches(settings, &[input], 2).remove(1).unwrap();
    let events = read_second_batch("label=cb_adf", "|a\n|b\n\n|c\n\n|d\n|e\n").events.unwrap();
    let events: Vec<_> = events.into_iter().map(|event| (event.rows, event.line)).collect();
    assert_eq!(events, [(0..1, Some(4)), (1..3, Some(6))]);
    let queries = read_second_batch("", "1 qid:1 / 1 qid:1 / 1 qid:2 / 1 qid:3 / 1 qid:3");
    assert_eq!(queries.groups().unwrap(), Some(vec![1, 2]));
}

#[test]
fn rows_before_an_error_are_yielded_unless_their_query_may_be_incomplete() {
    let list_batch_sizes = |input| {
        let batches = read_batches("", &[input], 2).into_iter();
        batches
            .map(|batch| batch.map(|batch| batch.rows()).map_err(|error| error.kind()))
            .collect::<Vec<_>>()
    };
    assert_eq!(list_batch_sizes("1 / 2 / 3 / 4 x / 5"), [Ok(2), Ok(1), Err(ErrorKind::BadPair)]);
    assert_eq!(
        list_batch_sizes("1 qid:1 / 2 qid:1 / 3 qid:2 / 4 qid:2 x"),
        [Ok(2), Err(ErrorKind::BadPair)]
    );
}
