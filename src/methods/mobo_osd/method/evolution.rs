//! NSGA-II (Deb et al., 2002), with simulated binary crossover and polynomial mutation.

use super::front_of;
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

const POPULATION: usize = 12;
const CROSSOVER_INDEX: f64 = 15.0;
const MUTATION_INDEX: f64 = 20.0;

fn crowding(points: &[Vec<f64>]) -> Vec<f64> {
    let mut distances = vec![0.0; points.len()];
    for m in 0..points[0].len() {
        let order = ranking(&points.iter().map(|point| point[m]).collect::<Vec<_>>());
        let first = order[0];
        let last = order[order.len() - 1];
        let range = (points[last][m] - points[first][m]).max(1e-300);
        order.windows(3).for_each(|near| distances[near[1]] += (points[near[2]][m] - points[near[0]][m]) / range);
        (distances[first], distances[last]) = (f64::INFINITY, f64::INFINITY);
    }
    distances
}

/// The fittest of `members`, best first: by front, and within a front by crowding distance.
pub fn survivors(mut members: Vec<usize>, y: &[Vec<f64>]) -> Vec<usize> {
    let mut kept = Vec::new();
    let values = |members: &[usize]| members.iter().map(|&i| y[i].clone()).collect::<Vec<_>>();
    while kept.len() < POPULATION && !members.is_empty() {
        let mut on_front = front_of(&values(&members)).into_iter();
        let (front, rest): (Vec<usize>, Vec<usize>) = members.iter().partition(|_| on_front.next() == Some(true));
        kept.extend(ranking(&crowding(&values(&front))).into_iter().rev().map(|index| front[index]));
        members = rest;
    }
    kept.truncate(POPULATION);
    kept
}

/// A child of two winners of binary tournaments. It may lie outside the cube.
pub fn offspring(population: &[usize], x: &[Vec<f64>], stream: &mut Stream) -> Vec<f64> {
    let [mother, father] =
        [(); 2].map(|()| &x[population[stream.below(population.len()).min(stream.below(population.len()))]]);
    let crosses = stream.uniform() < 0.9;
    let gene = |(&own, &other): (&f64, &f64)| {
        let mut gene = own;
        if crosses && stream.uniform() < 0.5 {
            let u = stream.uniform();
            let spread = libm::pow(if u < 0.5 { 2.0 * u } else { 0.5 / (1.0 - u) }, 1.0 / (CROSSOVER_INDEX + 1.0));
            gene = (own + other) / 2.0 + spread.copysign(stream.uniform() - 0.5) * (own - other) / 2.0;
        }
        if stream.uniform() < 1.0 / mother.len() as f64 {
            gene += (1.0 - libm::pow(stream.uniform(), 1.0 / (MUTATION_INDEX + 1.0))).copysign(stream.uniform() - 0.5);
        }
        gene
    };
    mother.iter().zip(father).map(gene).collect()
}
