//! Clear pixels take the colour of a neighbour.

use throng_sheets::bleed_edges;

use crate::support::*;

#[test]
fn clear_pixels_take_the_nearest_colour_and_nothing_else_changes() {
    const FAINT: Pixel = [0, 0, 255, 1];
    let (red, blue) = ([255, 0, 0, 0], [0, 0, 255, 0]);
    let mut image = [[RED, CLEAR, CLEAR, CLEAR], [CLEAR, CLEAR, CLEAR, CLEAR], [CLEAR, FAINT, CLEAR, CLEAR]];
    bleed_edges(image.as_flattened_mut().as_flattened_mut(), 4);
    assert_eq!(image, [[RED, red, CLEAR, CLEAR], [red, blue, blue, CLEAR], [blue, FAINT, blue, CLEAR]]);
    bleed_edges(&mut [], 0);
}
