//! Spawning, listing and commanding units.

use std::rc::Rc;

use glam::Vec2;
use godot::prelude::*;
use throng_core::{Kind, LimitError, Source, StateId, Unit, UnitId, UnitMut, limits};

use super::values::{self, Values};
use super::{Throng2D, attempt};
use crate::bake::bake;
use crate::binding::{Layer, layer_of};
use crate::runtime::{Runtime, key_of};
use crate::support::checks::{self, Checked};
use crate::support::convert::{ToCore, ToEngine, unit_ids};

/// Logs that a call read ids that name no unit.
#[cold]
pub(super) fn report_stale(call: &str, first: UnitId, count: usize) {
    let which =
        if count == 1 { format!("id {} names", first.0) } else { format!("{count} ids, such as {}, name", first.0) };
    godot_error!(
        "Throng2D.{call}: {which} no unit in this throng. Check with has_unit, or drop them with filter_units."
    );
}

/// Finds something by name in the kind of each living unit, before anything is changed.
fn per_kind<T: Copy>(
    runtime: &Runtime,
    ids: &[UnitId],
    find: impl Fn(&Kind) -> Checked<T>,
) -> Checked<Vec<(UnitId, T)>> {
    let attempt = || {
        let stage = runtime.state();
        let mut last: Option<(*const Kind, T)> = None;
        let found = ids.iter().filter_map(|&id| Some((id, stage.world.unit(id)?.kind()))).map(|(id, kind)| {
            let known = last.filter(|&(seen, _)| std::ptr::eq(seen, kind)).map(|(_, found)| found);
            let found = known.map_or_else(|| find(kind), Ok)?;
            last = Some((kind, found));
            Ok((id, found))
        });
        found.collect::<Checked<Vec<_>>>()
    };
    runtime.flush_dirty();
    // The name may be that of a clip which was added without a signal.
    attempt().or_else(|_| {
        runtime.state().frames.poll_all();
        attempt()
    })
}

impl Throng2D {
    /// Reads one unit. A stale id gives the type's zero, and an error unless it is 0.
    #[inline]
    pub(super) fn read<T: Default>(&self, call: &str, id: i64, read: impl FnOnce(Unit) -> T) -> T {
        let value = self.runtime.state().world.readable(UnitId(id)).map(read);
        if value.is_none() && id != 0 {
            report_stale(call, UnitId(id), 1);
        }
        value.unwrap_or_default()
    }

    /// Runs a call that may change nodes or have them emit, so that their scripts can call this throng again.
    #[inline]
    pub(super) fn command(&mut self, call: &str, body: impl FnOnce(&Runtime) -> Checked) {
        let runtime = self.runtime.clone();
        let _reentrant = self.base_mut();
        attempt(call, || body(&runtime));
    }

    /// Spawns a unit at each position, moving if there are `velocities`.
    fn spawn_into(
        &self,
        kind: Option<Gd<Resource>>,
        positions: &[Vec2],
        velocities: Option<Values<Vector2>>,
        ids: &mut [UnitId],
    ) -> Checked {
        let key = bake(&mut self.runtime.state(), kind.as_ref())?;
        // Borrowed anew, since baking may have found that art in use was edited.
        let state = &mut *self.runtime.state();
        let Some(prefab) = state.prefabs.prefab(key) else { return Ok(()) };
        match velocities {
            Some(each) => state.world.fire(prefab, positions, each.iter().map(|velocity| velocity.core()), ids)?,
            None => state.world.spawn(prefab, positions, ids)?,
        }
        state.evict_prefabs();
        Ok(())
    }

    fn spawn_all(
        &self,
        kind: Option<Gd<Resource>>,
        positions: &PackedVector2Array,
        velocities: Option<Values<Vector2>>,
    ) -> Checked<PackedInt64Array> {
        let count = positions.len();
        (count <= limits::UNITS).then_some(()).ok_or(LimitError::Units(count))?;
        let mut places = Vec::new();
        places.try_reserve_exact(count).map_err(|_| LimitError::Memory(count))?;
        if let Some(at) = positions.as_slice().iter().position(|&at| checks::vector("", at).is_err()) {
            checks::vector(&format!("positions[{at}]"), positions.as_slice()[at])?;
        }
        places.extend(positions.as_slice().iter().map(ToCore::core));
        let mut ids = PackedInt64Array::new();
        ids.resize(count);
        (ids.len() == count).then_some(()).ok_or(LimitError::Memory(count))?;
        self.spawn_into(kind, &places, velocities, bytemuck::cast_slice_mut(ids.as_mut_slice()))?;
        Ok(ids)
    }

