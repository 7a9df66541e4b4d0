//! The state behind a unit made of nodes: a controller with its layers, or a sprite by itself.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use throng_core::{
    ControllerSpec, Kind, KindSpec, LimitError, Name, Naming, StateId, Unit, UnitId, UnitMut, UnitRecord,
};

use super::lists::Items;
use super::profiles::Profiles;
use super::{Layer, in_editor};
use crate::runtime::Runtime;
use crate::support::checks::{self, Checked};
use crate::support::node_handle::NodeHandle;

/// What a controller adds to its layers' kind.
#[derive(Default)]
pub struct Control {
    pub animations: [Name; 4],
    pub states: Items,
    pub random_start: bool,
    pub profiles: Profiles,
    pub naming: Naming,
    /// The state that the editor shows. Never stored.
    pub preview_state: Name,
    /// The direction that the editor shows. 0: as set. Else 1 for right, and clockwise from there in eighths.
    pub preview_facing: u8,
}

impl Control {
    pub fn spec(&self) -> ControllerSpec {
        ControllerSpec {
            animations: self.animations.clone(),
            states: self.states.states(),
            random_start: self.random_start,
            attack: self.profiles.attack_spec(),
            contact: self.profiles.contact_spec(),
            naming: self.naming.clone(),
        }
    }
}

enum Role {
    Controller(Box<RefCell<Control>>),
    Sprite(Rc<Layer>),
}

/// A unit's row in a world.
pub(super) struct Attachment {
    pub runtime: Rc<Runtime>,
    pub id: UnitId,
    pub layers: Vec<Rc<Layer>>,
    /// Of the array properties, when the kind was made from them.
    pub fingerprint: u32,
}

pub struct NodeUnit {
    pub node: NodeHandle,
    role: Role,
    /// The `throng` property.
    pub(super) throng: Cell<Option<InstanceId>>,
    /// The unit's values while it has no row, unless they are the defaults. In the editor they are the authored ones,
    /// and the row is a preview.
    pub(super) record: RefCell<Option<Box<UnitRecord>>>,
    /// Whether it is to have a row: its node has entered the tree and not begun to leave, and is no controller's layer.
    /// `is_inside_tree` cannot tell, as it still holds while the tree's signals report a node's leaving.
    pub(super) active: Cell<bool>,
    pub(super) attachment: RefCell<Option<Attachment>>,
    /// Whether it is in its runtime's list of nodes to check for edits.
    pub(super) dirty: Cell<bool>,
    /// Whether it sits out the coming step.
    pub(super) waiting: Cell<bool>,
    /// The frame in whose `_process` callbacks its sprite last stopped playing.
    pub(super) stopped_in: Cell<Option<u64>>,
    /// Whether it is a controller in the editor.
    pub(super) previews: bool,
}

impl NodeUnit {
    pub fn of_controller(node: Gd<Node2D>) -> Rc<Self> {
        Self::new(node, Role::Controller(Box::default()))
    }

    pub fn of_sprite(node: Gd<Node2D>) -> Rc<Self> {
        Self::new(node.clone(), Role::Sprite(Layer::new(node)))
    }

    fn new(node: Gd<Node2D>, role: Role) -> Rc<Self> {
        Rc::new(Self {
            previews: matches!(role, Role::Controller(_)) && in_editor(),
            node: NodeHandle::new(node),
            role,
            throng: Cell::new(None),
            record: RefCell::default(),
            active: Cell::new(false),
            attachment: RefCell::default(),
            dirty: Cell::new(false),
            waiting: Cell::new(false),
            stopped_in: Cell::new(None),
        })
    }

    /// `None` for a sprite.
    pub fn control(&self) -> Option<&RefCell<Control>> {
        match &self.role {
            Role::Controller(control) => Some(control),
            Role::Sprite(_) => None,
        }
    }

    /// `None` for a controller.
    pub fn own_layer(&self) -> Option<&Rc<Layer>> {
        match &self.role {
            Role::Controller(_) => None,
            Role::Sprite(layer) => Some(layer),
        }
    }

    pub fn is_controller(&self) -> bool {
        self.control().is_some()
    }

