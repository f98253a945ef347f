//! Tables of powers of ten, computed at compile time. Every entry is rounded toward zero.

/// 10^e is at index `e + EXPONENT_BIAS`. The tables cover 10^-256 to 10^255, so the product of an
/// entry and a `u64` never overflows `f64` and is never subnormal.
pub(crate) const EXPONENT_BIAS: i32 = 256;
const TABLE_LENGTH: usize = 2 * EXPONENT_BIAS as usize;

/// The 64 most significant bits of each power, normalized so that the top bit is set.
pub(super) static SIGNIFICANDS: [u64; TABLE_LENGTH] = TABLES.0;
/// Each power as an `f64`. The entries from 10^0 to 10^22 are exact.
pub(crate) static HIGH_PARTS: [f64; TABLE_LENGTH] = TABLES.1;
/// The remainder of each power after [`HIGH_PARTS`]. The sum of both parts has a relative error of
/// at most 2^-104.
pub(crate) static LOW_PARTS: [f64; TABLE_LENGTH] = TABLES.2;

/// Returns the `n` for which 2^n <= 10^`exponent` < 2^(n+1).
#[inline(always)]
pub(super) const fn floor_log2_pow10(exponent: i32) -> i32 {
    const LOG2_OF_10_TIMES_65536: i32 = 217_706;
    (exponent * LOG2_OF_10_TIMES_65536) >> 16
}

const TABLES: ([u64; TABLE_LENGTH], [f64; TABLE_LENGTH], [f64; TABLE_LENGTH]) = {
    const fn exp2(exponent: i32) -> f64 {
        f64::from_bits(((1023 + exponent) as u64) << 52)
    }

    let mut tables = ([0; TABLE_LENGTH], [0.0; TABLE_LENGTH], [0.0; TABLE_LENGTH]);
    // Starting from 10^0, fill the negative exponents, then the positive ones.
    let mut step = -1;
    while step <= 1 {
        // `bits` holds the top 124 bits of 10^`exponent`, and `binary_exponent` the weight of the
        // highest. Each iteration adds a relative error of less than 2^-122.
        let (mut bits, mut exponent, mut binary_exponent) = (1u128 << 123, 0, 0);
        while -EXPONENT_BIAS <= exponent && exponent < EXPONENT_BIAS {
            assert!(binary_exponent == floor_log2_pow10(exponent));
            let index = (exponent + EXPONENT_BIAS) as usize;
            tables.0[index] = (bits >> 60) as u64;
            tables.1[index] = (bits >> 71) as f64 * exp2(binary_exponent - 52);
            tables.2[index] = (bits >> 18 & ((1 << 53) - 1)) as f64 * exp2(binary_exponent - 105);

            (bits, binary_exponent) = if step > 0 {
                (bits * 10, binary_exponent)
            } else {
                (bits * 16 / 10, binary_exponent - 4)
            };
            let excess_bits = 4 - bits.leading_zeros();
            (bits, exponent, binary_exponent) =
                (bits >> excess_bits, exponent + step, binary_exponent + excess_bits as i32);
        }
        step += 2;
    }
    tables
};
