//! The sheets that one world's kinds were built from, and the edits that bring those kinds up to date.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::SpriteFrames;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use throng_core::{ClipSet, EventSpec, Kind, LayerSpec};

use super::Sheet;
use super::cache::{CachedFrames, FramesCache};

/// About how many clips are polled in one step. That takes a tenth of a millisecond.
const CLIPS_PER_STEP: usize = 512;

struct Registered {
    source: Rc<CachedFrames>,
    /// The reading that the world's kinds use. It lags behind the source's until the edit is taken.
    sheet: Rc<Sheet>,
}

pub struct FramesRegistry {
    cache: Rc<FramesCache>,
    /// By the address of the sheet's clips, which the sheet keeps alive.
    sheets: FxHashMap<*const ClipSet, Registered>,
    /// The same resources, in the order in which they are due to be polled.
    poll_queue: VecDeque<Rc<CachedFrames>>,
    /// The clips of every layer that has no `SpriteFrames`, so that such layers are equal.
    no_clips: Option<Arc<ClipSet>>,
    /// The cache's revision when edits were last taken.
    revision: u64,
}

/// An edited `SpriteFrames`: the sheet that kinds still use, and the one to take its place.
pub struct Edit {
    old: Rc<Sheet>,
    new: Rc<Sheet>,
}

impl Edit {
    /// The kind with this edit made. `None` if it does not use the sheet.
    pub fn apply(&self, kind: &Kind) -> Option<Arc<Kind>> {
        if !kind.uses(&self.old.clips) {
            return None;
        }
        let with_events = |events: &[EventSpec]| {
            let mut spec = kind.spec().clone();
            for layer in spec.layers.iter_mut().filter(|layer| Arc::ptr_eq(&layer.clips, &self.old.clips)) {
                layer.clips = self.new.clips.clone();
                // A sheet's events come last in a layer's list.
                layer.events.truncate(layer.events.len().saturating_sub(self.old.events.len()));
                layer.events.extend_from_slice(events);
            }
            Kind::new(spec)
        };
        let edited = with_events(&self.new.events).or_else(|limit| {
            godot_error!("Throng left out the events of an edited SpriteFrames: {limit}.");
            with_events(&[])
        });
        edited.ok().map(Arc::new)
    }
}

impl FramesRegistry {
    pub fn new(cache: Rc<FramesCache>) -> Self {
        Self {
            revision: cache.revision(),
            cache,
            sheets: FxHashMap::default(),
            poll_queue: VecDeque::new(),
            no_clips: None,
        }
    }

    /// The sheet that a layer's clips belong to. A layer without a `SpriteFrames` has none.
    pub fn sheet(&self, clips: &Arc<ClipSet>) -> Option<&Rc<Sheet>> {
        self.sheets.get(&Arc::as_ptr(clips)).map(|registered| &registered.sheet)
    }

    /// A layer that plays `frames`, with `events` and then the events in the resource's metadata.
    pub fn layer(&mut self, name: &str, frames: Option<&Gd<SpriteFrames>>, events: Vec<EventSpec>) -> LayerSpec {
        let Some(frames) = frames else {
            return LayerSpec { events, ..LayerSpec::new(name, self.no_clips.get_or_insert_default().clone()) };
        };
        let source = self.cache.entry(frames);
        let known = self.sheets.len();
        let sheet = self.register(source.clone());
        if self.sheets.len() > known {
            self.poll_queue.push_back(source);
        }
        let mut layer = LayerSpec { events, ..LayerSpec::new(name, sheet.clips.clone()) };
        layer.events.extend_from_slice(&sheet.events);
        layer
    }

    fn register(&mut self, source: Rc<CachedFrames>) -> Rc<Sheet> {
        let sheet = source.sheet();
        self.sheets.insert(Arc::as_ptr(&sheet.clips), Registered { source, sheet: sheet.clone() });
        sheet
    }

    /// Looks for the edits that `SpriteFrames` does not announce. If it has too many clips for one step, its resources
    /// take turns. Given the engine's frame number, it skips those that another registry has polled in that frame.
    pub fn poll(&mut self, frame: Option<u64>) {
        let mut cost = 0;
        for _ in 0..self.poll_queue.len() {
            if cost >= CLIPS_PER_STEP {
                return self.cache.poll_likely_edits();
            }
            let source = &self.poll_queue[0];
            cost += source.poll_cost();
            match frame {
                Some(frame) => source.poll_once_in(frame),
                None => source.poll(),
            }
            self.poll_queue.rotate_left(1);
        }
    }

    /// Polls every resource now.
    pub fn poll_all(&self) {
        self.poll_queue.iter().for_each(|source| source.poll());
    }

    /// Registers the new sheets of edited resources. The caller applies the edits to every kind.
    #[inline]
    pub fn take_edits(&mut self) -> Vec<Edit> {
        let revision = self.cache.revision();
        if std::mem::replace(&mut self.revision, revision) == revision {
            return Vec::new();
        }
        let outdated = self.sheets.extract_if(|_, old| !Rc::ptr_eq(&old.source.sheet(), &old.sheet));
        let outdated: Vec<Registered> = outdated.map(|(_, old)| old).collect();
        outdated.into_iter().map(|old| Edit { new: self.register(old.source), old: old.sheet }).collect()
    }

    /// Releases the sheets that none of these kinds uses.
    pub fn keep_only<'a>(&mut self, kinds: impl Iterator<Item = &'a Arc<Kind>>) {
        let layers = kinds.flat_map(|kind| &kind.spec().layers);
        let used: FxHashSet<*const ClipSet> = layers.map(|layer| Arc::as_ptr(&layer.clips)).collect();
        let before = self.sheets.len();
        self.sheets.retain(|clips, _| used.contains(clips));
        if self.sheets.len() < before {
            let mut kept: FxHashSet<*const CachedFrames> =
                self.sheets.values().map(|kept| Rc::as_ptr(&kept.source)).collect();
            self.poll_queue.retain(|source| kept.remove(&Rc::as_ptr(source)));
        }
    }
}
