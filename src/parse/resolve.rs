//! From the options and a sample of the input to a [`ReadConfig`].

use std::sync::Arc;

use super::detect::detect_text_format;
use crate::config::{
    FileHeader, FileMetadata, FormatSpec, Operation, ReadConfig, Schema, SlotKind, Storage,
    SyntaxConfig, UnusedOption, list_unused_options,
};
use crate::error::{Result, ensure};
use crate::format::{FormatDetector, create_label_type, get_spec, with_format};
use crate::label::real::RealWithInitial;
use crate::options::{LabelKind, Options};

/// What detection sees of an input.
#[derive(Default)]
pub(crate) struct Sample {
    /// The first lines, or the first records.
    pub prefix: Vec<u8>,
    /// `None` for text.
    pub metadata: Option<FileMetadata>,
    /// Whether any source has an `.init` sidecar file.
    pub has_initial_file: bool,
}

#[derive(Clone)]
pub(crate) struct ResolvedOptions {
    pub config: Arc<ReadConfig>,
    /// The given options, completed by those that a binary file stores. Only hints and table
    /// metadata use these; every stage uses `config`.
    pub options: Arc<Options>,
    /// The given options that the format ignores. Empty except in a diff, where an option may be
    /// meant for the other input.
    pub unused_options: Vec<UnusedOption>,
}

/// The checks that need no input.
pub(crate) fn validate_options(options: &Options) -> Result<()> {
    if let Some(format) = options.format {
        ensure!(get_spec(format).is_readable, "the format `{format}` is written, but not read");
    }
    options.validate()
}

impl ResolvedOptions {
    pub fn new(given: &Options, sample: &Sample, operation: Operation) -> Result<Self> {
        validate_options(given)?;
        let options = match &sample.metadata {
            Some(metadata) => metadata.merge_options(given)?,
            None => given.clone(),
        };
        let syntax = detect_syntax(&options, sample, operation)?;
        let config = ReadConfig::resolve(&options, syntax, operation)?;
        // An empty input has no format that could ignore an option.
        let has_format =
            sample.metadata.is_some() || !sample.prefix.is_empty() || given.format.is_some();
        let unused_options =
            if has_format { list_unused_options(&config, given) } else { Vec::new() };
        match unused_options.first() {
            Some(&option) if operation != Operation::Diff => Err(option.into()),
            _ => Ok(ResolvedOptions {
                config: config.into(),
                options: options.into(),
                unused_options,
            }),
        }
    }
}

/// Detects from `sample` what `options` leave open.
pub(crate) fn detect_syntax(
    options: &Options,
    sample: &Sample,
    operation: Operation,
) -> Result<SyntaxConfig> {
    let Sample { prefix, metadata, .. } = sample;
    let (format, dialect) = match metadata {
        Some(metadata) => (metadata.format, metadata.dialect),
        None => [get_spec(detect_text_format(options, prefix)); 2].into(),
    };
    if options.format.is_none() {
        with_format!(format.id, |F| F::reject_lookalike(prefix))?;
    }
    let header = with_format!(format.id, |F| F::detect_header(options, prefix));
    let schema = match &options.schema {
        Some(schema) => Some(Schema::parse(schema)?),
        None => with_format!(dialect.id, |F| F::infer_schema(prefix))?,
    };
    if let Some(inferred) = schema.as_ref().filter(|schema| !schema.slots.is_empty()) {
        // Statistics are how a user gets an inferred schema to correct.
        let accepts_inferred = matches!(operation, Operation::Detect | Operation::Summary);
        ensure!(
            !format.requires_schema || options.schema.is_some() || accepts_inferred,
            "`{}` declares neither its label nor its types, so `schema` is required; check this \
             inferred one and pass it: `schema={inferred}`",
            format.id
        );
    }

    let (label_kind, label_type) = match &options.hooks.label {
        Some(custom) => (None, custom.clone()),
        None => {
            let kind = detect_label_kind(options, format, header, schema.as_ref(), prefix)?;
            let label_type = create_label_type(kind, dialect, &options.named_labels)?;
            let has_initial_scores = metadata.as_ref().is_some_and(|file| file.has_initial_scores)
                || sample.has_initial_file && options.side_files.unwrap_or(format.uses_sidecars);
            // VW's simple label already has a column for the initial score.
            let adds_initial =
                has_initial_scores && kind == LabelKind::Simple && !dialect.has_vw_labels;
            (Some(kind), if adds_initial { Arc::new(RealWithInitial) } else { label_type })
        }
    };
    if let Some(metadata) = metadata {
        with_format!(format.id, |F| F::check_records(metadata, &*label_type, prefix))?;
    }

    let has_events = label_type.has_events() || options.multiline;
    let is_label_detected = label_kind.is_some() && options.label.is_none() && !options.multiline;
    Ok(SyntaxConfig {
        format,
        dialect,
        metadata: metadata.clone(),
        header,
        schema,
        label_type,
        label_kind,
        is_label_detected,
        rejects_shared_lines: is_label_detected && !has_events,
        named_labels: options.named_labels.clone(),
        has_events,
        bare_indices: options.bare_indices,
        named_queries: options.named_queries,
        signed_qids: options.signed_qids,
        numeric_names: match operation {
            Operation::Check => with_format!(format.id, |F| F::collect_numeric_names(prefix)),
            _ => Default::default(),
        },
    })
}

fn detect_label_kind(
    options: &Options,
    format: &FormatSpec,
    header: Option<FileHeader>,
    schema: Option<&Schema>,
    prefix: &[u8],
) -> Result<LabelKind> {
    let lacks_label_slot =
        schema.is_some_and(|schema| schema.position_of(SlotKind::Label).is_none());
    // A record's label is binary, so it cannot be one of `named_labels`.
    let has_class_names = !options.named_labels.is_empty() && format.storage != Storage::Records;
    Ok(match (options.label, header) {
        (Some(kind), _) => kind,
        _ if lacks_label_slot => LabelKind::None,
        (_, Some(FileHeader { label_count: None, .. })) => LabelKind::None,
        (_, Some(_)) => LabelKind::Multilabel,
        _ => match with_format!(format.id, |F| F::detect_label(prefix))? {
            LabelKind::Simple if has_class_names => LabelKind::Multiclass,
            kind => kind,
        },
    })
}
