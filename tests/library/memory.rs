//! Reading allocates nothing per line, and no count in a file determines an allocation's size.
//!
//! Add an entry to [`SAMPLES`] for each new parser or transform. [`crate::allocator`] counts and
//! limits the allocations.

use std::hint::black_box;
use std::io::{self, Read};

use featline::kernel::Kernel;
use featline::{ErrorKind, Input, LineParser};

use crate::allocator::{measure_allocations, with_allocation_limit};
use crate::table::{expand_input, load_text, parse_options};

/// `(settings, input)` in the notation of [`crate::table`], one for each parser code path.
const SAMPLES: &[(&str, &str)] = &[
    ("format=svmlight", "1 qid:3 1:0.5 7:1e-3 cost:2 # note / -1 qid:3 9:1 2:3.141592653589793"),
    ("format=svmlight", "1 18000000000000000000:1 / 0 1:1"),
    ("format=svmlight bits=10", "1 18000000000000000000:1 / 0 1:1"),
    ("format=svmlight label=multilabel columns=2:9", "1,2,3 1:1 5:2 /  4:1"),
    ("format=svmlight label=word", "cat 1:1 / dog 2:1"),
    ("format=libffm", "1 0:1:0.5 2:7:1"),
    ("format=multislot schema=y:label,id:u64,x:f32:2", "1 0 2 17 4 2 0.5 1.5"),
    ("format=slots schema=click:label,7:u64", "click:1 7:9921 7:4"),
    ("format=vw", "1 2 'tag |a x y:0.5 z:word :2 |b:2 7 x / |a x x"),
    ("format=vw interactions=ab interactions=::: ngram=2 constant", "1 |a x y |b z w"),
    ("format=vw interactions=::", "1 |a x y |b z / 0 |a x |c z"),
    ("format=vw sort_features ignore=b", "1 |a x y x |b z w"),
    ("format=vw named_labels=cat,dog", "dog |a x"),
    ("format=vw label=cs", "1:0.5 2:1 |a x"),
    ("format=vw label=cb_adf", "shared |u a\n|a x\n0:1.5:0.25 |a y\n\n"),
    ("format=vw label=ccb", "ccb action |a x\nccb slot 0:1:1 0 |s y\n\n"),
    ("format=vw label=slates", "slates action 0 |a x\nslates slot 0:1 |s y\n\n"),
    ("format=vw label=continuous", "ca 1:2:3 pdf 0:1:1 |a x"),
];

#[test]
fn line_parser_does_not_allocate_after_warm_up() {
    let long_lines = [("format=svmlight", "1", " 12:0.25"), ("format=vw", "1 |a", " name:0.25")];
    let long_lines = long_lines
        .map(|(settings, prefix, feature)| (settings, prefix.to_owned() + &feature.repeat(100)));
    let long_lines = long_lines.iter().map(|(settings, line)| (*settings, &**line));
    let mut failures = Vec::new();
    for (settings, input) in SAMPLES.iter().copied().chain(long_lines) {
        for kernel in Kernel::available() {
            let options = parse_options(settings).kernel(kernel.backend());
            let (mut parser, text) =
                (LineParser::<f32>::with_options(&options).unwrap(), expand_input(input));
            let mut parse_all = || {
                for line in text.lines().chain(text.lines()) {
                    black_box(parser.parse(line.as_bytes()).unwrap().map(|row| row.values()));
                }
            };
            parse_all();
            failures.extend((measure_allocations(parse_all).count > 0).then_some(settings));
        }
    }
    failures.dedup();
    assert_eq!(failures, [""; 0]);
}

