//! Runs the benchmarks that need a separate process.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::suite::Measurement;

/// Returns the wall time and the standard output of `command`, or `None` if it is missing or fails.
pub fn run_command(command: &mut Command) -> Option<(Duration, String)> {
    let start = Instant::now();
    let output = command.output().ok()?;
    let elapsed = start.elapsed();
    if !output.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or_default());
        return None;
    }
    Some((elapsed, String::from_utf8(output.stdout).ok()?))
}

/// Returns the numbers that `function` in `benches/python_benchmarks.py` returns.
pub fn call_python(function: &str, path: &Path, arguments: &[&str]) -> Option<Vec<f64>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python_benchmarks.py");
    let (_, stdout) =
        run_command(Command::new("python3").args([script, function]).arg(path).args(arguments))?;
    stdout.lines().last()?.split(' ').map(|number| number.parse().ok()).collect()
}

/// Returns the minimum time that Python's `time_{name}` reports, which excludes interpreter startup.
/// The checksum is the row count, if the function reports one.
pub fn measure_python(name: &str, path: &Path, arguments: &[&str]) -> Option<Measurement> {
    let numbers = call_python(&format!("time_{name}"), path, arguments)?;
    let checksum = numbers.get(1).map(|&row_count| row_count as u64);
    Some(Measurement { elapsed: Duration::from_secs_f64(numbers[0]), checksum })
}
