//! One pass over the input, into one output.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use super::dimensions::DatasetDimensions;
use super::npz::write_npz;
use super::rows::write_rows;
use super::target::Target;
use crate::config::{ReadConfig, Storage};
use crate::error::{ErrorKind, Result, ensure};
use crate::hash::VW_BITS;
use crate::number::Float;
use crate::options::{Options, Part, ValueType, WriteOptions};
use crate::read::{BlockReader, Detected, Input, OpenedInput, Tally};
use crate::vocabulary::Vocabulary;

pub(super) struct ConversionPass<'a> {
    input: OpenedInput<'a>,
    target: Target,
    value_type: ValueType,
    /// The first line of the output, or nothing.
    header: String,
    /// The width of both sides of a holdout split, if the output records a width.
    min_width: u64,
    /// The number of columns that a reader of VW text is known to have.
    max_width: u64,
}

pub(super) struct PassSummary {
    pub detected: Detected,
    pub row_count: u64,
    pub tally: Tally,
    pub vocabulary: Option<Arc<Vocabulary>>,
}

impl<'a> ConversionPass<'a> {
    /// Without `value_type`, it is chosen from the formats.
    pub fn open(
        options: &Options,
        input: Input<'a>,
        target: Target,
        write_options: &WriteOptions,
        value_type: Option<ValueType>,
    ) -> Result<Self> {
        let is_split_matrix =
            target.format.storage == Storage::Matrix && write_options.holdout_output.is_some();
        let dimensions = (write_options.header || is_split_matrix)
            .then(|| {
                DatasetDimensions::measure(options, &input, value_type.unwrap_or(ValueType::F64))
            })
            .transpose()?;
        let header = dimensions
            .as_ref()
            .filter(|_| write_options.header)
            .map(DatasetDimensions::format_header);
        let header = header.transpose()?.unwrap_or_default();
        let input = OpenedInput::open(input, options, target.get_operation(write_options))?;
        let config = input.config();
        if write_options.output_base != 0 {
            check_output_base(config, options, target, write_options)?;
        }
        // Text for an `f32` target is parsed as `f32`, so that it is rounded only once.
        let needs_f32 = config.syntax.stores_f32_values()
            || target.format.rounds_to_f32 && config.syntax.metadata.is_none();
        let is_unbounded =
            config.columns.bits.is_some() || config.errors.allows(ErrorKind::LargeIndex);
        Ok(ConversionPass {
            value_type: value_type.unwrap_or(if needs_f32 {
                ValueType::F32
            } else {
                ValueType::F64
            }),
            min_width: dimensions.map_or(0, |dimensions| dimensions.get_width()),
            max_width: if is_unbounded {
                u64::MAX
            } else {
                options.n_features.unwrap_or(0).max(1 << VW_BITS)
            },
            input,
            target,
            header,
        })
    }

    pub fn list_input_files(&self) -> Vec<PathBuf> {
        self.input.list_input_files()
    }

    pub fn run(
        self,
        options: &WriteOptions,
        writer: &mut (dyn Write + Send),
    ) -> Result<PassSummary> {
        match self.value_type {
            ValueType::F32 => self.run_as::<f32>(options, writer),
            ValueType::F64 => self.run_as::<f64>(options, writer),
        }
    }

    fn run_as<V: Float>(
        self,
        options: &WriteOptions,
        writer: &mut (dyn Write + Send),
    ) -> Result<PassSummary> {
        let ConversionPass { input, target, header, min_width, max_width, .. } = self;
        let mut reader: BlockReader<V> = match target.format.storage {
            Storage::Text | Storage::Records => {
                write_rows(input, target, options, header, max_width, writer)?
            }
            Storage::Matrix => write_npz(input, options, min_width, writer)?,
            #[cfg(feature = "arrow")]
            Storage::Table | Storage::Arrays => {
                super::tables::write_table(input, target, options, writer)?
            }
            #[cfg(not(feature = "arrow"))]
            Storage::Table | Storage::Arrays => {
                return Err(crate::Error::not_built(target.format.id));
            }
        };
        Ok(PassSummary {
            detected: (*reader.detected).clone(),
            row_count: reader.count_delivered_rows(),
            tally: reader.tally.clone(),
            vocabulary: reader.get_vocabulary(),
        })
    }
}

/// Adding 1 to each index is right only if the indices are known to count from 0.
fn check_output_base(
    config: &ReadConfig,
    options: &Options,
    target: Target,
    write_options: &WriteOptions,
) -> Result<()> {
    let has_provenance = |name| {
        config
            .syntax
            .metadata
            .as_ref()
            .is_some_and(|metadata| metadata.get_provenance(name).is_some())
    };
    ensure!(
        options.index_base.is_some()
            || !config.syntax.dialect.has_written_indices()
            || config.columns.assigns_columns()
            || ["index_base", "vocabulary", "build_vocabulary"].into_iter().any(has_provenance),
        "`output_base` needs `index_base`: 1 if the input counts from 1 already, and 0 to add 1 to \
         each index"
    );
    ensure!(
        !target.format.has_slots()
            || config.get_raw_schema().is_none()
            || write_options.drops(Part::Fields),
        "`output_base` has no effect on the ids of slots"
    );
    Ok(())
}
