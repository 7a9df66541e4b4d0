//! Aseprite's exported JSON.

use serde_json::json;
use throng_sheets::{Options, Rect};

use crate::support::*;

const THREE: [&str; 3] = ["hero 0.aseprite", "hero 1.aseprite", "hero 2.aseprite"];

fn clips(names: &[&str], tags: &[(&str, usize, usize)]) -> String {
    timeline(&open(tagged(names, tags).to_string()))
}

#[test]
fn directions_and_repeats_are_read() {
    for (direction, repeat, expected) in [
        ("forward", json!("2"), "0 1 2 0 1 2 once"),
        ("reverse", json!(null), "2 1 0"),
        ("pingpong", json!("0"), "0 1 2 1"),
        ("pingpong_reverse", json!(2), "2 1 0 1 2 once"),
    ] {
        let mut sheet = tagged(&THREE, &[("a", 0, 2)]);
        sheet["meta"]["frameTags"][0]["direction"] = json!(direction);
        sheet["meta"]["frameTags"][0]["repeat"] = repeat;
        assert_eq!(timeline(&open(sheet.to_string())), format!("a: {expected}"));
    }
}

#[test]
fn a_bad_tag_is_named() {
    refused(tagged(&THREE, &[("leap", 1, 3)]).to_string(), &["tag \"leap\"", "past the last frame"]);
    refused(tagged(&["a 0", "a 1", "b 0"], &[("a", 0, 1), ("b", 2, 3)]).to_string(), &["tag \"b\"", "past"]);
    let mut sheet = tagged(&THREE, &[("leap", 0, 2)]);
    sheet["meta"]["frameTags"][0]["direction"] = json!("sideways");
    refused(sheet.to_string(), &["tag \"leap\"", "\"sideways\""]);
}

