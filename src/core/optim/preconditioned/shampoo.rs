//! Shampoo, as in Gupta, Koren and Singer (2018): X ← X − lr·L^(−1/4) G R^(−1/4), with L = εI + ΣGGᵀ and R = εI + ΣGᵀG.
//!
//! It has neither momentum nor grafting. A vector has one side and the exponent −1/2, which is full-matrix AdaGrad.

use super::{FREQUENCY, Factorize, Side, fits_a_kernel, may_hold, negated, set_where};
use crate::error::Result;
use crate::optim::matrix::transposed;
use crate::optim::rules::WEIGHT_DECAY;
use crate::optim::searches::Term;
use crate::optim::{
    Algorithm, Constructor, Driver, Family, Layout, Method, Oracle, RateUnit, Rule, RunSetup, State, StepInput,
    read_number,
};
use crate::scalar::plus_scaled;
use crate::spec::{Liftable, Number, Param, Range, Reader};

const EPS: Number = Param::new("eps", "ε", "The diagonal that both statistics start from.")
    .number(1e-6, Range::POSITIVE.log_slider(1e-12, 1.0));

pub const SHAMPOO: Method = Method {
    id: "shampoo",
    title: "Shampoo",
    family: Family::Matrix,
    colour: 5,
    rate_unit: RateUnit::Length(5.0),
    constructor: Constructor::new(read),
};

#[derive(Clone)]
struct Config {
    eps: Liftable,
    weight_decay: Liftable,
    frequency: Liftable,
}

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let config = Config {
        eps: read_number(reader, EPS)?,
        weight_decay: read_number(reader, WEIGHT_DECAY)?,
        frequency: read_number(reader, FREQUENCY)?,
    };
    let for_kernel = config.clone();
    Ok(Algorithm::new(move |setup| Driver::Rule(Box::new(Shampoo::new(&config, setup))))
        .with_kernel(move |setup| {
            fits_a_kernel(&setup.layout()).then(|| Box::new(Shampoo::new(&for_kernel, setup)) as _)
        })
        .knowing_layers())
}

struct Factor<S> {
    side: Side,
    exponent: f64,
    /// Of GGᵀ or GᵀG.
    sum: Vec<S>,
    root: Vec<S>,
}

impl<S: Factorize> Factor<S> {
    /// (εI + sum)^exponent.
    fn inverse_root(&self, eps: S, layout: &Layout<S>) -> Vec<S> {
        let n = self.side.size();
        let (values, vectors) = S::eigen(&self.sum, n);
        let mut scaled = Vec::with_capacity(n * n);
        for (vector, value) in vectors.chunks(n).zip(values) {
            let factor = (eps + value.max(S::of(0.0))).pow(S::of(self.exponent));
            scaled.extend(vector.iter().map(|&entry| factor * entry));
        }
        (layout.product)(&transposed(&vectors, n), &scaled, [n; 3])
    }
}

struct Shampoo<S> {
    eps: S,
    weight_decay: S,
    frequency: S,
    layout: Layout<S>,
    factors: Vec<Factor<S>>,
    /// The last gradient and direction, for a reader who pauses.
    g: Vec<S>,
    u: Vec<S>,
}

impl<S: Factorize> Shampoo<S> {
    fn new(config: &Config, setup: &RunSetup<S>) -> Self {
        let layout = setup.layout();
        let mut factors = Vec::new();
        for sides in layout.tensors.iter().map(Side::all_of) {
            let exponent = -0.5 / sides.len() as f64;
            factors.extend(sides.iter().map(|&side| Factor { side, exponent, sum: side.zeros(), root: side.zeros() }));
        }
        Self {
            eps: setup.value(&config.eps),
            weight_decay: setup.value(&config.weight_decay),
            frequency: setup.value(&config.frequency),
            layout,
            factors,
            g: vec![],
            u: vec![],
        }
    }
}

impl<S: Factorize> Rule<S> for Shampoo<S> {
    fn step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        self.g = plus_scaled(&oracle.gradient(x), self.weight_decay, x);
        self.u.clone_from(&self.g);
        let renews = t.is_multiple_of(self.frequency);
        for factor in &mut self.factors {
            factor.sum = plus_scaled(&factor.sum, S::of(1.0), &factor.side.gram(&self.g, &self.layout));
            if may_hold(renews) {
                let root = factor.inverse_root(self.eps, &self.layout);
                set_where(renews, &mut factor.root, &root);
            }
            factor.side.apply(&factor.root, &mut self.u, &self.layout);
        }
        x.copy_from_slice(&plus_scaled(x, -lr, &self.u));
        lr
    }

    fn state(&mut self) -> State<'_, S> {
        self.factors.iter_mut().flat_map(|Factor { sum, root, .. }| [("sum", &mut sum[..]), ("root", root)]).collect()
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Direction("−g", "the way of steepest descent", negated(&self.g)),
            Term::Direction("−u", "the same after the inverse roots of ΣGGᵀ and ΣGᵀG", negated(&self.u)),
        ]
    }
}
