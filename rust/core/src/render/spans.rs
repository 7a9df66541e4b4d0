//! The order of an unsorted crowd whose rows can be written straight from the table, a run at a time.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use glam::Vec2;

use super::cull::Seen;
use super::instance::{InstanceTemplate, InstanceWriter, TemplateBuilder, VARIANTS, split, variant};
use super::{Setup, chunk_of};
use crate::base::simd::{BLOCK, ones};
use crate::sim::World;
use crate::storage::Chunk;

/// Runs shorter than this on average are quicker to sort.
const SHORTEST_RUN: usize = 32;

/// Rows of one chunk that are drawn one after another.
#[derive(Debug, Clone)]
struct Span {
    seen: usize,
    rows: Range<usize>,
    /// The order of spawning of its first row.
    order: u32,
    /// How many instances there are up to its end.
    end: usize,
}

#[derive(Debug, Default)]
pub(super) struct Spans {
    spans: Vec<Span>,
    /// The rest of each chunk that is not yet in a span, the earliest last.
    waiting: Vec<Span>,
}

impl Spans {
    /// Merges the chunks by order of spawning. Gives up, with `false`, on layers and on closely interleaved kinds.
    pub fn merge(&mut self, world: &World, seen: &[Seen]) -> bool {
        self.spans.clear();
        self.waiting.clear();
        let mut budget = 0;
        for (index, seen) in seen.iter().enumerate().filter(|(_, seen)| seen.count > 0) {
            let chunk = chunk_of(world, seen);
            if seen.layers.len() > 1 || chunk.is_nodes() && !chunk.rows.spawn_index.is_sorted() {
                return false;
            }
            self.waiting.push(Span {
                seen: index,
                rows: 0..chunk.rows.len(),
                order: chunk.rows.spawn_index[0],
                end: 0,
            });
            budget += 4 + seen.count / SHORTEST_RUN;
        }
        self.waiting.sort_unstable_by_key(|span| !span.order);
        let mut end = 0;
        while let Some(mut span) = self.waiting.pop() {
            let seen = &seen[span.seen];
            let orders = &chunk_of(world, seen).rows.spawn_index;
            let next = self.waiting.last().map_or(u32::MAX, |next| next.order);
            if orders[span.rows.end - 1] > next {
                let stop = span.rows.start + orders[span.rows.clone()].partition_point(|&order| order <= next);
                let rest = Span { rows: stop..span.rows.end, order: orders[stop], ..span };
                self.waiting.insert(self.waiting.partition_point(|other| other.order > rest.order), rest);
                span.rows.end = stop;
            }
            let count = |rows| seen.layers[0].blocks(rows).map(|(_, mask)| mask.count_ones() as usize).sum();
            end += if span.rows.len() == orders.len() { seen.count } else { count(span.rows.clone()) };
            self.spans.push(Span { end, ..span });
            if self.spans.len() > budget {
                return false;
            }
        }
        true
    }

    /// Fills `out` with the instances from `first` on.
    pub fn write<const N: usize>(&self, from: &Source, first: usize, mut out: &mut [[f32; N]]) {
        let start = self.spans.partition_point(|span| span.end <= first);
        let mut done = first;
        let mut skip = first - start.checked_sub(1).map_or(0, |before| self.spans[before].end);
        for span in &self.spans[start..] {
            let Some(part) = out.split_off_mut(..out.len().min(span.end - done)) else { break };
            let seen = &from.seen[span.seen];
            let rows = nth_row(seen, span.rows.clone(), std::mem::take(&mut skip))..span.rows.end;
            let chunk = chunk_of(from.world, seen);
            match seen.looks.and_then(|first| from.looks[first..].first_chunk()) {
                Some(looks) => dispatch!(Level::new(), simd => write_alike(simd, chunk, seen, rows, looks, part)),
                None => dispatch!(Level::new(), simd => write_varied(simd, chunk, seen, rows, from.setup, part)),
            }
            done = span.end;
            if out.is_empty() {
                break;
            }
        }
    }
}

/// What spans are written from.
pub(super) struct Source<'a> {
    pub world: &'a World,
    pub seen: &'a [Seen],
    pub looks: &'a [InstanceTemplate],
    pub setup: &'a Setup,
}

/// The drawn row that has `skip` drawn rows before it.
fn nth_row(seen: &Seen, rows: Range<usize>, mut skip: usize) -> usize {
    for (first, mask) in seen.layers[0].blocks(rows.clone()) {
        match skip.checked_sub(mask.count_ones() as usize) {
            Some(rest) => skip = rest,
            None => return first + ones(mask).nth(skip).unwrap_or(0),
        }
    }
    rows.end
}

#[inline(always)]
fn write_alike<S: Simd, const N: usize>(
    simd: S,
    chunk: &Chunk,
    seen: &Seen,
    rows: Range<usize>,
    looks: &[InstanceTemplate; VARIANTS],
    mut out: &mut [[f32; N]],
) {
    let (positions, flags, track) = (seen.positions(chunk), &chunk.rows.flags, &chunk.rows.tracks[0]);
    let (pen, mut variants, mut cels) = (InstanceWriter::new(simd, Vec2::ZERO), [0; BLOCK], [Vec2::ZERO; BLOCK]);
    for (first, mask) in seen.layers[0].blocks(rows) {
        let Some(part) = out.split_off_mut(..out.len().min(mask.count_ones() as usize)) else { break };
        // Most of a whole block is worth working out at once, and then needs no checks of bounds.
        if part.len() > BLOCK / 4 && first + BLOCK <= positions.len() {
            let block = first..first + BLOCK;
            let (positions, flags) = (&positions[block.clone()], &flags[block.clone()]);
            let (track_flags, shown) = (&track.flags[block.clone()], &track.frame_index[block]);
            for at in 0..BLOCK {
                variants[at] = variant(flags[at], track_flags[at]) as u8;
            }
            for at in 0..BLOCK {
                cels[at] = split(shown[at]);
            }
            let look = |at: usize| &looks[usize::from(variants[at]) % VARIANTS];
            if let Some(whole) = part.first_chunk_mut::<BLOCK>() {
                for at in 0..BLOCK {
                    pen.write_split(look(at), &positions[at], &cels[at], &mut whole[at]);
                }
            } else {
                for (out, at) in part.iter_mut().zip(ones(mask).map(|at| at % BLOCK)) {
                    pen.write_split(look(at), &positions[at], &cels[at], out);
                }
            }
        } else {
            for (out, row) in part.iter_mut().zip(ones(mask).map(|at| first + at)) {
                let look = &looks[variant(flags[row], track.flags[row]) as usize];
                pen.write_cel(look, &positions[row], track.frame_index[row], out);
            }
        }
        if out.is_empty() {
            break;
        }
    }
}

#[inline(always)]
fn write_varied<S: Simd, const N: usize>(
    simd: S,
    chunk: &Chunk,
    seen: &Seen,
    rows: Range<usize>,
    setup: &Setup,
    out: &mut [[f32; N]],
) {
    let (positions, dresser) = (seen.positions(chunk), TemplateBuilder::new(chunk, 0, &seen.layers[0].art, setup));
    let (pen, mut out) = (InstanceWriter::new(simd, Vec2::ZERO), out.iter_mut());
    for (first, mask) in seen.layers[0].blocks(rows) {
        for (at, out) in ones(mask).zip(&mut out) {
            pen.write(&dresser.look(first + at), &positions[first + at], out);
        }
    }
}
