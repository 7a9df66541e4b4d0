//! The quick way to order an unsorted throng. Each chunk is in spawn order already, so the drawing order is a short
//! list of spans of rows, and sprites are read straight from the tables.

use std::ops::Range;

use glam::Vec2;

use super::BatchKey;
use super::cull::{Block, CulledChunk, CulledLayer};
use super::draw_list::Culled;
use super::sink::{SpriteSink, Stretch, stretches};
use super::template::{SpriteCode, TemplateBuilder, variant};
use crate::base::simd::{BLOCK, vectorised};
use crate::storage::Chunk;

/// If spans would be shorter than this on average, sorting is quicker.
const MIN_AVERAGE_SPAN: usize = 32;

/// A block with more gaps than this between its drawn rows is read row by row.
const MAX_GAPS: u32 = 8;

/// How many chunks keep their [`TemplateBuilder`] from one span to the next.
const KEPT_BUILDERS: usize = 8;

/// Rows of one chunk that are drawn one after another.
#[derive(Debug, Clone)]
struct Span {
    /// An index in the culled chunks.
    culled: usize,
    rows: Range<usize>,
    /// The rank of its first row.
    rank: u32,
    /// The places of its drawn rows in the drawing order.
    sprites: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Spans {
    spans: Vec<Span>,
    /// While merging, the rows of each chunk that are not yet in a span. The lowest rank is last.
    pending: Vec<Span>,
}

impl Spans {
    /// Merges the chunks by rank. Gives `false` if the sprites have to be sorted instead: for kinds with several
    /// layers or pages, and kinds that were spawned in close alternation.
    pub fn merge(&mut self, culled: Culled) -> bool {
        self.spans.clear();
        self.pending.clear();
        let mut max_spans = 0;
        for (index, drawn) in culled.chunks.iter().enumerate().filter(|(_, drawn)| drawn.count > 0) {
            let chunk = culled.chunk(drawn);
            let ranks = drawn.ranks(chunk);
            let is_simple = matches!(&drawn.layers[..], [layer] if layer.style.sole_key().is_some());
            if !is_simple || chunk.is_nodes() && !ranks.is_sorted() {
                return false;
            }
            let rows = 0..chunk.rows.len();
            self.pending.push(Span { culled: index, rows, rank: ranks[0], sprites: 0..0 });
            max_spans += 4 + drawn.count / MIN_AVERAGE_SPAN;
        }
        self.pending.sort_unstable_by_key(|span| std::cmp::Reverse(span.rank));
        let mut start = 0;
        while let Some(mut span) = self.pending.pop() {
            let drawn = &culled.chunks[span.culled];
            let ranks = drawn.ranks(culled.chunk(drawn));
            let next = self.pending.last().map_or(u32::MAX, |next| next.rank);
            if ranks[span.rows.end - 1] > next {
                let stop = span.rows.start + ranks[span.rows.clone()].partition_point(|&rank| rank <= next);
                let rest = Span { rows: stop..span.rows.end, rank: ranks[stop], ..span.clone() };
                self.pending.insert(self.pending.partition_point(|other| other.rank > rest.rank), rest);
                span.rows.end = stop;
            }
            let count = if span.rows.len() == ranks.len() {
                drawn.count
            } else {
                drawn.layers[0].blocks(span.rows.clone()).map(|block| block.drawn.count_ones() as usize).sum()
            };
            if count > 0 {
                self.spans.push(Span { sprites: start..start + count, ..span });
                start += count;
            }
            max_spans -= 1;
            if max_spans == 0 {
                return false;
            }
        }
        true
    }

    /// The spans that overlap these places of the drawing order.
    fn overlapping(&self, sprites: Range<usize>) -> impl Iterator<Item = &Span> {
        let first = self.spans.partition_point(|span| span.sprites.end <= sprites.start);
        self.spans[first..].iter().take_while(move |span| span.sprites.start < sprites.end)
    }

    /// The batch key at the start of `sprites`, whether that is a node's, and the place where either changes.
    pub fn first_key(&self, chunks: &[CulledChunk], sprites: Range<usize>) -> (BatchKey, bool, usize) {
        let key = |span: &Span| {
            let drawn = &chunks[span.culled];
            (drawn.layers[0].style.sole_key().unwrap_or_default(), !drawn.node_order.ranks.is_empty())
        };
        let mut spans = self.overlapping(sprites.clone());
        let first = spans.next().map(key).unwrap_or_default();
        (first.0, first.1, spans.find(|span| key(span) != first).map_or(sprites.end, |span| span.sprites.start))
    }

    /// How many of the sprites at these places of the drawing order have their own template.
    pub fn count_own(&self, chunks: &[CulledChunk], sprites: Range<usize>) -> usize {
        let blocks = self.rows(chunks, sprites).flat_map(|(drawn, rows)| drawn.layers[0].blocks(rows));
        blocks.map(|block| block.own.count_ones() as usize).sum()
    }

    /// The chunks and rows that hold these places of the drawing order.
    #[inline(always)]
    fn rows<'a>(
        &self,
        chunks: &'a [CulledChunk],
        sprites: Range<usize>,
    ) -> impl Iterator<Item = (&'a CulledChunk, Range<usize>)> {
        self.overlapping(sprites.clone()).map(move |span| {
            let drawn = &chunks[span.culled];
            let row_of = |place: usize| nth_drawn_row(&drawn.layers[0], span.rows.clone(), place - span.sprites.start);
            let start = if sprites.start > span.sprites.start { row_of(sprites.start) } else { span.rows.start };
            let end = if sprites.end < span.sprites.end { row_of(sprites.end) } else { span.rows.end };
            (drawn, start..end)
        })
    }

