//! Detecting a cache, its layout and its label type.

use super::VwCache;
use super::record::{Record, parse_version};
use crate::block::Labels;
use crate::choice::Choice;
use crate::config::FileMetadata;
use crate::error::{Error, ErrorKind, Result};
use crate::format::FormatDetector;
use crate::format::label_types::find_vw_label_type;
use crate::format::sample::SAMPLE_BYTES;
use crate::label::{EventLabels, LabelType};
use crate::options::LabelKind;

impl FormatDetector for VwCache {
    /// A cache starts with the length of its version string, as a `u64`.
    fn matches_magic(magic: &[u8]) -> bool {
        matches!(magic, [1..=61, 0, 0, 0, 0, 0, 0, 0, ..])
    }

    /// Rejects a cache of a VW release before 9.0, whose records have another layout. The records
    /// decide, because featline could once write any `version` above the 9.x layout.
    fn check_records(metadata: &FileMetadata, label: &dyn LabelType, prefix: &[u8]) -> Result<()> {
        let version = metadata.writer_version.as_deref().unwrap_or_default();
        let is_old = parse_version(version).is_some_and(|(major, _)| major < 9);
        let Some(size) =
            prefix.first_chunk().map(|size| u64::from_le_bytes(*size)).filter(|_| is_old)
        else {
            return Ok(());
        };
        let exceeds_sample =
            prefix.len() >= SAMPLE_BYTES && (prefix.len() as u64 - 8..1 << 30).contains(&size);
        if exceeds_sample
            || size > 0 && Record::split(prefix, label, &mut Labels::new(label.columns())).is_some()
        {
            return Ok(());
        }
        Err(Error::new(ErrorKind::CacheVersion).with_note(format!("VW {version} wrote it")))
    }

    /// A cache does not record its label type, so take the first under which most records are whole.
    fn detect_label(prefix: &[u8]) -> Result<LabelKind> {
        let fit = |kind: LabelKind| {
            let label = find_vw_label_type(kind, &[])?;
            let (mut rest, mut labels) = (prefix, Labels::new(label.columns()));
            let (mut records, mut is_parted, mut event_start, mut are_events) = (0, false, 0, true);
            while let Some(record) = Record::split(rest, &*label, &mut labels) {
                let read = labels.get(records);
                // A list's length or item, read as a float, is tiny.
                let numbers = [read.value(), label.weight(read)];
                if numbers.iter().any(|number| (1e-45..1e-38).contains(number)) {
                    break;
                }
                is_parted |= record.is_blank || label.is_shared(read);
                if record.is_blank {
                    let event = EventLabels::new(
                        &labels,
                        std::mem::replace(&mut event_start, records + 1)..records,
                    );
                    are_events &= event.len() == 0 || label.event(event).is_ok();
                }
                (records, rest) = (records + 1, record.rest);
            }
            Some((records, if label.has_events() { is_parted && are_events } else { !is_parted }))
        };
        let kinds = LabelKind::ALL.iter().rev().copied();
        Ok(kinds
            .max_by_key(|&kind| fit(kind))
            .filter(|&kind| fit(kind) > Some((0, true)))
            .unwrap_or(LabelKind::Simple))
    }
}
