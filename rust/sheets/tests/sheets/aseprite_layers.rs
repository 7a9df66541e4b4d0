//! `.aseprite` files: how layers are flattened.

use throng_sheets::Options;

use crate::ase_writer::*;
use crate::support::*;

/// One pixel, with a cel of the given color on each layer that is not a group.
fn stack(layers: &[(Layer, Pixel)]) -> Ase {
    let file = layers.iter().fold(Ase::new(1, 1), |file, (layer, _)| file.layer(*layer));
    let cels = (0..).zip(layers).filter(|(_, (layer, _))| layer.kind == 0);
    cels.fold(file, |file, (index, (_, color))| file.cel(on(index), color))
}

fn pixel(file: Ase) -> Pixel {
    picture(&open(file), 0)[0]
}

const INNER: Layer = Layer { name: "inner", level: 1, ..LAYER };

#[test]
fn hidden_and_reference_layers_and_hidden_groups_are_left_out() {
    assert_eq!(pixel(stack(&[(LAYER, RED), (LAYER, BLUE)])), BLUE);
    assert_eq!(pixel(stack(&[(LAYER, RED), (Layer { flags: 0, ..LAYER }, BLUE)])), RED);
    assert_eq!(pixel(stack(&[(LAYER, RED), (Layer { flags: VISIBLE | REFERENCE, ..LAYER }, BLUE)])), RED);
    let hidden = (Layer { flags: 0, ..GROUP }, CLEAR);
    let nested = [(LAYER, RED), hidden, (Layer { level: 1, ..GROUP }, CLEAR), (Layer { level: 2, ..LAYER }, BLUE)];
    assert_eq!(pixel(stack(&nested)), RED);
    assert_eq!(pixel(stack(&[hidden, (INNER, BLUE), (LAYER, GREEN)])), GREEN);
}

#[test]
fn options_leave_layers_and_groups_out_by_name() {
    let file = stack(&[(Layer { name: "Backdrop", ..LAYER }, RED), (GROUP, CLEAR), (INNER, BLUE)]);
    let without = |skip: &[&str]| {
        let sheet = try_with(file.clone(), &Options { skip_layers: names(skip), ..Options::default() }).unwrap();
        (picture(&sheet, 0)[0], sheet.warnings.len())
    };
    for name in ["inner", "group", "group/inner", "i*e*"] {
        assert_eq!(without(&[name]), (RED, 0));
    }
    assert_eq!(without(&["backdrop", "inner"]), (CLEAR, 0));
    assert_eq!(without(&["sky"]), (BLUE, 1));
}

#[test]
fn layer_and_cel_opacity_multiply() {
    let mut file = Ase::new(1, 1).layer(Layer { opacity: 128, ..LAYER }).cel(Cel { opacity: 128, ..on(0) }, &RED);
    assert_eq!(pixel(file.clone()), [255, 0, 0, 64]);
    file.flags = 0;
    assert_eq!(pixel(file), [255, 0, 0, 128]);
}

#[test]
fn a_group_has_opacity_and_a_mode_only_if_the_header_says_so() {
    let composed = |group| {
        let mut file = stack(&[(LAYER, RED), (group, CLEAR), (INNER, GREEN), (INNER, BLUE)]);
        assert_eq!(pixel(file.clone()), BLUE);
        file.flags = 3;
        pixel(file)
    };
    assert_eq!(composed(Layer { opacity: 51, ..GROUP }), [204, 0, 51, 255]);
    assert_eq!(composed(Layer { mode: 16, ..GROUP }), [255, 0, 255, 255]);
}

#[test]
fn a_z_index_moves_a_cel_by_that_many_layers() {
    let top = |z: [i16; 3]| {
        let file = Ase::new(1, 1).layer(LAYER).layer(LAYER).layer(LAYER);
        let cels = (0..).zip(z).zip([RED, GREEN, BLUE]);
        pixel(cels.fold(file, |file, ((layer, z_index), color)| file.cel(Cel { z_index, ..on(layer) }, &color)))
    };
    assert_eq!([top([1, 0, 0]), top([2, 0, 0]), top([0, 1, 0]), top([0, 0, -1])], [BLUE, RED, GREEN, GREEN]);
    let over_background = Ase::new(1, 1).layer(Layer { flags: VISIBLE | BACKGROUND, ..LAYER }).layer(LAYER);
    assert_eq!(pixel(over_background.cel(on(0), &RED).cel(Cel { z_index: -5, ..on(1) }, &BLUE)), BLUE);
}

