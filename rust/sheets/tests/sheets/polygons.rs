//! Polygon-packed frames show none of their neighbours.

use serde_json::{Value, json};

use crate::support::*;

pub const XML: &str = r#"<TextureAtlas imagePath="hero.png"><SubTexture name="a" x="10" y="20" width="3" height="2">
    <vertices>0 0 3 0 0 2</vertices><verticesUV>10 20 13 20 10 22</verticesUV><triangles>0 1 2</triangles>
    </SubTexture></TextureAtlas>"#;

/// The upper left half of a frame of 3 by 2.
pub fn triangle(rotated: bool) -> Value {
    let in_page = if rotated { [[12, 20], [12, 23], [10, 20]] } else { [[10, 20], [13, 20], [10, 22]] };
    let frame = json!({"frame": {"x": 10, "y": 20, "w": 3, "h": 2}, "rotated": rotated,
        "vertices": [[0, 0], [3, 0], [0, 2]], "verticesUV": in_page, "triangles": [[0, 2, 1]]});
    json!({"frames": {"a": frame}, "meta": {"image": "hero.png"}})
}

fn shown(text: String) -> Vec<bool> {
    let mut sheet = open(text);
    sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
    picture(&sheet, 0).iter().map(|&pixel| pixel != CLEAR).collect()
}

#[test]
fn a_frame_is_cut_to_its_triangles() {
    let expected = [true, true, false, true, false, false];
    assert_eq!(shown(XML.to_owned()), expected);
    for rotated in [false, true] {
        let mut sheet = triangle(rotated);
        assert_eq!(shown(sheet.to_string()), expected);
        sheet["frames"]["a"]["verticesUV"] = Value::Null;
        assert_eq!(shown(sheet.to_string()), expected);
    }
}

#[test]
fn a_polygon_that_is_the_whole_rectangle_is_not_copied() {
    let mut sheet = triangle(false);
    sheet["frames"]["a"]["verticesUV"] = json!([[10, 20], [13, 20], [13, 22], [10, 22]]);
    let mut sheet = open(sheet.to_string());
    sheet.turn_upright(|_| []).unwrap();
    assert_eq!(sheet.pages.len(), 1);
}

#[test]
fn a_triangle_with_a_missing_vertex_is_refused_by_name() {
    let mut sheet = triangle(false);
    sheet["frames"]["a"]["triangles"] = json!([[0, 1, 3]]);
    refused(sheet.to_string(), &["frame \"a\"", "polygon"]);
}
