//! The result of the `repo` lab.

use crate::policy::result::PolicyAnswer;
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct RepoResult {
    pub methods: Vec<RepoMethodResult>,
    /// For each seed, the Lagrangian's reward at RePO's unsafe share, if its runs lie on both sides of that.
    #[ts(as = "Vec<Measured>")]
    pub equally_safe_reward: Vec<f64>,
    /// The best reward of a policy that is always safe.
    #[ts(as = "Measured")]
    pub safe_optimum: f64,
    pub answers: Vec<PolicyAnswer>,
}

/// A number for each seed.
#[derive(Serialize, TS)]
pub struct RepoMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub reward: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub cost: Vec<f64>,
    #[serde(rename = "unsafe")]
    #[ts(as = "Vec<Measured>")]
    pub unsafe_share: Vec<f64>,
}
