//! TexturePacker's JSON and its relatives.

use serde_json::{Value, json};
use throng_sheets::{Confidence, Frame, Options, detect};

use crate::support::*;

fn with_frame(frame: Value) -> String {
    json!({"frames": {"star.png": frame}, "meta": {"image": "hero.png"}}).to_string()
}

fn frame(frame: Value) -> Frame {
    open(with_frame(frame)).frames.remove(0)
}

#[test]
fn names_imply_clips_in_numeric_order() {
    let names =
        ["walk_10.png", "walk_2.PNG", "idle", "run/01.png", "run/00.png", "7", "hit (2)", "hit (1)", "歩く1", "v1.5a"];
    let sheet = open(packed(&names).to_string());
    assert_eq!(timeline(&sheet), "walk: 1 0, idle: 2, run: 4 3, default: 5, hit: 7 6, 歩く: 8, v1.5a: 9");
    assert!(sheet.clips.iter().all(|clip| clip.fps == 10.0 && clip.pivots.is_empty()));
}

#[test]
fn the_speed_is_the_files_or_else_the_options() {
    let mut sheet = packed(&["a"]);
    let fps =
        |sheet: &Value| try_with(sheet.to_string(), &Options { fps: 12.0, ..Options::default() }).unwrap().clips[0].fps;
    assert_eq!(fps(&sheet), 12.0);
    sheet["meta"]["framerate"] = json!("24");
    assert_eq!(fps(&sheet), 24.0);
}

#[test]
fn a_rotated_and_trimmed_frame_is_turned_upright() {
    let mut sheet = open(with_frame(json!({"frame": {"x": 10, "y": 20, "w": 2, "h": 3}, "rotated": true,
        "trimmed": true, "spriteSourceSize": {"x": 1, "y": 0, "w": 2, "h": 3}, "sourceSize": {"w": 3, "h": 3}})));
    sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
    let from = |x, y| [x, y, 0, 255];
    let rows = [12, 11, 10].map(|x| [CLEAR, from(x, 20), from(x, 21)]);
    assert_eq!(picture(&sheet, 0), rows.concat());
}

#[test]
fn pivots_and_anchors_are_shares_of_the_untrimmed_frame() {
    for key in ["pivot", "anchor"] {
        let sheet = open(with_frame(json!({"frame": {"x": 0, "y": 0, "w": 2, "h": 2}, key: {"x": 0.25, "y": 1},
            "spriteSourceSize": {"x": 3, "y": 3, "w": 2, "h": 2}, "sourceSize": {"w": 8, "h": 10}})));
        assert_eq!(sheet.clips[0].pivots, [[2.0, 10.0]]);
    }
}

#[test]
fn an_anchor_wins_over_a_pivot() {
    let both =
        json!({"frame": {"x": 0, "y": 0, "w": 2, "h": 2}, "pivot": {"x": 0, "y": 0}, "anchor": {"x": 0.5, "y": 1}});
    assert_eq!(open(with_frame(both)).clips[0].pivots, [[1.0, 2.0]]);
}

#[test]
fn a_cropped_frame_has_no_margin() {
    let cropped = frame(json!({"frame": {"x": 0, "y": 0, "w": 4, "h": 4}, "trimmed": false,
        "spriteSourceSize": {"x": 3, "y": 3, "w": 4, "h": 4}, "sourceSize": {"w": 4, "h": 4}}));
    assert_eq!((cropped.offset, cropped.size), ([0, 0], [4, 4]));
}

#[test]
fn phaser_pages_share_their_clips() {
    let page = |image, names| json!({"image": image, "frames": packed(names)["frames"]});
    let root = json!({"textures": [page("hero.png", &["run_2", "idle"]), page("more.png", &["run_1"])]});
    let sheet = Disk::new().with("art/more.png", png(8, 8)).with("art/s", root.to_string()).open("art/s").unwrap();
    assert_eq!(timeline(&sheet), "run: 2 0, idle: 1");
    assert_eq!(sheet.pages[sheet.frames[2].page].size(), [8, 8]);
}

#[test]
fn pixi_animations_replace_implied_clips() {
    let mut sheet = packed(&["a.png", "b.png", "unused.png"]);
    sheet["animations"] = json!({"spin": ["b.png", "a", "b.png"]});
    assert_eq!(timeline(&open(sheet.to_string())), "spin: 1 0 1");
    sheet["animations"] = json!({"spin": ["c.png"]});
    refused(sheet.to_string(), &["animation \"spin\"", "\"c.png\""]);
}

#[test]
fn related_packs_are_one_sheet() {
    let pack = |frame, related, listed: &[&str]| {
        let mut pack = packed(&[frame]);
        pack["meta"]["related_multi_packs"] = json!([related]);
        pack["animations"] = json!({"run": listed});
        pack.to_string()
    };
    for (first, second) in [(&["r1", "r2"][..], &["r1", "r2"][..]), (&["r1", "r2"], &[]), (&["r2"], &["r1"])] {
        let disk = Disk::new().with("art/0.json", pack("r2", "1.json", first));
        let mut disk = disk.with("art/1.json", pack("r1", "0.json", second));
        assert_eq!(timeline(&disk.open("art/0.json").unwrap()), "run: 1 0");
        assert_eq!(timeline(&disk.open("art/1.json").unwrap()), "run: 0 1");
    }
    refused(pack("r1", "gone.json", &[]), &["related pack \"gone.json\" is missing"]);
}

#[test]
fn a_bad_frame_is_named() {
    let rect = |x: Value, w| json!({"frame": {"x": x, "y": 0, "w": w, "h": 2}});
    refused(with_frame(rect(json!(60), 5)), &["\"star.png\"", "5x2 at 60, 0", "art/hero.png", "64x64", "Export"]);
    refused(with_frame(rect(json!(-1), 5)), &["\"star.png\"", "\"x\" is -1"]);
    refused(with_frame(rect(json!("left"), 5)), &["\"star.png\"", "\"x\" is \"left\""]);
    refused(with_frame(rect(json!(1e30), 5)), &["\"star.png\"", "\"x\""]);
    refused(with_frame(json!({})), &["\"star.png\"", "\"frame\" is missing"]);
    refused(with_frame(json!({"frame": {"x": 0, "y": 62, "w": 9, "h": 2}, "rotated": true})), &["outside"]);
}

#[test]
fn what_is_no_sheet_is_told_so() {
    refused("", &["empty"]);
    refused("hello", &["not a sprite sheet"]);
    refused(r#"{"level": 3}"#, &["not a sprite sheet"]);
    refused(png(4, 4), &["plain image", "from_grid"]);
    refused(packed(&[]).to_string(), &["no frames"]);
    refused("{\n\"frames\": [", &["cut off at line 2"]);
    refused("{\n\"frames\" []}", &["line 2"]);
}

#[test]
fn sheets_are_told_from_other_json() {
    let sheet = packed(&["a"]);
    assert_eq!(detect(sheet.to_string().as_bytes()), Confidence::Certain);
    assert_eq!(detect(br#"{"frames": [{"frame": {}, "spriteSourceSize": {"#), Confidence::Certain);
    assert_eq!(detect(json!({"frames": sheet["frames"]}).to_string().as_bytes()), Confidence::Possible);
    for other in ["", "[]", "{", r#"{"frames": [{"frame": 3}], "meta": {"image": "a.png"}}"#, r#"{"frames": 3}"#] {
        assert_eq!(detect(other.as_bytes()), Confidence::None, "{other}");
    }
}
