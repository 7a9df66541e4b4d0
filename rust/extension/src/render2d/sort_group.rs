//! Decides when each throng is submitted. Throngs under one y-sort root form a *sort group*. They cut each other into
//! batches, so none of them is submitted until all have built this frame's draw list.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use throng_core::Storage;
use throng_core::render::{Cut, DrawList};

use super::submission::{HostState, Submission};

pub type SharedSubmission = Rc<RefCell<Submission>>;

fn sort_root(submission: &SharedSubmission) -> Option<InstanceId> {
    Some(submission.borrow().host?.sort?.root)
}

fn last_frame(submission: &SharedSubmission) -> Option<u64> {
    Some(submission.borrow().host?.frame)
}

/// Submits `own`, which has just been built from `storage`, now or with the last of its group. `all` includes it.
pub fn submit_when_ready(own: &SharedSubmission, storage: &Storage, all: &[SharedSubmission]) {
    if sort_root(own).is_some() {
        own.borrow_mut().pending = true;
    } else {
        own.borrow_mut().submit(storage, |_, _, _| {});
    }
    let previous_frame = last_frame(own).and_then(|frame| frame.checked_sub(1));
    // Every group is checked, since one may have been waiting for `own`, which has now left it.
    for waiting in all.iter().filter(|submission| submission.borrow().pending) {
        let root = sort_root(waiting);
        let group = all.iter().filter(|submission| sort_root(submission) == root);
        // A throng that was drawn in the previous frame has yet to be drawn in this one.
        if group.clone().any(|member| last_frame(member) == previous_frame) {
            continue;
        }
        for member in group.clone() {
            let others = all.iter().filter(|other| !Rc::ptr_eq(other, member) && sort_root(other) == root);
            member.borrow_mut().submit(storage, |list, host, cuts| {
                for other in others {
                    add_cuts_for(&other.borrow(), list, host, cuts);
                }
            });
        }
    }
}

/// Adds the cuts in `list` that make room for the units of `other`.
fn add_cuts_for(other: &Submission, list: &DrawList, host: &HostState, cuts: &mut Vec<Cut>) {
    let node = |host: &HostState| Gd::<Node>::try_from_instance_id(host.id).ok();
    if let Some(other_host) = &other.host
        && let Some((sort, other_sort)) = host.sort.zip(other_host.sort)
        && let Some((node, other_node)) = node(host).zip(node(other_host))
    {
        list.cuts_for(sort.depth, &other.list, other_sort.depth, other_node.is_greater_than(&node), cuts);
    }
}
