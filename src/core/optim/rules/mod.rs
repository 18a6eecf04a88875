//! First-order update rules. Each is one step over [`Scalar`]s, so it serves paths and shaders alike.
//!
//! Beside each rule stand its `equations` in the typed-rule language. The page shows them, and a test holds
//! them to the same path as the code.

pub(super) mod adagrad;
pub(super) mod adam;
pub(super) mod agd;
pub(super) mod cagd;
pub(super) mod clipped_gd;
pub(super) mod gd;
pub(super) mod lion;
pub(super) mod rhgd;
pub(super) mod rmsprop;
pub mod scion;
pub(super) mod sgd;

use crate::random::Distribution;
use crate::scalar::{Scalar, plus_scaled};
use crate::spec::{Liftable, Number, Param, Range};

/// What a rule may ask about the objective.
pub trait Oracle<S> {
    fn gradient(&mut self, x: &[S]) -> Vec<S>;
    /// Infinite where the objective is undefined, so that a trial step there is refused.
    fn loss(&mut self, x: &[S]) -> S;
    fn draw(&mut self, distribution: Distribution) -> S;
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

    /// The quantity that the last step compared with its clipping threshold.
    fn gap(&self) -> Option<S> {
        None
    }
}

const WEIGHT_DECAY: Number = Param::new("weight_decay", "Weight decay", "Pulls the point towards the origin.")
    .number(0.0, Range::NOT_NEGATIVE.slider(0.0, 1.0));
const EPS: Number =
    Param::new("eps", "ε", "Keeps the divisor above zero.").number(1e-8, Range::NOT_NEGATIVE.log_slider(1e-12, 1.0));
const BETA1: Number = Param::new("beta1", "β₁", "How long the average gradient remembers.").number(0.9, Range::DECAY);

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
