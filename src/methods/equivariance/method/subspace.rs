//! The weights that an action allows: W[h(i), g(j)] = W[i, j], so that each orbit of cells is one parameter.

use super::{Action, Teacher};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::scalar::max_abs;

const DESCENT: &str =
    concat!(include_str!("../../../../shaders/math.wgsl"), include_str!("../../../../shaders/symmetry/descent.wgsl"));
/// The loop passes of one descent in one round, unless a single step takes more.
const PASSES_PER_ROUND: usize = 40_000;
/// On the CPU.
const STARTS_PER_CHECKPOINT: usize = 32;
/// The CPU ends a descent on a gradient this small, where single precision would no longer move.
const MIN_GRADIENT: f64 = 1e-7;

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
        let cells = hidden.product(inputs);
        let leaders = hidden.orbits().iter().map(|block| [block[0], block.len()]).collect();
        Self { orbits: cells.orbit_ids(), dimension: cells.orbits().len(), inputs: inputs.points(), leaders }
    }

    /// The whole space: no constraint at all.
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
        let mut sums = vec![0.0; self.dimension];
        let mut counts = vec![0.0; self.dimension];
        for (&orbit, weight) in self.orbits.iter().zip(weights) {
            sums[orbit] += weight;
            counts[orbit] += 1.0;
        }
        sums.iter().zip(counts).map(|(sum, count)| sum / count).collect()
    }

    /// The orthogonal projection Π.
    pub fn project(&self, weights: &[f64]) -> Vec<f64> {
        self.weights(&self.parameters(weights))
    }

    /// An orthonormal basis: each orbit's mask, at unit length.
    pub fn basis(&self) -> Vec<Vec<f64>> {
        let mask = |own: usize| {
            let size = self.orbits.iter().filter(|&&orbit| orbit == own).count() as f64;
            self.orbits.iter().map(|&orbit| f64::from(orbit == own) / size.sqrt()).collect()
        };
        (0..self.dimension).map(mask).collect()
    }

    /// The loss after `steps` of W ← Π(W − η∇L). The teacher must be equivariant, because only each block's first
    /// neuron is evaluated. `descent.wgsl` is the GPU version.
    pub fn final_loss(&self, teacher: &Teacher, start: &[f64], rate: f64, steps: usize) -> f64 {
        let mut weights = self.weights(start);
        let mut gradient = vec![0.0; self.dimension];
        let mut row = vec![0.0; self.inputs];
        let mut loss = f64::NAN;
        for _ in 0..=steps {
            loss = teacher.loss_at_zero;
            for &[leader, size] in &self.leaders {
                loss += size as f64 * teacher.neuron_term(&weights, leader, &mut row);
                for (&orbit, &entry) in self.orbits[leader * self.inputs..].iter().zip(&row) {
                    gradient[orbit] = entry;
                }
            }
            if max_abs(&gradient) < MIN_GRADIENT {
                break;
            }
            for (weight, &orbit) in weights.iter_mut().zip(&self.orbits) {
                *weight -= rate * gradient[orbit];
            }
        }
        loss
    }

    /// The pairs of rows that one step compares.
    pub fn pairs(&self, teacher: &Teacher) -> usize {
        self.leaders.len() * (self.neurons() + teacher.weights.len() / self.inputs)
    }

    /// [`final_loss`](Self::final_loss) from each of `starts`, as a job for the GPU.
    pub fn job(&self, teacher: &Teacher, starts: &[Vec<f64>], rate: f64, steps: usize) -> Job {
        let mut inputs = vec![rate, teacher.loss_at_zero];
        inputs.extend(self.orbits.iter().map(|&orbit| orbit as f64));
        let teacher_offset = inputs.len();
        inputs.extend(&teacher.weights);
        let leaders_offset = inputs.len();
        inputs.extend(self.leaders.as_flattened().iter().map(|&entry| entry as f64));
        let starts_offset = inputs.len();
        inputs.extend(starts.iter().flatten());

        // The last step only gives the loss.
        let blocks = self.leaders.len();
        let passes_per_step = (self.pairs(teacher) + 2 * blocks) * (self.inputs + 2) + self.dimension + 3;
        let steps_per_round = (PASSES_PER_ROUND / passes_per_step).clamp(1, steps + 1);

        let teacher_neurons = teacher.weights.len() / self.inputs;
        let mut header = vec![self.inputs, self.neurons(), teacher_neurons, self.dimension, blocks];
        header.extend([steps, steps_per_round, starts.len(), teacher_offset, leaders_offset, starts_offset]);
        Job {
            kernels: vec![(DESCENT.into(), starts.len().div_ceil(64))],
            rounds: (steps + 1).div_ceil(steps_per_round),
            header,
            inputs,
            state: vec![0.0; starts.len()],
            scratch: starts.len() * self.dimension,
            loop_passes: steps_per_round * passes_per_step + 2 * self.dimension + 3,
        }
    }

    /// [`final_loss`](Self::final_loss) from each of `starts`, on the GPU if the executor takes the job.
    pub(crate) async fn final_losses(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        teacher: &Teacher,
        starts: &[Vec<f64>],
        rate: f64,
        steps: usize,
    ) -> Result<Vec<f64>> {
        let work_per_start = ((steps + 1) * self.pairs(teacher) * (8 * self.inputs + 60)) as f64;
        let job = || self.job(teacher, starts, rate, steps);
        if let Some(losses) = executor.offload(task, work_per_start * starts.len() as f64, &job).await? {
            return Ok(losses);
        }

        let mut losses = Vec::new();
        for chunk in starts.chunks(STARTS_PER_CHECKPOINT) {
            executor.checkpoint().await?;
            losses.extend(chunk.iter().map(|start| self.final_loss(teacher, start, rate, steps)));
        }
        Ok(losses)
    }
}
