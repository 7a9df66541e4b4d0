//! Decides when each throng is submitted, and where it is cut. The y-sorted throngs under one sort root form a *sort
//! group*. They cut each other into batches, so none of them is submitted until every throng has built its draw list.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::{CanvasItem, Engine};
use godot::prelude::*;
use throng_core::Storage;
use throng_core::render::{Cut, Rect, interleave};

use super::neighbors::{Neighbor, Neighbors, Throngs};
use super::scene_tracker::SceneTracker;
use super::submission::Submission;
use super::y_sort::SortContext;
use crate::atlas::FrameAtlas;

pub type SharedSubmission = Rc<RefCell<Submission>>;

/// A throng in the scene tree.
struct Member {
    host: InstanceId,
    submission: SharedSubmission,
    /// The process frame in which it built its list, if it has since the groups were last submitted.
    built_in_frame: Option<u64>,
    /// What the viewports show of it, in its sort root's space.
    views: Vec<Rect>,
}

impl Member {
    fn sort(&self) -> Option<SortContext> {
        self.submission.borrow().host.as_ref()?.sort
    }
}

/// A member of a sort group that has units in view.
struct Drawn<'a> {
    member: &'a Member,
    node: Gd<CanvasItem>,
    sort: SortContext,
}

#[derive(Default)]
pub struct SortGroups {
    /// In the order in which they entered the tree, which is the order in which they are drawn.
    members: Vec<Member>,
    /// By sort root.
    neighbors: HashMap<InstanceId, Neighbors>,
}

impl SortGroups {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn add(&mut self, host: InstanceId, submission: SharedSubmission) {
        self.members.push(Member { host, submission, built_in_frame: None, views: Vec::new() });
    }

    pub fn remove(&mut self, submission: &SharedSubmission) {
        self.members.retain(|member| !Rc::ptr_eq(&member.submission, submission));
        if self.members.is_empty() {
            self.neighbors.clear();
        }
    }

    /// Submits a throng whose list has just been built from `storage`: at once if it is unsorted, and otherwise with the
    /// last throng of the frame. `views` are in the throng's space.
    pub fn submit_when_ready(
        &mut self,
        own: &SharedSubmission,
        views: &[Rect],
        storage: &Storage,
        atlas: &FrameAtlas,
        tracker: &mut SceneTracker,
    ) {
        let frame = Engine::singleton().get_process_frames();
        let Some(member) = self.members.iter_mut().find(|member| Rc::ptr_eq(&member.submission, own)) else { return };
        // A throng that missed the last frame, by entering the tree late in it, must not hold the others up again.
        let is_overdue = member.built_in_frame.replace(frame).is_some_and(|built| built != frame);
        member.views.clear();
        match member.sort() {
            Some(sort) => {
                member.views.extend(views.iter().map(|view| view.under(sort.to_root).intersection(Rect::ALL)))
            }
            None => own.borrow_mut().submit(storage, atlas, &[]),
        }
        let all_built = self.members.iter().rev().all(|member| member.built_in_frame == Some(frame));
        if all_built || is_overdue {
            self.submit_sorted(storage, atlas, tracker);
            for member in &mut self.members {
                member.built_in_frame.take_if(|built| all_built || *built != frame);
            }
        }
    }

    /// A sorted list does not read its tables, so any `storage` will do.
    fn submit_sorted(&mut self, storage: &Storage, atlas: &FrameAtlas, tracker: &mut SceneTracker) {
        let mut sorted: Vec<_> = self.members.iter().filter_map(|member| Some((member.sort()?, member))).collect();
        sorted.sort_by_key(|(sort, _)| sort.root);
        self.neighbors.retain(|root, _| sorted.binary_search_by_key(root, |(sort, _)| sort.root).is_ok());
        for group in sorted.chunk_by(|a, b| a.0.root == b.0.root) {
            let Ok(root) = Gd::<CanvasItem>::try_from_instance_id(group[0].0.root) else { continue };
            let neighbors = self.neighbors.entry(root.instance_id()).or_insert_with(|| Neighbors::new(&root, tracker));
            neighbors.catch_up();
            submit_group(group, &root, neighbors, storage, atlas);
        }
    }
}

fn submit_group(
    group: &[(SortContext, &Member)],
    root: &Gd<CanvasItem>,
    neighbors: &mut Neighbors,
    storage: &Storage,
    atlas: &FrameAtlas,
) {
    let mut drawn = Vec::new();
    for &(sort, member) in group {
        let node = Gd::<CanvasItem>::try_from_instance_id(member.host).ok().filter(|node| node.is_inside_tree());
        match node.filter(|_| !member.submission.borrow().list.is_empty()) {
            Some(node) => drawn.push(Drawn { member, node, sort }),
            None => member.submission.borrow_mut().submit(storage, atlas, &[]),
        }
    }
    if drawn.is_empty() {
        return;
    }
    drawn.sort_by(|a, b| match a.node == b.node {
        true => Ordering::Equal,
        false if a.node.is_greater_than(&b.node) => Ordering::Greater,
        false => Ordering::Less,
    });
    let found = find_neighbors(group, &drawn, root, neighbors);

    let mut cuts = vec![Vec::new(); drawn.len()];
    if drawn.len() > 1 {
        let submissions: Vec<_> = drawn.iter().map(|throng| throng.member.submission.borrow()).collect();
        let lists: Vec<_> =
            submissions.iter().zip(&drawn).map(|(built, throng)| (&built.list, throng.sort.depth)).collect();
        interleave(&lists, &mut cuts);
    }
    for (index, (throng, mut cuts)) in drawn.iter().zip(cuts).enumerate() {
        let cut = |neighbor: &Neighbor| Cut {
            z: neighbor.z,
            key: throng.sort.depth.cut(neighbor.depth, index < neighbor.throngs_before),
        };
        cuts.extend(found.iter().map(cut));
        cuts.sort_unstable_by(|a, b| a.key.total_cmp(&b.key));
        throng.member.submission.borrow_mut().submit(storage, atlas, &cuts);
    }
}

fn find_neighbors(
    group: &[(SortContext, &Member)],
    drawn: &[Drawn],
    root: &Gd<CanvasItem>,
    neighbors: &mut Neighbors,
) -> Vec<Neighbor> {
    let mut depths = (f32::INFINITY, f32::NEG_INFINITY);
    let mut views: Vec<Rect> = Vec::new();
    for Drawn { member, sort, .. } in drawn {
        let (low, high) = member.submission.borrow().list.key_range();
        depths = (depths.0.min(sort.depth.of(low)), depths.1.max(sort.depth.of(high)));
        for view in &member.views {
            // The throngs are on one canvas, so their views mostly differ by rounding alone.
            if !views.iter().any(|known| known.grown(1.0).contains(*view)) {
                views.push(*view);
            }
        }
    }
    let mut all_ids: Vec<InstanceId> = group.iter().map(|(_, member)| member.host).collect();
    all_ids.sort_unstable();
    let ids: Vec<InstanceId> = drawn.iter().map(|throng| throng.member.host).collect();
    let mut found = Vec::new();
    neighbors.find(
        root,
        &Throngs { ids: &ids, all_ids: &all_ids, sort: drawn[0].sort, depths, views: &views },
        &mut found,
    );
    found
}
