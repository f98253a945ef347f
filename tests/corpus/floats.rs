//! Float parsing, compared with the correctly rounded bits of hard-to-round numbers.
//!
//! Every `floats/*.txt.gz` of the corpus is read. A line has four space-separated fields: the bits
//! of the f16, the f32 and the f64 in hexadecimal, and the decimal text.

use std::fs;
use std::path::Path;

use featline::kernel::Kernel;
use featline::number;
use featline::text::{self, Span};

pub fn check_bits(corpus: &Path) {
    let mut number_count = 0;
    for entry in fs::read_dir(corpus.join("floats")).unwrap() {
        let path = entry.unwrap().path();
        if path.to_string_lossy().ends_with(".txt.gz") {
            number_count += check_file(&crate::read_gzip(&path));
        }
    }
    assert!(number_count > 10_000, "only {number_count} numbers were found");
}

/// Checks the scalar parser and every kernel, and returns the number of lines.
fn check_file(contents: &[u8]) -> usize {
    let (mut spans, mut expected) = (Vec::new(), Vec::new());
    for line in text::lines(contents) {
        let fields: Vec<_> = text::tokenize(line, b' ').collect();
        let parse_hex =
            |index: usize| u64::from_str_radix(str::from_utf8(fields[index]).unwrap(), 16).unwrap();
        let (token, bits) = (fields[3], (parse_hex(1) as u32, parse_hex(2)));
        let actual = (number::parse_f32(token).unwrap(), number::parse_f64(token).unwrap());
        assert_eq!((actual.0.to_bits(), actual.1.to_bits()), bits, "{}", token.escape_ascii());
        spans.push(Span::of(token, contents));
        expected.push(bits);
    }
    for kernel in Kernel::available() {
        let (mut singles, mut doubles) = (Vec::<f32>::new(), Vec::<f64>::new());
        kernel.parse_floats(contents, &spans, &mut singles).unwrap();
        kernel.parse_floats(contents, &spans, &mut doubles).unwrap();
        for (index, span) in spans.iter().enumerate() {
            let actual = (singles[index].to_bits(), doubles[index].to_bits());
            assert_eq!(actual, expected[index], "{kernel:?} {}", span.get(contents).escape_ascii());
        }
    }
    spans.len()
}
