//! Converts a row to nested dicts and lists.

use featline::Row;
use featline::number::Float;
use featline::tree::{Branch, Key, Leaf, Visitor};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::texts::decode_text;

pub fn convert_row<'py, V: Float>(py: Python<'py>, row: Row<V>) -> PyResult<Bound<'py, PyAny>> {
    let mut builder = TreeBuilder { py, stack: Vec::new(), root: Ok(py.None().into_bound(py)) };
    row.walk(&mut builder);
    builder.root
}

struct TreeBuilder<'py> {
    py: Python<'py>,
    /// The containers that are open, outermost first.
    stack: Vec<Bound<'py, PyAny>>,
    /// Also stores an error, because `Visitor` methods cannot return one.
    root: PyResult<Bound<'py, PyAny>>,
}

impl<'py> TreeBuilder<'py> {
    fn add_node(&mut self, key: Key, node: PyResult<Bound<'py, PyAny>>) {
        let result = match (self.stack.last(), key) {
            (None, _) => return self.root = node,
            (Some(dict), Some(key)) => node.and_then(|node| dict.set_item(key, node)),
            (Some(list), None) => node.and_then(|node| list.cast::<PyList>()?.append(node)),
        };
        if let Err(error) = result {
            self.root = Err(error);
        }
    }
}

impl Visitor<'_> for TreeBuilder<'_> {
    fn leaf(&mut self, key: Key, leaf: Leaf) {
        let py = self.py;
        let node = match leaf {
            Leaf::Null => Ok(py.None().into_bound(py)),
            Leaf::Flag(flag) => flag.into_bound_py_any(py),
            Leaf::Integer(integer) => integer.into_bound_py_any(py),
            Leaf::Single(number) => number.into_bound_py_any(py),
            Leaf::Double(number) => number.into_bound_py_any(py),
            Leaf::Text(text) => decode_text(py, text).map(Bound::into_any),
        };
        self.add_node(key, node);
    }

    fn open(&mut self, key: Key, branch: Branch) {
        let container = match branch {
            Branch::List => PyList::empty(self.py).into_any(),
            Branch::Record => PyDict::new(self.py).into_any(),
        };
        self.add_node(key, Ok(container.clone()));
        self.stack.push(container);
    }

    fn close(&mut self, _: Branch) {
        self.stack.pop();
    }
}
