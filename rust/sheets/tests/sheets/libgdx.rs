//! libGDX's `.atlas`.

use crate::support::*;

/// The same sheet in the layouts since and before libGDX 1.9.13.
pub const LAYOUTS: [&str; 2] = [
    "hero.png\nsize:64,64\nfilter:Linear,Linear\nwalk\nindex:10\nbounds:10,20,2,3\noffsets:1,0,3,4\nrotate:true\n\
     walk\nindex:2\nbounds:0,0,4,4\n\nhero.png\nsize:64,64\norc/idle\nbounds:8,0,4,4\n",
    "\nhero.png\nsize: 64,64\nformat: RGBA8888\nfilter: Nearest,Nearest\nrepeat: none\n\
     walk\n  rotate: true\n  xy: 10, 20\n  size: 2, 3\n  orig: 3, 4\n  offset: 1, 0\n  index: 10\n\
     walk\n  rotate: false\n  xy: 0, 0\n  size: 4, 4\n  orig: 4, 4\n  offset: 0, 0\n  index: 2\n\n\
     hero.png\nformat: RGBA8888\n\
     orc/idle\n  rotate: false\n  xy: 8, 0\n  size: 4, 4\n  split: 1, 1, 1, 1\n  orig: 4, 4\n  offset: 0, 0\n  index: -1\n",
];

#[test]
fn both_layouts_give_the_same_clips_in_the_order_of_index() {
    let sheet = open(LAYOUTS[0]);
    assert_eq!(timeline(&sheet), "walk: 1 0, orc/idle: 2");
    assert_eq!(sheet.frames.iter().map(|frame| frame.page).collect::<Vec<_>>(), [0, 0, 1]);
    assert_eq!(open(LAYOUTS[1]), sheet);
}

#[test]
fn rotation_is_anticlockwise_and_the_offset_is_from_the_bottom() {
    let mut sheet = open(LAYOUTS[0]);
    sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
    let rows = [10, 11, 12].map(|x| [CLEAR, [x, 21, 0, 255], [x, 20, 0, 255]]);
    assert_eq!(picture(&sheet, 0), [&[CLEAR; 3], rows.as_flattened()].concat());
}

#[test]
fn spine_turns_by_degrees() {
    for (degrees, expected) in [(90, [[5, 6], [5, 5]]), (180, [[6, 5], [5, 5]]), (270, [[5, 5], [5, 6]])] {
        let mut sheet = open(format!("hero.png\na\nbounds:5,5,2,1\nrotate:{degrees}"));
        sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
        assert_eq!(picture(&sheet, 0), expected.map(|[x, y]| [x, y, 0, 255]), "{degrees}");
    }
}

#[test]
fn a_name_keeps_its_digits_if_it_has_an_index_and_may_hold_a_colon() {
    let region = |name: &str, index: i32| format!("{name}\nbounds:0,0,1,1\nindex:{index}\nhealth:5\n");
    let regions = [region("hit1", 0), region("hit2", 0), region("fly_2", -1), region("fly_1", -1), region("a:b", -1)];
    assert_eq!(
        timeline(&open(format!("C:\\art\\hero.png\n{}", regions.concat()))),
        "hit1: 0, hit2: 1, fly: 3 2, a:b: 4"
    );
}

#[test]
fn line_ends_blank_lines_and_encodings_make_no_difference() {
    for clean in LAYOUTS {
        for (from, to) in [("\n", "\r\n"), ("\n", "\r"), ("\n", " \n\n"), ("\n\n", "\n"), ("  ", "\t")] {
            assert_eq!(open(clean.replace(from, to)), open(clean), "{to:?}");
        }
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(open(utf16), open(clean));
    }
}

#[test]
fn faults_are_placed_by_line() {
    refused(LAYOUTS[0].replace("0,0,4,4", "0,0,4"), &["line 9", "\"walk\"", "\"0,0,4\"", "4 numbers"]);
    refused(LAYOUTS[0].replace("bounds:8,0,4,4", ""), &["line 15", "\"orc/idle\"", "\"bounds\" is missing"]);
    refused(LAYOUTS[0].replace("walk\nindex:2", "index:2"), &["line 9", "second \"index\""]);
    refused(LAYOUTS[0].replace("true", "45"), &["line 4", "\"45\""]);
    refused("a\nbounds:0,0,1,1", &["line 1", "before the name of any image"]);
    assert!(open(LAYOUTS[0].replace("filter", "pma:true\nfilter")).warnings[0].contains("premultiplied"));
}
