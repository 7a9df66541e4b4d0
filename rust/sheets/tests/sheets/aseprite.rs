//! `.aseprite` files: color modes, cels, tags, pivots and events.

use throng_sheets::{Options, Pivot};

use crate::ase_writer::*;
use crate::support::*;

fn dot() -> Ase {
    Ase::new(1, 1).layer(LAYER).cel(on(0), &RED)
}

fn three_frames(tags: &[(&str, u16, u16, u8, u16)]) -> Ase {
    dot().tags(tags).frame(100).frame(100)
}

#[test]
fn a_file_with_no_tags_has_one_clip_with_its_durations() {
    let sheet = open(dot().frame(50).frame(0));
    assert_eq!(timeline(&sheet), "default: 0 1 2");
    let clip = &sheet.clips[0];
    // A duration of 0 means the header's, which is 250.
    assert_eq!((clip.fps, clip.steps.iter().map(|step| step.duration).collect()), (20.0, vec![2.0, 1.0, 5.0]));
}

#[test]
fn directions_and_repeats_are_written_out() {
    for (direction, repeat, expected) in [
        (0, 0, "0 1 2"),
        (1, 0, "2 1 0"),
        (2, 0, "0 1 2 1"),
        (3, 0, "2 1 0 1"),
        (0, 1, "0 1 2 once"),
        (1, 2, "2 1 0 2 1 0 once"),
        (2, 1, "0 1 2 once"),
        (2, 2, "0 1 2 1 0 once"),
        (3, 3, "2 1 0 1 2 1 0 once"),
    ] {
        assert_eq!(timeline(&open(three_frames(&[("a", 0, 2, direction, repeat)]))), format!("a: {expected}"));
    }
    let short = three_frames(&[("one", 1, 1, 2, 0), ("held", 1, 1, 3, 2), ("two", 0, 1, 2, 0)]);
    assert_eq!(timeline(&open(short)), "one: 1, held: 1 once, two: 0 1");
}

#[test]
fn tags_that_nest_overlap_or_repeat_a_name_lose_no_clip() {
    let tags = [("a", 0, 2, 0, 0), ("a", 0, 0, 0, 0), ("a_2", 0, 1, 0, 0), ("a", 1, 2, 0, 0), ("", 2, 2, 0, 0)];
    assert_eq!(timeline(&open(three_frames(&tags))), "a: 0 1 2, a_3: 0, a_2: 0 1, a_4: 1 2, default: 2");
}

#[test]
fn a_tag_past_the_last_frame_is_named() {
    refused(three_frames(&[("leap", 1, 3, 0, 0)]), &["tag \"leap\"", "past the last frame, 2", "Correct the tag"]);
    refused(three_frames(&[("leap", 2, 1, 0, 0)]), &["tag \"leap\"", "back to 1"]);
}

#[test]
fn options_say_which_clips_loop() {
    let file = three_frames(&[("Death", 0, 1, 0, 0), ("nod", 0, 2, 2, 0), ("walk_up", 0, 1, 0, 1)]);
    let options = Options { once: names(&["*"]), looping: names(&["WALK*", "swim"]), ..Options::default() };
    let sheet = try_with(file, &options).unwrap();
    assert_eq!(timeline(&sheet), "Death: 0 1 once, nod: 0 1 2 1 0 once, walk_up: 0 1");
    assert!(matches!(&sheet.warnings[..], [warning] if warning.contains("no clip is named \"swim\"")));
}

#[test]
fn cels_are_placed_and_cut_to_the_canvas() {
    let square = [RED, GREEN, BLUE, RED].concat();
    let at = |at| Cel { at, size: [2, 2], ..on(0) };
    let file = Ase::new(2, 2).layer(LAYER).cel(at([-1, 1]), &square).frame(100).raw_cel(at([0, 0]), &square);
    let sheet = open(file.frame(100).cel(at([9, 9]), &square).frame(100));
    assert_eq!(picture(&sheet, 0), [CLEAR, CLEAR, GREEN, CLEAR]);
    assert_eq!(picture(&sheet, 1), [RED, GREEN, BLUE, RED]);
    assert_eq!([picture(&sheet, 2), picture(&sheet, 3)], [[CLEAR; 4]; 2]);
}

#[test]
fn frames_are_trimmed_and_equal_ones_share_their_pixels() {
    let file = Ase::new(50, 40).layer(LAYER).cel(Cel { at: [20, 10], ..on(0) }, &RED);
    let sheet = open(file.frame(100).link(Cel { at: [30, 10], ..on(0) }, 0));
    let [first, second] = &sheet.frames[..] else { panic!() };
    assert_eq!((first.size, first.region.size, first.region), ([50, 40], [3, 3], second.region));
    assert_eq!([picture(&sheet, 0)[520], picture(&sheet, 1)[530]], [RED; 2]);
}

#[test]
fn frames_that_fill_a_page_go_on_to_the_next() {
    let mut file = Ase::new(2100, 2100).layer(LAYER).layer(LAYER);
    for color in [RED, GREEN] {
        file = file.cel(on(0), &color).cel(Cel { at: [2099, 2099], ..on(1) }, &color).frame(100);
    }
    let sheet = open(file);
    assert_eq!(sheet.pages.len(), 2);
    assert_eq!([0, 1].map(|frame| picture(&sheet, frame).pop().unwrap()), [RED, GREEN]);
}

