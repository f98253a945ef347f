//! Events: examples that span several lines and end at a blank line.
//!
//! Cases use the notation of [`crate::table`]. Write an input with `\n` if it has blank lines.

use featline::label::Outcome;
use featline::{Dataset, Input};

use crate::table::{View::Labels, check_cases, check_cases_with, load_text, parse_options};

const EVENT: &str = "shared |u a\n|a x\n0:1.5:0.25 |a y\n";

fn list_row_ranges(data: &Dataset) -> Vec<(usize, usize)> {
    data.events.iter().flatten().map(|event| (event.rows.start, event.rows.end)).collect()
}

#[test]
fn event_table_has_one_entry_per_event() {
    let text = format!("{EVENT}\n7:-1:0.5 |a x\n|a y\n|a z\n\nshared |u b\n|a x\n");
    for block_bytes in [1, 20, 1000] {
        let data = load_text(&format!("block_bytes={block_bytes}"), &text).unwrap();
        let events = data.events.iter().flatten();
        let events: Vec<_> =
            events.map(|event| (event.rows.clone(), event.line, event.outcome)).collect();
        let make_outcome = |actions, chosen, cost, probability| Outcome {
            actions,
            chosen: Some(chosen),
            cost: Some(cost),
            probability: Some(probability),
        };
        assert_eq!(
            events,
            [
                (0..3, Some(1), make_outcome(2, 1, 1.5, 0.25)),
                (3..6, Some(5), make_outcome(3, 0, -1.0, 0.5)),
                (6..8, Some(9), Outcome::among(1)),
            ]
        );
        assert_eq!(data.labels.numbers("shared").unwrap(), [1., 0., 0., 0., 0., 0., 1., 0.]);
        assert_eq!(data.labels.offsets("costs").unwrap(), [0, 0, 0, 1, 2, 2, 2, 2, 2]);
        assert_eq!(data.labels.numbers("costs.cost").unwrap(), [1.5, -1.0]);
    }
}

#[test]
fn any_run_of_blank_lines_separates_events() {
    for separator in ["\n", "\n\n\n", "  \n", "\t\r\n"] {
        for last_event in [EVENT, EVENT.trim_end(), &format!("{EVENT}\n\n")] {
            let data = load_text("", &format!("{EVENT}{separator}{last_event}")).unwrap();
            assert_eq!(list_row_ranges(&data), [(0, 3), (3, 6)], "{separator:?} {last_event:?}");
        }
    }
    check_cases_with(Labels, "label=cb_adf", &[("|a x\n \n|a y\n", "[] / [] ! spaces-line")]);
}

#[test]
fn end_of_file_terminates_an_event() {
    let files = [EVENT, EVENT].map(|text| Input::bytes(text.as_bytes()));
    assert_eq!(list_row_ranges(&featline::load(Input::all(files)).unwrap()), [(0, 3), (3, 6)]);
}

#[test]
fn multiline_enables_events_for_any_label_type() {
    let text = "1 |a x\n2 |a y\n\n3 |a z\n";
    assert_eq!(load_text("", text).unwrap().events, None);
    assert_eq!(list_row_ranges(&load_text("multiline", text).unwrap()), [(0, 2), (2, 3)]);
    let mut events = Vec::new();
    let input = Input::bytes(text.as_bytes());
    parse_options("block_bytes=1")
        .for_each_row::<f32>(input, |row| events.extend(row.event()))
        .unwrap();
    assert_eq!(events, [0, 0, 1]);
}

#[test]
fn event_structure_is_validated() {
    let slots = "slates action 0 | a / slates slot |";
    check_cases(
        Labels,
        &[
            ("", &format!("{EVENT}\nshared |u a\n"), "error no-action 5:1"),
            ("", &format!("{EVENT}{EVENT}"), "error event-order 4:1"),
            ("label=cb_adf", "|a x / shared |u a", "error event-order 2:1"),
            ("label=cb_adf", "0:1:0.5 |a x / 0:2:0.5 |a y", "error several-costs 2:1"),
            ("label=cb_adf", "1 |a x / 2 |a y", "error missing-cost 1:1 … looks like `simple`"),
            ("label=simple", EVENT, "error bad-label 1:1 … looks like `cb_adf`"),
            ("label=cs_ldf", "shared |u a / 1:0 |a x / 2:1 |a y", "shared [] / [(1 0)] / [(2 1)]"),
            ("label=cs_ldf", "1:0 |a x / shared |u a", "error event-order 2:1"),
            ("", "ccb shared | / ccb slot |", "error no-action 1:1"),
            ("", "ccb action | / ccb slot | / ccb action |", "error event-order 3:1"),
            ("", "ccb shared | / ccb action | / | x", "error bad-label-shape 3:1"),
            ("", &format!("slates shared 1 | / {slots}"), "error missing-cost 3:1"),
            ("", &format!("slates action 1 | / {slots}"), "error no-such-action 1:1"),
        ],
    );
}

#[test]
fn limits_bound_the_rows_and_the_expanded_features_of_an_event() {
    let event = "shared |s a b / |a x / |a y / |a z";
    for (settings, code) in [
        ("max_event_rows=3", Some("too-many-rows")),
        ("max_event_rows=4", None),
        ("interactions=sa max_row_features=10", Some("too-many-features")),
        ("interactions=sa max_row_features=11", None),
    ] {
        assert_eq!(
            load_text(settings, event).err().map(|error| error.kind().code()),
            code,
            "{settings}"
        );
    }
}