    fn play_on(&mut self, call: &str, ids: &[UnitId], animation: &StringName) {
        let name = animation.to_string();
        let known = |kind: &Kind| {
            let sets = kind.driven_layers().map(|layer| &kind.spec().layers[layer].clips);
            let names =
                sets.flat_map(|set| set.clips().iter().map(|clip| &clip.spec.name).chain(set.directional_names()));
            if kind.can_play(&name) { Ok(()) } else { Err(checks::unknown("animation", &name, names)) }
        };
        self.command(call, |runtime| {
            per_kind(runtime, ids, known)?
                .into_iter()
                .for_each(|(id, ())| runtime.change_unit(id, |unit| unit.play(&name)));
            Ok(())
        });
    }

    fn want(&self, ids: &[UnitId], state: &StringName, want: impl Fn(&mut UnitMut, StateId)) -> Checked {
        let name = state.to_string();
        let find = |kind: &Kind| kind.state(&name).ok_or_else(|| checks::unknown("state", &name, kind.state_names()));
        let states = per_kind(&self.runtime, ids, find)?;
        let mut stage = self.runtime.state();
        states
            .into_iter()
            .for_each(|(id, state)| stage.world.unit_mut(id).map_or((), |mut unit| want(&mut unit, state)));
        Ok(())
    }

    fn hold_on(&self, ids: &[UnitId], state: &StringName, on: bool, seconds: f64) -> Checked {
        let seconds = checks::hold_time(on, seconds)?;
        self.want(ids, state, |unit, state| unit.hold(state, seconds))
    }

    fn flash_on(&self, ids: &[UnitId], seconds: f64) -> Checked {
        checks::not_negative("seconds", seconds)?;
        let mut stage = self.runtime.state();
        ids.iter().for_each(|&id| stage.world.unit_mut(id).map_or((), |mut unit| unit.flash(seconds)));
        Ok(())
    }
}

/// One layer of one unit.
enum UnitLayer {
    Baked(UnitId, usize),
    /// A handler may add or remove layers before this one's turn, so it is not known by its index.
    Node(Rc<Layer>),
}

/// Each living unit's layer of this name, with its value.
fn layers_with<T: values::Item>(
    runtime: &Runtime,
    ids: &[UnitId],
    layer: &StringName,
    values: &Variant,
) -> Checked<Vec<(UnitLayer, T)>>
where
    PackedArray<T>: FromGodot,
{
    let name = layer.to_string();
    let values = Values::<T>::read("values", values, ids.len(), checks::any)?;
    let state = runtime.state();
    let find = |id: UnitId, kind: &Kind| {
        let layers = &kind.spec().layers;
        let Some(entry) = state.nodes.get(id) else {
            let unknown = || checks::unknown("layer", &name, layers.iter().map(|layer| &layer.name));
            return kind.layer(&name).map(|index| UnitLayer::Baked(id, index)).ok_or_else(unknown);
        };
        // A node's kind has no names: its layers go by those that their nodes have now.
        let nodes = || (0..layers.len()).filter_map(|index| entry.layer_node(index));
        let found = nodes().find(|node| node.get_name() == *layer).and_then(|node| layer_of(&node.clone().upcast()));
        let unknown = || checks::unknown("layer", &name, nodes().map(|node| node.get_name().to_string()));
        found.map(UnitLayer::Node).ok_or_else(unknown)
    };
    let units = ids.iter().zip(values.iter()).filter_map(|(&id, value)| Some((id, state.world.unit(id)?, value)));
    units.map(|(id, unit, value)| Ok((find(id, unit.kind())?, value))).collect()
}

#[godot_api(secondary)]
impl Throng2D {
    /// Adds one baked unit and gives its id, or 0 on an error.
    ///
    /// `kind` is a [PackedScene] that holds an [AnimatorController] or an [ActiveAnimation] at any depth, or a bare
    /// [SpriteFrames], which gets a default controller. A scene is baked once, and its scripts never run.
    #[func]
    fn spawn(&self, kind: Option<Gd<Resource>>, position: Vector2) -> i64 {
        let mut id = [UnitId::NONE];
        attempt("spawn", || self.spawn_into(kind, &[checks::vector("position", position)?.core()], None, &mut id));
        id[0].0
    }

