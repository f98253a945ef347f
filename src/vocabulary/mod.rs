//! A mapping from feature names to column indices, and its file format.

mod hash_table;

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use bstr::BStr;
use hash_table::{KEY_BATCH_SIZE, Key, NameTable, PREFETCH_DISTANCE};

use crate::block::Texts;
use crate::error::{Error, ErrorKind, Result};
use crate::number;

/// The first line of a vocabulary file is this prefix, followed by the number of names.
const HEADER_PREFIX: &str = "featline vocabulary 1 ";

/// Maps each distinct feature name to its own column, as a collision-free alternative to hashing.
///
/// Columns are numbered from 0 in order of first appearance. Build a vocabulary on the training
/// set, and pass it when loading other data to get the same columns. The name of a VW feature is
/// `namespace|name`, which identifies it unambiguously.
///
/// ```
/// use featline::{Input, Options};
///
/// let train = Options::new().build_vocabulary(true).load(Input::bytes(b"1 |a w4 w424\n"))?;
/// let names = train.vocabulary.unwrap();
/// assert_eq!(names.column(b"a|w424"), Some(1));
///
/// let test = Options::new().vocabulary(names).load(Input::bytes(b"1 |a w424 new\n"))?;
/// assert_eq!((test.matrix.width(), test.entries(), test.tally.unknown_names), (2, 1, 1));
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Vocabulary {
    names: Texts,
    table: NameTable,
    /// The file that this was loaded from, which a conversion must not overwrite.
    pub(crate) path: Option<PathBuf>,
}

/// The column that a lookup yields for a name that is not in the vocabulary.
pub(crate) const UNKNOWN_COLUMN: u32 = u32::MAX;

impl Vocabulary {
    /// Creates a vocabulary in which column `i` has the `i`-th of `names`. A duplicate is an error.
    pub fn from_names(names: &Texts) -> Result<Vocabulary> {
        Vocabulary::from_distinct_names(names, |index| {
            Error::bad_option(format!("`names` has a duplicate at index {index}"))
        })
    }

    /// `build_error` is called with the index of the first name that repeats an earlier one.
    fn from_distinct_names(
        names: &Texts,
        build_error: impl FnOnce(usize) -> Error,
    ) -> Result<Vocabulary> {
        let (mut vocabulary, mut columns) = (Vocabulary::default(), Vec::new());
        vocabulary.insert_names(names, &mut columns)?;
        match (0..names.len()).find(|&index| columns[index] as usize != index) {
            Some(index) => Err(build_error(index).with_text(names.at(index))),
            None => Ok(vocabulary),
        }
    }

    /// Returns the number of names, which is also the number of columns.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Returns whether the vocabulary has no names.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Returns the names in column order.
    pub fn names(&self) -> &Texts {
        &self.names
    }

    /// Returns the column index of `name`, or `None` if it is not in the vocabulary.
    pub fn column(&self, name: &[u8]) -> Option<u32> {
        self.find_and_prefetch(&[self.table.compute_key(name, name.len())], 0, || name).ok()
    }

    /// Returns an order-dependent hash of the names. Arrow and Parquet files store it to identify
    /// their vocabulary.
    #[cfg(feature = "arrow")]
    pub(crate) fn compute_fingerprint(&self) -> String {
        let hash =
            |seed| self.names.iter().fold(seed, |hash, name| crate::hash::murmur3(name, hash));
        format!("{:08x}{:08x}", hash(0), hash(1))
    }

