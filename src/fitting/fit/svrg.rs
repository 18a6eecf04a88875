//! SVRG (Johnson and Zhang, 2013): a batch's gradient, corrected by its error at a snapshot whose full gradient is known.

use talweg_core::error::Result;
use talweg_core::optim::{
    Algorithm, Constructor, Driver, Family, Method, Oracle, RateUnit, Rule, State, StepInput, read_number,
};
use talweg_core::spec::{Param, Range, Reader};

pub(super) const SVRG: Method = Method {
    id: "svrg",
    title: "SVRG",
    family: Family::Classic,
    colour: 4,
    rate_unit: RateUnit::Gradient(1.0),
    constructor: Constructor::new(read),
};

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("snapshot_every", "Snapshot every", "The steps from one full gradient to the next.");
    let period = read_number(reader, param.number(100.0, Range::whole(1, 100_000_000).log_slider(1.0, 10_000.0)))?;
    Ok(Algorithm::new(move |setup| {
        Driver::Rule(Box::new(Svrg { period: setup.value(&period), snapshot: setup.zeros(), mu: setup.zeros() }))
    }))
}

struct Svrg {
    period: f64,
    snapshot: Vec<f64>,
    /// The full gradient there.
    mu: Vec<f64>,
}

impl Rule<f64> for Svrg {
    fn step(&mut self, x: &mut [f64], StepInput { t, lr }: StepInput<f64>, oracle: &mut dyn Oracle<f64>) -> f64 {
        if t % self.period == 0.0 {
            self.snapshot = x.to_vec();
            self.mu = oracle.full_gradient(x);
        }
        // Both are on the step's one batch.
        let here = oracle.gradient(x);
        let there = oracle.gradient(&self.snapshot);
        for (index, x) in x.iter_mut().enumerate() {
            *x -= lr * (here[index] - there[index] + self.mu[index]);
        }
        lr
    }

    fn state(&mut self) -> State<'_, f64> {
        vec![("snapshot", &mut self.snapshot), ("mu", &mut self.mu)]
    }
}
