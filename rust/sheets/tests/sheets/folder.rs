//! Folders of strips and of frames.

use throng_sheets::{Options, Result, Sheet, open_folder};

use crate::support::*;

type Image<'a> = (&'a str, u32, u32);

fn try_folder(top: &str, images: &[Image]) -> Result<Sheet> {
    let add = |disk: Disk, &(name, width, height): &Image| disk.with(&format!("{top}{name}"), png(width, height));
    open_folder(top, &mut images.iter().fold(Disk::default(), add), &Options::default())
}

/// Like `Idle: 4 of 16x16`, sorted by name.
#[track_caller]
fn clips_in(top: &str, images: &[Image]) -> String {
    let sheet = try_folder(top, images).unwrap();
    let describe = |clip: &throng_sheets::Clip| {
        let [width, height] = sheet.frames[clip.steps[0].frame].size;
        format!("{}: {} of {width}x{height}", clip.name, clip.steps.len())
    };
    let mut clips: Vec<String> = sheet.clips.iter().map(describe).collect();
    clips.sort();
    clips.join(", ")
}

#[track_caller]
fn clips(images: &[Image]) -> String {
    clips_in("art/", images)
}

#[test]
fn a_strip_has_square_frames_unless_a_name_gives_their_size() {
    let strips =
        [("Hit 2 (36x30).png", 180, 30), ("Idle.PNG", 64, 16), ("Jump (36x30).png", 36, 30), ("Up.png", 8, 24)];
    assert_eq!(clips(&strips), "Hit 2: 5 of 36x30, Idle: 4 of 16x16, Jump: 1 of 36x30, Up: 3 of 8x8");
    assert_eq!(
        clips(&[("run_20x10_left.png", 40, 20), ("spr_fly_strip3.png", 60, 8)]),
        "run_left: 4 of 20x10, spr_fly: 3 of 20x8"
    );
    assert_eq!(clips(&[("still.png", 36, 30), ("whole_64x16.png", 64, 16)]), "still: 1 of 36x30, whole: 4 of 16x16");
    assert_eq!(
        clips_in("120x80_sheets/", &[("_Run.png", 480, 80), ("_Hit.png", 120, 80)]),
        "_Hit: 1 of 120x80, _Run: 4 of 120x80"
    );
}

#[test]
fn strips_are_cut_row_by_row() {
    let sheet = try_folder("art/", &[("a (8x4).png", 16, 8)]).unwrap();
    assert_eq!(sheet.frames.iter().map(|frame| frame.region.at).collect::<Vec<_>>(), [[0, 0], [8, 0], [0, 4], [8, 4]]);
}

#[test]
fn numbered_images_are_frames_in_numeric_order() {
    let sheet = try_folder("art/", &[("walk_10.png", 32, 16), ("walk_2.png", 32, 16), ("idle.png", 32, 16)]).unwrap();
    let names = |name| clip(&sheet, name).steps.iter().map(|step| &*sheet.frames[step.frame].name).collect::<Vec<_>>();
    assert_eq!((names("walk"), names("idle")), (vec!["walk_2.png", "walk_10.png"], vec!["idle.png"]));
    assert_eq!(clips(&[("1.png", 9, 9), ("2.png", 9, 9)]), "default: 2 of 9x9");
    assert_eq!(clips(&[("Run (1).png", 9, 7), ("Run (2).png", 9, 7)]), "Run: 2 of 9x7");
    assert_eq!(clips(&[("coin_8x8_1.png", 8, 8), ("coin_8x8_2.png", 8, 8)]), "coin: 2 of 8x8");
}

#[test]
fn numbered_strips_are_told_by_their_shape() {
    let pack = [("Attack_1.png", 32, 16), ("Attack_2.png", 32, 16), ("Idle.png", 96, 16)];
    assert_eq!(clips(&pack), "Attack_1: 2 of 16x16, Attack_2: 2 of 16x16, Idle: 6 of 16x16");
    assert_eq!(clips(&[("Attack1.png", 64, 16), ("Attack2.png", 64, 16)]), "Attack1: 4 of 16x16, Attack2: 4 of 16x16");
}

#[test]
fn a_subfolder_names_its_only_clip_and_prefixes_several() {
    let images = ["walk/west/frame_003.png", "walk/west/frame_004.png", "orc/run_1.png", "orc/hit_1.png", "orc/1.png"];
    let expected = "orc/hit: 1 of 8x8, orc/run: 1 of 8x8, orc: 1 of 8x8, walk/west: 2 of 8x8";
    assert_eq!(clips(&images.map(|name| (name, 8, 8))), expected);
}

#[test]
fn hidden_files_other_files_and_second_formats_are_left_out() {
    let images = ["a_1.png", "a_1.webp", "._a_2.png", "__MACOSX/b.png", ".git/c.png", "notes.txt", "a_1.png.bak"];
    assert_eq!(clips(&images.map(|name| (name, 8, 8))), "a: 1 of 8x8");
}

#[test]
fn what_cannot_be_cut_is_named_with_the_fix() {
    let error = |images: &[Image]| try_folder("art/", images).unwrap_err().to_string();
    let uneven = error(&[("Run.png", 100, 30)]);
    assert!(uneven.starts_with("art: \"Run.png\": it is 100x30") && uneven.contains("Run (36x30).png"), "{uneven}");
    assert!(error(&[("Run (36x30).png", 100, 30)]).contains("frames of 36x30"));
    assert!(error(&[("notes.txt", 1, 1)]).contains("holds no PNG"));
}

#[test]
fn the_limits_hold() {
    let error = |images: &[Image]| try_folder("art/", images).unwrap_err().to_string();
    assert!(error(&[("a.png", 16_384, 16_384), ("b.png", 1, 1)]).contains("decoded pixels"));
    assert!(error(&[("a.png", 16_385, 1)]).contains("on one side"));
    assert!(error(&[("a (1x1).png", 300, 300)]).contains("too many frames"));
    assert!(error(&[("a (1x1).png", 200, 200), ("b (1x1).png", 200, 200)]).contains("too many frames"));
    assert!(error(&[(&format!("{}a.png", "a/".repeat(65)), 1, 1)]).contains("levels of folders"));
}
