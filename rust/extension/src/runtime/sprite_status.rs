//! What a sprite node and its runtime share about how it is drawn.

use std::cell::Cell;

use throng_core::render::scene::Unbatched;

/// It outlives the sprite's rows, and can be read while the runtime is borrowed.
pub struct SpriteStatus {
    /// The `batching_enabled` property.
    pub batching_enabled: Cell<bool>,
    /// Whether a script draws on the node too. It is then redrawn through the engine, which runs that script.
    pub drawn_by_script: Cell<bool>,
    /// Whether its viewport snapped transforms to pixels when the engine last had it draw.
    pub snapped: Cell<bool>,
    /// Why it was not in a batch in the last rendered frame.
    pub unbatched: Cell<Option<Unbatched>>,
    /// Whether a frame has been drawn on its canvas item and not cleared.
    pub(super) has_drawing: Cell<bool>,
}

impl Default for SpriteStatus {
    fn default() -> Self {
        Self {
            batching_enabled: Cell::new(true),
            drawn_by_script: Cell::new(false),
            snapped: Cell::new(false),
            unbatched: Cell::new(Some(Unbatched::OutOfTree)),
            has_drawing: Cell::new(false),
        }
    }
}

impl SpriteStatus {
    /// What keeps it out of a batch wherever it is.
    pub(super) fn exclusion(&self) -> Option<Unbatched> {
        if self.batching_enabled.get() {
            self.drawn_by_script.get().then_some(Unbatched::DrawnByScript)
        } else {
            Some(Unbatched::Disabled)
        }
    }
}
