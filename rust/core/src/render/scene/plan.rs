//! Works out the engine's drawing order, and finds where batches can be put into it.
//!
//! In a y-sorted throng the engine sorts *blocks*: each is an item that is not y-sorted, with all below it. A batch can
//! stand at any y, but not inside a block, so a block is batched whole or not at all.
//!
//! In an unsorted throng a batch can stand between any two children. Consecutive batchable children form a *run*.

use glam::{Affine2, Vec2, Vec4};

use super::eligibility::{Content, Contents, Eligibility};
use super::ties::{Tie, Ties};
use super::{Children, SceneHost, SceneItem, Unbatched};

/// Each run is a draw call. Where there are more than this many, the short ones are left to draw themselves.
const MANY_RUNS: usize = 64;
const SHORT_RUN: u32 = 16;

/// Where and how one sprite is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Placement {
    /// `None` if it is batched.
    pub reason: Option<Unbatched>,
    /// Whether it has a material of its own or from a parent, other than the one that batches are drawn with.
    pub has_material: bool,
    /// Rises in the order of drawing. In a y-sorted throng, among the sprites of equal y.
    pub rank: u32,
    /// The index of its run, or in a y-sorted throng of its block.
    pub group: u32,
    /// In a y-sorted throng, the point that it is sorted by.
    pub sort_position: Vec2,
}

/// Where a run's batches have to be among the canvas items.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    /// `None` for the throng. It has the throng's transform and colour.
    pub parent: Option<u32>,
    /// The index of the run's first item among that parent's children.
    pub draw_index: i32,
    pub behind_parent: bool,
    sprites: u32,
}

struct Block {
    item: u32,
    batchable: bool,
    position: Vec2,
    tie: Tie,
}

#[derive(Default)]
pub struct ScenePlan {
    children: Children,
    contents: Vec<Contents>,
    placements: Vec<Placement>,
    blocks: Vec<Block>,
    runs: Vec<Run>,
    ties: Ties,
    /// The containers that runs would go inside, each with whether they could.
    containers: Vec<(u32, bool)>,
    /// Whether ranks come from the y of items inside a block or a run.
    ranks_follow_y: bool,
    has_rows: bool,
}

/// Whether a batch below this item is drawn as it would be below the item's parent.
fn is_neutral(item: &SceneItem) -> bool {
    item.transform == Affine2::IDENTITY && item.inherited.color == Vec4::ONE
}

impl ScenePlan {
    /// Whether it still holds after items have only moved or changed colour.
    pub fn survives_movement(&self, items: &[SceneItem]) -> bool {
        !self.ranks_follow_y && self.containers.iter().all(|&(item, was)| is_neutral(&items[item as usize]) == was)
    }

    /// Whether a y-sorted item draws, whose rows may change though nothing moves.
    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    /// Plans anew. In a y-sorted throng, call [`Self::locate`] next.
    pub fn rebuild(&mut self, items: &[SceneItem], host: &SceneHost) {
        self.children.rebuild(items);
        self.contents.resize(items.len(), Contents::default());
        self.placements.resize(items.len(), Placement::default());
        let Self { children, contents, placements, .. } = self;
        Eligibility { items, children, host, placements, contents }.check_all();

        self.blocks.clear();
        self.runs.clear();
        self.containers.clear();
        self.ranks_follow_y = false;
        let children = std::mem::take(&mut self.children);
        let mut walk = Walk { plan: self, items, children: &children, host, next_rank: 0, group: 0 };
        if host.to_sort_root.is_some() {
            walk.find_blocks(None);
        } else {
            walk.find_runs(None);
        }
        self.children = children;
        self.has_rows = self.blocks.iter().any(|block| !block.batchable && items[block.item as usize].details.y_sort);
    }

    /// Finds where each block is now, and settles ties. `add_rows` is given each y-sorted item that draws, its transform
    /// into the sort root and the range of y there that matters, and may add the other y at which it draws. Gives
    /// whether a tie has changed.
    pub fn locate(
        &mut self,
        items: &[SceneItem],
        host: &SceneHost,
        mut add_rows: impl FnMut(u32, Affine2, (f32, f32), &mut dyn FnMut(f32)),
    ) -> bool {
        let Some(to_root) = host.to_sort_root else { return false };
        let to_throng = |item: u32| {
            let mut item = &items[item as usize];
            let mut transform = item.drawn_transform(host);
            while let Some(parent) = item.parent {
                item = &items[parent as usize];
                transform = item.drawn_transform(host) * transform;
            }
            transform
        };
        let depth = |block: &Block| to_root.transform_point2(block.position).y;
        let mut range = (f32::INFINITY, f32::NEG_INFINITY);
        for block in &mut self.blocks {
            block.position = to_throng(block.item).translation;
            if block.batchable && depth(block).is_finite() {
                range = (range.0.min(depth(block)), range.1.max(depth(block)));
            }
        }
        if range.0 > range.1 {
            return false;
        }
        self.ties.clear(range);
        for (order, block) in (0..).zip(&self.blocks).filter(|(_, block)| !block.batchable) {
            self.ties.add(depth(block), order);
            if items[block.item as usize].details.y_sort {
                add_rows(block.item, to_root * to_throng(block.item), range, &mut |depth| self.ties.add(depth, order));
            }
        }
        self.ties.sort();
        let mut changed = false;
        for (order, block) in (0..).zip(&mut self.blocks).filter(|(_, block)| block.batchable) {
            let tie = self.ties.settle(depth(block), order, host);
            changed |= std::mem::replace(&mut block.tie, tie) != tie;
            if let Tie::MoveDown(distance) = block.tie {
                let down = to_root.matrix2.row(1);
                block.position += down * (distance / down.length_squared());
            }
        }
        changed
    }

