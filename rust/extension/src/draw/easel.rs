//! A throng's arranged crowd, and its way on to the canvas.
//!
//! Throngs that are sorted together cut each other into bands, so none is shown until all have been arranged.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use throng_core::World;
use throng_core::draw::{Band, Cut, Packer, Rect};

use super::DrawStats;
use super::items::{Items, Outfit, Showing};
use super::neighbours::Standing;

/// The rest of what showing an arranged crowd takes.
#[derive(Clone, Copy)]
pub struct Sitting {
    pub host: InstanceId,
    pub standing: Option<Standing>,
    pub outfit: Outfit,
    pub max_threads: usize,
}

#[derive(Default)]
pub struct Easel {
    pub packer: Packer,
    /// Counts the packer's arrangements.
    pub arrangement: u64,
    pub sitting: Option<Sitting>,
    /// Where ordinary nodes cut the crowd, in no order.
    pub cuts: Vec<Cut>,
    pub lights: Vec<Rect>,
    pub items: Items,
    pub stats: DrawStats,
    bands: Vec<Band>,
    /// Whether it is arranged, and waits for the throngs that it is sorted with.
    waiting: bool,
}

impl Easel {
    fn root(&self) -> Option<InstanceId> {
        Some(self.sitting?.standing?.root)
    }

    fn show(&mut self, world: &World) {
        let Some(Sitting { outfit, max_threads, .. }) = &self.sitting else { return };
        self.cuts.sort_unstable_by(|a, b| a.key.total_cmp(&b.key));
        self.packer.cut(&self.cuts, &self.lights, &mut self.bands);
        let Self { packer, bands, arrangement, .. } = self;
        let showing = Showing { world, packer, arrangement: *arrangement, bands, outfit, max_threads: *max_threads };
        let uploads = self.stats.uploads + self.items.show(&showing);
        self.stats = DrawStats { drawn: packer.len(), batches: bands.len(), uploads };
        self.waiting = false;
    }

    fn make_room_for(&mut self, other: &Self) -> Option<()> {
        let (own, theirs) = (self.sitting?, other.sitting?);
        let node = |id| Gd::<Node>::try_from_instance_id(id).ok();
        let wins_ties = node(theirs.host)?.is_greater_than(&node(own.host)?);
        self.packer.cuts_for(own.standing?.depth, &other.packer, theirs.standing?.depth, wins_ties, &mut self.cuts);
        Some(())
    }
}

/// Shows `own`, whose crowd has been arranged from `world`, now or with the last of the throngs that it is sorted with.
pub fn present(own: &Rc<RefCell<Easel>>, world: &World, all: &[Weak<RefCell<Easel>>]) {
    let root = own.borrow().root();
    let together =
        || all.iter().filter_map(Weak::upgrade).filter(|easel| root.is_some() && easel.borrow().root() == root);
    if together().nth(1).is_none() {
        return own.borrow_mut().show(world);
    }
    // One that finds itself still waiting has waited for a throng that no longer draws.
    let overdue = std::mem::replace(&mut own.borrow_mut().waiting, true);
    if overdue || together().all(|easel| easel.borrow().waiting) {
        for easel in together().filter(|easel| easel.borrow().waiting) {
            for other in together().filter(|other| !Rc::ptr_eq(other, &easel)) {
                easel.borrow_mut().make_room_for(&other.borrow());
            }
            // A sorted crowd does not read its world.
            easel.borrow_mut().show(world);
        }
    }
}
