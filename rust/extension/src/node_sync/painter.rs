//! Draws frames on the canvas items of sprites, thousands of times a frame.

use std::ptr;

use godot::classes::{RenderingServer, Texture2D};
use godot::prelude::*;

use super::raw::{ObjectRef, ObjectTable, RawMethod};

pub struct Painter {
    objects: ObjectTable,
    /// It outlives every node.
    server: Gd<RenderingServer>,
    clear: RawMethod<()>,
    size: RawMethod<Vector2>,
    draw: RawMethod<()>,
}

impl Default for Painter {
    fn default() -> Self {
        // SAFETY: each field has its method's result type.
        unsafe {
            Self {
                objects: ObjectTable::new(),
                server: RenderingServer::singleton(),
                clear: RawMethod::find("RenderingServer", "canvas_item_clear", 2_722_037_293),
                size: RawMethod::find("Texture2D", "get_size", 3_341_600_327),
                draw: RawMethod::find("Texture2D", "draw_rect_region", 2_963_678_660),
            }
        }
    }
}

impl Painter {
    pub fn is_alive(&self, object: ObjectRef) -> bool {
        self.objects.find(object).is_some()
    }

    /// It may run the texture's script.
    pub fn size_of(&self, texture: &Gd<Texture2D>) -> Vector2 {
        let mut size = Vector2::ZERO;
        // SAFETY: a `Gd` keeps a resource alive, and the method takes no arguments.
        unsafe { self.size.call(texture.obj_sys(), ptr::null(), &mut size) };
        size
    }

    pub fn clear(&self, item: Rid) {
        let item = item.to_u64();
        // SAFETY: the server is alive, and the method takes one RID, which is 64 bits.
        unsafe { self.clear.call(self.server.obj_sys(), [(&raw const item).cast()].as_ptr(), &mut ()) };
    }

    /// Draws a whole texture in a rectangle, whose size is negative along a flipped axis. It may run the texture's script.
    pub fn draw(&self, texture: &Gd<Texture2D>, item: Rid, rect: Rect2, color: Color) {
        let (item, whole, off) = (item.to_u64(), Rect2::new(Vector2::ZERO, rect.size.abs()), false);
        let [transpose, clip_uv] = [(&raw const off).cast(); 2];
        let arguments = [
            (&raw const item).cast(),
            (&raw const rect).cast(),
            (&raw const whole).cast(),
            (&raw const color).cast(),
            transpose,
            clip_uv,
        ];
        // SAFETY: a `Gd` keeps a resource alive, and these are the method's arguments.
        unsafe { self.draw.call(texture.obj_sys(), arguments.as_ptr(), &mut ()) };
    }
}
