//! Any input produces a result or an error that is safe to print, and never a panic or a hang.

use std::ops::ControlFlow;

use arbitrary::{Result, Unstructured};
use featline::arbitrary::Examples;
use featline::options::{Compression, OnError, Takes};
use featline::{Error, Format, Input, Options, Severity, Vocabulary, text};

use crate::generate::{generate_bytes, mutate_bytes};
use crate::outcome::{ReadOutcome, format_bytes, format_options};
use crate::storage::{compress_bytes, convert_bytes};

/// Options that a case cannot set: `vocabulary` opens a file, and a low `max_row_features` bounds
/// the running time.
const FIXED_OPTIONS: [&str; 2] = ["vocabulary", "max_row_features"];

/// Fragments that are concatenated into option values.
#[rustfmt::skip]
const VALUE_FRAGMENTS: &[&str] = &[
    "0", "1", "2", "3", "18", "32", "64", "4294967295", "18446744073709551615", "-", ",", ":", "..",
    "/", "*", "[", "x", "y", "é", " ", "\u{1b}", "0.5", "nan", "1e30", ":label", ":u64", ":f32",
    ":tag", ":skip", "click", "user", "dense", "item",
];

/// Options and file contents, either of which may be invalid.
struct FuzzInput {
    options: Options,
    bytes: Vec<u8>,
}

impl FuzzInput {
    /// If `u` starts with `=`, its first line holds options such as `label=cb`, and the rest is the
    /// file. This keeps seeds readable, and lets the fuzzer mutate plain text.
    fn new(u: &mut Unstructured) -> Result<FuzzInput> {
        let mut case = match u.peek_bytes(u.len()) {
            Some([b'=', rest @ ..]) => {
                let (line, bytes) = rest.split_at(text::find_or_end(rest, b'\n'));
                let line = String::from_utf8_lossy(line);
                let options = line
                    .split(' ')
                    .filter_map(|setting| setting.split_once('='))
                    .fold(Options::new(), |options, (name, value)| try_set(options, name, value));
                FuzzInput { options, bytes: bytes.get(1..).unwrap_or_default().into() }
            }
            _ => FuzzInput::from_mutated_examples(u)?,
        };
        case.options = case.options.max_row_features(2000).threads(1);
        Ok(case)
    }

    fn from_mutated_examples(u: &mut Unstructured) -> Result<FuzzInput> {
        // Reserved first, because `Examples` can exhaust `u`.
        let reserved_bytes = u.bytes(200)?;
        let examples: Examples = u.arbitrary()?;
        let u = &mut Unstructured::new(reserved_bytes);
        let mut options = if u.ratio(1, 3)? { Options::new() } else { examples.options() };
        let descriptions = options.describe();
        for _ in 0..u.int_in_range(0..=3)? {
            let option = u.choose(&descriptions)?;
            let value = match option.takes {
                Takes::Switch => "true".into(),
                Takes::OneOf(names) => u.choose(names)?.to_string(),
                Takes::Value(_) => generate_option_value(u)?,
            };
            options = try_set(options, option.name, &value);
        }
        let mut bytes = examples.text.clone();
        match u.int_in_range(0..=7)? {
            0 => bytes = u.bytes(100)?.into(),
            1 | 2 if examples.format == Format::Vw => {
                let cache = convert_bytes(&examples.options(), &bytes, Format::VwCache);
                bytes = cache.unwrap_or(bytes);
            }
            _ => {}
        }
        let max_mutations = *u.choose(&[0, 1, 3, 30])?;
        mutate_bytes(u, &mut bytes, max_mutations)?;
        Ok(FuzzInput { options, bytes })
    }
}

impl std::fmt::Display for FuzzInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", format_options(&self.options), format_bytes(&self.bytes))
    }
}

fn generate_option_value(u: &mut Unstructured) -> Result<String> {
    let fragment_count = *u.choose(&[1, 1, 1, 2, 3, 3, 8])?;
    (0..fragment_count).map(|_| u.choose(VALUE_FRAGMENTS).copied()).collect()
}

/// Returns `options` with `name` set to `value`, or unchanged if that setting is rejected.
fn try_set(options: Options, name: &str, value: &str) -> Options {
    if FIXED_OPTIONS.contains(&name) {
        return options;
    }
    options.clone().set(name, value).inspect_err(assert_printable).unwrap_or(options)
}

/// Asserts that `error` renders with its code, and without raw control characters.
fn assert_printable(error: &Error) {
    let (message, rendered) = (error.to_string(), error.render(false));
    assert!(!message.contains(char::is_control), "{message:?}");
    assert!(!rendered.contains(|c: char| c.is_control() && c != '\n'), "{rendered:?}");
    assert!(rendered.contains(error.kind().code()) && !error.render(true).is_empty());
}

pub fn check_rows_or_error(u: &mut Unstructured) -> Result<()> {
    let case = FuzzInput::new(u)?;
    let options = &case.options;
    let open_input = || Input::bytes(&case.bytes);
    let outcome = ReadOutcome::read(options, open_input());
    let data = options.load_as::<f64>(open_input());
    if let Ok(data) = &data {
        assert!(data.rows() <= outcome.rows.len() || outcome.result.is_err(), "{case}");
        let mut entries = (0..data.rows()).flat_map(|row| data.matrix.row(row));
        assert!(entries.all(|(column, _)| column < data.matrix.width()), "{case}");
    }
    let converted = convert_bytes(options, &case.bytes, Format::Jsonl);
    let stats = options.stats(open_input());
    let errors = [outcome.result.err(), data.err(), stats.err(), converted.err()];
    errors.iter().flatten().for_each(assert_printable);
    Ok(())
}

