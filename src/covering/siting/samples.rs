//! The points that stand for a shape.

use crate::method::{Point, Region, cells_along};
use std::ops::Range;
use talweg_core::scalar::{ranking, sorted_by};

/// The points of a lattice that lie in the region. `offset` is their place in their cells.
pub(super) fn lattice(region: &Region, spacing: f64, offset: Point) -> Vec<Point> {
    let [xs, ys] = [0, 1].map(|axis| {
        let [low, high] = region.bounds()[axis];
        let cells = cells_along([low, high], spacing);
        Vec::from_iter((0..cells as usize).map(|cell| low + (high - low) * (cell as f64 + offset[axis]) / cells))
    });
    let nodes = xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y]));
    nodes.filter(|&node| region.contains(node)).collect()
}

/// The indices of those `points`, which are sorted by x, whose x is within `range` of the site's.
pub(super) fn column_around(points: &[Point], site: Point, range: f64) -> Range<usize> {
    let first = points.partition_point(|point| point[0] < site[0] - range);
    first..points.partition_point(|point| point[0] <= site[0] + range)
}

pub(crate) struct Samples {
    /// Sorted by x.
    pub points: Vec<Point>,
    /// Whether each stands for a cell of the area. The others are on the outline.
    pub is_area: Vec<bool>,
    pub area_count: usize,
}

impl Samples {
    /// The spacing at which about `count` points lie in the region, unless its box would then hold many times more.
    pub fn spacing_for(region: &Region, count: f64) -> f64 {
        let [width, height] = region.bounds().map(|[low, high]| high - low);
        (region.area().max(width * height / 16.0) / count).sqrt().max(width.max(height) / count)
    }

    /// The centres of a lattice's cells. `outline` adds points along its rings.
    pub fn new(region: &Region, spacing: f64, outline: Option<&Region>) -> Self {
        let inner = lattice(region, spacing, [0.5; 2]);
        if inner.is_empty() {
            let points = sorted_by(&region.boundary_points(spacing), |point| point[0]);
            return Self { is_area: vec![true; points.len()], area_count: points.len(), points };
        }
        let all = [inner.clone(), outline.map_or(vec![], |outline| outline.boundary_points(spacing))].concat();
        let order = ranking(&Vec::from_iter(all.iter().map(|point| point[0])));
        Self {
            points: order.iter().map(|&index| all[index]).collect(),
            is_area: order.iter().map(|&index| index < inner.len()).collect(),
            area_count: inner.len(),
        }
    }

    /// The share of the area whose points have a property.
    pub fn share(&self, has_property: impl Fn(usize) -> bool) -> f64 {
        let count = (0..self.points.len()).filter(|&index| self.is_area[index] && has_property(index)).count();
        count as f64 / self.area_count as f64
    }
}
