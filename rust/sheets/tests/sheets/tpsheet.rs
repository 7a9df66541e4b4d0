//! TexturePacker's `.tpsheet`.

use serde_json::{Value, json};
use throng_sheets::Rect;

use crate::support::*;

pub fn sheet() -> Value {
    let sprite = |name: &str, x: u32| json!({"filename": name, "region": {"x": x, "y": 1, "w": 4, "h": 5}, "margin": {"x": 1, "y": 2, "w": 4, "h": 3}});
    let page = |sprites| json!({"image": "hero.png", "size": {"w": 64, "h": 64}, "sprites": sprites});
    json!({"textures": [page([sprite("run_2.png", 0), sprite("idle.png", 8)].to_vec()), page(vec![sprite("run_1.png", 16)])]})
}

#[test]
fn pages_share_their_clips_and_margins_restore_the_frame() {
    let sheet = open(sheet().to_string());
    assert_eq!(timeline(&sheet), "run: 2 0, idle: 1");
    let frame = &sheet.frames[2];
    assert_eq!((frame.page, frame.region), (1, Rect { at: [16, 1], size: [4, 5] }));
    assert_eq!((frame.offset, frame.size), ([1, 2], [8, 8]));
}

#[test]
fn listed_animations_replace_implied_clips() {
    let mut sheet = sheet();
    sheet["animations"] = json!([{"name": "hop", "frames": ["idle.png", "run_1", "idle.png"]}]);
    assert_eq!(timeline(&open(sheet.to_string())), "hop: 1 2 1");
}

#[test]
fn a_normal_map_gets_a_warning_and_a_bad_sprite_is_named() {
    let mut sheet = sheet();
    sheet["textures"][0]["normalMap"] = json!("hero_n.png");
    assert!(open(sheet.to_string()).warnings[0].contains("normal map"));
    sheet["textures"][1]["sprites"][0]["region"]["w"] = json!("wide");
    refused(sheet.to_string(), &["sprite \"run_1.png\"", "\"wide\""]);
}
