//! Seeded synthetic inputs. Each imitates the row length, index range and number formatting of a
//! well-known dataset.

use std::cell::LazyCell;
use std::fmt::{Result, Write};
use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use flate2::read::GzDecoder;
use tempfile::NamedTempFile;

pub const FILE_BYTES: usize = 100_000_000;
/// A file repeats this much text, which is far more than a branch predictor can memorize.
pub const DISTINCT_BYTES: usize = FILE_BYTES / 8;

/// A temporary file that is written on first use, so that filtered-out benchmarks cost nothing.
/// Call `path()` before starting a timer.
pub type LazyFile<'a> = LazyCell<NamedTempFile, Box<dyn FnOnce() -> NamedTempFile + 'a>>;

pub fn create_lazy_file<'a>(generate_contents: impl FnOnce() -> Vec<u8> + 'a) -> LazyFile<'a> {
    LazyCell::new(Box::new(|| {
        // The default prefix starts with a dot, and Spark ignores such files.
        let file =
            NamedTempFile::with_prefix("featline-").expect("failed to create a temporary file");
        fs::write(&file, generate_contents())
            .and_then(|()| file.as_file().sync_all())
            .expect("failed to write a temporary file");
        file
    }))
}

/// Repeats `text`, and truncates it at the first row or event boundary after `min_bytes`.
pub fn repeat_text(text: &str, min_bytes: usize) -> Vec<u8> {
    let terminator = if text.contains("\n\n") { "\n\n" } else { "\n" };
    let terminated = [text.trim_end_matches('\n'), terminator].concat();
    let mut repeated = terminated.repeat(min_bytes / text.len() + 2).into_bytes();
    let distance = memchr::memmem::find(&repeated[min_bytes..], terminator.as_bytes())
        .expect("the last repetition ends with the terminator");
    repeated.truncate(min_bytes + distance + terminator.len());
    repeated
}

/// Returns `None` if `FEATLINE_CORPUS` is not set.
pub fn find_corpus_file(relative_path: &str) -> Option<PathBuf> {
    Some(Path::new(&env::var_os("FEATLINE_CORPUS")?).join(relative_path))
}

pub fn read_gzip_text(path: &Path) -> String {
    let text = fs::File::open(path).map(GzDecoder::new).and_then(read_to_string);
    text.unwrap_or_else(|error| panic!("failed to read {}: {error}", path.display()))
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    pub write_row: RowWriter,
}

/// Appends one row or event to `output`, without the final newline.
pub type RowWriter = fn(&mut Rng, row_index: usize, output: &mut String) -> Result;

pub const RCV1: Workload = Workload { name: "rcv1", write_row: write_rcv1_row };
pub const DUMPED: Workload = Workload { name: "dumped", write_row: write_dumped_row };
pub const CRITEO: Workload = Workload { name: "criteo", write_row: write_criteo_row };
pub const TEXT: Workload = Workload { name: "text", write_row: write_text_row };
pub const BANDIT: Workload = Workload { name: "bandit", write_row: write_bandit_event };

pub const SVMLIGHT: [Workload; 6] = [
    RCV1,
    Workload { name: "higgs", write_row: write_higgs_row },
    Workload { name: "clicks", write_row: write_clicks_row },
    Workload { name: "mnist", write_row: write_mnist_row },
    Workload { name: "mslr", write_row: write_mslr_row },
    DUMPED,
];

pub const VW: [Workload; 4] = [
    Workload { name: "rcv1", write_row: write_rcv1_vw_row },
    CRITEO,
    TEXT,
    Workload { name: "fields", write_row: write_fields_row },
];

/// The features of `rcv1`, in dialects that add syntax to basic SVMlight.
pub const DIALECTS: [Workload; 3] = [
    Workload { name: "multilabel", write_row: write_multilabel_row },
    Workload { name: "ranking", write_row: write_ranking_row },
    Workload { name: "libffm", write_row: write_libffm_row },
];

