//! The unit fields that are stored as sparse columns or as lists, each declared once.
//!
//! A declaration gives the field its column in every chunk, its place in [`Values`], its default, its entry in
//! [`RANGES`] and, where they are named, its accessors and its column in snapshots:
//!
//! ```text
//! pub radius: f32 = 8.0, range SIZE, tag "radius", get radius, set set_radius;
//! ```
//!
//! | part | |
//! |---|---|
//! | `range` | the values that a script may set and a snapshot may hold |
//! | `tag` | its name in snapshots. Once released, neither the tag, the type nor the default may change |
//! | `get` | a getter of this name on [`Unit`] and [`UnitRecord`] |
//! | `set` | a setter on [`UnitMut`] and [`UnitRecord`]. With `then f`, the row's setter ends by calling `f` |

use glam::{Mat2, Vec2, Vec4};

use super::command::{COMMAND, Command};
use super::declare::{fields, lists};
use super::encoding::{ColumnVisitor, Presence, SavedColumn, SavedList};
use super::list::{Datum, Effect, ListColumn, RecentHit};
use super::route::{Jam, NO_POINT, ROUTE, Route};
use super::{Column, DrawOrder, Unit, UnitMut, UnitRecord};
use crate::base::id::UnitId;
use crate::base::range::*;
use crate::base::time::{Ticks, ticks};