    pub fn runtime(&self) -> Option<Rc<Runtime>> {
        self.attachment.borrow().as_ref().map(|attachment| attachment.runtime.clone())
    }

    /// Its id in its throng. `None` if it has no throng.
    pub fn id_in_throng(&self) -> Option<UnitId> {
        let attachment = self.attachment.borrow();
        attachment.as_ref().filter(|attachment| attachment.runtime.has_throng()).map(|attachment| attachment.id)
    }

    /// The layers of its row, which lag behind [`Self::layers`] until it is attached again.
    pub fn attached_layers(&self) -> Vec<Rc<Layer>> {
        self.attachment.borrow().as_ref().map(|attachment| attachment.layers.clone()).unwrap_or_default()
    }

    /// The values that it would start from, were it to enter the tree now.
    pub fn starting_record(&self) -> UnitRecord {
        self.record.borrow().as_deref().cloned().unwrap_or_default()
    }

    /// What the `throng` property names, unless that has been freed.
    pub fn chosen_throng<T: GodotClass>(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.throng.get()?).ok()
    }

    pub fn choose_throng<T: GodotClass>(self: &Rc<Self>, throng: Option<Gd<T>>) {
        self.throng.set(throng.map(|throng| throng.instance_id()));
        self.reattach();
    }

    /// Reads its row, if it has one.
    #[inline]
    pub fn row<T>(&self, read: impl FnOnce(Unit) -> T) -> Option<T> {
        let attachment = self.attachment.borrow();
        let attachment = attachment.as_ref()?;
        attachment.runtime.state().world.unit(attachment.id).map(read)
    }

    /// Writes its row, if it has one.
    #[inline]
    pub fn row_mut<T>(&self, write: impl FnOnce(&mut UnitMut) -> T) -> Option<T> {
        let attachment = self.attachment.borrow();
        let attachment = attachment.as_ref()?;
        attachment.runtime.state().world.unit_mut(attachment.id).as_mut().map(write)
    }

    /// Reads a property from the row or the record, whichever holds it now.
    #[inline]
    pub fn read<T>(&self, row: impl FnOnce(Unit) -> T, record: impl FnOnce(&UnitRecord) -> T) -> T {
        let live = if self.previews { None } else { self.row(row) };
        live.unwrap_or_else(|| record(self.record.borrow().as_deref().unwrap_or(&UnitRecord::default())))
    }

    /// Writes a property to the row or the record, whichever holds it now.
    #[inline]
    pub fn write(self: &Rc<Self>, row: impl FnOnce(&mut UnitMut), record: impl FnOnce(&mut UnitRecord)) {
        if self.previews || self.row_mut(row).is_none() {
            record(self.record.borrow_mut().get_or_insert_default());
            if self.previews {
                self.reattach();
            }
        }
    }

    /// Changes a controller's rules, and moves the unit to the kind that they now make.
    pub fn change_control(self: &Rc<Self>, change: impl FnOnce(&mut Control)) {
        if let Some(control) = self.control() {
            change(&mut control.borrow_mut());
        }
        self.reattach();
        self.node.change(|node| node.update_configuration_warnings());
    }

    /// The kind that it would be with no layers.
    pub fn bare_kind(&self) -> Result<Kind, LimitError> {
        Kind::new(KindSpec { controller: self.control().map(|control| control.borrow().spec()), ..KindSpec::default() })
    }

    /// Reads the states of its kind, whether or not it has a row.
    pub fn with_states<T>(self: &Rc<Self>, read: impl Fn(&Kind) -> Checked<T>) -> Checked<T> {
        if let Some(runtime) = self.runtime() {
            runtime.flush_dirty();
        }
        self.row(|unit| read(unit.kind())).unwrap_or_else(|| read(&self.bare_kind()?))
    }

    fn state(self: &Rc<Self>, name: &str) -> Checked<StateId> {
        let find = |kind: &Kind| kind.state(name).ok_or_else(|| checks::unknown("state", name, kind.state_names()));
        // The state may have been appended to an array that a script kept.
        self.with_states(find).or_else(|_| {
            self.follow_array_edits();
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
}
