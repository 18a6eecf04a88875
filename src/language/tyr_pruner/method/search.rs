//! The evolutionary search through a supernet, from coarse to fine.

use super::{Accumulation, Allocation, Criterion, Supernet, uniform, units};
use crate::model::Model;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

/// The share of a sublayer between two levels of the first supernet.
const FIRST_STEP: f64 = 0.125;
const TRIES_PER_CHILD: usize = 20;

#[derive(Clone, Debug)]
pub struct Search {
    pub criterion: Criterion,
    pub accumulation: Accumulation,
    pub iterations: usize,
    pub generations: usize,
    pub offspring: usize,
    /// Of each stage of the selection.
    pub tokens: [usize; 3],
}

/// The parent after a generation.
#[derive(Clone)]
pub struct Generation {
    pub iteration: usize,
    /// For each sublayer, the numbers of units that its levels remove.
    pub levels: Vec<Vec<usize>>,
    pub allocation: Allocation,
    pub kept: Vec<Arc<[usize]>>,
    /// Its KL and that of the parent before it, on the last batch.
    pub divergences: [f64; 2],
}

pub struct Searched {
    /// The first is the uniform start.
    pub history: Vec<Generation>,
    pub supernet: Supernet,
    pub winner: Allocation,
}

/// Up to `count` distinct children. Each has the parent's totals of heads and of neurons.
pub fn offspring(parent: &[usize], levels: &[Vec<usize>], count: usize, stream: &mut Stream) -> Vec<Allocation> {
    let mut children: Vec<Allocation> = vec![];
    for _ in 0..count * TRIES_PER_CHILD {
        let mut child = parent.to_vec();
        for _ in 0..=stream.below(4).min(stream.below(4)) {
            let kind = stream.below(2);
            let [lowered, raised] = [0; 2].map(|_| kind + 2 * stream.below(parent.len() / 2));
            let lower = levels[lowered].iter().rfind(|&&level| level < child[lowered]);
            let higher = levels[raised].iter().find(|&&level| level > child[raised]);
            if let Some((&lower, &higher)) = lower.zip(higher).filter(|_| lowered != raised) {
                (child[lowered], child[raised]) = (lower, higher);
            }
        }
        if children.len() < count && child != parent && !children.contains(&child) {
            children.push(child);
        }
    }
    children
}

/// Each candidate's mean KL(dense ‖ candidate) per token. The `batch` has windows, each with the dense model's last
/// residual stream.
pub async fn divergences(
    executor: &dyn Executor,
    dense: &Model,
    candidates: &[Model],
    batch: &[(&[usize], &[f32])],
) -> Result<Vec<f64>> {
    let mut means = vec![0.0; candidates.len()];
    for &(window, stream) in batch {
        let targets = dense.predictions(stream);
        let mut streams = vec![dense.embed(window, 0)];
        for (index, Model { sublayers, .. }) in candidates.iter().enumerate() {
            executor.checkpoint().await?;
            // What the candidate before it has in common with it is not computed again.
            let before = candidates[index.saturating_sub(1)].sublayers.iter().zip(sublayers);
            streams.truncate(1 + before.take_while(|(theirs, own)| Arc::ptr_eq(theirs, own)).count());
            for sublayer in &sublayers[streams.len() - 1..] {
                let mut x = streams[streams.len() - 1].clone();
                sublayer.apply(&mut x);
                streams.push(x);
            }
            let predictions = dense.predictions(&streams[sublayers.len()]);
            let total: f64 = targets.iter().zip(&predictions).map(|(target, own)| target.divergence(own)).sum();
            means[index] += total / (window.len() * batch.len()) as f64;
        }
    }
    Ok(means)
}

impl Search {
    /// The best of the parent and its `children`, with its KL and the parent's.
    async fn select(
        &self,
        executor: &dyn Executor,
        (dense, supernet): (&Model, &Supernet),
        pool: &[(&[usize], &[f32])],
        (parent, mut children): (&Allocation, Vec<Allocation>),
        stream: &mut Stream,
    ) -> Result<(Allocation, [f64; 2])> {
        let mut fitness = [0.0; 2];
        for (tokens, survivors) in self.tokens.into_iter().zip([self.offspring.isqrt().max(2), 2, 1]) {
            if survivors == 1 {
                children.push(parent.clone());
            } else if children.len() <= survivors {
                continue;
            }
            children.sort();
            let drawn = stream.shuffled(pool.len()).into_iter().take(tokens.div_ceil(dense.window()));
            let models = Vec::from_iter(children.iter().map(|child| supernet.model(child)));
            let scores = divergences(executor, dense, &models, &Vec::from_iter(drawn.map(|index| pool[index]))).await?;
            let order = ranking(&scores);
            let parents = children.iter().position(|child| child == parent);
            fitness = [scores[order[0]], parents.map_or(f64::NAN, |place| scores[place])];
            children = order.into_iter().take(survivors).map(|place| children[place].clone()).collect();
        }
        Ok((children.swap_remove(0), fitness))
    }

    /// All `windows` serve the search, and so many of the first ones the calibration.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        (dense, sparsity): (&Model, f64),
        (windows, calibrating): (&[Vec<usize>], usize),
        seed: u64,
        observe: &dyn Fn(&[Generation]),
    ) -> Result<Searched> {
        let mut parent = uniform(dense, sparsity);
        let mut history = vec![];
        let mut streams = vec![];
        for window in windows {
            executor.checkpoint().await?;
            streams.push(dense.read(window));
        }
        let pool = Vec::from_iter(windows.iter().zip(&streams).map(|(window, stream)| (&window[..], &stream[..])));
        let largest = [0, 1].map(|kind| units(dense).into_iter().skip(kind).step_by(2).fold(0, usize::max));
        let mut iteration = 0;
        loop {
            let steps = largest.map(|units| ((units as f64 * FIRST_STEP) as usize >> iteration).max(1));
            let text = (dense, &windows[..calibrating]);
            let rules = (self.criterion, self.accumulation);
            let supernet = Supernet::build(executor, text, (&parent, steps), rules).await?;
            let levels: Vec<Vec<usize>> =
                supernet.levels.iter().map(|levels| levels.iter().map(|level| level.removed).collect()).collect();
            let record = |allocation: &Allocation, divergences| {
                let kept = supernet.path(allocation).into_iter().map(|level| level.kept).collect();
                Generation { iteration, levels: levels.clone(), allocation: allocation.clone(), kept, divergences }
            };
            history.extend((iteration == 0).then(|| record(&parent, [f64::NAN; 2])));
            for generation in 0..self.generations {
                observe(&history);
                let mut stream = Stream::new(seed, "generation", &[iteration, generation]);
                let children = offspring(&parent, &levels, self.offspring, &mut stream);
                let (winner, fitness) =
                    self.select(executor, (dense, &supernet), &pool, (&parent, children), &mut stream).await?;
                history.push(record(&winner, fitness));
                parent = winner;
            }
            iteration += 1;
            if iteration == self.iterations {
                return Ok(Searched { history, supernet, winner: parent });
            }
        }
    }
}
