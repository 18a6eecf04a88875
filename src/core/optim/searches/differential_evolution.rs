//! Differential evolution (Storn and Price, 1997), in SciPy's default form: best/1/bin, with a dithered factor and
//! immediate updates. It has no bounds. The path is that of the best member.

use super::nelder_mead::NELDER_MEAD;
use super::{FullOracle, Search, Term};
use crate::error::Result;
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::random::Distribution;
use crate::scalar::{arg_max, distance, extent, ranking};
use crate::spec::{Param, Range, Reader};

pub const DIFFERENTIAL_EVOLUTION: Method = Method {
    id: "differential-evolution",
    title: "Differential evolution",
    colour: 3,
    constructor: Constructor::new(read),
    ..NELDER_MEAD
};

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("spread", "Spread", "The first generation reaches this far from the start along each axis.");
    let spread = read_number(reader, param.main().number(5.0, Range::POSITIVE.log_slider(0.1, 100.0)))?;
    let param = Param::new("population", "Population", "Members for each variable.");
    let population = read_number(reader, param.number(15.0, Range::whole(3, 100).slider(3.0, 30.0)))?;
    let param = Param::new("crossover", "Crossover", "The chance that a coordinate comes from the mutant.");
    let crossover = read_number(reader, param.number(0.7, Range::FRACTION))?;
    Ok(Algorithm::search(move |setup| DifferentialEvolution {
        spread: setup.value(&spread),
        size: (setup.value(&population) as usize).max(3) * setup.start.len(),
        crossover: setup.value(&crossover),
        members: vec![],
        losses: vec![],
        factor: 0.0,
    }))
}

struct DifferentialEvolution {
    spread: f64,
    size: usize,
    crossover: f64,
    members: Vec<Vec<f64>>,
    losses: Vec<f64>,
    factor: f64,
}

fn uniform(oracle: &mut dyn FullOracle) -> f64 {
    oracle.draw(Distribution::Uniform)
}

impl DifferentialEvolution {
    fn best(&self) -> usize {
        arg_max(self.losses.iter().map(|loss| -loss))
    }

    /// A Latin hypercube around `x`, which is its first member.
    fn populate(&mut self, x: &[f64], oracle: &mut dyn FullOracle) {
        self.members = vec![x.to_vec(); self.size];
        for axis in 0..x.len() {
            let strata = ranking(&Vec::from_iter((0..self.size).map(|_| uniform(oracle))));
            for (member, stratum) in self.members.iter_mut().zip(strata).skip(1) {
                member[axis] += self.spread * (2.0 * (stratum as f64 + uniform(oracle)) / self.size as f64 - 1.0);
            }
        }
        self.losses = self.members.iter().map(|member| oracle.loss(member)).collect();
    }

    /// Two different members, neither of which is the `parent`.
    fn pair(&self, parent: usize, oracle: &mut dyn FullOracle) -> [&[f64]; 2] {
        let others = self.size - 1;
        let first = (uniform(oracle) * others as f64) as usize;
        let second = (first + 1 + (uniform(oracle) * (others - 1) as f64) as usize) % others;
        [first, second].map(|offset| &self.members[(parent + 1 + offset) % self.size][..])
    }

    fn evolve(&mut self, oracle: &mut dyn FullOracle) {
        self.factor = 0.5 + 0.5 * uniform(oracle);
        let mut best = self.best();
        for parent in 0..self.size {
            let [a, b] = self.pair(parent, oracle);
            let mut child = self.members[parent].clone();
            let forced = (uniform(oracle) * child.len() as f64) as usize;
            for (axis, entry) in child.iter_mut().enumerate() {
                if uniform(oracle) < self.crossover || axis == forced {
                    *entry = self.members[best][axis] + self.factor * (a[axis] - b[axis]);
                }
            }

            let loss = oracle.loss(&child);
            if loss <= self.losses[parent] {
                self.members[parent] = child;
                self.losses[parent] = loss;
                best = if loss < self.losses[best] { parent } else { best };
            }
        }
    }

    fn has_collapsed(&self) -> bool {
        let [lowest, highest] = extent(self.losses.iter().copied());
        let is_near = |member: &Vec<f64>| distance(member, &self.members[0]) <= 1e-12 * self.spread;
        highest - lowest <= 1e-15 * lowest.abs() || self.members.iter().all(is_near)
    }
}

impl Search for DifferentialEvolution {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        if self.members.is_empty() {
            self.populate(x, oracle);
        } else if self.has_collapsed() {
            return None;
        } else {
            self.evolve(oracle);
        }
        x.copy_from_slice(&self.members[self.best()]);
        Some(0.0)
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Points("the population after this generation", self.members.clone()),
            Term::Number("F", "a mutant is the best member plus F times the difference of two others", self.factor),
        ]
    }
}
