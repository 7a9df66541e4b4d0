//! The state behind a unit made of nodes: a controller with its layers, or a picture by itself.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use throng_core::{ControllerSpec, Kind, KindSpec, Name, Step, Unit, UnitId, UnitMut, UnitRecord};

use super::lists::Items;
use super::{Layer, in_editor};
use crate::classes::throng::Throng2D;
use crate::runtime::Runtime;
use crate::support::checks::{self, Checked};

/// What a controller adds to its layers' kind.
#[derive(Default)]
pub struct Control {
    pub animations: [Name; 4],
    pub states: Items,
    pub random_start: bool,
    /// What the editor shows. Never stored.
    pub preview_state: Name,
    /// 0: as set. Else 1 for right, and clockwise from there in eighths.
    pub preview_facing: u8,
}

impl Control {
    pub fn spec(&self) -> ControllerSpec {
        ControllerSpec {
            animations: self.animations.clone(),
            states: self.states.states(),
            random_start: self.random_start,
        }
    }
}

pub enum Role {
    Controller(Box<RefCell<Control>>),
    Picture(Rc<Layer>),
}

/// A row, held only while the node is in the tree.
pub struct Place {
    pub runtime: Rc<Runtime>,
    pub id: UnitId,
    pub layers: Vec<Rc<Layer>>,
    /// Of the arrays, when the kind was made from them.
    pub fingerprint: u32,
}

pub struct NodeUnit {
    pub node: Gd<Node2D>,
    pub role: Role,
    /// The `throng` property.
    pub throng: Cell<Option<InstanceId>>,
    /// The unit's values while it has no row, unless they are the defaults. In the editor they are the authored ones,
    /// and the row is a preview.
    pub record: RefCell<Option<Box<UnitRecord>>>,
    pub place: RefCell<Option<Place>>,
    pub suspected: Cell<bool>,
    pub previews: bool,
}

impl NodeUnit {
    pub fn new(node: Gd<Node2D>, role: Role) -> Rc<Self> {
        Rc::new(Self {
            previews: in_editor() && matches!(role, Role::Controller(_)),
            node,
            role,
            throng: Cell::new(None),
            record: RefCell::default(),
            place: RefCell::default(),
            suspected: Cell::new(false),
        })
    }

    pub fn control(&self) -> Option<&RefCell<Control>> {
        match &self.role {
            Role::Controller(control) => Some(control),
            Role::Picture(_) => None,
        }
    }

    pub fn is_controller(&self) -> bool {
        self.control().is_some()
    }

    pub fn runtime(&self) -> Option<Rc<Runtime>> {
        self.place.borrow().as_ref().map(|place| place.runtime.clone())
    }

    /// Its id in its throng. None if it is not batched.
    pub fn batched_id(&self) -> Option<UnitId> {
        self.place.borrow().as_ref().filter(|place| place.runtime.emitter.is_some()).map(|place| place.id)
    }

    pub fn seated_layers(&self) -> Vec<Rc<Layer>> {
        self.place.borrow().as_ref().map(|place| place.layers.clone()).unwrap_or_default()
    }

    pub fn starting_record(&self) -> UnitRecord {
        self.record.borrow().as_deref().cloned().unwrap_or_default()
    }

    pub fn chosen_throng(&self) -> Option<Gd<Throng2D>> {
        Gd::try_from_instance_id(self.throng.get()?).ok()
    }

    pub fn choose_throng(self: &Rc<Self>, throng: Option<Gd<Throng2D>>) {
        self.throng.set(throng.map(|throng| throng.instance_id()));
        self.reseat();
    }

    #[inline]
    pub fn row<T>(&self, read: impl FnOnce(Unit) -> T) -> Option<T> {
        let place = self.place.borrow();
        let place = place.as_ref()?;
        place.runtime.state().world.unit(place.id).map(read)
    }

    #[inline]
    pub fn row_mut<T>(&self, write: impl FnOnce(&mut UnitMut) -> T) -> Option<T> {
        let place = self.place.borrow();
        let place = place.as_ref()?;
        place.runtime.state().world.unit_mut(place.id).as_mut().map(write)
    }

    #[inline]
    pub fn read<T>(&self, row: impl FnOnce(Unit) -> T, record: impl FnOnce(&UnitRecord) -> T) -> T {
        let live = if self.previews { None } else { self.row(row) };
        live.unwrap_or_else(|| record(self.record.borrow().as_deref().unwrap_or(&UnitRecord::default())))
    }

    #[inline]
    pub fn write(self: &Rc<Self>, row: impl FnOnce(&mut UnitMut), record: impl FnOnce(&mut UnitRecord)) {
        if self.previews || self.row_mut(row).is_none() {
            record(self.record.borrow_mut().get_or_insert_default());
            self.reseat();
        }
    }

    pub fn change_control(self: &Rc<Self>, change: impl FnOnce(&mut Control)) {
        self.control().inspect(|control| change(&mut control.borrow_mut()));
        self.reseat();
        self.node.clone().update_configuration_warnings();
    }

    /// The kind that it would be with no layers.
    pub fn bare_kind(&self) -> Result<Kind, throng_core::LimitError> {
        Kind::new(KindSpec { controller: self.control().map(|control| control.borrow().spec()), ..KindSpec::default() })
    }

    /// Looks at the kind, or at as much of one as there is without layers.
    pub fn with_states<T>(self: &Rc<Self>, look: impl Fn(&Kind) -> Checked<T>) -> Checked<T> {
        self.settle();
        self.row(|unit| look(unit.kind())).unwrap_or_else(|| look(&self.bare_kind()?))
    }

    fn state(self: &Rc<Self>, name: &str) -> Checked<throng_core::StateId> {
        let find = |kind: &Kind| kind.state(name).ok_or_else(|| checks::unknown("state", name, kind.state_names()));
        self.with_states(find).or_else(|_| {
            self.audit();
            self.with_states(find)
        })
    }

    pub fn hold(self: &Rc<Self>, name: &str, seconds: f64) -> Checked {
        let state = self.state(name)?;
        self.write(|unit| unit.hold(state, seconds), |record| record.hold(name, seconds));
        Ok(())
    }

    pub fn trigger(self: &Rc<Self>, name: &str) -> Checked {
        let state = self.state(name)?;
        self.write(|unit| unit.trigger(state), |record| record.trigger(name));
        Ok(())
    }

    /// Steps a unit that has no throng.
    pub fn step_alone(self: &Rc<Self>, seconds: f64) {
        let Some(runtime) = self.runtime().filter(|runtime| runtime.emitter.is_none()) else { return };
        let audible = !self.seated_layers().iter().any(|layer| layer.previewing.get());
        // Its runtime is its own, so no other step can be under way.
        let _ = runtime.step(Step::of(seconds), audible);
        self.seated_layers().iter().for_each(|layer| layer.redraw_if_changed());
    }
}
