//! Hypervolume, by keeping the region that no point dominates as disjoint boxes.

use crate::bayes::method::Forecast;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, Job};
use talweg_core::normal;
use talweg_core::scalar::{extent, sorted_by};

const GAIN: &str =
    concat!(include_str!("../../../../shaders/bayes/normal.wgsl"), include_str!("../../../../shaders/bayes/gain.wgsl"));
/// The levels of all objectives that `gain.wgsl` has room for.
const MOST_SHADER_LEVELS: usize = 3072;
const MOST_BOXES: usize = 400_000;
/// Stands for minus infinity, in single precision too.
const FAR_BELOW: f64 = -1e30;

pub fn dominates(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b) && a != b
}

/// Whether each point is one that no other dominates.
pub fn front_of(points: &[Vec<f64>]) -> Vec<bool> {
    points.iter().map(|point| !points.iter().any(|other| dominates(other, point))).collect()
}

/// A tenth of the range beyond the worst of `points`, in each objective.
pub fn reference_beyond(points: &[Vec<f64>], objectives: usize) -> Vec<f64> {
    let beyond = |m: usize| match extent(points.iter().map(|point| point[m])) {
        [low, high] if high > low => high + 0.1 * (high - low),
        [_, high] if high.is_finite() => high + 0.1 * high.abs().max(1.0),
        _ => 1.0,
    };
    (0..objectives).map(beyond).collect()
}

#[derive(Clone, Debug)]
pub struct Undominated {
    /// For each objective, the coordinates that boxes end at: far below, the reference, and each point's.
    levels: Vec<Vec<f64>>,
    /// For each box and objective, the indices of its low and high levels.
    sides: Vec<[u32; 2]>,
    pub hypervolume: f64,
}

impl Undominated {
    pub fn new(reference: &[f64], points: &[Vec<f64>]) -> Result<Self> {
        let levels = reference.iter().map(|&high| vec![FAR_BELOW, high]).collect();
        let mut region = Self { levels, sides: vec![[0, 1]; reference.len()], hypervolume: 0.0 };
        let front: Vec<&Vec<f64>> =
            points.iter().zip(front_of(points)).filter(|pair| pair.1).map(|pair| pair.0).collect();
        // In this order no point cuts through the first objective's earlier slabs, which keeps the boxes few.
        sorted_by(&front, |point| point[0]).into_iter().try_for_each(|point| region.add(point))?;
        Ok(region)
    }

    pub fn add(&mut self, point: &[f64]) -> Result<()> {
        let levels = &self.levels;
        let is_cut = |sides: &[[u32; 2]]| (0..point.len()).all(|m| point[m] < levels[m][sides[m][1] as usize]);
        if !self.sides.chunks(point.len()).any(is_cut) {
            return Ok(());
        }
        self.hypervolume += self.gain(&point.iter().map(|&mean| Forecast { mean, sd: 0.0 }).collect::<Vec<_>>());
        let own = levels[0].len() as u32;
        let mut kept = Vec::with_capacity(self.sides.len());
        for sides in self.sides.chunks_mut(point.len()) {
            if !is_cut(sides) {
                kept.extend_from_slice(sides);
                continue;
            }
            for m in 0..point.len() {
                if levels[m][sides[m][0] as usize] < point[m] {
                    kept.extend(
                        sides.iter().enumerate().map(|(other, &side)| if other == m { [side[0], own] } else { side }),
                    );
                    sides[m][0] = own;
                }
            }
        }
        self.sides = kept;
        self.levels.iter_mut().zip(point).for_each(|(levels, &level)| levels.push(level));
        if !self.hypervolume.is_finite() {
            return Err(Error::input("The hypervolume overflows. Divide the objectives by their size."));
        } else if self.sides.len() > MOST_BOXES * point.len() {
            let advice = "Use fewer objectives, fewer points, or a reference nearer to the front.";
            return Err(Error::input(format!("The front's hypervolume needs more than {MOST_BOXES} boxes. {advice}")));
        }
        Ok(())
    }

    /// Σ over boxes of Πₘ [ψₘ(uₘ) − ψₘ(lₘ)]: the gain from one more point, or with deviations its expectation.
    pub fn gain(&self, forecasts: &[Forecast]) -> f64 {
        let psi = |level: f64, &Forecast { mean, sd }: &Forecast| match level - mean {
            room if room.abs() < 37.0 * sd => sd * normal::h(room / sd),
            room => room.max(0.0),
        };
        let table = |(levels, forecast): (&Vec<f64>, _)| levels.iter().map(|&level| psi(level, forecast)).collect();
        let tables: Vec<Vec<f64>> = self.levels.iter().zip(forecasts).map(table).collect();
        let volume = |sides: &[[u32; 2]]| {
            sides.iter().zip(&tables).map(|(&[low, high], psi)| psi[high as usize] - psi[low as usize]).product::<f64>()
        };
        self.sides.chunks(forecasts.len()).map(volume).sum()
    }

    pub fn job(&self, candidates: &[Vec<Forecast>]) -> Job {
        let objectives = self.levels.len();
        let mut inputs = self.levels.concat();
        let mut header = vec![objectives, self.sides.len() / objectives, self.levels[0].len(), inputs.len()];
        let has_room = inputs.len() <= MOST_SHADER_LEVELS;
        inputs.extend(self.sides.as_flattened().iter().map(|&index| f64::from(index)));
        header.push(inputs.len());
        inputs.extend(candidates.iter().flatten().flat_map(|forecast| [forecast.mean, forecast.sd]));
        Job {
            kernels: vec![(GAIN, if has_room { candidates.len() } else { usize::MAX })],
            rounds: 1,
            loop_passes: self.sides.len() / 16 + header[3] + 100,
            header,
            inputs,
            state: vec![0.0; candidates.len()],
        }
    }

    pub async fn gains(&self, executor: &dyn Executor, candidates: &[Vec<Forecast>]) -> Result<Vec<f64>> {
        let work = candidates.len() as f64 * self.sides.len() as f64;
        if let Some(gains) = executor.offload("hypervolume gains", work, &|| self.job(candidates)).await? {
            return Ok(gains);
        }
        let mut gains = Vec::new();
        for slice in candidates.chunks(32) {
            executor.checkpoint().await?;
            gains.extend(slice.iter().map(|candidate| self.gain(candidate)));
        }
        Ok(gains)
    }
}
