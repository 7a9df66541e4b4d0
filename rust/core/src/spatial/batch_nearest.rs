//! Finds the nearest circle for many points at once, when all the circles are far from them.
//!
//! From afar, many circles are almost equally near, and a BVH must open most of its leaves for each point. Here the
//! points are split in halves again and again, and each half drops the circles that another beats everywhere in its
//! box. Neighboring points so share the work, and the results are exactly those of the BVH.

use glam::Vec2;

use super::Circle;
use crate::base::id::UnitId;
use crate::base::simd::{BLOCK, vectorised};

/// Each circle is compared with the nearest of a run of this many. They are in the BVH's order, so they lie together.
const RUN: usize = 16;

/// With no more candidates or points than this, every pair is tried.
const FEW: usize = 24;

/// Points that have more candidates than this each are left to the BVH, which is then quicker.
const MAX_CANDIDATES_PER_POINT: usize = 32;

/// How much nearer a circle must be to beat another, as a part of the squared distance. It is more than rounding adds.
const MARGIN: f32 = 1e-5;

/// A point, and the slot of the unit that it stands for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Seeker {
    pub point: Vec2,
    pub slot: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Candidate {
    centre: Vec2,
    /// Its place in [`BatchNearest::circles`].
    index: u32,
}

#[derive(Debug, Default)]
pub(super) struct BatchNearest {
    circles: Vec<Circle>,
    /// A stack of lists: each half's candidates follow its parent's.
    candidates: Vec<Candidate>,
    /// By slot: one more than the place of its nearest circle, or 0.
    nearest: Vec<u32>,
    /// The slots that have an answer.
    answered: Vec<u32>,
}

impl BatchNearest {
    pub fn clear(&mut self) {
        self.circles.clear();
        for slot in self.answered.drain(..) {
            self.nearest[slot as usize] = 0;
        }
    }

    /// The circle that is nearest to a baked unit, if that was worked out.
    #[inline]
    pub fn get(&self, id: UnitId) -> Option<Circle> {
        Some(self.circles[self.nearest.get(id.index())?.checked_sub(1)? as usize])
    }

    /// Answers as many of the seekers as is worth it.
    pub fn search(&mut self, seekers: &mut [Seeker], circles: impl Iterator<Item = Circle>) {
        let first = self.circles.len();
        self.circles.extend(circles);
        self.candidates.clear();
        let indexed = (first as u32..).zip(&self.circles[first..]);
        self.candidates.extend(indexed.map(|(index, circle)| Candidate { centre: circle.centre, index }));
        let slots = seekers.iter().map(|seeker| seeker.slot as usize + 1).max().unwrap_or(0);
        self.nearest.resize(self.nearest.len().max(slots), 0);
        self.split(seekers, 0);
    }

    /// The parent's candidates are those from `inherited` on.
    fn split(&mut self, seekers: &mut [Seeker], inherited: usize) {
        let first = self.candidates.len();
        if first == inherited || first - inherited > MAX_CANDIDATES_PER_POINT * seekers.len() {
            return;
        }
        let grow = |(min, max): (Vec2, Vec2), seeker: &Seeker| (min.min(seeker.point), max.max(seeker.point));
        let (min, max) = seekers.iter().fold((Vec2::MAX, Vec2::MIN), grow);
        let middle = min.midpoint(max);
        let half = (max - middle).max(middle - min);
        self.keep_unbeaten(inherited, middle, half);

        let axis = usize::from(half.y > half.x);
        let is_small = self.candidates.len() - first <= FEW || seekers.len() <= FEW;
        match if is_small { 0 } else { partition(seekers, axis, middle[axis]) } {
            0 => self.try_every_pair(seekers, first),
            count => {
                let (low, high) = seekers.split_at_mut(count);
                self.split(low, first);
                self.split(high, first);
            }
        }
        self.candidates.truncate(first);
    }

