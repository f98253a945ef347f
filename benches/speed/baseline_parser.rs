//! The baseline SVMlight parser: a buffered reader, memchr and lexical-core, appending to `Vec`s.

use std::io::{BufRead, BufReader, Read};

use lexical_core::{FromLexical, parse_partial};

use crate::suite::{Measurement, compute_matrix_checksum, measure};

#[derive(Default)]
pub struct BaselineParser<I = u32, V = f32> {
    /// Whether to sort the entries of each row by index.
    pub sorts_rows: bool,
    labels: Vec<f64>,
    qids: Vec<u64>,
    row_ends: Vec<usize>,
    indices: Vec<I>,
    pub values: Vec<V>,
    sort_buffer: Vec<(I, V)>,
}

impl<I, V> BaselineParser<I, V>
where
    I: FromLexical + Ord + Into<u64>,
    V: FromLexical + Into<f64>,
{
    pub fn measure_load(self, source: impl Read) -> Measurement {
        let load = || self.load(source).expect("the input should be valid");
        measure(load, |parser| {
            compute_matrix_checksum(
                parser.indices.iter().map(|&index| index.into()),
                &parser.values,
            )
        })
    }

    fn load(mut self, source: impl Read) -> Option<Self> {
        let mut reader = BufReader::with_capacity(256 << 10, source);
        // The line that crosses the end of the buffer.
        let mut straddling_line = Vec::new();
        loop {
            let buffer = reader.fill_buf().ok()?;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', buffer) {
                self.parse_line(&buffer[start..end])?;
                start = end + 1;
            }
            reader.consume(start);
            straddling_line.clear();
            if reader.read_until(b'\n', &mut straddling_line).ok()? == 0 {
                return Some(self);
            }
            self.parse_line(straddling_line.trim_ascii_end())?;
        }
    }

    #[inline]
    pub fn parse_line(&mut self, line: &[u8]) -> Option<()> {
        let (label, length) = parse_partial(line).ok()?;
        self.labels.push(label);
        let (row_start, mut rest) = (self.values.len(), line[length..].trim_ascii_start());
        if let Some(qid) = rest.strip_prefix(b"qid:") {
            let (value, length) = parse_partial(qid).ok()?;
            self.qids.push(value);
            rest = qid[length..].trim_ascii_start();
        }
        while !matches!(rest, [] | [b'#', ..]) {
            let (index, length) = parse_partial(rest).ok()?;
            rest = rest[length..].strip_prefix(b":")?;
            let (value, length) = parse_partial(rest).ok()?;
            rest = rest[length..].trim_ascii_start();
            self.indices.push(index);
            self.values.push(value);
        }
        if self.sorts_rows {
            self.sort_last_row(row_start);
        }
        self.row_ends.push(self.values.len());
        Some(())
    }

    fn sort_last_row(&mut self, row_start: usize) {
        self.sort_buffer
            .extend(self.indices.drain(row_start..).zip(self.values.drain(row_start..)));
        self.sort_buffer.sort_unstable_by_key(|pair| pair.0);
        self.indices.extend(self.sort_buffer.iter().map(|pair| pair.0));
        self.values.extend(self.sort_buffer.drain(..).map(|pair| pair.1));
    }

    pub fn clear(&mut self) {
        self.labels.clear();
        self.qids.clear();
        self.row_ends.clear();
        self.indices.clear();
        self.values.clear();
    }
}