    pub fn placement(&self, sprite: u32) -> Placement {
        let mut placement = self.placements[sprite as usize];
        if placement.reason.is_some() {
            return placement;
        }
        if let Some(block) = self.blocks.get(placement.group as usize) {
            placement.sort_position = block.position;
            placement.reason = (block.tie == Tie::Unsettled).then_some(Unbatched::Tie);
        } else if self.runs.get(placement.group as usize).is_some_and(|run| !self.is_used(run)) {
            placement.reason = Some(Unbatched::ShortRun);
        }
        placement
    }

    /// By [`Placement::group`]. `None` for a run that is not batched.
    pub fn runs(&self) -> impl Iterator<Item = Option<&Run>> {
        self.runs.iter().map(|run| self.is_used(run).then_some(run))
    }

    fn is_used(&self, run: &Run) -> bool {
        self.runs.len() <= MANY_RUNS || run.sprites >= SHORT_RUN
    }
}

/// Goes through the items in the engine's order.
struct Walk<'a> {
    plan: &'a mut ScenePlan,
    items: &'a [SceneItem],
    children: &'a Children,
    host: &'a SceneHost,
    next_rank: u32,
    /// The block or run that is being ranked.
    group: u32,
}

impl<'a> Walk<'a> {
    fn item(&self, index: u32) -> &'a SceneItem {
        &self.items[index as usize]
    }

    fn contents(&self, index: u32) -> Contents {
        self.plan.contents[index as usize]
    }

    fn find_blocks(&mut self, parent: Option<u32>) {
        for &child in self.children.of(parent) {
            let contents = self.contents(child);
            if contents.all == Content::Nothing {
                continue;
            }
            let sorts_children = self.item(child).details.y_sort;
            let content = if sorts_children { contents.own } else { contents.all };
            if content != Content::Nothing {
                self.group = self.plan.blocks.len() as u32;
                let batchable = content == Content::Batchable;
                self.plan.blocks.push(Block { item: child, batchable, position: Vec2::ZERO, tie: Tie::None });
            }
            if sorts_children {
                self.rank_one(child);
                self.find_blocks(Some(child));
            } else if content == Content::Batchable {
                self.rank_all(child);
            } else {
                self.unbatch_all(child);
            }
        }
    }

    fn find_runs(&mut self, parent: Option<u32>) {
        for behind_parent in [true, false] {
            let mut is_in_run = false;
            for &child in self.children.of(parent) {
                let item = self.item(child);
                let content = self.contents(child).all;
                if item.style.behind_parent != behind_parent || content == Content::Nothing {
                    continue;
                }
                if content == Content::Unbatchable {
                    is_in_run = false;
                    self.find_runs_inside(child);
                    continue;
                }
                if !std::mem::replace(&mut is_in_run, true) {
                    self.group = self.plan.runs.len() as u32;
                    self.plan.runs.push(Run { parent, draw_index: item.details.index, behind_parent, sprites: 0 });
                }
                let first_rank = self.next_rank;
                self.rank_all(child);
                self.plan.runs[self.group as usize].sprites += self.next_rank - first_rank;
            }
        }
    }

    /// For an item that holds something unbatchable.
    fn find_runs_inside(&mut self, index: u32) {
        let item = self.item(index);
        let is_container = !item.role.sprite && !item.role.controller && !self.children.of(Some(index)).is_empty();
        if is_container && !item.details.y_sort {
            self.plan.containers.push((index, is_neutral(item)));
            if is_neutral(item) {
                return self.find_runs(Some(index));
            }
        }
        self.unbatch_all(index);
    }

    fn unbatch_all(&mut self, index: u32) {
        self.plan.placements[index as usize].reason.get_or_insert(Unbatched::Neighbor);
        for &child in self.children.of(Some(index)) {
            self.unbatch_all(child);
        }
    }

    fn rank_one(&mut self, index: u32) {
        if self.contents(index).own == Content::Batchable {
            let placement = &mut self.plan.placements[index as usize];
            placement.rank = self.next_rank;
            placement.group = self.group;
            self.next_rank += 1;
        }
    }

    /// Ranks an item and all below it.
    fn rank_all(&mut self, index: u32) {
        let children = self.children.of(Some(index));
        if self.contents(index).all == Content::Nothing {
            return;
        }
        if self.item(index).details.y_sort && !children.is_empty() {
            return self.rank_by_y(index);
        }
        for behind_parent in [true, false] {
            if !behind_parent {
                self.rank_one(index);
            }
            for &child in children {
                if self.item(child).style.behind_parent == behind_parent {
                    self.rank_all(child);
                }
            }
        }
    }

    fn rank_by_y(&mut self, root: u32) {
        self.plan.ranks_follow_y = true;
        let mut sorted = vec![(0.0, root)];
        self.list_y_sorted(root, Affine2::IDENTITY, &mut sorted);
        sorted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        for (_, index) in sorted {
            if self.item(index).details.y_sort { self.rank_one(index) } else { self.rank_all(index) }
        }
    }

    fn list_y_sorted(&self, parent: u32, to_root: Affine2, sorted: &mut Vec<(f32, u32)>) {
        for &child in
            self.children.of(Some(parent)).iter().filter(|&&child| self.contents(child).all != Content::Nothing)
        {
            let to_root = to_root * self.item(child).drawn_transform(self.host);
            // Adding 0 turns -0 into 0, so that the two tie.
            sorted.push((to_root.translation.y + 0.0, child));
            if self.item(child).details.y_sort {
                self.list_y_sorted(child, to_root, sorted);
            }
        }
    }
}
