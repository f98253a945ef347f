//! Parses single lines and events into dicts.

use featline::Options;
use featline::number::Float;
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::options::ParsedOptions;
use crate::texts::encode_text;
use crate::tree::convert_row;
use crate::value_type::{ValueType, with_value_type};

type RowDict<'py> = Bound<'py, PyAny>;

/// A [`featline::LineParser`] of either value type. Each call parses with a clone, so that threads
/// can share one parser.
trait AnyLineParser: Send + Sync {
    fn parse_line<'py>(&self, py: Python<'py>, line: &[u8]) -> PyResult<Option<RowDict<'py>>>;
    fn parse_event<'py>(&self, py: Python<'py>, text: &[u8]) -> PyResult<Vec<RowDict<'py>>>;
}

impl<V: Float> AnyLineParser for featline::LineParser<V> {
    fn parse_line<'py>(&self, py: Python<'py>, line: &[u8]) -> PyResult<Option<RowDict<'py>>> {
        self.clone().parse(line).or_raise(py)?.map(|row| convert_row(py, row)).transpose()
    }

    fn parse_event<'py>(&self, py: Python<'py>, text: &[u8]) -> PyResult<Vec<RowDict<'py>>> {
        let mut parser = self.clone();
        let rows = Self::parse_event(&mut parser, text).or_raise(py)?;
        rows.map(|row| convert_row(py, row)).collect()
    }
}

fn create_parser<V: Float>(
    options: &Options,
    sample: &[u8],
) -> featline::Result<Box<dyn AnyLineParser>> {
    Ok(Box::new(match sample {
        [] => featline::LineParser::<V>::with_options(options)?,
        _ => featline::LineParser::<V>::for_lines_like(options, sample)?,
    }))
}

#[pyclass(frozen, module = "featline._featline")]
pub struct LineParser(Box<dyn AnyLineParser>);

#[pymethods]
impl LineParser {
    #[new]
    fn new(py: Python, options: &ParsedOptions, sample: &Bound<PyAny>) -> PyResult<Self> {
        let sample = encode_text(sample)?;
        // The values become Python floats, which are `f64`.
        let value_type = options.value_type.unwrap_or(ValueType::F64);
        let parser = with_value_type!(value_type, V => create_parser::<V>(&options.read, &sample));
        parser.map(LineParser).or_raise(py)
    }

    fn parse_line<'py>(&self, line: &Bound<'py, PyAny>) -> PyResult<Option<RowDict<'py>>> {
        self.0.parse_line(line.py(), &encode_text(line)?)
    }

    fn parse_event<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Vec<RowDict<'py>>> {
        self.0.parse_event(text.py(), &encode_text(text)?)
    }
}
