//! Borrowed rows, owned rows and `LineParser`.
//!
//! Settings and inputs use the notation of [`crate::table`]. `parse_event` is tested in
//! [`crate::line_events`].

use std::thread;

use featline::{ErrorKind, Format, Input, LineParser, Options, Output, OwnedRow, WriteOptions};

use crate::table::{View, expand_input, format_row, load_text, parse_options};

#[test]
fn row_borrows_its_strings_from_the_input() {
    let text = b"1 'tag |space name:word\n";
    let mut rows = Options::new().rows::<f32>(Input::bytes(text)).unwrap();
    let row = rows.next_row().unwrap().unwrap();
    let (namespace, feature) = (row.namespaces().next().unwrap(), row.features().next().unwrap());
    let parts = [row.tag().unwrap(), namespace.name(), feature.name, feature.string.unwrap()];
    assert_eq!(
        parts.map(|part| part.as_ptr()),
        [3, 8, 14, 19].map(|offset| text[offset..].as_ptr())
    );
}

#[test]
fn owned_row_equals_the_borrowed_row() {
    let cases = [
        ("", "1 1:1 / 2 qid:3 sid:4 cost:2 18000000000000000000:1 # note / 0 #", Format::Parquet),
        ("", "1,2,3 1:1 /  2:1 / 4,5", Format::Arrow),
        ("label=word", "cat 1:1 / dog 2:1", Format::Arrow),
        ("", "1 0:1:1 / 0 2:3:4", Format::Arrow),
        ("", "1 |a x / 0 2 'tag |a x:y :2 | z |b / 1 't", Format::Parquet),
        ("", "shared |u a\n0:1:1 |a x\n\n0:2:1 t|a y\n", Format::VwCache),
        ("interactions=ab ngram=2 constant", "1 |a x |b y / 0 |a x y |b z", Format::Vw),
    ];
    for (settings, input, target) in cases {
        let (options, text, mut encoded) =
            (parse_options(settings), expand_input(input).into_bytes(), Vec::new());
        let write_options = WriteOptions::new().to(target);
        options.convert(Input::bytes(&text), Output::writer(&mut encoded), &write_options).unwrap();
        for (options, bytes) in [(options, text), (Options::new(), encoded)] {
            let describe_row = |row: featline::Row| {
                format!("{row} {:?} {} {}", row.text(), row.offset(), row.position())
            };
            let mut owned_rows: Vec<(String, OwnedRow)> = Vec::new();
            options
                .for_each_row(Input::bytes(&bytes), |row| {
                    owned_rows.push((describe_row(row), row.into_owned()))
                })
                .unwrap();
            drop(bytes);
            assert!(owned_rows.len() >= 2);
            owned_rows
                .iter()
                .for_each(|(expected, owned)| assert_eq!(&describe_row(owned.row()), expected));
        }
    }
}

#[test]
fn owned_row_shares_strings_and_clones_without_allocating() {
    let line = format!("1 'short |a {}", "long".repeat(20));
    let owned =
        LineParser::<f32>::new(Format::Vw).unwrap().parse_owned(line.as_bytes()).unwrap().unwrap();
    let (tag, name) = (owned.row().tag().unwrap(), owned.row().features().next().unwrap().name);
    let stats = crate::allocator::measure_allocations(|| {
        assert!(owned.share(tag).is_inline());
        assert_eq!(owned.share(name).as_ptr(), name.as_ptr());
        assert_eq!(owned.clone().row().text().as_ptr(), owned.row().text().as_ptr());
    });
    assert_eq!(stats.count, 0);
}

#[test]
fn line_parser_shared_by_threads_yields_the_columns_of_a_load() {
    let line = "1 |a x y |b z";
    let vocabulary =
        load_text("interactions=ab build_vocabulary", line).unwrap().vocabulary.unwrap();
    let hashed = parse_options("format=vw interactions=ab");
    for options in [hashed.clone(), hashed.vocabulary(vocabulary)] {
        let loaded = options.load(Input::bytes(line.as_bytes())).unwrap();
        let parser = LineParser::<f32>::with_options(&options).unwrap();
        let parse_and_verify = || {
            let owned = parser.parse_owned(line.as_bytes()).unwrap().unwrap();
            let mut indices: Vec<_> = owned.row().features().map(|feature| feature.index).collect();
            indices.sort();
            assert_eq!(indices.len(), 5);
            assert!(loaded.matrix.indices().iter().eq(indices));
        };
        thread::scope(|scope| _ = [scope.spawn(parse_and_verify), scope.spawn(parse_and_verify)]);
        thread::spawn(move || drop(parser)).join().unwrap();
    }
}

#[test]
fn line_parser_reports_unknown_names_and_repairs() {
    let vocabulary = load_text("build_vocabulary", "1 |a x y").unwrap().vocabulary.unwrap();
    let options = parse_options("format=vw on_error=repair").vocabulary(vocabulary);
    let mut parser = LineParser::<f32>::with_options(&options).unwrap();
    let cases = [("|a new y:2x", "|a y=0", true, 1), ("|a x", "|a x=1", false, 0)];
    for (line, features, is_repaired, unknown_names) in cases {
        let row = parser.parse(line.as_bytes()).unwrap().unwrap();
        assert_eq!((&*format_row(View::Features, row), row.is_repaired()), (features, is_repaired));
        assert_eq!(parser.unknown_names(), unknown_names);
    }
}

#[test]
fn line_parser_accepts_one_line_and_recovers_after_an_error() {
    let mut parser = LineParser::<f64>::with_options(&parse_options(
        "format=svmlight n_features=5 max_line_bytes=20",
    ))
    .unwrap();
    let cases: [(&str, Result<Option<&[f64]>, _>); 9] = [
        ("1 1:0.1", Ok(Some(&[0.1]))),
        ("1 1:2 x", Err(ErrorKind::BadPair)),
        ("1 2:3 1:4\r\n", Ok(Some(&[3.0, 4.0]))),
        ("", Ok(None)),
        ("# note\n", Ok(None)),
        ("1 5:1", Err(ErrorKind::IndexBeyondWidth)),
        ("1 1:1\n1 1:1", Err(ErrorKind::SeveralLines)),
        ("1 1:0.000000000000001", Err(ErrorKind::LineTooLong)),
        ("7", Ok(Some(&[]))),
    ];
    for (line, expected) in cases {
        let parsed = parser.parse(line.as_bytes());
        assert_eq!(
            parsed.map(|row| row.map(|row| row.values())).map_err(|error| error.kind()),
            expected,
            "{line}"
        );
    }
    for settings in ["", "format=multislot", "format=vw build_vocabulary", "format=parquet"] {
        let error = LineParser::<f32>::with_options(&parse_options(settings)).err();
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::BadOption), "{settings}");
    }
}

#[test]
fn line_whose_interactions_require_its_event_is_rejected() {
    let options = parse_options("format=vw label=cb_adf interactions=ua");
    let mut parser = LineParser::<f32>::with_options(&options).unwrap();
    for line in ["shared |u x", "0:1:0.5 |a y"] {
        let error = parser.parse(line.as_bytes()).err().unwrap();
        assert!(error.hint().contains("`parse_event`"), "{error}");
    }
    assert_eq!(parser.parse(b"|u x |a y").unwrap().unwrap().features().len(), 3);
}
