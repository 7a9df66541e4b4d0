//! The quick way to order an unsorted throng. Each chunk is in spawn order already, so the drawing order is a short
//! list of runs of rows, and sprites are read straight from the tables.

use std::ops::Range;

use super::DrawSettings;
use super::cull::{Block, CulledChunk, CulledLayer};
use super::draw_list::{Culled, SpriteSink};
use super::template::{SpriteCode, TemplateBuilder, variant};
use crate::base::simd::{BLOCK, ones};
use crate::storage::Chunk;

/// If runs would be shorter than this on average, sorting is quicker.
const MIN_AVERAGE_RUN: usize = 32;

/// Rows of one chunk that are drawn one after another.
#[derive(Debug, Clone)]
struct Run {
    /// An index in the culled chunks.
    culled: usize,
    rows: Range<usize>,
    /// The spawn index of its first row.
    spawn_index: u32,
    /// The places of its drawn rows in the drawing order.
    sprites: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    /// While merging, the rows of each chunk that are not yet in a run. The earliest spawned is last.
    pending: Vec<Run>,
}

impl Runs {
    /// Merges the chunks by spawn index. Gives `false` if the sprites have to be sorted instead: for kinds with several
    /// layers, and kinds that were spawned in close alternation.
    pub fn merge(&mut self, culled: Culled) -> bool {
        self.runs.clear();
        self.pending.clear();
        let mut max_runs = 0;
        for (index, drawn) in culled.chunks.iter().enumerate().filter(|(_, drawn)| drawn.count > 0) {
            let chunk = culled.chunk(drawn);
            if drawn.layers.len() > 1 || chunk.is_nodes() && !chunk.rows.spawn_index.is_sorted() {
                return false;
            }
            let rows = 0..chunk.rows.len();
            self.pending.push(Run { culled: index, rows, spawn_index: chunk.rows.spawn_index[0], sprites: 0..0 });
            max_runs += 4 + drawn.count / MIN_AVERAGE_RUN;
        }
        self.pending.sort_unstable_by_key(|run| std::cmp::Reverse(run.spawn_index));
        let mut start = 0;
        while let Some(mut run) = self.pending.pop() {
            let drawn = &culled.chunks[run.culled];
            let indices = &culled.chunk(drawn).rows.spawn_index;
            let next = self.pending.last().map_or(u32::MAX, |next| next.spawn_index);
            if indices[run.rows.end - 1] > next {
                let stop = run.rows.start + indices[run.rows.clone()].partition_point(|&index| index <= next);
                let rest = Run { rows: stop..run.rows.end, spawn_index: indices[stop], ..run.clone() };
                self.pending.insert(self.pending.partition_point(|other| other.spawn_index > rest.spawn_index), rest);
                run.rows.end = stop;
            }
            let count = if run.rows.len() == indices.len() {
                drawn.count
            } else {
                drawn.layers[0].blocks(run.rows.clone()).map(|block| block.drawn.count_ones() as usize).sum()
            };
            if count > 0 {
                self.runs.push(Run { sprites: start..start + count, ..run });
                start += count;
            }
            max_runs -= 1;
            if max_runs == 0 {
                return false;
            }
        }
        true
    }

    /// The runs that overlap these places of the drawing order.
    fn overlapping(&self, sprites: Range<usize>) -> impl Iterator<Item = &Run> {
        let first = self.runs.partition_point(|run| run.sprites.end <= sprites.start);
        self.runs[first..].iter().take_while(move |run| run.sprites.start < sprites.end)
    }

    /// The material at the start of `sprites`, and the place within them where it ends.
    pub fn first_material(&self, chunks: &[CulledChunk], sprites: Range<usize>) -> (u32, usize) {
        let material = |run: &Run| chunks[run.culled].layers[0].style.material;
        let mut runs = self.overlapping(sprites.clone());
        let first = runs.next().map_or(0, material);
        (first, runs.find(|run| material(run) != first).map_or(sprites.end, |run| run.sprites.start))
    }

