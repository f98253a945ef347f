//! Encoding, newline and whitespace variants of a file yield the same rows, in every text format.
//!
//! Each entry of [`make_variants`] is applied to each file in [`SAMPLES`]; extend either list.

use crate::directory::TestDirectory;

/// `(file in samples/, flags that it needs)`.
const SAMPLES: [(&str, &str); 7] = [
    ("flowers.svm", ""),
    ("search.svm", ""),
    ("clicks.vw", ""),
    ("news.vw", ""),
    ("ads.ffm", ""),
    ("shop.slots", ""),
    ("videos.multislot", "--format multislot --schema click:label,watch:f32:2,video:u64"),
];

/// Replaces each space between features with `separator`, but not in comments or VW label sections.
fn replace_separators(text: &str, separator: &str) -> String {
    let replace_in_line = |line: &str| {
        let (start, end) = (line.find('|').unwrap_or(0), line.find('#').unwrap_or(line.len()));
        [&line[..start], &line[start..end].replace(' ', separator), &line[end..], "\n"].concat()
    };
    text.lines().map(replace_in_line).collect()
}

fn make_variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let with_bom = format!("\u{feff}{text}");
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
        ("tabs", replace_separators(text, "\t").into()),
        ("doubled spaces", replace_separators(text, "  ").into()),
        ("spaces around lines", text.replace('\n', " \n ").into()),
        ("whitespace-only lines", format!(" \t\n{}\t\n", text.replace("\n\n", "\n \n\n")).into()),
        ("UTF-16LE", with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("BOM", with_bom.into()),
    ]
}

#[test]
fn text_variants_yield_the_same_rows() {
    let directory = TestDirectory::new();
    for (sample, flags) in SAMPLES {
        let read_rows = |setup: &str| {
            let mut rows = directory
                .check_json_output(&format!("{setup} featline inspect --all --json {flags} data"));
            rows.iter_mut().for_each(|row| row["line"] = 0.into());
            rows
        };
        let text = std::fs::read_to_string(directory.resolve_path("samples").join(sample)).unwrap();
        directory.write_file("data", &text);
        let expected = read_rows("");
        for (variant, bytes) in make_variants(&text) {
            directory.write_file("data", &bytes).write_file("uncompressed", &bytes);
            assert_eq!(read_rows(""), expected, "{sample} with {variant}");
            assert_eq!(
                read_rows("gzip < uncompressed > data;"),
                expected,
                "{sample} with {variant}, in gzip"
            );
        }
    }
}