#[test]
fn greyscale_has_a_value_and_an_alpha() {
    let mut file = Ase::new(2, 1).layer(LAYER).cel(Cel { size: [2, 1], ..on(0) }, &[10, 255, 200, 128]);
    file.depth = 16;
    assert_eq!(picture(&open(file), 0), [[10, 10, 10, 255], [200, 200, 200, 128]]);
}

fn indexed(layer: Layer) -> Ase {
    let mut file = Ase::new(3, 1).layer(layer).cel(Cel { size: [3, 1], ..on(0) }, &[0, 1, 2]);
    (file.depth, file.transparent) = (8, 1);
    file
}

#[test]
fn the_transparent_index_shows_only_on_a_background() {
    let colours = [RED, GREEN, [0, 0, 255, 100]];
    assert_eq!(picture(&open(indexed(LAYER).palette(0, &colours)), 0), [RED, CLEAR, colours[2]]);
    let background = Layer { flags: VISIBLE | BACKGROUND, ..LAYER };
    assert_eq!(picture(&open(indexed(background).palette(0, &colours)), 0), colours);
}

#[test]
fn a_palette_may_change_from_frame_to_frame() {
    let sheet = open(indexed(LAYER).palette(0, &[RED, RED, RED]).frame(100).palette(2, &[BLUE]).link(on(0), 0));
    assert_eq!([picture(&sheet, 0), picture(&sheet, 1)], [[RED, CLEAR, RED], [RED, CLEAR, BLUE]]);
}

#[test]
fn old_palettes_count_only_without_a_new_one() {
    let packets = |full| [2, 0, 0, 1, full, 0, 0, 1, 1, 0, 0, full];
    for (kind, full) in [(0x0004, 255), (0x0011, 63)] {
        assert_eq!(picture(&open(indexed(LAYER).chunk(kind, &[&packets(full)])), 0), [RED, CLEAR, BLUE]);
        let both = indexed(LAYER).palette(0, &[GREEN; 3]).chunk(kind, &[&packets(full)]);
        assert_eq!(picture(&open(both), 0), [GREEN, CLEAR, GREEN]);
    }
}

#[test]
fn a_slice_gives_pivots_from_each_key_on() {
    let file = three_frames(&[("nod", 0, 2, 2, 0)]).slice("box", 0, &[&[0, 0, 0, 5, 5]]);
    assert!(open(file.clone()).clips[0].pivots.is_empty());
    let file = file.slice("hand", 2, &[&[0, 10, 20, 5, 5, 1, 2], &[1, 0, 0, 0, 0, 0, 0], &[2, 30, 40, 5, 5, 1, 2]]);
    assert_eq!(open(file.clone()).clips[0].pivots, [[11.0, 22.0], [11.0, 22.0], [31.0, 42.0], [11.0, 22.0]]);
    let with_centre = file.slice("Pivot", 3, &[&[0, 1, 1, 5, 5, 9, 9, 9, 9, 2, -3i32 as u32]]);
    assert_eq!(open(with_centre).clips[0].pivots, [[3.0, -2.0]; 4]);
}

#[test]
fn options_set_the_pivot() {
    let file = Ase::new(10, 20).slice("pivot", 2, &[&[0, 0, 0, 5, 5, 1, 2]]);
    let pivots =
        |pivot| try_with(file.clone(), &Options { pivot, ..Options::default() }).unwrap().clips.remove(0).pivots;
    assert_eq!(pivots(Pivot::Fraction([0.5, 1.0])), [[5.0, 20.0]]);
    assert_eq!(pivots(Pivot::Pixels([3.0, 4.0])), [[3.0, 4.0]]);
    assert!(pivots(Pivot::None).is_empty());
}

#[test]
fn cel_user_data_become_events_wherever_the_frame_plays() {
    let markers = Layer { name: "markers", flags: 0, ..LAYER };
    let file = dot().layer(markers).text("of a layer").tags(&[("nod", 0, 2, 2, 0)]).text("of a tag");
    let file = file.frame(100).cel(on(0), &RED).chunk(0x2006, &[&[0; 36]]).text(" step ").cel(on(1), &RED).text("hit");
    let file = file.frame(100).link(on(0), 1);
    assert_eq!(events(&open(file.clone()).clips[0]), [(1, "step"), (1, "hit"), (2, "step"), (3, "step"), (3, "hit")]);
    let sheet = try_with(file, &Options { skip_layers: names(&["layer"]), ..Options::default() }).unwrap();
    assert_eq!(events(&sheet.clips[0]), [(1, "hit"), (3, "hit")]);
}

#[test]
fn unknown_chunks_are_passed_over() {
    assert_eq!(open(dot().chunk(0x7777, &[&[1, 2, 3]])), open(dot()));
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let bytes = Vec::from(dot().frame(100).cel(on(0), &BLUE));
    for length in 6..bytes.len() {
        refused(&bytes[..length], &["cut off", "again"]);
    }
    refused(&bytes[..bytes.len() - 1], &["frame 2"]);
}

#[test]
fn damage_is_placed() {
    refused(dot().frame(100).cel(Cel { size: [2, 2], ..on(0) }, &RED), &["frame 2", "layer \"layer\"", "pixels"]);
    refused(dot().frame(100).link(on(0), 1), &["frame 2", "links to frame 2"]);
    refused(dot().cel(on(4), &RED), &["layer 4"]);
    refused(dot().layer(Layer { mode: 19, ..LAYER }), &["blend mode 19"]);
}
