//! Blocking and failing readers, progress callbacks, cancellation and files that are truncated
//! during a read.
//!
//! Wrap a test that could deadlock in [`run_with_timeout`].

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use featline::{ErrorKind, Input, Options};

use crate::table::{create_directory, parse_options};

/// Runs `test` on another thread, and panics if it panics or takes more than 60 seconds.
fn run_with_timeout(test: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel::<()>();
    let worker = thread::spawn(move || (test(), drop(sender)));
    assert_eq!(
        receiver.recv_timeout(Duration::from_secs(60)),
        Err(mpsc::RecvTimeoutError::Disconnected)
    );
    worker.join().unwrap();
}

#[test]
fn stream_yields_each_row_as_soon_as_its_line_is_complete() {
    let cases = [
        ("format=svmlight label=simple", "1\n", 1),
        ("format=svmlight label=simple", "1 qid:1 1:1\r\n", 1),
        ("format=vw label=simple", "1 |a x\n", 1),
        ("format=vw label=cb_adf", "shared |u a\n0:1:1 |a x\n\n", 2),
        ("format=multislot label=simple schema=y:label", "1 1\n", 1),
    ];
    for ((settings, record, row_count), thread_count) in
        cases.into_iter().flat_map(|case| [(case, 1), (case, 3)])
    {
        run_with_timeout(move || {
            let (reader, mut writer) = io::pipe().unwrap();
            writer.write_all(record.as_bytes()).unwrap();
            let mut rows = parse_options(settings)
                .threads(thread_count)
                .rows::<f32>(Input::reader(reader))
                .unwrap();
            for _ in 0..3 {
                (0..row_count).for_each(|_| assert!(rows.next_row().unwrap().is_some()));
                writer.write_all(record.as_bytes()).unwrap();
            }
            drop(writer);
            (0..=row_count).for_each(|row_index| {
                assert_eq!(rows.next_row().unwrap().is_some(), row_index < row_count)
            });
        });
    }
}

#[test]
fn stream_yields_each_batch_as_soon_as_it_is_full() {
    run_with_timeout(|| {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(b"1 |a x\n2 |a y\n3 |a").unwrap();
        let mut batches = parse_options("format=vw label=simple")
            .batches::<f32>(Input::reader(reader), 2)
            .unwrap();
        assert_eq!(batches.next().unwrap().unwrap().labels.values().unwrap(), [1.0, 2.0]);
    });
}

#[test]
fn progress_increases_monotonically_to_the_total() {
    let (text, reports) = ("1 1:1\n".repeat(1000), Arc::new(Mutex::new(Vec::new())));
    let shared_reports = reports.clone();
    let options = parse_options("block_bytes=600").progress(move |progress| {
        shared_reports.lock().unwrap().push((progress.bytes, progress.rows, progress.total_bytes));
        ControlFlow::Continue(())
    });
    options.load(Input::bytes(text.as_bytes())).unwrap();
    let reports = reports.lock().unwrap();
    assert!(reports.len() >= 10 && reports.is_sorted());
    assert_eq!(reports.last(), Some(&(6000, 1000, Some(6000))));
}

#[test]
fn progress_callback_can_cancel_a_blocked_read() {
    run_with_timeout(|| {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(b"1 |a x\n").unwrap();
        let call_counter = Mutex::new(0..);
        let options = parse_options("format=vw label=simple").progress(move |_| {
            let should_cancel = call_counter.lock().unwrap().next() >= Some(3);
            if should_cancel { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!(options.load(Input::reader(reader)).unwrap_err().kind(), ErrorKind::Cancelled);
    });
}

/// An in-memory reader whose channel disconnects when the reader is dropped.
struct DropNotifier(
    Cursor<Vec<u8>>,
    #[expect(dead_code, reason = "only its drop is observed")] mpsc::Sender<()>,
);

impl Read for DropNotifier {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for DropNotifier {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

#[test]
fn dropping_a_reader_stops_its_threads() {
    run_with_timeout(|| {
        // The input is larger than the prefetch limit.
        let text = "1 1:1\n".repeat(2 << 20).into_bytes();
        let options = parse_options("threads=4 block_bytes=4096");
        let make_reader = || {
            let (sender, receiver) = mpsc::channel();
            (DropNotifier(Cursor::new(text.clone()), sender), receiver)
        };

        let (file, receiver) = make_reader();
        let mut batches =
            options.batches::<f32>(Input::seekable(file, text.len() as u64), 10).unwrap();
        batches.next().unwrap().unwrap();
        assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Empty));
        drop(batches);
        assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Disconnected));

        // A stream's prefetch thread is not joined, because it may be blocked in `read`.
        let (stream, receiver) = make_reader();
        let mut rows = options.rows::<f32>(Input::reader(stream)).unwrap();
        rows.next_row().unwrap().unwrap();
        drop(rows);
        assert_eq!(receiver.recv(), Err(mpsc::RecvError));
    });
}

/// A reader that returns one error, and then end of file.
struct FailOnceReader(Option<io::ErrorKind>);

impl Read for FailOnceReader {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), |kind| Err(kind.into()))
    }
}

#[test]
fn read_error_is_reported_and_not_treated_as_end_of_file() {
    for (line_count, thread_count) in [(0, 1), (3, 1), (3, 3), (30_000, 1), (30_000, 3)] {
        let load_with_error = |kind| {
            let prefix = Cursor::new("1 1:1\n".repeat(line_count) + "1 1:1");
            let reader = prefix.chain(FailOnceReader(Some(kind))).chain(&b"5\n"[..]);
            parse_options("on_error=skip")
                .threads(thread_count)
                .load(Input::reader(reader).named("socket"))
        };
        let error = load_with_error(io::ErrorKind::ConnectionReset).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Read, Some("socket".as_ref())));
        assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::ConnectionReset);

        let resumed = load_with_error(io::ErrorKind::Interrupted).unwrap();
        assert_eq!((resumed.rows(), resumed.matrix.values().last()), (line_count + 1, Some(&15.0)));
    }
}

#[test]
fn file_truncated_during_a_read_is_an_error() {
    for thread_count in [1, 3] {
        let directory = create_directory(&[("a", &"1 1:1\n".repeat(100_000))]);
        let path = directory.path().join("a");
        let mut rows =
            Options::new().threads(thread_count).block_bytes(4096).rows::<f32>(&path).unwrap();
        rows.next_row().unwrap().unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_len(300_000).unwrap();
        let last_result = std::iter::repeat_with(|| rows.next_row().map(|row| row.is_some()))
            .find(|result| !matches!(result, Ok(true)));
        let error = last_result.unwrap().unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Read, Some(&*path)));
    }
}
