//! Rows are unchanged by conversion to another format and back.

use arbitrary::{Result, Unstructured};
use featline::arbitrary::Examples;
use featline::number::{self, Float};
use featline::options::LabelKind;
use featline::{Format, Input, Options};

use crate::outcome::{ReadOutcome, assert_items_eq, format_bytes, format_options};
use crate::storage::convert_bytes;

pub fn check_round_trip(u: &mut Unstructured) -> Result<()> {
    for _ in 0..8 {
        assert_float_round_trip(f32::from_bits(u.arbitrary()?));
        assert_float_round_trip(f64::from_bits(u.arbitrary()?));
    }
    let target_choice = u.int_in_range(0..=4)?;
    let block_bytes = *u.choose(&[50, 1000, 1 << 17])?;
    let examples: Examples = u.arbitrary()?;
    let (format, text) = (examples.format, &examples.text);
    let options = examples.options().block_bytes(block_bytes);
    let is_cacheable = format == Format::Vw && examples.label != LabelKind::Word;
    let target = match target_choice {
        0 => Format::Parquet,
        1 => Format::Arrow,
        2 | 3 if is_cacheable => Format::VwCache,
        _ => format,
    };
    let context = format!("to={target} {}{}", format_options(&options), format_bytes(text));
    let convert_or_panic = |options: &Options, bytes: &[u8], target| {
        convert_bytes(options, bytes, target).unwrap_or_else(|error| panic!("{error}: {context}"))
    };

    let converted = convert_or_panic(&options, text, target);
    // A table stores its reading options in its metadata.
    let is_table = matches!(target, Format::Parquet | Format::Arrow);
    let target_options = if is_table { Options::new() } else { options.clone() };
    let restored = convert_or_panic(&target_options, &converted, format);
    let read_rows = if target == Format::VwCache { read_cacheable_data } else { read_all_data };
    let expected = read_rows(&options, text);
    assert_items_eq(&read_rows(&target_options, &converted), &expected, &context);
    assert_items_eq(&read_rows(&options, &restored), &expected, &context);
    Ok(())
}

fn detect_events(options: &Options, bytes: &[u8]) -> bool {
    options.detect(Input::bytes(bytes)).is_ok_and(|detected| detected.has_events)
}

/// Formats the event index and the content of each row, and then the result of the read.
fn read_all_data(options: &Options, bytes: &[u8]) -> Vec<String> {
    let outcome = ReadOutcome::read(options, Input::bytes(bytes));
    let has_events = detect_events(options, bytes);
    let rows = outcome.rows.iter();
    let rows = rows.map(|row| format!("{:?} {}", row.event.filter(|_| has_events), row.content));
    rows.chain([outcome.format_result()]).collect()
}

/// Like [`read_all_data`], but limited to what VW's cache preserves: nonzero `f32` values without
/// feature names, grouped by the first byte of their namespace.
fn read_cacheable_data(options: &Options, bytes: &[u8]) -> Vec<String> {
    let has_events = detect_events(options, bytes);
    let mut rows = Vec::new();
    let result = options.for_each_row::<f32>(Input::bytes(bytes), |row| {
        let mut entries = Vec::new();
        for namespace in row.namespaces() {
            let first_byte = namespace.name().first();
            let nonzero = namespace.features().filter(|feature| feature.value != 0.0);
            entries.extend(nonzero.map(|feature| (first_byte, feature.index, feature.value)));
        }
        entries.sort_by_key(|&(first_byte, ..)| first_byte);
        let event = row.event().filter(|_| has_events);
        rows.push(format!("{event:?} {:?} {:?} {entries:?}", row.label(), row.tag()));
    });
    rows.push(format!("{:?}", result.err()));
    rows
}

/// Asserts that writing and parsing `value` preserves its bits (a NaN may become any NaN), and that
/// `is_nan_pattern` and `is_inf_pattern` classify it correctly.
pub fn assert_float_round_trip<V: Float>(value: V) {
    let mut text = Vec::new();
    number::write_float(&mut text, value);
    let parsed = number::parse::<V>(&text).expect("`write_float` should write a valid number");
    let (actual, expected): (f64, f64) = (parsed.into(), value.into());
    let are_both_nan = actual.is_nan() && expected.is_nan();
    assert!(actual.to_bits() == expected.to_bits() || are_both_nan, "{expected:e}");
    let classification = (number::is_nan_pattern(value), number::is_inf_pattern(value));
    assert_eq!(classification, (expected.is_nan(), expected.is_infinite()), "{expected:e}");
}
