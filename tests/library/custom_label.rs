//! A label type and a hash function that are defined outside the crate.
//!
//! The tests import both from `examples/custom_label.rs`, which keeps that example working.

#[path = "../../examples/custom_label.rs"]
mod example;

use example::{Interval, fnv};
use featline::{ErrorKind, Format, Input, Options, Output, WriteOptions};

use crate::table::format_matrix;

const TEXT: &[u8] = b"[2,5] |pump age:3\n[0.5,] |pump age:1\n|pump age:2\n";

#[test]
fn example_runs_successfully() {
    example::main().unwrap();
}

#[test]
fn load_uses_the_custom_label_type_and_hash() {
    let data = Options::new().label_type(Interval).hash_with(fnv).load(Input::bytes(TEXT)).unwrap();
    let age_index = fnv(b"age", fnv(b"pump", 0)) % (1 << 18);
    assert_eq!(
        format_matrix(&data),
        format!("2 5 {age_index}:3 / 0.5 _ {age_index}:1 / _ _ {age_index}:2")
    );
    assert_eq!(data.detected.label, "interval");
}

#[test]
fn custom_label_error_has_a_location() {
    let error = Options::new()
        .label_type(Interval)
        .load(Input::bytes(b"[1,2] |a\n[5,2] |a\n"))
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.line(), error.text()),
        (ErrorKind::BadLabelShape, Some(2), "[5,2]")
    );
}

#[test]
fn custom_labels_round_trip_through_each_format() {
    let options = Options::new().label_type(Interval);
    let expected = format_matrix(&options.load(Input::bytes(TEXT)).unwrap());
    for format in [Format::Vw, Format::VwCache, Format::Arrow, Format::Parquet] {
        let (mut encoded, write_options) = (Vec::new(), WriteOptions::new().to(format));
        options.convert(Input::bytes(TEXT), Output::writer(&mut encoded), &write_options).unwrap();
        assert_eq!(
            format_matrix(&options.load(Input::bytes(&encoded)).unwrap()),
            expected,
            "{format}"
        );
    }
}

#[test]
fn custom_label_is_serialized_by_column_in_any_text_format() {
    for text in [&b"[2,] |a x\n"[..], b"[2,] 1:1\n"] {
        let mut rows = Options::new().label_type(Interval).rows::<f32>(Input::bytes(text)).unwrap();
        let json = rows.next_row().unwrap().unwrap().to_json();
        assert!(json.contains(r#""label":{"low":2.0,"high":null}"#), "{json}");
    }
}
