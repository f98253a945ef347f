//! Directory listing, side files, row origins and repeatable inputs.
//!
//! Build a fixture with `create_directory`, whose file contents use the notation of
//! [`crate::table`]. [`list_files`] returns the files that a read would open.

use std::path::Path;

use featline::{ErrorKind, Input, Options};

use crate::table::{create_directory, format_matrix, parse_options};

fn list_files(directory: &Path, settings: &str) -> Vec<String> {
    let files = parse_options(settings).detect(directory).unwrap().files;
    let names = files.iter().map(|file| file.strip_prefix(directory).unwrap().to_str().unwrap());
    names.map(|name| name.replace('\\', "/")).collect()
}

#[test]
fn directory_of_part_files_loads_as_one_matrix() {
    let directory = create_directory(&[
        ("part-00000", "1 1:1"),
        ("part-00001", "0 3:1"),
        ("_SUCCESS", ""),
        (".part-00000.crc", "crc\0"),
        ("part-00000.position", "1"),
        ("part-00002.weight.gz", "not read"),
        ("_temporary/part-00002", "not read"),
    ]);
    let data = featline::load(directory.path()).unwrap();
    assert_eq!((&*format_matrix(&data), data.matrix.width()), ("1 1:1 / 0 3:1", 4));
    assert_eq!(list_files(directory.path(), ""), ["part-00000", "part-00001"]);
}

#[test]
fn directory_is_listed_in_natural_order_without_excluded_files() {
    let names = ["day_9/a", "day_9/b.md", "day_10/p2", "day_10/p10", "day_100"];
    let directory = create_directory(&names.map(|name| (name, "1 1:1")));
    assert_eq!(list_files(directory.path(), ""), names);
    assert_eq!(list_files(directory.path(), "exclude=*.md exclude=day_10"), ["day_9/a", "day_100"]);
    assert_eq!(list_files(directory.path(), "exclude=day_*/?"), names[1..]);
    assert_eq!(
        parse_options("exclude=*").load(directory.path()).unwrap_err().kind(),
        ErrorKind::Open
    );
    assert_eq!(
        parse_options("exclude=[").load(directory.path()).unwrap_err().kind(),
        ErrorKind::BadOption
    );
}

#[cfg(unix)]
#[test]
fn dangling_symlink_is_an_error_unless_hidden() {
    let directory = create_directory(&[("a", "1 1:1")]);
    let create_symlink =
        |name| std::os::unix::fs::symlink("absent", directory.path().join(name)).unwrap();
    create_symlink(".#a");
    assert_eq!(list_files(directory.path(), ""), ["a"]);
    create_symlink("b");
    assert_eq!(
        featline::load(directory.path()).unwrap_err().path(),
        Some(&*directory.path().join("b"))
    );
}

#[test]
fn side_files_provide_groups_and_weights() {
    let directory = create_directory(&[
        ("a", "1 1:1 / # note / 2 1:1 / 3 x / 4 1:1"),
        ("a.query", "2 / 2"),
        ("a.weight", "0.5\r\n2\r\n3\r\n4"),
        ("b", "5 1:1"),
        ("b.group", "1"),
    ]);
    for block_bytes in [1, 1000] {
        let data = parse_options("side_files on_error=skip")
            .block_bytes(block_bytes)
            .load(directory.path())
            .unwrap();
        assert_eq!(data.weights.as_deref().unwrap(), [0.5, 2.0, 4.0, 1.0]);
        assert_eq!(data.groups().unwrap(), Some(vec![2, 1, 1]));
    }
    assert_eq!(
        parse_options("side_files=false").load(directory.path().join("b")).unwrap().qids,
        None
    );
}

#[test]
fn side_file_must_match_its_data_file() {
    let (rows, long_line) = ("1 1:1 / 0 1:1", "0".repeat(1000) + "11");
    // (data, side file name, side file text, substring of the error message)
    let cases = [
        (rows, "a.query", "1", "fewer rows"),
        (rows, "a.query", "3", "more rows"),
        (rows, "a.query", "2 / 1", "more rows"),
        (rows, "a.query", "1 / 1.5", "a.query:2:1"),
        (rows, "a.query", &long_line, "too long"),
        (rows, "a.weight", "1", "fewer rows"),
        (rows, "a.weight", "1 / -1", "`-1`"),
        ("1 qid:1 / 1 qid:2", "a.query", "2", "own qids"),
        ("1 cost:2 1:1", "a.weight", "1", "weights of its own"),
        (rows, "a.init", "1", "fewer rows"),
        (rows, "a.position", "1 / 1", "[open]"),
        ("1 x / 0 1:1", "a.query", "2", "[bad-pair]"),
    ];
    for (data, sidecar_name, sidecar_text, expected_message) in cases {
        let directory = create_directory(&[("a", data), (sidecar_name, sidecar_text)]);
        let error = parse_options("side_files").load(directory.path().join("a")).unwrap_err();
        assert!(error.to_string().contains(expected_message), "{error}");
    }
}

