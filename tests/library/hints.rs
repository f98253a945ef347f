//! A hint names an option only if that option resolves the error and is not set already.
//!
//! The tests apply every option that a hint names in backticks. The input of each error kind comes
//! from [`get_text_case`]; if a hint depends on the input, add the other inputs to [`EXTRA_CASES`].

use std::io;

use featline::{Error, ErrorKind, Format, Input, Options, Output, Severity, WriteOptions};

use crate::errors::get_text_case;
use crate::table::View::Matrix;
use crate::table::{
    check_cases, collect_findings, create_directory, expand_input, load_text, parse_options,
};

/// Returns the hint's backtick-quoted spans that start with an option name.
fn list_settings(error: &Error) -> Vec<&str> {
    let descriptions = Options::new().describe().into_iter().chain(WriteOptions::new().describe());
    let names: Vec<_> = descriptions.map(|option| option.name).chain(["dtype"]).collect();
    let spans = error.hint().split('`').skip(1).step_by(2);
    spans.filter(|span| names.contains(&span.split(['=', ' ']).next().unwrap())).collect()
}

/// `(settings, input)` in the notation of [`crate::table`].
const EXTRA_CASES: &[(&str, &str)] = &[
    ("", "0:43 0:6 1:43 2:9"),
    ("", "1:2 3:4 / 2:5"),
    ("", "1 qid:-2 1:1"),
    ("signed_qids", "1 qid:a 1:1"),
    ("", "1 1:NA 2:x"),
    ("missing_values=NA", "1 1:NA 2:NULL"),
    ("", "1 1:1e400"),
    ("", "1 |a x:-"),
    ("non_finite=error", "1 1:inf"),
    ("", "1 5 9"),
    ("", "1 0 2 17 4"),
    ("", "0\t1\t0\t-0.56"),
    ("bare_indices", "1 2 x"),
    ("", "cat |a x"),
    ("", "1 |a x / 1 |a y / 0:1:0.5 |a y"),
    ("index_base=1 n_features=2", "1 5:1"),
    ("n_features=5", "1 5:1"),
    ("", "1 3 2 / 0 7:1"),
    ("format=slots schema=a:f32", "a:1 a:2"),
    ("format=slots schema=a:u64", "a:0.5"),
    ("label=cb_adf", "1:0 |a x / 2:1 |a y"),
    ("format=vw", "1 a:b"),
    ("format=svmlight", "1 0:1:1 2:3"),
    ("", "1 |a age:old / 1 |a age:31"),
];

#[test]
fn hinted_option_resolves_a_parse_error() {
    let cases = ErrorKind::ALL
        .iter()
        .filter_map(|&kind| get_text_case(kind))
        .chain(EXTRA_CASES.iter().copied());
    let mut applied_count = 0;
    for (settings, input) in cases {
        let text = expand_input(input);
        let error =
            collect_findings::<f32>(&parse_options(settings), Input::bytes(text.as_bytes()))
                .remove(0);
        for setting in list_settings(&error) {
            let case = format!("{setting} for {error}");
            assert!(!settings.split(' ').any(|existing| existing == setting), "{case}");
            let mut fixed_options =
                parse_options(&format!("{settings} {}", setting.replace("dtype=", "")));
            if setting == "format=multislot" {
                // MultiSlot also requires a schema, which the next error would suggest.
                let detected = fixed_options.detect(Input::bytes(text.as_bytes())).unwrap();
                fixed_options = fixed_options.schema(&detected.schema.unwrap());
            }
            let remaining = match setting {
                "dtype=f64" => {
                    collect_findings::<f64>(&fixed_options, Input::bytes(text.as_bytes()))
                }
                // `check` reports the errors that a load repairs.
                "on_error=repair" => {
                    Vec::from_iter(fixed_options.load(Input::bytes(text.as_bytes())).err())
                }
                _ => collect_findings::<f32>(&fixed_options, Input::bytes(text.as_bytes())),
            };
            let is_unresolved = |finding: &&Error| {
                let is_comparable = finding.kind().severity() != Severity::Warning
                    || finding.kind() == error.kind();
                let is_elsewhere = finding.line().is_some()
                    && error.line().is_some()
                    && (finding.line() != error.line() || finding.column() > error.column());
                is_comparable && !is_elsewhere
            };
            assert_eq!(remaining.iter().find(is_unresolved).map(Error::to_string), None, "{case}");
            applied_count += 1;
        }
    }
    assert!(applied_count >= 70, "only {applied_count} hints were applied");
}

