//! A sparse column: one that takes no memory until its rows differ.

use crate::base::simd::{BLOCK, bits_below, passing};

/// The first rows hold their own values, and all rows after those hold the shared one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Column<T> {
    shared: T,
    own: Vec<T>,
}

impl<T: Copy + PartialEq> Column<T> {
    pub fn new(shared: T) -> Self {
        Self { shared, own: Vec::new() }
    }

    pub fn from_parts(own: Vec<T>, shared: T) -> Self {
        Self { shared, own }
    }

    /// The value of every row past those of [`Self::own`].
    #[inline(always)]
    pub fn shared(&self) -> T {
        self.shared
    }

    /// The values of the first rows.
    #[inline(always)]
    pub fn own(&self) -> &[T] {
        &self.own
    }

    #[inline(always)]
    pub fn own_mut(&mut self) -> &mut [T] {
        &mut self.own
    }

    /// Every value that a row may have: the shared one, and each row's own.
    #[inline]
    pub fn stored(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.shared).chain(&self.own)
    }

    /// As [`Self::get`], for a value that is too large to copy.
    #[inline(always)]
    pub fn get_ref(&self, row: usize) -> &T {
        self.own.get(row).unwrap_or(&self.shared)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        *self.own.get(row).unwrap_or(&self.shared)
    }

    #[inline]
    pub fn set(&mut self, row: usize, value: T) {
        if let Some(own) = self.own.get_mut(row) {
            *own = value;
        } else if value != self.shared {
            self.dense(row + 1)[row] = value;
        }
    }

    /// Whether a row's value is not the shared one.
    #[inline(always)]
    pub fn differs(&self, row: usize) -> bool {
        self.own.get(row).is_some_and(|own| *own != self.shared)
    }

    /// Gives every row one value, and keeps the memory.
    pub fn reset(&mut self, value: T) {
        self.shared = value;
        self.own.clear();
    }

    /// If all the `rows` rows have come to hold one value, makes that the shared one, which is quicker to read.
    #[inline]
    pub fn share_if_equal(&mut self, rows: usize) {
        if let [first, .., last] = self.own[..]
            && self.own.len() >= rows
            && first == last
            && self.own.iter().all(|&own| own == first)
        {
            self.reset(first);
        }
    }

    /// Changes the shared value, and leaves the first `rows` rows as they are.
    pub fn set_shared(&mut self, value: T, rows: usize) {
        if value != self.shared {
            self.dense(rows);
            self.shared = value;
        }
    }

    /// Replaces every row's value with what `update` makes of it.
    pub fn update_all(&mut self, update: impl Fn(T) -> T) {
        for value in self.own.iter_mut().chain([&mut self.shared]) {
            *value = update(*value);
        }
    }

    /// The value of every row, if it is known to be one.
    #[inline]
    pub fn uniform(&self) -> Option<T> {
        self.own.is_empty().then_some(self.shared)
    }

    /// The values of the [`BLOCK`] rows from `first` on, whether or not there are that many rows.
    #[inline(always)]
    pub fn block<'a>(&'a self, first: usize, spare: &'a mut [T; BLOCK]) -> &'a [T; BLOCK] {
        let own = self.own.get(first..).unwrap_or_default();
        if let Some(block) = own.first_chunk() {
            return block;
        }
        *spare = [self.shared; BLOCK];
        if !own.is_empty() {
            spare[..own.len()].copy_from_slice(own);
        }
        spare
    }

    /// A bit for each of the [`BLOCK`] rows from `first` on that holds `value`.
    #[inline(always)]
    pub fn holding(&self, first: usize, value: T) -> u64 {
        let own = self.own.get(first..).unwrap_or_default();
        let own = &own[..own.len().min(BLOCK)];
        let rest = !bits_below(own.len());
        let owners = if own.iter().all(|&own| own == value) { !rest } else { passing(own, |own| own == value) };
        owners | if self.shared == value { rest } else { 0 }
    }

    /// The first `rows` values, as a slice that can be written.
    pub fn dense(&mut self, rows: usize) -> &mut [T] {
        if self.own.len() < rows {
            self.own.resize(rows, self.shared);
        }
        &mut self.own[..rows]
    }

    /// Sets the rows from `first` on, which are new, to one value.
    pub fn fill(&mut self, first: usize, count: usize, value: T) {
        if value != self.shared {
            self.dense(first + count)[first..].fill(value);
        }
    }

    /// Keeps the listed rows, which ascend.
    pub fn keep(&mut self, rows: &[u16]) {
        let owned = rows.partition_point(|&row| usize::from(row) < self.own.len());
        keep(&mut self.own, &rows[..owned]);
    }

    /// Adds `other`'s `count` rows after this one's `first`.
    pub fn append(&mut self, first: usize, other: &Self, count: usize) {
        let differing = if other.shared == self.shared { other.own.len() } else { count };
        (0..differing).for_each(|row| self.set(first + row, other.get(row)));
    }
}

/// Keeps the listed rows of a dense column. They ascend.
pub(crate) fn keep<T: Copy>(column: &mut Vec<T>, rows: &[u16]) {
    for (to, &from) in rows.iter().enumerate() {
        column[to] = column[usize::from(from)];
    }
    column.truncate(rows.len());
}
