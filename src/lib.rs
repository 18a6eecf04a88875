//! An optimization playground: optimizers and schedules on typed formulas, one run or a million at a time.
//!
//! A spec goes in and a report comes out, as on the page and on the command line:
//!
//! ```
//! use serde_json::json;
//!
//! let report = talweg::run(&json!({
//!     "lab": "landscape",
//!     "formula": "x^2 + 10y^2",
//!     "start": [1, 1],
//!     "runs": [{"optimizer": "sgd", "lr": 0.11}],
//! }))?;
//! let stop = &report.to_json()["result"]["runs"][0]["stop"];
//! assert_eq!((&stop["reason"], &stop["step"]), (&json!("diverged"), &json!(77)));
//! # Ok::<(), talweg::Error>(())
//! ```
//!
//! [`Stepper`] drives an optimizer with your own gradients, [`Planner`] chooses your next experiments, [`Schedule`]
//! gives rates, [`Formula`] gives exact derivatives, and [`Session`] runs specs with progress and cancellation. The
//! items on this page are the stable interface; hidden modules are public only for the crate's own tests and tools.

mod error;
mod module;
mod planner;
mod text;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod web;

#[doc(hidden)]
pub mod bayes;
#[cfg(feature = "learning")]
#[doc(hidden)]
pub mod checkpoint;
#[doc(hidden)]
pub mod covering;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod formula;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod graph;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod labs;
#[cfg(feature = "learning")]
#[doc(hidden)]
pub mod learning;
#[doc(hidden)]
pub mod logistic;
#[doc(hidden)]
pub mod mobo;
#[doc(hidden)]
pub mod optim;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod scalar;
#[doc(hidden)]
pub mod schedule;
#[doc(hidden)]
pub mod spec;
#[doc(hidden)]
pub mod symmetry;
#[doc(hidden)]
pub mod view;

#[doc(inline)]
pub use {
    error::{Error, InputError, Result},
    formula::{Evaluation, Formula},
    labs::{Host, Session},
    optim::Stepper,
    planner::{Observation, Planner, Suggestion},
    report::Report,
    schedule::Schedule,
};

/// Runs a spec to its end.
#[cfg(not(target_arch = "wasm32"))]
pub fn run(spec: &serde_json::Value) -> Result<Report> {
    pollster::block_on(Session::default().run(spec, &labs::Blocking))
}
