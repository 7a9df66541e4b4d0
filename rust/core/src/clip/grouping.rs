//! Groups the clips whose names differ only in their direction.

use std::collections::{BTreeMap, HashMap};

use super::Name;
use super::direction_words::{Direction, Side, split_loosely, split_number, split_strictly};
use super::directional_set::DirectionalSet;

/// A clip's index, the rest of its name, and its direction.
type Reading = (u16, String, Direction);

pub(super) struct Grouping {
    pub sets: Vec<DirectionalSet>,
    /// Each clip that is in a set, with that set's index.
    pub members: Vec<(u16, u16)>,
}

/// `clips` are sorted by index. `numbered` has the direction that each number in a name stands for.
pub(super) fn group(clips: &[(u16, &Name)], numbered: &[Option<Direction>]) -> Grouping {
    let strict: HashMap<u16, (&str, Direction)> =
        clips.iter().filter_map(|&(clip, name)| Some((clip, split_strictly(name)?))).collect();
    let mut readings: BTreeMap<u16, (String, Direction)> =
        strict.iter().map(|(&clip, &(rest, direction))| (clip, (rest.to_owned(), direction))).collect();
    let loose = clips.iter().filter_map(|&(clip, name)| split_loosely(name).map(|(rest, way)| (clip, rest, way)));
    for group in by_rest(loose).into_iter().filter(|group| has_several_directions(group)) {
        readings.extend(group.into_iter().map(|(clip, rest, direction)| (clip, (rest, direction))));
    }
    let undirected = clips.iter().filter(|(clip, _)| !readings.contains_key(clip));
    let numbers = undirected.filter_map(|&(clip, name)| split_number(name).map(|(rest, number)| (clip, rest, number)));
    for group in by_rest(numbers) {
        let group = by_list(&group, numbered).or_else(|| by_degrees(&group)).unwrap_or_default();
        readings.extend(group.into_iter().map(|(clip, rest, direction)| (clip, (rest, direction))));
    }

    let undirected = clips.iter().filter(|(clip, _)| !readings.contains_key(clip));
    let mut bare_names: HashMap<String, Vec<(u16, &Name)>> = HashMap::new();
    for &(clip, name) in undirected {
        bare_names.entry(name.to_lowercase()).or_default().push((clip, name));
    }
    let mut grouping = Grouping { sets: Vec::new(), members: Vec::new() };
    for group in by_rest(readings.into_iter().map(|(clip, (rest, direction))| (clip, rest, direction))) {
        let bare = bare_names.remove(&group[0].1.to_lowercase()).unwrap_or_default();
        let name = bare.last().map_or_else(|| group[0].1.as_str().into(), |&(_, name)| name.clone());
        let mut members: Vec<(Direction, u16)> = group.iter().map(|&(clip, _, direction)| (direction, clip)).collect();
        turn_front_sideways(&mut members, clips);
        members.extend(bare.iter().map(|&(clip, _)| (Direction::default(), clip)));
        let strict_names = members.iter().filter_map(|(_, clip)| strict.get(clip)).map(|&(rest, _)| rest);
        let aliases = strict_names.filter(|&rest| rest != &*name).map(Name::from).collect();
        grouping.members.extend(members.iter().map(|&(_, clip)| (clip, grouping.sets.len() as u16)));
        grouping.sets.push(DirectionalSet::new(name, aliases, &members));
    }
    grouping
}

/// Beside a clip for `down`, and with none for a side, `front` is the way that the character looks: to the side.
fn turn_front_sideways(members: &mut [(Direction, u16)], clips: &[(u16, &Name)]) {
    const DOWN: Direction = Direction { side: None, up: Some(false) };
    let says_front = |clip: u16| {
        let found = clips.binary_search_by_key(&clip, |&(index, _)| index);
        found.is_ok_and(|at| clips[at].1.to_lowercase().contains("front"))
    };
    let has_side = members.iter().any(|(direction, _)| direction.up.is_none());
    if !has_side && members.iter().any(|&(direction, clip)| direction == DOWN && !says_front(clip)) {
        for (direction, _) in members.iter_mut().filter(|&&mut (direction, clip)| direction == DOWN && says_front(clip))
        {
            *direction = Direction { side: Some(Side::Either), up: None };
        }
    }
}

/// Groups by the rest of the name, in any letter case.
fn by_rest<T>(readings: impl Iterator<Item = (u16, String, T)>) -> Vec<Vec<(u16, String, T)>> {
    let mut groups: BTreeMap<String, Vec<(u16, String, T)>> = BTreeMap::new();
    for reading in readings {
        groups.entry(reading.1.to_lowercase()).or_default().push(reading);
    }
    groups.into_values().collect()
}

fn has_several_directions(group: &[Reading]) -> bool {
    group.iter().any(|reading| reading.2 != group[0].2)
}

/// Numbers count from 0, or from 1 where the group has no 0 and runs up to the list's length.
fn by_list(group: &[(u16, String, u32)], numbered: &[Option<Direction>]) -> Option<Vec<Reading>> {
    let numbers = || group.iter().map(|&(_, _, number)| number as usize);
    let first = usize::from(numbers().all(|number| number > 0) && numbers().max() == Some(numbered.len()));
    let reading = |(clip, rest, number): &(u16, String, u32)| {
        Some((*clip, rest.clone(), (*numbered.get(*number as usize - first)?)?))
    };
    Some(group.iter().filter_map(reading).collect::<Vec<_>>()).filter(|readings| has_several_directions(readings))
}

/// Numbers are degrees if they are multiples of 45, or else evenly spread round the whole circle. Of several angles
/// near one direction, the nearest is taken.
fn by_degrees(group: &[(u16, String, u32)]) -> Option<Vec<Reading>> {
    let mut angles: Vec<u32> = group.iter().map(|&(_, _, number)| number).collect();
    angles.sort_unstable();
    let step = 360 / angles.len() as u32;
    let is_whole_circle = step >= 5 && angles.windows(2).all(|pair| (pair[1] - pair[0]).abs_diff(step) <= 1);
    if angles.last()? > &360 || !(is_whole_circle || angles.iter().all(|angle| angle.is_multiple_of(45))) {
        return None;
    }
    let mut nearest_first: Vec<_> = group.iter().collect();
    nearest_first.sort_by_key(|&&(_, _, angle)| Direction::of_degrees(angle).1);
    let reading = |(clip, rest, angle): &(u16, String, u32)| (*clip, rest.clone(), Direction::of_degrees(*angle).0);
    let mut readings: Vec<Reading> = Vec::new();
    for reading in nearest_first.into_iter().map(reading) {
        if readings.iter().all(|earlier| earlier.2 != reading.2) {
            readings.push(reading);
        }
    }
    has_several_directions(&readings).then_some(readings)
}
