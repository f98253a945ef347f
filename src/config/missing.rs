//! The `missing_values` option.

use crate::number::{self, Float};

/// The spellings that mark a missing value.
#[derive(Clone, Debug, Default)]
pub(crate) struct MissingValues {
    /// Markers that are not numbers. They match byte for byte.
    words: Vec<Box<[u8]>>,
    /// Sentinels. They match by value, so `-999` also matches `-999.0`.
    pub sentinels: Vec<f64>,
}

impl MissingValues {
    pub fn parse(list: &[String]) -> MissingValues {
        let mut missing = MissingValues::default();
        for item in crate::options::split_items(list).map(|item| item.trim().as_bytes()) {
            match number::parse(item) {
                Ok(sentinel) => missing.sentinels.push(sentinel),
                Err(_) => missing.words.push(item.into()),
            }
        }
        missing
    }

    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    #[inline]
    pub fn matches_word(&self, text: &[u8]) -> bool {
        self.words.iter().any(|word| **word == *text)
    }

    #[inline(always)]
    pub fn matches_value<V: Float>(&self, value: V) -> bool {
        self.sentinels.iter().any(|&sentinel| V::from_f64(sentinel) == value)
    }
}
