//! Parses decimal integers, one per lane, and provides the digit operations for the float parser.
//!
//! Tokens are loaded right-aligned: `words[0]` holds the last four bytes of each lane's token,
//! `words[1]` the four before those, and so on. A digit's weight then depends only on its position,
//! not on the token's length, so all lanes can use the same multiply-add instructions. A *position*
//! counts from the end of the token, starting at 1.
//!
//! ```text
//!                   words[1]   words[0]
//! text              x _ 1 2    3 4 5 6     the token is `123456`
//! position          8 7 6 5    4 3 2 1
//! extract_digits    0 0 1 2    3 4 5 6
//! combine_digits    12 * 10000 + 3456
//! ```

use fearless_simd::prelude::*;

use super::batch::{BATCH_SIZE, Batch, load_vector, store_vector};
use super::gather::GatherSource;
use super::lanes::Lanes;

/// Returns a vector with `bytes`, in memory order, in every lane.
#[inline(always)]
pub(super) fn splat_bytes<S: Lanes>(simd: S, bytes: [u8; 4]) -> S::u8s {
    S::u32s::splat(simd, u32::from_le_bytes(bytes)).bitcast()
}

/// Returns the position of each byte of `words[word_index]`.
#[inline(always)]
pub(super) fn splat_positions<S: Lanes>(simd: S, word_index: usize) -> S::i8s {
    let last = 4 * word_index as u8 + 1;
    splat_bytes(simd, [last + 3, last + 2, last + 1, last]).bitcast()
}

/// Copies the low byte of each lane to all four bytes of that lane.
#[inline(always)]
pub(super) fn broadcast_low_byte<S: Lanes>(vector: S::u32s) -> S::i8s {
    let shuffle = S::u8s::from_fn(vector.token(), |byte| byte as u8 & 12);
    vector.swizzle_dyn_within_blocks(shuffle).bitcast()
}

/// For each lane with bytes `b`, returns `(b0*w0 + b1*w1) * p0 + (b2*w2 + b3*w3) * p1`, where `w`
/// is `weights` and `p` is `pair_weights`.
#[inline(always)]
fn multiply_add<S: Lanes>(bytes: S::u8s, weights: [u8; 4], pair_weights: [u8; 2]) -> S::u32s {
    let simd = bytes.token();
    let pairs = simd.multiply_add_pairs(bytes, splat_bytes(simd, weights));
    let pair_weights = splat_bytes(simd, [pair_weights[0], 0, pair_weights[1], 0]);
    pairs.pairwise_dot_product(pair_weights.bitcast::<S::i16s>()).bitcast()
}

/// Returns the sum of each lane's four bytes.
#[inline(always)]
pub(super) fn sum_bytes<S: Lanes>(bytes: S::i8s) -> S::u32s {
    multiply_add::<S>(bytes.bitcast(), [1; 4], [1; 2])
}

/// XORs the last `length` bytes of `words` with `'0'`, and zeroes the bytes before them. Digits
/// become 0 to 9, and every other byte becomes greater than 9.
#[inline(always)]
pub(super) fn extract_digits<S: Lanes, const N: usize>(
    mut words: [S::u32s; N],
    length: S::u32s,
) -> [S::u32s; N] {
    let simd = length.token();
    let length = broadcast_low_byte::<S>(length);
    for (word_index, word) in words.iter_mut().enumerate() {
        let digits = word.bitcast::<S::u8s>() ^ b'0';
        let is_before_token = splat_positions(simd, word_index).simd_gt(length);
        *word = is_before_token.select(S::u8s::splat(simd, 0), digits).bitcast();
    }
    words
}

/// Returns the mask of lanes in which every byte of `digits` is at most 9.
#[inline(always)]
pub(super) fn is_all_digits<S: Lanes, const N: usize>(digits: [S::u32s; N]) -> S::mask32s {
    let mut max_bytes: S::u8s = digits[0].bitcast();
    for word in &digits[1..] {
        max_bytes = max_bytes.max(word.bitcast::<S::u8s>());
    }
    max_bytes.saturating_sub(9).bitcast::<S::u32s>().simd_eq(0)
}

/// Returns one base-10^8 limb of the number in `digits`. Limb 0 is the last eight digits.
#[inline(always)]
pub(super) fn combine_digits<S: Lanes, const N: usize>(
    digits: [S::u32s; N],
    limb_index: usize,
) -> S::u32s {
    let simd = digits[0].token();
    let low = multiply_add::<S>(digits[2 * limb_index].bitcast(), [10, 1, 10, 1], [100, 1]);
    let Some(high) = digits.get(2 * limb_index + 1) else { return low };
    let high = multiply_add::<S>(high.bitcast(), [10, 1, 10, 1], [100, 1]);
    let weights = S::u32s::splat(simd, 1 | 10_000 << 16).bitcast::<S::i16s>();
    (low | high << 16).bitcast::<S::i16s>().pairwise_dot_product(weights).bitcast()
}

/// Returns the mask of lanes where `values <= limit`. The comparison is signed, so a lane that has
/// wrapped below zero satisfies it.
#[inline(always)]
pub(super) fn is_at_most<S: Lanes>(values: S::u32s, limit: i32) -> S::mask32s {
    values.cast_signed().simd_lt(limit + 1)
}

