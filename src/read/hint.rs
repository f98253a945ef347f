//! Hints that are true: an option is suggested only after the invalid example has been parsed again
//! with it, and the error is gone.

use crate::block::{Block, Diagnostic, Location};
use crate::config::{Operation, Projection, ReadConfig, list_unused_options};
use crate::error::{Error, ErrorKind, Fix};
use crate::format::{FormatDetector, ParseRequest, with_format};
use crate::kernel::Kernel;
use crate::number::Float;
use crate::options::{OnError, Options, ValueType};
use crate::parse::{ResolvedOptions, Sample, detect_syntax, locate_diagnostic, validate_options};
use crate::text::{self, Span};
use crate::transform::{ChunkInput, Pipeline};

/// A longer example is truncated after the error, which bounds the cost of each trial.
const MAX_EXAMPLE_BYTES: usize = 1 << 20;

/// The located error for `diagnostic`, with a hint that lists only the fixes that resolve the error.
#[cold]
pub(crate) fn create_error<V: Float>(
    resolved: &ResolvedOptions,
    projection: Projection,
    diagnostic: Diagnostic,
    block: &Block<V>,
    text: &[u8],
    lines_before: u64,
) -> Error {
    use ErrorKind::*;
    let ResolvedOptions { config, options, .. } = resolved;
    let error = locate_diagnostic(config, diagnostic, block, text, lines_before);
    // These depend on more than one example, or would be expensive to reproduce.
    let is_reproducible = !matches!(
        diagnostic.kind,
        LineTooLong
            | UnitTooLong
            | TooManyRows
            | TooManyFeatures
            | SharedQid
            | RepeatedQid
            | UnsafeText
            | NotUtf8
    );
    if error.has_specific_hint() || diagnostic.kind.fixes().is_empty() || !is_reproducible {
        return remove_applied_fixes(options, error);
    }
    match Trial::new(config, options, projection, diagnostic, text) {
        Some(trial) => error.with_fixes(|fix| trial.verify::<V>(fix)),
        None => error.with_fixes(|fix| {
            let is_effective = fix.settings != "dtype=f64"
                || ValueType::of::<V>() == ValueType::F32 && !config.syntax.stores_f32_values();
            find_unapplied(options, fix).filter(|_| is_effective)
        }),
    }
}

/// For an error that cannot be reproduced, omits the fixes that are already set.
pub(super) fn remove_applied_fixes(options: &Options, error: Error) -> Error {
    if error.has_specific_hint() {
        error
    } else {
        error.with_fixes(|fix| find_unapplied(options, fix))
    }
}

/// The settings of `fix`, unless they are in effect or have a placeholder.
fn find_unapplied(options: &Options, fix: &Fix) -> Option<String> {
    let has_placeholder = fix.settings.contains(|character: char| character.is_ascii_uppercase());
    let changes_options = fix.settings == "dtype=f64"
        || apply(options, fix.settings).is_none_or(|changed| differ(&changed, options));
    (!has_placeholder && changes_options).then(|| fix.settings.into())
}

/// `None` if the settings are not valid reading options.
fn apply(options: &Options, settings: &str) -> Option<Options> {
    settings.split(' ').try_fold(options.clone(), |options, setting| {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        options.set(name, value).ok()
    })
}

fn differ(left: &Options, right: &Options) -> bool {
    left.describe()
        .into_iter()
        .zip(right.describe())
        .any(|(left, right)| left.values != right.values)
}

/// One invalid example, to be parsed again with other options.
struct Trial<'t> {
    config: &'t ReadConfig,
    options: &'t Options,
    projection: Projection,
    kind: ErrorKind,
    /// The line, or its whole event.
    example: &'t [u8],
    line: &'t [u8],
    /// The invalid token, if the error has one. It is a slice of `example`.
    token: Option<&'t [u8]>,
}

impl<'t> Trial<'t> {
    /// `None` if the source is not text, or the example is too long.
    fn new(
        config: &'t ReadConfig,
        options: &'t Options,
        projection: Projection,
        diagnostic: Diagnostic,
        text: &'t [u8],
    ) -> Option<Self> {
        config.syntax.metadata.is_none().then_some(())?;
        let token = if let Location::Text(span) = diagnostic.location {
            Some(span.get(text))
        } else {
            None
        };
        let mut line = diagnostic.line.span.get(text);
        if line.len() > MAX_EXAMPLE_BYTES {
            let end = text::get_subslice_offset(token?, line) + token?.len();
            line = line.get(..end).filter(|_| end <= MAX_EXAMPLE_BYTES)?;
        }
        let is_event_error =
            matches!(diagnostic.kind, ErrorKind::SeveralCosts | ErrorKind::MissingCost);
        let example = if is_event_error { find_event(text, diagnostic.line.span) } else { line };
        let projection = if projection == Projection::Findings && diagnostic.invalidates_example() {
            Projection::Matrix
        } else {
            projection
        };
        (example.len() <= MAX_EXAMPLE_BYTES).then_some(Trial {
            config,
            options,
            projection,
            kind: diagnostic.kind,
            example,
            line,
            token,
        })
    }

    /// The settings of `fix` with any placeholder filled in, if they resolve the error.
    fn verify<V: Float>(&self, fix: &Fix) -> Option<String> {
        let placeholder = ["VALUE", "WIDTH", "SCHEMA", "LABEL"]
            .into_iter()
            .find(|name| fix.settings.contains(name));
        let candidates = placeholder.map_or(vec![fix.settings.into()], |name| {
            self.list_values::<V>(name)
                .iter()
                .map(|value| fix.settings.replace(name, value))
                .collect()
        });
        candidates.into_iter().find(|settings| self.is_resolved_by::<V>(settings))
    }

