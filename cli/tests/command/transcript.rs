//! Runs the `console` code blocks of a Markdown page, and compares their output.
//!
//! In a block, `$ COMMAND` is followed by the expected stdout and stderr, interleaved. A line of
//! `...` matches zero or more lines. Trailing whitespace and one blank line before the next command
//! are ignored. All commands of a page run in order in one [`TestDirectory`].

use std::fs;
use std::path::Path;

use crate::directory::TestDirectory;

/// Returns a report for each command on `page` whose output differs from the expected output.
pub fn find_mismatches(page: &Path) -> Vec<String> {
    let (text, directory) = (fs::read_to_string(page).unwrap(), TestDirectory::new());
    let mut mismatches = Vec::new();
    for (command, expected) in parse_commands(&text) {
        let actual = directory.run(&format!("exec 2>&1; {command}")).stdout;
        if !matches_output(&expected, &actual.lines().map(str::trim_end).collect::<Vec<_>>()) {
            let (page, expected) = (page.display(), expected.join("\n"));
            mismatches
                .push(format!("{page}: $ {command}\nexpected:\n{expected}\nactual:\n{actual}"));
        }
    }
    mismatches
}

/// Returns each command with its expected output lines.
fn parse_commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut commands, mut is_in_block) = (Vec::<(_, Vec<_>)>::new(), false);
    for line in page.lines().map(str::trim_end) {
        if line.starts_with("```") {
            is_in_block = line == "```console";
        } else if is_in_block {
            match line.strip_prefix("$ ") {
                Some(command) => commands.push((command, Vec::new())),
                None => {
                    commands.last_mut().expect("a console block must start with `$ `").1.push(line)
                }
            }
        }
    }
    commands
}

fn matches_output(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        (["...", expected_rest @ ..], _) => {
            (0..=actual.len()).any(|skip| matches_output(expected_rest, &actual[skip..]))
        }
        ([line, expected_rest @ ..], [first, actual_rest @ ..]) => {
            line == first && matches_output(expected_rest, actual_rest)
        }
        _ => matches!((expected, actual), ([] | [""], [])),
    }
}

#[test]
fn only_an_ellipsis_matches_arbitrary_lines() {
    let actual = ["a", "b", "c"];
    for expected in [&["a", "b", "c"][..], &["...", "c"], &["a", "...", "b", "..."]] {
        assert!(matches_output(expected, &actual), "{expected:?}");
    }
    for expected in [&[][..], &["a", "b"], &["a", "c"], &["...", "b"], &["a", "b", "c", "d"]] {
        assert!(!matches_output(expected, &actual), "{expected:?}");
    }
}
