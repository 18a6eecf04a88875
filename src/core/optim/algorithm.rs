//! A method with its parameters read: how to start it, and what is known about it.

use super::layout::Layout;
use super::rules::BoxedRule;
use super::rules::scion::VectorBall;
use super::run::Driver;
use super::searches::Search;
use crate::error::Result;
use crate::graph::Traced;
use crate::scalar::Scalar;
use crate::spec::{Lift, Liftable, Number, Reader};
use std::fmt;

/// The parent of an optimizer's numbers in the paths that a [`Lift`] is given.
pub(super) const RUN_PATH: &str = "run";

/// Reads one of an optimizer's numbers, which can then be swept as `run.NAME`.
pub fn read_number(reader: &mut Reader, number: Number) -> Result<Liftable> {
    let value = reader.number(number)?;
    Ok(Liftable::new(RUN_PATH, number.param.name, value))
}

/// What an optimizer's first state is made from, besides its parameters.
pub struct RunSetup<'a, S> {
    pub start: &'a [S],
    /// The budget.
    pub steps: usize,
    /// The rate at the top of the schedule; 0 for a method that has none.
    pub peak_lr: f64,
    pub lift: Lift<'a, S>,
    /// The layers, if `start` is a network's weights.
    pub layout: Option<&'a dyn Layout>,
}

impl<S: Scalar> RunSetup<'_, S> {
    /// A parameter's value in this run.
    pub fn value(&self, number: &Liftable) -> S {
        number.lift(self.lift)
    }

    /// A zero for each coordinate.
    pub fn zeros(&self) -> Vec<S> {
        crate::scalar::zeros(self.start.len())
    }
}

/// On a quadratic of curvature λ, the method is stable while rate·(λ + `weight_decay`) is below `bound`.
#[derive(Clone, Copy, Debug)]
pub struct StabilityLimit {
    pub bound: f64,
    /// The largest stable rate, as messages write it.
    pub formula: &'static str,
    pub weight_decay: f64,
}

/// A class of `torch.optim` with its arguments, except the rate.
#[derive(Clone, Debug)]
pub struct TorchOptimizer {
    pub class: &'static str,
    pub numbers: Vec<(&'static str, f64)>,
    pub betas: Option<[f64; 2]>,
    pub nesterov: bool,
}

impl TorchOptimizer {
    pub(super) fn new(class: &'static str, numbers: Vec<(&'static str, f64)>) -> Self {
        Self { class, numbers, betas: None, nesterov: false }
    }
}

/// The parameters of a first-order rule, which runs over any [`Scalar`].
pub trait RuleConfig: Clone + Send + Sync + 'static {
    /// The rule in its first state.
    fn rule<'a, S: Scalar + Send + Sync + 'a>(&self, setup: &RunSetup<S>) -> BoxedRule<'a, S>;

    /// The step in the typed-rule language.
    fn equations(&self) -> String;

    fn stability_limit(&self) -> Option<StabilityLimit> {
        None
    }

    /// For a rule with a [preconditioner](super::Rule::preconditioner): the largest stable rate × preconditioned sharpness.
    fn preconditioned_bound(&self) -> Option<f64> {
        None
    }

    fn pytorch(&self) -> Option<TorchOptimizer> {
        None
    }

    /// The ball that the iterates stay in.
    fn constraint(&self) -> Option<VectorBall<f64>> {
        None
    }
}

type StartDriver = dyn Fn(&RunSetup<f64>) -> Driver + Send + Sync;
type StartKernel = dyn for<'g> Fn(&RunSetup<Traced<'g>>) -> BoxedRule<'g, Traced<'g>> + Send + Sync;

/// What a method's [`Constructor`](super::Constructor) makes of its parameters.
pub struct Algorithm {
    pub(super) driver: Box<StartDriver>,
    /// `None` for the methods that only the CPU runs.
    pub(super) kernel: Option<Box<StartKernel>>,
    pub equations: Option<String>,
    pub stability_limit: Option<StabilityLimit>,
    pub(super) preconditioned_bound: Option<f64>,
    pub pytorch: Option<TorchOptimizer>,
    pub constraint: Option<VectorBall<f64>>,
}

impl Algorithm {
    /// A method that only the CPU runs, and that has no equations.
    pub fn new(driver: impl Fn(&RunSetup<f64>) -> Driver + Send + Sync + 'static) -> Self {
        let driver = Box::new(driver);
        Self {
            driver,
            kernel: None,
            equations: None,
            stability_limit: None,
            preconditioned_bound: None,
            pytorch: None,
            constraint: None,
        }
    }

    pub(super) fn search<T: Search + 'static>(search: impl Fn(&RunSetup<f64>) -> T + Send + Sync + 'static) -> Self {
        Self::new(move |setup| Driver::Search(Box::new(search(setup))))
    }

    pub(super) fn rule(config: impl RuleConfig) -> Self {
        let mut algorithm = Self::rule_without_kernel(config.clone());
        algorithm.kernel = Some(Box::new(move |setup| config.rule(setup)));
        algorithm
    }

    pub(super) fn rule_without_kernel(config: impl RuleConfig) -> Self {
        Self {
            kernel: None,
            equations: Some(config.equations()),
            stability_limit: config.stability_limit(),
            preconditioned_bound: config.preconditioned_bound(),
            pytorch: config.pytorch(),
            constraint: config.constraint(),
            driver: Box::new(move |setup| Driver::Rule(config.rule(setup))),
        }
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Algorithm").field("equations", &self.equations).finish_non_exhaustive()
    }
}
