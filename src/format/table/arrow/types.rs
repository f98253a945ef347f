//! The Arrow types of featline's columns, and access to their values.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

pub(super) fn list_of(item: DataType) -> DataType {
    DataType::new_list(item, true)
}

pub(super) fn text_type(is_binary: bool) -> DataType {
    if is_binary { DataType::Binary } else { DataType::Utf8 }
}

pub(super) fn text_at(array: &ArrayRef, at: usize) -> Option<&[u8]> {
    match array.as_string_opt::<i32>() {
        _ if array.is_null(at) => None,
        Some(texts) => Some(texts.value(at).as_bytes()),
        None => Some(array.as_binary::<i32>().value(at)),
    }
}

pub(super) fn id_at(array: &ArrayRef, row: usize) -> Option<u64> {
    array.is_valid(row).then(|| match array.as_primitive_opt::<Int64Type>() {
        Some(signed) => signed.value(row).cast_unsigned(),
        None => array.as_primitive::<UInt64Type>().value(row),
    })
}
