//! SWAR (SIMD within a register) operations on eight decimal digits.
//!
//! A *word* is a `u64` that holds eight bytes of text, the first in the lowest byte. Each byte is
//! XORed with `'0'`, so digits are 0 to 9 and all other bytes are greater than 9.

/// Returns a `u64` with `byte` in each of its eight bytes.
pub(super) const fn splat_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Returns the representation of `byte` in a word.
pub(super) const fn encode_byte(byte: u8) -> u8 {
    byte ^ b'0'
}

#[inline(always)]
pub(super) fn load_word(bytes: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*bytes) ^ splat_byte(b'0')
}

/// Loads `text`, which must have 1 to 8 bytes, and pads it with leading zero digits. Overlapping
/// loads avoid reading out of bounds.
#[inline(always)]
pub(super) fn load_partial_word(text: &[u8]) -> u64 {
    let length = text.len();
    let bytes = if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4))
    } else {
        let load_byte = |index: usize| u64::from(text[index]) << (8 * index);
        load_byte(0) | load_byte(length / 2) | load_byte(length - 1)
    };
    (bytes ^ splat_byte(b'0')) << (8 * (8 - length))
}

/// Replaces all but the last `length` bytes of `word` with zero digits. `length` must be 1 to 8.
#[inline(always)]
pub(super) fn keep_suffix(word: u64, length: usize) -> u64 {
    word & u64::MAX << (8 * (8 - length))
}

/// Returns 0 if all bytes are digits. Otherwise the lowest set bit is in the first non-digit.
#[inline(always)]
pub(super) fn find_non_digits(word: u64) -> u64 {
    (word.wrapping_add(splat_byte(0x7f - 9)) | word) & splat_byte(0x80)
}

/// Returns the value of eight digits. Each multiplication combines adjacent groups: digits into
/// pairs, pairs into quads, and quads into the result.
#[inline(always)]
pub(super) fn combine_digits(word: u64) -> u64 {
    let pairs = word.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let quads = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    quads.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// 10^n at index n: the factor for appending n digits to a number.
pub(super) const POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
