//! A method with its parameters read: how to start it, and what is known about it.

use super::constrained::Constraints;
use super::layout::{Layout, Tensor};
use super::rules::BoxedRule;
use super::rules::scion::VectorBall;
use super::run::Driver;
use super::searches::Search;
use crate::error::Result;
use crate::graph::Traced;
use crate::scalar::Scalar;
use crate::spec::{Lift, Liftable, Number, Reader};
use std::fmt;
use std::sync::Arc;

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
    pub peak_lr: S,
    pub lift: Lift<'a, S>,
    /// The layers, if `start` is a network's weights.
    pub network: Option<&'a Layout<S>>,
    /// Otherwise, those that the run's `shapes` give.
    pub shapes: &'a [Tensor],
    pub constraints: Option<&'a Arc<Constraints>>,
}

impl<S: Scalar> RunSetup<'_, S> {
    /// A parameter's value in this run.
    pub fn value(&self, number: &Liftable) -> S {
        number.lift(self.lift)
    }

    pub fn layout(&self) -> Layout<S> {
        self.network.cloned().unwrap_or_else(|| Layout::of_vector(self.shapes, self.start.len()))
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

    /// The ball that the iterates stay in.
    fn constraint(&self) -> Option<VectorBall<f64>> {
        None
    }
}

type ReadShapes = fn(&mut Reader, usize) -> Result<Vec<Tensor>>;
type StartDriver = dyn Fn(&RunSetup<f64>) -> Driver + Send + Sync;
type StartKernel = dyn for<'g> Fn(&RunSetup<Traced<'g>>) -> Option<BoxedRule<'g, Traced<'g>>> + Send + Sync;

/// What a method's [`Constructor`](super::Constructor) makes of its parameters.
pub struct Algorithm {
    pub(super) driver: Box<StartDriver>,
    /// `None` for the methods that only the CPU runs. It gives `None` for a point that is too large.
    pub(super) kernel: Option<Box<StartKernel>>,
    pub equations: Option<String>,
    pub stability_limit: Option<StabilityLimit>,
    pub(super) preconditioned_bound: Option<f64>,
    pub constraint: Option<VectorBall<f64>>,
    /// For a method that knows layers. As a pointer, it stays out of the wasm modules that have none.
    pub(super) read_shapes: Option<ReadShapes>,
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
            read_shapes: None,
            constraint: None,
        }
    }

    pub(super) fn search<T: Search + 'static>(search: impl Fn(&RunSetup<f64>) -> T + Send + Sync + 'static) -> Self {
        Self::new(move |setup| Driver::Search(Box::new(search(setup))))
    }

    pub(super) fn with_kernel(
        self,
        kernel: impl for<'g> Fn(&RunSetup<Traced<'g>>) -> Option<BoxedRule<'g, Traced<'g>>> + Send + Sync + 'static,
    ) -> Self {
        Self { kernel: Some(Box::new(kernel)), ..self }
    }

    /// On a formula or in a stepper, its run then has the key `shapes`.
    pub(super) fn knowing_layers(self) -> Self {
        Self { read_shapes: Some(super::shapes::read), ..self }
    }

    pub(super) fn rule(config: impl RuleConfig) -> Self {
        Self::rule_without_kernel(config.clone()).with_kernel(move |setup| Some(config.rule(setup)))
    }

    pub(super) fn rule_without_kernel(config: impl RuleConfig) -> Self {
        Self {
            kernel: None,
            equations: Some(config.equations()),
            stability_limit: config.stability_limit(),
            preconditioned_bound: config.preconditioned_bound(),
            read_shapes: None,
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
