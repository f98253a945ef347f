//! Every number parser matches the standard library, bit for bit.

use std::fmt::Debug;
use std::str::FromStr;

use arbitrary::{Result, Unstructured};
use featline::kernel::Kernel;
use featline::number::{self, Float, Number};
use featline::text::Span;

use crate::generate::{NumberStyle, generate_bytes, mutate_bytes};
use crate::guarded_buffer::GuardedBuffer;

pub fn check_against_std(u: &mut Unstructured) -> Result<()> {
    let style = NumberStyle::new(u)?;
    let token_count = u.int_in_range(1..=150)?;
    let ends_at_guard = u.arbitrary()?;
    let (mut text, mut spans) = (Vec::new(), Vec::new());
    for _ in 0..token_count {
        let mut token = style.generate_number(u)?.into_bytes();
        if u.ratio(1, token_count.max(2))? {
            mutate_bytes(u, &mut token, 3)?;
        }
        text.extend(generate_bytes(u, b" :-.e9", 2)?);
        spans.push(Span { start: text.len() as u32, end: (text.len() + token.len()) as u32 });
        text.extend(token);
    }
    let text = GuardedBuffer::new(&text, ends_at_guard);
    check_floats::<f32>(&text, &spans);
    check_floats::<f64>(&text, &spans);
    for span in spans {
        let token = span.get(&text);
        check_integer::<u32>(token);
        check_integer::<u64>(token);
        check_integer::<i32>(token);
        check_integer::<i64>(token);
    }
    Ok(())
}

fn parse_with_std<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn check_integer<T: Number + FromStr + Debug + PartialEq>(token: &[u8]) {
    assert_eq!(number::parse::<T>(token).ok(), parse_with_std(token), "{}", token.escape_ascii());
}

/// Checks each span as a complete token and as a prefix, and then all spans in bulk.
fn check_floats<V: Float + FromStr>(text: &[u8], spans: &[Span]) {
    let to_bits = |value: V| Into::<f64>::into(value).to_bits();
    let parse_expected = |token: &[u8]| parse_with_std(token).map(to_bits);
    for span in spans {
        let token = span.get(text);
        let actual = number::parse::<V>(token).ok();
        assert_eq!(actual.map(to_bits), parse_expected(token), "{}", token.escape_ascii());

        let extended = &text[span.start as usize..text.len().min(span.end as usize + 6)];
        let longest_prefix = (1..=extended.len())
            .rev()
            .find_map(|length| Some((parse_expected(&extended[..length])?, length)));
        let actual =
            number::parse_prefix::<V>(extended).map(|(value, length)| (to_bits(value), length));
        assert_eq!(actual.ok(), longest_prefix, "{}", extended.escape_ascii());
    }

    // Bulk parsing stops at the first invalid token.
    let expected: Vec<_> = spans.iter().map_while(|span| parse_expected(span.get(text))).collect();
    for kernel in Kernel::available() {
        let mut values = Vec::<V>::new();
        let error = kernel.parse_floats(text, spans, &mut values).err();
        assert_eq!(values.into_iter().map(to_bits).collect::<Vec<_>>(), expected, "{kernel:?}");
        assert_eq!(error.map_or(spans.len(), |error| error.position), expected.len(), "{kernel:?}");
    }
}
