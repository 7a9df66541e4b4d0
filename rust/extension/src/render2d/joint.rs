//! Draws several y-sorted throngs as one. Their units then share batches, instead of each taking a draw call.
//!
//! The batches hang from one of the throngs, the *leader*, and inherit its transform and colors. So the others must
//! differ from it by no more than an offset and a tint.

use glam::{Vec2, Vec4};
use godot::classes::CanvasItem;
use godot::prelude::*;
use throng_core::Storage;
use throng_core::render::{JoinPart, Layout, TableSlice, TemplateTable};

use super::mesh::MeshData;
use super::submission::Submission;
use super::template_texture::TemplateTexture;
use super::view::is_parallax;
use super::y_sort::SortContext;
use crate::support::ancestors::item_chain;
use crate::support::convert::ToCore;

/// A leader's modulate is divided out of the others'. A channel below this is too coarse for that.
const MIN_LEADER_CHANNEL: f32 = 0.05;

/// A throng, as far as joining it with others goes.
pub struct Candidate<'a> {
    submission: &'a Submission,
    sort: SortContext,
    /// What its colors are multiplied by below the sort root.
    modulate: Vec4,
    /// The visibility layers of the items between it and the root, itself included, without repeats.
    visibility_layers: Vec<u32>,
    may_join: bool,
}

impl<'a> Candidate<'a> {
    /// `is_sliding` tells whether physics interpolation is drawing it somewhere other than where it is.
    pub fn new(node: &Gd<CanvasItem>, submission: &'a Submission, sort: SortContext, is_sliding: bool) -> Self {
        let mut candidate = Self {
            submission,
            sort,
            modulate: node.get_self_modulate().core(),
            visibility_layers: Vec::new(),
            may_join: !is_sliding && sort.to_root.matrix2.determinant().is_normal(),
        };
        for item in item_chain(node.clone()).take_while(|item| item.instance_id() != sort.root) {
            candidate.modulate *= item.get_modulate().core();
            candidate.visibility_layers.push(item.get_visibility_layer());
            candidate.may_join &= item == *node || !is_parallax(&item);
        }
        candidate.visibility_layers.dedup();
        candidate
    }

    fn offset_from(&self, leader: &Self) -> Vec2 {
        leader.sort.to_root.matrix2.inverse() * (self.sort.to_root.translation - leader.sort.to_root.translation)
    }

    /// Whether the two can share batches, if their colors allow.
    pub fn can_join(&self, other: &Self) -> bool {
        let flash_color = |of: &Self| of.submission.items.mesh.data().map(|data| data.flash_color);
        self.may_join
            && other.may_join
            && self.sort.to_root.matrix2 == other.sort.to_root.matrix2
            && (!self.sort.snap || self.offset_from(other).fract() == Vec2::ZERO)
            && self.submission.materials.first() == other.submission.materials.first()
            && self.submission.lights.len() == other.submission.lights.len()
            && self.visibility_layers == other.visibility_layers
            && flash_color(self) == flash_color(other)
    }

    pub fn has_colors_of(&self, other: &Self) -> bool {
        self.modulate == other.modulate
    }
}

/// The index of a throng whose colors all the others' can be made from.
pub fn find_leader(throngs: &[Candidate]) -> Option<usize> {
    let darkest = |index: &usize| throngs[*index].modulate.min_element();
    let leader = (0..throngs.len()).rev().max_by(|a, b| darkest(a).total_cmp(&darkest(b)))?;
    let modulate = throngs[leader].modulate;
    let is_divisible = modulate.cmpge(Vec4::splat(MIN_LEADER_CHANNEL));
    throngs.iter().all(|throng| (is_divisible | throng.modulate.cmpeq(modulate)).all()).then_some(leader)
}

/// What a joined list depends on, for one of its throngs.
#[derive(PartialEq)]
struct Source {
    item: Rid,
    revision: u64,
    offset: Vec2,
    modulate: Vec4,
    materials: Vec<u32>,
}

/// The joined list of some throngs, and the canvas items that draw it.
#[derive(Default)]
pub struct Joint {
    pub submission: Submission,
    templates: TableSlice,
    sources: Vec<Source>,
    /// The mesh of the leader when the list was last encoded.
    leader_mesh: Option<MeshData>,
}

impl Joint {
    /// Brings it up to date with the throngs, which are in tree order. Returns false if they have too many sprites.
    pub fn update(
        &mut self,
        throngs: &[Candidate],
        leader: usize,
        storage: &Storage,
        templates: &mut TemplateTexture,
    ) -> bool {
        let leader = &throngs[leader];
        let Some(mesh) = leader.submission.items.mesh.data() else { return false };
        let joined = &mut self.submission;
        joined.host = leader.submission.host;
        joined.lights.clone_from(&leader.submission.lights);
        joined.materials.clear();
        let mut key_of = |material| {
            let known = joined.materials.iter().position(|known| *known == material);
            known.unwrap_or_else(|| {
                joined.materials.push(material);
                joined.materials.len() - 1
            }) as u32
        };
        let sources: Vec<Source> = throngs
            .iter()
            .map(|throng| Source {
                item: throng.submission.host.map_or(Rid::Invalid, |host| host.item_settings.parent),
                revision: throng.submission.revision,
                offset: throng.offset_from(leader),
                modulate: throng.modulate,
                materials: throng.submission.materials.iter().copied().map(&mut key_of).collect(),
            })
            .collect();
        if sources == self.sources && self.leader_mesh == Some(mesh) {
            return true;
        }
        let parts: Vec<JoinPart> = throngs
            .iter()
            .zip(&sources)
            .map(|(throng, source)| JoinPart {
                list: &throng.submission.list,
                offset: source.offset,
                modulate: source.modulate,
                materials: &source.materials,
            })
            .collect();
        if !joined.list.join(&parts, leader.modulate) {
            return false;
        }
        // The leader is grouped only while its basis is known exactly.
        let exact_basis = (mesh.layout == Layout::Grouped).then_some(mesh.item_basis);
        joined.encoder.prepare(&joined.list, storage, exact_basis);
        if !templates.table.store(&mut self.templates, joined.encoder.table_words()) {
            joined.encoder.prepare(&joined.list, storage, None);
        }
        templates.upload();
        joined.items.mesh.update(MeshData {
            layout: joined.encoder.layout(),
            first_block: self.templates.first_block(),
            ..mesh
        });
        joined.revision += 1;
        self.sources = sources;
        self.leader_mesh = Some(mesh);
        true
    }

    /// Has the next update join the lists again.
    pub fn invalidate(&mut self) {
        self.sources.clear();
    }

    pub fn free(mut self, templates: &mut TemplateTable) {
        templates.free(&mut self.templates);
    }
}
