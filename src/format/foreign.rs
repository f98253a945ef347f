//! Recognizing formats that featline does not read, so that an error can say what a file is.

use super::svmlight::grammar::pair;
use crate::text;

const PREFIXES: [(&[u8], &str); 10] = [
    (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to fetch the data"),
    (b"PK\x03\x04", "a zip archive, such as an `.npz` or `.xlsx` file"),
    (b"\x93NUMPY", "a NumPy `.npy` array"),
    (b"\x89HDF", "an HDF5 file"),
    (b"%%MatrixMarket", "a Matrix Market file"),
    (b"@relation", "an ARFF file"),
    (b"<!doctype html", "an HTML page, perhaps from a failed download"),
    (b"<html", "an HTML page, perhaps from a failed download"),
    (b"{", "JSON"),
    (b"[{", "JSON"),
];

/// An error's detail that names the format of `line`, if that is recognizable.
pub(crate) fn describe_format(line: &[u8]) -> Option<String> {
    identify_format(line).map(|format| format!("it looks like {format}"))
}

fn identify_format(line: &[u8]) -> Option<&'static str> {
    let line = text::skip_blanks(line);
    // With pairs after it, such a label is only a word.
    let has_pair = || text::split_words(line).any(|word| pair::<f64>(word).is_ok());
    if line.starts_with(b"__label__") && !has_pair() {
        return Some("fastText's format");
    }
    let has_prefix = |prefix: &[u8]| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    PREFIXES.iter().find(|entry| has_prefix(entry.0)).map(|entry| entry.1)
}

/// The marker in `line` that ends a tree or a vector in SVM-light-TK or KeLP, such as `|EV|`.
pub(super) fn find_tree_kernel_marker(line: &[u8]) -> Option<&[u8]> {
    let mut words =
        memchr::memmem::find_iter(line, b" |E").map(|at| text::get_first_word(&line[at + 1..]));
    words.find(|word| match word {
        [b'|', b'E', kind @ .., b'|'] => kind.len() <= 2 && kind.iter().all(u8::is_ascii_uppercase),
        _ => false,
    })
}
