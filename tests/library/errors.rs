//! Every `ErrorKind` has a code, a hint, an input that triggers it, and a row in `docs/errors.md`.
//!
//! For a new kind, add an arm to [`get_text_case`] if `check` reports it for a text, or else to
//! [`trigger_error`]. The docs test prints the row that `docs/errors.md` needs.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use featline::{
    Error, ErrorKind, Format, Input, LineParser, Options, Output, Severity, Vocabulary,
    WriteOptions,
};

use crate::allocator::with_allocation_limit;
use crate::table::{collect_findings, create_directory, expand_input, load_text, parse_options};

const DOCS: &str = include_str!("../../docs/errors.md");

/// Returns `(settings, input)` in the notation of [`crate::table`] whose first finding has this
/// `kind`, or `None` if the kind needs more than a text and `check`.
pub fn get_text_case(kind: ErrorKind) -> Option<(&'static str, &'static str)> {
    use ErrorKind::*;
    Some(match kind {
        BadOption => ("bits=33", "1 |a x"),
        LineTooLong => ("max_line_bytes=5", "1 1:1 2:2"),
        UnitTooLong => ("max_unit_bytes=9", "shared |u a / |a x"),
        TooManyFeatures => ("interactions=aa max_row_features=4", "1 |a x y z"),
        TooManyRows => ("max_event_rows=2", "shared |u a / |a x / |a y"),
        AmbiguousLabel => ("", "1:0.5:0.5 |a x / |a y"),
        TreeKernel => ("", "+1 |BV| 6:0.5 |EV|"),
        NoMatch => ("namespaces=usr", "1 |user a"),
        AmbiguousNamespace => ("ignore=item", "1 |item a"),
        CacheVersion => ("", "\x06\0\0\0\0\0\0\08.3.2\0c\x12\0\0\0AAAAAAAAAAAA"),
        ForeignFormat => ("", "{\"label\": 1}"),
        AmbiguousComment => ("", "#N/A 1:2"),
        ReservedName => ("bits=8", "1 age:3 cost:2"),
        FeatureAsScale => ("", "1 |age:3"),
        FeatureAsValue => ("", "1 |a x:y|b z"),
        EmptyFile => ("", "# nothing"),
        LargeIndex => ("", "1 18000000000000000000:1"),
        RepeatedQid => ("", "1 qid:2 / 1 qid:1 / 1 qid:2"),
        ScaledNamespace => ("", "1 |height:1.5 weight:70"),
        WordAsValue => ("", "1 |a age:NA"),
        TimeAsValue => ("", "1 |a t=12:30"),
        IndexBelowBase => ("index_base=1", "1 0:1"),
        IndexBeyondWidth => ("n_features=2", "1 2:1"),
        SlotTooWide => ("format=multislot schema=x:f32", "2 0.5 1.5"),
        BadCache => ("", "\x07\0\0\0\0\0\0\09.11"),
        NotText => ("", "1 1:1 / \0\0"),
        LooksLikeCsv => ("", "1,0.5,3"),
        LooksLikeHeading => ("", "Sales / 1 1:1"),
        LooksLikeVw => ("format=svmlight", "1 |a x"),
        BadLabel => ("", "cat 1:1"),
        BadValue => ("", "1 1:x"),
        DecimalComma => ("", "1 1:0,5"),
        TooLarge => ("", "1 1:1e39"),
        NotFinite => ("", "1 |a x:nan"),
        MissingLabel => ("", "1:1 2:1"),
        Multilabel => ("", "1,2 1:1"),
        BadPair => ("", "1 1:1 2"),
        BadIndex => ("", "1 a:1"),
        LooksLikeLibffm => ("format=svmlight", "1 0:1:1"),
        BadTriple => ("", "1 0:1:1 2:1"),
        BadId => ("", "1 qid:a 1:1"),
        RepeatedField => ("", "1 qid:1 qid:2"),
        RepeatedIndex => ("", "1 1:1 1:2"),
        Unsorted => ("require_sorted", "1 2:1 1:1"),
        HeaderMismatch => ("", "2 3 2 / 0 1:1"),
        BadSlot => ("format=multislot schema=a:u64", "1 0.5"),
        MissingSlot => ("format=multislot schema=a:u64,b:u64", "1 5"),
        UnknownSlot => ("format=slots schema=a:u64", "a:1 b:2"),
        MissingBar => ("format=vw", "1 3:0.5"),
        TabInLabel => ("", "1\t|a x"),
        BadWeight => ("", "1 t |a x"),
        ExtraLabelWord => ("", "1 2 3 4 |a x"),
        BadLabelShape => ("label=cs", "1:2:3 |a x"),
        BadClass => ("label=multiclass", "1.5 |a x"),
        UnknownClass => ("named_labels=cat", "dog |a x"),
        BadProbability => ("", "0:1:1.7 |a x"),
        BadScale => ("", "1 |a:b x"),
        AmbiguousValue => ("", "1 |a size:3xl"),
        EventOrder => ("", "|a x / shared |u a"),
        NoAction => ("", "shared |u a"),
        SeveralCosts => ("label=cb_adf", "0:1:1 |a x / 0:1:1 |a y"),
        MissingCost => ("label=cb_adf", "1 |a x"),
        NoSuchAction => ("", "ccb action |a x / ccb slot 1:1:1 |s y"),
        NoFinalNewline => ("", "1 1:1\n1 1:1"),
        LostPrecision => ("", "1 1:16777217"),
        OddValue => ("", "1 1:inf"),
        LabelAsTag => ("", "1|a x"),
        LoneWord => ("", "Clicks / 1 |a x"),
        SaveCommand => ("", "1 'save_x |a x"),
        ReopenedNamespace => ("", "1 | a x | b y"),
        EmptyValue => ("", "1 |a x: y"),
        SwallowedText => ("", "1 |a x:y:b"),
        NumberAsName => ("", "1 |a 0.3 0.2"),
        DoubtfulLabel => ("label=multiclass", "-1 |a x"),
        SpacesLine => ("", "1 |a x\n \n"),
        ForeignText => ("", "1 |a x\r1 |a y\r"),
        _ => return None,
    })
}

