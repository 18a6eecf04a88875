//! Results pooled by their conditions. A design is one set of conditions, however often it was run.

use super::space::key_of;
use std::collections::BTreeMap;
use talweg_lab::claims::{mean, median};

#[derive(Clone, Debug, Default)]
pub(crate) struct Designs {
    /// In the order in which they were first run.
    pub x: Vec<Vec<f64>>,
    /// For each design, the outcomes of each of its runs.
    runs: Vec<Vec<Vec<f64>>>,
    index_by_key: BTreeMap<Vec<u64>, usize>,
}

impl Designs {
    pub fn count(&self) -> usize {
        self.x.len()
    }

    pub fn index_of(&self, x: &[f64]) -> Option<usize> {
        self.index_by_key.get(&key_of(x)).copied()
    }

    pub fn add(&mut self, x: &[f64], y: &[f64]) {
        let index = *self.index_by_key.entry(key_of(x)).or_insert(self.x.len());
        if index == self.x.len() {
            self.x.push(x.to_vec());
            self.runs.push(vec![]);
        }
        self.runs[index].push(y.to_vec());
    }

    pub fn without(&self, design: usize) -> Self {
        let mut others = Self::default();
        for index in (0..self.count()).filter(|&index| index != design) {
            self.runs[index].iter().for_each(|y| others.add(&self.x[index], y));
        }
        others
    }

    pub fn replicates(&self, design: usize) -> usize {
        self.runs[design].len()
    }

    fn values(&self, design: usize, outcome: usize) -> Vec<f64> {
        self.runs[design].iter().map(|y| y[outcome]).collect()
    }

    /// Each design's mean of each outcome.
    pub fn means(&self) -> Vec<Vec<f64>> {
        let of_design = |design: usize| {
            let outcomes = 0..self.runs[design][0].len();
            outcomes.map(|outcome| mean(&self.values(design, outcome))).collect()
        };
        (0..self.count()).map(of_design).collect()
    }

    /// Each design's value of one outcome. If it `resists_outliers`, that is the median.
    pub fn pooled(&self, outcome: usize, resists_outliers: bool) -> Vec<f64> {
        let pool = if resists_outliers { median } else { mean };
        (0..self.count()).map(|design| pool(&self.values(design, outcome))).collect()
    }

    /// The variance of a run about its design's mean, in units of `scale`. It is 0 without replicates.
    ///
    /// With few replicates it is shrunk towards 0: a model can add noise of its own, but cannot take this away.
    pub fn replicate_variance(&self, outcome: usize, scale: f64) -> f64 {
        const SHRINKAGE: usize = 2;
        let mut squares = 0.0;
        let mut freedom = 0;
        for design in 0..self.count() {
            let values = self.values(design, outcome);
            let centre = mean(&values);
            squares += values.iter().map(|value| ((value - centre) / scale).powi(2)).sum::<f64>();
            freedom += values.len() - 1;
        }
        squares / (freedom + SHRINKAGE) as f64
    }
}