/// `rcv1`, with an invalid value in every hundredth row.
pub const INVALID_ROWS: Workload = Workload {
    name: "invalid-rows",
    write_row: |rng, row_index, output| {
        write_rcv1_row(rng, row_index, output)?;
        output.extend((row_index % 100 == 50).then_some('x'));
        Ok(())
    },
};

impl Workload {
    pub fn create_file(self) -> LazyFile<'static> {
        self.create_file_with_size(FILE_BYTES)
    }

    pub fn create_file_with_size(self, min_bytes: usize) -> LazyFile<'static> {
        create_lazy_file(move || {
            repeat_text(&self.generate_text(min_bytes.min(DISTINCT_BYTES)), min_bytes)
        })
    }

    /// Generates complete rows until the text has at least `min_bytes`.
    pub fn generate_text(self, min_bytes: usize) -> String {
        let (mut rng, mut text) = (Rng::with_seed(1), String::new());
        for row_index in 0.. {
            if text.len() >= min_bytes {
                break;
            }
            (self.write_row)(&mut rng, row_index, &mut text)
                .expect("writing to a String cannot fail");
            text.push('\n');
        }
        text
    }
}

pub fn sample_normal(rng: &mut Rng, mean: f64, deviation: f64) -> f64 {
    let radius = (-2.0 * (1.0 - rng.f64()).ln()).sqrt();
    mean + deviation * radius * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Formats `value` like C's `%.{digits}g`.
pub fn format_significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().expect("invalid float");
    if rounded.abs() < 1e-4 { format!("{rounded:e}") } else { rounded.to_string() }
}

/// Formats `value` like C's `%.{decimals}e`.
pub fn format_scientific(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').expect("`{:e}` always writes an exponent");
    format!("{mantissa}e{:+03}", exponent.parse::<i32>().expect("invalid exponent"))
}

/// Samples up to `count` distinct indices in ascending order, skewed towards small values.
pub fn sample_skewed_indices(rng: &mut Rng, count: usize, max_index: u32) -> Vec<u32> {
    let mut indices: Vec<_> =
        (0..count).map(|_| 1 + (f64::from(max_index - 1) * rng.f64().powi(3)) as u32).collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

fn write_tfidf_features(
    rng: &mut Rng,
    output: &mut String,
    format_value: fn(f64) -> String,
) -> Result {
    let count = (sample_normal(rng, 4.1, 0.65).exp() as usize).max(4);
    let indices = sample_skewed_indices(rng, count, 47_236);
    indices.iter().try_for_each(|index| {
        write!(output, " {index}:{}", format_value(sample_normal(rng, -2.6, 0.6).exp()))
    })
}

fn sample_sign(rng: &mut Rng) -> i32 {
    if rng.bool() { 1 } else { -1 }
}

fn write_rcv1_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{:+}", sample_sign(rng))?;
    write_tfidf_features(rng, output, |value| format_significant(value, 7))
}

fn write_higgs_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{}", rng.u8(..2))?;
    (1..=28).try_for_each(|index| {
        write!(output, " {index}:{}", format_significant(sample_normal(rng, 0.3, 1.0), 6))
    })
}

fn write_clicks_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{}", rng.u8(..2))?;
    sample_skewed_indices(rng, 36, 20_216_830)
        .iter()
        .try_for_each(|index| write!(output, " {index}:1"))
}

fn write_mnist_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{}", rng.u8(..10))?;
    let count = rng.usize(80..=220);
    let mut pixels = rng.choose_multiple(100..700, count);
    pixels.sort_unstable();
    pixels.iter().try_for_each(|pixel| write!(output, " {pixel}:{}", rng.u32(1..=400).min(255)))
}

fn write_mslr_row(rng: &mut Rng, row_index: usize, output: &mut String) -> Result {
    write!(output, "{} qid:{}", rng.u8(..5), 1 + row_index / 100)?;
    (1..=136).try_for_each(|index| match rng.u8(..6) {
        0 | 1 => write!(output, " {index}:0"),
        2 => write!(output, " {index}:1"),
        3 => write!(output, " {index}:{}", rng.u32(..500)),
        4 => write!(output, " {index}:{:.6}", sample_normal(rng, 0.0, 12.0)),
        _ => write!(output, " {index}:{:.6}", rng.f64()),
    })
}

