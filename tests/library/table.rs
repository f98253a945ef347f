//! The runner and the notation of the table-driven tests.
//!
//! A case is `(settings, input, expected)`. To add one, append a tuple to a call of
//! [`check_cases`]. A failure prints the actual result in this notation.
//!
//! ```text
//!   ("",              "1 3:4 1:2 / 0 2:5", "1 1:2 3:4 / 0 2:5")
//!   ("on_error=skip", "1 1:x / 0 2:5",     "0 2:5 {skipped 1 at [1]}")
//!   ("",              "1 1:inf",           "1 1:inf ! odd-value")
//!   ("",              "1 1:2 1:4",         "error repeated-index 1:7 … `duplicates=sum`")
//! ```
//!
//! # Settings
//!
//! Space-separated `name=value` pairs for `Options::set`. A bare `name` means `name=true`. The
//! token `f64` is not an option: it selects `f64` as the value type instead of `f32`.
//!
//! # Input
//!
//! ` / ` stands for a newline, and a final newline is appended. An input that is empty or contains
//! `\n` or `\r` is used verbatim.
//!
//! # Expected rows
//!
//! These parts are concatenated, and must match exactly:
//!
//! - The rows, formatted by the [`View`] and separated by ` / `.
//! - `{skipped N repaired N unknown N at [LINE, ...]}`, if the tally has errors or unknown names.
//!   Counts of zero are omitted. The list holds the line number of each recorded error.
//! - `! CODE` for each kind of warning that `check` reports, in the order of `ErrorKind`.
//!
//! # Expected error
//!
//! `error CODE LINE:COLUMN ACCESS_PATH`, which may end after `CODE`, `LINE` or `COLUMN`. Each
//! following ` … TEXT` requires `TEXT` to be a substring of the access path, message or hint.
//! `check` must report an error too.

use std::fmt::Write;
use std::ops::ControlFlow;

use featline::kernel::Kernel;
use featline::number::Float;
use featline::tree::{Branch, Key, Leaf, Visitor};
use featline::{Dataset, Error, Input, Options, Result, Row, Severity, Tally, label::Label};

/// `(settings, input, expected)`.
pub type Case<'a> = (&'a str, &'a str, &'a str);

/// The format of a row in an expected result. A null is written as `_`.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// A row of a loaded `Dataset`: `label *weight qid=N sid=N field:column:value 'tag #comment`.
    /// There is one `field:column:value` per entry. Parts that the dataset lacks are omitted.
    Matrix,
    /// The label's columns in order, then `'tag`. Lists are in `[]`, nested records are in `()`,
    /// and a flag appears by name if it is set.
    Labels,
    /// A borrowed row: `|namespace`, then `name=value` for each feature, or `name^string=value` if
    /// the feature has a string value.
    Features,
    /// The index of each feature of a borrowed row.
    Indices,
}

/// Parses settings in the table notation, and ignores the token `f64`.
pub fn parse_options(settings: &str) -> Options {
    settings.split_whitespace().filter(|&setting| setting != "f64").fold(
        Options::new(),
        |options, setting| {
            let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
            options.set(name, value).unwrap()
        },
    )
}

/// Converts an input in the table notation to the text of a file.
pub fn expand_input(input: &str) -> String {
    match input.is_empty() || input.contains(['\n', '\r']) {
        true => input.into(),
        false => input.replace(" / ", "\n") + "\n",
    }
}

