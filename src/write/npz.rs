//! SciPy's `.npz`: a zip archive of NumPy arrays, with the labels beside the matrix.

use std::io::{self, BufWriter, Write};

use bytemuck::Pod;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::parts;
use crate::block::{Array, Block, Indices, Texts};
use crate::config::Projection;
use crate::error::{Error, ErrorKind, Result};
use crate::format::ParseRequest;
use crate::io::write_error;
use crate::matrix::{Dataset, collect_dataset};
use crate::number::Float;
use crate::options::{Part, WriteOptions};
use crate::read::{BlockEncoder, BlockReader, EncodeError, EncodedBlock, OpenedInput, ReadRequest};

/// Only removes the dropped parts, since nothing can be encoded before the matrix is complete.
struct PartDropper(WriteOptions);

impl<V: Float> BlockEncoder<V> for PartDropper {
    fn merges_qids(&self) -> bool {
        !self.0.drops(Part::Qids)
    }

    fn encode(
        &self,
        _: ParseRequest,
        block: &mut Block<V>,
        _: &mut EncodedBlock,
    ) -> Result<(), EncodeError> {
        parts::drop_parts(&self.0, block);
        Ok(())
    }
}

/// Returns the reader, which has reached the end.
pub(super) fn write_npz<'a, V: Float>(
    input: OpenedInput<'a>,
    options: &WriteOptions,
    min_width: u64,
    writer: &mut dyn Write,
) -> Result<BlockReader<'a, V>> {
    let encoder = Box::new(PartDropper(options.clone()));
    let request = ReadRequest { encoder: Some(encoder), ..Projection::Matrix.into() };
    let mut reader = BlockReader::open(input, request)?;
    let mut data = collect_dataset(&mut reader)?;
    let width = data.matrix.width().max(min_width);
    if i64::try_from(width).is_err() {
        return Err(Error::new(ErrorKind::CannotHold)
            .with_note("an index of 2^63 - 1 or more")
            .with_hint(ErrorKind::LargeIndex.hint()));
    }
    data.fields.take_if(|_| options.drops(Part::Fields));
    data.events.take_if(|_| options.drops(Part::Events));
    let mut archive = Archive(ZipWriter::new_stream(BufWriter::new(writer)));
    archive
        .add_all(data, width, reader.detected.has_signed_qids)
        .and_then(|()| archive.0.finish()?.flush())
        .map_err(write_error)?;
    Ok(reader)
}

struct Archive<W: Write>(ZipWriter<StreamWriter<W>>);

impl<W: Write> Archive<W> {
    fn add_all<V: Float>(
        &mut self,
        data: Dataset<V>,
        width: u64,
        signed_qids: bool,
    ) -> io::Result<()> {
        let matrix = &data.matrix;
        self.add_bytes("format", "|S3", "", b"csr")?;
        self.add("shape", 'i', &[matrix.rows() as u64, width])?;
        for (name, integers) in [("indptr", matrix.offsets()), ("indices", matrix.indices())] {
            match integers {
                Indices::U32(items) => self.add(name, 'i', items),
                Indices::U64(items) => self.add(name, 'i', items),
            }?;
        }
        self.add("data", 'f', matrix.values())?;

        data.fields.map_or(Ok(()), |fields| self.add("fields", 'u', &fields))?;
        data.weights.map_or(Ok(()), |weights| self.add("weight", 'f', &weights))?;
        let qid_kind = if signed_qids { 'i' } else { 'u' };
        for (name, kind, ids) in [("qid", qid_kind, data.qids), ("sid", 'u', data.sids)] {
            let Some(ids) = ids else { continue };
            self.add(name, kind, &ids.iter().map(|id| id.unwrap_or(0)).collect::<Vec<_>>())?;
            if ids.contains(&None) {
                self.add(
                    &format!("has_{name}"),
                    'b',
                    &ids.iter().map(|id| u8::from(id.is_some())).collect::<Vec<_>>(),
                )?;
            }
        }
        data.tags.map_or(Ok(()), |tags| self.add_texts("tag", &tags))?;
        data.comments.map_or(Ok(()), |comments| self.add_texts("comment", &comments))?;
        if let Some(events) = data.events {
            self.add(
                "event_offsets",
                'i',
                &[0].into_iter()
                    .chain(events.iter().map(|event| event.rows.end))
                    .collect::<Vec<_>>(),
            )?;
        }

        let is_plain = data.labels.values().is_some();
        for (at, (column, array)) in data.labels.into_arrays().into_iter().enumerate() {
            let name =
                if is_plain && at == 0 { "y".into() } else { format!("label.{}", column.name) };
            match array {
                _ if column.name == "weight" => Ok(()),
                Array::Numbers(numbers) => self.add(&name, 'f', &numbers),
                Array::Offsets(offsets) => self.add(&name, 'i', &offsets),
                Array::Texts(texts) => self.add_texts(&name, &texts),
            }?;
        }
        Ok(())
    }

    fn add_texts(&mut self, name: &str, texts: &Texts) -> io::Result<()> {
        self.add(&format!("{name}_offsets"), 'i', texts.offsets())?;
        self.add(&format!("{name}_bytes"), 'u', texts.bytes())
    }

    /// `kind` is NumPy's letter for the type.
    fn add<T: Pod>(&mut self, name: &str, kind: char, items: &[T]) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        self.add_bytes(
            name,
            &format!("{order}{kind}{}", size_of::<T>()),
            &format!("{},", items.len()),
            bytemuck::cast_slice(items),
        )
    }

    fn add_bytes(&mut self, name: &str, dtype: &str, shape: &str, bytes: &[u8]) -> io::Result<()> {
        let options =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        self.0.start_file(format!("{name}.npy"), options.large_file(bytes.len() >= 1 << 31))?;
        // With its first ten bytes and its line end, the header takes 128.
        let header =
            format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
        self.0.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(self.0, "{header:<117}")?;
        self.0.write_all(bytes)
    }
}
