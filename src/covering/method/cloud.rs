//! A body as a cloud of its points, on which the radius is a lower bound. `cloud.wgsl` is the GPU version.

use super::Point3;

const LANES: usize = 16;
/// Points are ranked by their squared distance, to one of this many equal shares of the greatest.
const RANKS: usize = 64;
/// Widens a bound on distances by more than single precision can be off.
const ROUNDING: f32 = 1.0 + 1e-5;

/// Some points by coordinate, which the compiler turns into SIMD.
type Block = [[f32; LANES]; 3];
type Lanes = [f32; LANES];

pub struct Cloud {
    /// In the plane, z is 0.
    pub points: Vec<Point3>,
    dimension: usize,
    /// The points again. Those of the last block may repeat.
    pub(super) blocks: Vec<Block>,
}

/// A cloud's points, from far to near for one cover. Of a similar cover, only the first few can be the farthest.
pub struct RankedCloud {
    dimension: usize,
    centres: Vec<[f32; 3]>,
    blocks: Vec<Block>,
    /// For each block, the greatest distance from `centres` in it and in all later ones.
    distances: Vec<f32>,
}

fn to_single(centres: &[f64], dimension: usize) -> Vec<[f32; 3]> {
    let point = |centre: &[f64]| [0, 1, 2].map(|axis| centre.get(axis).map_or(0.0, |&x| x as f32));
    centres.chunks(dimension).map(point).collect()
}

/// Each point's squared distance to its nearest centre.
#[inline]
fn nearest_squared([x, y, z]: &Block, centres: &[[f32; 3]]) -> Lanes {
    let mut nearest = [f32::MAX; LANES];
    for c in centres {
        for lane in 0..LANES {
            let offset = [x[lane] - c[0], y[lane] - c[1], z[lane] - c[2]];
            let squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
            nearest[lane] = if squared < nearest[lane] { squared } else { nearest[lane] };
        }
    }
    nearest
}

fn keep_greater(farthest: &mut Lanes, squared: &Lanes) {
    for lane in 0..LANES {
        farthest[lane] = if squared[lane] > farthest[lane] { squared[lane] } else { farthest[lane] };
    }
}

fn greatest(squared: &Lanes) -> f32 {
    squared.iter().copied().fold(0.0, f32::max)
}

impl Cloud {
    pub fn new(points: Vec<Point3>, dimension: usize) -> Self {
        let block =
            |points: &[Point3]| [0, 1, 2].map(|axis| std::array::from_fn(|i| points[i % points.len()][axis] as f32));
        Self { blocks: points.chunks(LANES).map(block).collect(), points, dimension }
    }

    pub fn radius(&self, centres: &[f64]) -> f64 {
        let centres = to_single(centres, self.dimension);
        let mut farthest = [0.0; LANES];
        for block in &self.blocks {
            keep_greater(&mut farthest, &nearest_squared(block, &centres));
        }
        f64::from(greatest(&farthest)).sqrt()
    }

    /// Orders the points by a counting sort, which costs about as much as one more radius.
    pub fn ranked(&self, centres: &[f64]) -> RankedCloud {
        let centres = to_single(centres, self.dimension);
        let squared: Vec<Lanes> = self.blocks.iter().map(|block| nearest_squared(block, &centres)).collect();
        let mut farthest = [0.0; LANES];
        for squared in &squared {
            keep_greater(&mut farthest, squared);
        }
        let top = greatest(&farthest);
        let scale = RANKS as f32 / top;
        let rank = |squared: &f32| (((top - squared) * scale) as u8).min(RANKS as u8 - 1);
        let ranks: Vec<u8> = squared.as_flattened().iter().map(rank).collect();

        // Where each rank's next point goes.
        let mut places = [0; RANKS];
        for &rank in &ranks {
            places[usize::from(rank)] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }

        let mut blocks = vec![[[0.0; LANES]; 3]; self.blocks.len()];
        let mut ordered = vec![[0.0; LANES]; self.blocks.len()];
        for ((block, squared), ranks) in self.blocks.iter().zip(&squared).zip(ranks.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                let rank = usize::from(ranks[lane]);
                let place = places[rank];
                places[rank] += 1;
                for (to, from) in blocks[place / LANES].iter_mut().zip(block) {
                    to[place % LANES] = from[lane];
                }
                ordered[place / LANES][place % LANES] = squared[lane];
            }
        }

        let mut distances = vec![0.0; blocks.len()];
        let mut later = [0.0; LANES];
        for (distance, squared) in distances.iter_mut().zip(&ordered).rev() {
            keep_greater(&mut later, squared);
            *distance = greatest(&later).sqrt();
        }
        RankedCloud { dimension: self.dimension, centres, blocks, distances }
    }
}

impl RankedCloud {
    /// [`Cloud::radius`] to the last bit, for as many centres as the cloud was ranked for.
    pub fn radius(&self, centres: &[f64]) -> f64 {
        let centres = to_single(centres, self.dimension);
        // No point's distance grows by more than the longest move of a centre.
        let squared_move = |(a, b): (&[f32; 3], &[f32; 3])| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum();
        let growth = centres.iter().zip(&self.centres).map(squared_move).fold(0.0, f32::max).sqrt();

        let mut farthest = [0.0; LANES];
        for (block, distance) in self.blocks.iter().zip(&self.distances) {
            let bound = (ROUNDING * (distance + growth)).powi(2);
            // Not `any`, whose early exit would not be SIMD.
            if farthest.iter().fold(false, |is_beaten, &squared| is_beaten | (squared > bound)) {
                break;
            }
            keep_greater(&mut farthest, &nearest_squared(block, &centres));
        }
        f64::from(greatest(&farthest)).sqrt()
    }
}
