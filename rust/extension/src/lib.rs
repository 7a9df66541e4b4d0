//! The Godot side of Throng: nodes, baking, drawing and the editor.

mod sheets;

use godot::prelude::*;

struct Throng;

#[gdextension]
unsafe impl ExtensionLibrary for Throng {}