#[test]
fn a_hash_keeps_the_order_of_the_file_and_repeated_keys() {
    let frame = |key, x| format!(r#""{key}": {{"frame": {{"x": {x}, "y": 0, "w": 2, "h": 2}}, "duration": {x}0}}"#);
    let frames = [frame("h 9", 2), frame("h 10", 4), frame("h 10", 6)].join(",");
    let sheet = open(format!(r#"{{"frames": {{{frames}}}, "meta": {{"image": "hero.png"}}}}"#));
    let clip = clip(&sheet, "default");
    let steps: Vec<_> = clip.steps.iter().map(|step| (sheet.frames[step.frame].region.at[0], step.duration)).collect();
    assert_eq!((clip.fps, steps), (50.0, vec![(2, 1.0), (4, 2.0), (6, 3.0)]));
}

#[test]
fn inner_padding_is_not_part_of_the_picture() {
    let mut sheet = tagged(&THREE, &[]);
    sheet["frames"][0] = json!({"frame": {"x": 10, "y": 20, "w": 8, "h": 9}, "trimmed": true,
        "spriteSourceSize": {"x": 3, "y": 4, "w": 4, "h": 5}, "sourceSize": {"w": 16, "h": 16}});
    let frame = open(sheet.to_string()).frames.remove(0);
    assert_eq!((frame.region, frame.offset, frame.size), (Rect { at: [12, 22], size: [4, 5] }, [3, 4], [16, 16]));
}

#[test]
fn tags_that_count_from_their_own_sprite_follow_the_frames_names() {
    let by_tag = ["bat #fly 0", "bat #fly 1", "spark 0", "orc #idle 0", "orc #run 0", "orc #run 1", "elf #idle 0"];
    let tags = [("fly", 0, 1), ("all", 0, 2), ("idle", 0, 0), ("run", 1, 2), ("idle", 0, 0)];
    assert_eq!(clips(&by_tag, &tags), "fly: 0 1, all: 3 4 5, idle: 3, run: 4 5, idle_2: 6");

    let by_sprite = ["bat 0.ase", "bat 1.ase", "spark.ase", "orc 0.ase", "orc 1.ase", "orc 2.ase"];
    assert_eq!(clips(&by_sprite, &[("fly", 0, 1), ("idle", 0, 0), ("run", 1, 2)]), "fly: 0 1, idle: 3, run: 4 5");
    assert_eq!(clips(&by_sprite, &[("orc-run", 1, 2)]), "orc-run: 4 5");
    let shrinking = ["orc 0", "orc 1", "orc 2", "bat 0", "bat 1"];
    assert_eq!(clips(&shrinking, &[("run", 0, 2), ("fly", 0, 1)]), "run: 0 1 2, fly: 3 4");
    assert_eq!(clips(&shrinking, &[("run", 0, 2), ("hop", 0, 1), ("fly", 0, 1)]), "run: 0 1 2, hop: 0 1, fly: 3 4");
}

#[test]
fn tags_that_count_from_the_sheets_start_stay() {
    let by_tag = ["idle 0", "idle 1", "run 0", "run 1", "idle 0"];
    let tags = [("idle", 0, 1), ("run", 2, 3), ("idle", 4, 4), ("all", 0, 4)];
    assert_eq!(clips(&by_tag, &tags), "idle: 0 1, run: 2 3, idle_2: 4, all: 0 1 2 3 4");
    assert_eq!(clips(&["a 0", "a 1", "b 0", "b 1"], &[("late", 2, 3), ("early", 0, 1)]), "late: 2 3, early: 0 1");
    assert_eq!(clips(&["walk 0", "walk 1"], &[("walk", 0, 1), ("back", 0, 1)]), "walk: 0 1, back: 0 1");
    assert_eq!(clips(&["run 0", "run 1", "run 2"], &[("run", 0, 1), ("end", 2, 2)]), "run: 0 1, end: 2");
}

#[test]
fn frames_that_the_export_left_out_come_back_blank() {
    let mut sheet = open(tagged(&["hero 0", "hero 2", "hero 3"], &[("blink", 0, 2), ("end", 3, 3)]).to_string());
    assert_eq!(timeline(&sheet), "blink: 0 3 1, end: 2");
    sheet.turn_upright(|_| []).unwrap();
    assert_eq!(picture(&sheet, 3), [CLEAR; 4]);
}

#[test]
fn the_names_tell_which_frames_were_left_out() {
    let names = ["imp 0", "imp 2", "imp 3", "imp 4", "imp 5"];
    assert_eq!(clips(&names, &[("idle", 0, 2), ("walk", 3, 4)]), "idle: 0 5 1, walk: 2 3");
    assert_eq!(clips(&["imp 1", "imp 2"], &[("appear", 0, 2)]), "appear: 2 0 1");
    assert_eq!(clips(&["imp 1", "imp 2"], &[("counted_from_1", 0, 1)]), "counted_from_1: 0 1");
    assert_eq!(clips(&["imp 0", "imp 10", "imp 20"], &[("by_tens", 0, 2)]), "by_tens: 0 1 2");
}

#[test]
fn a_tag_that_ends_at_minus_one_is_left_out() {
    let mut sheet = tagged(&["imp 1", "imp 3"], &[("hidden", 0, 0), ("walk", 0, 1)]);
    sheet["meta"]["frameTags"][0]["to"] = json!(-1);
    assert_eq!(timeline(&open(sheet.to_string())), "walk: 0 1");
}

#[test]
fn user_data_may_hold_a_raw_tab_or_line_end() {
    let mut sheet = tagged(&THREE, &[]);
    sheet["meta"]["layers"] = json!([{"name": "body", "data": "a\nb", "cels": [{"frame": 2, "data": "hit\thard"}]}]);
    let sheet = open(sheet.to_string().replace("\\t", "\t").replace("\\n", "\n"));
    assert_eq!(events(&sheet.clips[0]), [(2, "hit\thard")]);
}

fn layered(frames: &[&str], layers: &[&str], tags: &[(&str, usize, usize)]) -> String {
    let mut sheet = tagged(frames, tags);
    sheet["meta"]["layers"] = layers.iter().map(|name| json!({"name": name})).collect();
    timeline(&open(sheet.to_string()))
}

#[test]
fn split_layers_are_found_however_frames_are_named() {
    for format in ["cat_L_F", "cat L F.ase", "L/F", "L-F-cat", "F-L", "Arm_L_F", "cat #walk L F"] {
        let layers = ["Arm", "Left Arm", "Layer 1"];
        let name = |(layer, frame): (&str, &str)| format.replace('F', frame).replacen('L', layer, 1);
        let frames: Vec<String> = layers.iter().flat_map(|&layer| [(layer, "0"), (layer, "1")].map(name)).collect();
        let frames: Vec<&str> = frames.iter().map(String::as_str).collect();
        let expected = "Arm/walk: 0 1, Left Arm/walk: 2 3, Layer 1/walk: 4 5";
        assert_eq!(layered(&frames, &layers, &[("walk", 0, 1)]), expected, "{format}");
    }
}

#[test]
fn a_layer_named_like_the_title_or_the_tags_splits_nothing() {
    assert_eq!(layered(&["cat 0", "cat 1"], &["cat", "hat"], &[("walk", 0, 1)]), "walk: 0 1");
    let tags = [("idle", 0, 0), ("walk", 1, 1)];
    assert_eq!(layered(&["idle 0", "walk 0"], &["idle", "walk"], &tags), "idle: 0, walk: 1");
}

#[test]
fn a_split_layer_gets_its_empty_frames_back_at_either_end() {
    let frames = ["h_body_0", "h_body_1", "h_body_2", "h_spark_1"];
    assert_eq!(layered(&frames, &["body", "spark"], &[("hit", 0, 2)]), "body/hit: 0 1 2, spark/hit: 4 3 5");
}

#[test]
fn split_layers_each_get_the_clips() {
    let mut sheet = tagged(&["h (body) 0", "h (body) 1", "h (hat) 0", "h (hat) 1"], &[("walk", 0, 1)]);
    sheet["meta"]["layers"] = json!([{"name": "body"}, {"name": "hat"}]);
    assert_eq!(timeline(&open(sheet.to_string())), "body/walk: 0 1, hat/walk: 2 3");
    let options = Options { skip_layers: names(&["body"]), ..Options::default() };
    assert_eq!(timeline(&try_with(sheet.to_string(), &options).unwrap()), "walk: 2 3");
}

#[test]
fn slices_give_pivots_and_cels_give_events() {
    let mut sheet = tagged(&THREE, &[("end", 1, 2)]);
    let key = |frame, x| json!({"frame": frame, "bounds": {"x": x, "y": 1, "w": 1, "h": 1}, "pivot": {"x": 1, "y": 1}});
    sheet["meta"]["slices"] = json!([{"name": "feet", "keys": [key(0, 0), key(2, 5)]}]);
    sheet["meta"]["layers"] =
        json!([{"name": "body", "cels": [{"frame": 2, "data": "hit"}, {"frame": 1, "zIndex": 1}]}]);
    let sheet = open(sheet.to_string());
    assert_eq!(sheet.clips[0].pivots, [[1.0, 2.0], [6.0, 2.0]]);
    assert_eq!(events(&sheet.clips[0]), [(1, "hit")]);
}
