//! Behaviour common to all subcommands: help, exit statuses, streams, colour and limits.
//!
//! Add a new subcommand to [`COMMANDS`] and [`INVOCATIONS`], which most tests iterate over.

use featline::Options;
use featline::kernel::Kernel;

use crate::directory::TestDirectory;

const COMMANDS: [&str; 6] = ["stats", "check", "inspect", "diff", "convert", "names"];

/// Arguments for each subcommand that make it read the VW file `a` and write to stdout.
const INVOCATIONS: [&str; 6] = [
    "stats a",
    "check a",
    "inspect --all a",
    "diff --max-differences 99999 a samples/clicks.vw",
    "convert a --to vw -o -",
    "names a",
];

#[test]
fn help_lists_examples_and_every_option() {
    let directory = TestDirectory::new();
    let overview = directory.check_output("featline --help");
    for command in COMMANDS {
        assert!(overview.contains(&format!("\n  {command} ")), "{overview}");
        let help = directory.check_output(&format!("featline {command} --help"));
        assert!(help.contains(&format!("Examples:\n  featline {command} ")), "{help}");
        for option in Options::new().describe() {
            assert!(help.contains(&format!("--{}", option.name.replace('_', "-"))), "{help}");
        }
    }
}

#[test]
fn completions_include_subcommands_and_flags() {
    let directory = TestDirectory::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = directory.check_output(&format!("featline completions {shell}"));
        for word in COMMANDS.iter().chain(&["index-base", "deny-warnings"]) {
            assert!(script.contains(word), "{shell} completions do not contain {word}");
        }
    }
}

#[test]
fn version_reports_the_kernel_selected_by_featline_kernel() {
    let directory = TestDirectory::new();
    let format_version = |kernel: Kernel| {
        format!("featline {} (kernel: {})\n", env!("CARGO_PKG_VERSION"), kernel.backend())
    };
    assert_eq!(directory.check_output("featline --version"), format_version(Kernel::best()));
    for kernel in Kernel::available() {
        let line = format!("FEATLINE_KERNEL={} featline --version", kernel.backend());
        assert_eq!(directory.check_output(&line), format_version(kernel));
    }
}

#[test]
fn exit_status_is_1_for_invalid_data_and_2_for_usage_errors() {
    let directory = TestDirectory::new();
    directory.check_output("mkdir empty; gzip < samples/flowers.svm | head -c 60 > truncated.gz");
    for (line, status, message) in [
        ("featline stats samples/faulty.svm", 1, "error[decimal-comma]"),
        ("featline diff samples/faulty.svm samples/faulty.svm", 1, "error[decimal-comma]"),
        ("featline stats truncated.gz", 1, "error[read]"),
        ("featline", 2, "Usage:"),
        ("featline stat", 2, "'stats'"),
        ("featline stats", 2, "<INPUT>"),
        ("featline stats absent", 2, "absent"),
        ("featline check absent", 2, "absent"),
        ("featline stats empty", 2, "no data files"),
        ("featline stats --bitz 3 samples/clicks.vw", 2, "'--bits'"),
        ("featline stats --bits x samples/clicks.vw", 2, "a whole number"),
        ("featline check --bits 33 samples/clicks.vw", 2, "from 1 to 32"),
        ("featline check --allow bad-value samples/faulty.svm", 2, "odd-value"),
        ("featline inspect --rows 1-3 samples/clicks.vw", 2, "A:B"),
        ("featline diff samples/clicks.vw", 2, "2 values"),
        ("featline diff - - < samples/clicks.vw", 2, "only one input"),
        ("featline diff --tolerance nan samples/ads.ffm samples/ads.ffm", 2, "at least 0, got NaN"),
        (
            "featline diff --build-vocabulary samples/ads.ffm samples/ads.ffm",
            2,
            "omit `build_vocabulary`",
        ),
        ("FEATLINE_KERNEL=mmx featline stats samples/clicks.vw", 2, "mmx"),
    ] {
        let result = directory.run(line);
        assert_eq!((result.status, &*result.stdout), (status, ""), "{line}");
        assert!(result.stderr.contains(message), "{line}\n{}", result.stderr);
    }
}