/// Runs each case on every available kernel, with 64 KiB blocks and with the smallest blocks, and
/// reports all failing cases together.
#[track_caller]
pub fn check_cases(view: View, cases: &[Case]) {
    let mut failures = String::new();
    for &(settings, input, expected) in cases {
        let text = expand_input(input);
        let configurations =
            Kernel::available().flat_map(|kernel| [(kernel, 1 << 16), (kernel, 1)]);
        for (kernel, block_bytes) in configurations {
            let options = parse_options(settings).kernel(kernel.backend()).block_bytes(block_bytes);
            let actual = match settings.split_whitespace().any(|setting| setting == "f64") {
                true => run_case::<f64>(view, &options, text.as_bytes()),
                false => run_case::<f32>(view, &options, text.as_bytes()),
            };
            if !matches_expected(&actual, expected) {
                let backend = kernel.backend();
                failures += &format!(
                    "\n{input:?} [{settings}] kernel={backend} block_bytes={block_bytes}\n  \
                     expected: {expected}\n  actual:   {actual}"
                );
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// Like [`check_cases`], for `(input, expected)` pairs that share `settings`.
#[track_caller]
pub fn check_cases_with(view: View, settings: &str, cases: &[(&str, &str)]) {
    let cases: Vec<_> =
        cases.iter().map(|&(input, expected)| (settings, input, expected)).collect();
    check_cases(view, &cases);
}

fn matches_expected(actual: &str, expected: &str) -> bool {
    let mut parts = expected.split(" … ");
    match parts.next().filter(|prefix| prefix.starts_with("error ")) {
        Some(prefix) => {
            actual.strip_prefix(prefix).is_some_and(|rest| rest.starts_with([' ', ':']))
                && parts.all(|part| actual.contains(part))
        }
        None => actual == expected,
    }
}

/// Reads `text`, cross-checks the result against `check`, and formats it in the table notation.
fn run_case<V: Float>(view: View, options: &Options, text: &[u8]) -> String {
    let findings = collect_findings::<V>(options, Input::bytes(text));
    let (warnings, errors): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.kind().severity() == Severity::Warning);
    match format_rows::<V>(view, options, Input::bytes(text)) {
        Ok((mut actual, tally)) => {
            if view == View::Matrix && !errors.is_empty() && tally.faults.is_empty() {
                return format!("{actual}, but `check` reports {}", errors[0]);
            }
            let Tally { skipped_rows, repaired_rows, unknown_names, .. } = tally;
            if !tally.faults.is_empty() || unknown_names > 0 {
                let lines: Vec<_> = tally.faults.iter().filter_map(Error::line).collect();
                let counts = [
                    ("skipped", skipped_rows),
                    ("repaired", repaired_rows),
                    ("unknown", unknown_names),
                ];
                let counts = counts.iter().filter(|count| count.1 > 0);
                let counts: String =
                    counts.map(|(name, count)| format!("{name} {count} ")).collect();
                actual += &format!(" {{{counts}at {lines:?}}}");
            }
            let mut kinds: Vec<_> = warnings.iter().map(|warning| warning.kind()).collect();
            kinds.sort();
            kinds.dedup();
            kinds.iter().fold(actual, |actual, kind| actual + " ! " + kind.code())
        }
        Err(error) if errors.is_empty() => format!("`check` does not report {error}"),
        Err(error) => format_error(&error),
    }
}

fn format_error(error: &Error) -> String {
    let location =
        error.line().zip(error.column()).map(|(line, column)| format!("{line}:{column} "));
    let (kind, path) = (error.kind(), error.access_path().unwrap_or_default());
    format!(
        "error {} {}{path} {}; {}",
        kind.code(),
        location.unwrap_or_default(),
        error.message(),
        error.hint()
    )
}

/// Returns every finding of `check`, followed by its own error if it fails.
pub fn collect_findings<V: Float>(options: &Options, input: Input) -> Vec<Error> {
    let mut findings = Vec::new();
    let result = options.check::<V>(input, u64::MAX, |finding| {
        findings.push(finding);
        ControlFlow::Continue(())
    });
    findings.extend(result.err());
    findings
}

fn format_rows<V: Float>(view: View, options: &Options, input: Input) -> Result<(String, Tally)> {
    if view == View::Matrix {
        return options.load_as::<V>(input).map(|data| (format_matrix(&data), data.tally));
    }
    let mut rows = Vec::new();
    let tally = options.for_each_row::<V>(input, |row| rows.push(format_row(view, row)))?;
    Ok((rows.join(" / "), tally))
}

/// Returns the shortest text that round-trips in the type `V`, without a trailing `.0`.
fn format_number<V: Float>(number: V) -> String {
    let double: f64 = number.into();
    let text =
        if size_of::<V>() == 4 { format!("{:?}", double as f32) } else { format!("{double:?}") };
    text.strip_suffix(".0").unwrap_or(&text).into()
}

/// Formats a dataset as [`View::Matrix`].
pub fn format_matrix<V: Float>(data: &Dataset<V>) -> String {
    let mut fields = data.fields.iter().flatten();
    let rows = (0..data.rows()).map(|row_index| {
        let mut tokens = vec![match data.labels.values() {
            Some(values) if values[row_index].is_nan() => "_".into(),
            Some(values) => format_number(values[row_index]),
            None => format_label(data.labels.get(row_index)),
        }];
        tokens.extend(data.weights.iter().map(|weights| format!("*{}", weights[row_index])));
        for (name, ids) in [("qid", &data.qids), ("sid", &data.sids)] {
            tokens.extend(ids.iter().filter_map(|ids| Some(format!("{name}={}", ids[row_index]?))));
        }
        tokens.extend(data.matrix.row(row_index).map(|(column, value)| {
            let field = fields.next().map(|field| format!("{field}:")).unwrap_or_default();
            format!("{field}{column}:{}", format_number(value))
        }));
        for (sigil, texts) in [('\'', &data.tags), ('#', &data.comments)] {
            let text =
                texts.iter().map(|texts| texts.at(row_index)).filter(|text| !text.is_empty());
            tokens.extend(text.map(|text| format!("{sigil}{text}")));
        }
        tokens.join(" ")
    });
    rows.collect::<Vec<_>>().join(" / ")
}

/// Formats a borrowed row. `view` must not be [`View::Matrix`].
pub fn format_row<V: Float>(view: View, row: Row<V>) -> String {
    let mut tokens = Vec::new();
    match view {
        View::Labels => {
            tokens.push(format_label(row.label()));
            tokens.extend(row.tag().map(|tag| format!("'{tag}")));
        }
        View::Features => {
            for namespace in row.namespaces() {
                tokens.push(format!("|{}", namespace.name()));
                tokens.extend(namespace.features().map(|feature| {
                    let string = feature.string.map(|string| format!("^{string}"));
                    format!(
                        "{}{}={}",
                        feature.name,
                        string.unwrap_or_default(),
                        format_number(feature.value)
                    )
                }));
            }
        }
        _ => tokens.extend(row.features().map(|feature| feature.index.to_string())),
    }
    tokens.join(" ")
}

/// Formats a label as [`View::Labels`] does.
fn format_label(label: Label) -> String {
    struct LabelFormatter(String);

    impl LabelFormatter {
        fn push(&mut self, text: impl std::fmt::Display) {
            let is_first = self.0.is_empty() || self.0.ends_with(['[', '(']);
            write!(self.0, "{}{text}", if is_first { "" } else { " " }).unwrap();
        }
    }

    impl Visitor<'_> for LabelFormatter {
        fn leaf(&mut self, key: Key, leaf: Leaf) {
            match leaf {
                Leaf::Null => self.push('_'),
                Leaf::Flag(is_set) => key.iter().filter(|_| is_set).for_each(|key| self.push(key)),
                Leaf::Integer(integer) => self.push(integer),
                Leaf::Single(value) => self.push(format_number(value)),
                Leaf::Double(value) => self.push(format_number(value)),
                Leaf::Text(text) => self.push(text.escape_ascii()),
            }
        }

        fn open(&mut self, _: Key, branch: Branch) {
            self.push(if branch == Branch::List { '[' } else { '(' });
        }

        fn close(&mut self, branch: Branch) {
            self.0.push(if branch == Branch::List { ']' } else { ')' });
        }
    }

    let mut formatter = LabelFormatter(String::new());
    label.walk(None, &mut formatter);
    let inner = formatter.0.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    inner.unwrap_or(&formatter.0).into()
}

/// Loads an input with settings, both in the table notation.
pub fn load_text(settings: &str, input: &str) -> Result<Dataset> {
    parse_options(settings).load(Input::bytes(expand_input(input).as_bytes()))
}

/// Creates a temporary directory from `(relative path, input in the table notation)` pairs.
pub fn create_directory(files: &[(&str, &str)]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, input) in files {
        let path = directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, expand_input(input)).unwrap();
    }
    directory
}

/// Encodes `text` with a byte order mark. `to_bytes` selects the byte order.
pub fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}