fn trigger_error(kind: ErrorKind) -> Option<Error> {
    use ErrorKind::*;
    if let Some((settings, input)) = get_text_case(kind) {
        return collect_findings::<f32>(
            &parse_options(settings),
            Input::bytes(expand_input(input).as_bytes()),
        )
        .into_iter()
        .next();
    }
    let directory = create_directory(&[("data", "1 1:1"), ("data.query", "2"), ("old.svm", "")]);
    let get_path = |name: &str| directory.path().join(name);
    let load_bytes = |bytes: &[u8]| featline::load(Input::bytes(bytes)).err();
    let convert = |bytes: &[u8], output: Output, target: Format| {
        Options::new().convert(Input::bytes(bytes), output, &WriteOptions::new().to(target)).err()
    };
    let make_sink = || Output::writer(io::sink());
    match kind {
        Open => featline::load(get_path("absent")).err(),
        Read => load_bytes(b"\x1f\x8b\x08"),
        NotRepeatable => Input::reader(io::empty()).try_clone().err(),
        NotBuilt => {
            load_bytes(if cfg!(feature = "xz") { b"\x28\xb5\x2f\xfd" } else { b"\xfd7zXZ\0" })
        }
        MixedFormats => {
            featline::load(Input::all([b"0 3 2\n", b"0 4 2\n"].map(|text| Input::bytes(text))))
                .err()
        }
        Cancelled => {
            Options::new().progress(|_| ControlFlow::Break(())).load(get_path("data")).err()
        }
        OutOfMemory => {
            let (options, text) =
                (parse_options("threads=1 block_bytes=4096"), "1 1:1\n".repeat(150_000));
            with_allocation_limit(1 << 20, || options.load(Input::bytes(text.as_bytes())).err())
        }
        TooManyErrors => load_text("on_error=skip max_errors=1", "1 1:x / 1 1:y").err(),
        SeveralLines => LineParser::<f32>::new(Format::Vw).ok()?.parse(b"|a\n|b").err(),
        IncompleteEvent => {
            let options = parse_options("format=vw label=cb_adf interactions=ua");
            LineParser::<f32>::with_options(&options).ok()?.parse(b"|a x").err()
        }
        WindowTooLarge => {
            // A zstd frame header whose window is 2^28 bytes.
            load_bytes(b"\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00")
        }
        SharedQid => {
            let inputs = Input::all([b"1 qid:1\n"; 2].map(|text| Input::bytes(text)));
            Options::new()
                .convert(inputs, make_sink(), &WriteOptions::new().to(Format::Svmlight))
                .err()
        }
        BadSideFile => parse_options("side_files").load(get_path("data")).err(),
        BrokenGroups => load_text("", "1 qid:1 / 1 qid:2 / 1 qid:1").ok()?.groups().err(),
        BadVocabulary => Vocabulary::open(get_path("data")).err(),
        BadTable => {
            let mut table = Vec::new();
            convert(b"1 1:1\n", Output::writer(&mut table), Format::Arrow);
            // Renaming the metadata keys makes the table look like that of another program.
            load_bytes(&bstr::ByteSlice::replace(&table[..], "featline", "stranger"))
        }
        Write => convert(b"1 1:1\n", get_path("absent/new.svm").into(), Format::Svmlight),
        OutputExists => convert(b"1 1:1\n", get_path("old.svm").into(), Format::Svmlight),
        CannotHold => convert(b"1 'tag |a x\n", make_sink(), Format::Svmlight),
        UnsafeText => convert(b"1 'save_x |a x\n", make_sink(), Format::Vw),
        NotUtf8 => convert(b"1 |a \xff\n", make_sink(), Format::Arrow),
        _ => None,
    }
}

