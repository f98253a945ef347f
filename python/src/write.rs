//! Writes an input or NumPy arrays to a path or a Python file object.

use std::io::{self, Write};
use std::path::PathBuf;

use featline::{Input, Output};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::NumpyArrays;
use crate::callback::call_python;
use crate::context::Context;
use crate::dict::{Dict, dict};
use crate::masked_qids::{self, RowRun};
use crate::metadata::convert_tally;
use crate::options::ParsedOptions;
use crate::request::Request;
use crate::value_type::with_value_type;
use crate::vocabulary::Vocabulary;

#[derive(FromPyObject)]
pub enum Destination {
    Path(PathBuf),
    /// A function that writes all the bytes of its argument.
    Callback(Py<PyAny>),
}

struct CallbackWriter(Py<PyAny>);

impl Write for CallbackWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        call_python(|py| self.0.call1(py, (PyBytes::new(py, bytes),)).map(|_| bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[pyfunction]
pub fn convert<'py>(
    py: Python<'py>,
    request: &Request,
    destination: Destination,
) -> PyResult<Dict<'py>> {
    write_input(py, &request.context, request.to_borrowed_input(), destination)
}

#[pyfunction]
pub fn write_arrays<'py>(
    py: Python<'py>,
    numpy_arrays: NumpyArrays,
    destination: Destination,
    options: &ParsedOptions,
    progress: Option<Py<PyAny>>,
) -> PyResult<Dict<'py>> {
    let (context, arrays) = (Context::new(options, progress), numpy_arrays.as_arrays()?);
    let Some(qid_mask) = numpy_arrays.qid_mask()? else {
        return write_input(py, &context, Input::arrays(&arrays), destination);
    };
    // Detection validates the array lengths, on which slicing relies.
    context.run(py, |options| options.read.detect(Input::arrays(&arrays)))?;
    let runs = masked_qids::split_runs(&arrays, qid_mask);
    let slices: Vec<_> = runs.iter().map(|run| run.slice_arrays(&arrays)).collect();
    let names = runs.iter().map(RowRun::format_name);
    let inputs = slices.iter().zip(names).map(|(slice, name)| Input::arrays(slice).named(name));
    write_input(py, &context, Input::all(inputs), destination)
}

fn write_input<'py>(
    py: Python<'py>,
    context: &Context,
    input: Input,
    destination: Destination,
) -> PyResult<Dict<'py>> {
    let converted = context.run(py, |ParsedOptions { read, write, value_type }| {
        let output = match destination {
            Destination::Path(path) => Output::from(path),
            Destination::Callback(callback) => Output::writer(CallbackWriter(callback)),
        };
        let Some(value_type) = *value_type else { return read.convert(input, output, write) };
        with_value_type!(value_type, V => read.convert_as::<V>(input, output, write))
    })?;
    Ok(dict! { py;
        format: converted.format.to_string(),
        rows: converted.rows,
        held_out_rows: converted.held_out_rows,
        vocabulary: converted.vocabulary.map(Vocabulary),
        tally: convert_tally(py, &converted.tally)?,
    })
}