    /// Adds a baked unit at each position, and gives their ids in that order. See `spawn`.
    #[func]
    pub fn spawn_many(&self, kind: Option<Gd<Resource>>, positions: PackedVector2Array) -> PackedInt64Array {
        attempt("spawn_many", || self.spawn_all(kind, &positions, None))
    }

    /// As `spawn_many`, and the units are moving: `velocities` has a Vector2 for each position, or is one for all. With
    /// a [ThrongContact] in their scene, they are shots.
    #[func]
    fn fire_many(
        &self,
        kind: Option<Gd<Resource>>,
        positions: PackedVector2Array,
        velocities: Variant,
    ) -> PackedInt64Array {
        attempt("fire_many", || {
            let velocities = Values::read_for("position", "velocities", &velocities, positions.len(), checks::vector)?;
            self.spawn_all(kind, &positions, Some(velocities))
        })
    }

    /// Removes a baked unit. Its id never names another. A node's id is left alone: free the node instead.
    #[func]
    fn despawn(&self, id: i64) {
        self.runtime.state().world.despawn(UnitId(id));
    }

    /// `despawn` for each id.
    #[func]
    pub fn despawn_many(&self, ids: PackedInt64Array) {
        let mut stage = self.runtime.state();
        unit_ids(&ids).iter().for_each(|&id| stage.world.despawn(id));
    }

    /// Removes every baked unit, and gives their memory back. Nodes stay.
    #[func]
    fn clear(&self) {
        self.runtime.state().world.clear();
    }

    /// Whether `id` names a unit of this throng, dead or alive.
    #[func]
    fn has_unit(&self, id: i64) -> bool {
        self.runtime.state().world.unit(UnitId(id)).is_some()
    }

    /// How many units there are, baked and nodes.
    #[func]
    fn get_unit_count(&self) -> i64 {
        self.runtime.state().world.len() as i64
    }

    /// Every unit's id: baked units and then nodes, kind by kind, each in the order of spawning.
    #[func]
    fn get_units(&self) -> PackedInt64Array {
        let ids: Vec<i64> = self.runtime.state().world.units().map(|unit| unit.id().0).collect();
        ids.into()
    }

    /// Those of `ids` that still name a unit, were spawned from `kind` (null: any, nodes too), are in the mask `teams`
    /// and are in `state` (empty: any).
    #[func]
    fn filter_units(
        &self,
        ids: PackedInt64Array,
        kind: Option<Gd<Resource>>,
        #[opt(default = -1)] teams: i64,
        #[opt(default = "")] state: StringName,
    ) -> PackedInt64Array {
        let (source, state) = (kind.as_ref().map(|kind| Source::Baked(key_of(kind))), state.to_string());
        let stage = self.runtime.state();
        let passes = |unit: Unit| {
            source.is_none_or(|source| source == unit.source())
                && teams >> unit.team() & 1 != 0
                && (state.is_empty() || unit.state().is_some_and(|own| **own == state))
        };
        attempt("filter_units", || {
            let kinds = || stage.world.kinds().map(|(_, kind)| kind).chain(stage.prefabs.kinds());
            if !state.is_empty() && !stage.world.is_empty() && kinds().all(|kind| kind.state(&state).is_none()) {
                return Err(checks::unknown("state", &state, kinds().flat_map(|kind| kind.state_names())));
            }
            let kept = ids.as_slice().iter().filter(|&&id| stage.world.unit(UnitId(id)).is_some_and(passes));
            Ok(kept.copied().collect::<Vec<i64>>().into())
        })
    }

    /// Plays a clip on the layers that follow the state, until the state next changes. `walk` also stands for
    /// directional clips such as `walk_left`. A clip that is playing goes on, and a finished one plays again.
    #[func]
    fn play(&mut self, id: i64, animation: StringName) {
        self.play_on("play", &[UnitId(id)], &animation);
    }

    /// `play` for each id.
    #[func]
    fn play_many(&mut self, ids: PackedInt64Array, animation: StringName) {
        self.play_on("play_many", unit_ids(&ids), &animation);
    }

    /// Wants `state` until it is released with `on` false, or until `seconds` have passed.
    #[func]
    fn hold(
        &self,
        id: i64,
        state: StringName,
        #[opt(default = true)] on: bool,
        #[opt(default = f64::INFINITY)] seconds: f64,
    ) {
        attempt("hold", || self.hold_on(&[UnitId(id)], &state, on, seconds));
    }

