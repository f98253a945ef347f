//! `LineParser::parse_event` returns the same rows as reading a file, and validates the event.
//!
//! An equivalence case is `(settings, event of three rows)`; see [`crate::table`] for settings.

use featline::{Input, LineParser, Row};

use crate::table::parse_options;

fn list_features(row: Row) -> Vec<(u64, f32)> {
    row.features().map(|feature| (feature.index, feature.value)).collect()
}

fn make_parser(settings: &str) -> LineParser {
    LineParser::with_options(&parse_options(&format!("format=vw {settings}"))).unwrap()
}

#[test]
fn parse_event_matches_for_each_row() {
    let cases = [
        ("label=cb_adf interactions=ua", "shared |u x:2 y\n0:1:0.5 |a z\n|a w:3\n"),
        (
            "label=cs_ldf interactions=:: constant",
            "\r\nshared |u x\r\n1:1 |a z\r\n2:0 |a w\r\n\r\n",
        ),
        ("label=ccb interactions=us", "ccb shared |u x\nccb action |a y\nccb slot |s z"),
    ];
    for (settings, event) in cases {
        let mut expected = Vec::new();
        parse_options(settings)
            .for_each_row(Input::bytes(event.as_bytes()), |row| expected.push(list_features(row)))
            .unwrap();
        let mut parser = make_parser(settings);
        let actual: Vec<_> =
            parser.parse_event(event.as_bytes()).unwrap().map(list_features).collect();
        assert_eq!((actual.len(), &actual), (3, &expected));
    }
}

#[test]
fn parse_event_rejects_invalid_events() {
    let mut parser = make_parser("label=cb_adf");
    let mut get_code_and_line = |text: &[u8]| {
        let error = parser.parse_event(text).err().unwrap();
        (error.kind().code(), error.line().unwrap())
    };
    assert_eq!(get_code_and_line(b"0:1:0.5 |a x\n0:1:0.5 |a y"), ("several-costs", 2));
    assert_eq!(get_code_and_line(b"|a x\n\n|a y"), ("several-lines", 3));
    assert_eq!(get_code_and_line(b"|a x\n|a y:1z"), ("ambiguous-value", 2));
    assert_eq!(parser.parse_event(b"\n").unwrap().len(), 0);
    let error = make_parser("").parse_event(b"1 |a x").err().unwrap();
    assert_eq!(error.kind().code(), "bad-option");
}
