//! Shards and byte ranges, especially of reads that depend on earlier rows: headers, side files,
//! holdout and qids.
//!
//! To cover another option, create a directory and pass it to [`check_shards`].

use std::io::Write;
use std::path::Path;

use featline::{ErrorKind, Input, Options};

use crate::table::{create_directory, format_matrix, load_text, parse_options};

fn compress_file(path: &Path) {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(&std::fs::read(path).unwrap()).unwrap();
    std::fs::write(path, encoder.finish().unwrap()).unwrap();
}

/// Asserts that the shards together contain each row and query of an unsharded read exactly once.
#[track_caller]
fn check_shards(options: &Options, directory: &Path) {
    let list_rows = |options: &Options| {
        let data = options.load(directory).unwrap();
        // A shard without explicit weights has no weight column, so omit weights of 1.
        let rows: Vec<_> = format_matrix(&data)
            .replace(" *1 ", " ")
            .split(" / ")
            .filter(|row| !row.is_empty())
            .map(String::from)
            .collect();
        (rows, data.groups().unwrap().unwrap_or_default().len(), data.tally.skipped_rows)
    };
    let mut expected = list_rows(options);
    expected.0.sort();
    for (shard_count, block_bytes) in [(2, 1000), (3, 1), (7, 40)] {
        let (mut actual, mut nonempty_count) = ((Vec::new(), 0, 0), 0);
        for shard in 0..shard_count {
            let shard = options.clone().block_bytes(block_bytes).shard((shard, shard_count));
            let (rows, query_count, skipped_count) = list_rows(&shard);
            nonempty_count += usize::from(!rows.is_empty());
            actual.0.extend(rows);
            (actual.1, actual.2) = (actual.1 + query_count, actual.2 + skipped_count);
        }
        actual.0.sort();
        assert_eq!(actual, expected, "{shard_count} shards");
        assert!(nonempty_count > 1, "one shard of {shard_count} has all rows");
    }
}

fn make_rows(labels: std::ops::Range<u32>, make_features: impl Fn(u32) -> String) -> String {
    labels.map(|label| format!("{label} {}\n", make_features(label))).collect()
}

#[test]
fn side_files_apply_by_default() {
    let directory = create_directory(&[
        ("t.svm", "1 1:1 / 0 1:2 / 1 1:3"),
        ("t.svm.query", "2 / 1"),
        ("t.svm.weight", "1 / 2 / 3"),
        ("t.svm.init", "0.5 / 0 / -1"),
    ]);
    for path in [directory.path(), &directory.path().join("t.svm")] {
        let data = featline::load(path).unwrap();
        assert_eq!(data.groups().unwrap(), Some(vec![2, 1]));
        assert_eq!(data.weights.unwrap(), [1.0, 2.0, 3.0]);
        assert_eq!(data.labels.numbers("initial").unwrap(), [0.5, 0.0, -1.0]);
        let ignored = parse_options("side_files=false").load(path).unwrap();
        assert_eq!(format_matrix(&ignored), "1 1:1 / 0 1:2 / 1 1:3");
    }
}

#[test]
fn shards_apply_side_files_and_do_not_split_queries() {
    let make_data =
        |labels| make_rows(labels, |label| if label % 50 == 9 { "x" } else { "1:1" }.into());
    let weights = make_rows(0..300, |_| String::new());
    let directory = create_directory(&[
        ("a", &make_data(0..300)),
        ("a.query", &"7\n0\n23\n".repeat(10)),
        ("a.weight", &weights),
        ("b", &make_data(300..400)),
        ("b.group", &"10\n".repeat(10)),
    ]);
    check_shards(&parse_options("on_error=skip"), directory.path());
    check_shards(&parse_options("on_error=skip holdout=test holdout_period=3"), directory.path());
    compress_file(&directory.path().join("a"));
    check_shards(&parse_options("on_error=skip"), directory.path());
}

