//! Plain grids: equal cells, counted row by row.

use crate::{Error, Rect, Result};

#[derive(Debug, Clone, Copy)]
pub struct Grid {
    cell: [u32; 2],
    margin: [u32; 2],
    stride: [u32; 2],
    counts: [u32; 2],
}

impl Grid {
    /// The first cell is at `margin`. Only whole cells count.
    pub fn new(image: [i32; 2], cell: [i32; 2], margin: [i32; 2], spacing: [i32; 2]) -> Result<Self> {
        for (name, [x, y], least) in [("frame_size", cell, 1), ("margin", margin, 0), ("spacing", spacing, 0)] {
            if x.min(y) < least {
                return Err(Error::new(format!("{name} is ({x}, {y})"), format!("Make both parts {least} or more")));
            }
        }
        let [image, cell, margin, spacing] = [image, cell, margin, spacing].map(|pair| pair.map(|n| n.max(0) as u32));
        let stride = [0, 1].map(|axis| cell[axis] + spacing[axis]);
        let counts = [0, 1].map(|axis| (image[axis] + spacing[axis]).saturating_sub(margin[axis]) / stride[axis]);
        if counts.contains(&0) {
            let ([w, h], [x, y], [width, height]) = (cell, margin, image);
            let problem = format!("no frame of {w}x{h} at the margin ({x}, {y}) fits in a texture of {width}x{height}");
            return Err(Error::new(problem, "Correct frame_size or margin"));
        }
        Ok(Self { cell, margin, stride, counts })
    }

    pub fn cell(&self, index: i64) -> Result<Rect> {
        let [columns, rows] = self.counts.map(i64::from);
        if !(0..columns * rows).contains(&index) {
            return Err(Error::new(
                format!("cell {index} is outside the grid of {columns} columns and {rows} rows"),
                format!("Use cells 0 to {}, or correct frame_size", columns * rows - 1),
            ));
        }
        let place = [(index % columns) as u32, (index / columns) as u32];
        Ok(Rect { at: [0, 1].map(|axis| self.margin[axis] + place[axis] * self.stride[axis]), size: self.cell })
    }
}
