//! Format variants that common tools write. Each must load by default or with one option.
//!
//! Add one test per variant. Cases use the notation of [`crate::table`].

use std::io::Write;

use featline::hash::murmur3;
use featline::{ErrorKind, Input};

use crate::table::View::{Features, Indices, Matrix};
use crate::table::{check_cases, format_matrix, load_text, parse_options};

#[test]
fn label_list_may_have_spaces_after_commas() {
    check_cases(
        Matrix,
        &[
            ("label=multilabel", "4, 9 1:1", "[4 9] 1:1"),
            ("label=multilabel", "4,  9,\t2 / 1, 3 # note", "[4 9 2] / [1 3]"),
            ("label=multilabel bits=1", "4, 9 |a", "[4 9]"),
        ],
    );
}

#[test]
fn missing_values_are_read_as_nan() {
    let markers = "missing_values=NA,NULL,?,#N/A,,-999";
    let drop_missing = &format!("{markers} non_finite=drop");
    check_cases(
        Matrix,
        &[
            (markers, "1 1:NA 2:3", "1 1:NaN 2:3 ! odd-value"),
            (drop_missing, "1 1:NA 2:3 / 1 1:NULL 2:? / 1 1:#N/A 2:4", "1 2:3 / 1 / 1 2:4"),
            (drop_missing, "1 1:5 / 1 1:-999 2:-999.0 3:-9.99e2 4:999", "1 1:5 / 1 4:999"),
            (drop_missing, "1 1: 2:3 4:", "1 2:3"),
            (drop_missing, "1 0:1:NA 1:2:-999 2:3:4", "1 2:3:4"),
            (drop_missing, "NA 1:1 / #N/A 1:2 / -999 1:3", "_ 1:1 / _ 1:2 / -999 1:3"),
            (&format!("{markers} non_finite=error"), "1 1:-999", "error not-finite 1:3"),
            (
                &format!("{drop_missing} format=slots schema=a:f32:3,b:u64"),
                "a:NA a:2 a:-999 b:NULL",
                "_ 0:1:2",
            ),
            ("", "1 1:NA 2:3", "error bad-value 1:3 … `missing_values=NA`"),
        ],
    );
    check_cases(
        Features,
        &[
            (
                drop_missing,
                "1 |a x:1 / 1 |a x:NA y:-999 z:red |b:2 x:-999 y",
                "|a x=1 / |a z^red=1 |b y=2 ! scaled-namespace",
            ),
            (markers, "1 |a x:NA", "error not-finite 1:6"),
        ],
    );
    // A matrix takes categorical values from the SIMD kernel, which must not hash the marker.
    assert_eq!(
        load_text(drop_missing, "1 |a x:1 / 1 |a x:NULL y:-999 z:red").unwrap().entries(),
        2
    );
}

#[test]
fn index_may_be_written_as_an_integral_float() {
    check_cases(
        Matrix,
        &[
            ("", "1 99999:1 1e+05:2", "1 99999:1 100000:2"),
            ("", "1 qid:1e+05 1.0:0.5 2.50e1:1", "1 qid=100000 1:0.5 25:1"),
            ("", "1 0:1e+05:2 1.0:7:1", "1 1:7:1 0:100000:2"),
            ("", "1 1.0000000000000000001:1", "error bad-index 1:3"),
            ("", "1 1.23456789012346e+18:1", "error bad-index 1:3"),
            ("", "1 1e-400:1", "error bad-index 1:3"),
            ("", "1 -1.0:1", "error bad-index 1:3"),
        ],
    );
}

#[test]
fn named_features_are_hashed_or_looked_up_in_a_vocabulary() {
    let line = "1 sex:1 age:0.3";
    let hash_to_column = |name: &str| murmur3(name.as_bytes(), 0) % (1 << 20);
    check_cases(
        Indices,
        &[("bits=20", line, &format!("{} {}", hash_to_column("sex"), hash_to_column("age")))],
    );
    check_cases(
        Matrix,
        &[
            ("build_vocabulary", "1 sex:1 age:0.3 7:2 / 0 age:4", "1 0:1 1:0.3 2:2 / 0 1:4"),
            ("", line, "error bad-index 1:3 … `bits=18` … `build_vocabulary`"),
            ("bits=20", "1 age:x", "error bad-value 1:3"),
            ("bits=20", "1 1.5:1", "error bad-index 1:3"),
            ("bits=20", "1 age:3 cost:9", "error reserved-name 1:9"),
        ],
    );
    let vocabulary = load_text("build_vocabulary", line).unwrap().vocabulary.unwrap();
    assert_eq!(vocabulary.column(b"age"), Some(1));
}

