//! A grid with one bit a cell, which is read 64 cells at a time.

use std::ops::Range;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::base::simd::{BLOCK, bits_below};

/// Every cell outside the grid reads as clear.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BitGrid {
    size: IVec2,
    /// Row by row. Each row starts on a new word, and the bits past its end are clear.
    words: Vec<u64>,
}

impl BitGrid {
    pub fn new(size: IVec2) -> Self {
        Self { size, words: vec![0; (size.x as usize).div_ceil(64) * size.y as usize] }
    }

    /// `word` gives the 64 cells from a cell rightwards, the first in its lowest bit.
    pub fn from_words(size: IVec2, word: impl Fn(IVec2) -> u64) -> Self {
        let mut words = Vec::with_capacity((size.x as usize).div_ceil(64) * size.y as usize);
        for y in 0..size.y {
            words.extend((0..size.x).step_by(64).map(|x| word(IVec2::new(x, y)) & low_bits(size.x - x)));
        }
        Self { size, words }
    }

    #[inline(always)]
    pub fn size(&self) -> IVec2 {
        self.size
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether it has as many words as its size needs, which a loaded one may not.
    pub fn is_valid(&self) -> bool {
        self.size.min_element() >= 0 && self.words.len() == self.stride() * self.size.y as usize
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        (self.size.x as u32).div_ceil(64) as usize
    }

    #[inline(always)]
    pub fn contains(&self, cell: IVec2) -> bool {
        ((cell.x as u32) < self.size.x as u32) & ((cell.y as u32) < self.size.y as u32)
    }

    #[inline(always)]
    fn word_of(&self, cell: IVec2) -> usize {
        cell.y as u32 as usize * self.stride() + cell.x as u32 as usize / 64
    }

    #[inline(always)]
    pub fn get(&self, cell: IVec2) -> bool {
        self.contains(cell) && self.words[self.word_of(cell)] >> (cell.x & 63) & 1 != 0
    }

    /// The cell must be in the grid.
    #[inline(always)]
    pub fn set(&mut self, cell: IVec2, on: bool) {
        let word = self.word_of(cell);
        self.words[word] = self.words[word] & !(1 << (cell.x & 63)) | u64::from(on) << (cell.x & 63);
    }

    /// Sets a span of one row, which must be in the grid.
    pub fn set_span(&mut self, y: i32, span: Range<i32>, on: bool) {
        for x in (span.start & !63..span.end).step_by(64) {
            let bits = low_bits(span.end - x) & !low_bits((span.start - x).max(0));
            let word = self.word_of(IVec2::new(x, y));
            self.words[word] = self.words[word] & !bits | if on { bits } else { 0 };
        }
    }

    /// Clears the outermost ring of cells.
    pub fn close_border(&mut self) {
        for y in 0..self.size.y {
            self.set(IVec2::new(0, y), false);
            self.set(IVec2::new(self.size.x - 1, y), false);
        }
        self.set_span(0, 0..self.size.x, false);
        self.set_span(self.size.y - 1, 0..self.size.x, false);
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// The 64 cells from this one rightwards, the first in the lowest bit.
    #[inline(always)]
    pub fn word_at(&self, cell: IVec2) -> u64 {
        if cell.y as u32 >= self.size.y as u32 {
            return 0;
        }
        let row = &self.words[cell.y as u32 as usize * self.stride()..][..self.stride()];
        let word = |index: i32| *row.get(index as u32 as usize).unwrap_or(&0);
        let pair = u128::from(word((cell.x >> 6) + 1)) << 64 | u128::from(word(cell.x >> 6));
        (pair >> (cell.x & 63)) as u64
    }

    /// The 3 × 3 cells round one that is not on the outermost ring, row by row from the lowest bit.
    #[inline(always)]
    pub fn neighborhood(&self, cell: IVec2) -> u32 {
        let corner = cell - 1;
        let shift = corner.x & 63;
        let row = |y: usize| {
            let word = self.word_of(corner) + y * self.stride();
            let spill = if shift > 61 { self.words[word + 1] << (64 - shift) } else { 0 };
            (self.words[word] >> shift | spill) as u32 & 7
        };
        row(0) | row(1) << 3 | row(2) << 6
    }

    /// A cell's number among the bits, for [`Self::squares`].
    #[inline(always)]
    pub fn place(&self, x: u32, y: u32) -> u32 {
        y.wrapping_mul(64 * self.stride() as u32).wrapping_add(x)
    }

    /// The 2 × 2 cells from each place rightwards and down, row by row from the lowest bit. Past the last word, all four
    /// are set.
    #[inline(always)]
    pub fn squares(&self, places: &[u32; BLOCK]) -> [u32; BLOCK] {
        let upper: &[u8] = bytemuck::cast_slice(&self.words);
        let lower = upper.get(8 * self.stride()..).unwrap_or_default();
        let upper = &upper[..lower.len()];
        let mut pairs = [[u16::MAX; 2]; BLOCK];
        for at in 0..BLOCK {
            let bytes = places[at] as usize / 8..places[at] as usize / 8 + 2;
            if let (Some(upper), Some(lower)) = (upper.get(bytes.clone()), lower.get(bytes)) {
                pairs[at] = [
                    u16::from_le(bytemuck::pod_read_unaligned(upper)),
                    u16::from_le(bytemuck::pod_read_unaligned(lower)),
                ];
            }
        }
        std::array::from_fn(|at| {
            let both = (u32::from(pairs[at][0]) | u32::from(pairs[at][1]) << 16) >> (places[at] % 8);
            both & 0b11 | both >> 14 & 0b1100
        })
    }

    /// The x of each set cell in a span of one row, from left to right.
    #[inline(always)]
    pub fn ones(&self, y: i32, span: Range<i32>) -> impl Iterator<Item = i32> {
        let mut first = span.start;
        let mut bits = self.word_at(IVec2::new(first, y)) & low_bits(span.end - first);
        std::iter::from_fn(move || {
            while bits == 0 {
                first += 64;
                if first >= span.end {
                    return None;
                }
                bits = self.word_at(IVec2::new(first, y)) & low_bits(span.end - first);
            }
            let x = first + bits.trailing_zeros() as i32;
            bits &= bits - 1;
            Some(x)
        })
    }

    /// Each run of set cells in a row, from left to right.
    pub fn runs(&self, y: i32) -> impl Iterator<Item = Range<i32>> {
        // A bit for each cell that differs from the one before it. Runs start and end there, in turn.
        let mut edges = (0..=self.size.x).step_by(64).flat_map(move |x| {
            let differing = self.word_at(IVec2::new(x, y)) ^ self.word_at(IVec2::new(x - 1, y));
            crate::base::simd::ones(differing).map(move |bit| x + bit as i32)
        });
        std::iter::from_fn(move || Some(edges.next()?..edges.next()?))
    }

    /// A copy of a part of the grid, which may reach outside it.
    pub fn crop(&self, corner: IVec2, size: IVec2) -> Self {
        Self::from_words(size, |cell| self.word_at(corner + cell))
    }

    /// The grid with x and y exchanged.
    pub fn transposed(&self) -> Self {
        let mut result = Self::new(IVec2::new(self.size.y, self.size.x));
        for top in (0..self.size.y).step_by(64) {
            for left in (0..self.size.x).step_by(64) {
                let mut square = std::array::from_fn(|row| self.word_at(IVec2::new(left, top + row as i32)));
                transpose(&mut square);
                for (x, word) in (left..self.size.x).zip(square) {
                    let index = result.word_of(IVec2::new(top, x));
                    result.words[index] = word;
                }
            }
        }
        result
    }
}

/// A word whose lowest `count` bits are set.
#[inline(always)]
pub(super) fn low_bits(count: i32) -> u64 {
    bits_below(count.max(0) as usize)
}

/// Transposes 64 × 64 bits: swaps the two off-diagonal quarters, then those of each quarter, and so on.
fn transpose(rows: &mut [u64; 64]) {
    let mut low_halves = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for upper in (0..64).filter(|row| row & half == 0) {
            let differing = (rows[upper] >> half ^ rows[upper + half]) & low_halves;
            rows[upper] ^= differing << half;
            rows[upper + half] ^= differing;
        }
        low_halves ^= low_halves << (half / 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_runs_and_the_transpose_agree_with_single_cells() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in [IVec2::new(1, 1), IVec2::new(64, 3), IVec2::new(130, 70)] {
            let mut grid = BitGrid::new(size);
            for _ in 0..size.y * 4 {
                let start = rng.i32(0..size.x);
                grid.set_span(rng.i32(0..size.y), start..rng.i32(start..=size.x), rng.u8(..3) > 0);
            }
            let transposed = grid.transposed();
            for y in -1..=size.y {
                let set: Vec<i32> = (-70..size.x + 70).filter(|&x| grid.get(IVec2::new(x, y))).collect();
                assert!(grid.ones(y, -70..size.x + 70).eq(set.iter().copied()));
                assert!(grid.runs(y).flatten().eq(set.iter().copied()));
                assert!((0..size.x).filter(|&x| transposed.get(IVec2::new(y, x))).eq(set));
            }
        }
    }
}