    /// The candidate values for `placeholder`.
    fn list_values<V: Float>(&self, placeholder: &str) -> Vec<String> {
        let syntax = &self.config.syntax;
        let value = match placeholder {
            "LABEL" => {
                let kinds =
                    with_format!(syntax.format.id, |F| F::guess_label_kinds(syntax, self.line))
                        .unwrap_or_default();
                return kinds.iter().map(ToString::to_string).collect();
            }
            "WIDTH" => self
                .parse::<V>(
                    Options { n_features: Some(u64::MAX), ..self.pin_options("") },
                    Projection::Matrix,
                )
                .and_then(|block| {
                    Some(block.entries.indices.range()?.1.checked_add(1)?.to_string())
                }),
            "SCHEMA" => syntax.schema.as_ref().filter(|_| !syntax.format.requires_schema).and_then(
                |schema| {
                    let inferred = with_format!(syntax.format.id, |F| F::infer_schema(self.line));
                    Some(schema.merge(&inferred.ok()??).ok()?.to_string())
                },
            ),
            _ => self.token.and_then(|token| {
                let value = str::from_utf8(token.rsplit(|&byte| byte == b':').next()?).ok()?;
                // A word with digits is more likely a typing error than a marker or a class.
                let is_word = value.len() <= 20
                    && value
                        .chars()
                        .all(|character| character.is_ascii_graphic() && !",`".contains(character))
                    && (value.starts_with('#')
                        || !value.contains(|character: char| character.is_ascii_digit()));
                is_word.then(|| value.into())
            }),
        };
        value.into_iter().collect()
    }

    /// The read's options, with what was detected from the whole sample made explicit, except
    /// where `settings` would change the detection.
    fn pin_options(&self, settings: &str) -> Options {
        let (config, mut options) = (self.config, self.options.clone());
        if !settings.starts_with("format=") {
            options.format = Some(config.syntax.format.id);
            options.schema = config.syntax.schema.as_ref().map(ToString::to_string);
            options.label = if settings.starts_with("named_labels=") {
                options.label
            } else {
                config.syntax.label_kind
            };
        }
        // An error is resolved only if it is no longer skipped or repaired either.
        options.max_errors = Options::new().max_errors;
        options.on_error(OnError::Fail)
    }

    fn is_resolved_by<V: Float>(&self, settings: &str) -> bool {
        let options = self.pin_options(settings);
        let diagnostics = match settings {
            "dtype=f64" => {
                self.parse::<f64>(options, self.projection).map(|block| block.diagnostics)
            }
            _ => apply(&options, settings)
                .filter(|_| {
                    apply(self.options, settings)
                        .is_some_and(|changed| differ(&changed, self.options))
                })
                .and_then(|options| Some(self.parse::<V>(options, self.projection)?.diagnostics)),
        };
        // A fix for one token is true even if a later token has another error. One that changes how
        // the whole line is read must make the line valid.
        let is_local =
            !["format=", "label=", "bare_indices"].iter().any(|name| settings.starts_with(name));
        let token_end =
            self.token.map(|token| Span::of(token, self.example).end).filter(|_| is_local);
        let is_later = |diagnostic: &Diagnostic| matches!((diagnostic.location, token_end), (Location::Text(span), Some(end)) if span.start >= end);
        let remains = |diagnostic: &Diagnostic| {
            diagnostic.invalidates_example()
                || diagnostic.kind == self.kind && !diagnostic.is_repaired
        };
        diagnostics.is_some_and(|diagnostics| {
            diagnostics.iter().all(|diagnostic| !remains(diagnostic) || is_later(diagnostic))
        })
    }

    /// `None` if the options are rejected.
    fn parse<V: Float>(&self, options: Options, projection: Projection) -> Option<Block<V>> {
        validate_options(&options).ok()?;
        let sample = Sample { prefix: self.example.into(), ..Sample::default() };
        let mut syntax = detect_syntax(&options, &sample, Operation::Detect).ok()?;
        // The header is not in the example, and may determine the width.
        if syntax.format.id == self.config.syntax.format.id {
            syntax.header = self.config.syntax.header.filter(|_| !options.bare_indices);
        }
        let config = ReadConfig::resolve(&options, syntax, Operation::Detect).ok()?;
        list_unused_options(&config, &options).is_empty().then_some(())?;
        let request = ParseRequest::new(&config, projection, self.example);
        let input = ChunkInput {
            request: ParseRequest { kernel: Kernel::PORTABLE, ..request },
            table: None,
            has_whole_events: self.example.len() > self.line.len(),
        };
        let mut block = config.syntax.create_block();
        Pipeline::new(&config, projection).process_chunk(input, &mut block, &mut ()).ok()?;
        Some(block)
    }
}

/// The run of non-blank lines of `text` that contains `line`.
fn find_event(text: &[u8], line: Span) -> &[u8] {
    let mut event = Span { start: 0, end: text.len() as u32 };
    for blank in text::lines(text).filter(|line| text::skip_blanks(line).is_empty()) {
        let blank = Span::of(blank, text);
        if blank.start > line.start {
            event.end = blank.start;
            break;
        }
        event.start = blank.end;
    }
    event.get(text)
}
