//! A throng's arranged crowd, and its way on to the canvas.
//!
//! Throngs that are sorted together cut each other into batches, so none is shown until all have been arranged.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use throng_core::World;
use throng_core::render::{Batch, Cut, Packer, Rect};

use super::DrawStats;
use super::items::{ItemSettings, Items, Showing};
use super::y_sort::SortContext;

/// The rest of what showing an arranged crowd takes.
#[derive(Clone, Copy)]
pub struct PendingSubmit {
    pub host: InstanceId,
    /// The engine's frame in which it was arranged.
    pub frame: u64,
    pub standing: Option<SortContext>,
    pub outfit: ItemSettings,
}

#[derive(Default)]
pub struct DrawList {
    pub packer: Packer,
    /// Counts the packer's arrangements.
    pub arrangement: u64,
    pub sitting: Option<PendingSubmit>,
    /// Where ordinary nodes cut the crowd, in no order.
    pub cuts: Vec<Cut>,
    pub lights: Vec<Rect>,
    pub items: Items,
    pub stats: DrawStats,
    all_cuts: Vec<Cut>,
    batches: Vec<Batch>,
    /// Whether it is arranged, and waits for the throngs that it is sorted with.
    waiting: bool,
}

impl DrawList {
    fn root(&self) -> Option<InstanceId> {
        Some(self.sitting?.standing?.root)
    }

    fn show<'a>(&mut self, world: &World, others: impl Iterator<Item = &'a Shared>) {
        let Some(own) = self.sitting else { return };
        self.all_cuts.clone_from(&self.cuts);
        others.for_each(|other| _ = self.make_room_for(&other.borrow()));
        self.all_cuts.sort_unstable_by(|a, b| a.key.total_cmp(&b.key));
        self.packer.cut(&self.all_cuts, &self.lights, &mut self.batches);
        let (packer, batches, outfit) = (&self.packer, &self.batches, &own.outfit);
        let showing = Showing { world, packer, arrangement: self.arrangement, batches, outfit };
        let (drawn, batches) = (packer.len(), batches.len());
        self.stats = DrawStats { drawn, batches, uploads: self.stats.uploads + self.items.show(&showing) };
        self.waiting = false;
    }

    fn make_room_for(&mut self, other: &Self) -> Option<()> {
        let (own, theirs) = (self.sitting?, other.sitting?);
        let node = |id| Gd::<Node>::try_from_instance_id(id).ok();
        let wins_ties = node(theirs.host)?.is_greater_than(&node(own.host)?);
        self.packer.cuts_for(own.standing?.depth, &other.packer, theirs.standing?.depth, wins_ties, &mut self.all_cuts);
        Some(())
    }
}

pub type Shared = Rc<RefCell<DrawList>>;

/// Shows `own`, whose crowd has just been arranged from `world`, now or with the last of the throngs that it is sorted
/// with. `all` includes it.
pub fn present(own: &Shared, world: &World, all: &[Shared]) {
    let frame = own.borrow().sitting.map(|sitting| sitting.frame);
    if own.borrow().root().is_some() {
        own.borrow_mut().waiting = true;
    } else {
        own.borrow_mut().show(world, [].iter());
    }
    // The others are looked at too, since they may have been waiting for a throng that has now left their group.
    for root in all.iter().filter(|draw_list| draw_list.borrow().waiting).map(|draw_list| draw_list.borrow().root()) {
        let group =
            all.iter().filter(|draw_list| draw_list.try_borrow().is_ok_and(|draw_list| draw_list.root() == root));
        let is_due = |draw_list: &Shared| draw_list.borrow().sitting.map(|sitting| sitting.frame + 1) == frame;
        if !group.clone().any(is_due) {
            // A sorted crowd does not read its world. The one being shown is borrowed, and so is not among the others.
            group.clone().for_each(|draw_list| draw_list.borrow_mut().show(world, group.clone()));
        }
    }
}