    /// Looks up `keys[index]`, which is the key of `get_name()`, and prefetches for a later key.
    /// The result is that of [`NameTable::find_column`].
    #[inline(always)]
    fn find_and_prefetch<'n>(
        &self,
        keys: &[Key],
        index: usize,
        get_name: impl Fn() -> &'n [u8],
    ) -> Result<u32, usize> {
        keys.get(index + PREFETCH_DISTANCE)
            .inspect(|later_key| self.table.prefetch_slots(later_key));
        self.table.find_column(keys[index], |column| self.names.at(column as usize) == get_name())
    }

    /// Computes the keys of one batch of `names`, beginning at index `start`, into `key_buffer`.
    /// Prefetches the slots of the first keys.
    #[inline]
    fn compute_keys<'k>(
        &self,
        names: &Texts,
        start: usize,
        key_buffer: &'k mut [Key; KEY_BATCH_SIZE],
    ) -> &'k [Key] {
        let keys = &mut key_buffer[..KEY_BATCH_SIZE.min(names.len() - start)];
        for (key, offsets) in keys.iter_mut().zip(names.offsets()[start..].windows(2)) {
            *key = self.table.compute_key(&names.bytes()[offsets[0]..], offsets[1] - offsets[0]);
        }
        keys.iter().take(PREFETCH_DISTANCE).for_each(|key| self.table.prefetch_slots(key));
        keys
    }

    /// Overwrites `columns` with the column of each of `names`, or with [`UNKNOWN_COLUMN`].
    pub(crate) fn look_up_columns(&self, names: &Texts, columns: &mut Vec<u32>) {
        let mut key_buffer = [Key::default(); KEY_BATCH_SIZE];
        columns.clear();
        for start in (0..names.len()).step_by(KEY_BATCH_SIZE) {
            let keys = self.compute_keys(names, start, &mut key_buffer);
            columns.extend((0..keys.len()).map(|index| {
                self.find_and_prefetch(keys, index, || names.at(start + index))
                    .unwrap_or(UNKNOWN_COLUMN)
            }));
        }
    }

    /// Overwrites `columns` with the column of each of `names`. An unknown name is inserted, and
    /// gets the next unused column.
    pub(crate) fn insert_names(&mut self, names: &Texts, columns: &mut Vec<u32>) -> Result<()> {
        if self.len() + names.len() >= UNKNOWN_COLUMN as usize {
            return Err(Error::new(ErrorKind::OutOfMemory));
        }
        self.names.reserve(names.len(), names.bytes().len(), None)?;
        let mut key_buffer = [Key::default(); KEY_BATCH_SIZE];
        columns.clear();
        for start in (0..names.len()).step_by(KEY_BATCH_SIZE) {
            self.table.ensure_capacity(self.len() + KEY_BATCH_SIZE.min(names.len()))?;
            let keys = self.compute_keys(names, start, &mut key_buffer);
            columns.extend((0..keys.len()).map(|index| {
                self.find_and_prefetch(keys, index, || names.at(start + index)).unwrap_or_else(
                    |slot_index| {
                        let column = self.len() as u32;
                        self.table.insert_key(slot_index, keys[index], column);
                        self.names.push(names.at(start + index));
                        column
                    },
                )
            }));
        }
        Ok(())
    }

    /// Loads a vocabulary from a file that was written by [`save`](Self::save).
    pub fn open(path: impl AsRef<Path>) -> Result<Vocabulary> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| Error::io(ErrorKind::Open, cause));
        let vocabulary =
            file.and_then(Vocabulary::read).map_err(|error| error.with_path(Some(path)))?;
        Ok(Vocabulary { path: Some(path.into()), ..vocabulary })
    }

    /// Reads a vocabulary in the format of [`write`](Self::write). A wrong header, a wrong number
    /// of names or a duplicate name is an [`ErrorKind::BadVocabulary`] error.
    pub fn read(reader: impl Read) -> Result<Vocabulary> {
        /// The maximum of `max_line_bytes`, which bounds the length of a name.
        const MAX_LINE_LENGTH: u64 = 1 << 30;
        let (mut reader, mut line) = (BufReader::new(reader), Vec::new());
        // Returns whether the line is terminated.
        let mut read_line = |line: &mut Vec<u8>, max_length| {
            line.clear();
            let result = reader.by_ref().take(max_length).read_until(b'\n', line);
            result.map_err(|cause| Error::io(ErrorKind::Read, cause))?;
            let is_terminated = line.pop_if(|last| *last == b'\n').is_some();
            line.pop_if(|last| *last == b'\r');
            Ok::<_, Error>(is_terminated)
        };
        let build_format_error = |line_number: u64, note: String| {
            Error::new(ErrorKind::BadVocabulary).with_line(line_number).with_note(note)
        };

        read_line(&mut line, 100)?;
        let name_count = crate::text::strip_bom(&line).strip_prefix(HEADER_PREFIX.as_bytes());
        let name_count = name_count.and_then(|name_count| number::parse::<u32>(name_count).ok());
        let name_count = name_count.ok_or_else(|| {
            build_format_error(1, format!("expected the header `{HEADER_PREFIX}<count>`"))
        })?;
        let mut names = Texts::default();
        for line_number in 2..u64::from(name_count) + 2 {
            if !read_line(&mut line, MAX_LINE_LENGTH)? {
                let note =
                    format!("the header declares {name_count} names, found only {}", names.len());
                return Err(build_format_error(line_number, note));
            }
            names.push(&line);
        }
        read_line(&mut line, 100)?;
        if !line.is_empty() {
            let note = format!("the header declares {name_count} names, found more");
            return Err(build_format_error(u64::from(name_count) + 2, note));
        }
        Vocabulary::from_distinct_names(&names, |index| {
            build_format_error(index as u64 + 2, "duplicate name".into())
        })
    }

    /// Writes the line `featline vocabulary 1 <count>`, followed by one name per line in column
    /// order. A name that contains CR or LF is an error.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = io::BufWriter::new(writer);
        writeln!(writer, "{HEADER_PREFIX}{}", self.len())?;
        for name in self.names.iter() {
            if memchr::memchr2(b'\n', b'\r', name).is_some() {
                return Err(io::Error::other(format!("the name {name:?} contains a newline")));
            }
            writer.write_all(name).and_then(|()| writer.write_all(b"\n"))?;
        }
        writer.flush()
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries::<&BStr, _>(self.names.iter()).finish()
    }
}
