//! Sparrow and Starling XML.

use throng_sheets::{Confidence, detect};

use crate::support::*;

pub fn atlas(frames: &[&str]) -> String {
    let lines: Vec<String> = frames.iter().map(|attributes| format!("  <SubTexture {attributes}/>\n")).collect();
    format!("<?xml version=\"1.0\"?>\n<TextureAtlas imagePath=\"hero.png\">\n{}</TextureAtlas>\n", lines.concat())
}

fn square(name: &str, more: &str) -> String {
    format!(r#"name="{name}" x="1" y="2" width="4" height="4" {more}"#)
}

#[test]
fn names_imply_clips() {
    let frames = ["hit &amp; run0010", "hit &amp; run0009", "a & b"].map(|name| square(name, ""));
    assert_eq!(timeline(&open(atlas(&frames.each_ref().map(String::as_str)))), "hit & run: 1 0, a & b: 2");
}

#[test]
fn animate_appends_four_digits_to_a_name_that_may_end_in_digits() {
    let clips = |names: &[&str]| {
        let frames: Vec<String> = names.iter().map(|name| square(name, "")).collect();
        timeline(&open(atlas(&frames.iter().map(String::as_str).collect::<Vec<_>>())))
    };
    assert_eq!(clips(&["crab10001", "crab10000", "crab20000"]), "crab1: 1 0, crab2: 2");
    assert_eq!(clips(&["hit0000", "hit 20000", "hit 20001"]), "hit: 0, hit 2: 1 2");
    assert_eq!(clips(&["idle instance 10000", "idle instance 10001"]), "idle instance: 0 1");
    assert_eq!(clips(&["a_00000", "a_09999", "a_10000"]), "a: 0 1 2");
}

#[test]
fn sparrow_v1_says_w_and_h() {
    assert_eq!(open(atlas(&[r#"name="a" x="1" y="2" w="4" h="4""#])), open(atlas(&[&square("a", "")])));
}

#[test]
fn trims_are_negative_and_a_rotated_size_is_as_in_the_image() {
    let frame = r#"name="a" x="10" y="20" width="2" height="1" rotated="true"
        frameX="-1" frameY="0" frameWidth="2" frameHeight="2""#;
    let mut sheet = open(atlas(&[frame]));
    sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
    assert_eq!(picture(&sheet, 0), [CLEAR, [11, 20, 0, 255], CLEAR, [10, 20, 0, 255]]);
}

#[test]
fn a_pivot_holds_for_the_frames_after_it() {
    let sheet = open(atlas(&[&square("a0", r#"pivotX="1.5" pivotY="4""#), &square("a1", ""), &square("b0", "")]));
    assert_eq!(clip(&sheet, "a").pivots, [[1.5, 4.0]; 2]);
    assert!(clip(&sheet, "b").pivots.is_empty());
}

#[test]
fn pixels_that_stick_out_of_their_frame_are_kept() {
    let sheet = open(atlas(&[&square("a", r#"frameX="1" frameY="0" frameWidth="4" frameHeight="4" pivotX="2""#)]));
    assert_eq!((sheet.frames[0].offset, sheet.frames[0].size), ([0, 0], [6, 4]));
    assert_eq!(sheet.clips[0].pivots, [[3.0, 0.0]]);
}

#[test]
fn an_empty_frame_is_blank_and_keeps_its_size() {
    let mut sheet = open(atlas(&[r#"name="a" x="0" y="0" width="0" height="0" frameWidth="2" frameHeight="3""#]));
    sheet.turn_upright(|_| []).unwrap();
    assert_eq!((picture(&sheet, 0), sheet.frames[0].region.size), (vec![CLEAR; 6], [1, 1]));
}

#[test]
fn faults_are_placed_by_line() {
    refused(atlas(&[&square("a", ""), r#"name="b" x="1" y="2" width="4""#]), &["line 4", "\"b\"", "\"height\""]);
    refused(atlas(&[&square("a", r#"frameX="wide" frameWidth="9" frameHeight="9""#)]), &["line 3", "\"wide\""]);
    let whole = atlas(&[&square("a", "")]);
    for length in 1..whole.trim_end().len() {
        refused(&whole[..length], &["line", "cut off"]);
    }
}

#[test]
fn sheets_are_told_from_other_xml() {
    assert_eq!(detect(atlas(&[&square("a", "")]).as_bytes()), Confidence::Certain);
    for other in ["<map><SubTexture/></map>", "<TextureAtlas><sprite/></TextureAtlas>", "<!-- <TextureAtlas> --><a/>"] {
        assert_eq!(detect(other.as_bytes()), Confidence::None, "{other}");
    }
    refused("<map/>", &["not a sprite sheet"]);
}
