//! The ways to choose an experiment without a model: the first design, and the baselines.

use super::aim::Outcomes;
use super::designs::Designs;
use super::search::Search;
use crate::mobo_osd::method::Population;
use talweg_core::random::sobol;
use talweg_core::scalar::{arg_max, distance};

/// The first design compares this many random points.
const DESIGN_SAMPLE: usize = 200;
/// How often a baseline tries again for a point that is new and satisfies the constraints.
const RETRIES: usize = 100;

/// The Euclidean distance, plus that along each feature. The second spreads a design over each input on its own.
fn separation(a: &[f64], b: &[f64]) -> f64 {
    distance(a, b) + a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>()
}

impl Search<'_> {
    /// Up to `count` different random points of the pool that are not excluded.
    fn shuffled(&mut self, count: usize) -> Vec<Vec<f64>> {
        let order = self.stream.shuffled(self.pool.len());
        let points = order.into_iter().map(|index| &self.pool[index]);
        points.filter(|x| !self.excluded.contains(x)).take(count).cloned().collect()
    }

    pub fn random_point(&mut self) -> Option<Vec<f64>> {
        self.shuffled(1).pop()
    }

    /// The next support point (Mak and Joseph, 2018): near to the whole space on average, and far from those `taken`.
    /// Unlike a Sobol sequence, it fills a list or a mixture as evenly as a box.
    pub fn design_point(&mut self, taken: &[Vec<f64>]) -> Option<Vec<f64>> {
        // The best first point would be the centre, whatever the seed.
        if taken.is_empty() {
            return self.random_point();
        }
        let sample = self.shuffled(DESIGN_SAMPLE);
        let features = self.encoder.encode_all(&sample);
        let taken = self.encoder.encode_all(taken);
        let total_distance =
            |x: &[f64], others: &[Vec<f64>]| others.iter().map(|other| separation(x, other)).sum::<f64>();
        let gain = |x: &Vec<f64>| {
            total_distance(x, &taken) / (taken.len() as f64 + 0.5)
                - total_distance(x, &features) / features.len() as f64
        };
        sample.into_iter().nth(arg_max(features.iter().map(gain)))
    }

    /// The first new point near one of those that `shares` gives, as shares of the inputs' ranges.
    fn first_new(&mut self, shares: &mut dyn FnMut(&mut Self, usize) -> Vec<f64>) -> Option<Vec<f64>> {
        for attempt in 0..RETRIES {
            let target = self.space.at(&shares(self, attempt));
            if let Some(x) = self.nearest(&target).filter(|x| !self.excluded.contains(x)) {
                return Some(x);
            }
        }
        self.random_point()
    }

    /// The point of a Sobol sequence at `index`, or the next that is new.
    pub fn sobol_point(&mut self, seed: u64, index: usize) -> Option<Vec<f64>> {
        self.first_new(&mut |search, attempt| sobol(seed, index + attempt, search.space.inputs.len()))
    }

    /// A child of NSGA-II. A design outside the limits is a parent only if none is within them.
    pub fn offspring(&mut self, designs: &Designs, outcomes: &Outcomes) -> Option<Vec<f64>> {
        let mut parents = Vec::from_iter(designs.x.iter().zip(designs.means()));
        if parents.iter().any(|(_, y)| outcomes.are_within_limits(y)) {
            parents.retain(|(_, y)| outcomes.are_within_limits(y));
        }
        let shares_of = |x: &[f64]| self.space.inputs.iter().zip(x).map(|(input, &value)| input.share(value)).collect();
        let shares: Vec<Vec<f64>> = parents.iter().map(|(x, _)| shares_of(x)).collect();

        let mut population = Population::default();
        population.select(&Vec::from_iter(parents.iter().map(|(_, y)| outcomes.losses(y))));
        self.first_new(&mut |search, _| population.offspring(&shares, &mut search.stream))
    }
}
