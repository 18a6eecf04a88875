//! A formula as the optimizers see it: with noise, a count of what they asked, and the test that ends a run.

use super::rules::Oracle;
use super::searches::FullOracle;
use crate::formula::Formula;
use crate::random::{Distribution, draw};
use crate::scalar::Scalar;
use crate::spec::Lift;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use ts_rs::TS;

/// A run has diverged once |loss| exceeds this many times max(1, |first loss|).
pub const DIVERGENCE_FACTOR: f64 = 1e12;
/// Noise is drawn from indices of its own, so that turning it on leaves a rule's own draws alone.
const FIRST_NOISE_INDEX: u64 = 1 << 32;

/// What every run of a race shares.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub formula: Arc<Formula>,
    pub constants: Vec<f64>,
    pub start: Vec<f64>,
    pub steps: usize,
    /// The standard deviation added to each coordinate of each gradient, if there is any.
    pub noise: Option<f64>,
    pub seed: u64,
}

impl Problem {
    /// The formula for a method that keeps its own count.
    pub fn oracle(&self) -> Objective<'static, f64> {
        Objective::for_cpu(self, &self.start, &|_, value| value)
    }

    pub fn lifted_start<S>(&self, lift: Lift<S>) -> Vec<S> {
        self.start.iter().enumerate().map(|(index, &value)| lift(&format!("start.{index}"), value)).collect()
    }

    /// The loss, or NaN where it is undefined.
    pub fn loss(&self, x: &[f64]) -> f64 {
        let (value, undefined) = self.formula.value(x, &self.constants);
        undefined.select(f64::NAN, value)
    }
}

/// Why a run ended. Kernels carry it as its number, with 0 for a run that goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "StopReason")]
pub enum Reason {
    Budget,
    Diverged,
    Undefined,
    /// A search that can find no better point, or a rule that has stopped itself.
    Converged,
    /// A solver has given up outside the constraints. Reports call it `Undefined`, because their reasons are a closed set.
    #[ts(skip)]
    Infeasible,
}

impl Reason {
    pub const NAMES: [&str; 5] = ["budget", "diverged", "undefined", "converged", "undefined"];

    #[inline]
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }

    #[inline]
    pub fn from_code(code: f64) -> Self {
        match code {
            1.0 => Self::Diverged,
            2.0 => Self::Undefined,
            3.0 => Self::Converged,
            4.0 => Self::Infeasible,
            _ => Self::Budget,
        }
    }

    #[inline]
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Diverged | Self::Undefined | Self::Infeasible)
    }
}

pub struct Objective<'a, S> {
    formula: Arc<Formula>,
    pub(super) constants: Vec<S>,
    noise: Option<S>,
    /// The size of loss beyond which the run has diverged.
    max_loss: S,
    /// Gives the draw with this index in the current step.
    source: Box<dyn Fn(Distribution, u64) -> S + 'a>,
    draws: u64,
    noise_draws: u64,
    /// Gradients asked for, plus losses asked for without one.
    pub evaluations: usize,
    /// 1 once a gradient was asked for outside the formula's domain.
    pub left_domain: S,
    /// 1 once the rule has ended the run.
    pub has_stopped: S,
}

/// What is known at one point of a run.
pub struct Observation<S> {
    pub loss: S,
    /// Without noise.
    pub gradient: Vec<S>,
    /// The code of the [`Reason`] to stop here.
    pub stop: S,
}

impl<'a, S: Scalar> Objective<'a, S> {
    pub fn new(
        problem: &Problem,
        start: &[S],
        lift: Lift<S>,
        source: Box<dyn Fn(Distribution, u64) -> S + 'a>,
    ) -> Self {
        let named = problem.formula.constants().iter().zip(&problem.constants);
        let constants: Vec<S> = named.map(|(name, &value)| lift(&format!("constants.{name}"), value)).collect();
        let (first_loss, _) = problem.formula.value(start, &constants);
        let max_loss = S::of(1.0).max(first_loss.abs()).times(DIVERGENCE_FACTOR);
        let formula = Arc::clone(&problem.formula);
        let noise = problem.noise.map(|noise| lift("noise", noise));
        Self {
            formula,
            constants,
            noise,
            max_loss,
            source,
            draws: 0,
            noise_draws: 0,
            evaluations: 0,
            left_domain: S::of(0.0),
            has_stopped: S::of(0.0),
        }
    }

