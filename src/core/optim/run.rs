//! The loop around a step, in `f64`: it counts evaluations and names why the run stopped.

use super::Optimizer;
use super::objective::{Objective, Observation, Problem, Reason};
use super::rules::{BoxedRule, StepInput};
use super::searches::{Ending, FullOracle, Search, Term};
use crate::scalar::norm;
use crate::schedule::Rate;
use crate::spec::Lift;

/// Any optimizer in `f64`, with its state.
pub enum Driver {
    Rule(BoxedRule<'static, f64>),
    Search(Box<dyn Search>),
}

impl Driver {
    pub fn new(optimizer: &Optimizer, start: &[f64], lift: Lift<f64>) -> Self {
        optimizer.driver(start, lift, None)
    }

    /// Moves `x` and returns the rate applied, or `None` if a search can find no better point.
    pub fn step(&mut self, x: &mut [f64], input: StepInput<f64>, oracle: &mut dyn FullOracle) -> Option<f64> {
        match self {
            Self::Rule(rule) => Some(rule.step(x, input, oracle)),
            Self::Search(search) => search.step(x, input.lr, oracle),
        }
    }

    /// The part of a rule's state with this name; empty if it has none.
    pub fn state(&mut self, name: &str) -> Vec<f64> {
        let Self::Rule(rule) = self else { return vec![] };
        rule.state().into_iter().find(|(known, _)| *known == name).map_or(vec![], |(_, values)| values.to_vec())
    }

    /// What an adaptive rule's last step divided each coordinate by.
    pub fn preconditioner(&self) -> Option<Vec<f64>> {
        if let Self::Rule(rule) = self { rule.preconditioner() } else { None }
    }

    /// Whether a rule has ended its run.
    pub fn has_stopped(&self) -> bool {
        matches!(self, Self::Rule(rule) if rule.has_stopped() == Some(1.0))
    }

    /// The named quantities of the last step.
    pub(super) fn terms(&self) -> Vec<Term> {
        match self {
            Self::Rule(rule) => rule.terms(),
            Self::Search(search) => search.terms(),
        }
    }

    /// Those of the constraints, if it is a solver that keeps its own.
    pub fn multipliers(&self) -> Option<Vec<f64>> {
        if let Self::Search(search) = self { search.multipliers() } else { None }
    }

    /// Scion's S in the last step.
    pub fn gap(&self) -> Option<f64> {
        if let Self::Rule(rule) = self { rule.gap() } else { None }
    }
}

/// One run in progress.
pub struct OptimizerRun {
    pub x: Vec<f64>,
    /// The number of updates so far.
    pub t: usize,
    /// The loss and the gradient at `x`.
    pub here: Observation<f64>,
    pub stop: Option<Reason>,
    pub driver: Driver,
    pub(super) objective: Objective<'static, f64>,
    rate: Rate<'static, f64>,
    lr: f64,
    steps: usize,
    seed: u64,
}

impl OptimizerRun {
    pub fn new(problem: &Problem, optimizer: &Optimizer) -> Self {
        Self::with(problem, optimizer, &|_, value| value)
    }

    /// A run in which `lift` may replace numbers of the spec.
    pub fn with(problem: &Problem, optimizer: &Optimizer, lift: Lift<f64>) -> Self {
        let x = problem.lifted_start(lift);
        let objective = Objective::for_cpu(problem, &x, lift);
        let mut run = Self {
            t: 0,
            here: objective.observe(&x),
            stop: None,
            driver: Driver::new(optimizer, &x, lift),
            objective,
            rate: optimizer.schedule.rate(problem.steps, lift),
            lr: optimizer.lifted_lr(lift),
            steps: problem.steps,
            seed: problem.seed,
            x,
        };
        run.update_stop();
        run
    }

