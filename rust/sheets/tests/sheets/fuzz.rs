//! Damaged files give a sound sheet or an error, never a panic. `THRONG_FUZZ_ROUNDS` makes the run longer.

use fastrand::Rng;
use serde_json::{Value, json};
use throng_sheets::{Options, Sheet, detect};

use crate::ase_writer::*;
use crate::sparrow::atlas;
use crate::support::*;

fn rounds() -> u64 {
    std::env::var("THRONG_FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap())
}

/// Opens `rounds()` damaged files, of which some must still open and some must not.
fn survives(damaged: impl Fn(&mut Rng) -> Vec<u8>) {
    let options = Options { skip_layers: names(&["x*"]), once: names(&["b"]), ..Options::default() };
    let mut opened = 0;
    for seed in 0..rounds() {
        let bytes = damaged(&mut Rng::with_seed(seed));
        let run = std::panic::catch_unwind(|| {
            detect(&bytes);
            try_with(bytes.clone(), &options).map(assert_sound).is_ok()
        });
        opened += u64::from(run.unwrap_or_else(|_| panic!("seed {seed}")));
    }
    assert!((rounds() / 50..rounds()).contains(&opened), "{opened} opened");
}

fn assert_sound(mut sheet: Sheet) {
    sheet.turn_upright(|_| coordinates([64, 64])).unwrap();
    for frame in &sheet.frames {
        for axis in 0..2 {
            let length = frame.region.size[axis];
            assert!(length > 0 && frame.region.at[axis] + length <= sheet.pages[frame.page].size()[axis]);
            assert!(frame.quarter_turns == 0 && frame.offset[axis] + length <= frame.size[axis]);
        }
    }
    for (index, clip) in sheet.clips.iter().enumerate() {
        assert!(!clip.name.is_empty() && sheet.clips[..index].iter().all(|other| other.name != clip.name));
        assert!(clip.fps.is_finite() && clip.fps > 0.0 && !clip.steps.is_empty());
        assert!(clip.steps.iter().all(|s| s.frame < sheet.frames.len() && s.duration.is_finite() && s.duration >= 1.0));
        assert!(clip.pivots.is_empty() || clip.pivots.len() == clip.steps.len());
        assert!(clip.pivots.as_flattened().iter().all(|part| part.is_finite()));
        assert!(clip.events.iter().all(|event| event.step < clip.steps.len()));
    }
}

fn damage_bytes(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    for _ in 0..rng.usize(1..5) {
        let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        match rng.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, rng.u8(..)),
            2..=4 => bytes[at] = rng.choice([0, 1, 2, 3, 0x7f, 0x80, 0xff]).unwrap(),
            5..=7 => bytes[at] = bytes[other],
            _ => bytes[at] ^= 1 << rng.u8(..8),
        }
    }
    bytes
}

/// Replaces one value somewhere in the tree, which leaves the JSON well formed.
fn damage_value(value: &mut Value, rng: &mut Rng) {
    let odd = json!([
        null,
        -1,
        0,
        1,
        2,
        3,
        0.4,
        1e-300,
        65_535,
        999_999_999,
        -999_999_999,
        1e300,
        true,
        "",
        "\0",
        "7",
        "b 9",
        "a",
        "(x)",
        "sheet",
        [],
        {}
    ]);
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    match rng.choice(children) {
        Some(child) if rng.u8(..12) > 0 => damage_value(child, rng),
        _ => *value = rng.choice(odd.as_array().unwrap()).unwrap().clone(),
    }
}

fn rich_json(rng: &mut Rng) -> Value {
    let names =
        [["a 0", "a 1", "b 0", "b 1"], ["h 0", "h 2", "h 3", "h 5"], ["h (l) 0", "h (l) 1", "h (m) 0", "h (m) 1"]];
    let names = rng.choice(names).unwrap();
    let mut sheet = if rng.bool() { tagged(&names, &[("a", 0, 1), ("b", 0, rng.usize(..5))]) } else { packed(&names) };
    sheet["frames"][0] = json!({"filename": names[0], "frame": {"x": 1, "y": 1, "w": 4, "h": 6}, "rotated": true,
        "trimmed": true, "spriteSourceSize": {"x": 1, "y": 2, "w": 2, "h": 4}, "sourceSize": {"w": 9, "h": 9},
        "pivot": {"x": 0.5, "y": 1}, "duration": 40});
    let key = json!({"frame": 1, "bounds": {"x": 1, "y": 1, "w": 1, "h": 1}, "pivot": {"x": 1, "y": 1}});
    sheet["meta"]["slices"] = json!([{"name": "s", "keys": [key]}]);
    sheet["meta"]["layers"] = json!([{"name": "l", "cels": [{"frame": 1, "data": "hit"}]}, {"name": "m"}]);
    sheet["meta"]["related_multi_packs"] = json!(["sheet"]);
    sheet["animations"] = json!({"a": [names[1], names[0]]});
    sheet
}

