//! An extension that only panics, to show that the test runner notices a real panic.

use godot::prelude::*;

struct Library;

#[gdextension]
unsafe impl ExtensionLibrary for Library {}

#[derive(GodotClass)]
#[class(no_init)]
struct PanicProbe;

#[godot_api]
impl PanicProbe {
    #[func]
    fn panic() {
        panic!("on purpose");
    }
}