    pub fn observe(&self, x: &[S]) -> Observation<S> {
        let slope = self.formula.slope(x, &self.constants);
        let loss_is_bounded = slope.value.finite() * slope.value.abs().at_most(self.max_loss);
        let healthy = x.iter().fold(loss_is_bounded, |all, x| all * x.finite());
        let diverged = healthy.complement().times(Reason::Diverged.code());
        // What a rule computes after its stop does not count.
        let left_domain = self.has_stopped.select(S::of(0.0), self.left_domain);
        let within_domain =
            self.has_stopped.select(healthy.select(S::of(Reason::Converged.code()), diverged), diverged);
        let stop = slope.undefined.max(left_domain).select(S::of(Reason::Undefined.code()), within_domain);
        Observation { loss: slope.value, gradient: slope.gradient, stop }
    }

    fn noisy(&mut self, mut gradient: Vec<S>) -> Vec<S> {
        if let Some(noise) = self.noise {
            for entry in &mut gradient {
                *entry = *entry + noise * (self.source)(Distribution::Normal, FIRST_NOISE_INDEX + self.noise_draws);
                self.noise_draws += 1;
            }
        }
        gradient
    }

    fn loss_or_infinity(&self, x: &[S]) -> S {
        let (value, undefined) = self.formula.value(x, &self.constants);
        (undefined.complement() * value.equals(value)).select(value, S::of(f64::INFINITY))
    }
}

impl Objective<'_, f64> {
    /// Its random numbers come with [`begin_step`](Self::begin_step).
    pub fn for_cpu(problem: &Problem, start: &[f64], lift: Lift<f64>) -> Self {
        Self::new(problem, start, lift, Box::new(|_, _| 0.0))
    }

    /// The random numbers taken in this step.
    pub fn draws(&self) -> u64 {
        self.draws + self.noise_draws
    }

    pub fn begin_step(&mut self, seed: u64, step: usize) {
        self.source = Box::new(move |distribution, index| draw(distribution, seed, step as u64, index));
        self.draws = 0;
        self.noise_draws = 0;
    }
}

impl FullOracle for Objective<'_, f64> {
    fn known_loss(&mut self, x: &[f64]) -> f64 {
        self.loss_or_infinity(x)
    }

    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        let loss = self.loss(x);
        let gradient = self.formula.slope(x, &self.constants).gradient;
        (loss, self.noisy(gradient))
    }

    /// Costs as much as one gradient per coordinate.
    fn hessian(&mut self, x: &[f64]) -> Vec<Vec<f64>> {
        self.evaluations += x.len();
        self.formula.hessian(x, &self.constants)
    }
}

impl<S: Scalar> Oracle<S> for Objective<'_, S> {
    fn gradient(&mut self, x: &[S]) -> Vec<S> {
        let slope = self.formula.slope(x, &self.constants);
        self.evaluations += 1;
        self.left_domain = self.left_domain.max(slope.undefined);
        self.noisy(slope.gradient)
    }

    fn loss(&mut self, x: &[S]) -> S {
        self.evaluations += 1;
        self.loss_or_infinity(x)
    }

    fn draw(&mut self, distribution: Distribution) -> S {
        self.draws += 1;
        (self.source)(distribution, self.draws - 1)
    }

    /// Exact, and without noise.
    fn hessian_product(&mut self, x: &[S], direction: &[S]) -> Vec<S> {
        self.evaluations += 1;
        self.formula.hessian_product(x, &self.constants, direction)
    }
}
