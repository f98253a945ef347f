//! Borrowed rows, one at a time.

use crate::block::Row;
use crate::config::Projection;
use crate::error::Result;
use crate::number::Float;
use crate::read::{BlockReader, Detected, ErrorPolicy, OpenedInput, Tally};

/// A reader of the rows of an input, which background threads parse. Dropping it stops them.
///
/// ```
/// let mut rows = featline::Options::new().rows::<f32>("samples/clicks.vw")?;
/// let mut tags = Vec::new();
/// while let Some(row) = rows.next_row()? {
///     tags.extend(row.tag().map(|tag| tag.to_string()));
/// }
/// assert_eq!(tags[0], "visit-1");
/// # Ok::<(), featline::Error>(())
/// ```
pub struct Rows<'a, V: Float = f32> {
    reader: BlockReader<'a, V>,
    /// The rows of the current block that have not been returned.
    remaining: std::ops::Range<usize>,
}

impl<'a, V: Float> Rows<'a, V> {
    pub(crate) fn open(input: OpenedInput<'a>, projection: Projection) -> Result<Self> {
        Ok(Rows { reader: BlockReader::open(input, projection)?, remaining: 0..0 })
    }

    /// Returns the next row, or `None` at the end. The rows before an error are returned, and none
    /// after it.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<Row<'_, V>>> {
        while self.remaining.is_empty() {
            if !self.reader.advance(ErrorPolicy::Apply)? {
                return Ok(None);
            }
            self.remaining = 0..self.reader.get_current().map_or(0, |view| view.block.row_count());
        }
        let current = self.reader.get_current().zip(self.remaining.next());
        Ok(current.map(|(view, row)| view.block.row(view.text, row)))
    }

    /// The format, label type and files of the input.
    pub fn detected(&self) -> &Detected {
        &self.reader.detected
    }

    /// What has been skipped or repaired so far.
    pub fn tally(&self) -> &Tally {
        &self.reader.tally
    }
}