#[test]
fn readers_do_not_allocate_per_line() {
    type ReadOperation = fn(&featline::Options, Input);
    let operations: [(&str, ReadOperation); 3] = [
        ("rows", |options, input| _ = options.for_each_row::<f32>(input, |_| {}).unwrap()),
        ("stats", |options, input| _ = options.stats(input).unwrap()),
        ("load", |options, input| _ = options.load(input).unwrap()),
    ];
    let mut failures = Vec::new();
    for (settings, input) in SAMPLES {
        let options = parse_options(settings).threads(1).block_bytes(1 << 15);
        for (name, operation) in operations {
            // Both inputs exceed the detection sample, and let every buffer reach its final size.
            let repeat_count = (1 << 17) / input.len();
            let [baseline_count, doubled_count] =
                [repeat_count, 2 * repeat_count].map(|repeat_count| {
                    let text = expand_input(input).repeat(repeat_count);
                    measure_allocations(|| operation(&options, Input::bytes(text.as_bytes()))).count
                });
            failures.extend(
                (doubled_count > baseline_count + repeat_count as u64 / 100)
                    .then(|| format!("{name} {settings}")),
            );
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn allocation_size_is_independent_of_declared_counts() {
    let cases = [
        ("", "1 4000000:1", None),
        ("", "1 18000000000000000000:1", None),
        ("n_features=1000000000000", "1 1:1", None),
        ("bits=32", "1 |a x", None),
        ("", "1000000000000000000 1000000000000000000 5 / 1 1:1", Some(ErrorKind::HeaderMismatch)),
        ("format=multislot schema=a:u64", "1000000000000000000 1", Some(ErrorKind::MissingSlot)),
    ];
    for (settings, input, expected_error) in cases {
        let stats = measure_allocations(|| {
            assert_eq!(load_text(settings, input).err().map(|error| error.kind()), expected_error)
        });
        assert!(stats.max_size < 1 << 20, "{input}: {stats:?}");
    }
}

#[test]
fn unselected_columns_are_not_stored() {
    let row: String = (0..100).map(|index| format!(" {index}:1")).collect();
    let text = format!("1{row}\n").repeat(5000);
    let options = parse_options("threads=1 block_bytes=8192 columns=4:7");
    let data =
        with_allocation_limit(1 << 20, || options.load(Input::bytes(text.as_bytes()))).unwrap();
    assert_eq!(data.entries(), 15_000);
}

#[test]
fn allocation_failure_is_an_error_that_suggests_batches() {
    let text = "1 1:1 2:2 3:3 4:4\n".repeat(100_000);
    let options = parse_options("threads=1 block_bytes=8192");
    let error =
        with_allocation_limit(1 << 20, || options.load(Input::bytes(text.as_bytes()))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert!(error.kind().hint().contains("batches"));

    let row_count = with_allocation_limit(1 << 20, || {
        let batches = options.batches::<f32>(Input::bytes(text.as_bytes()), 1000).unwrap();
        batches.map(|batch| batch.unwrap().rows()).sum::<usize>()
    });
    assert_eq!(row_count, 100_000);
}

#[test]
fn infinite_line_event_or_query_is_rejected() {
    struct CyclicReader {
        pattern: &'static [u8],
        position: usize,
    }
    impl Read for CyclicReader {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let bytes = self.pattern.iter().cycle().skip(self.position % self.pattern.len());
            buffer.iter_mut().zip(bytes).for_each(|(destination, byte)| *destination = *byte);
            self.position += buffer.len();
            Ok(buffer.len())
        }
    }
    let cases: [(&str, &[u8], _); 4] = [
        ("", b"1 1:1 ", ErrorKind::LineTooLong),
        ("", b"\0\x01", ErrorKind::LineTooLong),
        ("label=cb_adf", b"|a x\n", ErrorKind::UnitTooLong),
        ("", b"1 qid:1 1:1\n", ErrorKind::UnitTooLong),
    ];
    for (settings, pattern, kind) in cases {
        let options = parse_options(settings).max_line_bytes(1 << 16).max_unit_bytes(1 << 16);
        for options in [options.clone(), options.set("on_error", "skip").unwrap()] {
            let mut batches = options
                .batches::<f32>(Input::reader(CyclicReader { pattern, position: 0 }), 10)
                .unwrap();
            assert_eq!(
                batches.next().unwrap().unwrap_err().kind(),
                kind,
                "{}",
                pattern.escape_ascii()
            );
        }
    }
}
