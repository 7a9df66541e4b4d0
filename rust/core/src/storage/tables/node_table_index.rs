//! Finds the table of a node's kind. If every node has its own `SpriteFrames`, there are as many tables as nodes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Table;
use crate::kind::KindSpec;
use crate::storage::Source;

/// Up to this many tables are simply searched.
pub(super) const FEW_TABLES: usize = 32;

/// It must be cleared whenever tables are changed, other than by adding one at the end.
#[derive(Debug, Clone, Default)]
pub(super) struct NodeTableIndex {
    /// The indices of the tables, by a hash of which clips their layers have.
    by_clips: HashMap<u64, Vec<usize>>,
    /// How many tables it covers, from the first.
    covered: usize,
}

fn hash_of_clips(spec: &KindSpec) -> u64 {
    let mut hasher = DefaultHasher::new();
    for layer in &spec.layers {
        Arc::as_ptr(&layer.clips).hash(&mut hasher);
    }
    hasher.finish()
}

impl NodeTableIndex {
    pub fn find(&mut self, tables: &[Table], spec: &KindSpec) -> Option<usize> {
        let matches = |table: &Table| table.source == Source::Nodes && table.kind.spec() == spec;
        if tables.len() <= FEW_TABLES {
            return tables.iter().position(matches);
        }
        for (index, table) in tables.iter().enumerate().skip(self.covered) {
            self.by_clips.entry(hash_of_clips(table.kind.spec())).or_default().push(index);
        }
        self.covered = tables.len();
        self.by_clips.get(&hash_of_clips(spec))?.iter().copied().find(|&index| matches(&tables[index]))
    }

    pub fn clear(&mut self) {
        if self.covered > 0 {
            *self = Self::default();
        }
    }
}
