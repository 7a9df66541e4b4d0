//! Sorts circles along a Hilbert curve, so that any run of them lies close together.

use glam::Vec2;

use super::Circle;
use crate::base::round::whole;
use crate::base::simd::vectorised;

/// One pass sorts into a square of at most this many bits a side.
const BITS: u32 = 8;

/// A cell that holds more is sorted again within its own bounds, so a far outlier costs one pass and no precision.
const MAX_PER_CELL: usize = 24;

/// Memory that sorting reuses.
#[derive(Debug, Default)]
pub(crate) struct Sorter {
    spare: Vec<Circle>,
    keys: Vec<u32>,
    ends: Vec<u32>,
    /// Runs that have yet to be sorted.
    runs: Vec<(usize, usize)>,
}

impl Sorter {
    /// Sorts by team, and within a team along the curve.
    pub fn sort(&mut self, circles: &mut [Circle]) {
        self.keys.clear();
        self.keys.extend(circles.iter().map(|circle| u32::from(circle.team)));
        if self.keys.is_sorted() {
            self.count(1 << u8::BITS, 0);
        } else {
            self.distribute(circles, 1 << u8::BITS, 0);
        }
        while let Some((first, end)) = self.runs.pop() {
            let run = &mut circles[first..end];
            let bits = (run.len().ilog2() / 2).min(BITS);
            if place_on_curve(run, bits, &mut self.keys) {
                self.distribute(run, 1 << (2 * bits), first);
            }
        }
    }

    /// Finds where each key's circles will end, and queues each cell that holds too many to be sorted again.
    fn count(&mut self, cells: usize, offset: usize) {
        self.ends.clear();
        self.ends.resize(cells, 0);
        self.keys.iter().for_each(|&key| self.ends[key as usize] += 1);
        let mut total = 0;
        for end in &mut self.ends {
            if *end as usize > MAX_PER_CELL {
                self.runs.push((offset + total as usize, offset + (total + *end) as usize));
            }
            total += *end;
            *end = total;
        }
    }

    /// A counting sort by `keys`. `offset` is where `circles` starts in the whole list.
    fn distribute(&mut self, circles: &mut [Circle], cells: usize, offset: usize) {
        self.count(cells, offset);
        self.spare.clear();
        self.spare.extend_from_slice(circles);
        for (circle, &key) in self.spare.iter().zip(&self.keys).rev() {
            self.ends[key as usize] -= 1;
            circles[self.ends[key as usize] as usize] = *circle;
        }
    }
}

vectorised! {
    /// Gives each circle its cell's place on a curve through their bounds. False if they all lie on one spot.
    fn place_on_curve(circles: &[Circle], bits: u32, keys: &mut Vec<u32>) -> bool {
        let mut min = Vec2::MAX;
        let mut max = Vec2::MIN;
        for circle in circles {
            min = min.min(circle.centre);
            max = max.max(circle.centre);
        }
        let scale = ((1 << BITS) - 1) as f32 / (max - min).max_element();
        if !scale.is_normal() {
            return false;
        }
        keys.resize(circles.len(), 0);
        for (key, circle) in keys.iter_mut().zip(circles) {
            let cell = (circle.centre - min) * scale;
            *key = (whole(cell.x) % (1 << BITS)) << 16 | (whole(cell.y) % (1 << BITS));
        }
        for key in keys {
            *key = hilbert(*key >> 16, *key) >> (2 * (BITS - bits));
        }
        true
    }
}

/// Reads the low [`BITS`] of each coordinate, highest first, turning the square for each quarter that it enters.
#[inline(always)]
fn hilbert(mut x: u32, mut y: u32) -> u32 {
    let mut place = 0;
    for bit in (0..BITS).rev() {
        let (right, upper) = ((x >> bit & 1).wrapping_neg(), (y >> bit & 1).wrapping_neg());
        place = place << 2 | (right & 3) ^ (upper & 1);
        let turn = (x ^ y ^ right) & !upper;
        (x, y) = (x ^ turn, y ^ turn);
    }
    place
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_moves_one_cell_at_a_time() {
        let mut cells: Vec<(u32, u32)> = (0..1 << (2 * BITS)).map(|cell| (cell >> BITS, cell % (1 << BITS))).collect();
        cells.sort_by_key(|&(x, y)| hilbert(x, y));
        assert!(cells.windows(2).all(|pair| pair[0].0.abs_diff(pair[1].0) + pair[0].1.abs_diff(pair[1].1) == 1));
    }
}