    /// Hands the sprites at these places of the drawing order to `sink`.
    #[inline(always)]
    pub fn visit(&self, culled: Culled, sprites: Range<usize>, sink: &mut impl SpriteSink) {
        let mut scratch = Scratch {
            positions: [Vec2::ZERO; _],
            codes: [SpriteCode::default(); _],
            block_codes: [SpriteCode::default(); _],
        };
        // Kinds that are spawned in turns make many short spans of the same few chunks.
        let mut builders: [Option<(usize, TemplateBuilder)>; KEPT_BUILDERS] = Default::default();
        for (drawn, rows) in self.rows(culled.chunks, sprites) {
            let chunk = culled.chunk(drawn);
            let kept = &mut builders[drawn.chunk % KEPT_BUILDERS];
            if drawn.layers[0].own_count > 0 && kept.as_ref().is_none_or(|(of, _)| *of != drawn.chunk) {
                *kept = Some((drawn.chunk, TemplateBuilder::new(chunk, 0, &drawn.layers[0].style, culled.settings)));
            }
            visit_rows(chunk, drawn, rows, kept.as_ref().map(|(_, builder)| builder), &mut scratch, sink);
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

struct Scratch {
    positions: [Vec2; 2 * BLOCK],
    codes: [SpriteCode; 2 * BLOCK],
    block_codes: [SpriteCode; BLOCK],
}

#[inline(always)]
fn visit_rows(
    chunk: &Chunk,
    drawn: &CulledChunk,
    rows: Range<usize>,
    builder: Option<&TemplateBuilder>,
    scratch: &mut Scratch,
    sink: &mut impl SpriteSink,
) {
    let layer = &drawn.layers[0];
    let positions = drawn.positions(chunk);
    let unit_flags = &chunk.rows.flags;
    let track = &chunk.rows.tracks[0];
    let frames = layer.frames(track);
    let code_of = |row: usize| {
        SpriteCode::shared(0, layer.first_number + frames[row], variant(unit_flags[row], track.flags[row]))
    };
    let builder = || builder.expect("a layer with own templates has a builder");
    // Scattered rows are collected over several blocks, since each slice costs the sink as much as many sprites do.
    let Scratch { positions: gathered, codes: gathered_codes, block_codes: codes } = scratch;
    let mut count = 0;
    for block in layer.blocks(rows).filter(|block| block.drawn != 0) {
        let first = block.first_row;
        let shared = block.drawn & !block.own;
        let gaps = (block.drawn & !(block.drawn >> 1)).count_ones();
        if gaps <= MAX_GAPS && Block::is_dense(shared) {
            hand_over(sink, gathered, gathered_codes, &mut count);
            block_codes(&unit_flags[first..], &track.flags[first..], &frames[first..], layer.first_number, codes);
            for stretch in stretches(block.drawn, block.own) {
                match stretch {
                    Stretch::Shared(shared) => sink.shared(&positions[first..][shared.clone()], &codes[shared]),
                    Stretch::Own(at) => sink.own(positions[first + at], &builder().own(first + at, frames[first + at])),
                }
            }
            continue;
        }
        if shared == 0 {
            hand_over(sink, gathered, gathered_codes, &mut count);
            for row in block.rows(block.drawn) {
                sink.own(positions[row], &builder().own(row, frames[row]));
            }
            continue;
        }
        let mut left = block.drawn;
        while left != 0 {
            // The shared rows up to the next one with its own template.
            let next_own = left & block.own & (left & block.own).wrapping_neg();
            for row in block.rows(left & next_own.wrapping_sub(1)) {
                gathered[count % gathered.len()] = positions[row];
                gathered_codes[count % gathered.len()] = code_of(row);
                count += 1;
            }
            left &= (next_own << 1).wrapping_neg();
            if next_own != 0 || count >= BLOCK {
                hand_over(sink, gathered, gathered_codes, &mut count);
            }
            for row in block.rows(next_own) {
                sink.own(positions[row], &builder().own(row, frames[row]));
            }
        }
    }
    hand_over(sink, gathered, gathered_codes, &mut count);
}

/// Gives the sink the first `count` sprites, if there are any, and leaves none.
#[inline(always)]
fn hand_over(sink: &mut impl SpriteSink, positions: &[Vec2], codes: &[SpriteCode], count: &mut usize) {
    if *count > 0 {
        sink.shared(&positions[..*count], &codes[..*count]);
        *count = 0;
    }
}

vectorised! {
    /// The shared codes of the first [`BLOCK`] rows of a one-layer kind.
    fn block_codes(
        unit_flags: &[u16],
        track_flags: &[u16],
        frames: &[u32],
        first_number: u32,
        codes: &mut [SpriteCode; BLOCK],
    ) {
        let mut write = |count: usize| {
            let (unit_flags, track_flags, frames) = (&unit_flags[..count], &track_flags[..count], &frames[..count]);
            for at in 0..count {
                codes[at] = SpriteCode::shared(0, first_number + frames[at], variant(unit_flags[at], track_flags[at]));
            }
        };
        // The loop is unrolled for a full block.
        if frames.len() >= BLOCK { write(BLOCK) } else { write(frames.len()) }
    }
}
