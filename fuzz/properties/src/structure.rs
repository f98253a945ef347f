//! A generated file parses to the model that it was generated from.

use arbitrary::{Result, Unstructured};
use featline::arbitrary::Examples;
use featline::{Input, LineParser, Namespace, OwnedRow, Row};

use crate::outcome::{assert_items_eq, format_bytes, format_row_content};

pub fn check_against_model(u: &mut Unstructured) -> Result<()> {
    let owned_row: OwnedRow<f64> = Unstructured::new(u.bytes(64)?).arbitrary()?;
    assert!(!owned_row.row().text().is_empty());

    let examples: Examples = u.arbitrary()?;
    let (options, context) = (examples.options(), format_bytes(&examples.text));
    let parser = LineParser::<f64>::with_options(&options).expect("the options should be valid");
    let mut row_count = 0;
    let result = options.for_each_row::<f64>(Input::bytes(&examples.text), |row| {
        let (model, label) = (&examples.rows[row_count], examples.labels.get(row_count));
        let location = (row.line(), row.offset());
        assert_eq!(location, (Some(model.line), model.offset as u64), "{context}");
        assert_eq!(format!("{:?}", row.label()), format!("{label:?}"), "{context}");
        assert_eq!((row.weight(), row.qid()), (model.weight, model.qid), "{context}");
        let texts = [row.tag(), row.comment()].map(|text| text.map(|text| text.to_string()));
        assert_eq!(texts, [model.tag.clone(), model.comment.clone()], "{context}");
        let actual_entries: Vec<_> =
            row.features().map(|feature| (feature.field, feature.index, feature.value)).collect();
        let expected_entries: Vec<_> =
            model.entries.iter().map(|entry| (entry.field, entry.index, entry.value)).collect();
        assert_items_eq(&actual_entries, &expected_entries, &context);
        let expected_names: Vec<_> =
            model.entries.iter().filter_map(|entry| entry.names.clone()).collect();
        assert_items_eq(&collect_names(row), &expected_names, &context);

        let reparsed = parser.parse_owned(row.text()).ok().flatten();
        let reparsed = reparsed.map(|owned_row| format_row_content(owned_row.row()));
        assert_eq!(reparsed, Some(format_row_content(row)), "{context}");
        row_count += 1;
    });
    assert_eq!(
        result.map(|_| row_count).map_err(|error| error.to_string()),
        Ok(examples.rows.len()),
        "{context}"
    );
    Ok(())
}

/// Returns the namespace name and the feature name of each feature.
fn collect_names(row: Row<f64>) -> Vec<[String; 2]> {
    let list_names = |namespace: Namespace<f64>| -> Vec<_> {
        namespace
            .features()
            .map(|feature| [namespace.name().to_string(), feature.name.to_string()])
            .collect()
    };
    row.namespaces().flat_map(list_names).collect()
}
