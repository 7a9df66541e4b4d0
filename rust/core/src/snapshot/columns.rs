//! Lists a table's saved columns: the dense ones and the layers' here, and the declared fields through their tags.

use std::convert::identity;

use glam::Vec2;

use crate::base::limits::MAGNITUDE;
use crate::base::range::{FINITE, MAX_TICKS, TIME, VECTOR, any, valid_range};
use crate::clip::Heading;
use crate::kind::Kind;
use crate::storage::encoding::Presence::{Always, PerUnit, UnlessAll};
use crate::storage::encoding::{ColumnVisitor, SavedColumn};
use crate::storage::flags::{track, unit};
use crate::storage::{Columns, ListColumns};

/// The flags that are saved, each with the bit that it has in snapshots. The rest are worked out on loading.
const UNIT_FLAGS: u16 = saved_flags(&[
    (unit::DIRTY, 1),
    (unit::IN_PASS, 3),
    (unit::AWAITING_STATE, 4),
    (unit::HIDDEN, 6),
    (unit::CORPSE, 9),
    (unit::ATTACKS, 10),
    (unit::HAND_FLIP, 11),
]);
const LAYER_FLAGS: u16 = saved_flags(&[
    (track::FLIP, 0),
    (track::PLAYING, 1),
    (track::HAND_FLIP, 3),
    (track::FORCE_LOOP, 4),
    (track::FORCE_ONCE, 5),
    (track::ENTERING, 7),
    (track::TURNS, 9),
    (track::HIDDEN, 10),
]);

/// The mask of these flags. It fails to compile if one is no longer at its saved bit.
const fn saved_flags(flags: &[(u16, u32)]) -> u16 {
    let [(flag, bit), rest @ ..] = flags else { return 0 };
    assert!(*flag == 1 << *bit, "a saved flag has moved: translate it when saving and loading");
    *flag | saved_flags(rest)
}

pub(super) fn hold_timer_tag(state: usize) -> String {
    format!("hold_timer/{state}")
}

pub(super) fn layer_tag(layer: usize, name: &str) -> String {
    format!("layer/{layer}/{name}")
}

/// Steps can carry a unit past the limit. It is saved at the limit, so that whatever was saved can be loaded.
#[inline(always)]
fn clamped(vector: Vec2) -> Vec2 {
    vector.clamp(Vec2::splat(-MAGNITUDE), Vec2::splat(MAGNITUDE))
}

/// Describes a column from its tag, presence and range, and its path within the rows.
macro_rules! column {
    ($tag:expr, $presence:expr, $range:expr, $list:ident[$index:expr] $(.$name:ident)?) => {
        SavedColumn {
            tag: $tag.into(),
            presence: $presence,
            range: $range,
            index: $index,
            get: |rows, index| &rows.$list[index]$(.$name)?,
            get_mut: |rows, index| &mut rows.$list[index]$(.$name)?,
        }
    };
    ($tag:expr, $presence:expr, $range:expr, $name:ident) => {
        SavedColumn {
            tag: $tag.into(),
            presence: $presence,
            range: $range,
            index: 0,
            get: |rows, _| &rows.$name,
            get_mut: |rows, _| &mut rows.$name,
        }
    };
}

/// Shows the visitor every saved column of a table of this kind. The ids come first.
pub(super) fn visit_all(kind: &Kind, visitor: &mut impl ColumnVisitor) {
    let flags = valid_range!(|flags| flags & !UNIT_FLAGS == 0, "known flags");
    let heading = valid_range!(|heading| is_heading(heading), "a known heading");
    visitor.visit(column!("id", PerUnit, any(), ids), identity);
    visitor.visit(column!("spawn_index", Always, any(), spawn_index), identity);
    visitor.visit(column!("flags", Always, flags, flags), |flags| flags & UNIT_FLAGS);
    visitor.visit(column!("position", Always, VECTOR, position), clamped);
    visitor.visit(column!("velocity", Always, VECTOR, velocity), clamped);
    visitor.visit(column!("state", Always, any(), state), identity);
    visitor.visit(column!("heading", Always, heading, heading), identity);
    Columns::visit_saved(visitor);
    ListColumns::visit_saved(visitor);
    for state in 0..kind.state_names().count() {
        visitor.visit(column!(hold_timer_tag(state), UnlessAll(0), TIME, hold_timers[state]), identity);
    }
    for layer in 0..kind.layers.len() {
        visit_layer(layer, visitor);
    }
}

fn is_heading(heading: Heading) -> bool {
    usize::from(heading.0) < Heading::COUNT
}

fn visit_layer(layer: usize, visitor: &mut impl ColumnVisitor) {
    let tag = |name| layer_tag(layer, name);
    let time = valid_range!(|time| (-MAX_TICKS / 8..=MAX_TICKS / 8).contains(&time), "a time within 6 years of 0");
    let flags = valid_range!(|flags| flags & !LAYER_FLAGS == 0, "known flags");
    visitor.visit(column!(tag("frame"), PerUnit, any(), tracks[layer].frame_index), identity);
    visitor.visit(column!(tag("time_left"), Always, time, tracks[layer].time_left), identity);
    visitor.visit(column!(tag("flags"), Always, flags, tracks[layer].flags), |flags| flags & LAYER_FLAGS);
    visitor.visit(column!(tag("speed_scale"), UnlessAll(1.0), FINITE, tracks[layer].speed_scale), identity);
    visitor.visit(column!(tag("custom_speed"), UnlessAll(1.0), FINITE, tracks[layer].custom_speed), identity);
}
