//! The `ThrongSpawner2D` class.

mod preview;

use godot::classes::notify::CanvasItemNotification as Notification;
use godot::classes::{CanvasItem, RandomNumberGenerator};
use godot::prelude::*;
use throng_core::limits;

use self::preview::CrowdPreview;
use crate::binding::{find_throng, in_editor};
use crate::classes::throng::Throng2D;
use crate::support::ancestors::{compose, inherited_chain};
use crate::support::checks::{self, ApiError, Checked};
use crate::support::convert::ToEngine;

const CLASS: &str = "ThrongSpawner2D";
const NO_KIND: &str = "Set Kind to a scene that holds an AnimatorController, or to a SpriteFrames.";
const NO_THRONG: &str = "Put it below a Throng2D, or set Throng.";

/// A crowd with no code: scatters baked units over a rectangle.
///
/// Put it below a [Throng2D], and give it a `kind`. Its transform places the rectangle; the units themselves are neither
/// turned nor scaled by it. They belong to the throng, and stay when the spawner is moved or freed.
///
/// The editor shows the rectangle and the first 2,000 units, where the game will put them.
#[derive(GodotClass)]
#[class(init, tool, base = Node2D)]
pub struct ThrongSpawner2D {
    /// What to spawn: a [PackedScene] that holds an [AnimatorController] or an [ActiveAnimation], or a bare
    /// [SpriteFrames].
    #[var(set, hint = RESOURCE_TYPE, hint_string = "PackedScene,SpriteFrames", usage_flags = [DEFAULT])]
    kind: Option<Gd<Resource>>,
    /// How many units each `spawn` adds. Raising it leaves the earlier ones in their places.
    #[export(range = (0.0, 10000.0, or_greater))]
    #[var(set)]
    #[init(val = 100)]
    count: i64,
    /// The rectangle's width and height. It is centred on the origin.
    #[export]
    #[var(set)]
    #[init(val = Vector2::new(400.0, 300.0))]
    size: Vector2,
    /// The same seed always gives the same places. Change it between waves for new ones.
    #[export]
    seed: i64,
    /// The throng that gets the units. Unset: the nearest one above it on the same canvas.
    #[export]
    #[var(get, set)]
    throng: PhantomVar<Option<Gd<Throng2D>>>,
    /// Calls `spawn` when the node is ready, which is before its parent's `_ready`. If it has no kind or no throng by
    /// then, it tries again at the end of the frame. If its throng is not in the tree, it waits for that.
    #[export]
    #[init(val = true)]
    spawn_on_ready: bool,

    chosen: Option<InstanceId>,
    preview: CrowdPreview,
    base: Base<Node2D>,
}

/// All that decides where a crowd's units go.
#[derive(Clone, Copy, PartialEq)]
struct Scatter {
    count: usize,
    size: Vector2,
    seed: i64,
    to_throng: Transform2D,
}

impl Scatter {
    /// In the throng's space.
    fn places(self) -> impl Iterator<Item = Vector2> {
        let mut random = RandomNumberGenerator::new_gd();
        random.set_seed(self.seed as u64);
        (0..self.count)
            .map(move |_| self.to_throng * (Vector2::new(random.randf() - 0.5, random.randf() - 0.5) * self.size))
    }
}

/// The global transform, which Godot gives only for nodes in the tree.
fn placement(node: Gd<CanvasItem>) -> Transform2D {
    if node.is_inside_tree() { node.get_global_transform() } else { compose(inherited_chain(node)).engine() }
}

impl ThrongSpawner2D {
    fn target(&self) -> Option<Gd<Throng2D>> {
        find_throng(&self.base(), self.chosen)?.try_cast().ok()
    }

    fn scatter(&self, throng: &Gd<Throng2D>) -> Checked<Scatter> {
        let space = placement(throng.clone().upcast());
        let inverse = (space.is_finite() && space.determinant() != 0.0).then(|| space.affine_inverse());
        let to_throng = inverse.map(|inverse| inverse * placement(self.to_gd().upcast())).filter(|to| to.is_finite());
        let to_throng = to_throng.ok_or_else(|| {
            ApiError("it has no place in its throng. Give both finite transforms, and the throng a scale.".into())
        })?;
        Ok(Scatter { count: self.count as usize, size: self.size, seed: self.seed, to_throng })
    }

    fn try_spawn(&self) -> Checked<PackedInt64Array> {
        let name = self.base().get_name();
        let kind = self.kind.clone().ok_or_else(|| ApiError(format!("'{name}' has no kind. {NO_KIND}")))?;
        let throng = self.target().ok_or_else(|| ApiError(format!("'{name}' has no throng. {NO_THRONG}")))?;
        let places = self.scatter(&throng)?.places().collect();
        Ok(throng.bind().spawn_many(Some(kind), places))
    }

