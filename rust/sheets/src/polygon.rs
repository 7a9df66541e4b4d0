//! The outline of a frame in a polygon-packed sheet, where frames' rectangles overlap.

use crate::limits::Budget;
use crate::{Error, Frame, Rect, Result};

/// Its corners, in the page's pixels.
pub type Triangle = [[f64; 2]; 3];

/// A mesh as TexturePacker writes it, each list flattened.
#[derive(Default)]
pub struct Mesh {
    /// Points in the upright, untrimmed frame.
    pub vertices: Vec<f64>,
    /// The same points in the page.
    pub page_vertices: Vec<f64>,
    /// Three indices each.
    pub triangles: Vec<f64>,
}

impl Mesh {
    /// The triangles that `frame` shows. None means all of its region.
    pub fn triangles(&self, frame: &Frame) -> Result<Vec<Triangle>> {
        let points: Vec<[f64; 2]> = if self.page_vertices.is_empty() {
            self.vertices.as_chunks().0.iter().map(|&point| to_page(point, frame)).collect()
        } else {
            self.page_vertices.as_chunks().0.to_vec()
        };
        let Rect { at, size } = frame.region;
        let is_on_edge = |point: &[f64; 2], axis: usize| {
            point[axis] <= f64::from(at[axis]) || point[axis] >= f64::from(at[axis]) + f64::from(size[axis])
        };
        let is_rectangle = points.len() == 4 && points.iter().all(|point| is_on_edge(point, 0) && is_on_edge(point, 1));
        if points.is_empty() || is_rectangle {
            return Ok(Vec::new());
        }
        let corner = |index: f64| points.get(index as usize).copied().filter(|_| index >= 0.0);
        let triangle = |&[a, b, c]: &[f64; 3]| Some([corner(a)?, corner(b)?, corner(c)?]);
        let triangles: Option<Vec<Triangle>> = self.triangles.as_chunks().0.iter().map(triangle).collect();
        triangles.filter(|triangles| !triangles.is_empty()).ok_or_else(|| {
            Error::new("its polygon lacks triangles or vertices", "Export it again, or pack it with rectangles")
        })
    }
}

fn to_page(point: [f64; 2], frame: &Frame) -> [f64; 2] {
    let [x, y] = [0, 1].map(|axis| point[axis] - f64::from(frame.offset[axis]));
    let [left, top] = frame.region.at.map(f64::from);
    if frame.quarter_turns == 1 { [left + f64::from(frame.region.size[0]) - y, top + x] } else { [left + x, top + y] }
}

/// For each pixel of `region`, row by row, whether its centre lies in one of the triangles.
pub fn coverage(triangles: &[Triangle], region: Rect, budget: &mut Budget) -> Result<Vec<bool>> {
    let mut covered = vec![false; crate::sheet::area(region.size) as usize];
    for triangle in triangles {
        let corners = triangle.map(|corner| [0, 1].map(|axis| corner[axis] - f64::from(region.at[axis])));
        let [columns, rows] = [0, 1].map(|axis| {
            let parts = corners.map(|corner| corner[axis].clamp(0.0, region.size[axis].into()));
            parts[0].min(parts[1]).min(parts[2]) as usize..parts[0].max(parts[1]).max(parts[2]).ceil() as usize
        });
        budget.spend((columns.len() * rows.len()) as u64)?;
        for y in rows {
            for x in columns.clone() {
                covered[y * region.size[0] as usize + x] |= contains(corners, [x as f64 + 0.5, y as f64 + 0.5]);
            }
        }
    }
    Ok(covered)
}

/// The edges count as inside, and either winding will do.
fn contains([a, b, c]: Triangle, point: [f64; 2]) -> bool {
    let side = |from: [f64; 2], to: [f64; 2]| {
        (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
    };
    let sides = [side(a, b), side(b, c), side(c, a)];
    sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
}
