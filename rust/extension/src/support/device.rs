//! Finds the device that the game is drawn with.

use std::sync::LazyLock;

use godot::classes::{DisplayServer, RenderingDevice, RenderingServer};
use godot::prelude::*;

/// Whether the game runs with no display, which never changes.
pub fn is_headless() -> bool {
    static HEADLESS: LazyLock<bool> = LazyLock::new(|| DisplayServer::singleton().get_name() == "headless");
    *HEADLESS
}

/// `None` on the Compatibility renderer, and with no window.
///
/// There the server still gives a device once something else has made one, as compressing an image does.
pub fn rendering_device() -> Option<Gd<RenderingDevice>> {
    let server = RenderingServer::singleton();
    let method = server.get_current_rendering_method();
    server.get_rendering_device().filter(|_| (method == "forward_plus" || method == "mobile") && !is_headless())
}
