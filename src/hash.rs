//! Feature hashing that is compatible with Vowpal Wabbit (VW).
//!
//! A feature's column index is the 32-bit MurmurHash3 of its name, seeded with the hash of its
//! namespace and reduced to the low `bits` bits. [`Hasher`] computes the hash before that
//! reduction.
//!
//! ```
//! use featline::hash::Hasher;
//!
//! // The column of feature `x` in namespace `a`, at VW's default of 18 bits.
//! assert_eq!(Hasher::default().feature(b"a", b"x") % (1 << 18), 55432);
//! ```

use crate::choice::choices;

/// The default number of hash bits in VW (`-b`), for 2^18 columns.
pub const VW_BITS: u32 = 18;

/// The constants of MurmurHash3, shared with the SIMD kernel.
pub(crate) mod murmur {
    pub const WORD_MULTIPLIERS: [u32; 2] = [0xcc9e_2d51, 0x1b87_3593];
    pub const STATE_INCREMENT: u32 = 0xe654_6b64;
    pub const FINALIZER_MULTIPLIERS: [u32; 2] = [0x85eb_ca6b, 0xc2b2_ae35];
}

/// Returns the 32-bit MurmurHash3 of `bytes` (the `MurmurHash3_x86_32` variant).
#[inline]
pub fn murmur3(bytes: &[u8], seed: u32) -> u32 {
    use murmur::{FINALIZER_MULTIPLIERS, STATE_INCREMENT, WORD_MULTIPLIERS};
    let mix_word = |word: u32| {
        word.wrapping_mul(WORD_MULTIPLIERS[0]).rotate_left(15).wrapping_mul(WORD_MULTIPLIERS[1])
    };

    let (words, tail) = bytes.as_chunks();
    let mut hash = words.iter().fold(seed, |hash, &word| {
        let mixed = hash ^ mix_word(u32::from_le_bytes(word));
        mixed.rotate_left(13).wrapping_mul(5).wrapping_add(STATE_INCREMENT)
    });
    hash ^= mix_word(tail.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    hash ^= bytes.len() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(FINALIZER_MULTIPLIERS[0]);
    hash = (hash ^ hash >> 13).wrapping_mul(FINALIZER_MULTIPLIERS[1]);
    hash ^ hash >> 16
}

choices! {
    /// Selects which names are hashed. It corresponds to VW's `--hash`.
    #[derive(Default)]
    pub enum HashMode {
        /// A name that consists of digits is parsed as an integer and added to the seed. Other
        /// names are hashed. Leading and trailing spaces and control bytes are ignored.
        #[default]
        Strings = "strings",
        /// Every name is hashed, including integers.
        All = "all",
    }
}

/// A custom hash function for [`Options::hash_with`](crate::Options::hash_with). It is implemented
/// for every `Fn(&[u8], u32) -> u32` that is `Send` and `Sync`.
pub trait NameHash: Send + Sync {
    /// Returns the hash of `name`. For a feature, `seed` is the hash of its namespace.
    fn hash(&self, name: &[u8], seed: u32) -> u32;
}

impl<F: Fn(&[u8], u32) -> u32 + Send + Sync> NameHash for F {
    fn hash(&self, name: &[u8], seed: u32) -> u32 {
        self(name, seed)
    }
}

impl HashMode {
    /// Returns the hash of `name`. For a feature, `seed` is the hash of its namespace.
    #[inline]
    pub fn hash(self, name: &[u8], seed: u32) -> u32 {
        if self == HashMode::All {
            return murmur3(name, seed);
        }
        let name = trim_name(name);
        let number = name.iter().try_fold(0u32, |number, byte| {
            byte.is_ascii_digit().then(|| number.wrapping_mul(10).wrapping_add((byte & 15).into()))
        });
        number.map_or_else(|| murmur3(name, seed), |number| number.wrapping_add(seed))
    }
}

/// Removes leading and trailing spaces and control bytes (0x00 to 0x20), as VW does.
#[inline]
pub(crate) fn trim_name(mut name: &[u8]) -> &[u8] {
    while let [..=b' ', rest @ ..] | [rest @ .., ..=b' '] = name {
        name = rest;
    }
    name
}

/// Hashes namespaces and features as VW does. Results have 32 bits; a column index is their low
/// bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hasher {
    /// Which names are hashed (VW's `--hash`).
    pub mode: HashMode,
    /// The seed for namespace hashes (VW's `--hash_seed`).
    pub seed: u32,
}

impl Hasher {
    /// Returns the hash of the namespace `name`. The default namespace has an empty name.
    #[inline]
    pub fn namespace(self, name: &[u8]) -> u32 {
        if name.is_empty() { murmur3(name, self.seed) } else { self.mode.hash(name, self.seed) }
    }

    /// Returns the hash of the feature `name` in `namespace`.
    pub fn feature(self, namespace: &[u8], name: &[u8]) -> u32 {
        self.mode.hash(name, self.namespace(namespace))
    }
}
