//! The SIMD hash matches the scalar hash, which matches the `murmur3` crate.

use arbitrary::{Result, Unstructured};
use featline::hash::{self, HashMode};
use featline::kernel::Kernel;
use featline::text::Span;

use crate::generate::{generate_vw_name, mutate_bytes};
use crate::guarded_buffer::GuardedBuffer;

pub fn check_against_murmur3_crate(u: &mut Unstructured) -> Result<()> {
    let seed = u.arbitrary()?;
    let max_length = *u.choose(&[4, 8, 12, 16, 40, 130])?;
    let ends_at_guard = u.arbitrary()?;
    let (mut text, mut spans) = (Vec::new(), Vec::new());
    for _ in 0..u.int_in_range(1..=100)? {
        let mut name = generate_vw_name(u, max_length)?;
        if u.ratio(1, 16)? {
            mutate_bytes(u, &mut name, 2)?;
        }
        let expected =
            murmur3::murmur3_32(&mut &name[..], seed).expect("reading a slice cannot fail");
        assert_eq!(hash::murmur3(&name, seed), expected);
        spans.push(Span { start: text.len() as u32, end: (text.len() + name.len()) as u32 });
        text.extend(name);
    }
    let text = GuardedBuffer::new(&text, ends_at_guard);
    for mode in [HashMode::Strings, HashMode::All] {
        let expected: Vec<_> = spans.iter().map(|span| mode.hash(span.get(&text), seed)).collect();
        for kernel in Kernel::available() {
            let mut actual = Vec::new();
            kernel.hash_names(&text, &spans, mode, seed, &mut actual);
            assert_eq!(actual, expected, "{kernel:?} {mode}");
        }
    }
    Ok(())
}
