//! Parses decimal floats with correct rounding, one per lane.
//!
//! Tokens are loaded right-aligned, as described in [`digits`](super::digits). For each vector:
//!
//! 1. Load the end of each token, as many words as the longest one needs.
//! 2. If any token has an exponent, parse it, then reload the bytes before it.
//! 3. Strip the sign. Remove the decimal point by shifting the digits before it by one byte.
//! 4. Combine the digits into base-10^8 limbs with multiply-adds.
//! 5. Multiply by a power of ten, in higher precision than the result type.
//! 6. Round both ends of the error interval. If they are equal, that is the correctly rounded
//!    result. Otherwise the token is invalid, and the scalar parser handles it.
//!
//! Steps 5 and 6 run in a second loop over the batch. Each loop body is then short enough for
//! out-of-order execution to overlap consecutive iterations.

use fearless_simd::prelude::*;

use super::batch::{BATCH_SIZE, Batch, iter_vector_starts, load_vector, store_vector};
use super::digits::{
    broadcast_low_byte, combine_digits, extract_digits, is_all_digits, is_at_most, splat_positions,
    sum_bytes,
};
use super::gather::GatherSource;
use super::lanes::Lanes;
use crate::number::{Float, powers};

/// Parses `text[starts[i] + skip_length..ends[i]]` into `values[i]`, and returns the mask of valid
/// tokens. If that range has a negative length, the value is absent: it is set to 1, and is valid
/// only if `is_optional` is true. `decimals` is scratch space.
#[inline(always)]
pub(super) fn parse_float_batch<S: Lanes, V: Float>(
    simd: S,
    text: GatherSource,
    [starts, ends]: [&Batch; 2],
    (skip_length, is_optional): (u32, bool),
    decimals: &mut DecimalBatch,
    values: &mut Batch<V>,
) -> u64 {
    let mut valid_mask = 0;
    (decimals.pending_mask, decimals.limb_count) = (0, 0);
    for index in (0..BATCH_SIZE).step_by(S::COUNT) {
        let values = &mut values[index..index + S::COUNT];
        let ends = load_vector(simd, ends, index);
        let length = (ends - load_vector(simd, starts, index) - skip_length).cast_signed();
        let is_absent = length.simd_lt(0);
        let mut valid_lanes = if is_optional { is_absent.to_bitmask() } else { 0 };
        if is_absent.all_true() {
            values.fill(V::ONE);
        } else {
            valid_lanes |= parse_vector::<S, V>(
                text,
                ends,
                length.max(0).cast_unsigned(),
                values,
                (decimals, index),
            );
        }
        valid_mask |= valid_lanes << index;
    }
    for index in iter_vector_starts::<S>(decimals.pending_mask) {
        let (vector, values) = (decimals.load(simd, index), &mut values[index..index + S::COUNT]);
        let rounded_lanes = match size_of::<V>() {
            4 => vector.round_to_f32(bytemuck::cast_slice_mut(values)),
            _ => vector.round_to_f64(bytemuck::cast_slice_mut(values)),
        };
        valid_mask &= !((rounded_lanes ^ S::FULL_MASK) << index);
    }
    valid_mask
}

/// The numbers of a batch after step 4, before scaling and rounding.
pub(super) struct DecimalBatch {
    /// The bit of a vector's first lane is set if that vector is stored here and must be rounded.
    pending_mask: u64,
    /// The significand in base 10^8, least significant limb first.
    limbs: [Batch; 3],
    /// The number of limbs that the longest pending vector uses.
    limb_count: usize,
    /// The decimal exponent plus 128. It is in `0..256` for a valid token.
    biased_exponents: Batch,
    /// 1 for a negative number, otherwise 0.
    signs: Batch,
}

impl Default for DecimalBatch {
    fn default() -> Self {
        let zeros = [0; BATCH_SIZE];
        DecimalBatch {
            pending_mask: 0,
            limbs: [zeros; 3],
            limb_count: 0,
            biased_exponents: zeros,
            signs: zeros,
        }
    }
}

impl DecimalBatch {
    /// Loads the vector that starts at `index`, and converts its limbs to `f64` exactly.
    #[inline(always)]
    fn load<S: Lanes>(&self, simd: S, index: usize) -> DecimalVector<'_, S> {
        let mut high = None;
        if self.limb_count > 1 {
            let mut sum = simd.convert_to_f64(load_vector(simd, &self.limbs[1], index));
            if self.limb_count > 2 {
                let top = simd.convert_to_f64(load_vector(simd, &self.limbs[2], index));
                sum = [top[0].mul_add(1e8, sum[0]), top[1].mul_add(1e8, sum[1])];
            }
            high = Some(sum);
        }
        DecimalVector {
            high,
            low: simd.convert_to_f64(load_vector(simd, &self.limbs[0], index)),
            biased_exponents: &self.biased_exponents[index..index + S::COUNT],
            is_negative: load_vector(simd, &self.signs, index).cast_signed().simd_gt(0),
        }
    }
}

