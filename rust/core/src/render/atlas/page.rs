//! Packs crops on to one page of the atlas.

use std::cmp::Reverse;

use etagere::{AllocId, AtlasAllocator, size2};
use glam::{IVec2, UVec2};

use super::crop::{Crop, MIPMAP_STEP, Pixel};
use crate::base::rect::Rect;

/// The allocator numbers its slots and the gaps between them in 16 bits.
const MAX_SLOTS: usize = 30_000;
/// Up to this size, a page's sides are powers of two, so that a page that is being filled seldom has to grow.
const MAX_DOUBLED_SIDE: i32 = 2048;

/// A crop's place on a page.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    allocation: AllocId,
    /// Where the crop's corner is, inside its padding.
    corner: IVec2,
    pub crop: Crop,
}

impl Slot {
    /// The frame's exact region, in the page's pixels.
    pub fn region(&self) -> Rect {
        Rect::at(self.crop.region.min + (self.corner - self.crop.corner).as_vec2(), self.crop.region.size())
    }

    /// Fills the slot from the image that the crop was made for.
    pub fn copy(&self, source: &[Pixel], source_size: IVec2, page: &mut [Pixel], page_width: usize) {
        self.crop.copy(source, source_size, page, page_width, self.corner);
    }
}

/// A page that [`PageLayout::pack`] has filled.
pub struct FilledPage {
    pub layout: PageLayout,
    /// Each with the index of its crop.
    pub slots: Vec<(usize, Slot)>,
}

/// The free and used room on one page.
pub struct PageLayout {
    allocator: AtlasAllocator,
    /// The bottom right corner of all the slots that it has ever had.
    extent: IVec2,
    slot_count: usize,
    used_area: u64,
}

/// Shelves waste least when they are filled tallest first.
fn tallest_first(crops: &[Crop]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..crops.len()).collect();
    order.sort_by_key(|&index| Reverse(crops[index].padded_size().y));
    order
}

impl PageLayout {
    /// An empty page that may grow to `max_size`.
    pub fn new(max_size: IVec2) -> Self {
        let allocator = AtlasAllocator::new(size2(max_size.x, max_size.y));
        Self { allocator, extent: IVec2::ONE, slot_count: 0, used_area: 0 }
    }

    /// Spreads the crops over as few pages as it can, each about square. A crop that no page can hold is left out.
    pub fn pack(crops: &[Crop], max_side: i32) -> Vec<FilledPage> {
        let mut left = tallest_first(crops);
        left.retain(|&index| crops[index].padded_size().max_element() <= max_side);
        let mut pages = Vec::new();
        while !left.is_empty() {
            let area: u64 = left.iter().map(|&index| crops[index].padded_area()).sum();
            let widest = left.iter().map(|&index| crops[index].padded_size().x).max().unwrap_or(1);
            // A whole number of the widest leaves no gap at the end of a shelf, if the crops are of one size.
            let width = (area.isqrt() * 9 / 8).next_multiple_of(widest as u64).min(max_side as u64);
            let mut layout = Self::new(IVec2::new(width as i32, max_side));
            let mut slots = Vec::new();
            left.retain(|&index| {
                let slot = layout.place(crops[index]);
                slots.extend(slot.map(|slot| (index, slot)));
                slot.is_none()
            });
            if slots.is_empty() {
                break;
            }
            pages.push(FilledPage { layout, slots });
        }
        pages
    }

    /// The size that the page's texture needs. It never shrinks.
    pub fn size(&self) -> IVec2 {
        let rounded = self.extent.as_uvec2().to_array().map(|side| match side as i32 {
            ..=MAX_DOUBLED_SIDE => side.next_power_of_two().max(MIPMAP_STEP as u32),
            _ => side.next_multiple_of(MIPMAP_STEP as u32),
        });
        UVec2::from(rounded).as_ivec2()
    }

    /// The pixels that its slots take, with their padding.
    pub fn used_area(&self) -> u64 {
        self.used_area
    }