#[test]
fn each_row_has_its_file_line_and_offset() {
    let directory =
        create_directory(&[("a", "# note\r\n1 1:1\r\n\r\n2 1:1"), ("b", ""), ("c", "3 1:1")]);
    let expected = [(0, Some(2), 8), (0, Some(4), 17), (2, Some(1), 0)];
    for block_bytes in [1, 1000] {
        let options = parse_options("origins").block_bytes(block_bytes);
        let data = options.load(directory.path()).unwrap();
        let origins =
            data.origins.iter().flatten().map(|origin| (origin.file, origin.line, origin.offset));
        assert_eq!(origins.collect::<Vec<_>>(), expected);

        let mut rows = options.rows::<f32>(directory.path()).unwrap();
        for (position, (file, line, offset)) in (0..).zip(expected) {
            let row = rows.next_row().unwrap().unwrap();
            assert_eq!((row.path(), row.line()), (Some(&*data.detected.files[file]), line));
            assert_eq!((row.offset(), row.position()), (offset, position));
        }
    }
    assert_eq!(featline::load(directory.path()).unwrap().origins, None);
}

#[test]
fn input_can_be_cloned_unless_it_is_a_stream() {
    let (directory, text) = (create_directory(&[("a", "1 1:1")]), b"1 1:1\n");
    let input = Input::all([
        directory.path().into(),
        Input::bytes(text),
        Input::seekable(std::io::Cursor::new(text), 6),
    ]);
    for _ in 0..2 {
        assert_eq!(Options::new().load(input.try_clone().unwrap()).unwrap().rows(), 3);
    }
    let error =
        Input::all([input, Input::reader(&text[..]).named("pipe")]).try_clone().err().unwrap();
    assert_eq!((error.kind(), error.path()), (ErrorKind::NotRepeatable, Some(Path::new("pipe"))));
}

#[test]
fn directory_listing_follows_spark_conventions() {
    let names = ["_day=1/p.svm", "q.svm._COPYING_", "t.svm.base_margin", "_tmp/p.svm", "z.svm"];
    let directory = create_directory(&names.map(|name| (name, "1 1:1")));
    assert_eq!(list_files(directory.path(), ""), ["_day=1/p.svm", "z.svm"]);
}

#[cfg(unix)]
#[test]
fn symlinked_file_is_read_once() {
    let directory = create_directory(&[("day1/p.svm", "1 1:1"), ("z.svm", "1 1:1")]);
    for (target, name) in [("day1", "latest"), ("z.svm", "alias.svm")] {
        std::os::unix::fs::symlink(target, directory.path().join(name)).unwrap();
    }
    assert_eq!(list_files(directory.path(), ""), ["day1/p.svm", "z.svm"]);
    let expanded_glob = ["day1", "latest"].map(|name| directory.path().join(name));
    assert_eq!(featline::load(Input::all(expanded_glob)).unwrap().rows(), 1);
}

#[test]
fn exclude_applies_to_explicit_file_paths() {
    let directory = create_directory(&[("a.svm", "1 1:1"), ("notes.md", "# Notes / text")]);
    let paths = ["a.svm", "notes.md"].map(|name| directory.path().join(name));
    assert_eq!(parse_options("exclude=*.md").load(Input::all(paths)).unwrap().rows(), 1);
}

#[test]
fn file_modified_during_a_read_is_an_error() {
    let rows = "1 1:1\n".repeat(20_000);
    // Case `b` replaces a later file. Case `a` extends the file that is being read.
    for (name, replacement) in [("b", "1 1:789\n".into()), ("a", rows.clone() + "1 1:2\n")] {
        let directory = create_directory(&[("a", &rows), ("b", "1 1:7\n")]);
        let mut batches = parse_options("threads=1 block_bytes=4096")
            .batches::<f32>(directory.path(), 10)
            .unwrap();
        batches.next().unwrap().unwrap();
        std::fs::write(directory.path().join(name), replacement).unwrap();
        let error = batches.find_map(Result::err).unwrap();
        assert_eq!(
            (error.kind(), error.path()),
            (ErrorKind::Read, Some(&*directory.path().join(name)))
        );
    }
}