fn rich_aseprite(rng: &mut Rng) -> Vec<u8> {
    let depth = rng.choice([8, 16, 32]).unwrap();
    let pixels: Vec<u8> = (0..depth).map(|_| rng.u8(..)).collect();
    let cel = |layer| Cel { at: [1, -1], size: [2, 4], opacity: 200, z_index: 1, ..on(layer) };
    let inner = Layer { level: 1, mode: rng.u16(..19), ..LAYER };
    let mut file = Ase::new(6, 6).chunk(0x0004, &[&[1, 0, 0, 1, 9, 9, 9]]).palette(0, &[RED, GREEN]);
    (file.depth, file.flags) = (depth, rng.u32(..4));
    file = file.tileset(2, [2, 2], &pixels).layer(LAYER).layer(GROUP).layer(inner).layer(TILEMAP);
    file = file.tags(&[("a", 0, 1, 2, 2), ("b", 1, 1, 1, 0)]).slice("s", 2, &[&[0, 1, 1, 2, 2, 1, 1]]);
    file =
        file.cel(cel(0), &pixels).text("hit").raw_cel(cel(2), &pixels).tiles(cel(3), &[1, 0, 1 << 29 | 1, 9].repeat(2));
    file.frame(50).link(on(0), 0).link(on(3), 0).into()
}

#[test]
fn aseprite_bytes() {
    survives(|rng| damage_bytes(rich_aseprite(rng), rng));
}

#[test]
fn json_bytes() {
    survives(|rng| damage_bytes(rich_json(rng).to_string().into(), rng));
}

#[test]
fn json_values() {
    survives(|rng| {
        let mut sheet = rich_json(rng);
        (0..rng.usize(1..4)).for_each(|_| damage_value(&mut sheet, rng));
        sheet.to_string().into()
    });
}

#[test]
fn tpsheet_values() {
    survives(|rng| {
        let mut sheet = crate::tpsheet::sheet();
        sheet["animations"] = json!([{"name": "a", "frames": ["run_1.png"]}]);
        damage_value(&mut sheet, rng);
        sheet.to_string().into()
    });
}

#[test]
fn libgdx_bytes() {
    survives(|rng| damage_bytes(rng.choice(crate::libgdx::LAYOUTS).unwrap().into(), rng));
}

#[test]
fn polygon_values() {
    survives(|rng| {
        let mut sheet = crate::polygons::triangle(rng.bool());
        damage_value(&mut sheet["frames"]["a"], rng);
        sheet.to_string().into()
    });
    survives(|rng| damage_bytes(crate::polygons::XML.into(), rng));
}

#[test]
fn folders_of_any_names_and_sizes() {
    let parts =
        ["run", "1", "02", " ", "_", "/", "(", ")", "x", "8", "16x8", "×", "_strip", "4", "0", "é", "10000", "px"];
    let mut opened = 0;
    for seed in 0..rounds() {
        let rng = &mut Rng::with_seed(seed);
        let mut disk = Disk::default();
        for _ in 0..rng.usize(1..6) {
            let name: String = (0..rng.usize(..6)).map(|_| rng.choice(parts).unwrap()).collect();
            let [width, height] = [0; 2].map(|_| rng.choice([0, 1, 8, 8, 8, 16, 16, 24, 64]).unwrap());
            disk = disk.with(&format!("art/a{name}.png"), png(width, height));
        }
        opened +=
            u64::from(throng_sheets::open_folder("art/", &mut disk, &Options::default()).map(assert_sound).is_ok());
    }
    assert!((rounds() / 50..rounds()).contains(&opened), "{opened} opened");
}

#[test]
fn xml_bytes() {
    let frame = r#"name="é&amp;1" x="1" y="1" width="9" height="4" rotated="true" frameX="-1" frameY="999"
        frameWidth="9" frameHeight="999" pivotX="1e1""#;
    survives(|rng| damage_bytes(atlas(&[frame]).into(), rng));
}
