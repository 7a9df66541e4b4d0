//! Sorts one strip of records while it is in cache: a counting sort into more buckets than records, then insertion.

use super::sort_item::{Key, SortItem};
use crate::base::simd::{add_up, prefetch, vectorised};

/// Insertion is quick enough for a bucket of this many.
const SMALL: usize = 24;
const MOST_BUCKETS: usize = 1 << 18;

/// Spreads keys evenly over bins, keeping their order. Keys outside the range go to the end bins.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scale {
    low: f32,
    per_key: f32,
    last: f32,
}

impl Scale {
    pub fn new(low: f32, high: f32, bins: usize) -> Self {
        let per_key = bins as f32 / (high - low);
        let per_key = if per_key.is_finite() && per_key > 0.0 { per_key } else { 0.0 };
        Self { low, per_key, last: (bins - 1) as f32 }
    }

    #[inline(always)]
    pub fn bin(self, key: f32) -> usize {
        /// Adding this leaves a small number, rounded, in the low bits, which is quicker than a saturating cast.
        const ROUND: f32 = (1 << 23) as f32;
        let bin = (key - self.low) * self.per_key - 0.5;
        let bin = if bin > 0.0 { bin } else { 0.0 };
        let bin = if bin < self.last { bin } else { self.last };
        ((bin + ROUND).to_bits() - ROUND.to_bits()) as usize
    }

    /// About which keys fall in a bin.
    pub fn keys_of(self, bin: usize) -> (f32, f32) {
        (self.low + bin as f32 / self.per_key, self.low + (bin + 1) as f32 / self.per_key)
    }
}

/// Memory that one thread sorts with.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    starts: Vec<u32>,
    bins: Vec<u32>,
}

vectorised! {
    /// Sorts the records of `parts` into `out`. `keys` is their likely range, or `None` to have it measured.
    pub(super) fn sort<'a, K: Key, P: Iterator<Item = &'a [SortItem]> + Clone>(
        parts: P,
        key: K,
        keys: Option<(f32, f32)>,
        scratch: &mut Scratch,
        out: &mut [SortItem],
    ) {
        let (low, high) = keys.unwrap_or_else(|| {
            let keys = parts.clone().flatten().map(|record| key.of(record));
            keys.fold((f32::MAX, f32::MIN), |(low, high), key| (low.min(key), high.max(key)))
        });
        let buckets = (2 * out.len()).clamp(1, MOST_BUCKETS).next_multiple_of(4);
        let scale = Scale::new(low, high, buckets);
        let Scratch { starts, bins } = scratch;
        bins.clear();
        for part in parts.clone() {
            bins.extend(part.iter().map(|record| scale.bin(key.of(record)) as u32));
        }
        starts.clear();
        starts.resize(buckets, 0);
        let starts = &mut starts[..];
        // In fours, so that no read waits to learn where a write goes.
        let (fours, rest) = bins.as_chunks::<4>();
        for (&four, out) in fours.iter().zip(out.chunks(4)) {
            prefetch(out.as_ptr());
            four.into_iter().for_each(|bin| starts[bin as usize] += 1);
        }
        rest.iter().for_each(|&bin| starts[bin as usize] += 1);
        let largest = starts.iter().fold(0, |largest, &count| largest.max(count)) as usize;
        add_up(starts);
        let mut bins = &bins[..];
        for part in parts {
            let mut place = |bin: u32| {
                starts[bin as usize] += 1;
                starts[bin as usize] as usize - 1
            };
            let (fours, rest) = bins.split_off(..part.len()).unwrap_or_default().as_chunks::<4>();
            let (whole, last) = part.as_chunks::<4>();
            for (&records, &bins) in whole.iter().zip(fours) {
                bins.map(&mut place).into_iter().zip(records).for_each(|(to, record)| out[to] = record);
            }
            last.iter().zip(rest).for_each(|(&record, &bin)| out[place(bin)] = record);
        }
        if largest > SMALL {
            sort_large_buckets(starts, key, out);
        }
        insert(key, out);
    }
}

fn sort_large_buckets(ends: &[u32], key: impl Key, records: &mut [SortItem]) {
    let mut start = 0;
    for &end in ends {
        let bucket = &mut records[std::mem::replace(&mut start, end) as usize..end as usize];
        if bucket.len() > SMALL {
            bucket.sort_unstable_by(|a, b| key.compare(a, b));
        }
    }
}

/// Finishes a sort that has left few records out of place. Finding them first spares a wrong guess at each.
#[inline(always)]
fn insert(key: impl Key, records: &mut [SortItem]) {
    let precedes = |a: &SortItem, b: &SortItem| {
        key.of(a) < key.of(b) || key.of(a) == key.of(b) && (a.order, a.code) < (b.order, b.code)
    };
    let mut highest = f32::NEG_INFINITY;
    let mut suspects = [0u8; 256];
    for first in (0..records.len()).step_by(255) {
        let mut count = 0u8;
        for (at, record) in (0..255).zip(&records[first..]) {
            suspects[usize::from(count)] = at;
            count += u8::from(key.of(record) <= highest);
            highest = if key.of(record) > highest { key.of(record) } else { highest };
        }
        for &at in &suspects[..usize::from(count)] {
            let mut at = first + usize::from(at);
            let record = records[at];
            while at > 0 && precedes(&record, &records[at - 1]) {
                records[at] = records[at - 1];
                at -= 1;
            }
            records[at] = record;
        }
    }
}
