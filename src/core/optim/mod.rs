//! Optimizers, and the loops that run them one at a time or by the million.

pub mod bounded;
mod ensemble;
mod inspect;
pub mod linear;
mod method;
mod objective;
mod optimizer;
mod rules;
mod searches;
mod stepper;
pub mod trainer;
mod typed;
mod walk;

pub use ensemble::{Ensemble, output};
pub use inspect::Inspection;
pub use method::{Family, METHODS, Method, RateUnit};
pub use objective::{DIVERGENCE_FACTOR, Problem, Reason};
pub use optimizer::{Optimizer, TypicalRates};
pub use rules::{Oracle, Rule, State, StepInput, scion};
pub use searches::{FullOracle, tradeoff};
pub use stepper::Stepper;
pub use trainer::Trainer;
pub use typed::TypedRule;
pub use walk::{Driver, OptimizerRun, Trace};