fields! {
    // Appearance.

    /// Where not zero, the unit faces this way whatever its velocity.
    pub facing: Vec2 = Vec2::ZERO, range VECTOR, tag "facing", get facing, set set_facing then mark_dirty;
    pub scale: Vec2 = Vec2::ONE, range VECTOR, tag "scale", get scale, set set_scale then update_basis;
    pub rotation: f32 = 0.0, range FINITE, tag "rotation", get rotation, set set_rotation then update_basis;
    /// Scale and rotation as one matrix, for drawing. A node's comes from its transform instead.
    pub(crate) basis: Mat2 = Mat2::IDENTITY, range any(), get basis, set set_basis then update_styled_flag;
    pub tint: Vec4 = Vec4::ONE, range COLOR, tag "tint", get tint, set set_tint then update_styled_flag;
    /// A number for the game's own shader.
    pub custom: f32 = 0.0, range FINITE, tag "custom", get custom, set set_custom then update_styled_flag;
    /// Set for the unit of a batched node. Any other is sorted by its position and its spawn index.
    pub(crate) draw_order: Option<DrawOrder> = None, range any();
    /// How long its flash has left.
    pub(crate) flash: Ticks = 0, range TIME, tag "flash";

    // States.

    /// The states that are held, a bit each.
    pub(crate) held: u64 = 0, range any(), tag "held";
    /// The states triggered since the last step, a bit each.
    pub(crate) triggered: u64 = 0, range any(), tag "triggered";

    // Life and death.

    pub health: f32 = 1.0, range NUMBER, tag "health", get health, set set_health then update_dead_flag;
    /// Healing stops here.
    pub health_cap: f32 = f32::INFINITY, range POSITIVE, tag "health_cap", get health_cap, set set_health_cap;
    /// The health that it had when it first got a row. 0 until then.
    pub(crate) starting_health: f32 = 0.0, range NUMBER, tag "starting_health";
    /// Time until a baked unit despawns. Negative: never.
    pub lifetime: Ticks = ticks(-1.0), range SIGNED_TIME, tag "lifetime";
    /// Time from the end of its death clip to despawning. Negative: it stays.
    pub corpse_time: Ticks = ticks(-1.0), range SIGNED_TIME, tag "corpse_time";
    /// How long it has been a corpse.
    pub(crate) corpse_age: Ticks = 0, range SIGNED_TIME, tag "corpse_age";

    // Steering.

    /// Pixels a second under a command.
    pub move_speed: f32 = 100.0, range SIZE, tag "move_speed", get move_speed, set set_move_speed;
    /// The circle that queries and other units see.
    pub radius: f32 = 8.0, range SIZE, tag "radius", get radius, set set_radius;
    pub mass: f32 = 1.0, range NOT_NEGATIVE, tag "mass", get mass, set set_mass;
    pub blocked_by_obstacles: bool = true, range any(), tag "blocked_by_obstacles",
        get blocked_by_obstacles, set set_blocked_by_obstacles;
    pub(crate) command: Command = Command::None, range COMMAND, tag "command";
    /// The point that it was sent to, which it keeps after it has arrived.
    pub(crate) destination: Vec2 = NO_POINT, range OFFSET, tag "destination";
    /// The point at which it last arrived, and whether it is going back there as a wall hides the next.
    pub(crate) last_destination: Vec2 = NO_POINT, range OFFSET, tag "last_destination";
    pub(crate) is_backtracking: bool = false, range any(), tag "is_backtracking";
    /// For how many more checks its last point counts as newly given.
    pub(crate) new_point_checks: u8 = 0, range any(), tag "new_point_checks";
    /// Whether it waits behind others on its way to a point: a script leads it, or walls have closed its lane.
    pub(crate) waits_its_turn: bool = false, range any(), tag "is_led";
    pub(crate) route: Route = Route::NONE, range ROUTE, tag "route";
    /// What is left of its knock-back.
    pub(crate) impulse: Vec2 = Vec2::ZERO, range VECTOR, tag "impulse";
    /// Pixels along its lane.
    pub(crate) progress: f32 = 0.0, range NUMBER, tag "progress", get progress;
    /// The index of the lane's point that it is walking to.
    pub(crate) lane_segment: u32 = 0, range any(), tag "lane_segment";
    pub(crate) wander_radius: f32 = 0.0, range SIZE, tag "wander_radius";
    /// The seconds that it pauses between walks, and those left of the current pause.
    pub(crate) wander_pause: f32 = 0.0, range SIZE, tag "wander_pause";
    pub(crate) pause_left: f32 = 0.0, range SIZE, tag "pause_left";

    // In a crowd.

    /// It separates only from units on the same layer.
    pub separation_layer: u8 = 0, range SEPARATION_LAYER, tag "separation_layer",
        get separation_layer, set set_separation_layer;
    pub idle_when_blocked: bool = false, range any(), tag "idle_when_blocked",
        get idle_when_blocked, set set_idle_when_blocked;
    /// Whether it is idle for that reason, whatever its velocity.
    pub(crate) is_blocked_idle: bool = false, range any(), tag "is_blocked_idle";
    /// Where it was at its last check, and at how many checks in a row it has got nowhere.
    pub(crate) checked_position: Vec2 = Vec2::ZERO, range OFFSET, tag "checked_position";
    pub(crate) stuck_checks: u8 = 0, range any(), tag "stuck_checks";
    pub(crate) jam: Jam = Jam::None, range any(), tag "jam";
    /// For how many checks it has been walking round units that cannot move.
    pub(crate) detour_checks: u8 = 0, range any(), tag "detour_checks";
    /// On a bypass, the point that it heads for and the one where that ends.
    pub(crate) bypass_point: Vec2 = Vec2::ZERO, range VECTOR, tag "bypass_point";
    pub(crate) bypass_exit: Vec2 = Vec2::ZERO, range VECTOR, tag "bypass_exit";
    /// Whether it goes back to where it arrived, and how far it has been pushed from there.
    pub(crate) holds_place: bool = false, range any(), tag "holds_place";
    pub(crate) displacement: Vec2 = Vec2::ZERO, range OFFSET, tag "displacement";

    // Combat.

    pub team: u8 = 0, range TEAM, tag "team", get team, set set_team;
    /// How near its target it attacks, edge to edge. Negative: never by itself.
    pub attack_range: f32 = -1.0, range FINITE, tag "attack_range", get attack_range, set set_attack_range;
    /// The teams that it engages, a bit each.
    pub(crate) engage_teams: u32 = 0, range any(), tag "engage_teams";
    /// How near an enemy's centre must be for it to engage.
    pub(crate) engage_distance: f32 = f32::INFINITY, range NOT_NEGATIVE, tag "engage_distance";
    /// How far it goes from where a fight began, and where that was.
    pub(crate) leash: f32 = f32::INFINITY, range NOT_NEGATIVE, tag "leash";
    pub(crate) leash_anchor: Vec2 = NO_POINT, range OFFSET, tag "leash_anchor";
    /// Whether it has passed its leash, and so ignores enemies until it is back.
    pub(crate) is_called_back: bool = false, range any(), tag "is_called_back";
    /// The unit that it went for in the last step.
    pub(crate) target: UnitId = UnitId::NONE, range any(), tag "target", get target;
    /// While it attacks, the offset to its target, which it faces unless `facing` is set. Else zero.
    pub(crate) aim: Vec2 = Vec2::ZERO, range OFFSET, tag "aim";
    /// How far into its attack clip it was in the last step.
    pub(crate) swing_time: Ticks = 0, range TIME, tag "swing_time";
    /// How long until it may begin another swing.
    pub(crate) cooldown: Ticks = 0, range TIME, tag "cooldown";
    /// The velocity that it had, with no command, when its fight began, and takes up again after it.
    pub(crate) resume_velocity: Vec2 = Vec2::ZERO, range OFFSET, tag "resume_velocity";

    // Contact and effects.

    /// The teams that its contact hits, if they are not its kind's.
    pub(crate) hit_teams: Option<u32> = None, range any(), tag "hit_teams";
    /// The damage of its contact, if that is not its kind's.
    pub(crate) contact_damage: Option<f32> = None, range OPTIONAL_NUMBER, tag "contact_damage";
    /// How many of its kind's `max_hits` it has made.
    pub(crate) hit_count: u32 = 0, range any(), tag "hit_count";
    /// Whether an attack fired it. No one engages or hits such a unit.
    pub(crate) is_projectile: bool = false, range any(), tag "is_projectile";
    /// The product of its effects' speed factors.
    pub(crate) speed_factor: f32 = 1.0, range SPEED_FACTOR, tag "speed_factor", get speed_factor;
    /// The product of its effects' tints.
    pub(crate) effect_tint: Vec4 = Vec4::ONE, range COLOR, tag "effect_tint", get effect_tint,
        set set_effect_tint then update_styled_flag;

    // The game's own.

    pub tag: i64 = 0, range any(), tag "tag", get tag, set set_tag;
}

// The fields of which a unit has any number of entries.
lists! {
    effects: Effect, tag "effects";
    /// The effect of the attack that fired it, which it applies to those that it hits.
    carried_effects: Effect, tag "carried_effects";
    recent_hits: RecentHit, tag "recent_hits";
    data: Datum, tag "data";
}
