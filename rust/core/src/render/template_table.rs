//! The texture from which the shader reads shared templates. It serves all throngs, because a uniform belongs to a
//! material and one material may draw many of them. Each texel is one 32-bit word, as RGBA8.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::instance::BLOCK_WORDS;

const BLOCKS_PER_LINE: usize = 32;
/// The largest texture height that every GPU takes.
const MAX_LINES: usize = 4096;

/// The blocks that one throng holds in a [`TemplateTable`].
#[derive(Debug, Default)]
pub struct TableSlice(Range<usize>);

impl TableSlice {
    pub fn first_block(&self) -> usize {
        self.0.start
    }
}

pub struct TemplateTable {
    allocator: RangeAllocator<usize>,
    /// Whole lines of the texture.
    words: Vec<u32>,
    dirty: bool,
}

impl Default for TemplateTable {
    fn default() -> Self {
        Self {
            allocator: RangeAllocator::new(0..MAX_LINES * BLOCKS_PER_LINE),
            words: vec![0; Self::WIDTH],
            dirty: true,
        }
    }
}

impl TemplateTable {
    /// The texels in a line.
    pub const WIDTH: usize = BLOCKS_PER_LINE * BLOCK_WORDS;

    /// Makes `slice` hold `words`, moving it if it is too small. Gives `false` if the table is full.
    pub fn store(&mut self, slice: &mut TableSlice, words: &[u32]) -> bool {
        let blocks = words.len() / BLOCK_WORDS;
        if blocks > slice.0.len() {
            self.free(slice);
            let Ok(range) = self.allocator.allocate_range(blocks.next_power_of_two()) else { return false };
            let needed = range.end.div_ceil(BLOCKS_PER_LINE) * Self::WIDTH;
            self.dirty |= needed > self.words.len();
            self.words.resize(needed.max(self.words.len()), 0);
            slice.0 = range;
        }
        let stored = &mut self.words[slice.0.start * BLOCK_WORDS..][..words.len()];
        if stored != words {
            stored.copy_from_slice(words);
            self.dirty = true;
        }
        true
    }

    pub fn free(&mut self, slice: &mut TableSlice) {
        let range = std::mem::take(&mut slice.0);
        if !range.is_empty() {
            self.allocator.free_range(range);
        }
    }

    /// All texels, if any has changed since the last call.
    pub fn take_changes(&mut self) -> Option<&[u32]> {
        std::mem::take(&mut self.dirty).then_some(&self.words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_grow_without_disturbing_each_other_and_equal_words_change_nothing() {
        let mut table = TemplateTable::default();
        let mut slices = [TableSlice::default(), TableSlice::default()];
        for (slice, word, blocks) in [(0, 1, 2), (1, 2, 3), (0, 3, 100)] {
            assert!(table.store(&mut slices[slice], &vec![word; blocks * BLOCK_WORDS]));
        }
        let words = table.take_changes().unwrap();
        for (slice, word, blocks) in [(1, 2, 3), (0, 3, 100)] {
            assert!(
                words[slices[slice].first_block() * BLOCK_WORDS..][..blocks * BLOCK_WORDS].iter().all(|&it| it == word)
            );
        }
        table.store(&mut slices[1], &[2; BLOCK_WORDS]);
        assert_eq!(table.take_changes(), None);
    }

    #[test]
    fn a_full_table_refuses_until_a_slice_is_freed() {
        let mut table = TemplateTable::default();
        let mut all = TableSlice::default();
        let mut more = TableSlice::default();
        assert!(table.store(&mut all, &vec![1; MAX_LINES * TemplateTable::WIDTH]));
        assert!(!table.store(&mut more, &[1; BLOCK_WORDS]));
        table.free(&mut all);
        assert!(table.store(&mut more, &[1; BLOCK_WORDS]));
    }
}
