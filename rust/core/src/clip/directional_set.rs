//! The clips that show one action from several directions.

use super::direction_words::{Direction, Side};
use super::{Heading, Motion, Name};

/// How a clip must be flipped to face a heading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mirror {
    /// Flipped while the unit faces away from the side that the art looks to.
    BySide,
    Fixed(bool),
}

#[derive(Debug)]
pub(crate) struct DirectionalSet {
    /// What its clips' names share. It is empty for clips named only `up`, `left` and so on.
    pub name: Name,
    /// What the strict reading calls its clips, where that differs: `walk_top` for `walk_top_left`.
    pub aliases: Vec<Name>,
    /// The clip and flip for each heading.
    pub facing: [(u16, Mirror); Heading::COUNT],
}

impl DirectionalSet {
    /// `members` is not empty. A clip that bears the set's bare name has the default direction.
    pub(super) fn new(name: Name, aliases: Vec<Name>, members: &[(Direction, u16)]) -> Self {
        let find = |side, up| members.iter().find(|(way, _)| *way == Direction { side, up }).map(|&(_, clip)| clip);
        let bare = find(None, None).map(|clip| (clip, Mirror::BySide));
        // Art with only a front and a back has no other way to show a side than to be mirrored.
        let has_sides = bare.is_some() || members.iter().any(|(way, _)| way.side.is_some());
        let upright = |up| Some((find(None, Some(up))?, if has_sides { Mirror::Fixed(false) } else { Mirror::BySide }));

        let facing = std::array::from_fn(|code| {
            let heading = Heading(code as u8);
            let (own, other) = if heading.left() { (Side::Left, Side::Right) } else { (Side::Right, Side::Left) };
            let sided = |up| {
                [(own, Mirror::Fixed(false)), (Side::Either, Mirror::BySide), (other, Mirror::Fixed(true))]
                    .into_iter()
                    .find_map(|(side, mirror)| Some((find(Some(side), up)?, mirror)))
            };
            let up = heading.up();
            let (diagonal, level, vertical) = (sided(Some(up)), sided(None), upright(up));
            let (nearest, farthest) = if heading.sideways() { (level, vertical) } else { (vertical, level) };
            let best_first = [diagonal.filter(|_| heading.diagonal()), nearest, bare, diagonal, farthest];
            let last_resorts = [sided(Some(!up)), upright(!up)];
            best_first.into_iter().chain(last_resorts).flatten().next().unwrap_or((members[0].1, Mirror::BySide))
        });
        Self { name, aliases, facing }
    }

    pub(super) fn motion(&self) -> Motion {
        Motion { clip: self.facing[0].0, turns: true }
    }
}