/// `Options::check` reports no error if and only if a load succeeds.
pub fn check_diagnostics_match_load(u: &mut Unstructured) -> Result<()> {
    let case = FuzzInput::new(u)?;
    let options = case.options.clone().on_error(OnError::Fail);
    let open_input = || Input::bytes(&case.bytes).named("data\u{1b}[2J");
    let mut errors = Vec::new();
    let totals = options.check::<f64>(open_input(), u64::MAX, |diagnostic| {
        assert_printable(&diagnostic);
        if diagnostic.kind().severity() != Severity::Warning {
            errors.push(diagnostic);
        }
        ControlFlow::Continue(())
    });
    match totals {
        Ok(totals) => assert_eq!(totals.errors(), errors.len() as u64),
        Err(error) => errors.push(error),
    }
    let load_error = options.load_as::<f64>(open_input()).err();
    assert_eq!(load_error.is_none(), errors.is_empty(), "{load_error:?} {errors:?} {case}");
    Ok(())
}

/// A schema is either rejected, or reported in a normalized form that parses to itself.
pub fn check_schema_round_trip(u: &mut Unstructured) -> Result<()> {
    let mut slots = Vec::new();
    for _ in 0..u.int_in_range(1..=5)? {
        let name = *u.choose(&["1", "2", "3..5", "6..6", "9..7", "07", "x", "é", ""])?;
        let kind = *u.choose(&["u64", "u64", "f32", "f32:3", "f32:0", "label", "tag", "skip"])?;
        slots.push(format!("{name}:{kind}"));
    }
    let mut schema = slots.join(",").into_bytes();
    mutate_bytes(u, &mut schema, 2)?;
    let normalize_schema = |schema: &str| {
        let options = Options::new().format(Format::Multislot).schema(schema);
        _ = options.load_as::<f64>(Input::bytes(b"1 1 2 3 4 1 5\n")).inspect_err(assert_printable);
        options.detect(Input::bytes(b"")).ok()?.schema
    };
    if let Some(normalized) = normalize_schema(&String::from_utf8_lossy(&schema)) {
        let renormalized = normalize_schema(&normalized);
        assert_eq!(renormalized, Some(normalized), "{}", schema.escape_ascii());
    }
    Ok(())
}

/// A vocabulary file is either rejected, or is written back with the same column for each name.
pub fn check_vocabulary_round_trip(u: &mut Unstructured) -> Result<()> {
    let mut names = Vec::new();
    while !u.is_empty() {
        names.extend(generate_bytes(u, b"abcdefgh| %0A\\\t\xff", 8)?);
        mutate_bytes(u, &mut names, 1)?;
        names.push(b'\n');
    }
    let name_count = names.iter().filter(|&&byte| byte == b'\n').count();
    let header = format!("featline vocabulary 1 {name_count}\n");
    // Without a header, the file tests only the error path.
    assert_vocabulary_round_trip(&names);
    assert_vocabulary_round_trip(&[header.as_bytes(), &names].concat());
    Ok(())
}

fn assert_vocabulary_round_trip(file: &[u8]) {
    let Ok(original) = Vocabulary::read(file).inspect_err(assert_printable) else { return };
    let mut serialized = Vec::new();
    if let Err(error) = original.write(&mut serialized) {
        // `read` accepts a carriage return inside a name, but `write` rejects it.
        let has_carriage_return = original.names().iter().any(|name| name.contains(&b'\r'));
        return assert!(has_carriage_return, "{error}: {}", file.escape_ascii());
    }
    let reloaded = Vocabulary::read(&serialized[..]).expect("a written vocabulary should be valid");
    assert_eq!(reloaded.len(), original.len(), "{}", file.escape_ascii());
    for (column, name) in (0..).zip(original.names().iter()) {
        assert_eq!(reloaded.column(name), Some(column), "{}", file.escape_ascii());
    }
}

/// A compressed file that is truncated within a member is an error, and never just fewer rows.
pub fn check_truncation_is_rejected(u: &mut Unstructured) -> Result<()> {
    use Compression::{Bzip2, Gzip, Xz, Zstd};
    let compression = *u.choose(&[Gzip, Zstd, Bzip2, Xz])?;
    let length_seed = u.arbitrary::<u16>()?;
    let complete_members = u.int_in_range(0..=1)?;
    let threads = u.int_in_range(1..=2)?;
    let examples: Examples = u.arbitrary()?;
    let member = compress_bytes(compression, &[&examples.text, &b"\n\n"[..]].concat());
    // The first member must keep the magic number that identifies the codec.
    let min_length = if complete_members == 0 { 6 } else { 1 };
    let length = min_length + usize::from(length_seed) % (member.len() - min_length);
    let file = [&member.repeat(complete_members), &member[..length]].concat();
    let options = examples.options().threads(threads).block_bytes(64).on_error(OnError::Skip);
    let result = ReadOutcome::read(&options, Input::bytes(&file)).result;
    assert!(
        result.inspect_err(assert_printable).is_err(),
        "accepted a {compression} member truncated to {length} of {} bytes",
        member.len()
    );
    Ok(())
}