#[test]
fn stdin_yields_the_same_output_as_a_file() {
    let directory = TestDirectory::new();
    directory.check_output("cp samples/news.vw a");
    for arguments in INVOCATIONS {
        let from_file = directory.run(&format!("featline {arguments}"));
        assert!(!from_file.stdout.is_empty(), "{arguments}");
        for source in ["cat a", "gzip < a"] {
            let line = format!(
                "{source} | featline {}",
                format!("{arguments} ").replacen(" a ", " - ", 1)
            );
            assert_eq!(directory.run(&line), from_file, "{line}");
        }
    }
}

#[test]
fn colour_is_off_for_pipes_unless_forced_and_no_color_overrides() {
    let directory = TestDirectory::new();
    for command in ["check", "stats"] {
        for (variables, has_colour) in
            [("", false), ("CLICOLOR_FORCE=1", true), ("CLICOLOR_FORCE=1 NO_COLOR=1", false)]
        {
            let result =
                directory.run(&format!("{variables} featline {command} samples/faulty.svm 2>&1"));
            assert!(result.stdout.contains("--> "), "{result:?}");
            assert_eq!(result.stdout.contains('\x1b'), has_colour, "{variables} {command}");
            assert_eq!(result.stdout.matches(":2:3").count(), 1, "{result:?}");
        }
    }
}

#[test]
fn closed_stdout_pipe_exits_without_a_message() {
    let directory = TestDirectory::new();
    directory.write_file("a", (0..20_000).map(|row| format!("1 |a x{row}\n")).collect::<String>());
    for arguments in INVOCATIONS.into_iter().chain(["completions bash", "--help"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let result = directory
            .make_command(&format!("featline {arguments}"))
            .stdout(writer)
            .output()
            .unwrap();
        let status = i32::from(arguments.starts_with("diff"));
        assert_eq!(
            (result.status.code(), &result.stderr[..]),
            (Some(status), &b""[..]),
            "{arguments}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn write_error_on_stdout_exits_with_status_2() {
    let directory = TestDirectory::new();
    directory.check_output("cp samples/news.vw a");
    for arguments in INVOCATIONS {
        let result = directory.run(&format!("featline {arguments} > /dev/full"));
        assert!(
            result.status == 2 && result.stderr.contains("No space left"),
            "{arguments}: {result:?}"
        );
    }
}

#[test]
fn skipped_rows_are_reported_on_stderr() {
    let directory = TestDirectory::new();
    directory.write_file("a", "1 |a x\n1 |a x:1:2\n1 |a y\n");
    for arguments in INVOCATIONS.into_iter().filter(|arguments| !arguments.starts_with("check")) {
        let message = directory.run(&format!("featline {arguments} --on-error skip")).stderr;
        let expected_prefix = "warning: skipped 1 row; the first fault is a:2:6: ";
        assert!(message.starts_with(expected_prefix), "{arguments}: {message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn infinite_input_and_huge_header_counts_are_rejected_within_512_mib() {
    let directory = TestDirectory::new();
    directory.write_file("header", "1000000000000000000 1000000000000000000 2\n0,1 0:1\n");
    for command in ["stats", "check", "convert --force -o out/x.npz"] {
        for (line, code) in [
            (format!("featline {command} /dev/zero"), "[line-too-long]"),
            (format!("featline {command} - < /dev/zero"), "[line-too-long]"),
            (format!("featline {command} header"), "[header-mismatch]"),
        ] {
            let result = directory.run(&format!("ulimit -v 524288; {line} 2>&1"));
            assert!(result.status == 1 && result.stdout.contains(code), "{line}: {result:?}");
        }
    }
}