/// Runs steps 1 to 4 on one vector of tokens, and returns the mask of lanes that are valid so far.
///
/// If all tokens are unsigned integers of up to four digits, it writes them directly to `values`.
/// Otherwise it stores them in `output`, a batch and an index in it. An empty token is invalid and
/// produces 1.
#[inline(always)]
fn parse_vector<S: Lanes, V: Float>(
    text: GatherSource,
    mut ends: S::u32s,
    mut length: S::u32s,
    values: &mut [V],
    output: (&mut DecimalBatch, usize),
) -> u64 {
    let simd = ends.token();
    let is_empty = length.simd_eq(0);
    let (mut words, in_bounds) = text.gather_suffix::<S, 4>(ends);
    let mut valid_mask = (in_bounds & !is_empty).to_bitmask();
    let last_digits = extract_digits::<S, 1>([words[0]], length.min(4));
    if (is_all_digits::<S, 1>(last_digits) & is_at_most::<S>(length, 4)).all_true() {
        let integers =
            is_empty.select(S::u32s::splat(simd, 1), combine_digits::<S, 1>(last_digits, 0));
        store_integers::<S, V>(integers, values);
        return valid_mask;
    }

    let mut exponent = S::i32s::splat(simd, 0);
    // Bit 0x40 is set in letters, but not in digits, signs or the decimal point.
    if (last_digits[0] & 0x4040_4040).simd_eq(0).any_false() {
        let suffix = ExponentSuffix::<S>::parse(words[0], last_digits[0]);
        (exponent, ends, length) = (suffix.value, ends - suffix.length, length - suffix.length);
        let in_bounds;
        (words, in_bounds) = text.gather_suffix::<S, 4>(ends);
        valid_mask &= (in_bounds & suffix.is_valid).to_bitmask();
    }

    let significands = Significands::<S> { length, exponent };
    let [word0, word1, word2, _] = words;
    valid_mask
        & if is_at_most::<S>(length, 8).all_true() {
            significands.parse::<2>([word0, word1], output)
        } else if is_at_most::<S>(length, 12).all_true() {
            significands.parse::<3>([word0, word1, word2], output)
        } else if is_at_most::<S>(length, 16).all_true() {
            significands.parse::<4>(words, output)
        } else {
            let ([word4, word5], in_bounds) = text.gather_suffix::<S, 2>(ends - 16);
            (in_bounds & is_at_most::<S>(length, 24)).to_bitmask()
                & significands.parse::<6>([word0, word1, word2, words[3], word4, word5], output)
        }
}

#[inline(always)]
fn store_integers<S: Lanes, V: Float>(integers: S::u32s, values: &mut [V]) {
    if size_of::<V>() == 4 {
        integers.cast_signed().to_float::<S::f32s>().store_slice(bytemuck::cast_slice_mut(values));
    } else {
        store_halves::<S>(
            integers.token().convert_to_f64(integers),
            bytemuck::cast_slice_mut(values),
        );
    }
}

#[inline(always)]
fn store_halves<S: Lanes>(halves: [S::f64s; 2], values: &mut [f64]) {
    let (low, high) = values.split_at_mut(S::COUNT / 2);
    halves[0].store_slice(low);
    halves[1].store_slice(high);
}

/// Examines the first of the last `length` bytes of `words`. Returns the mask of lanes in which it
/// is `-`, and `length` without any leading `+` or `-`.
#[inline(always)]
fn strip_sign<S: Lanes, const N: usize>(
    words: [S::u32s; N],
    length: S::u32s,
) -> (S::mask32s, S::u32s) {
    let simd = length.token();
    let first_position = broadcast_low_byte::<S>(length);
    let mut selected = S::i8s::splat(simd, 0);
    for (word_index, word) in words.iter().enumerate() {
        selected = splat_positions(simd, word_index)
            .simd_eq(first_position)
            .select(word.bitcast(), selected);
    }
    let first_byte = sum_bytes::<S>(selected);
    let is_negative = first_byte.simd_eq(u32::from(b'-'));
    (is_negative, (is_negative | first_byte.simd_eq(u32::from(b'+'))).select(length - 1, length))
}