#[test]
fn shards_agree_on_holdout_and_renumbered_qids() {
    let make_fold = |labels| make_rows(labels, |label| format!("qid:{} 1:1", label % 200 / 7));
    let directory = create_directory(&[("a", &make_fold(0..200)), ("b", &make_fold(200..400))]);
    for is_compressed in [false, true] {
        if is_compressed {
            compress_file(&directory.path().join("a"));
        }
        check_shards(&parse_options("renumber_qids"), directory.path());
        check_shards(&parse_options("holdout=train holdout_period=3"), directory.path());
        check_shards(&parse_options("holdout=test holdout_after=9"), directory.path());
    }
}

#[test]
fn header_row_count_is_verified_by_at_least_one_shard() {
    for (declared_count, is_compressed) in [(100, false), (101, false), (100, true), (101, true)] {
        let directory = create_directory(&[(
            "a",
            &(format!("{declared_count} 2 1\n") + &"0 1:1\n".repeat(100)),
        )]);
        if is_compressed {
            compress_file(&directory.path().join("a"));
        }
        let shards = (0..3)
            .map(|shard| parse_options("block_bytes=64").shard((shard, 3)).load(directory.path()));
        let row_count: Result<usize, _> = shards.map(|shard| shard.map(|data| data.rows())).sum();
        let expected = if declared_count == 100 { Ok(100) } else { Err(ErrorKind::HeaderMismatch) };
        assert_eq!(row_count.map_err(|error| error.kind()), expected);
    }
}

#[test]
fn byte_range_may_end_at_any_offset() {
    let text = b"1 1:1\n2 1:1\n3 1:1\n";
    for offset in 0..=text.len() as u64 {
        let labels = [0..offset, offset..text.len() as u64].map(|range| {
            let data = Options::new().byte_range(range).load(Input::bytes(text)).unwrap();
            data.labels.values().unwrap().to_vec()
        });
        assert_eq!(labels.concat(), [1.0, 2.0, 3.0], "split at {offset}");
    }
}

/// A shard scans for the next newline in chunks, and this line spans several of them.
#[test]
fn byte_range_starts_at_the_next_row_after_a_long_line() {
    let text = format!("1 1:1 #{}\n2 1:1\n3 1:1\n", "-".repeat(2100));
    let count_rows =
        |start, end| load_text(&format!("byte_range={start}:{end}"), &text).unwrap().rows();
    for offset in 1..100 {
        assert_eq!((count_rows(0, offset), count_rows(offset, 3000)), (1, 2), "split at {offset}");
    }
}

#[test]
fn shard_has_byte_offsets_and_its_errors_have_absolute_line_numbers() {
    let load_second_shard =
        |text: &[u8]| parse_options("origins shard=1/2").load(Input::bytes(text));
    let origin =
        load_second_shard(b"1 1:1\n2 1:1\n3 1:1\n4 1:1\n").unwrap().origins.unwrap().pop().unwrap();
    assert_eq!((origin.line, origin.offset), (None, 18));
    assert_eq!(load_second_shard(b"1 1:1\n2 1:1\n3 1:1\n4 1:x\n").unwrap_err().line(), Some(4));
}

#[test]
fn shards_of_arrays_do_not_split_queries() {
    use featline::{Arrays, Floats, Integers};
    let (offsets, qids): (Vec<u32>, Vec<u64>) =
        ((0..=60).collect(), (0..60).map(|row| row / 3).collect());
    let matrix =
        Arrays::new(Integers::U32(&offsets), Integers::U32(&[0; 60]), Floats::F32(&[1.0; 60]));
    let arrays = Arrays { qids: Some(&qids), ..matrix };
    let groups = (0..3).flat_map(|shard| {
        let options = Options::new().block_bytes(1).shard((shard, 3));
        options.load(Input::arrays(&arrays)).unwrap().groups().unwrap().unwrap()
    });
    assert_eq!(groups.collect::<Vec<_>>(), [3; 20]);
}
