//! NSGA-II (Deb et al., 2002), with simulated binary crossover and polynomial mutation.

use super::pareto_mask;
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

const POPULATION_SIZE: usize = 12;
const CROSSOVER_PROBABILITY: f64 = 0.9;
/// The distribution indices: the larger, the nearer a child stays to its parents.
const CROSSOVER_INDEX: f64 = 15.0;
const MUTATION_INDEX: f64 = 20.0;

fn crowding_distances(points: &[Vec<f64>]) -> Vec<f64> {
    let mut distances = vec![0.0; points.len()];
    for m in 0..points[0].len() {
        let values: Vec<f64> = points.iter().map(|point| point[m]).collect();
        let order = ranking(&values);
        let first = order[0];
        let last = order[order.len() - 1];
        let range = (values[last] - values[first]).max(1e-300);
        for triple in order.windows(3) {
            distances[triple[1]] += (values[triple[2]] - values[triple[0]]) / range;
        }
        distances[first] = f64::INFINITY;
        distances[last] = f64::INFINITY;
    }
    distances
}

/// Simulated binary crossover of one coordinate.
fn crossover(own: f64, other: f64, stream: &mut Stream) -> f64 {
    let u = stream.uniform();
    let base = if u < 0.5 { 2.0 * u } else { 0.5 / (1.0 - u) };
    let spread = libm::pow(base, 1.0 / (CROSSOVER_INDEX + 1.0));
    (own + other) / 2.0 + spread.copysign(stream.uniform() - 0.5) * (own - other) / 2.0
}

/// The change that polynomial mutation makes to one coordinate.
fn mutation(stream: &mut Stream) -> f64 {
    let size = 1.0 - libm::pow(stream.uniform(), 1.0 / (MUTATION_INDEX + 1.0));
    size.copysign(stream.uniform() - 0.5)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Population {
    /// Indices of observations, fittest first.
    members: Vec<usize>,
    /// The observations that have been through a selection.
    considered: usize,
}

impl Population {
    /// Keeps the fittest of the members and the new observations: by front, and within a front by crowding distance.
    pub fn select(&mut self, y: &[Vec<f64>]) {
        let objectives_of = |indices: &[usize]| -> Vec<Vec<f64>> { indices.iter().map(|&i| y[i].clone()).collect() };
        let mut remaining = std::mem::take(&mut self.members);
        remaining.extend(self.considered..y.len());
        self.considered = y.len();

        while self.members.len() < POPULATION_SIZE && !remaining.is_empty() {
            let mut front = Vec::new();
            let mut dominated = Vec::new();
            for (&index, is_on_front) in remaining.iter().zip(pareto_mask(&objectives_of(&remaining))) {
                if is_on_front {
                    front.push(index);
                } else {
                    dominated.push(index);
                }
            }
            let order = ranking(&crowding_distances(&objectives_of(&front)));
            self.members.extend(order.into_iter().rev().map(|position| front[position]));
            remaining = dominated;
        }
        self.members.truncate(POPULATION_SIZE);
    }

    /// The winner of a binary tournament.
    fn tournament(&self, stream: &mut Stream) -> usize {
        let first = stream.below(self.members.len());
        let second = stream.below(self.members.len());
        self.members[first.min(second)]
    }

    /// A child of two members, whose points are in `x`. It may lie outside the cube.
    pub fn offspring(&self, x: &[Vec<f64>], stream: &mut Stream) -> Vec<f64> {
        let mut child = x[self.tournament(stream)].clone();
        let mate = &x[self.tournament(stream)];
        let crosses = stream.uniform() < CROSSOVER_PROBABILITY;
        let mutation_probability = 1.0 / child.len() as f64;
        for (gene, &other) in child.iter_mut().zip(mate) {
            if crosses && stream.uniform() < 0.5 {
                *gene = crossover(*gene, other, stream);
            }
            if stream.uniform() < mutation_probability {
                *gene += mutation(stream);
            }
        }
        child
    }
}
