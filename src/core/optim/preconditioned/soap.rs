//! SOAP (Vyas et al., 2024): Adam in the eigenbases of Shampoo's statistics. It follows pytorch-optimizer with
//! `precondition_1d`.

use super::{FREQUENCY, Factorize, Side, fits_a_kernel, may_hold, negated, set_where};
use crate::error::Result;
use crate::optim::matrix::transposed;
use crate::optim::rules::{BETA1, BETA2, EPS, WEIGHT_DECAY};
use crate::optim::searches::Term;
use crate::optim::{
    Algorithm, Constructor, Driver, Family, Layout, Method, Oracle, RateUnit, Rule, RunSetup, State, StepInput,
    read_number,
};
use crate::scalar::{Scalar, max_abs};
use crate::spec::{Liftable, Reader};

pub const SOAP: Method = Method {
    id: "soap",
    title: "SOAP",
    family: Family::Matrix,
    colour: 4,
    rate_unit: RateUnit::Length(1.0),
    constructor: Constructor::new(read),
};

#[derive(Clone)]
struct Config {
    beta1: Liftable,
    beta2: Liftable,
    eps: Liftable,
    weight_decay: Liftable,
    frequency: Liftable,
}

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let config = Config {
        beta1: read_number(reader, BETA1.with_default(0.95))?,
        beta2: read_number(reader, BETA2.with_default(0.95))?,
        eps: read_number(reader, EPS)?,
        weight_decay: read_number(reader, WEIGHT_DECAY.with_default(0.01))?,
        frequency: read_number(reader, FREQUENCY.with_default(10.0))?,
    };
    let for_kernel = config.clone();
    Ok(Algorithm::new(move |setup| Driver::Rule(Box::new(Soap::new(&config, setup))))
        .with_kernel(move |setup| fits_a_kernel(&setup.layout()).then(|| Box::new(Soap::new(&for_kernel, setup)) as _))
        .knowing_layers())
}

/// Sets to 0 the entries that are only the rounding of the largest, each of which Adam would turn into a step.
fn flush_rounding<S: Scalar>(entries: &mut [S]) {
    let largest = max_abs(entries);
    // One kernel serves both precisions.
    let is_single = largest.times(1.0 + 1e-10).equals(largest);
    let rounding = largest * is_single.select(S::of(1e-6), S::of(1e-13));
    for entry in entries {
        *entry = entry.abs().less(rounding).select(S::of(0.0), *entry);
    }
}

struct Factor<S> {
    side: Side,
    /// The running average of GGᵀ or GᵀG.
    statistic: Vec<S>,
    /// Zero before the first step.
    basis: Vec<S>,
}

struct Soap<S> {
    beta1: S,
    beta2: S,
    eps: S,
    weight_decay: S,
    frequency: S,
    layout: Layout<S>,
    factors: Vec<Factor<S>>,
    m: Vec<S>,
    /// Within the eigenbases, unlike `m`.
    v: Vec<S>,
    /// The last gradient and direction, for a reader who pauses.
    g: Vec<S>,
    u: Vec<S>,
}

impl<S: Factorize> Soap<S> {
    fn new(config: &Config, setup: &RunSetup<S>) -> Self {
        let layout = setup.layout();
        let sides = layout.tensors.iter().flat_map(Side::all_of);
        Self {
            beta1: setup.value(&config.beta1),
            beta2: setup.value(&config.beta2),
            eps: setup.value(&config.eps),
            weight_decay: setup.value(&config.weight_decay),
            frequency: setup.value(&config.frequency),
            factors: sides.map(|side| Factor { side, statistic: side.zeros(), basis: side.zeros() }).collect(),
            layout,
            m: setup.zeros(),
            v: setup.zeros(),
            g: vec![],
            u: setup.zeros(),
        }
    }

    fn rotated(&self, vector: &[S]) -> Vec<S> {
        let mut rotated = vector.to_vec();
        for Factor { side, basis, .. } in &self.factors {
            side.apply(basis, &mut rotated, &self.layout);
        }
        for tensor in &self.layout.tensors {
            flush_rounding(&mut rotated[tensor.block.range()]);
        }
        rotated
    }

    fn rotated_back(&self, mut vector: Vec<S>) -> Vec<S> {
        for Factor { side, basis, .. } in &self.factors {
            side.apply(&transposed(basis, side.size()), &mut vector, &self.layout);
        }
        vector
    }

    /// Adam's step number `t`. Step 0 changes nothing, because there are no bases yet.
    fn adam_step(&mut self, x: &mut [S], StepInput { t, lr }: StepInput<S>) {
        let Self { beta1, beta2, eps, weight_decay, .. } = *self;
        let rotated_g = self.rotated(&self.g);
        for (((m, v), &g), rotated_g) in self.m.iter_mut().zip(&mut self.v).zip(&self.g).zip(rotated_g) {
            *m = t.select(beta1 * *m + beta1.complement() * g, *m);
            *v = beta2 * *v + beta2.complement() * rotated_g * rotated_g;
        }

        let unbias = beta2.pow(t).complement().sqrt() / beta1.pow(t).complement();
        let within = self.rotated(&self.m).into_iter().zip(&self.v).map(|(m, v)| unbias * m / (v.sqrt() + eps));
        let u = self.rotated_back(within.collect());
        set_where(t, &mut self.u, &u);
        for (x, u) in x.iter_mut().zip(u) {
            *x = t.select((lr * weight_decay).complement() * (*x - lr * u), *x);
        }
    }

    fn update_factors(&mut self, t: S) {
        let is_first = t.equals(S::of(0.0));
        let renews = is_first.complement() * t.is_multiple_of(self.frequency);
        for Factor { side, statistic, basis } in &mut self.factors {
            for (entry, new) in statistic.iter_mut().zip(side.gram(&self.g, &self.layout)) {
                *entry = self.beta2 * *entry + self.beta2.complement() * new;
            }

            let n = side.size();
            if may_hold(renews) {
                let (renewed, permutation) =
                    S::renewed_basis(basis, &(self.layout.product)(basis, statistic, [n; 3]), n);
                set_where(renews, basis, &renewed);
                // Each mean square stays with its vector.
                let mut permuted = self.v.clone();
                side.apply(&permutation, &mut permuted, &self.layout);
                set_where(renews, &mut self.v, &permuted);
            }
            if may_hold(is_first) {
                set_where(is_first, basis, &S::first_basis(statistic, n));
            }
        }
    }
}

impl<S: Factorize> Rule<S> for Soap<S> {
    fn step(&mut self, x: &mut [S], input: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S {
        self.g = oracle.gradient(x);
        self.adam_step(x, input);
        self.update_factors(input.t);
        input.lr
    }

    fn state(&mut self) -> State<'_, S> {
        let mut state: State<S> = vec![("m", &mut self.m), ("v", &mut self.v)];
        for Factor { statistic, basis, .. } in &mut self.factors {
            state.extend([("statistic", &mut statistic[..]), ("basis", basis)]);
        }
        state
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Direction("−g", "the way of steepest descent", negated(&self.g)),
            Term::Direction("−m", "its average", negated(&self.m)),
            Term::Direction("−u", "Adam's direction in the eigenbases of GGᵀ and GᵀG", negated(&self.u)),
        ]
    }
}
