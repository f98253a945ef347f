//! Hashes feature names with MurmurHash3, one name per lane.
//!
//! All lanes consume one word per step, until the longest name ends. Bytes past the end of a name
//! are masked to zero, which leaves that lane's state unchanged. In [`HashMode::Strings`], VW's
//! rule applies: a name that consists of digits is not hashed, but parsed and added to the seed.

use fearless_simd::prelude::*;

use super::batch::{BATCH_SIZE, Batch, load_vector, store_vector};
use super::digits::{broadcast_low_byte, is_at_most, parse_integers, splat_bytes};
use super::gather::GatherSource;
use super::lanes::Lanes;
use crate::hash::HashMode;
use crate::hash::murmur::{FINALIZER_MULTIPLIERS, STATE_INCREMENT, WORD_MULTIPLIERS};

/// Longer names fall back to scalar code, because one long name delays all other lanes.
const MAX_NAME_LENGTH: i32 = 96;

/// Hashes `text[starts[i]..ends[i]]` with `seeds[i]` into `hashes[i]`, and returns the mask of
/// valid hashes. Unlike [`HashMode::hash`], it does not trim names, and always hashes an empty name
/// as [`HashMode::All`] does.
#[inline(always)]
pub(super) fn hash_batch<S: Lanes>(
    simd: S,
    text: GatherSource,
    [starts, ends, seeds]: [&Batch; 3],
    mode: HashMode,
    hashes: &mut Batch,
) -> u64 {
    let (mut valid_mask, mut expects_integers) = (0, false);
    for index in (0..BATCH_SIZE).step_by(S::COUNT) {
        let (starts, ends) = (load_vector(simd, starts, index), load_vector(simd, ends, index));
        let seeds = load_vector(simd, seeds, index);
        let (hash, valid_lanes) =
            hash_vector::<S>(text, [starts, ends, seeds], mode, &mut expects_integers);
        store_vector::<S>(hash, hashes, index);
        valid_mask |= valid_lanes << index;
    }
    valid_mask
}

/// Returns the hashes of one vector of names, and the mask of valid lanes.
///
/// `expects_integers` records whether all names of the previous vector were integers. Such names
/// tend to be consecutive, so integer parsing is then tried first.
#[inline(always)]
fn hash_vector<S: Lanes>(
    text: GatherSource,
    [starts, ends, seeds]: [S::u32s; 3],
    mode: HashMode,
    expects_integers: &mut bool,
) -> (S::u32s, u64) {
    if *expects_integers {
        let integers = parse_integers::<S>(text, starts, ends);
        if integers.integer_mask == S::FULL_MASK {
            return (integers.value + seeds, S::FULL_MASK);
        }
    }
    let prefix = text.gather::<S>(starts);
    let length = ends - starts;
    let starts_with_digit =
        is_at_most::<S>((prefix.0[0] & 0xff) ^ u32::from(b'0'), 9) & !length.simd_eq(0);
    if mode == HashMode::All || starts_with_digit.all_false() {
        *expects_integers = false;
        return compute_murmur3::<S>(text, prefix, starts, length, seeds);
    }
    let integers = parse_integers::<S>(text, starts, ends);
    *expects_integers = integers.integer_mask == S::FULL_MASK;
    if *expects_integers {
        return (integers.value + seeds, S::FULL_MASK);
    }
    let (hash, hashed_mask) = compute_murmur3::<S>(text, prefix, starts, length, seeds);
    let string_mask = !starts_with_digit.to_bitmask() | integers.non_digit_mask;
    let is_integer = S::mask32s::from_bitmask(seeds.token(), integers.integer_mask);
    (
        is_integer.select(integers.value + seeds, hash),
        integers.integer_mask | hashed_mask & string_mask,
    )
}

/// Returns the MurmurHash3 of each lane's name, and the mask of valid lanes. `prefix` is the result
/// of [`GatherSource::gather`] at `starts`, and `state` is initially the seed.
#[inline(always)]
fn compute_murmur3<S: Lanes>(
    text: GatherSource,
    prefix: ([S::u32s; 4], S::mask32s),
    mut starts: S::u32s,
    length: S::u32s,
    mut state: S::u32s,
) -> (S::u32s, u64) {
    let is_short = is_at_most::<S>(length, MAX_NAME_LENGTH);
    let mut remaining = is_short.select(length, S::u32s::splat(length.token(), 0));
    let (mut words, mut valid_mask) = (prefix.0, (prefix.1 & is_short).to_bitmask());
    loop {
        state = mix_word::<S>(state, words[0], remaining, 0);
        state = mix_word::<S>(state, words[1], remaining, 4);
        if is_at_most::<S>(remaining, 8).all_true() {
            break;
        }
        state = mix_word::<S>(state, words[2], remaining, 8);
        if is_at_most::<S>(remaining, 12).all_true() {
            break;
        }
        state = mix_word::<S>(state, words[3], remaining, 12);
        let is_finished = is_at_most::<S>(remaining, 16);
        if is_finished.all_true() {
            break;
        }
        (starts, remaining) = (starts + 16, remaining - 16);
        let in_bounds;
        (words, in_bounds) = text.gather::<S>(starts);
        valid_mask &= (in_bounds | is_finished).to_bitmask();
    }
    state ^= length;
    state = (state ^ state >> 16) * FINALIZER_MULTIPLIERS[0];
    state = (state ^ state >> 13) * FINALIZER_MULTIPLIERS[1];
    (state ^ state >> 16, valid_mask)
}

/// Mixes `word`, which is at byte `offset` of the gathered 16 bytes, into `state`. `remaining` is
/// the number of name bytes from the start of those 16, and is negative in a lane that has
/// finished.
///
/// A complete word gets MurmurHash3's body step. A partial word gets only the tail step, an XOR,
/// which has no effect if all of its bytes are masked to zero.
#[inline(always)]
fn mix_word<S: Lanes>(state: S::u32s, word: S::u32s, remaining: S::u32s, offset: u8) -> S::u32s {
    let simd = state.token();
    let byte_offsets = splat_bytes(simd, [offset, offset + 1, offset + 2, offset + 3]);
    let in_name = broadcast_low_byte::<S>(remaining).simd_gt(byte_offsets.cast_signed());
    let word: S::u32s = in_name.select(word.to_bytes(), S::u8s::splat(simd, 0)).bitcast();
    let mixed = state ^ (rotate_left::<S>(word * WORD_MULTIPLIERS[0], 15) * WORD_MULTIPLIERS[1]);
    let rotated = rotate_left::<S>(mixed, 13);
    is_at_most::<S>(remaining, i32::from(offset) + 3)
        .select(mixed, (rotated << 2) + rotated + STATE_INCREMENT)
}

#[inline(always)]
fn rotate_left<S: Lanes>(vector: S::u32s, bit_count: u32) -> S::u32s {
    vector << bit_count | vector >> (32 - bit_count)
}
