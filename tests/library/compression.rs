//! Compressed input: single-member, multi-member, truncated and corrupt.
//!
//! Every test runs on each entry of [`CODECS`], so a new codec only needs an entry there.

use std::io::{Cursor, Read};

use featline::{Dataset, ErrorKind, Input, Result};

use crate::table::{format_matrix, load_text, parse_options};

type Compress = fn(&[u8]) -> Vec<u8>;

fn read_to_vec(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

const CODECS: &[(&str, Compress)] = &[
    ("gzip", |uncompressed| {
        read_to_vec(flate2::read::GzEncoder::new(uncompressed, Default::default()))
    }),
    ("bzip2", |uncompressed| {
        read_to_vec(bzip2::read::BzEncoder::new(uncompressed, bzip2::Compression::fast()))
    }),
    #[cfg(feature = "xz")]
    ("xz", |uncompressed| read_to_vec(liblzma::read::XzEncoder::new(uncompressed, 0))),
    #[cfg(feature = "zstd")]
    ("zstd", |uncompressed| {
        // Like the `zstd` command, add a checksum. It is what detects corruption.
        let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
        compressor.include_checksum(true).unwrap();
        compressor.compress(uncompressed).unwrap()
    }),
];

fn generate_rows(row_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..row_count).map(|row| format!("{row} {}:0.{}\n", rng.u16(..), rng.u32(..))).collect()
}

/// Loads `compressed` twice: from a slice and from a stream.
fn load_compressed(settings: &str, compressed: &[u8]) -> [Result<Dataset>; 2] {
    [Input::bytes(compressed), Input::reader(Cursor::new(compressed.to_vec()))]
        .map(|input| parse_options(settings).load(input))
}

#[test]
fn compressed_input_yields_the_same_rows_as_uncompressed_input() {
    let (text, directory) = (generate_rows(50), tempfile::tempdir().unwrap());
    let (expected, bytes) = (format_matrix(&load_text("", &text).unwrap()), text.as_bytes());
    for (codec, compress) in CODECS {
        // A member may be empty, or end within a line.
        for compressed in [compress(bytes), [&bytes[..3], b"", &bytes[3..]].map(compress).concat()]
        {
            let path = directory.path().join("no-suffix");
            std::fs::write(&path, &compressed).unwrap();
            for data in load_compressed("", &compressed).into_iter().chain([featline::load(&path)])
            {
                assert_eq!(format_matrix(&data.unwrap()), expected, "{codec}");
            }
        }
    }
    let path = directory.path().join("uncompressed.gz");
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(format_matrix(&featline::load(&path).unwrap()), expected);
}

#[test]
fn truncated_input_is_an_error_even_with_on_error_skip() {
    // One input is shorter than the detection sample, and one is longer.
    for (codec, compress) in CODECS {
        for (row_count, step) in [(3, 1), (3500, 19_997)] {
            let member = compress(generate_rows(row_count).as_bytes());
            let compressed = member.repeat(2);
            let lengths =
                (6..compressed.len()).rev().step_by(step).filter(|&length| length != member.len());
            for length in lengths {
                for result in load_compressed("on_error=skip", &compressed[..length]) {
                    let result = result.map(|data| data.rows()).map_err(|error| error.kind());
                    assert_eq!(
                        result,
                        Err(ErrorKind::Read),
                        "{codec} truncated to {length} of {} bytes",
                        compressed.len()
                    );
                }
            }
        }
    }
}

#[test]
fn corrupt_input_never_yields_different_rows() {
    for (codec, compress) in CODECS {
        for (row_count, step) in [(3, 1), (3500, 19_997)] {
            let text = generate_rows(row_count);
            let (expected, compressed) =
                (load_text("", &text).unwrap().matrix, compress(text.as_bytes()));
            let mut error_count = 0;
            for offset in (6..compressed.len()).step_by(step) {
                let mut corrupted = compressed.clone();
                corrupted[offset] ^= 0x10;
                for result in load_compressed("on_error=skip", &corrupted) {
                    // Some header bytes are unchecked metadata, so a load may succeed.
                    error_count += usize::from(result.is_err());
                    assert!(
                        result.ok().is_none_or(|data| data.matrix == expected),
                        "{codec} with a bit flipped at offset {offset}"
                    );
                }
            }
            assert!(error_count > 0, "{codec}");
        }
    }
}