#[test]
fn hint_omits_options_that_would_not_resolve_the_error() {
    let cases: [(_, _, &[&str]); 7] = [
        ("", "0:43 0:6 1:43 2:9", &["label=weighted", "format=slots"]),
        ("", "1 qid:-2 1:1", &["signed_qids", "named_queries"]),
        ("signed_qids", "1 qid:a 1:1", &[]),
        ("", "1 1:1e400", &["overflow=clamp"]),
        ("index_base=1 n_features=2", "1 5:1", &["n_features=5"]),
        ("bare_indices", "1 2 x", &[]),
        ("", "1 1:7b", &[]),
    ];
    for (settings, input, expected) in cases {
        assert_eq!(list_settings(&load_text(settings, input).unwrap_err()), expected, "{input}");
    }
}

#[test]
fn hinted_option_resolves_a_conversion_error() {
    let cases = [
        ("1 2 3 'id |a x", Format::Svmlight),
        ("1 qid:1 1:1 # doc", Format::Libffm),
        ("shared |u a / 0:1:0.5 'id |a x", Format::Svmlight),
        ("1 'save_x |a x", Format::Vw),
        ("1 300000:1", Format::Vw),
        ("1 1:nan", Format::Vw),
        ("1 5000000000:1", Format::VwCache),
        ("16777217 |a x", Format::VwCache),
        ("1 0:1", Format::Multislot),
        ("a:0 b:1", Format::Multislot),
        ("1 18000000000000000000:1", Format::Npz),
    ];
    for (input, target) in cases {
        let convert = |settings: &str| {
            let (mut read_options, mut write_options) =
                (Options::new(), WriteOptions::new().to(target));
            for setting in settings.split_whitespace() {
                let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
                match read_options.clone().set(name, value) {
                    Ok(changed) => read_options = changed,
                    Err(_) => write_options = write_options.set(name, value).unwrap(),
                }
            }
            read_options.convert(
                Input::bytes(expand_input(input).as_bytes()),
                Output::writer(io::sink()),
                &write_options,
            )
        };
        let error = convert("").unwrap_err();
        assert!(!list_settings(&error).is_empty(), "{error}");
        for settings in list_settings(&error) {
            convert(settings)
                .unwrap_or_else(|new_error| panic!("{settings} for {error}: {new_error}"));
        }
    }
}

#[test]
fn hinted_option_resolves_a_file_level_error() {
    let directory = create_directory(&[
        ("short", "1 1:1"),
        ("short.query", "2"),
        ("bad", "1 1:x / 1 1:y / 1 1:1"),
        ("folds", "1 qid:1 / 1 qid:2 / 1 qid:1"),
    ]);
    for (settings, name) in [("", "short"), ("on_error=skip max_errors=1", "bad"), ("", "folds")] {
        let load_groups =
            |settings: &str| parse_options(settings).load(directory.path().join(name))?.groups();
        let error = load_groups(settings).unwrap_err();
        let [setting] = list_settings(&error)[..] else { panic!("{}", error.hint()) };
        load_groups(&format!("{settings} {setting}")).unwrap();
        assert!(!error.hint().contains("sort"), "sorting would merge different queries");
    }
}

#[test]
fn message_identifies_a_foreign_format() {
    check_cases(
        Matrix,
        &[
            ("", "0\t1\t0\t-0.56", "error looks-like-csv 1:1 … TSV"),
            ("", r#"{"label": 1, "text": "a|b"}"#, "error foreign-format 1:1 … JSON"),
            ("", "__label__a hello", "error foreign-format 1:1 … fastText"),
            (
                "",
                "version https://git-lfs.github.com/spec/v1 / oid sha256:4d7a / size 12",
                "error foreign-format 1:1 … Git LFS",
            ),
            ("", "PK\x03\x04\x14\0\0\0", "error foreign-format 1:1 … `.npz`"),
            ("", "<!DOCTYPE html> / <html>", "error foreign-format 1:1 … HTML"),
        ],
    );
}

#[test]
fn message_states_the_root_cause() {
    check_cases(
        Matrix,
        &[
            ("", "1 |a t=2020-01-02T12:30:00 y", "error ambiguous-value 1:6 … colon"),
            ("", "1 1:2\u{a0}2:3", "error bad-triple 1:3 … no-break space"),
            ("", "1\u{2009}1:2", "error bad-label 1:1 … U+2009"),
            ("", "3 4 2 / 0 1:1", "error header-mismatch … 3 rows … has 1"),
            ("", "1 4 2 / 5 1:1", "error header-mismatch … 2 labels"),
        ],
    );
}

#[test]
fn unsupported_cache_is_reported_by_version() {
    // VW 8.3.2 starts a record with its label, weight and initial value, and not with a size.
    let mut cache = b"\x06\0\0\0\0\0\0\08.3.2\0c\x12\0\0\0".to_vec();
    cache.extend([1f32, 1.0, 0.0].map(f32::to_le_bytes).concat());
    cache.extend([0; 9]);
    let error = featline::load(Input::bytes(&cache)).unwrap_err();
    assert!(
        error.to_string().contains("VW 8.3.2") && !error.to_string().contains("damaged"),
        "{error}"
    );
}
