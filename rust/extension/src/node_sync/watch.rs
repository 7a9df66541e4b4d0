//! Reads what a canvas item sends no notification for: from batched nodes, their layers and their ancestors, each once.
//!
//! An item is watched only while it is in the tree, so it is alive and is read unchecked. Nothing here asks for a global
//! transform, since the engine would then have to invalidate it again each time that the node moves.

use std::collections::HashMap;

use glam::{Affine2, Vec4};
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::Pose;

use super::getters::{Getters, Reading};
use super::lookahead::Lookahead;
use crate::support::convert::ToCore;

/// This many items are read before any is compared, so that no comparison waits for a result to be stored.
const RUN: usize = 8;
/// An item is fetched this many before its turn.
const AHEAD: usize = 12;

/// A colour and a depth, handed down a chain of canvas items as Godot does.
#[derive(Clone, Copy, PartialEq)]
pub struct Inherited {
    pub color: Vec4,
    pub z: i32,
    pub z_relative: bool,
}

impl Inherited {
    pub const NOTHING: Self = Self { color: Vec4::ONE, z: 0, z_relative: true };

    /// What an item hands to its children, if it inherits nothing itself.
    pub fn of(item: &CanvasItem) -> Self {
        Self { color: item.get_modulate().core(), z: item.get_z_index(), z_relative: item.is_z_relative() }
    }

    /// This, handed on through an item below.
    #[inline]
    pub fn through(self, below: Self) -> Self {
        let z = below.z + if below.z_relative { self.z } else { 0 };
        Self { color: self.color * below.color, z, z_relative: self.z_relative && below.z_relative }
    }

    pub fn colorless(self) -> Self {
        Self { color: Vec4::ONE, ..self }
    }

    /// How a picture is drawn. `self` already holds its `modulate` and depth.
    #[inline]
    pub fn pose(self, self_modulate: Vec4, at: Affine2, base: Pose) -> Pose {
        Pose { at, color: self.color * self_modulate, z: self.z, z_relative: self.z_relative, ..base }
    }
}

/// An item's index among the watched.
pub type Link = usize;

/// An item as it was last read.
pub struct Watched {
    pub transform: Transform2D,
    pub handed: Inherited,
    pub self_modulate: Vec4,
    pub top_level: bool,
    /// Whether its transform, and whether anything else, has changed since [`Watch::settle`].
    pub moved: bool,
    pub restyled: bool,
    pub parent: Option<Link>,
}

#[derive(Default)]
pub struct Watch {
    /// `None` in a free place.
    items: Vec<Option<Gd<CanvasItem>>>,
    pub seen: Vec<Watched>,
    uses: Vec<u32>,
    free: Vec<Link>,
    links: HashMap<(InstanceId, Option<Link>), Link>,
}

/// Stores a value, and says whether it is a new one.
#[inline(always)]
fn renew<T: PartialEq>(kept: &mut T, now: T) -> bool {
    let differs = *kept != now;
    if differs {
        *kept = now;
    }
    differs
}

impl Watch {
    /// Starts to watch an item, or counts one more use of it.
    pub fn add(&mut self, item: Gd<CanvasItem>, parent: Option<Link>) -> Link {
        let link = *self.links.entry((item.instance_id(), parent)).or_insert_with(|| {
            let (transform, handed, self_modulate) = (Transform2D::IDENTITY, Inherited::NOTHING, Vec4::ONE);
            let seen =
                Watched { transform, handed, self_modulate, top_level: false, moved: true, restyled: true, parent };
            let Some(link) = self.free.pop() else {
                self.items.push(None);
                self.seen.push(seen);
                self.uses.push(0);
                return self.seen.len() - 1;
            };
            self.seen[link] = seen;
            link
        });
        self.items[link] = Some(item);
        self.uses[link] += 1;
        link
    }

    /// Undoes one [`Self::add`].
    pub fn remove(&mut self, link: Link) {
        self.uses[link] -= 1;
        if let Some(item) = self.items[link].take_if(|_| self.uses[link] == 0) {
            self.links.remove(&(item.instance_id_unchecked(), self.seen[link].parent));
            self.free.push(link);
        }
    }

    /// An item and those above it, nearest first.
    #[inline]
    pub fn upwards(&self, link: Link) -> impl Iterator<Item = Link> {
        std::iter::successors(Some(link), |&link| self.seen[link].parent)
    }

    /// The items that one inherits from, nearest first.
    #[inline(always)]
    pub fn ancestors<'a>(&'a self, mut item: &'a Watched) -> impl Iterator<Item = &'a Watched> {
        std::iter::from_fn(move || {
            item = &self.seen[item.parent.filter(|_| !item.top_level)?];
            Some(item)
        })
    }

    /// Reads every item's place, and with `styles` its colours and depth too. Says whether anything is unsettled.
    pub fn read_all(&mut self, styles: bool) -> bool {
        let (getters, lookahead, mut unsettled) = (Getters::get(), Lookahead::get(), false);
        let (mut readings, mut later) = ([Reading::default(); RUN], self.items.iter().skip(AHEAD));
        for (items, seen) in self.items.chunks(RUN).zip(self.seen.chunks_mut(RUN)) {
            for (item, reading) in items.iter().zip(&mut readings) {
                later.next().into_iter().flatten().for_each(|later| lookahead.fetch(later));
                item.iter().for_each(|item| getters.read(item, styles, reading));
            }
            for ((item, seen), reading) in items.iter().zip(seen).zip(&readings) {
                unsettled |= item.is_some() && seen.take(reading, styles);
            }
        }
        unsettled
    }

    pub fn read_one(&mut self, link: Link) {
        let Some(item) = &self.items[link] else { return };
        let mut reading = Reading::default();
        Getters::get().read(item, true, &mut reading);
        self.seen[link].take(&reading, true);
    }

    /// Forgets what has changed.
    pub fn settle(&mut self) {
        self.seen.iter_mut().for_each(|seen| (seen.moved, seen.restyled) = (false, false));
    }
}

impl Watched {
    /// Says whether it is unsettled.
    #[inline(always)]
    fn take(&mut self, now: &Reading, styles: bool) -> bool {
        self.restyled |= renew(&mut self.top_level, now.top_level);
        self.moved |= renew(&mut self.transform, now.transform);
        if styles {
            let handed = Inherited { color: now.modulate.core(), z: now.z as i32, z_relative: now.z_relative };
            self.restyled |= renew(&mut self.handed, handed) | renew(&mut self.self_modulate, now.self_modulate.core());
        }
        self.moved | self.restyled
    }
}
