//! The only code that is specific to an instruction set.
//!
//! The rest of the kernel is written once, generic over [`Lanes`]. That trait extends
//! fearless_simd's portable API with the few operations that it lacks, implemented here for AVX2,
//! AVX-512 and NEON.

use fearless_simd::{kernel, prelude::*};

/// An instruction set whose vectors are treated as 32-bit lanes, one per token.
pub(super) trait Lanes: Simd {
    /// The number of lanes in a vector: 4 for NEON, 8 for AVX2 and 16 for AVX-512.
    const COUNT: usize = Self::u32s::LEN;
    /// The bitmask with one set bit per lane.
    const FULL_MASK: u64 = (1 << Self::COUNT) - 1;

    /// Loads `get_bytes(lane)` for each lane. Vector `k` of the result holds word `k` of every
    /// lane.
    fn load_transposed<'a>(self, get_bytes: impl Fn(usize) -> &'a [u8; 16]) -> [Self::u32s; 4];

    /// Multiplies `bytes` by `weights` and adds adjacent products, like x86's `pmaddubsw`. Weights
    /// must be less than 128, and sums less than 2^15.
    fn multiply_add_pairs(self, bytes: Self::u8s, weights: Self::u8s) -> Self::i16s;

    /// Converts the lower and the upper half of the lanes to `f64`. Lanes must be less than 2^31.
    fn convert_to_f64(self, vector: Self::u32s) -> [Self::f64s; 2];

    /// Writes `base` plus the index of each set bit of `mask` to the start of `output`. The rest of
    /// `output` is unspecified.
    #[inline(always)]
    fn expand_mask(self, mut mask: u64, base: u32, output: &mut [u32; 64]) {
        // Writing up to four unused elements is cheaper than one branch per bit.
        for chunk in output.as_chunks_mut::<4>().0 {
            for offset in chunk {
                *offset = base.wrapping_add(mask.trailing_zeros());
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
    }

    /// Like [`expand_mask`](Self::expand_mask), for the masks of four consecutive blocks. Returns
    /// the number of set bits.
    #[inline(always)]
    fn expand_four_masks(self, masks: &[u64; 4], base: u32, output: &mut [u32; 256]) -> usize {
        expand_masks_sequentially(self, masks, base, output)
    }
}

#[inline(always)]
fn expand_masks_sequentially<S: Lanes>(
    simd: S,
    masks: &[u64; 4],
    base: u32,
    output: &mut [u32; 256],
) -> usize {
    let mut count = 0;
    for (block, &mask) in masks.iter().enumerate() {
        let mask_output =
            output[count..].first_chunk_mut().expect("each earlier mask has at most 64 set bits");
        simd.expand_mask(mask, base + 64 * block as u32, mask_output);
        count += mask.count_ones() as usize;
    }
    count
}

/// Evaluates `$body` with the target features of `$level` enabled, so that it can call intrinsics
/// without `unsafe`. The token `$simd` proves that the CPU supports them.
macro_rules! with_intrinsics {
    ($simd:ident: $level:ident, ($($name:ident: $type:ty = $value:expr),+) -> $result:ty $body:block) => {{
        kernel!(
            #[inline(always)]
            fn call_intrinsics(_simd: $level, $($name: $type),+) -> $result { $body }
        );
        call_intrinsics($simd, $($value),+)
    }};
}

/// Transposes the 4 × 4 matrix of words in each 128-bit segment of the four vectors `$rows`. The
/// other arguments interleave the low or high 32-bit or 64-bit elements of two vectors.
macro_rules! transpose {
    ($rows:expr, $low32:expr, $high32:expr, $low64:expr, $high64:expr) => {{
        let [a, b, c, d] = $rows;
        let (ab_low, ab_high) = ($low32(a, b), $high32(a, b));
        let (cd_low, cd_high) = ($low32(c, d), $high32(c, d));
        [
            $low64(ab_low, cd_low),
            $high64(ab_low, cd_low),
            $low64(ab_high, cd_high),
            $high64(ab_high, cd_high),
        ]
    }};
}

/// Expands to `[f(0), f(1), f(2), f(3)]`. Unlike `array::from_fn`, this is always inlined.
macro_rules! array_of_four {
    (|$index:ident| $item:expr) => {
        [
            array_of_four!($index = 0, $item),
            array_of_four!($index = 1, $item),
            array_of_four!($index = 2, $item),
            array_of_four!($index = 3, $item),
        ]
    };
    ($index:ident = $value:literal, $item:expr) => {{
        let $index: usize = $value;
        $item
    }};
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, Avx512, f32x8, mask8x64, u8x16, u8x64, u32x8, u32x16};

    use super::*;

    #[inline(always)]
    fn transpose_words(rows: [u32x8<Avx2>; 4]) -> [u32x8<Avx2>; 4] {
        let simd = rows[0].simd;
        let words = with_intrinsics!(simd: Avx2, (rows: [__m256i; 4] = array_of_four!(|row| rows[row].into())) -> [__m256i; 4] {
            transpose!(rows, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64)
        });
        array_of_four!(|word| words[word].simd_into(simd))
    }

    /// Clears the four lowest set bits of each lane of `mask`, and returns their indices plus
    /// `bases`. Vector `k` of the result holds the four of lane `k`, then the four of lane `k + 4`.
    #[inline(always)]
    fn pop_four_offsets(mask: &mut u32x8<Avx2>, bases: u32x8<Avx2>) -> [u32x8<Avx2>; 4] {
        transpose_words(array_of_four!(|_step| {
            let cleared = *mask & (*mask - 1);
            let lowest_bit = std::mem::replace(mask, cleared) ^ cleared;
            // AVX2 has no vector count of trailing zeros. Converted to a float, a single bit has
            // its index plus 127 in the exponent field.
            let float_bits: u32x8<_> = lowest_bit.cast_signed().to_float::<f32x8<_>>().bitcast();
            (float_bits << 1 >> 24) + (bases - 127)
        }))
    }

    /// Concatenates the offsets from `N` calls of [`pop_four_offsets`], and returns their count.
    /// Each lane stores `4 * N` elements, and the next lane overwrites the unused ones.
    #[inline(always)]
    fn store_offsets<const N: usize>(
        rounds: [[u32x8<Avx2>; 4]; N],
        lane_masks: &[u32; 8],
        output: &mut [u32; 256],
    ) -> usize {
        let mut count = 0;
        for (lane, mask) in lane_masks.iter().enumerate() {
            for (round_index, round) in rounds.iter().enumerate() {
                let (low, high) = round[lane % 4].split();
                if lane < 4 { low } else { high }
                    .store_slice(&mut output[count + 4 * round_index..][..4]);
            }
            count += mask.count_ones() as usize;
        }
        count
    }

    impl Lanes for Avx2 {
        #[inline(always)]
        fn load_transposed<'a>(self, get_bytes: impl Fn(usize) -> &'a [u8; 16]) -> [Self::u32s; 4] {
            let rows = array_of_four!(|row| {
                let low = u8x16::load_array_ref(self, get_bytes(row));
                low.combine(u8x16::load_array_ref(self, get_bytes(row + 4))).bitcast()
            });
            transpose_words(rows)
        }

        /// Each lane expands 32 of the 256 bits, four set bits per round. If a lane has more than
        /// 12 set bits, this falls back to the scalar loop.
        #[inline(always)]
        fn expand_four_masks(self, masks: &[u64; 4], base: u32, output: &mut [u32; 256]) -> usize {
            let lane_masks: &[u32; 8] = bytemuck::cast_ref(masks);
            let mut remaining = u32x8::load_array_ref(self, lane_masks);
            let bases = u32x8::from_fn(self, |lane| lane as u32 * 32) + base;
            let first = pop_four_offsets(&mut remaining, bases);
            if remaining.simd_eq(0).all_true() {
                return store_offsets([first], lane_masks, output);
            }
            let second = pop_four_offsets(&mut remaining, bases);
            if remaining.simd_eq(0).all_true() {
                return store_offsets([first, second], lane_masks, output);
            }
            let third = pop_four_offsets(&mut remaining, bases);
            if remaining.simd_eq(0).all_true() {
                return store_offsets([first, second, third], lane_masks, output);
            }
            expand_masks_sequentially(self, masks, base, output)
        }

        #[inline(always)]
        fn multiply_add_pairs(self, bytes: Self::u8s, weights: Self::u8s) -> Self::i16s {
            with_intrinsics!(self: Avx2, (a: __m256i = bytes.into(), b: __m256i = weights.into()) -> __m256i {
                _mm256_maddubs_epi16(a, b)
            })
            .simd_into(self)
        }

        #[inline(always)]
        fn convert_to_f64(self, vector: Self::u32s) -> [Self::f64s; 2] {
            let (low, high) = vector.split();
            let [low, high] = with_intrinsics!(self: Avx2, (a: __m128i = low.into(), b: __m128i = high.into()) -> [__m256d; 2] {
                [_mm256_cvtepi32_pd(a), _mm256_cvtepi32_pd(b)]
            });
            [low.simd_into(self), high.simd_into(self)]
        }
    }

    impl Lanes for Avx512 {
        #[inline(always)]
        fn load_transposed<'a>(self, get_bytes: impl Fn(usize) -> &'a [u8; 16]) -> [Self::u32s; 4] {
            let rows = array_of_four!(|row| {
                let [a, b, c, d] = array_of_four!(|segment| u8x16::load_array_ref(
                    self,
                    get_bytes(row + 4 * segment)
                ));
                a.combine(b).combine(c.combine(d)).into()
            });
            let words = with_intrinsics!(self: Avx512, (rows: [__m512i; 4] = rows) -> [__m512i; 4] {
                transpose!(rows, _mm512_unpacklo_epi32, _mm512_unpackhi_epi32, _mm512_unpacklo_epi64, _mm512_unpackhi_epi64)
            });
            array_of_four!(|word| words[word].simd_into(self))
        }

        #[inline(always)]
        fn multiply_add_pairs(self, bytes: Self::u8s, weights: Self::u8s) -> Self::i16s {
            with_intrinsics!(self: Avx512, (a: __m512i = bytes.into(), b: __m512i = weights.into()) -> __m512i {
                _mm512_maddubs_epi16(a, b)
            })
            .simd_into(self)
        }

        #[inline(always)]
        fn convert_to_f64(self, vector: Self::u32s) -> [Self::f64s; 2] {
            let (low, high) = vector.widen();
            [low.to_float(), high.to_float()]
        }

        #[inline(always)]
        fn expand_mask(self, mask: u64, base: u32, output: &mut [u32; 64]) {
            let byte_indices = u8x64::from_fn(self, |position| position as u8);
            let mut positions = byte_indices.compress(mask8x64::from_bitmask(self, mask));
            for (chunk_index, chunk) in output.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let widened: u32x16<_> = positions.widen().0.widen().0;
                (widened + base).store_array(chunk);
                if mask.count_ones() as usize <= 16 * (chunk_index + 1) {
                    break;
                }
                positions = positions.slide::<16>(positions);
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use fearless_simd::{Neon, u8x16};

    use super::*;

    impl Lanes for Neon {
        #[inline(always)]
        fn load_transposed<'a>(self, get_bytes: impl Fn(usize) -> &'a [u8; 16]) -> [Self::u32s; 4] {
            let rows = array_of_four!(
                |row| u8x16::load_array_ref(self, get_bytes(row)).bitcast::<Self::u32s>()
            );
            let as_u64 = |words: Self::u32s| words.bitcast::<Self::u64s>();
            let low64 = |a, b| as_u64(a).zip_low(as_u64(b)).bitcast();
            let high64 = |a, b| as_u64(a).zip_high(as_u64(b)).bitcast();
            transpose!(rows, Self::u32s::zip_low, Self::u32s::zip_high, low64, high64)
        }

        #[inline(always)]
        fn multiply_add_pairs(self, bytes: Self::u8s, weights: Self::u8s) -> Self::i16s {
            with_intrinsics!(self: Neon, (a: uint8x16_t = bytes.into(), b: uint8x16_t = weights.into()) -> int16x8_t {
                let low = vmull_u8(vget_low_u8(a), vget_low_u8(b));
                vreinterpretq_s16_u16(vpaddq_u16(low, vmull_high_u8(a, b)))
            })
            .simd_into(self)
        }

        #[inline(always)]
        fn convert_to_f64(self, vector: Self::u32s) -> [Self::f64s; 2] {
            let (low, high) = vector.widen();
            [low.to_float(), high.to_float()]
        }
    }
}
