//! libffm and xLearn. A line is an SVMlight line with a field before each index.

pub mod grammar;

use super::svmlight::{self, grammar::index_text};
use super::{
    BlockBuilder, FormatDefinition, FormatDetector, FormatReader, FormatWriter, ParseContext,
    RowWriter, WriteResult, sample,
};
use crate::block::Row;
use crate::config::{FeatureLayout, FormatSpec, OptionalColumns, ReadConfig, SyntaxConfig};
use crate::error::{Result, ensure};
use crate::grammar::{Fault, get_consumed_prefix};
use crate::kernel::{FastPathLine, KeySyntax};
use crate::number::Float;
use crate::options::{Format, WeightStyle, WriteOptions};

pub(crate) struct Libffm;

impl FormatDefinition for Libffm {
    const SPEC: &'static FormatSpec = &FormatSpec {
        features: FeatureLayout::Fields,
        extensions: &["ffm"],
        write_options: &["precision", "escape", "output_base", "weights_as"],
        ..FormatSpec::new(Format::Libffm)
    };
}

impl FormatDetector for Libffm {
    fn matches_line(line: &[u8]) -> bool {
        sample::count_feature_colons(line) == 2
    }
}

impl FormatReader for Libffm {
    #[inline(always)]
    fn parse_line<'t, V: Float>(
        context: &mut ParseContext<'t, '_, V>,
        line: &'t [u8],
    ) -> Result<bool, Fault<'t>> {
        svmlight::read::parse_row(context, line, parse_triple)
    }

    fn get_key_syntax(_: &ReadConfig, _: OptionalColumns) -> Option<KeySyntax> {
        Some(KeySyntax::Triples)
    }

    fn has_fast_path(syntax: &SyntaxConfig) -> bool {
        svmlight::Svmlight::has_fast_path(syntax)
    }

    #[inline(always)]
    fn parse_label_section<'t, V: Float>(
        builder: &mut BlockBuilder<'t, '_, V>,
        line: FastPathLine<'t>,
    ) -> Option<bool> {
        svmlight::Svmlight::parse_label_section(builder, line)
    }
}

/// Appends the feature that `input` starts with, and returns the rest of `input`.
fn parse_triple<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    input: &'t [u8],
) -> Result<&'t [u8], Fault<'t>> {
    let (rest, (field, index, value)) = match grammar::triple(input) {
        Ok(parsed) => parsed,
        Err(error) => {
            let fault = Fault::from(error);
            let (value, (field, index)) = grammar::key(fault.at).map_err(|_| fault)?;
            (&input[fault.at.len()..], (field, index, context.recover_value(fault, value)?))
        }
    };
    let token = get_consumed_prefix(input, rest);
    if let Some(value) = context.validate_value(value, token)? {
        context.builder.block.entries.fields.push(field);
        context.builder.push_entry(index, value, || index_text(token));
    }
    Ok(rest)
}

impl FormatWriter for Libffm {
    fn check_options(options: &WriteOptions) -> Result<()> {
        ensure!(
            options.weights_as != Some(WeightStyle::Cost),
            "libffm takes only `weights_as=label`"
        );
        Ok(())
    }

    /// A feature without a field, such as one from SVMlight, gets field 0.
    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        let fields = row.block.entries.fields.get(row.entries()).unwrap_or_default();
        svmlight::write::write_line(writer, row, Some(fields))
    }
}
