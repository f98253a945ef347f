//! Every SIMD backend matches the grammar: the same rows, or the same error at the same location.

use std::fmt::Write;
use std::ops::ControlFlow;

use arbitrary::{Result, Unstructured};
use featline::arbitrary::Examples;
use featline::kernel::{Backend, Kernel};
use featline::number::Float;
use featline::options::Overflow;
use featline::{Format, Input, Options, text};

use crate::generate::{
    NumberStyle, generate_digits, generate_index, generate_vw_name, mutate_bytes,
};
use crate::guarded_buffer::GuardedBuffer;
use crate::outcome::{assert_items_eq, format_bytes, format_error, format_options};

/// Feature values that VW parses as numbers, and similar ones that it parses as strings.
const NUMBER_LIKE_VALUES: [&str; 12] =
    ["e", "e5", "E-", "ex", "i", "in", "into", "INF", "infra", "no", "nan", "Nanny"];

pub fn check_against_grammar(u: &mut Unstructured, formats: &[Format]) -> Result<()> {
    let format = *u.choose(formats)?;
    let examples = Examples::in_format(&mut Unstructured::new(u.bytes(120)?), format)?;
    let bare_indices = format == Format::Svmlight && u.ratio(1, 4)?;
    let mut options = examples
        .options()
        .threads(1)
        .bare_indices(bare_indices)
        .on_error(u.arbitrary()?)
        .duplicates(u.arbitrary()?)
        .non_finite(u.arbitrary()?)
        .overflow(if u.ratio(1, 8)? { Overflow::Error } else { Overflow::Clamp });
    if format == Format::Vw || u.ratio(1, 4)? {
        options = options.hash(u.arbitrary()?).hash_seed(u.int_in_range(0..=2)?);
        options = options.bits(*u.choose(&[3, 18, 24, 32])?);
    }
    let block_bytes = *u.choose(&[1, 37, 300, 4000, 1 << 17])?;
    let ends_at_guard = u.arbitrary()?;
    let run_consumers = if u.arbitrary()? { run_consumers::<f32> } else { run_consumers::<f64> };
    let text = GuardedBuffer::new(&generate_file(u, &examples, bare_indices)?, ends_at_guard);

    let expected = run_consumers(&options.clone().kernel(Backend::Portable), &text);
    let expected: Vec<_> = expected.lines().collect();
    for kernel in Kernel::available() {
        let options = options.clone().kernel(kernel.backend()).block_bytes(block_bytes);
        let actual = run_consumers(&options, &text);
        let context = format_options(&options) + &format_bytes(&text);
        assert_items_eq(&actual.lines().collect::<Vec<_>>(), &expected, &context);
    }
    Ok(())
}

/// Returns the `Debug` output of `for_each_row`, `load_as`, `stats` and `check` on `text`. `Debug`
/// prints a float in its shortest round-trip form, so equal output implies equal bits.
fn run_consumers<V: Float>(options: &Options, text: &[u8]) -> String {
    let mut output = String::new();
    let tally = options.for_each_row::<V>(Input::bytes(text), |row| {
        writeln!(output, "{row:?}").expect("writing to a String cannot fail");
    });
    let data = options.load_as::<V>(Input::bytes(text));
    let stats = options.stats(Input::bytes(text));
    let totals = options.check::<V>(Input::bytes(text), u64::MAX, |diagnostic| {
        output += &(format_error(&diagnostic) + "\n");
        ControlFlow::Continue(())
    });
    output + &format!("{tally:?}\n{data:?}\n{stats:?}\n{totals:?}")
}

/// Cycles through the lines of `examples` until `u` is exhausted, and appends features to each.
fn generate_file(u: &mut Unstructured, examples: &Examples, bare_indices: bool) -> Result<Vec<u8>> {
    let style = NumberStyle::new(u)?;
    let max_digits = *u.choose(&[1, 2, 5, 8, 10, 13, 19, 21])?;
    let newline = *u.choose(&["\n", "\r\n", "\r"])?;
    let max_tokens = *u.choose(&[2, 10, 70, 600])?;
    // Leading spaces shift every line relative to the kernel's 64-byte boundaries.
    let mut text = vec![b' '; u.int_in_range(0..=64)?];
    // Reserved now, because the loop exhausts `u`.
    let mut mutation_source = Unstructured::new(u.bytes(16)?);
    let repeat_count = *u.choose(&[1, 1, 2, 9])?;
    let has_long_lines = u.ratio(1, 6)?;
    let mut lines = text::lines(&examples.text).chain([&b""[..]]).cycle();
    while let Some(line) = lines.next().filter(|_| !u.is_empty()) {
        text.extend(line);
        let token_count =
            if line.trim_ascii().is_empty() { 0 } else { u.int_in_range(0..=max_tokens)? };
        let mut features = Vec::new();
        for _ in 0..token_count {
            features.extend(if u.ratio(1, 30)? { *u.choose(&["\t", "  "])? } else { " " }.bytes());
            let index = generate_index(u, max_digits)?;
            features.extend(match examples.format {
                Format::Vw => generate_vw_token(u, style, 2 * max_digits)?,
                Format::Svmlight if bare_indices && u.ratio(7, 8)? => index.into(),
                Format::Svmlight => format!("{index}:{}", style.generate_number(u)?).into(),
                Format::Libffm => {
                    let field = generate_digits(u, max_digits.min(10))?;
                    format!("{field}:{index}:{}", style.generate_number(u)?).into()
                }
                Format::Slots => format!("item:{index}").into(),
                Format::HashSlots => format!("{index}:item").into(),
                _ => Vec::new(),
            });
        }
        text.extend(features.repeat(if has_long_lines { 12 } else { 1 }));
        if examples.format == Format::Svmlight && !features.is_empty() && u.ratio(1, 6)? {
            text.extend(u.choose(&[" sid:7", " # 1:2 3:4", "#", " cost:2 ", " 9: 1"])?.bytes());
        }
        text.extend(newline.bytes());
    }
    text = text.repeat(if has_long_lines { 1 } else { repeat_count });
    if mutation_source.arbitrary()? {
        text.truncate(text.trim_ascii_end().len());
    }
    if mutation_source.arbitrary()? {
        mutate_bytes(&mut mutation_source, &mut text, 3)?;
    }
    Ok(text)
}

fn generate_vw_token(
    u: &mut Unstructured,
    style: NumberStyle,
    max_name_length: usize,
) -> Result<Vec<u8>> {
    let name = generate_vw_name(u, max_name_length)?;
    let (prefix, suffix) = match u.int_in_range(0..=31)? {
        0..=11 => ("", format!(":{}", style.generate_number(u)?)),
        12..=15 => ("|", String::new()),
        16 => ("|", ":0.5".into()),
        17 => ("| ", String::new()),
        18 => ("", ":word|x".into()),
        19 => return Ok(format!(":{}", style.generate_number(u)?).into()),
        20 => ("", "|next".into()),
        21 => ("", format!(":{}", u.choose(&NUMBER_LIKE_VALUES)?)),
        _ => ("", String::new()),
    };
    Ok([prefix.as_bytes(), &name, suffix.as_bytes()].concat())
}
