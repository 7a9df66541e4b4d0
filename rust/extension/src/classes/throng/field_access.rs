//! Reads and writes one field of many units, of which some may be nodes.

use godot::prelude::*;
use throng_core::{Unit, UnitId, UnitMut, World};

use super::units::report_stale;
use super::values::{Item, Values};
use super::{Throng2D, attempt};
use crate::runtime::{Runtime, RuntimeState};
use crate::support::checks::Checked;
use crate::support::convert::unit_ids;

/// Where a field's value is kept when the unit is a node.
#[derive(Clone, Copy)]
pub(super) enum Location<T> {
    Row,
    /// In the row, and this writes an array of values more quickly than the field's setter does.
    RowInBulk(fn(&mut World, &[UnitId], &[T])),
    /// In the row, and the node's layers emit their signals when it changes.
    Playhead,
    /// In a property of the node, which the row only copies. The getter and the setter take the node and the throng.
    Property(fn(&Gd<Node2D>, &Gd<Node2D>) -> T, fn(&mut Gd<Node2D>, &Gd<Node2D>, T)),
}

impl<T: Item> Location<T>
where
    PackedArray<T>: FromGodot,
{
    #[inline]
    fn get(self, runtime: &Runtime, state: &RuntimeState, id: UnitId, get: impl Fn(Unit) -> T) -> Option<T> {
        if let Self::Property(get_property, _) = self
            && let Some(entry) = state.nodes.get(id)
            && let Some(throng) = runtime.throng().filter(|throng| throng.is_inside_tree())
        {
            return Some(get_property(entry.root()?, throng));
        }
        state.world.readable(id).map(get)
    }

    /// Reads each id's value into the same place in `into`, and logs one error for all the stale ids.
    #[inline]
    pub(super) fn get_all(
        self,
        call: &str,
        runtime: &Runtime,
        ids: &[UnitId],
        into: &mut [T],
        get: impl Fn(Unit) -> T + Copy,
    ) {
        let state = runtime.state();
        let mut stale = None;
        for (&id, into) in ids.iter().zip(into) {
            *into = self.get(runtime, &state, id, get).unwrap_or_else(|| {
                if id != UnitId::NONE {
                    stale.get_or_insert((id, 0)).1 += 1;
                }
                T::default()
            });
        }
        drop(state);
        if let Some((first, count)) = stale {
            report_stale(call, first, count);
        }
    }

    /// As [`Self::get_all`], into a new array.
    #[inline]
    pub(super) fn get_many(
        self,
        call: &str,
        runtime: &Runtime,
        ids: &PackedInt64Array,
        get: impl Fn(Unit) -> T + Copy,
    ) -> PackedArray<T> {
        let mut values = PackedArray::<T>::new();
        values.resize(ids.len());
        self.get_all(call, runtime, unit_ids(ids), values.as_mut_slice(), get);
        values
    }

    /// Writes the rows, and gives the ids that have to be set through their nodes, which may run scripts.
    #[inline]
    fn set_rows(
        self,
        runtime: &Runtime,
        ids: &[UnitId],
        values: &Values<T>,
        set: impl Fn(&mut UnitMut, T),
    ) -> Vec<(UnitId, T)> {
        let mut state = runtime.state();
        let mut nodes = Vec::new();
        if let (Self::RowInBulk(set_all), Values::Each(each)) = (self, values) {
            set_all(&mut state.world, ids, each.as_slice());
            return nodes;
        }
        for (&id, value) in ids.iter().zip(values.iter()) {
            if id.is_node() && !matches!(self, Self::Row | Self::RowInBulk(_)) {
                nodes.push((id, value));
            } else if let Some(mut unit) = state.world.unit_mut(id) {
                set(&mut unit, value);
            }
        }
        nodes
    }

    fn set_node(self, runtime: &Runtime, id: UnitId, value: T, set: impl Fn(&mut UnitMut, T)) {
        let Self::Property(_, set_property) = self else { return runtime.change_unit(id, |unit| set(unit, value)) };
        let node = runtime.state().nodes.get(id).and_then(|entry| entry.root().cloned());
        if let Some((mut node, throng)) = node.zip(runtime.throng().filter(|throng| throng.is_inside_tree())) {
            set_property(&mut node, throng, value);
        }
    }
}

impl Throng2D {
    #[inline]
    pub(super) fn set_field<T: Item>(
        &mut self,
        call: &str,
        ids: &[UnitId],
        values: Checked<Values<T>>,
        location: Location<T>,
        set: impl Fn(&mut UnitMut, T) + Copy,
    ) where
        PackedArray<T>: FromGodot,
    {
        let nodes = attempt(call, || Ok(location.set_rows(&self.runtime, ids, &values?, set)));
        if !nodes.is_empty() {
            self.command(call, |runtime| {
                nodes.into_iter().for_each(|(id, value)| location.set_node(runtime, id, value, set));
                Ok(())
            });
        }
    }
}
