//! Which image a sheet gets, and which it may not read.

use serde_json::json;
use throng_sheets::{Options, Page};

use crate::support::*;

/// The image that `mods/orc/orc.json` gets among `files`, and every path that was looked at.
fn search(written: &str, files: &[&str], project: Option<&str>) -> (Result<String, String>, Vec<String>) {
    let mut sheet = packed(&["a"]);
    sheet["meta"] = json!({"image": written, "size": {"w": 8, "h": 8}});
    let disk = Disk::default().with("mods/orc/orc.json", sheet.to_string());
    let mut disk = files.iter().fold(disk, |disk, path| disk.with(path, png(8, 8)));
    let sheet = throng_sheets::open("mods/orc/orc.json", project, &mut disk, &Options::default());
    let found = sheet.map_err(|error| error.to_string()).map(|mut sheet| match sheet.pages.remove(0) {
        Page::File(image) => image.path,
        _ => unreachable!(),
    });
    (found, disk.touched)
}

#[test]
fn the_named_image_comes_first_then_one_beside_the_sheet() {
    let all = ["mods/orc/img/a.png", "mods/orc/A.PNG", "mods/orc/a.webp", "mods/orc/orc.png"];
    for written in ["img/a.png", "IMG\\a.png", "D:\\work\\img\\a.png"] {
        for first in 0..all.len() {
            assert_eq!(search(written, &all[first..], None).0.as_deref(), Ok(all[first]), "{written}");
        }
    }
    assert_eq!(search("", &all, None).0.as_deref(), Ok("mods/orc/orc.png"));
    assert!(search("Zoe\u{308} 猫.png", &["mods/orc/zoë 猫.png"], None).0.is_ok());
}

#[test]
fn a_missing_image_is_named() {
    let error = search("gone.png", &["mods/orc/other.png"], None).0.unwrap_err();
    let expected = "mods/orc/orc.json: the image \"gone.png\" is missing from mods/orc/. \
                    Put it beside the sheet, or correct the name in the sheet.";
    assert_eq!(error, expected);
}

#[test]
fn a_stand_in_of_another_size_is_not_taken() {
    let mut sheet = packed(&["a"]);
    sheet["meta"] = json!({"image": "gone.png", "size": {"w": 8, "h": 8}});
    let error = Disk::new().with("art/hero.json", sheet.to_string()).open("art/hero.json").unwrap_err();
    assert!(error.to_string().contains("\"hero.png\" is not 8x8"), "{error}");
}

#[test]
fn a_file_that_is_no_image_is_named() {
    let mut disk = Disk::new().with("art/s", packed(&["a"]).to_string()).with("art/hero.png", "GIF89a and so on");
    assert!(disk.open("art/s").unwrap_err().to_string().contains("image \"art/hero.png\": it is not a whole PNG"));
}

#[test]
fn nothing_outside_the_sheets_folder_is_looked_at() {
    let outside = ["mods/a.png", "mods/orc2/a.png", "/a.png", "a.png"];
    for written in [
        "../a.png",
        "..\\a.png",
        "x/../../a.png",
        "/a.png",
        "mods/a.png",
        "mods/orc/../a.png",
        "../orc2/a.png",
        ".. /a.png",
    ] {
        let (found, touched) = search(written, &outside, None);
        assert!(found.is_err(), "{written}");
        assert!(touched.iter().all(|path| path.starts_with("mods/orc/") && !path.contains("..")), "{touched:?}");
    }
}

#[test]
fn in_a_project_a_sheet_reaches_all_of_it_and_no_more() {
    let files = ["mods/shared/a.png", "b.png"];
    for written in ["../shared/a.png", "mods/shared/a.png"] {
        assert_eq!(search(written, &files, Some("mods/")).0.as_deref(), Ok(files[0]));
    }
    let (found, touched) = search("../../b.png", &files, Some("mods/"));
    assert!(found.is_err() && touched.iter().all(|path| path.starts_with("mods/") && !path.contains("..")));
}
