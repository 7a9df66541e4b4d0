//! Finds the sprites that would look different in a batch, whatever the order.

use super::{Children, Placement, SceneHost, SceneItem, Unbatched, is_whole_basis};

/// What an item draws, by itself or with all below it. Each takes precedence over those before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Content {
    #[default]
    Nothing,
    Batchable,
    /// Something that has to be drawn by its own canvas item.
    Unbatchable,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Contents {
    pub own: Content,
    /// Its own and its descendants'. Nothing, if the engine draws them outside the throng.
    pub all: Content,
}

/// What an item inherits.
#[derive(Clone, Copy)]
struct Above {
    /// What keeps every sprite here out of a batch.
    reason: Option<Unbatched>,
    /// Whether it is drawn with a material that batches are not drawn with.
    has_material: bool,
    filter: u8,
}

pub(super) struct Eligibility<'a> {
    pub items: &'a [SceneItem],
    pub children: &'a Children,
    pub host: &'a SceneHost,
    pub placements: &'a mut [Placement],
    pub contents: &'a mut [Contents],
}

impl Eligibility<'_> {
    /// Fills in every item's contents, and the reasons that it finds.
    pub fn check_all(&mut self) {
        let host = self.host;
        let above = Above {
            reason: host.has_self_modulate.then_some(Unbatched::ThrongSelfModulate),
            has_material: host.has_other_material,
            filter: host.filter,
        };
        for &child in self.children.of(None) {
            self.check(child, above);
        }
    }

    fn check(&mut self, index: u32, above: Above) -> Content {
        let item = &self.items[index as usize];
        let children = self.children.of(Some(index));
        let here = self.inherit(item, above);
        let reason = if item.role.sprite { self.sprite_reason(item, here) } else { None };
        self.placements[index as usize] = Placement { reason, has_material: here.has_material, ..Placement::default() };
        let own = match (item.role.sprite, reason) {
            (true, None) => Content::Batchable,
            (is_sprite, _) if item.details.visible && (is_sprite || item.role.draws) => Content::Unbatchable,
            _ => Content::Nothing,
        };

        // The engine snaps each item on the screen and then adds its child's offset. A batch adds them first.
        let rounds_otherwise =
            self.host.snap && !(self.host.is_pixel_aligned && is_whole_basis(item.transform.matrix2));
        let below = Above { reason: here.reason.or(rounds_otherwise.then_some(Unbatched::Snapping)), ..here };
        let mut all = children.iter().fold(own, |all, &child| all.max(self.check(child, below)));
        if item.role.controller && self.unbatch_layers_together(item, children) {
            all = Content::Unbatchable;
        }
        if item.role.outside || item.details.top_level {
            all = Content::Nothing;
        }
        self.contents[index as usize] = Contents { own, all };
        all
    }

    fn inherit(&self, item: &SceneItem, above: Above) -> Above {
        let SceneItem { role, style, details, .. } = item;
        let leaves_throng = role.outside || details.top_level;
        let layers = self.host.visibility_layer;
        let reason = if role.outside {
            Some(Unbatched::Elsewhere)
        } else if details.top_level {
            Some(Unbatched::TopLevel)
        } else if role.groups || details.clips_children {
            above.reason.or(Some(Unbatched::Grouped))
        } else {
            above.reason.or((style.visibility_layer & layers != layers).then_some(Unbatched::VisibilityLayer))
        };
        let takes_parents = details.uses_parent_material && !leaves_throng;
        Above {
            reason,
            has_material: if takes_parents { above.has_material } else { style.has_material },
            filter: if details.filter == 0 { above.filter } else { details.filter },
        }
    }

    fn sprite_reason(&self, item: &SceneItem, here: Above) -> Option<Unbatched> {
        let own = if here.has_material {
            Some(Unbatched::Material)
        } else if here.filter != self.host.filter {
            Some(Unbatched::TextureFilter)
        } else {
            (item.style.light_mask != self.host.light_mask).then_some(Unbatched::LightMask)
        };
        item.role.excluded.or(here.reason).or(own)
    }

    /// A unit's layers are batched as one, so if one visible layer cannot be, none is. Gives whether that is so.
    fn unbatch_layers_together(&mut self, controller: &SceneItem, children: &[u32]) -> bool {
        let layers = || children.iter().map(|&child| child as usize).filter(|&child| self.items[child].role.sprite);
        let draws_itself = |layer: usize| self.contents[layer].own == Content::Unbatchable;
        let reason = if layers().any(draws_itself) {
            Unbatched::OtherLayer
        } else if layers().count() > 1 && (controller.details.y_sort || !self.are_drawn_in_turn(children)) {
            Unbatched::LayerOrder
        } else {
            return false;
        };
        for layer in layers() {
            if self.placements[layer].reason.is_none() {
                self.placements[layer].reason = Some(reason);
                self.contents[layer] = Contents { own: Content::Unbatchable, all: Content::Unbatchable };
            }
        }
        true
    }

    /// Whether the engine draws a controller's layers in tree order, with nothing between them.
    fn are_drawn_in_turn(&self, children: &[u32]) -> bool {
        let item = |child: u32| &self.items[child as usize];
        let draws = |&child: &u32| self.contents[child as usize].all != Content::Nothing;
        let drawing = || children.iter().copied().filter(draws);
        let behind_come_first = drawing().is_sorted_by_key(|child| !item(child).style.behind_parent);
        let is_layer = |&child: &u32| item(child).role.sprite;
        let mut after_layers = drawing().skip_while(|child| !is_layer(child)).skip_while(is_layer);
        let has_drawing_child = |layer: u32| self.children.of(Some(layer)).iter().any(draws);
        behind_come_first
            && !after_layers.any(|child| is_layer(&child))
            && !drawing().filter(is_layer).any(has_drawing_child)
    }
}
