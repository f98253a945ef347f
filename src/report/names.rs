//! From hashed indices back to the names that have them.

use bstr::BStr;

use crate::block::Texts;
use crate::config::{Operation, Projection};
use crate::error::Result;
use crate::error::ensure;
use crate::options::Options;
use crate::read::{BlockReader, Input, OpenedInput, Tally};
use crate::transform::collect_full_names;
use crate::vocabulary::Vocabulary;

/// Every distinct name of an input, by its index. A name is `namespace|name`.
#[derive(Clone, Debug)]
pub struct HashedNames {
    vocabulary: Vocabulary,
    /// Each name's index and its place in the vocabulary, in that order.
    by_index: Vec<(u64, u32)>,
    /// What was left out or repaired.
    pub tally: Tally,
}

impl HashedNames {
    /// Each index that is in use, with its names in order of first appearance.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Vec<&BStr>)> {
        self.by_index
            .chunk_by(|one, next| one.0 == next.0)
            .map(|run| (run[0].0, self.names_of(run)))
    }

    /// The indices that several names share.
    pub fn collisions(&self) -> impl Iterator<Item = (u64, Vec<&BStr>)> {
        self.iter().filter(|(_, names)| names.len() > 1)
    }

    /// The names that have `index`.
    pub fn get(&self, index: u64) -> Vec<&BStr> {
        let later = &self.by_index[self.by_index.partition_point(|name| name.0 < index)..];
        self.names_of(&later[..later.partition_point(|name| name.0 == index)])
    }

    fn names_of(&self, run: &[(u64, u32)]) -> Vec<&BStr> {
        run.iter().map(|&(_, place)| self.vocabulary.names().at(place as usize)).collect()
    }
}

pub(crate) fn collect_hashed_names(options: &Options, input: Input) -> Result<HashedNames> {
    let input = OpenedInput::open(input, options, Operation::Summary)?;
    let config = input.config().clone();
    let is_named = config.syntax.dialect.has_namespaces()
        && config.syntax.has_names()
        && config.columns.bits.is_some();
    ensure!(!options.has_vocabulary(), "with a vocabulary, names are not hashed");
    ensure!(is_named, "only VW's text, or a table made of it, has names that are hashed");
    let mut reader = BlockReader::<f64>::open(input, Projection::Rows)?;
    let (mut vocabulary, mut by_index, mut names) =
        (Vocabulary::default(), Vec::new(), Texts::default());
    reader.for_each_block(|view| {
        collect_full_names(&config, view.block, view.text, &mut names);
        let mut places = Vec::new();
        vocabulary.insert_names(&names, &mut places)?;
        for (place, index) in places.into_iter().zip(view.block.entries.indices.iter()) {
            by_index.extend((place as usize == by_index.len()).then_some((index, place)));
        }
        Ok(())
    })?;
    by_index.sort_unstable();
    Ok(HashedNames { vocabulary, by_index, tally: reader.tally.clone() })
}
