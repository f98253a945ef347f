//! Applying LightGBM's sidecar files, which hold one number per line: query sizes, weights and
//! initial scores.

use std::io::{BufReader, Bytes, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sidecar_paths::SidecarPaths;
use super::source::{Content, InputPart, Source};
use crate::block::Block;
use crate::config::Limits;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{PeekableReader, read_error};
use crate::number::{self, Float, Number};
use crate::text;

/// Sets the first qid of each part's sidecar file, so that all shards agree on the qids.
pub(super) fn assign_first_qids(parts: &mut [InputPart], limits: &Limits) -> Result<()> {
    let mut sidecars = parts.iter_mut().flat_map(|part| &mut part.sidecars).peekable();
    while let Some(paths) = sidecars.next()
        && let Some(next) = sidecars.peek_mut()
    {
        let mut next_qid = paths.first_qid;
        if let Some(path) = &paths.query_sizes {
            let mut sizes = NumberReader::open(path, limits)?;
            while sizes.read_word()? {
                next_qid += 1;
            }
        }
        Arc::make_mut(next).first_qid = next_qid;
    }
    Ok(())
}

/// Reads the sidecar files of one data file in step with its blocks.
pub(super) struct SidecarReader {
    query_sizes: Option<NumberReader>,
    weights: Option<NumberReader>,
    initial_scores: Option<NumberReader>,
    pub remaining_query_rows: u64,
    next_qid: u64,
    /// The qid that the data file itself has for the previous row.
    previous_data_qid: Option<u64>,
}

impl SidecarReader {
    pub fn open(paths: &SidecarPaths, limits: &Limits) -> Result<SidecarReader> {
        let open = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| NumberReader::open(path, limits)).transpose()
        };
        Ok(SidecarReader {
            query_sizes: open(&paths.query_sizes)?,
            weights: open(&paths.weights)?,
            initial_scores: open(&paths.initial_scores)?,
            remaining_query_rows: 0,
            next_qid: paths.first_qid,
            previous_data_qid: None,
        })
    }

    /// Sets the rows' qids, weights and initial scores. An invalid row also consumes its numbers.
    /// The data's own qids and weights are kept if they agree with the sidecar files.
    pub fn apply<V: Float>(&mut self, block: &mut Block<V>) -> Result<()> {
        let initial_column = block.labels.columns().position(|column| column.name == "initial");
        let mut row = 0;
        for example in 0..block.counts.examples {
            let has_row = block.lines.get(row).is_some_and(|line| line.example == example);
            if let Some(sizes) = &mut self.query_sizes {
                let starts_query = self.remaining_query_rows == 0;
                while self.remaining_query_rows == 0 {
                    self.remaining_query_rows = sizes.read_number(|_| true)?;
                    self.next_qid += 1;
                }
                self.remaining_query_rows -= 1;
                let data_qid = block.qids.get(row).filter(|_| has_row);
                match (data_qid, std::mem::replace(&mut self.previous_data_qid, data_qid)) {
                    (None, _) if has_row => _ = block.qids.replace(row, self.next_qid - 1),
                    (Some(qid), Some(previous)) if (qid != previous) != starts_query => {
                        return Err(sizes.create_error("the data's own qids form other groups"));
                    }
                    _ => {}
                }
            }
            if let Some(weights) = &mut self.weights {
                let weight = weights.read_number(number::is_valid_weight)?;
                if has_row && block.weights.replace(row, weight).is_some_and(|own| own != weight) {
                    return Err(weights.create_error("the data has different weights of its own"));
                }
            }
            if let Some(scores) = &mut self.initial_scores {
                let score = scores.read_number(|score: &f64| score.is_finite())?;
                let column = initial_column.ok_or_else(|| {
                    scores.create_error("initial scores need the label type `simple`")
                })?;
                if has_row {
                    block.labels.set_in_row(row, column, score);
                }
            }
            row += usize::from(has_row);
        }
        Ok(())
    }

    /// Checks that no number remains at the end of the data file.
    pub fn finish(&mut self) -> Result<()> {
        let readers = [&mut self.query_sizes, &mut self.weights, &mut self.initial_scores];
        for reader in readers.into_iter().flatten() {
            if self.remaining_query_rows > 0 || reader.read_word()? {
                return Err(reader.create_error("it is for more rows than the data has"));
            }
        }
        Ok(())
    }
}

/// Reads numbers that are separated by white space.
struct NumberReader {
    path: PathBuf,
    bytes: Bytes<BufReader<PeekableReader>>,
    word: Vec<u8>,
    /// The line of `word`, from 1.
    line: u64,
    newline_count: u64,
}

impl NumberReader {
    fn open(path: &Path, limits: &Limits) -> Result<NumberReader> {
        // Without a version, a path is opened as a stream.
        let source = Source::Path(path.into(), None).open(limits.max_window_bytes, false);
        let Content::Stream(reader, _) =
            source.map_err(|error| error.with_path(Some(path)))?.content
        else {
            return Err(Error::new(ErrorKind::BadSideFile).with_path(Some(path)));
        };
        let bytes = BufReader::new(reader).bytes();
        Ok(NumberReader { path: path.into(), bytes, word: Vec::new(), line: 1, newline_count: 0 })
    }

    /// Returns `false` at the end of the file.
    fn read_word(&mut self) -> Result<bool> {
        const MAX_WORD_BYTES: usize = 1000;
        self.word.clear();
        while let Some(byte) = self.bytes.next() {
            let byte = byte.map_err(|cause| read_error(cause).with_path(Some(&self.path)))?;
            self.line = self.newline_count + 1;
            self.newline_count += u64::from(byte == b'\n');
            if self.word.len() > MAX_WORD_BYTES {
                return Err(self
                    .create_error("this is too long for a number")
                    .with_text(&self.word));
            } else if !byte.is_ascii_whitespace() {
                self.word.push(byte);
            } else if !self.word.is_empty() {
                break;
            }
        }
        Ok(!self.word.is_empty())
    }

    fn read_number<T: Number>(&mut self, is_valid: impl Fn(&T) -> bool) -> Result<T> {
        if !self.read_word()? {
            return Err(self.create_error("it is for fewer rows than the data has"));
        }
        let number = number::parse(text::strip_bom(&self.word)).ok().filter(is_valid);
        number.ok_or_else(|| {
            self.create_error("this is not a valid size, weight or score").with_text(&self.word)
        })
    }

    fn create_error(&self, note: &str) -> Error {
        let error = Error::new(ErrorKind::BadSideFile).with_note(note);
        error.with_line(self.line).with_path(Some(&self.path))
    }
}
