//! Decides when each throng is submitted, and where it is cut. The y-sorted throngs under one sort root form a *sort
//! group*. They cut each other into batches, so none of them is submitted until every throng has built its draw list.

use std::cell::{Ref, RefCell};
use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

use glam::Affine2;
use godot::classes::{CanvasItem, Engine};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use throng_core::Storage;
use throng_core::render::{Cut, Rect, TemplateTable, interleave};

use super::joint::{Candidate, Joint, find_leader};
use super::neighbors::{Neighbor, Neighbors, Throngs};
use super::scene_tracker::SceneTracker;
use super::submission::Submission;
use super::template_texture::TemplateTexture;
use super::y_sort::SortContext;
use crate::atlas::FrameAtlas;

pub type SharedSubmission = Rc<RefCell<Submission>>;

/// What submitting takes, besides the throngs.
pub struct SubmitContext<'a> {
    /// That of the throng that is being drawn. A sorted list does not read its tables, so it serves for all of them.
    pub storage: &'a Storage,
    pub atlas: &'a FrameAtlas,
    pub templates: &'a mut TemplateTexture,
    pub tracker: &'a mut SceneTracker,
}

/// A throng in the scene tree.
struct Member {
    host: InstanceId,
    submission: SharedSubmission,
    /// The process frame in which it built its list, if it has since the groups were last submitted.
    built_in_frame: Option<u64>,
    /// What the viewports show of it, in its sort root's space.
    views: Vec<Rect>,
    /// Its transform under the sort root, and the physics tick in which that last changed.
    moved: Option<(Affine2, u64)>,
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

/// Throngs that follow each other in the tree and are drawn from one list, as indices of the group's [`Drawn`].
struct Run {
    throngs: Range<usize>,
    leader: usize,
    /// `None` for a throng that is alone.
    joint: Option<Joint>,
}

/// The joints of the last frame, and those of this one. Each is by its leader.
struct Joints<'a> {
    last: &'a mut FxHashMap<InstanceId, Joint>,
    next: &'a mut FxHashMap<InstanceId, Joint>,
}

#[derive(Default)]
pub struct SortGroups {
    /// In the order in which they entered the tree, which is the order in which they are drawn.
    members: Vec<Member>,
    /// By sort root.
    neighbors: FxHashMap<InstanceId, Neighbors>,
    /// By leader.
    joints: FxHashMap<InstanceId, Joint>,
}

impl SortGroups {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn add(&mut self, host: InstanceId, submission: SharedSubmission) {
        self.members.push(Member { host, submission, built_in_frame: None, views: Vec::new(), moved: None });
    }

    pub fn remove(&mut self, submission: &SharedSubmission, templates: &mut TemplateTable) {
        for member in self.members.extract_if(.., |member| Rc::ptr_eq(&member.submission, submission)) {
            if let Some(joint) = self.joints.remove(&member.host) {
                joint.free(templates);
            }
        }
        // If it comes back, its revisions start again, and must not be taken for those that were joined.
        self.joints.values_mut().for_each(Joint::invalidate);
        if self.members.is_empty() {
            self.neighbors.clear();
        }
    }

    /// Submits a throng whose list has just been built: at once if it is unsorted, and otherwise with the last throng
    /// of the frame. `views` are in the throng's space.
    pub fn submit_when_ready(&mut self, own: &SharedSubmission, views: &[Rect], mut context: SubmitContext) {
        let engine = Engine::singleton();
        let frame = engine.get_process_frames();
        let Some(member) = self.members.iter_mut().find(|member| Rc::ptr_eq(&member.submission, own)) else { return };
        // A throng that missed the last frame, by entering the tree late in it, must not hold the others up again.
        let is_overdue = member.built_in_frame.replace(frame).is_some_and(|built| built != frame);
        member.views.clear();
        if let Some(SortContext { to_root, .. }) = member.sort() {
            member.views.extend(views.iter().map(|view| view.under(to_root).intersection(Rect::ALL)));
            if member.moved.is_none_or(|(last, _)| last != to_root) {
                member.moved = Some((to_root, engine.get_physics_frames()));
            }
        } else {
            own.borrow_mut().submit(context.storage, context.atlas, &[]);
        }
        let all_built = self.members.iter().rev().all(|member| member.built_in_frame == Some(frame));
        if all_built || is_overdue {
            self.submit_sorted(&mut context);
            for member in &mut self.members {
                member.built_in_frame.take_if(|built| all_built || *built != frame);
            }
        }
    }

    fn submit_sorted(&mut self, context: &mut SubmitContext) {
        let mut sorted: Vec<_> = self.members.iter().filter_map(|member| Some((member.sort()?, member))).collect();
        sorted.sort_by_key(|(sort, _)| sort.root);
        self.neighbors.retain(|root, _| sorted.binary_search_by_key(root, |(sort, _)| sort.root).is_ok());
        let mut last_joints = std::mem::take(&mut self.joints);
        for group in sorted.chunk_by(|a, b| a.0.root == b.0.root) {
            let Ok(root) = Gd::<CanvasItem>::try_from_instance_id(group[0].0.root) else { continue };
            let neighbors =
                self.neighbors.entry(root.instance_id()).or_insert_with(|| Neighbors::new(&root, context.tracker));
            neighbors.catch_up();
            let drawn = list_drawn(group, context);
            if !drawn.is_empty() {
                let found = find_neighbors(group, &drawn, &root, neighbors);
                // Measuring a sprite runs the script of its texture, which may free a throng.
                if drawn.iter().all(|throng| throng.node.is_instance_valid()) {
                    submit_group(&drawn, &found, Joints { last: &mut last_joints, next: &mut self.joints }, context);
                }
            }
        }
        for joint in last_joints.into_values() {
            joint.free(&mut context.templates.table);
        }
    }
}

