//! The art that one world's kinds use.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::SpriteFrames;
use godot::prelude::*;
use throng_core::{ClipSet, EventSpec, Kind, LayerSpec};

use super::Sheet;
use super::shared::{Art, edits};

#[derive(Default)]
pub struct FramesRegistry {
    /// By the address of the sheet's clips, which the sheet keeps alive.
    sheets: HashMap<*const ClipSet, (Rc<Art>, Rc<Sheet>)>,
    /// The clips of every layer without art, so that such layers are equal.
    blank: Option<Arc<ClipSet>>,
    edits_seen: u64,
}

/// Art that was edited: the sheet that kinds still use, and the one to take its place.
pub struct Edit {
    old: Rc<Sheet>,
    new: Rc<Sheet>,
}

impl Edit {
    /// The kind with this edit made, unless it does not use the art.
    pub fn apply(&self, kind: &Kind) -> Option<Arc<Kind>> {
        let mut spec = kind.uses(&self.old.clips).then(|| kind.spec().clone())?;
        let mut own_events = Vec::new();
        for (index, layer) in spec.layers.iter_mut().enumerate() {
            if Arc::ptr_eq(&layer.clips, &self.old.clips) {
                layer.clips = self.new.clips.clone();
                layer.events.truncate(layer.events.len().saturating_sub(self.old.events.len()));
                own_events.push(index);
            }
        }
        let without_events = spec.clone();
        own_events.into_iter().for_each(|index| spec.layers[index].events.extend_from_slice(&self.new.events));
        let kind = Kind::new(spec).or_else(|limit| {
            godot_error!("Throng left out the events of an edited SpriteFrames: {limit}.");
            Kind::new(without_events)
        });
        kind.ok().map(Arc::new)
    }
}

impl FramesRegistry {
    /// The pictures that go with a layer's clips. A layer without art has none.
    pub fn sheet(&self, clips: &Arc<ClipSet>) -> Option<&Rc<Sheet>> {
        self.sheets.get(&Arc::as_ptr(clips)).map(|(_, sheet)| sheet)
    }

    /// A layer that plays this art, with `events` and then the art's own.
    pub fn layer(&mut self, name: &str, frames: Option<&Gd<SpriteFrames>>, events: Vec<EventSpec>) -> LayerSpec {
        let Some(frames) = frames else {
            return LayerSpec { events, ..LayerSpec::new(name, self.blank.get_or_insert_default().clone()) };
        };
        let art = Art::of(frames);
        let sheet = art.sheet();
        let mut layer = LayerSpec { events, ..LayerSpec::new(name, sheet.clips.clone()) };
        layer.events.extend_from_slice(&sheet.events);
        self.sheets.insert(Arc::as_ptr(&sheet.clips), (art, sheet));
        layer
    }

    /// Looks for the edits that `SpriteFrames` does not announce. With a frame number, once per art in that frame.
    pub fn poll(&self, frame: Option<u64>) {
        self.sheets.values().for_each(|(art, _)| art.poll(frame));
    }

    /// As [`Self::poll`], for one resource, whether or not it is on a shelf yet.
    pub fn poll_one(frames: &Gd<SpriteFrames>) {
        Art::in_use(frames).inspect(|art| art.poll(None));
    }

    /// Shelves the new sheets of edited art. The caller applies the edits to every kind.
    #[inline]
    pub fn take_edits(&mut self) -> Vec<Edit> {
        if std::mem::replace(&mut self.edits_seen, edits()) == edits() {
            return Vec::new();
        }
        let edited = self.sheets.extract_if(|_, (art, sheet)| !Rc::ptr_eq(&art.sheet(), sheet)).collect::<Vec<_>>();
        let shelve = |(_, (art, old)): (_, (Rc<Art>, Rc<Sheet>))| {
            let new = art.sheet();
            self.sheets.insert(Arc::as_ptr(&new.clips), (art, new.clone()));
            Edit { old, new }
        };
        edited.into_iter().map(shelve).collect()
    }

    /// Lets go of the art that none of these kinds uses.
    pub fn keep_only<'a>(&mut self, kinds: impl Iterator<Item = &'a Arc<Kind>>) {
        let layers = kinds.flat_map(|kind| &kind.spec().layers);
        let used: HashSet<*const ClipSet> = layers.map(|layer| Arc::as_ptr(&layer.clips)).collect();
        self.sheets.retain(|clips, _| used.contains(clips));
    }
}
