//! What labs share. A lab reads its parameters from a spec, runs its methods through a [`Runner`], and returns a report.

pub mod axes;
pub mod backend;
mod catalogue;
pub mod charts;
pub mod choice;
pub mod claims;
pub mod comparison_charts;
pub mod dataset;
mod host;
pub mod landscape;
pub mod linked_table;
pub mod listing;
pub mod paper;
mod prepared;
pub mod repeats;
pub mod roster;
mod runner;
mod session;
pub mod sharpness;
pub mod studies;
pub mod tries;

pub use catalogue::{Catalogue, Experiment, Lab};
pub use host::{Blocking, Compiled, Host, Journal, Pool};
pub use prepared::Prepared;
pub use runner::{MethodRuns, Portable, Runner, SentUsage, Stage, Staged, Tuning};
pub use session::{LASTING, Session};