/// Values have 16 significant digits, as in scikit-learn's `dump_svmlight_file`.
fn write_dumped_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    output.push_str(&format_significant(sample_normal(rng, 0.0, 3.0), 16));
    write_tfidf_features(rng, output, |value| format_significant(value, 16))
}

fn write_rcv1_vw_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{} |f", sample_sign(rng))?;
    write_tfidf_features(rng, output, |value| format_scientific(value, 7))
}

fn write_criteo_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{} |i", sample_sign(rng))?;
    for column in 1..=13 {
        if rng.f64() < 0.8 {
            write!(output, " I{column}:{}", (-50.0 * (1.0 - rng.f64()).ln()) as u32)?;
        }
    }
    output.push_str(" |c");
    for column in 1..=26 {
        if rng.f64() < 0.9 {
            write!(output, " C{column}_{:08x}", rng.u32(..))?;
        }
    }
    Ok(())
}

fn write_text_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{} 'doc{}", rng.u8(1..=20), rng.u32(..1 << 24))?;
    for (namespace, word_count) in [("title", rng.usize(3..=12)), ("body", rng.usize(20..=250))] {
        write!(output, " |{namespace}")?;
        for _ in 0..word_count {
            // The word's frequency rank seeds its letters, so that frequent words recur.
            let mut word_rng = Rng::with_seed((50_000.0 * rng.f64().powi(4)) as u64);
            let word_length =
                2 + (-1.9 * ((1.0 - word_rng.f64()) * (1.0 - word_rng.f64())).ln()) as usize;
            output.push(' ');
            output.extend((0..word_length.min(18)).map(|_| word_rng.lowercase()));
        }
    }
    Ok(())
}

/// One categorical feature in each of 26 namespaces, as in field-aware models.
fn write_fields_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    write!(output, "{}", sample_sign(rng))?;
    ('A'..='Z')
        .try_for_each(|name| write!(output, " |{name} {name}{}", (1e6 * rng.f64().powi(5)) as u32))
}

fn write_multilabel_row(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    let classes: Vec<_> = (0..rng.u8(1..=5)).map(|_| rng.u8(..100).to_string()).collect();
    output.push_str(&classes.join(","));
    write_tfidf_features(rng, output, |value| format_significant(value, 7))
}

fn write_ranking_row(rng: &mut Rng, row_index: usize, output: &mut String) -> Result {
    write!(output, "{} qid:{}", rng.u8(..5), 1 + row_index / 100)?;
    write_tfidf_features(rng, output, |value| format_significant(value, 7))?;
    write!(output, " #docid = GX{} inc = 1 prob = {:.6}", rng.u32(..), rng.f64())
}

fn write_libffm_row(rng: &mut Rng, row_index: usize, output: &mut String) -> Result {
    let mut row = String::new();
    write_rcv1_row(rng, row_index, &mut row)?;
    let (label, pairs) = row.split_once(' ').expect("a row should have features");
    output.push_str(label);
    pairs
        .split(' ')
        .enumerate()
        .try_for_each(|(position, pair)| write!(output, " {}:{pair}", position / 4))
}

/// A `cb_adf` event: a shared line, then one line per action.
fn write_bandit_event(rng: &mut Rng, _: usize, output: &mut String) -> Result {
    writeln!(
        output,
        "shared |User id=u{} hour={} age:{:.3}",
        rng.u32(..1 << 20),
        rng.u8(..24),
        rng.f64()
    )?;
    let action_count = rng.u8(2..=12);
    let chosen_action = rng.u8(..action_count);
    (0..action_count).try_for_each(|action| {
        if action == chosen_action {
            write!(output, "0:{}:{:.4} ", rng.i8(-1..=0), 0.02 + 0.88 * rng.f64())?;
        }
        let (article, topic, length) = (rng.u16(..1 << 14), rng.u8(..40), rng.u16(..3000));
        writeln!(
            output,
            "|Action article=a{article} topic=t{topic} ctr:{:.5} length:{length}",
            rng.f64() / 10.0
        )
    })
}
