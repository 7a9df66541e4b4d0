//! A small file that asks for too much is refused before it gets it.

use serde_json::json;

use crate::ase_writer::*;
use crate::support::*;

#[test]
fn file_size() {
    refused(vec![b' '; (64 << 20) + 1], &["bytes of text", "limit is 67108864"]);
}

#[test]
fn nesting() {
    refused(format!("{{\"a\": {}", "[".repeat(100_000)), &["limit of 64 levels"]);
    refused(format!("<TextureAtlas>{}", "<a>".repeat(100_000)), &["levels of nesting", "limit is 64"]);
    refused((0..70).fold(Ase::new(1, 1), |file, level| file.layer(Layer { level, ..GROUP })), &["levels of layer"]);
}

#[test]
fn json_values() {
    refused(format!("{{\"a\": [{}0]}}", "0,".repeat(1 << 22)), &["limit of 4194304 values"]);
}

#[test]
fn frames() {
    let frame = r#"<SubTexture x="0" y="0" width="1" height="1"/>"#;
    let atlas = |count| format!("<TextureAtlas imagePath=\"hero.png\">{}</TextureAtlas>", frame.repeat(count));
    assert_eq!(open(atlas(65_536)).clips[0].steps.len(), 65_536);
    refused(atlas(65_537), &["too many frames", "limit is 65536"]);
}

#[test]
fn repeats_and_tags() {
    let mut sheet = tagged(&["a", "b"], &[("echo", 0, 1)]);
    sheet["meta"]["frameTags"][0]["repeat"] = json!(999_999_999);
    refused(sheet.to_string(), &["tag \"echo\"", "frames in all clips"]);
    let long = (0..999).fold(Ase::new(1, 1), |file, _| file.frame(1));
    refused(long.tags(&[("all", 0, 999, 0, 0); 300]), &["frames in all clips"]);
}

#[test]
fn image_pixels() {
    let open = |size: u32, pages| {
        let page = json!({"image": "hero.png", "frames": packed(&["a"])["frames"]});
        let disk = Disk::new().with("art/hero.png", png(size, size));
        disk.with("art/s", json!({"textures": vec![page; pages]}).to_string()).open("art/s").map(drop)
    };
    assert_eq!(open(16_384, 1), Ok(()));
    for (size, pages, word) in [(16_385, 1, "on one side"), (16_384, 2, "decoded pixels"), (8, 257, "too many images")]
    {
        assert!(open(size, pages).unwrap_err().to_string().contains(word));
    }
}

#[test]
fn aseprite_pixels() {
    refused(Ase::new(20_000, 1), &["canvas", "on one side"]);
    let huge = || Ase::new(16_384, 16_384).layer(LAYER).layer(LAYER);
    refused(huge().cel(Cel { size: [65_535; 2], ..on(0) }, &RED), &["decoded pixels"]);
    let corners = |file: Ase| file.cel(on(0), &RED).cel(Cel { at: [16_383; 2], ..on(1) }, &RED).frame(1);
    refused(corners(corners(huge())), &["frame 2", "decoded pixels"]);
    refused(huge().tileset(u32::MAX, [65_535; 2], &RED).layer(TILEMAP).tiles(on(2), &[1]), &["decoded pixels"]);
    let wide = Ase::new(1, 1).layer(LAYER).cel(Cel { size: [16_000; 2], ..on(0) }, &RED);
    refused((0..9).fold(wide, |file, _| file.frame(1).link(on(0), 0)), &["pixels to blend"]);
}

#[test]
fn a_cel_is_inflated_no_further_than_its_size() {
    let sheet = open(Ase::new(1, 1).layer(LAYER).cel(on(0), &RED.repeat(100_000)));
    assert_eq!(picture(&sheet, 0), [RED]);
}
