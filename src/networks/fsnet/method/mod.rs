//! FSNet (Nguyen and Donti, 2025): a network whose predictions are pulled into the feasible set, and its baselines.

mod completion;
mod learners;
mod program;
mod seek;
mod solver;

pub use completion::Completion;
pub use learners::{Learner, Model, Regimen};
pub use program::{Constraint, Family, LIMIT, Program, Shape};
pub use seek::{Seeker, Trail};
pub use solver::solve;
