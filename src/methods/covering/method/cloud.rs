//! A body as a cloud of its points, on which the radius is a lower bound. `radii.wgsl` is the GPU version.

use super::Point3;

const LANES: usize = 16;

pub struct Cloud {
    /// In the plane, z is 0.
    pub points: Vec<Point3>,
    dimension: usize,
    /// The points again, by coordinate, in blocks that the compiler turns into SIMD.
    pub(super) blocks: Vec<[[f32; LANES]; 3]>,
}

impl Cloud {
    pub fn new(points: Vec<Point3>, dimension: usize) -> Self {
        let block =
            |points: &[Point3]| [0, 1, 2].map(|axis| std::array::from_fn(|i| points[i % points.len()][axis] as f32));
        Self { blocks: points.chunks(LANES).map(block).collect(), points, dimension }
    }

    pub fn radius(&self, centres: &[f64]) -> f64 {
        let to_single = |centre: &[f64]| [0, 1, 2].map(|axis| centre.get(axis).map_or(0.0, |&x| x as f32));
        let centres: Vec<[f32; 3]> = centres.chunks(self.dimension).map(to_single).collect();
        let mut farthest = [0.0_f32; LANES];
        for [x, y, z] in &self.blocks {
            let mut nearest = [f32::MAX; LANES];
            for c in &centres {
                for lane in 0..LANES {
                    let offset = [x[lane] - c[0], y[lane] - c[1], z[lane] - c[2]];
                    let squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
                    nearest[lane] = if squared < nearest[lane] { squared } else { nearest[lane] };
                }
            }
            for lane in 0..LANES {
                farthest[lane] = if nearest[lane] > farthest[lane] { nearest[lane] } else { farthest[lane] };
            }
        }
        f64::from(farthest.into_iter().fold(0.0, f32::max)).sqrt()
    }
}