    /// `hold` for each id.
    #[func]
    fn hold_many(
        &self,
        ids: PackedInt64Array,
        state: StringName,
        #[opt(default = true)] on: bool,
        #[opt(default = f64::INFINITY)] seconds: f64,
    ) {
        attempt("hold_many", || self.hold_on(unit_ids(&ids), &state, on, seconds));
    }

    /// Wants `state` for one pass of its clip. It is dropped if a higher state wins, or if that pass is under way.
    #[func]
    fn trigger(&self, id: i64, state: StringName) {
        attempt("trigger", || self.want(&[UnitId(id)], &state, |unit, state| unit.trigger(state)));
    }

    /// `trigger` for each id.
    #[func]
    fn trigger_many(&self, ids: PackedInt64Array, state: StringName) {
        attempt("trigger_many", || self.want(unit_ids(&ids), &state, |unit, state| unit.trigger(state)));
    }

    /// Shows the unit in `flash_color` for a time.
    #[func]
    fn flash(&self, id: i64, #[opt(default = 0.1)] seconds: f64) {
        attempt("flash", || self.flash_on(&[UnitId(id)], seconds));
    }

    /// `flash` for each id.
    #[func]
    fn flash_many(&self, ids: PackedInt64Array, #[opt(default = 0.1)] seconds: f64) {
        attempt("flash_many", || self.flash_on(unit_ids(&ids), seconds));
    }

    /// The resource that the unit was spawned from. Null for a node.
    #[func]
    fn get_unit_kind(&self, id: i64) -> Option<Gd<Resource>> {
        match self.read("get_unit_kind", id, |unit| Some(unit.source()))? {
            Source::Baked(key) => self.runtime.state().prefabs.resource(key).cloned(),
            Source::Nodes => None,
        }
    }

    /// The [AnimatorController], or the [ActiveAnimation] without one, that the unit is. Null for a baked unit.
    #[func]
    fn get_unit_node(&self, id: i64) -> Option<Gd<Node2D>> {
        self.read("get_unit_node", id, |_| ());
        self.runtime.state().nodes.get(UnitId(id)).and_then(|entry| entry.root().cloned())
    }

    /// The clip of the unit's first layer that follows the state, without its direction.
    #[func]
    fn get_unit_animation(&self, id: i64) -> StringName {
        self.read("get_unit_animation", id, |unit| unit.animation().map(ToEngine::engine).unwrap_or_default())
    }

    /// The state that the last step chose. Empty for a unit with no controller.
    #[func]
    fn get_unit_state(&self, id: i64) -> StringName {
        self.read("get_unit_state", id, |unit| unit.state().map(ToEngine::engine).unwrap_or_default())
    }

    /// Shows or hides the layer whose node is named `layer`. `values` has a bool per id, or is one for all.
    #[func]
    fn set_layer_visible_many(&mut self, ids: PackedInt64Array, layer: StringName, values: Variant) {
        self.command("set_layer_visible_many", |runtime| {
            for (layer, visible) in layers_with::<u8>(runtime, unit_ids(&ids), &layer, &values)? {
                let visible = visible != 0;
                match layer {
                    UnitLayer::Baked(id, index) => {
                        runtime.change_unit(id, |unit| unit.set_layer_visible(index, visible))
                    }
                    UnitLayer::Node(layer) => layer.node.change(|node| node.set_visible(visible)),
                }
            }
            Ok(())
        });
    }

    /// Sets the frame of the layer whose node is named `layer`, such as a health bar. `values` has an int per id, or is
    /// one for all.
    #[func]
    fn set_layer_frame_many(&mut self, ids: PackedInt64Array, layer: StringName, values: Variant) {
        self.command("set_layer_frame_many", |runtime| {
            for (layer, frame) in layers_with::<i32>(runtime, unit_ids(&ids), &layer, &values)? {
                let (id, index) = match layer {
                    UnitLayer::Baked(id, index) => (id, index),
                    UnitLayer::Node(layer) => layer.place_in(runtime).unwrap_or_default(),
                };
                runtime.change_unit(id, |unit| {
                    // A handler may have loaded a snapshot that gives the id another kind.
                    if index < unit.read().kind().spec().layers.len() {
                        unit.set_layer_frame(index, frame.into());
                    }
                });
            }
            Ok(())
        });
    }
}
