//! What each frame draws, in which order, and whether that is within the limits.

use std::collections::HashSet;

use super::document::{Cel, Document};
use super::in_frame;
use crate::limits::{self, Budget};
use crate::sheet::area;
use crate::{Error, Rect, Result};

/// A frame, or a group in one.
pub struct Plan<'d> {
    /// The part of the canvas that it can touch.
    pub bounds: Rect,
    /// Bottom first.
    pub items: Vec<Item<'d>>,
}

pub enum Item<'d> {
    /// A cel, and the part of the canvas that it covers.
    Cel(&'d Cel<'d>, Rect),
    Group(usize, Plan<'d>),
}

struct Planner<'d> {
    document: &'d Document<'d>,
    decoded: Budget,
    blended: Budget,
    tilesets: HashSet<u32>,
}

pub fn all_frames<'d>(document: &'d Document, skipped: &[bool]) -> Result<Vec<Plan<'d>>> {
    let blended = Budget::new(limits::BLENDED_PIXELS, "pixels to blend");
    let mut planner = Planner { document, decoded: Budget::pixels(), blended, tilesets: HashSet::new() };
    let mut flattened = Budget::pixels();
    let mut plans = Vec::with_capacity(document.frames.len());
    for (index, frame) in document.frames.iter().enumerate() {
        let drawn = |cel: &&Cel| document.layers[cel.layer].shown && !skipped[cel.layer];
        let cels: Vec<&Cel> = frame.cels.iter().filter(drawn).collect();
        let plan = planner.plan(&cels, 0).map_err(|error| in_frame(error, index))?;
        flattened.spend(area(plan.bounds.size)).map_err(|error| in_frame(error, index))?;
        plans.push(plan);
    }
    Ok(plans)
}

impl<'d> Planner<'d> {
    /// `cels` are in the order of their layers, and all in one group at `depth`.
    fn plan(&mut self, cels: &[&'d Cel<'d>], depth: usize) -> Result<Plan<'d>> {
        let document = self.document;
        let group_of = |cel: &Cel| {
            let layer = &document.layers[cel.layer];
            let nested = document.composes_groups && layer.depth > depth;
            nested.then(|| document.ancestors(cel.layer).nth(layer.depth - depth)).flatten()
        };
        let mut items = Vec::new();
        for run in cels.chunk_by(|a, b| group_of(a).is_some() && group_of(a) == group_of(b)) {
            if let Some(group) = group_of(run[0]) {
                let plan = self.plan(run, depth + 1)?;
                // A group is flattened into pixels of its own, and those are blended again.
                self.blended.spend(2 * area(plan.bounds.size))?;
                items.push(Item::Group(group, plan));
            } else {
                items.push(Item::Cel(run[0], self.cover(run[0])?));
            }
        }
        items.retain(|item| area(item.bounds().size) > 0);
        // A z-index moves a cel by that many layers, and wins a tie. Nothing goes under the background.
        items.sort_by_key(|item| {
            let (layer, z_index) = match item {
                Item::Cel(cel, _) => (cel.layer, cel.z_index),
                Item::Group(layer, _) => (*layer, 0),
            };
            let place = if document.composes_groups { document.layers[layer].rank } else { layer };
            (!document.layers[layer].is_background, place as i32 + z_index, z_index)
        });
        let bounds = items.iter().map(Item::bounds).reduce(union).map(|rect| grown(rect, document.size));
        Ok(Plan { bounds: bounds.unwrap_or_default(), items })
    }

    /// Counts a cel against the limits, and gives the part of the canvas that it covers.
    fn cover(&mut self, cel: &Cel) -> Result<Rect> {
        let scale = if cel.tiles.is_some() { self.tile_size(cel)? } else { [1, 1] };
        let edge = |axis: usize, steps: u32| {
            let pixel = i64::from(cel.at[axis]) + i64::from(steps) * i64::from(scale[axis]);
            pixel.clamp(0, self.document.size[axis].into()) as u32
        };
        let at = [0, 1].map(|axis| edge(axis, 0));
        let size = [0, 1].map(|axis| edge(axis, cel.size[axis]) - at[axis]);
        limits::check(area(cel.size), limits::PIXELS, "decoded pixels")?;
        self.decoded.spend(if cel.is_link { 0 } else { area(cel.size) })?;
        self.blended.spend(area(cel.size).max(area(size)).max(cel.data.len() as u64 / 4))?;
        Ok(Rect { at, size })
    }

    fn tile_size(&mut self, cel: &Cel) -> Result<[u32; 2]> {
        let layer = &self.document.layers[cel.layer];
        let found = layer.tileset.and_then(|id| self.document.tilesets.get_key_value(&id));
        let Some((&id, tileset)) = found.filter(|(_, tileset)| tileset.data.is_some()) else {
            let problem = format!("the tileset of layer \"{}\" is not in the file", layer.name);
            return Err(Error::new(problem, "Convert it to a plain layer, or leave it out in the import options"));
        };
        if self.tilesets.insert(id) {
            self.decoded.spend(area(tileset.tile_size).saturating_mul(tileset.count.into()))?;
        }
        Ok(tileset.tile_size)
    }
}

impl Item<'_> {
    fn bounds(&self) -> Rect {
        match self {
            Item::Cel(_, bounds) => *bounds,
            Item::Group(_, plan) => plan.bounds,
        }
    }
}

fn between(at: [u32; 2], end: impl Fn(usize) -> u32) -> Rect {
    Rect { at, size: [0, 1].map(|axis| end(axis) - at[axis]) }
}

fn union(a: Rect, b: Rect) -> Rect {
    let end = |axis: usize| (a.at[axis] + a.size[axis]).max(b.at[axis] + b.size[axis]);
    between([0, 1].map(|axis| a.at[axis].min(b.at[axis])), end)
}

/// Leaves room for the clear border that trimming keeps.
fn grown(rect: Rect, canvas: [u32; 2]) -> Rect {
    between(rect.at.map(|start| start.saturating_sub(1)), |axis| {
        (rect.at[axis] + rect.size[axis] + 1).min(canvas[axis])
    })
}