    fn update_stop(&mut self) {
        if let Driver::Rule(rule) = &self.driver {
            self.here.gradient = rule.stationarity(&self.x, std::mem::take(&mut self.here.gradient));
        }
        let reason = Reason::from_code(self.here.stop);
        let goes_on = reason == Reason::Budget && self.t < self.steps;
        self.stop = if goes_on { None } else { Some(reason) };
    }

    /// Readies the random numbers of the next update, and gives its rate.
    pub(super) fn begin_step(&mut self) -> StepInput<f64> {
        self.objective.begin_step(self.seed, self.t);
        StepInput { t: self.t as f64, lr: (self.rate)(self.lr, self.t as f64) }
    }

    /// Takes one step and returns the rate applied, or `None` if the run is over.
    pub fn advance(&mut self) -> Option<f64> {
        if self.stop.is_some() {
            return None;
        }
        let input = self.begin_step();
        let applied = self.driver.step(&mut self.x, input, &mut self.objective);
        if applied.is_none() {
            let is_infeasible = matches!(&self.driver, Driver::Search(search) if search.ending() == Ending::Infeasible);
            self.stop = Some(if is_infeasible { Reason::Infeasible } else { Reason::Converged });
            return None;
        }
        self.t += 1;
        self.objective.has_stopped = self.driver.has_stopped().into();
        self.here = self.objective.observe(&self.x);
        self.update_stop();
        applied
    }

    /// The loss at `x`, or NaN if the run has failed.
    pub fn loss(&self) -> f64 {
        if self.stop.is_some_and(Reason::is_failure) { f64::NAN } else { self.here.loss }
    }

    /// The gradients, losses and Hessian-vector products so far.
    pub fn evaluations(&self) -> usize {
        self.objective.evaluations
    }

    pub fn finish(&mut self) {
        while self.advance().is_some() {}
    }
}

/// Everything that happened in a run. All but `lr` include the start.
#[derive(Clone, Debug)]
pub struct Trace {
    pub dimension: usize,
    /// The points, one after another.
    pub path: Vec<f64>,
    pub loss: Vec<f64>,
    pub gradient_norm: Vec<f64>,
    pub evaluations: Vec<f64>,
    pub lr: Vec<f64>,
    pub reason: Reason,
}

impl Trace {
    pub fn empty(dimension: usize) -> Self {
        Self {
            dimension,
            path: vec![],
            loss: vec![],
            gradient_norm: vec![],
            evaluations: vec![],
            lr: vec![],
            reason: Reason::Budget,
        }
    }

    pub fn push(&mut self, x: &[f64], loss: f64, gradient_norm: f64, evaluations: usize, reason: Reason) {
        let defined = |value| if reason == Reason::Undefined { f64::NAN } else { value };
        self.path.extend(x);
        self.loss.push(defined(loss));
        self.gradient_norm.push(defined(gradient_norm));
        self.evaluations.push(evaluations as f64);
        self.reason = reason;
    }

    /// Records up to `count` more points of `run`, and says whether the run is over.
    pub fn record(&mut self, run: &mut OptimizerRun, count: usize) -> bool {
        for _ in 0..count {
            if !self.loss.is_empty() {
                let Some(lr) = run.advance() else {
                    self.reason = run.stop.unwrap_or(Reason::Budget);
                    return true;
                };
                self.lr.push(lr);
            }
            let reason = Reason::from_code(run.here.stop);
            self.push(&run.x, run.here.loss, norm(&run.here.gradient), run.objective.evaluations, reason);
        }
        false
    }

    /// The number of updates.
    pub fn steps(&self) -> usize {
        self.loss.len().saturating_sub(1)
    }

    pub fn point(&self, step: usize) -> &[f64] {
        &self.path[step * self.dimension..][..self.dimension]
    }

    pub fn end(&self) -> &[f64] {
        self.point(self.steps())
    }

    pub fn coordinate(&self, index: usize) -> Vec<f64> {
        self.path.iter().skip(index).step_by(self.dimension).copied().collect()
    }
}
