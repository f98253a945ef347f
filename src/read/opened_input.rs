//! An input whose sources have been listed and whose format has been detected.

use std::path::PathBuf;
use std::sync::Arc;

use super::input::Input;
use super::listing::list_sources;
use super::sampler::Sampler;
use super::source::{InputPart, Source};
use crate::config::{Operation, ReadConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Format, Options};
use crate::parse::{ResolvedOptions, validate_options};

/// The format, label type and files of an input, as given by the options or detected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detected {
    /// The format.
    pub format: Format,
    /// The name of the label type.
    pub label: String,
    /// Whether an example is an event of several lines.
    pub has_events: bool,
    /// The slots, in the syntax of the option `schema`.
    pub schema: Option<String>,
    /// The number of columns of the matrix, if it is known before reading.
    pub width: Option<u64>,
    /// Whether each qid holds the bits of an `i64`, because of the option `signed_qids` or a table's
    /// metadata.
    pub has_signed_qids: bool,
    /// Whether a side file applies to any file.
    pub has_side_files: bool,
    /// Each file or stream, in reading order. One without a name has an empty path.
    pub files: Vec<PathBuf>,
}

pub(crate) struct OpenedInput<'a> {
    pub resolved: ResolvedOptions,
    pub detected: Arc<Detected>,
    pub(super) parts: Vec<InputPart<'a>>,
    /// The index of the part that all others must be compatible with.
    pub(super) reference_index: usize,
}

impl<'a> OpenedInput<'a> {
    pub fn open(input: Input<'a>, options: &Options, operation: Operation) -> Result<Self> {
        validate_options(options)?;
        let (mut sampler, mut parts) =
            Sampler::sample_sources(list_sources(input, options)?, options);
        // If nothing could be sampled, any config would be a guess.
        for part in parts.iter().filter(|_| sampler.sample.prefix.is_empty()) {
            if let Source::Failed(error) = &part.source {
                return Err(error.clone());
            }
        }
        let mut sidecars = parts.iter().flat_map(|part| &part.sidecars);
        sampler.sample.has_initial_file = sidecars.any(|paths| paths.initial_scores.is_some());
        let resolved = ResolvedOptions::new(options, &sampler.sample, operation)
            .map_err(|error| sampler.relocate_error(error, &parts))?;

        let applies_sidecars =
            options.side_files.unwrap_or(resolved.config.syntax.format.uses_sidecars);
        for part in &mut parts {
            part.sidecars.take_if(|_| !applies_sidecars);
            if options.side_files == Some(true) && part.sidecars.is_none() && part.size != Some(0) {
                let note = "it has no `.query`, `.group`, `.weight` or `.init` file beside it";
                return Err(Error::new(ErrorKind::Open)
                    .with_note(note)
                    .with_path(part.name.as_deref()));
            }
        }
        let ReadConfig { syntax, columns, .. } = &*resolved.config;
        let get_path =
            |part: &InputPart| part.name.as_deref().map(PathBuf::from).unwrap_or_default();
        let detected = Arc::new(Detected {
            format: syntax.format.id,
            label: syntax.label_type.name().into(),
            has_events: syntax.has_events,
            schema: syntax.schema.as_ref().map(ToString::to_string),
            width: columns.width,
            has_signed_qids: syntax.signed_qids,
            has_side_files: parts.iter().any(|part| part.sidecars.is_some()),
            files: parts.iter().map(get_path).collect(),
        });
        Ok(OpenedInput { resolved, detected, parts, reference_index: sampler.reference_index })
    }

    pub fn config(&self) -> &Arc<ReadConfig> {
        &self.resolved.config
    }

    /// Every file that the read opens: data, sidecar files and a vocabulary.
    pub fn list_input_files(&self) -> Vec<PathBuf> {
        let sidecars =
            self.parts.iter().flat_map(|part| &part.sidecars).flat_map(|paths| paths.iter());
        let vocabulary = self.config().columns.vocabulary.iter().flat_map(|names| &names.path);
        self.detected.files.iter().chain(sidecars).chain(vocabulary).cloned().collect()
    }
}
