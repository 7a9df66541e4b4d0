//! The `Throng2D` class: its properties and signals here, and a file for each group of calls.

mod clock;
mod crowds;
mod drawing;
mod field_access;
mod fields;
mod fighting;
mod orders;
mod snapshots;
mod units;
mod values;
mod walls;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::classes::{IMultiMeshInstance2D, MultiMeshInstance2D, TileMapLayer};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::monitors;
use crate::binding::HasRuntime;
use crate::render2d::{self, NavigationView, NodeHost, Renderer};
use crate::runtime::Runtime;
use crate::support::checks::{self, Checked};

/// Runs a call's body. If it refuses, logs why and gives the type's zero.
#[inline]
fn attempt<T: Default>(call: &str, body: impl FnOnce() -> Checked<T>) -> T {
    checks::attempt("Throng2D", call, body)
}

/// Steps and draws a crowd of animated units, in a few draw calls.
///
/// Add [AnimatorController] and [ActiveAnimation] nodes below it, and it batches them wherever that looks the same. For
/// hundreds of thousands, call `spawn_many` with a scene that holds them: those units have no nodes, and are driven by
/// their ids. Positions are in the throng's own space. It needs no set-up; leave `multimesh` and `texture` alone. While
/// a throng is not y-sorted, `multimesh` holds its first batch, and can be read through its `buffer`.
///
/// Writing to a despawned id does nothing. Reading one gives zero and an error. Any other wrong argument gives one
/// error, and changes nothing.
#[derive(GodotClass)]
#[class(init, tool, base = MultiMeshInstance2D)]
pub struct Throng2D {
    /// When it steps: after the scene's `_process` or `_physics_process` callbacks, or only when you call `advance`.
    #[export(enum = (Idle, Physics, Manual))]
    #[var(set)]
    process_callback: i64,
    /// Scales its whole clock: movement, clips and timers. Negative runs movement and clips backwards.
    #[export]
    #[var(set)]
    #[init(val = 1.0)]
    speed_scale: f64,
    /// Units that no viewport shows are still stepped, but are not uploaded.
    #[export]
    #[init(val = true)]
    cull_offscreen: bool,
    /// The most threads to use. 0 chooses from the cores and the number of units. Results never depend on it.
    #[export(range = (0.0, 64.0, or_greater))]
    #[var(set)]
    max_threads: i64,
    /// The colour that `flash` shows. Its alpha is the strength.
    #[export]
    #[var(set)]
    #[init(val = Color::WHITE)]
    flash_color: Color,
    /// From 0 to 1: how hard overlapping units push each other apart.
    #[export(range = (0.0, 1.0))]
    #[var(set)]
    separation: f32,
    /// On: orders lead round walls, a unit's `radius` counts against them, and no unit engages or attacks through one.
    /// Off: walls only stop a unit's origin. The editor, and Debug > Visible Navigation, show the walls and the routes.
    #[export]
    #[var(set)]
    pathfinding_enabled: bool,
    /// A cell of these layers is solid if its tile has a collision polygon. Their tiles are square or isometric. Edits
    /// are followed: at the next step up to 8,192 tiles, and later in a larger layer, unless you emit its `changed`.
    #[export]
    obstacle_layers: Array<Option<Gd<TileMapLayer>>>,

    #[init(val = Runtime::of_throng(base.to_init_gd().upcast(), crate::context::get().new_frames_registry()))]
    pub runtime: Rc<Runtime>,
    renderer: Rc<RefCell<Renderer>>,
    node_host: Rc<RefCell<NodeHost>>,
    /// What `query_best` last ranked by. Turning a `StringName` into text would take longer than the query.
    rank_name: RefCell<(StringName, String)>,
    navigation_view: RefCell<Option<NavigationView>>,
    #[init(val = base.to_init_gd().instance_id())]
    id: InstanceId,
    base: Base<MultiMeshInstance2D>,
}

#[godot_dyn]
impl HasRuntime for Throng2D {
    fn runtime(&self) -> Rc<Runtime> {
        self.runtime.clone()
    }
}

impl Drop for Throng2D {
    /// The nodes below it have been freed by now. Those that named it in their `throng` property live on.
    fn drop(&mut self) {
        let owners = self.runtime.state().nodes.owners();
        for owner in owners {
            owner.leave_throng();
        }
        monitors::forget(self.id);
    }
}