    /// Places all the crops, or none. The slots are in the crops' order.
    pub fn place_all(&mut self, crops: &[Crop]) -> Option<Vec<Slot>> {
        let extent = self.extent;
        let mut slots = vec![None; crops.len()];
        for index in tallest_first(crops) {
            slots[index] = self.place(crops[index]);
            if slots[index].is_none() {
                slots.iter().flatten().for_each(|slot| self.remove(slot));
                self.extent = extent;
                return None;
            }
        }
        slots.into_iter().collect()
    }

    fn place(&mut self, crop: Crop) -> Option<Slot> {
        if self.slot_count == MAX_SLOTS {
            return None;
        }
        let allocation = self.allocator.allocate(size2(crop.padded_size().x, crop.padded_size().y))?;
        let origin = IVec2::new(allocation.rectangle.min.x, allocation.rectangle.min.y);
        self.extent = self.extent.max(origin + crop.padded_size());
        self.slot_count += 1;
        self.used_area += crop.padded_area();
        let mut corner = origin + crop.padding();
        if crop.mipmapped {
            corner += (crop.corner - corner).rem_euclid(IVec2::splat(MIPMAP_STEP));
        }
        Some(Slot { allocation: allocation.id, corner, crop })
    }

    pub fn remove(&mut self, slot: &Slot) {
        self.allocator.deallocate(slot.allocation);
        self.slot_count -= 1;
        self.used_area -= slot.crop.padded_area();
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    fn square(side: f32) -> Crop {
        Crop::new(Rect::at(Vec2::ZERO, Vec2::splat(side)), false)
    }

    #[test]
    fn padded_slots_stay_on_the_page_apart_from_each_other_and_on_their_mipmap_grid() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut point = |most: u32| Vec2::new(random.u32(1..most) as f32, random.u32(1..most) as f32);
        let crops: Vec<Crop> = (0..300).map(|at| Crop::new(Rect::at(point(500), point(60)), at % 5 == 0)).collect();
        let mut layout = PageLayout::new(IVec2::splat(2048));
        let slots = layout.place_all(&crops).unwrap();
        let page = Rect::at(Vec2::ZERO, layout.size().as_vec2());
        let padded = |slot: &Slot| slot.region().grown(slot.crop.padding() as f32);
        for (index, (slot, crop)) in slots.iter().zip(&crops).enumerate() {
            assert_eq!(slot.crop, *crop);
            assert!(page.contains(padded(slot)));
            assert!(slots[..index].iter().all(|other| !padded(other).grown(-0.5).touches(padded(slot))));
            assert!(!crop.mipmapped || (slot.corner - crop.corner) % MIPMAP_STEP == IVec2::ZERO);
        }
    }

    #[test]
    fn crops_that_do_not_all_fit_take_no_room() {
        let mut layout = PageLayout::new(IVec2::splat(64));
        assert!(layout.place_all(&[square(40.0), square(40.0)]).is_none());
        let slots = layout.place_all(&[square(60.0)]).unwrap();
        assert!(layout.place_all(&[square(8.0)]).is_none());
        layout.remove(&slots[0]);
        assert!(layout.place_all(&[square(60.0)]).is_some());
    }

    #[test]
    fn packing_places_each_crop_once_on_pages_within_the_limit() {
        let mut crops = vec![square(250.0); 70];
        crops.extend([square(1020.0), square(1021.0)]);
        let pages = PageLayout::pack(&crops, 1024);
        assert_eq!(pages.len(), 6);
        assert!(pages.iter().all(|page| page.layout.size().max_element() <= 1024));
        let mut placed: Vec<usize> = pages.iter().flat_map(|page| &page.slots).map(|&(index, _)| index).collect();
        placed.sort_unstable();
        assert_eq!(placed, Vec::from_iter(0..71), "all but the one that is too large");
    }

    #[test]
    fn a_large_page_is_little_larger_than_its_crops() {
        let pages = PageLayout::pack(&vec![square(256.0); 12 * 64], 16_384);
        assert_eq!(pages.len(), 1);
        assert!(pages[0].layout.size().element_product() < 12 * 2048 * 2048 * 6 / 5);
    }

    #[test]
    fn more_crops_than_the_allocator_can_number_take_more_pages() {
        let pages = PageLayout::pack(&vec![square(1.0); 70_000], 16_384);
        assert_eq!(pages.iter().map(|page| page.slots.len()).sum::<usize>(), 70_000);
    }
}