/// Lists the members that have units in view, in tree order, and submits the others.
fn list_drawn<'a>(group: &[(SortContext, &'a Member)], context: &SubmitContext) -> Vec<Drawn<'a>> {
    let mut drawn = Vec::new();
    for &(sort, member) in group {
        let node = Gd::<CanvasItem>::try_from_instance_id(member.host).ok().filter(|node| node.is_inside_tree());
        match node.filter(|_| !member.submission.borrow().list.is_empty()) {
            Some(node) => drawn.push(Drawn { member, node, sort }),
            None => member.submission.borrow_mut().submit(context.storage, context.atlas, &[]),
        }
    }
    drawn.sort_by(|a, b| match a.node == b.node {
        true => Ordering::Equal,
        false if a.node.is_greater_than(&b.node) => Ordering::Greater,
        false => Ordering::Less,
    });
    drawn
}

fn submit_group(drawn: &[Drawn], neighbors: &[Neighbor], joints: Joints, context: &mut SubmitContext) {
    let submissions: Vec<Ref<Submission>> = drawn.iter().map(|throng| throng.member.submission.borrow()).collect();
    let runs = join_runs(drawn, &submissions, neighbors, joints.last, context);
    let mut cuts = vec![Vec::new(); runs.len()];
    let lists = runs.iter().map(|run| {
        let submission = run.joint.as_ref().map_or(&*submissions[run.leader], |joint| &joint.submission);
        (&submission.list, drawn[run.leader].sort.depth)
    });
    interleave(&lists.collect::<Vec<_>>(), &mut cuts);
    drop(submissions);

    for (run, mut cuts) in runs.into_iter().zip(cuts) {
        let leader = &drawn[run.leader];
        cuts.extend(neighbors.iter().map(|neighbor| Cut {
            z: neighbor.z,
            key: leader.sort.depth.cut(neighbor.depth, run.leader < neighbor.throngs_before),
        }));
        cuts.sort_unstable_by(|a, b| a.key.total_cmp(&b.key));
        let Some(mut joint) = run.joint else {
            leader.member.submission.borrow_mut().submit(context.storage, context.atlas, &cuts);
            continue;
        };
        joint.submission.submit(context.storage, context.atlas, &cuts);
        for throng in &drawn[run.throngs] {
            throng.member.submission.borrow_mut().leave_to_joint();
        }
        let stats = &mut leader.member.submission.borrow_mut().stats;
        stats.batches = joint.submission.stats.batches;
        stats.uploads += std::mem::take(&mut joint.submission.stats.uploads);
        joints.next.insert(leader.member.host, joint);
    }
}

/// Divides the throngs into runs, and joins the lists of each.
fn join_runs(
    drawn: &[Drawn],
    submissions: &[Ref<Submission>],
    neighbors: &[Neighbor],
    last_joints: &mut FxHashMap<InstanceId, Joint>,
    context: &mut SubmitContext,
) -> Vec<Run> {
    let alone = |index: usize| Run { throngs: index..index + 1, leader: index, joint: None };
    if drawn.len() == 1 {
        return vec![alone(0)];
    }
    let interpolating = drawn[0].node.get_tree_or_null().is_some_and(|tree| tree.is_physics_interpolation_enabled());
    let tick = Engine::singleton().get_physics_frames();
    let candidates: Vec<Candidate> = drawn
        .iter()
        .zip(submissions)
        .map(|(throng, submission)| {
            let is_sliding = interpolating && throng.member.moved.is_some_and(|(_, moved_in)| tick <= moved_in + 1);
            Candidate::new(&throng.node, submission, throng.sort, is_sliding)
        })
        .collect();
    // A neighbor between two throngs in the tree ties with their units differently, so it keeps them apart.
    let mut follows_neighbor = vec![false; drawn.len() + 1];
    for neighbor in neighbors {
        follows_neighbor[neighbor.throngs_before] = true;
    }
    let indices: Vec<usize> = (0..drawn.len()).collect();
    let mut runs = Vec::new();
    for alike in indices.chunk_by(|&a, &b| !follows_neighbor[b] && candidates[a].can_join(&candidates[b])) {
        let any_colors = find_leader(&candidates[alike[0]..][..alike.len()]).is_some();
        for run in alike.chunk_by(|&a, &b| any_colors || candidates[a].has_colors_of(&candidates[b])) {
            let throngs = run[0]..run[0] + run.len();
            if let Some(within) = find_leader(&candidates[throngs.clone()]).filter(|_| run.len() > 1) {
                let mut joint = last_joints.remove(&drawn[run[within]].member.host).unwrap_or_default();
                if joint.update(&candidates[throngs.clone()], within, context.storage, context.templates) {
                    runs.push(Run { throngs, leader: run[within], joint: Some(joint) });
                    continue;
                }
                joint.free(&mut context.templates.table);
            }
            runs.extend(throngs.map(alone));
        }
    }
    runs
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
