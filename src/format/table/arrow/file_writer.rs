//! Writing record batches to an Arrow IPC or Parquet file.

use std::io::{self, BufWriter, Write};

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use arrow_schema::{ArrowError, SchemaRef};

use crate::error::{Error, Result};
use crate::io::compression::Compression;
use crate::io::write_error;
use crate::options::Format;

type NextBatch<'n> = &'n mut dyn FnMut() -> Result<Option<RecordBatch>>;

/// `compression` is `None` for the format's default.
pub(crate) fn write_table_file(
    format: Format,
    compression: Option<Compression>,
    schema: SchemaRef,
    next_batch: NextBatch,
    writer: &mut (dyn Write + Send),
) -> Result<()> {
    match format {
        Format::Parquet => write_parquet(compression, schema, next_batch, writer),
        _ => write_ipc(schema, next_batch, writer),
    }
}

fn write_ipc(schema: SchemaRef, next_batch: NextBatch, writer: &mut dyn Write) -> Result<()> {
    let convert_error = |error| match error {
        ArrowError::IoError(_, cause) => write_error(cause),
        other => write_error(io::Error::other(other)),
    };
    let mut file = FileWriter::try_new(BufWriter::new(writer), &schema).map_err(convert_error)?;
    while let Some(batch) = next_batch()? {
        file.write(&batch).map_err(convert_error)?;
    }
    file.finish().map_err(convert_error)
}

#[cfg(feature = "parquet")]
fn write_parquet(
    compression: Option<Compression>,
    schema: SchemaRef,
    next_batch: NextBatch,
    writer: &mut (dyn Write + Send),
) -> Result<()> {
    use parquet::arrow::ArrowWriter;
    use parquet::basic::Compression as Codec;
    use parquet::errors::ParquetError;
    use parquet::file::metadata::KeyValue;
    use parquet::file::properties::WriterProperties;

    let codec = match compression {
        None => Codec::SNAPPY,
        Some(Compression::None) => Codec::UNCOMPRESSED,
        Some(Compression::Zstd) => Codec::ZSTD(Default::default()),
        Some(other) => {
            let message = format!("for Parquet, `compression` must be zstd or none, got {other}");
            return Err(Error::bad_option(message));
        }
    };
    let convert_error = |error| match error {
        ParquetError::External(cause) => write_error(
            cause.downcast().map_or_else(io::Error::other, |cause: Box<io::Error>| *cause),
        ),
        other => write_error(io::Error::other(other)),
    };
    // Tools without Arrow see only the file's own metadata.
    let mut metadata: Vec<_> = schema
        .metadata()
        .iter()
        .map(|(key, value)| KeyValue::new(key.clone(), value.clone()))
        .collect();
    metadata.sort_by(|left, right| left.key.cmp(&right.key));
    let properties = WriterProperties::builder()
        .set_compression(codec)
        .set_max_row_group_bytes(Some(48 << 20))
        .set_key_value_metadata(Some(metadata));
    let mut file =
        ArrowWriter::try_new(writer, schema, Some(properties.build())).map_err(convert_error)?;
    while let Some(batch) = next_batch()? {
        file.write(&batch).map_err(convert_error)?;
    }
    file.close().map(drop).map_err(convert_error)
}

#[cfg(not(feature = "parquet"))]
fn write_parquet(
    _: Option<Compression>,
    _: SchemaRef,
    _: NextBatch,
    _: &mut (dyn Write + Send),
) -> Result<()> {
    Err(Error::not_built("parquet"))
}
