//! Orders a batched block and the unbatched items below the throng that have the same y.
//!
//! The engine breaks such a tie by tree order, and batches come before all of the throng's children. That is right for a
//! block that comes before all that it ties with. One that comes after them all is sorted a little lower instead.

use super::SceneHost;

/// The engine takes two y for equal if they differ by less than this share of them, or of 1.
const TOLERANCE: f32 = 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Tie {
    /// There is none, or the block comes first.
    None,
    /// By this much in the sort root.
    MoveDown(f32),
    /// No batch can stand in the block's turn.
    Unsettled,
}

fn tolerance(depth: f32) -> f32 {
    TOLERANCE * depth.abs().max(1.0)
}

#[derive(Default)]
pub(super) struct Ties {
    /// The y in the sort root, and the place in tree order, of what is not batched.
    others: Vec<(f32, u32)>,
    range: (f32, f32),
}

impl Ties {
    /// `range` holds the y of every batched block.
    pub fn clear(&mut self, (low, high): (f32, f32)) {
        self.others.clear();
        self.range = (low - tolerance(low), high + tolerance(high));
    }

    pub fn add(&mut self, depth: f32, order: u32) {
        if (self.range.0..=self.range.1).contains(&depth) {
            self.others.push((depth, order));
        }
    }

    pub fn sort(&mut self) {
        self.others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    pub fn settle(&self, depth: f32, order: u32, host: &SceneHost) -> Tie {
        if !depth.is_finite() {
            return Tie::None;
        }
        let tolerance = tolerance(depth);
        let from = &self.others[self.others.partition_point(|other| other.0 < depth - tolerance)..];
        if from.first().is_none_or(|other| other.0 > depth + tolerance) {
            return Tie::None;
        }
        let tied = &from[..from.partition_point(|other| other.0 <= depth + tolerance)];
        let ends = [tied[0], tied[tied.len() - 1]];
        // Those of exactly equal y are in tree order, so the two ends stand for them all.
        let tied = if ends[0].0 == ends[1].0 { &ends } else { tied };
        if tied.iter().all(|other| other.1 > order) {
            Tie::None
        } else if tied.iter().any(|other| other.1 > order) || host.snap || host.has_later_siblings {
            // Snapping would undo the move. And it would put the block after an item outside the throng at that y.
            Tie::Unsettled
        } else {
            Tie::MoveDown(4.0 * tolerance)
        }
    }
}