/// Returns the position of `needle` in each lane, or 0 if it does not occur. If it occurs more than
/// once, the result is unspecified but less than 128.
#[inline(always)]
fn find_byte<S: Lanes, const N: usize>(words: [S::u32s; N], needle: u8) -> S::u32s {
    let simd = words[0].token();
    let mut positions = S::i8s::splat(simd, 0);
    for (word_index, word) in words.iter().enumerate() {
        positions = word
            .bitcast::<S::u8s>()
            .simd_eq(needle)
            .select(splat_positions(simd, word_index), positions);
    }
    sum_bytes::<S>(positions)
}

/// The exponent of each token, if it fits in the last four bytes, as `e-05` does.
struct ExponentSuffix<S: Lanes> {
    value: S::i32s,
    /// The length in bytes including the `e`, or 0 for a token without an exponent.
    length: S::u32s,
    is_valid: S::mask32s,
}

impl<S: Lanes> ExponentSuffix<S> {
    /// `last_digits` is `last_word` after [`extract_digits`].
    #[inline(always)]
    fn parse(last_word: S::u32s, last_digits: S::u32s) -> Self {
        // ORing with 0x20 makes the search case-insensitive. If there are several `e`s, one remains
        // in the significand or the exponent, and fails the digit check there.
        let length = find_byte::<S, 1>([last_digits | 0x2020_2020], (b'E' ^ b'0') | 0x20).min(4);
        let (is_negative, digit_count) = strip_sign::<S, 1>([last_word], length.max(1) - 1);
        let digits = extract_digits::<S, 1>([last_word], digit_count);
        let magnitude = combine_digits::<S, 1>(digits, 0).cast_signed();
        let is_valid = length.simd_eq(0) | is_all_digits::<S, 1>(digits) & !digit_count.simd_eq(0);
        ExponentSuffix { value: is_negative.select(-magnitude, magnitude), length, is_valid }
    }
}

/// One vector of tokens after step 2.
#[derive(Clone, Copy)]
struct Significands<S: Lanes> {
    /// The length in bytes, including the sign and the decimal point but not the exponent suffix.
    length: S::u32s,
    /// The value of the exponent suffix, or 0.
    exponent: S::i32s,
}

impl<S: Lanes> Significands<S> {
    /// Runs steps 3 and 4 on `words`, and stores the result in `decimals` at `index`. Returns the
    /// mask of valid lanes.
    #[inline(always)]
    fn parse<const N: usize>(
        self,
        words: [S::u32s; N],
        (decimals, index): (&mut DecimalBatch, usize),
    ) -> u64 {
        let simd = self.length.token();
        let (is_negative, length) = strip_sign::<S, N>(words, self.length);
        let mut digits = extract_digits::<S, N>(words, length);

        // At most one byte is removed, so a second point remains and fails the digit check.
        let point_position = find_byte::<S, N>(digits, b'.' ^ b'0');
        // The number of digits after the point. Without a point it is 127, so no byte is shifted.
        let unshifted_count = broadcast_low_byte::<S>((point_position - 1) & 127);
        for word_index in 0..N {
            let mut shifted = digits[word_index] << 8;
            if word_index + 1 < N {
                shifted |= digits[word_index + 1] >> 24;
            }
            let is_shifted = splat_positions(simd, word_index).simd_gt(unshifted_count);
            digits[word_index] =
                is_shifted.select(shifted.to_bytes(), digits[word_index].to_bytes()).bitcast();
        }
        let point_length = point_position.min(1);
        let has_digits = length.cast_signed().simd_gt(point_length.cast_signed());
        let biased_exponent = (self.exponent + 128).cast_unsigned() + point_length - point_position;
        let mut is_valid = has_digits & is_all_digits::<S, N>(digits);
        is_valid &= (biased_exponent >> 8).simd_eq(0);

        let (zero, one) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, 1));
        // An absent value has length 0, and defaults to 1.
        let low = self.length.simd_eq(0).select(one, combine_digits::<S, N>(digits, 0));
        let middle = if N > 2 { combine_digits::<S, N>(digits, 1) } else { zero };
        let top = if N > 4 { combine_digits::<S, N>(digits, 2) } else { zero };
        // This keeps `top * 10^8 + middle` below 2^53, and therefore exact in `f64`.
        is_valid &= is_at_most::<S>(top, 89_999_999);
        for (limb, limb_batch) in [low, middle, top].into_iter().zip(&mut decimals.limbs) {
            store_vector::<S>(limb, limb_batch, index);
        }
        store_vector::<S>(biased_exponent, &mut decimals.biased_exponents, index);
        store_vector::<S>(is_negative.select(one, zero), &mut decimals.signs, index);
        decimals.pending_mask |= 1 << index;
        decimals.limb_count = decimals.limb_count.max(N.div_ceil(2));
        is_valid.to_bitmask()
    }
}

