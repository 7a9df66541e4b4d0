use super::*;

const UNSORTED: SceneHost = SceneHost {
    to_sort_root: None,
    has_later_siblings: false,
    has_other_material: false,
    has_self_modulate: false,
    filter: 1,
    light_mask: 0,
    visibility_layer: 0,
    snap: false,
    is_pixel_aligned: true,
    blend: 1.0,
};
const SORTED: SceneHost = SceneHost { to_sort_root: Some(Affine2::IDENTITY), ..UNSORTED };
const SPRITE: ItemRole = ItemRole { sprite: true, ..CONTAINER };
const PROP: ItemRole = ItemRole { draws: true, ..CONTAINER };
const CONTAINER: ItemRole =
    ItemRole { sprite: false, excluded: None, controller: false, draws: false, groups: false, outside: false };

#[derive(Default)]
struct Scene(Vec<SceneItem>);

impl Scene {
    fn add(&mut self, parent: Option<u32>, role: ItemRole, y: f32) -> u32 {
        let details = ItemDetails { index: self.0.len() as i32, visible: true, ..ItemDetails::default() };
        let transform = Affine2::from_translation(Vec2::new(0.0, y));
        self.0.push(SceneItem { role, details, transform, ..SceneItem::blank(parent) });
        self.0.len() as u32 - 1
    }

    fn plan(&self, host: &SceneHost) -> ScenePlan {
        let mut plan = ScenePlan::default();
        plan.rebuild(&self.0, host);
        plan.locate(&self.0, host, |_, _, _, _| {});
        plan
    }
}

#[test]
fn a_bodys_sprites_sort_by_the_body_in_drawing_order() {
    let mut scene = Scene::default();
    let body = scene.add(None, CONTAINER, 40.0);
    let sprite = scene.add(Some(body), SPRITE, -16.0);
    let shadow = scene.add(Some(body), SPRITE, 2.0);
    scene.0[shadow as usize].style.behind_parent = true;
    let plan = scene.plan(&SORTED);
    let [sprite, shadow] = [sprite, shadow].map(|index| plan.placement(index));
    assert_eq!((sprite.reason, sprite.sort_position.y, shadow.sort_position.y), (None, 40.0, 40.0));
    assert!(shadow.rank < sprite.rank);
}

#[test]
fn only_a_visible_item_that_draws_unbatches_its_block() {
    let mut scene = Scene::default();
    let body = scene.add(None, CONTAINER, 40.0);
    let sprite = scene.add(Some(body), SPRITE, 0.0);
    let label = scene.add(Some(body), PROP, 0.0);
    let other = scene.add(None, SPRITE, 50.0);
    let plan = scene.plan(&SORTED);
    assert_eq!([sprite, other].map(|index| plan.placement(index).reason), [Some(Unbatched::Neighbor), None]);
    scene.0[label as usize].details.visible = false;
    assert_eq!(scene.plan(&SORTED).placement(sprite).reason, None);
}

#[test]
fn ties_follow_tree_order() {
    let mut scene = Scene::default();
    let [first, _, between, _, last] = [SPRITE, PROP, SPRITE, PROP, SPRITE].map(|role| scene.add(None, role, 7.0));
    let plan = scene.plan(&SORTED);
    assert_eq!((plan.placement(first).reason, plan.placement(first).sort_position.y), (None, 7.0));
    assert_eq!(plan.placement(between).reason, Some(Unbatched::Tie));
    assert!((7.0001..7.001).contains(&plan.placement(last).sort_position.y));
    assert_eq!(scene.plan(&SceneHost { snap: true, ..SORTED }).placement(last).reason, Some(Unbatched::Tie));
}

#[test]
fn a_sprite_at_no_finite_y_ties_with_nothing() {
    for y in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut scene = Scene::default();
        scene.add(None, PROP, 7.0);
        let [tied, lost] = [7.0, y].map(|y| scene.add(None, SPRITE, y));
        scene.add(None, PROP, y);
        let plan = scene.plan(&SORTED);
        assert!((7.0001..7.001).contains(&plan.placement(tied).sort_position.y), "beside a sprite at {y}");
        assert_eq!(plan.placement(lost).reason, None);
    }
}

#[test]
fn runs_end_at_what_draws_and_go_inside_neutral_containers() {
    let mut scene = Scene::default();
    let level = scene.add(None, CONTAINER, 0.0);
    let [_, a, b, _, c] = [PROP, SPRITE, SPRITE, PROP, SPRITE].map(|role| scene.add(Some(level), role, 5.0));
    let plan = scene.plan(&UNSORTED);
    assert_eq!([a, b, c].map(|index| plan.placement(index).group), [0, 0, 1]);
    let runs: Vec<_> = plan.runs().flatten().map(|run| (run.parent, run.draw_index)).collect();
    assert_eq!(runs, [(Some(level), a as i32), (Some(level), c as i32)]);

    scene.0[level as usize].transform.translation.x = 1.0;
    assert!(!plan.survives_movement(&scene.0));
    assert_eq!(scene.plan(&UNSORTED).placement(a).reason, Some(Unbatched::Neighbor));
}

#[test]
fn a_y_sorted_container_ranks_its_sprites_by_y() {
    let mut scene = Scene::default();
    let container = scene.add(None, CONTAINER, 0.0);
    scene.0[container as usize].details.y_sort = true;
    let sprites = [3.0, 1.0, 2.0, 1.0].map(|y| scene.add(Some(container), SPRITE, y));
    let plan = scene.plan(&UNSORTED);
    assert_eq!(sprites.map(|index| plan.placement(index).rank), [3, 0, 2, 1]);
    assert!(!plan.survives_movement(&scene.0));
}

#[test]
fn a_controllers_layers_are_batched_together_or_not_at_all() {
    let mut scene = Scene::default();
    let controller = scene.add(None, ItemRole { controller: true, ..CONTAINER }, 0.0);
    let layers = [0.0; 2].map(|y| scene.add(Some(controller), SPRITE, y));
    let reasons = |scene: &Scene| layers.map(|index| scene.plan(&SORTED).placement(index).reason);
    assert_eq!(reasons(&scene), [None, None]);
    scene.0[layers[1] as usize].style.behind_parent = true;
    assert_eq!(reasons(&scene), [Some(Unbatched::LayerOrder); 2]);
    scene.0[layers[1] as usize].details.top_level = true;
    assert_eq!(reasons(&scene), [Some(Unbatched::OtherLayer), Some(Unbatched::TopLevel)]);
}

#[test]
fn very_many_short_runs_draw_themselves() {
    let mut scene = Scene::default();
    for _ in 0..100 {
        scene.add(None, SPRITE, 0.0);
        scene.add(None, PROP, 0.0);
    }
    let crowd = [0.0; 20].map(|y| scene.add(None, SPRITE, y));
    let plan = scene.plan(&UNSORTED);
    assert_eq!([0, crowd[0]].map(|index| plan.placement(index).reason), [Some(Unbatched::ShortRun), None]);
    assert_eq!(plan.runs().flatten().count(), 1);
}
