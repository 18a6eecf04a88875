//! Optimizers, and the loops that run them one at a time or by the million.
//!
//! An optimizer is a file in `rules`, `preconditioned`, `searches` or `constrained` and a line in [`METHODS`].

mod algorithm;
pub mod bounded;
pub mod constrained;
mod elementwise;
mod ensemble;
mod inspect;
mod layout;
pub mod linear;
pub mod matrix;
mod method;
mod objective;
mod optimizer;
mod preconditioned;
mod rules;
mod run;
mod searches;
mod shapes;
mod stability;
mod stepper;
pub mod trainer;
mod typed;

pub use algorithm::{Algorithm, RuleConfig, RunSetup, StabilityLimit, read_number};
pub use constrained::sqp::SQP;
pub use elementwise::ElementwiseRule;
pub use ensemble::{Ensemble, output};
pub use inspect::Inspection;
pub use layout::{Layout, Orthogonalize, Role, Tensor};
pub use method::{ACCELERATED_METHODS, Constructor, Family, METHODS, Method, RateUnit};
pub use objective::{DIVERGENCE_FACTOR, Problem, Reason};
pub use optimizer::{Optimizer, TypicalRates};
pub use rules::{BoxedRule, Oracle, Rule, State, StepInput, muon, scion};
pub use run::{Driver, OptimizerRun, Trace};
pub use searches::lbfgs::LBFGS;
pub use searches::line_search::{Conditions, LineSearch};
pub use searches::nelder_mead::NELDER_MEAD;
pub use searches::newton::NEWTON;
pub use searches::{FullOracle, QuadraticModel, tradeoff};
pub use stability::Threshold;
pub use stepper::Stepper;
pub use trainer::Trainer;
pub use typed::TypedRule;