#[test]
fn negative_slot_id_is_reinterpreted_as_u64() {
    check_cases(
        Indices,
        &[(
            "format=multislot schema=a:u64",
            "2 -1 -2",
            "18446744073709551615 18446744073709551614",
        )],
    );
    let detected = parse_options("").detect(Input::bytes(b"a:-8123456789012345678\n")).unwrap();
    assert_eq!(detected.schema.unwrap(), "a:u64");
}

#[test]
fn multislot_padding_is_not_a_feature() {
    let schema = "format=multislot schema=y:label,ids:u64,values:f32:2,age:f32";
    check_cases(
        Matrix,
        &[
            (schema, "1 1 1 0 1 0 1 0", "1 3:2:0"),
            (schema, "1 1 2 0 5 1 0.0 1 0", "1 2:0:0 3:2:0 1:3:1 1:8:1"),
            (&format!("{schema} keep_zeros"), "1 1 1 0 1 0 1 0", "1 2:0:0 3:2:0 1:3:1"),
        ],
    );
}

#[test]
fn padding_after_a_compressed_member_is_skipped() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(b"1 1:2\n").and_then(|()| bzip2.write_all(b"1 1:2\n")).unwrap();
    for member in [gzip.finish().unwrap(), bzip2.finish().unwrap()] {
        let load_concatenated = |parts: &[&[u8]]| featline::load(Input::bytes(&parts.concat()));
        assert_eq!(format_matrix(&load_concatenated(&[&member, &[0; 200_000]]).unwrap()), "1 1:2");
        assert_eq!(
            format_matrix(&load_concatenated(&[&member, b"\n", &member, b"\r\n"]).unwrap()),
            "1 1:2 / 1 1:2"
        );
        assert_eq!(
            load_concatenated(&[&member, b"\n0 1:3\n"]).unwrap_err().kind(),
            ErrorKind::Read
        );
    }
}

#[cfg(feature = "zstd")]
#[test]
fn large_zstd_window_is_reported_as_a_limit() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).and_then(|()| encoder.write_all(b"1 1:2\n")).unwrap();
    check_window_limit(&encoder.finish().unwrap());
}

#[cfg(feature = "xz")]
#[test]
fn large_xz_dictionary_is_reported_as_a_limit() {
    let mut compressed = liblzma::encode_all(&b"1 1:2\n"[..], 0).unwrap();
    // The block header follows the 12-byte stream header. Its dictionary code 32 means 256 MiB.
    let header = &mut compressed[12..24];
    assert_eq!(header[..4], [2, 0, 0x21, 1]);
    header[4] = 32;
    let mut checksum = flate2::Crc::new();
    checksum.update(&header[..8]);
    header[8..].copy_from_slice(&checksum.sum().to_le_bytes());
    check_window_limit(&compressed);
}

#[cfg(any(feature = "zstd", feature = "xz"))]
fn check_window_limit(compressed: &[u8]) {
    let error = featline::load(Input::bytes(compressed)).unwrap_err();
    assert!(error.hint().contains("`max_window_bytes=4294967296`"), "{error}");
    for limit in ["268435456", "4294967296"] {
        let data =
            parse_options(&format!("max_window_bytes={limit}")).load(Input::bytes(compressed));
        assert_eq!(format_matrix(&data.unwrap()), "1 1:2");
    }
}

#[test]
fn text_may_start_with_the_magic_bytes_of_a_binary_format() {
    check_cases(
        Matrix,
        &[("label=word", "PAR1 1:2", "PAR1 1:2"), ("label=word", "BZh9 1:2", "BZh9 1:2")],
    );
}

#[test]
fn libsvm_is_an_alias_of_svmlight() {
    check_cases(Matrix, &[("format=libsvm", "1 1:2", "1 1:2")]);
}
