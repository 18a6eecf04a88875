//! First-order update rules. Each is one step over [`Scalar`]s, so it serves paths and shaders alike.
//!
//! A rule has equations in the typed-rule language, which the page shows. For most, the interpreter runs those. The ones
//! that the first download has, and the papers', have code too, and a test holds it to the same path.

pub(super) mod adadelta;
pub(super) mod adagrad;
pub(super) mod adam;
pub(super) mod ademamix;
pub(super) mod adopt;
pub(super) mod agd;
pub(super) mod cagd;
pub(super) mod clipped_gd;
pub(super) mod gd;
pub(super) mod lion;
pub mod muon;
pub(super) mod nadam;
pub(super) mod prodigy;
pub(super) mod radam;
pub(super) mod rhgd;
pub(super) mod rmsprop;
pub(super) mod sam;
pub(super) mod schedule_free;
pub mod scion;
pub(super) mod sgd;
pub(super) mod switches;

use super::searches::Term;
use crate::random::Distribution;
use crate::scalar::{Scalar, norm, plus_scaled};
use crate::spec::{Liftable, Number, Param, Range};

/// What a rule may ask about the objective.
pub trait Oracle<S> {
    fn gradient(&mut self, x: &[S]) -> Vec<S>;
    /// Infinite where the objective is undefined, so that a trial step there is refused.
    fn loss(&mut self, x: &[S]) -> S;
    fn draw(&mut self, distribution: Distribution) -> S;

    /// On all rows, where [`gradient`](Self::gradient) takes a batch.
    fn full_gradient(&mut self, x: &[S]) -> Vec<S> {
        self.gradient(x)
    }

    /// The Hessian at `x` times `direction`. By central differences, for objectives that have nothing better.
    fn hessian_product(&mut self, x: &[S], direction: &[S]) -> Vec<S>
    where
        S: Scalar,
    {
        let distance = norm(x).max(S::of(1.0)).times(1e-5);
        let step = distance * norm(direction).recip_or_zero();
        let ahead = self.gradient(&plus_scaled(x, step, direction));
        let behind = self.gradient(&plus_scaled(x, -step, direction));
        ahead.iter().zip(behind).map(|(&ahead, behind)| (ahead - behind) * step.times(2.0).recip_or_zero()).collect()
    }
}

/// Update number `t`, from 0, and its scheduled rate.
#[derive(Clone, Copy)]
pub struct StepInput<S> {
    pub t: S,
    pub lr: S,
}

/// Everything that a rule remembers between steps, by name.
pub type State<'a, S> = Vec<(&'a str, &'a mut [S])>;

pub type BoxedRule<'a, S> = Box<dyn Rule<S> + Send + Sync + 'a>;

pub trait Rule<S> {
    /// Moves `x`, and returns the rate that it applied.
    fn step(&mut self, x: &mut [S], input: StepInput<S>, oracle: &mut dyn Oracle<S>) -> S;
    fn state(&mut self) -> State<'_, S>;

    /// For an adaptive rule: what the last step divided each coordinate by.
    fn preconditioner(&self) -> Option<Vec<S>> {
        None
    }

    /// For a rule that can end its run: 1 once it has.
    fn has_stopped(&self) -> Option<S> {
        None
    }

    /// What vanishes at a solution, given the gradient `g` at `x`. Under constraints, that is not `g`.
    fn stationarity(&self, _x: &[S], g: Vec<S>) -> Vec<S> {
        g
    }

    /// For a rule without equations: the named quantities of the last step.
    fn terms(&self) -> Vec<Term> {
        vec![]
    }

    /// The quantity that the last step compared with its clipping threshold.
    fn gap(&self) -> Option<S> {
        None
    }
}

pub(super) const WEIGHT_DECAY: Number =
    Param::new("weight_decay", "Weight decay", "Pulls the point towards the origin.")
        .number(0.0, Range::NOT_NEGATIVE.slider(0.0, 1.0));
pub(super) const EPS: Number =
    Param::new("eps", "ε", "Keeps the divisor above zero.").number(1e-8, Range::NOT_NEGATIVE.log_slider(1e-12, 1.0));
pub(super) const BETA1: Number =
    Param::new("beta1", "β₁", "How long the average gradient remembers.").number(0.9, Range::DECAY);
pub(super) const BETA2: Number =
    Param::new("beta2", "β₂", "How long the mean square remembers.").number(0.999, Range::DECAY);

/// The gradient with PyTorch's coupled weight decay.
fn decayed_gradient<S: Scalar>(x: &[S], weight_decay: S, oracle: &mut dyn Oracle<S>) -> Vec<S> {
    let g = oracle.gradient(x);
    if weight_decay.is_surely_zero() { g } else { plus_scaled(&g, weight_decay, x) }
}

/// √(v/divisor) + ε for each coordinate.
fn root_plus_eps<S: Scalar>(v: &[S], divisor: S, eps: S) -> Vec<S> {
    v.iter().map(|&v| (v / divisor).sqrt() + eps).collect()
}

/// `equations`, after the line for coupled weight decay if that is in use.
fn with_decay(weight_decay: &Liftable, equations: &str) -> String {
    let decay = if weight_decay.value == 0.0 { "" } else { "g = g + weight_decay*x\n" };
    format!("{decay}{equations}")
}