#[test]
fn every_error_kind_has_an_input_that_triggers_it() {
    // `NotBuilt` needs a build without some decoder: test it with `--no-default-features`.
    // `WindowTooLarge` is triggered with a zstd frame.
    let is_unreachable = |kind| {
        kind == ErrorKind::NotBuilt && cfg!(all(feature = "zstd", feature = "xz"))
            || kind == ErrorKind::WindowTooLarge && cfg!(not(feature = "zstd"))
    };
    let kinds = ErrorKind::ALL.iter().copied().filter(|&kind| !is_unreachable(kind));
    let mismatches: Vec<_> = kinds
        .map(|kind| (kind, trigger_error(kind)))
        .filter(|(kind, error)| error.as_ref().map(Error::kind) != Some(*kind))
        .map(|(kind, error)| (kind, error.map(|error| error.to_string())))
        .collect();
    assert_eq!(mismatches, []);
}

#[test]
fn every_error_kind_has_a_unique_code_and_a_hint() {
    let mut codes = HashSet::new();
    for kind in ErrorKind::ALL {
        let code = kind.code();
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
        };
        assert!(code.split('-').all(is_word) && codes.insert(code), "{kind:?}");
        assert!(kind.hint().chars().count() >= 20, "{kind:?}");
    }
}

#[test]
fn docs_list_exactly_the_error_kinds() {
    let format_table_row = |kind: &ErrorKind| {
        let severity = match kind.severity() {
            Severity::Fatal => "fatal",
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let cells =
            [format!("`{}`", kind.code()), severity.into(), kind.to_string(), kind.hint().into()];
        format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let expected: Vec<_> = ErrorKind::ALL.iter().map(format_table_row).collect();
    let table = DOCS.lines().skip_while(|&line| line != "## Codes");
    let documented: Vec<_> =
        table.filter(|line| line.starts_with("| `")).map(String::from).collect();
    let missing: Vec<_> =
        expected.iter().filter(|row| !documented.contains(row)).cloned().collect();
    assert!(missing.is_empty(), "docs/errors.md is missing these rows:\n{}", missing.join("\n"));
    assert_eq!(documented, expected);
}

#[test]
fn docs_list_the_default_limits() {
    let options = Options::new().describe();
    let limits: Vec<_> = options.iter().filter(|option| option.name.starts_with("max_")).collect();
    assert_eq!(limits.len(), 6);
    for limit in limits {
        let cells = format!("| `{}` | {} ", limit.name, limit.values[0]);
        assert!(DOCS.contains(&cells), "docs/errors.md is missing {cells}");
    }
}

#[test]
fn error_has_path_line_and_column() {
    let directory = create_directory(&[("a.svm", "1 1:1"), ("b.svm", "# é\n\n1 1:2 3\n")]);
    let error = featline::load(directory.path()).unwrap_err();
    assert_eq!(error.path(), Some(&*directory.path().join("b.svm")));
    assert_eq!((error.line(), error.column(), error.text()), (Some(3), Some(7), "3"));
    assert_eq!(error.access_path(), Some("[1].features[1]"));
    assert_eq!(load_text("", "1 |é ü x:1y").unwrap_err().column(), Some(8));
}

#[test]
fn message_is_truncated_and_escaped() {
    let error = load_text("", &format!("1 1:\x1b[2J\u{202e}{}", "x".repeat(10_000))).unwrap_err();
    let message = error.to_string();
    assert!(message.len() < 200 && !message.contains(['\x1b', '\u{202e}']), "{message:?}");
}

#[test]
fn invalid_option_error_suggests_valid_names_and_values() {
    let get_error_message = |name, value| Options::new().set(name, value).unwrap_err().to_string();
    assert!(get_error_message("thread", "1").contains("did you mean `threads`"));
    assert!(get_error_message("on_error", "ignore").contains("fail, skip, repair"));
    assert!(get_error_message("shard", "3").contains("I/N"));
}
