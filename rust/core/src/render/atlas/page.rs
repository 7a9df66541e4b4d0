//! Packs crops on to one page of the atlas.

use std::cmp::Reverse;

use etagere::{AllocId, AtlasAllocator, size2};
use glam::IVec2;

use super::crop::{Crop, MIPMAP_STEP, Pixel};
use crate::base::rect::Rect;

const MIN_SIDE: i32 = 64;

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

/// The free and used room on one page.
pub struct PageLayout {
    allocator: AtlasAllocator,
}

impl Default for PageLayout {
    fn default() -> Self {
        Self::new(IVec2::splat(MIN_SIDE))
    }
}

impl PageLayout {
    fn new(size: IVec2) -> Self {
        Self { allocator: AtlasAllocator::new(size2(size.x, size.y)) }
    }

    /// The smallest page, with sides that are powers of two, that holds all the crops; and their slots.
    pub fn smallest_for(crops: &[Crop], max_side: i32) -> Option<(Self, Vec<Slot>)> {
        let needed: u64 = crops.iter().map(Crop::padded_area).sum();
        let doubled = |size: &IVec2| Some(*size * if size.x > size.y { IVec2::new(1, 2) } else { IVec2::new(2, 1) });
        std::iter::successors(Some(IVec2::splat(MIN_SIDE)), doubled)
            .take_while(|size| size.x <= max_side)
            .filter(|size| size.as_u64vec2().element_product() >= needed)
            .find_map(|size| {
                let mut layout = Self::new(size);
                let slots = layout.place_all(crops)?;
                Some((layout, slots))
            })
    }

    pub fn size(&self) -> IVec2 {
        IVec2::new(self.allocator.size().width, self.allocator.size().height)
    }

    /// Places all the crops, or none. The slots are in the crops' order.
    pub fn place_all(&mut self, crops: &[Crop]) -> Option<Vec<Slot>> {
        // Shelves waste least when they are filled tallest first.
        let mut order: Vec<usize> = (0..crops.len()).collect();
        order.sort_by_key(|&index| Reverse(crops[index].padded_size().y));
        let mut slots = vec![None; crops.len()];
        for index in order {
            slots[index] = self.place(crops[index]);
            if slots[index].is_none() {
                slots.iter().flatten().for_each(|slot| self.remove(slot));
                return None;
            }
        }
        slots.into_iter().collect()
    }

    fn place(&mut self, crop: Crop) -> Option<Slot> {
        let allocation = self.allocator.allocate(size2(crop.padded_size().x, crop.padded_size().y))?;
        let mut corner = IVec2::new(allocation.rectangle.min.x, allocation.rectangle.min.y) + crop.padding();
        if crop.mipmapped {
            corner += (crop.corner - corner).rem_euclid(IVec2::splat(MIPMAP_STEP));
        }
        Some(Slot { allocation: allocation.id, corner, crop })
    }

    pub fn remove(&mut self, slot: &Slot) {
        self.allocator.deallocate(slot.allocation);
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
        let (layout, slots) = PageLayout::smallest_for(&crops, 4096).unwrap();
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
    fn no_page_is_larger_than_the_limit() {
        assert!(PageLayout::smallest_for(&[square(1020.0)], 1024).is_some());
        assert!(PageLayout::smallest_for(&[square(1021.0)], 1024).is_none());
    }
}
