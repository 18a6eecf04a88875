//! Optimizers, and the loops that run them one at a time or by the million.

pub mod bounded;
pub mod critical;
mod ensemble;
pub mod game;
pub mod hamiltonian;
mod inspect;
pub mod linear;
mod method;
mod objective;
mod optimizer;
mod rules;
mod searches;
mod stepper;
mod typed;
mod walk;

pub use ensemble::{Ensemble, output};
pub(crate) use inspect::Inspection;
pub use method::{Family, METHODS, Method, RateUnit};
pub use objective::{DIVERGENCE_FACTOR, Problem, Reason};
pub use optimizer::{Optimizer, TypicalRates};
pub use rules::{Oracle, Rule, State, Tick, scion};
pub use searches::{FullOracle, tradeoff};
pub use stepper::Stepper;
pub(crate) use typed::TypedRule;
pub use walk::{Driver, Trace, Walk};