/// In each mode: (60, 140, 220) over (200, 100, 30), and the same with alphas of 150 over 180. The values are those of
/// the `asefile` crate, which follows Aseprite's arithmetic.
const BLENDS: [[Pixel; 2]; 19] = [
    [[60, 140, 220, 255], [107, 126, 157, 224]],
    [[47, 55, 26, 255], [100, 79, 50, 224]],
    [[213, 185, 224, 255], [190, 151, 158, 224]],
    [[171, 110, 52, 255], [168, 110, 63, 224]],
    [[60, 100, 30, 255], [107, 105, 52, 224]],
    [[200, 140, 220, 255], [184, 126, 157, 224]],
    [[255, 222, 219, 255], [214, 172, 156, 224]],
    [[21, 0, 0, 255], [86, 50, 35, 224]],
    [[94, 115, 193, 255], [126, 113, 142, 224]],
    [[177, 106, 69, 255], [172, 108, 74, 224]],
    [[140, 40, 190, 255], [151, 71, 141, 224]],
    [[166, 130, 198, 255], [166, 121, 144, 224]],
    [[53, 138, 223, 255], [103, 125, 158, 224]],
    [[195, 101, 35, 255], [182, 105, 54, 224]],
    [[57, 137, 217, 255], [106, 125, 156, 224]],
    [[202, 102, 32, 255], [185, 105, 53, 224]],
    [[255, 240, 250, 255], [214, 181, 173, 224]],
    [[140, 0, 0, 255], [151, 50, 35, 224]],
    [[255, 182, 35, 255], [214, 149, 54, 224]],
];

#[test]
fn every_blend_mode_gives_aseprites_colour() {
    for (mode, expected) in (0..).zip(BLENDS) {
        let layer = Layer { mode, ..LAYER };
        let over =
            |[under, top]: [u8; 2]| pixel(stack(&[(LAYER, [200, 100, 30, under]), (layer, [60, 140, 220, top])]));
        assert_eq!([over([255, 255]), over([180, 150])], expected, "mode {mode}");
        assert_eq!(over([0, 150]), [60, 140, 220, 150], "mode {mode} over nothing");
    }
}

#[test]
fn tiles_are_drawn_and_flipped() {
    const WHITE: Pixel = [255; 4];
    let tileset = [[CLEAR; 4], [RED, GREEN, BLUE, WHITE]].concat().concat();
    let file = Ase::new(2, 2).tileset(2, [2, 2], &tileset).layer(TILEMAP);
    for (tile, expected) in [
        (0, [CLEAR; 4]),
        (7, [CLEAR; 4]),
        (1, [RED, GREEN, BLUE, WHITE]),
        (1 | 1 << 31, [GREEN, RED, WHITE, BLUE]),
        (1 | 1 << 30, [BLUE, WHITE, RED, GREEN]),
        (1 | 1 << 29, [RED, BLUE, GREEN, WHITE]),
        (1 | 1 << 29 | 1 << 31, [BLUE, RED, WHITE, GREEN]),
    ] {
        assert_eq!(picture(&open(file.clone().tiles(on(0), &[tile])), 0), expected, "tile {tile:x}");
    }
    let shifted = file.tiles(Cel { at: [-1, -1], size: [2, 2], ..on(0) }, &[1, 1, 0, 1]);
    assert_eq!(picture(&open(shifted), 0), [WHITE, BLUE, CLEAR, RED]);
}

#[test]
fn a_tileset_in_another_file_is_named() {
    let external = Ase::new(2, 2).chunk(0x2023, &[&longs(&[0, 1, 2]), &words(&[2, 2]), &[0; 26]]);
    refused(external.layer(TILEMAP).tiles(on(0), &[1]), &["tileset of layer \"tiles\"", "Convert"]);
}
