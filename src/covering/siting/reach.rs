//! Which points each of many sites reaches: on the CPU, or as a job for the GPU.

use super::Walls;
use crate::method::Point;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};

const SHADER: &str = include_str!("../../../shaders/covering/reach.wgsl");
const TASK: &str = "reach through walls";
const WORKGROUP_SIZE: usize = 64;
/// A job's state is in single precision, which holds a number of so many bits exactly.
const POINTS_PER_WORD: usize = 16;

pub struct Reach<'a> {
    pub sites: &'a [Point],
    /// Sorted by x.
    pub points: &'a [Point],
    pub walls: &'a Walls,
    pub radius: f64,
}

impl Reach<'_> {
    fn words_per_site(&self) -> usize {
        self.points.len().div_ceil(POINTS_PER_WORD)
    }

    /// [`lists_in`](Self::lists_in) reads its final state.
    pub fn job(&self) -> Job {
        let words = self.sites.len() * self.words_per_site();
        let walls = self.walls.segments.as_flattened();
        let inputs = [&[[self.radius, self.walls.through]], self.sites, self.points, walls].concat();
        Job {
            kernels: vec![(SHADER.into(), words.div_ceil(WORKGROUP_SIZE))],
            rounds: 1,
            header: vec![self.sites.len(), self.points.len(), self.walls.segments.len(), self.words_per_site()],
            inputs: inputs.into_flattened(),
            state: vec![0.0; words],
            scratch: 0,
            loop_passes: POINTS_PER_WORD * (self.walls.segments.len() + 2) + 1,
        }
    }

    /// For each site, the indices of the points that it reaches.
    pub fn lists_in(&self, state: &[f64]) -> Vec<Vec<u32>> {
        let list = |words: &[f64]| {
            let is_reached =
                |&point: &usize| (words[point / POINTS_PER_WORD] as u32) >> (point % POINTS_PER_WORD) & 1 == 1;
            (0..self.points.len()).filter(is_reached).map(|point| point as u32).collect()
        };
        state.chunks(self.words_per_site()).map(list).collect()
    }

    /// For each site, the indices of the points that it reaches.
    pub async fn lists(&self, executor: &dyn Executor) -> Result<Vec<Vec<u32>>> {
        let work = self.sites.len() as f64 * self.points.len() as f64 * (2 + self.walls.segments.len() / 4) as f64;
        if work > 0.0
            && let Some(state) = executor.offload(TASK, work, &|| self.job()).await?
        {
            return Ok(self.lists_in(&state));
        }

        let mut lists = Vec::new();
        for &site in self.sites {
            executor.checkpoint().await?;
            lists.push(self.walls.seen_from(site, self.radius).reached(self.points));
        }
        Ok(lists)
    }
}
