//! Has the processor fetch the parts of a node that are about to be read.
//!
//! A node is over a kilobyte and its getters touch four cache lines, so reading thousands of them is mostly waiting for
//! memory. Which lines they are differs between builds of Godot, and is found by marking a spare node. They are only
//! ever hints: every value is still read through its getter.

use std::sync::OnceLock;

use godot::prelude::*;
use throng_core::prefetch;

/// No platform has smaller pages, so the bytes up to the next multiple of this can be read without a fault.
const PAGE: usize = 4096;
/// More than a `Node2D` takes in any build.
const ROOM: usize = 2048;
const MARK: f32 = 0.765_432_1;
const Z_MARK: i32 = -3457;

/// Offsets into a node. One that was not found is 0, which is fetched anyway.
#[derive(Clone, Copy, Default)]
pub struct Lookahead([usize; 5]);

impl Lookahead {
    pub fn get() -> Self {
        static FOUND: OnceLock<Lookahead> = OnceLock::new();
        *FOUND.get_or_init(|| {
            let mut spares: Vec<_> = (0..8).map(|_| Node2D::new_alloc()).collect();
            let found = spares.iter_mut().find(|node| node.obj_sys().addr() % PAGE <= PAGE - ROOM).map(Self::search);
            spares.into_iter().for_each(Gd::free);
            found.unwrap_or_default()
        })
    }

    fn search(node: &mut Gd<Node2D>) -> Self {
        node.set_modulate(Color::from_rgba(MARK, 1.0, 1.0, 1.0));
        node.set_self_modulate(Color::from_rgba(1.0, 1.0, 1.0, -MARK));
        node.set_z_index(Z_MARK);
        node.set_transform(Transform2D::from_cols(Vector2::new(2.0 * MARK, 0.0), Vector2::DOWN, Vector2::ZERO));
        let words = node.obj_sys().cast::<u32>();
        // SAFETY: the node is alive and aligned, and `ROOM` bytes from its start lie in one mapped page.
        let word = |at: usize| unsafe { words.wrapping_add(at).read_volatile() };
        let find = |mark: u32| 4 * (0..ROOM / 4).find(|&at| word(at) == mark).unwrap_or(0);
        let [modulate, self_modulate, transform] = [MARK, -MARK, 2.0 * MARK].map(|mark| find(mark.to_bits()));
        Self([modulate, self_modulate, find(Z_MARK as u32), transform, transform + size_of::<Transform2D>() - 1])
    }

    /// Fetches the start of an object, which holds its signals.
    #[inline(always)]
    pub fn fetch_signals(node: &Gd<Node2D>) {
        (0..3).for_each(|line| prefetch(node.obj_sys().cast::<u8>().wrapping_add(64 * line)));
    }

    #[inline(always)]
    pub fn fetch<T: GodotClass>(&self, node: &Gd<T>) {
        let start = node.obj_sys().cast::<u8>();
        prefetch(start);
        self.0.iter().for_each(|&offset| prefetch(start.wrapping_add(offset)));
    }
}