#[godot_api]
impl Throng2D {
    /// Steps once per drawn frame.
    #[constant]
    const PROCESS_IDLE: i64 = 0;
    /// Steps once per physics tick, and is drawn interpolated if the project interpolates.
    #[constant]
    const PROCESS_PHYSICS: i64 = 1;
    /// Steps only when `advance` is called.
    #[constant]
    const PROCESS_MANUAL: i64 = 2;

    /// These units' clips, which do not loop, have ended. `animation` is the name without its direction.
    #[signal]
    fn animations_finished(ids: PackedInt64Array, animation: StringName);

    /// These units' looping clips have wrapped round, once or more.
    #[signal]
    fn animations_looped(ids: PackedInt64Array, animation: StringName);

    /// These units reached or passed the frame of an event.
    #[signal]
    fn frame_events_reached(ids: PackedInt64Array, event: StringName);

    /// These units have changed to `state`.
    #[signal]
    fn states_entered(ids: PackedInt64Array, state: StringName);

    /// These units have left `state`.
    #[signal]
    fn states_exited(ids: PackedInt64Array, state: StringName);

    /// These units have arrived where `move_to_many` or `move_group` sent them, or at the end of their lanes.
    #[signal]
    fn destinations_reached(ids: PackedInt64Array);

    /// These units have been found to have no way to where they were sent. Each is reported once. It goes as near as it
    /// can and stops there, with no `destinations_reached`. One that chases, or follows a lane, waits for a way to open.
    #[signal]
    fn destinations_unreachable(ids: PackedInt64Array);

    /// The hits of a step's swings and contacts, which have been dealt already. The three arrays have an entry for each
    /// hit. It comes before the throng's other signals, among which are the deaths that the hits caused.
    #[signal]
    fn units_hit(sources: PackedInt64Array, targets: PackedInt64Array, amounts: PackedFloat32Array);

    /// The `lifetime` or the `corpse_time` of these units has run out. They can be read until the step ends.
    #[signal]
    fn units_expired(ids: PackedInt64Array);

    #[func]
    fn set_process_callback(&mut self, process_callback: i64) {
        let known = (Self::PROCESS_IDLE..=Self::PROCESS_MANUAL).contains(&process_callback);
        let wanted = "PROCESS_IDLE, PROCESS_PHYSICS or PROCESS_MANUAL";
        attempt("set_process_callback", || {
            checks::require(known, "process_callback", process_callback, wanted).map(|to| self.process_callback = to)
        });
    }

    #[func]
    fn set_speed_scale(&mut self, speed_scale: f64) {
        attempt("set_speed_scale", || checks::finite("speed_scale", speed_scale).map(|to| self.speed_scale = to));
    }

    #[func]
    fn set_max_threads(&mut self, max_threads: i64) {
        attempt("set_max_threads", || {
            self.max_threads = checks::require(max_threads >= 0, "max_threads", max_threads, "0 or more")?;
            self.runtime.state().nodes.max_threads = max_threads as usize;
            Ok(())
        });
    }

    #[func]
    fn set_flash_color(&mut self, flash_color: Color) {
        attempt("set_flash_color", || checks::color("flash_color", flash_color).map(|to| self.flash_color = to));
    }

    #[func]
    fn set_separation(&mut self, separation: f32) {
        attempt("set_separation", || {
            self.separation = checks::require((0.0..=1.0).contains(&separation), "separation", separation, "0 to 1")?;
            self.separation_changed();
            Ok(())
        });
    }

    #[func]
    fn set_pathfinding_enabled(&mut self, pathfinding_enabled: bool) {
        attempt("set_pathfinding_enabled", || {
            self.runtime.state().world.set_pathfinding_enabled(pathfinding_enabled)?;
            self.pathfinding_enabled = pathfinding_enabled;
            Ok(())
        });
    }
}

#[godot_api]
impl IMultiMeshInstance2D for Throng2D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_TREE => {
                self.start_clock();
                self.start_drawing();
                monitors::watch(self.id);
            }
            Notification::EXIT_TREE => {
                self.stop_clock();
                monitors::forget(self.id);
                self.release_batches();
                self.navigation_view.take();
            }
            Notification::DRAW => self.on_native_draw(),
            Notification::INTERNAL_PROCESS => self.schedule(clock::Tick::Idle),
            Notification::INTERNAL_PHYSICS_PROCESS => self.schedule(clock::Tick::Physics),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "multimesh" || property.property_name == "texture" {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        render2d::material_warning(&self.to_gd().upcast()).iter().map(GString::from).collect()
    }
}
