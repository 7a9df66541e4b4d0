//! Plain grids.

use throng_sheets::{Grid, Rect};

#[test]
fn cells_count_row_by_row_from_the_margin() {
    // Room for three columns with no spacing after the last, and for two rows and a part of a third.
    let grid = Grid::new([35, 30], [10, 8], [1, 3], [2, 4]).unwrap();
    assert_eq!(grid.cell(0), Ok(Rect { at: [1, 3], size: [10, 8] }));
    assert_eq!(grid.cell(5), Ok(Rect { at: [25, 15], size: [10, 8] }));
    for outside in [-1, 6, i64::MAX] {
        assert!(grid.cell(outside).unwrap_err().to_string().contains("Use cells 0 to 5"));
    }
}

#[test]
fn a_grid_with_no_cells_is_refused() {
    const MOST: [i32; 2] = [i32::MAX; 2];
    for (cell, margin, spacing, word) in [
        ([0, 4], [0, 0], [0, 0], "frame_size is (0, 4)"),
        ([4, 4], [-1, 0], [0, 0], "margin"),
        ([4, 4], [0, 0], [0, -1], "spacing"),
        ([9, 4], [0, 0], [0, 0], "fits"),
        (MOST, MOST, MOST, "fits"),
    ] {
        assert!(Grid::new([8, 8], cell, margin, spacing).unwrap_err().to_string().contains(word));
    }
}