/// One vector of the numbers ±(`high` × 10^8 + `low`) × 10^(`biased_exponent` − 128). An `f64` is
/// twice as wide as a lane, so `high` and `low` each hold the lower and the upper half of the
/// lanes.
struct DecimalVector<'d, S: Lanes> {
    /// `None` if no significand in the batch is longer than eight bytes.
    high: Option<[S::f64s; 2]>,
    low: [S::f64s; 2],
    biased_exponents: &'d [u32],
    is_negative: S::mask32s,
}

impl<S: Lanes> DecimalVector<'_, S> {
    /// Returns the significands of one half of the lanes, rounded once to `f64`.
    #[inline(always)]
    fn round_significands(&self, half: usize) -> S::f64s {
        match self.high {
            Some(high) => high[half].mul_add_precise(1e8, self.low[half]),
            None => self.low[half],
        }
    }

    /// Returns each lane's entry of `table`, which is one of the tables in [`powers`].
    #[inline(always)]
    fn look_up_powers(&self, table: &[f64]) -> [S::f64s; 2] {
        let table = &table[powers::EXPONENT_BIAS as usize - 128..][..256];
        let (simd, (lower, upper)) =
            (self.low[0].token(), self.biased_exponents.split_at(S::COUNT / 2));
        [
            S::f64s::from_fn(simd, |lane| table[usize::from(lower[lane] as u8)]),
            S::f64s::from_fn(simd, |lane| table[usize::from(upper[lane] as u8)]),
        ]
    }

    /// Writes the numbers to `values`, and returns the mask of lanes that are finite and known to
    /// be correctly rounded. It uses one `f64` product, whose relative error is at most 2^-51.
    #[inline(always)]
    fn round_to_f32(&self, values: &mut [f32]) -> u64 {
        const ERROR_BOUND: f64 = 1.0 / (1u64 << 50) as f64;
        let power = self.look_up_powers(&powers::HIGH_PARTS);
        let (first, second) =
            (self.round_significands(0) * power[0], self.round_significands(1) * power[1]);
        let lower_bound = (first * (1.0 - ERROR_BOUND)).narrow(second * (1.0 - ERROR_BOUND));
        let upper_bound = (first * (1.0 + ERROR_BOUND)).narrow(second * (1.0 + ERROR_BOUND));
        self.is_negative.select(-upper_bound, upper_bound).store_slice(values);
        (lower_bound.simd_eq(upper_bound) & upper_bound.simd_lt(f32::INFINITY)).to_bitmask()
    }

    /// Like [`round_to_f32`](Self::round_to_f32), in double-double arithmetic: the significand and
    /// the power are each a sum of two `f64`s. The product's relative error is at most 2^-100.
    #[inline(always)]
    fn round_to_f64(&self, values: &mut [f64]) -> u64 {
        const ERROR_BOUND: f64 = 1.0 / (1u128 << 96) as f64;
        let (power_high, power_low) =
            (self.look_up_powers(&powers::HIGH_PARTS), self.look_up_powers(&powers::LOW_PARTS));
        let is_negative: [S::mask64s; 2] = self.is_negative.widen().into();
        let (mut halves, mut valid_mask) = (power_high, 0);
        for half in 0..2 {
            let significand = self.round_significands(half);
            let product = significand * power_high[half];
            // `residual` sums three terms that `product` omits: its own rounding error, the low
            // part of the power, and the rounding error of the significand.
            let mut residual = significand.mul_sub_precise(power_high[half], product);
            residual = significand.mul_add(power_low[half], residual);
            if let Some(high) = self.high {
                let significand_low = high[half].mul_sub_precise(1e8, significand) + self.low[half];
                residual = significand_low.mul_add(power_high[half], residual);
            }
            let lower_bound = product + product.mul_add(-ERROR_BOUND, residual);
            let upper_bound = product + product.mul_add(ERROR_BOUND, residual);
            halves[half] = is_negative[half].select(-upper_bound, upper_bound);
            valid_mask |= lower_bound.simd_eq(upper_bound).to_bitmask() << (half * S::COUNT / 2);
        }
        store_halves::<S>(halves, values);
        valid_mask
    }
}