    /// The chunks and rows that hold these places of the drawing order.
    #[inline(always)]
    fn rows<'a>(
        &self,
        chunks: &'a [CulledChunk],
        sprites: Range<usize>,
    ) -> impl Iterator<Item = (&'a CulledChunk, Range<usize>)> {
        self.overlapping(sprites.clone()).map(move |run| {
            let drawn = &chunks[run.culled];
            let row_of = |place: usize| nth_drawn_row(&drawn.layers[0], run.rows.clone(), place - run.sprites.start);
            let start = if sprites.start > run.sprites.start { row_of(sprites.start) } else { run.rows.start };
            let end = if sprites.end < run.sprites.end { row_of(sprites.end) } else { run.rows.end };
            (drawn, start..end)
        })
    }

    /// Hands the sprites at these places of the drawing order to `sink`.
    #[inline(always)]
    pub fn visit(&self, culled: Culled, sprites: Range<usize>, sink: &mut impl SpriteSink) {
        for (drawn, rows) in self.rows(culled.chunks, sprites) {
            visit_rows(culled.chunk(drawn), drawn, rows, culled.settings, sink);
        }
    }
}

/// The drawn row that has `skip` drawn rows before it within `rows`.
fn nth_drawn_row(layer: &CulledLayer, rows: Range<usize>, mut skip: usize) -> usize {
    for block in layer.blocks(rows.clone()) {
        match skip.checked_sub(block.drawn.count_ones() as usize) {
            Some(rest) => skip = rest,
            None => return block.rows(block.drawn).nth(skip).unwrap_or(rows.end),
        }
    }
    rows.end
}

#[inline(always)]
fn visit_rows(
    chunk: &Chunk,
    drawn: &CulledChunk,
    rows: Range<usize>,
    settings: &DrawSettings,
    sink: &mut impl SpriteSink,
) {
    let layer = &drawn.layers[0];
    let positions = drawn.positions(chunk);
    let unit_flags = &chunk.rows.flags;
    let track = &chunk.rows.tracks[0];
    let builder = (layer.own_count > 0).then(|| TemplateBuilder::new(chunk, 0, &layer.style, settings));
    let builder = builder.as_ref();
    let code = |unit_flags: u16, track_flags: u16, frame: u32| {
        SpriteCode::shared(0, layer.first_number + frame, variant(unit_flags, track_flags))
    };
    let mut codes = [SpriteCode::default(); BLOCK];
    for block in layer.blocks(rows).filter(|block| block.drawn != 0) {
        let Block { first_row, mut own, .. } = block;
        let mut shared = block.drawn & !own;
        if block.is_dense(shared, positions.len()) {
            let range = first_row..first_row + BLOCK;
            let unit_flags = &unit_flags[range.clone()];
            let track_flags = &track.flags[range.clone()];
            let frames = &track.frame_index[range];
            for at in 0..BLOCK {
                codes[at] = code(unit_flags[at], track_flags[at], frames[at]);
            }
        } else {
            for row in block.rows(shared) {
                codes[row % BLOCK] = code(unit_flags[row], track.flags[row], track.frame_index[row]);
            }
        }
        let positions = &positions[first_row..];
        if shared == u64::MAX {
            sink.shared(positions[..BLOCK].iter().copied().zip(codes.iter().copied()));
            continue;
        }
        // Alternates between the shared sprites before the next own one, and that one.
        loop {
            let before = shared & own.wrapping_sub(1) & !own;
            if before != 0 {
                sink.shared(ones(before).map(|at| (positions[at], codes[at % BLOCK])));
            }
            let Some(builder) = builder.filter(|_| own != 0) else { break };
            let at = own.trailing_zeros() as usize;
            sink.own(positions[at], &builder.own(first_row + at));
            shared &= !before;
            own &= own - 1;
        }
    }
}
