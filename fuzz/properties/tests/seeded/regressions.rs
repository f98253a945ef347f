//! Regression tests for bugs that fuzzing found, and I/O failures that no property generates.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::ops::ControlFlow;

use featline::options::{LabelKind, OnError};
use featline::{Error, ErrorKind, Format, Input, Options, Output, WriteOptions};

fn encode_utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn open_stream(text: &str) -> Input<'static> {
    Input::reader(Cursor::new(text.to_owned()))
}

fn get_kind_and_line(error: Error) -> (ErrorKind, Option<u64>) {
    (error.kind(), error.line())
}

fn make_vw_options() -> Options {
    Options::new().format(Format::Vw).label(LabelKind::Simple)
}

#[test]
fn empty_utf16_file_has_no_rows() {
    for bom in [b"\xff\xfe", b"\xfe\xff"] {
        assert_eq!(make_vw_options().load(Input::bytes(bom)).unwrap().rows(), 0);
    }
}

#[test]
fn invalid_utf16_is_rejected() {
    let valid = encode_utf16("1 |a xy");
    let (truncated, lone_surrogate) = (&valid[..15], &[&valid[..14], b"\x00\xd8\n\0"].concat());
    for bytes in [truncated, lone_surrogate] {
        let error = make_vw_options().load(Input::bytes(bytes)).unwrap_err();
        assert!(error.message().ends_with("not valid UTF-16 at byte 14"), "{error}");
    }
}

#[test]
fn check_warns_about_utf16_when_first_block_is_blank() {
    let (bytes, options) = (encode_utf16("\n\n1 |a x\n"), make_vw_options().block_bytes(1));
    let totals = options.check::<f32>(Input::bytes(&bytes), 0, |_| ControlFlow::Continue(()));
    assert_eq!(totals.unwrap().counts, [(ErrorKind::ForeignText, 1)].into());
}

#[test]
fn line_too_long_error_is_independent_of_source_and_block_size() {
    let text = format!("1 1:1\n1{}\n", " 2:1".repeat(3000));
    for block_bytes in [1, 1 << 20] {
        for input in [Input::bytes(text.as_bytes()), open_stream(&text)] {
            let error = Options::new().max_line_bytes(99).block_bytes(block_bytes).load(input);
            let error = error.unwrap_err();
            assert_eq!(error.access_path(), Some("[1]"));
            assert_eq!(get_kind_and_line(error), (ErrorKind::LineTooLong, Some(2)));
        }
    }
}

#[test]
fn oversized_event_is_reported_at_its_first_line() {
    let text = format!("1 |a x\n\n\n{}", "1 |a x\n".repeat(2000));
    for block_bytes in [1, 1 << 20] {
        for input in [Input::bytes(text.as_bytes()), open_stream(&text)] {
            let options =
                make_vw_options().multiline(true).max_unit_bytes(99).block_bytes(block_bytes);
            assert_eq!(
                get_kind_and_line(options.load(input).unwrap_err()),
                (ErrorKind::UnitTooLong, Some(4))
            );
        }
    }
}

#[test]
fn shard_starting_inside_oversized_line_reports_error() {
    let text = format!("1 1:1\n1{}\n1 3:1\n", " 2:1".repeat(9000));
    let options = Options::new().max_line_bytes(99).max_unit_bytes(99).shard((1, 2));
    let error = options.load(Input::bytes(text.as_bytes())).unwrap_err();
    assert_eq!(get_kind_and_line(error), (ErrorKind::LineTooLong, Some(2)));
}

/// Converts `text` to Arrow IPC, and returns the line numbers of the rows in each non-empty shard.
fn read_table_shard_lines(text: &str, shard_count: u64) -> Vec<Vec<Option<u64>>> {
    let (mut table, write_options) = (Vec::new(), WriteOptions::new().to(Format::Arrow));
    Options::new().convert(open_stream(text), Output::writer(&mut table), &write_options).unwrap();
    let lines = (0..shard_count).map(|shard| {
        let (mut lines, options) = (Vec::new(), Options::new().shard((shard, shard_count)));
        options.for_each_row::<f32>(Input::bytes(&table), |row| lines.push(row.line())).unwrap();
        lines
    });
    lines.filter(|lines| !lines.is_empty()).collect()
}

#[test]
fn table_shards_do_not_split_queries() {
    let shards = read_table_shard_lines("1 qid:1 1:1\n1 qid:2 1:1\n0 qid:2 1:1\n", 2);
    assert_eq!(shards, [vec![Some(1)], vec![Some(2), Some(3)]]);
}

#[test]
fn table_shards_have_same_line_numbers_as_full_read() {
    let text = "1 |a x\n\n1 |a y\n\n1 |a z\n";
    assert_eq!(read_table_shard_lines(text, 2).concat(), read_table_shard_lines(text, 1)[0]);
}

/// Returns the number of rows that were delivered before the error, and the error.
fn read_until_error(options: &Options, input: Input, mut on_row: impl FnMut()) -> (u64, Error) {
    let mut row_count = 0;
    let result = options.for_each_row::<f32>(input, |_| {
        on_row();
        row_count += 1;
    });
    (row_count, result.unwrap_err())
}

#[test]
fn failing_reader_yields_complete_lines_before_its_error() {
    struct FailingReader;
    impl Read for FailingReader {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let input = Input::reader(b"1 |a x\n2 |a y\n3 |a cu".chain(FailingReader));
    let (row_count, error) =
        read_until_error(&make_vw_options().on_error(OnError::Skip), input, || ());
    assert_eq!(error.io_error().map(io::Error::kind), Some(io::ErrorKind::ConnectionReset));
    assert_eq!((row_count, get_kind_and_line(error)), (2, (ErrorKind::Read, Some(3))));
}

#[test]
fn file_truncated_during_read_is_an_error() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&b"1 |a x\n".repeat(20_000)).unwrap();
    let truncate_file = || File::set_len(file.as_file(), 70_000).unwrap();
    let options = make_vw_options().threads(1).block_bytes(1000);
    let (row_count, error) = read_until_error(&options, file.path().into(), truncate_file);
    assert_eq!(get_kind_and_line(error), (ErrorKind::Read, Some(row_count + 1)));
}

#[test]
fn pipe_yields_rows_immediately_and_ends_on_close() {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(b"0 |a x\n").unwrap();
    let mut rows = make_vw_options().rows::<f32>(Input::reader(reader)).unwrap();
    for label in 0..3 {
        assert_eq!(rows.next_row().unwrap().unwrap().label().value(), f64::from(label));
        writeln!(writer, "{} |a x", label + 1).unwrap();
    }
    drop(writer);
    assert!(rows.next_row().unwrap().is_some() && rows.next_row().unwrap().is_none());
}
