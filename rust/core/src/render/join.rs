//! Joins the draw lists of several y-sorted throngs into one, so that their units share batches.

use glam::{Vec2, Vec4};

use super::bins::ZLevel;
use super::sort_item::SortItem;
use super::template::{NUMBERS_PER_BLOCK, SpriteCode, Template, srgb_to_linear};
use super::{BatchKey, DrawList, MAX_SPRITES, Rect};

/// How many of the latest shared layers are searched for an equal one.
const RECENT_LAYERS: usize = 32;

/// One throng's list. All the parts of a join have the same axes and the same settings, but for z and views.
pub struct JoinPart<'a> {
    pub list: &'a DrawList,
    /// Its origin in the joined list's space.
    pub offset: Vec2,
    /// What the engine would multiply its colors by.
    pub modulate: Vec4,
    /// The joined list's key for each of its material keys.
    pub materials: &'a [u32],
}

impl DrawList {
    /// Makes this the list of all the parts' sprites. Of two at one depth, that of the later part is in front.
    /// `modulate` is what the engine multiplies this list's colors by: where a channel of it is 0, so is every part's.
    ///
    /// Returns false if the sprites are too many for one list.
    pub fn join(&mut self, parts: &[JoinPart], modulate: Vec4) -> bool {
        let Some(first) = parts.first() else { return false };
        if parts.iter().map(|part| part.list.len()).sum::<usize>() > MAX_SPRITES {
            return false;
        }
        self.settings.copy_from(&first.list.settings);
        self.in_spans = false;
        self.shared.clear();
        self.sorted.own_templates.clear();
        self.position_bounds = Rect::EMPTY;
        self.sprite_bounds = Rect::EMPTY;
        let Some(codes) = parts.iter().map(|part| self.add_templates(part, modulate)).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        self.own_count = self.sorted.own_templates.len();
        self.own_tinted = self.sorted.own_templates.iter().any(|template| template.color != Vec4::ONE);
        let mut keys = parts.iter().map(|part| part.list.sole_key.map(|key| joined_key(key, part)));
        self.sole_key = keys.next().filter(|&first| keys.all(|other| other == first)).flatten();
        self.add_items(parts, &codes);
        true
    }

    fn add_templates(&mut self, part: &JoinPart, modulate: Vec4) -> Option<CodeMap> {
        let JoinPart { list, offset, .. } = *part;
        self.position_bounds = self.position_bounds.union(list.position_bounds.swept(Rect::at(offset, Vec2::ZERO)));
        self.sprite_bounds = self.sprite_bounds.union(list.sprite_bounds);

        let blended = |color: Vec4| if list.settings.linear { srgb_to_linear(color) } else { color };
        let factor = Vec4::select(modulate.cmpeq(part.modulate), Vec4::ONE, blended(part.modulate) / blended(modulate));
        let joined = |template: &Template| Template {
            color: template.color * factor,
            key: joined_key(template.key, part),
            ..*template
        };
        let first_own = self.sorted.own_templates.len();
        self.sorted.own_templates.extend(list.sorted.own_templates.iter().map(joined));

        let layers = &list.shared.layers;
        let numbers = list.shared.blocks.len() as u32 * NUMBERS_PER_BLOCK;
        let mut shifts = Vec::with_capacity(layers.len());
        for (index, layer) in layers.iter().enumerate() {
            let frames = layers.get(index + 1).map_or(numbers, |next| next.first_number) - layer.first_number;
            let variants = layer.variants.each_ref().map(joined);
            let first_number = self.shared.add(variants, &layer.pages, frames as usize, RECENT_LAYERS)?;
            shifts.push(first_number.wrapping_sub(layer.first_number));
        }
        Some(CodeMap { first_own, shifts })
    }

    fn add_items(&mut self, parts: &[JoinPart], codes: &[CodeMap]) {
        let mut z_indices: Vec<i32> = parts.iter().flat_map(|part| &part.list.levels).map(|level| level.z).collect();
        z_indices.sort_unstable();
        z_indices.dedup();
        let axis = self.settings.sort_axis.unwrap_or_default();
        let items = &mut self.sorted.items;
        items.clear();
        self.levels.clear();
        for z in z_indices {
            let start = items.len();
            for (&JoinPart { list, offset, .. }, codes) in parts.iter().zip(codes) {
                let Ok(level) = list.levels.binary_search_by_key(&z, |level| level.z) else { continue };
                items.extend(list.sorted.items[list.levels[level].sprites.clone()].iter().map(|item| SortItem {
                    position: item.position + offset,
                    code: codes.joined(list, item.code),
                    // It is sorted by this, once, so that no comparison needs a dot product.
                    rank: ordered_bits(axis.dot(item.position + offset)),
                }));
            }
            // This sort is stable, and only has to merge the parts, each of which is in order.
            items[start..].sort_by_key(|item| item.rank);
            let mut level = ZLevel::default();
            level.z = z;
            level.sprites = start..items.len();
            self.levels.push(level);
        }
        items.shrink_to(2 * items.len());
    }
}

fn joined_key(key: BatchKey, part: &JoinPart) -> BatchKey {
    BatchKey { material: part.materials[key.material as usize], ..key }
}

/// A whole number that orders as the float does.
fn ordered_bits(key: f32) -> u32 {
    // Adding 0.0 turns -0.0 into 0.0.
    let bits = (key + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

/// From one part's sprite codes to the joined list's.
struct CodeMap {
    first_own: usize,
    /// For each of the part's shared layers, what is added to its sprite numbers.
    shifts: Vec<u32>,
}

impl CodeMap {
    #[inline]
    fn joined(&self, part: &DrawList, code: SpriteCode) -> SpriteCode {
        match code.own_index() {
            Some(index) => SpriteCode::own(0, self.first_own + index),
            None => SpriteCode::shared(
                0,
                code.number().wrapping_add(self.shifts[part.shared.layer_of(code)]),
                code.variant(),
            ),
        }
    }
}
