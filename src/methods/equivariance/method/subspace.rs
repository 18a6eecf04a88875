//! The weights that an action allows: W[h(i), g(j)] = W[i, j], so that each orbit of cells is one parameter.

use super::{Action, Teacher};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::scalar::max_abs;

const DESCENT: &str =
    concat!(include_str!("../../../../shaders/math.wgsl"), include_str!("../../../../shaders/symmetry/descent.wgsl"));
/// The multiplications in one submission, which keeps it far below the two seconds after which Windows resets a GPU.
const WORK_PER_JOB: f64 = 2e9;
/// The CPU ends a descent on a gradient this small, where single precision would no longer move.
const SETTLED: f64 = 1e-7;

#[derive(Clone, Debug)]
pub struct Subspace {
    /// Each cell's parameter, numbered in the order of first appearance.
    pub orbits: Vec<usize>,
    pub dimension: usize,
    inputs: usize,
    /// Each block's first neuron and size.
    leaders: Vec<[usize; 2]>,
}

impl Subspace {
    pub fn new(hidden: &Action, inputs: &Action) -> Self {
        let orbits = hidden.times(inputs).orbit_ids();
        let leaders = hidden.orbits().iter().map(|block| [block[0], block.len()]).collect();
        Self { dimension: orbits.iter().max().map_or(0, |last| last + 1), orbits, inputs: inputs.points(), leaders }
    }

    /// No constraint at all.
    pub fn whole(neurons: usize, inputs: usize) -> Self {
        Self::new(&Action(vec![(0..neurons).collect()]), &Action(vec![(0..inputs).collect()]))
    }

    pub fn neurons(&self) -> usize {
        self.orbits.len() / self.inputs
    }

    pub fn weights(&self, parameters: &[f64]) -> Vec<f64> {
        self.orbits.iter().map(|&orbit| parameters[orbit]).collect()
    }

    /// Each orbit's mean.
    pub fn parameters(&self, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.dimension];
        self.orbits
            .iter()
            .zip(weights)
            .for_each(|(&orbit, weight)| sums[orbit] = [sums[orbit][0] + weight, sums[orbit][1] + 1.0]);
        sums.iter().map(|[sum, count]| sum / count).collect()
    }

    /// Π.
    pub fn project(&self, weights: &[f64]) -> Vec<f64> {
        self.weights(&self.parameters(weights))
    }

    /// The orbits' masks, which are orthogonal, at unit length.
    pub fn basis(&self) -> Vec<Vec<f64>> {
        let mask = |own: usize| {
            let size = self.orbits.iter().filter(|&&orbit| orbit == own).count() as f64;
            self.orbits.iter().map(|&orbit| f64::from(orbit == own) / size.sqrt()).collect()
        };
        (0..self.dimension).map(mask).collect()
    }

    /// The loss after `steps` of W ← Π(W − η∇L). The teacher must be equivariant, so that one neuron speaks for its block.
    pub fn final_loss(&self, teacher: &Teacher, start: &[f64], rate: f64, steps: usize) -> f64 {
        let mut weights = self.weights(start);
        let mut slope = vec![0.0; self.dimension];
        let mut row = vec![0.0; self.inputs];
        let mut loss = f64::NAN;
        for _ in 0..=steps {
            loss = teacher.energy;
            for &[leader, size] in &self.leaders {
                loss += size as f64 * teacher.neuron(&weights, leader, &mut row);
                self.orbits[leader * self.inputs..].iter().zip(&row).for_each(|(&orbit, &g)| slope[orbit] = g);
            }
            if max_abs(&slope) < SETTLED {
                break;
            }
            weights.iter_mut().zip(&self.orbits).for_each(|(weight, &orbit)| *weight -= rate * slope[orbit]);
        }
        loss
    }

    /// The pairs of rows that one step compares.
    pub fn pairs(&self, teacher: &Teacher) -> usize {
        self.leaders.len() * (self.neurons() + teacher.weights.len() / self.inputs)
    }

    pub fn job(&self, teacher: &Teacher, starts: &[Vec<f64>], rate: f64, steps: usize) -> Job {
        let mut inputs: Vec<f64> =
            [rate, teacher.energy].into_iter().chain(self.orbits.iter().map(|&orbit| orbit as f64)).collect();
        let teachers = teacher.weights.len() / self.inputs;
        let mut header =
            vec![self.inputs, self.neurons(), teachers, self.dimension, self.leaders.len(), steps, starts.len()];
        for part in [
            teacher.weights.clone(),
            self.leaders.as_flattened().iter().map(|&entry| entry as f64).collect(),
            starts.concat(),
        ] {
            header.push(inputs.len());
            inputs.extend(part);
        }
        let loop_passes =
            (steps + 1) * ((self.pairs(teacher) + 2 * self.leaders.len()) * (self.inputs + 2) + self.dimension + 3);
        Job {
            kernels: vec![(DESCENT, starts.len().div_ceil(64))],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; starts.len()],
            loop_passes,
        }
    }

    /// [`final_loss`](Self::final_loss) from each of `starts`.
    pub async fn final_losses(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        teacher: &Teacher,
        starts: &[Vec<f64>],
        (rate, steps): (f64, usize),
    ) -> Result<Vec<f64>> {
        let each = ((steps + 1) * self.pairs(teacher) * (8 * self.inputs + 60)) as f64;
        let mut losses = Vec::new();
        for some in starts.chunks((WORK_PER_JOB / each).max(64.0) as usize) {
            if let Some(found) =
                executor.offload(task, each * starts.len() as f64, &|| self.job(teacher, some, rate, steps)).await?
            {
                losses.extend(found);
                continue;
            }
            for few in some.chunks(32) {
                executor.checkpoint().await?;
                losses.extend(few.iter().map(|start| self.final_loss(teacher, start, rate, steps)));
            }
        }
        Ok(losses)
    }
}
