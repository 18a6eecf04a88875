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
//! gives rates, [`Formula`] gives exact derivatives, and [`Session`] runs specs with progress and cancellation.
//!
//! The stable interface is the items on this page, and the types that their signatures name. The `talweg-*` crates
//! behind it are internal.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod command;
#[doc(hidden)]
pub mod labs;
#[doc(hidden)]
pub mod overview;
mod session;

// Homes of the types that the stable items' signatures name.
#[doc(hidden)]
pub use talweg_core::{formula, report, scalar, spec};

pub use session::Session;
#[doc(inline)]
pub use {
    talweg_core::error::{Error, InputError, Result},
    talweg_core::formula::{Evaluation, Formula},
    talweg_core::optim::Stepper,
    talweg_core::report::Report,
    talweg_core::schedule::Schedule,
    talweg_lab::Host,
    talweg_methods::planner::{Observation, Planner, Setting, Suggestion, Validation},
};

/// Runs a spec to its end.
#[cfg(not(target_arch = "wasm32"))]
pub fn run(spec: &serde_json::Value) -> Result<Report> {
    pollster::block_on(Session::default().run(spec, &labs::Blocking))
}

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/extending.md")]
struct Extending;
