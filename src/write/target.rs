//! The format and compression of an output, and which writing options apply to them.

use std::path::Path;

use crate::choice::Choice;
use crate::config::{CompressionSupport, DuplicateDefaults, FormatSpec, Operation};
use crate::error::{Error, Result, ensure};
use crate::format::{FormatWriter, get_spec, with_format};
use crate::io::compression::Compression;
use crate::options::{Format, Part, WriteOptions};

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub format: &'static FormatSpec,
    /// `None` for the format's default.
    pub compression: Option<Compression>,
}

impl Target {
    /// Takes the format and the compression from `options`, or else from the extensions of `path`.
    pub fn new(path: Option<&Path>, options: &WriteOptions) -> Result<Target> {
        let (uncompressed_path, path_compression) =
            Compression::split_extension(path.unwrap_or("".as_ref()));
        let path_compression = Some(path_compression).filter(|&codec| codec != Compression::None);
        let extension =
            uncompressed_path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let has_extension = |&format: &Format| get_spec(format).extensions.contains(&&*extension);
        let path_format =
            Format::from_name(&extension).or(Format::ALL.iter().copied().find(has_extension));
        let format = get_spec(options.to.or(path_format).ok_or_else(|| {
            Error::bad_option("the output's name does not determine its format, so set `to`")
                .with_path(path)
        })?);
        ensure!(
            format.compression != CompressionSupport::Internal || path_compression.is_none(),
            "`{}` is compressed internally, so omit the last extension and set `compression`",
            format.id
        );
        let target = Target { format, compression: options.compression.or(path_compression) };
        target.compression.map_or(Ok(()), Compression::check_enabled)?;
        target.validate(options).map(|()| target)
    }

    /// The target of record batches, which use only `drop` and `binary_text`.
    #[cfg(feature = "arrow")]
    pub fn for_record_batches(options: &WriteOptions) -> Result<Target> {
        use crate::format::{FormatDefinition, table::Arrow};

        for name in list_changed_options(options) {
            ensure!(
                matches!(name, "drop" | "binary_text"),
                "`{name}` has no effect on record batches"
            );
        }
        Ok(Target { format: Arrow::SPEC, compression: None })
    }

    /// The operation of a read that is converted to this target.
    pub fn get_operation(self, options: &WriteOptions) -> Operation {
        Operation::Convert(DuplicateDefaults {
            target: self.format.id,
            drops_fields: options.drops(Part::Fields),
        })
    }

    /// Rejects the options that are out of range, or that this format would ignore.
    fn validate(self, options: &WriteOptions) -> Result<()> {
        let (format, output_base) = (self.format.id, options.output_base);
        if let Some(digits) = options.precision {
            ensure!(
                (1..=17).contains(&digits),
                "`precision` must be between 1 and 17, got {digits}"
            );
        }
        ensure!(output_base <= 1, "`output_base` must be 0 or 1, got {output_base}");
        for name in list_changed_options(options) {
            let uses_option = |format: &&Format| get_spec(**format).write_options.contains(&name);
            let users: Vec<_> =
                Format::ALL.iter().filter(uses_option).map(|format| format.name()).collect();
            ensure!(
                users.is_empty() || self.format.write_options.contains(&name),
                "`{name}` has no effect on the format `{format}`; it applies to {}",
                users.join(", ")
            );
        }
        with_format!(format, |F| F::check_options(options))?;
        ensure!(
            !options.drops(Part::Weights) || options.weights_as.is_none(),
            "`weights_as` has no effect if weights are dropped"
        );
        ensure!(
            !options.header
                || output_base == 0 && !options.omit_ones && !options.drops(Part::Labels),
            "`header` cannot be used with `output_base`, `omit_ones` or dropped labels"
        );
        ensure!(
            self.format.compression != CompressionSupport::None
                || self.compression.is_none_or(|codec| codec == Compression::None),
            "the format `{format}` is written without `compression`"
        );
        Ok(())
    }
}

/// The names of the options whose values differ from the defaults.
fn list_changed_options(options: &WriteOptions) -> impl Iterator<Item = &'static str> {
    let pairs = options.describe().into_iter().zip(WriteOptions::new().describe());
    pairs.filter(|(given, default)| given.values != default.values).map(|(given, _)| given.name)
}
