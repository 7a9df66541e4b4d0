//! Steps and draws the nodes that have no throng. They share one runtime, which exists for as long as any of them does.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::RenderingServer;
use godot::prelude::*;
use throng_core::Step;

use super::{LentMaterials, Runtime, renders_every_frame};
use crate::frames::FramesRegistry;
use crate::support::connection::Connection;
use crate::support::convert::connect;

#[derive(Default)]
pub struct LoneNodes {
    runtime: RefCell<Weak<Runtime>>,
    /// Whether a step is due.
    scheduled: Cell<bool>,
    connections: OnceCell<[Connection; 2]>,
}

impl LoneNodes {
    /// The runtime for a node that is in `tree`.
    pub fn runtime(self: &Rc<Self>, tree: &Gd<SceneTree>, frames: impl FnOnce() -> FramesRegistry) -> Rc<Runtime> {
        self.connections.get_or_init(|| {
            let begin_frame = self.handler("Throng: begin a frame", |_, runtime| runtime.begin_frame());
            let draw = self.handler("Throng: draw lone nodes", |_, runtime| draw(runtime));
            [
                Connection::new(tree, "process_frame", begin_frame),
                Connection::new(&RenderingServer::singleton(), "frame_pre_draw", draw),
            ]
        });
        let runtime = self.runtime.borrow().upgrade().unwrap_or_else(|| Runtime::without_throng(frames()));
        self.runtime.replace(Rc::downgrade(&runtime));
        self.schedule(tree.clone());
        runtime
    }

    /// A callable that does nothing while there are no nodes.
    fn handler(self: &Rc<Self>, name: &'static str, handle: impl Fn(&Rc<Self>, &Rc<Runtime>) + 'static) -> Callable {
        let this = Rc::downgrade(self);
        Callable::from_fn(name, move |_| {
            let Some(this) = this.upgrade() else { return };
            let runtime = this.runtime.borrow().upgrade();
            if let Some(runtime) = runtime {
                handle(&this, &runtime);
            }
        })
    }

    /// A timer of no length fires after the callbacks of the next frame that has any left, paused or not. Nothing else
    /// does that without a node of its own in the game's tree.
    fn schedule(self: &Rc<Self>, mut tree: Gd<SceneTree>) {
        if self.scheduled.replace(true) {
            return;
        }
        let this = Rc::downgrade(self);
        let Some(timer) = tree.create_timer(0.0) else { return };
        let step = Callable::from_fn("Throng: step lone nodes", move |_| {
            if let Some(this) = this.upgrade().filter(|_| tree.is_instance_valid()) {
                this.step(&tree);
            }
        });
        connect(timer, "timeout", &step);
    }

    fn step(self: &Rc<Self>, tree: &Gd<SceneTree>) {
        self.scheduled.set(false);
        let runtime = self.runtime.borrow().upgrade();
        let Some((runtime, root)) = runtime.zip(tree.get_root()) else { return };
        self.schedule(tree.clone());
        // No script can reach this runtime's step, so it is never refused.
        let _ = runtime.step(Step::of(root.get_process_delta_time()), true);
        if !renders_every_frame() || runtime.state().has_script_drawing() {
            draw(&runtime);
        }
    }
}

fn draw(runtime: &Runtime) {
    runtime.state().update_self_drawn(LentMaterials::default());
}
