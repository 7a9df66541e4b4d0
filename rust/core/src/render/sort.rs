//! Sorts one bin while it is in cache: a counting sort into more buckets than there are items, then an insertion sort.

use super::sort_item::{SortItem, SortKey};
use crate::base::round::whole;
use crate::base::simd::{add_up, prefetch, vectorised};

/// The most items in a bucket that is left to the insertion sort.
const SMALL_BUCKET: usize = 24;
const MAX_BUCKETS: usize = 1 << 18;

/// Divides a range of keys into equal parts. Keys outside the range fall in the first or last part.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct KeyScale {
    low: f32,
    parts_per_key: f32,
    last_part: f32,
}

impl KeyScale {
    pub fn new(low: f32, high: f32, parts: usize) -> Self {
        let parts_per_key = parts as f32 / (high - low);
        let parts_per_key = if parts_per_key.is_finite() && parts_per_key > 0.0 { parts_per_key } else { 0.0 };
        Self { low, parts_per_key, last_part: (parts - 1) as f32 }
    }

    /// The part that a key falls in. A greater key never gives a lesser part.
    #[inline(always)]
    pub fn part(self, key: f32) -> usize {
        let part = (key - self.low) * self.parts_per_key - 0.5;
        let part = if part > 0.0 { part } else { 0.0 };
        let part = if part < self.last_part { part } else { self.last_part };
        whole(part) as usize
    }

    /// Roughly the lowest and highest key of a part.
    pub fn keys_of(self, part: usize) -> (f32, f32) {
        (self.low + part as f32 / self.parts_per_key, self.low + (part + 1) as f32 / self.parts_per_key)
    }
}

/// The memory that one thread sorts with.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// For each bucket, first its size, then where it starts.
    offsets: Vec<u32>,
    /// For each item, its bucket.
    buckets: Vec<u32>,
    /// For each item, first its place within its bucket, then its place in the result.
    places: Vec<u32>,
}

vectorised! {
    /// Sorts the items of all `inputs` into `out`. `keys` is their likely range, or `None` to have it measured.
    pub(super) fn sort<'a, K: SortKey, I: Iterator<Item = &'a [SortItem]> + Clone>(
        inputs: I,
        key: K,
        keys: Option<(f32, f32)>,
        scratch: &mut Scratch,
        out: &mut [SortItem],
    ) {
        let (low, high) = keys.unwrap_or_else(|| {
            let keys = inputs.clone().flatten().map(|item| key.of(item));
            let widen = |(low, high): (f32, f32), key| (if key < low { key } else { low }, if key > high { key } else { high });
            keys.fold((f32::MAX, f32::MIN), widen)
        });
        let bucket_count = (2 * out.len()).clamp(1, MAX_BUCKETS).next_multiple_of(8);
        let scale = KeyScale::new(low, high, bucket_count);
        let Scratch { offsets, buckets, places } = scratch;
        buckets.clear();
        for input in inputs.clone() {
            buckets.extend(input.iter().map(|item| scale.part(key.of(item)) as u32));
        }
        offsets.clear();
        offsets.resize(bucket_count, 0);
        places.resize(buckets.len(), 0);
        count(buckets, offsets, places, out);
        let largest = offsets.iter().fold(0, |largest, &size| largest.max(size)) as usize;
        add_up(offsets);
        for (place, &bucket) in places.iter_mut().zip(&*buckets) {
            *place += offsets[bucket as usize];
        }

        let mut places = &places[..];
        for input in inputs {
            scatter(input, places.split_off(..input.len()).unwrap_or_default(), out);
        }
        if largest > SMALL_BUCKET {
            sort_large_buckets(offsets, key, out);
        }
        insertion_sort(key, out);
    }
}

/// Counts the items of each bucket and numbers them within it. Meanwhile it fetches `out` into the cache.
///
/// Here and in [`scatter`], several indices are loaded before anything is stored. On a processor that does not let a
/// load pass a store with an unknown address, each item would otherwise wait for the one before it.
#[inline(always)]
fn count(buckets: &[u32], sizes: &mut [u32], places: &mut [u32], out: &[SortItem]) {
    let mut next_place = |bucket: u32| {
        let size = &mut sizes[bucket as usize];
        *size += 1;
        *size - 1
    };
    let (fours, last_buckets) = buckets.as_chunks::<4>();
    let (place_fours, last_places) = places.as_chunks_mut::<4>();
    for (index, (&[a, b, c, d], places)) in fours.iter().zip(place_fours).enumerate() {
        prefetch(out.as_ptr().wrapping_add(4 * index));
        *places = [next_place(a), next_place(b), next_place(c), next_place(d)];
    }
    for (&bucket, place) in last_buckets.iter().zip(last_places) {
        *place = next_place(bucket);
    }
}

/// Copies each item to its place.
#[inline(always)]
fn scatter(items: &[SortItem], places: &[u32], out: &mut [SortItem]) {
    let (item_eights, last_items) = items.as_chunks::<8>();
    let (place_eights, last_places) = places.as_chunks::<8>();
    for (items, &places) in item_eights.iter().zip(place_eights) {
        for at in 0..8 {
            out[places[at] as usize] = items[at];
        }
    }
    for (&item, &place) in last_items.iter().zip(last_places) {
        out[place as usize] = item;
    }
}

fn sort_large_buckets(starts: &[u32], key: impl SortKey, items: &mut [SortItem]) {
    let mut end = items.len();
    for &start in starts.iter().rev() {
        let bucket = &mut items[start as usize..end];
        if bucket.len() > SMALL_BUCKET {
            bucket.sort_unstable_by(|a, b| key.compare(a, b));
        }
        end = start as usize;
    }
}

/// Sorts items of which few are out of place. Those are listed first, with no branches, since a branch on each item
/// would often be mispredicted.
#[inline(always)]
fn insertion_sort(key: impl SortKey, items: &mut [SortItem]) {
    let precedes =
        |a: &SortItem, b: &SortItem| key.of(a) < key.of(b) || key.of(a) == key.of(b) && a.tie_break() < b.tie_break();
    let mut highest = f32::NEG_INFINITY;
    let mut misplaced = [0u8; 256];
    for first in (0..items.len()).step_by(255) {
        let mut count = 0u8;
        for (at, item) in (0..255).zip(&items[first..]) {
            misplaced[usize::from(count)] = at;
            count += u8::from(key.of(item) <= highest);
            highest = if key.of(item) > highest { key.of(item) } else { highest };
        }
        for &at in &misplaced[..usize::from(count)] {
            let mut at = first + usize::from(at);
            let item = items[at];
            while at > 0 && precedes(&item, &items[at - 1]) {
                items[at] = items[at - 1];
                at -= 1;
            }
            items[at] = item;
        }
    }
}
