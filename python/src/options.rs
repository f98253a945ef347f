//! Exposes the library's option tables, and sets options by name.

use featline::options::{Description, Takes};
use featline::{Options, WriteOptions};
use pyo3::prelude::*;

use crate::dict::{Dict, dict};
use crate::error::OrRaise;
use crate::value_type::ValueType;
use crate::vocabulary::Vocabulary;

type NameValuePairs = Vec<(String, String)>;

#[pyclass(frozen, module = "featline._featline")]
#[derive(Clone)]
pub struct ParsedOptions {
    pub read: Options,
    pub write: WriteOptions,
    /// `None` selects the default of each operation.
    pub value_type: Option<ValueType>,
}

#[pymethods]
impl ParsedOptions {
    #[new]
    fn new(
        py: Python,
        read_options: NameValuePairs,
        write_options: NameValuePairs,
        vocabulary: Option<PyRef<Vocabulary>>,
        value_type: Option<ValueType>,
    ) -> PyResult<Self> {
        let (mut read, mut write) = (Options::new(), WriteOptions::new());
        if let Some(vocabulary) = vocabulary {
            read = read.vocabulary(vocabulary.0.clone());
        }
        for (name, value) in read_options {
            read = read.set(&name, &value).or_raise(py)?;
        }
        for (name, value) in write_options {
            write = write.set(&name, &value).or_raise(py)?;
        }
        Ok(ParsedOptions { read, write, value_type })
    }
}

/// Returns the fields of `_options.OptionInfo` for each read and write option.
#[pyfunction]
pub fn describe_options(py: Python) -> PyResult<Vec<Dict>> {
    let to_dict = |option: Description, is_write_option: bool| {
        let (placeholder, choices) = match option.takes {
            Takes::Switch => (None, &[][..]),
            Takes::Value(placeholder) => (Some(placeholder), &[][..]),
            Takes::OneOf(choices) => (None, choices),
        };
        Ok(dict! { py;
            name: option.name,
            is_write_option: is_write_option,
            placeholder: placeholder,
            choices: choices,
            aliases: option.aliases,
            is_repeatable: option.repeats,
            help: option.help,
        })
    };
    let read = Options::new().describe().into_iter().map(|option| to_dict(option, false));
    let write = WriteOptions::new().describe().into_iter().map(|option| to_dict(option, true));
    read.chain(write).collect()
}
