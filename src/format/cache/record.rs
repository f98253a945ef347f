//! The framing of a cache's records, which reading, writing and detection share.

use crate::block::Labels;
use crate::label::cache::Reader;
use crate::label::{Draft, LabelType};

/// The marker after the tag, for a blank line and for an example.
pub(super) const BLANK: u8 = b'1';
pub(super) const NOT_BLANK: u8 = b'0';

/// The major and minor numbers of a version such as `9.11.9`.
pub(super) fn parse_version(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

/// A record up to its features.
pub(super) struct Record<'t> {
    pub tag: &'t [u8],
    pub is_blank: bool,
    /// Each is a letter, a size, and that many bytes.
    pub groups: &'t [u8],
    pub rest: &'t [u8],
}

impl<'t> Record<'t> {
    /// Appends the record's label to `labels`, also if it then finds no whole record.
    #[inline]
    pub fn split(bytes: &'t [u8], kind: &dyn LabelType, labels: &mut Labels) -> Option<Record<'t>> {
        let mut reader = Reader(bytes);
        let size = usize::try_from(u64::from_le_bytes(reader.bytes()?)).ok()?;
        let mut rest = None;
        // VW itself ignores the size, so another writer may have left it 0.
        if size > 0 {
            let (record, after) = reader.0.split_at_checked(size)?;
            (reader.0, rest) = (record, Some(after));
        }
        kind.read_cache(&mut reader, &mut Draft::new(labels))?;
        let tag = reader.read_length_prefixed()?;
        let [mark @ (BLANK | NOT_BLANK), count] = reader.bytes()? else { return None };
        let groups = reader.0;
        for _ in 0..count {
            reader.bytes::<1>().and_then(|_| reader.read_length_prefixed())?;
        }
        let groups = crate::grammar::get_consumed_prefix(groups, reader.0);
        let is_whole = rest.is_none() || reader.0.is_empty();
        is_whole.then(|| Record {
            tag,
            is_blank: mark == BLANK,
            groups,
            rest: rest.unwrap_or(reader.0),
        })
    }
}
