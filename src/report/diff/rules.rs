//! What two rows must agree on, which depends on what both formats can hold.

use crate::config::{Projection, ReadConfig};
use std::sync::Arc;

/// What makes a feature the same as one of the other side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Identity {
    /// Its namespace and name. As in VW, one whose value is 0 is not there.
    Name,
    /// Its index as written, in its field or slot.
    Index,
    /// Its column in a matrix, where repeats are summed and zeros are not there.
    Column,
}

pub(super) struct Rules {
    pub configs: [Arc<ReadConfig>; 2],
    pub identity: Identity,
    /// The bits of an index that both sides have. A cache or a table has those it was written with.
    pub index_mask: u64,
    tolerance: f64,
}

impl Rules {
    pub fn new(configs: [Arc<ReadConfig>; 2], tolerance: f64) -> Rules {
        let identity = match configs.each_ref().map(|config| config.syntax.dialect) {
            _ if configs.iter().all(|config| config.syntax.has_names()) => Identity::Name,
            [left, right] if left.id == right.id && !left.has_namespaces() => Identity::Index,
            _ => Identity::Column,
        };
        let bits = configs[0]
            .columns
            .bits
            .zip(configs[1].columns.bits)
            .map_or(64, |(left, right)| left.min(right));
        Rules { configs, identity, index_mask: u64::MAX >> (64 - bits), tolerance }
    }

    pub fn either(&self, holds: impl Fn(&ReadConfig) -> bool) -> bool {
        self.configs.iter().any(|config| holds(config))
    }

    /// How a side is read. Slots have columns only in a matrix.
    pub fn projection(&self, side: usize) -> Projection {
        match self.identity {
            Identity::Column if self.configs[side].syntax.dialect.has_slots() => Projection::Matrix,
            _ => Projection::Rows,
        }
    }

    pub fn agree(&self, [left, right]: [f64; 2]) -> bool {
        let is_near = (left - right).abs() <= self.tolerance * left.abs().max(right.abs()).max(1.0);
        left == right
            || left.is_nan() && right.is_nan()
            || is_near && left.is_finite() && right.is_finite()
    }
}
