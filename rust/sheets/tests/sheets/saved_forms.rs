//! Files as people save them give the same sheet as the clean one.

use throng_sheets::{Confidence, detect};

use crate::sparrow::atlas;
use crate::support::*;

fn clean_files() -> [String; 3] {
    let pretty = |value| serde_json::to_string_pretty(&value).unwrap();
    [
        pretty(tagged(&["é 0", "é 1"], &[("día libre", 0, 1)])),
        pretty(packed(&["día libre 1", "día libre 2"])),
        atlas(&[r#"name="día libre" x="2" y="0" width="2" height="2""#]),
    ]
}

#[track_caller]
fn makes_no_difference(save: impl Fn(&str) -> Vec<u8>) {
    for clean in clean_files() {
        let saved = save(&clean);
        assert_ne!(saved, clean.as_bytes());
        assert_eq!(detect(&saved), Confidence::Certain);
        assert_eq!(open(saved), open(clean));
    }
}

#[test]
fn encodings() {
    for mark in ["", "\u{feff}"] {
        makes_no_difference(|text| format!("{mark}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect());
        makes_no_difference(|text| format!("{mark}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    makes_no_difference(|text| format!("\u{feff}{text}").into());
    makes_no_difference(|text| text.chars().map(|latin| latin as u8).collect());
}

#[test]
fn line_ends_and_padding() {
    makes_no_difference(|text| text.replace('\n', "\r\n").into());
    makes_no_difference(|text| text.replace('\n', "\r").into());
    makes_no_difference(|text| format!("\n \n{text}\n\0\0").into());
}

#[test]
fn numbers_with_a_point_an_exponent_or_quotes() {
    for (json, xml) in [(": 2.0", "\"2.0\""), (": 2e0", "\" 2 \""), (": \"2\"", "'2'")] {
        makes_no_difference(|text| text.replace(": 2", json).replace("\"2\"/", &format!("{xml}/")).into());
    }
}

#[test]
fn comments_and_trailing_commas_in_json() {
    let clean = serde_json::to_string_pretty(&packed(&["a//b \" /* c */,]"])).unwrap();
    let edited = format!("// é\n{}", clean.replace("\n  ]", ", /* é\n */ ]").replace("\n}", ", // the end\n}"));
    assert_eq!(timeline(&open(clean.clone())), "a//b \" /* c */,]: 0");
    assert_eq!(open(edited), open(clean));
}

#[test]
fn unknown_keys() {
    let more = "<!-- note --><Hint a=\"1\"><b/></Hint><SubTexture mood=\"calm\"";
    makes_no_difference(|text| text.replace('{', "{\"new\": [{\"x\": null}],").replace("<SubTexture", more).into());
}

#[test]
fn image_paths_that_are_absolute_or_out_of_date() {
    for path in ["C:\\\\Users\\\\Zoë\\\\hero.png", "/home/zoe/hero.png", "../old/hero.png", "./HERO.PNG", "hero.gif"] {
        makes_no_difference(|text| text.replace("hero.png", path).into());
    }
}
