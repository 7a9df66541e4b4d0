//! The timing of a swing, which is one pass of the attack clip: whether it is under way, when it lands, and its cooldown.

use std::ops::Range;

use super::attack;
use crate::base::simd::{BLOCK, matching, ones, passing};
use crate::base::time::{Ticks, scaled, ticks};
use crate::kind::AttackSpec;
use crate::storage::flags::{track, unit};
use crate::storage::{Chunk, Unit, UnitMut, What};

/// The frame event at which a swing lands.
const HIT_EVENT: &str = "hit";

/// The cooldown, in seconds, of an attack that has neither a cooldown nor a clip that takes time.
const INSTANT_COOLDOWN: f64 = 1.0;

/// The most passes of its clip that land in one step, however long that is.
const MAX_PASSES: Ticks = 64;

/// How far a unit's attack clip has played, measured from the end that it started at.
struct Progress {
    time: Ticks,
    length: Ticks,
    /// How much of the clip this step plays.
    played: Ticks,
    backwards: bool,
}

/// `None` if the unit's lead layer plays no clip that takes time.
fn progress(unit: Unit, step: Ticks) -> Option<Progress> {
    let (track, clips) = unit.layer(unit.kind.lead)?;
    let clip = clips.clip_at(track.frame_index[unit.row]);
    let played = scaled(step, track.speed(unit.row));
    let forwards = track.time(unit.row, clips).clamp(0, clip.length);
    let time = if played < 0 { clip.length - forwards } else { forwards };
    let runs = clip.runs && unit.kind.layers[unit.kind.lead].follows_state;
    runs.then_some(Progress { time, length: clip.length, played: played.abs(), backwards: played < 0 })
}

/// A bit for each row of a block that is in the same pass of its attack clip as in the last step.
#[inline(always)]
pub(crate) fn find_swinging(chunk: &mut Chunk, block: Range<usize>, step: Ticks) -> u64 {
    let Some(attack) = chunk.kind.states.as_ref().map(|states| states.attack) else { return 0 };
    let present = matching(&chunk.rows.flags[block.clone()], unit::DESPAWNED, 0);
    let attacking = present & passing(&chunk.rows.state[block.clone()], |state| state == attack);
    let mut swinging = 0;
    for at in ones(attacking | present & !chunk.rows.values.swing_time.holding(block.start, 0)) {
        let row = block.start + at;
        let before = chunk.rows.values.swing_time.get(row);
        let now = progress(chunk.unit(row), step).filter(|now| {
            attacking >> at & 1 != 0 && (before..now.length).contains(&now.time) && now.played < now.length
        });
        swinging |= u64::from(now.is_some()) << at;
        chunk.rows.values.swing_time.set(row, now.map_or(0, |now| now.time));
    }
    swinging
}

/// Runs down cooldowns, and notes each swing that lands in this step. It comes after states are chosen and before
/// clips advance.
pub(crate) fn land(chunk: &mut Chunk, step: Ticks) {
    if chunk.rows.values.cooldown.uniform() != Some(0) {
        chunk.rows.values.cooldown.update_all(|left| (left - step.abs()).max(0));
    }
    if chunk.kind.attack().is_none() || step == 0 {
        return;
    }
    let kind = chunk.kind.clone();
    let (Some(spec), Some(states)) = (kind.attack(), &kind.states) else { return };
    let hit_event = kind.event_names.iter().position(|name| &**name == HIT_EVENT).map(|index| index as u16);
    for first in (0..chunk.rows.len()).step_by(BLOCK) {
        for at in ones(matching(&chunk.rows.flags[first..], unit::ATTACKS | unit::DESPAWNED, unit::ATTACKS)) {
            if chunk.rows.state[first + at] == states.attack {
                land_one(&mut chunk.unit_mut(first + at), spec, hit_event, step);
            }
        }
    }
}

fn land_one(unit: &mut UnitMut, spec: &AttackSpec, hit_event: Option<u16>, step: Ticks) {
    let row = unit.row;
    let Some(Progress { time, length, played, backwards }) = progress(unit.read(), step) else {
        let cooldown = if spec.cooldown > 0.0 { spec.cooldown } else { INSTANT_COOLDOWN };
        unit.rows.values.cooldown.set(row, (ticks(cooldown) - step.abs()).max(0));
        return unit.rows.report(row, 0, What::SwingLanded);
    };
    let lead = &unit.rows.tracks[unit.kind.lead];
    let repeats = spec.cooldown == 0.0 && lead.has(row, track::LOOPS);
    let speed = lead.speed(row).abs();
    let end = if repeats { (time + played).min(length.saturating_mul(MAX_PASSES)) } else { length.min(time + played) };

    let mut hits = 0;
    for_each_hit_time(unit.read(), hit_event, length, |hit_time| {
        let hit_time = if backwards { length - hit_time } else { hit_time }.clamp(1, length);
        hits += (end - hit_time).div_euclid(length) - (time - hit_time).div_euclid(length);
    });
    for _ in 0..hits {
        unit.rows.report(row, 0, What::SwingLanded);
    }
    // The cooldown is set at the hit, so that it also follows a swing that the target's death cuts short.
    if hits > 0 && spec.cooldown > 0.0 {
        let rest_of_swing = scaled(length - time - played, 1.0 / speed);
        unit.rows.values.cooldown.set(row, scaled(rest_of_swing + ticks(spec.cooldown), 1.0).max(0));
    }
    if !repeats && end == length {
        attack::end_swing(unit);
    }
}

/// Visits the time of each hit event in the first layer whose clip has any, or else the middle of the clip.
fn for_each_hit_time(unit: Unit, hit_event: Option<u16>, length: Ticks, mut visit: impl FnMut(Ticks)) {
    for (layer, track) in unit.kind.layers.iter().zip(&unit.rows.tracks) {
        if hit_event.is_none() || !layer.follows_state || layer.has_events.is_empty() {
            continue;
        }
        let mut found = false;
        for index in layer.clips.clip_at(track.frame_index[unit.row]).frame_range() {
            if layer.has_events[index] && layer.events_at(index as u32).any(|event| Some(event) == hit_event) {
                let frame = layer.clips.all_frames()[index];
                visit(frame.end - frame.ticks);
                found = true;
            }
        }
        if found {
            return;
        }
    }
    visit(length / 2);
}
