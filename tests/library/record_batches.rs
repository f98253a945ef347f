//! Batch boundaries of `Options::record_batches`, for many small files and for streams.
//!
//! The contents of Arrow batches are tested against pyarrow in `tests/peers/test_tables.py`.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use featline::{ErrorKind, Format, Input, Options, WriteOptions};

#[test]
fn small_files_share_a_batch_that_is_yielded_before_a_later_error() {
    let directory = tempfile::tempdir().unwrap();
    for index in 0..=100 {
        let text = if index < 100 { "1 1:1\n" } else { "1 x\n" };
        std::fs::write(directory.path().join(format!("{index}.svm")), text).unwrap();
    }
    let options = Options::new().format(Format::Svmlight);
    let mut batches =
        options.record_batches::<f32>(directory.path(), &WriteOptions::new()).unwrap();
    assert_eq!(batches.next_batch().unwrap().unwrap().num_rows(), 100);
    assert_eq!(batches.next_batch().unwrap_err().kind(), ErrorKind::BadPair);
    assert!(batches.next_batch().unwrap().is_none());
}

#[test]
fn stream_rows_are_yielded_without_waiting_for_more_input() {
    let (reader, mut writer) = io::pipe().unwrap();
    let (sender, row_counts) = mpsc::channel();
    thread::spawn(move || {
        let options = Options::new().format(Format::Svmlight).set("label", "simple").unwrap();
        let batches = options.record_batches::<f32>(Input::reader(reader), &WriteOptions::new());
        batches.unwrap().try_for_each(|batch| sender.send(batch.unwrap().num_rows()))
    });
    for _ in 0..3 {
        writer.write_all(b"1 1:1\n").unwrap();
        assert_eq!(row_counts.recv_timeout(Duration::from_secs(60)), Ok(1));
    }
}
