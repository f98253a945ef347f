//! Whether a file can be read together with the first file of its data set. Every source is
//! compared with the same reference, so a shard rejects what a whole read rejects.

use crate::config::{FileMetadata, ReadConfig, SyntaxConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::format::sample::{SAMPLE_BYTES, remove_partial_line};
use crate::format::{FormatDetector, with_format};
use crate::options::LabelKind;

fn mismatch_error(name: &str, actual: &str, expected: &str) -> Error {
    let quote =
        |value: &str| if value.is_empty() { "not set".into() } else { format!("`{value}`") };
    let detail =
        format!("`{name}` is {}, but {} in the first file", quote(actual), quote(expected));
    Error::new(ErrorKind::MixedFormats).with_note(detail)
}

/// Compares the metadata of a source other than the reference. Text has none.
pub(crate) fn check_metadata(syntax: &SyntaxConfig, actual: Option<&FileMetadata>) -> Result<()> {
    let (expected, actual) = match (&syntax.metadata, actual) {
        (None, None) => return Ok(()),
        (Some(expected), Some(actual)) => (expected, actual),
        (_, actual) => {
            let format = actual.map_or("text".into(), |actual| actual.format.id.to_string());
            return Err(mismatch_error("format", &format, &syntax.format.id.to_string()));
        }
    };
    let [actual_properties, expected_properties] =
        [actual, expected].map(FileMetadata::list_properties);
    for ((name, actual), (_, expected)) in actual_properties.iter().zip(&expected_properties) {
        // A table without the hash of its vocabulary can be compared only by the size of that.
        let is_unknown = *name == "vocabulary_hash" && (actual.is_empty() || expected.is_empty());
        if actual != expected && !is_unknown {
            return Err(mismatch_error(name, actual, expected));
        }
    }
    if actual.get_provenance("build_vocabulary").is_some() {
        let detail = "each file was written with `build_vocabulary`, so equal indices are different features";
        let hint =
            "write the files with one saved vocabulary, or convert their text in one command";
        return Err(Error::new(ErrorKind::MixedFormats).with_note(detail).with_hint(hint));
    }
    Ok(())
}

/// Rejects a source that on its own is clearly of another label type than the detected one. Only
/// cost-based types need this, because they parse each other's lines without an error.
/// `read_prefix` returns up to a given number of the source's first bytes, and whether that is all.
pub(crate) fn check_label_type(
    config: &ReadConfig,
    mut read_prefix: impl FnMut(usize) -> Result<(Vec<u8>, bool)>,
) -> Result<()> {
    use LabelKind::{Cb, CbAdf, CbEval, Cs, CsLdf};
    let syntax = &config.syntax;
    let detected_kind = syntax.label_kind.filter(|_| syntax.is_label_detected);
    let Some(expected @ (Cb | CbEval | Cs | CsLdf)) = detected_kind else { return Ok(()) };
    let (format, is_text, mut limit) =
        (syntax.format.id, syntax.format.is_text_input(), SAMPLE_BYTES);
    let prefix = loop {
        let (mut prefix, has_ended) = read_prefix(limit)?;
        if is_text && !has_ended {
            remove_partial_line(&mut prefix);
        }
        let max_unit_bytes = config.limits.max_unit_bytes;
        if has_ended
            || limit >= with_format!(format, |F| F::get_max_sample_bytes(&prefix, max_unit_bytes))
        {
            break prefix;
        }
        limit = limit.saturating_mul(4);
    };
    if with_format!(format, |F| F::is_label_uncertain(&prefix)) {
        return Ok(());
    }
    let actual = with_format!(format, |F| F::detect_label(&prefix))?;
    let is_clear = match (expected, actual) {
        (Cb | CbEval | Cs, CbAdf | CsLdf) => true,
        (Cb | CsLdf, Cs) | (Cs | CsLdf, Cb) => is_text,
        _ => false,
    };
    if !is_clear {
        return Ok(());
    }
    let detail = format!("its label type is `{actual}`, but that of the data set is `{expected}`");
    Err(Error::new(ErrorKind::MixedFormats).with_note(detail))
}
