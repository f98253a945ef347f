//! The fixture that runs shell commands in a temporary directory, and JSON assertions.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A temporary working directory that initially contains a copy of `samples/` and an empty `out/`.
pub struct TestDirectory(TempDir);

#[derive(Debug, PartialEq)]
pub struct CommandResult {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    pub fn new() -> TestDirectory {
        let directory = TestDirectory(TempDir::new().unwrap());
        fs::create_dir(directory.resolve_path("out")).unwrap();
        for sample in
            fs::read_dir(get_repository_root().join("samples")).unwrap().map(Result::unwrap)
        {
            let name = Path::new("samples").join(sample.file_name());
            directory.write_file(name, fs::read(sample.path()).unwrap());
        }
        directory
    }

    pub fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.resolve_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// Returns a command that runs `line` in this directory, with the binary under test first in
    /// `PATH` and no other environment variable.
    pub fn make_command(&self, line: &str) -> Command {
        let binary_directory =
            Path::new(env!("CARGO_BIN_EXE_featline")).parent().unwrap().to_owned();
        let inherited_path = env::var_os("PATH").unwrap();
        let search_path = env::join_paths(
            [binary_directory].into_iter().chain(env::split_paths(&inherited_path)),
        )
        .unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0).env_clear().env("PATH", search_path);
        shell.stdin(Stdio::null());
        shell
    }

    pub fn run(&self, line: &str) -> CommandResult {
        let output = self.make_command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        CommandResult {
            status: output.status.code().expect("the shell was terminated by a signal"),
            stdout,
            stderr,
        }
    }

    /// Returns the stdout of `line`, after asserting exit status 0 and an empty stderr.
    #[track_caller]
    pub fn check_output(&self, line: &str) -> String {
        let result = self.run(line);
        assert_eq!((result.status, &*result.stderr), (0, ""), "{line}\n{}", result.stdout);
        result.stdout
    }

    /// Like [`Self::check_output`], and parses stdout as JSON Lines.
    #[track_caller]
    pub fn check_json_output(&self, line: &str) -> Vec<Value> {
        parse_json_lines(&self.check_output(line))
    }
}

pub fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Asserts that `actual` contains every key-value pair of the object `expected`.
#[track_caller]
pub fn assert_json_contains(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value), "`{key}` of {actual}");
    }
}
