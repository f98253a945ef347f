//! `is_nan_pattern` and `is_inf_pattern`, compared with the standard library.
//!
//! The exhaustive `f32` test is ignored by default. Run it with
//! `cargo test --release --test library -- --ignored`.

use featline::number::{is_inf_pattern, is_nan_pattern};

fn matches_std(bits: u32) -> bool {
    let value = f32::from_bits(bits);
    (is_nan_pattern(value), is_inf_pattern(value)) == (value.is_nan(), value.is_infinite())
}

/// Combines every sign and exponent with each single-bit fraction, and with the minimum and maximum
/// fractions of quiet and signalling NaNs.
#[test]
fn boundary_patterns_match_std() {
    let list_fractions = |fraction_bits: u32| {
        let quiet_bit = 1u64 << (fraction_bits - 1);
        [0, 1, quiet_bit - 1, quiet_bit, quiet_bit + 1, 2 * quiet_bit - 1]
            .into_iter()
            .chain((0..fraction_bits).map(|bit| 1 << bit))
    };
    for bits in (0..1 << 9).flat_map(|sign_and_exponent| {
        list_fractions(23).map(move |fraction| sign_and_exponent << 23 | fraction as u32)
    }) {
        assert!(matches_std(bits), "{bits:#x}");
    }
    for bits in (0..1 << 12).flat_map(|sign_and_exponent| {
        list_fractions(52).map(move |fraction| sign_and_exponent << 52 | fraction)
    }) {
        let value = f64::from_bits(bits);
        let actual = (is_nan_pattern(value), is_inf_pattern(value));
        assert_eq!(actual, (value.is_nan(), value.is_infinite()), "{bits:#x}");
    }
}

#[test]
#[ignore = "slow: tests all 2^32 patterns"]
fn every_f32_pattern_matches_std() {
    assert_eq!((0..=u32::MAX).find(|&bits| !matches_std(bits)), None);
}