    fn follow_preview(&mut self) {
        let wanted = self.kind.clone().zip(self.target().filter(|throng| throng.is_inside_tree()));
        let wanted = wanted.filter(|_| self.base().is_visible_in_tree());
        let scatter = wanted.as_ref().and_then(|(_, throng)| self.scatter(throng).ok());
        let key = self.base().instance_id();
        let changed = match wanted.zip(scatter) {
            Some(((kind, throng), scatter)) => self.preview.show(key, &kind, &throng.bind().runtime, scatter),
            None => self.preview.clear(),
        };
        if changed {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn draw_area(&mut self) {
        let area = Rect2::new(-self.size / 2.0, self.size);
        let color = Color::from_rgb(0.55, 0.65, 0.95);
        let mut node = self.base_mut();
        node.draw_rect(area, color.with_alpha(0.08));
        node.draw_rect_ex(area, color).filled(false).done();
    }
}

#[godot_api]
impl ThrongSpawner2D {
    /// `spawn` has added these units, also when `spawn_on_ready` called it.
    #[signal]
    fn spawned(ids: PackedInt64Array);

    /// Adds `count` units to the throng, and gives their ids. On an error it adds none.
    #[func(gd_self)]
    fn spawn(mut this: Gd<Self>) -> PackedInt64Array {
        let ids = checks::attempt(CLASS, "spawn", || this.bind().try_spawn());
        if !ids.is_empty() && this.is_instance_valid() {
            this.emit_signal("spawned", vslice![ids]);
        }
        ids
    }

    #[func(gd_self)]
    fn _spawn_when_able(mut this: Gd<Self>, may_wait: bool) {
        let has_kind = this.bind().kind.is_some();
        let throng = this.bind().target();
        match throng {
            Some(mut throng) if !throng.is_inside_tree() => {
                let retry = this.callable("_spawn_when_able").bind(vslice![true]);
                if !throng.is_connected("tree_entered", &retry) {
                    throng.connect_flags("tree_entered", &retry, godot::classes::object::ConnectFlags::ONE_SHOT);
                }
            }
            _ if may_wait && !(has_kind && throng.is_some()) => {
                this.call_deferred("_spawn_when_able", vslice![false]);
            }
            _ if this.is_inside_tree() => drop(Self::spawn(this)),
            _ => {}
        }
    }

    #[func]
    fn set_kind(&mut self, kind: Option<Gd<Resource>>) {
        self.kind = kind;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_count(&mut self, count: i64) {
        let fits = (0..=limits::UNITS as i64).contains(&count);
        let wanted = format!("0 to {}", limits::UNITS);
        checks::attempt(CLASS, "set_count", || {
            checks::require(fits, "count", count, &wanted).map(|to| self.count = to)
        });
    }

    #[func]
    fn set_size(&mut self, size: Vector2) {
        checks::attempt(CLASS, "set_size", || {
            self.size = Vector2::new(checks::size("size.x", size.x)?, checks::size("size.y", size.y)?);
            Ok(())
        });
        self.base_mut().queue_redraw();
    }

    #[func]
    fn get_throng(&self) -> Option<Gd<Throng2D>> {
        Gd::try_from_instance_id(self.chosen?).ok()
    }

    #[func]
    fn set_throng(&mut self, throng: Option<Gd<Throng2D>>) {
        self.chosen = throng.map(|throng| throng.instance_id());
        self.base_mut().update_configuration_warnings();
    }
}

#[godot_api]
impl INode2D for ThrongSpawner2D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::READY if self.spawn_on_ready && !in_editor() => {
                let this = self.to_gd();
                let _reentrant = self.base_mut();
                Self::_spawn_when_able(this, true);
            }
            Notification::ENTER_TREE if in_editor() => self.base_mut().set_process_internal(true),
            Notification::INTERNAL_PROCESS if in_editor() => self.follow_preview(),
            Notification::DRAW if in_editor() => self.draw_area(),
            Notification::EXIT_TREE => drop(self.preview.clear()),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let lacking = [
            self.kind.is_none().then(|| format!("There is nothing to spawn. {NO_KIND}")),
            self.target().is_none().then(|| format!("There is no throng to spawn into. {NO_THRONG}")),
        ];
        lacking.iter().flatten().chain(self.preview.warnings()).map(GString::from).collect()
    }
}