    /// Pushes those of the candidates from `inherited` on that may be nearest to some point of a box.
    fn keep_unbeaten(&mut self, inherited: usize, middle: Vec2, half: Vec2) {
        let end = self.candidates.len();
        self.candidates.resize(2 * end - inherited, Candidate::default());
        let (parents, kept) = self.candidates.split_at_mut(end);
        let mut count = 0;
        for run in parents[inherited..].chunks(RUN) {
            let best = nearest_offset(run, middle);
            for &candidate in run {
                kept[count] = candidate;
                count += usize::from(!beats(best, candidate.centre - middle, half));
            }
        }
        let best = nearest_offset(&kept[..count], middle);
        let mut unbeaten = 0;
        for at in 0..count {
            kept[unbeaten] = kept[at];
            unbeaten += usize::from(!beats(best, kept[at].centre - middle, half));
        }
        self.candidates.truncate(end + unbeaten);
    }

    fn try_every_pair(&mut self, seekers: &[Seeker], first: usize) {
        let candidates = &mut self.candidates[first..];
        if candidates.len() > MAX_CANDIDATES_PER_POINT * FEW {
            return;
        }
        // Of two as near, the first wins, and that must be the lower id.
        candidates.sort_unstable_by_key(|candidate| self.circles[candidate.index as usize].id);
        for seekers in seekers.chunks(BLOCK) {
            let mut found = [0; BLOCK];
            find_nearest(seekers, candidates, &mut found);
            for (seeker, index) in seekers.iter().zip(found) {
                self.nearest[seeker.slot as usize] = index + 1;
                self.answered.push(seeker.slot);
            }
        }
    }
}

/// The offset from a point to the nearest of some candidates.
#[inline(always)]
fn nearest_offset(candidates: &[Candidate], point: Vec2) -> Vec2 {
    // The bits of a squared distance sort as the distance does.
    let rank =
        |(at, candidate): (u64, &Candidate)| u64::from(point.distance_squared(candidate.centre).to_bits()) << 32 | at;
    (0..).zip(candidates).map(rank).min().map_or(Vec2::ZERO, |best| candidates[best as u32 as usize].centre - point)
}

/// Whether `winner` is nearer than `other` to every point within `half` of the origin, both ways.
#[inline(always)]
fn beats(winner: Vec2, other: Vec2, half: Vec2) -> bool {
    let least_lead = other.length_squared() - winner.length_squared() - 2.0 * (other - winner).abs().dot(half);
    least_lead > MARGIN * (other.length_squared() + half.length_squared())
}

/// Moves the seekers that lie below a line to the front, and gives how many they are.
fn partition(seekers: &mut [Seeker], axis: usize, line: f32) -> usize {
    let mut count = 0;
    for at in 0..seekers.len() {
        let is_below = seekers[at].point[axis] < line;
        seekers.swap(count, at);
        count += usize::from(is_below);
    }
    count
}

vectorised! {
    /// Finds the index of each seeker's nearest candidate. There are no more than [`BLOCK`] seekers.
    fn find_nearest(seekers: &[Seeker], candidates: &[Candidate], found: &mut [u32; BLOCK]) {
        const LANES: usize = 8;
        for (seekers, found) in seekers.chunks(LANES).zip(found.as_chunks_mut::<LANES>().0) {
            let point = |lane: usize| seekers.get(lane).map_or(Vec2::ZERO, |seeker| seeker.point);
            let xs: [f32; LANES] = std::array::from_fn(|lane| point(lane).x);
            let ys: [f32; LANES] = std::array::from_fn(|lane| point(lane).y);
            let mut best = [f32::INFINITY; LANES];
            for candidate in candidates {
                for lane in 0..LANES {
                    let distance = Vec2::new(xs[lane], ys[lane]).distance_squared(candidate.centre);
                    let is_nearer = distance < best[lane];
                    found[lane] = std::hint::select_unpredictable(is_nearer, candidate.index, found[lane]);
                    best[lane] = std::hint::select_unpredictable(is_nearer, distance, best[lane]);
                }
            }
        }
    }
}