/// One vector of tokens, parsed as integers of up to 12 digits. Each mask has one bit per lane.
pub(super) struct ParsedIntegers<S: Lanes> {
    /// The value modulo 2^32.
    pub value: S::u32s,
    /// The subset of `integer_mask` in which `value` is known not to have wrapped.
    pub u32_mask: u64,
    /// Tokens that were loaded completely and consist of one or more digits.
    pub integer_mask: u64,
    /// Tokens that are known to contain a byte other than a digit.
    pub non_digit_mask: u64,
    /// Tokens whose loaded bytes are all digits, but that are not in `u32_mask`.
    pub overflow_mask: u64,
}

#[inline(always)]
pub(super) fn parse_integers<S: Lanes>(
    text: GatherSource,
    starts: S::u32s,
    ends: S::u32s,
) -> ParsedIntegers<S> {
    let length = ends - starts;
    let (words, in_bounds) = text.gather_suffix::<S, 3>(ends);
    let non_empty_mask = (in_bounds & !is_at_most::<S>(length, 0)).to_bitmask();
    let in_bounds_mask = in_bounds.to_bitmask();
    if is_at_most::<S>(length, 8).all_true() {
        let digits = extract_digits::<S, 2>([words[0], words[1]], length);
        let digit_mask = is_all_digits::<S, 2>(digits).to_bitmask();
        let (value, integer_mask) =
            (combine_digits::<S, 2>(digits, 0), digit_mask & non_empty_mask);
        return ParsedIntegers {
            value,
            u32_mask: integer_mask,
            integer_mask,
            non_digit_mask: in_bounds_mask & !digit_mask,
            overflow_mask: 0,
        };
    }
    let digits = extract_digits::<S, 3>(words, length.min(12));
    let digit_mask = is_all_digits::<S, 3>(digits).to_bitmask();
    let high_limb = combine_digits::<S, 3>(digits, 1);
    let integer_mask = digit_mask & non_empty_mask & is_at_most::<S>(length, 12).to_bitmask();
    // 2^32 is about 42.9 * 10^8, so a high limb of up to 41 cannot overflow.
    let u32_mask = integer_mask & is_at_most::<S>(high_limb, 41).to_bitmask();
    ParsedIntegers {
        value: high_limb * 100_000_000 + combine_digits::<S, 3>(digits, 0),
        u32_mask,
        integer_mask,
        non_digit_mask: in_bounds_mask & !digit_mask,
        overflow_mask: digit_mask & non_empty_mask & !u32_mask,
    }
}

/// Parses `text[starts[i] + skip_length..ends[i]]` into `values[i]`. Returns the mask of valid
/// tokens, and the mask of tokens that may be integers too large for `u32`.
#[inline(always)]
pub(super) fn parse_u32_batch<S: Lanes>(
    simd: S,
    text: GatherSource,
    [starts, ends]: [&Batch; 2],
    skip_length: u32,
    values: &mut Batch,
) -> (u64, u64) {
    let (mut valid_mask, mut overflow_mask) = (0, 0);
    for index in (0..BATCH_SIZE).step_by(S::COUNT) {
        let starts = load_vector(simd, starts, index) + skip_length;
        let parsed = parse_integers::<S>(text, starts, load_vector(simd, ends, index));
        store_vector::<S>(parsed.value, values, index);
        valid_mask |= parsed.u32_mask << index;
        overflow_mask |= parsed.overflow_mask << index;
    }
    (valid_mask, overflow_mask)
}

/// Like [`parse_u32_batch`], for integers of up to 20 digits. Returns the mask of valid tokens.
#[inline(always)]
pub(super) fn parse_u64_batch<S: Lanes>(
    simd: S,
    text: GatherSource,
    [starts, ends]: [&Batch; 2],
    skip_length: u32,
    values: &mut Batch<u64>,
) -> u64 {
    let (mut valid_mask, mut limbs) = (0, [[0; BATCH_SIZE]; 3]);
    for index in (0..BATCH_SIZE).step_by(S::COUNT) {
        let ends = load_vector(simd, ends, index);
        let length = ends - load_vector(simd, starts, index) - skip_length;
        let (words, in_bounds) = text.gather_suffix::<S, 5>(ends);
        let digits = extract_digits::<S, 5>(words, length.min(20));
        for (limb_index, limb) in limbs.iter_mut().enumerate() {
            store_vector::<S>(combine_digits::<S, 5>(digits, limb_index), limb, index);
        }
        // 2^64 is about 1844.7 * 10^16, so a high limb of up to 1843 cannot overflow.
        let is_in_range = is_at_most::<S>(length, 20)
            & is_at_most::<S>(load_vector(simd, &limbs[2], index), 1843);
        let is_valid =
            in_bounds & !is_at_most::<S>(length, 0) & is_all_digits::<S, 5>(digits) & is_in_range;
        valid_mask |= is_valid.to_bitmask() << index;
    }
    for (index, value) in values.iter_mut().enumerate() {
        let [low, middle, high] = [0, 1, 2].map(|limb_index| u64::from(limbs[limb_index][index]));
        *value =
            (high.wrapping_mul(100_000_000) + middle).wrapping_mul(100_000_000).wrapping_add(low);
    }
    valid_mask
}
