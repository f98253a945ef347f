//! The dependency rules of docs/architecture.md, checked against the source text.

use std::path::{Path, PathBuf};

/// The top-level modules. Each may import only from earlier ones.
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "sync", "choice", "format_list", "text", "hash", "number", "error", "memory", "grammar",
    "kernel", "block", "label", "vocabulary", "io", "options", "config", "format", "parse",
    "transform", "read", "rows", "line_parser", "matrix", "report", "write", "api", "arbitrary",
    "manual", "lib",
];

/// Returns each file's top-level module, its path, and its code without comments and unit tests.
fn read_sources(directory: &Path) -> Vec<(String, PathBuf, String)> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let read_path = |path: PathBuf| {
        if path.is_dir() {
            return read_sources(&path);
        }
        let source = std::fs::read_to_string(&path).unwrap();
        let lines = source.lines().take_while(|line| !line.starts_with("mod tests"));
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let module = Path::new(path.iter().nth(1).unwrap()).file_stem().unwrap();
        vec![(module.to_string_lossy().into_owned(), path.clone(), code.join("\n"))]
    };
    paths.flat_map(read_path).collect()
}

/// The identifiers that directly follow `prefix` in `code`.
fn find_identifiers_after<'c>(code: &'c str, prefix: &str) -> Vec<&'c str> {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let matches = code.match_indices(prefix);
    let matches = matches.filter(|&(start, _)| start == 0 || code[..start].ends_with(is_separator));
    matches
        .filter_map(|(start, _)| code[start + prefix.len()..].split(is_separator).next())
        .collect()
}

#[test]
fn modules_import_only_from_earlier_layers() {
    let find_layer = |module: &str| LAYERS.iter().position(|layer| *layer == module);
    let mut import_count = 0;
    for (module, path, code) in read_sources("src".as_ref()) {
        let layer = find_layer(&module).unwrap_or_else(|| panic!("add `{module}` to LAYERS"));
        for imported in find_identifiers_after(&code, "crate::") {
            import_count += 1;
            let is_allowed = find_layer(imported).is_none_or(|other| other <= layer);
            assert!(is_allowed, "{} imports the later module `{imported}`", path.display());
        }
    }
    assert!(import_count > 100, "found only {import_count} imports");
}

#[test]
fn only_the_format_directory_names_a_format() {
    for (module, path, code) in read_sources("src".as_ref()) {
        let mut variants = find_identifiers_after(&code, "Format::");
        variants.retain(|name| name.starts_with(char::is_uppercase) && *name != "ALL");
        // The generators of `arbitrary` spell out each format's syntax.
        let may_name_formats = matches!(&*module, "format" | "arbitrary");
        assert!(may_name_formats || variants.is_empty(), "{} names {variants:?}", path.display());
    }
}
